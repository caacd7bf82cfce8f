"""Running a function while watching it, to learn its local names and the line behind each node."""

from __future__ import annotations

import inspect
import linecache
import sys
import sysconfig
from bisect import bisect
from collections.abc import Callable, Sequence
from types import FrameType
from typing import Any, NamedTuple

from autograd import Node, Tensor, Value, next_serial, variable_names
from autograd.reals import is_number

_OUR_PACKAGES = ("autograd", "nn", "viz")
_LIBRARIES = (*(sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")), "<frozen")


class SourceLine(NamedTuple):
    function: str
    number: int
    text: str


class Recording:
    """The `result` of one call, with `names` for its nodes."""

    def __init__(self, function: Callable[..., Any], arguments: Sequence[Any]) -> None:
        self.names: dict[Node, str] = {}
        self._own: set[Node] = set()  # the nodes that the function itself has named
        self._code = getattr(inspect.unwrap(function), "__code__", None)
        # Nodes are numbered as they are made, so the count at the start of each line that runs
        # is enough to tell afterwards which line made a node.
        self._serials: list[int] = []
        self._lines: list[tuple[str, str, int]] = []
        leaves = [_as_leaves(argument) for argument in arguments]
        previous = sys.gettrace()
        sys.settrace(self._on_call)
        try:
            self.result = function(*leaves)
        finally:
            sys.settrace(previous)
        for node, name in variable_names({"x": leaves[0] if len(leaves) == 1 else leaves}).items():
            self.names.setdefault(node, name)

    def line_of(self, node: Node | None) -> SourceLine | None:
        index = bisect(self._serials, node.serial) - 1 if node is not None else -1
        if index < 0:
            return None  # it was made before the call
        file, function, number = self._lines[index]
        text = linecache.getline(file, number).strip()
        return SourceLine(function, number, text) if text else None

    def _is_users(self, frame: FrameType) -> bool:
        package = str(frame.f_globals.get("__name__")).partition(".")[0]
        is_library = package in _OUR_PACKAGES or frame.f_code.co_filename.startswith(_LIBRARIES)
        return frame.f_code is self._code or not is_library

    def _on_call(self, frame: FrameType, event: str, argument: object) -> Any:
        return self._on_event if self._is_users(frame) else None

    def _on_event(self, frame: FrameType, event: str, argument: object) -> Any:
        if event == "line":
            self._note_line(frame)
        if frame.f_code is self._code or event == "return":
            self._note_names(frame, finished=event == "return")
        if event == "return" and frame.f_back is not None and self._is_users(frame.f_back):
            self._note_line(frame.f_back)  # the caller's line carries on
        return self._on_event

    def _note_line(self, frame: FrameType) -> None:
        self._serials.append(next_serial())
        self._lines.append((frame.f_code.co_filename, frame.f_code.co_name, frame.f_lineno))

    def _note_names(self, frame: FrameType, finished: bool) -> None:
        """A node keeps its first name, so in x = 2 * x both have one. Helpers name the rest."""
        if frame.f_code.co_name.startswith("<") and frame.f_code is not self._code:
            return  # a comprehension's variable names every item alike
        variables = frame.f_locals
        if not finished:
            variables = {name: x for name, x in variables.items() if isinstance(x, Node)}
        for node, name in variable_names(variables).items():
            if frame.f_code is self._code and node not in self._own:
                self._own.add(node)
                self.names[node] = name
            self.names.setdefault(node, name)


def _as_leaves(argument: Any) -> Any:
    """Numbers become Values and arrays Tensors, inside lists, tuples and dicts too."""
    if isinstance(argument, bool):
        return argument
    if is_number(argument):
        return Value(argument)
    if isinstance(argument, dict):
        return {key: _as_leaves(item) for key, item in argument.items()}
    if type(argument) in (list, tuple):
        return type(argument)(map(_as_leaves, argument))
    is_array = not isinstance(argument, Node) and hasattr(argument, "__array__")
    return Tensor(argument) if is_array else argument
