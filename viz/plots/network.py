"""`network`: neurons and their connections, with one sample flowing forward and back."""

from __future__ import annotations

from contextlib import suppress
from typing import Any, Literal

import numpy as np

import nn
from autograd.operation import Function
from nn.checks import as_finite, count, number, unknown
from nn.weights import parameters_of
from viz.plots.anatomy import Anatomy, BuiltIn
from viz.plots.diagram import Diagram
from viz.plots.figure import Drawn, drawing, result
from viz.plots.notation import Gates, Lecture, Textbook
from viz.plots.signals import signals
from viz.plots.traced import Traced, anatomy_of
from viz.plots.wiring import stages_of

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

    x: one sample. Each neuron then shows its output. A data frame's row names the inputs.
    target: the sample's target, or its class. Each neuron then shows its error term δ = ∂E/∂a.
    loss: E. By default the squared error; for a softmax, or logits and a class, the cross-entropy.
    lr: also show the change that one step of gradient descent would make to each weight.
    notation: "textbook" has vᵢₕ, γₕ, wₕⱼ and θⱼ, and the error terms gⱼ and eₕ, which are −δ.
    max_neurons: a wider layer has its middle left out.

    >>> network(nn.XOR, [1, 0]).save("xor.png").name
    'xor.png'
    """
    anatomy = _anatomy(model, x)
    layers = anatomy.layers()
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

    flow = None if x is None else signals(anatomy, x, target, loss)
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
    if lr is not None and not all(anatomy.is_plain):
        raise ValueError(
            f"This {type(model).__name__} is more than a chain of layers, so a weight may act in "
            "more places than its line. Leave lr out, or use viz.backprop(loss, lr=lr)."
        )
    names.inputs = [name for name in getattr(x, "keys", list)() if isinstance(name, str)]
    rate = None if lr is None else number("lr", lr)
    diagram = Diagram(anatomy, flow, names, rate, max_neurons, count("digits", digits))
    wide, tall = np.array(diagram.size) / max(72, diagram.size[0] / _WIDEST)
    with drawing(ax, (wide + 0.1, tall + 0.1 + 0.32 * (title is not None)), title) as axes:
        diagram.draw(axes)
    return result(ax, axes)


def _anatomy(model: nn.Module, x: Any) -> Anatomy:
    """A user's own code has to be run to be seen, which takes the number of its inputs."""
    parameters, name = parameters_of(model), type(model).__name__
    if stages_of(model):
        return BuiltIn(model)
    if x is not None:
        sample = np.squeeze(as_finite("x", x)).astype(float)
        if sample.ndim > 1:
            raise ValueError(
                f"x must be one sample, such as X[0], but its shape is {sample.shape}."
            )
        anatomy = anatomy_of(model, sample.reshape(1, -1))
        if isinstance(anatomy, Traced):
            return anatomy
        raise TypeError(
            f"Cannot see the neurons of this {name}: it draws random numbers, or cannot take a "
            "Tensor as its input. viz.draw(model(x)) shows its graph."
        )
    # A guess is right if it gives every parameter a place in the picture.
    for inputs in sorted({1, 2, 3, 4, *(side for p in parameters for side in p.shape)}):
        with suppress(Exception):  # the model's own code, refusing so many inputs
            anatomy = anatomy_of(model, np.ones((1, inputs)))
            placed = sum(np.isfinite(np.append(W, b)).sum() for W, b, _ in anatomy.layers())
            if 0 < placed == len(nn.get_weights(model)):
                return anatomy
    raise ValueError(
        f"Cannot tell how many inputs this {name} takes. Give a sample: viz.network(model, X[0])."
    )
