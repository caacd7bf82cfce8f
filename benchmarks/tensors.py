"""One hand-written training step on arrays, beside PyTorch, HIPS autograd and plain NumPy.

A step is zero_grad, forward, cross-entropy, backward and SGD. It returns its loss, and the first
result compared is that of a later step, so the updates must agree too.
"""

import tracemalloc
from itertools import pairwise

import numpy as np
from harness import Contender, Table, main

LR = 0.01


def problem(sizes, batch, dtype=np.float32):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(batch, sizes[0])).astype(dtype), rng.integers(sizes[-1], size=batch)
    layers = [
        ((rng.normal(size=(nout, nin)) / np.sqrt(nin)).astype(dtype), np.zeros(nout, dtype))
        for nin, nout in pairwise(sizes)
    ]
    return X, y, layers


def warmed_up(step):
    for _ in range(3):
        step()
    return step


def module_step(model, optimizer, cross_entropy, X, y):
    def step():
        optimizer.zero_grad()
        loss = cross_entropy(model(X), y)
        loss.backward()
        optimizer.step()
        return loss.item()

    return warmed_up(step)


def forward(layers, squash, h):
    for W, b in layers[:-1]:
        h = squash(h @ W + b)
    return h @ layers[-1][0] + layers[-1][1]


def chalkgrad_modules(sizes, batch, activation):
    import nn

    X, y, layers = problem(sizes, batch)
    modules = []
    for W, b in layers:
        linear = nn.Linear(*W.shape[::-1], dtype=np.float32)
        linear.weight.data, linear.bias.data = W, b
        modules += [linear, {"relu": nn.ReLU, "tanh": nn.Tanh}[activation]()]
    model = nn.Sequential(*modules[:-1])
    return module_step(model, nn.SGD(model.parameters(), lr=LR), nn.cross_entropy, X, y)


def pytorch_modules(sizes, batch, activation):
    import torch
    from torch import nn

    X, y, layers = problem(sizes, batch)
    modules = []
    for W, b in layers:
        linear = nn.Linear(*W.shape[::-1])
        linear.weight.data, linear.bias.data = torch.tensor(W), torch.tensor(b)
        modules += [linear, {"relu": nn.ReLU, "tanh": nn.Tanh}[activation]()]
    model = nn.Sequential(*modules[:-1])
    optimizer = torch.optim.SGD(model.parameters(), lr=LR)
    cross_entropy = nn.functional.cross_entropy
    return module_step(model, optimizer, cross_entropy, torch.tensor(X), torch.tensor(y))


def chalkgrad_raw(sizes, batch, activation):
    import autograd
    import nn

    X, y, layers = problem(sizes, batch)
    layers = [(autograd.Tensor(W.T), autograd.Tensor(b)) for W, b in layers]
    parameters = [p for layer in layers for p in layer]
    squash = {"relu": autograd.relu, "tanh": np.tanh}[activation]

    def step():
        loss = nn.cross_entropy(forward(layers, squash, X), y)
        loss.backward()
        for p in parameters:
            p.data -= LR * p.grad
            p.zero_grad()
        return loss.item()

    return warmed_up(step)


def pytorch_raw(sizes, batch, activation):
    import torch

    X, y, layers = problem(sizes, batch)
    X, y = torch.tensor(X), torch.tensor(y)
    layers = [[torch.tensor(p.T.copy(), requires_grad=True) for p in layer] for layer in layers]
    parameters = [p for layer in layers for p in layer]

    def step():
        loss = torch.nn.functional.cross_entropy(forward(layers, getattr(torch, activation), X), y)
        loss.backward()
        with torch.no_grad():
            for p in parameters:
                p -= LR * p.grad
                p.grad = None
        return loss.item()

    return warmed_up(step)


def hips(sizes, batch, activation):
    import autograd.numpy as anp

    from autograd import value_and_grad

    X, y, layers = problem(sizes, batch)
    parameters = [p.T.copy() for layer in layers for p in layer]
    chosen = np.eye(sizes[-1], dtype=np.float32)[y] / batch
    squash = {"relu": lambda a: anp.maximum(a, 0), "tanh": anp.tanh}[activation]

    @value_and_grad
    def loss_and_gradients(parameters):
        flat = list(parameters)
        z = forward(list(zip(flat[::2], flat[1::2], strict=True)), squash, X)
        z = z - z._value.max(1, keepdims=True)
        return anp.sum(chosen * (anp.log(anp.sum(anp.exp(z), 1, keepdims=True)) - z))

    def step():
        loss, gradients = loss_and_gradients(parameters)
        for p, g in zip(parameters, gradients, strict=True):
            p -= LR * g
        return loss

    return warmed_up(step)


def by_hand(sizes, batch, activation):
    X, y, layers = problem(sizes, batch)
    rows = np.arange(batch)

    def step():
        seen = [X]
        for W, b in layers[:-1]:
            a = seen[-1].dot(W.T) + b
            seen.append(np.maximum(a, 0) if activation == "relu" else np.tanh(a))
        z = seen[-1].dot(layers[-1][0].T) + layers[-1][1]
        z -= z.max(1, keepdims=True)
        g = np.exp(z)
        totals = g.sum(1, keepdims=True)
        loss = (np.log(totals).sum() - z[rows, y].sum()) / batch
        g /= totals
        g[rows, y] -= 1
        g *= LR / batch
        for (W, b), h in zip(layers[::-1], seen[::-1], strict=True):
            change_W, change_b = g.T.dot(h), g.sum(0)
            if h is not X:
                g = g.dot(W) * (h > 0 if activation == "relu" else 1 - h * h)
            W -= change_W
            b -= change_b
        return loss

    return warmed_up(step)


def chalkgrad_values(sizes, batch, activation):
    """An MLP whose every weight is a Value, given the whole batch."""
    import nn

    X, y, layers = problem(sizes, batch, np.float64)
    model = nn.MLP.from_weights(*zip(*layers, strict=True), activation=activation)
    return module_step(model, nn.SGD(model.parameters(), lr=LR), nn.cross_entropy, X, y)


# grad(f)


def wave(lib, x):
    return lib.sin(x) * lib.exp(-x * x / 2) + x**3


def rosenbrock(lib, x):
    return lib.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def entry_by_entry(lib, x):
    return sum(x[k] * x[k] for k in range(len(x)))


def chalkgrad_grad(f, x):
    from autograd import grad

    gradient = grad(lambda x: f(np, x))
    return lambda: gradient(x)


def hips_grad(f, x):
    import autograd.numpy as anp

    from autograd import grad

    gradient = grad(lambda x: f(anp, x))
    return lambda: gradient(x)


def pytorch_grad(f, x):
    import torch

    def gradient():
        leaf = torch.tensor(x, dtype=torch.float64, requires_grad=True)
        return torch.autograd.grad(f(torch, leaf), leaf)[0].numpy()

    return gradient


# Memory


def many_steps(steps):
    step = chalkgrad_modules([2, 16, 16, 2], 100, "relu")
    return lambda: max(step() for _ in range(steps))


def peak_bytes(run, clock):
    tracemalloc.start()
    run()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def networks(*shapes):
    return {
        f"{'-'.join(map(str, sizes))}, batch {batch}, {activation}": {
            "sizes": sizes,
            "batch": batch,
            "activation": activation,
        }
        for sizes, batch in shapes
        for activation in ("relu", "tanh")
    }


SMALL = [([2, 4, 2], 1), ([2, 16, 16, 2], 100), ([64, 32, 10], 1), ([64, 32, 10], 32)]
NETWORKS = networks(*SMALL, ([10, 24, 24, 24, 3], 16), ([784, 128, 10], 128))
BY_HAND = Contender("NumPy, by hand", by_hand)
MODULES = Table(
    "A step with modules and an optimiser",
    NETWORKS,
    [
        Contender("chalkgrad", chalkgrad_modules),
        Contender("PyTorch", pytorch_modules, peer=True),
        Contender("HIPS autograd", hips, peer=True),
        BY_HAND,
    ],
    tolerance=1e-4,
)
RAW = Table(
    "A step with X @ W + b and p.data -= lr * p.grad",
    NETWORKS,
    [Contender("chalkgrad", chalkgrad_raw), Contender("PyTorch", pytorch_raw, peer=True), BY_HAND],
    tolerance=1e-4,
)
VALUES = Table(
    "A step of an MLP of Values, on a batch",
    networks(*SMALL[:2]),
    [Contender("chalkgrad", chalkgrad_values), Contender("PyTorch", pytorch_modules, peer=True)],
    tolerance=1e-4,
)
GRAD = Table(
    "grad(f)",
    {
        "8 operations on a float": {"f": wave, "x": 0.7},
        "Rosenbrock, 100 entries": {"f": rosenbrock, "x": np.linspace(-1, 1, 100)},
        "Indexing each of 1,000 entries": {"f": entry_by_entry, "x": np.linspace(-1, 1, 1000)},
        "Indexing each of 10,000 entries": {"f": entry_by_entry, "x": np.linspace(-1, 1, 10_000)},
    },
    [
        Contender("chalkgrad", chalkgrad_grad),
        Contender("PyTorch", pytorch_grad, peer=True),
        Contender("HIPS autograd", hips_grad, peer=True),
    ],
)
MEMORY = Table(
    "Peak memory",
    {f"{steps:,} steps": {"steps": steps} for steps in (100, 10_000)},
    [Contender("chalkgrad", many_steps)],
    measure=peak_bytes,
    show=lambda size: f"{size / 1000:.0f} kB",
)

if __name__ == "__main__":
    main(MODULES, RAW, VALUES, GRAD, MEMORY)
