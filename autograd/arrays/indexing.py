"""Indexing, and its reverse: adding gradients back at the places that were read."""

import functools
import itertools
from collections.abc import Iterator, Sequence
from typing import Any, NamedTuple

import numpy as np

from autograd.arrays.shapes import asarray
from autograd.node import Node, data_of
from autograd.operation import Array, Op
from autograd.signatures import on_array

# A key such as [2, :, rows] is kept as the pattern (2, slice(None), ARRAY), and `rows` becomes an
# input of the operation, so that compiled code can take other rows at each call.
ARRAY = "array"
Key = tuple[Any, ...]


class Patch(NamedTuple):
    """A gradient for part of an array.

    Reading n entries one by one would cost n² if each made a whole array of zeros for its
    gradient. The backward pass collects patches instead, and scatters them all at once.
    """

    g: Any
    key: Key
    arrays: Sequence[Any]


def _fill(key: Key, arrays: Iterator[Any]) -> Key:
    return tuple([next(arrays) if part == ARRAY else part for part in key])


def _index(x: Array, *arrays: Array, key: Key) -> Array:
    # A copy, since `x` may be an array that the user goes on to change.
    picked: Array = np.asarray(x)[_fill(key, iter(arrays)) if arrays else key].copy()
    return picked


def _scatter(*inputs: Array, keys: Sequence[Key], shape: tuple[int, ...]) -> Array:
    """The inputs are one gradient for each key, and then the keys' arrays."""
    total = np.zeros(shape, np.result_type(inputs[0]))
    arrays = iter(inputs[len(keys) :])
    for g, key in zip(inputs, keys, strict=False):
        if ARRAY in key:
            np.add.at(total, _fill(key, arrays), g)  # += would count a repeated place once
        else:
            total[key] += g
    return total


def _gather(
    g: Any, out: Any, inputs: Sequence[Any], wanted: Sequence[int], keys: Sequence[Key], shape: Any
) -> list[Any]:
    edges = list(itertools.accumulate((key.count(ARRAY) for key in keys), initial=len(keys)))
    return [INDEX(g, *inputs[edges[k] : edges[k + 1]], key=keys[k]) for k in wanted]


@functools.lru_cache(maxsize=16)
def _row_numbers(rows: int) -> Array:
    return np.arange(rows)


def flat_places(classes: Array, shape: tuple[int, ...]) -> Array:
    """Where each row's class lies in a flattened matrix."""
    rows, columns = shape
    try:
        return np.ravel_multi_index((_row_numbers(rows), classes), shape)
    except ValueError:
        row = int(np.argmax((classes < 0) | (classes >= columns)))
        raise IndexError(
            f"Row {row} asks for class {classes[row]}, but the classes are 0 to {columns - 1}."
        ) from None


def _place(g: Array, classes: Array, columns: int) -> Array:
    out = np.zeros((len(classes), columns), g.dtype)
    out[_row_numbers(len(classes)), classes] = g
    return out


INDEX: Op = Op(
    "index", None, _index, (),
    joint_rule=lambda g, out, inputs, wanted, key: [Patch(g, key, inputs[1:])],
    elementwise=False, logits="moves", takes_indices=True, reads_first=False,
)  # fmt: skip
SCATTER: Op = Op(
    "scatter", None, _scatter, (), joint_rule=_gather, elementwise=False, takes_indices=True
)
PICK: Op = Op(
    "pick", None, lambda x, classes: x.take(flat_places(classes, x.shape)), (),
    joint_rule=lambda g, out, inputs, wanted: [PLACE(g, inputs[1], columns=inputs[0].shape[1])],
    elementwise=False, takes_indices=True,
)  # fmt: skip
PLACE: Op = Op(
    "place", None, _place, (),
    joint_rule=lambda g, out, inputs, wanted, columns: [PICK(g, inputs[1])],
    elementwise=False, takes_indices=True,
)  # fmt: skip


@on_array
def index(x: Any, key: Any) -> Any:
    """`x[key]`, for any key that NumPy takes."""
    pattern: list[Any] = []
    arrays = []
    for part in key if isinstance(key, tuple) else (key,):
        if part is None or part is Ellipsis or isinstance(part, (int, slice)):
            pattern.append(part)
        elif isinstance(part, np.integer):
            pattern.append(int(part))
        else:
            pattern.append(ARRAY)
            arrays.append(_as_positions(part))
    return INDEX(x, *arrays, key=tuple(pattern))


def _as_positions(part: Any) -> Any:
    positions = np.asarray(data_of(part))
    if positions.size == 0 and isinstance(part, list | tuple):
        return positions.astype(np.intp)
    if positions.dtype.kind not in "iub":
        raise IndexError(f"An index must hold integers or booleans, but this is {part!r:.60}.")
    return part if isinstance(part, Node) else positions


def scatter(patches: Sequence[Patch], shape: tuple[int, ...]) -> Any:
    """The sum of the patches, as one array."""
    arrays = [array for patch in patches for array in patch.arrays]
    keys = tuple([patch.key for patch in patches])
    return SCATTER(*[patch.g for patch in patches], *arrays, keys=keys, shape=shape)


@on_array
def pick(x: Any, classes: Any) -> Any:
    """One entry from each row: `x[i, classes[i]]`. A class outside the row raises IndexError."""
    return PICK(*rows_and_classes(x, classes))


def rows_and_classes(x: Any, classes: Any) -> tuple[Any, Any]:
    """A matrix and one whole number for each of its rows, checked."""
    x = asarray(x)
    if not (type(classes) is np.ndarray and classes.dtype.kind == "i"):
        classes = _as_positions(classes)
    shape = x.shape
    if len(shape) != 2 or classes.shape != shape[:1]:
        raise ValueError(
            f"Expected a matrix and one class for each row, but the shapes are {x.shape} "
            f"and {classes.shape}."
        )
    return x, classes
