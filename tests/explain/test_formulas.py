"""Formulas are right, and read as a person would write them."""

import math
import re

import numpy as np
import pytest
from matplotlib.mathtext import MathTextParser

import autograd as ag
from autograd import Tensor, Value, explain, primitive


def last_steps(f, *leaves, names="ab"):
    y = f(*leaves)
    solution = explain(y, names={**dict(zip(leaves, names, strict=False)), y: "y"}, seed=1.0)
    return [step for step in solution.steps if step.result is solution.root]


def test_a_step_in_text_and_in_latex():
    a, b = Value(2.0), Value(-3.0)
    e = a * b
    L = e * -2
    step = explain(L).steps[1]
    assert str(step) == "∂L/∂a += ∂L/∂e · ∂e/∂a = ∂L/∂e · b = −2 · −3 = 6"
    assert step.symbols.latex.endswith(r"= \frac{\partial L}{\partial e} \cdot b")
    assert step.numbers.latex == r"-2 \cdot (-3) = 6"


@pytest.mark.parametrize(
    ("f", "text", "latex"),
    [
        (lambda a, b: a - b, "−1", "-1"),
        (lambda a, b: a / b, "−a / b²", r"-\frac{a}{b^{2}}"),
        (lambda a, b: 1 / b, "−1 / b²", r"-\frac{1}{b^{2}}"),
        (lambda a, b: b**2, "2 · b", r"2 \cdot b"),
        (lambda a, b: b**3, "3 · b²", r"3 \cdot b^{2}"),
        (lambda a, b: b**1, "1", "1"),
        (lambda a, b: b**0, "0", "0"),
        (lambda a, b: b**-1, "−b⁻²", "-b^{-2}"),
        (lambda a, b: b ** (1 / 3), "(1 / 3) · b^(−2 / 3)", r"\frac{1}{3} \cdot b^{-\frac{2}{3}}"),
        (lambda a, b: b**a, "b^a · log(b)", r"b^{a} \cdot \log(b)"),
        (lambda a, b: b * 1.00001, "1.00001", "1.00001"),
        (lambda a, b: b.sqrt(), "1 / (2 · √b)", r"\frac{1}{2 \cdot \sqrt{b}}"),
        (lambda a, b: b.log2(), "1 / (b · log(2))", r"\frac{1}{b \cdot \log(2)}"),
        (lambda a, b: a.cos(), "−sin(a)", r"-\sin(a)"),
        (lambda a, b: a.tanh(), "1 − y²", "1 - y^{2}"),
        (lambda a, b: a.sigmoid(), "y · (1 − y)", r"y \cdot (1 - y)"),
        (lambda a, b: ag.logsumexp([a, b]), "exp(b − y)", r"\exp(b - y)"),
    ],
)
def test_local_derivatives(f, text, latex):
    formula = last_steps(f, Value(0.5), Value(3.0))[-1].formula
    assert (formula.text, formula.latex) == (text, latex)


@pytest.mark.parametrize(
    ("f", "formula", "reason"),
    [
        (lambda a, b: a.relu(), "0", "as a ≤ 0"),
        (lambda a, b: b.relu(), "1", "as b > 0"),
        (lambda a, b: a.leaky_relu(0.1), "0.1", "as a ≤ 0"),
        (lambda a, b: ag.maximum(a, b), "0", "as a < b"),
        (lambda a, b: ag.maximum(b, 3), "1 / 2", "as b = 3"),
    ],
)
def test_a_choice_shows_the_branch_taken_and_why(f, formula, reason):
    step = last_steps(f, Value(-2.0), Value(3.0))[0]
    assert (step.formula.text, step.reason.text) == (formula, reason)
    assert str(step).endswith(f"({reason})")


def as_python(text):
    raised = str.maketrans("⁰¹²³⁴⁵⁶⁷⁸⁹⁻", "0123456789-")
    text = re.sub("[⁰¹²³⁴⁵⁶⁷⁸⁹⁻]+", lambda match: f"**({match[0].translate(raised)})", text)
    text = re.sub(r"√([\w.]+)", r"sqrt(\1)", text)
    for sign, python in {"−": "-", "·": "*", "^": "**", "√": "sqrt", "σ": "sigmoid"}.items():
        text = text.replace(sign, python)
    return text


SCALAR_OPERATIONS = [
    op
    for op in ag.OPERATIONS.values()
    if op.scalar and op.differentiable and op.arity in (1, 2) and op.name != "identity"
]


@pytest.mark.parametrize("op", SCALAR_OPERATIONS, ids=lambda op: op.name)
@pytest.mark.parametrize("point", [(0.625, 1.75), (-0.375, -2.0), (1.375, -0.875)])
def test_what_is_printed_is_the_slope(op, point):
    point = point[: op.arity]
    for step in last_steps(op, *map(Value, point)):
        above, below = list(point), list(point)
        above[step.position] += 1e-6
        below[step.position] -= 1e-6
        slope = (op(*above) - op(*below)) / 2e-6
        if math.isfinite(slope):
            scope = {**vars(ag), **dict(zip("ab", point, strict=False)), "y": op(*point)}
            assert eval(as_python(step.formula.text), scope) == pytest.approx(slope, abs=1e-6)
            for side in step.numbers.text.split(" = "):
                assert eval(as_python(side), scope) == pytest.approx(slope, rel=5e-3, abs=1e-6)
        assert not re.search(r"(?<![\w.])1 · |· 1(?![\w.])|\(\w\)¹|\(\(\w\)\)", step.formula.text)
        MathTextParser("path").parse(f"${step.formula.latex}$")


@pytest.mark.parametrize(
    ("rule", "formula"),
    [
        (lambda g, out, x: g * 3 * x**2, "3 · a²"),
        (lambda g, out, x: x * g * x * 3, "3 · a²"),
        (lambda g, out, x: g * np.where(x > 0, 1, out + 1), "y + 1"),
        (lambda g, out, x: g if x > 0 else -g * x, "−a"),
        (lambda g, out, x: g * math.cos(x), "∂y/∂a"),
        (lambda g, out, x: g * sum(x**k for k in range(50)), "∂y/∂a"),
    ],
)
def test_a_primitive_gets_its_formula_from_its_rule(rule, formula):
    (step,) = last_steps(primitive("mine", lambda x: x**3, rule), Value(-2.0))
    assert step.formula.text == formula
    assert step.local == rule(1.0, -8.0, -2.0)


def test_a_primitive_is_written_in_its_own_notation():
    cube = primitive(
        "cube", lambda x: x**3, lambda g, out, x: g * 3 * x**2, text="{0}³", latex="{0}^{{3}}"
    )
    x = Value(-2.0)
    y = cube(x)
    (step,) = explain(y).forward
    assert (str(step), step.latex()) == ("y = x³ = (−2)³ = −8", "y = x^{3} = (-2)^{3} = -8")


@pytest.mark.parametrize(
    ("f", "shapes", "formulas"),
    [
        (lambda a, b: a @ b, [(3, 4), (4, 5)], ["∂y/∂y @ bᵀ", "aᵀ @ ∂y/∂y"]),
        (lambda a, b: a @ b, [(3, 4), (4,)], ["outer(∂y/∂y, b)", "∂y/∂y @ a"]),
        (lambda a, b: a * b, [(3, 4), (4,)], ["b", "a"]),
        (lambda a: a.relu(), [(3, 4)], ["a > 0"]),
        (lambda a: a.sigmoid(), [(3, 4)], ["y ⊙ (1 − y)"]),
        (lambda a: a.T, [(3, 4)], ["(∂y/∂y)ᵀ"]),
        (lambda a: a.mean(1), [(3, 4)], ["broadcast((1 / 4) · ∂y/∂y, (3, 4))"]),
        (lambda a: a.softmax(), [(3, 4)], ["y ⊙ (∂y/∂y − sum(∂y/∂y ⊙ y, axis=1))"]),
        (lambda a, b: ag.concatenate([a, b]), [(2,), (3,)], ["(∂y/∂y)[0:2]", "(∂y/∂y)[2:5]"]),
    ],
)
def test_tensor_rules(f, shapes, formulas):
    steps = last_steps(f, *[Tensor(np.ones(shape)) for shape in shapes])
    assert [step.formula.text for step in steps] == formulas


def test_indexing_adds_to_the_entries_read():
    (step,) = last_steps(lambda a: a[1:, 0], Tensor(np.ones((3, 4))))
    assert str(step) == "(∂y/∂a)[1:, 0] += ∂y/∂y = [1, 1]"


def test_large_arrays_are_shown_by_their_shapes():
    step = last_steps(lambda a, b: a @ b, Tensor(np.ones((32, 10))), Tensor(np.ones((10, 4))))[1]
    assert step.numbers.text == "⟨32×10⟩ᵀ @ ⟨32×4⟩ → ⟨10×4⟩"
