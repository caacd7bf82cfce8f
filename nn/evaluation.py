"""Looking at a model without training it: its loss, its accuracy and what its layers do."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from autograd.operation import Array, Function
from nn.checks import as_numbers
from nn.functional import OwnCode, blocks_of
from nn.module import Affine, Module
from nn.objective import Evaluation, Objective
from nn.weights import Packing


def evaluate(
    model: Module,
    X: Any,
    y: Any,
    *,
    loss: str | Function,
    l2: float = 0.0,
    sample_weight: Any = None,
) -> Evaluation:
    """A model's loss and accuracy on some data, computed as `fit` computes them."""
    objective = Objective(model, X, y, loss, l2, sample_weight)
    return objective.evaluate(objective.packing.read(), objective.data.balanced(), penalty=True)


def loss_function(
    model: Module,
    X: Any,
    y: Any,
    *,
    loss: str | Function,
    l2: float = 0.0,
    sample_weight: Any = None,
) -> Callable[[ArrayLike], float]:
    """The loss as a function of a vector like that from `get_weights`. The model is not changed."""
    objective = Objective(model, X, y, loss, l2, sample_weight)
    value, packing = objective.of_vector(), objective.packing

    def at(weights: ArrayLike) -> float:
        vector = packing.checked(weights)
        before = packing.read() if isinstance(objective.function, OwnCode) else None
        try:
            return value(vector)
        finally:
            if before is not None:
                packing.write(before)

    return at


class LayerActivity(NamedTuple):
    """One layer's pre-activations a = Wx + b and outputs h = g(a), with a column per neuron."""

    a: Array
    h: Array


def layer_activations(model: Module, X: Any) -> list[LayerActivity]:
    """What each layer of a built-in model computes, for the rows of X or for one sample."""
    stages = model.stages()
    if stages is None:
        raise TypeError(
            f"{type(model).__name__} runs code of its own, so its layers cannot be told apart. "
            "Use a Neuron, a Layer, an MLP, or a Sequential of built-in modules."
        )
    h: Any = np.atleast_1d(as_numbers("X", X)).astype(float)
    layers: list[LayerActivity] = []
    for stage in stages:
        if isinstance(stage, Affine):
            weights = Packing(stage.parameters(), blocks_of(stage)).read()
            a = Affine.apply(stage, h, *weights)
            h = stage.apply(h, *weights).reshape(a.shape)
            layers.append(LayerActivity(a, h))
        else:
            h = stage.apply(h)
            layers[-1:] = [layer._replace(h=h) for layer in layers[-1:]]
    return layers
