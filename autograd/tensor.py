"""`Tensor`: an array that remembers how it was computed. It is `Value` again, with shapes.

An array can be changed in place, so a graph must not share one with the user. A tensor's array
stays private, and is never written to, until `.data` is first read. The user then gets a copy,
which becomes the tensor's data, and each later operation takes its own copy of that.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import Any, NoReturn, TypeAlias

import numpy as np
from numpy.typing import ArrayLike, DTypeLike

from autograd import chain, logits
from autograd.arrays import indexing, products, reductions, shapes
from autograd.arrays.shapes import Axes
from autograd.ieee import silent
from autograd.mode import is_recording, is_tracing, refuse_while_tracing
from autograd.node import Node, Notes, graph_order, next_serial, shape_of
from autograd.operation import NO_PARAMS, Array, Op, Params
from autograd.operators import Operators
from autograd.reals import as_float_array, is_number
from autograd.value import Value, backpropagate, check_differentiable, keeps_inputs

Operand: TypeAlias = "Tensor | Value | Array | float | Sequence[Any]"


class Tensor(Operators[Operand]):
    """An array of float64 or float32 in a graph. NumPy's functions work on it.

    >>> W = Tensor([[1.0, 2.0], [3.0, 4.0]])
    >>> np.sum(np.array([1.0, 10.0]) @ W).backward()
    >>> W.grad
    array([[ 1.,  1.],
           [10., 10.]])
    """

    __slots__ = ("_data_lent", "_grad", "_grad_lent", "input_data", "inputs", "params")

    _grad: Any
    inputs: tuple[Any, ...]
    input_data: tuple[Any, ...]
    params: Params

    def __init__(
        self, data: ArrayLike, label: str | None = None, *, dtype: DTypeLike | None = None
    ) -> None:
        self._start(as_float_array(data, dtype))
        self._notes = None if label is None else Notes(str(label))
        self.requires_grad = True

    def _start(self, data: Any) -> None:
        """Begin as a constant leaf that owns `data`."""
        self._data = data
        self._data_lent = self._grad_lent = self.requires_grad = False
        self._grad = self._notes = self.op = None
        self.inputs = self.input_data = ()
        self.params = {}
        self.serial = next_serial()

    @property
    def data(self) -> Array:
        """The array itself. Changing it leaves the graphs already built as they were."""
        refuse_while_tracing("Reading .data", "Use the node itself, or .detach().")
        if not self._data_lent:
            self._keep_output()
            self._data, self._data_lent = np.array(self._data, order="C"), True
        array: Array = self._data
        return array

    @data.setter
    def data(self, data: ArrayLike) -> None:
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
        if self._data_lent or self.op is not None or is_tracing():
            self.data += change
        else:
            self._data = np.add(self._data, change, out=np.empty_like(self._data))

    @property
    def grad(self) -> Array:
        """The gradient, shaped like the data. It is zero until a backward pass reaches it."""
        refuse_while_tracing("Reading .grad", "Pass the gradient in as an argument.")
        if not self._grad_lent:  # until now it may have been shared with other nodes
            own = np.zeros_like(self._data) if self._grad is None else np.array(self._grad)
            self._grad, self._grad_lent = own, True
        array: Array = self._grad
        return array

    @grad.setter
    def grad(self, grad: ArrayLike | None) -> None:
        if grad is None:
            self.zero_grad()
        elif grad is not self._grad:
            self._grad, self._grad_lent = self._like_data(grad, "grad"), True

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
        return self._grad is not None

    def zero_grad(self) -> None:
        """Forget the gradient."""
        self._grad, self._grad_lent = None, False

    def backward(self, seed: ArrayLike | None = None) -> None:
        """Add ∂self/∂v to `v.grad`, for every leaf v that this was computed from.

        A result with several entries needs a `seed`: the gradient of each entry.
        """
        check_differentiable(self)
        if seed is not None:
            start = self._like_data(seed, "seed")
        elif self._data.size == 1:
            start = np.ones(self.shape, self.dtype) if self.shape else self.dtype.type(1)
        else:
            raise ValueError(
                f"backward() needs one number, but the shape is {self.shape}. Reduce it first, "
                "with .sum() or .mean(), or pass a seed of that shape: backward(seed)."
            )
        silent().run(self._backward, start)

    def _backward(self, seed: Any) -> None:
        tensors = graph_order(self, keep=_is_computed_tensor)
        values: list[tuple[Value, float]] = []
        for node, g in chain.gradients(self, seed, tensors).items():
            if not isinstance(node, Tensor):
                values.append((node, g))  # type: ignore[arg-type]
            elif node.op is None and node._grad is not None:
                node._grad, node._grad_lent = node._grad + g, False  # only leaves accumulate
            else:
                node._grad, node._grad_lent = g, False
        if values:  # no Value is computed from a Tensor, so their turn comes last
            backpropagate(values)

    def _unary(self, op: Op) -> Tensor:
        return apply(op, (self,), NO_PARAMS)

    def _binary(self, op: Op, left: object, right: object) -> Tensor:
        return apply(op, (left, right), NO_PARAMS)

    def _apply(self, op: Op, inputs: tuple[Any, ...], params: Params) -> Tensor:
        return apply(op, inputs, params)

    # The rest is NumPy's spelling of the array operations.

    @property
    def shape(self) -> tuple[int, ...]:
        shape: tuple[int, ...] = self._data.shape
        return shape

    @property
    def size(self) -> int:
        return int(self._data.size)

    @property
    def dtype(self) -> np.dtype[Any]:
        dtype: np.dtype[Any] = self._data.dtype
        return dtype

    @property
    def T(self) -> Tensor:
        return _tensor(shapes.transpose(self))

    @property
    def mT(self) -> Tensor:
        return self.swapaxes(-1, -2)

    def __matmul__(self, other: Operand) -> Tensor:
        return apply(products.MATMUL, (self, other), NO_PARAMS)

    def __rmatmul__(self, other: Operand) -> Tensor:
        return apply(products.MATMUL, (other, self), NO_PARAMS)

    def dot(self, other: Operand) -> Tensor:
        return _tensor(products.dot(self, other))

    def sum(self, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
        return _tensor(reductions.sum(self, axis, keepdims=keepdims))

    def mean(self, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
        return _tensor(reductions.mean(self, axis, keepdims=keepdims))

    def prod(self, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
        return _tensor(reductions.prod(self, axis, keepdims=keepdims))

    def max(self, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
        return _tensor(reductions.max(self, axis, keepdims=keepdims))

    def min(self, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
        return _tensor(reductions.min(self, axis, keepdims=keepdims))

    def var(self, axis: Axes | None = None, *, ddof: float = 0, keepdims: bool = False) -> Tensor:
        return _tensor(reductions.var(self, axis, ddof=ddof, keepdims=keepdims))

    def std(self, axis: Axes | None = None, *, ddof: float = 0, keepdims: bool = False) -> Tensor:
        return _tensor(reductions.std(self, axis, ddof=ddof, keepdims=keepdims))

    def norm(self, ord: Any = None, axis: Axes | None = None, keepdims: bool = False) -> Tensor:
        return _tensor(reductions.norm(self, ord, axis, keepdims))

    def logsumexp(self, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
        return _tensor(reductions.logsumexp(self, axis, keepdims=keepdims))

    def softmax(self, axis: Axes | None = -1) -> Tensor:
        return _tensor(reductions.softmax(self, axis))

    def log_softmax(self, axis: Axes | None = -1) -> Tensor:
        return _tensor(reductions.log_softmax(self, axis))

    def cumsum(self, axis: int | None = None) -> Tensor:
        return _tensor(reductions.cumsum(self, axis))

    def cumprod(self, axis: int | None = None) -> Tensor:
        return _tensor(reductions.cumprod(self, axis))

    def argmax(self, axis: int | None = None) -> Any:
        return np.argmax(self, axis)

    def argmin(self, axis: int | None = None) -> Any:
        return np.argmin(self, axis)

    def reshape(self, *shape: Any) -> Tensor:
        return _tensor(shapes.reshape(self, shape[0] if len(shape) == 1 else shape))

    def ravel(self) -> Tensor:
        return self.reshape(-1)

    flatten = ravel

    def transpose(self, *axes: Any) -> Tensor:
        return _tensor(shapes.transpose(self, axes[0] if len(axes) == 1 else axes or None))

    def swapaxes(self, axis1: int, axis2: int) -> Tensor:
        return _tensor(shapes.swapaxes(self, axis1, axis2))

    def squeeze(self, axis: Axes | None = None) -> Tensor:
        return _tensor(shapes.squeeze(self, axis))

    def expand_dims(self, axis: Axes) -> Tensor:
        return _tensor(shapes.expand_dims(self, axis))

    def broadcast_to(self, shape: Axes) -> Tensor:
        return _tensor(shapes.broadcast_to(self, shape))

    def astype(self, dtype: DTypeLike) -> Tensor:
        return shapes.CAST(self, dtype=as_float_array(0, dtype).dtype)

    def copy(self) -> Tensor:
        """The same entries, still in the graph."""
        return self.reshape(self.shape)

    def __getitem__(self, key: Any) -> Tensor:
        return _tensor(indexing.index(self, key))

    def __setitem__(self, key: Any, entries: Any) -> NoReturn:
        raise TypeError(
            "A Tensor cannot be changed in place. Build a new one with where, stack or "
            "concatenate, or write to .data to change it outside the graph."
        )

    def __len__(self) -> int:
        if not self.shape:
            raise TypeError("A 0-d Tensor has no length, and no rows to iterate over.")
        return self.shape[0]

    def __iter__(self) -> Iterator[Tensor]:
        return (self[row] for row in range(len(self)))

    def __array__(self, dtype: object = None, copy: object = None) -> NoReturn:
        raise TypeError(
            "Turning a Tensor into a plain array would cut its gradient. Build arrays with stack, "
            "concatenate or where, or leave the graph on purpose with .data."
        )

    def __repr__(self) -> str:
        name = "Tensor" if self.requires_grad else "constant"
        entries = np.array2string(np.asarray(self._data), separator=", ", prefix=f"{name}(")
        dtype = "" if self.dtype == np.float64 else f", dtype={self.dtype}"
        label = "" if self.label is None else f", label={self.label!r}"
        return f"{name}({entries}{dtype}{label})"


def _tensor(result: Any) -> Tensor:
    """Tells the type checker that an array function gives a Tensor when it is given one."""
    return result  # type: ignore[no-any-return]


def _is_computed_tensor(node: Node) -> bool:
    return node.op is not None and node.requires_grad and isinstance(node, Tensor)


def constant_tensor(array: Any) -> Tensor:
    """A constant that takes over an array of any type, without copying it."""
    out = object.__new__(Tensor)
    out._start(array)
    return out


def apply(op: Op, operands: tuple[Any, ...], params: Params) -> Tensor:
    """The forward pass of one operation: compute its array, and record where it came from."""
    inputs: list[Any] = []
    seen = []
    requires_grad, any_node = False, False
    for x in operands:
        if not isinstance(x, Node):
            x = _as_input(x, op, operands)
        if isinstance(x, Node):
            lent = isinstance(x, Tensor) and x._data_lent and (op.reads_first or bool(inputs))
            seen.append(x._data.copy() if lent else x._data)
            requires_grad, any_node = requires_grad or x.requires_grad, True
        else:
            seen.append(x)
        inputs.append(x)

    try:
        data = silent().run(op.array, *seen, **params)
    except ValueError as error:
        error.add_note(f"In {op.name}, on shapes {', '.join(str(shape_of(x)) for x in seen[:8])}.")
        raise
    if not any_node:
        return _tensor(data)

    out = constant_tensor(data if isinstance(data, np.ndarray) else np.asarray(data)[()])
    requires_grad = requires_grad and op.differentiable and is_recording()
    if requires_grad or keeps_inputs(op):
        out.op, out.inputs, out.input_data = op, tuple(inputs), tuple(seen)
        out.params, out.requires_grad = params or {}, requires_grad
    if op.logits:
        logits.carry(out, op, tuple(inputs), params)
    return out


def _as_input(x: Any, op: Op, operands: tuple[Any, ...]) -> Any:
    """A number as a Python number, a list that holds nodes as a Tensor, an array as a copy."""
    if type(x) is np.ndarray and x.dtype.char in "fd":
        return x.copy("K")
    if is_number(x):
        return x if type(x) is int else float(x)  # Python's numbers never widen a float32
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


Op.on_arrays = apply
