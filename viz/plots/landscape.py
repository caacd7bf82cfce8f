"""`landscape`: the loss over one or two weights, and how each method travels across it."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.colors import LinearSegmentedColormap
from matplotlib.patheffects import withStroke

import nn
from autograd import format_number
from autograd.operation import Array, Function
from nn.checks import count
from viz.plots.colours import RUNS
from viz.plots.figure import Drawn, Key, colour_bar, drawing, label_axes, legend, note, result
from viz.plots.grid import Grid, Interval, intervals, padded
from viz.plots.profile import END, HERE, START, draw_profile, line_look
from viz.plots.terrain import Route, Terrain, of_function, of_model
from viz.theme import LIGHT

_MOST_POINTS = 250_000
_USUAL_WORK = 8_000_000  # points times rows
_LEVELS = 18
_HIGHEST = "#bcc8d8"  # the valleys are white, and no colour competes with the paths


def landscape(
    model: nn.Module | Function,
    X: Any = None,
    y: Any = None,
    *,
    loss: str | Function | None = None,
    l2: float = 0.0,
    paths: Any = None,
    weights: Any = None,
    limits: Interval | Sequence[Interval] | None = None,
    resolution: int | None = None,
    title: str | None = None,
    ax: Drawn | None = None,
) -> Drawn:
    """Draw a model's loss on X and y, or a function of one or two Values, with paths across it.

    loss: by default, the built-in one that a history in `paths` minimised, and otherwise mse.
    paths: a history with snapshots, an array with a row for each step, or a dict of those by name.
    weights: the one or two to vary, as parameters, names or places in `nn.get_weights`. By default
        the two that the paths move most. The others stay at the model's values.
    limits: a (low, high) pair for each of them. By default, a margin round the paths.
    resolution: points a side: 400 for one weight; for two, up to 64, or 150 for a function.

    >>> landscape(lambda w: (w**2 - 1) ** 2 + 0.3 * w, limits=(-2, 2)).save("wells.png").name
    'wells.png'
    """
    if isinstance(model, nn.Module):
        terrain = of_model(model, X, y, paths, weights, loss, l2)
    elif not callable(model) or isinstance(model, type):
        raise TypeError(
            f"Expected a model or a function of one or two weights, but got {model!r:.60}. A run "
            "goes in paths: viz.landscape(model, X, y, paths=history)."
        )
    elif X is not None or y is not None or weights is not None or l2 or loss is not None:
        raise ValueError("A function is the loss itself, so it takes no X, y, loss, l2 or weights.")
    else:
        terrain = of_function(model, paths)
    size = len(terrain.names)
    usual = 400 if size == 1 else 150
    if size == 2 and isinstance(model, nn.Module):  # each point costs a pass over the data
        usual = int(np.clip(np.sqrt(_USUAL_WORK / len(X)), 24, 64))
    side = count("resolution", usual if resolution is None else resolution, least=3)
    if side**size > _MOST_POINTS:
        raise ValueError(
            f"resolution={side} means {side**size:,} losses, and {_MOST_POINTS:,} is the most."
        )
    spans = _view(terrain) if limits is None else intervals(limits, size)
    grid = Grid.over(spans[0], spans[-1], side)
    with np.errstate(all="ignore"):
        losses = np.array([terrain.loss(w) for w in (grid.xs[:, None], grid.points)[size - 1]])
    losses[~np.isfinite(losses)] = np.nan
    if np.isnan(losses).all():
        raise ValueError(f"The loss is nan or inf everywhere in {spans}. Choose other limits.")

    height = 3.9 + 0.75 * len(terrain.routes) if size == 1 else 5.6
    with drawing(ax, (6.8, height), title) as axes:
        if size == 1:
            key = draw_profile(axes, terrain, grid.xs, losses)
        else:
            key = _draw_map(axes, terrain, grid, grid.image(losses))
        if key:
            legend(axes, key)
        if terrain.fixed:
            shadows = ", so paths are projections" * bool(terrain.routes)
            others = f"{terrain.fixed:,} other weight{'s' * (terrain.fixed > 1)}"
            note(axes, f"{others} held fixed{shadows}")
    return result(ax, axes)


def _view(terrain: Terrain) -> list[Interval]:
    paths = [path for route in terrain.routes for path in route.paths]
    if not paths:
        centre = np.zeros(len(terrain.names)) if terrain.here is None else terrain.here
        return [(w - reach, w + reach) for w in centre for reach in [max(3.0, abs(w))]]
    points = np.vstack(paths if terrain.here is None else [*paths, terrain.here])
    return [padded(column, 0.25) for column in points.T]


def _draw_map(ax: Axes, terrain: Terrain, grid: Grid, losses: Array) -> Key:
    # Levels by rank, closer together at the bottom, show the valleys however steep the walls are.
    levels = np.unique(np.nanquantile(losses, np.linspace(0, 1, _LEVELS + 1) ** 1.6))
    levels = levels if len(levels) > 1 else np.array(padded(levels))
    ramp = LinearSegmentedColormap.from_list("height", [LIGHT["paper"], _HIGHEST])
    shades = ramp(np.linspace(0, 1, len(levels) - 1))
    bands = ax.contourf(*grid, losses, levels, colors=shades, gid="loss")
    lines: dict[str, Any] = {"colors": LIGHT["line"], "linewidths": 0.4, "linestyles": "solid"}
    ax.contour(*grid, losses, levels, **lines)
    ticks = levels[:: -(-len(levels) // 7)]
    bar = colour_bar(ax, bands, terrain.measure, ticks=ticks)
    bar.set_ticklabels([format_number(float(tick), 2) for tick in ticks])

    key = [_draw_route(ax, route, RUNS[k]) for k, route in enumerate(terrain.routes)]
    if terrain.routes:
        # A population has no one start.
        starts = [path[0] for each in terrain.routes if not each.populations for path in each.paths]
        key += [(line, "start") for line in ax.plot(*np.transpose(starts), **START)]
    elif terrain.here is not None:
        key.append((ax.plot(*terrain.here, **HERE)[0], "the model"))
    star: dict[str, Any] = {
        "ms": 11,
        "mfc": LIGHT["ink"],
        "mec": LIGHT["paper"],
        "mew": 0.6,
        "zorder": 5,
    }
    (lowest,) = ax.plot(*grid.points[np.nanargmin(losses)], "*", gid="lowest", **star)
    left, right, bottom, top = grid.extent
    ax.set(xlim=(left, right), ylim=(bottom, top))
    ax.locator_params(nbins=6, steps=[1, 2, 5, 10])
    ax.spines[:].set(visible=True, color=LIGHT["faint"])
    label_axes(ax, *terrain.names)
    return [*key, (lowest, "lowest in view")]


def _draw_route(ax: Axes, route: Route, colour: str) -> tuple[Artist, str]:
    generations = np.unique(np.geomspace(1, len(route.populations) or 1, 6).astype(int) - 1)
    for k, generation in enumerate(generations if route.populations else []):
        people = route.populations[generation]  # the later, the darker
        look: dict[str, Any] = {"alpha": 0.25 + 0.1 * k, "linewidths": 0, "gid": "population"}
        ax.scatter(people[:, 0], people[:, 1], s=16, color=colour, zorder=2, **look)
    for path in route.paths:
        look = line_look(path, kept=path is route.paths[-1])
        halo = withStroke(linewidth=look["linewidth"] + 1.2, foreground=LIGHT["paper"], alpha=0.6)
        (line,) = ax.plot(*path.T, color=colour, path_effects=[halo], gid=route.name, **look)
        ax.plot(*path[-1], mfc=colour, **END)
    return line, route.name
