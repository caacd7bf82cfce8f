"""How a card looks: a heading over a value over a gradient, with its operation as a badge.

A card with several rows is a table, with values and gradients in columns.
"""

from __future__ import annotations

import math
from typing import Literal, NamedTuple

from viz.canvas.shapes import Box, Point, Rect, Shape, Text
from viz.canvas.text import shorten, width, wrap
from viz.graph.cards import Card, Row
from viz.graph.layout import Direction
from viz.graph.numbers import Cell, shape_text
from viz.graph.script import Entry, Script, Tag, Tone
from viz.graph.slots import Footprint
from viz.theme import Colour

TINTS: dict[Tone, Colour] = {
    "value": "value-tint",
    "gradient": "gradient-tint",
    "local": "local-tint",
    "alert": "alert-tint",
}
_SIZE, _SMALL, _ENTRY_SIZE = 14, 11.5, 12.5  # of text
_LINE, _SMALL_LINE, _ENTRY_LINE = 21, 15, 16
_RIM = 3  # between the border and the cells
_BADGE, _BADGE_OVERLAP = 26, 3
_TAG = 20
_LONGEST_LINE = 190
_STACK = 4  # the offset of the cards that peep out behind a folded one


class Field(NamedTuple):
    rect: Rect
    tone: Literal["value", "gradient"]
    entries: list[Entry]
    row: Row


class Face:
    """A card's parts, measured once for all that the script will write on it.

    Positions are relative to the top left corner of its body.
    """

    def __init__(
        self, card: Card, script: Script, direction: Direction, blank: bool, wide: bool
    ) -> None:
        """With `blank`, cells are large enough to write in. With `wide`, a table has two halves."""
        self._blocks = 2 if wide else 1
        self.card, self.upright = card, direction == "TB"
        self.tags = script.tags.get(card, [])
        self.topics = list(dict.fromkeys(tag.topic for tag in self.tags))
        self._least = (
            (62, 27) if blank and not card.is_quiet else (22 if card.is_quiet else 42, _LINE)
        )
        self.heading = _heading(card)
        top = self.heading[-1].y + 9 if self.heading else _RIM
        least_width = max([width(t.text, t.size, t.bold) + 18 for t in self.heading], default=0)
        self.fields: list[Field] = []
        self.labels: list[Text] = []
        arrange = self._stack if len(card.rows) == 1 else self._table
        self.body = Rect(0, 0, *arrange(script, top, least_width))
        self.badge = self._place_badge()

    def _cells(self, script: Script, row: Row) -> list[Field]:
        """The row's value and, if it gets one, its gradient, each at its least size."""
        wanted: list[tuple[Literal["value", "gradient"], list[Entry]]]
        wanted = [("value", script.values[row])]
        if script.with_gradients and row.requires_grad:
            wanted.append(("gradient", script.gradients[row]))
        fields = []
        for tone, entries in wanted:
            sizes = [self._least, *(_cell_size(entry) for entry in entries)]
            fields.append(
                Field(Rect(0, 0, *map(max, zip(*sizes, strict=True))), tone, entries, row)
            )
        return fields

    def _stack(self, script: Script, y: float, least_width: float) -> tuple[float, float]:
        fields = self._cells(script, self.card.rows[0])
        inner = max(least_width - 2 * _RIM, *(field.rect.width for field in fields))
        for field in fields:
            self.fields.append(field._replace(rect=Rect(_RIM, y, inner, field.rect.height)))
            y += field.rect.height + 2
        return inner + 2 * _RIM, y - 2 + _RIM

    def _table(self, script: Script, y: float, least_width: float) -> tuple[float, float]:
        rows = self.card.rows
        height = math.ceil(len(rows) / self._blocks)
        right = 0.0
        for first in range(0, len(rows), height):
            right = self._block(script, rows[first : first + height], (right, y), least_width)
            least_width = 0
        return right, y + height * (self._least[1] + 2) - 2 + _RIM

    def _block(self, script: Script, rows: list[Row], corner: Point, least_width: float) -> float:
        """Place rows of a label, a value and a gradient, and return where they end on the right."""
        cells = [self._cells(script, row) for row in rows]
        labels = [_row_label(row) for row in rows]
        columns = [
            max(fields[k].rect.width for fields in cells if k < len(fields))
            for k in range(max(map(len, cells)))
        ]
        cells_width = sum(columns) + 2 * len(columns) - 2 + _RIM
        left, y = corner
        left += max(max(width(x, _ENTRY_SIZE) for x in labels) + 20, least_width - cells_width)
        for label, fields in zip(labels, cells, strict=True):
            height, x = self._least[1], left
            self.labels.append(Text(left - 7, y + height / 2, label, _ENTRY_SIZE, anchor="end"))
            for field, column in zip(fields, columns, strict=False):
                self.fields.append(field._replace(rect=Rect(x, y, column, height)))
                x += column + 2
            y += height + 2
        return left + cells_width

    def _place_badge(self) -> Rect | None:
        if not self.card.badge:
            return None
        length = max(_BADGE, width(self.card.badge, self._badge_size, bold=True) + 13)
        x, y = self.body.centre
        if self.upright:
            return Rect(x - length / 2, _BADGE_OVERLAP - 2 - _BADGE, length, _BADGE)
        return Rect(_BADGE_OVERLAP - length, y - _BADGE / 2, length, _BADGE)

    @property
    def _badge_size(self) -> float:
        return 15 if len(self.card.badge) == 1 else 11

    @property
    def outline(self) -> Rect:
        """All the room that it needs."""
        body, badge = self.body, self.badge or self.body
        tags = max([width(tag.text, _SMALL, bold=True) + 12 for tag in self.tags], default=0)
        behind = 2 * _STACK * (self.card.is_folded and not self.card.is_quiet)
        below = behind + _TAG * len(self.topics)
        side = max(behind, (tags - body.width) / 2)
        if self.upright:
            side = max(side, -badge.x)
            return Rect(-side, badge.y, body.width + 2 * side, body.height + below - badge.y)
        left = min(badge.x, -side)
        above = below if self.card.part.computed else 0  # symmetry keeps the main line straight
        return Rect(left, -above, body.width + side - left, above + body.height + below)

    @property
    def footprint(self) -> Footprint:
        outline, body, inlet = self.outline, self.body, self.badge or self.body
        if self.upright:
            outlet = outline.bottom - body.bottom
            return Footprint(outline.height, outline.width, inlet.y - outline.y, outlet, 18)
        outlet = outline.right - body.right
        sag = outline.centre[1] - body.centre[1]
        return Footprint(outline.width, outline.height, inlet.x - outline.x, outlet, 18, sag)

    def shapes(self) -> list[Shape]:
        """All that stays the same from frame to frame."""
        x = self.body.centre[0]
        words: list[Shape] = [*(line._replace(x=x) for line in self.heading), *self.labels]
        if self.card.is_quiet:
            return [Box(self.body, "paper", "faint", 7), *words]
        behind = [2 * _STACK, _STACK] if self.card.is_folded else []
        shapes: list[Shape] = [Box(self.body.moved(d, d), "card", "line", 7, 0.7) for d in behind]
        shapes.append(Box(self.body, "card", "line", 7, 1.2))
        shapes += [Box(field.rect, TINTS[field.tone], radius=4.5) for field in self.fields]
        return shapes + words

    def badge_shapes(self) -> list[Shape]:
        if self.badge is None:
            return []
        symbol = Text(*self.badge.centre, self.card.badge, self._badge_size, "paper", bold=True)
        return [Box(self.badge, "ink", radius=_BADGE / 2), symbol]

    def halo(self, colour: Colour) -> Shape:
        return Box(self.body.grown(1), stroke=colour, radius=8, weight=3)

    def write(self, field: Field, entry: Entry) -> list[Shape]:
        cell = entry.cell
        colour: Colour = (
            "local" if entry.is_update else "muted" if self.card.is_quiet else field.tone
        )
        x, y = field.rect.centre
        if len(cell) == len(cell[0]) == 1:
            return [Text(x, y, cell[0][0], _SIZE, colour, bold=entry.is_update)]
        columns = _column_widths(cell)
        x, y = x - sum(columns) / 2 - 5, y - _ENTRY_LINE * (len(cell) - 1) / 2
        return [
            Text(
                x + sum(columns[: k + 1]),
                y + _ENTRY_LINE * line,
                number,
                _ENTRY_SIZE,
                colour,
                "end",
            )
            for line, entries in enumerate(cell)
            for k, number in enumerate(entries)
        ]

    def write_tag(self, tag: Tag) -> list[Shape]:
        top = self.body.bottom + 2 * _STACK * self.card.is_folded
        y = top + _TAG * (self.topics.index(tag.topic) + 0.5) + 2
        shapes = chip(self.body.centre[0], y, tag.text, tag.tone)
        if tag.tone == "alert":
            shapes.append(Box(self.body, stroke="alert", radius=7, weight=2))
        return shapes


def chip_size(text: str) -> tuple[float, float]:
    return width(text, _SMALL, bold=True) + 12, 17


def chip(x: float, y: float, text: str, tone: Tone) -> list[Shape]:
    """A short text on a tinted ground, centred on a point."""
    length, height = chip_size(text)
    ground = Box(Rect(x - length / 2, y - height / 2, length, height), TINTS[tone], radius=8.5)
    return [ground, Text(x, y, text, _SMALL, tone, bold=True)]


def _heading(card: Card) -> list[Text]:
    lines: list[Text] = []
    y = 3.5
    colour: Colour = "muted" if card.is_quiet else "ink"
    for line in wrap(card.title, _SIZE, _LONGEST_LINE, bold=True) if card.title else []:
        lines.append(Text(0, y + 8, line, _SIZE, colour, bold=not card.is_quiet))
        y += 18
    for subtitle in card.subtitles:
        for line in wrap(subtitle, _SMALL, _LONGEST_LINE):
            lines.append(Text(0, y + _SMALL_LINE / 2, line, _SMALL, "muted"))
            y += _SMALL_LINE
    return lines


def _row_label(row: Row) -> str:
    shapes = {term.shape for term in row.terms}
    shape = " " + shape_text(*shapes) if len(shapes) == 1 and any(shapes) else ""
    return shorten(row.label, 40) + shape


def _column_widths(cell: Cell) -> list[float]:
    return [max(width(x, _ENTRY_SIZE) for x in column) + 10 for column in zip(*cell, strict=True)]


def _cell_size(entry: Entry) -> tuple[float, float]:
    cell = entry.cell
    if len(cell) == len(cell[0]) == 1:
        return width(cell[0][0], _SIZE, bold=entry.is_update) + 12, _LINE
    return sum(_column_widths(cell)) + 6, max(_LINE, _ENTRY_LINE * len(cell) + 5)
