"""How signs, classes, samples and runs look. Orange is left out: it always means a gradient."""

import numpy as np

from autograd.operation import Array
from viz.theme import LIGHT

POSITIVE = "#1b6fb8"
NEGATIVE = "#d6425e"
# Class 0 is where one output is negative, and class 1 where it is positive.
CLASSES = (
    NEGATIVE,
    POSITIVE,
    "#14967a",
    "#c99a06",
    "#7d55c7",
    "#2fb0d0",
    "#8a5a3c",
    "#e07fc0",
    "#7a9a1e",
    "#4a5566",
)
RUNS = (POSITIVE, NEGATIVE, *CLASSES[2:])
MARKERS = "os^DvPX"  # so that colour is not the only sign of a class
_DEEPEST_TINT = 0.34  # points in the full colour must stand out from their region


def class_colour(k: int) -> str:
    return CLASSES[k % len(CLASSES)]


def rgb(colour: str) -> Array:
    """Red, green and blue from 0 to 1, for a colour such as #ff0000."""
    return np.array([byte / 255 for byte in bytes.fromhex(colour[1:])])


def tint(colour: Array, strength: Array | float) -> Array:
    """From the paper at strength 0 to the colour at 1."""
    paper = rgb(LIGHT["paper"])
    return np.asarray(paper + np.asarray(strength)[..., None] * (colour - paper))


def shade(probabilities: Array) -> Array:
    """RGB for (..., classes) probabilities: the likeliest class, paler as its lead shrinks."""
    ranked = np.sort(probabilities, axis=-1)
    lead = np.nan_to_num(ranked[..., -1] - ranked[..., -2])
    palette = np.array([rgb(class_colour(k)) for k in range(probabilities.shape[-1])])
    return tint(palette[probabilities.argmax(axis=-1)], _DEEPEST_TINT * lead)


def point_size(rows: int, width: float = 420) -> float:
    """A marker's area: large for a truth table, and small for a cloud or in narrow axes."""
    return float(np.clip(min(width, 420) / np.sqrt(max(rows, 1)), 3, 130))
