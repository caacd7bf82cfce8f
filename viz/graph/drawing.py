"""A script, laid out once and painted: every shape of every frame, each with its lifetime."""

from __future__ import annotations

from collections import Counter
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from viz.canvas.shapes import Box, Canvas, Group, Rect, Shape, Text, around, arrow
from viz.graph.cards import Card
from viz.graph.faces import Face, chip, chip_size
from viz.graph.layout import Direction, Layout, lay_out
from viz.graph.scene import Scene
from viz.graph.script import FOREVER, Script, Spotlight
from viz.graph.slots import Size
from viz.theme import Colour

_MARGIN = 12


class Piece(NamedTuple):
    """Shapes that are in view from the frame `start` until just before `end`."""

    group: Group
    start: int = 0
    end: int = FOREVER


class Drawing:
    def __init__(
        self, script: Script, direction: Direction, room: Size, *, blank: bool = False
    ) -> None:
        """`room` is the size to aim for. With `blank`, cells leave room for handwriting."""
        if direction not in ("LR", "TB"):
            raise ValueError(
                f"direction is 'LR' (left to right) or 'TB' (top to bottom), not {direction!r}."
            )
        self.script, self.direction, scene = script, direction, script.scene
        labels = {link: chip_size(text) for link, (_, text) in script.labels.items()}

        def arranged(wide: set[Card]) -> tuple[dict[Card, Face], Layout]:
            faces = {x: Face(x, script, direction, blank, x in wide) for x in scene.cards}
            footprints = {card: face.footprint for card, face in faces.items()}
            return faces, lay_out(scene, footprints, labels, direction, room)

        self._faces, self._layout = arranged(set())
        # A layer of neurons is tall and a slide is wide, so try their tables in two halves.
        stacked = _stacked_neurons(scene)
        if stacked and self._layout.bounds.height > room[1]:
            faces, layout = arranged(stacked)
            if layout.scale_to_fit(room) > 1.1 * self._layout.scale_to_fit(room):
                self._faces, self._layout = faces, layout
        self._bounds = self._layout.bounds.grown(_MARGIN)
        self.number = {card: index for index, card in enumerate(scene.cards)}
        layers = [self._ground, self._cards, self._lights, self._writing, self._labels]
        self.pieces = [piece for layer in layers for piece in layer()]

    def at(self, frame: int) -> Canvas:
        return self._canvas([p.group for p in self.pieces if p.start <= frame < p.end])

    def animated(self) -> Canvas:
        """Every frame at once, with each piece's lifetime in its data for a page's script."""
        groups = []
        for group, start, end in self.pieces:
            lifetime = {"start": start, "end": end} if (start, end) != (0, FOREVER) else {}
            lifetime = {key: frame for key, frame in lifetime.items() if frame != FOREVER}
            groups.append(group._replace(data={**(group.data or {}), **lifetime}))
        return self._canvas(groups)

    def focus(self, frame: int) -> Rect | None:
        """The part of the canvas that a frame is about."""
        light = self.script.spotlights.get(frame, Spotlight())
        cards = [*light.cards, *(card for x in light.links for card in (x.source, x.target))]
        return around(map(self.rect_of, cards)) if cards else None

    def rect_of(self, card: Card) -> Rect:
        """Where a card's body is on the canvas."""
        at = self._on(card, [])
        return self._faces[card].body.moved(at.x - self._bounds.x, at.y - self._bounds.y)

    def _canvas(self, groups: Sequence[Group]) -> Canvas:
        x, y, width, height = self._bounds
        return Canvas(width, height, [Group(groups, -x, -y)])

    def _on(self, card: Card, shapes: list[Shape], /, **data: str | int) -> Group:
        """Shapes that are measured from a card's corner, moved to where the card is."""
        place, outline = self._layout.cards[card], self._faces[card].outline
        return Group(shapes, place.x - outline.x, place.y - outline.y, data=data)

    def _ground(self) -> Iterator[Piece]:
        for cluster, rect in self._layout.clusters.items():
            name = Text(rect.x + 10, rect.y + 12, cluster.name, 11.5, "muted", "start")
            yield Piece(Group([Box(rect, "panel", radius=12), name]))
        for link in self.script.scene.links:
            shapes = arrow(self._layout.curves[link], "line", 0.8 if link.source.is_quiet else 1.4)
            ends = {"source": self.number[link.source], "target": self.number[link.target]}
            yield Piece(Group(shapes, data={**ends}))

    def _lights(self) -> Iterator[Piece]:
        for frame, light in self.script.spotlights.items():
            tone: Colour = "gradient" if light.backward else "value"
            shapes: list[Shape] = [self._on(x, [self._faces[x].halo(tone)]) for x in light.cards]
            for link in light.links:
                curve = self._layout.curves[link]  # a gradient flows against the arrow
                shapes.append(arrow(curve, "paper", 2)[-1])  # hides the arrow's own head
                shapes += arrow(curve[::-1] if light.backward else curve, tone, 3.2)
            for row in light.rows:
                card = self.script.scene.card_of(row.terms[0])
                fields = [x for x in self._faces[card].fields if x.row is row and x.tone == tone]
                shapes.append(self._on(card, [Box(x.rect, None, tone, 4.5, 1.4) for x in fields]))
            yield Piece(Group(shapes, data={"role": "light"}), frame, frame + 1)

    def _cards(self) -> Iterator[Piece]:
        for card, face in self._faces.items():
            yield Piece(self._on(card, face.shapes(), card=self.number[card], name=card.title))

    def _writing(self) -> Iterator[Piece]:
        for card, face in self._faces.items():
            of = self.number[card]
            for field in face.fields:
                ends = [*(entry.start for entry in field.entries[1:]), FOREVER]
                for entry, end in zip(field.entries, ends, strict=False):
                    group = self._on(card, face.write(field, entry), role=field.tone, of=of)
                    yield Piece(group, entry.start, end)
            for index, tag in enumerate(face.tags):
                later = (x.start for x in face.tags[index + 1 :] if x.topic == tag.topic)
                group = self._on(card, face.write_tag(tag), role="tag", of=of)
                yield Piece(group, tag.start, next(later, FOREVER))
            if card.badge:
                yield Piece(self._on(card, face.badge_shapes(), role="badge", of=of))

    def _labels(self) -> Iterator[Piece]:
        for link, (start, text) in self.script.labels.items():
            shapes = chip(*self._layout.labels[link], text, "local")
            yield Piece(Group(shapes, data={"role": "local"}), start)


def _stacked_neurons(scene: Scene) -> set[Card]:
    """The folded neurons of the layers that have nearly as many as the largest."""
    neurons = [card for card in scene.cards if card.part.kind == "neuron"]
    sizes = Counter(card.cluster for card in neurons)
    return {card for card in neurons if 2 * sizes[card.cluster] > max(sizes.values())}
