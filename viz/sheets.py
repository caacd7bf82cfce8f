"""`worksheet`: a printable exercise, and its answer key."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import Any, Literal

from numpy.typing import ArrayLike

from autograd import Node
from viz import notebook
from viz.canvas import export
from viz.canvas.shapes import Canvas
from viz.canvas.svg import to_svg
from viz.files import FilePath, save_as
from viz.graph.folding import Detail
from viz.lesson.exercise import Exercise
from viz.walkthrough import scene_to_teach

_PRINTABLE = """<!doctype html>
<meta charset="utf-8">
<title>Backpropagation worksheet</title>
<style>
  @page { size: A4 landscape; margin: 0 }
  body { margin: 0 }
  svg { display: block; max-width: 100%; height: auto; margin: auto; break-inside: avoid }
  @media screen { svg { margin: 1em auto; outline: 1px solid #ccc } }
  @media print { svg { height: 99vh } }
</style>
"""


class Worksheet:
    """What `worksheet` made. A notebook shows the exercise, with the key folded away."""

    def __init__(self, exercise: Exercise) -> None:
        self._questions, self._key = exercise.pages(answers=False), exercise.pages(answers=True)

    def save(self, path: FilePath, part: Literal["both", "exercise", "key"] = "both") -> Path:
        """Write a .pdf or a printable .html, and return its path. The key starts a new page."""
        parts = {"both": self._questions + self._key, "exercise": self._questions, "key": self._key}
        if part not in parts:
            raise ValueError(f"part is 'both', 'exercise' or 'key', not {part!r}.")
        return save_as(
            path,
            {
                ".pdf": lambda: export.to_pdf(parts[part]),
                ".html": lambda: _PRINTABLE + "".join(map(to_svg, parts[part])),
            },
        )

    def _repr_html_(self) -> str:
        def images(pages: list[Canvas], description: str) -> str:
            return "".join(notebook.image(to_svg(page), description) for page in pages)

        key = f"<details><summary>Answer key</summary>{images(self._key, 'Answer key')}</details>"
        return images(self._questions, "Exercise") + key

    def __repr__(self) -> str:
        return "<Worksheet with its answer key: .save() it as .pdf or .html>"


def worksheet(
    L: Node | Callable[..., Any],
    *args: Any,
    names: Mapping[Node, str] | None = None,
    lr: float | None = None,
    digits: int = 4,
    detail: Detail = "auto",
    seed: ArrayLike | None = None,
) -> Worksheet:
    """Make an exercise of the graph behind `L`: blanks to fill in, and a key with the working.

    It takes what `backprop` does. With a learning rate `lr`, it also asks for the update.

    >>> worksheet(lambda a, b: (a * b + 10) ** 2, 2.0, -3.0, lr=0.1)
    <Worksheet with its answer key: .save() it as .pdf or .html>
    """
    scene, _ = scene_to_teach(L, args, names, lr, digits, detail, seed)
    return Worksheet(Exercise(scene))
