"""`Tensor`: an array that remembers how it was computed. It is `Value` again, with shapes.

An array can be changed in place, so a graph must not share one with the user. A tensor's array
stays private, and is never written to, until `.data` is first read. The user then gets a copy,
which becomes the tensor's data, and each later operation takes its own copy of that.
"""

from __future__ import annotations

import functools
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np
from numpy import ndarray
from numpy.typing import ArrayLike, DTypeLike

from autograd import chain, logits
from autograd.array_methods import ArrayMethods
from autograd.arrays import shapes
from autograd.ieee import silent
from autograd.mode import is_recording, is_tracing, refuse_while_tracing
from autograd.node import (
    Node,
    Notes,
    check_differentiable,
    keeps_inputs,
    next_serial,
    shape_of,
    writing_gradients,
)
from autograd.operation import NO_PARAMS, NUMPY_DATA, Array, Op, Params
from autograd.reals import as_float_array, is_number
from autograd.value import Value, backpropagate


class Tensor(ArrayMethods):
    """An array of float64 or float32 in a graph. NumPy's functions work on it.

    >>> W = Tensor([[1.0, 2.0], [3.0, 4.0]])
    >>> np.sum(np.array([1.0, 10.0]) @ W).backward()
    >>> W.grad
    array([[ 1.,  1.],
           [10., 10.]])
    """

    __slots__ = ("_data_lent", "_grad", "_grad_lent", "input_data", "inputs", "params")

    _grad: Any  # as the backward pass left it; other nodes may share it
    _grad_lent: Array | None  # the user's own copy, which counts from then on
    inputs: tuple[Any, ...]
    input_data: tuple[Any, ...]
    params: Params

    def __init__(
        self, data: ArrayLike, label: str | None = None, *, dtype: DTypeLike | None = None
    ) -> None:
        if isinstance(data, Tensor) and not data.requires_grad and is_tracing():
            # It stands in for a plain array, so the copy that would be made is recorded.
            self._start(as_float_array(data._data, dtype))
            self.op, self.params = shapes.CAST, {"dtype": self.dtype}
            self.inputs, self.input_data = (data,), (data._data,)
        else:
            self._start(as_float_array(data, dtype))
        self._notes = None if label is None else Notes(str(label))
        self.requires_grad = True

    def _start(self, data: Any) -> None:
        """Begin as a constant leaf that owns `data`."""
        self._data = data
        self._data_lent = self.requires_grad = False
        self._grad = self._grad_lent = self._notes = self.op = None
        self.inputs = self.input_data = ()
        self.params = NO_PARAMS
        self.serial = next_serial()

    @property
    def data(self) -> Array:
        """The array itself. Changing it leaves the graphs already built as they were."""
        if is_tracing():
            refuse_while_tracing("Reading .data", "Use the node itself, or .detach().")
        if not self._data_lent:
            self._keep_output()
            self._data, self._data_lent = np.array(self._data, order="C"), True
        array: Array = self._data
        return array

    @data.setter
    def data(self, data: ArrayLike) -> None:
        if is_tracing():
            refuse_while_tracing("Setting .data", "Return the new value instead.")
        if data is self._data:  # `t.data -= step` has already written in place
            return
        array = self._like_data(data, "data")
        if self._data_lent:
            self._data[...] = array
        else:
            self._keep_output()
            self._data = array

    def update(self, change: Array | float) -> None:
        """Add to the data, outside the graph, as an optimiser does."""
        if self._data_lent or self.op is not None or not self.requires_grad or is_tracing():
            self.data += change
            return
        old = self._data
        new = old + change  # not in place, since graphs may share the old array
        fits = type(new) is type(old) and new.dtype is old.dtype and new.shape == old.shape
        self._data = new if fits else self._like_data(new, "change")

    @property
    def grad(self) -> Array:
        """The gradient, shaped like the data. It is zero until a backward pass reaches it."""
        if is_tracing():
            refuse_while_tracing("Reading .grad", "Pass the gradient in as an argument.")
        if self._grad_lent is None:
            grad = self._grad
            self._grad_lent = np.zeros_like(self._data) if grad is None else np.array(grad)
        return self._grad_lent

    @grad.setter
    def grad(self, grad: ArrayLike | None) -> None:
        if grad is None:
            self.zero_grad()
        elif grad is not self._grad_lent:
            self._grad = self._grad_lent = self._like_data(grad, "grad")

    def _like_data(self, numbers: ArrayLike, role: str) -> Array:
        array = as_float_array(numbers, self.dtype)
        if array.shape == self.shape:
            return array
        if array.ndim:
            raise ValueError(
                f"The {role} has shape {array.shape}, but the Tensor's is {self.shape}."
            )
        return np.full(self.shape, array)

    @property
    def has_grad(self) -> bool:
        lent = self._grad_lent
        return self._grad is not None or (lent is not None and bool(lent.any()))

    def zero_grad(self) -> None:
        """Forget the gradient."""
        self._grad = self._grad_lent = None

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """For a `with` block, hold a float64 copy of the data and no gradient.

        The very same arrays then come back, so one that the user took earlier is still ours.
        """
        own = self._data, self._data_lent, self._grad, self._grad_lent
        try:
            self._data, self._data_lent = np.array(self._data, np.float64), False
            self.zero_grad()
            yield
        finally:
            self._data, self._data_lent, self._grad, self._grad_lent = own

    def backward(self, seed: ArrayLike | None = None) -> None:
        """Add ∂self/∂v to `v.grad`, for every leaf v that this was computed from.

        A result with several entries needs a `seed`: the gradient of each entry.
        """
        check_differentiable(self)
        data = self._data
        if seed is not None:
            start = self._like_data(seed, "seed")
        elif data.size == 1:
            start = np.ones_like(data) if data.ndim else data.dtype.type(1)
        else:
            raise ValueError(
                f"backward() needs one number, but the shape is {self.shape}. Reduce it first, "
                "with .sum() or .mean(), or pass a seed of that shape: backward(seed)."
            )
        silent().run(self._backward, start)

    def _backward(self, seed: Any) -> None:
        values: list[Any] = []
        totals: dict[Any, Any] = chain.gradients(self, seed, for_values=values)
        shared = set()
        with writing_gradients:
            for node, g in totals.items():
                if node.op is not None:
                    node._grad, node._grad_lent = g, None
                    shared.add(id(g))
                else:  # only leaves accumulate
                    before = node._grad if node._grad_lent is None else node._grad_lent
                    node._grad = g = g if before is None else before + g
                    own = type(g) is ndarray and g.base is None and id(g) not in shared
                    node._grad_lent = g if own else None  # which saves a copy when it is read
            if values:  # no Value is computed from a Tensor, so their turn comes last
                backpropagate(values)

    def _unary(self, op: Op) -> Tensor:
        return self._apply(op, (self,), NO_PARAMS)

    def _binary(self, op: Op, left: object, right: object) -> Tensor:
        return self._apply(op, (left, right), NO_PARAMS)

    @staticmethod
    def _apply(op: Op, inputs: tuple[Any, ...], params: Params) -> Tensor:
        """The forward pass of one operation: compute its array, and record where it came from."""
        operands: list[Any] = []
        seen: list[Any] = []  # their data, in arrays that no user can reach
        requires_grad = False
        for x in inputs:
            if type(x) is not Tensor and type(x) is not Value:
                x = _as_input(x, op, inputs)
                if not isinstance(x, Node):
                    operands.append(x)
                    seen.append(x)
                    continue
            operands.append(x)
            seen.append(x._data.copy() if x._data_lent and (seen or op.reads_first) else x._data)
            requires_grad = requires_grad or x.requires_grad
        work = None
        try:
            if op.with_work:
                data, work = silent().run(op.with_work, *seen)
            elif params:
                data = silent().run(op.array, *seen, **params)
            else:
                data = silent().run(op.array, *seen)
        except ValueError as error:
            sizes = ", ".join(str(shape_of(x)) for x in seen[:8])
            error.add_note(f"In {op.name}, on shapes {sizes}.")
            raise
        if not requires_grad and not any(isinstance(x, Node) for x in operands):
            return data  # type: ignore[no-any-return]

        out = _blank()
        out._data = data if isinstance(data, NUMPY_DATA) else np.asarray(data)[()]
        out._data_lent = False
        out._grad = out._grad_lent = out._notes = None
        out.serial = next_serial()
        out.requires_grad = requires_grad = requires_grad and op.differentiable and is_recording()
        if requires_grad or keeps_inputs(op):
            out.op, out.inputs, out.input_data = op, tuple(operands), tuple(seen)
            out.params = params
            if work is not None:
                out._annotate().work = work
        else:
            out.op, out.inputs, out.input_data = None, (), ()
            out.params = NO_PARAMS
        if op.logits:
            logits.carry(out, op, tuple(operands), params)
        return out

    def __repr__(self) -> str:
        name = "Tensor" if self.requires_grad else "constant"
        entries = np.array2string(np.asarray(self._data), separator=", ", prefix=f"{name}(")
        dtype = "" if self.dtype == np.float64 else f", dtype={self.dtype}"
        label = "" if self.label is None else f", label={self.label!r}"
        return f"{name}({entries}{dtype}{label})"


_blank: Callable[[], Tensor] = functools.partial(object.__new__, Tensor)


def constant_tensor(array: Any) -> Tensor:
    """A constant that takes over an array of any type, without copying it."""
    out = _blank()
    out._start(array)
    return out


def _as_input(x: Any, op: Op, operands: tuple[Any, ...]) -> Any:
    """A number as a Python number, a list that holds nodes as a Tensor, an array as a copy."""
    if type(x) is ndarray and x.dtype.char in ("fdl?" if op.takes_indices else "fd?"):
        return x.copy("K")
    if type(x) is float or type(x) is int:
        return x
    if is_number(x):
        return float(x)  # Python's numbers never widen a float32
    x = shapes.asarray(x)
    if isinstance(x, Node):
        return x
    if x.dtype == bool or (op.takes_indices and x.dtype.kind != "f"):
        return x.copy()
    narrow = x.dtype.kind != "f" and all(
        other.dtype == np.float32 for other in operands if isinstance(other, Tensor)
    )
    narrow = narrow and any(isinstance(other, Tensor) for other in operands)
    return as_float_array(x, np.float32 if narrow else None)


Op.on_arrays = Tensor._apply
