"""`backprop`: the forward and the backward pass, one step at a time."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from functools import cached_property
from pathlib import Path
from typing import Any

from numpy.typing import ArrayLike

from autograd import Node, explain, variable_names
from viz import notebook
from viz.canvas import export
from viz.canvas.shapes import Canvas
from viz.canvas.svg import to_svg
from viz.files import FilePath, save_as
from viz.graph.drawing import Drawing
from viz.graph.folding import Detail
from viz.graph.layout import Direction
from viz.graph.legend import captioned
from viz.graph.scene import Scene
from viz.lesson.frames import Story
from viz.lesson.page import page
from viz.lesson.slides import STAGE, slides
from viz.lesson.sources import Recording

MOST_SLIDES = 400
_DEEPEST_WITH_LABELS = 6  # cards on a path. Beyond it, edge labels would make the graph too small.


class Walkthrough:
    """What `backprop` made. It plays in a notebook, and its length is its number of steps."""

    def __init__(self, story: Story, direction: Direction, recording: Recording | None) -> None:
        self._story, self._recording = story, recording
        self._drawing = Drawing(story.script, direction, (STAGE.width, STAGE.height))

    def __len__(self) -> int:
        return len(self._story.frames)

    @cached_property
    def html(self) -> str:
        """The whole page. It needs no network and no other file."""
        return page(self._story, self._drawing, self._recording)

    def save(self, path: FilePath) -> Path:
        """Write a .html page, .pdf slides or a .gif, and return its path."""
        seconds = [1.2 if frame.phase == "forward" else 2.2 for frame in self._story.frames]
        return save_as(
            path,
            {
                ".html": lambda: self.html,
                ".pdf": lambda: export.to_pdf(self._slides()),
                ".gif": lambda: export.to_gif(self._slides(), [*seconds[:-1], 4]),
            },
        )

    def _slides(self) -> list[Canvas]:
        if len(self) > MOST_SLIDES:
            raise ValueError(
                f"This walkthrough has {len(self):,} steps, and slides stop at {MOST_SLIDES}. "
                "Save it as .html, or fold it with detail='auto' or detail='layer'."
            )
        return slides(self._story, self._drawing, self._recording)

    def _repr_html_(self) -> str:
        finished = sum(frame.phase != "update" for frame in self._story.frames) - 1
        still = to_svg(captioned(self._drawing.at(finished), self._story.script, []))
        return notebook.frame(self.html, still, f"Backpropagation from {self._story.root.name}")

    def __repr__(self) -> str:
        return f"<Walkthrough of {len(self)} steps: .save() it as .html, .pdf or .gif>"


def backprop(
    L: Node | Callable[..., Any],
    *args: Any,
    names: Mapping[Node, str] | None = None,
    lr: float | None = None,
    digits: int = 4,
    direction: Direction = "LR",
    detail: Detail = "auto",
    derivatives: bool | None = None,
    seed: ArrayLike | None = None,
) -> Walkthrough:
    """Step through the forward and the backward pass behind `L`. No `.grad` changes.

    Given a function and its arguments, run it, and show its local names and its lines too. With
    a learning rate `lr`, end with the update. Edges show their local `derivatives` by default
    where there is room. `seed` is as in `backward`, and the other settings as in `draw`.

    >>> def f(a, b):
    ...     e = a * b
    ...     return e + a
    >>> backprop(f, 2.0, -3.0)
    <Walkthrough of 9 steps: .save() it as .html, .pdf or .gif>
    """
    scene, recording = scene_to_teach(L, args, names, lr, digits, detail, seed)
    if derivatives is None:
        is_scalar = not any(card.part.terms[0].shape or card.is_folded for card in scene.cards)
        derivatives = is_scalar and scene.depth <= _DEEPEST_WITH_LABELS
    return Walkthrough(Story(scene, derivatives), direction, recording)


def scene_to_teach(
    L: Node | Callable[..., Any],
    args: tuple[Any, ...],
    names: Mapping[Node, str] | None,
    lr: float | None,
    digits: int,
    detail: Detail,
    seed: ArrayLike | None,
) -> tuple[Scene, Recording | None]:
    """The scene behind a result, or behind a function's result along with a record of the call."""
    recording = Recording(L, args) if callable(L) else None
    root = recording.result if recording else L
    if not isinstance(root, Node):
        found = "the function returned" if recording else "got"
        raise TypeError(
            f"A backward pass starts from one Value or Tensor, but {found} {type(root).__name__}. "
            "Pass a result such as the loss, or a function that returns one and its arguments."
        )
    if args and not recording:
        raise TypeError("Arguments go with a function. Pass settings by name, as in lr=0.1.")
    if not root.requires_grad:
        raise ValueError(
            "There is no backward pass to show: this result is a constant. It was made under "
            "no_grad, by detach(), or from constants alone."
        )
    if recording:
        names = {**variable_names(), **recording.names, **(names or {})}
    explanation = explain(root, names=names, digits=digits, lr=lr, seed=seed)
    return Scene(explanation, detail, on_slide=True), recording
