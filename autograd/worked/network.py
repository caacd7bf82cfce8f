"""Finding a network's neurons and layers in a graph.

Only parameters say which neuron or layer they belong to. The rest is inferred: a neuron is its
parameters, each weighted sum that uses them, and the activation that follows.
"""

from collections import Counter, defaultdict
from typing import Any

import numpy as np

from autograd import ops
from autograd.node import Group, Node
from autograd.worked.terms import Term
from autograd.worked.writing import TO_SUBSCRIPT

_APPLIES_WEIGHTS = {"linear", "matmul"}
_ARRANGES_WEIGHTS = {"stack", "reshape", "transpose", "index", "cast", "concatenate"}


class Network:
    """Which neuron or layer each term belongs to."""

    def __init__(self, terms: list[Term]) -> None:
        self.terms = terms
        self.weights = {term: term.group for term in self.terms if term.group is not None}
        # The stage counts the layers passed on the way, which tells apart the two uses of one
        # layer in model(model(x)). Rows of a batch are at the same stage, and fold together.
        self.home: dict[Term, tuple[Group, int]] = {}
        self.uses: Counter[tuple[Group, int]] = Counter()
        self.plain_inputs: dict[Term, tuple[Group, int, int]] = {}  # layer, stage, which input
        if self.weights:
            self._find_homes()

    def _find_homes(self) -> None:
        opened: dict[Node | None, list[Term]] = defaultdict(list)
        for term in self.terms:
            if term.op is not None:
                opened[term.node].append(term)
        stages: dict[Term, int] = {}
        for node, terms in opened.items():
            assert node is not None
            inputs = [x for term in terms for x in term.inputs]
            stage = max([stages.get(x, 0) for x in inputs])
            owners = [self.weights[x] for x in inputs if x in self.weights]
            if terms[-1].built_in in _ARRANGES_WEIGHTS and len(owners) == len(inputs):
                if len({_layer_of(owner) for owner in owners}) == 1:
                    self.weights[terms[-1]] = _layer_of(owners[0])
            elif owners and (node.op is ops.weighted_sum or terms[-1].built_in in _APPLIES_WEIGHTS):
                stage += 1
                self._add_use(terms, inputs, owners[0], stage)
            elif inputs[0] in self.home and _activates(terms[-1], self.weights):
                self.home[terms[-1]] = self.home[inputs[0]]
            stages[terms[-1]] = stage
        for term in reversed(self.terms):  # the parameters behind a stacked matrix go with it
            if term in self.weights and term in self.home:
                for x in term.inputs:
                    self.home.setdefault(x, self.home[term])

    def _add_use(self, terms: list[Term], inputs: list[Term], owner: Group, stage: int) -> None:
        home = (owner, stage)
        self.uses[home] += 1
        self.home.update(dict.fromkeys(terms, home))
        for x in inputs:
            if x in self.weights:
                self.home.setdefault(x, home)
        for index, x in enumerate([x for x in inputs if x.node is None]):
            self.plain_inputs[x] = (_layer_of(owner), stage, index)

    def lecture_names(self) -> dict[Term, str]:
        """Inputs x, pre-activations a and outputs h, for the neurons and layers that run once.

        They take their indices from the neuron's bias, so that b⁽¹⁾₂ goes with a⁽¹⁾₂ and h⁽¹⁾₂.
        """
        members: dict[tuple[Group, int], list[Term]] = defaultdict(list)
        for term, home in self.home.items():
            if self.uses[home] == 1:
                members[home].append(term)
        names: dict[Term, str] = {}
        given: set[str] = set()  # a layer that runs again has these names only the first time
        samples: dict[str, Any] = {}  # another network may have other inputs
        for (group, stage), terms in members.items():
            results = [x for x in terms if x.op is not None and x not in self.weights]
            inputs = [x for term in results for x in term.inputs]
            letters = {x: "W" if len(x.shape) > 1 else "b" for x in inputs if x in self.weights}
            last = results[-2:] if results[-1].is_activation else results[-1:]
            letters.update(zip(last, "ah", strict=False))
            if (index := _index(group, terms)) is not None and index not in given:
                given.add(index)
                names.update({term: letter + index for term, letter in letters.items()})
            # Each neuron has its own copy of a plain input, and all get the same name.
            for term in (x for x in inputs if x in self.plain_inputs and stage == 1):
                number = str(self.plain_inputs[term][2] + 1).translate(TO_SUBSCRIPT)
                name = "X" if term.shape else f"x{number}"
                if np.array_equal(samples.setdefault(name, term.data), term.data):
                    names[term] = name
        return names


def _layer_of(group: Group) -> Group:
    return group.parent or group


def _index(group: Group, terms: list[Term]) -> str | None:
    """What follows the b in the name of the group's bias. A layer has only the superscript."""
    for term in terms:
        if term.group is not None and term.name.startswith("b"):
            return term.name[1:] if term.group is group else term.name[1:].rstrip("₀₁₂₃₄₅₆₇₈₉")
    return None


def _activates(term: Term, weights: dict[Term, Group]) -> bool:
    """Whether a term finishes the neuron that its first input belongs to."""
    first, *others = term.inputs
    if first in weights or first.is_activation:
        return False
    if term.op is ops.add:  # x @ W + b
        return others[0] in weights
    return term.is_activation and all(x.node is None for x in others)
