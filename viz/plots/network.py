"""`network`: neurons and their connections, with one sample flowing forward and back."""

from __future__ import annotations

from typing import Any, Literal

import numpy as np

import nn
from autograd.operation import Function
from nn.checks import count, number, unknown
from viz.plots.diagram import Diagram
from viz.plots.figure import Drawn, drawing, result
from viz.plots.notation import Gates, Lecture, Textbook
from viz.plots.wiring import checked_layers, signals

_MOST_LAYERS = 24
_MOST_NEURONS = 64
_WIDEST = 16  # inches


def network(
    model: nn.Module,
    x: Any = None,
    target: Any = None,
    *,
    loss: str | Function | None = None,
    lr: float | None = None,
    notation: Literal["lecture", "textbook"] = "lecture",
    max_neurons: int = 10,
    digits: int = 3,
    title: str | None = None,
    ax: Drawn | None = None,
) -> Drawn:
    """Draw a model's neurons, and its weights as the width and the colour of their connections.

    x: one sample. Each neuron then shows its output.
    target: the sample's target, or its class. Each neuron then shows its error term δ = ∂E/∂a.
    loss: E. By default the squared error; for a softmax, or logits and a class, the cross-entropy.
    lr: also show the change that one step of gradient descent would make to each weight.
    notation: "textbook" has vᵢₕ, γₕ, wₕⱼ and θⱼ, and the error terms gⱼ and eₕ, which are −δ.
    max_neurons: a wider layer has its middle left out.

    >>> network(nn.XOR, [1, 0]).save("xor.png").name
    'xor.png'
    """
    layers = checked_layers(model)
    if len(layers) > _MOST_LAYERS:
        raise ValueError(
            f"{len(layers)} layers are too many to read, and {_MOST_LAYERS} is the most. Draw a "
            "part: viz.network(nn.Sequential(*model.layers[:6]))."
        )
    if count("max_neurons", max_neurons, least=3) > _MOST_NEURONS:
        raise ValueError(f"max_neurons is {_MOST_NEURONS} at most, not {max_neurons}.")
    if notation not in ("lecture", "textbook"):
        raise unknown("notation", notation, ("lecture", "textbook"))
    if target is not None and x is None:
        raise ValueError("A target needs its input: viz.network(model, x, target).")
    if target is None and (lr is not None or loss is not None):
        raise ValueError("loss and lr need a sample and its target: viz.network(model, x, target).")

    flow = None if x is None else signals(layers, x, target, loss)
    names = Textbook(layers) if notation == "textbook" else Lecture(layers)
    if isinstance(model, nn.MPNeuron | nn.Circuit):
        if target is not None:
            raise ValueError(
                "A threshold unit has no gradient, so no error flows back through it. Leave the "
                "target out, or use sigmoid neurons."
            )
        if notation == "lecture":
            names = Gates(layers, named=not isinstance(model, nn.Perceptron))
        if flow:  # a perceptron may answer −1
            flow.values[-1] = np.ravel(model.predict(flow.values[0][None])).astype(float)
    rate = None if lr is None else number("lr", lr)
    diagram = Diagram(layers, flow, names, rate, max_neurons, count("digits", digits))
    wide, tall = np.array(diagram.size) / max(72, diagram.size[0] / _WIDEST)
    with drawing(ax, (wide + 0.1, tall + 0.1 + 0.32 * (title is not None)), title) as axes:
        diagram.draw(axes)
    return result(ax, axes)
