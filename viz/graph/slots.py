"""The grid of a layout: which column each card and lane is in, and where in the column."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from itertools import pairwise
from operator import attrgetter
from typing import NamedTuple, TypeAlias

from autograd import Group
from viz.canvas import graphviz_process
from viz.canvas.shapes import Rect
from viz.graph.cards import Card
from viz.graph.scene import Link, Scene

Size: TypeAlias = tuple[float, float]


class Footprint(NamedTuple):
    """The room that a card needs, measured along the flow of the graph and across it."""

    length: float
    breadth: float
    inlet: float  # how far in from its start the links arrive
    outlet: float  # how far in from its end they leave
    mouth: float  # the breadth over which arriving links may spread
    sag: float = 0  # how far its middle is past the line of its links


@dataclass(eq=False)
class Slot:
    """A place in a column: for a card, a link's label, or links passing through."""

    column: int
    footprint: Footprint = Footprint(0, 2, 0, 0, 0)  # noqa: RUF009 (a tuple)
    cluster: Group | None = None
    is_leaf: bool = False
    x: float = 0  # its start
    y: float = 0  # where its links meet it

    @property
    def rect(self) -> Rect:
        length, breadth = self.footprint[:2]
        return Rect(self.x, self.y + self.footprint.sag - breadth / 2, length, breadth)


@dataclass
class Column:
    slots: list[Slot] = field(default_factory=list)
    length: float = 0
    gap: float = 0  # before it
    x: float = 0
    row: int = 0


def card_slots(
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


def routes_between(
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


def space_across(slots: list[Slot], routes: Mapping[Link, list[Slot]]) -> None:
    """Have Graphviz order each column so that few links cross, and set each slot's `y`."""
    number = {slot: index for index, slot in enumerate(slots)}
    clusters: dict[Group | None, list[str]] = defaultdict(list)
    for slot in slots:
        clusters[slot.cluster].append(f"{number[slot]} [width={slot.footprint.breadth / 72:.3f}]")
    lines = [
        "digraph { newrank=true splines=false nodesep=0.19",
        'node [shape=box fixedsize=true label="" height=0.1]',
    ]
    if len(slots) > 500:  # settle for less than the best, which would take minutes
        lines.append(f"nslimit={1000 / len(slots):.2f} mclimit=0.2")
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
            slot = slots[int(words[1])]
            slot.y = 72 * float(words[2]) - slot.footprint.sag


def put_in_order(column: Column, numbered: list[Slot]) -> None:
    """Make these slots trade places until they are in order, as a layer's neurons should be."""
    was = sorted(column.slots, key=attrgetter("y"))
    gaps = [below.rect.y - above.rect.bottom for above, below in pairwise(was)]
    waiting = [slot for slot in numbered if slot in was]
    top = was[0].rect.y
    for slot, gap in zip(was, [*gaps, 0], strict=True):
        if slot in numbered:
            slot = next(other for other in waiting if other.cluster is slot.cluster)
            waiting.remove(slot)
        slot.y += top - slot.rect.y
        top = slot.rect.bottom + gap


def _pull(start: Slot, end: Slot) -> int:
    """How hard to keep a hop straight. A link should bend once, as it nears its target."""
    if not end.footprint.mouth:  # into a lane or a label
        return 3 if start.footprint.mouth and not end.footprint.length else 12
    return 1 if start.is_leaf or not start.footprint.length else 4
