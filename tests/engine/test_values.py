"""Scalars: the inputs that autodiff engines are known to get wrong, and everyday programs."""

import gc
import math
import random
import sys
import tracemalloc
from decimal import Decimal
from fractions import Fraction

import numpy as np
import pytest
from pytest import approx

import autograd
from autograd import Tensor, Value, constant, grad, weighted_sum

both_kinds = pytest.mark.parametrize("Node", [Value, Tensor])


def gradient_at(Node, f, *numbers):
    nodes = [Node(x) for x in numbers]
    f(*nodes).backward()
    return [float(node.grad) for node in nodes]


@both_kinds
@pytest.mark.parametrize(
    ("f", "point", "expected"),
    [
        (lambda x: sum([x] * 2000), [1], [2000]),
        (lambda x: (u := 3 * x) * u + u, [2], [39]),
        (lambda a, b: a**b, [3, 2], [6, 9.887510598]),
        (lambda b: 5**b, [2], [40.235947811]),
        (lambda x: x**0 + x**1 + x**2, [0], [1]),
        (lambda x: x**2, [-3], [-6]),
        (lambda x: x.tanh(), [800], [0]),
        (lambda x: x.sigmoid(), [-800], [0]),
        (lambda x: x.softplus(), [800], [1]),
        (lambda x: 1 / x, [2], [-0.25]),
        (lambda x: np.float64(3) * x, [2], [3]),
        (lambda x: np.int64(3) - x, [2], [-1]),
        (lambda x: x ** np.int64(3), [2], [12]),
        (lambda x: x * Fraction(1, 2) + Decimal(3) * x + True * x, [2], [4.5]),
        (lambda x: np.maximum(x, x), [2], [1]),
        (lambda x: max(x, x), [2], [1]),
        (lambda x: x.sqrt(), [0], [math.inf]),
        (lambda x: x.log(), [0], [math.inf]),
        (lambda x: 1 / x, [0], [-math.inf]),
        (lambda x: x.exp(), [1000], [math.inf]),
    ],
)
def test_known_gradients(Node, f, point, expected):
    assert gradient_at(Node, f, *point) == approx(expected, rel=1e-9)
    assert grad(f, tuple(range(len(point))))(*point) == approx(tuple(expected), rel=1e-9)


@both_kinds
def test_known_values(Node):
    x = Node(0)
    assert (x**0 + x**1 + x**2).item() == 1
    assert math.isnan((Node(-4) ** 0.5).item())
    assert math.isnan(((-4) ** Node(0.5)).item())
    assert (Node(800).tanh().item(), Node(-800).sigmoid().item()) == (1, 0)
    assert (Node(800).softplus().item(), Node(-800).softplus().item()) == (800, 0)
    assert (Node(1e200) ** 2).item() == math.inf


@pytest.mark.parametrize("zero", [0.0, np.array(0.0)])
def test_powers_of_zero_at_second_order(zero):
    assert grad(grad(lambda x: x**0 + x**1 + x**2))(zero) == 2


@pytest.mark.parametrize(("Node", "length"), [(Value, 100_000), (Tensor, 10_000)])
def test_a_long_chain_is_differentiated_and_freed_without_the_collector(Node, length):
    gc.collect()
    gc.disable()
    try:
        before = sys.getallocatedblocks()
        x = y = Node(1.0)
        for _ in range(length):
            y = y * 1.00001
        y.backward()
        assert x.grad == approx(1.00001**length, rel=1e-9)
        assert repr(y).startswith(Node.__name__)
        assert sys.getallocatedblocks() > before + length
        del y
        assert sys.getallocatedblocks() < before + length / 2
    finally:
        gc.enable()


def test_a_binary_node_takes_under_200_bytes():
    x = y = Value(1.0)
    tracemalloc.start()
    for _ in range(1000):
        y = y * x
    size = tracemalloc.get_traced_memory()[0]
    tracemalloc.stop()
    assert size / 1000 <= 200


def test_augmented_assignment_and_shared_nodes():
    def f(a, b, relu):
        c = a + b
        d = a * b + b**3
        c += 1 + c + (-a)
        d += d * 2 + relu(b - a)
        return (c - d) ** 2 / 2.0 + 10.0 / d

    def plain(a, b):
        return f(a, b, lambda x: max(x, 0))

    h = 1e-6
    expected = [plain(-3 + h, 2) - plain(-3 - h, 2), plain(-3, 2 + h) - plain(-3, 2 - h)]
    found = gradient_at(Value, lambda a, b: f(a, b, Value.relu), -3, 2)
    assert found == approx([change / (2 * h) for change in expected], rel=1e-6)


def test_a_hand_written_training_loop_fits_a_line():
    w, b = Value(0), Value(0)
    xs = np.linspace(-1, 1, 9)
    for _ in range(200):
        loss = sum((x * w + b - y) ** 2 for x, y in zip(xs, 3 * xs - 1, strict=True)) / len(xs)
        w.grad = b.grad = 0
        loss.backward()
        for p in (w, b):
            p.data -= 0.3 * p.grad
    assert (w.data, b.data) == approx((3, -1))
    assert type(w.data) is type(w.grad) is float


@pytest.mark.parametrize("seed", range(20))
def test_random_graphs_agree_with_complex_step_derivatives(seed):
    """f(x + ih) has h·f′(x) as its imaginary part, with no subtraction to lose digits."""
    steps = [
        lambda a, b: a + b,
        lambda a, b: a - 0.5 * b,
        lambda a, b: np.tanh(a * b),
        lambda a, b: a / (2 + np.sin(b)),
        lambda a, b: np.log(1 + a**2),
    ]

    def f(*nodes):
        rng, nodes = random.Random(seed), list(nodes)
        for _ in range(40):
            nodes.append(rng.choice(steps)(rng.choice(nodes), rng.choice(nodes)))
        return sum(nodes)

    point = np.random.default_rng(seed).normal(size=3)
    expected = [f(*(point + 1e-30j * row)).imag / 1e-30 for row in np.eye(3)]
    assert gradient_at(Value, f, *point) == approx(expected)
    assert gradient_at(Tensor, f, *point) == approx(expected)
    assert grad(f, (0, 1, 2))(*point) == approx(tuple(expected))


def test_a_weighted_sum_is_one_node_over_any_mix_of_inputs():
    w, x = [Value(2), constant(3), Value(4)], [Value(5), 6, np.float32(0.5)]
    total = weighted_sum(w, iter(x), 1)
    total.backward()
    assert (total.data, total.op.name, len(total.inputs)) == (31, "weighted_sum", 7)
    assert [w[0].grad, w[1].has_grad, w[2].grad, x[0].grad] == [5, False, 0.5, 2]
    assert weighted_sum([1, 2], [3, 4], 5) == 16
    assert weighted_sum(w[:1], [Tensor([1, 2])]).data.tolist() == [2, 4]
    with pytest.raises(ValueError, match="3 weights, but 2 inputs"):
        weighted_sum(w, [1, 2])


def test_constant_weights_still_pass_a_gradient_to_the_inputs():
    x = Value(5)
    weighted_sum([constant(3)], [x], constant(1)).backward()
    assert x.grad == 3


@pytest.mark.parametrize("offset", [0, -1e3, 1e18])
def test_the_softmax_of_a_list_is_exact_beside_large_scores(offset):
    scores = [Value(offset), Value(offset)]
    assert [p.data for p in autograd.softmax(scores)] == approx([0.5, 0.5], rel=1e-15)
    autograd.log_softmax(scores)[0].backward()
    assert [score.grad for score in scores] == approx([0.5, -0.5])


@pytest.mark.parametrize("Base", [Value, Tensor])
def test_subclasses_work_on_either_side(Base):
    class Parameter(Base):
        pass

    p, q = Parameter(2.0), Parameter(3.0)
    p.note = "users' own attributes"
    (p * q + Value(4) * p - np.exp(q) / 1 + weighted_sum([p], [q])).backward()
    assert (p.grad, q.grad) == approx((10, 4 - math.exp(3)))


def test_labels_and_reprs():
    assert repr(Value(2, label="a")) == "Value(data=2.0, grad=0.0, label='a')"
    assert repr(constant(0.5, label="x")) == "constant(0.5, label='x')"
    assert repr(Tensor(np.float32([1, 2]))) == "Tensor([1., 2.], dtype=float32)"


def test_importing_everything_leaves_the_builtins_alone():
    namespace = {}
    exec("from autograd import *", namespace)
    assert {"Value", "grad", "tanh"} <= namespace.keys()
    assert not namespace.keys() & vars(sys.modules["builtins"]).keys()
    assert autograd.sum([1, 2]) == autograd.max([3, 1]) == autograd.abs(-3) == 3


def test_micrograds_names_for_walking_a_graph():
    a, b = Value(2), Value(3)
    product = a * b
    total = product + 1
    assert (total._prev, product._prev, a._prev) == ({product}, {a, b}, set())
    assert (total._op, product._op, a.tanh()._op, a._op) == ("+", "*", "tanh", "")
