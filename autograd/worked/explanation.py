"""`explain`: the backward pass as data, which prints as a worked solution."""

from __future__ import annotations

import math
from collections.abc import Mapping, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autograd.arrays.indexing import Patch
from autograd.node import Node
from autograd.reals import as_float, as_float_array, is_number
from autograd.worked.formulas import gradient_of
from autograd.worked.graph import LectureGraph
from autograd.worked.lines import ForwardStep, Line, Page, Update
from autograd.worked.names import variable_names
from autograd.worked.network import Network
from autograd.worked.paths import Paths
from autograd.worked.steps import Step, add_up, fit, pull_back
from autograd.worked.terms import Term
from autograd.worked.writing import (
    EQUALS,
    Math,
    aligned,
    check_digits,
    write_data,
    write_words,
)

_MOST_PRINTED = 1000  # lines in each part of the printed solution
_MOST_DISPLAYED = 40  # and in a notebook, which typesets them

_PREAMBLE = r"""\documentclass{article}
\usepackage{amsmath}
\usepackage[margin=2cm]{geometry}
\relpenalty=0 \binoppenalty=5000 % break a line at an equals sign if possible
\newcommand{\step}[1]{{\raggedright\lineskip=6pt\lineskiplimit=6pt
  \hangindent=3em $\displaystyle #1$\par}\medskip}
\begin{document}"""


class Explanation:
    """One forward and one backward pass, step by step. `explain` makes it."""

    def __init__(self, graph: LectureGraph, digits: int, lr: float | None, seed: Any) -> None:
        self._term_of = graph.term_of
        self._page = Page(graph.root, digits)
        self.root: Term = graph.root
        self.terms: list[Term] = graph.terms
        self.network: Network = graph.network
        self.digits, self.lr = digits, lr
        self.steps: list[Step] = []
        if self.root.requires_grad:
            with np.errstate(all="ignore"):
                self._run_backward(_start(self.root, seed))

    def _run_backward(self, seed: Any) -> None:
        """The engine's backward pass, keeping a record of every edge."""
        self.root.grad = seed
        latest: dict[Term, Step] = {}
        patches: dict[Term, list[Patch]] = {}
        for term in reversed(self.terms):
            if term in latest:
                latest.pop(term).is_last = True
                term.grad = add_up(term, term.grad, patches.pop(term, ()))
            if term.op is None or term.grad is None:
                continue
            wanted = [position for position, x in enumerate(term.inputs) if x.requires_grad]
            if not wanted:
                continue
            for position, share in zip(wanted, pull_back(term, term.grad, wanted), strict=True):
                source = term.inputs[position]
                if type(share) is Patch:
                    patches.setdefault(source, []).append(share)
                else:
                    fitted = fit(share, term, position)
                    source.grad = fitted if source.grad is None else source.grad + fitted
                parts, first = patches.get(source, ()), source not in latest
                latest[source] = step = Step(
                    self._page, term, position, share, source.grad, parts, len(parts), first
                )
                self.steps.append(step)

    @cached_property
    def forward(self) -> list[ForwardStep]:
        """The forward pass: one step for each computed term."""
        return [self.forward_step(term) for term in self.terms if term.op is not None]

    def forward_step(self, term: Term) -> ForwardStep:
        """The line that computes a term."""
        return ForwardStep(self._page, term)

    @cached_property
    def leaves(self) -> list[Term]:
        """The terms that were given rather than computed, and that get a gradient."""
        return [term for term in self.terms if term.op is None and term.grad is not None]

    @cached_property
    def updates(self) -> list[Update]:
        """One step of gradient descent for each leaf, if there is a learning rate."""
        if self.lr is None:
            return []
        return [Update(self._page, term, self.lr) for term in self.leaves]

    def term_of(self, node: Node) -> Term:
        """The term that stands for one of the engine's nodes."""
        if node not in self._term_of:
            raise ValueError(f"{self.root.name} was not computed from {node!r:.80}.")
        return self._term_of[node]

    def paths(self, a: Node | Term | str, limit: int = 10) -> Paths:
        """∂L/∂a as a sum over paths, at most `limit` of them spelled out. `a` may be a name."""
        if isinstance(a, str):
            named = [term for term in self.terms if term.name == a]
            if not named:
                raise ValueError(f"Nothing that {self.root.name} was computed from is named {a!r}.")
            a = named[0]
        term = a if isinstance(a, Term) else self.term_of(a)
        if term.grad is None:
            raise ValueError(f"{term.name} is a constant, so it gets no gradient.")
        if limit < 0:
            raise ValueError(f"limit is a number of paths, but is {limit}.")
        return Paths(self._page, self.steps, term, limit)

    def _parts(self, most: int) -> list[tuple[str, list[Math]]]:
        """The solution's headings, each with at most about `most` lines."""

        def value(term: Term) -> Math:
            return term.symbol + EQUALS + write_data(term.data, self.digits)

        def gradient(term: Term) -> Math:
            return gradient_of(self.root, term).name + EQUALS + write_data(term.grad, self.digits)

        def line(step: Line) -> Math:
            return step.line

        def abridged(write: Any, items: Sequence[Any]) -> list[Math]:
            if len(items) <= most:
                return list(map(write, items))
            gap = write_words(f"... {len(items) - most:,} more lines ...")
            return [*map(write, items[: most // 2]), gap, *map(write, items[-most // 2 :])]

        leaves = [term for term in self.terms if term.op is None and not term.is_literal]
        given = list({term.name: term for term in leaves}.values())  # x₁ is in every neuron
        backward = [write_words("There is none: the result is a constant.")]
        if self.root.requires_grad:
            backward = [gradient(self.root), *abridged(line, self.steps)]
        parts = [
            ("Given", abridged(value, given)),
            ("Forward pass", abridged(line, self.forward)),
            ("Backward pass", backward),
            ("Gradients", abridged(gradient, self.leaves)),
            ("Update", abridged(line, self.updates)),
        ]
        return [(heading, lines) for heading, lines in parts if lines]

    def latex(self, most: int = _MOST_PRINTED) -> str:
        """The solution as an `aligned` environment (amsmath), with no surrounding $."""
        return aligned(
            row
            for heading, lines in self._parts(most)
            for row in [rf"& \textbf{{{heading}}}", *[rf"& \quad {x.latex}" for x in lines]]
        )

    def latex_document(self) -> str:
        """The solution as a whole .tex file, in which long lines and long passes can break."""
        body = [
            row
            for heading, lines in self._parts(_MOST_PRINTED)
            for row in [rf"\subsection*{{{heading}}}", *[rf"\step{{{x.latex}}}" for x in lines]]
        ]
        return "\n".join([_PREAMBLE, *body, r"\end{document}", ""])

    def __str__(self) -> str:
        return "\n\n".join(
            "\n  ".join([heading, *map(str, lines)])
            for heading, lines in self._parts(_MOST_PRINTED)
        )

    __repr__ = __str__

    def _repr_latex_(self) -> str:
        return f"$${self.latex(_MOST_DISPLAYED)}$$"


def _start(root: Term, seed: ArrayLike | None) -> Any:
    """The gradient that the backward pass starts from."""
    if type(root.data) is float:
        return 1.0 if seed is None else as_float(seed)
    if seed is None and np.size(root.data) != 1:
        raise ValueError(
            f"explain needs one number, but the shape is {root.shape}. Reduce it first, with "
            ".sum() or .mean(), or pass a seed of that shape: explain(L, seed=...)."
        )
    start = as_float_array(1.0 if seed is None else seed, root.data.dtype)
    if start.shape not in ((), root.shape):
        raise ValueError(f"The seed has shape {start.shape}, but the result's is {root.shape}.")
    return np.full(root.shape, start)[()]


def explain(
    L: Node,
    *,
    names: Mapping[Node, str] | None = None,
    digits: int = 4,
    lr: float | None = None,
    seed: ArrayLike | None = None,
) -> Explanation:
    """Work through the backward pass from `L`, step by step. No `.grad` changes.

    Nodes without a label take their `names`, by default from the caller's variables. With a
    learning rate `lr`, the solution ends with the update. `seed` is as in `backward`.

    >>> from autograd import Value
    >>> a, b = Value(2.0), Value(-3.0)
    >>> e = a * b
    >>> L = e * -2
    >>> print(explain(L, names={a: "a", b: "b", e: "e", L: "L"}).steps[1])
    ∂L/∂a += ∂L/∂e · ∂e/∂a = ∂L/∂e · b = −2 · −3 = 6
    """
    if not isinstance(L, Node):
        raise TypeError(
            f"explain needs the Value or Tensor that a computation gave, not {type(L).__name__}."
        )
    check_digits(digits)
    if lr is not None and not (is_number(lr) and 0 <= lr < math.inf):
        raise ValueError(f"lr is a learning rate, a finite number from 0 up, but is {lr!r}.")
    graph = LectureGraph(L, variable_names() if names is None else names)
    return Explanation(graph, digits, None if lr is None else float(lr), seed)
