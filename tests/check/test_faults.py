"""Planted faults are caught, and blamed on the right input and operation."""

import math
import pickle

import numpy as np
import pytest

import autograd as ag
import nn
from autograd import GradientError, Value, constant, gradcheck, primitive

RNG = np.random.default_rng(0)
A, B, ROW = RNG.normal(size=(3, 3)), RNG.normal(size=(3, 3)), RNG.normal(size=3)


def failure(*args, **kwargs):
    with pytest.raises(GradientError) as caught:
        gradcheck(*args, **kwargs)
    assert str(caught.value) == str(caught.value.report)
    return caught.value.report


def blamed(report):
    """The names of the inputs and of the operations that are marked wrong."""
    wrong = [node for node, verdict in report.verdicts.items() if verdict == "wrong"]
    assert set(wrong) - set(report.names) <= set(ag.graph_order(report.root))
    return {report.names[node] if node.op is None else node.op.name for node in wrong}


def square_with(rule):
    return primitive("planted", lambda x: x**2, rule)


@pytest.mark.parametrize(
    ("rule", "hint"),
    [
        (lambda g, out, x: g * x, "gives 3 where the slope is 6 (2 times too small)"),
        (lambda g, out, x: -g * 2 * x, "the sign is wrong"),
        (lambda g, out, x: g * 2.002 * x, "gives 6.006"),
        (lambda g, out, x: 2 * x, "The rule of planted"),
        (lambda g, out, x: g * 0.0, "gives 0"),
        (lambda g, out, x: g * math.nan, "gives nan"),
    ],
    ids=["factor", "sign", "0.1%", "forgets g", "zero", "nan"],
)
def test_a_wrong_rule_names_the_input_and_the_operation(rule, hint):
    square = square_with(rule)
    report = failure(lambda x, y: (square(x) / 10).sin() + y, 3.0, 1.0)
    assert blamed(report) == {"x", "planted"}
    assert "gradient of x" in report.summary
    assert hint in str(report)


@pytest.mark.parametrize("offset", [lambda x: 0.0, lambda x: 1e9, lambda x: x])
def test_a_wrong_rule_whose_gradient_is_only_1e_8(offset):
    square = square_with(lambda g, out, x: g * x)
    assert blamed(failure(lambda x: offset(x) + 1e-8 * square(x), 0.5)) == {"x", "planted"}


@pytest.mark.parametrize("right", [B, RNG.normal(size=(3, 2))], ids=["square", "oblong"])
def test_a_transposed_matmul_rule(right):
    product = primitive(
        "planted", np.matmul, lambda g, out, x, y: g @ y, lambda g, out, x, y: x.T @ g,
        elementwise=False,
    )  # fmt: skip
    assert blamed(failure(lambda a, b: np.sum(np.tanh(product(a, b))), A, right)) >= {
        "a",
        "planted",
    }


def test_a_missed_unbroadcast():
    add = primitive(
        "planted", np.add, lambda g, out, x, y: g, lambda g, out, x, y: g[0], elementwise=False
    )
    report = failure(lambda a, bias: np.sum(add(a, bias) ** 2), A, ROW)
    assert blamed(report) == {"bias", "planted"}
    assert "input 2 of 2" in str(report)


def test_a_fault_in_a_built_in_rule(monkeypatch):
    monkeypatch.setattr(ag.tanh, "rules", (lambda g, out, x: g * (1 - out),))
    model = nn.MLP(2, [3, 1], activation="tanh", seed=0)
    report = failure(lambda: model([0.5, -1.0]) ** 2, params=model.parameters())
    assert blamed(report) == {"tanh", *[p.label for p in model.layers[0].parameters()]}


def test_one_entry_in_100_000_that_is_off_by_a_thousandth():
    factors = np.ones((250, 400))
    factors[31, 15] = 1.001
    double = primitive("planted", lambda x: 2 * x, lambda g, out, x: 2 * g * factors)
    report = failure(lambda W: np.sum(np.sin(double(W))), RNG.normal(size=factors.shape))
    assert "gradient of W[31, 15] is wrong" in report.summary
    assert blamed(report) == {"W", "planted"}


@pytest.mark.parametrize("x", [0.0, 1e-9, -1e-9])
def test_a_kink_does_not_hide_a_wrong_rule(x):
    ramp = primitive("planted", lambda x: np.maximum(x, 0.0), lambda g, out, x: g * 0.5)
    assert blamed(failure(ramp, x)) == {"x", "planted"}


def test_a_rule_that_is_wrong_only_at_its_kink():
    ramp = primitive("planted", abs, lambda g, out, x: g * np.where(x == 0, 5.0, np.sign(x)))
    assert blamed(failure(ramp, 0.0)) == {"x", "planted"}


def without_a_graph(x):
    with ag.no_grad():
        y = x.exp()
    return x * y


@pytest.mark.parametrize(
    ("f", "way"),
    [
        (lambda x: x.detach() ** 2, "cut by detach"),
        (lambda x: x * x.detach(), "cut by detach"),
        (lambda x: x.relu() + (x - 3).relu() + x.detach(), "cut by detach"),
        (lambda x: x * x.data, "cut by .data (test_faults.py, line"),
        (lambda x: x * math.exp(x.item()), "cut by .item()"),
        (without_a_graph, "cut by no_grad"),
    ],
)
def test_a_cut_gradient_names_the_input_and_the_cut(f, way):
    report = failure(f, 3.0)
    assert "gradient of x" in report.summary
    assert way in str(report)


def test_a_gradient_of_nan_fails_and_says_where_it_comes_from():
    assert "sqrt has no finite slope" in str(failure(lambda x: (x * x).sqrt(), 0.0))


@pytest.mark.parametrize(
    "rule",
    [
        lambda g, out, x: g * 2 * ag.data_of(x),
        lambda g, out, x: ag.data_of(g) * 2 * x,
        lambda g, out, x: g * 2 * math.fabs(x),
    ],
)
def test_a_rule_that_is_right_only_at_first_order(rule):
    square = square_with(rule)
    assert gradcheck(lambda x: square(x).sin(), 1.5).passed
    assert blamed(failure(lambda x: square(x).sin(), 1.5, order=2)) == {"x", "planted"}


def test_a_hand_derived_gradient_is_marked():
    def f(x, w):
        return np.sum(x * w**2)

    assert gradcheck(f, 1.5, ROW, against=lambda x, w: (np.sum(w**2), 2 * x * w)).passed
    report = failure(f, 1.5, ROW, against=lambda x, w: (np.sum(w**2), x * w))
    assert blamed(report) == {"w"}
    assert "hand-derived" in report.summary


def test_a_hand_derived_gradient_of_plain_python():
    assert gradcheck(lambda x: math.exp(2 * x), 1, against=lambda x: 2 * math.exp(2 * x)).passed
    assert (
        "2 times"
        in failure(lambda x: math.exp(2 * x), 1, against=lambda x: math.exp(2 * x)).summary
    )


def test_a_hand_derived_gradient_of_parameters():
    w, b = Value(2.0), Value(1.0)
    assert gradcheck(lambda: w * w + b, params=[w, b], against=lambda: [2 * w.data, 1]).passed
    assert blamed(failure(lambda: w * w + b, params=[w, b], against=lambda: [w.data, 1])) == {"w"}


def test_a_hand_derived_gradient_may_take_either_side_of_a_kink_but_no_more():
    assert gradcheck(ag.relu, 0.0, against=lambda x: float(x >= 0)).rows[0].verdict == "kink"
    assert not failure(ag.relu, 0.0, against=lambda x: 5.0).passed


@pytest.mark.parametrize("answer", [np.ones((2, 3)), np.ones(2), None])
def test_a_hand_derived_gradient_of_the_wrong_shape(answer):
    assert "wrong form" in failure(np.sum, np.ones((3, 2)), against=lambda x: answer).summary


def test_the_error_is_an_assertion_that_can_cross_processes():
    error = GradientError(failure(lambda x: x * x.detach(), 3.0))
    assert isinstance(error, AssertionError)
    assert str(pickle.loads(pickle.dumps(error))) == str(error)


W = Value(2.0)
STALE = W * W


@pytest.mark.parametrize(
    ("check", "message"),
    [
        (lambda: gradcheck(lambda: W * W), "no finite numbers"),
        (lambda: gradcheck(lambda: W * W, params=[]), "no finite numbers"),
        (lambda: gradcheck(np.sum, np.ones(0)), "no finite numbers"),
        (lambda: gradcheck(lambda x: 3.0, 1.0), "does not depend"),
        (lambda: gradcheck(lambda: W * W, params=[Value(1.0)]), "does not depend"),
        (lambda: gradcheck(lambda: STALE, params=[W]), "computed earlier"),
        (lambda: gradcheck(ag.log, -1.0), "finite result"),
        (lambda: gradcheck(lambda x: x * RNG.normal(), 1.0), "random seed"),
        (lambda: gradcheck(lambda x: x + 1e20, 1.0, against=lambda x: 5.0), "rounding"),
        (lambda: gradcheck(lambda: W, params=[constant(1.0)]), "is a constant"),
        (lambda: gradcheck(lambda: W, params=[STALE]), "computed by multiply"),
        (lambda: gradcheck(lambda: W, params=[np.ones(2)]), "Values and Tensors"),
        (lambda: gradcheck(STALE, 1.0), "takes functions"),
        (lambda: gradcheck(lambda x: None, 1.0), "returns numbers"),
        (lambda: gradcheck(ag.tanh, ROW, against=np.cos), "one number"),
        (lambda: gradcheck(ag.tanh, 1.0, order=3), "order"),
    ],
)
def test_it_cannot_pass_while_checking_nothing(check, message):
    with pytest.raises((TypeError, ValueError), match=message):
        check()


def test_chaos_is_neither_passed_nor_blamed():
    def logistic_map(x):
        for _ in range(300):
            x = 3.9 * x * (1 - x)
        return x

    with pytest.raises(ValueError, match="no measurable slope"):
        gradcheck(logistic_map, 0.3)


def layers(p):
    return np.sum(np.tanh(ROW * p["W1"]) * p["W2"])


def backprop(p, prefix=""):
    h = np.tanh(ROW * p["W1"])
    return {prefix + "W2": h, prefix + "h": p["W2"], prefix + "W1": p["W2"] * (1 - h**2) * ROW}


POINT = {"W1": ROW / 2, "W2": ROW + 1}


@pytest.mark.parametrize("prefix", ["", "d", "grad_"])
@pytest.mark.parametrize("wrap", [lambda g: g, lambda g: (g,), lambda g: {"p": g}])
def test_a_hand_derived_dict_is_matched_by_key(prefix, wrap):
    assert gradcheck(layers, POINT, against=lambda p: wrap(backprop(p, prefix))).passed


def test_right_numbers_under_the_wrong_keys_fail():
    def swapped(p):
        return {"W2": backprop(p)["W1"], "W1": backprop(p)["W2"]}

    assert "p['W1'][0]" in failure(layers, POINT, against=swapped).summary
    assert "no key 'W1'" in failure(layers, POINT, against=lambda p: {"W2": ROW}).summary


def test_keys_name_arguments_and_parameters():
    answer = {"db": 2.0, "da": 3.0}
    assert gradcheck(lambda a, _, b: a * b, 2.0, True, 3.0, against=lambda *_: answer).passed
    a, b = Value(2), Value(3)
    assert gradcheck(lambda: a * b, params={"a": a, "b": b}, against=lambda: answer).passed
    pairs = [{"a": 2.0, "b": 3.0}]
    assert gradcheck(lambda p: p[0]["a"] * p[0]["b"], pairs, against=lambda p: [answer]).passed


def test_the_usual_slips_are_named():
    assert "3 times too large" in failure(np.mean, np.ones(3), against=np.ones_like).summary
    assert "must return" in failure(np.sum, ROW, against=lambda x: None).summary
    assert "constant(x)" in failure(np.dot, ROW, ROW, against=lambda x, w: w).summary
    assert "nearby" not in failure(ag.relu, 0.0, against=lambda x: 5.0).summary
    forgetful = ag.primitive("exp", np.exp, lambda g, out, x: out)
    assert "ignores g" in str(failure(forgetful, 0.3))
    swapped = ag.primitive("times", lambda a, b: a * b, *[lambda g, out, a, b: g * a] * 2)
    assert "gradient of a is wrong" in failure(swapped, 1.0, 2.0).summary


def test_a_product_that_was_not_declared_to_mix_entries():
    rules = lambda g, out, a, b: g @ b.T, lambda g, out, a, b: a.T @ g
    assert gradcheck(ag.primitive("mm", np.matmul, *rules), np.eye(4, 3), np.ones((3, 2))).passed
