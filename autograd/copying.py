"""Copying and pickling graphs of any depth.

`pickle` and `copy.deepcopy` recurse into whatever an object refers to, so a long chain would
overflow the stack. Each node therefore asks for its ancestors to be written first, oldest first.
By the time that a node's turn comes its inputs are done, and the recursion is one level deep.
"""

import copy
import threading
import weakref
from typing import Any

import numpy as np

from autograd.mode import refuse_while_tracing
from autograd.node import Node, graph_order, next_serial

_thread = threading.local()


class _Ledger:
    """The nodes that the pickler at work has been given. Only its memo keeps this alive."""

    def __init__(self) -> None:
        self.listed: set[Node] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        self.listed.clear()  # a pickler reduces an object once, so this is a new pickler
        return tuple, ()


class _Ancestors:
    """Pickles as the ancestors of a node that the ledger does not have yet."""

    def __init__(self, node: Node, ledger: _Ledger) -> None:
        self.node, self.listed = node, ledger.listed

    def __reduce__(self) -> tuple[Any, ...]:
        if self.node in self.listed:
            return tuple, ()
        missing = graph_order(self.node, keep=lambda node: node not in self.listed)
        self.listed.update(missing)
        return len, (missing[:-1],)


def _current_ledger() -> _Ledger:
    ledger: _Ledger | None = _thread.ledger() if hasattr(_thread, "ledger") else None
    if ledger is None:
        ledger = _Ledger()
        _thread.ledger = weakref.ref(ledger)
    return ledger


def reduce_node(node: Node) -> tuple[Any, ...]:
    """`__reduce__` for nodes."""
    refuse_while_tracing("Copying a node", "Use the node itself, or .detach().")
    slots = [name for kind in type(node).__mro__ for name in vars(kind).get("__slots__", ())]
    state = {name: getattr(node, name) for name in slots if hasattr(node, name)}
    state.update(getattr(node, "__dict__", {}))
    state.pop("__weakref__", None)
    first: tuple[object, ...] = ()
    if node.op is not None:
        ledger = _current_ledger()
        first = (ledger, _Ancestors(node, ledger))
    return _restore, (first, type(node), state, node.has_grad)


def _restore(first: object, kind: type[Node], state: dict[str, Any], has_grad: bool) -> Node:
    node = object.__new__(kind)
    for name, field in state.items():
        # Even a shallow copy has its own data, gradient and label.
        own = name == "_notes" or isinstance(field, np.ndarray)
        setattr(node, name, copy.copy(field) if own else field)
    node.serial = next_serial()
    if not has_grad:
        node.zero_grad()
    return node
