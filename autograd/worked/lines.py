"""The lines of a worked solution. Each holds its numbers, and writes itself only when asked."""

from __future__ import annotations

from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograd import ops
from autograd.node import shape_of
from autograd.worked import formulas
from autograd.worked.algebra import Call, Formula, Symbol, symbols_in
from autograd.worked.notation import in_numbers, in_symbols
from autograd.worked.terms import Term
from autograd.worked.writing import (
    EQUALS,
    Math,
    is_small,
    write_data,
)

_MOST_SHOWN = 12  # with more entries than this in one line, arrays are shown by their shapes
_GIVES = Math(" → ", r" \to ")
GAP = Math("  ", r" \quad ")


@dataclass(eq=False)
class Page:
    """What all the lines of one explanation share."""

    root: Term
    digits: int
    _rules: dict[Term, dict[int, formulas.Rule]] = field(default_factory=dict)
    _slopes: dict[Term, Sequence[float]] = field(default_factory=dict)

    def slopes(self, term: Term) -> Sequence[float]:
        """The local derivatives of an operation that finds all of them at once."""
        if term not in self._slopes:
            assert term.op is not None and term.op.slopes is not None
            self._slopes[term] = term.op.slopes(term.data, term.input_data)
        return self._slopes[term]

    def rule(self, term: Term, position: int) -> formulas.Rule:
        if term not in self._rules:
            self._rules[term] = formulas.rules_of(term, self.root)
        return self._rules[term][position]

    def evaluate(self, stages: Sequence[Formula], result: Any) -> Math:
        """Each stage with numbers put in, and then the result. Large arrays show their shapes."""
        data = [symbol.data for stage in stages for symbol in symbols_in(stage)]
        arrays = [x for x in data if shape_of(x)]
        entries = all(map(is_small, [*arrays, result])) and sum(map(np.size, arrays)) <= _MOST_SHOWN
        working = equation(*[in_numbers(stage, self.digits, entries=entries) for stage in stages])
        written = write_data(result, self.digits)
        if is_small(result) or working == written:
            return equation(working, written)
        return working + _GIVES + written


def equation(*sides: Math) -> Math:
    """The sides joined by =, with none said twice running."""
    return EQUALS.join(side for k, side in enumerate(sides) if not k or side != sides[k - 1])


def number(data: Any) -> Symbol:
    """Data that has no name, to be written only in numbers."""
    return Symbol(Math("", ""), data)


class Line:
    """A line of working, which can be shown as text or as LaTeX."""

    __slots__ = ()

    @property
    def line(self) -> Math:
        """The whole line: its symbols, and then its numbers."""
        raise NotImplementedError

    def latex(self) -> str:
        """The line as LaTeX, with no surrounding $."""
        return self.line.latex

    def __str__(self) -> str:
        return self.line.text

    def __repr__(self) -> str:
        return f"<{type(self).__name__} {self}>"

    def _repr_latex_(self) -> str:
        return self.line._repr_latex_()


@dataclass(eq=False, repr=False, slots=True)
class ForwardStep(Line):
    """One operation of the forward pass."""

    _page: Page
    term: Term

    @property
    def symbols(self) -> Math:
        """e = a · b"""
        formula = in_symbols(formulas.definition(self.term), self._page.digits)
        return self.term.symbol + EQUALS + formula

    @property
    def numbers(self) -> Math:
        """2 · −3 = −6"""
        return self._page.evaluate([formulas.definition(self.term)], self.term.data)

    @property
    def line(self) -> Math:
        if not symbols_in(formulas.definition(self.term)):
            return self.term.symbol + EQUALS + self.numbers
        return self.symbols + EQUALS + self.numbers


@dataclass(eq=False, repr=False, slots=True)
class Update(Line):
    """One step of gradient descent for one leaf."""

    _page: Page
    term: Term
    lr: float

    @property
    def change(self) -> Any:
        return ops.multiply(-self.lr, self.term.grad)

    @property
    def new(self) -> Any:
        """The leaf's data after the step. The leaf itself is left as it is."""
        return ops.add(self.term.data, self.change)

    @property
    def symbols(self) -> Math:
        """Δw = −η ∂L/∂w"""
        gradient = formulas.gradient_of(self._page.root, self.term).name
        name = self.term.symbol
        return Math("Δ", r"\Delta ") + name + Math(" = −η ", r" = -\eta \, ") + gradient

    @property
    def numbers(self) -> Math:
        """−0.1 · 6 = −0.6"""
        product = Call(ops.multiply, (-self.lr, number(self.term.grad)))
        return self._page.evaluate([product], self.change)

    @property
    def assignment(self) -> Math:
        """w ← 2 − 0.6 = 1.4"""
        change = self.change
        falls = not self.term.shape and change < 0
        op, step = (ops.subtract, -change) if falls else (ops.add, change)
        moved = self._page.evaluate([Call(op, (number(self.term.data), number(step)))], self.new)
        return self.term.symbol + Math(" ← ", r" \leftarrow ") + moved

    @property
    def line(self) -> Math:
        return self.symbols + EQUALS + self.numbers + Math(",", ",") + GAP + self.assignment
