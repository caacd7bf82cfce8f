"""What a picture of a graph shows: cards, and the links between them.

A card is one term, or many folded together. All its numbers come from an `Explanation`.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass, field
from functools import cached_property

from autograd import Explanation, ForwardStep, Group, Term
from viz.canvas.text import shorten
from viz.graph.folding import Detail, fold
from viz.graph.neurons import Network, is_activation
from viz.graph.numbers import count, shape_text
from viz.graph.parts import Part

_SYMBOLS = {
    "add": "+", "subtract": "−", "multiply": "×", "divide": "÷", "power": "^", "negative": "−",
    "square": "( )²", "sqrt": "√", "sigmoid": "σ", "abs": "| |", "maximum": "max",
    "minimum": "min", "matmul": "@", "transpose": "T", "index": "[ ]", "log_sum_exp": "logsumexp",
}  # fmt: skip
_ORDER_IS_FREE = {"add", "multiply", "maximum", "minimum", "log_sum_exp", "hypot", "logaddexp"}
_MOST_OPERANDS = 8  # that each have a link of their own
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
    def is_quiet(self) -> bool:
        """Constants stay in the background."""
        return not self.part.computed and not any(row.requires_grad for row in self.rows)


@dataclass(frozen=True)
class Link:
    source: Card
    target: Card
    position: int  # which operand it is. It is 0 for a bundle.


class Scene:
    """Cards come sources first, and links in the order of their targets."""

    def __init__(self, explanation: Explanation, detail: Detail, on_slide: bool = False) -> None:
        """A graph that shares a slide or a sheet with its working is folded sooner."""
        self.explanation = explanation
        network = Network(explanation)
        network.name_terms()
        self._partition = partition = fold(network, detail, on_slide)
        if any(part.group or part.kind == "repeat" for part in partition.parts):
            self._renumber()
        cards = {part: self._card(part) for part in partition.parts}
        self.cards = list(cards.values())
        self._cards = cards
        self.depth = partition.depth()
        self.row_of = {x: row for card in self.cards for row in card.rows for x in row.terms}
        self.links = [link for card in self.cards for link in self._links_into(card)]
        # Boxes around a few tensor operations would cost a slide more room than they are worth.
        if not (on_slide and all(group.kind == "layer" for group, _ in network.uses)):
            self._cluster(network)

    def card_of(self, term: Term) -> Card:
        return self._cards[self._partition.part_of[term]]

    def link_of(self, result: Term, position: int) -> Link | None:
        """The link that brings an operand to its result. None if both are on one card."""
        source, target = self.card_of(result.inputs[position]), self.card_of(result)
        if source is target:
            return None
        return Link(source, target, 0 if self.is_bundled(result, position) else position)

    def is_bundled(self, result: Term, position: int) -> bool:
        """Whether an edge shares its link with all the others between the same two cards."""
        crowded = len(result.inputs) > _MOST_OPERANDS
        return crowded or self.card_of(result).is_folded or not self.shows(result.inputs[position])

    def shows(self, term: Term) -> bool:
        """Whether the term has a row to itself."""
        return term in self.row_of and len(self.row_of[term].terms) == 1

    def standing_for(self, term: Term) -> Term:
        """The term itself, or the whole weighted sum if it is a piece of one in a folded neuron."""
        if term.op is None or term.node is None or self.card_of(term).part.group is None:
            return term
        return self.explanation.term_of(term.node)

    @cached_property
    def forward(self) -> dict[Term, ForwardStep]:
        return {step.term: step for step in self.explanation.forward}

    @cached_property
    def _exported(self) -> set[Term]:
        """The terms that some other card uses, and the result."""
        part_of = self._partition.part_of
        used = {x for y, part in part_of.items() for x in y.inputs if part_of[x] is not part}
        return used | {self.explanation.root}

    def _renumber(self) -> None:
        """Hand the shortest made-up names to the terms that stay in view: u₃, not u₆₄₂₉₉."""
        root = self.explanation.root
        names = [x.name for x in self.explanation.terms if x.op and not x.named and x is not root]
        parts = sorted(self._partition.parts, key=lambda part: (bool(part.group), part.copies))
        terms = [x for part in parts for x in part.computed if not x.named and x is not root]
        terms.sort(key=lambda term: term not in self._exported)
        for term, name in zip(terms, names, strict=True):
            term.name = name

    def _links_into(self, card: Card) -> list[Link]:
        if card.is_folded:
            return [Link(self._cards[x], card, 0) for x in self._partition.sources[card.part]]
        [term] = card.part.terms
        links = dict.fromkeys(self.link_of(term, position) for position in range(len(term.inputs)))
        return [link for link in links if link is not None]

    def _card(self, part: Part) -> Card:
        first = part.terms[0]
        if part.kind == "input" and not first.shape:
            is_one = first.named and all(term.name == first.name for term in part.terms)
            return Card(part, first.name if is_one else "inputs", [Row("", part.terms)])
        return self._folded_card(part) if len(part.terms) > 1 else self._term_card(part)

    def _term_card(self, part: Part) -> Card:
        [term] = part.terms
        card = Card(part, "" if term.is_literal else term.name, [Row(term.name, [term])])
        if term.op is not None:
            card.badge = _symbol(term)
            is_plain = len(term.inputs) == 1 and not term.params
            if not is_plain and term.op.name not in _ORDER_IS_FREE:
                formula = self.forward[term].symbols.text.removeprefix(term.name + " ")
                if formula != f"= {card.badge}({term.inputs[0].name})":  # the badge says that much
                    card.subtitles.append(shorten(formula, 60))
        if term.shape:
            card.subtitles.append(shape_text(term.shape))
        return card

    def _folded_card(self, part: Part) -> Card:
        weights = [x for x in part.terms if x.op is None and x.requires_grad]
        outputs = [x for x in part.computed if x in self._exported]
        if not part.computed:  # leaves that all play the same role
            noun = "variable" if weights else "constant"
            rows = _rows(weights, "") if weights else [Row("", part.terms)]
            names = [] if len(rows) > 1 or not part.terms[0].named else [_span(part.terms)]
            if all(x.is_literal and x.data == part.terms[0].data for x in part.terms):
                return Card(part, "", rows)  # the same number every time
            return Card(part, count(len(part.terms), noun), rows, subtitles=names)

        last = part.computed[-1]
        rows = _rows(weights, count(len(weights), "parameter"))
        if part.kind == "neuron" and part.copies == 1 and is_activation(last):
            rows += _rows([last.inputs[0]], "")  # its gradient is the neuron's error term
        if part.copies > 1:
            rows.append(Row("outputs", outputs))
        else:
            rows += _rows(outputs, count(len(outputs), "output"))
        card = Card(part, _span(outputs), rows)
        if part.group is not None:
            card.title = part.group.name
            card.badge = _symbol(last) if is_activation(last) else "Σ"
            neurons = {x.group for x in weights if x.group and x.group.kind == "neuron"}
            if part.kind == "layer" and neurons:
                card.subtitles.append(count(len(neurons), "neuron"))
        elif len({x.op for x in part.computed}) == 1 and part.kind in ("sum", "repeat"):
            is_sum = len(part.computed) > part.copies and _symbol(last) == "+"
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

    def _cluster(self, network: Network) -> None:
        """Operations gather in their neurons, and neurons in their layers."""
        homes = {}
        for card in self.cards:
            if card.part.kind == "neuron" and card.part.group and card.part.group.parent:
                homes[card] = (card.part.group.parent, network.home[card.part.computed[0]][1])
            elif not card.is_folded:
                [term] = card.part.terms
                if term in network.home and network.uses[network.home[term]] == 1:
                    homes[card] = network.home[term]
        for link in self.links:  # a plain number belongs with its only user
            plain = link.source.part.terms[0]
            if link.target in homes and link.source.part.kind == "term" and plain.node is None:
                homes[link.source] = homes[link.target]
        clusters: dict[tuple[Group, int], Group] = {}
        for card, home in homes.items():
            card.cluster = clusters.setdefault(home, Group(home[0].kind, full_name(home[0])))

    @property
    def folded(self) -> str:
        """What was folded, in a sentence. It is empty if nothing was."""
        cards = [card for card in self.cards if card.is_folded and card.part.kind != "input"]
        if not cards:
            return ""
        nouns = {"repeat": "repeated step", "middle": "middle section"}
        kinds = Counter(card.part.kind for card in cards)
        found = ", ".join(count(n, nouns.get(kind, kind)) for kind, n in kinds.items())
        inside = sum(len(card.part.terms) for card in cards)
        return f"Folded {inside:,} of {len(self.explanation.terms):,} nodes into {found}."


def full_name(group: Group) -> str:
    return f"{group.parent.name}, {group.name}" if group.parent else group.name


def _symbol(term: Term) -> str:
    assert term.op is not None
    return _SYMBOLS.get(term.op.name, term.op.name)


def _rows(terms: list[Term], shared_label: str) -> list[Row]:
    if len(terms) > _MOST_ROWS:
        return [Row(shared_label, terms)]
    return [Row(term.name, [term]) for term in terms]


def _span(terms: list[Term]) -> str:
    """A name for several terms: u₁ … u₉₉."""
    return terms[0].name if len(terms) == 1 else f"{terms[0].name} … {terms[-1].name}"
