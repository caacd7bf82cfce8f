"""Seeded random programs, compiled, against the same programs run eagerly."""

import operator
import os
import random

import numpy as np
import pytest

import autograd as ag
from autograd.containers import flatten
from autograd.native import tabulate
from tests.native.compare import check

SEEDS = range(int(os.environ.get("CHALKGRAD_PROGRAMS", "12")))
SMOOTH = [ag.tanh, ag.sigmoid, ag.sin, ag.cos, ag.softplus, operator.neg, lambda x: 0.3 * x]
KINKED = [ag.relu, abs, lambda x: ag.leaky_relu(x, 0.1), lambda x: ag.where(x > 0, x, x * x)]
RISKY = [ag.exp, ag.log, ag.sqrt, ag.log1p, ag.step, lambda x: x**2, lambda x: 1 / x]
BINARY = [operator.add, operator.sub, operator.mul, ag.maximum, ag.minimum]
SPECIAL = [0.0, 1.0, -1.0, 800.0, -800.0, 1e300, np.inf, -np.inf, np.nan]


def scalar_program(seed, length, unary, binary):
    rng = random.Random(seed)
    plan = []
    for known in range(3, 3 + length):
        arity = rng.choice([1, 2])
        places = [rng.randrange(max(0, known - 8), known) for _ in range(arity)]
        plan.append((rng.choice(unary if arity == 1 else binary), places))

    def program(*inputs):
        values = list(inputs)
        for function, places in plan:
            values.append(function(*[values[k] for k in places]))
        return values[-1] + values[-2] + values[len(values) // 2]

    return ag.value_and_grad(program, (0, 1, 2))


@pytest.mark.parametrize("seed", SEEDS)
def test_long_scalar_programs(seed):
    calls = np.random.default_rng(seed).normal(size=(3, 3)).tolist()
    # Means and bounded products keep it well conditioned, so that rounding errors do not grow.
    binary = [lambda x, y: (x + y) / 2, lambda x, y: 0.6 * x - 0.4 * y, lambda x, y: x * ag.tanh(y)]
    program = scalar_program(seed, 600, SMOOTH, binary)
    check(lambda *xs: ag.stack(flatten(program(*xs))[0]), *calls)


@pytest.mark.parametrize("tabulated", [False, True])
@pytest.mark.parametrize("seed", SEEDS)
def test_scalar_programs_at_extremes(seed, tabulated, monkeypatch):
    if tabulated:
        monkeypatch.setattr(tabulate, "LONGEST_WRITTEN_OUT", 0)
        monkeypatch.setattr(tabulate, "_SHORTEST_TABLE", 3)
    rng = random.Random(seed)
    calls = [[rng.choice([*SPECIAL, rng.gauss(0, 2)]) for _ in range(3)] for _ in range(60)]
    unary = [ag.tanh, ag.sigmoid, operator.neg, *KINKED, *RISKY]
    program = scalar_program(seed, 12, unary, [*BINARY, operator.truediv])
    check(lambda *xs: [1 + x for x in flatten(program(*xs))[0]], *calls, tolerance=1e-8)


def array_move(rng, x, others):
    """A random operation that fits the matrix x, as a function of it and the earlier results."""
    rows, columns = x.shape
    axis = rng.randrange(2)
    inner = [k for k, y in enumerate(others) if y.shape[0] == columns]
    alike = [k for k, y in enumerate(others) if y.shape in (x.shape, (1, columns), (rows, 1))]
    a, b = rng.choice(alike), rng.choice(inner or [None])
    unary, binary = rng.choice(SMOOTH), rng.choice(BINARY[:3])
    reduce = rng.choice([ag.mean, ag.max, ag.min, ag.logsumexp, ag.sum])
    part = slice(rng.randrange(x.shape[axis]), None, rng.choice([1, 1, 2, -1]))
    picked = np.array([rng.randrange(-rows, rows) for _ in range(rng.randint(1, 20))])
    moves = [
        lambda x, v: unary(x),
        lambda x, v: binary(x, v[a]),
        lambda x, v: binary(ag.tanh(x), v[a]),
        lambda x, v: x.T,
        lambda x, v: ag.tanh(x.T @ x / rows),
        lambda x, v: x if b is None else ag.tanh(x @ v[b] / columns),
        lambda x, v: x if b is None else ag.sin(x @ v[b] / columns),
        lambda x, v: x - reduce(x, axis, keepdims=True) / x.shape[axis],
        lambda x, v: ag.mean(x, axis, keepdims=True),
        lambda x, v: ag.softmax(x, axis),
        lambda x, v: ag.log_softmax(x, axis),
        lambda x, v: x[:, part] if axis else x[part],
        lambda x, v: x[picked],
        lambda x, v: x.reshape(columns, rows),
        lambda x, v: ag.concatenate([x, ag.cos(x)], axis)[:50, :50],
        lambda x, v: ag.stack([x, x * x], axis + 1).transpose(2, 0, 1).mean(1),
        lambda x, v: ag.cumsum(x, axis) / x.shape[axis],
    ]
    return rng.choice(moves)


@pytest.mark.usefixtures("any_processor")
@pytest.mark.parametrize("seed", SEEDS)
def test_array_programs(seed):
    rng = random.Random(seed)
    n, m, k = (rng.choice([1, 2, 3, 5, 8, 13, 16, 21, 32, 37]) for _ in range(3))
    dtype = rng.choice([np.float32, np.float64])
    draw = np.random.default_rng(seed).normal
    calls = [[draw(size=s).astype(dtype) for s in [(n, m), (m, k), (1, m)]] for _ in range(2)]

    values, plan = list(calls[0]), []
    for _ in range(10):
        place = rng.choice([len(values) - 1, rng.randrange(len(values))])
        plan.append((array_move(rng, values[place], values), place))
        values.append(plan[-1][0](values[place], values))

    def run(*inputs):
        values = list(inputs)
        for move, place in plan:
            values.append(move(values[place], values))
        return values[-3:]

    gradient = ag.grad(lambda *xs: sum(ag.mean(y * y) for y in run(*xs)), (0, 1, 2))

    def both(*inputs):
        return run(*inputs), [1 + g for g in gradient(*inputs)]

    check(both, *calls, tolerance=3e-4 if dtype == np.float32 else 1e-9)
