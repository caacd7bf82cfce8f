"""Threshold units: the McCulloch-Pitts neuron, logic gates, and the perceptron's learning rule."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike

from autograd import (
    Group,
    Node,
    Value,
    asarray,
    data_of,
    is_tracing,
    no_grad,
    step,
    transpose,
    weighted_sum,
)
from autograd.operation import Array
from nn.checks import Seed, as_finite, as_samples, check_two_classes, count, generator, number
from nn.module import Module, subscript
from nn.neuron import MLP

MOST_UPDATES = 100_000  # a perceptron keeps no more than these, and fewer if it is wide
_MOST_KEPT_NUMBERS = 4_000_000
_ROWS_AT_ONCE = 64

# On a blackboard 0.1 + 0.7 reaches 0.8, but in binary it falls short in the last digit, and a
# threshold turns that into another answer. So sums here count to this many digits only.
_DIGITS = 14
_SLACK = 10.0**-_DIGITS


class MPNeuron(Module):
    """Gives 1 when Σ wᵢxᵢ reaches the threshold θ, and otherwise 0.

    >>> MPNeuron([1, 1], threshold=2)([1, 1])
    1
    """

    batched = True
    labels = (0, 1)  # what it gives below the threshold, and from there on

    def __init__(self, weights: ArrayLike, threshold: float = 0.0) -> None:
        numbers = as_finite("weights", weights)
        if numbers.ndim != 1 or not numbers.size:
            raise ValueError(f"Give one weight for each input, not shape {numbers.shape}.")
        self.w = [Value(w, f"w{subscript(i)}") for i, w in enumerate(numbers.tolist(), 1)]
        self.theta = Value(threshold, "θ")
        group = Group("neuron", "neuron")
        for p in self.parameters():
            p.group = group

    @property
    def weights(self) -> Array:
        return np.array([w.data for w in self.w])

    @property
    def threshold(self) -> float:
        return self.theta.data

    def forward(self, x: Any) -> Any:
        """An integer for a sample and an array for rows. Nodes give a node, which can be drawn."""
        numbers = asarray(x)
        if (numbers.shape[-1:] or (1,)) != (len(self.w),):
            raise ValueError(
                f"This {type(self).__name__} takes {len(self.w)} input(s), but got "
                f"{(1, *numbers.shape)[-1]} (shape {numbers.shape})."
            )
        low, high = self.labels
        if not isinstance(numbers, Node):
            fires = _fires(_with_minus_one(as_finite("the input", numbers)), _with_threshold(self))
            return np.where(fires, high, low) if fires.ndim else high if fires else low
        inputs = x if isinstance(x, list | tuple) else transpose(numbers) if numbers.shape else [x]
        excess = weighted_sum(self.w, inputs) - self.theta
        with no_grad():
            slack = _SLACK * weighted_sum(map(abs, self.w), map(abs, inputs), abs(self.theta))
        if is_tracing() or np.any((excess < 0) & (excess + slack >= 0)):
            excess = excess + slack  # only where it matters, so that pictures stay plain
        output = step(excess)
        return output if low == 0 else 2 * output - 1

    def predict(self, X: Any) -> Array:
        X = np.asarray(data_of(asarray(X)))
        return np.asarray(self(X[:, None] if X.ndim == len(self.w) == 1 else X))

    def biases(self) -> list[Any]:
        return [self.theta]

    def as_mlp(self) -> MLP:
        """A copy as a network of step neurons, whose outputs are 0 and 1."""
        return _as_mlp([[self]])

    def __repr__(self) -> str:
        return f"MPNeuron({self.weights.tolist()}, threshold={self.threshold})"


class Circuit(Module):
    """A hidden layer of threshold units, whose outputs go to one more.

    >>> [Circuit([OR, NAND], AND)(x) for x in ([0, 0], [0, 1], [1, 0], [1, 1])]
    [0, 1, 1, 0]
    """

    batched = True

    def __init__(self, hidden: Sequence[MPNeuron], output: MPNeuron) -> None:
        if len(hidden) != len(output.w):
            raise ValueError(
                f"The output unit takes {len(output.w)} inputs, but {len(hidden)} units feed it."
            )
        # Its own copies, so that training a circuit cannot change what AND means.
        *self.hidden, self.output = [MPNeuron(u.weights, u.threshold) for u in (*hidden, output)]

    def forward(self, x: Any) -> Any:
        signals = [unit(x) for unit in self.hidden]
        return self.output(asarray(signals).T if np.ndim(data_of(signals[0])) else signals)

    def predict(self, X: Any) -> Array:
        return self.output.predict(np.stack([unit.predict(X) for unit in self.hidden], -1))

    def as_mlp(self) -> MLP:
        """A copy as a network of step neurons."""
        return _as_mlp([self.hidden, [self.output]])

    def __repr__(self) -> str:
        return f"Circuit({self.hidden}, {self.output})"


class Update(NamedTuple):
    """One use of the learning rule: the row that was wrong, and the weights afterwards."""

    epoch: int
    row: int
    weights: Array
    threshold: float


class Perceptron(MPNeuron):
    """A threshold unit that learns: wᵢ ← wᵢ + lr (y − ŷ) xᵢ, with θ as the weight of an input −1.

    >>> X = [[0, 0], [0, 1], [1, 0], [1, 1]]
    >>> Perceptron(2).fit(X, [1, 1, 1, 0]).converged, Perceptron(2).fit(X, [0, 1, 1, 0]).converged
    (True, False)
    """

    def __init__(
        self, nin: int, lr: float = 0.1, *, weights: ArrayLike | None = None, threshold: float = 0.0
    ) -> None:
        zeros = np.zeros(count("nin", nin))
        super().__init__(zeros if weights is None else weights, threshold)
        if len(self.w) != nin:
            raise ValueError(f"There are {nin} inputs, but {len(self.w)} weights.")
        self.lr = number("lr", lr)
        self._begin_record()

    def _begin_record(self) -> None:
        self.converged = False  # whether the last `fit` ended with every row right
        self.mistakes: list[int] = []  # how many each epoch made
        self.start = Update(0, -1, self.weights, self.threshold)
        self.updates: list[Update] = []

    def fit(
        self, X: Any, y: Any, epochs: int = 1000, *, shuffle: bool = False, seed: Seed = None
    ) -> Self:
        """Apply the rule row by row, until an epoch has no mistake. Labels are 0/1 or ±1.

        It gives up after `epochs`, or as soon as the weights go round in a circle, as on XOR.
        """
        X, y = as_samples(X, y)
        if y.size != len(y):
            raise ValueError(f"A perceptron needs one label for each row, not shape {y.shape}.")
        check_two_classes("y", y)
        self(X[:1])  # checks the width
        epochs, rng = count("epochs", epochs), generator(seed) if shuffle else None
        if (y != 1).any():
            self.labels = (int(y.min()), 1)
        X, positive = _with_minus_one(X), y.ravel() == 1
        self._begin_record()
        visited = set()
        for epoch in range(epochs):
            order = np.arange(len(X)) if rng is None else rng.permutation(len(X))
            self.mistakes.append(self._epoch(epoch, X[order], positive[order], order))
            place = (self.weights.tobytes(), self.threshold)
            if self.mistakes[-1] == 0 or (rng is None and place in visited):
                break
            visited.add(place)
        self.converged = np.array_equal(_fires(X, _with_threshold(self)), positive)
        return self

    def _epoch(self, epoch: int, X: Array, positive: Array, rows: Array) -> int:
        w, (low, high) = _with_threshold(self), self.labels
        room = min(MOST_UPDATES, _MOST_KEPT_NUMBERS // len(self.w))
        mistakes = k = 0
        while k < len(X):
            # A right answer changes nothing, so look ahead for the next wrong one.
            ahead = slice(k, k + _ROWS_AT_ONCE)
            wrong = _fires(X[ahead], w) != positive[ahead]
            first = int(wrong.argmax())
            if not wrong[first]:
                k += _ROWS_AT_ONCE
                continue
            k += first
            error = high - low if positive[k] else low - high  # y − ŷ
            w = _decimal_sum(w, self.lr * error * X[k])
            if len(self.updates) < room:
                self.updates.append(Update(epoch, int(rows[k]), w[:-1], float(w[-1])))
            mistakes, k = mistakes + 1, k + 1
        for p, learned in zip([*self.w, self.theta], w, strict=True):
            p.data = learned
        return mistakes

    def __repr__(self) -> str:
        verdict = "converged" if self.converged else "did not converge"
        state = f"{verdict} in {len(self.mistakes)} epoch(s)" if self.mistakes else "not trained"
        return (
            f"Perceptron({self.weights.round(6).tolist()}, threshold={self.threshold:g}): {state}"
        )


def _with_minus_one(X: Array) -> Array:
    """The inputs and then −1, whose weight is the threshold."""
    extended = np.full((*X.shape[:-1], (1, *X.shape)[-1] + 1), -1.0)
    extended[..., :-1] = X
    return extended


def _with_threshold(unit: MPNeuron) -> Array:
    return np.array([p.data for p in (*unit.w, unit.theta)])


def _fires(X: Array, w: Array) -> Array:
    """Whether Σ wᵢxᵢ − θ reaches 0, or misses it by rounding alone."""
    fires: Array = X.dot(w) + np.abs(X).dot(_SLACK * np.abs(w)) >= 0
    return fires


def _decimal_sum(a: Array, b: Array) -> Array:
    """a + b, rounded so that 0.1 + 0.2 is 0.3, and errors do not build up from step to step."""
    size = np.maximum(np.abs(a) + np.abs(b), 1e-290)
    scale = 10.0 ** (_DIGITS - np.ceil(np.log10(size)))
    total: Array = np.rint((a + b) * scale) / scale + 0.0  # adding 0 turns −0 into 0
    return total


def _reachable_threshold(unit: MPNeuron) -> float:
    """The threshold for a step neuron, which has no slack of its own: a hair lower, if need be."""
    w = _with_threshold(unit)
    exact_in_binary = not np.any(w * 1024 % 1)
    if exact_in_binary or unit.threshold == 0:
        return unit.threshold
    return unit.threshold - _SLACK * float(np.abs(w).sum())


def _as_mlp(layers: Sequence[Sequence[MPNeuron]]) -> MLP:
    return MLP.from_weights(
        [[unit.weights for unit in layer] for layer in layers],
        thresholds=[list(map(_reachable_threshold, layer)) for layer in layers],
        activation="step",
        output="step",
    )


AND = MPNeuron(np.array([1, 1]), threshold=2)
OR = MPNeuron(np.array([1, 1]), threshold=0.5)
NOT = MPNeuron(np.array([-0.6, 0]), threshold=-0.5)  # of x₁; the second input is ignored
NAND = MPNeuron(np.array([-1, -1]), threshold=-1.5)
XOR = Circuit([OR, NAND], AND)
