"""The activation functions by name, and the initial weights that suit each."""

from __future__ import annotations

import math
from operator import methodcaller
from typing import Any, TypeAlias

import numpy as np

import autograd
from autograd.operation import Array, Function
from nn.checks import unknown

# A name from the table, or a function of one node that acts on each entry.
ActivationLike: TypeAlias = str | Function


def _unchanged(a: Any) -> Any:
    return a


ACTIVATIONS: dict[str, Function] = {
    "linear": _unchanged,
    "step": autograd.step,
    "sigmoid": autograd.sigmoid,
    "tanh": autograd.tanh,
    "relu": autograd.relu,
    "leaky_relu": autograd.leaky_relu,
    "softplus": autograd.softplus,
    "softmax": autograd.softmax,
}
_METHODS = {name: methodcaller(name) for name in ACTIVATIONS}


def as_activation(given: ActivationLike | None) -> ActivationLike:
    """A name from the table, however it was spelled, or the user's own function."""
    if isinstance(given, type):
        given = given()  # a class, such as nn.Tanh
    if callable(given):
        named = [name for name, function in ACTIVATIONS.items() if function is given]
        return named[0] if named else getattr(given, "activation", given)
    name = str(given).strip().lower().replace("-", "_")
    name = {"none": "linear", "identity": "linear", "logistic": "sigmoid"}.get(name, name)
    if name not in ACTIVATIONS:
        raise unknown("activation", given, ACTIVATIONS)
    return name


def name_of(activation: ActivationLike) -> str:
    """What to call an activation in a repr or a picture."""
    if isinstance(activation, str):
        return activation
    return str(getattr(activation, "__name__", getattr(activation, "name", activation)))


def activate(activation: ActivationLike, a: Any) -> Any:
    """g(a), for a node or an array."""
    function = ACTIVATIONS[activation] if isinstance(activation, str) else activation
    return function.on(a, (a,)) if type(function) is autograd.Op else function(a)


def activate_each(activation: ActivationLike, sums: list[Any]) -> Any:
    """g(a), for a list of Values."""
    if activation == "linear":
        return sums
    if activation == "softmax":
        return autograd.softmax(sums)
    return list(map(_METHODS[activation] if isinstance(activation, str) else activation, sums))


def initial_weights(
    nin: int, nout: int, activation: ActivationLike, rng: np.random.Generator
) -> Array:
    """A random (nout, nin) matrix that keeps signals at about the same size from layer to layer."""
    variance = 2 / (nin + nout)  # Glorot and Bengio
    if activation in ("relu", "leaky_relu", "softplus"):
        variance = 2 / nin  # He et al.: a rectifier drops half of its input
    elif activation == "sigmoid":
        variance *= 4  # σ(2a) is tanh(a), shifted and halved
    limit = math.sqrt(3 * variance)
    return rng.uniform(-limit, limit, (nout, nin))
