"""The walkthrough in Chromium, and pictures in a real notebook."""

import re

import nbformat
import pytest
from nbclient import NotebookClient

import viz
from autograd import Tensor, Value
from tests.viz import graphs


def shared(x, y):
    u = x * x
    return u / 7 + y


def cell(page, name, role="gradient"):
    card = page.locator(f'[data-name="{name}"]').get_attribute("data-card")
    return page.locator(f'[data-of="{card}"][data-role="{role}"]:visible').all_text_contents()


def go_to(page, title):
    page.keyboard.press("Home")
    while page.inner_text("#title") != title:
        assert page.is_enabled("#next")
        page.keyboard.press("ArrowRight")


def answer(page, text):
    page.fill("#answer", text)
    page.keyboard.press("Enter")
    return page.inner_text("#verdict")


def test_buttons_keys_scrubber_and_play(open_page):
    page = open_page(viz.backprop(graphs.formula(), lr=0.1).html)
    assert page.inner_text("#counter") == "1 / 14" and page.is_disabled("#previous")
    assert cell(page, "e", "value") == []
    page.click("#next")
    assert cell(page, "e", "value") == ["−6"]
    page.keyboard.press("ArrowRight")
    page.click("#previous")
    page.keyboard.press("ArrowLeft")
    assert page.inner_text("#counter") == "1 / 14"
    page.locator("#scrubber").fill("8")
    assert (cell(page, "a"), cell(page, "b")) == (["−24"], [])
    assert "8·−3=−24" in "".join(page.inner_text("#working").split())
    assert page.locator('[data-role="light"]:visible path[stroke]').count() == 1
    page.keyboard.press("ArrowRight")  # one step, although the scrubber has the focus
    assert page.inner_text("#counter") == "10 / 14"
    page.evaluate("Player.interval = 20")
    page.click("#play")
    page.wait_for_selector("#next:disabled")
    assert page.get_attribute("#play", "aria-pressed") == "false"
    assert cell(page, "c", "tag") == ["new 9.2"]


def test_contributions_add_up_and_source_lines_show(open_page):
    page = open_page(viz.backprop(shared, 3.5, 1.0).html)
    go_to(page, "Through u = x · x, to x")
    assert (cell(page, "x"), cell(page, "x", "tag")) == (["0.5"], ["0.5 + …"])
    assert page.inner_text("#source").endswith("u = x * x")
    page.click("#next")
    assert (cell(page, "x"), cell(page, "x", "tag")) == (["1"], ["0.5 + 0.5"])


def test_clicking_a_leaf_lights_its_paths(open_page):
    page = open_page(viz.backprop(shared, 3.5, 1.0).html)
    page.click('[data-name="x"]')
    assert page.locator("[data-source].on-path").count() == 4
    assert "2 paths" in page.inner_text("#title")
    page.click('[data-name="y"]')
    assert page.locator("[data-source].on-path").count() == 1
    page.keyboard.press("Escape")
    assert page.inner_text("#title") == "What is given"


def test_zoom_pan_and_theme(open_page):
    page = open_page(viz.backprop(graphs.formula()).html)
    card = page.locator('[data-name="e"]')
    start = card.bounding_box()
    page.click("#zoom-in")
    zoomed = card.bounding_box()
    assert zoomed["width"] == pytest.approx(1.3 * start["width"], rel=0.01)
    page.mouse.move(600, 100)
    page.mouse.down()
    page.mouse.move(650, 120)
    page.mouse.up()
    assert card.bounding_box()["x"] == pytest.approx(zoomed["x"] + 50, abs=1)
    page.mouse.wheel(0, 100)
    page.wait_for_function(f"camera.scale < {page.evaluate('camera.fitScale')} * 1.2")
    page.click("#zoom-fit")
    assert card.bounding_box() == pytest.approx(start, abs=1)

    fill = "element => getComputedStyle(element).fill"
    assert card.locator("rect").first.evaluate(fill) == "rgb(255, 255, 255)"
    page.click("#theme")
    assert card.locator("rect").first.evaluate(fill) == "rgb(37, 46, 57)"


def test_the_quiz_hides_the_gradient_and_marks_to_the_digits_shown(open_page):
    page = open_page(viz.backprop(shared, 3.5, 1.0, digits=3).html)
    go_to(page, "Through t₁ = u / 7, to u")
    page.click("#quiz")
    on_show = [*page.locator("svg text:visible").all_text_contents(), page.inner_text("#panel")]
    assert cell(page, "u") == [] and "0.143" not in "".join(on_show)
    assert "Not yet" in answer(page, "0.14")
    assert "sign" in answer(page, "−0.143")
    assert "a point for decimals" in answer(page, "0,143")
    assert cell(page, "u") == []
    assert answer(page, " 1 / 7 ").startswith("✓ Right. 0 of 1")
    assert cell(page, "u") == ["0.143"]
    page.keyboard.press("ArrowRight")
    assert answer(page, ".5").startswith("✓ Right. 1 of 2")
    page.keyboard.press("ArrowRight")
    page.click("#reveal")
    assert cell(page, "x") == ["1"]


@pytest.mark.parametrize(
    ("L", "right", "wrong"),
    [
        (Value(0.0).sqrt(), "inf", "nan"),
        (Value(-1.0).relu(), "0", "0.0001"),
        (Value(1.0) * -2.5e-7, "-2.5e-7", "0"),
        (Tensor([1.0, 2.0]).mean(), "[0.5, 0.5]", "0.5 1"),
        (Tensor([[1.0] * 4] * 3).sum(), "3x4", "(4, 3)"),
    ],
)
def test_quiz_answers_of_every_kind(open_page, L, right, wrong):
    page = open_page(viz.backprop(L).html)
    page.keyboard.press("q")
    assert answer(page, wrong).startswith("✗")
    assert answer(page, right).startswith("✓")


def test_labels_stay_text(open_page):
    L = graphs.labelled()
    L.label = "</title><b>$body"
    page = open_page(viz.backprop(L).html)
    assert page.title().endswith(L.label) and page.inner_text("h1").endswith(L.label)
    assert set(graphs.LABELS) <= set(page.locator("svg text").all_text_contents())
    assert all(label in page.text_content("#working") for label in graphs.LABELS)


@pytest.mark.parametrize(
    "make", [lambda: graphs.small_network()[0], graphs.tensor_network, lambda: graphs.chain(2000)]
)
def test_every_frame_fits_its_panel(open_page, make):
    page = open_page(viz.backprop(make(), lr=0.1).html)
    overflowing = """frames.filter((frame, index) => {
        Player.go(index);
        return panel.scrollHeight > panel.clientHeight || panel.scrollWidth > panel.clientWidth;
    }).map((frame) => frame.title)"""
    assert page.evaluate(overflowing) == []


NOTEBOOK = """
import viz
from autograd import Value
xs = [Value(k / 10) for k in range(14)]
total = xs[0]
for x in xs[1:]:
    total = (total * x).tanh()
total.backward()
viz.draw(total)
---
def f(a, b):
    product = a * b
    return product + a
viz.backprop(f, 2, -3)
---
viz.worksheet(f, 2, -3)
"""


def test_a_real_notebook(open_page):
    cells = [nbformat.v4.new_code_cell(source) for source in NOTEBOOK.split("---")]
    notebook = NotebookClient(nbformat.v4.new_notebook(cells=cells), timeout=120).execute()
    outputs = [output.data["text/html"] for cell in notebook.cells for output in cell.outputs]
    assert len(outputs) == 3

    page = open_page(
        f'<!doctype html><meta charset="utf-8"><div style="width:700px">{"".join(outputs)}</div>'
    )
    assert 600 < page.locator("img").first.bounding_box()["width"] <= 700  # nothing is cut off
    inside = page.frame_locator("iframe")
    inside.locator("#next").click()
    assert inside.locator("#title").inner_text() == "Compute product"
    assert inside.locator("#source").inner_text().endswith("product = a * b")
    assert page.locator(".chalkgrad-still").is_hidden()

    # An untrusted notebook removes frames and styles.
    stripped = re.sub(r"<(iframe|style).*?</\1>", "", outputs[1], flags=re.DOTALL)
    assert open_page(stripped).locator("img").evaluate("image => image.naturalWidth") > 100


def test_a_tall_graph_has_its_working_beside_it(open_page):
    page = open_page(viz.backprop(graphs.formula(), direction="TB").html)
    page.set_viewport_size({"width": 1280, "height": 720})
    stage, panel = (page.locator(part).bounding_box() for part in ("#stage", "#panel"))
    assert stage["height"] > 550 and panel["x"] >= stage["x"] + stage["width"] - 1
