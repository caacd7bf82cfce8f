"""One network, 2-3-1 with tanh, in each of the ways that a user might write it."""

import numpy as np

import nn
from autograd import Tensor, Value


class Matrices(nn.Module):
    def __init__(self):
        self.W1, self.b1 = Tensor(np.zeros((3, 2))), Tensor(np.zeros(3))
        self.W2, self.b2 = Tensor(np.zeros((1, 3))), Tensor(np.zeros(1))

    def forward(self, X):
        return np.tanh(X @ self.W1.T + self.b1) @ self.W2.T + self.b2


class OneVector(Matrices):
    def forward(self, x):
        return self.W2 @ np.tanh(self.W1 @ x + self.b1) + self.b2


class Scalars(nn.Module):
    """In micrograd's style, with `__call__` and `parameters`."""

    def __init__(self):
        self.w1, self.b1 = [[Value(0), Value(0)] for _ in range(3)], [Value(0) for _ in range(3)]
        self.w2, self.b2 = [Value(0) for _ in range(3)], Value(0)

    def __call__(self, x):
        h = [(u * x[0] + v * x[1] + b).tanh() for (u, v), b in zip(self.w1, self.b1, strict=True)]
        return sum(w * h for w, h in zip(self.w2, h, strict=True)) + self.b2

    def parameters(self):
        return [*(w for row in self.w1 for w in row), *self.b1, *self.w2, self.b2]


class Wrapper(nn.Module):
    def __init__(self):
        first = self.first = nn.Linear(2, 3)
        self.hidden = lambda X: first(X).tanh()
        self.second = nn.MLP(3, [1])

    def forward(self, X):
        return self.second(self.hidden(X))


def built_in():
    return nn.Sequential(nn.Linear(2, 3), nn.Tanh(), nn.Layer(3, 1, nonlin=False))


def with_a_function():
    return nn.Sequential(nn.Linear(2, 3), np.tanh, nn.Linear(3, 1))


def started(make):
    model = make()
    nn.set_weights(model, np.random.default_rng(0).normal(size=13))
    return model


OWN = [Matrices, OneVector, Scalars, Wrapper, with_a_function]
