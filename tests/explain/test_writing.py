"""Numbers and names."""

import math
import re
import shutil
import subprocess
import sys

import numpy as np
import pytest

import nn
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
        ("ℓ₂", r"\ell_{2}"),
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


def test_a_network_has_the_names_of_a_lecture():
    model = nn.MLP(2, [2, 1], activation="sigmoid", seed=0)
    printed = str(explain(model([1.0, 0.5]) ** 2))
    assert "h⁽¹⁾₂ = σ(a⁽¹⁾₂)" in printed and "= w⁽¹⁾₂₁ · x₁" in printed
    assert printed.count("  x₂ = 0.5") == 1


def test_different_inputs_do_not_share_a_name():
    first, second = nn.MLP(1, [1], seed=0), nn.MLP(1, [1], seed=1)
    terms = explain(first([2.0]) * second([3.0])).terms
    assert [term.data for term in terms if term.name == "x₁"] == [2]


def test_a_transposed_name_has_no_double_superscript():
    model = nn.Sequential(nn.Linear(2, 3), nn.Tanh(), nn.Linear(3, 1))
    assert "{W^{(1)}}^" in explain(model(np.ones((5, 2))).sum()).forward[0].latex()


@pytest.mark.skipif(not shutil.which("pdflatex"), reason="needs pdflatex (texlive-latex-base)")
def test_the_document_compiles_and_fits_its_pages(tmp_path):
    labels = [*"ςΑϕℓé∂_$%#&^~{}\\", "w₁′", 'say "hi"', "<a> <b>", "x̄", "Wᵀ", "x²"]
    model = nn.Sequential(nn.Linear(2, 3), nn.Tanh(), nn.Linear(3, 1))
    L = model(np.ones((2, 2))).sum() + sum(Value(-1.5, label=x).sigmoid() ** 2 for x in labels)
    (tmp_path / "a.tex").write_text(explain(L, lr=0.1).latex_document(), encoding="utf-8")
    command = ["pdflatex", "-interaction=nonstopmode", "a.tex"]
    run = subprocess.run(command, cwd=tmp_path, capture_output=True)
    assert run.returncode == 0 and b"Overfull" not in run.stdout, run.stdout
