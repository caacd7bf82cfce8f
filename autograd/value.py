"""`Value`: one number that remembers how it was computed, and the backward pass over such numbers.

Start reading here. There are two ideas:

- Forward, each operation computes its number and `record`s which operation and operands gave it.
  The records link the Values into a graph.
- Backward, `backpropagate` visits that graph from the newest node to the oldest. Each node hands
  its gradient on to its operands, times the local derivative. That is the chain rule.

The local derivatives are in `ops.py`, and methods such as `tanh` in `operators.py`.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Sequence
from typing import Any

from autograd import logits, ops
from autograd.ieee import DOMAIN_ERRORS, on_float64
from autograd.mode import is_recording, is_tracing, refuse_while_tracing
from autograd.node import (
    Notes,
    by_serial,
    check_differentiable,
    keeps_inputs,
    next_serial,
    writing_gradients,
)
from autograd.operation import NO_PARAMS, Op, Params
from autograd.operators import Operators
from autograd.reals import as_float, is_number

# The gradient before any backward pass. It equals 0, and `is` tells it from a computed 0.
NOT_YET = float("0")


def record(data: float, op: Op, a: Any, b: Any, x: Any, y: Any, requires_grad: bool) -> Value:
    """The node for `data = op(a, b)`, where the operands a and b held the numbers x and y."""
    out = _blank()
    out._data = data
    out._notes = None
    out.grad = NOT_YET
    out.serial = next_serial()
    out.requires_grad = requires_grad = requires_grad and is_recording()
    if requires_grad or keeps_inputs(op):
        out.op = op
        out._a = a
        out._b = b
        out._x = x
        out._y = y
    else:
        out.op = None
    return out


def _operator(op: Op, reflected: bool = False) -> Callable[[Value, Value | float], Value]:
    """The method behind `a + b` or the like. A reflected one serves `2 + a`."""
    kernel: Any = op.scalar

    def method(self: Value, other: Any) -> Value:
        a = self
        x = self._data
        if type(other) is Value:
            b = other
            y = other._data
        elif type(other) is float or type(other) is int:
            b = PLAIN
            y = other
        elif is_number(other):
            b = PLAIN
            y = float(other)
        else:
            return self._binary(op, other, self) if reflected else self._binary(op, self, other)
        if reflected:
            a, x, b, y = b, y, a, x
        try:
            data = kernel(x, y)
        except DOMAIN_ERRORS:  # such as 1 / 0, which is inf here
            data = op.on_floats(x, y)
        if not ((a.requires_grad or b.requires_grad) and is_recording()):
            return record(data, op, a, b, x, y, False)
        out = _blank()  # `record`, written out: most nodes are made here, and a call is slow
        out._data = data
        out._notes = None
        out.grad = NOT_YET
        out.serial = next_serial()
        out.requires_grad = True
        out.op = op
        out._a = a
        out._b = b
        out._x = x
        out._y = y
        return out

    return method


class Value(Operators["Value | float"]):
    """A number in a graph.

    >>> a, b = Value(2.0), Value(-3.0)
    >>> L = a * b + a
    >>> L.backward()
    >>> L.data, a.grad, b.grad
    (-4.0, -2.0, 2.0)
    """

    # A result keeps its operands, a and b, and the numbers x and y that they held at the time.
    # With one operand, b is PLAIN. With more than two, a and x are sequences and b is None.
    __slots__ = ("_a", "_b", "_x", "_y", "grad")

    _data: float
    _a: Any
    _b: Any
    _x: Any
    _y: Any
    grad: float
    params: Params = NO_PARAMS
    shape: tuple[int, ...] = ()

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
        if self.op is not None or not self.requires_grad:  # a result, under no_grad or not
            self._keep_output()
        self._data = data if type(data) is float else as_float(data)

    def update(self, change: float) -> None:
        """Add to the data, outside the graph, as an optimiser does."""
        if self.op is None and self.requires_grad and type(change) is float and not is_tracing():
            self._data += change
        else:
            self.data = self._data + change

    def backward(self, seed: float = 1.0) -> None:
        """Add ∂self/∂v to `v.grad`, for every leaf v that this was computed from."""
        check_differentiable(self)
        with writing_gradients:
            backpropagate([(self, as_float(seed))])

    def zero_grad(self) -> None:
        """Forget the gradient."""
        self.grad = NOT_YET

    # The forward pass, for operations of one operand, of two, and of any number.

    __add__, __radd__ = _operator(ops.add), _operator(ops.add, reflected=True)
    __sub__, __rsub__ = _operator(ops.subtract), _operator(ops.subtract, reflected=True)
    __mul__, __rmul__ = _operator(ops.multiply), _operator(ops.multiply, reflected=True)
    __truediv__, __rtruediv__ = _operator(ops.divide), _operator(ops.divide, reflected=True)
    __pow__, __rpow__ = _operator(ops.power), _operator(ops.power, reflected=True)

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
        x, y = number_in(left), number_in(right)
        if x is None or y is None:  # with an array involved, the result is a Tensor
            return Op.on_arrays(op, (left, right), NO_PARAMS)  # type: ignore[no-any-return]
        a = left if isinstance(left, Value) else PLAIN
        b = right if isinstance(right, Value) else PLAIN
        requires_grad = (a.requires_grad or b.requires_grad) and op.differentiable
        return record(float(op.on_floats(x, y)), op, a, b, x, y, requires_grad)

    def _apply(self, op: Op, inputs: tuple[Any, ...], params: Params) -> Any:
        if op.scalar is None:
            return Op.on_arrays(op, inputs, params)
        if op.arity == 1:
            return self._unary(op)
        if op.arity == 2:
            return self._binary(op, *inputs)
        numbers: list[Any] = list(map(number_in, inputs))
        if None in numbers:
            return Op.on_arrays(op, inputs, params)
        nodes = [x if isinstance(x, Value) else PLAIN for x in inputs]
        requires_grad = any(node.requires_grad for node in nodes) and op.differentiable
        return record(float(op.on_floats(*numbers)), op, nodes, None, numbers, None, requires_grad)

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

    def __reduce_ex__(self, protocol: object) -> Any:
        return "PLAIN" if self is PLAIN else self.__reduce__()  # there must be only one

    def __repr__(self) -> str:
        label = "" if self.label is None else f", label={self.label!r}"
        if not self.requires_grad:
            return f"constant({self._data!r}{label})"
        return f"Value(data={self._data!r}, grad={self.grad!r}{label})"


# Stands in the graph for every plain number, so that the backward pass needs no type checks.
PLAIN = Value(0.0)
PLAIN.requires_grad = False

_blank: Callable[[], Value] = functools.partial(object.__new__, Value)  # skips __init__


def number_in(x: Any) -> float | None:
    """The float in a Value or a plain number. None for anything else, such as an array."""
    if isinstance(x, Value):
        return x._data
    return x if type(x) is float else float(x) if is_number(x) else None


# The backward pass


def backpropagate(seeds: Sequence[tuple[Value, float]]) -> None:
    """The chain rule: give each seed its gradient, then hand gradients from results to operands."""
    results = _reset_results([node for node, _ in seeds if node.op is not None])
    for node, seed in seeds:
        node.grad += seed

    # Newest first, so that a node has heard from all its users before it passes anything on.
    results.sort(key=by_serial, reverse=True)
    for node in results:
        op: Op = node.op  # type: ignore[assignment]
        g, a, b = node.grad, node._a, node._b
        if g == 0.0:  # a branch not taken contributes exactly 0, even if it holds a nan
            for source in a if b is None else (a, b):
                if source.grad is NOT_YET and source.requires_grad:
                    source.grad = 0.0
            continue
        if op.passes_on:  # a sum: both local derivatives are 1
            if a.requires_grad:
                a.grad += g
            if b.requires_grad:
                b.grad += g
            continue

        # A rule gives g times a local derivative. Where Python's floats raise, NumPy's give inf.
        out = node._data if node._notes is None else node.output
        if op.arity == 2:
            left, right = op.rules
            if a.requires_grad:
                try:
                    a.grad += left(g, out, node._x, node._y)
                except DOMAIN_ERRORS:
                    a.grad += on_float64(left, g, out, node._x, node._y)
            if b.requires_grad:
                try:
                    b.grad += right(g, out, node._x, node._y)
                except DOMAIN_ERRORS:
                    b.grad += on_float64(right, g, out, node._x, node._y)
        elif op.arity == 1:
            try:
                a.grad += op.rules[0](g, out, node._x)
            except DOMAIN_ERRORS:
                a.grad += on_float64(op.rules[0], g, out, node._x)
        elif op.slopes is not None:  # a neuron's weighted sum, with all its derivatives at once
            for source, slope in zip(a, op.slopes(out, node._x)):  # noqa: B905 (a third faster)
                if source.requires_grad:
                    source.grad += g * slope
        else:  # three operands or more, as in `where`
            wanted = [position for position, source in enumerate(a) if source.requires_grad]
            shares = op.pull_back(g, out, node._x, wanted, NO_PARAMS)
            for position, share in zip(wanted, shares, strict=True):
                a[position].grad += share


def _reset_results(roots: list[Value]) -> list[Value]:
    """Find the computed nodes behind the roots, and zero them: only leaves accumulate."""
    zero = float("0")  # a new object, so holding it also marks a node as found
    found = list(dict.fromkeys(roots))
    for node in found:
        node.grad = zero
    for node in found:  # the list grows as we go, in place of recursion
        a, b = node._a, node._b
        if b is None:
            for source in a:
                if source.op is not None and source.grad is not zero and source.requires_grad:
                    source.grad = zero
                    found.append(source)
            continue
        # The same for b and a, written out: a loop over two takes twice as long.
        if b.op is not None and b.grad is not zero and b.requires_grad:
            b.grad = zero
            found.append(b)
        if a.op is not None and a.grad is not zero and a.requires_grad:
            a.grad = zero
            found.append(a)
    return found
