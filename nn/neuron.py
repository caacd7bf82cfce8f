"""Networks whose every weight is a `Value`: `Neuron`, `Layer` and `MLP`.

Given one sample they build a graph of Values, which can be drawn neuron by neuron. Given a batch
they stack their weights into matrices and run as Tensors, and gradients still reach each Value.
"""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from itertools import pairwise
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike

from autograd import Group, Tensor, Value, asarray, is_tracing, stack, weighted_sums
from autograd.bulk import label_all, read_all, write_all
from autograd.mode import is_recording
from autograd.reals import is_number
from autograd.tensor import constant_tensor
from nn.activations import (
    ActivationLike,
    activate,
    activate_each,
    as_activation,
    initial_weights,
    name_of,
)
from nn.checks import Seed, as_finite, count, generator
from nn.module import Affine, Chain, Parameter, Stage, subscript, superscript


class Neuron(Affine):
    """h = g(b + Σ wᵢxᵢ). Without an `activation`, g is relu, or linear with `nonlin=False`.

    >>> Neuron(2, activation="sigmoid")
    SigmoidNeuron(2)
    """

    def __init__(
        self,
        nin: int,
        nonlin: bool | str = True,
        *,
        activation: ActivationLike | None = None,
        seed: Seed = None,
    ) -> None:
        self.activation = _chosen(activation, nonlin, outputs=1)
        (weights,) = initial_weights(count("nin", nin), 1, self.activation, generator(seed))
        self.w, self.b = list(map(Value, weights.tolist())), Value(0.0)
        self.renumber(None)

    @property
    def nonlin(self) -> bool:
        return self.activation != "linear"

    @nonlin.setter
    def nonlin(self, nonlin: bool) -> None:
        if nonlin != self.nonlin:
            self.activation = _chosen(None, nonlin, outputs=1)

    @property
    def shape(self) -> tuple[int, int]:
        return 1, len(self.w)

    def forward(self, x: Any) -> Any:
        """One Value for a sample, and a Tensor of shape (n,) for n rows."""
        x = _sample_or_batch(x)
        if type(x) is not list:
            return self.apply(x, *_matrices([self]))
        if len(x) != len(self.w):
            raise self._wrong_width((len(x),))
        return activate_each(self.activation, weighted_sums([self.w], x, [self.b]))[0]

    def apply(self, x: Any, *weights: Any) -> Any:
        return activate(self.activation, super().apply(x, *weights).reshape(x.shape[:-1]))

    def parameters(self) -> list[Value]:
        return [*self.w, self.b]

    def biases(self) -> list[Parameter]:
        return [self.b]

    def initialize(self, seed: Seed = None) -> None:
        _assign([self], initial_weights(self.nin, 1, self.activation, generator(seed)), [0.0])

    def renumber(self, number: int | None) -> None:
        self.number = number
        group = Group("neuron", "neuron" if number is None else f"neuron {number}")
        _label(self, superscript(number), "", group)

    def __repr__(self) -> str:
        name = name_of(self.activation).title().replace("_", "").replace("Relu", "ReLU")
        return f"{name}Neuron({len(self.w)})"


class Layer(Affine):
    """Neurons side by side, on the same inputs. A softmax acts on all of them together."""

    def __init__(
        self,
        nin: int,
        nout: int,
        nonlin: bool | str = True,
        *,
        activation: ActivationLike | None = None,
        seed: Seed = None,
    ) -> None:
        rng = generator(seed)
        activation = _chosen(activation, nonlin, outputs=count("nout", nout))
        self.softmax = activation == "softmax"
        own = "linear" if self.softmax else activation
        self.neurons = [Neuron(nin, activation=own, seed=rng) for _ in range(nout)]
        self.initialize(rng)  # the right size for a weight depends on the whole layer
        self.renumber(None)

    @property
    def activation(self) -> ActivationLike | None:
        """The activation that the neurons share. None if one was changed or replaced."""
        first = getattr(self.neurons[0], "activation", "linear")
        for neuron in self.neurons:
            if type(neuron) is not Neuron or neuron.activation != first:
                return None
        if self.softmax:
            return "softmax" if first == "linear" else None
        return first

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.neurons), len(self.neurons[0].w)

    def forward(self, x: Any) -> Any:
        """For a sample, a list of Values, or a bare Value from one neuron. For rows, a Tensor."""
        x, activation, neurons = _sample_or_batch(x), self.activation, self.neurons
        if activation is None:
            outputs = [neuron(x) for neuron in neurons]
            activation = "softmax" if self.softmax else "linear"
            if type(x) is not list:
                return activate(activation, stack(outputs, -1))
        elif type(x) is not list:
            return self.apply(x, *_matrices(neurons))
        elif len(x) != len(neurons[0].w):
            raise self._wrong_width((len(x),))
        else:
            outputs = weighted_sums([n.w for n in neurons], x, [n.b for n in neurons])
        outputs = activate_each(activation, outputs)
        return outputs[0] if len(outputs) == 1 else outputs

    def apply(self, x: Any, *weights: Any) -> Any:
        activation = "softmax" if self.softmax else self.neurons[0].activation
        return activate(activation, super().apply(x, *weights))

    def parameters(self) -> list[Value]:
        return [p for neuron in self.neurons for p in neuron.parameters()]

    def renumber(self, number: int | None) -> None:
        self.number = number
        layer = Group("layer", "layer" if number is None else f"layer {number}")
        comma = "," if max(self.shape) > 9 else ""  # w₁₁₂ could be read in two ways
        for j, neuron in enumerate(self.neurons, 1):
            group = Group("neuron", f"neuron {j}", parent=layer)
            _label(neuron, superscript(number) + subscript(j), comma, group)

    def initialize(self, seed: Seed = None) -> None:
        weights = initial_weights(self.nin, self.nout, self.activation or "linear", generator(seed))
        _assign(self.neurons, weights, np.zeros(self.nout))

    def _stages(self) -> list[Stage] | None:
        return None if self.activation is None else [self]

    def __repr__(self) -> str:
        kind = "Softmax layer" if self.softmax else "Layer"
        return f"{kind} of [{', '.join(map(str, self.neurons))}]"


class MLP(Chain):
    """A multilayer perceptron, with `nin` inputs and layers of the widths `nouts`.

    `activation` is for the hidden layers, and `output` for the last one.

    >>> len(MLP(3, [4, 1, 2]).parameters())
    25
    """

    layers: list[Layer]

    def __init__(
        self,
        nin: int,
        nouts: Sequence[int] | int,
        activation: ActivationLike = "relu",
        output: ActivationLike = "linear",
        seed: Seed = None,
    ) -> None:
        widths = [nin, *np.atleast_1d(np.array(nouts, dtype=object))]
        if len(widths) < 2:
            raise ValueError("An MLP needs the width of one layer or more, as in MLP(2, [4, 1]).")
        if as_activation(activation) == "softmax":
            raise ValueError('softmax is for the last layer: use output="softmax".')
        rng = generator(seed)
        activations = [activation] * (len(widths) - 2) + [output]
        self.layers = [
            Layer(inputs, outputs, activation=as_activation(g), seed=rng)
            for (inputs, outputs), g in zip(pairwise(widths), activations, strict=True)
        ]

    @classmethod
    def from_weights(
        cls,
        weights: Sequence[ArrayLike],
        biases: Sequence[ArrayLike] | None = None,
        *,
        thresholds: Sequence[ArrayLike] | None = None,
        activation: ActivationLike = "relu",
        output: ActivationLike = "linear",
    ) -> Self:
        """The network with these weights: an (outputs, inputs) matrix for each layer.

        Give a vector of biases for each layer, or of thresholds, which are minus the biases.

        >>> MLP.from_weights([[[1, 1]]], thresholds=[[2]], output="step")([1, 1]).data
        1.0
        """
        if biases is not None and thresholds is not None:
            raise ValueError("Give biases or thresholds, not both: a threshold is minus a bias.")
        matrices = [np.atleast_2d(as_finite(f"weights[{k}]", W)) for k, W in enumerate(weights)]
        if not matrices or any(W.ndim != 2 for W in matrices):
            raise ValueError("weights must be a list with one matrix for each layer.")
        for k, (before, W) in enumerate(pairwise(matrices), 1):
            if W.shape[1] != len(before):
                raise ValueError(
                    f"weights[{k}] has shape {W.shape}, but the layer before has {len(before)} "
                    "outputs. Each matrix is (outputs, inputs), with a row for each neuron."
                )
        name, offsets = ("biases", biases) if thresholds is None else ("thresholds", thresholds)
        offsets = [np.zeros(len(W)) for W in matrices] if offsets is None else offsets
        if len(offsets) != len(matrices):
            raise ValueError(f"There are {len(matrices)} matrices, but {len(offsets)} {name}.")

        model = cls(matrices[0].shape[1], [len(W) for W in matrices], activation, output, seed=0)
        for k, (layer, W) in enumerate(zip(model.layers, matrices, strict=True)):
            b = as_finite(f"{name}[{k}]", offsets[k]).ravel()
            if len(b) != len(W):
                raise ValueError(
                    f"{name}[{k}] has {len(b)} entries, but weights[{k}] has {len(W)} rows. "
                    "Each matrix is (outputs, inputs), with a row for each neuron."
                )
            _assign(layer.neurons, W, b if thresholds is None else 0.0 - b)
        return model

    def __repr__(self) -> str:
        return f"MLP of [{', '.join(map(str, self.layers))}]"


def _chosen(activation: ActivationLike | None, nonlin: bool | str, outputs: int) -> ActivationLike:
    if activation is None:
        activation = nonlin if isinstance(nonlin, str) else "relu" if nonlin else "linear"
    activation = as_activation(activation)
    if activation == "softmax" and outputs == 1:
        raise ValueError("The softmax of one output is always 1. For two classes, use sigmoid.")
    return activation


def _assign(neurons: Sequence[Neuron], weights: ArrayLike, biases: ArrayLike) -> None:
    for neuron, row in zip(neurons, np.column_stack([weights, biases]).tolist(), strict=True):
        write_all([*neuron.w, neuron.b], row)


def _label(neuron: Neuron, place: str, comma: str, group: Group) -> None:
    start = f"w{place}{comma}"
    labels = [start + subscript(i) for i in range(1, len(neuron.w) + 1)]
    label_all([*neuron.w, neuron.b], [*labels, f"b{place}"], group)


def _sample_or_batch(x: Any) -> Any:
    """One sample as a list of numbers and Values. Anything else as an array or a Tensor."""
    if isinstance(x, (list, tuple, Iterator)):
        x = list(x)
        if not x or type(x[0]) is Value or is_number(x[0]):
            return x
    elif isinstance(x, Value) or is_number(x):
        return [x]
    elif isinstance(x, np.ndarray) and x.ndim == 1:
        return x.tolist()
    x = asarray(x)
    return x.ravel().tolist() if x.ndim < 2 and not isinstance(x, Tensor) else x


def _matrices(neurons: Sequence[Neuron]) -> tuple[Tensor, Tensor]:
    """The neurons' weights as the rows of a matrix, and their biases as a vector."""
    weights = _stacked([w for neuron in neurons for w in neuron.w])
    return weights.reshape(len(neurons), -1), _stacked([neuron.b for neuron in neurons])


def _stacked(values: list[Value]) -> Tensor:
    if is_recording() or is_tracing():
        stacked: Tensor = stack(values)
        return stacked
    return constant_tensor(np.array(read_all(values)))
