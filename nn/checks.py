"""Checks of settings and data, with errors that name what is wrong."""

from __future__ import annotations

import math
import random
import re
from collections.abc import Iterable
from numbers import Integral, Real
from typing import Any, TypeAlias

import numpy as np

from autograd import Node, asarray, data_of
from autograd.operation import Array

Seed: TypeAlias = "int | np.random.Generator | None"


def generator(seed: Seed) -> np.random.Generator:
    """Random numbers from a seed. Without one they follow Python's `random.seed`."""
    return np.random.default_rng(random.getrandbits(64) if seed is None else seed)


def count(name: str, given: Any, least: int = 1) -> int:
    """A setting that must be a whole number."""
    if isinstance(given, bool) or not isinstance(given, Integral) or int(given) < least:
        raise ValueError(f"{name} must be a whole number, {least} or more, but it is {given!r}.")
    return int(given)


def number(name: str, given: Any, least: float = 0.0, below: float = math.inf) -> float:
    """A setting that must lie in [least, below)."""
    if not isinstance(given, Real) or not least <= float(given) < below:
        upper = "" if below == math.inf else f" and below {below:g}"
        raise ValueError(f"{name} must be a number, {least:g} or more{upper}, but it is {given!r}.")
    return float(given)


def unknown(kind: str, given: object, names: Iterable[str]) -> ValueError:
    """The error for a name that is not in a table."""
    return ValueError(f"There is no {kind} {given!r}. Choose from {', '.join(names)}.")


def check_entries(name: str, array: Array, valid: Any, expected: str, columns: Any = None) -> None:
    """Raise for the first entry that is not valid, naming its row. `columns` are a frame's."""
    if np.count_nonzero(valid) < array.size:
        array = np.atleast_1d(array)
        place = np.unravel_index(np.argmin(valid), array.shape)
        if columns is None and array.ndim == 2 and array.shape[1] > 1:
            columns = range(array.shape[1])
        where = _place(int(place[0]), int(place[-1]), columns)
        raise ValueError(f"{where} of {name} is {array.item(place)!r:.40}, but {expected}.")


def as_numbers(name: str, given: Any) -> Array:
    """Lists, arrays, data frames or nodes as an array of real numbers, outside any graph."""
    if type(given) is np.ndarray and given.dtype.kind in "fiub":
        return given
    try:
        array: Array = data_of(asarray(given if isinstance(given, Node) else _listed(given)))
    except (TypeError, ValueError) as error:
        raise ValueError(_first_fault(name, given) or f"{name} must be numbers. {error}") from None
    return np.asarray(array)


def _listed(given: Any) -> Any:
    return list(given) if hasattr(given, "__next__") else given


def _first_fault(name: str, given: Any) -> str | None:
    """Find the row that keeps the data from being an array of numbers."""
    if hasattr(given, "toarray"):
        return f"{name} is a sparse matrix. Make an array of it, with .toarray()."
    if isinstance(given, dict):
        return f"{name} is a dict. Put its columns side by side, with np.column_stack."
    rows = np.asarray(given, dtype=object) if hasattr(given, "__array__") else given
    if not isinstance(rows, list | tuple | np.ndarray) or getattr(rows, "ndim", 1) == 0:
        return None
    width = None
    for k, row in enumerate(rows):
        entries = np.asarray(data_of(row), dtype=object).ravel()
        width = len(entries) if width is None else width
        if len(entries) != width:
            return f"Row {k} of {name} has {len(entries)} entries, but row 0 has {width}."
        for column, entry in enumerate(entries):
            if not isinstance(entry, Real | np.bool_ | Node):
                place = _place(k, column, getattr(given, "columns", None))
                fault = f"{place} of {name} holds {entry!r:.40}, which is not a number."
                return f"{fault} {_remedy(entry)}"
    return None


def _place(row: int, column: int, columns: Any) -> str:
    return f"Row {row}" if columns is None else f"Row {row}, column {list(columns)[column]!r}"


def _remedy(entry: Any) -> str:
    if not isinstance(entry, str):
        return "Fill in what is missing, turn the rest into numbers, or drop it."
    if re.fullmatch(r"\s*[-+]?[\d.,]+(e[-+]?\d+)?\s*", entry):
        return "It is text: convert it, as with .astype(float)."
    return "Fill in what is missing, and number the names: np.unique(names, return_inverse=True)."


def as_finite(name: str, given: Any) -> Array:
    """Like `as_numbers`, refusing nan and inf."""
    array = as_numbers(name, given)
    expected = "it must be finite. Fill it in or drop the row"
    check_entries(name, array, np.isfinite(array), expected, getattr(given, "columns", None))
    return array


def as_samples(X: Any, y: Any, names: tuple[str, str] = ("X", "y")) -> tuple[Array, Array]:
    """Finite inputs and targets, with a row of each for every sample. A flat X is one column."""
    _check_same_order(X, y, names)
    X, y = as_finite(names[0], X), as_finite(names[1], y)
    if X.ndim == 0 or y.ndim == 0 or X.size == 0:
        raise ValueError(
            f"{names[0]} and {names[1]} need a row for each sample, but their shapes are "
            f"{X.shape} and {y.shape}."
        )
    if len(X) != len(y):
        raise ValueError(f"{names[0]} has {len(X)} rows, but {names[1]} has {len(y)}.")
    return (X[:, None] if X.ndim == 1 else X), y


def _check_same_order(X: Any, y: Any, names: tuple[str, str]) -> None:
    """pandas pairs rows by their index and we by position, so the two must not disagree."""
    ours: Any = getattr(X, "index", None)
    theirs: Any = getattr(y, "index", None)
    if not (hasattr(ours, "equals") and hasattr(theirs, "equals")) or ours.equals(theirs):
        return
    if len(ours) == len(theirs) and set(ours) == set(theirs):
        raise ValueError(
            f"{names[0]} and {names[1]} have the same index in different orders, as if only one "
            "was shuffled. Pair the rows by index with y.loc[X.index], or by position with "
            "y.to_numpy()."
        )


def as_sample_weights(given: Any, rows: int) -> Array:
    """One weight for each row: none negative, and not all zero."""
    weights = as_finite("sample_weight", given).astype(float)
    if weights.shape not in ((rows,), (rows, 1)):
        raise ValueError(f"There are {rows} rows, but sample_weight has shape {weights.shape}.")
    check_entries("sample_weight", weights, weights >= 0, "a weight cannot be negative")
    if not weights.any():
        raise ValueError("Every sample_weight is zero, which leaves nothing to learn from.")
    return weights.ravel()


def check_two_classes(name: str, labels: Array) -> None:
    """Labels must be all 0 and 1, or all −1 and 1."""
    low = -1 if np.any(labels == -1) else 0
    valid = (labels == 1) | (labels == low)
    check_entries(name, labels, valid, "the labels must be 0 and 1, or −1 and 1")
