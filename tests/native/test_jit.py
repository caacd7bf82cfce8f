"""What users see of `jit`."""

import math
import pickle
import signal
import tracemalloc
import weakref
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from scipy import special

import autograd as ag
import nn
from autograd import Tensor, TraceError, Value, grad, jit, no_grad, primitive, value_and_grad
from autograd.native import translations
from autograd.native.compiled import MOST_VERSIONS
from autograd.native.trace import without_collector
from tests.native.compare import assert_same, check

Pair = namedtuple("Pair", "first second")
RNG = np.random.default_rng(0)


def test_containers_keywords_and_fixed_arguments():
    def f(params, *, steps, mode, nothing=None):
        total = params["w"].sum() * params["pair"].first
        for _ in range(steps):
            total = total * params["pair"].second[0] if mode == "times" else total + 1
        return {"total": total, "rest": Pair([steps, mode], None)}

    fast = jit(f)
    params = {"w": np.arange(3.0), "pair": Pair(2.0, [3.0])}
    for options in [(1, "times"), (2, "times"), (2, "plus")] * 2:
        keywords = dict(zip(("steps", "mode"), options, strict=True))
        assert fast(params, **keywords) == f(params, **keywords)
    assert "3 compiled" in repr(fast)


def test_new_shapes_recompile_and_the_cache_is_bounded():
    fast = jit(grad(lambda x: (x * x).sum()))
    for n in range(MOST_VERSIONS + 3):
        for dtype in (np.float32, np.float64):
            assert_same(fast(np.arange(n, dtype=dtype)), 2 * np.arange(n, dtype=dtype))
    assert f"{MOST_VERSIONS} compiled" in repr(fast)


THREES = [3, True, np.float64(3), np.float32(3), np.int64(3), np.array(3.0)]
ARRAYS = [np.arange(6).reshape(2, 3).T, np.arange(8.0)[::-2], pd.Series([1.0, 2.0])]
ARRAYS += [np.arange(3, dtype=dtype) for dtype in ("u1", ">f8", "f2")]


@pytest.mark.parametrize("x", THREES + ARRAYS, ids=repr)
def test_kinds_of_argument(x):
    got = jit(grad(lambda x: np.sum(x * x)))(x)
    np.testing.assert_allclose(got, 2 * np.asarray(x, float))


def test_results_are_the_callers_own():
    fixed = np.arange(3.0)
    fast = jit(lambda x: (x, 2 * x, fixed))
    x = np.ones(3)
    first = fast(x)
    for result in first:
        result += 100
    fast(np.zeros(3))
    assert_same(
        [first[1], x, *fast(x)], [[102.0] * 3 * np.ones(3), np.ones(3), x, 2 * x, np.arange(3.0)]
    )


def test_threads():
    W = RNG.normal(size=(40, 40))
    f = grad(lambda x: np.cumsum(np.tanh(x @ W) @ W).sum())
    fast, inputs = jit(f), RNG.normal(size=(200, 30, 40))
    with ThreadPoolExecutor(4) as pool:
        assert_same(list(pool.map(fast, inputs)), list(map(f, inputs)))


@pytest.mark.parametrize("bad", [3, -4, 2**40, -(2**62)])
@pytest.mark.parametrize(
    "f",
    [lambda x, k: x[k].sum(), lambda x, k: x[:, k].sum(), lambda x, k: ag.pick(x, k).sum(),
     lambda x, k: nn.cross_entropy(x, k)],
)  # fmt: skip
def test_an_index_out_of_range_raises(f, bad):
    x, good = RNG.normal(size=(3, 3)), np.array([0, 2, 1])
    fast = jit(value_and_grad(f))
    fast(x, good)
    with pytest.raises((IndexError, ValueError), match=str(bad)):
        fast(x, np.array([0, bad, 1]))
    assert_same(fast(x, good), value_and_grad(f)(x, good))


@pytest.mark.parametrize(
    ("f", "remedy"),
    [
        (lambda x: x if x[0] > 0 else -x, "where"),
        (lambda x: max(x[0], x[1]), "where"),
        (lambda x: x[x > 0].sum(), "where"),
        (lambda x: x * x[0].item(), "item"),
        (lambda x: x * x.data, "data"),
        (lambda x: x[np.argmax(x)], "argmax"),
        (lambda x: x.sum().backward(), "grad"),
        (lambda x: Plain(x), "returns a Plain"),
    ],
)
def test_what_cannot_be_traced_says_what_to_do(f, remedy):
    with pytest.raises(TraceError, match=remedy):
        jit(f)(np.ones(2))


class Plain:
    def __init__(self, x):
        self.x = x


def test_conditions_detach_and_no_grad_follow_the_data():
    def f(x):
        with no_grad():
            scale = x * x
        inside = (x > -1) & ~(x >= 1) | (x == 5)
        return np.sum(np.where(inside, x * x.detach(), scale * x) + (x > 0) * x)

    check(value_and_grad(f), *[(RNG.normal(size=9) * 2,) for _ in range(3)])
    check(lambda x, y: ag.where(x == y, x, 7.0), (1.0, 1.0), (1.0, 2.0))


def test_the_branch_not_taken_contributes_nothing():
    fast = jit(grad(lambda x: np.sum(np.where(x > 0, np.sqrt(x), 0))))
    fast(np.ones(2))
    assert_same(fast(np.array([-1.0, 4.0])), np.array([0, 0.25]))


def test_higher_orders():
    check(ag.hessian(lambda x: np.prod(x) + np.sin(x).sum() ** 2), *RNG.normal(size=(2, 1, 3)))
    assert jit(grad(grad(lambda x: x**0 + x**1 + x**2)))(0.0) == 2


def test_gradients_still_flow_through_a_compiled_function():
    w = Value(3.0)
    fast = jit(lambda x: w * x * x)
    assert fast(2.0) == 12
    assert grad(fast)(2.0) == jit(grad(fast))(2.0) == 12
    x = Tensor(2.0)
    fast(x).backward()
    assert (x.grad, w.grad) == (12, 4)
    assert grad(lambda y: jit(lambda x: x * y)(2.0))(1.0) == 2


def test_primitives_are_inlined_or_called_back():
    cube = primitive("cube", lambda x: x**3, lambda g, out, x: g * 3 * x**2)
    erf = primitive(
        "erf", special.erf, lambda g, out, x: g * 2 / math.sqrt(math.pi) * np.exp(-(x**2))
    )
    f = value_and_grad(lambda x: np.sum(erf(cube(x))))
    check(f, (0.5,), (0.7,))
    check(f, *RNG.normal(size=(2, 1, 5)))
    text = str(jit(f).program(np.ones(5)))
    assert "numpy.erf" in text
    assert "cube" not in text


def test_a_rule_that_cannot_take_nodes_is_named():
    odd = primitive("odd", lambda x: x, lambda g, out, x: g * math.cos(x))
    with pytest.raises(TypeError, match="A rule of odd"):
        jit(grad(odd))(1.0)


def test_an_error_in_a_callback_reaches_the_caller():
    def forward(x):
        if x < 0:
            raise KeyboardInterrupt
        return x

    fast = jit(primitive("picky", forward, lambda g, out, x: g))
    assert fast(1.0) == 1
    with pytest.raises(KeyboardInterrupt):
        fast(-1.0)
    assert fast(2.0) == 2


@pytest.mark.usefixtures("any_processor")
@pytest.mark.parametrize(
    "shape", [(1, 70, 1), (7, 13, 21), (100, 2, 16), (33, 130, 67), (3, 500, 2)]
)
def test_products_of_awkward_sizes(shape):
    n, k, m = shape
    f = value_and_grad(lambda x, w, b: np.sum(np.tanh(ag.linear(x, w, b) / k) ** 2), (0, 1, 2))
    draw = np.random.default_rng(0).normal
    check(f, [draw(size=s).astype(np.float32) for s in [(n, k), (m, k), (m,)]], tolerance=1e-4)


def test_large_products_go_to_blas(monkeypatch):
    monkeypatch.setattr(translations, "_BLAS_FROM", 100)
    f = value_and_grad(lambda x, w: np.sum(np.tanh(x @ w.T)), (0, 1))
    inputs = RNG.normal(size=(2, 9, 11))
    check(f, inputs)
    assert "numpy.matmul" in str(jit(f).program(*inputs))


@pytest.mark.parametrize("batch", [False, True])
def test_a_scalar_network(batch):
    model = nn.MLP(2, [5, 3], activation="tanh", output="softmax", seed=0)
    x = RNG.normal(size=(4, 2)) if batch else [0.5, -1.0]
    f = value_and_grad(lambda x: nn.cross_entropy(model(x), [0, 1, 2, 0] if batch else 1))
    fast = jit(f)
    for _ in range(2):
        assert_same(fast(x), f(x))
        model.parameters()[0].data += 1
    assert "1 compiled" in repr(fast)
    assert "numpy." not in str(fast.program(x))


def test_the_program_is_simplified():
    def f(x):
        np.exp(x)  # dead
        return np.tanh(x * 1) + np.tanh(x) * (Value(2.0) + 3)

    text = str(jit(f).program(np.ones(4)))
    assert (text.count("tanh"), text.count("exp"), text.count("multiply")) == (1, 0, 1)
    assert "multiply(v0[i], 5)" in text
    assert "define void @run" in jit(f).llvm(np.ones(4))


def cubed(x):
    return x**3


def test_pickling_and_freeing():
    fast = jit(cubed)
    assert fast(2.0) == pickle.loads(pickle.dumps(fast))(2.0) == 8
    gone = weakref.ref(fast)
    with without_collector():
        del fast
        assert gone() is None


def test_the_bits_of_integers_and_masks_are_refused():
    with pytest.raises(TraceError, match="k % 2"):
        jit(lambda k: k & 1)(np.arange(4))
    with pytest.raises(TraceError, match="mask"):
        jit(np.sum)(np.ma.array([1.0, 2.0], mask=[0, 1]))


def test_indexing_a_plain_array_by_an_argument_says_what_to_write():
    table, rows = RNG.normal(size=(5, 2)), np.array([4, 0])
    with pytest.raises(TypeError) as caught:
        jit(lambda k: table[k])(rows)
    assert "constant(array)[k]" in caught.value.__notes__[-1]
    assert_same(jit(lambda k: ag.constant(table)[k])(rows), table[rows])


def test_a_copy_of_an_argument_may_be_changed_in_place():
    def f(x):
        x = x.copy()
        x -= 1
        return x

    check(f, (np.ones(3),), (np.zeros(3),))


@pytest.mark.skipif(not hasattr(signal, "setitimer"), reason="needs a timer signal")
def test_ctrl_c_just_before_a_call_to_numpy():
    def f(x):
        for _ in range(8):
            x = np.sin(x)
        return np.cumsum(x[:3])

    def run_until_interrupted():
        signal.setitimer(signal.ITIMER_VIRTUAL, 0.005)
        while True:
            fast(x)

    fast, x = jit(f), np.ones(50_000)
    fast(x)
    before = signal.signal(signal.SIGVTALRM, signal.default_int_handler)
    try:
        for _ in range(5):
            with pytest.raises(KeyboardInterrupt):
                run_until_interrupted()
    finally:
        signal.signal(signal.SIGVTALRM, before)
    assert_same(fast(x), f(x))


def test_compiling_leaves_no_arrays_for_the_cycle_collector():
    big = np.ones(1_000_000)
    jit(lambda x: np.cumsum(x * 2 + big))(big)
    tracemalloc.start()
    try:
        with without_collector():
            jit(lambda x: np.cumsum(x * 2 + big))(big)
            assert tracemalloc.get_traced_memory()[0] < big.nbytes / 2
    finally:
        tracemalloc.stop()
