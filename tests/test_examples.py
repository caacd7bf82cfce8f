"""Each lecture runs, writes its pictures, and shows what its text says it shows."""

import re
import runpy
from pathlib import Path

import pytest

import nn

LECTURES = sorted((Path(__file__).parent.parent / "examples").glob("[0-9]*.py"))


def accuracy(model, X, y, loss):
    return nn.evaluate(model, X, y, loss=loss).accuracy


def cures_help(at):
    none, *cured = (
        accuracy(model, *at["test"], "binary_cross_entropy") for model, _ in at["runs"].values()
    )
    return min(cured) > none + 0.02


def only_gradient_descent_is_stuck(at):
    stuck = [
        name for runs in ("runs", "both") for name, run in at[runs].items() if run.final_loss > 0.1
    ]
    return stuck == ["gradient descent"] * 2


def its_own_tests_pass(at):
    return [test() for name, test in at.items() if name.startswith("test_")] == [None] * 3


# Each is given the lecture's variables.
CLAIMS = [
    lambda at: abs(at["paths"]["zeroed"][-1] - 1) < 0.01 < max(at["paths"]["never zeroed"]) - 2,
    lambda at: at["history"].accuracy[-1] > 0.85,
    lambda at: [run.converged for run in at["runs"].values()] == [True, False],
    lambda at: at["runs"]["standard"].final_loss < at["runs"]["accumulated"].final_loss < 0.01,
    lambda at: accuracy(at["model"], at["X_test"], at["y_test"], "cross_entropy") > 0.95,
    lambda at: at["history"].final_loss < 0.005,
    cures_help,
    only_gradient_descent_is_stuck,
    its_own_tests_pass,
    lambda at: at["by_machine_code"](at["V"], at["w"]).shape == (2, 8),
]


@pytest.mark.parametrize(
    ("lecture", "claim"), list(zip(LECTURES, CLAIMS, strict=True)), ids=[p.stem for p in LECTURES]
)
def test_lecture(lecture, claim, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    variables = runpy.run_path(str(lecture), run_name="__main__")
    promised = re.findall(r'OUT / "(.+?)"', lecture.read_text(encoding="utf-8"))
    written = [path.name for path in variables["OUT"].iterdir() if path.stat().st_size > 1000]
    assert sorted(written) == sorted(promised)
    assert claim(variables)
