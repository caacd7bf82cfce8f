"""The lines over a map of the plane: where classes meet, and a neuron's normal vector."""

import numpy as np
from contourpy import contour_generator
from numpy.lib.stride_tricks import sliding_window_view

from autograd.operation import Array
from viz.playback.anatomy import Response
from viz.playback.task import Task
from viz.plots.regions import Grid

_MOST_POINTS = 4000  # in one boundary, which only noise exceeds
_ARROW = 0.17  # of the picture's side


def leads(task: Task, grid: Grid, response: Response, activation: str) -> Array:
    """By how much each class is ahead of the best of the others, as [y, x, class]."""
    scores, is_one = task.scores(response.outputs), task.classifier.outputs == 1
    if activation in ("sigmoid", "softmax") or (activation == "step" and is_one):
        # These can go from 0 to 1 between two grid points. The sums behind them say where.
        scores = np.pad(response.sums, ((0, 0), (int(is_one), 0)))
    ranked = np.sort(scores, axis=1)
    top, second = ranked[:, -1:], ranked[:, -2:-1]
    lead = grid.image(np.nan_to_num(scores - np.where(scores == top, second, top)))
    # Behind a step the lead jumps, and its outline would be a staircase.
    is_flat = all(np.mean(np.diff(lead, axis=axis) == 0) > 0.8 for axis in (0, 1))
    return _blurred(np.sign(lead)) if is_flat else lead


def _blurred(image: Array) -> Array:
    for axis in (0, 1) * 4:
        edges = [(int(k == axis),) * 2 for k in range(3)]
        image = sliding_window_view(np.pad(image, edges, mode="edge"), 3, axis).mean(axis=-1)
    return image


def borders(grid: Grid, lead: Array) -> list[Array]:
    """Where each class ties with the best of the others. Class 0's border is among the rest."""
    pieces = [
        np.asarray(piece)
        for k in range(1, lead.shape[-1])
        for piece in contour_generator(*grid, lead[..., k], line_type="Separate").lines(0)
    ]
    pieces.sort(key=len, reverse=True)
    used = np.cumsum([0, *map(len, pieces)])
    return [piece for piece, before in zip(pieces, used, strict=False) if before < _MOST_POINTS]


def normal_arrow(w: Array, boundary: list[Array], grid: Grid) -> Array | None:
    """The foot and the tip of an arrow along w, from the middle of a straight boundary."""
    if not boundary or not np.isfinite(w).all() or not w.any():
        return None
    left, right, bottom, top = grid.extent
    view = np.array([right - left, top - bottom])
    foot = (boundary[0][0] + boundary[0][-1]) / 2
    return np.array([foot, foot + _ARROW * w / np.linalg.norm(w / view)])
