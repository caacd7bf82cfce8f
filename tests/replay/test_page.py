"""The replay in Chromium. `open_page` fails a test whose page logs or fetches anything."""

import io

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import nn
import viz
from tests.replay.runs import grid, moons, read, trained


@pytest.fixture(scope="module")
def run():
    return moons(epochs=30)


@pytest.fixture
def open_replay(open_page):
    def opened(replay):
        page = open_page(replay.html)
        page.wait_for_selector("#facts dd:not(:empty)")
        page.keyboard.press("End")
        return page

    return opened


def epoch(page):
    return page.locator("#facts dd").first.inner_text()


def blueness(page, selector, side):
    """Blue less red, as the screen shows it, in the order of a map's entries."""
    shot = Image.open(io.BytesIO(page.locator(selector).screenshot())).convert("RGB")
    pixels = np.asarray(shot.resize((side, side), Image.Resampling.NEAREST), float)[::-1]
    return (pixels[..., 2] - pixels[..., 0]).ravel()


def test_it_plays_by_itself_and_can_be_scrubbed(open_page, run):
    page = open_page(viz.replay(*run).html)
    page.wait_for_function("Player.index > 1")
    page.keyboard.press("Home")
    assert (epoch(page), page.inner_text("#note")) == ("0", "Before training.")
    assert page.get_attribute("#play", "aria-pressed") == "false"
    before = page.get_attribute("#answers path", "d")
    page.locator("#scrubber").fill("20")
    page.keyboard.press("ArrowRight")
    assert epoch(page) == "21" and page.get_attribute("#answers path", "d") != before
    page.locator(".chart .axes").first.click()  # in its middle
    assert epoch(page) == "15"


@pytest.mark.parametrize("theme", ["light", "dark"])
def test_the_screen_shows_the_models_classes(open_replay, run, theme):
    replay = viz.replay(*run, frames=3)
    page = open_replay(replay)
    if theme == "dark":
        page.click("#theme")
    logits = run[0].predict(grid(read(replay), run[1], 60)).ravel()
    sure = np.abs(logits) > 1.5
    assert np.mean((blueness(page, "#output", 60) > 0)[sure] == (logits > 0)[sure]) > 0.97
    corner = (
        "document.querySelector('#output canvas').getContext('2d').getImageData(0,0,1,1).data[1]"
    )
    assert (page.evaluate(corner) < 128) == (theme == "dark")


def test_pointing_at_a_neuron_enlarges_it(open_replay, run):
    replay = viz.replay(*run, frames=3)
    page, neuron = open_replay(replay), run[0].layers[0].neurons[1]
    page.hover("[aria-label=h₂]")
    assert page.inner_text("#tip") == f"h₂: bias {neuron.b.data:.3g}".replace("-", "−")
    assert page.locator("#wires .lit").count() == 3
    page.click("[aria-label=h₂]")
    page.mouse.move(0, 0)
    assert page.inner_text("#output-title").startswith("h₂ runs from")
    h = neuron.predict(grid(read(replay), run[1], 60))
    assert np.corrcoef(blueness(page, "#output", 60), h)[0, 1] > 0.9
    page.keyboard.press("Escape")
    assert page.inner_text("#output-title").strip() == "Decision boundary"


def test_wires_show_the_weights(open_replay, run):
    page = open_replay(viz.replay(*run, frames=3))
    looks = page.locator("#wires path").evaluate_all(
        "paths => paths.map(path => [path.style.stroke, parseFloat(path.style.strokeWidth)])"
    )
    weights = [w.data for layer in run[0].layers for neuron in layer.neurons for w in neuron.w]
    assert ["negative" in colour for colour, _ in looks] == [w < 0 for w in weights]
    assert np.corrcoef([width for _, width in looks], np.abs(weights))[0, 1] > 0.98


@pytest.mark.parametrize("size", [(360, 700), (800, 720), (1200, 700), (1920, 1080)])
def test_nothing_is_cut_off(open_replay, size):
    run = trained(nn.MLP(2, [20, 5, 3], seed=0), *nn.datasets.blobs(centers=3, seed=0),
                  loss="cross_entropy", epochs=1)  # fmt: skip
    page = open_replay(viz.replay(*run))
    page.set_viewport_size({"width": size[0], "height": size[1]})
    page.wait_for_function(
        """[...document.querySelectorAll(".neuron, .axes")].every(element => {
          const box = element.getBoundingClientRect();
          const room = element.closest("section").getBoundingClientRect();
          return box.width > 10 && box.right <= Math.min(room.right, innerWidth)
            && box.left >= room.left && box.bottom <= room.bottom;
        })""",
        timeout=3000,
    )
    plane = page.locator("#output").bounding_box()
    assert plane["width"] == pytest.approx(plane["height"]) and plane["width"] > 250


def test_a_perceptron_waits_to_be_stepped(open_page):
    X, y = nn.datasets.gate("or")
    page = open_page(viz.replay(nn.Perceptron(2, lr=0.5).fit(X, y), X, y).html)
    page.wait_for_selector("#note:not(:empty)")
    page.click("#next")
    page.click("#next")
    assert page.inner_text("#note").startswith("x = (0, 1) has y = 1, but got ŷ = 0.")
    assert page.locator("#output .learned").count() == page.locator("#normal").count() == 1


def test_users_text_stays_text_on_a_fitted_curve(open_replay):
    X, y = nn.datasets.curve(20, seed=0)
    X, y = pd.DataFrame({"<b>x": X.ravel()}), pd.Series(y, name="</script>$y")
    title = '<img src="x"> 가중치 $title'
    page = open_replay(viz.replay(*trained(nn.MLP(1, [3, 1], seed=0), X, y), title=title))
    assert page.inner_text("h1") == title
    assert page.locator("#output :is(.name-x, .name-y)").all_inner_texts() == ["<b>x", y.name]
    page.hover("[aria-label=h₁]")
    assert page.inner_text("#output-title").startswith("h₁")


def test_it_plays_inside_a_notebooks_sandbox(open_page, run):
    page = open_page(viz.replay(*run, frames=3)._repr_html_())
    inside = page.frame_locator("iframe")
    inside.locator("#facts dd:not(:empty)").first.wait_for()
    inside.locator("#scrubber").fill("2")
    assert inside.locator("#facts dd").first.inner_text() == "30"
    assert page.locator(".chalkgrad-still img").evaluate("image => image.naturalWidth") > 0
