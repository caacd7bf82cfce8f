"""Formulas from the rules themselves.

A rule uses only operations, so feeding it stand-in nodes leaves a little graph, and that graph is
its formula. Nothing here knows the derivative of anything.
"""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from autograd import ops
from autograd.arrays import indexing, reductions, shapes
from autograd.functions import constant
from autograd.mode import recording, tracing
from autograd.node import Node, data_of, shape_of
from autograd.operation import Op, Params
from autograd.tensor import constant_tensor
from autograd.worked.algebra import OPPOSITE, Call, Formula, Symbol, tidy
from autograd.worked.terms import Term
from autograd.worked.writing import write_data, write_derivative

_MOST_PARTS = 60  # past this, a formula explains nothing

# Their rules reuse the result to save work, but tables of derivatives spell it out: −a / b².
_SPELLED_OUT = (ops.divide, ops.power, ops.sqrt, ops.exp)


class Rule(NamedTuple):
    """One input's rule. Where it chose between branches, `conditions` are what held."""

    formula: Formula
    conditions: Sequence[Formula] = ()


class _TooLong(Exception):
    """The formula has more than `_MOST_PARTS` parts."""


def symbol_of(term: Term, data: Any) -> Formula:
    """How a term stands in a formula."""
    return float(data) if term.is_literal else Symbol(term.symbol, data)


def gradient_of(root: Term, term: Term) -> Symbol:
    """∂root/∂term."""
    return Symbol(write_derivative(root.symbol, term.symbol), term.grad)


def definition(term: Term) -> Call:
    """How a term is computed from its inputs."""
    assert term.op is not None
    operands = tuple(map(symbol_of, term.inputs, term.input_data))
    return Call(term.op, operands, _settings(term.op, term.params, term.input_data))


def rules_of(term: Term, root: Term) -> dict[int, Rule]:
    """The rule for each input that gets a gradient, by position.

    For an elementwise operation it is the local derivative: the rule with g = 1. For the others
    it is the whole contribution.
    """
    assert term.op is not None
    wanted = [position for position, x in enumerate(term.inputs) if x.requires_grad]
    if term.op is indexing.INDEX:
        return {0: Rule(gradient_of(root, term))}  # it goes, as it is, to the entries read

    written = definition(term)
    g, out, *inputs = map(_stand_in, (term.grad, term.data, *term.input_data))
    meanings: dict[Node, Formula] = dict(zip(inputs, written.operands, strict=True))
    meanings[g] = 1.0 if term.op.elementwise else gradient_of(root, term)
    meanings[out] = written if term.op in _SPELLED_OUT else symbol_of(term, term.data)

    shares = _record(term.op, g, out, inputs, wanted, term.params)
    rules = {}
    for position, share in zip(wanted, shares, strict=True):
        reader = _Reader(meanings, keep_reshapes=term.op is shapes.RESHAPE)
        try:
            rules[position] = Rule(reader.read(share), reader.conditions)
        except _TooLong:
            rules[position] = Rule(_unspelled(term, position, root))
    return rules


def _stand_in(data: Any) -> Node:
    return constant(data) if isinstance(data, float | int) else constant_tensor(data)


def _record(
    op: Op, g: Node, out: Node, inputs: Sequence[Node], wanted: Sequence[int], params: Params
) -> list[Any]:
    """Run the rules on nodes. A user's rule that works only on numbers gives None."""
    # A trace records comparisons too. It refuses a Python `if`, so try once more without.
    for complete in (True, False):
        try:
            with recording(), tracing(complete), np.errstate(all="ignore"):
                return op.pull_back(g, out, inputs, wanted, params)
        except (TypeError, AttributeError, ValueError):
            continue
    return [None] * len(wanted)


def _unspelled(term: Term, position: int, root: Term) -> Formula:
    """What can be said of any rule, when it has no formula to show."""
    assert term.op is not None
    slope = Symbol(write_derivative(term.symbol, term.inputs[position].symbol), None)
    if term.op.elementwise:
        return slope
    return Call(ops.multiply, (gradient_of(root, term), slope))


class _Reader:
    """Turns the graph that a rule left into a tidy formula."""

    def __init__(self, meanings: dict[Node, Formula], keep_reshapes: bool) -> None:
        self.meanings, self.keep_reshapes = meanings, keep_reshapes
        self.conditions: list[Formula] = []
        self.parts = 0

    def read(self, x: Any) -> Formula:
        self.parts += 1  # this also bounds the depth of the recursion
        if x is None or self.parts > _MOST_PARTS:
            raise _TooLong
        if isinstance(x, Node) and x in self.meanings:
            return self.meanings[x]
        if not isinstance(x, Node) or x.op is None:
            data = data_of(x)
            return Symbol(write_data(data, 4), data) if shape_of(data) else float(data)
        if self._is_bookkeeping(x):
            return self.read(x.inputs[0])
        if x.op is ops.where and not shape_of(x.inputs[0]):
            holds = bool(x.input_data[0])
            self._note(self.read(x.inputs[0]), holds)
            return self.read(x.inputs[1 if holds else 2])
        return tidy(x.op, *map(self.read, x.inputs), **_settings(x.op, x.params, x.input_data))

    def _is_bookkeeping(self, x: Node) -> bool:
        """Whether an operation changes nothing that a person would write down."""
        if x.op is indexing.INDEX:  # a vector that is made a row, for a matrix product
            return x.params["key"] == (..., None, slice(None)) and len(x.shape) == 2
        if x.op is shapes.RESHAPE and not self.keep_reshapes:
            before, after = shape_of(x.input_data[0]), x.shape
            return [n for n in before if n != 1] == [n for n in after if n != 1]
        return x.op in (ops.identity, ops.nan_guard, shapes.CAST)

    def _note(self, condition: Formula, holds: bool) -> None:
        if not isinstance(condition, Call) or condition.op not in OPPOSITE:
            return
        fact = condition if holds else Call(OPPOSITE[condition.op], condition.operands)
        at_least = Call(ops.greater_equal, fact.operands)
        at_most = Call(ops.less_equal, fact.operands)
        self.conditions.append(fact)
        if self.conditions[-2:] in ([at_least, at_most], [at_most, at_least]):
            self.conditions[-2:] = [Call(ops.equal, fact.operands)]
        elif len(self.conditions) > 1 and self.conditions[-2] in (at_least, at_most):
            del self.conditions[-2]  # x ≤ y says nothing once x < y is known


def _settings(op: Op, params: Params, input_data: Sequence[Any]) -> dict[str, Any]:
    """An operation's settings, less those that go without saying."""
    if not params:
        return {}
    settings, ndim = dict(params), len(shape_of(input_data[0]))
    every_axis = tuple(range(ndim))
    if op in (reductions.SOFTMAX, reductions.LOG_SOFTMAX):
        if settings["axis"] == every_axis[-1:]:
            del settings["axis"]
    elif settings.get("axis") == every_axis or (settings.get("axis") == 0 and ndim <= 1):
        del settings["axis"]
    if op is shapes.TRANSPOSE and settings["axes"] == every_axis[:-2] + every_axis[:-3:-1]:
        del settings["axes"]
    return settings
