"""Operations that move entries about without changing them. Each rule is the reverse move."""

import itertools
import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any

import numpy as np
from numpy.lib.array_utils import normalize_axis_index, normalize_axis_tuple
from numpy.typing import DTypeLike

from autograd.node import Node, shape_of
from autograd.operation import Array, Op, unchanged
from autograd.reals import as_float_array, as_real_array
from autograd.signatures import on_array

Axes = int | Sequence[int]

_MOST_DIMENSIONS = 64  # NumPy's own limit


def _broadcast(x: Array, shape: tuple[int, ...]) -> Array:
    out = np.empty(shape, np.result_type(x))
    out[...] = x
    return out


def _stack(*parts: Any, axis: int) -> Array:
    return np.array(parts) if type(parts[0]) is float else np.stack(parts, axis)


def _unstack(g: Any, out: Any, parts: Sequence[Any], wanted: Sequence[int], axis: int) -> list[Any]:
    if type(g) is np.ndarray and type(parts[0]) is float:  # Values, which may be many
        numbers: list[float] = g.tolist()
        return numbers if len(wanted) == len(parts) else [numbers[k] for k in wanted]
    before = (slice(None),) * axis
    return [g[(*before, position)] for position in wanted]


def _cut(g: Any, out: Any, parts: Sequence[Any], wanted: Sequence[int], axis: int) -> list[Any]:
    edges = [0, *itertools.accumulate(part.shape[axis] for part in parts)]
    before = (slice(None),) * axis
    return [g[(*before, slice(edges[position], edges[position + 1]))] for position in wanted]


RESHAPE: Op = Op(
    "reshape", None, lambda x, shape: np.asarray(x).reshape(shape),
    (lambda g, out, x, shape: RESHAPE(g, shape=shape_of(x)),),
    elementwise=False, logits="moves",
)  # fmt: skip
TRANSPOSE: Op = Op(
    "transpose", None, lambda x, axes: np.asarray(x).transpose(axes),
    (lambda g, out, x, axes: TRANSPOSE(g, axes=tuple(map(axes.index, range(len(axes))))),),
    text="{0}ᵀ", latex=r"{0}^{{\top}}", elementwise=False, logits="moves",
)  # fmt: skip
BROADCAST: Op = Op(
    "broadcast_to", None, _broadcast,
    (unchanged,),  # the backward pass undoes every broadcast, this one too
    elementwise=False, logits="moves",
)  # fmt: skip
CAST: Op = Op(
    "astype", None, lambda x, dtype: np.asarray(x, dtype),
    (unchanged,),  # and it gives every gradient its node's type
    logits="moves",
)  # fmt: skip
STACK: Op = Op("stack", None, _stack, (), joint_rule=_unstack, elementwise=False, logits="moves")
CONCATENATE: Op = Op(
    "concatenate", None, lambda *parts, axis: np.concatenate(parts, axis), (),
    joint_rule=_cut, elementwise=False, logits="moves",
)  # fmt: skip


def asarray(x: Any) -> Any:
    """A node as it is, nested lists that hold nodes as a Tensor, and the rest as an array."""
    if isinstance(x, Node) or (type(x) is np.ndarray and x.dtype.kind in "fiub"):
        return x
    if isinstance(x, Iterator):
        x = list(x)
    elif isinstance(x, np.ndarray) and x.dtype == object:
        x = x.tolist()
    if not _holds_nodes(x):
        return as_real_array(x)
    if isinstance(x, Node):
        return x
    outer = [len(x)]
    while all(isinstance(row, list | tuple) and len(row) == len(x[0]) for row in x):
        outer.append(len(x[0]))
        x = [entry for row in x for entry in row]
    stacked = stack(x)
    return reshape(stacked, (*outer, *stacked.shape[1:])) if len(outer) > 1 else stacked


def _holds_nodes(x: Any) -> bool:
    level = [x]
    for _ in range(_MOST_DIMENSIONS):
        kinds = set(map(type, level))
        if any(issubclass(kind, Node) for kind in kinds):
            return True
        if not any(issubclass(kind, list | tuple) for kind in kinds):
            return False
        level = [entry for row in level if isinstance(row, list | tuple) for entry in row]
    raise ValueError(f"Lists are nested more than {_MOST_DIMENSIONS} deep, the limit for arrays.")


def as_tuple(sizes: Axes) -> tuple[int, ...]:
    """One integer or several, as a tuple."""
    return (int(sizes),) if isinstance(sizes, int | np.integer) else tuple(sizes)


@on_array
def reshape(x: Any, shape: Axes) -> Any:
    """The same entries in a new shape. One size may be -1."""
    return RESHAPE(x, shape=as_tuple(shape))


@on_array
def astype(x: Any, dtype: DTypeLike) -> Any:
    """The same entries as float32 or float64."""
    return CAST(x, dtype=as_float_array(0, dtype).dtype)


@on_array
def ravel(x: Any) -> Any:
    """The entries in one dimension."""
    return reshape(x, -1)


@on_array
def transpose(x: Any, axes: Axes | None = None) -> Any:
    """Put the axes in the given order; by default, reverse them."""
    x = asarray(x)
    order = range(x.ndim)[::-1] if axes is None else normalize_axis_tuple(axes, x.ndim)
    return TRANSPOSE(x, axes=tuple(order))


@on_array
def swapaxes(x: Any, axis1: int, axis2: int) -> Any:
    """Exchange two axes."""
    x = asarray(x)
    order = list(range(x.ndim))
    axis1, axis2 = normalize_axis_index(axis1, x.ndim), normalize_axis_index(axis2, x.ndim)
    order[axis1], order[axis2] = axis2, axis1
    return TRANSPOSE(x, axes=tuple(order))


@on_array
def moveaxis(x: Any, source: Axes, destination: Axes) -> Any:
    """Move axes to new places, keeping the order of the rest."""
    x = asarray(x)
    numbered = np.broadcast_to(0, range(x.ndim))  # each axis is as long as its number
    return TRANSPOSE(x, axes=np.moveaxis(numbered, source, destination).shape)


@on_array
def squeeze(x: Any, axis: Axes | None = None) -> Any:
    """Drop axes of length one."""
    x = asarray(x)
    axes = None if axis is None else as_tuple(axis)
    return reshape(x, np.broadcast_to(0, x.shape).squeeze(axes).shape)


@on_array
def expand_dims(x: Any, axis: Axes) -> Any:
    """Insert axes of length one."""
    x = asarray(x)
    axes = tuple(axis) if isinstance(axis, Sequence) else axis
    return reshape(x, np.expand_dims(np.broadcast_to(0, x.shape), axes).shape)


@on_array
def broadcast_to(x: Any, shape: Axes) -> Any:
    """Repeat entries to fill a shape, by NumPy's rules."""
    x, shape = asarray(x), as_tuple(shape)
    if np.broadcast_shapes(x.shape, shape) != shape:
        raise ValueError(f"Cannot broadcast shape {x.shape} to {shape}.")
    return BROADCAST(x, shape=shape)


@on_array
def stack(parts: Iterable[Any], axis: int = 0) -> Any:
    """Join Values, or arrays of one shape, along a new axis."""
    parts = list(parts)
    kinds = set(map(type, parts))
    if {getattr(kind, "shape", None) for kind in kinds} == {()}:  # Values, which may be many
        return STACK(*parts, axis=normalize_axis_index(axis, 1))
    parts = [part if isinstance(part, (Node, float)) else asarray(part) for part in parts]
    shapes = {shape_of(part) for part in parts}
    if len(shapes) != 1:
        raise ValueError(f"stack needs one or more parts of one shape, but got {sorted(shapes)}.")
    return STACK(*parts, axis=normalize_axis_index(axis, len(shapes.pop()) + 1))


@on_array
def concatenate(parts: Iterable[Any], axis: int | None = 0) -> Any:
    """Join arrays along an axis that they have; with `axis=None`, end to end."""
    parts = [asarray(part) for part in parts]
    if not parts:
        raise ValueError("concatenate needs one or more parts.")
    if axis is None:
        return CONCATENATE(*map(ravel, parts), axis=0)
    return CONCATENATE(*parts, axis=normalize_axis_index(axis, parts[0].ndim))


def size_of(x: Any, axes: Iterable[int]) -> int:
    """How many entries lie along these axes together."""
    return math.prod([x.shape[axis] for axis in axes])
