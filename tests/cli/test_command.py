"""The `chalkgrad` command."""

import os
import subprocess
import sys

import pytest
from pypdf import PdfReader

from viz.cli import main

EXAMPLE = ["explain", "L = (a*b + c)^2", "a=2", "b=-3", "c=10"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_it_prints_the_worked_solution_and_writes_nothing(capsys, tmp_path):
    assert main(EXAMPLE) == 0
    printed = capsys.readouterr().out
    assert "∂L/∂a += ∂L/∂u₁ · ∂u₁/∂a = ∂L/∂u₁ · b = 8 · −3 = −24" in printed
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("name", "start"),
    [
        ("steps.html", b"<!doctype html"),
        ("slides.pdf", b"%pdf"),
        ("a.tex", b"\\documentclass"),
        ("new/graph.svg", b"<svg"),
    ],
)
def test_the_ending_chooses_what_is_written(name, start, capsys, tmp_path):
    assert main([*EXAMPLE, "-o", name]) == 0
    assert start in (tmp_path / name).read_bytes()[:200].lower()
    assert "Wrote" in capsys.readouterr().err


def test_the_graph_shows_its_gradients(tmp_path):
    main([*EXAMPLE, "-o", "graph.svg"])
    assert "−24" in (tmp_path / "graph.svg").read_text(encoding="utf-8")


def test_a_worksheet_has_a_default_name_but_never_overwrites_it(capsys):
    assert main([*EXAMPLE, "--worksheet"]) == 0
    assert len(PdfReader("worksheet.pdf").pages) >= 2
    assert main([*EXAMPLE, "--worksheet"]) == 2
    assert "exists already" in capsys.readouterr().err


@pytest.mark.parametrize(
    "words",
    [
        ["-x^2", "x=3"],
        ["L", "=", "-x^2", "x", "=", "3"],
        ["--digits", "3", "-x^2", "--lr", "0.1", "x=3"],
        ["-h^2*x", "h=-1", "x=9"],
    ],
)
def test_words_may_start_with_a_minus_and_follow_an_option(words, capsys):
    assert main(["explain", *words]) == 0
    assert "= −9\n" in capsys.readouterr().out


def test_constants_get_no_update(capsys):
    main(["explain", "E = (w*x - y)^2", "w=1 x=2 y=1", "--constant", "x,y", "--lr", "0.1"])
    printed = capsys.readouterr().out
    assert "w ← 1 − 0.4 = 0.6" in printed
    assert "∂E/∂x" not in printed


def test_paths_and_latex(capsys):
    main(["explain", "x*x + x", "x=2", "--paths", "x", "--latex"])
    printed = capsys.readouterr().out
    assert printed.count(r"\begin{aligned}") == 2
    assert "3 paths" in printed


@pytest.mark.parametrize(
    "words",
    [
        ["2x", "x=1"],
        ["a*b", "a=1"],
        ["foo(x)", "x=1"],
        ["2*x", "x=1,5"],
        ["+".join("x" * 600), "x=1"],
        ["2*x", "x=1", "-o", "graph.docx"],
        ["2*x", "x=1", "-o", "sheet.gif", "--worksheet"],
        ["2*x", "x=1", "--digits", "0"],
        ["2*x", "x=1", "--lr", "-1"],
        ["2*x", "x=1", "--paths", "y"],
        ["2*x", "x=1", "--constant", "x"],
        ["2*x", "x=1", "--constant", "y"],
    ],
)
def test_a_mistake_gets_one_line_and_a_failing_status(words, capsys, tmp_path):
    assert main(["explain", *words]) == 2
    out, err = capsys.readouterr()
    assert (out, err.count("\n")) == ("", 1)
    assert not list(tmp_path.iterdir())


def test_an_unknown_option_gets_one_line(capsys):
    with pytest.raises(SystemExit) as caught:
        main([*EXAMPLE, "--wrksheet"])
    assert (caught.value.code, capsys.readouterr().err.count("\n")) == (2, 1)


def test_it_prints_into_a_pipe_whose_encoding_has_no_maths():
    code = "import sys; from viz.cli import main; sys.exit(main())"
    environment = {
        **os.environ,
        "PYTHONIOENCODING": "ascii",
        "PYTHONPATH": os.pathsep.join(sys.path),
    }
    done = subprocess.run(
        [sys.executable, "-c", code, *EXAMPLE], capture_output=True, env=environment
    )
    assert done.returncode == 0
    assert "∂L/∂a = −24" in done.stdout.decode()


def test_the_demo_refuses_a_file_for_its_folder(capsys, tmp_path):
    (tmp_path / "notes").write_text("mine")
    assert main(["demo", "--out", "notes"]) == 1
    assert "is a file" in capsys.readouterr().err
    assert (tmp_path / "notes").read_text() == "mine"


def test_notes_name_an_unused_value_and_where_a_nan_begins(capsys):
    assert main(["explain", "r = ln(x); L = 2*r", "x=-1", "k=2"]) == 0
    assert capsys.readouterr().err.splitlines() == [
        "Note: L does not depend on k.",
        "Note: r is not a finite number at these values.",
    ]
