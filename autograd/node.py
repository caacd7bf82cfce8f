"""What `Value` and `Tensor` share: a place in a graph."""

from __future__ import annotations

import itertools
import threading
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from operator import attrgetter
from typing import TYPE_CHECKING, Any, Literal, NamedTuple, NoReturn

import numpy as np

from autograd.mode import is_recording, is_tracing, refuse_while_tracing

if TYPE_CHECKING:
    from autograd.operation import Op

# Nodes are numbered as they are made. An operation's inputs exist before its result does, so
# sorting by this number is a topological order.
next_serial = itertools.count().__next__
by_serial = attrgetter("serial")

# Threads may share leaves, and `grad += share` is several steps. They take turns.
writing_gradients = threading.RLock()


@dataclass(eq=False)
class Group:
    """The part of a model that a parameter belongs to. Pictures fold graphs by these."""

    kind: Literal["neuron", "layer"]
    name: str
    parent: Group | None = None


class Logits(NamedTuple):
    """What a probability was squashed from. A softmax keeps log p, which is a choice of logits."""

    squash: Literal["sigmoid", "softmax"]
    node: Any


@dataclass(slots=True)
class Notes:
    """The facts that few nodes have, kept apart so that the rest stay small."""

    label: str | None = None
    group: Group | None = None
    logits: Logits | None = None
    output: Any = None  # the operation's result, once the user has had a chance to overwrite it
    work: Any = None  # what an operation's `with_work` kernel worked out on the way


class Node:
    """A number or an array, with the record of how it was computed."""

    __slots__ = ("_data", "_notes", "op", "requires_grad", "serial")

    _data: Any
    _notes: Notes | None
    op: Op | None  # None for a leaf
    requires_grad: bool  # False for a constant, and for what is computed from constants alone
    serial: int
    _data_lent = False  # whether the user holds the data and may write to it; only an array can be

    if TYPE_CHECKING:  # Value and Tensor each store these in their own way

        @property
        def inputs(self) -> tuple[Any, ...]:
            """The operands: nodes, and plain numbers or arrays."""

        @property
        def input_data(self) -> tuple[Any, ...]:
            """The operands' data, as the forward pass saw it."""

        @property
        def params(self) -> Mapping[str, Any]:
            """The operation's settings, such as `axis`."""

        @property
        def shape(self) -> tuple[int, ...]: ...

        @property
        def has_grad(self) -> bool:
            """Whether `grad` was computed or set, rather than being the initial zero."""

        def zero_grad(self) -> None: ...

        def _apply(self, op: Op, inputs: tuple[Any, ...], params: Mapping[str, Any]) -> Any: ...

    def _annotate(self) -> Notes:
        if self._notes is None:
            self._notes = Notes()
        return self._notes

    @property
    def label(self) -> str | None:
        """The node's name in pictures and explanations."""
        return self._notes.label if self._notes else None

    @label.setter
    def label(self, label: str | None) -> None:
        self._annotate().label = None if label is None else str(label)

    @property
    def group(self) -> Group | None:
        """The neuron or layer that owns this parameter."""
        return self._notes.group if self._notes else None

    @group.setter
    def group(self, group: Group | None) -> None:
        self._annotate().group = group

    @property
    def output(self) -> Any:
        """What the operation returned, even if `data` was changed since. Not to be written to."""
        if self.op is None or self._notes is None or self._notes.output is None:
            return self._data
        return self._notes.output

    def _keep_output(self) -> None:
        """Set the computed data aside before the user can change it."""
        if self.op is not None or (self._notes is not None and self._notes.logits is not None):
            notes = self._annotate()
            if notes.output is None:
                notes.output = self._data

    @property
    def logits(self) -> Logits | None:
        """Where this came from, if it is the output of a sigmoid or a softmax."""
        notes = self._notes
        if notes is not None:
            if not (notes.output is None or np.array_equal(notes.output, self._data, True)):
                return None  # the data was overwritten
            if notes.logits is not None:
                return notes.logits
        is_sigmoid = self.op is not None and self.op.name == "sigmoid"
        return Logits("sigmoid", self.inputs[0]) if is_sigmoid else None

    @property
    def ndim(self) -> int:
        return len(self.shape)

    # micrograd's lecture walks and draws a graph through these two.

    @property
    def _prev(self) -> set[Node]:
        return {x for x in self.inputs if isinstance(x, Node)}

    @property
    def _op(self) -> str:
        name = "" if self.op is None else self.op.name
        return {"add": "+", "multiply": "*"}.get(name, name)

    def item(self) -> float:
        """The data as a plain float, outside the graph."""
        if is_tracing():
            refuse_while_tracing("Calling .item()", "Use the node itself, or .detach().")
        data = self._data
        if type(data) is float:
            return data
        if data.size != 1:
            raise ValueError(f"item() needs one entry, but the shape is {self.shape}. Use .data.")
        return float(data.item())

    def __bool__(self) -> bool:
        refuse_while_tracing("A Python branch on data", "Use where(condition, a, b).")
        return bool(self._data)

    def __float__(self) -> NoReturn:
        raise TypeError(
            f"Turning a {type(self).__name__} into a plain number would cut its gradient. "
            "Use autograd's or NumPy's functions (np.exp, not math.exp), build arrays with "
            "stack, concatenate or where, or leave the graph on purpose with .item() or .data."
        )

    def __int__(self) -> NoReturn:
        self.__float__()

    def __format__(self, spec: str) -> str:
        if not spec:
            return str(self)
        refuse_while_tracing("Formatting a number", "Return it, and print it outside.")
        if np.size(self._data) == 1:
            return format(self.item(), spec)
        return np.array2string(self._data, formatter={"all": lambda x: format(x, spec)})


def data_of(x: Any) -> Any:
    """The data of a node, to be read and not kept; anything else as it is."""
    return x._data if isinstance(x, Node) else x


def shape_of(x: Any) -> tuple[int, ...]:
    """The shape of a node, an array or a number."""
    return getattr(x, "shape", ())


def keeps_inputs(op: Op) -> bool:
    """Whether a result that gets no gradient still shows how it was computed."""
    return (is_recording() and op.differentiable) or is_tracing()


def check_differentiable(root: Node) -> None:
    """Refuse a backward pass that could only do nothing."""
    if is_tracing():
        refuse_while_tracing("Calling backward()", "Use grad or value_and_grad.")
    if not root.requires_grad:
        raise ValueError(
            "backward() found no gradient to compute: this result is a constant. It was made "
            "under no_grad, by detach(), or from constants alone."
        )


def graph_order(*roots: Node, keep: Callable[[Node], bool] | None = None) -> list[Node]:
    """The roots and the nodes they were computed from, oldest first.

    A node that `keep` turns down is left out, and the search does not go past it.
    """
    found = list(dict.fromkeys(roots))
    seen = set(found)
    for node in found:  # the list grows as we go, in place of recursion
        for source in node.inputs:
            if isinstance(source, Node) and source not in seen:
                seen.add(source)
                if keep is None or keep(source):
                    found.append(source)
    found.sort(key=by_serial)
    return found
