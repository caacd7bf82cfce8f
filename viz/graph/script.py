"""What is written on a scene, and when. A still picture is a script with one frame."""

from __future__ import annotations

import sys
from collections import defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, Literal, NamedTuple, TypeAlias

from autograd import Step, format_number
from viz.graph.cards import Card, Row
from viz.graph.numbers import Cell, cell
from viz.graph.scene import Link, Scene

FOREVER = sys.maxsize
Tone: TypeAlias = Literal["value", "gradient", "local", "alert"]


class Entry(NamedTuple):
    """What a cell holds from a frame on, until its next entry."""

    start: int
    cell: Cell
    is_update: bool = False


class Tag(NamedTuple):
    """A remark under a card. Tags of one `topic` take turns in the same place."""

    topic: str
    text: str
    tone: Tone
    start: int = 0


@dataclass
class Spotlight:
    """What one frame is about."""

    cards: Sequence[Card] = ()
    links: Sequence[Link] = ()
    rows: Sequence[Row] = ()  # where it writes
    backward: bool = False


class Script:
    def __init__(self, scene: Scene, *, with_gradients: bool) -> None:
        self.scene = scene
        self.with_gradients = with_gradients  # whether cards have a place for a gradient
        self.values: dict[Row, list[Entry]] = defaultdict(list)
        self.gradients: dict[Row, list[Entry]] = defaultdict(list)
        self.tags: dict[Card, list[Tag]] = defaultdict(list)
        self.labels: dict[Link, tuple[int, str]] = {}  # local derivatives, each from a frame on
        self.spotlights: dict[int, Spotlight] = {}

    def write_value(self, row: Row, frame: int = 0) -> None:
        self.values[row].append(self._entry(row, [term.data for term in row.terms], frame))

    def write_new_value(self, row: Row, data: list[Any], frame: int) -> None:
        self.values[row].append(self._entry(row, data, frame)._replace(is_update=True))

    def write_gradient(self, row: Row, frame: int = 0, so_far: Any = None) -> None:
        """The row's gradient, or a running total that is not yet the whole of it."""
        data = [term.grad for term in row.terms if term.grad is not None]
        if data:
            self.gradients[row].append(
                self._entry(row, data if so_far is None else [so_far], frame)
            )

    def write_derivative(self, step: Step, frame: int = 0) -> None:
        """Label the step's link with its local derivative: a number, or for arrays a formula."""
        link = self.scene.link_of(step.result, step.position)
        if link is not None and not link.target.is_folded and self.scene.shows(step.input):
            local = step.local
            digits = self.scene.explanation.digits
            text = format_number(local, digits) if type(local) is float else step.formula.text
            self.labels[link] = (frame, text)

    def _entry(self, row: Row, data: list[Any], frame: int) -> Entry:
        is_alone = len(self.scene.card_of(row.terms[0]).rows) == 1
        return Entry(frame, cell(data, self.scene.explanation.digits, entries=is_alone))
