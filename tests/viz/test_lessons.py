"""`backprop` as slides and GIF, and `worksheet`. The page is in test_page.py."""

import sys
from pathlib import Path

import numpy as np
import pytest
from PIL import Image, ImageChops
from pypdf import PdfReader

import viz
from autograd import Tensor, Value, constant, explain, format_number
from tests.engine.records import RECORDS
from tests.viz import graphs
from tests.viz.graphs import cells, pdf_pages
from viz.canvas.svg import to_svg
from viz.graph.drawing import Drawing
from viz.graph.scene import Scene
from viz.lesson.frames import Story
from viz.lesson.sources import Recording


def squeezed(text):
    return "".join(text.split())


def story_of(L, detail="auto", **settings):
    return Story(Scene(explain(L, **settings), detail), derivatives=False)


def working(frame):
    runs = (run for line in frame.lines for clause in line for run in clause)
    return "".join(f"{run.text}/{run.under}" if run.under else run.text for run in runs)


def test_the_working_is_the_explanations():
    L = graphs.formula()
    told = [working(frame) for frame in story_of(L).frames if frame.step]
    assert told == [str(step) for step in explain(L).steps]


@pytest.mark.parametrize("seed", range(6))
def test_the_last_frame_shows_what_backward_computes(seed):
    L = graphs.random_graph(seed, 15)
    story = story_of(L)
    last = Drawing(story.script, "LR", (900, 400)).at(len(story.frames) - 1)
    L.backward()
    terms = [term for term in story.scene.explanation.terms if term.requires_grad]
    shown = cells(to_svg(last), "gradient")
    for term in terms:
        [text] = shown[term.name]
        assert float(text.replace("−", "-")) == pytest.approx(term.node.grad, rel=1e-3, abs=1e-12)


def test_a_folded_neuron_is_told_as_in_a_lecture():
    L, model = graphs.small_network()
    L.backward()
    told = [working(frame) for frame in story_of(L, "neuron").frames]
    assert told[1].startswith("a⁽¹⁾₁ = w⁽¹⁾₁₁ · x₁ + w⁽¹⁾₁₂ · x₂ + b⁽¹⁾₁ = ")
    [line] = [line for line in told if line.startswith("∂L/∂w⁽¹⁾₁₂ +=")]
    assert "∂L/∂a⁽¹⁾₁ · ∂a⁽¹⁾₁/∂w⁽¹⁾₁₂ = ∂L/∂a⁽¹⁾₁ · x₂" in line
    assert line.endswith(format_number(model.parameters()[1].grad, 4))


def test_a_broadcast_is_undone_in_words():
    notes = [frame.note for frame in story_of(graphs.tensor_network()).frames]
    assert any("b was broadcast from ⟨3⟩ to ⟨5×3⟩" in x and "over axis 0" in x for x in notes)
    assert "Shapes: ⟨5×2⟩, ⟨2×3⟩ → ⟨5×3⟩." in notes


def test_nothing_changes_in_the_graph():
    a = Value(2.0)
    viz.backprop(a * a, lr=0.1)
    viz.worksheet(a * a, lr=0.1)
    assert (a.data, a.has_grad) == (2.0, False)


def test_slides_are_vector_16_by_9_one_step_a_page(tmp_path):
    walkthrough = viz.backprop(graphs.formula(), lr=0.1)
    path = walkthrough.save(tmp_path / "slides.pdf")
    pages = PdfReader(path).pages
    assert len(pages) == len(walkthrough) == 14
    assert all(list(page.mediabox) == [0, 0, 960, 540] and not page.images for page in pages)
    text = [squeezed(page) for page in pdf_pages(path)]
    assert "8·−3=−24" in text[8] and "−24" not in text[7]
    assert "Δc=−η" in text[-1] and "10−0.8=9.2" in text[-1]


def test_a_gif_has_a_frame_for_each_step(tmp_path):
    walkthrough = viz.backprop(lambda x: x * x, 3.0)
    gif = Image.open(walkthrough.save(tmp_path / "steps.gif"))
    assert (gif.n_frames, gif.size) == (len(walkthrough), (960, 540))
    first = gif.convert("RGB")
    gif.seek(gif.n_frames - 1)
    assert ImageChops.difference(first, gif.convert("RGB")).crop((0, 50, 960, 390)).getbbox()


def test_labels_are_shown_as_typed_on_slides_and_worksheets(tmp_path):
    for made in (viz.backprop(graphs.labelled()), viz.worksheet(graphs.labelled())):
        text = squeezed("".join(pdf_pages(made.save(tmp_path / "labels.pdf"))))
        assert "/∂" not in text  # every derivative is a stacked fraction
        assert all(text.count(squeezed(label)) > 3 for label in graphs.LABELS)


def test_the_page_grows_linearly_with_the_graph():
    def size(steps):
        y = w = Value(0.5)
        for _ in range(steps):
            y = (y * w + Value(1.0)).tanh()
        return len(viz.backprop(y, detail="operation").html)

    assert size(60) - size(30) < 1.25 * 2 * (size(30) - size(15))


def activation(z):
    squashed = z.tanh()
    return squashed  # noqa: RET504 (the name is the point)


def loss(w, x):
    z = w * x
    z = z + 1
    return activation(z) * 2


def test_a_function_gives_its_names_and_lines():
    recording = Recording(loss, (2, 3.0))
    terms = explain(recording.result, names=recording.names).terms
    lines = {x.name: recording.line_of(x.node) for x in terms if x.node is not None}
    assert {name: line and line.text for name, line in lines.items()} == {
        "w": None,
        "x": None,
        "z": "z = w * x",
        "z₍₂₎": "z = z + 1",
        "squashed": "squashed = z.tanh()",
        "L": "return activation(z) * 2",
    }


def test_arguments_of_every_kind():
    def f(w, params, X, k, mode):
        assert mode == "sum" and isinstance(X, Tensor)
        return (w[0] * w[1] * params["b"] * k * X).sum()

    recording = Recording(f, ([1, 2.0], {"b": 3}, np.ones(2), constant(2.0), "sum"))
    leaves = explain(recording.result, names=recording.names).leaves
    assert [term.name for term in leaves] == ["w₀", "w₁", "b", "X"]


def test_a_failing_function_leaves_tracing_as_it_was():
    before = sys.gettrace()
    with pytest.raises(ZeroDivisionError):
        viz.backprop(lambda x: 1 / 0, 1.0)
    assert sys.gettrace() is before


def test_a_worksheet_keeps_its_answers_in_the_key(tmp_path):
    sheet = viz.worksheet(graphs.formula(), lr=0.1)
    [exercise] = map(squeezed, pdf_pages(sheet.save(tmp_path / "exercise.pdf", part="exercise")))
    [key] = map(squeezed, pdf_pages(sheet.save(tmp_path / "key.pdf", part="key")))
    assert "e=a·b=____" in exercise and "η=0.1" in exercise
    for answer in ("−6", "16", "−24", "4.4"):
        assert answer in key and answer not in exercise
    assert "8·−3=−24" in key
    assert len(pdf_pages(sheet.save(tmp_path / "both.pdf"))) == 2
    assert sheet.save(tmp_path / "both.html").read_text(encoding="utf-8").count("<svg") == 2


def test_a_worksheet_of_large_arrays_asks_for_shapes(tmp_path):
    W = Tensor(np.ones((30, 2)))
    sheet = viz.worksheet((np.ones((4, 30)) @ W).sum())
    exercise, key = map(squeezed, pdf_pages(sheet.save(tmp_path / "sheet.pdf")))
    assert "hastheshape" in exercise and "⟨4×2⟩" not in exercise and "⟨4×2⟩" in key


@pytest.mark.parametrize(
    ("call", "error", "words"),
    [
        (lambda L: viz.backprop(2.0), TypeError, "got float"),
        (lambda L: viz.backprop(lambda x: [x, x], 1.0), TypeError, "returned list"),
        (lambda L: viz.backprop(L, 0.1), TypeError, "lr=0.1"),
        (lambda L: viz.backprop(L.detach()), ValueError, "constant"),
        (lambda L: viz.backprop(Tensor([1.0, 2.0]) * 2), ValueError, "seed"),
        (lambda L: viz.backprop(L, lr=-1), ValueError, "learning rate"),
        (lambda L: viz.backprop(L).save("steps.svg"), ValueError, ".html, .pdf, .gif"),
        (lambda L: viz.worksheet(graphs.chain(400)), ValueError, "400 steps"),
        (lambda L: viz.worksheet(L).save("a.pdf", part="answers"), ValueError, "'key'"),
    ],
)
def test_wrong_use(call, error, words):
    with pytest.raises(error, match=words):
        call(graphs.formula())


@pytest.mark.parametrize("record", RECORDS.values(), ids=list(RECORDS))
def test_every_operation_can_be_told(record):
    sample = record.samples[0]
    L = record.function(*map(Tensor, record.draw(sample)), **sample.options)
    if L.requires_grad:
        story = story_of(L, seed=1.0, lr=0.1)
        told = [frame.step for frame in story.frames if frame.step]
        assert told == story.scene.explanation.steps
    else:
        assert len(Scene(explain(L), "auto").cards) == 1


@pytest.mark.parametrize("ending", [".png", ".gif"])
def test_pixels_need_system_fonts_for_korean_only(ending, tmp_path, monkeypatch):
    if not any(Path("/usr/share/fonts").rglob("Nanum*")):
        pytest.skip("needs Debian's fonts-nanum")

    def pixels(label):
        make = viz.draw if ending == ".png" else viz.backprop
        image = Image.open(make(Value(1.0, label=label)).save(tmp_path / f"x{ending}"))
        return np.asarray(image.convert("L"), float)

    latin, korean = pixels("w₁ ∂"), pixels("가중치")
    monkeypatch.setenv("FONTCONFIG_FILE", str(tmp_path / "no system fonts"))
    assert np.sum(np.abs(pixels("w₁ ∂") - latin) > 128) < 20
    assert np.sum(np.abs(pixels("가중치") - korean) > 128) > 200
