"""A whole call of `nn.fit`, uncompiled, beside scikit-learn's MLPClassifier.

Both get the same data, network, batch size, solver, rate and number of epochs. Their initial
weights and shuffles differ, so the results are not compared.
"""

import warnings
from itertools import pairwise

import numpy as np
from harness import Contender, Table, main

LR = 0.01
ALPHA = 1e-4  # scikit-learn's default penalty, which is alpha / 2 / batch · Σ w²


def problem(sizes, rows, dtype):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(rows, sizes[0])).astype(dtype)
    scores = X @ rng.normal(size=(sizes[0], max(sizes[-1], 2)))
    return X, scores.argmax(axis=1)


def chalkgrad(sizes, rows, batch, epochs, solver, activation="tanh", dtype="float64", scalar=False):
    import nn

    X, y = problem(sizes, rows, dtype)
    squash = {"tanh": nn.Tanh, "relu": nn.ReLU}[activation]

    def run():
        if scalar:
            model = nn.MLP(sizes[0], sizes[1:], activation, seed=0)
        else:
            pairs = [
                (nn.Linear(*shape, dtype=dtype, seed=0), squash()) for shape in pairwise(sizes)
            ]
            model = nn.Sequential([module for pair in pairs for module in pair][:-1])
        return nn.fit(
            model, X, y, loss="binary_cross_entropy" if sizes[-1] == 1 else "cross_entropy",
            optimizer=solver, lr=LR, epochs=epochs, batch_size=batch, l2=ALPHA / 2 / batch, seed=0,
            progress=False, compile=False,
        ).loss[-1]  # fmt: skip

    return run


def scikit_learn(
    sizes, rows, batch, epochs, solver, activation="tanh", dtype="float64", scalar=False
):
    from sklearn.neural_network import MLPClassifier

    warnings.simplefilter("ignore")  # it warns that it has not converged
    X, y = problem(sizes, rows, dtype)
    model = MLPClassifier(
        sizes[1:-1], activation, solver=solver, alpha=ALPHA, batch_size=batch, momentum=0,
        learning_rate_init=LR, max_iter=epochs, n_iter_no_change=epochs, random_state=0,
    )  # fmt: skip
    return lambda: model.fit(X, y).loss_


def cases(solver):
    def case(sizes, rows, batch, epochs, **more):
        return dict(sizes=sizes, rows=rows, batch=batch, epochs=epochs, solver=solver, **more)

    return {
        "2-4-1 of Values, batch 1": case([2, 4, 1], 100, 1, 5, scalar=True),
        "2-16-16-1 of Values, batch 32": case(
            [2, 16, 16, 1], 200, 32, 50, scalar=True, activation="relu"
        ),
        "2-16-16-1, batch 200 of 200": case([2, 16, 16, 1], 200, 200, 200),
        "13-21-5, batch 7": case([13, 21, 5], 500, 7, 5),
        "64-32-10 of Values, batch 32": case([64, 32, 10], 1500, 32, 20, scalar=True),
        "64-100-10, batch 200": case([64, 100, 10], 1500, 200, 20, activation="relu"),
        "784-128-10, float32, batch 128": case(
            [784, 128, 10], 2048, 128, 10, activation="relu", dtype="float32"
        ),
    }


if __name__ == "__main__":
    contenders = [Contender("chalkgrad", chalkgrad), Contender("scikit-learn", scikit_learn)]
    main(*[Table(f"fit with {s}", cases(s), contenders, tolerance=None) for s in ("sgd", "adam")])
