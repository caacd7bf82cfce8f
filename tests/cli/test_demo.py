"""`chalkgrad demo`, and its index page in Chromium."""

import contextlib
import io

import pytest

from tests.viz.conftest import browser
from viz.cli import main

__all__ = ["browser"]

FILES = {"graph.svg", "steps.html", "slides.pdf", "worksheet.pdf"}
FILES |= {"network.svg", "boundary.svg", "replay.html"}


@pytest.fixture(scope="module")
def demo(tmp_path_factory):
    """Its folder, and what it printed."""
    here = tmp_path_factory.mktemp("my lectures #1").resolve()
    with contextlib.chdir(here), contextlib.redirect_stdout(io.StringIO()) as printed:
        assert main(["demo"]) == 0
    return here / "chalkgrad-demo", printed.getvalue()


def test_it_learns_xor_and_says_where_its_pictures_are(demo):
    folder, printed = demo
    assert printed.count(" right\n") == 4
    assert "Gradient check passed: 9 entries" in printed
    assert {file.name for file in folder.iterdir()} == {*FILES, "index.html"}
    assert all(name in printed and (folder / name).stat().st_size > 1000 for name in FILES)
    assert str(folder) in printed and printed.split()[-1] == (folder / "index.html").as_uri()


def test_the_index_shows_and_links_every_picture(demo, browser):
    folder, _ = demo
    page, complaints = browser.new_page(offline=True), []
    page.on("console", lambda message: complaints.append(message.text))
    page.on("pageerror", complaints.append)
    page.on("request", lambda r: r.url.startswith(folder.as_uri()) or complaints.append(r.url))
    page.goto((folder / "index.html").as_uri())
    assert set(page.evaluate("[...document.links].map(a => a.getAttribute('href'))")) == FILES
    assert page.evaluate("[...document.images].map(image => image.naturalWidth > 0)") == [True] * 5
    assert page.inner_text("aside").count("right") == 4
    assert page.frame_locator(".preview iframe").locator("#phase").text_content() == "backward"
    page.frame_locator("#replay").locator("#facts dd:not(:empty)").first.wait_for()
    page.locator("article").first.click()
    assert page.url == (folder / "steps.html").as_uri()
    assert page.inner_text("#counter").startswith("1 /")
    assert complaints == []
