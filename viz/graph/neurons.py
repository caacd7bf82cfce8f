"""Finding a network's neurons and layers in a graph.

Only parameters say which neuron or layer they belong to. The rest is inferred: a neuron is its
parameters, each weighted sum that uses them, and the activation that follows.
"""

from collections import Counter, defaultdict
from collections.abc import Hashable
from typing import Literal

from autograd import OPERATIONS, Explanation, Group, Node, Term
from nn.module import subscript
from viz.graph.parts import Part

_ACTIVATIONS = {"sigmoid", "tanh", "relu", "leaky_relu", "softplus", "step", "softmax"}
_APPLIES_WEIGHTS = {"weighted_sum", "linear", "matmul"}
_ARRANGES_WEIGHTS = {"stack", "reshape", "transpose", "index", "cast", "concatenate"}


class Network:
    """Which neuron or layer each term belongs to."""

    def __init__(self, explanation: Explanation) -> None:
        self.terms = explanation.terms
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
            assert node.op is not None
            inputs = [x for term in terms for x in term.inputs]
            stage = max([stages.get(x, 0) for x in inputs])
            owners = [self.weights[x] for x in inputs if x in self.weights]
            if node.op.name in _ARRANGES_WEIGHTS and len(owners) == len(inputs):
                if len({layer_of(owner) for owner in owners}) == 1:
                    self.weights[terms[-1]] = layer_of(owners[0])
            elif node.op.name in _APPLIES_WEIGHTS and owners:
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
            self.plain_inputs[x] = (layer_of(owner), stage, index)

    def name_terms(self) -> None:
        """Give unnamed terms a lecture's names: inputs x, pre-activations a and outputs h.

        They take their indices from the neuron's bias, so that b⁽¹⁾₂ goes with a⁽¹⁾₂ and h⁽¹⁾₂.
        """
        taken = {term.name for term in self.terms}
        members: dict[tuple[Group, int], list[Term]] = defaultdict(list)
        for term, home in self.home.items():
            if self.uses[home] == 1:
                members[home].append(term)
        for (group, stage), terms in members.items():
            results = [x for x in terms if x.op is not None and x not in self.weights]
            inputs = [x for term in results for x in term.inputs]
            letters = {x: "W" if len(x.shape) > 1 else "b" for x in inputs if x in self.weights}
            last = results[-2:] if is_activation(results[-1]) else results[-1:]
            letters.update(zip(last, "ah", strict=False))
            index = _index(group, terms)
            for term, letter in letters.items() if index is not None else ():
                name = f"{letter}{index}"
                if not term.named and name not in taken and term is not self.terms[-1]:
                    term.name, term.named = name, True
                    taken.add(name)
            for term in (x for x in inputs if x in self.plain_inputs and stage == 1):
                name = "X" if term.shape else f"x{subscript(self.plain_inputs[term][2] + 1)}"
                if name not in taken:  # each neuron's copy of an input gets the same name
                    term.name, term.named = name, True

    def parts(self, detail: Literal["neuron", "layer"]) -> list[Part]:
        """One part for each neuron or layer, and one for each term outside them."""
        parts: dict[Hashable, Part] = {}
        for home, copies in self.uses.items():
            group = home[0] if detail == "neuron" else layer_of(home[0])
            part = parts.setdefault((group, home[1]), Part(group.kind, [], group, copies))
            parts[home] = part
        for term in self.terms:
            if term in self.home:
                parts[self.home[term]].terms.append(term)
            elif term in self.plain_inputs:  # each neuron has its own copy of a plain number
                layer, stage, index = self.plain_inputs[term]
                key = (layer, stage, index if detail == "neuron" else None)
                parts.setdefault(key, Part("input", [])).terms.append(term)
            else:
                parts[term] = Part("term", [term])
        return list(dict.fromkeys(parts.values()))


def layer_of(group: Group) -> Group:
    return group.parent or group


def _index(group: Group, terms: list[Term]) -> str | None:
    """What follows the b in the name of the group's bias. A layer has only the superscript."""
    for term in terms:
        if term.group is not None and term.name.startswith("b"):
            return term.name[1:] if term.group is group else term.name[1:].rstrip("₀₁₂₃₄₅₆₇₈₉")
    return None


def _activates(term: Term, weights: dict[Term, Group]) -> bool:
    """Whether a term finishes the neuron that its first input belongs to."""
    assert term.op is not None
    first, *others = term.inputs
    if first in weights or is_activation(first):
        return False
    if term.op.name == "add":  # x @ W + b
        return others[0] in weights
    return is_activation(term) and all(x.node is None for x in others)


def is_activation(term: Term) -> bool:
    op = term.op
    is_users_own = op is not None and op.elementwise and op.name not in OPERATIONS
    return is_users_own or (op is not None and op.name in _ACTIVATIONS)
