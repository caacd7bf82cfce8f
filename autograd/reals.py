"""Which numbers the engine takes, and the floats that they become."""

from decimal import Decimal
from numbers import Real
from typing import Any

import numpy as np

from autograd.node import Node
from autograd.operation import NUMBER_TYPES, Array

_OTHER_NUMBERS = (Real, Decimal, np.bool_)
_USUAL_NUMBERS = NUMBER_TYPES | {np.float64, np.float32, np.int64}  # quicker than asking `Real`


def is_number(x: object) -> bool:
    """Whether this is one plain real number."""
    return type(x) in _USUAL_NUMBERS or (
        not isinstance(x, (Node, np.ndarray)) and isinstance(x, _OTHER_NUMBERS)
    )


def as_float(x: Any) -> float:
    """One real number as a Python float."""
    if is_number(x):
        return float(x)
    if isinstance(x, Node):
        raise TypeError(
            f"Expected a plain number, but this is already a {type(x).__name__}. "
            "Use it as it is, or take its .data."
        )
    if isinstance(x, np.ndarray) and x.ndim == 0:
        return as_float(x.item())
    hint = " For several numbers, use a Tensor." if isinstance(x, list | tuple | np.ndarray) else ""
    raise TypeError(f"Expected a real number, but got {type(x).__name__} {x!r:.60}.{hint}")


def as_real_array(x: Any) -> Array:
    """An array of floats, integers or booleans. It may share memory with `x`."""
    if isinstance(x, np.ma.MaskedArray | np.matrix):  # their arithmetic is not an array's
        raise TypeError(f"A {type(x).__name__} is not supported. Convert it to a plain array.")
    array = np.asarray(x)
    if array.dtype == object:
        kinds = set(map(type, array.flat))
        if kinds <= _USUAL_NUMBERS:  # as in a data frame with columns of several types
            return array.astype(np.float64)
        if any(issubclass(kind, Node) for kind in kinds):
            raise TypeError(
                "Copying nodes into an array would cut their gradients. Use stack, or their .data."
            )
        return np.array([as_float(entry) for entry in array.flat]).reshape(array.shape)
    if array.dtype.kind not in "fiub":
        kind = "complex numbers" if array.dtype.kind == "c" else f"{type(x).__name__} {x!r:.60}"
        raise TypeError(f"Expected real numbers, but got {kind}.")
    return array


def as_float_array(x: Any, dtype: Any = None) -> Array:
    """A new array of floats: float32 stays float32, and everything else becomes float64."""
    array = as_real_array(x)
    if dtype is None:
        dtype = np.float32 if array.dtype == np.float32 else np.float64
    elif np.dtype(dtype) not in (np.float32, np.float64):
        raise TypeError(f"A Tensor holds float32 or float64, not {np.dtype(dtype)}.")
    return np.array(array, dtype=dtype, order="C")
