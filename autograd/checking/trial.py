"""A function of some leaves, seen as one number that depends on one long float64 vector."""

from __future__ import annotations

import itertools
import math
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, contextmanager
from functools import cached_property
from typing import Any

import numpy as np

from autograd import chain
from autograd.arrays.shapes import asarray, concatenate
from autograd.bulk import write_all
from autograd.containers import flatten
from autograd.node import Node, data_of, graph_order
from autograd.operation import Array
from autograd.reals import is_number
from autograd.tensor import Tensor
from autograd.value import Value

Leaf = Value | Tensor


class Leaves:
    """The leaves under check, with their entries numbered from first to last."""

    def __init__(self, nodes: Sequence[Leaf]) -> None:
        self.nodes = nodes
        sizes = (1 if type(node) is Value else math.prod(node.shape) for node in nodes)
        self.starts = np.array([*itertools.accumulate(sizes, initial=0)])
        self._values = [node for node in nodes if isinstance(node, Value)]
        is_value = np.array([isinstance(node, Value) for node in nodes], bool)
        self._value_places = self.starts[:-1][is_value]
        self._tensors = [(x, self.span(k)) for k, x in enumerate(nodes) if isinstance(x, Tensor)]

    def span(self, k: int) -> slice:
        """Where the entries of leaf k lie."""
        return slice(self.starts[k], self.starts[k + 1])

    def locate(self, entry: int) -> tuple[int, tuple[int, ...]]:
        """Which leaf an entry belongs to, and its index there."""
        k = int(np.searchsorted(self.starts, entry, side="right")) - 1
        index = np.unravel_index(entry - self.starts[k], self.nodes[k].shape or (1,))
        return k, tuple(map(int, index)) if self.nodes[k].shape else ()

    def gather(self, of: Callable[[Node], Any]) -> Array:
        """A number or an array for each leaf, as one vector."""
        vector = np.empty(self.starts[-1])
        vector[self._value_places] = [of(value) for value in self._values]
        for tensor, span in self._tensors:
            vector[span] = np.ravel(of(tensor))
        return vector

    def write(self, vector: Array) -> None:
        """Give the leaves this data."""
        write_all(self._values, vector[self._value_places].tolist())
        for tensor, span in self._tensors:
            tensor.data = vector[span].reshape(tensor.shape)

    @contextmanager
    def borrowed(self) -> Iterator[None]:
        """Make the leaves float64, and give them back with today's data and gradients."""
        saved = [(value, value.data, value.grad) for value in self._values]
        with ExitStack() as loans:
            for tensor, _ in self._tensors:
                loans.enter_context(tensor.borrowed())
            try:
                yield
            finally:
                for value, data, grad in saved:
                    value.data, value.grad = data, grad


class Trial:
    """One run of the function at a point, and the gradient that the engine gives there.

    A result with several entries becomes one number as a weighted sum, with random weights unless
    they are given: a plain sum would let errors cancel.
    """

    def __init__(
        self, function: Callable[[], Any], leaves: Leaves, point: Array, weights: Any = None
    ) -> None:
        self.function, self.leaves, self.point = function, leaves, point
        leaves.write(point)
        self.result = as_one(function())
        data = data_of(self.result)
        if weights is None:
            weights = 1.0 if np.size(data) == 1 else random_weights(np.shape(data), seed=1)
        self.weights = weights if type(data) is float else np.broadcast_to(weights, np.shape(data))
        self.height = self._as_number(self.result)

        self.nodes = graph_of(self.result)
        self.gradients: Mapping[Node, Any] = {}
        self.claim = np.zeros_like(point)
        self.noise = 0.0

    def differentiate(self) -> None:
        """Run the backward pass, for the claim and for how much rounding there is in the height."""
        if self.nodes:
            self.gradients = chain.gradients(self.result, self.weights, self.nodes)
        self.claim = self._at_leaves(self.gradients)

        # Each node is rounded to its last digit, and its gradient says what that does to the
        # result. The errors are independent, so they add like the sides of a right angle.
        scalars, errors = [self.height], []
        for node, g in self.gradients.items():
            if type(node) is Value:
                scalars.append(g * node.output)
            else:
                errors.append(
                    magnitude(g * node.output) * np.finfo(np.result_type(node.output)).eps
                )
        errors.append(magnitude(np.array(scalars)) * np.finfo(float).eps)
        self.noise = math.hypot(*errors, 1e-322)

    @cached_property
    def claim_noise(self) -> Array:
        """The rounding in the engine's gradient, which is all there is when its parts cancel.

        A seed that differs in the tenth digit gives the same gradient, but rounds otherwise.
        """
        claims = []
        for k in range(10 if self.nodes else 0):
            found = chain.gradients(
                self.result, self.weights * (1 + 1e-10 * math.sqrt(k)), self.nodes
            )
            claims.append(self._at_leaves(found))
        return np.ptp(claims, axis=0) if claims else np.zeros_like(self.point)

    @cached_property
    def reaches_leaves(self) -> bool:
        """Whether the result is computed, in the graph, from any of the leaves."""
        return not set(self.leaves.nodes).isdisjoint(self.nodes)

    @property
    def cost(self) -> float:
        """Roughly the microseconds that one run takes. Counted, not timed, so checks repeat."""
        return 20 + sum(
            1 + len(node.inputs) / 10 + (0 if type(node) is Value else 8 + node.output.size / 300)
            for node in self.nodes
        )

    def height_at(self, point: Array) -> float:
        """The function's number at another point; nan if the function refuses to go there."""
        self.leaves.write(point)
        try:
            return self._as_number(as_one(self.function()))
        except (ArithmeticError, ValueError):
            return math.nan

    def _at_leaves(self, gradients: Mapping[Node, Any]) -> Array:
        return self.leaves.gather(lambda leaf: gradients.get(leaf, 0.0))

    def _as_number(self, result: Any) -> float:
        data = data_of(result)
        if type(data) is float:
            return float(self.weights * data)
        return float(np.sum(self.weights * data, where=self.weights != 0))


def graph_of(result: Any) -> list[Node]:
    """The nodes that a result's gradient flows through, oldest first."""
    if not isinstance(result, Node) or not result.requires_grad:
        return []
    return graph_order(result, keep=lambda node: node.requires_grad)


def as_one(result: Any) -> Any:
    """Whatever a function returned, as one node or array."""
    if isinstance(result, Node):
        return result
    parts, _ = flatten(result)
    if not parts or not all(isinstance(x, Node | np.ndarray) or is_number(x) for x in parts):
        raise TypeError(
            f"gradcheck needs a function that returns numbers or arrays, not {result!r:.60}."
        )
    if len(parts) == 1 or all(type(x) is Value or is_number(x) for x in parts):
        return asarray(parts[0] if len(parts) == 1 else parts)
    return concatenate(parts, None)


def random_weights(shape: tuple[int, ...], seed: int) -> Array:
    """Random signs and sizes near 1, so that no entry is all but left out."""
    uniform = np.random.default_rng(seed).uniform(-1, 1, shape)
    return np.asarray(uniform + np.copysign(0.5, uniform))


def magnitude(x: Any) -> float:
    """√Σx² over the finite entries, without overflow."""
    sizes = np.abs(np.asarray(x, float)).ravel()
    sizes = sizes[np.isfinite(sizes)]
    largest = sizes.max(initial=0.0)
    return float(largest * np.linalg.norm(sizes / largest)) if largest else 0.0
