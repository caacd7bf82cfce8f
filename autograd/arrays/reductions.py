"""Operations along axes: sums, extremes, norms and the softmax family."""

import functools
import math
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple

from autograd import ops
from autograd.arrays.shapes import (
    BROADCAST,
    CAST,
    RESHAPE,
    Axes,
    asarray,
    concatenate,
    moveaxis,
    ravel,
    reshape,
    size_of,
    swapaxes,
)
from autograd.node import data_of, shape_of
from autograd.operation import Array, Function, Op
from autograd.signatures import on_array

Axis = tuple[int, ...]  # inside operations, `axis` is always a sorted tuple


def _kept(reduced: Any, x: Any, axis: Axis) -> Any:
    """A reduction's result, shaped so that it broadcasts against the input `x`."""
    if len(shape_of(reduced)) in (0, len(shape_of(x))):
        return reduced
    return RESHAPE(reduced, shape=tuple([1 if k in axis else n for k, n in enumerate(x.shape)]))


# NumPy pays for each row of a reduction, however short. Classroom matrices are mostly short rows,
# so the next two kernels go round that.
_SHORT = 32


@functools.lru_cache(maxsize=64)
def _ones(shape: int | tuple[int, int], dtype: np.dtype[Any]) -> Array:
    return np.ones(shape, dtype)


def _sum(x: Array, axis: Axis, keepdims: Any = True) -> Any:
    if type(x) is np.ndarray and x.ndim == 2 and x.dtype.kind == "f":
        rows, columns = x.shape
        if axis == (0,) and rows <= _SHORT * _SHORT:
            return _ones((1, rows) if keepdims else rows, x.dtype).dot(x)
        if axis == (1,) and columns <= _SHORT:
            return x.dot(_ones((columns, 1) if keepdims else columns, x.dtype))
    return np.add.reduce(x, axis, keepdims=keepdims)


def _max(x: Array, axis: Axis) -> Any:
    if axis == (1,) and x.ndim == 2 and x.shape[1] <= _SHORT // 2 <= len(x):
        return np.maximum.reduce(x.T.copy())[:, None]
    return np.maximum.reduce(x, axis, keepdims=True)


def _logsumexp(x: Array, axis: Axis, keepdims: bool) -> Any:
    largest = np.max(x, axis, keepdims=True, initial=-np.inf)
    shift = np.where(np.isfinite(largest), largest, 0.0)
    total = shift + np.log(_sum(np.exp(x - shift), axis))
    return total if keepdims else total.squeeze(axis)


def _softmax(x: Array, axis: Axis) -> Any:
    powers = np.exp(x - _max(x, axis))  # the shift cancels, and keeps exp from overflowing
    return powers / _sum(powers, axis)


def _log_softmax(x: Array, axis: Axis) -> Any:
    shifted = x - _max(x, axis)
    return shifted - np.log(_sum(np.exp(shifted), axis))


def _spread(g: Any, x: Any, axis: Axis) -> Any:
    return BROADCAST(_kept(g, x, axis), shape=shape_of(x))


def _share_among_ties(g: Any, x: Any, beaten: Any, axis: Axis) -> Any:
    if not shape_of(x):
        return g
    winners = beaten == 0  # where the result is nan, nothing is beaten
    count = SUM(CAST(winners, dtype=x.dtype), axis=axis, keepdims=True)
    return ops.where(winners, g / count, 0.0)


def _product_of_others(x: Any, axis: Axis) -> Any:
    """For each entry, the product of the rest. Dividing the whole product would fail at a 0."""
    if size_of(x, axis) <= 1:
        return np.ones(shape_of(x), np.result_type(data_of(x)))
    last = tuple(range(-len(axis), 0))
    moved = moveaxis(x, axis, last)
    rows = reshape(moved, (*moved.shape[: -len(axis)], size_of(x, axis)))
    ones = np.ones((*rows.shape[:-1], 1), rows.dtype)
    before = cumprod(concatenate([ones, rows[..., :-1]], -1), -1)
    after = cumprod(concatenate([ones, rows[..., :0:-1]], -1), -1)[..., ::-1]
    return moveaxis(reshape(before * after, moved.shape), last, axis)


def _reversed(x: Any, axis: int) -> Any:
    return x[(*(slice(None),) * axis, slice(None, None, -1))]


def _reduction(name: str, kernel: Function, rule: Function) -> Op:
    """A reduction whose rule `(g, out, x, axis)` gets `g` and `out` ready to broadcast."""

    def full_rule(g: Any, out: Any, x: Any, axis: Axis, keepdims: bool) -> Any:
        return rule(_kept(g, x, axis), _kept(out, x, axis), x, axis)

    return Op(name, None, kernel, (full_rule,), elementwise=False)


SUM: Op = Op(
    "sum", None, _sum, (lambda g, out, x, axis, keepdims: _spread(g, x, axis),), elementwise=False
)
MEAN: Op = Op(
    "mean", None, lambda x, axis, keepdims: _sum(x, axis, keepdims) / size_of(x, axis),
    (lambda g, out, x, axis, keepdims: _spread(g / size_of(x, axis), x, axis),),
    elementwise=False,
)  # fmt: skip
PROD = _reduction("prod", np.prod, lambda g, out, x, axis: g * _product_of_others(x, axis))
MAX = _reduction("max", np.max, lambda g, out, x, axis: _share_among_ties(g, x, x < out, axis))
MIN = _reduction("min", np.min, lambda g, out, x, axis: _share_among_ties(g, x, x > out, axis))
NORM = _reduction(
    "norm",
    lambda x, axis, keepdims: np.sqrt(_sum(np.square(x), axis, keepdims)),
    lambda g, out, x, axis: g * ops.where(out == 0, 0.0, x / out),
)
LOGSUMEXP = _reduction(
    "logsumexp", _logsumexp, lambda g, out, x, axis: ops.zero_wins(g * SOFTMAX(x, axis=axis), g)
)
SOFTMAX: Op = Op(
    "softmax", None, _softmax,
    (lambda g, out, x, axis: out * (g - SUM(g * out, axis=axis, keepdims=True)),),
    elementwise=False, logits="squashes",
)  # fmt: skip
LOG_SOFTMAX: Op = Op(
    "log_softmax", None, _log_softmax,
    (lambda g, out, x, axis: g - ops.exp(out) * SUM(g, axis=axis, keepdims=True),),
    elementwise=False,
)  # fmt: skip
CUMSUM: Op = Op(
    "cumsum", None, np.cumsum,
    (lambda g, out, x, axis: _reversed(CUMSUM(_reversed(g, axis), axis=axis), axis),),
    elementwise=False,
)  # fmt: skip


def _axes(x: Any, axis: Axes | None) -> Axis:
    if axis is None:
        return tuple(range(x.ndim))
    if type(axis) is int:
        return (normalize_axis_index(axis, x.ndim),)
    return tuple(sorted(normalize_axis_tuple(axis, x.ndim)))


def _reduce(op: Op, x: Any, axis: Axes | None, keepdims: bool) -> Any:
    x = asarray(x)
    return op(x, axis=_axes(x, axis), keepdims=bool(keepdims))


@on_array
def sum(x: Any, axis: Axes | None = None, *, keepdims: bool = False) -> Any:
    """The sum over the given axes; by default, over all."""
    return _reduce(SUM, x, axis, keepdims)


@on_array
def mean(x: Any, axis: Axes | None = None, *, keepdims: bool = False) -> Any:
    """The mean over the given axes."""
    return _reduce(MEAN, x, axis, keepdims)


@on_array
def prod(x: Any, axis: Axes | None = None, *, keepdims: bool = False) -> Any:
    """The product over the given axes."""
    return _reduce(PROD, x, axis, keepdims)


@on_array
def max(x: Any, axis: Axes | None = None, *, keepdims: bool = False) -> Any:
    """The largest entry. Ties share the gradient equally."""
    return _reduce(MAX, x, axis, keepdims)


@on_array
def min(x: Any, axis: Axes | None = None, *, keepdims: bool = False) -> Any:
    """The smallest entry. Ties share the gradient equally."""
    return _reduce(MIN, x, axis, keepdims)


@on_array
def logsumexp(x: Any, axis: Axes | None = None, *, keepdims: bool = False) -> Any:
    """log Σ exp(x), without overflow."""
    return _reduce(LOGSUMEXP, x, axis, keepdims)


@on_array
def var(x: Any, axis: Axes | None = None, *, ddof: float = 0, keepdims: bool = False) -> Any:
    """The variance: the sum of squared deviations over n − ddof."""
    deviations, count = _deviations(x, axis, ddof)
    return sum(ops.square(deviations), axis, keepdims=keepdims) / count


@on_array
def std(x: Any, axis: Axes | None = None, *, ddof: float = 0, keepdims: bool = False) -> Any:
    """The standard deviation. Where it is 0, so is its gradient."""
    deviations, count = _deviations(x, axis, ddof)
    return _reduce(NORM, deviations, axis, keepdims) / math.sqrt(count)


def _deviations(x: Any, axis: Axes | None, ddof: float) -> tuple[Any, float]:
    x = asarray(x)
    count = size_of(x, _axes(x, axis)) - ddof
    return x - mean(x, axis, keepdims=True), count if count > 0 else 0


@on_array
def norm(x: Any, ord: Any = None, axis: Axes | None = None, keepdims: bool = False) -> Any:
    """A vector's p-norm or a matrix's Frobenius norm, as in `np.linalg.norm`."""
    x = asarray(x)
    dimensions = len(_axes(x, axis))
    if ord is None or (ord, dimensions) in ((2, 1), ("fro", 2)):
        return _reduce(NORM, x, axis, keepdims)
    if dimensions != 1 or isinstance(ord, str) or ord == 0:
        raise ValueError(
            f"norm has no ord={ord!r} over {dimensions} axes. It gives a vector's p-norms "
            "(p ≠ 0) and a matrix's Frobenius norm."
        )
    if math.isinf(ord):
        return _reduce(MAX if ord > 0 else MIN, abs(x), axis, keepdims)
    if ord == 1:
        return sum(abs(x), axis, keepdims=keepdims)
    return sum(abs(x) ** ord, axis, keepdims=keepdims) ** (1 / ord)


@on_array
def softmax(x: Any, axis: Axes | None = -1) -> Any:
    """exp(x) / Σ exp(x), over the last axis unless told otherwise."""
    x = asarray(x)
    return SOFTMAX(x, axis=_axes(x, axis))


@on_array
def log_softmax(x: Any, axis: Axes | None = -1) -> Any:
    """The logarithm of the softmax, exact where that is too small to represent."""
    x = asarray(x)
    return LOG_SOFTMAX(x, axis=_axes(x, axis))


@on_array
def cumsum(x: Any, axis: int | None = None) -> Any:
    """Running sums along an axis; by default, along the flattened array."""
    x, axis = (ravel(x), 0) if axis is None else (asarray(x), axis)
    return CUMSUM(x, axis=normalize_axis_index(axis, x.ndim))


@on_array
def cumprod(x: Any, axis: int | None = None) -> Any:
    """Running products along an axis; by default, along the flattened array."""
    x, axis = (ravel(x), 0) if axis is None else (asarray(x), axis)
    x = swapaxes(x, axis, -1)
    reach = 1  # each entry is the product of this many, and each round doubles it
    while reach < x.shape[-1]:
        x = concatenate([x[..., :reach], x[..., reach:] * x[..., :-reach]], -1)
        reach *= 2
    return swapaxes(x, axis, -1)
