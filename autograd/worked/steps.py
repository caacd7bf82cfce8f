"""One step of the backward pass: the chain rule along one edge."""

from __future__ import annotations

import math
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from autograd import chain, ops
from autograd.arrays import products, reductions
from autograd.arrays.indexing import Patch, scatter
from autograd.node import shape_of
from autograd.worked import formulas
from autograd.worked.algebra import Call, Formula, Symbol, symbols_in, tidy
from autograd.worked.lines import GAP, Line, Page, equation, number
from autograd.worked.notation import in_symbols, write_key
from autograd.worked.terms import Term
from autograd.worked.writing import (
    EQUALS,
    Math,
    is_small,
    write_data,
    write_derivative,
    write_words,
)

_PLUS_EQUALS = Math(" += ", r" \mathrel{+}= ")


@dataclass(eq=False, repr=False, slots=True)
class Step(Line):
    """The chain rule along one edge, from a `result` back to one of its inputs."""

    _page: Page
    result: Term
    position: int
    _share: Any  # as the rule gave it, before any broadcast is undone
    # The running total is kept in two parts, so that reading n entries does not cost n arrays.
    _dense_total: Any
    _patches: Sequence[Patch]
    _patch_count: int
    is_first: bool  # nothing has reached the input before
    is_last: bool = False  # the total is now final

    @property
    def input(self) -> Term:
        """The term that the gradient goes to."""
        return self.result.inputs[self.position]

    @property
    def upstream(self) -> Any:
        """The gradient at the result."""
        return self.result.grad

    @property
    def local(self) -> Any:
        """The local derivative. None where the operation mixes entries, as a matmul does."""
        term = self.result
        assert term.op is not None
        if not term.op.elementwise:
            return None
        if term.op.slopes is not None and not term.shape:
            return float(self._page.slopes(term)[self.position])
        one = 1.0 if type(term.data) is float else np.ones_like(term.data)
        with np.errstate(all="ignore"):
            (slope,) = pull_back(term, one, [self.position])
        return np.broadcast_to(slope, term.shape) if term.shape else float(slope)

    @property
    def contribution(self) -> Any:
        """What this edge adds to the input's gradient."""
        return fit(self._share, self.result, self.position)

    @property
    def total(self) -> Any:
        """The input's gradient so far, this step included."""
        return add_up(self.input, self._dense_total, self._patches[: self._patch_count])

    @property
    def summed_axes(self) -> tuple[int, ...]:
        """The axes that are summed over to undo a broadcast."""
        wide, shape = shape_of(self._share), self.input.shape
        if self.result.op is products.MATMUL and wide == (1, *shape):
            return ()  # the rule made a row of a vector, and nothing was repeated
        added = len(wide) - len(shape)
        return tuple(k for k, n in enumerate(wide) if k < added or n != shape[k - added])

    @property
    def formula(self) -> Math:
        """The local derivative; for an operation that mixes entries, the whole rule."""
        return in_symbols(self._rule.formula, self._page.digits)

    @property
    def reason(self) -> Math | None:
        """Why the formula is this one, where there was a choice: "as x > 0"."""
        reasons = [
            write_words("as ") + in_symbols(condition, self._page.digits)
            for condition in self._rule.conditions
        ]
        if len(self.result.inputs) == 2 and self.result.inputs[0] is self.result.inputs[1]:
            reasons.append(write_words(("left operand", "right operand")[self.position]))
        if type(local := self.local) is float and not math.isfinite(local) and self.upstream == 0:
            reasons.append(write_words("no gradient arrives, so none leaves"))
        return write_words(", ").join(reasons) if reasons else None

    @property
    def symbols(self) -> Math:
        """∂L/∂a += ∂L/∂e · ∂e/∂a = ∂L/∂e · b"""
        return self._with_reason(self._chain_rule())

    @property
    def numbers(self) -> Math:
        """−2 · −3 = 6"""
        rule, upstream, local = self._rule.formula, number(self.upstream), self.local
        has_data = all(symbol.data is not None for symbol in symbols_in(rule))
        result = self._share.g if type(self._share) is Patch else self.contribution
        if local is None and not has_data:
            return write_data(result, self._page.digits)
        product = Call(ops.multiply, (upstream, number(local)))
        if local is None:
            stages = [rule]
        elif not has_data or self._is_fixed:
            stages = [product]
        else:
            stages = [self._times(upstream, rule)]
            # The local derivative gets a stage to itself, unless it is the result anyway.
            if not self.result.shape and isinstance(rule, Call) and self.upstream != 1:
                stages.append(product)
        return self._page.evaluate([self._summed(stage) for stage in stages], result)

    @property
    def line(self) -> Math:
        line = self._with_reason(self._chain_rule() + EQUALS + self.numbers)
        if self.is_first or not is_small(self.input.data):
            return line
        total = write_words("total " if self.is_last else "so far ")
        return line + GAP + (total + write_data(self.total, self._page.digits)).bracketed()

    @property
    def _rule(self) -> formulas.Rule:
        return self._page.rule(self.result, self.position)

    @property
    def _is_fixed(self) -> bool:
        """Whether the local derivative is one number whatever the inputs, as 1 / 4 is."""
        return not self.result.shape and not symbols_in(self._rule.formula)

    def _chain_rule(self) -> Math:
        root, digits, rule = self._page.root, self._page.digits, self._rule.formula
        target = formulas.gradient_of(root, self.input).name
        if type(self._share) is Patch:
            indices = formulas.definition(self.result).operands[1:]
            key = write_key(self._share.key, [in_symbols(index, digits) for index in indices])
            target = target.bracketed() + key
        stages = [rule]
        if (local := self.local) is not None:
            upstream = formulas.gradient_of(root, self.result)
            slope = Symbol(write_derivative(self.result.symbol, self.input.symbol), local)
            stages = [Call(ops.multiply, (upstream, slope))]
            if not self._is_fixed:  # else the numbers will say it
                stages.append(self._times(upstream, rule))
        sides = [in_symbols(self._summed(stage), digits) for stage in stages]
        return target + _PLUS_EQUALS + equation(*sides)

    def _times(self, upstream: Symbol, local: Formula) -> Formula:
        if isinstance(local, float) and self.result.shape:
            return tidy(ops.multiply, upstream, local)
        return Call(ops.multiply, (upstream, local))

    def _summed(self, formula: Formula) -> Formula:
        axes = self.summed_axes
        if not axes:
            return formula
        return Call(reductions.SUM, (formula,), {"axis": axes} if self.input.shape else {})

    def _with_reason(self, line: Math) -> Math:
        reason = self.reason
        return line if reason is None else line + GAP + reason.bracketed()


def pull_back(term: Term, g: Any, wanted: Sequence[int]) -> list[Any]:
    """What the term's rules send to its inputs, exactly as in the engine's own passes."""
    if type(g) is not float:
        return chain.shares(term, g, wanted)  # type: ignore[arg-type]
    if g == 0:
        return [0.0] * len(wanted)
    assert term.op is not None
    return term.op.pull_back(g, term.data, term.input_data, wanted, term.params)


def fit(share: Any, term: Term, position: int) -> Any:
    """A share from the term's rule, in the shape of the input that it goes to."""
    seen = term.input_data[position]
    if type(share) is float and type(seen) is float:
        return share
    with np.errstate(all="ignore"):
        if type(share) is Patch:
            share = scatter([share], shape_of(seen))
        return chain.fit_to(seen, share, term.node)


def add_up(term: Term, dense: Any, patches: Sequence[Patch]) -> Any:
    """A gradient from its two parts: the whole arrays that came, and the patches."""
    if not patches:
        return dense
    scattered = chain.fit_to(term.data, scatter(patches, term.shape))
    return scattered if dense is None else ops.add(dense, scattered)
