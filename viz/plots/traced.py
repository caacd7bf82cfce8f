"""The layers of a model that runs code of its own, read from the graph that it builds.

A hidden neuron is an entry of an activation's result, and its layer is the number of activations
between it and the input. A connection is drawn where the slope of a neuron's sum, with respect to
a neuron of the layer before, is one of the model's parameters.
"""

from __future__ import annotations

from collections.abc import Callable
from itertools import pairwise
from typing import Any, NamedTuple, TypeAlias

import numpy as np

import nn
from autograd import Node, Tensor, Value, asarray, data_of, graph_order, next_serial
from autograd.mode import recording
from autograd.operation import Array
from nn.batches import trial_rows
from viz.plots.anatomy import Anatomy, BuiltIn, Nodes, Response, entries, slopes
from viz.plots.classifier import outputs_of
from viz.plots.wiring import Layer, stages_of

Way: TypeAlias = Callable[[Array], Any]  # of handing rows to a model

_ACTIVATIONS = {*nn.ACTIVATIONS, "sin", "cos", "maximum"}
_MOST_PROBES = 300  # one backward pass for each neuron. With more, connections go undrawn.


class Trace(NamedTuple):
    inputs: list[Node]
    hidden: list[list[Node]]  # the activations of each layer
    outputs: list[Node]


def anatomy_of(model: nn.Module, X: Array) -> Anatomy:
    """The closest look that a model allows. X is some rows that it accepts."""
    if stages_of(model):
        return BuiltIn(model)
    rows = X[trial_rows(len(X), 1, X.shape[1], outputs_of(model, X[:1]).shape[1])]
    expected = outputs_of(model, rows)
    # Code written for one sample, with x[0] and x[1], often takes whole columns just as well.
    for way in _as_batch, _as_columns, _as_sample:
        parts = list(rows[:, None]) if way is _as_sample else [rows]
        try:
            outputs = np.vstack([entries(_trace(model, way, x).outputs, len(x)) for x in parts])
        except Exception:  # the model's own code, refusing input in a form not meant for it
            continue
        if outputs.shape == expected.shape and np.allclose(outputs, expected, 1e-4, 1e-5):
            return Traced(model, X, way)
    return Anatomy(model, X)


class Traced(Anatomy):
    """A model that takes its input as nodes, when they are handed over in the given way."""

    def __init__(self, model: nn.Module, X: Array, way: Way) -> None:
        super().__init__(model, X)
        self._way, self.row_by_row = way, way is _as_sample
        # All different, and too small to saturate a neuron: a slope then names its parameter.
        before, rng = nn.get_weights(model), np.random.default_rng(0)
        marks = rng.permutation(np.linspace(0.1, 0.9, len(before))) / np.sqrt(len(before))
        nn.set_weights(model, marks)
        try:
            trace = _trace(model, way, np.full((1, X.shape[1]), 0.37))
            self._widths = [entries(layer, 1).shape[1] for layer in trace.hidden]
            kinds = [set(map(_activation, layer)) for layer in (*trace.hidden, trace.outputs)]
            self.activations = [names.pop() if len(names) == 1 else "mixed" for names in kinds]
            self._places = self._find_places(trace)
            self.is_plain = self._check_places(rng.uniform(0.1, 0.9, (1, X.shape[1])))
        finally:
            nn.set_weights(model, before)

    def respond(self, X: Array) -> Response:
        if not self.row_by_row:
            return self._response(X)
        hidden, outputs, sums = zip(*(self._response(row) for row in X[:, None]), strict=True)
        layers = [np.vstack(layer) for layer in zip(*hidden, strict=True)]
        return Response(layers, np.vstack(outputs), np.vstack(sums))

    def layers(self) -> list[Layer]:
        known = np.append(nn.get_weights(self.model), np.nan)  # place −1 means unknown
        return [
            Layer(known[places[:, :-1]], known[places[:, -1]], activation)
            for places, activation in zip(self._places, self.activations, strict=True)
        ]

    def follow(self, x: Array) -> tuple[Nodes, Nodes]:
        trace = _trace(self.model, self._way, x)
        if [entries(layer, 1).shape[1] for layer in trace.hidden] != self._widths:
            raise ValueError(
                f"This {type(self.model).__name__} has other neurons for other inputs, so it is no "
                "one network. viz.draw(model(x)) shows its graph for one input."
            )
        neurons = [*trace.hidden, trace.outputs]
        return neurons, [list(map(_sum_behind, layer)) for layer in neurons]

    def _response(self, X: Array) -> Response:
        trace, rows = _trace(self.model, self._way, X), len(X)
        hidden = [entries(layer, rows) for layer in trace.hidden]
        if [layer.shape[1] for layer in hidden] != self._widths:  # it branched another way
            hidden = [np.full((rows, width), np.nan) for width in self._widths]
        outputs = entries(trace.outputs, rows)
        sums = entries([_sum_behind(node) for node in trace.outputs], rows)
        return Response(hidden, outputs, sums if sums.shape == outputs.shape else outputs)

    def _find_places(self, trace: Trace) -> list[Array]:
        """Where in the vector of weights each layer's weights and biases are."""
        parameters = list(dict.fromkeys(self.model.parameters()))
        place_of = {w: k for k, w in enumerate(nn.get_weights(self.model).tolist())}
        layers = [trace.inputs, *trace.hidden, trace.outputs]
        found = []
        for sources, layer in pairwise(layers):
            shape = entries(layer, 1).shape[1], entries(sources, 1).shape[1] + 1
            places = np.full(shape, -1)
            seeds = [
                (node, seed.reshape(node.shape))
                for node in map(_sum_behind, layer)
                if node.requires_grad and sum(self._widths) <= _MOST_PROBES
                for seed in np.eye(np.size(data_of(node)))
            ]
            for j, (node, seed) in enumerate(seeds if len(seeds) == shape[0] else ()):
                weights, at_parameters = slopes(node, [sources, parameters], seed)
                places[j, :-1] = [place_of.get(w, -1) for w in weights.tolist()]
                biases = np.flatnonzero(at_parameters == 1)
                places[j, -1] = biases[0] if len(biases) == 1 else -1
            found.append(places)
        return found

    def _check_places(self, x: Array) -> list[bool]:
        """Whether each layer's weights and biases give its sums, and serve nowhere else."""
        try:
            neurons, sums = self.follow(x)
        except ValueError:  # it branched another way
            return [False] * len(self._places)
        uses = np.bincount(np.hstack([places.ravel() for places in self._places]) + 1)
        uses[0] = 0  # of the place −1
        sources = [x, *(entries(layer, 1) for layer in neurons)]
        return [
            bool(uses[places + 1].max() <= 1)
            and entries(a, 1).size == len(b)
            and np.allclose(entries(a, 1), h @ W.T + np.nan_to_num(b), 1e-5, 1e-7)
            for (W, b, _), places, h, a in zip(
                self.layers(), self._places, sources, sums, strict=False
            )
        ]


def _trace(model: nn.Module, way: Way, X: Array) -> Trace:
    began = next_serial()
    with recording():
        x = way(X)
        result = model(x)
        outputs = list(result) if isinstance(result, list | tuple) else [result]
        outputs = [each if isinstance(each, Node) else Tensor(asarray(each)) for each in outputs]
    inputs = x if isinstance(x, list) else [x]
    depth: dict[Node, int] = dict.fromkeys(inputs, 0)
    layers: dict[int, list[Node]] = {}
    ends = {_source(node) for node in outputs}
    learned: set[Node] = set()  # unlike a fixed feature such as sin(x), these depend on a weight
    for node in graph_order(*outputs, keep=lambda node: node.serial > began):
        operands = [each for each in node.inputs if isinstance(each, Node)]
        if any(each.serial < began or each in learned for each in operands):
            learned.add(node)
        if before := [depth[each] for each in operands if each in depth]:
            depth[node] = max(before)
            is_activation = node is _source(node) and _activation(node) != "linear"
            if is_activation and node in learned and node not in ends:
                depth[node] += 1
                layers.setdefault(depth[node], []).append(node)
    return Trace(inputs, [layers[k] for k in sorted(layers)], outputs)


def _as_batch(X: Array) -> Tensor:
    return Tensor(X)


def _as_columns(X: Array) -> list[Tensor]:
    return [Tensor(column) for column in X.T]


def _as_sample(X: Array) -> Tensor:
    return Tensor(X[0])


def _source(node: Any) -> Any:
    """The node whose entries these are, if they were only rearranged."""
    while node.op and node.op.name in ("reshape", "identity", "astype", "index", "transpose"):
        node = node.inputs[0]
    return node


def _activation(node: Node) -> str:
    op = _source(node).op
    name = op.name if op and op.name in _ACTIVATIONS else "linear"
    return "relu" if name == "maximum" else name


def _sum_behind(node: Node) -> Node:
    if _activation(node) == "linear":
        return node
    return next(each for each in _source(node).inputs if isinstance(each, Value | Tensor))
