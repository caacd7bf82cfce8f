"""Numbers and arrays as the text of a card."""

from collections.abc import Sequence
from functools import partial
from typing import Any, TypeAlias

import numpy as np

from autograd import format_data, format_number

Cell: TypeAlias = list[list[str]]  # rows of entries

_MOST_COLUMNS = 4
_MOST_LINES = 4
MOST_GIVEN = 64


def cell(data: Sequence[Any], digits: int, entries: bool = True) -> Cell:
    """One number, the entries of one small array, or else the range of all that is given."""
    if len(data) == 1:
        array = np.asarray(data[0])
        if entries and array.ndim <= 2 and array.size:
            grid = np.atleast_2d(array)
            if len(grid) <= _MOST_LINES and grid.shape[1] <= _MOST_COLUMNS:
                return [[format_number(x, digits) for x in line] for line in grid.tolist()]
    return [[extent(data, digits)]]


def extent(data: Sequence[Any], digits: int) -> str:
    """From the least entry to the greatest: "−0.5 … 2"."""
    plain = all(type(x) is float for x in data)
    flat = np.array(data) if plain else np.concatenate([np.ravel(x) for x in data]).astype(float)
    if not flat.size:
        return "empty"
    numbers = flat[~np.isnan(flat)]
    ends = [numbers.min(), numbers.max()] if numbers.size else []
    if ends and ends[0] != ends[1]:
        digits = min(digits, 2)  # a range tells only the order of things
    text = " … ".join(dict.fromkeys(format_number(float(x), digits) for x in ends))
    return text if numbers.size == flat.size else f"{text}, nan".removeprefix(", ")


def shape_text(shape: tuple[int, ...]) -> str:
    return f"⟨{'×'.join(map(str, shape))}⟩" if shape else "scalar"


def entries_of(data: Any, digits: int) -> str:
    """Like `format_data`, but with the entries of any array that a person could work with."""
    if not np.ndim(data) or np.size(data) > MOST_GIVEN:
        return format_data(data, digits)
    write = partial(format_number, digits=digits)
    text = np.array2string(data, separator=", ", formatter={"all": write}, threshold=MOST_GIVEN)
    return " ".join(text.split())


def addition(numbers: Sequence[float], digits: int, most: int) -> str:
    """4 + 6 − 1, with the middle left out if there are more than `most`."""
    kept = numbers if len(numbers) <= most else [*numbers[: most - 2], numbers[-1]]
    first, *rest = (format_number(x, digits) for x in kept)
    signed = [f"− {x[1:]}" if x.startswith("−") else f"+ {x}" for x in rest]
    if len(kept) < len(numbers):
        signed.insert(-1, "+ …")
    return " ".join([first, *signed])


def count(n: int, noun: str) -> str:
    return f"{n:,} {noun}{'' if n == 1 else 's'}"
