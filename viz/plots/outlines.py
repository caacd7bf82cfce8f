"""Where classes meet, in a map of the plane."""

import numpy as np
from contourpy import contour_generator

from autograd.operation import Array
from viz.plots.grid import Grid


def leads(scores: Array) -> Array:
    """By how much each class is ahead of the best of the others. Both are [y, x, class]."""
    ranked = np.sort(scores, axis=-1)
    top, second = ranked[..., -1:], ranked[..., -2:-1]
    with np.errstate(invalid="ignore"):
        lead: Array = np.nan_to_num(scores - np.where(scores == top, second, top))
    if any(np.mean(np.diff(lead, axis=axis) == 0) <= 0.8 for axis in (0, 1)):
        return lead
    # Behind a step the lead jumps from one flat to another, and its outline would be a staircase.
    wins = scores.argmax(axis=-1)[..., None] == np.arange(scores.shape[-1])
    return _blurred(np.where(wins, 1.0, -1.0))


def _blurred(image: Array) -> Array:
    """By a cell or so, along each axis in turn."""
    for _ in range(6):
        wide = np.concatenate([image[:1], image, image[-1:]])
        image = ((wide[:-2] + image + wide[2:]) / 3).swapaxes(0, 1)
    return image


def borders(grid: Grid, lead: Array) -> list[Array]:
    """Where each class ties with the best of the others, as lines, with the longest first."""
    winners = np.flatnonzero((lead > 0).any(axis=(0, 1)))
    pieces = [
        np.asarray(piece)
        for k in winners[winners > 0]  # class 0's border is among the others'
        for piece in contour_generator(*grid, lead[..., k], line_type="Separate").lines(0)
    ]
    return sorted(pieces, key=len, reverse=True)
