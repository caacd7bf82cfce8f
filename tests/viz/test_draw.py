"""`draw`: what it shows, in every format."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest
from PIL import Image
from pypdf import PdfReader

import viz
from autograd import GradientError, Tensor, Value, constant, gradcheck, primitive
from tests.viz import graphs
from tests.viz.graphs import cells, edges, texts
from viz.canvas import graphviz_process


def drawn_after_backward(L, **settings):
    L.backward()
    return viz.draw(L, **settings)


def test_values_and_gradients_are_on_their_cards():
    svg = drawn_after_backward(graphs.formula()).svg
    assert cells(svg, "value") == {
        "a": ["2"], "b": ["−3"], "c": ["10"], "e": ["−6"], "d": ["4"], "": ["2"], "L": ["16"],
    }  # fmt: skip
    assert cells(svg, "gradient") == {
        "a": ["−24"], "b": ["16"], "c": ["8"], "e": ["8"], "d": ["8"], "L": ["1"],
    }  # fmt: skip


def test_before_backward_there_are_no_gradients():
    picture = viz.draw(graphs.formula())
    assert cells(picture.svg, "gradient") == {}
    assert not any("gradient" in text for text in texts(picture.svg))
    assert "−24" not in picture.digraph.source


def test_reading_a_gradient_is_not_a_backward_pass():
    L = graphs.tensor_network()
    assert L.grad == 0
    assert cells(viz.draw(L).svg, "gradient") == {}


def test_the_seed_of_the_last_pass_is_kept():
    x = Tensor([1.0, 2.0])
    y = x * x
    y.backward([1.0, 10.0])
    assert cells(viz.draw(y).svg, "gradient")["x"] == ["2", "40"]


def test_gradients_that_have_added_up_are_pointed_out():
    L = graphs.formula()
    assert drawn_after_backward(L).notes == []
    assert "adds up" in drawn_after_backward(L).notes[0]


def test_variables_name_the_nodes_and_get_no_label():
    rate, time = Value(3.0), Value(2.0)
    distance = rate * time
    assert set(cells(viz.draw(distance).svg, "value")) == {"rate", "time", "distance"}
    assert rate.label is None
    assert "v" in cells(viz.draw(distance, names={rate: "v"}).svg, "value")


def test_operand_order_is_written_out():
    a, b = Value(1.0), Value(2.0)
    assert "= b − a" in texts(viz.draw(b - a).svg)
    assert "= b / a" in texts(viz.draw(b / a).svg)


def test_digits():
    x = Value(1 / 3)
    assert cells(viz.draw(x, digits=2).svg, "value") == {"x": ["0.33"]}


def test_a_square_has_two_edges():
    x = Value(3.0)
    y = x * x
    first, second = edges(viz.draw(y).svg)
    assert first[:2] == second[:2] == ("x", "y")
    assert first[2] != second[2]
    assert viz.draw(y).digraph.source.count("->") == 2


def test_local_derivatives_on_edges():
    a, b = Value(2.0), Value(8.0)
    assert {"0.125", "−0.03125"} <= set(texts(viz.draw(a / b, derivatives=True).svg))
    assert "0.125" not in texts(viz.draw(a / b).svg)


def test_tensors_show_shapes_and_few_entries():
    svg = drawn_after_backward(graphs.tensor_network()).svg
    assert {"⟨5×2⟩", "⟨2×3⟩", "⟨5×3⟩"} <= set(texts(svg))
    assert cells(svg, "value")["W"] == ["0.5", "−1.25", "2", "3", "4", "7.5"]
    assert " … " in cells(svg, "value")["X"][0]


@pytest.mark.parametrize("data", [np.zeros((0, 3)), 2.0, np.ones((2, 2, 2)), np.float32([1, 2])])
def test_tensors_of_any_shape(data):
    t = Tensor(data)
    assert cells(drawn_after_backward((t * 2).sum()).svg, "gradient")["t"][0] in ("2", "empty")


def test_marks_are_where_the_trouble_begins():
    x, y, z = Value(0.0), Value(-2.0), Value(-1.0)
    root, off, log = x.sqrt(), y.relu(), z.log()
    L = root * 2 + off * 3 + log
    assert cells(viz.draw(L).svg, "tag") == {"log": ["nan begins here"]}
    assert cells(drawn_after_backward(L).svg, "tag") == {
        "root": ["gradient turns inf here"],
        "off": ["gradient dies here"],
        "log": ["nan begins here"],
    }


def test_a_nan_gradient_from_adding_infinities():
    x = Value(0.0)
    svg = drawn_after_backward(x.sqrt() - x.sqrt()).svg
    assert cells(svg, "tag")["x"] == ["gradient turns nan here"]


def test_a_mark_inside_a_fold_names_its_operation():
    y = (graphs.chain(200) - 5).log()
    for _ in range(100):
        y = y.sin()
    [[mark]] = cells(viz.draw(y, names={}).svg, "tag").values()
    assert mark.startswith("nan begins at") and "log(" in mark


def test_a_gradcheck_report():
    cube = primitive("cube", lambda x: x**3, lambda g, out, x: g * 3 * x)
    with pytest.raises(GradientError) as failure:
        gradcheck(lambda x, y: cube(x) * y, 1.5, 2.0)
    picture = viz.draw(failure.value.report)
    tags = cells(picture.svg, "tag")
    assert (tags["x"], tags["y"]) == (["✗ wrong gradient"], ["✓ checked"])
    assert ["✗ wrong rule of cube"] in tags.values()
    assert picture.notes == ["The gradient check failed."]
    assert "at a kink" in texts(viz.draw(gradcheck(lambda x: x.relu(), 0.0)).svg)


def test_labels_are_shown_as_typed(tmp_path):
    picture = viz.draw(graphs.labelled())
    assert set(graphs.LABELS) <= set(texts(picture.svg))
    [page] = graphs.pdf_pages(picture.save(tmp_path / "graph.pdf"))
    for label in graphs.LABELS:
        assert label.replace(" ", "") in "".join(page.split())
    dot = picture.save(tmp_path / "graph.dot").read_text(encoding="utf-8")
    [redrawn] = graphviz_process.run([dot], "svg", "dot")
    assert set(graphs.LABELS) <= set(texts(redrawn))


@pytest.mark.parametrize("label", ['\\"', '"', "a\nb", "\x00", " ", "x" * 500, "😀", "%s $x {0}"])
def test_awkward_labels_break_no_format(label, tmp_path):
    L = Value(1.0, label=label) - 2
    picture = viz.draw(L)
    assert "−1" in texts(picture.svg)
    assert "−1" in graphs.pdf_pages(picture.save(tmp_path / "graph.pdf"))[0]
    assert "−1" in texts(graphviz_process.run([picture.digraph.source], "svg", "dot")[0])


def test_korean_is_set_in_a_korean_font(tmp_path):
    if not any(Path("/usr/share/fonts").rglob("Nanum*")):
        pytest.skip("needs Debian's fonts-nanum")
    pdf = viz.draw(Value(1.0, label="가중치")).save(tmp_path / "graph.pdf")
    fonts = PdfReader(pdf).pages[0]["/Resources"]["/Font"].values()
    assert any(not font["/BaseFont"].count("DejaVu") for font in fonts)


def test_every_format_with_nothing_on_the_path(tmp_path, monkeypatch, capfd):
    monkeypatch.setenv("PATH", "")
    picture = drawn_after_backward(graphs.formula())
    for ending, start in {
        "svg": b"<svg",
        "PNG": b"\x89PNG",
        "pdf": b"%PDF",
        "dot": b"digraph",
    }.items():
        path = tmp_path / "new folder" / f"graph.{ending}"
        assert picture.save(str(path)) == path
        assert path.read_bytes().startswith(start)
    colours = Image.open(tmp_path / "new folder" / "graph.PNG").convert("RGB").getcolors(1 << 24)
    assert {(0x0B, 0x5F, 0xA5), (0xB8, 0x4A, 0x00)} <= {colour for _, colour in colours}
    assert capfd.readouterr() == ("", "")


def test_without_any_graphviz_the_error_says_how_to_get_it(monkeypatch):
    monkeypatch.setitem(sys.modules, "pygraphviz", None)
    monkeypatch.setenv("PATH", "")
    with pytest.raises(RuntimeError, match="pip install pygraphviz"):
        viz.draw(graphs.formula())


def test_an_edited_digraph_is_what_gets_saved():
    picture = viz.draw(graphs.formula())
    before = picture.svg
    assert picture.digraph.source and picture.svg == before
    picture.digraph.attr(label="Lecture 3")
    assert "Lecture 3" in texts(picture.svg)


def test_a_failed_save_leaves_the_old_file(tmp_path, monkeypatch):
    picture, path = viz.draw(graphs.formula()), tmp_path / "graph.png"
    path.write_text("old")
    monkeypatch.setattr(graphviz_process, "TIME_LIMIT", 1e-6)
    with pytest.raises(TimeoutError, match="smaller part"):
        picture.save(path)
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_the_same_graph_gives_the_same_svg_in_threads_and_in_other_processes():
    def svg(_):
        return viz.draw(graphs.small_network()[0], names={}).svg

    with ThreadPoolExecutor(3) as pool:
        [only] = set(pool.map(svg, range(3)))
    script = (
        "import sys, viz\nfrom tests.viz.graphs import small_network\n"
        "sys.stdout.buffer.write(viz.draw(small_network()[0], names={}).svg.encode())\n"
        "assert 'matplotlib' not in sys.modules"
    )
    root = Path(__file__).parents[2]
    run = subprocess.run([sys.executable, "-c", script], cwd=root, capture_output=True, check=True)
    assert run.stdout.decode() == only


def test_a_constant_can_be_drawn():
    assert cells(viz.draw(constant(2.0, label="k") * 3).svg, "value")["L"] == ["6"]


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda L: viz.draw(2.0), TypeError, "not float"),
        (lambda L: viz.draw([L]), TypeError, "not list"),
        (lambda L: viz.draw(L, detail="all"), ValueError, "'neuron' or 'layer'"),
        (lambda L: viz.draw(L, direction="up"), ValueError, "left to right"),
        (lambda L: viz.draw(L, digits=0), ValueError, "digits"),
        (lambda L: viz.draw(L).save("graph.jpg"), ValueError, ".svg, .png, .pdf, .dot"),
    ],
)
def test_wrong_use(call, error, words):
    with pytest.raises(error, match=words):
        call(graphs.formula())


def test_a_primitive_does_not_borrow_the_look_of_its_namesake():
    square = primitive("square", lambda x: x**2 + 1, lambda g, out, x: g * 2 * x)
    add = primitive("add", lambda x, y: x + 2 * y, lambda g, *_: g, lambda g, *_: 2 * g)
    a, b = Value(1.0), Value(2.0)
    shown = set(texts(viz.draw(square(add(b, a))).svg))
    assert {"square", "add", "(b, a)"} <= shown and not {"( )²", "+"} & shown


def test_a_factor_of_zero_is_marked_only_if_it_starves_a_variable():
    p, y = Value(0.3).sigmoid(), 1
    L = -(y * p.log() + (1 - y) * (1 - p).log())
    assert cells(drawn_after_backward(L).svg, "tag") == {}
    lost = Value(0.3).tanh() * 0
    assert cells(drawn_after_backward(lost + p).svg, "tag") == {"lost": ["gradient dies here"]}
