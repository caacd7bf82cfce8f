"""Networks whose weights are `Tensor`s: `Linear`, the activations as modules, and `Sequential`."""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

import numpy as np
from numpy.typing import DTypeLike

from autograd import Group, Node, Tensor, Value, asarray, leaky_relu
from nn.activations import ActivationLike, activate, activate_each, initial_weights
from nn.checks import Seed, count, generator
from nn.module import Affine, Chain, Module, Stage, superscript


class Linear(Affine):
    """x @ weightᵀ + bias, where `weight` is (nout, nin). Plain inputs take the weights' type.

    >>> Linear(3, 2)(np.ones((5, 3))).shape
    (5, 2)
    """

    def __init__(
        self, nin: int, nout: int, *, dtype: DTypeLike = np.float64, seed: Seed = None
    ) -> None:
        self.weight = Tensor(np.zeros((count("nout", nout), count("nin", nin))), dtype=dtype)
        self.bias = Tensor(np.zeros(nout), dtype=dtype)
        self.initialize(seed)
        self.renumber(None)

    @property
    def shape(self) -> tuple[int, int]:
        nout, nin = self.weight.shape
        return nout, nin

    def forward(self, x: Any) -> Tensor:
        if type(x) is not Tensor:
            x = asarray(x)
            if not isinstance(x, Node):
                x = x.astype(self.weight.dtype, copy=False)
            if not x.shape:
                x = asarray([x])
        output: Tensor = self.apply(x, self.weight, self.bias)
        return output

    def parameters(self) -> list[Tensor]:
        return [self.weight, self.bias]

    def initialize(self, seed: Seed = None) -> None:
        self.weight.data = initial_weights(self.nin, self.nout, "linear", generator(seed))
        self.bias.data = np.zeros(self.nout)

    def renumber(self, number: int | None) -> None:
        self.number = number
        group = Group("layer", "layer" if number is None else f"layer {number}")
        self.weight.label, self.weight.group = f"W{superscript(number)}", group
        self.bias.label, self.bias.group = f"b{superscript(number)}", group

    def __repr__(self) -> str:
        dtype = "" if self.weight.dtype == np.float64 else f", dtype={self.weight.dtype}"
        return f"Linear({self.nin}, {self.nout}{dtype})"


class Activation(Stage):
    """An activation function as a module, for `Sequential`."""

    activation: ActivationLike

    def forward(self, x: Any) -> Any:
        if type(x) is list and all(type(entry) is Value for entry in x):
            return activate_each(self.activation, x)
        return activate(self.activation, x)

    def apply(self, x: Any, *weights: Any) -> Any:
        return activate(self.activation, x)

    def parameters(self) -> list[Any]:
        return []

    def __repr__(self) -> str:
        return f"{type(self).__name__}()"


class Identity(Activation):
    """a itself: the linear activation."""

    activation = "linear"


class Step(Activation):
    """1 where a ≥ 0, and 0 elsewhere. Its gradient is 0, so train it by `anneal` or `evolve`."""

    activation = "step"


class Sigmoid(Activation):
    """1 / (1 + e⁻ᵃ)."""

    activation = "sigmoid"


class Tanh(Activation):
    """(eᵃ − e⁻ᵃ) / (eᵃ + e⁻ᵃ)."""

    activation = "tanh"


class ReLU(Activation):
    """max(0, a)."""

    activation = "relu"


class Softplus(Activation):
    """log(1 + eᵃ)."""

    activation = "softplus"


class Softmax(Activation):
    """exp(aₖ) / Σ exp(aᵢ), over each row."""

    activation = "softmax"


class LeakyReLU(Activation):
    """a where it is positive, and slope · a elsewhere."""

    def __init__(self, slope: float = 0.01) -> None:
        self.slope = float(slope)

    def activation(self, a: Any) -> Any:
        return leaky_relu(a, self.slope)

    def __repr__(self) -> str:
        return f"LeakyReLU({self.slope})"


class Sequential(Chain):
    """Modules or functions, applied one after another.

    >>> Sequential(Linear(2, 8), Tanh(), Linear(8, 1))
    Sequential(Linear(2, 8), Tanh(), Linear(8, 1))
    """

    def __init__(self, *layers: Any) -> None:
        if len(layers) == 1 and isinstance(layers[0], list | tuple):
            layers = tuple(layers[0])
        for k, layer in enumerate(layers):
            if isinstance(layer, type):
                raise TypeError(f"Layer {k} is a class. Make one of it: {layer.__name__}(...).")
            if not callable(layer):
                raise TypeError(f"Layer {k} must be a module or a function, not {layer!r:.60}.")
        self.layers = list(layers)

    def parameters(self) -> list[Any]:
        if type(self) is not Sequential:
            return super().parameters()  # a subclass may keep more of them
        modules = [layer for layer in self.layers if isinstance(layer, Module)]
        return list(dict.fromkeys([p for module in modules for p in module.parameters()]))

    def __getitem__(self, position: int | slice) -> Any:
        chosen = self.layers[position]
        return Sequential(*chosen) if isinstance(position, slice) else chosen

    def __len__(self) -> int:
        return len(self.layers)

    def __iter__(self) -> Iterator[Any]:
        return iter(self.layers)

    def __repr__(self) -> str:
        return f"Sequential({', '.join(map(repr, self.layers))})"
