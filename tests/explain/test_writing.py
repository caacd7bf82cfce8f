"""Numbers and names."""

import math
import re
import subprocess
import sys

import pytest

from autograd import Value, explain, format_number, variable_names


@pytest.mark.parametrize(
    ("x", "digits", "text"),
    [
        (2.0, 4, "2"),
        (-0.0, 4, "0"),
        (100.0, 1, "100"),
        (-0.123456, 4, "−0.1235"),
        (0.99996, 4, "1"),
        (12345.678, 4, "12346"),
        (0.00012344, 3, "0.000123"),
        (-1.5e-7, 4, "−1.5e−7"),
        (2e300, 4, "2e300"),
        (-math.inf, 4, "−inf"),
        (math.nan, 4, "nan"),
    ],
)
def test_format_number(x, digits, text):
    assert format_number(x, digits) == text


def test_labels_come_before_variables_and_the_rest_are_made_up():
    a, u = Value(1.0, label="α"), Value(2.0)
    terms = explain((a * u + Value(3.0)) * 4).terms
    assert [(term.name, term.named) for term in terms] == [
        ("α", True), ("u", True), ("t₁", False), ("v₁", False), ("t₂", False), ("c₁", False),
        ("L", False),
    ]  # fmt: skip
    assert u.label is None


def test_names_stay_unique():
    total = Value(1.0, label="w") + Value(2.0, label="w") * Value(3.0, label="L")
    names = [term.name for term in explain(total, names={}).terms]
    assert names[:3] == ["w", "w₍₂₎", "L"]
    assert len(set(names)) == len(names)


def test_names_come_from_small_containers_and_from_outer_callers():
    w, params = [[Value(0), Value(1)]], {"bias": Value(2)}
    for p in w[0]:
        p.zero_grad()

    def helper():
        return variable_names()

    names = helper()
    assert [names[node] for node in (*w[0], params["bias"])] == ["w₀₀", "w₀₁", "bias"]


def test_long_lists_and_a_notebooks_history_give_no_names():
    x = Value(1.0)
    assert variable_names({"_": x, "_3": x, "Out": {3: x}, "many": [x] * 1000}) == {}


@pytest.mark.parametrize(
    ("label", "latex"),
    [
        ("w1", "w_{1}"),
        ("θ₂", r"\theta_{2}"),
        ("ŷ", r"\hat{y}"),
        ("w⁽¹⁾₂₃", "w_{23}^{(1)}"),
        ("loss", r"\mathrm{loss}"),
        ("y_true", r"\text{y}\_\text{true}"),
        ("가중치", r"\text{가중치}"),
        ("50%$", r"\text{50}\%\$"),
    ],
)
def test_latex_names(label, latex):
    assert explain(Value(1.0, label=label)).root.symbol.latex == latex


@pytest.mark.parametrize("label", [r"\input{x}", "a}b{", "x|{y}", "ends\\", "{0}", "a & b", "$$"])
def test_a_label_stays_text(label):
    solution = explain(Value(2.0, label=label).sigmoid() ** 2, lr=0.1)
    assert label in str(solution)
    latex = solution.steps[-1].latex()
    assert r"\input" not in latex
    unescaped = re.sub(r"\\[{}$&]", "", latex)
    assert unescaped.count("{") == unescaped.count("}")
    assert not re.search("[$&]", unescaped)


def test_a_label_that_is_a_formula_gets_brackets():
    x = Value(2.0, label="x1*w1")
    assert str(explain(x**2, names={}).forward[0]) == "L = (x1*w1)² = 2² = 4"


def test_importing_autograd_loads_neither_explain_nor_gradcheck():
    code = "import sys, autograd; print(*sys.modules)"
    loaded = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "autograd.value" in loaded
    assert "autograd.worked" not in loaded
    assert "autograd.checking" not in loaded
