"""The grid of a layout: which column each card is in, and the lanes that links take."""

from __future__ import annotations

from collections import Counter
from collections.abc import Hashable, Mapping
from dataclasses import dataclass, field
from typing import NamedTuple, TypeAlias

from autograd import Group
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
    def is_card(self) -> bool:
        return self.footprint.mouth > 0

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
