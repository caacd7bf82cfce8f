"""A graph's terms, divided into parts. Each part becomes one card of the picture."""

from __future__ import annotations

import heapq
from collections import defaultdict
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Literal, TypeAlias

from autograd import Group, Term

Kind: TypeAlias = Literal["term", "neuron", "layer", "input", "sum", "repeat", "chain", "middle"]


@dataclass(eq=False)
class Part:
    kind: Kind
    terms: list[Term]  # in forward order
    group: Group | None = None
    copies: int = 1  # how many times the same thing happens in it

    @cached_property
    def computed(self) -> list[Term]:
        return [term for term in self.terms if term.op is not None]


class Partition:
    """The parts, and which of them feed which."""

    def __init__(self, parts: Iterable[Part], place: Mapping[Term, int]) -> None:
        self.place = place  # each term's position in the forward pass
        parts = list(parts)
        self.part_of = {term: part for part in parts for term in part.terms}
        # Dictionaries stand in for sets, whose order would differ from run to run.
        self.sources: dict[Part, dict[Part, None]] = {}
        self.users: dict[Part, dict[Part, None]] = {part: {} for part in parts}
        for part in parts:
            sources = dict.fromkeys([self.part_of[x] for term in part.terms for x in term.inputs])
            sources.pop(part, None)
            self.sources[part] = sources
            for source in sources:
                self.users[source][part] = None
        self.parts = self._in_order(parts)
        self.has_cycle = len(self.parts) < len(parts)

    def _in_order(self, parts: list[Part]) -> list[Part]:
        """Sources before their users, and otherwise as the forward pass went."""
        first = {part: self.place[(part.computed or part.terms)[0]] for part in parts}
        waiting = {part: len(self.sources[part]) for part in parts}
        ready = sorted((first[part], part) for part in parts if not waiting[part])
        ordered = []
        while ready:
            ordered.append(heapq.heappop(ready)[1])
            for user in self.users[ordered[-1]]:
                waiting[user] -= 1
                if not waiting[user]:
                    heapq.heappush(ready, (first[user], user))
        return ordered

    def merged(self, keys: Mapping[Part, Hashable], kind: Kind) -> Partition:
        """Make one part of all that have the same key. Those with no key stay as they are."""
        alike: dict[Hashable, list[Part]] = defaultdict(list)
        for part in self.parts:
            alike[keys.get(part, part)].append(part)
        if len(alike) == len(self.parts):
            return self
        return Partition([self._join(same, kind) for same in alike.values()], self.place)

    def _join(self, parts: list[Part], kind: Kind) -> Part:
        if len(parts) == 1:
            return parts[0]
        terms = sorted((term for part in parts for term in part.terms), key=self.place.__getitem__)
        return Part(kind, terms, copies=len(parts) if kind == "repeat" else 1)

    def depth(self) -> int:
        """The number of parts on the longest path."""
        depths: dict[Part, int] = {}
        for part in self.parts:
            depths[part] = 1 + max((depths[source] for source in self.sources[part]), default=0)
        return max(depths.values())
