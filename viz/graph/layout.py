"""Where cards go, and the curves between them.

Cards stand in columns, each as late as its users allow. Graphviz orders and spaces each column.
Links run straight through columns, in lanes of their own, and bend only in the gaps, so they never
cross a card. The work is done left to right; top to bottom is its mirror image.
"""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from functools import partial
from itertools import accumulate, pairwise
from typing import Literal, NamedTuple, TypeAlias

from autograd import Group
from viz.canvas import graphviz_process
from viz.canvas.shapes import Point, Rect, around, rounded, straight
from viz.graph.scene import Card, Link, Scene

Direction: TypeAlias = Literal["LR", "TB"]
Size: TypeAlias = tuple[float, float]

_GAP = 34  # between columns
_ROW_GAP = 46  # between the rows of a wrapped graph
_CLUSTER_MARGIN = 9


class Footprint(NamedTuple):
    """The room that a card needs, measured along the flow of the graph and across it."""

    length: float
    breadth: float
    inlet: float  # how far in from its start the links arrive
    outlet: float  # how far in from its end they leave
    mouth: float  # the breadth over which arriving links may spread


@dataclass(eq=False)
class Slot:
    """A place in a column: for a card, a link's label, or links passing through."""

    column: int
    footprint: Footprint = Footprint(0, 2, 0, 0, 0)  # noqa: RUF009 (a tuple)
    cluster: Group | None = None
    is_leaf: bool = False
    x: float = 0  # its start
    y: float = 0  # its middle

    @property
    def rect(self) -> Rect:
        length, breadth = self.footprint[:2]
        return Rect(self.x, self.y - breadth / 2, length, breadth)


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


@dataclass
class Column:
    slots: list[Slot] = field(default_factory=list)
    length: float = 0
    gap: float = _GAP  # before it
    x: float = 0
    row: int = 0


def lay_out(
    scene: Scene,
    footprints: Mapping[Card, Footprint],
    labels: Mapping[Link, Size],
    direction: Direction,
    room: Size,
) -> Layout:
    """`labels` are the sizes of links' labels. A graph far wider than `room` wraps into rows."""
    upright = direction == "TB"
    cards = _card_slots(scene, footprints, spaced=bool(labels))
    sizes = {link: (h, w) if upright else (w, h) for link, (w, h) in labels.items()}
    routes = _routes(scene, cards, sizes)
    slots = list(dict.fromkeys([*cards.values(), *(s for way in routes.values() for s in way)]))
    _space_across(slots, routes)

    columns = _columns(slots, routes, spaced=bool(labels), upright=upright)
    rows = [columns] if upright else _best_rows(columns, routes, room)
    extents = _place_rows(rows)
    curves = _curves(routes, columns, extents)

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


def _card_slots(
    scene: Scene, footprints: Mapping[Card, Footprint], spaced: bool
) -> dict[Card, Slot]:
    """With `spaced`, every other column is left free for labels."""
    to_end = dict.fromkeys(scene.cards, 0)
    for link in reversed(scene.links):
        to_end[link.source] = max(to_end[link.source], to_end[link.target] + 1 + spaced)
    last = max(to_end.values())
    return {
        card: Slot(last - to_end[card], footprints[card], card.cluster, not card.part.computed)
        for card in scene.cards
    }


def _routes(
    scene: Scene, cards: Mapping[Card, Slot], labels: Mapping[Link, Size]
) -> dict[Link, list[Slot]]:
    """The slots that each link visits. Links from one card share lanes until they must part."""
    lanes: dict[Hashable, Slot] = {}
    twins: Counter[tuple[Card, Card]] = Counter()  # x · x has two links, which must both show
    routes = {}
    for link in scene.links:
        start, end = cards[link.source], cards[link.target]
        twins[link.source, link.target] += 1
        twin = twins[link.source, link.target]
        between = [
            lanes.setdefault((link.source, twin, column), Slot(column))
            for column in range(start.column + 1, end.column)
        ]
        if link in labels:
            cluster = end.cluster if start.cluster is end.cluster else None
            between[-1] = Slot(
                end.column - 1, Footprint(*labels[link], 0, 0, 0), cluster, start.is_leaf
            )
        routes[link] = [start, *between, end]
    return routes


def _space_across(slots: list[Slot], routes: Mapping[Link, list[Slot]]) -> None:
    """Have Graphviz order each column so that few links cross, and set each slot's `y`."""
    number = {slot: index for index, slot in enumerate(slots)}
    clusters: dict[Group | None, list[str]] = defaultdict(list)
    for slot in slots:
        clusters[slot.cluster].append(f"{number[slot]} [width={slot.footprint.breadth / 72:.3f}]")
    lines = [
        "digraph { newrank=true splines=false nodesep=0.19",
        'node [shape=box fixedsize=true label="" height=0.1]',
    ]
    if len(slots) > 500:
        lines.append("nslimit=2 mclimit=0.2")
    for index, (group, nodes) in enumerate(clusters.items()):
        inside = " ".join(nodes)
        lines.append(f"subgraph cluster{index} {{ margin=19 {inside} }}" if group else inside)
    hops = dict.fromkeys(hop for way in routes.values() for hop in pairwise(way))
    fans = Counter(start for start, _ in hops)
    # Operands keep their order, unless one is shared and that could make links cross.
    ordered = {end for _, end in hops} - {end for start, end in hops if fans[start] > 1}
    lines += [f"{number[slot]} [ordering=in]" for slot in slots if slot in ordered]
    for start, end in hops:
        lines.append(f"{number[start]} -> {number[end]} [weight={_pull(start, end)}]")
    [plain] = graphviz_process.run(["\n".join([*lines, "}"])], "plain", "dot")
    for words in map(str.split, plain.decode().splitlines()):
        if words[0] == "node":
            slots[int(words[1])].y = 72 * float(words[2])


def _pull(start: Slot, end: Slot) -> int:
    """How hard to keep a hop straight. A link should bend once, as it nears its target."""
    if not end.footprint.mouth:  # into a lane or a label
        return 3 if start.footprint.mouth and not end.footprint.length else 12
    return 1 if start.is_leaf or not start.footprint.length else 4


def _columns(
    slots: list[Slot], routes: Mapping[Link, list[Slot]], spaced: bool, upright: bool
) -> list[Column]:
    columns = [Column() for _ in range(1 + max(slot.column for slot in slots))]
    for slot in slots:
        column = columns[slot.column]
        column.slots.append(slot)
        column.length = max(column.length, slot.footprint.length)
    base = 0.6 * _GAP if spaced else _GAP
    for column in columns:
        column.gap = base
    for way in routes.values():
        for start, end in pairwise(way):
            wanted = base + min(0.16 * abs(start.y - end.y), 80)  # a steep link needs room to bend
            if start.cluster is not end.cluster:
                wanted += _CLUSTER_MARGIN + 14 * upright
            columns[end.column].gap = max(columns[end.column].gap, wanted)
    return columns


def _best_rows(
    columns: list[Column], routes: Mapping[Link, list[Slot]], room: Size
) -> list[list[Column]]:
    """Wrap the columns like words, where few links cross, if that makes the graph much larger."""
    crossing: dict[int, set[Slot]] = defaultdict(set)
    for way in routes.values():
        for start, end in pairwise(way):
            crossing[end.column].add(start)
    clusters = [{slot.cluster for slot in column.slots} - {None} for column in columns]
    breaks = [
        index
        for index, starts in sorted(crossing.items())
        if len(starts) <= 3 and not clusters[index - 1] & clusters[index]
    ]
    ends = list(accumulate(column.gap + column.length for column in columns))

    def awkwardness(goal: float, index: int) -> float:
        return abs(ends[index - 1] - goal) + sum(100 + 150 * s.is_leaf for s in crossing[index])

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
                slot.x = column.x + slack / 2
                slot.y += shift
        extents.append(around(slot.rect for slot in slots))
    return extents


def _curves(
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
                way[0].y + offset * (twins[way[0]] > 1),
                *(s.y for s in way[1:-1]),
                end.y + offset,
            ]
            points = [(way[0].rect.right - way[0].footprint.outlet, ys[0])]
            for (before, after), (y0, y1) in zip(pairwise(way), pairwise(ys), strict=True):
                left, right = columns[before.column], columns[after.column]
                start, stop = (left.x + left.length, y0), (right.x - 7 * (after is end), y1)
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
