"""A network as plain numbers: its weights, and what one sample does to each neuron."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

import nn
from autograd import asarray, data_of, value_and_grad
from autograd.operation import Array, Function
from nn.activations import name_of
from nn.checks import as_finite
from nn.functional import blocks_of
from nn.losses import as_loss
from nn.module import Affine, Stage
from nn.weights import parameters_of


class Layer(NamedTuple):
    weights: Array  # (outputs, inputs)
    biases: Array
    stages: list[Any]  # the model's own layer, and the activations that follow it

    @property
    def activation(self) -> str:
        names = [
            "leaky_relu" if isinstance(stage, nn.LeakyReLU) else name_of(stage.activation)
            for stage in self.stages
            if hasattr(stage, "activation")
        ]
        return ", ".join(name for name in names if name != "linear") or "linear"


@dataclass
class Signals:
    """One sample's pass through a network."""

    values: list[Array]  # the input, and then each layer's outputs
    target: Array | None = None
    loss: float = np.nan
    loss_name: str = ""
    deltas: list[Array] | None = None  # ∂E/∂a, for each layer


def layers_of(model: Any) -> list[Layer] | None:
    """None if the model is not a chain of built-in layers."""
    if isinstance(model, nn.MPNeuron | nn.Circuit):
        model = model.as_mlp()
    stages: list[Stage] | None = model.stages() if isinstance(model, nn.Module) else None
    if not stages or not isinstance(stages[0], Affine):
        return None
    layers: list[Layer] = []
    for stage in stages:
        if isinstance(stage, Affine):
            weights, biases = (np.array(block.data, float) for block in blocks_of(stage))
            layers.append(Layer(weights, biases, []))
        layers[-1].stages.append(stage)
    return layers


def checked_layers(model: Any) -> list[Layer]:
    """The layers, or an error that says which models can be drawn."""
    parameters_of(model)  # refuses what is no model at all
    layers = layers_of(model)
    if layers is None:
        raise TypeError(
            f"Cannot tell the layers of this {type(model).__name__} apart. Use a Neuron, a Layer, "
            "an MLP, a threshold unit, or a Sequential of built-in modules that starts with a "
            "Linear. For code of your own, viz.draw(model(x)) shows its graph."
        )
    for k in range(1, len(layers)):
        given, taken = len(layers[k - 1].weights), layers[k].weights.shape[1]
        if given != taken:
            raise ValueError(f"Layer {k} has {given} outputs, but layer {k + 1} takes {taken}.")
    return layers


def signals(layers: list[Layer], x: Any, target: Any, loss: str | Function | None) -> Signals:
    """Run one sample forward and, given a target, backward. The model's `.grad`s are not used."""
    sample, inputs = as_finite("x", x).astype(float), layers[0].weights.shape[1]
    if sample.size != inputs or np.squeeze(sample).ndim > 1:
        raise ValueError(
            f"x must be one sample of {inputs} number(s), such as X[0], but its shape is "
            f"{sample.shape}."
        )
    biases = [layer.biases for layer in layers]

    def forward(biases: list[Any]) -> list[Any]:
        values = [sample.reshape(1, -1)]
        for (weights, _, (affine, *activations)), bias in zip(layers, biases, strict=True):
            h = affine.apply(values[-1], weights, bias).reshape(1, -1)
            for activation in activations:
                h = activation.apply(h)
            values.append(h)
        return values

    with np.errstate(all="ignore"):
        found = Signals([np.ravel(data_of(h)) for h in forward(biases)])
        if target is not None:
            function, found.target = _goal(layers[-1], target, loss)
            found.loss_name = name_of(getattr(function, "func", function))
            wanted = found.target.reshape(1, -1)
            # a = b + Σ wx, so a neuron's ∂E/∂a is also the gradient at its bias.
            found.loss, found.deltas = value_and_grad(
                lambda biases: asarray(function(forward(biases)[-1], wanted)).sum()
            )(biases)
    return found


def _goal(last: Layer, target: Any, loss: str | Function | None) -> tuple[Function, Array]:
    """The loss, and a target for each output."""
    wanted, outputs = as_finite("target", target).astype(float).ravel(), len(last.biases)
    is_class = outputs > 1 and wanted.size == 1 and wanted[0] in range(outputs)
    if is_class:
        wanted = np.eye(outputs)[int(wanted[0])]
    if wanted.size != outputs:
        raise ValueError(
            f"target must be {outputs} number(s), one for each output"
            + f", or a class from 0 to {outputs - 1}" * (outputs > 1)
            + f", but it is {target!r:.60}."
        )
    if loss is None:
        picks_one = last.activation == "softmax" or (is_class and last.activation == "linear")
        loss = "cross_entropy" if picks_one else "squared_error"
    return as_loss(loss), wanted
