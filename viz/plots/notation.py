"""What the parts of a network are called: as in the lectures, or as in the textbook."""

from __future__ import annotations

from itertools import product

import numpy as np

import nn
from nn.module import subscript, superscript
from viz.plots.wiring import Layer

_GATES = {
    (0, 0, 0, 1): "AND",
    (0, 1, 1, 1): "OR",
    (1, 1, 1, 0): "NAND",
    (1, 0, 0, 0): "NOR",
    (1, 1, 0, 0): "NOT",
}


class Lecture:
    """a = b + Σ wx, h = g(a) and δ = ∂E/∂a. Column 0 is the input, and neurons count from 0."""

    sign = 1  # of the offsets and the error terms that are shown, against b and ∂E/∂a

    def __init__(self, layers: list[Layer]) -> None:
        self.layers, self.last = layers, len(layers)
        self.inputs: list[str] = []  # the user's names for them, if any

    def neuron(self, column: int, j: int) -> str:
        if column == self.last:
            return "ŷ" + self.index(column, j)
        return ("h" + self.depth(column) if column else "x") + self.index(column, j)

    def index(self, column: int, j: int) -> str:
        alone = column == self.last and len(self.layers[-1].biases) == 1
        return "" if alone else subscript(j + 1)

    def depth(self, column: int) -> str:
        return superscript(column) if self.last > 2 else ""

    def weight(self, column: int, i: int, j: int) -> str:
        """The name of the weight from neuron i of the column before, if it is shown by name."""
        return ""

    def matrix(self, column: int) -> str:
        return "W" + superscript(column if self.last > 1 else None)

    def offset(self, column: int, j: int) -> str:
        return "b"

    def error(self, column: int, j: int) -> str:
        return "δ"

    def error_key(self) -> str:
        return "δ = ∂E/∂a"

    def formulas(self) -> list[str]:
        return []


class Gates(Lecture):
    """Threshold units. One that computes a well-known gate goes by its name."""

    sign = -1

    def __init__(self, layers: list[Layer], named: bool) -> None:
        super().__init__(layers)
        self.named = named

    def neuron(self, column: int, j: int) -> str:
        if self.named and column and self.layers[column - 1].weights.shape[1] == 2:
            weights, biases, _ = self.layers[column - 1]
            answers = nn.MPNeuron(weights[j], -biases[j])(np.array(list(product((0, 1), repeat=2))))
            return _GATES.get(tuple(answers.tolist()), super().neuron(column, j))
        return super().neuron(column, j)

    def offset(self, column: int, j: int) -> str:
        return "θ"

    def error_key(self) -> str:
        return "δ = −∂E/∂a"


class Textbook(Lecture):
    """Thresholds are minus the biases, and gⱼ and eₕ are minus the gradients."""

    sign = -1

    def __init__(self, layers: list[Layer]) -> None:
        if len(layers) > 2:
            raise ValueError(
                f"The textbook's notation has letters for one hidden layer, but this network has "
                f"{len(layers) - 1}. Leave notation out, or draw an MLP(d, [q, l])."
            )
        super().__init__(layers)

    def neuron(self, column: int, j: int) -> str:
        return ("ŷ" if column == self.last else "b" if column else "x") + subscript(j + 1)

    def weight(self, column: int, i: int, j: int) -> str:
        comma = "," if max(i, j) >= 9 else ""
        return self.matrix(column)[0] + subscript(i + 1) + comma + subscript(j + 1)

    def matrix(self, column: int) -> str:
        return "vᵢₕ" if column < self.last else "wₕⱼ" if column > 1 else "wᵢⱼ"

    def offset(self, column: int, j: int) -> str:
        return ("θ" if column == self.last else "γ") + subscript(j + 1)

    def error(self, column: int, j: int) -> str:
        return ("g" if column == self.last else "e") + subscript(j + 1)

    def error_key(self) -> str:
        return "gⱼ = −∂E/∂βⱼ" + ",  eₕ = −∂E/∂αₕ" * (self.last > 1)

    def formulas(self) -> list[str]:
        if self.last == 1:
            return ["βⱼ = Σᵢ wᵢⱼ xᵢ", "ŷⱼ = f(βⱼ − θⱼ)"]
        return ["αₕ = Σᵢ vᵢₕ xᵢ", "bₕ = f(αₕ − γₕ)", "βⱼ = Σₕ wₕⱼ bₕ", "ŷⱼ = f(βⱼ − θⱼ)"]
