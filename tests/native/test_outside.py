"""Outside state gives the right result or an error, never a frozen one."""

import argparse
import collections
import copy
import dataclasses
import datetime
import enum
import functools
import itertools
import os
import pathlib
import random
import sys
import time
import types
from random import gauss

import numpy as np
import pandas as pd
import pytest
from scipy import special, stats

import nn
from autograd import Tensor, TraceError, Value, grad, jit, primitive
from autograd.native.outside import Outside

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
FRAME = pd.DataFrame({"a": [1.0, 2.0]})
HERE = pathlib.Path(__file__)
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
    lambda x: x + FRAME.sample(1)["a"].sum(),
    lambda x: x + len(HERE.read_text()),
    lambda x: x + stats.norm.rvs(),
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


def follows(function, *changes):
    """Each change alters the result, and the compiled function keeps up."""
    fast = jit(function)
    assert fast(1.5) == function(1.5)
    for change in changes:
        before = fast(1.5)
        change()
        assert fast(1.5) == function(1.5) != before


@pytest.mark.parametrize("size", [None, 4])
def test_what_a_cache_holds(size):
    start = [2.0]

    @functools.lru_cache(size)
    def settings():
        return Plain(start[0])

    def refill():
        start[0] = 3.0
        fast(1.0)
        settings.cache_clear()

    fast = jit(lambda x: x * settings().lr)
    assert fast(1.0) == 2  # the trace itself fills the cache
    settings().lr = 5.0
    assert fast(1.0) == 5
    refill()
    assert fast(1.0) == 3


def test_a_cached_property():
    class Grid:
        @functools.cached_property
        def points(self):
            return np.ones(3)

    grid = Grid()
    follows(lambda x: x * grid.points.sum(), lambda: grid.points.fill(7))


def test_less_common_containers():
    table, chain = collections.UserDict(k=2.0), collections.ChainMap({"k": 2.0})
    follows(lambda x: x * table["k"], lambda: table.update(k=3.0))
    follows(lambda x: x * chain["k"], lambda: chain.update(k=3.0))
    plain, key = {"k": 2.0}, OnTheClass()
    values, by_object = plain.values(), {key: None}
    follows(lambda x: x * sum(values), lambda: plain.update(k=3.0))
    follows(lambda x: x * sum(k.lr for k in by_object), lambda: setattr(key, "lr", 3.0))
    line, masked = np.polynomial.Polynomial([1.0, 2.0]), np.ma.array([1.0, 2.0], mask=[0, 0])
    follows(lambda x: x * line(2.0), lambda: line.coef.fill(3))
    follows(lambda x: x * masked.sum(), lambda: masked.__setitem__(0, np.ma.masked))


def test_a_data_frame_with_labels_and_text():
    frame = pd.DataFrame({"a": [1.0, 2.0], "b": [3.0, 4.0], "name": ["u", "v"]})
    follows(
        lambda x: x * frame["a"].sum(),
        lambda: setattr(frame, "columns", ["b", "a", "name"]),
        lambda: frame.__setitem__("a", [5.0, 6.0]),
    )


def test_code_that_is_reached_indirectly(monkeypatch):
    class Kind(enum.Enum):
        ONE = 1

        def scale(self, x):
            return K * x

    class Pair(collections.namedtuple("Pair", "a b")):
        def scale(self):
            return K * self.a

    def grow():
        monkeypatch.setitem(globals(), "K", K + 1)

    kind, spread, general = Kind.ONE, np.vectorize(times_k), functools.singledispatch(times_k)
    follows(lambda x: kind.scale(x), grow)
    follows(lambda x: x * spread(np.ones(2)).sum(), grow)
    follows(lambda x: general(x), grow)
    fast = jit(lambda pair: pair.scale())
    fast(Pair(1.0, 0.0))
    grow()
    assert fast(Pair(1.0, 0.0)) == K


def test_a_function_that_is_reloaded_in_place():
    def f(x, k=2.0):
        return k * x

    follows(
        f,
        lambda: setattr(f, "__defaults__", (3.0,)),
        lambda: setattr(f, "__code__", (lambda x, k: k + x + 1).__code__),
    )


def test_a_name_that_appears_later(monkeypatch):
    class Child(OnTheClass):
        pass

    child, settings, other = Child(), module(), Plain()
    follows(lambda x: x * child.lr, lambda: setattr(Child, "lr", 3.0))
    follows(lambda x: x * getattr(child, "gain", 1), lambda: setattr(Child, "gain", 3.0))
    follows(lambda x: x * getattr(settings, "gain", 1), lambda: setattr(settings, "gain", 3.0))
    follows(
        lambda x: x * getattr(other, "gain", 1),
        lambda: vars(other).update(gain=vars(other).pop("lr")),
    )
    follows(lambda x: pow(x, 2), lambda: monkeypatch.setitem(globals(), "pow", lambda x, n: x))


def test_ordinary_code_is_not_refused():
    config = {"k": 2.0, "out": HERE, "day": datetime.date(2020, 1, 1), "rng": RNG, "noisy": False}

    def f(x):
        print(end="", file=sys.stderr)
        noise = config["rng"].normal() if config["noisy"] else sys.float_info.epsilon
        return x * config["k"] * special.comb(4, 2) * special.logsumexp([1, 2]) + noise

    follows(f, lambda: config.update(k=3.0))
    config["noisy"] = True
    with pytest.raises(TraceError, match="random numbers of config"):
        jit(f)(1.0)


def test_a_library_object_is_not_walked_for_methods_that_never_run():
    class Estimator:
        mean = 2.0

        def __library_tags__(self):
            return K

    estimator = Estimator()
    outside = Outside([lambda x: x - estimator.mean])
    assert "K" not in [guard.name for guard in outside.guards]


def test_a_distribution():
    normal = stats.norm(0, scale=2.0)
    follows(lambda x: x * normal.pdf(1.0) * stats.norm.cdf(0), lambda: normal.kwds.update(scale=3))


MODEL = nn.Linear(2, 1)


@pytest.mark.parametrize(
    ("function", "cause"),
    [
        (lambda x: 2 * copy.deepcopy([x])[0], "Copying a node"),
        (lambda x: 2 * copy.copy(x), "Copying a node"),
        (MODEL.predict, "predict"),
        (lambda x: x * nn.get_weights(MODEL).sum(), "get_weights"),
        (lambda x: x.__isub__(1), "in place"),
    ],
)
def test_what_would_leave_the_trace_unseen_is_refused(function, cause):
    with pytest.raises(TraceError, match=cause):
        jit(function)(np.ones(2))


def test_too_much_code_to_watch_is_refused():
    helpers = [
        types.FunctionType(times_k.__code__.replace(co_name=f"f{k}"), {}) for k in range(1001)
    ]
    with pytest.raises(TraceError, match="1,000 others"):
        jit(lambda x: helpers[0](x))(1.0)
