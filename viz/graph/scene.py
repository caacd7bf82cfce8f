"""What a picture of a graph shows: cards, and the links between them.

A card is one term, or many folded together. All its numbers come from an `Explanation`.
"""

from __future__ import annotations

from collections import Counter
from dataclasses import dataclass
from functools import cached_property

from autograd import Explanation, Group, Network, Term
from viz.graph.cards import Card, card_for
from viz.graph.folding import Detail, fold
from viz.graph.numbers import count

_MOST_OPERANDS = 8  # that each have a link of their own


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
        network = explanation.network
        self._partition = partition = fold(network, detail, on_slide)
        if any(part.group or part.kind == "repeat" for part in partition.parts):
            self._renumber()
        self._cards = {
            part: card_for(part, explanation, self._exported) for part in partition.parts
        }
        self.cards = list(self._cards.values())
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
