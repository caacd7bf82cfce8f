"""The lines w·x + b = 0 of single neurons, in a picture of the plane."""

from __future__ import annotations

import math
from typing import Any

import numpy as np
from matplotlib.axes import Axes

import nn
from autograd import format_number
from autograd.operation import Array
from viz.plots.anatomy import Anatomy
from viz.plots.classifier import Classifier
from viz.plots.figure import Key
from viz.plots.grid import Grid, comparable
from viz.plots.task import Task
from viz.plots.traced import anatomy_of
from viz.plots.wiring import layers_of
from viz.theme import LIGHT


def draw_neuron(ax: Axes, classifier: Classifier, grid: Grid) -> list[str]:
    """If the model is one neuron, draw its line and its normal w, and give facts about them."""
    layers = layers_of(classifier.model)
    if len(layers) != 1 or classifier.outputs > 1:
        return []
    level = _level(layers[0].activation, classifier.threshold)
    if level is None:
        return []
    w, b = layers[0].weights[0], float(layers[0].biases[0])
    offset = f"θ = {format_number(0 - b, 3)}" if classifier.kind == "step" else ""
    facts = [
        f"w = ({format_number(w[0], 3)}, {format_number(w[1], 3)})",
        offset or f"b = {format_number(b, 3)}",
    ]
    ends = crossing(w, b - level, grid)
    if ends is None:
        return [*facts, "the line is out of view" if w.any() else "there is no line"]
    ax.plot(*ends.T, color=LIGHT["ink"], linewidth=1.6, zorder=2, gid="boundary")

    left, right, bottom, top = grid.extent
    view = np.array([right - left, top - bottom])
    foot, step = ends.mean(axis=0), w / np.linalg.norm(w / view)
    with np.errstate(divide="ignore", invalid="ignore"):
        room = np.abs((np.where(w > 0, (right, top), (left, bottom)) - foot) / step)
    tip = foot + step * np.clip(0.6 * np.nanmin(room), 0.06, 0.2)
    arrow = {"arrowstyle": "-|>", "color": LIGHT["ink"], "lw": 2, "shrinkA": 0, "shrinkB": 0}
    ax.annotate("", tuple(tip), tuple(foot), arrowprops=arrow, zorder=5, gid="normal")
    x, y = tip + 0.035 * step
    badge = {"boxstyle": "circle,pad=0.2", "fc": LIGHT["ink"], "ec": "none"}
    look: dict[str, Any] = {"ha": "center", "va": "center", "weight": "bold", "zorder": 5}
    ax.text(x, y, "w", size=11, color=LIGHT["paper"], bbox=badge, **look)
    if not comparable(*view):
        facts.append("unequal scales make w look askew")
    else:
        out = 0.03 * view.min() * w / np.linalg.norm(w)
        along = np.array([-out[1], out[0]])
        ax.plot(*(foot + np.array([out, out + along, along])).T, color=LIGHT["ink"], linewidth=0.9)
    return facts


def _level(activation: str, threshold: float) -> float | None:
    """The a at which g(a) passes the threshold, where that is known."""
    if activation == "linear":
        return threshold
    if activation == "sigmoid" and 0 < threshold < 1:
        return math.log(threshold / (1 - threshold))
    if activation == "tanh" and -1 < threshold < 1:
        return math.atanh(threshold)
    if activation in ("relu", "leaky_relu") and threshold >= 0:
        return threshold
    return 0.0 if activation == "step" and 0 <= threshold < 1 else None


def draw_hidden(ax: Axes, task: Task, grid: Grid) -> Key:
    """Draw where each neuron of the first layer has a = 0, and give the entry for the legend."""
    anatomy = with_hidden_layer(task)
    if not anatomy.is_plain[0]:
        raise ValueError("hidden=True draws lines, so the first layer must compute a = b + Σ wx.")
    first = anatomy.layers()[0]
    lines = [
        ax.plot(*ends.T, color=LIGHT["muted"], lw=1, dashes=(4, 3), zorder=1.5, gid="hidden")[0]
        for w, b in zip(first.weights, np.nan_to_num(first.biases), strict=True)
        if (ends := crossing(w, b, grid)) is not None
    ]
    return [(line, "hidden neuron") for line in lines[:1]]


def with_hidden_layer(task: Task) -> Anatomy:
    """The model's anatomy, if it has a hidden layer to show."""
    anatomy = anatomy_of(task.model, task.X) if isinstance(task.model, nn.Module) else None
    if anatomy is None or len(anatomy.activations) < 2:
        raise ValueError("hidden=True needs an nn.Module with a hidden layer. Leave it out.")
    return anatomy


def crossing(w: Array, b: float, grid: Grid) -> Array | None:
    """The two points where w·x + b = 0 meets the edge of the grid, if it does."""
    left, right, bottom, top = grid.extent
    corners = np.array([[left, bottom], [right, bottom], [right, top], [left, top], [left, bottom]])
    a = corners @ w + b
    ends = [
        corners[k] + (corners[k + 1] - corners[k]) * a[k] / (a[k] - a[k + 1])
        for k in range(4)
        if (a[k] < 0) != (a[k + 1] < 0)
    ]
    return np.array(ends[:2]) if ends else None
