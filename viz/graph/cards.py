"""What a card says: its title, its operation, and which values and gradients it has rows for."""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field

from autograd import Explanation, Group, Term
from viz.canvas.text import shorten
from viz.graph.numbers import count, shape_text
from viz.graph.parts import Part

_SYMBOLS = {
    "add": "+", "subtract": "−", "multiply": "×", "divide": "÷", "power": "^", "negative": "−",
    "square": "( )²", "sqrt": "√", "sigmoid": "σ", "abs": "| |", "maximum": "max",
    "minimum": "min", "matmul": "@", "transpose": "T", "index": "[ ]", "log_sum_exp": "logsumexp",
}  # fmt: skip
_ORDER_IS_FREE = {"add", "multiply", "maximum", "minimum", "log_sum_exp", "hypot", "logaddexp"}
_MOST_ROWS = 6  # of one kind, before they share a row


@dataclass(eq=False)
class Row:
    """A value and its gradient on a card. A row of several terms shows their range."""

    label: str
    terms: list[Term]

    @property
    def requires_grad(self) -> bool:
        return any(term.requires_grad for term in self.terms)


@dataclass(eq=False)
class Card:
    part: Part
    title: str
    rows: list[Row]
    badge: str = ""  # the operation
    subtitles: list[str] = field(default_factory=list)
    cluster: Group | None = None  # the neuron or layer that it is drawn inside

    @property
    def is_folded(self) -> bool:
        return len(self.part.terms) > 1

    @property
    def is_variable(self) -> bool:
        return not self.part.computed and not self.is_quiet

    @property
    def is_quiet(self) -> bool:
        """Constants stay in the background."""
        return not self.part.computed and not any(row.requires_grad for row in self.rows)


def card_for(part: Part, explanation: Explanation, exported: set[Term]) -> Card:
    """`exported` are the terms that other cards use."""
    first = part.terms[0]
    if part.kind == "input" and not first.shape:
        is_one = first.named and all(term.name == first.name for term in part.terms)
        return Card(part, first.name if is_one else "inputs", [Row("", part.terms)])
    return _folded_card(part, exported) if len(part.terms) > 1 else _term_card(part, explanation)


def _term_card(part: Part, explanation: Explanation) -> Card:
    [term] = part.terms
    card = Card(part, "" if term.is_literal else term.name, [Row(term.name, [term])])
    if term.op is not None:
        card.badge = _symbol(term)
        is_plain = len(term.inputs) == 1 and not term.params
        if not is_plain and term.built_in not in _ORDER_IS_FREE:
            formula = explanation.forward_step(term).symbols.text
            formula = formula.removeprefix(f"{term.symbol} ")
            if formula.startswith(f"= {card.badge}("):  # the badge says that much
                formula = formula.removeprefix(f"= {card.badge}")
            if formula != f"({term.inputs[0].symbol})":
                card.subtitles.append(shorten(formula, 60))
    if term.shape:
        card.subtitles.append(shape_text(term.shape))
    return card


def _folded_card(part: Part, exported: set[Term]) -> Card:
    weights = [x for x in part.terms if x.op is None and x.requires_grad]
    outputs = [x for x in part.computed if x in exported]
    if not part.computed:  # leaves that all play the same role
        noun = "variable" if weights else "constant"
        rows = _rows(weights, "") if weights else [Row("", part.terms)]
        names = [] if len(rows) > 1 or not part.terms[0].named else [_span(part.terms)]
        if all(x.is_literal and x.data == part.terms[0].data for x in part.terms):
            return Card(part, "", rows)  # the same number every time
        return Card(part, count(len(part.terms), noun), rows, subtitles=names)

    last = part.computed[-1]
    rows = _rows(weights, count(len(weights), "parameter"))
    if part.kind == "neuron" and part.copies == 1 and last.is_activation:
        rows += _rows([last.inputs[0]], "")  # its gradient is the neuron's error term
    if part.copies > 1:
        rows.append(Row("outputs", outputs))
    else:
        rows += _rows(outputs, count(len(outputs), "output"))
    card = Card(part, _span(outputs), rows)
    if part.group is not None:
        card.title = part.group.name
        card.badge = _symbol(last) if last.is_activation else "Σ"
        neurons = {x.group for x in weights if x.group and x.group.kind == "neuron"}
        if part.kind == "layer" and neurons:
            card.subtitles.append(count(len(neurons), "neuron"))
    elif len({x.op for x in part.computed}) == 1 and part.kind in ("sum", "repeat"):
        is_sum = len(part.computed) > part.copies and last.built_in == "add"
        card.badge = "Σ" if is_sum else _symbol(last)
        if is_sum:
            card.subtitles.append(count(len(part.computed) // part.copies + 1, "term"))
    else:
        common = Counter(map(_symbol, part.computed)).most_common(3)
        card.badge = "⋯"
        card.subtitles += [count(len(part.computed), "operation"), "  ".join(dict(common))]
    if part.copies > 1:
        card.subtitles = [", ".join([*card.subtitles[:1], f"{part.copies:,} times"])]
    return card


def _symbol(term: Term) -> str:
    assert term.op is not None
    return _SYMBOLS.get(term.built_in, term.op.name)


def _rows(terms: list[Term], shared_label: str) -> list[Row]:
    if len(terms) > _MOST_ROWS:
        return [Row(shared_label, terms)]
    return [Row(term.name, [term]) for term in terms]


def _span(terms: list[Term]) -> str:
    """A name for several terms: u₁ … u₉₉."""
    return terms[0].name if len(terms) == 1 else f"{terms[0].name} … {terms[-1].name}"
