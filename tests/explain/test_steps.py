"""The steps' numbers are those of the engine's own backward pass."""

import gc
import math
import random
import weakref

import numpy as np
import pytest

import autograd as ag
from autograd import Tensor, Value, constant, explain

UNARY = [ag.tanh, ag.sigmoid, ag.relu, ag.sin, ag.abs, ag.negative, ag.softplus, lambda x: x**2]
BINARY = [ag.add, ag.subtract, ag.multiply, ag.maximum, lambda x, y: x / (2 + y * y)]


def random_graph(rng, leaves, extra=()):
    nodes = list(leaves)
    for _ in range(rng.randint(3, 14)):
        x, y, z = (rng.choice(nodes) for _ in range(3))
        nodes.append(
            rng.choice(
                [
                    lambda x, y, z: rng.choice(UNARY)(x),
                    lambda x, y, z: rng.choice(BINARY)(x, y),
                    lambda x, y, z: rng.choice(BINARY)(rng.uniform(-2, 2), y),
                    lambda x, y, z: ag.weighted_sum([x, y], [z, 0.5], rng.choice([x, 0.0])),
                    lambda x, y, z: ag.where(x > 0, y, z),
                    *extra,
                ]
            )(x, y, z)
        )
    return nodes, sum(nodes[-3:])


def check_against_backward(nodes, L):
    solution = explain(L)
    assert not any(node.has_grad for node in nodes)
    L.backward()
    used = set(ag.graph_order(L))
    running = {}
    for step in solution.steps:
        running[step.input] = running.get(step.input, 0) + step.contribution
        np.testing.assert_allclose(step.total, running[step.input], atol=1e-12)
        assert step.is_last == (step is [s for s in solution.steps if s.input is step.input][-1])
        assert step.formula.text
        assert str(step).startswith(("∂", "(∂"))
        assert step.latex().count("{") == step.latex().count("}")
    for node in used.intersection(nodes):
        np.testing.assert_allclose(running[solution.term_of(node)], node.grad, atol=1e-12)
    return solution


@pytest.mark.parametrize("seed", range(40))
def test_totals_equal_backward_on_random_scalar_graphs(seed):
    rng = random.Random(seed)
    solution = check_against_backward(
        *random_graph(rng, [Value(rng.uniform(-2, 2)) for _ in range(3)])
    )
    for step in solution.steps:
        assert step.contribution == pytest.approx(step.upstream * step.local)
    for leaf in solution.leaves:
        paths = solution.paths(leaf, limit=2000)
        if len(paths.shown) == paths.count:
            assert sum(path.product for path in paths.shown) == pytest.approx(leaf.grad, abs=1e-9)


@pytest.mark.parametrize("seed", range(25))
def test_totals_equal_backward_on_random_tensor_graphs(seed):
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    leaves = [Tensor(numbers.normal(size=shape)) for shape in [(3, 3), (3,), (3, 1)]] + [Value(0.7)]
    square = np.ones((3, 3))
    extra = [
        lambda x, y, z: (x * square) @ (y * square) / 4,
        lambda x, y, z: (x * square)[[0, 0, 2]] + (y * square)[1],
        lambda x, y, z: ag.softmax(x * square) * (y * square).mean(0),
    ]
    nodes, total = random_graph(rng, leaves, extra)
    check_against_backward(nodes, np.sum(total * square))


def test_a_square_has_two_edges_that_add_up():
    x = Value(3.0)
    first, second = explain(x * x).steps
    assert (first.position, first.total, first.is_last) == (0, 3, False)
    assert (second.position, second.total, second.is_last) == (1, 6, True)
    assert str(second).endswith("(total 6)")


def test_gradients_are_left_as_they_were():
    x = Value(3.0)
    L = x * x
    L.backward()
    assert explain(L).term_of(x).grad == 6
    assert x.grad == 6


def test_it_uses_the_data_that_the_forward_pass_saw():
    x, W = Value(3.0), Tensor([1.0, 2.0])
    L = np.sum(W * W) + x * x
    x.data, W.data[0] = 10.0, 50.0
    solution = explain(L)
    assert (solution.term_of(x).data, solution.term_of(x).grad) == (3, 6)
    assert solution.term_of(W).grad.tolist() == [2, 4]


def test_a_weighted_sum_is_opened_into_products_and_sums():
    w1, w2, b = Value(2.0), Value(3.0), Value(1.0)
    a = ag.weighted_sum([w1, w2], [constant(5.0, "x1"), constant(7.0, "x2")], b)
    assert [step.symbols.text for step in explain(a).forward] == [
        "u₁ = w1 · x1",
        "u₂ = w2 · x2",
        "u₃ = u₁ + u₂",
        "a = u₃ + b",
    ]


def test_a_branch_not_taken_contributes_zero_and_not_nan():
    x = Value(0.0)
    solution = explain(ag.where(x > 0, x.sqrt(), 2 * x))
    assert solution.term_of(x).grad == 2


def test_the_sum_that_undoes_a_broadcast_is_shown():
    X, b, c = Tensor(np.ones((5, 4))), Tensor(np.ones(4)), Tensor(np.ones((5, 1)))
    z = X + b
    L = np.sum(z * c)
    steps = {step.input.name: step for step in explain(L).steps}
    assert [steps[name].summed_axes for name in "Xbc"] == [(), (0,), (1,)]
    assert steps["b"].symbols.text.endswith("= sum(∂L/∂z, axis=0)")
    assert steps["b"].numbers.text == "sum(⟨5×4⟩, axis=0) = [5, 5, 5, 5]"


def test_updates_give_the_step_of_gradient_descent_and_change_nothing():
    w = Value(2.0)
    L = w * constant(6.0, "x")
    (update,) = explain(L, lr=0.1).updates
    assert (update.change, update.new) == pytest.approx((-0.6, 1.4))
    assert str(update) == "Δw = −η ∂L/∂w = −0.1 · 6 = −0.6,  w ← 2 − 0.6 = 1.4"
    assert w.data == 2
    assert explain(L).updates == []


def test_paths_are_counted_and_bounded():
    x = y = Value(1.0)
    for _ in range(200):
        y = y + y
    paths = explain(y).paths(x, limit=3)
    assert (paths.count, len(paths.shown), paths.total) == (2**200, 3, 2.0**200)
    assert "about 10⁶⁰ paths" in str(paths)
    assert len(str(paths)) < 1000


def test_paths_print_as_a_sum():
    x = Value(2.0)
    u = 3 * x
    L = u * x
    assert str(explain(L).paths("x")).splitlines() == [
        "∂L/∂x is a sum over 2 paths from L back to x:",
        "  ∂L/∂u · ∂u/∂x = 2 · 3 = 6",
        "  ∂L/∂x = 6  (the direct edge)",
        "∂L/∂x = 6 + 6 = 12",
    ]


def test_a_long_chain_prints_in_short_and_is_freed_without_the_cycle_collector():
    x = y = Value(1.0)
    for _ in range(5000):
        y = y * 1.0001
    solution = explain(y)
    assert solution.term_of(x).grad == pytest.approx(1.0001**5000)
    assert "4,000 more lines" in str(solution)
    gc.disable()
    try:
        page = weakref.ref(solution.steps[0]._page)
        del solution
        assert page() is None
    finally:
        gc.enable()


def test_a_seed_starts_the_pass():
    t = Tensor([1.0, 2.0])
    assert explain(t * t, seed=[1, 10]).term_of(t).grad.tolist() == [2, 40]
    with pytest.raises(ValueError, match=r"shape is \(2,\).*seed"):
        explain(t * t)


def test_a_constant_has_a_forward_pass_only():
    solution = explain(constant(2.0, "c") * 3)
    assert (len(solution.forward), solution.steps) == (1, [])
    assert "constant" in str(solution)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda L: explain(2.0), "not float"),
        (lambda L: explain(L, digits=0), "significant digits"),
        (lambda L: explain(L, lr=math.nan), "learning rate"),
        (lambda L: explain(L).paths(Value(1.0)), "not computed from"),
        (lambda L: explain(L).paths("k"), "constant"),
        (lambda L: explain(L).paths("nobody"), "named 'nobody'"),
    ],
)
def test_wrong_use_is_explained(call, message):
    with pytest.raises((TypeError, ValueError), match=message):
        call(Value(1.0) * constant(2.0, "k"))


def test_the_working_has_no_idle_stages():
    x = Value(3.0)
    y = x**2
    assert [str(step) for step in explain(y / 4).steps] == [
        "∂L/∂y += ∂L/∂L · ∂L/∂y = 1 · 0.25 = 0.25",
        "∂L/∂x += ∂L/∂y · ∂y/∂x = ∂L/∂y · 2 · x = 0.25 · 2 · 3 = 0.25 · 6 = 1.5",
    ]
    assert explain(y).steps[0].numbers.text == "1 · 2 · 3 = 6"


def test_zero_times_infinity_gives_its_reason():
    last = explain(Value(0.0).sqrt() * 0).steps[-1]
    assert str(last).endswith("0 · inf = 0  (no gradient arrives, so none leaves)")


def test_the_zero_that_starts_a_sum_is_left_out_unless_it_has_a_name():
    a, b = Value(1.0), Value(2.0)
    assert [step.symbols.text for step in explain(sum([a, b])).forward] == ["L = a + b"]
    kept = 0 + a
    assert explain(kept * b).forward[0].symbols.text == "kept = 0 + a"


def test_a_graph_past_the_limit_is_refused():
    x = Value(1.0)
    wide = [ag.weighted_sum([x] * 5000, [x] * 5000, 0.0) for _ in range(101)]
    with pytest.raises(ValueError, match=r"1,010,\d+ edges.*stop at 1,000,000"):
        explain(sum(wide))
