"""Small problems to learn from. Each gives (X, y), and the same seed gives the same data."""

from __future__ import annotations

from collections.abc import Callable

import numpy as np
from numpy.typing import ArrayLike

from autograd.operation import Array
from nn.checks import Seed, as_finite, count, generator, number, unknown

_TRUTH_TABLES = {
    "and": (0, 0, 0, 1),
    "or": (0, 1, 1, 1),
    "not": (1, 1, 0, 0),
    "nand": (1, 1, 1, 0),
    "nor": (1, 0, 0, 0),
    "xor": (0, 1, 1, 0),
    "xnor": (1, 0, 0, 1),
}


def gate(name: str, n: int = 4, noise: float = 0.0, seed: Seed = None) -> tuple[Array, Array]:
    """A gate's truth table. With more rows and some noise, a cloud at each corner of the square.

    >>> gate("xor")[1]
    array([0, 1, 1, 0])
    """
    table = _TRUTH_TABLES.get(str(name).strip().lower())
    if table is None:
        raise unknown("gate", name, _TRUTH_TABLES)
    corner = np.arange(count("n", n)) % 4
    X = np.column_stack(np.divmod(corner, 2))
    return X + generator(seed).normal(0, number("noise", noise), X.shape), np.array(table)[corner]


def moons(n: int = 200, noise: float = 0.1, seed: Seed = None) -> tuple[Array, Array]:
    """Two half circles that reach into each other."""
    y, along = _classes(n, 2)
    upper = _polar(1.0, np.pi * along)
    return _scattered(np.where(y[:, None] == 0, upper, (1.0, 0.5) - upper), y, noise, seed)


def circles(
    n: int = 200, noise: float = 0.08, seed: Seed = None, *, inner: float = 0.5
) -> tuple[Array, Array]:
    """A ring of radius 1 (class 0) round one of radius `inner` (class 1)."""
    y, along = _classes(n, 2)
    radius = np.where(y == 0, 1.0, number("inner", inner, below=1))
    return _scattered(_polar(radius, 2 * np.pi * along), y, noise, seed)


def spirals(
    n: int = 300, noise: float = 0.03, seed: Seed = None, *, classes: int = 2, turns: float = 1.25
) -> tuple[Array, Array]:
    """Arms that wind round each other, one for each class."""
    y, along = _classes(n, classes)
    angle = 2 * np.pi * (number("turns", turns) * along + y / classes)
    return _scattered(_polar(0.1 + 0.9 * along, angle), y, noise, seed)


def blobs(
    n: int = 200, noise: float = 0.5, seed: Seed = None, *, centers: int | ArrayLike = 3
) -> tuple[Array, Array]:
    """A round cloud for each class. `centers` is a list of points, or how many to put on a ring."""
    if np.ndim(centers) == 0:
        classes = count("centers", centers)
        centers = _polar(2.0, 2 * np.pi * np.arange(classes) / classes)
    points = as_finite("centers", centers)
    y, _ = _classes(n, len(points))
    return _scattered(points.reshape(len(points), -1)[y], y, noise, seed)


def curve(
    n: int = 100,
    noise: float = 0.1,
    seed: Seed = None,
    *,
    function: Callable[[Array], Array] = np.sin,
    interval: tuple[float, float] = (-np.pi, np.pi),
) -> tuple[Array, Array]:
    """Noisy values of a function at evenly spaced points. X has shape (n, 1), and y (n,)."""
    x = np.linspace(*interval, count("n", n))
    return x[:, None], function(x) + generator(seed).normal(0, number("noise", noise), n)


def _classes(n: int, classes: int) -> tuple[Array, Array]:
    """Each row's class, and how far along that class's curve it lies, from 0 to 1."""
    place, y = np.divmod(np.arange(count("n", n)), count("classes", classes))
    return y, (place + 0.5) / np.bincount(y)[y]


def _polar(radius: Array | float, angle: Array) -> Array:
    return np.column_stack([radius * np.cos(angle), radius * np.sin(angle)])


def _scattered(X: Array, y: Array, noise: float, seed: Seed) -> tuple[Array, Array]:
    """Add noise, and shuffle the rows so that any slice of them is a fair sample."""
    rng = generator(seed)
    order = rng.permutation(len(X))
    return X[order] + rng.normal(0, number("noise", noise), X.shape), y[order]
