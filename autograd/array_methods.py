"""NumPy's spelling of the array operations, as the methods of `Tensor`."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from typing import TYPE_CHECKING, Any, NoReturn, Self, TypeAlias, cast

import numpy as np
from numpy.typing import DTypeLike

from autograd.arrays import derived, indexing, products, reductions, shapes
from autograd.arrays.shapes import Axes
from autograd.node import Node
from autograd.operation import Array
from autograd.operators import Operators

if TYPE_CHECKING:
    from autograd.tensor import Tensor

Operand: TypeAlias = Node | Array | float | Sequence[Any]


class ArrayMethods(Operators[Operand]):
    """A node that looks like an array."""

    __slots__ = ()

    @property
    def shape(self) -> tuple[int, ...]:
        shape: tuple[int, ...] = self._data.shape
        return shape

    @property
    def ndim(self) -> int:
        ndim: int = self._data.ndim
        return ndim

    @property
    def size(self) -> int:
        size: int = self._data.size
        return size

    @property
    def dtype(self) -> np.dtype[Any]:
        dtype: np.dtype[Any] = self._data.dtype
        return dtype

    @property
    def T(self) -> Tensor:
        return shapes.transpose(self)

    @property
    def mT(self) -> Tensor:
        return self.swapaxes(-1, -2)

    def __matmul__(self, other: Operand) -> Self:
        return self._binary(products.MATMUL, self, other)

    def __rmatmul__(self, other: Operand) -> Self:
        return self._binary(products.MATMUL, other, self)

    def dot(self, other: Operand) -> Tensor:
        return products.dot(self, other)

    def sum(self, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
        return reductions.sum(self, axis, keepdims=keepdims)

    def mean(self, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
        return reductions.mean(self, axis, keepdims=keepdims)

    def prod(self, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
        return reductions.prod(self, axis, keepdims=keepdims)

    def max(self, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
        return reductions.max(self, axis, keepdims=keepdims)

    def min(self, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
        return reductions.min(self, axis, keepdims=keepdims)

    def var(self, axis: Axes | None = None, *, ddof: float = 0, keepdims: bool = False) -> Tensor:
        return reductions.var(self, axis, ddof=ddof, keepdims=keepdims)

    def std(self, axis: Axes | None = None, *, ddof: float = 0, keepdims: bool = False) -> Tensor:
        return reductions.std(self, axis, ddof=ddof, keepdims=keepdims)

    def norm(self, ord: Any = None, axis: Axes | None = None, keepdims: bool = False) -> Tensor:
        return reductions.norm(self, ord, axis, keepdims)

    def logsumexp(self, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor:
        return reductions.logsumexp(self, axis, keepdims=keepdims)

    def softmax(self, axis: Axes | None = -1) -> Tensor:
        return reductions.softmax(self, axis)

    def log_softmax(self, axis: Axes | None = -1) -> Tensor:
        return reductions.log_softmax(self, axis)

    def cumsum(self, axis: int | None = None) -> Tensor:
        return reductions.cumsum(self, axis)

    def cumprod(self, axis: int | None = None) -> Tensor:
        return reductions.cumprod(self, axis)

    def trace(self, offset: int = 0) -> Tensor:
        return derived.trace(self, offset)

    def diagonal(self, offset: int = 0) -> Tensor:
        return derived.by_position(np.diagonal)(self, offset)

    def repeat(self, repeats: int | Sequence[int], axis: int | None = None) -> Tensor:
        return derived.by_position(np.repeat)(self, repeats, axis)

    def argmax(self, axis: int | None = None, *, keepdims: bool = False) -> Any:
        return cast(Any, np.argmax)(self, axis, keepdims=keepdims)

    def argmin(self, axis: int | None = None, *, keepdims: bool = False) -> Any:
        return cast(Any, np.argmin)(self, axis, keepdims=keepdims)

    def reshape(self, *shape: Any) -> Tensor:
        return shapes.reshape(self, shape[0] if len(shape) == 1 else shape)

    def ravel(self) -> Tensor:
        return self.reshape(-1)

    flatten = ravel

    def transpose(self, *axes: Any) -> Tensor:
        return shapes.transpose(self, axes[0] if len(axes) == 1 else axes or None)

    def swapaxes(self, axis1: int, axis2: int) -> Tensor:
        return shapes.swapaxes(self, axis1, axis2)

    def squeeze(self, axis: Axes | None = None) -> Tensor:
        return shapes.squeeze(self, axis)

    def expand_dims(self, axis: Axes) -> Tensor:
        return shapes.expand_dims(self, axis)

    def broadcast_to(self, shape: Axes) -> Tensor:
        return shapes.broadcast_to(self, shape)

    def astype(self, dtype: DTypeLike) -> Tensor:
        return shapes.astype(self, dtype)

    def copy(self) -> Tensor:
        """The same entries, still in the graph."""
        return self.reshape(self.shape)

    def __getitem__(self, key: Any) -> Tensor:
        return indexing.index(self, key)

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
            "concatenate or where (autograd.asarray([a, b]) for np.array([a, b])), write "
            "array.dot(t) as array @ t and frame @ t as frame.to_numpy() @ t, or leave the graph "
            "on purpose with .data."
        )
