"""A film as one HTML page. replay.js plays it; this file gives it all that it shows."""

import base64
import zlib
from collections.abc import Iterable
from typing import Any, NamedTuple

import numpy as np
from matplotlib.path import Path
from matplotlib.ticker import MaxNLocator

from autograd import format_number
from autograd.operation import Array
from viz import player
from viz.canvas.text import shorten
from viz.playback import palette
from viz.playback.captions import Captions
from viz.playback.charts import Chart
from viz.playback.film import Film, Frame
from viz.plots.grid import padded

_SPAN = 2000  # places are whole numbers up to this
_ZERO = 127  # the byte for 0 in a signed map
_SCRIPTS = ("replay-parts.js", "replay-maps.js", "replay-network.js", "replay.js")


class View(NamedTuple):
    """The part of the plane that a box shows."""

    left: float
    right: float
    bottom: float
    top: float

    def places(self, points: Array) -> Array:
        """Rows of (x, y) as places in the box, where y grows downwards."""
        left, right, bottom, top = self
        shares = (points - (left, top)) / (right - left, bottom - top)
        places: Array = _SPAN * np.clip(np.nan_to_num(shares, nan=2), -1, 2)
        return places.round()

    def path(self, pieces: Iterable[Array]) -> str:
        """An SVG path, without the points that no eye would miss."""
        written = ""
        for piece in filter(len, pieces):
            path = Path(self.places(piece))
            path.simplify_threshold = 1
            first, *_ = corners = np.asarray(path.cleaned(simplify=True).vertices)[:-1].astype(int)
            steps = np.diff(corners, axis=0).ravel().tolist() or [0, 0]
            written += f"M{first[0]} {first[1]}l{' '.join(map(str, steps)).replace(' -', '-')}"
        return written


def page(film: Film, charts: list[Chart], captions: Captions) -> str:
    task, view, first = film.task, View(*film.view), film.frames[0]
    end = film.frames[-1].moment.time or 1
    if task.classes or task.inputs == 1:
        colours = task.targets[film.rows] if task.classes else np.zeros(len(film.rows), int)
    else:
        colours = film.on_scale(task.targets[film.rows, 0]).round(2)
    places = view.places(film.places).astype(int).T.tolist()
    across, up = captions.axes
    return player.page(
        captions.title,
        body=player.asset("replay.html"),
        style=palette.style(max(len(task.classes), len(first.lines) + 1))
        + player.asset("replay.css"),
        script="".join(map(player.asset, _SCRIPTS)),
        data={
            "span": _SPAN,
            "interval": round(1000 * film.timeline.seconds_each),
            "heading": captions.heading,
            "inputs": task.inputs,
            "classes": len(task.classes),
            "classNames": captions.classes,
            "scale": captions.scale,
            "omitted": captions.omitted,
            "rivals": captions.rivals,
            "learnsByRow": any(frame.moment.row is not None for frame in film.frames),
            "isHard": film.is_hard,
            "axes": [_axis(across, *view[:2]), _axis(up, *view[2:])],
            "samples": list(
                zip(
                    *places,
                    colours.tolist(),
                    task.held[film.rows].astype(int).tolist(),
                    strict=True,
                )
            ),
            "lineColours": captions.line_colours,
            "columns": [
                {"title": c.title, "about": c.about, "names": c.names, "more": c.more}
                for c in film.columns
            ],
            "heavy": film.heavy,
            "charts": [_chart(chart, film.timeline.unit, end) for chart in charts],
            "frames": [_frame(film, frame, view, end) for frame in film.frames],
            "channels": film.channels,
            "side": first.maps.shape[-1],
            "tile": first.tiles.shape[-1],
            "bytes": _packed(film),
        },
    )


def _frame(film: Film, frame: Frame, view: View, end: int) -> dict[str, Any]:
    moment, normal = frame.moment, None
    if frame.normal is not None:
        foot, tip = frame.normal
        normal = view.places(np.array([foot, tip, tip + 0.2 * (tip - foot)])).ravel().tolist()
    return {
        "at": round(_SPAN * moment.time / end),
        "facts": frame.facts,
        "note": moment.note,
        "lines": list(map(view.path, frame.lines)),
        "rivals": view.path(frame.rivals),
        "wrong": frame.wrong.tolist(),
        "row": None if moment.row is None else int(np.searchsorted(film.rows, moment.row)),
        "normal": normal,
        "weights": [number for matrix in frame.weights for number in _rounded(matrix)],
        "ranges": list(map(_rounded, frame.ranges)),
    }


def _rounded(numbers: Array) -> list[float | None]:
    """To three digits. JSON has no nan, so what is unknown is None."""
    known = zip(numbers.ravel().tolist(), np.isfinite(numbers).ravel().tolist(), strict=True)
    return [float(f"{x:.3g}") if is_known else None for x, is_known in known]


def _packed(film: Film) -> str:
    """All maps and tiles, a byte to a point. The differences of smooth maps compress well."""
    levels = []
    for frame in film.frames:
        maps = 2 * frame.maps - 1 if film.channels > 1 else frame.maps
        levels += [
            np.rint(_ZERO * (part.ravel() + 1)).astype(np.uint8) for part in (maps, frame.tiles)
        ]
    differences = np.diff(np.concatenate(levels), prepend=np.uint8(0))
    return base64.b64encode(zlib.compress(differences.tobytes(), level=4)).decode()


def _chart(chart: Chart, unit: str, end: int) -> dict[str, Any]:
    drawn = [line.points.copy() for line in chart.lines]
    for points in drawn if chart.is_logarithmic else ():
        points[:, 1] = np.log10(points[:, 1])
    values = np.concatenate([points[:, 1] for points in drawn])
    # A little room round each value keeps a flat line from needing ticks of eight digits.
    low, high = padded(np.outer(values if len(values) else 0, (0.99, 1.01)), 0.05)
    view = View(0, end, low, high)
    are_whole = chart.is_logarithmic or not (values % 1).any()
    return {
        "title": chart.title,
        "about": chart.about,
        "axes": [
            _axis(unit.lower(), 0, end, 4, are_whole=True),
            _axis("", low, high, 4, are_whole, chart.is_logarithmic),
        ],
        "lines": [
            {"name": shorten(line.name, 24), "colour": line.colour, "path": view.path([points])}
            for line, points in zip(chart.lines, drawn, strict=True)
        ],
        "best": chart.best and round(_SPAN * chart.best / end),
    }


def _axis(
    name: str,
    low: float,
    high: float,
    most: int = 7,
    are_whole: bool = False,
    are_powers: bool = False,
) -> dict[str, Any]:
    locator = MaxNLocator(most, steps=[1, 2, 5, 10], integer=are_whole)
    ticks = [
        (round(_SPAN * (x - low) / (high - low)), format_number(10**x if are_powers else x, 8))
        for x in np.asarray(locator.tick_values(low, high)).tolist()
        if low <= x <= high
    ]
    return {"name": name, "ticks": ticks}
