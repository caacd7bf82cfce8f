"""`Value`: one number that remembers how it was computed, and the backward pass over such numbers.

Start reading here. The derivatives themselves are in `ops.py`.
"""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

from autograd import logits, ops
from autograd.ieee import DOMAIN_ERRORS, on_float64
from autograd.mode import is_recording, is_tracing, refuse_while_tracing
from autograd.node import Notes, by_serial, data_of, next_serial
from autograd.operation import NO_PARAMS, NUMBER_TYPES, Op, Params
from autograd.operators import Operators
from autograd.reals import as_float, is_number

# The gradient before any backward pass. It equals 0, and `is` tells it from a computed 0.
NOT_YET = float("0")

_new = object.__new__


class Value(Operators["Value | float"]):
    """A number in a graph.

    >>> a, b = Value(2.0), Value(-3.0)
    >>> L = a * b + a
    >>> L.backward()
    >>> L.data, a.grad, b.grad
    (-4.0, -2.0, 2.0)
    """

    # A result keeps its operands, a and b, and the numbers x and y that they held at the time.
    # With more than two operands, a and x are sequences.
    __slots__ = ("_a", "_b", "_x", "_y", "grad")

    _data: float
    _a: Any
    _b: Any
    _x: Any
    _y: Any
    grad: float

    def __init__(self, data: float, label: str | None = None) -> None:
        self._data = data if type(data) is float else as_float(data)
        self._notes = None if label is None else Notes(str(label))
        self.grad = NOT_YET
        self.op = None
        self.requires_grad = True
        self.serial = next_serial()

    @property
    def data(self) -> float:
        """The number itself. Changing it leaves the graphs already built as they were."""
        if is_tracing():
            refuse_while_tracing("Reading .data", "Use the node itself, or .detach().")
        return self._data

    @data.setter
    def data(self, data: float) -> None:
        if is_tracing():
            refuse_while_tracing("Setting .data", "Return the new value instead.")
        if self.op is not None or self._notes is not None:
            self._keep_output()
        self._data = data if type(data) is float else as_float(data)

    def update(self, change: float) -> None:
        """Add to the data, outside the graph, as an optimiser does."""
        self.data = self._data + change

    def backward(self, seed: float = 1.0) -> None:
        """Add ∂self/∂v to `v.grad`, for every leaf v that this was computed from."""
        check_differentiable(self)
        backpropagate([(self, as_float(seed))])

    def zero_grad(self) -> None:
        """Forget the gradient."""
        self.grad = NOT_YET

    # The forward pass. Each operation computes its number and records where it came from.

    def _unary(self, op: Op) -> Value:
        x = self._data
        try:
            data = op.scalar(x)  # type: ignore[misc]
        except DOMAIN_ERRORS:
            data = op.on_floats(x)
        out = record(data, op, self, PLAIN, x, None, self.requires_grad and op.differentiable)
        if op.logits:
            logits.carry(out, op, (self,), NO_PARAMS)
        return out

    def _binary(self, op: Op, left: Any, right: Any) -> Value:
        a, x = (left, left._data) if type(left) is Value else (PLAIN, left)
        b, y = (right, right._data) if type(right) is Value else (PLAIN, right)
        if type(x) not in NUMBER_TYPES or type(y) not in NUMBER_TYPES:
            return self._apply(op, (left, right), NO_PARAMS)  # type: ignore[no-any-return]
        requires_grad = (a.requires_grad or b.requires_grad) and op.differentiable
        return record(float(op.on_floats(x, y)), op, a, b, x, y, requires_grad)

    def _apply(self, op: Op, inputs: tuple[Any, ...], params: Params) -> Any:
        if op.scalar is None or not all(isinstance(x, Value) or is_number(x) for x in inputs):
            return Op.on_arrays(op, inputs, params)  # with an array involved, the result is one
        if op.arity == 1:
            return self._unary(op)
        nodes, numbers, requires_grad = split(inputs)
        data = float(op.on_floats(*numbers))
        requires_grad = requires_grad and op.differentiable
        if op.arity == 2:
            return record(data, op, nodes[0], nodes[1], numbers[0], numbers[1], requires_grad)
        return record(data, op, nodes, None, numbers, None, requires_grad)

    # + and × are most of every graph, so they go straight to `record`.

    def __add__(self, other: Value | float) -> Value:
        if type(other) is Value:
            x, y = self._data, other._data
            wanted = self.requires_grad or other.requires_grad
            return record(x + y, ops.add, self, other, x, y, wanted)
        if type(other) is float or type(other) is int:
            x = self._data
            return record(x + other, ops.add, self, PLAIN, x, other, self.requires_grad)
        return self._binary(ops.add, self, other)

    def __mul__(self, other: Value | float) -> Value:
        if type(other) is Value:
            x, y = self._data, other._data
            wanted = self.requires_grad or other.requires_grad
            return record(x * y, ops.multiply, self, other, x, y, wanted)
        if type(other) is float or type(other) is int:
            x = self._data
            return record(x * other, ops.multiply, self, PLAIN, x, other, self.requires_grad)
        return self._binary(ops.multiply, self, other)

    # The record, as pictures and other passes read it.

    @property
    def inputs(self) -> tuple[Any, ...]:
        if self.op is None:
            return ()
        if self.op.arity == 2:
            a, b = self._a, self._b
            return (self._x if a is PLAIN else a, self._y if b is PLAIN else b)
        if self.op.arity == 1:
            return (self._a,)
        return tuple([x if a is PLAIN else a for a, x in zip(self._a, self._x, strict=True)])

    @property
    def input_data(self) -> tuple[Any, ...]:
        if self.op is None:
            return ()
        if self.op.arity == 2:
            return (self._x, self._y)
        return (self._x,) if self.op.arity == 1 else tuple(self._x)

    @property
    def params(self) -> Params:
        return NO_PARAMS

    @property
    def shape(self) -> tuple[int, ...]:
        return ()

    @property
    def has_grad(self) -> bool:
        return self.grad is not NOT_YET

    def __eq__(self, other: object) -> Any:
        """Two Values are equal only if they are the same node, so that lists of them work."""
        if not isinstance(other, Value):
            return super().__eq__(other)
        # In a trace, a constant stands in for a plain number, and those compare by value.
        if is_tracing() and not (self.requires_grad and other.requires_grad):
            return super().__eq__(other)
        return self is other

    __hash__ = Operators.__hash__

    def __repr__(self) -> str:
        label = "" if self.label is None else f", label={self.label!r}"
        if not self.requires_grad:
            return f"constant({self._data!r}{label})"
        return f"Value(data={self._data!r}, grad={self.grad!r}{label})"


# Stands in the graph for every plain number, so that the backward pass needs no type checks.
PLAIN = Value(0.0)
PLAIN.requires_grad = False


def record(data: float, op: Op, a: Any, b: Any, x: Any, y: Any, requires_grad: bool) -> Value:
    """Make the node for an operation's result."""
    out: Value = _new(Value)
    out._data = data
    out._notes = None
    out.grad = NOT_YET
    out.serial = next_serial()
    if (requires_grad and is_recording()) or keeps_inputs(op):
        out.op = op
        out._a = a
        out._b = b
        out._x = x
        out._y = y
        out.requires_grad = requires_grad and is_recording()
    else:
        out.op = None
        out.requires_grad = False
    return out


def keeps_inputs(op: Op) -> bool:
    """Whether a result that gets no gradient still shows how it was computed."""
    return (is_recording() and op.differentiable) or is_tracing()


def split(operands: Sequence[Any]) -> tuple[list[Value], list[float], bool]:
    """The operands' nodes, their numbers, and whether any of them gets a gradient."""
    nodes = [x if isinstance(x, Value) else PLAIN for x in operands]
    numbers = [as_float(data_of(x)) for x in operands]
    return nodes, numbers, any(node.requires_grad for node in nodes)


def check_differentiable(root: Operators[Any]) -> None:
    """Refuse a backward pass that could only do nothing."""
    refuse_while_tracing("Calling backward()", "Use grad or value_and_grad.")
    if not root.requires_grad:
        raise ValueError(
            "backward() found no gradient to compute: this result is a constant. It was made "
            "under no_grad, by detach(), or from constants alone."
        )


def backpropagate(seeds: Sequence[tuple[Value, float]]) -> None:
    """The chain rule: give each seed its gradient, then hand gradients from results to inputs."""
    results = _reset_results([node for node, _ in seeds if node.op is not None])
    for node, seed in seeds:
        node.grad += seed

    # Newest first, so that a node has heard from all its users before it passes anything on.
    results.sort(key=by_serial, reverse=True)
    for node in results:
        g = node.grad
        if g == 0.0:
            continue  # a branch not taken contributes exactly 0, even if it holds a nan
        op: Op = node.op  # type: ignore[assignment]
        out = node._data if node._notes is None else node.output
        if op.arity == 2:
            a, b, x, y = node._a, node._b, node._x, node._y
            if a.requires_grad:
                try:
                    a.grad += op.rules[0](g, out, x, y)
                except DOMAIN_ERRORS:
                    a.grad += on_float64(op.rules[0], g, out, x, y)
            if b.requires_grad:
                try:
                    b.grad += op.rules[1](g, out, x, y)
                except DOMAIN_ERRORS:
                    b.grad += on_float64(op.rules[1], g, out, x, y)
        elif op.arity == 1:
            try:
                node._a.grad += op.rules[0](g, out, node._x)
            except DOMAIN_ERRORS:
                node._a.grad += on_float64(op.rules[0], g, out, node._x)
        elif op.slopes is not None:
            for a, slope in zip(node._a, op.slopes(out, node._x)):  # noqa: B905 (a third faster)
                if a.requires_grad:
                    a.grad += g * slope
        else:
            wanted = [position for position, a in enumerate(node._a) if a.requires_grad]
            shares = op.pull_back(g, out, node._x, wanted, NO_PARAMS)
            for position, share in zip(wanted, shares, strict=True):
                node._a[position].grad += share


def _reset_results(roots: list[Value]) -> list[Value]:
    """Find the computed nodes behind the roots, and zero them: only leaves accumulate."""
    zero = float("0")  # a new object, so holding it also marks a node as found
    found = list(dict.fromkeys(roots))
    for node in found:
        node.grad = zero
    for node in found:  # the list grows as we go, in place of recursion
        for source in node._a if node._b is None else (node._a, node._b):
            if source.op is not None and source.grad is not zero and source.requires_grad:
                source.grad = zero
                found.append(source)
    return found
