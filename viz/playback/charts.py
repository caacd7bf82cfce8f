"""The two charts of a replay: the loss and the weights, against time."""

from typing import NamedTuple

import numpy as np

import nn
from autograd.operation import Array
from viz.playback.timeline import Timeline
from viz.plots.wiring import weight_names

_MOST_POINTS = 500  # along a line
_MOST_WEIGHTS, _MOST_NAMED = 48, 6
_WIDE_RANGE = 50  # a loss that falls by this factor gets a logarithmic scale


class Line(NamedTuple):
    name: str  # empty for one of a crowd
    colour: str  # a name that `palette.colour_of` knows
    points: Array  # rows of (time, value)


class Chart(NamedTuple):
    title: str
    about: str
    lines: list[Line]
    is_logarithmic: bool = False
    best: int | None = None  # a time to mark


def charts(timeline: Timeline, model: nn.Module) -> list[Chart]:
    return [_loss(timeline), _weights(timeline, model)]


def _loss(timeline: Timeline) -> Chart:
    lines = [
        Line(
            name * (len(timeline.series) > 1),
            colour,
            _thinned(np.column_stack([times, values])[np.isfinite(values)]),
        )
        for name, colour, times, values in timeline.series
    ]
    values = np.concatenate([line.points[:, 1] for line in lines])
    is_wide = bool(len(values) and 0 < _WIDE_RANGE * values.min() < values.max())
    return Chart(timeline.measure, "log scale" * is_wide, lines, is_wide, timeline.best)


def _thinned(points: Array) -> Array:
    """Of a long line, the lowest and highest point of each stretch, so that no spike is lost."""
    if len(points) <= _MOST_POINTS:
        return points
    kept = {0, len(points) - 1}
    for stretch in np.array_split(np.arange(len(points)), _MOST_POINTS // 2):
        values = points[stretch, 1]
        kept |= set(stretch[[values.argmin(), values.argmax()]].tolist())
    return points[sorted(kept)]


def _weights(timeline: Timeline, model: nn.Module) -> Chart:
    times, size = [moment.time for moment in timeline.moments], len(timeline.moments[0].weights)
    chosen = np.linspace(0, size - 1, min(size, _MOST_WEIGHTS)).round().astype(int)
    paths = np.array([moment.weights[chosen] for moment in timeline.moments]).T
    if size <= _MOST_NAMED:
        looks = [(name, f"class-{k + 1}") for k, name in enumerate(weight_names(model))]
    else:
        looks = [("", "negative" if path[-1] < 0 else "positive") for path in paths]
    lines = [
        Line(name, colour, np.column_stack([times, path]))
        for (name, colour), path in zip(looks, paths, strict=True)
    ]
    about = f"{len(chosen)} of {size:,}" if len(chosen) < size else f"all {size}" * (size > 1)
    return Chart("Weights", about, lines)
