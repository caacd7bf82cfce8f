"""`boundary`: what a model answers everywhere, with the data on top."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap
from matplotlib.lines import Line2D

import nn
from autograd import data_of
from autograd.operation import Array
from nn.batches import batch_function, runs_row_by_row
from nn.checks import as_finite, count
from viz.plots import hyperplanes
from viz.plots.colours import MARKERS, class_colour, shade
from viz.plots.figure import Drawn, colour_bar, drawing, label_axes, legend, note, result, room
from viz.plots.fitted import draw_curve, draw_surface, point_size
from viz.plots.regions import ALL_NAN, Classifier, Grid, Interval, comparable, intervals, padded
from viz.plots.wiring import layers_of
from viz.theme import LIGHT

_FINEST = 2000
_MOST_KEYS = 12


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
        step, or if the output was fitted to labels 0 and 1, and otherwise 0.
    hidden: also draw each first-layer neuron's line.
    resolution: grid points along each side: 300, or 100 for code that takes one sample a call.
    limits: a (low, high) pair for each input. By default, a margin round the data.

    >>> boundary(nn.AND).save("and.png").name
    'and.png'
    """
    layers = layers_of(model)
    rows, y = _data(model, X, y, layers[0].weights.shape[1] if layers else None)
    if resolution is None:
        resolution = 100 if rows.shape[1] == 2 and _is_slow(model, rows) else 300
    if count("resolution", resolution, least=2) > _FINEST:
        raise ValueError(f"resolution is {_FINEST} at most, not {resolution}. Try 300.")
    spans = None if limits is None else intervals(limits, rows.shape[1])
    shown = rows if X is not None or y is not None else rows[:0]
    names = [name for name in getattr(X, "columns", [])[:2] if not isinstance(name, int)]
    if rows.shape[1] == 1:
        xs = np.linspace(*(spans[0] if spans else padded(rows, 0.05)), resolution)
        with drawing(ax, (6.4, 4.4), title) as axes:
            draw_curve(axes, model, xs, shown, y, hidden)
            label_axes(axes, (*names, "x")[0], getattr(y, "name", None) or "y")
        return result(ax, axes)

    grid = Grid.over(spans[0], spans[1], resolution) if spans else Grid.around(rows, resolution)
    classifier = Classifier(model, rows, threshold)
    left, right, bottom, top = grid.extent
    same_scale = comparable(right - left, top - bottom)
    height = np.clip(4.6 * (top - bottom) / (right - left), 2.4, 5.5) if same_scale else 3.8
    with drawing(ax, (6.2, height + 1.2 + 0.3 * (title is not None)), title) as axes:
        if classifier.outputs == 1 and _is_measured(y):
            key = draw_surface(axes, model, grid, shown, y)
        else:
            key = _draw_classes(axes, classifier, grid, shown, y, judged=X is not None)
        if hidden:
            key += hyperplanes.draw_hidden(axes, layers, grid)
        if key:
            legend(axes, key)
        axes.set(xlim=(left, right), ylim=(bottom, top), aspect="equal" if same_scale else "auto")
        axes.spines[:].set(visible=True, color=LIGHT["faint"])
        axes.locator_params(nbins=6, steps=[1, 2, 5, 10])
        label_axes(axes, *(names if len(names) == 2 else ("x₁", "x₂")))
    return result(ax, axes)


def _data(model: Any, X: Any, y: Any, inputs: int | None) -> tuple[Array, Any]:
    """The rows that set the view, and their targets. A gate brings its own truth table."""
    if X is None and y is not None:
        raise ValueError("y was given without X. Call viz.boundary(model, X, y).")
    if X is not None:
        rows = as_finite("X", X).astype(float)
        rows = rows.reshape(-1, 1) if rows.ndim < 2 else rows
        if rows.ndim != 2 or not rows.size:
            raise ValueError(f"X needs a row for each sample, but its shape is {rows.shape}.")
    elif type(model) in (nn.MPNeuron, nn.Circuit) and inputs == 2:
        rows = nn.datasets.gate("and")[0]
        y = model.predict(rows)
    else:
        rows = np.outer([-2, 2], np.ones(inputs or 2))
    width = rows.shape[1]
    if (inputs or width) > 2:
        raise ValueError(
            f"A boundary is drawn over two inputs, but there are {inputs or width}. Train on two "
            "columns, X[:, :2], or hold the others fixed with a function: viz.boundary(lambda P: "
            "model(np.column_stack([P, np.zeros((len(P), "
            f"{(inputs or width) - 2}))])), X[:, :2], y)."
        )
    if width != (inputs or width):
        raise ValueError(f"The model takes {inputs} input(s), but X has {width} column(s).")
    if y is not None and np.shape(y)[:1] != (len(rows),):
        raise ValueError(f"X has {len(rows)} rows, but y has shape {np.shape(y)}.")
    return rows, y


def _is_slow(model: Any, X: Array) -> bool:
    own_code = isinstance(model, nn.Module) and model.stages() is None
    return own_code and runs_row_by_row(batch_function(model, X))


def _is_measured(y: Any) -> bool:
    """Whether the targets are quantities and not classes."""
    targets = np.asarray(data_of(y))
    return targets.dtype.kind == "f" and len(np.unique(targets)) > 2 and bool((targets % 1).any())


def _draw_classes(
    ax: Axes, classifier: Classifier, grid: Grid, X: Array, y: Any, judged: bool
) -> list[tuple[Artist, str]]:
    labels, names = classifier.labels(range(classifier.classes) if y is None else y)
    refitted = y is not None and classifier.adapt_to(X, labels)
    scores = classifier.scores(grid.points)
    if np.isnan(scores).any(axis=1).all():
        raise ValueError(ALL_NAN)
    colours = shade(grid.image(classifier.leanings(scores)))
    ax.imshow(colours, extent=grid.extent, origin="lower", interpolation="bilinear")
    facts = hyperplanes.draw_neuron(ax, classifier, grid)
    if not facts:
        _draw_borders(ax, classifier, grid, grid.image(scores))
    if classifier.classes == 2 and classifier.kind != "step":
        _draw_scale(ax, classifier, names[1])

    key: list[tuple[Artist, str]] = []
    prefix = "class " * (len(names) <= 3 and names[-1].isdigit())
    dots: dict[str, Any] = {
        "s": point_size(len(X), room(ax)),
        "edgecolors": LIGHT["paper"],
        "zorder": 3,
    }
    dots["linewidths"] = min(0.8, dots["s"] / 40)
    if len(X) > 1000:  # a dense cloud must hide neither the boundary nor another class
        dots |= {"zorder": 1.8, "alpha": 0.5, "linewidths": 0, "rasterized": True}
    if y is None:
        ax.scatter(X[:, 0], X[:, 1], color=LIGHT["muted"], **dots)
    for k, name in enumerate(names[:_MOST_KEYS] if y is None else names):
        look: dict[str, Any] = {"color": class_colour(k), "marker": MARKERS[k % len(MARKERS)]}
        if y is not None:
            ax.scatter(X[labels == k, 0], X[labels == k, 1], gid=f"class {k}", **look, **dots)
        key.append((Line2D([], [], linestyle="", **look), prefix + name))
    key = key[:_MOST_KEYS]
    if y is not None and judged:
        wrong = classifier.scores(X).argmax(axis=1) != labels
        facts.insert(0, f"{len(X) - wrong.sum():,} of {len(X):,} right")
        if 0 < wrong.sum() <= 60:  # more rings than that would hide the points
            ring = {"facecolors": "none", "edgecolors": LIGHT["ink"], "linewidths": 0.9}
            rings = ax.scatter(
                X[wrong, 0], X[wrong, 1], gid="wrong", **{**dots, **ring, "s": 3.2 * dots["s"]}
            )
            key.append((rings, "wrong"))
    facts += ["cut at 0.5, as the outputs fit the labels 0 and 1"] * refitted
    if facts:
        note(ax, "  ·  ".join(facts))
    return key


def _draw_scale(ax: Axes, classifier: Classifier, name: str) -> None:
    """The colour of each probability. White is where the classes part."""
    cut = classifier.cut
    leaning = np.interp(np.linspace(0, 1, 201), [0, cut, 1], [0, 0.5, 1])
    scale = ScalarMappable(cmap=ListedColormap(shade(np.column_stack([1 - leaning, leaning]))))
    label = f"probability of {'class ' * name.isdigit()}{name}"
    colour_bar(ax, scale, label, ticks=[0, cut, 1], format="{x:.2g}")


def _draw_borders(ax: Axes, classifier: Classifier, grid: Grid, scores: Array) -> None:
    """Outline each class where its score ties with the best of the others."""
    winners = np.unique(scores.argmax(axis=-1))
    # Where two classes meet, one outline serves both.
    for k in winners[1:]:
        with np.errstate(invalid="ignore"):
            lead = scores[..., k] - np.delete(scores, k, axis=-1).max(axis=-1)
        if classifier.kind == "step":
            lead = _softened(np.where(scores.argmax(axis=-1) == k, 1.0, -1.0))
        lines = ax.contour(*grid, lead, [0], colors=LIGHT["ink"], linewidths=1.4, zorder=2)
        lines.set_gid("boundary")


def _softened(image: Array) -> Array:
    """Blur by a cell or so. The outline of a jump would otherwise be a staircase."""
    for _ in range(4):
        wide = np.pad(image, ((1, 1), (0, 0)), mode="edge")
        image = ((wide[:-2] + 2 * image + wide[2:]) / 4).T
    return image
