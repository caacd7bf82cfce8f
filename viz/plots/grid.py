"""The part of the plane that a picture shows, and a grid of points over it."""

from __future__ import annotations

from typing import Any, NamedTuple, TypeAlias

import numpy as np

from autograd.operation import Array
from nn.checks import as_finite

Interval: TypeAlias = tuple[float, float]

_MARGIN = 0.12


class Grid(NamedTuple):
    """Evenly spaced points over a rectangle of the plane."""

    xs: Array
    ys: Array

    @classmethod
    def around(cls, X: Array, resolution: int = 300) -> Grid:
        """A grid with a margin round the rows of X, and not much narrower than it is tall."""
        margin = _MARGIN if len(X) > 8 else 0.4  # a gate's line runs through its corners
        (left, right), (bottom, top) = padded(X[:, 0], margin), padded(X[:, 1], margin)
        width, height = right - left, top - bottom
        if comparable(width, height):
            wider, taller = max(height - width, 0) / 2, max(0.66 * width - height, 0) / 2
            left, right, bottom, top = left - wider, right + wider, bottom - taller, top + taller
        return cls.over((left, right), (bottom, top), resolution)

    @classmethod
    def over(cls, across: Interval, up: Interval, resolution: int) -> Grid:
        return cls(np.linspace(*across, resolution), np.linspace(*up, resolution))

    @property
    def points(self) -> Array:
        """A row (x₁, x₂) for each point: left to right, then bottom to top."""
        return np.stack(np.meshgrid(self.xs, self.ys), axis=-1).reshape(-1, 2)

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """Left, right, bottom and top."""
        return float(self.xs[0]), float(self.xs[-1]), float(self.ys[0]), float(self.ys[-1])

    def image(self, values: Array) -> Array:
        """An entry or a row for each point, arranged as [y, x]."""
        return values.reshape(len(self.ys), len(self.xs), *values.shape[1:])


def padded(numbers: Array, margin: float = _MARGIN) -> Interval:
    """The range of the numbers, with a margin at each end."""
    low, high = float(numbers.min()), float(numbers.max())
    room = margin * (high - low) or 1.0
    return low - room, high + room


def intervals(limits: Any, axes: int) -> list[Interval]:
    """A user's (low, high) pair for each axis. One pair serves for all."""
    ends = np.atleast_2d(as_finite("limits", limits)).astype(float)
    if ends.shape not in ((1, 2), (axes, 2)) or (ends[:, 0] >= ends[:, 1]).any():
        each = ", or one for each axis" * (axes > 1)
        raise ValueError(f"limits must be a (low, high) pair{each}, not {limits!r:.60}.")
    return [(low, high) for low, high in np.broadcast_to(ends, (axes, 2)).tolist()]


def comparable(width: float, height: float) -> bool:
    """Whether two axes are alike enough in size to share one scale."""
    return 1 / 4 <= width / height <= 4
