"""A model's layers: what each neuron gives for some inputs, and the weights between them."""

from typing import Any, NamedTuple, TypeAlias

import numpy as np

import nn
from autograd import Node, Tensor, data_of, explain
from autograd.operation import Array
from viz.plots.classifier import outputs_of
from viz.plots.wiring import Layer, layers_of, stages_of

Nodes: TypeAlias = list[list[Any]]  # for each layer, the nodes whose entries are its neurons


class Response(NamedTuple):
    """What a model computes, with a row for each input and a column for each neuron."""

    hidden: list[Array]
    outputs: Array
    sums: Array  # the outputs before their activation, where that is known


class Anatomy:
    """A view of a model with the weights that it has at the moment. This one sees only outputs."""

    def __init__(self, model: nn.Module, X: Array) -> None:
        self.model = model
        self.activations = [""]  # of each hidden layer, and then of the output
        self.row_by_row = not model.batched  # whether each row may cost a call of Python code
        # For each layer, whether its sums are just b + Σ wh, with a parameter for each w.
        self.is_plain = [False]
        self._shape = outputs_of(model, X[:1]).shape[1], X.shape[1]

    def respond(self, X: Array) -> Response:
        outputs = outputs_of(self.model, X)
        return Response([], outputs, outputs)

    def layers(self) -> list[Layer]:
        return [Layer(np.full(self._shape, np.nan), np.full(self._shape[0], np.nan), "")]

    def follow(self, x: Array) -> tuple[Nodes, Nodes]:
        """The graph of one row: each layer's neurons, and nodes whose gradient is their ∂E/∂a."""
        outputs = [[Tensor(outputs_of(self.model, x))]]
        return outputs, outputs


class BuiltIn(Anatomy):
    """A chain of built-in layers, or threshold units."""

    def __init__(self, model: nn.Module) -> None:
        layers = layers_of(model)
        for k in range(1, len(layers)):
            given, taken = len(layers[k - 1].weights), layers[k].weights.shape[1]
            if given != taken:
                raise ValueError(f"Layer {k} has {given} outputs, but layer {k + 1} takes {taken}.")
        self.model, self.row_by_row = model, False
        self.activations = [layer.activation for layer in layers]
        self.is_plain = [True] * len(layers)

    def respond(self, X: Array) -> Response:
        model: Any = self.model
        *hidden, last = nn.layer_activations(model if model.stages() else model.as_mlp(), X)
        return Response([layer.h for layer in hidden], last.h, last.a)

    def layers(self) -> list[Layer]:
        return layers_of(self.model)

    def follow(self, x: Array) -> tuple[Nodes, Nodes]:
        neurons: Nodes = []
        biases: Nodes = []  # a = b + Σ wx, so a neuron's ∂E/∂a is also the gradient at its bias
        for layer, (affine, *activations) in zip(self.layers(), stages_of(self.model), strict=True):
            b = Tensor(layer.biases)
            x = affine.apply(x, layer.weights, b).reshape(1, -1)
            for activation in activations:
                x = activation.apply(x)
            neurons.append([x])
            biases.append([b])
        return neurons, biases


def entries(nodes: list[Node], rows: int) -> Array:
    """The nodes' numbers side by side, in so many rows."""
    return np.hstack([np.reshape(data_of(node), (rows, -1)) for node in nodes]).astype(float)


def slopes(result: Any, groups: Nodes, seed: Array | None = None) -> list[Array]:
    """The result's gradient at each group of nodes, as one vector. No `.grad` is touched."""
    terms = explain(result, names={}, seed=seed).terms if result.requires_grad else []
    gradients = {term.node: term.grad for term in terms if term.grad is not None}
    return [
        np.hstack([[], *(np.ravel(gradients.get(node, np.zeros(node.shape))) for node in group)])
        for group in groups
    ]
