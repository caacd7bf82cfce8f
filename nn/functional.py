"""A model as a function of its weights, which are a few arrays.

Built-in layers take any weights as arguments. Code that a user wrote reads the model's own
parameters instead, so the weights are put into those, or, in a trace, take their place afterwards.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from typing import Any, TypeAlias

import numpy as np

from autograd import (
    Node,
    Tensor,
    asarray,
    data_of,
    graph_order,
    is_tracing,
    next_serial,
    no_grad,
    value_and_grad,
)
from autograd.arrays.shapes import STACK
from autograd.mode import recording
from autograd.operation import Array
from autograd.tensor import constant_tensor
from nn.batches import batch_function, runs_row_by_row
from nn.layers import Linear
from nn.module import Affine, Module, Stage
from nn.neuron import Layer, Neuron
from nn.weights import Packing, Values, parameters_of

Weights: TypeAlias = Sequence[Any]  # an array for each block of a Packing; in a trace, a Tensor
Score: TypeAlias = Callable[[Tensor], Any]  # turns a batch's outputs into a loss


class BuiltIn:
    """A chain of built-in layers. The model's own parameters are neither read nor changed."""

    is_row_by_row = False

    def __init__(self, stages: list[Stage], packing: Packing) -> None:
        self.stages, self.packing = stages, packing

    def outputs(self, weights: Weights, X: Any) -> Tensor:
        """The outputs for the rows of X."""
        h: Tensor = _as_tensor(X)
        rest = map(_as_tensor, weights)
        for stage in self.stages:
            affine = isinstance(stage, Affine)
            h = stage.apply(h, next(rest), next(rest)) if affine else stage.apply(h)
        return h

    def loss(self, weights: Weights, X: Any, score: Score) -> Any:
        """`score` of the outputs."""
        return score(self.outputs(weights, X))

    def loss_and_gradients(self, weights: Weights, X: Any, score: Score) -> tuple[Any, Weights]:
        """The loss, and its gradient at each array of weights."""
        if is_tracing():
            return value_and_grad(self.loss)(weights, X, score)
        # The same, without its copies and containers, which cost as much as a small network does.
        leaves = list(map(constant_tensor, weights))
        for leaf in leaves:
            leaf.requires_grad = True
        return _backward(self.loss(leaves, X, score)), [leaf.grad for leaf in leaves]


class OwnCode:
    """Any model. Outside a trace, each call leaves its weights in the model."""

    def __init__(self, model: Module, packing: Packing, X: Array) -> None:
        self.run, self.packing = batch_function(model, X), packing
        self.is_row_by_row = runs_row_by_row(self.run)

    def outputs(self, weights: Weights, X: Any) -> Tensor:
        if not is_tracing():
            self.packing.write(weights)
        outputs = self.run(X)
        return outputs if isinstance(outputs, Tensor) else constant_tensor(outputs.astype(float))

    def loss(self, weights: Weights, X: Any, score: Score) -> Any:
        began = next_serial()
        loss = score(self.outputs(weights, X))
        return _substituted(loss, began, self.packing, weights) if is_tracing() else loss

    def loss_and_gradients(self, weights: Weights, X: Any, score: Score) -> tuple[Any, Weights]:
        if is_tracing():
            return value_and_grad(self.loss)(weights, X, score)
        self._zero_grad()
        loss = _backward(self.loss(weights, X, score))
        gradients = self.packing.grads()
        self._zero_grad()
        return loss, gradients

    def _zero_grad(self) -> None:
        for p in self.packing.parameters:
            p.zero_grad()


def _backward(loss: Any) -> float:
    """Run the backward pass, and give the loss as a number."""
    if not loss.requires_grad:
        raise ValueError(
            "The loss does not depend on the model's parameters through the graph, so there is no "
            "gradient. Avoid no_grad, .data, .item() and detach(), or search with nn.anneal."
        )
    loss.backward()
    return float(data_of(loss))


def as_function(model: Module, X: Array, own_code: bool = False) -> BuiltIn | OwnCode:
    """The model as a function of weights, on rows like those of X."""
    parameters = parameters_of(model)
    if not parameters:
        raise ValueError(
            f"This {type(model).__name__} has no parameters. Keep Values, Tensors or modules in "
            "its attributes, or list them in a parameters() method."
        )
    stages = model.stages()
    layers = [layer for layer in stages or _layers_in(model) if isinstance(layer, Affine)]
    listed = [p for layer in layers for p in layer.parameters()]
    # A parameter that is used twice, or that the model does not list, fits no layer's matrix.
    separate = len(set(parameters).intersection(listed)) == len(listed)
    blocks = [block for layer in layers for block in blocks_of(layer)] if separate else []
    packing = Packing(parameters, blocks)
    if stages is not None and len(packing.blocks) == len(blocks) and not own_code:
        return BuiltIn(stages, packing)
    return OwnCode(model, packing, X)


def _as_tensor(x: Any) -> Tensor:
    """An operation copies a plain array, lest it change. Ours never do."""
    return x if isinstance(x, Tensor) else constant_tensor(x)


def _layers_in(model: Module) -> list[Any]:
    members = model.members(stop=lambda module: isinstance(module, Affine))
    return [part for _, part in members if isinstance(part, Affine) and part.stages()]


def blocks_of(layer: Affine) -> list[Tensor | Values]:
    """A layer's matrix of weights, and its vector of biases."""
    if isinstance(layer, Linear):
        return [layer.weight, layer.bias]
    assert isinstance(layer, Layer | Neuron)
    neurons = layer.neurons if isinstance(layer, Layer) else [layer]
    weights = Values([w for neuron in neurons for w in neuron.w], layer.shape)
    return [weights, Values([neuron.b for neuron in neurons], (layer.nout,))]


def _substituted(root: Node, began: int, packing: Packing, weights: Weights) -> Any:
    """Run the traced operations behind `root` again, with the weights for the parameters."""
    new: dict[Node, Any] = {}
    entries: dict[Node, tuple[Any, tuple[int, ...]]] = {}
    whole: dict[tuple[int, ...], Any] = {}
    for block, weight in zip(packing.blocks, map(asarray, weights), strict=True):
        if isinstance(block, Tensor):
            new[block] = weight
        else:
            whole[tuple(map(id, block.values))] = weight
            for value, place in zip(block.values, np.ndindex(block.shape), strict=True):
                entries[value] = weight, place

    def replaced(x: Any) -> Any:
        if isinstance(x, Node) and x in entries:
            weight, place = entries.pop(x)
            new[x] = weight[place]
        return new.get(x, x) if isinstance(x, Node) else x

    for node in graph_order(root, keep=lambda node: node.serial > began):
        if node.op is None:
            continue
        with recording() if node.requires_grad else no_grad():
            if node.op is STACK and (key := tuple(map(id, node.inputs))) in whole:
                new[node] = whole[key].reshape(-1)  # a layer was only rebuilding its matrix
            else:
                new[node] = node.op(*map(replaced, node.inputs), **node.params)
    return replaced(root)
