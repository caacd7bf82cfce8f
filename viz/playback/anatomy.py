"""A model's layers: what each neuron gives for some inputs, and the weights between them."""

from typing import Any, NamedTuple

import numpy as np

import nn
from autograd.operation import Array
from viz.plots.regions import outputs_of
from viz.plots.wiring import layers_of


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
        self._shape = outputs_of(model, X[:1]).shape[1], X.shape[1] + 1

    def respond(self, X: Array) -> Response:
        outputs = outputs_of(self.model, X)
        return Response([], outputs, outputs)

    def weights(self) -> list[Array]:
        """For each layer, a row for each neuron: its weights, then its bias. nan if unknown."""
        return [np.full(self._shape, np.nan)]


class BuiltIn(Anatomy):
    """A chain of built-in layers, or threshold units."""

    def __init__(self, model: nn.Module, X: Array) -> None:
        super().__init__(model, X)
        self.activations = [layer.activation for layer in layers_of(model) or ()]
        self.row_by_row = False

    def respond(self, X: Array) -> Response:
        model: Any = self.model
        *hidden, last = nn.layer_activations(model if model.stages() else model.as_mlp(), X)
        return Response([layer.h for layer in hidden], last.h, last.a)

    def weights(self) -> list[Array]:
        return [np.column_stack(layer[:2]) for layer in layers_of(self.model) or ()]
