"""The pages of a worksheet: the graph, and then questions or answers flowing in two columns.

Everything on the graph that can be worked out from what the sheet gives is asked for.
"""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from autograd import Step, Term, format_data, format_number
from viz.canvas.shapes import Canvas, Group, Rect, Text
from viz.graph.drawing import Drawing
from viz.graph.legend import legend
from viz.graph.numbers import MOST_GIVEN, addition, entries_of, shape_text
from viz.graph.scene import Scene
from viz.graph.script import Script
from viz.lesson import working
from viz.lesson.typeset import typeset
from viz.lesson.working import Line, Run, derivative, stated

WIDTH, HEIGHT = 842, 595  # A4 on its side
_MARGIN, _TOP, _GUTTER = 40, 66, 30
_ROOM = WIDTH - 2 * _MARGIN
_COLUMN = (_ROOM - _GUTTER) / 2
_SIZE = 11
_BLANK = Run("_" * 14, "line")
MOST_STEPS = 300


class Exercise:
    def __init__(self, scene: Scene) -> None:
        self.scene, self.explanation = scene, scene.explanation
        if len(self.explanation.steps) > MOST_STEPS:
            raise ValueError(
                f"This backward pass has {len(self.explanation.steps):,} steps, and a worksheet "
                f"stops at {MOST_STEPS}. Use a smaller network or one sample, or try backprop."
            )
        # If some given array is too large to print, shapes are all that can be worked out.
        given = [term for term in self.explanation.terms if term.op is None]
        self._shapes_only = any(np.size(term.data) > MOST_GIVEN for term in given)
        for card in scene.cards:  # a shape that is asked for must not be on the graph
            last = card.part.terms[-1]
            if last.op is not None and self._asks_shape(last):
                card.subtitles = [x for x in card.subtitles if x != shape_text(last.shape)]
        # One layout serves both: the exercise is the first frame, and the key the second.
        script = Script(scene, with_gradients=True)
        for row in (row for card in scene.cards for row in card.rows):
            script.write_value(row, frame=int(row.terms[0].op is not None))
            script.write_gradient(row, frame=1)
        self._drawing = Drawing(script, "LR", (_ROOM, 440), blank=True)

    def pages(self, answers: bool) -> list[Canvas]:
        """The graph shrinks a little if that saves a page."""
        blocks = list(self._blocks(answers))
        return min((self._flow(blocks, answers, scale) for scale in (1.1, 0.9, 0.75)), key=len)

    def _flow(self, blocks: list[Canvas], answers: bool, scale: float) -> list[Canvas]:
        title = "Backpropagation: answer key" if answers else "Backpropagation"
        pages = [_page(title)]
        if not answers:
            pages[0].shapes.append(
                Text(WIDTH - _MARGIN, 42, f"Name {'_' * 36}", _SIZE, "muted", "end")
            )
        graph, key = self._drawing.at(int(answers)), legend(self._drawing.script)
        height = graph.height * min(graph.scale_to_fit(_ROOM, 500), scale)
        pages[0].shapes.append(graph.centred_in(Rect(_MARGIN, _TOP - 6, _ROOM, height), scale))
        pages[0].shapes.append(Group(key.shapes, 380, 35, 0.8))

        top = y = _TOP + height + 2
        column = 0
        for block in blocks:
            while y + block.height > HEIGHT - 34 and not y == top == _TOP:
                column = 1 - column
                if column == 0:
                    pages.append(_page(title))
                    top = _TOP
                y = top
            pages[-1].shapes.append(Group(block.shapes, _MARGIN + column * (_COLUMN + _GUTTER), y))
            y += block.height + 4
        return pages

    def _blocks(self, answers: bool) -> Iterator[Canvas]:
        """Pieces that are not to be split between columns. A heading stays with its first line."""
        explanation = self.explanation
        rate = format_number(explanation.lr or 0, 12)
        digits = f"Give {explanation.digits} significant digits"
        if self._shapes_only:
            digits = "Give the shape of each result"
        sections = {
            "Given": self._given(),
            f"1. Forward pass. {digits}.": self._forward(answers),
            "2. Backward pass. Apply the chain rule.": self._backward(answers),
            f"3. Update, with the learning rate η = {rate}.": self._updates(answers),
        }
        for heading, items in sections.items():
            lead: list[Line] = [[[Run(heading, bold=True)]]]
            for lines in items:
                block = typeset(lead + lines, _SIZE, _COLUMN)
                space = 6 * bool(lead) + 5 * (not answers)  # room to write
                yield Canvas(block.width, block.height + space, [Group(block.shapes, 0, space)])
                lead = []

    def _given(self) -> Iterator[list[Line]]:
        """What the graph has no room for, but the working needs."""
        terms = [x for x in self.explanation.terms if x.op is None and not x.is_literal]
        titles = {card.title for card in self.scene.cards}
        hidden = {
            x.name: x for x in terms if x.shape or not (self.scene.shows(x) or x.name in titles)
        }
        for name, term in hidden.items():
            yield [[stated(Run(name), entries_of(term.data, self.explanation.digits), "value")]]

    def _forward(self, answers: bool) -> Iterator[list[Line]]:
        for step in self.explanation.forward:
            term = step.term
            if self.scene.standing_for(term) is term:
                question = [[Run(working.definition(term, self.scene))], self._blank(term)]
                answer = self._answer(working.forward_line(term, self.scene), term)
                yield [answer if answers else question]

    def _backward(self, answers: bool) -> Iterator[list[Line]]:
        root, digits = self.explanation.root, self.explanation.digits
        yield [[stated(derivative(root, root), entries_of(root.grad, digits), "gradient")]]
        received: dict[Term, list[Step]] = defaultdict(list)
        for step in self.explanation.steps:
            if self.scene.standing_for(step.input) is not step.input:
                continue
            steps = received[step.input]
            steps.append(step)
            answer = self._answer(working.backward_line(step, self.scene), step.input)
            yield [answer if answers else self._ask(step)]
            if step.is_last and len(steps) > 1:
                total = [Run("In all, "), derivative(root, step.input)]
                if not answers:
                    yield [[total, self._blank(step.input)]]
                    continue
                if not step.input.shape:
                    total.append(Run(" = " + addition([s.contribution for s in steps], digits, 8)))
                yield [[total, stated(Run(""), format_data(step.input.grad, digits), "gradient")]]

    def _ask(self, step: Step) -> Line:
        root = self.explanation.root
        if type(step.local) is not float or self._shapes_only:
            asked = [derivative(root, step.input), Run(f", by way of {step.result.name}")]
            return [asked, self._blank(step.input)]
        short = _BLANK._replace(text="_" * 9)
        chain_rule = working.backward_line(step, self.scene)[0]
        return [chain_rule, [Run(" = "), short, Run(" · "), short], [Run(" = "), short]]

    def _updates(self, answers: bool) -> Iterator[list[Line]]:
        for update in self.explanation.updates:
            change, new = working.update_lines(update, self.explanation.root)
            if answers:
                yield [self._answer([*change, [Run(",    ")], *new], update.term)]
            else:
                after = [Run(f"    new {update.term.name}"), *self._blank(update.term)]
                yield [[change[0], self._blank(update.term), after]]

    def _asks_shape(self, term: Term) -> bool:
        return self._shapes_only or format_data(term.data, 1) == shape_text(term.shape)

    def _answer(self, line: Line, term: Term) -> Line:
        """The working, and the shape if the question was that and the working does not say it."""
        shape = shape_text(term.shape)
        if self._asks_shape(term) and not any(clause[-1].text == shape for clause in line):
            return [*line, [Run(",  shape "), Run(shape, bold=True)]]
        return line

    def _blank(self, term: Term) -> list[Run]:
        """A place for the answer. Of an array too large to write out, that is its shape."""
        if self._asks_shape(term):
            return [Run("  has the shape "), _BLANK]
        return [Run(" = "), _BLANK._replace(text="_" * (24 if term.shape else 12))]


def _page(title: str) -> Canvas:
    return Canvas(WIDTH, HEIGHT, [Text(_MARGIN, 42, title, 17, anchor="start", bold=True)])
