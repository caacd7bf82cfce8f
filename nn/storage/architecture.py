"""A model's parts as plain data, and back. Sizes and number types come from the arrays.

Only the kinds that are listed here are ever built: nothing in a file is imported or run.
"""

from __future__ import annotations

from collections.abc import Mapping
from typing import Any, TypeAlias

import numpy as np

from autograd.operation import Array
from nn import layers
from nn.activations import ACTIVATIONS, as_activation
from nn.layers import LeakyReLU, Linear, Sequential
from nn.module import Module
from nn.neuron import MLP, Layer, Neuron
from nn.perceptron import Circuit, MPNeuron, Perceptron
from nn.storage.contents import ModelFileError
from nn.storage.names import joined, place_of_layer

Description: TypeAlias = dict[str, Any]

CUSTOM = "custom"  # the kind of a part that has code of its own
_WITHOUT_SETTINGS = {
    "Identity": layers.Identity,
    "ReLU": layers.ReLU,
    "Sigmoid": layers.Sigmoid,
    "Softmax": layers.Softmax,
    "Softplus": layers.Softplus,
    "Step": layers.Step,
    "Tanh": layers.Tanh,
}


def describe(part: Any) -> Description:
    """One part, without the parts inside it. A subclass of a built-in one is custom."""
    kind = type(part)
    settings: Description | None = None
    if kind in (Linear, MPNeuron, Perceptron, *_WITHOUT_SETTINGS.values()):
        settings = {}
    elif kind in (Sequential, MLP):
        settings = {"length": len(part.layers)}
    elif kind is Circuit:
        settings = {"length": len(part.hidden)}
    elif kind is LeakyReLU:
        settings = {"slope": float(part.slope)}
    elif kind in (Neuron, Layer):
        neurons = part.neurons if kind is Layer else [part]
        each = [_activation(n.activation) if type(n) is Neuron else None for n in neurons]
        if None not in each:
            same = each.count(each[0]) == len(each)
            settings = {"activations": each[:1] if same else each}
            if kind is Layer:
                settings["softmax"] = bool(part.softmax)
    elif not isinstance(part, Module) and isinstance(name := _activation(part), str):
        return {"kind": "function", "name": name}
    if settings is None:
        return {"kind": CUSTOM, "name": getattr(part, "__name__", kind.__name__)}
    return {"kind": kind.__name__, **settings}


def _activation(given: Any) -> str | Description | None:
    """An activation's name or description. None for a user's function."""
    owner = getattr(given, "__self__", given)
    if type(owner) is LeakyReLU:
        return describe(owner)
    if isinstance(given, str):
        return given
    known = [name for name, function in ACTIVATIONS.items() if function is given]
    return "tanh" if given is np.tanh else known[0] if known else None


def build(parts: Mapping[str, Description], arrays: Mapping[str, Array]) -> Module:
    """A model with these parts, and with room for these arrays."""
    for path, part in parts.items():
        if part["kind"] == CUSTOM:
            where = f" at {path!r}" if path else ""
            raise ModelFileError(
                f"the model has code of its own ({part['name']}{where}), which a file does not "
                "hold. Make such a model, and fill it: nn.load(path, into=model)."
            )
    built: dict[str, Any] = {}
    for path in sorted(parts, key=len, reverse=True):  # the inner parts first
        built[path] = _build_part(path, parts[path], arrays, built)
    if not isinstance(model := built[""], Module):
        raise TypeError("the model is no module")
    return model


def _build_part(
    path: str, part: Description, arrays: Mapping[str, Array], built: dict[str, Any]
) -> Any:
    kind = part["kind"]
    if kind in _WITHOUT_SETTINGS:
        return _WITHOUT_SETTINGS[kind]()
    if kind == "LeakyReLU":
        return LeakyReLU(part["slope"])
    if kind == "function":
        return ACTIVATIONS[part["name"]]
    if kind in ("Sequential", "MLP"):
        sequential = kind == "Sequential"
        chain = Sequential() if sequential else MLP(1, 1, seed=0)
        chain.layers = [
            built.pop(place_of_layer(path, k, sequential)) for k in range(part["length"])
        ]
        return chain
    if kind == "Circuit":
        hidden = [built.pop(joined(path, f"hidden.{k}")) for k in range(part["length"])]
        return Circuit(hidden, built.pop(joined(path, "output")))
    if kind not in ("Linear", "Neuron", "Layer", "MPNeuron", "Perceptron"):
        raise ModelFileError(f"this chalkgrad has no {kind!r:.40}. Upgrade chalkgrad.")
    return _build_layer(part, arrays[joined(path, "weight")])


def _build_layer(part: Description, weight: Array) -> Module:
    kind = part["kind"]
    if kind in ("MPNeuron", "Perceptron"):
        return MPNeuron(np.zeros(weight.shape)) if kind == "MPNeuron" else Perceptron(len(weight))
    nout, nin = weight.shape
    if kind == "Linear":
        return Linear(nin, nout, dtype=weight.dtype, seed=0)
    activations = [
        as_activation(g if isinstance(g, str) else LeakyReLU(g["slope"]))
        for g in part["activations"]
    ]
    if kind == "Neuron":
        return Neuron(nin, activation=activations[0], seed=0)
    layer = Layer(nin, nout, seed=0)
    layer.softmax = bool(part["softmax"])
    each = activations * nout if len(activations) == 1 else activations
    for neuron, activation in zip(layer.neurons, each, strict=True):
        neuron.activation = activation
    return layer


def check_same(saved: Mapping[str, Description], parts: Mapping[str, Any]) -> None:
    """Built-in parts must be as they were saved: tanh's weights are of no use to a relu."""
    for path, theirs in saved.items():
        if path in parts:
            ours = describe(parts[path])
            if CUSTOM not in (ours["kind"], theirs["kind"]) and ours != theirs:
                raise ModelFileError(
                    f"{f'at {path!r} ' if path else ''}it has {_shown(theirs)}, but the model has "
                    f"{_shown(ours)}. Make the model as it was saved."
                )


def _shown(part: Description) -> str:
    settings = ", ".join(f"{name}={value!r}" for name, value in part.items() if name != "kind")
    return f"{part['kind']}({settings:.200})"
