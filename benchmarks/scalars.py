"""The scalar engine beside micrograd, PyTorch's scalars and XAD."""

import gc
import importlib
import math
import operator
import random
import sys
import tracemalloc
from itertools import pairwise

from harness import Contender, Table, main

# Each library as a function that differentiates `f(leaves)`, and returns its value and gradient.


def with_values(Value):
    def differentiate(f, numbers):
        leaves = [Value(x) for x in numbers]
        out = f(leaves)
        out.backward()
        return [out.data, *[leaf.grad for leaf in leaves]]

    return differentiate


def chalkgrad():
    from autograd import Value

    return with_values(Value)


def micrograd():
    from micrograd.engine import Value

    sys.setrecursionlimit(100_000)  # its backward pass recurses
    return with_values(Value)


def pytorch():
    import torch

    def differentiate(f, numbers):
        leaves = [torch.tensor(x, dtype=torch.float64, requires_grad=True) for x in numbers]
        out = f(leaves)
        out.backward()
        return [out.item(), *[leaf.grad.item() for leaf in leaves]]

    return differentiate


def xad():
    from xad.adj_1st import Real, Tape

    def differentiate(f, numbers):
        with Tape() as tape:
            leaves = [Real(x) for x in numbers]
            for leaf in leaves:
                tape.registerInput(leaf)
            tape.newRecording()
            out = f(leaves)
            tape.registerOutput(out)
            out.derivative = 1.0
            tape.computeAdjoints()
            return [out.value, *[leaf.derivative for leaf in leaves]]

    return differentiate


# Formulas


def sums_and_products(leaves, count):
    total = leaves[0]
    for k in range(count // 2):
        total = total + leaves[k % 100] * leaves[(k + 37) % 100]
    return total


def with_plain_numbers(leaves, count):
    total = leaves[0]
    for k in range(count // 4):
        total = 0.5 * total + (leaves[k % 100] + 1.0) * 0.25
    return total


def all_operators(leaves, count):
    total = leaves[0]
    for k in range(count // 5):
        x = leaves[k % 100]
        total = total + (x - leaves[(k + 37) % 100]) ** 2 / (x + 2.0)
    return total


def formula(library):
    def prepare(f, count):
        differentiate, rng = library(), random.Random(0)
        numbers = [rng.uniform(-1, 1) for _ in range(100)]
        return lambda: differentiate(lambda leaves: f(leaves, count), numbers)

    return prepare


# A network of single numbers, fed one row at a time


def network_problem(sizes, rows):
    rng = random.Random(0)
    inputs = [[rng.uniform(-1, 1) for _ in range(sizes[0])] for _ in range(rows)]
    targets = [rng.choice([-1.0, 1.0]) for _ in range(rows)]
    weights = [
        rng.uniform(-1, 1) / math.sqrt(n)
        for n, width in pairwise(sizes)
        for _ in range(width * (n + 1))
    ]
    return inputs, targets, weights


def squared_error(model, inputs, targets):
    return sum((model(x) - y) ** 2 for x, y in zip(inputs, targets, strict=True))


def network_step(model, sizes, rows):
    inputs, targets, weights = network_problem(sizes, rows)
    parameters = model.parameters()
    for parameter, weight in zip(parameters, weights, strict=True):
        parameter.data = weight

    def step():
        model.zero_grad()
        loss = squared_error(model, inputs, targets)
        loss.backward()
        return [loss.data, *[parameter.grad for parameter in parameters]]

    return step


def chalkgrad_network(sizes, rows, activation):
    import nn

    return network_step(nn.MLP(sizes[0], sizes[1:], activation=activation), sizes, rows)


def micrograd_network(sizes, rows, activation):
    from micrograd.nn import MLP

    if activation != "relu":
        return None
    return network_step(MLP(sizes[0], sizes[1:]), sizes, rows)


def xad_network(sizes, rows, activation):
    from xad import math as functions

    squash = functions.tanh if activation == "tanh" else lambda a: functions.max(a, 0.0)
    inputs, targets, weights = network_problem(sizes, rows)

    def loss(leaves):
        rest = iter(leaves)
        layers = [
            [([next(rest) for _ in range(n)], next(rest)) for _ in range(width)]
            for n, width in pairwise(sizes)
        ]

        def model(x):
            for layer in layers:
                x = [sum(map(operator.mul, w, x), b) for w, b in layer]
                x = x if layer is layers[-1] else list(map(squash, x))
            return x[0]

        return squared_error(model, inputs, targets)

    differentiate = xad()
    return lambda: differentiate(loss, weights)


# Memory and depth


def product_chain(module):
    def prepare(length):
        Value = importlib.import_module(module).Value

        def build(keep=None):
            x = total = Value(1.000001)
            for _ in range(length):
                total = total * x
            return total.data if keep is None else keep() / length

        return build

    return prepare


def bytes_per_node(build, clock):
    gc.collect()
    tracemalloc.start()
    try:
        return build(keep=lambda: tracemalloc.get_traced_memory()[0])
    finally:
        tracemalloc.stop()


def long_chain(length):
    differentiate = chalkgrad()
    return lambda: differentiate(lambda leaves: math.prod(leaves * length), [1.0])


FORMULAS = Table(
    "Build and differentiate",
    {
        "10,000 + and ×": {"f": sums_and_products, "count": 10_000},
        "10,000 + and ×, with plain numbers": {"f": with_plain_numbers, "count": 10_000},
        "10,000 + − / and powers": {"f": all_operators, "count": 10_000},
        "1,000 + and ×": {"f": sums_and_products, "count": 1_000},
    },
    [
        Contender("chalkgrad", formula(chalkgrad)),
        Contender("micrograd", formula(micrograd), peer=True),
        Contender("PyTorch", formula(pytorch), peer=True),
        Contender("XAD (C++)", formula(xad), peer=True),
    ],
)
NETWORKS = Table(
    "Scalar MLP, forward and backward",
    {
        "2-16-16-1, 100 rows": {"sizes": [2, 16, 16, 1], "rows": 100, "activation": "relu"},
        "2-16-16-1, 100 rows, tanh": {"sizes": [2, 16, 16, 1], "rows": 100, "activation": "tanh"},
        "3-4-4-1, 4 rows": {"sizes": [3, 4, 4, 1], "rows": 4, "activation": "relu"},
        "64-32-1, 10 rows": {"sizes": [64, 32, 1], "rows": 10, "activation": "relu"},
    },
    [
        Contender("chalkgrad", chalkgrad_network),
        Contender("micrograd", micrograd_network, peer=True),
        Contender("XAD (C++)", xad_network, peer=True),
    ],
)
MEMORY = Table(
    "Memory",
    {"One binary node": {"length": 10_000}},
    [
        Contender("chalkgrad", product_chain("autograd")),
        Contender("micrograd", product_chain("micrograd.engine"), peer=True),
    ],
    measure=bytes_per_node,
    show=lambda size: f"{size:.0f} bytes",
)
DEPTH = Table(
    "One chain, forward and backward",
    {f"{length:,} operations": {"length": length} for length in (10_000, 100_000, 1_000_000)},
    [Contender("chalkgrad", long_chain)],
)

if __name__ == "__main__":
    main(FORMULAS, NETWORKS, MEMORY, DEPTH)
