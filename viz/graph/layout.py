"""Where cards go, and the curves between them.

Cards stand in columns, each as late as its users allow. Graphviz orders and spaces each column.
Links run straight through columns, in lanes of their own, and bend only in the gaps, so they never
cross a card. The work is done left to right; top to bottom is its mirror image.
"""

from __future__ import annotations

from collections import defaultdict
from collections.abc import Mapping
from dataclasses import dataclass
from functools import partial
from itertools import accumulate, pairwise
from typing import Literal, TypeAlias

from autograd import Group
from viz.canvas.shapes import Point, Rect, around
from viz.graph.cards import Card
from viz.graph.curves import curves_through
from viz.graph.ordering import put_in_order, space_across, straighten
from viz.graph.scene import Link, Scene
from viz.graph.slots import (
    Column,
    Footprint,
    Size,
    Slot,
    card_slots,
    routes_between,
)

Direction: TypeAlias = Literal["LR", "TB"]

_GAP = 34  # between columns
_ROW_GAP = 46  # between the rows of a wrapped graph
_CLUSTER_MARGIN = 9


@dataclass
class Layout:
    cards: dict[Card, Rect]
    labels: dict[Link, Point]
    curves: dict[Link, list[Point]]
    clusters: dict[Group, Rect]

    @property
    def bounds(self) -> Rect:
        points = [Rect(x, y, 0, 0) for curve in self.curves.values() for x, y in curve]
        labels = [Rect(x, y, 0, 0).grown(10) for x, y in self.labels.values()]
        return around([*self.cards.values(), *self.clusters.values(), *points, *labels])

    def scale_to_fit(self, room: Size) -> float:
        bounds = self.bounds
        return min(room[0] / bounds.width, room[1] / bounds.height)


def lay_out(
    scene: Scene,
    footprints: Mapping[Card, Footprint],
    labels: Mapping[Link, Size],
    direction: Direction,
    room: Size,
) -> Layout:
    """`labels` are the sizes of links' labels. A graph far wider than `room` wraps into rows."""
    upright = direction == "TB"
    cards = card_slots(scene, footprints, spaced=bool(labels))
    sizes = {link: (h, w) if upright else (w, h) for link, (w, h) in labels.items()}
    routes = routes_between(scene, cards, sizes)
    slots = list(dict.fromkeys([*cards.values(), *(s for way in routes.values() for s in way)]))
    space_across(slots, routes)
    columns = _columns(slots)
    numbered = [slot for card, slot in cards.items() if card.part.kind in ("neuron", "input")]
    for index in {slot.column for slot in numbered}:
        put_in_order(columns[index], numbered)
    straighten(columns, routes)
    _set_gaps(columns, routes, spaced=bool(labels), upright=upright)
    rows = [columns] if upright else _best_rows(columns, routes, room)
    extents = _place_rows(rows)
    curves = curves_through(routes, columns, extents)

    def turn(point: Point) -> Point:
        return (point[1], point[0]) if upright else point

    def turn_rect(rect: Rect) -> Rect:
        return Rect(rect.y, rect.x, rect.height, rect.width) if upright else rect

    members: dict[Group, list[Rect]] = defaultdict(list)
    for slot in cards.values():
        if slot.cluster is not None:
            members[slot.cluster].append(turn_rect(slot.rect))
    return Layout(
        {card: turn_rect(slot.rect) for card, slot in cards.items()},
        {link: turn(routes[link][-2].rect.centre) for link in labels},
        {link: [turn(point) for point in curve] for link, curve in curves.items()},
        {group: _with_heading(around(rects)) for group, rects in members.items()},
    )


def _with_heading(rect: Rect) -> Rect:
    x, y, width, height = rect.grown(_CLUSTER_MARGIN)
    return Rect(x, y - 14, width, height + 14)


def _columns(slots: list[Slot]) -> list[Column]:
    columns = [Column() for _ in range(1 + max(slot.column for slot in slots))]
    for slot in slots:
        column = columns[slot.column]
        column.slots.append(slot)
        column.length = max(column.length, slot.footprint.length)
    return columns


def _set_gaps(
    columns: list[Column], routes: Mapping[Link, list[Slot]], spaced: bool, upright: bool
) -> None:
    base = 0.6 * _GAP if spaced else _GAP
    for column in columns:
        column.gap = base
    for way in routes.values():
        for start, end in pairwise(way):
            wanted = base + min(0.16 * abs(start.y - end.y), 80)  # a steep link needs room to bend
            if start.cluster is not end.cluster:
                wanted += _CLUSTER_MARGIN + 14 * upright
            columns[end.column].gap = max(columns[end.column].gap, wanted)


def _best_rows(
    columns: list[Column], routes: Mapping[Link, list[Slot]], room: Size
) -> list[list[Column]]:
    """Wrap the columns like words, where few links cross, if that makes the graph much larger."""
    crossing: dict[int, set[tuple[Slot, Slot]]] = defaultdict(set)
    for way in routes.values():
        for start, end in pairwise(way):
            crossing[end.column].add((start, end))
    clusters = [{slot.cluster for slot in column.slots} - {None} for column in columns]
    breaks = [
        index
        for index, hops in sorted(crossing.items())
        if len(hops) <= 3 and not clusters[index - 1] & clusters[index]
    ]
    ends = list(accumulate(column.gap + column.length for column in columns))

    def awkwardness(goal: float, index: int) -> float:
        return abs(ends[index - 1] - goal) + sum(100 + 150 * s.is_leaf for s, _ in crossing[index])

    def wrapped(count: int) -> list[list[Column]]:
        goals = [ends[-1] * k / count for k in range(1, count)]
        cuts = {min(breaks, key=partial(awkwardness, goal)) for goal in goals}
        return [columns[a:b] for a, b in pairwise([0, *sorted(cuts), len(columns)])]

    def scale(rows: list[list[Column]]) -> float:
        width = max(sum(column.gap + column.length for column in row) for row in rows)
        height = sum(around(s.rect for c in row for s in c.slots).height + _ROW_GAP for row in rows)
        worth = 1 if len(rows) == 1 else 0.8  # one row is easier to read
        return worth * min(1, room[0] / width, room[1] / height)

    return max(map(wrapped, range(1, min(len(breaks), 16) + 2)), key=scale)


def _place_rows(rows: list[list[Column]]) -> list[Rect]:
    """Set every slot's final position, and return the rectangle that each row fills."""
    extents: list[Rect] = []
    for index, row in enumerate(rows):
        slots = [slot for column in row for slot in column.slots]
        top = extents[-1].bottom + _ROW_GAP if extents else 0
        shift = top - min(slot.rect.y - 20 * bool(slot.cluster) for slot in slots)
        x = -row[0].gap
        for column in row:
            column.x, column.row = x + column.gap, index
            x = column.x + column.length
            for slot in column.slots:
                slack = column.length - slot.footprint.length
                slot.x = column.x + slack * (1 if slot.is_leaf else 0.5)
                slot.y += shift
        extents.append(around(slot.rect for slot in slots))
    return extents
