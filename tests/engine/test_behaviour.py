"""The table of behaviour in docs/values-and-tensors.md, row by row."""

import math
import sys
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import autograd
from autograd import Tensor, TraceError, Value, constant, grad, no_grad, primitive, stack, where
from autograd.mode import tracing

pytestmark = pytest.mark.filterwarnings("error")
both_kinds = pytest.mark.parametrize("Node", [Value, Tensor])

# What gets a gradient


@both_kinds
@pytest.mark.parametrize("other", [3, np.array(3.0), constant(3)], ids=repr)
def test_a_constants_rule_never_runs(Node, other):
    times = primitive("times", np.multiply, lambda g, out, x, y: g * y, lambda *_: pytest.fail())
    x = Node(2)
    times(x, other).backward()
    assert x.grad == grad(times)(2.0, other) == 3
    assert not getattr(other, "has_grad", False)


@both_kinds
def test_has_grad_tells_a_computed_zero_from_no_gradient(Node):
    x, unused = Node(-1), Node(1)
    y = (2 * x).relu()
    assert x.grad == unused.grad == 0
    assert not x.has_grad
    y.backward()
    assert (x.grad, x.has_grad, unused.has_grad) == (0, True, False)
    x.zero_grad()
    assert not x.has_grad


@both_kinds
def test_backward_on_a_constant_is_refused(Node):
    with no_grad():
        y = Node(2) * 3
    for result in (y, Node(2).detach() * 2, constant(2) + 1):
        with pytest.raises(ValueError, match="no_grad"):
            result.backward()


# Repeated backward


@both_kinds
def test_leaves_accumulate_and_results_do_not(Node):
    a, b = Node(1), Node(2)
    total = a + b
    y = 4 * total
    y.backward()
    assert (a.grad, total.grad) == (4, 4)
    y.backward()
    assert (a.grad, total.grad, y.grad) == (8, 4, 1)
    (total * 10).backward()
    assert (a.grad, total.grad) == (18, 10)


@both_kinds
def test_backward_after_zeroing_a_leaf(Node):
    x = Node(2)
    y = x * x * x
    y.backward()
    x.grad = 0
    y.backward()
    assert x.grad == 12


@both_kinds
def test_backward_on_a_leaf(Node):
    x = Node(2)
    x.backward()
    x.backward(2)
    assert x.grad == 3


# Equality


def test_values_are_equal_by_identity_and_ordered_by_data():
    a, b = Value(1), Value(1)
    assert (a == a, a == b, a != b, len({a, b}), [a, b].index(b)) == (True, False, True, 2, 1)
    assert (a == 1, a != 1, a <= b, a < b, a > 0, a <= 2) == (True, False, True, False, True, True)
    assert (a == "1", a != "1") == (False, True)


def test_tensors_compare_entry_by_entry():
    t = Tensor([1, 2])
    for found in (t == Tensor([1, 3]), t != 2, t < [2, 2], np.array([1, 1]) >= t, t == Value(1)):
        assert_array_equal(found, np.array([True, False]), strict=True)
    assert len({t, Tensor([1, 2])}) == 2


# Number types


@pytest.mark.parametrize("data", [[1, 0], [True, False], np.int8([1, 0]), np.float16([1, 0])])
def test_other_numbers_become_float64(data):
    assert Tensor(data).dtype == np.float64
    assert type(Value(data[0]).data) is float


def test_plain_integers_are_calculated_with_as_floats():
    assert_array_equal(autograd.power(2, np.int8([-1])), np.array([0.5]), strict=True)


@pytest.mark.parametrize("other", [2, 2.5, np.float64(2), np.array([1, 2]), Value(2)], ids=repr)
def test_float32_stays_float32(other):
    t = Tensor(np.float32([1, 2]))
    y = (other * t).mean()
    y.backward()
    assert y.dtype == t.grad.dtype == np.float32


@both_kinds
@pytest.mark.parametrize("data", [1j, "1", None, np.complex128(1)], ids=repr)
def test_what_is_not_a_real_number_is_refused(Node, data):
    with pytest.raises(TypeError, match="real"):
        Node(data)
    with pytest.raises(TypeError, match="real"):
        Node(1) * data


# Kinks


@both_kinds
def test_kinks(Node):
    x, y = Node(0), Node(0)
    (x.relu() + abs(x) + x.step()).backward()
    assert (x.grad, x.step().item()) == (0, 1)
    (np.maximum(x, y) + 10 * np.minimum(x, y)).backward()
    assert x.grad == y.grad == 5.5


def test_ties_in_a_reduction_share_equally():
    assert_allclose(grad(np.max)(np.array([2, 1, 2, 2])), [1 / 3, 0, 1 / 3, 1 / 3])
    assert_allclose(grad(lambda x: x.min(1).sum())(np.eye(2, 3)), [[0, 0.5, 0.5], [0.5, 0, 0.5]])


# where


@pytest.mark.parametrize("unsafe", [np.log, np.sqrt, lambda x: np.exp(1 / x) * x, lambda x: x**x])
@pytest.mark.parametrize("point", [0.0, -1.5])
def test_the_branch_not_taken_gives_exactly_zero(unsafe, point):
    def f(x):
        return where(x > 0, unsafe(x), x * x)

    for x in (Value(point), Tensor(point), Tensor([point])):
        f(x).backward()
        assert x.grad == 2 * point
    for x in (point, np.array(point)):
        assert (grad(f)(x), grad(grad(f))(x)) == (2 * point, 2)


def test_a_dead_relu_stops_an_infinite_gradient():
    x = Tensor([-1, 4])
    (-np.sqrt(x.relu())).sum().backward()
    assert_array_equal(x.grad, [0, -0.25])
    assert not np.signbit(x.grad[0])


@both_kinds
def test_a_nan_in_the_branch_taken_is_not_hidden(Node):
    x = Node(-1)
    where(x < 0, np.sqrt(x), 0).backward()
    assert math.isnan(x.grad)


@pytest.mark.parametrize("zero", [0.0, np.array(0.0)])
def test_a_zero_gradient_still_has_a_derivative(zero):
    assert grad(grad(lambda x: np.sin(x) ** 2))(zero) == 2


# Changing data after the forward pass


@both_kinds
def test_new_data_in_a_leaf_or_a_result(Node):
    x = Node(3)
    square = x * x
    y = square.exp()
    x.data, square.data, y.data = 10, 0, 0
    y.backward()
    assert x.grad == pytest.approx(6 * math.exp(9))
    assert (x * square).item() == 0


def test_writing_to_an_input_an_alias_or_the_source_array():
    X, source, rows = np.array([[1.0, 2.0]]), np.array([[3.0], [4.0]]), np.array([0])
    W, V = Tensor(source), Tensor([[1.0]])
    alias = W.data
    y = ((X @ W)[rows] @ V).sum()
    X[:], source[:], alias[:], rows[:], V.data[0] = 0, 0, 0, 9, 0
    y.backward()
    assert_array_equal(W.grad, [[1], [2]])
    assert V.grad == 11
    assert W.sum().item() == 0  # the alias is still the tensor's data


@pytest.mark.parametrize("move", [np.transpose, np.ravel, Tensor.detach, lambda t: t[:], np.copy])
def test_a_result_never_shares_data_with_its_input(move):
    t = Tensor([1, 2])
    t.data[0] = 3
    moved = move(t)
    t.data[1] = 4
    moved.data[0] = 5
    assert (t.data.tolist(), moved.data.tolist()) == ([3, 4], [5, 2])


def test_a_gradient_graph_refuses_changed_data():
    scale = Value(2)

    def f(x):
        y = x * scale
        scale.data = 5
        return y

    with pytest.raises(ValueError, match="changed between"):
        grad(f)(Value(1))


# Leaving the graph


@both_kinds
@pytest.mark.parametrize("leave", [float, int, complex, math.exp, np.float64, "%f".__mod__])
def test_plain_numbers_are_refused(Node, leave):
    with pytest.raises(TypeError, match=r"\.data"):
        leave(Node(1))


@pytest.mark.parametrize(
    "leave",
    [
        np.asarray,
        np.linalg.inv,
        np.fft.fft,
        np.spacing,
        np.subtract.reduce,
        Tensor,
        lambda t: np.array([t, t]),
        lambda t: np.sum(t, where=True),
        lambda t: np.add(t, 1, dtype=float),
        lambda t: np.reshape(t, -1, order="F"),
    ],
)
def test_unsupported_numpy_is_refused(leave):
    with pytest.raises(TypeError, match=r"\.data"):
        leave(Tensor(np.eye(2)))


@both_kinds
def test_the_ways_out(Node):
    x = Node(3)
    with no_grad():
        frozen = x * 2
    (x * x.detach() * x.item() * x.data * frozen).backward()
    assert x.grad == 162
    assert no_grad()(lambda: x * 2)().requires_grad is False
    assert (x * 2).requires_grad


def test_formatting():
    assert f"{Value(2):.3f} {Tensor(2):>4.1f} {Tensor([1, 2]):.1f}" == "2.000  2.0 [1.0 2.0]"


# Probabilities carry their logits


@both_kinds
@pytest.mark.parametrize("leaf", [True, False])
def test_a_sigmoid_carries_its_logits(Node, leaf):
    z = Node(50) if leaf else Node(25) * 2
    with no_grad():
        frozen = z.sigmoid()
    for p in (z.sigmoid(), frozen, z.sigmoid().detach(), stack([z.sigmoid()]).reshape(1, 1)[0]):
        assert (p.logits.squash, p.logits.node.item()) == ("sigmoid", 50)
    assert (frozen * 1).logits is None


def test_a_softmax_carries_log_p_through_moves():
    with no_grad():
        p = stack([Tensor([[0, -2000]]).softmax().T[:, 0]] * 2)
    assert p.logits.squash == "softmax"
    assert_array_equal(p.logits.node.data, [[0, -2000]] * 2)
    assert autograd.softmax([Value(0), Value(-2000)])[1].logits.node.data == -2000


@both_kinds
def test_logits_are_those_of_the_forward_pass_or_none(Node):
    z = Node(1)
    p, q = z.sigmoid(), (z * 1).sigmoid()
    z.data, q.data = 7, 0.5
    assert (p.logits.node.item(), q.logits) == (1, None)


def test_logits_of_logits_do_not_recurse():
    p = Tensor([0.5])
    for _ in range(2000):
        p = p.sigmoid()
    assert p.reshape(1, 1).logits.node.shape == (1, 1)


def test_a_gradient_in_a_probability_does_not_go_round_it():
    slope = grad(lambda p: p.logits.node)(Value(0).sigmoid())
    assert slope.data == 4


# Errors


def test_errors_name_the_shapes():
    with pytest.raises(ValueError, match=r"\(2, 3\) @ \(2, 3\)"):
        Tensor(np.ones((2, 3))) @ np.ones((2, 3))
    with pytest.raises(ValueError, match=r"In add, on shapes \(2,\), \(3,\)"):
        Tensor([1, 2]) + np.ones(3)
    with pytest.raises(ValueError, match=r"\(2,\), \(3,\)"):
        stack([Tensor([1, 2]), np.ones(3)])
    with pytest.raises(TypeError, match="use a Tensor"):
        Value([1, 2])
    with pytest.raises(TypeError, match="2 input"):
        autograd.maximum(Value(1))


# Tracing, which explain and jit stand on


@both_kinds
@pytest.mark.parametrize("peek", [bool, lambda x: x.data, lambda x: x.item(), "{:.1f}".format])
def test_a_trace_refuses_to_show_data(Node, peek):
    with tracing(), pytest.raises(TraceError):
        peek(Node(1))


def test_no_grad_stops_gradients_in_a_trace_too():
    with tracing():
        slope = grad(no_grad()(lambda x: x * x))(Value(3))
    assert slope.data == 0


# Threads


def test_no_grad_belongs_to_one_thread():
    with no_grad(), ThreadPoolExecutor(1) as pool:
        assert pool.submit(lambda: Value(1) * 2).result().requires_grad


@both_kinds
def test_threads_that_share_a_leaf_lose_no_gradient(Node):
    w = Node(1)

    def work(_):
        for _ in range(300):
            (w * 2 + w * w).backward()

    interval = sys.getswitchinterval()
    sys.setswitchinterval(1e-6)
    try:
        with ThreadPoolExecutor(4) as pool:
            list(pool.map(work, range(4)))
    finally:
        sys.setswitchinterval(interval)
    assert w.grad == 4 * 300 * 4
