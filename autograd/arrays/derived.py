"""NumPy functions that need no rule of their own: each is written with other operations."""

from collections.abc import Callable, Iterable
from typing import Any

import numpy as np

from autograd import ops
from autograd.arrays import products, reductions
from autograd.arrays.indexing import index
from autograd.arrays.shapes import Axes, asarray, concatenate, ravel, reshape, swapaxes
from autograd.node import Node


def by_position(function: Callable[..., Any]) -> Callable[..., Any]:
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

    return moved


def clip(x: Any, a_min: Any = None, a_max: Any = None, *, min: Any = None, max: Any = None) -> Any:
    """Limit the entries to a range. Either end may be left open."""
    low, high = min if a_min is None else a_min, max if a_max is None else a_max
    x = x if low is None else ops.maximum(x, low)
    return x if high is None else ops.minimum(x, high)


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


def diff(x: Any, n: int = 1, axis: int = -1) -> Any:
    x = swapaxes(x, axis, -1)
    for _ in range(n):
        x = x[..., 1:] - x[..., :-1]
    return swapaxes(x, axis, -1)


def diag(x: Any, k: int = 0) -> Any:
    if x.ndim != 1:
        return by_position(np.diag)(x, k)
    return index(concatenate([np.zeros(1, x.dtype), x]), np.diag(np.arange(1, len(x) + 1), k))


def trace(x: Any, offset: int = 0, axis1: int = 0, axis2: int = 1) -> Any:
    return reductions.sum(by_position(np.diagonal)(x, offset, axis1, axis2), -1)


def tril(x: Any, k: int = 0) -> Any:
    return ops.where(np.tril(np.ones(x.shape[-2:], bool), k), x, 0.0)


def triu(x: Any, k: int = 0) -> Any:
    return ops.where(np.triu(np.ones(x.shape[-2:], bool), k), x, 0.0)


def inner(x: Any, y: Any) -> Any:
    x, y = asarray(x), asarray(y)
    return products.tensordot(x, y, (-1, -1)) if x.ndim and y.ndim else ops.multiply(x, y)


def average(x: Any, axis: Axes | None = None, weights: Any = None) -> Any:
    if weights is None:
        return reductions.mean(x, axis)
    x, weights = asarray(x), asarray(weights)
    if weights.shape == x.shape:
        return reductions.sum(x * weights, axis) / reductions.sum(weights, axis)
    if weights.ndim != 1 or not isinstance(axis, int):
        raise ValueError(f"Weights of shape {weights.shape} do not fit shape {x.shape}.")
    return products.tensordot(x, weights, (axis, 0)) / reductions.sum(weights)


def sort(x: Any, axis: int | None = -1) -> Any:
    x, axis = (ravel(x), 0) if axis is None else (x, axis)
    return by_position(np.take_along_axis)(x, np.argsort(x, axis, kind="stable"), axis)
