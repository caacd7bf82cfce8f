"""The graph as a lecture draws it.

It differs from the engine's in three ways: a weighted sum is opened into its products and sums,
nodes that do nothing are skipped, and every plain number or array is a vertex of its own.
"""

from __future__ import annotations

import itertools
from collections.abc import Iterator, Mapping
from typing import Any

from autograd import ops
from autograd.node import Node, graph_order, shape_of
from autograd.operation import Op
from autograd.worked.network import Network
from autograd.worked.terms import Term
from autograd.worked.writing import TO_SUBSCRIPT

MOST_EDGES = 1_000_000


class LectureGraph:
    """The terms behind a result in forward order, each with a name of its own."""

    def __init__(self, root: Node, names: Mapping[Node, str]) -> None:
        self.terms: list[Term] = []
        self.term_of: dict[Node, Term] = {}
        self._unread: set[Node] = set()  # leaves whose data is still today's
        nodes = graph_order(root)
        _check_size(nodes)
        for node in nodes:
            if _starts_a_sum(node) and not (node.label or node in names or node is root):
                self.term_of[node] = self._operand(node.inputs[1], node.input_data[1])
            else:
                self.term_of[node] = self._open(node)
        self.root = self.term_of[root]
        self.network = Network(self.terms)
        self._give_names(names)

    def _add(self, term: Term) -> Term:
        self.terms.append(term)
        return term

    def _open(self, node: Node) -> Term:
        if node.op is None:
            self._unread.add(node)
            return self._add(Term(node, node.output, node.requires_grad))
        seen = node.input_data
        if node.op is ops.weighted_sum and len(seen) > 1:
            return self._open_weighted_sum(node)
        inputs = tuple(map(self._operand, node.inputs, seen))
        if node.op is ops.identity and inputs[0].requires_grad == node.requires_grad:
            return inputs[0]
        return self._add(
            Term(node, node.output, node.requires_grad, node.op, inputs, seen, node.params)
        )

    def _operand(self, x: Any, seen: Any) -> Term:
        if not isinstance(x, Node):
            return self._add(Term(None, seen, False))
        term = self.term_of[x]
        if x in self._unread:  # an optimiser may have moved it since the forward pass
            self._unread.remove(x)
            term.data = seen
        return term

    def _open_weighted_sum(self, node: Node) -> Term:
        """w₁ · x₁ + w₂ · x₂ + … + b, from left to right."""

        def operand(position: int) -> tuple[Term, Any]:
            return self._operand(inputs[position], seen[position]), seen[position]

        def combine(op: Op, left: tuple[Term, Any], right: tuple[Term, Any]) -> tuple[Term, Any]:
            (a, x), (b, y) = left, right
            wanted = a.requires_grad or b.requires_grad
            data = op.on_floats(x, y) if type(x) is type(y) is float else op(x, y)
            return self._add(Term(node, data, wanted, op, (a, b), (x, y))), data

        inputs, seen = node.inputs, node.input_data
        n = len(inputs) // 2
        total = combine(ops.multiply, operand(0), operand(n))
        for k in range(1, n):
            total = combine(ops.add, total, combine(ops.multiply, operand(k), operand(n + k)))
        if isinstance(inputs[-1], Node) or shape_of(seen[-1]) or seen[-1] != 0:
            total = combine(ops.add, total, operand(-1))
        total[0].data = node.output  # the engine adds in another order, and may round otherwise
        return total[0]

    def _give_names(self, names: Mapping[Node, str]) -> None:
        """Labels come first, then variables, then a network's x, a and h. The rest are made up."""
        taken: dict[str, int] = {}
        labels = [(term, node.label) for node, term in self.term_of.items()]
        variables = [(self.term_of.get(node), name) for node, name in names.items()]
        for term, name in labels + variables:
            if name and term is not None and not term.named:
                term.name, term.named = _unique(str(name), taken), True
        if not self.root.named and "L" not in taken:
            self.root.name = "L"
        for term, name in self.network.lecture_names().items():
            if not term.name and name not in taken:
                term.name, term.named = name, True

        initials = {name[0] for name in taken}
        results, leaves, constants = (
            _made_up(letters, initials, taken) for letters in ("utsz", "vpqr", "ckmn")
        )
        # Literals go last, so that the names which formulas do show start at 1.
        literals = []
        for term in self.terms:
            if term.name:
                continue
            if term.is_literal:
                literals.append(term)
            else:
                term.name = next(
                    results if term.op else leaves if term.requires_grad else constants
                )
        for term in literals:
            term.name = next(constants)


def _check_size(nodes: list[Node]) -> None:
    edges = sum(len(node.inputs) for node in nodes)
    if edges > MOST_EDGES:
        raise ValueError(
            f"This graph has {edges:,} edges, and worked solutions and pictures stop at "
            f"{MOST_EDGES:,}. Use fewer rows or steps, or give the model all its rows in one "
            "array, which makes a small graph of tensors."
        )


def _starts_a_sum(node: Node) -> bool:
    """Whether it is the 0 + x that Python's `sum` begins with."""
    if node.op is not ops.add:
        return False
    zero, x = node.inputs
    return isinstance(x, Node) and type(zero) in (int, float) and zero == 0


def _unique(name: str, taken: dict[str, int]) -> str:
    """The name itself the first time, and then name₍₂₎, name₍₃₎ and so on."""
    unique = name
    while unique in taken:
        taken[name] += 1
        unique = name + f"({taken[name]})".translate(TO_SUBSCRIPT)
    taken[unique] = 1
    return unique


def _made_up(letters: str, initials: set[str], taken: Mapping[str, int]) -> Iterator[str]:
    """u₁, u₂, …, with a letter that the user's names do not start with, if there is one."""
    letter = next((letter for letter in letters if letter not in initials), letters[0])
    names = (letter + str(number).translate(TO_SUBSCRIPT) for number in itertools.count(1))
    return (name for name in names if name not in taken)
