"""What every plot promises: about axes, files, notebooks, text, and what it leaves alone."""

import gc
import subprocess
import sys
import warnings
import weakref

import matplotlib
import nbformat
import numpy as np
import pytest
from matplotlib import font_manager, pyplot
from nbclient import NotebookClient
from pypdf import PdfReader

import nn
import viz

X, y = nn.datasets.moons(20, seed=0)
MODEL = nn.MLP(2, [2, 1], "tanh", seed=0)
PLOTS = {
    "network": lambda **more: viz.network(MODEL, X[0], y[0], **more),
    "boundary": lambda **more: viz.boundary(MODEL, X, y, resolution=20, **more),
    "curves": lambda **more: viz.curves([3, 2, 1], **more),
    "activations": lambda **more: viz.activations("tanh", "relu", **more),
    "landscape": lambda **more: viz.landscape(MODEL, X, y, resolution=8, **more),
}
each_plot = pytest.mark.parametrize("draw", PLOTS.values(), ids=PLOTS)


def test_importing_viz_does_not_load_matplotlib():
    code = "import sys, viz; assert 'matplotlib' not in sys.modules; viz.curves([1]); "
    code += "assert 'matplotlib.pyplot' not in sys.modules and 'curves' in dir(viz)"
    subprocess.run([sys.executable, "-c", code], check=True)


@each_plot
def test_nothing_else_changes_and_no_figure_stays(draw, tmp_path):
    for p in MODEL.parameters():
        p.grad = 7.0
    weights, figures = nn.get_weights(MODEL), pyplot.get_fignums()
    matplotlib.get_backend()  # or else comparing the settings would choose one
    with matplotlib.rc_context({"font.size": 23, "savefig.facecolor": "black"}):
        settings = matplotlib.rcParams.copy()
        plot = draw()
        plot.save(tmp_path / "plot.png")
        assert matplotlib.rcParams == settings
    assert pyplot.imread(tmp_path / "plot.png")[0, 0].tolist() == [1, 1, 1, 1]
    assert np.array_equal(nn.get_weights(MODEL), weights)
    assert {p.grad for p in MODEL.parameters()} == {7.0}
    assert pyplot.get_fignums() == figures
    reference = weakref.ref(plot)
    del plot
    gc.collect()
    assert reference() is None


@each_plot
def test_given_axes_it_draws_only_there(draw):
    figure = matplotlib.figure.Figure()
    left, right = axes = figure.subplots(1, 2)
    assert draw(ax=left) is left
    assert (left.has_data(), right.has_data(), len(figure.axes)) == (True, False, 2)
    with pytest.raises(TypeError, match=r"ax=axes\[0\]"):
        draw(ax=axes)


@each_plot
def test_a_title_is_only_text(draw, tmp_path):
    title = r"$5 or $\oops{ <b>"
    path = draw(title=title).save(tmp_path / "new folder" / "plot.pdf")
    assert title in PdfReader(path).pages[0].extract_text()


@pytest.mark.parametrize("layout", [None, "constrained"])
def test_in_a_users_dark_figure_the_words_can_be_seen(layout):
    figure = matplotlib.figure.Figure(facecolor="black", layout=layout)
    ax = viz.curves([[2, 1], [3, 2]], title="Runs", ax=figure.subplots())
    figure.draw_without_rendering()
    assert ax.get_legend().get_window_extent().y0 >= 0
    assert min(matplotlib.colors.to_rgb(ax.xaxis.label.get_color())) > 0.8


def test_names_are_only_text(tmp_path):
    names = ["_$a$", r"$\b$"]
    for plot in (
        viz.curves(dict.fromkeys(names, (2, 1))),
        viz.boundary(MODEL, X, np.array(names)[y]),
        viz.landscape(lambda w: w**2, paths=dict.fromkeys(names, (2, 1))),
    ):
        written = PdfReader(plot.save(tmp_path / "plot.pdf")).pages[0].extract_text()
        assert all(name in written for name in names)


def test_korean_finds_a_font(tmp_path):
    if not any("Nanum" in font.name for font in font_manager.fontManager.ttflist):
        pytest.skip("needs the Nanum fonts")
    with warnings.catch_warnings(action="error"):  # matplotlib warns of each missing glyph
        viz.curves({"가중치": [1], "b": [2]}, title="손실").save(tmp_path / "plot.png")


def test_saving(tmp_path):
    for ending, start in (".png", b"\x89PNG"), (".pdf", b"%PDF"), (".svg", b"<?xml"):
        first, second = (viz.curves([2, 1]).save(tmp_path / (k + ending)) for k in "ab")
        assert first.read_bytes().startswith(start)
        assert first.read_bytes() == second.read_bytes()
    with pytest.raises(ValueError, match=r"\.png, \.svg, \.pdf"):
        viz.curves([2, 1]).save(tmp_path / "plot.gif")


def test_a_notebook_shows_each_plot_once():
    cells = {
        "import nn, viz": 0,
        "viz.network(nn.XOR)": 1,
        "plot = viz.boundary(nn.AND)": 0,
        "plot.show()": 1,
        "import matplotlib.pyplot as plt\nviz.curves([2, 1], ax=plt.subplots()[1])": 1,
        "viz.activations('relu')": 1,
        "plot": 1,
        "assert not plt.get_fignums()": 0,
    }
    book = nbformat.v4.new_notebook(cells=list(map(nbformat.v4.new_code_cell, cells)))
    NotebookClient(book, timeout=120).execute()
    images = [sum("image/png" in out.get("data", {}) for out in c.outputs) for c in book.cells]
    assert images == list(cells.values())
