"""The lines between two layers, and where along them labels can go."""

from __future__ import annotations

from typing import NamedTuple

import numpy as np

from autograd.operation import Array


class Link(NamedTuple):
    """The connection from neuron i of one column to neuron j of the next."""

    i: int
    j: int
    weight: float
    start: Array
    end: Array

    @property
    def along(self) -> Array:
        """A step of one point towards the end."""
        return np.asarray((self.end - self.start) / np.linalg.norm(self.end - self.start))

    def at(self, share: float) -> Array:
        """The point at this share of the way."""
        return np.asarray(self.start + share * (self.end - self.start))


def bend(start: Array, end: Array) -> Array:
    """Points along an S that leaves and arrives level, as the edges in a graph's picture do."""
    t, pull = np.linspace(0, 1, 21)[:, None], np.array([0.3 * (end[0] - start[0]), 0])
    shares = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.asarray(shares @ [start, start + pull, end - pull, end])


def clear_of_crossings(targets: int, sources: int) -> float:
    """The share of the way at which a layer's straight links are evenly spaced, and yet to cross.

    Each source fans out to n targets. After 1 / (n + 1) of the way, its fan is just as far from the
    next one as its links are from each other. The same holds from the other end.
    """
    return 1 / (targets + 1) if targets <= sources else 1 - 1 / (sources + 1)
