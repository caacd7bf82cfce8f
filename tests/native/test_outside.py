"""Outside state gives the right result or an error, never a frozen one."""

import argparse
import dataclasses
import functools
import itertools
import os
import random
import time
import types
from random import gauss

import numpy as np
import pandas as pd
import pytest

from autograd import Tensor, TraceError, Value, grad, jit, primitive

K = 2.0
RNG = np.random.default_rng(0)


def times_k(x):
    return K * x


def test_a_global(monkeypatch):
    direct, through_a_helper = jit(times_k), jit(grad(lambda x: times_k(x) * x))
    assert (direct(1.0), through_a_helper(1.0)) == (2, 4)
    monkeypatch.setitem(globals(), "K", 5.0)
    assert (direct(1.0), through_a_helper(1.0)) == (5, 10)


def test_a_closure_and_a_replaced_function():
    k, helper = 2, np.square
    fast = jit(lambda x: k * helper(x))
    assert fast(3.0) == 18
    k = 5
    assert fast(3.0) == 45
    helper = np.negative
    assert fast(3.0) == -15


@dataclasses.dataclass
class Plain:
    lr: float = 2.0


@dataclasses.dataclass(slots=True)
class Slotted:
    lr: float = 2.0


class OnTheClass:
    lr = 2.0


class WithProperty:
    hidden = 2.0

    @property
    def lr(self):
        return self.hidden

    @lr.setter
    def lr(self, lr):
        self.hidden = lr


def module():
    made = types.ModuleType("settings")
    made.lr = 2.0
    return made


CONFIGS = [Plain, Slotted, OnTheClass, WithProperty, module]
CONFIGS += [lambda: types.SimpleNamespace(lr=2.0), lambda: argparse.Namespace(lr=2.0)]


@pytest.mark.parametrize("make", CONFIGS)
def test_an_attribute(make):
    cfg = make()
    name = "".join(["l", "r"])
    ways = [
        jit(lambda x: cfg.lr * x),
        jit(lambda x, cfg=cfg: cfg.lr * x),
        jit(functools.partial(lambda cfg, x: cfg.lr * x, cfg)),
        functools.partial(jit(lambda cfg, x: cfg.lr * x), cfg),
        jit(lambda x: getattr(cfg, name) * x),
    ]
    assert [way(1.0) for way in ways] == [2] * 5
    cfg.lr = 5.0
    assert [way(1.0) for way in ways] == [5] * 5


def test_a_method_and_a_class_attribute():
    class Scale:
        factor = 2.0

        @jit
        def __call__(self, x):
            return self.factor * x

    scale = Scale()
    assert scale(1.0) == 2
    Scale.factor = 5.0
    assert scale(1.0) == 5


def test_containers_and_arrays():
    table = {"scales": [1.0, np.ones(3)], "frame": pd.Series([1.0, 1.0]), "big": np.ones(50_000)}

    def f(x):
        return x * (
            table["scales"][0]
            + sum(np.sum(v) for v in [*table.values()][1:])
            + np.sum(table["scales"][1])
        )

    fast = jit(f)
    for holder, key in [
        (table["scales"], 0),
        (table["scales"][1], 1),
        (table["frame"], 0),
        (table["big"], 777),
        (table, "new"),
    ]:
        before = fast(1.0)
        holder[key] = 7.0
        assert fast(1.0) == f(1.0) != before


def test_captured_nodes_are_read_at_every_call():
    v, t = Value(2.0), Tensor([1.0, 2.0])
    fast = jit(lambda x: (v * x * t).sum())
    assert fast(1.0) == 6
    v.data = 3.0
    t.data[0] = 5.0
    assert fast(1.0) == 21
    assert "1 compiled" in repr(fast)


def test_a_captured_gradient():
    v = Value(2.0)
    fast = jit(lambda x: x * v.grad)
    assert fast(1.0) == 0
    (v * v).backward()
    assert fast(1.0) == 4


def test_a_primitive_that_reads_outside_state():
    k = 2.0
    scale = primitive("scale", lambda x: k * x, lambda g, out, x: g * k)
    fast = jit(lambda x: (scale(x), grad(scale)(x)))
    assert fast(1.0) == (2, 2)
    k = 5.0
    assert fast(1.0) == (5, 5)


class Noisy:
    def __init__(self):
        self.rng = random.Random(0)

    def __call__(self, x):
        return x + self.rng.random()

    def quiet(self, x):
        return x + 1 if self is not None else self(x)


def imports_inside(x):
    import secrets

    return x + secrets.randbelow(10)


COUNTER = itertools.count()
UNGUARDABLE = [
    lambda x: x + random.random(),
    lambda x: x + gauss(0, 1),
    lambda x: x + np.random.rand(),  # noqa: NPY002
    lambda x: x + RNG.normal(),
    lambda x, draw=RNG.normal: x + draw(),
    lambda x: x + np.random.default_rng().normal(),
    lambda x: x + time.time(),
    lambda x: x + len(os.environ),
    lambda x: x + next(COUNTER),
    lambda x: x + eval("K"),
    functools.partial(lambda rng, x: x + rng.normal(), RNG),
    imports_inside,
    Noisy(),
]


@pytest.mark.parametrize("function", UNGUARDABLE)
def test_what_cannot_be_guarded_is_refused(function):
    state = random.getstate(), RNG.bit_generator.state
    with pytest.raises(TraceError, match="pass it as an argument"):
        jit(function)(1.0)
    assert (random.getstate(), RNG.bit_generator.state) == state


def test_randomness_that_does_not_run_is_no_obstacle():
    assert jit(Noisy().quiet)(1.0) == 2


def test_side_effects_are_refused_and_undone():
    count, log, cfg = 0, [], Plain()

    def counts(x):
        nonlocal count
        count += 1
        return x * count

    def keeps(x):
        cfg.last = x
        return x

    for function in (counts, keeps, lambda x: log.append(x) or x):
        with pytest.raises(TraceError, match="changes"):
            jit(function)(1.0)
    assert (count, log, vars(cfg)) == (0, [], {"lr": 2.0})
    with pytest.raises(TraceError, match="among its arguments"):
        jit(lambda xs: xs.pop())([1.0, 2.0])
