"""Right gradients pass, however awkward the point, and the inputs are left as they were."""

import math
import random

import numpy as np
import pytest

import autograd as ag
import nn
from autograd import Tensor, Value, constant, grad, gradcheck, primitive


def test_the_report_is_a_table():
    report = gradcheck(lambda x, w: np.sum(x * w**2), 1.5, np.array([1.0, 3.0]))
    assert [(row.name, row.analytic) for row in report.rows] == [
        ("x", 10),
        ("w[0]", 3),
        ("w[1]", 9),
    ]
    assert [row.numeric for row in report.rows] == pytest.approx([10, 3, 9])
    assert str(report).splitlines()[2].split() == [
        "input",
        "analytic",
        "numeric",
        "error",
        "verdict",
    ]
    assert report.root.item() == 15
    assert {report.names[node]: verdict for node, verdict in report.verdicts.items()} == {
        "x": "ok",
        "w": "ok",
    }


def test_names_stay_text_in_a_notebook():
    html = gradcheck(ag.tanh, Value(1.0, label="<b>"))._repr_html_()
    assert "&lt;b&gt;" in html
    assert "<b>" not in html


@pytest.mark.parametrize(
    ("f", "slopes"),
    [
        (ag.relu, (0, 1)),
        (ag.abs, (-1, 1)),
        (lambda x: 1000 + 3 * x.relu() + x.exp(), (1, 4)),
        (ag.step, (math.inf, 0)),
        (ag.sqrt, (math.nan, math.inf)),
    ],
)
def test_a_kink_is_reported_with_its_slopes_and_is_no_failure(f, slopes):
    report = gradcheck(f, 0.0)
    assert list(report.verdicts.values()) == ["kink"]
    assert report.rows[0].slopes == pytest.approx(slopes, rel=1e-4, nan_ok=True)


def test_relu_at_zero_says_so():
    assert "kink: slopes 0 and 1" in str(gradcheck(ag.relu, 0.0))


def test_kinks_that_cancel_are_still_kinks():
    assert gradcheck(lambda x: x.relu() - (-x).relu(), 0.0).rows[0].verdict == "kink"


@pytest.mark.parametrize("x", [np.float32(100), np.array([100], np.float32)])
def test_float32_is_checked_in_float64(x):
    (row,) = gradcheck(lambda x: x**2, x).rows
    assert (row.analytic, row.numeric) == (200, pytest.approx(200, rel=1e-8))


def test_a_broadcast_input_passes_and_is_unchanged():
    x = np.broadcast_to(2.0, (3,))
    assert [row.analytic for row in gradcheck(lambda x: np.sum(x**2), x).rows] == [4, 4, 4]
    assert x.tolist() == [2, 2, 2]


@pytest.mark.parametrize(
    ("f", "x"),
    [
        (ag.tanh, 15.0),
        (ag.tanh, 800.0),
        (ag.sigmoid, -800.0),
        (ag.sigmoid, 30.0),
        (ag.exp, 700.0),
        (ag.exp, 1e-300),
        (ag.log, 1e-200),
        (ag.log, 1e200),
        (ag.sin, 1e8),
        (ag.relu, 1e-9),
        (ag.relu, -1e-9),
        (ag.arcsin, 1 - 1e-10),
        (ag.floor, 1000.5),
        (lambda x: x**2, 0.0),
        (lambda x: x**4, 0.0),
        (lambda x: (1e9 * x).tanh(), 0.0),
        (lambda x: 1e-30 * x**3, 2.0),
        (lambda x: (x + 1e9) - 1e9, 0.3),
        (lambda x: x / x, 8.8e-10),
        (lambda x: ag.logsumexp(x), np.array([-np.inf, 2.0])),
        (lambda x: np.sum(np.log(x)), np.logspace(-20, 20, 3000)),
        (lambda x: np.sum(np.where(x > 0, np.sqrt(x), 0.0)), np.array([-1.0, 4.0])),
        (lambda x: np.sum(np.tanh(x.astype(np.float32))), np.array([0.3, -1.0])),
        (lambda x: grad(lambda y: x * y * y)(x), 3.0),
    ],
)
def test_awkward_points_raise_no_false_alarm(f, x):
    assert set(gradcheck(f, x).verdicts.values()) == {"ok"}


def test_a_forward_function_that_rounds_in_secret_passes_with_a_looser_tolerance():
    rounded = primitive(
        "sine", lambda x: float(np.float32(np.sin(x))), lambda g, out, x: g * np.cos(x)
    )
    for x in np.linspace(-1, 1, 9):
        assert gradcheck(rounded, x, rtol=1e-3).passed


SMOOTH = [ag.tanh, ag.sigmoid, ag.softplus, ag.arctan, ag.square, ag.relu, ag.abs, ag.arcsinh]
JOINS = [ag.add, ag.subtract, ag.multiply, ag.maximum, ag.hypot, ag.logaddexp]


@pytest.mark.parametrize("seed", range(40))
def test_random_formulas_at_random_scales_pass(seed):
    rng = random.Random(seed)
    program = [(rng.choice(SMOOTH), rng.choice(JOINS), rng.randrange(2 + k)) for k in range(3)]

    def f(*nodes):
        for unary, binary, other in program:
            nodes = (*nodes, binary(unary(nodes[-1]), nodes[other]))
        return nodes[-1]

    point = [rng.choice([-1, 1]) * 10 ** rng.uniform(-9, 4) for _ in range(2)]
    assert gradcheck(f, *point, order=2).passed


def test_containers_are_checked_and_named_by_their_places():
    def f(p, scale, flag):
        return [p["w"][0] * p["w"][1] * scale, np.tanh(p["b"])] if flag else None

    report = gradcheck(f, {"w": (1, 2.0), "b": np.ones(2)}, constant(3.0), True)
    assert list(report.names.values()) == ["p['w'][0]", "p['w'][1]", "p['b']"]


def test_second_order():
    report = gradcheck(lambda x: x.sin() ** 2, 0.0, order=2)
    assert [(row.order, row.analytic) for row in report.rows] == [(1, 0), (2, 2)]


def network(widths, activation):
    linears = [
        nn.Linear(nin, nout, dtype=np.float32, seed=k)
        for k, (nin, nout) in enumerate(zip(widths, widths[1:], strict=False))  # noqa: RUF007
    ]
    return nn.Sequential(*[part for linear in linears for part in (activation(), linear)][1:])


@pytest.mark.parametrize(
    ("widths", "activation"),
    [([784, 128, 10], nn.ReLU), ([8] * 30 + [10], nn.Sigmoid), ([16] * 12 + [10], nn.ReLU)],
)
def test_large_and_deep_float32_models_pass_in_few_runs(widths, activation):
    model, rng, runs = network(widths, activation), np.random.default_rng(0), []
    X, y = rng.normal(size=(8, widths[0])).astype(np.float32), rng.integers(0, 10, 8)
    X[0] = 0  # with biases of 0, every relu sits on its kink

    def loss():
        runs.append(None)
        return nn.cross_entropy(model(X), y)

    assert gradcheck(loss, params=model.parameters()).passed
    assert len(runs) < 2000


def test_a_scalar_model_passes_entry_by_entry():
    model = nn.MLP(2, [3, 1], activation="tanh", seed=0)
    report = gradcheck(lambda: (model([0.5, -1.0]) - 1) ** 2, params=model)
    assert [row.node for row in report.rows] == model.parameters()


@pytest.mark.parametrize("stops", [False, True])
def test_data_and_gradients_are_left_as_they_were(stops):
    W, b, fresh = Tensor([1.1, 2.2], dtype=np.float32), Value(0.3), Tensor([1.0])
    np.sum(W * b).backward()
    data, gradient, before = W.data, W.grad, (W.data.tolist(), W.grad.tolist(), b.data, b.grad)

    def loss():
        if stops and b.data != 0.3:
            raise KeyboardInterrupt
        result = np.sum(W * b * fresh)
        result.backward()
        return result

    if stops:
        with pytest.raises(KeyboardInterrupt):
            gradcheck(loss, params=[W, b, fresh])
    else:
        gradcheck(loss, params=[W, b, fresh])
    assert W.data is data
    assert W.grad is gradient
    assert (W.data.tolist(), W.grad.tolist(), b.data, b.grad) == before
    assert W.dtype == np.float32
    assert not fresh.has_grad


def test_it_works_under_no_grad():
    with ag.no_grad():
        assert gradcheck(lambda x: x * x, 3.0).rows[0].analytic == 6
