"""Pictures with no regions: a curve over one input, or a quantity as a surface over two."""

from __future__ import annotations

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap, Normalize

from autograd import format_number
from autograd.operation import Array
from viz.plots.classifier import ALL_NAN, outputs_of
from viz.plots.colours import MARKERS, NEGATIVE, POSITIVE, RUNS, class_colour, point_size
from viz.plots.figure import Key, colour_bar, label_axes, legend, note, room
from viz.plots.grid import Grid, padded
from viz.plots.hyperplanes import with_hidden_layer
from viz.plots.task import MOST_KEYS, Task
from viz.theme import LIGHT


def draw_curve(ax: Axes, task: Task, xs: Array, hidden: bool) -> None:
    """The data, and over xs the model's outputs or, for classes, its probabilities."""
    outputs = outputs_of(task.model, xs[:, None])
    if not np.isfinite(outputs).any():
        raise ValueError(ALL_NAN)
    size = min(point_size(len(task.X), room(ax)), 40)
    key = (_draw_probabilities if task.classes else _draw_quantities)(ax, task, xs, outputs, size)
    seen = np.append(outputs[np.isfinite(outputs)], task.targets)
    seen = np.array([0, 1]) if task.classes else seen
    ax.set(xlim=(xs[0], xs[-1]), ylim=padded(seen, 0.3 if hidden else 0.08))
    if hidden:
        pieces, name = _pieces(task, xs)
        lines = ax.plot(xs, pieces, color=RUNS[2], lw=1, alpha=0.6, zorder=1, gid="hidden")
        key.append((lines[0], name))
    legend(ax, key[:MOST_KEYS])
    label_axes(ax, task.input_names[0], task.height_name)


def _draw_quantities(ax: Axes, task: Task, xs: Array, outputs: Array, size: float) -> Key:
    key: Key = []
    if len(task.targets):
        for column in task.targets.T:
            dots = ax.scatter(task.X, column, size, LIGHT["line"], lw=0, zorder=2, gid="data")
        key.append((dots, "data"))
        _note_error(ax, task)
    for k, column in enumerate(outputs.T):
        (line,) = ax.plot(xs, column, color=RUNS[k % len(RUNS)], lw=2.4, zorder=3, gid="output")
        key.append((line, "model" if outputs.shape[1] == 1 else f"output {k}"))
    return key


def _draw_probabilities(ax: Axes, task: Task, xs: Array, outputs: Array, size: float) -> Key:
    p, is_pair = (
        task.classifier.probabilities(task.classifier.scores(outputs)),
        len(task.classes) == 2,
    )
    key: Key = []
    for k, name in enumerate(task.class_names):
        x, colour, marker = task.X[task.targets == k], class_colour(k), MARKERS[k % len(MARKERS)]
        height = np.full(len(x), k if is_pair else 1)  # the probability that the curve should give
        key.append(
            (ax.scatter(x, height, size, colour, marker=marker, lw=0, gid=f"class {k}"), name)
        )
        if k or not is_pair:  # of two classes, one curve tells all
            ax.plot(xs, p[:, k], color=colour, lw=2.4, zorder=3, gid="output")
    note(ax, f"{len(task.X) - task.is_wrong().sum():,} of {len(task.X):,} right")
    return key


def _pieces(task: Task, xs: Array) -> tuple[Array, str]:
    """The first layer's outputs; where they feed one quantity, as the terms of its sum."""
    anatomy = with_hidden_layer(task)
    h, (_, *later) = anatomy.respond(xs[:, None]).hidden[0], anatomy.layers()
    if len(later) == 1 and len(later[0].weights) == 1 and anatomy.is_plain[1] and not task.classes:
        return h * later[0].weights, "terms wₖhₖ"
    return h, "outputs of layer 1"


def draw_surface(ax: Axes, task: Task, grid: Grid) -> None:
    """The first output as a colour, with each target as a dot on the same scale."""
    (x1, x2), targets = task.X.T, task.targets[:, 0]
    low, high = padded(targets, 0.05)
    signed = targets.min() < 0 < targets.max()
    scale = Normalize(min(low, -high), max(high, -low)) if signed else Normalize(low, high)
    ramp = [NEGATIVE] * bool(signed) + [LIGHT["paper"], POSITIVE]
    colours = LinearSegmentedColormap.from_list("output", ramp)
    outputs = grid.image(outputs_of(task.model, grid.points)[:, 0])
    image = ax.imshow(outputs, colours, scale, extent=grid.extent, origin="lower")
    look: dict[str, Any] = {"edgecolors": LIGHT["ink"], "linewidths": 0.4, "zorder": 3}
    ax.scatter(x1, x2, point_size(len(x1), room(ax)), targets, cmap=colours, norm=scale, **look)
    first = "first " * (task.classifier.outputs > 1)
    colour_bar(ax, image, f"{first}output, and each dot’s target")
    _note_error(ax, task)


def _note_error(ax: Axes, task: Task) -> None:
    error = float(np.mean((outputs_of(task.model, task.X) - task.targets) ** 2))
    note(ax, f"mean squared error {format_number(error, 3)}")
