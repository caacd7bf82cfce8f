"""The curves of links: straight through each column, bending in the gaps between columns."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Mapping
from itertools import pairwise

from viz.canvas.shapes import Point, Rect, rounded, straight
from viz.graph.scene import Link
from viz.graph.slots import Column, Slot


def curves_through(
    routes: Mapping[Link, list[Slot]], columns: list[Column], rows: list[Rect]
) -> dict[Link, list[Point]]:
    arriving: dict[Slot, list[Link]] = defaultdict(list)
    for link, way in routes.items():
        arriving[way[-1]].append(link)
    curves = {}
    for end, links in arriving.items():
        links.sort(key=lambda link: (routes[link][-2].y, link.position))
        spread = min(12, end.footprint.mouth / max(len(links) - 1, 1))
        twins = Counter(routes[link][0] for link in links)
        for index, link in enumerate(links):
            way = routes[link]
            offset = spread * (index - (len(links) - 1) / 2)
            ys = [
                way[0].y + offset * (twins[way[0]] > 1 and len(way) == 2),
                *(s.y for s in way[1:-1]),
                end.y + offset,
            ]
            points = [(way[0].rect.right - way[0].footprint.outlet, ys[0])]
            for (before, after), (y0, y1) in zip(pairwise(way), pairwise(ys), strict=True):
                left, right = columns[before.column], columns[after.column]
                start, stop = (left.x + left.length, y0), (right.x - 7 * (after is end), y1)
                if left.row == right.row and abs(y1 - points[-1][1]) < 0.5:
                    continue  # it runs straight on
                if left.row == right.row:
                    middle = (start[0] + stop[0]) / 2
                    bend = [start, (middle, y0), (middle, y1), stop]
                else:
                    track = sorted(slot.y for slot in left.slots)[::-1].index(before.y)
                    bend = _carriage_return(start, stop, rows[left.row], 8 * track)
                points += straight(points[-1], start)[1:] + bend[1:]
            tip = (end.x + end.footprint.inlet + offset**2 / 26, ys[-1])  # a badge is round
            curves[link] = points + straight(points[-1], tip)[1:]
    return curves


def _carriage_return(start: Point, stop: Point, row: Rect, track: float) -> list[Point]:
    """From the end of one row, back beneath it, to the beginning of the next."""
    right, left, below = start[0] + 18 + track, stop[0] - 34 + track, row.bottom + 16 + track
    corners = [(right, start[1]), (right, below), (left, below), (left, stop[1])]
    return rounded([start, *corners, stop], 12)
