"""NumPy functions that need no rule of their own: each is written with other operations."""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index

from autograd import ops
from autograd.arrays import products, reductions
from autograd.arrays.indexing import index
from autograd.arrays.shapes import (
    Axes,
    asarray,
    astype,
    broadcast_to,
    concatenate,
    ravel,
    reshape,
    swapaxes,
)
from autograd.node import Node
from autograd.reals import is_number
from autograd.signatures import OnArray, elementwise, on_array


def by_position(function: Callable[..., Any]) -> OnArray[...]:
    """Make a NumPy function that only picks and repeats entries differentiable.

    Run on the entries' positions, the function itself tells where each result comes from.
    """

    def moved(x: Any, *args: Any, **kwargs: Any) -> Any:
        if any(isinstance(arg, Node) for arg in (*args, *kwargs.values())):
            raise TypeError(f"Only the first argument of np.{function.__name__} may be a node.")
        flat = ravel(x)
        places = function(np.arange(len(flat)).reshape(x.shape), *args, **kwargs)
        if isinstance(places, list):
            return [index(flat, part) for part in places]
        return index(flat, places)

    return on_array(moved)


@elementwise
def clip(x: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    """Limit the entries to a range. Either end may be left open."""
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    x = x if low is None else ops.maximum(x, low)
    return x if high is None else ops.minimum(x, high)


def take(x: Any, indices: Any, axis: int | None = None, mode: str = "raise") -> Any:
    if mode != "raise" or isinstance(indices, Node) or np.asarray(indices).dtype == bool:
        return by_position(np.take)(x, indices, axis, mode=mode)
    if axis is None:
        return index(x if x.ndim == 1 else ravel(x), (indices,))
    return index(x, (*[slice(None)] * normalize_axis_index(axis, x.ndim), indices))


def atleast_1d(x: Any) -> Any:
    x = asarray(x)
    return x if x.ndim else reshape(x, 1)


def atleast_2d(x: Any) -> Any:
    x = asarray(x)
    return x if x.ndim >= 2 else reshape(x, (1, -1))


def hstack(parts: Iterable[Any]) -> Any:
    parts = [atleast_1d(part) for part in parts]
    return concatenate(parts, 0 if parts[0].ndim == 1 else 1)


def vstack(parts: Iterable[Any]) -> Any:
    return concatenate(map(atleast_2d, parts))


def column_stack(parts: Iterable[Any]) -> Any:
    return concatenate([x if x.ndim >= 2 else reshape(x, (-1, 1)) for x in map(asarray, parts)], 1)


def append(x: Any, values: Any, axis: int | None = None) -> Any:
    return concatenate([x, values], axis)


def diff(x: Any, n: int = 1, axis: int = -1, prepend: Any = None, append: Any = None) -> Any:
    x = swapaxes(x, axis, -1)

    def end(given: Any) -> Any:
        given = asarray(given)
        return swapaxes(given, axis, -1) if given.ndim else broadcast_to(given, (*x.shape[:-1], 1))

    x = x if prepend is None else concatenate([end(prepend), x], -1)
    x = x if append is None else concatenate([x, end(append)], -1)
    for _ in range(n):
        x = x[..., 1:] - x[..., :-1]
    return swapaxes(x, axis, -1)


def diag(x: Any, k: int = 0) -> Any:
    if x.ndim != 1:
        return by_position(np.diag)(x, k)
    return index(concatenate([np.zeros(1, x.dtype), x]), np.diag(np.arange(1, len(x) + 1), k))


@on_array
def trace(x: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
    return reductions.sum(by_position(np.diagonal)(x, offset, axis1, axis2), -1)


def tril(x: Any, k: int = 0) -> Any:
    return ops.where(np.tril(np.ones(x.shape[-2:], bool), k), x, 0.0)


def triu(x: Any, k: int = 0) -> Any:
    return ops.where(np.triu(np.ones(x.shape[-2:], bool), k), x, 0.0)


def inner(x: Any, y: Any) -> Any:
    x, y = asarray(x), asarray(y)
    return products.tensordot(x, y, (-1, -1)) if x.ndim and y.ndim else ops.multiply(x, y)


def average(
    x: Any, axis: Axes | None = None, weights: Any = None, *, keepdims: bool = False
) -> Any:
    if weights is None:
        return reductions.mean(x, axis, keepdims=keepdims)
    x, weights = asarray(x), asarray(weights)
    if weights.shape != x.shape:
        if not isinstance(axis, int) or weights.shape != (x.shape[axis],):
            raise ValueError(f"Weights of shape {weights.shape} do not fit shape {x.shape}.")
        weights = swapaxes(reshape(weights, (1,) * (x.ndim - 1) + (-1,)), axis, -1)
    total = reductions.sum(ops.multiply(x, weights), axis, keepdims=keepdims)
    return total / reductions.sum(weights, axis, keepdims=keepdims)


def sort(x: Any, axis: int | None = -1) -> Any:
    x, axis = (ravel(x), 0) if axis is None else (x, axis)
    return by_position(np.take_along_axis)(x, np.argsort(x, axis, kind="stable"), axis)


def median(x: Any, axis: int | None = None, *, keepdims: bool = False) -> Any:
    ordered, along = sort(x, axis), axis or 0
    n = ordered.shape[along]
    middle = reductions.mean(np.take(ordered, [(n - 1) // 2, n // 2], along), along)
    largest = reductions.max(x, axis, keepdims=keepdims)  # nan if any entry is, and so the median
    return ops.where(np.isnan(largest), largest, reshape(middle, largest.shape))


def ptp(x: Any, axis: Axes | None = None, *, keepdims: bool = False) -> Any:
    return reductions.max(x, axis, keepdims=keepdims) - reductions.min(x, axis, keepdims=keepdims)


def round(x: Any, decimals: int = 0) -> Any:
    return ops.rint(x * 10.0**decimals) / 10.0**decimals if decimals else ops.rint(x)


def full_like(x: Any, fill_value: Any) -> Any:
    dtype = getattr(x, "dtype", np.float64)
    return astype(broadcast_to(fill_value, x.shape), dtype)


def pad(x: Any, pad_width: Any, mode: Any = "constant", constant_values: Any = 0.0) -> Any:
    if mode in ("edge", "reflect", "symmetric", "wrap"):
        return by_position(np.pad)(x, pad_width, mode)
    if mode != "constant" or np.ndim(constant_values):
        raise TypeError("np.pad is differentiable with one constant, or with copies of entries.")
    inside = np.pad(np.ones(x.shape, bool), pad_width)
    places = np.pad(np.arange(x.size).reshape(x.shape), pad_width)
    return ops.where(inside, index(ravel(x), places), constant_values)


def polyval(coefficients: Any, x: Any) -> Any:
    x = x if is_number(x) else asarray(x)
    total = ops.multiply(x, 0.0)
    for coefficient in coefficients:  # Horner's rule
        total = total * x + coefficient
    return total


def cross(x: Any, y: Any) -> Any:
    x, y = asarray(x), asarray(y)
    if x.shape[-1:] != (3,) or y.shape[-1:] != (3,):
        raise ValueError(f"cross needs vectors of 3 entries, but got {x.shape} and {y.shape}.")
    after, before = [1, 2, 0], [2, 0, 1]
    return x[..., after] * y[..., before] - x[..., before] * y[..., after]
