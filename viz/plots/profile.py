"""A landscape over one weight: the loss above, and beneath it a lane of time for each method."""

from __future__ import annotations

import textwrap
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.ticker import MaxNLocator

from autograd.operation import Array
from viz.plots.colours import RUNS
from viz.plots.figure import Key, label_axes
from viz.plots.grid import padded
from viz.plots.lettering import literal
from viz.plots.terrain import Route, Terrain
from viz.theme import LIGHT

_DOT: dict[str, Any] = {"linestyle": "", "marker": "o", "zorder": 4}
START = {**_DOT, "ms": 6.5, "mfc": LIGHT["paper"], "mec": LIGHT["ink"], "mew": 1.4, "gid": "start"}
END = {**_DOT, "ms": 8, "mec": LIGHT["paper"], "mew": 1.2, "gid": "end"}
HERE = {**END, "ms": 10, "mfc": LIGHT["value"], "gid": "model"}
_LANE = 0.27  # its height, where the curve's is 1
_MOST_MINIMA = 8


def line_look(path: Array, kept: bool) -> dict[str, Any]:
    """Bold for a path that goes somewhere, and fine for one that wanders or was passed over."""
    travel = np.abs(np.diff(path, axis=0)).sum() / (np.ptp(path, axis=0).sum() or 1)
    bold = kept and travel < 5
    return {
        "linewidth": 1.8 if bold else 0.8,
        "marker": "o" if bold and len(path) <= 60 else "",
        "markersize": 3,
        "zorder": 3 if bold else 2.5,
    }


def draw_profile(ax: Axes, terrain: Terrain, ws: Array, losses: Array) -> Key:
    """Draw it all in one axes, so that it fits wherever one plot does."""
    lowest, highest = padded(losses[~np.isnan(losses)], 0.03)
    floor = lowest - 0.13 * (highest - lowest)  # room for the names of the minima
    lanes = _LANE * len(terrain.routes)
    ax.set(xlim=(ws[0], ws[-1]), ylim=(floor - lanes * (highest - floor), highest))
    ax.fill_between(ws, losses, floor, color=LIGHT["value-tint"], linewidth=0)
    ax.plot(ws, losses, color=LIGHT["ink"], linewidth=2, gid="loss")
    _mark_minima(ax, ws, losses)

    ticks = np.array(MaxNLocator(5, steps=[1, 2, 5, 10]).tick_values(lowest, highest))
    ax.set_yticks(ticks[(lowest <= ticks) & (ticks <= highest)])
    ax.spines["left"].set_bounds(floor, highest)
    label_axes(ax, terrain.names[0], terrain.measure)
    ax.yaxis.label.set_y(1 - 0.5 / (1 + lanes))

    height = _LANE / (1 + lanes)
    for k, route in enumerate(terrain.routes):
        _draw_lane(ax, route, RUNS[k], (len(terrain.routes) - k) * height, height)
    if terrain.routes:
        look: dict[str, Any] = {"transform": ax.transAxes, "rotation": -90, "va": "top"}
        ax.text(1.01, (len(terrain.routes) - 0.1) * height, "time →", c=LIGHT["muted"], **look)
    if len(terrain.routes) == 1 and len(path := terrain.routes[0].paths[-1]) <= 100:
        heights = [terrain.loss(w) for w in path]
        ax.plot(path, heights, "o-", color=RUNS[0], ms=4.5, linewidth=1, zorder=3, gid="steps")
        ax.plot(path[0], heights[0], **START)
    if terrain.routes or terrain.here is None:
        return []
    return [(ax.plot(terrain.here, terrain.loss(terrain.here), **HERE)[0], "the model")]


def _mark_minima(ax: Axes, ws: Array, losses: Array) -> None:
    inner = losses[1:-1]
    minima = 1 + np.flatnonzero((inner < losses[:-2]) & (inner <= losses[2:]))
    # The foot of a step is no valley: the loss must rise again within two points.
    minima = minima[losses[np.minimum(minima + 2, len(ws) - 1)] > losses[minima]]
    tolerance = 1e-4 * (np.nanmax(losses) - np.nanmin(losses))
    for k in minima if len(minima) <= _MOST_MINIMA else []:
        is_lowest = losses[k] <= np.nanmin(losses) + tolerance
        ax.plot([ws[k]] * 2, [ax.get_ylim()[0], losses[k]], c=LIGHT["line"], lw=0.8, dashes=(3, 3))
        if is_lowest or len(minima) <= 3:
            ax.annotate(
                "lowest in view" if is_lowest else "local minimum",
                (ws[k], losses[k]),
                (0, -16),
                textcoords="offset points",
                ha="center",
                size=10,
                color=LIGHT["value"],
                bbox={"fc": LIGHT["value-tint"], "ec": "none", "pad": 1},
                gid="minimum",
            )


def _draw_lane(ax: Axes, route: Route, colour: str, top: float, height: float) -> None:
    """Time runs down the lane, so each place lies straight beneath its loss."""
    lane = ax.get_xaxis_transform()  # across in weights, and up in shares of the axes

    def down(times: Any) -> Any:
        return top - height * (0.13 + 0.74 * times)

    ax.plot([0, 1], [top, top], color=LIGHT["faint"], linewidth=0.8, transform=ax.transAxes)
    if route.populations:
        people = np.array(route.populations)[..., 0]
        moments = np.broadcast_to(down(route.times[-1])[:, None], people.shape)
        look: dict[str, Any] = {"alpha": 0.35, "linewidths": 0, "gid": "population"}
        ax.scatter(people, moments, s=7, color=colour, transform=lane, **look)
    for path, times in zip(route.paths, route.times, strict=True):
        look = {**line_look(path, kept=path is route.paths[-1]), "marker": "", "gid": route.name}
        ax.plot(path[:, 0], down(times), color=colour, transform=lane, **look)
        if not route.populations:
            ax.plot(path[0], down(0), transform=lane, **{**START, "ms": 4.5, "mew": 1.1})
        ax.plot(path[-1], down(1), mfc=colour, transform=lane, **END)
    words: dict[str, Any] = {"transform": ax.transAxes, "size": 10, "va": "center"}
    name = "\n".join(map(literal, textwrap.wrap(route.name, 12, max_lines=3, placeholder="…")))
    ax.text(-0.015, top - height / 2, name, color=colour, weight="bold", ha="right", **words)
