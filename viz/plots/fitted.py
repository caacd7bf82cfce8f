"""Models that answer with a quantity: a curve over one input, or a surface over two."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize

from autograd import format_number
from autograd.operation import Array
from nn.checks import as_finite
from viz.plots.colours import NEGATIVE, POSITIVE, RUNS
from viz.plots.figure import colour_bar, legend, note, room
from viz.plots.hyperplanes import first_hidden
from viz.plots.regions import ALL_NAN, Grid, outputs_of, padded
from viz.plots.wiring import layers_of
from viz.theme import LIGHT


def point_size(rows: int, width: float = 420) -> float:
    """A marker's area: large for a truth table, and small for a cloud or in narrow axes."""
    return float(np.clip(min(width, 420) / np.sqrt(max(rows, 1)), 3, 130))


def draw_curve(ax: Axes, model: Any, xs: Array, X: Array, y: Any, hidden: bool) -> None:
    """The model's outputs over xs, and the data."""
    outputs = outputs_of(model, xs[:, None])
    key: list[tuple[Artist, str]] = []
    targets = None if y is None else as_finite("y", y).reshape(len(X), -1)
    if targets is not None:
        for column in targets.T:
            size = min(point_size(len(X), room(ax)), 40)
            dots = ax.scatter(X, column, size, LIGHT["line"], linewidths=0, zorder=2, gid="data")
        key.append((dots, "data"))
        if targets.shape[1] == outputs.shape[1]:
            _note_error(ax, model, X, targets)
    for k, column in enumerate(outputs.T):
        (line,) = ax.plot(xs, column, color=RUNS[k % len(RUNS)], lw=2.4, zorder=3, gid="output")
        key.append((line, "model" if outputs.shape[1] == 1 else f"output {k}"))
    seen = np.append(outputs[np.isfinite(outputs)], [] if targets is None else targets)
    if not np.isfinite(outputs).any():
        raise ValueError(ALL_NAN)
    ax.set(xlim=(xs[0], xs[-1]), ylim=padded(seen, 0.3 if hidden else 0.08))
    if hidden:
        pieces, name = _pieces(model, xs)
        lines = ax.plot(xs, pieces, color=RUNS[2], lw=1, alpha=0.6, zorder=1, gid="hidden")
        key.append((lines[0], name))
    legend(ax, key[:12])


def _pieces(model: Any, xs: Array) -> tuple[Array, str]:
    """The first layer's outputs; where they feed one output, as the terms of its sum."""
    layers = layers_of(model) or []
    weights, biases, (affine, *activations) = first_hidden(layers)
    h = affine.apply(xs[:, None], weights, biases).reshape(len(xs), -1)
    for activation in activations:
        h = activation.apply(h)
    if len(layers) == 2 and len(layers[1].weights) == 1:
        return np.asarray(h * layers[1].weights), "terms wₖhₖ"
    return np.asarray(h), "outputs of layer 1"


def draw_surface(ax: Axes, model: Any, grid: Grid, X: Array, y: Any) -> list[tuple[Artist, str]]:
    """The output as a colour, with each target as a dot on the same scale."""
    targets = as_finite("y", y).reshape(len(X), 1)
    low, high = padded(targets, 0.05)
    signed = targets.min() < 0 < targets.max()
    scale = Normalize(min(low, -high), max(high, -low)) if signed else Normalize(low, high)
    ramp = [NEGATIVE] * bool(signed) + [LIGHT["paper"], POSITIVE]
    colours = LinearSegmentedColormap.from_list("output", ramp)
    outputs = grid.image(outputs_of(model, grid.points)[:, 0])
    image = ax.imshow(outputs, colours, scale, extent=grid.extent, origin="lower")
    look: dict[str, Any] = {"edgecolors": LIGHT["ink"], "linewidths": 0.4, "zorder": 3}
    ax.scatter(
        X[:, 0],
        X[:, 1],
        s=point_size(len(X), room(ax)),
        c=targets,
        cmap=colours,
        norm=scale,
        **look,
    )
    colour_bar(ax, image, "output, and each dot’s target")
    _note_error(ax, model, X, targets)
    return []


def _note_error(ax: Axes, model: Any, X: Array, targets: Array) -> None:
    error = float(np.mean((outputs_of(model, X) - targets) ** 2))
    note(ax, f"mean squared error {format_number(error, 3)}")
