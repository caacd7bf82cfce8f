"""Optimisers. Each is a pure rule, written with operators, so it runs on arrays and on nodes."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

import numpy as np

from autograd import Tensor, Value, sqrt
from autograd.ieee import silent
from autograd.mode import refuse_while_tracing
from autograd.operation import Array
from nn.checks import number
from nn.module import Parameter
from nn.weights import Packing


class State(NamedTuple):
    """What an optimiser remembers."""

    steps: Any  # how many it has taken
    memory: list[tuple[Any, ...]]  # for each array of weights, `slots` arrays of the same shape


class Optimizer:
    """Turns gradients into changes of the parameters. A subclass writes `rule`."""

    def __init__(self, parameters: Iterable[Parameter], lr: float) -> None:
        self.parameters = _checked(parameters)
        self.lr = number("lr", lr)
        self.steps = 0
        self.epochs = 0  # those finished in `fit`, whose shuffling carries on from here
        self._packing = Packing(self.parameters)
        self._memory: list[tuple[Array, ...]] = []

    @property
    def slots(self) -> int:
        """How many numbers the rule remembers for each weight. They start at 0."""
        return 0

    def settings(self) -> tuple[float, ...]:
        """The learning rate, and any other numbers that may change between steps."""
        return (self.lr,)

    def coefficients(self, steps: Any, *settings: Any) -> Sequence[Any]:
        """The numbers that `rule` needs at this step, counted from 1. By default, the settings."""
        return settings

    def rule(self, g: Any, memory: tuple[Any, ...], *coefficients: Any) -> tuple[Any, Any]:
        """The change of one array of weights whose gradient is g, and its new memory."""
        raise NotImplementedError(f"{type(self).__name__} needs a rule(g, memory, lr) method.")

    def changes(
        self, gradients: Sequence[Any], state: State, settings: Sequence[Any]
    ) -> tuple[list[Any], State]:
        """One step as a pure function: what to add to each array of weights, and the new state."""
        steps = state.steps + 1
        coefficients = self.coefficients(steps, *settings)
        traced = isinstance(settings[0], Tensor)
        changes, memory = [], []
        for g, remembered in zip(gradients, state.memory, strict=True):
            narrowed = [_in_type_of(g, c) for c in coefficients] if traced else coefficients
            change, remembered = self.rule(g, remembered, *narrowed)
            changes.append(change)
            memory.append(remembered)
        return changes, State(steps, memory)

    def step(self) -> None:
        """Move each parameter by the rule, given the gradient that it holds."""
        refuse_while_tracing("An optimiser's step()", "Return the new weights instead.")
        silent().run(self._step)

    def _step(self) -> None:
        """`changes`, applied one array at a time, while that array is still in the cache."""
        memory = self._current_memory()
        coefficients = self.coefficients(self.steps + 1, *self.settings())
        for k, block in enumerate(self._packing.blocks):
            change, memory[k] = self.rule(block.grad, memory[k], *coefficients)
            block.update(change)
        self.steps += 1

    def zero_grad(self) -> None:
        """Forget every parameter's gradient."""
        for p in self.parameters:
            p.zero_grad()

    @property
    def memory(self) -> Array:
        """What the rule remembers: a row for each slot, and a column for each weight."""
        rows = [self._packing.join(slot) for slot in zip(*self._current_memory(), strict=True)]
        return np.reshape(rows, (self.slots, self._packing.size))

    @memory.setter
    def memory(self, rows: Array) -> None:
        shape = (self.slots, self._packing.size)
        if np.shape(rows) != shape:
            raise ValueError(f"This optimiser's memory has shape {shape}, not {np.shape(rows)}.")
        self._memory = self._packing.split_rows(rows)

    def _current_memory(self) -> list[tuple[Array, ...]]:
        if not self._memory or len(self._memory[0]) != self.slots:
            self.memory = np.zeros((self.slots, self._packing.size))
        return self._memory


class SGD(Optimizer):
    """Gradient descent: Δw = −lr · g. With momentum μ: v ← μv + g, and Δw = −lr · v.

    >>> w = Value(1.0)
    >>> (w * w).backward()
    >>> SGD([w], lr=0.25).step()
    >>> w.data
    0.5
    """

    def __init__(
        self, parameters: Iterable[Parameter], lr: float = 0.1, momentum: float = 0.0
    ) -> None:
        super().__init__(parameters, lr)
        self.momentum = number("momentum", momentum, below=1)

    @property
    def slots(self) -> int:
        return 1 if self.momentum else 0

    def settings(self) -> tuple[float, ...]:
        return float(self.lr), float(self.momentum)

    def rule(self, g: Any, memory: tuple[Any, ...], *coefficients: Any) -> tuple[Any, Any]:
        lr, momentum = coefficients
        if not memory:
            return -lr * g, ()
        velocity = momentum * memory[0] + g
        return -lr * velocity, (velocity,)

    def __repr__(self) -> str:
        return f"SGD(lr={self.lr}, momentum={self.momentum})"


class Adam(Optimizer):
    """m ← β₁m + (1 − β₁)g and v ← β₂v + (1 − β₂)g². Then Δw = −lr · m̂ / (√v̂ + eps).

    At step t, m̂ = m / (1 − β₁ᵗ) and v̂ = v / (1 − β₂ᵗ), which makes up for starting at 0.
    """

    def __init__(
        self,
        parameters: Iterable[Parameter],
        lr: float = 0.001,
        betas: tuple[float, float] = (0.9, 0.999),
        eps: float = 1e-8,
    ) -> None:
        super().__init__(parameters, lr)
        beta1, beta2 = betas
        self.betas = number("betas[0]", beta1, below=1), number("betas[1]", beta2, below=1)
        self.eps = number("eps", eps)

    @property
    def slots(self) -> int:
        return 2

    def settings(self) -> tuple[float, ...]:
        return float(self.lr), *self.betas, self.eps

    def coefficients(self, steps: Any, *settings: Any) -> Sequence[Any]:
        lr, beta1, beta2, eps = settings
        # Both corrections are folded into two numbers, which saves two passes over the weights.
        root = sqrt(1 - beta2**steps)
        return -lr * root / (1 - beta1**steps), eps * root, beta1, 1 - beta1, beta2, 1 - beta2

    def rule(self, g: Any, memory: tuple[Any, ...], *coefficients: Any) -> tuple[Any, Any]:
        rate, eps, keep_m, take_m, keep_v, take_v = coefficients
        m = keep_m * memory[0] + take_m * g
        v = keep_v * memory[1] + take_v * (g * g)
        return rate * m / (np.sqrt(v) + eps), (m, v)

    def __repr__(self) -> str:
        return f"Adam(lr={self.lr}, betas={self.betas}, eps={self.eps})"


def _in_type_of(g: Any, coefficient: Any) -> Any:
    """Unlike a Python float, a float64 Tensor would widen float32 weights."""
    wide = isinstance(coefficient, Tensor) and coefficient.dtype != g.dtype
    return coefficient.astype(g.dtype) if wide else coefficient


def _checked(parameters: Iterable[Parameter]) -> list[Parameter]:
    if isinstance(parameters, Value | Tensor) or callable(parameters):
        raise TypeError("An optimiser takes a list of parameters: model.parameters(), or [w].")
    listed = list(parameters)
    if not listed:
        raise ValueError("An optimiser needs parameters, but the list is empty.")
    for k, p in enumerate(listed):
        if not isinstance(p, (Value, Tensor)):
            raise TypeError(f"Parameter {k} must be a Value or a Tensor, not {type(p).__name__}.")
        if p.op is not None:
            raise ValueError(
                f"Parameter {k} is the result of {p.op.name}, so it cannot be trained. Do the "
                f"arithmetic on plain numbers, and make a {type(p).__name__} of the result."
            )
    return list(dict.fromkeys(listed))
