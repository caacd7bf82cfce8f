"""The names that a program's variables give to nodes, so that nobody has to write `label=`."""

import inspect
import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from autograd.node import Node
from autograd.worked.writing import TO_SUBSCRIPT

_OUR_PACKAGES = ("autograd", "nn", "viz")
_MOST_FRAMES = 8
_MOST_ITEMS = 64  # in a longer list, a position is no help as a name
_MOST_NESTING = 3


def variable_names(namespace: Mapping[str, Any] | None = None) -> dict[Node, str]:
    """The name of each node that a variable holds, itself or in a small list, tuple or dict.

    It looks in `namespace`, or else in the calling code, where the nearest caller has first say.

    >>> from autograd import Value
    >>> list(variable_names({"b": Value(0), "w": [Value(1), Value(2)]}).values())
    ['b', 'w₀', 'w₁']
    """
    # A notebook keeps old results in _, _3 and Out.
    return _names_in(
        [
            (name, x)
            for variables in (_callers() if namespace is None else [namespace])
            for name, x in list(variables.items())
            if name.isidentifier() and name[0] != "_" and (name, type(x)) != ("Out", dict)
        ]
    )


def _callers() -> list[Mapping[str, Any]]:
    """The local variables of the user's calls, nearest first, and then their globals."""
    local: list[Mapping[str, Any]] = []
    modules: dict[int, Mapping[str, Any]] = {}
    frame = inspect.currentframe()
    while frame is not None and len(local) < _MOST_FRAMES:
        if str(frame.f_globals.get("__name__")).partition(".")[0] not in _OUR_PACKAGES:
            local.append(frame.f_locals)
            if frame.f_locals is frame.f_globals:
                break  # a script or a notebook cell: beyond it is only what runs it
            modules[id(frame.f_globals)] = frame.f_globals
        frame = frame.f_back
    return [*local, *modules.values()]


def _names_in(variables: list[tuple[str, Any]]) -> dict[Node, str]:
    """A variable of its own names a node better than a place in a container does."""
    names: dict[Node, str] = {}
    for name, x in variables:
        if issubclass(type(x), Node):  # isinstance would wake up lazy proxies
            names.setdefault(x, name)
    for name, x in variables:
        held = {node: _entry_name(name, path) for path, node in _entries(x, ()) if path}
        # After `for p in w`, p still holds the last of w. That one should be named like the rest.
        if len(held) > 1 and [node for node in held if node in names] == list(held)[-1:]:
            names.update(held)
        for node, entry_name in held.items():
            names.setdefault(node, entry_name)
    return names


def _entries(x: Any, path: tuple[Any, ...]) -> Iterator[tuple[tuple[Any, ...], Node]]:
    """The nodes in small nested containers, each with the keys that lead to it."""
    kind = type(x)
    if issubclass(kind, Node):
        yield path, x
    elif issubclass(kind, list | tuple | dict) and len(path) < _MOST_NESTING:
        keys = x if issubclass(kind, dict) else getattr(kind, "_fields", itertools.count())
        items = x.values() if issubclass(kind, dict) else x
        for key, item in zip(keys, items, strict=False) if len(x) <= _MOST_ITEMS else ():
            if type(item) is not float:  # rows of data are the common case
                yield from _entries(item, (*path, key))


def _entry_name(name: str, path: tuple[Any, ...]) -> str:
    """w[0][1] is w₀₁, and params["W"] is W."""
    positions: list[str] = []
    for key in path:
        if isinstance(key, str) and key:
            name = key
        else:
            positions.append(str(key))
    if not all(position.isdigit() for position in positions):
        return name + "".join(f"[{position}]" for position in positions)
    separator = "," if any(len(position) > 1 for position in positions) else ""
    return name + separator.join(positions).translate(TO_SUBSCRIPT)
