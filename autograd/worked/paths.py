"""A gradient as a sum over paths: the chain rule with nothing shared."""

from __future__ import annotations

import itertools
import math
from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograd import ops
from autograd.worked.algebra import Call, Formula
from autograd.worked.formulas import gradient_of
from autograd.worked.lines import GAP, Line, Page, equation, number
from autograd.worked.notation import in_numbers
from autograd.worked.steps import Step, fit, pull_back
from autograd.worked.terms import Term
from autograd.worked.writing import (
    DOTS,
    EQUALS,
    TIMES,
    TO_SUPERSCRIPT,
    Math,
    aligned,
    write_data,
    write_derivative,
    write_words,
)

_MOST_FACTORS = 10  # a longer path is written without its middle


@dataclass(eq=False, repr=False, slots=True)
class Path(Line):
    """One way back from the result, and the `product` of the local derivatives along it."""

    _page: Page
    steps: tuple[Step, ...]

    @property
    def product(self) -> Any:
        # Applying the rules in turn multiplies the local derivatives, for arrays too.
        g = self._page.root.grad
        with np.errstate(all="ignore"):
            for step in self.steps:
                (share,) = pull_back(step.result, g, [step.position])
                g = fit(share, step.result, step.position)
        return g

    @property
    def line(self) -> Math:
        root, digits = self._page.root, self._page.digits
        long = len(self.steps) > _MOST_FACTORS
        shown = self.steps[:3] + self.steps[-3:] if long else self.steps
        names = [write_derivative(step.result.symbol, step.input.symbol) for step in shown]
        slopes = [step.local for step in shown]
        if not shown or np.any(root.grad != 1):
            names.insert(0, gradient_of(root, root).name)
            slopes.insert(0, root.grad)
        if long:
            names.insert(-3, DOTS)
        sides = [TIMES.join(names)]
        if not long and all(slope is not None and np.ndim(slope) == 0 for slope in slopes):
            product: Formula = number(slopes[0])
            for slope in slopes[1:]:
                product = Call(ops.multiply, (product, number(slope)))
            sides.append(in_numbers(product, digits))
        line = equation(*sides, write_data(self.product, digits))
        return line + GAP + write_words("(the direct edge)") if len(shown) == 1 else line


class Paths:
    """The gradient at one term, as a sum over the paths that lead to it.

    `count` is how many there are, `shown` the first few, and `total` the sum over all of them.
    """

    def __init__(self, page: Page, steps: Sequence[Step], term: Term, limit: int) -> None:
        self._page, self.term, self.total = page, term, term.grad
        ways = {term: 1}  # from each term, how many paths lead back to ours
        onward: dict[Term, list[Step]] = {}
        for step in reversed(steps):
            if step.input in ways:
                ways[step.result] = ways.get(step.result, 0) + ways[step.input]
                onward.setdefault(step.result, []).append(step)
        self.count: int = ways.get(page.root, 0)
        self.shown = [Path(page, path) for path in itertools.islice(self._walk(onward), limit)]

    def _walk(self, onward: dict[Term, list[Step]]) -> Iterator[tuple[Step, ...]]:
        """Every path, depth first. Each branch leads to the term, so no work is wasted."""
        if self._page.root is self.term:
            yield ()
        path: list[Step] = []
        waiting = [(0, step) for step in onward.get(self._page.root, ())]
        while waiting:
            depth, step = waiting.pop()
            path[depth:] = [step]
            if step.input is self.term:
                yield tuple(path)
            else:
                waiting += [(depth + 1, following) for following in onward[step.input]]

    def _lines(self) -> list[Math]:
        root, digits = self._page.root, self._page.digits
        gradient = gradient_of(root, self.term).name
        heading = f" is a sum over {_paths(self.count)} from "
        lines = [gradient + write_words(heading) + root.symbol]
        lines[0] += write_words(" back to ") + self.term.symbol
        lines += [path.line for path in self.shown]

        parts = [path.product for path in self.shown]
        if hidden := self.count - len(parts):
            with np.errstate(all="ignore"):
                parts.append(self.total - sum(parts))
            rest = write_words(f"the other {_paths(hidden)}: ")
            lines.append(rest + write_data(parts[-1], digits))
        written = [write_data(part, digits) for part in parts]
        signed = [w.bracketed() if k and w.text[0] == "−" else w for k, w in enumerate(written)]
        total = equation(Math(" + ", " + ").join(signed), write_data(self.total, digits))
        return [*lines, gradient + EQUALS + total]

    def latex(self) -> str:
        """The sum as LaTeX, with no surrounding $."""
        return aligned(f"& {line.latex}" for line in self._lines())

    def __str__(self) -> str:
        heading, *paths, total = self._lines()
        return "\n".join([f"{heading}:", *[f"  {path}" for path in paths], total.text])

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        return f"$${self.latex()}$$"


def _paths(count: int) -> str:
    if count >= 10**15:  # it can be far beyond what a float holds
        return f"about 10{str(round(math.log10(count))).translate(TO_SUPERSCRIPT)} paths"
    return "1 path" if count == 1 else f"{count:,} paths"
