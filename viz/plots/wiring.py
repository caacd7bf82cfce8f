"""A network as plain numbers: the weights, biases and activation of each layer."""

from __future__ import annotations

from typing import Any, NamedTuple

import numpy as np

import nn
from autograd.operation import Array
from nn.activations import name_of
from nn.functional import blocks_of
from nn.module import Affine
from nn.weights import parameters_of


class Layer(NamedTuple):
    """In a user's own code, a weight or a bias is nan if no one parameter plays that part."""

    weights: Array  # (outputs, inputs)
    biases: Array
    activation: str


def stages_of(model: Any) -> list[list[Any]]:
    """Each built-in layer, with the activations that follow it. Empty for any other model."""
    if isinstance(model, nn.MPNeuron | nn.Circuit):
        model = model.as_mlp()
    stages = model.stages() if isinstance(model, nn.Module) else None
    groups: list[list[Any]] = []
    for stage in stages if stages and isinstance(stages[0], Affine) else ():
        if isinstance(stage, Affine):
            groups.append([])
        groups[-1].append(stage)
    return groups


def layers_of(model: Any) -> list[Layer]:
    """Empty if the model is not a chain of built-in layers."""
    layers = []
    for stages in stages_of(model):
        weights, biases = (np.array(block.data, float) for block in blocks_of(stages[0]))
        names = [
            "leaky_relu" if isinstance(stage, nn.LeakyReLU) else name_of(stage.activation)
            for stage in stages
            if hasattr(stage, "activation")
        ]
        activation = ", ".join(name for name in names if name != "linear") or "linear"
        layers.append(Layer(weights, biases, activation))
    return layers


def weight_names(model: nn.Module) -> list[str]:
    """A name for each entry of `get_weights`."""
    attributes = {p: name for name, p in model.named_parameters().items()}
    return [
        (p.label or attributes.get(p, f"p{number}")) + (str(list(place)) if place else "")
        for number, p in enumerate(parameters_of(model), 1)
        for place in np.ndindex(p.shape)
    ]
