"""The page that ends `chalkgrad demo`. Its words and links are in assets/demo.html."""

from html import escape
from pathlib import Path
from string import Template

from autograd import Value
from viz import notebook, player
from viz.canvas.svg import to_svg
from viz.files import save_as
from viz.graph.drawing import Drawing
from viz.lesson.exercise import Exercise
from viz.lesson.frames import Story
from viz.lesson.slides import STAGE, slides
from viz.walkthrough import scene_to_teach


def write_index(folder: Path, error: Value, lr: float, table: str, check: str) -> Path:
    """Write index.html. A page cannot show a PDF in small, so it gets a drawing of one page."""
    scene, _ = scene_to_teach(error, (), {}, lr, 4, "auto", None)
    story = Story(scene, False)
    backward = [k for k, frame in enumerate(story.frames) if frame.phase == "backward"]
    drawing = Drawing(story.script, "LR", (STAGE.width, STAGE.height))
    slide = slides(story, drawing, None)[backward[len(backward) // 4]]
    sheet = Exercise(scene).pages(answers=False)[0]
    page = Template(player.asset("demo.html")).substitute(
        style=player.theme_style() + player.asset("demo.css"),
        table=escape(table),
        check=escape(check),
        step=backward[len(backward) // 2] + 1,
        slide=notebook.image(to_svg(slide), "A slide of the backward pass"),
        sheet=notebook.image(to_svg(sheet), "The first page of the worksheet"),
    )
    return save_as(folder / "index.html", {".html": lambda: page})
