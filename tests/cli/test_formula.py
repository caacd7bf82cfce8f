"""Formulas as people type and paste them."""

import math
import random

import pytest

from viz.formula import FormulaError, read_formula


@pytest.mark.parametrize(
    "text",
    [
        "L = (a*b + c)^2 a=2 b=-3 c=10",
        "(a*b+c)**2 a = 2 b = -3 c = 10",
        "L = (a × b + c)² a=2, b=−3, c=10.",
        "L\u00a0=\u00a0(𝑎·𝑏\u200b + 𝑐)² with a=２,b=–3,c=1e1",
        "e = a*b; d = e + c; L = d^2; a=2; b=-3; c=10;",
        "a = 2\r\nb = -3\r\nc = 10\r\nL = [a*b\r\n  + c]^2\r\n",
        "L = d^2 where d = e + c and e = a⋅b, a=4/2, b=-3, c=√100",
        "f(a, b, c) := pow(a*b + c, 2) at a=2, b=-3, c=10",
        r"$L = \left(a \cdot b + c\right)^{2}$ a=2 b=-3 c=10",
        "“L = np.square(a*b + c)” a=2 b=-3 c=10",
    ],
)
def test_every_way_of_writing_it_gives_the_same_gradients(text):
    formula = read_formula(text)
    formula.result.backward()
    assert formula.result.data == 16
    assert [formula.variable(name).grad for name in "abc"] == [-24, 16, 8]


@pytest.mark.parametrize(
    ("text", "value"),
    [
        ("-x^2 x=3", -9),
        ("2^x^2 x=3", 512),
        ("2^-x*4 x=1", 2),
        ("8/x/2 - x - 1 x=2", -1),
        ("x⁻¹ + x³ x=2", 8.5),
        ("1/(1 + e^-x) x=0", 0.5),
        ("1/(1 + e⁻ˣ) x=0", 0.5),
        ("e^x e=3 x=2", 9),
        ("ln(x) + log(x) + log₂(x) x=2", 2 * math.log(2) + 1),
        ("σ(w₁·x₁ − θ) w1=1 x_1=2 theta=2", 0.5),
        (r"\frac{1}{2}(\hat{y} - y_{1})^2 ŷ=3 y1=1", 2),
        ("½(y − t)² y=3 t=1", 2),
        ("|x - |y|| x=1 y=-3", 2),
        ("max(0,x) + min(x, 3, -1) x=2", 1),
        ("ReLU(x) + leaky_relu(x) x=-100", -1),
        ("sin(x) x=π/2", 1),
        ("w[0]*W⁽¹⁾*lambda w0=2 W⁽¹⁾=3 λ=4", 24),
    ],
)
def test_values(text, value):
    assert read_formula(text).result.data == pytest.approx(value)


@pytest.mark.parametrize("seed", range(30))
def test_precedence_is_pythons(seed):
    rng = random.Random(seed)

    def random_text(depth):
        if not depth:
            return rng.choice(["x", "y", "2.0", "-x", "y**2", "x**-y"])
        joined = random_text(depth - 1) + rng.choice("+-*") + random_text(depth - 1)
        return rng.choice(["{}", "({})", "-({})", "{}/y"]).format(joined)

    text = "x*" + random_text(3)
    expected = eval(text, {"x": 1.5, "y": 0.7})
    assert read_formula(text.replace("**", "^") + " x=1.5 y=.7").result.data == pytest.approx(
        expected
    )


def test_names_are_shown_as_first_written():
    formula = read_formula("ŷ = w₁*θ w1=1 theta=2 spare=3")
    assert [node.label for node in (formula.result, *formula.result.inputs)] == ["ŷ", "w₁", "θ"]
    assert formula.unused == ["spare"]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("2x x=1", "write 2*x"),
        ("2(a+b) a=1 b=2", "operator is missing"),
        ("L = 2 x x=1", "write 2*x"),
        ("w₁x₁ w1=1 x1=2", "write w₁*x₁"),
        ("a*b a=1", "b has no value"),
        ("e*x x=1", "e has no value"),
        ("sigmod(x) x=1", "Did you mean sigmoid?"),
        ("a(b+1) a=1 b=1", "no function named 'a'"),
        ("sin x x=1", "needs brackets"),
        ("log(x, 2) x=1", "takes 1 argument"),
        ("2*x x=1,5", "as in 1.5"),
        ("0,5*x x=1", "as in 0.5"),
        ("tanh(0,5*x) x=1", "as in 0.5"),
        ("max(x, 0,5) x=1", "as in 0.5"),
        ("(a+b a=1 b=1", "never closed"),
        ("a+b) a=1 b=1", "never opened"),
        ("a+ a=1", "missing after '+'"),
        ("a*b a= b=2", "missing after '='"),
        ("a+b = c", "Only a name"),
        ("2*x x=1 x=2", "assigned twice"),
        ("y = x; x = y + 1", "defined by itself"),
        ("2*x x=1/0", "finite"),
        ("1e999*x x=1", "too large"),
        ("a=2 b=3", "no formula"),
        ("", "no formula"),
        ("__import__('os').getcwd()", "cannot hold"),
        ("x.real x=1", "cannot hold"),
        pytest.param("(" * 60 + "x" + ")" * 60, "nested more than 50", id="deep"),
        pytest.param("+".join("x" * 600), "limit is 500", id="many"),
        pytest.param("x" * 20_000, "limit is 10,000", id="long"),
    ],
)
def test_mistakes_get_one_clear_line(text, message):
    with pytest.raises(FormulaError) as caught:
        read_formula(text)
    assert message in str(caught.value)
    assert "\n" not in str(caught.value)


def test_any_text_gives_a_graph_or_a_formula_error():
    rng = random.Random(0)
    pieces = [*"xxxye12+-*/^()|,;=²√½ .{}_\\", "max(", "sin(", " x=2 ", " y=", r"\frac", "⁽", "pi"]
    read = 0
    for _ in range(3000):
        text = "".join(rng.choices(pieces, k=rng.randint(1, 6))) + " x=1"
        try:
            read += read_formula(text).result.requires_grad
        except FormulaError:
            continue
    assert read > 30
