"""A problem with a local minimum that gradient descent cannot leave, and the ways out of it.

With one weight w, the error is E = ¼[(w² − 1)² + 0.36 (w − 1)²]. It has a local minimum at
w ≈ −0.765, a ridge at w ≈ −0.235, and its global minimum, 0, at w = 1.

`python -m tests.nn.local_minimum` prints how often each method gets from w = −1 to w = 1.
"""

import numpy as np

import nn
from autograd import Value

X = np.array([[1.0, 0.0], [0.0, 0.6]] * 10)
y = X.sum(axis=1)
RATE = 0.3


class DoubleWell(nn.Module):
    batched = True

    def __init__(self, w=-1.0):
        self.w = Value(w)

    def forward(self, x):
        return x[:, 0] * self.w**2 + x[:, 1] * self.w


DESCENT = {"optimizer": nn.SGD, "lr": RATE, "epochs": 30}
MOVES = {"steps": 1500, "step_size": 0.3}
METHODS = {
    "gradient descent": (nn.fit, {**DESCENT, "batch_size": None}),
    "10 restarts": (nn.restarts, {**DESCENT, "batch_size": None}),
    "stochastic gradient descent": (nn.fit, {**DESCENT, "batch_size": 1, "epochs": 10}),
    "annealing": (nn.anneal, {**MOVES, "temperature": 0.3, "cooling": 0.998}),
    "the same moves, downhill only": (nn.anneal, {**MOVES, "temperature": 0}),
    "genetic algorithm": (nn.evolve, {"generations": 20, "population": 20}),
}


def escape_rate(name, seeds):
    method, options = METHODS[name]
    escapes = 0
    for seed in range(seeds):
        model = DoubleWell()
        method(model, X, y, loss="squared_error", seed=seed, progress=False, **options)
        escapes += abs(model.w.data - 1) < 0.05
    return escapes / seeds


if __name__ == "__main__":
    for name in METHODS:
        print(f"{name:32}{escape_rate(name, 200):.1%}")
