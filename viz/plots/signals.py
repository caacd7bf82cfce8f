"""What one sample does to each neuron, on its way forward and on its way back."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any

import numpy as np

from autograd import asarray
from autograd.mode import recording
from autograd.operation import Array, Function
from nn.activations import name_of
from nn.checks import as_finite
from nn.losses import as_loss
from viz.plots.anatomy import Anatomy, entries, slopes
from viz.plots.wiring import Layer


@dataclass
class Signals:
    """One sample's pass through a network."""

    values: list[Array]  # the input, and then each layer's outputs
    target: Array | None = None
    loss: float = np.nan
    loss_name: str = ""
    deltas: list[Array] | None = None  # ∂E/∂a, for each layer


def signals(anatomy: Anatomy, x: Any, target: Any, loss: str | Function | None) -> Signals:
    """Run one sample forward and, given a target, backward. The model's `.grad`s are not used."""
    layers = anatomy.layers()
    sample, inputs = as_finite("x", x).astype(float), layers[0].weights.shape[1]
    if sample.size != inputs or np.squeeze(sample).ndim > 1:
        raise ValueError(
            f"x must be one sample of {inputs} number(s), such as X[0], but its shape is "
            f"{sample.shape}."
        )
    with recording(), np.errstate(all="ignore"):
        neurons, sums = anatomy.follow(sample.reshape(1, -1))
        found = Signals([sample.ravel(), *(entries(layer, 1)[0] for layer in neurons)])
        if target is not None:
            function, found.target = _goal(layers[-1], target, loss)
            found.loss_name = name_of(getattr(function, "func", function))
            error = asarray(function(asarray(neurons[-1]).reshape(1, -1), found.target[None])).sum()
            found.loss, found.deltas = error.item(), slopes(error, sums)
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
