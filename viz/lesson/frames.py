"""The story of one pass, frame by frame: what each frame says, and what it writes on the graph."""

from __future__ import annotations

from collections import Counter, defaultdict
from collections.abc import Hashable, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from autograd import Step, Term, Update, format_data, format_number
from viz.canvas.text import shorten
from viz.graph import marks
from viz.graph.cards import Card, Row
from viz.graph.numbers import addition, count, extent, shape_text
from viz.graph.scene import Scene, full_name
from viz.graph.script import Script, Spotlight, Tag
from viz.lesson import working
from viz.lesson.working import Line, Run, derivative, stated

_MOST_LISTED = 12  # values or gradients in one frame


@dataclass
class Frame:
    phase: Literal["forward", "backward", "update"]
    title: str
    lines: list[Line]
    note: str = ""
    term: Term | None = None  # whose line of Python to show
    step: Step | None = None  # the edge that it works through, if it is about just one


class Story:
    """`frames` are the words and the working. `script` is what happens on the graph meanwhile."""

    def __init__(self, scene: Scene, derivatives: bool) -> None:
        self.scene, self.root = scene, scene.explanation.root
        self.script = Script(scene, with_gradients=True)
        self.frames: list[Frame] = []
        self._digits, self._derivatives = scene.explanation.digits, derivatives
        self._marks = {
            "forward": marks.forward_marks(scene),
            "backward": marks.backward_marks(scene),
        }
        self._links_into = defaultdict(list)
        for link in scene.links:
            self._links_into[link.target].append(link)
        # How many contributions each row expects, has had, and what they come to so far.
        self._expected = Counter(scene.row_of.get(s.input) for s in scene.explanation.steps)
        self._received: dict[Row, list[Step]] = defaultdict(list)
        self._totals: dict[Row, Any] = {}

        self._tell_forward()
        self._tell_backward()
        self._tell_updates()

    @property
    def _now(self) -> int:
        """The number of the frame that is being written."""
        return len(self.frames)

    def _add(self, frame: Frame, spotlight: Spotlight) -> None:
        for card in spotlight.cards:
            mark = self._marks.get(frame.phase, {}).pop(card, None)
            if mark:
                self.script.tags[card].append(Tag(frame.phase, mark, "alert", self._now))
        self.script.spotlights[self._now] = spotlight
        self.frames.append(frame)

    def _shown_leaves(self) -> list[Term]:
        return [term for term in self.scene.explanation.leaves if self.scene.shows(term)]

    def _listing(self, clauses: Line) -> list[Line]:
        more = len(clauses) - _MOST_LISTED
        kept = [[*clause, Run("     ")] for clause in clauses[:_MOST_LISTED]]
        return [kept + [[Run(f"and {more} more", "muted")]] * (more > 0)] if kept else []

    def _tell_forward(self) -> None:
        rows = [row for card in self.scene.cards for row in card.rows]
        for row in rows:
            if row.terms[0].op is None:
                self.script.write_value(row)
        given = {
            term.name: stated(Run(term.name), format_data(term.data, self._digits), "value")
            for term in self.scene.explanation.terms
            if term.op is None and self.scene.shows(term) and not term.is_literal
        }
        for card in self.scene.cards:
            if not card.part.computed and card in self._marks["forward"]:
                self.script.tags[card].append(Tag("forward", self._marks["forward"][card], "alert"))
        note = self.scene.folded or "The forward pass computes each value from those before it."
        self._add(
            Frame("forward", "What is given", self._listing([*given.values()]), note), Spotlight()
        )
        for card in self.scene.cards:
            if card.part.computed:
                self._compute(card)

    def _compute(self, card: Card) -> None:
        rows = [row for row in card.rows if row.terms[0].op is not None]
        for row in rows:
            self.script.write_value(row, self._now)
        last = card.part.computed[-1]
        frame = Frame("forward", f"Compute {_name(card)}", [], term=last)
        for row in rows[-2:]:
            if len(row.terms) == 1:
                frame.lines.append(working.forward_line(row.terms[0], self.scene))
            else:
                values = extent([term.data for term in row.terms], self._digits)
                frame.lines.append(
                    [[Run(f"{len(row.terms):,} results: "), Run(values, "value", bold=True)]]
                )
        if card.is_folded and not all(
            map(self.scene.shows, map(self.scene.standing_for, card.part.computed))
        ):
            frame.note = f"{count(len(card.part.computed), 'operation')} are folded into this step."
        elif any(term.shape for term in (last, *last.inputs)):
            shapes = ", ".join(shape_text(term.shape) for term in last.inputs[:_MOST_LISTED])
            frame.note = f"Shapes: {shapes} → {shape_text(last.shape)}."
        self._add(frame, Spotlight([card], self._links_into[card], rows))

    def _tell_backward(self) -> None:
        root, scene = self.root, self.scene
        self.script.write_gradient(scene.row_of[root], self._now)
        line = [stated(derivative(root, root), format_data(root.grad, self._digits), "gradient")]
        note = "Each step from here multiplies a gradient by a local derivative: the chain rule."
        frame = Frame("backward", f"Start from {root.name}", [line], note, root)
        self.script.spotlights[self._now] = Spotlight(
            [scene.card_of(root)], rows=[scene.row_of[root]], backward=True
        )
        self.frames.append(frame)

        # Bundled steps are told together, one frame for each row that they reach.
        told: dict[Card, dict[Hashable, list[Step]]] = defaultdict(dict)
        for step in scene.explanation.steps:
            card, row = scene.card_of(step.result), scene.row_of.get(step.input)
            if row is not None:
                key = row if scene.is_bundled(step.result, step.position) else step
                told[card][key] = together = told[card].pop(key, [])  # in order of finishing
                together.append(step)
        for card in reversed(scene.cards):
            for steps in told[card].values():
                self._hand_back(card, steps)

        gradients = [
            stated(derivative(root, term), format_data(term.grad, self._digits), "gradient")
            for term in self._shown_leaves()
        ]
        note = f"Each says how fast {root.name} changes as that input does."
        self._add(Frame("backward", "The gradients", self._listing(gradients), note), Spotlight())

    def _hand_back(self, card: Card, steps: list[Step]) -> None:
        step, scene = steps[-1], self.scene
        row = scene.row_of[step.input]
        goal = step.input.name if len(row.terms) == 1 else _row_name(row, scene.card_of(step.input))
        if len(steps) == 1 and len(row.terms) == 1:
            formula = working.definition(scene.standing_for(step.result), scene)
            title = f"Through {shorten(formula, 70)}, to {goal}"
            frame = Frame("backward", title, [working.backward_line(step, scene)], step=step)
            notes = self._remarks(step)
            if self._derivatives:
                self.script.write_derivative(step, self._now)
        else:
            title = f"Through {_name(card)}, to {goal}"
            frame = Frame("backward", title, [self._summed_line(steps, row)])
            notes = [f"This stands for {count(len(steps), 'step')} of the chain rule."]
        frame.note = " ".join(filter(None, [*notes, self._receive(row, steps)]))
        frame.term = step.result
        link = scene.link_of(step.result, step.position)
        self._add(frame, Spotlight([card], [link] if link else [], [row], backward=True))

    def _remarks(self, step: Step) -> list[str]:
        remarks = []
        if not self.scene.shows(self.scene.standing_for(step.result)):
            remarks.append(
                f"{step.result.name} is folded inside {_name(self.scene.card_of(step.result))}."
            )
        wide, shape = shape_text(step.result.shape), shape_text(step.input.shape)
        if axes := step.summed_axes:
            over = f"{'axis' if len(axes) == 1 else 'axes'} {', '.join(map(str, axes))}"
            remarks.append(
                f"{step.input.name} was broadcast from {shape} to {wide}, "
                f"so the gradients of its copies are summed over {over}."
            )
        elif step.result.shape or step.input.shape:
            remarks.append(f"Shapes: {wide} → {shape}, that of {step.input.name}.")
        return remarks

    def _summed_line(self, steps: list[Step], row: Row) -> Line:
        if len(row.terms) > 1 or row.terms[0].shape:
            typical = next((step for step in steps if np.any(step.contribution)), steps[0])
            return [[Run("For one:  ", "muted")], *working.backward_line(typical, self.scene)]
        shares = [step.contribution for step in steps]
        total = Run(format_number(sum(shares), self._digits), "gradient", bold=True)
        terms = Run(f" += {addition(shares, self._digits, most=5)}")
        return [[derivative(self.root, row.terms[0]), terms], [Run(" = "), total]]

    def _receive(self, row: Row, steps: list[Step]) -> str:
        """Add the steps to the row's gradient, and say how the total stands."""
        received = self._received[row]
        received += steps
        left = self._expected[row] - len(received)
        if not left:
            self.script.write_gradient(row, self._now)
        if len(row.terms) > 1:
            return ""
        [term] = row.terms
        if left:
            with np.errstate(all="ignore"):
                self._totals[row] = sum((s.contribution for s in steps), self._totals.get(row, 0.0))
            self.script.write_gradient(row, self._now, self._totals[row])
        if len(received) == self._expected[row] == len(steps):
            return ""
        card = self.scene.card_of(term)
        tally = f"{len(received):,} of {self._expected[row]:,}"
        if not term.shape:
            shares = [float(step.contribution) for step in _ends(received)]
            tally = addition(shares, self._digits, most=3) + " + …" * bool(left)
        if not card.is_folded:
            self.script.tags[card].append(Tag("sum", tally, "gradient", self._now))
        uses = f"{term.name} is used {self._expected[row]:,} times"
        if left:
            return f"{uses}, so its gradient is a sum: {left:,} more to come."
        if term.shape:
            return f"{uses}, and this completes the sum."
        return f"{uses}, and its sum is complete: {tally} = {format_data(term.grad, self._digits)}."

    def _tell_updates(self) -> None:
        explanation = self.scene.explanation
        by_row: dict[Row, list[Update]] = defaultdict(list)
        for update in explanation.updates:
            by_row[self.scene.row_of[update.term]].append(update)
        for row, updates in by_row.items():
            card = self.scene.card_of(updates[0].term)
            new = extent([update.new for update in updates], self._digits)
            if len(updates) == 1:
                title, lines = row.terms[0].name, working.update_lines(updates[0], self.root)
            else:
                changes = extent([update.change for update in updates], self._digits)
                gradient = Run(f"∂{self.root.name}", "gradient", "∂w")
                title = _row_name(row, card)
                lines = [
                    [[Run("Δw = −η "), gradient], [Run(f" for each w: {changes}")]],
                    [[Run("New values: "), Run(new, "local", bold=True)]],
                ]
            if not card.is_folded:
                self.script.tags[card].append(Tag("update", f"new {new}", "local", self._now))
            else:
                self.script.write_new_value(row, [update.new for update in updates], self._now)
            rate = format_number(updates[0].lr, 12)
            note = f"One step against the gradient, with the learning rate η = {rate}."
            self._add(
                Frame("update", f"Move {title} downhill", lines, note),
                Spotlight([card], rows=[row]),
            )


def _ends(steps: Sequence[Step]) -> Sequence[Step]:
    """As many as a tally needs to show its first and last, and that it leaves some out."""
    return steps if len(steps) <= 4 else [*steps[:3], steps[-1]]


def _name(card: Card) -> str:
    return full_name(card.part.group) if card.part.group else card.title


def _row_name(row: Row, card: Card) -> str:
    return f"the {row.label} of {_name(card)}" if len(card.rows) > 1 else _name(card)
