"""`boundary`: what a model answers everywhere, with the data on top."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, Normalize
from matplotlib.lines import Line2D

import nn
from autograd import format_number
from autograd.operation import Array
from nn.batches import batch_function, runs_row_by_row
from nn.checks import count
from viz.plots import hyperplanes
from viz.plots.classifier import ALL_NAN, Classifier, outputs_of
from viz.plots.colours import MARKERS, class_colour, point_size, shade
from viz.plots.figure import Drawn, Key, colour_bar, drawing, label_axes, legend, note, result, room
from viz.plots.fitted import draw_curve, draw_surface
from viz.plots.grid import Grid, Interval, comparable, intervals, padded
from viz.plots.outlines import borders, leads
from viz.plots.task import MOST_KEYS, MOST_RINGS, Task
from viz.plots.wiring import layers_of
from viz.theme import LIGHT

_FINEST = 2000


def boundary(
    model: Any,
    X: Any = None,
    y: Any = None,
    *,
    threshold: float | None = None,
    hidden: bool = False,
    resolution: int | None = None,
    limits: Interval | Sequence[Interval] | None = None,
    title: str | None = None,
    ax: Drawn | None = None,
) -> Drawn:
    """Draw the regions into which a model divides the plane, deeper where it is surer.

    One neuron also gets its line and its normal vector w. A model of one input gets its curve.

    threshold: the output above which the answer is class 1. By default 0.5 after a sigmoid or a
        step, halfway between two labels that the output was fitted to, and otherwise 0.
    hidden: also draw each first-layer neuron's line.
    resolution: grid points along each side: 300, or 100 for code that takes one sample a call.
    limits: a (low, high) pair for each input. By default, a margin round the data.

    >>> boundary(nn.AND).save("and.png").name
    'and.png'
    """
    if X is None and y is not None:
        raise ValueError("y was given without X. Call viz.boundary(model, X, y).")
    has_data = X is not None
    X, y = (X, y) if has_data else _stand_ins(model)
    task = Task(model, X, y, threshold=threshold)
    if resolution is None:
        resolution = 100 if task.inputs == 2 and _is_slow(model, task.X) else 300
    if count("resolution", resolution, least=2) > _FINEST:
        raise ValueError(f"resolution is {_FINEST} at most, not {resolution}. Try 300.")
    spans = None if limits is None else intervals(limits, task.inputs)
    if task.inputs == 1:
        xs = np.linspace(*(spans[0] if spans else padded(task.X, 0.05)), resolution)
        with drawing(ax, (6.4, 4.4), title) as axes:
            draw_curve(axes, task, xs, hidden)
        return result(ax, axes)

    grid = Grid.over(spans[0], spans[1], resolution) if spans else Grid.around(task.X, resolution)
    left, right, bottom, top = grid.extent
    same_scale = comparable(right - left, top - bottom)
    height = np.clip(4.6 * (top - bottom) / (right - left), 2.4, 5.5) if same_scale else 3.8
    with drawing(ax, (6.2, height + 1.2 + 0.3 * (title is not None)), title) as axes:
        key: Key = []
        if task.classes:
            key = _draw_classes(axes, task, grid, has_data)
        else:
            draw_surface(axes, task, grid)
        if hidden:
            key += hyperplanes.draw_hidden(axes, task, grid)
        if key:
            legend(axes, key)
        axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal" if same_scale else "auto")
        axes.spines[:].set(visible=True, color=LIGHT["faint"])
        axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
        label_axes(axes, *task.input_names)
    return result(ax, axes)


def _stand_ins(model: Any) -> tuple[Array, Array | None]:
    """In place of data: a gate's truth table, or else two corners that set the view."""
    layers = layers_of(model)
    inputs = layers[0].weights.shape[1] if layers else 2
    if type(model) in (nn.MPNeuron, nn.Circuit) and inputs == 2:
        table, _ = nn.datasets.gate("and")
        return table, model.predict(table)
    return np.outer([-2, 2], np.ones(inputs)), None


def _is_slow(model: Any, X: Array) -> bool:
    own_code = isinstance(model, nn.Module) and model.stages() is None
    return own_code and runs_row_by_row(batch_function(model, X))


def _draw_classes(ax: Axes, task: Task, grid: Grid, has_data: bool) -> Key:
    classifier = task.classifier
    scores = classifier.scores(outputs_of(task.model, grid.points))
    if np.isnan(scores).any(axis=1).all():
        raise ValueError(ALL_NAN)
    colours = shade(grid.image(classifier.leanings(scores)))
    ax.imshow(colours, extent=grid.extent, origin="lower", interpolation="bilinear")
    facts = hyperplanes.draw_neuron(ax, classifier, grid)
    if not facts:
        lines = borders(grid, leads(grid.image(scores)))
        ax.add_collection(LineCollection(lines, color=LIGHT["ink"], lw=1.4, gid="boundary"))
    if classifier.classes == 2 and classifier.kind != "step":
        _draw_scale(ax, classifier, task.class_names[1])

    is_judged = has_data and len(task.targets) > 0
    wrong = task.is_wrong() if is_judged else np.zeros(len(task.X), bool)
    key = _draw_samples(ax, task, wrong, has_data)
    if is_judged:
        facts.insert(0, f"{len(wrong) - wrong.sum():,} of {len(wrong):,} right")
    if task.fits_labels and classifier.threshold:
        facts.append(f"cut at {format_number(classifier.threshold, 3)}")
    if facts:
        note(ax, "  ·  ".join(facts))
    return key


def _draw_samples(ax: Axes, task: Task, wrong: Array, has_data: bool) -> Key:
    X, is_labelled = task.X, len(task.targets) > 0
    size = point_size(len(X), room(ax))
    dots: dict[str, Any] = {"edgecolors": LIGHT["paper"], "lw": min(0.8, size / 40), "zorder": 3}
    if len(X) > 1000:  # a dense cloud must hide neither the boundary nor another class
        dots |= {"zorder": 1.8, "alpha": 0.5, "lw": 0, "rasterized": True}
    if has_data and not is_labelled:
        ax.scatter(X[:, 0], X[:, 1], size, LIGHT["muted"], **dots)
    key: Key = []
    for k, name in enumerate(task.class_names):
        look: dict[str, Any] = {"color": class_colour(k), "marker": MARKERS[k % len(MARKERS)]}
        if is_labelled:
            among = task.targets == k
            ax.scatter(X[among, 0], X[among, 1], size, gid=f"class {k}", **look, **dots)
        key.append((Line2D([], [], linestyle="", **look), name))
    if len(key) > MOST_KEYS:
        key[MOST_KEYS:] = [(Line2D([], [], linestyle=""), f"+ {len(key) - MOST_KEYS} more")]
    if 0 < wrong.sum() <= MOST_RINGS:
        dots |= {"facecolors": "none", "edgecolors": LIGHT["ink"], "lw": 0.9}
        key.append((ax.scatter(X[wrong, 0], X[wrong, 1], 3.2 * size, gid="wrong", **dots), "wrong"))
    return key


def _draw_scale(ax: Axes, classifier: Classifier, name: str) -> None:
    """The colour of each probability, or output. White is where the classes part."""
    cut, ends = classifier.cut, classifier.levels
    leaning = np.interp(np.linspace(0, 1, 201), [0, cut, 1], [0, 0.5, 1])
    colours = ListedColormap(shade(np.column_stack([1 - leaning, leaning])))
    label = "output" if classifier.kind == "levels" else f"probability of {name}"
    ticks = np.interp([0, cut, 1], (0, 1), ends)
    bar = colour_bar(ax, ScalarMappable(Normalize(*ends), colours), label, ticks=ticks)
    bar.set_ticklabels([format_number(float(tick), 2) for tick in ticks])
