"""Compiled `nn.fit` beside JAX at its best: `jit` around `lax.scan` over an epoch.

Both start from the same weights, shuffle in every epoch, and must reach the same loss. Our time is
that of a whole call of `fit`, with its checks and its tracing, divided by its steps. JAX's is that
of its epochs alone. Generating machine code is left out on both sides.
"""

import subprocess
import sys
import time
from itertools import pairwise

import numpy as np
from harness import Contender, Table, main

LR = 0.01
BETAS, EPS = (0.9, 0.999), 1e-8


def problem(sizes, batch, dtype, rows=None):
    rng = np.random.default_rng(0)
    rows = rows or batch * max(8192 // batch, 32)
    X = rng.normal(size=(rows, sizes[0])).astype(dtype)
    y = (X @ rng.normal(size=(sizes[0], sizes[-1]))).argmax(axis=1)
    weights = [(rng.normal(size=(m, n)) / m**0.5).astype(dtype) for m, n in pairwise(sizes)]
    return X, y, weights


def network(weights):
    import nn

    layers = []
    for weight in weights:
        layers += [nn.Linear(*weight.shape, dtype=weight.dtype), nn.Tanh()]
        layers[-2].weight.data, layers[-2].bias.data = weight.T, 0
    return nn.Sequential(*layers[:-1])


def chalkgrad(sizes, batch, solver="sgd", dtype="float32"):
    import nn

    X, y, weights = problem(sizes, batch, dtype)

    def fit(epochs, shuffle=True):
        start = time.perf_counter()
        history = nn.fit(
            network(weights), X, y, loss="cross_entropy", optimizer=solver, lr=LR, epochs=epochs,
            batch_size=batch, shuffle=shuffle, seed=0, compile=True, progress=False,
        )  # fmt: skip
        return history.loss[0], time.perf_counter() - start

    first_loss, epochs = fit(1, shuffle=False)[0], 4
    while fit(epochs)[1] < 0.5:
        epochs *= 2
    return timed(first_loss, lambda: fit(epochs)[1] / (epochs * len(X) // batch))


def timed(result, seconds_per_step):
    def run():
        return result

    run.seconds_per_step = seconds_per_step
    return run


def jax_epoch(weights, batch, solver, one_hot):
    """The starting state, and the function (state, X, y, order) -> (state, losses)."""
    import jax
    import jax.numpy as jnp

    def loss(params, x, y):
        for w, b in params[:-1]:
            x = jnp.tanh(x @ w + b)
        log_p = jax.nn.log_softmax(x @ params[-1][0] + params[-1][1])
        if one_hot:
            return -jnp.sum(log_p * y) / batch
        return -jnp.mean(jnp.take_along_axis(log_p, y[:, None], 1))

    def sgd(params, rows):
        value, grads = jax.value_and_grad(loss)(params, *rows)
        return jax.tree.map(lambda w, g: w - LR * g, params, grads), value

    def adam(state, rows):
        params, m, v, t = state
        value, grads = jax.value_and_grad(loss)(params, *rows)
        m = jax.tree.map(lambda m, g: BETAS[0] * m + (1 - BETAS[0]) * g, m, grads)
        v = jax.tree.map(lambda v, g: BETAS[1] * v + (1 - BETAS[1]) * g * g, v, grads)
        root = jnp.sqrt(1 - BETAS[1] ** t)
        rate, eps = LR * root / (1 - BETAS[0] ** t), EPS * root
        params = jax.tree.map(lambda w, m, v: w - rate * m / (jnp.sqrt(v) + eps), params, m, v)
        return (params, m, v, t + 1), value

    @jax.jit
    def epoch(state, X, y, order):
        y = jax.nn.one_hot(y, weights[-1].shape[1], dtype=X.dtype) if one_hot else y
        batches = order.reshape(-1, batch)
        return jax.lax.scan(sgd if solver == "sgd" else adam, state, (X[batches], y[batches]))

    params = [(jnp.array(w), jnp.zeros(w.shape[1], w.dtype)) for w in weights]
    zeros = jax.tree.map(jnp.zeros_like, params)
    return params if solver == "sgd" else (
        params,
        zeros,
        zeros,
        jnp.ones((), weights[0].dtype),
    ), epoch


def jax_form(one_hot):
    def prepare(sizes, batch, solver="sgd", dtype="float32"):
        import jax

        jax.config.update("jax_enable_x64", dtype == "float64")
        X, y, weights = problem(sizes, batch, dtype)
        start, epoch = jax_epoch(weights, batch, solver, one_hot)
        X, y, rng = jax.device_put(X), jax.device_put(y), np.random.default_rng(0)

        def seconds_per_step():
            state, epochs, began = start, 0, time.perf_counter()
            while time.perf_counter() - began < 0.25:
                state, losses = epoch(state, X, y, rng.permutation(len(X)))
                losses.block_until_ready()
                epochs += 1
            return (time.perf_counter() - began) / (epochs * len(X) // batch)

        return timed(
            np.mean(np.array(epoch(start, X, y, np.arange(len(X)))[1], float)), seconds_per_step
        )

    return prepare


def from_cold(library):
    """A whole program: import, compile if it chooses to, and train for 20 epochs."""
    X, y, weights = problem((64, 32, 10), 32, "float32", rows=1792)
    if library == "jax":
        state, epoch = jax_epoch(weights, 32, "sgd", one_hot=True)
        for _ in range(20):
            state, losses = epoch(state, X, y, np.arange(len(X)))
        return float(losses.mean())
    import nn

    return nn.fit(
        network(weights), X, y, loss="cross_entropy", optimizer="sgd", lr=LR, epochs=20,
        shuffle=False, compile=True if library == "compiled" else None,
    ).loss[-1]  # fmt: skip


def in_a_new_process(library):
    command = [sys.executable, __file__, "--cold", library]
    return lambda: lambda: float(subprocess.run(command, capture_output=True, check=True).stdout)


def cases(shapes, **settings):
    return {
        f"{'-'.join(map(str, sizes))}, batch {batch}": {"sizes": sizes, "batch": batch, **settings}
        for sizes, batch in shapes
    }


MAIN = [((3, 6, 2), 1), ((2, 16, 16, 2), 100), ((64, 32, 10), 1), ((64, 32, 10), 32)]
MAIN += [((13, 21, 5), 7), ((784, 128, 10), 128)]
OTHERS = [((2, 4, 2), 1), ((30, 100, 2), 200), ((100, 50, 50, 3), 16), ((5, 300, 7), 3)]
OTHERS += [((200, 256, 256, 10), 64), ((784, 128, 10), 1), ((8, 24, 3), 4000)]

if __name__ == "__main__":
    if sys.argv[1:2] == ["--cold"]:
        sys.exit(print(from_cold(sys.argv[2])))
    contenders = [Contender("chalkgrad", chalkgrad)]
    contenders += [Contender("JAX", jax_form(one_hot), peer=True) for one_hot in (True, False)]
    steps = {
        "A step: float32, SGD": cases(MAIN + OTHERS),
        "A step: float32, Adam": cases(MAIN, solver="adam"),
        "A step: float64, SGD": cases(MAIN, dtype="float64"),
    }
    main(
        *[
            Table(title, rows, contenders, 2e-3, lambda run, clock: run.seconds_per_step())
            for title, rows in steps.items()
        ],
        Table(
            "A new process",
            {"Import, compile and train 64-32-10 for 20 epochs": {}},
            [
                Contender("chalkgrad", in_a_new_process("default")),
                Contender("chalkgrad, compile=True", in_a_new_process("compiled")),
                Contender("JAX", in_a_new_process("jax"), peer=True),
            ],
            tolerance=1e-4,
        ),
    )
