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

    @property
    def across(self) -> Array:
        """A step of one point at a right angle, down the page."""
        return np.array([-self.along[1], self.along[0]])

    @property
    def points(self) -> Array:
        return np.linspace(self.start, self.end, 61)


def bend(start: Array, end: Array) -> Array:
    """Points along an S that leaves and arrives level, as the edges in a graph's picture do."""
    t, pull = np.linspace(0, 1, 21)[:, None], np.array([0.3 * (end[0] - start[0]), 0])
    shares = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    return np.asarray(shares @ [start, start + pull, end - pull, end])


class Crowd:
    """Finds room on each of a layer's links, clear of earlier labels and of the other links."""

    def __init__(self, links: list[Link]) -> None:
        self.links = links
        self.covered = np.empty((0, 2))  # points that fill the labels so far

    def place(self, link: Link, wide: float, tall: float, preferred: float) -> Array:
        """The centre for a label that lies along the link, near this share of the way."""
        frame, half = np.array([link.along, link.across]), np.array([wide, tall]) / 2
        length = float(np.linalg.norm(link.end - link.start))
        distances = np.linspace(wide / 2 + 16, length - wide / 2 - 16, 50)
        centres = np.column_stack([distances, np.zeros(50)])

        def hidden(points: Array) -> Array:
            offsets = (points - link.start) @ frame.T - centres[:, None]
            counts: Array = (np.abs(offsets) < half + 3).all(axis=2).sum(axis=1)
            return counts

        others = np.reshape([each.points for each in self.links if each is not link], (-1, 2))
        cost = 10 * hidden(self.covered) + hidden(others) + 9 * abs(distances / length - preferred)
        centre: Array = link.start + distances[cost.argmin()] * link.along
        filling = np.mgrid[-1:1:16j, -1:1:5j].reshape(2, -1).T * half
        self.covered = np.vstack([self.covered, centre + filling @ frame])
        return centre
