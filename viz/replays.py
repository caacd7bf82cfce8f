"""`replay`: a training run, to scrub through."""

from __future__ import annotations

from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any

import numpy as np

import nn
from nn.checks import count
from viz import notebook
from viz.files import FilePath, save_as
from viz.playback import timeline
from viz.playback.captions import Captions
from viz.playback.charts import charts
from viz.playback.film import Film
from viz.playback.page import page
from viz.plots.task import Task
from viz.plots.traced import anatomy_of

if TYPE_CHECKING:
    from viz.playback.screen import Screen

MOST_FRAMES = 500
_USUAL_FRAMES, _FRAMES_ROW_BY_ROW = 120, 40


class Replay:
    """What `replay` made. It plays in a notebook, and its length is its number of frames."""

    def __init__(self, film: Film, title: str | None) -> None:
        self._film, self._captions = film, Captions(film, title)
        self._charts = charts(film.timeline, film.task.model)

    def __len__(self) -> int:
        return len(self._film.frames)

    @cached_property
    def html(self) -> str:
        """The whole page. It needs no network and no other file."""
        return page(self._film, self._charts, self._captions)

    def save(self, path: FilePath) -> Path:
        """Write a .html page, a .gif, or the last frame as .png or .svg, and return its path."""
        return save_as(
            path,
            {
                ".html": lambda: self.html,
                ".gif": lambda: self._screen().gif(),
                ".png": lambda: self._screen().still("png"),
                ".svg": lambda: self._screen().still("svg"),
            },
        )

    def _screen(self) -> Screen:
        from viz.playback.screen import Screen  # a page needs none of matplotlib's figures

        return Screen(self._film, self._charts, self._captions)

    def _repr_html_(self) -> str:
        still = self._screen().still("svg").decode()
        return notebook.frame(self.html, still, self._captions.title, 720)

    def __repr__(self) -> str:
        return f"<Replay of {len(self)} frames: .save() it as .html, .gif, .png or .svg>"


def replay(
    model: nn.Module,
    X: Any,
    y: Any,
    history: nn.History | None = None,
    *,
    validation: tuple[Any, Any] | None = None,
    frames: int | None = None,
    title: str | None = None,
) -> Replay:
    """Replay a run on one input or two: the answers, each neuron, the weights and the loss.

    history: what `fit`, `anneal` or `evolve` returned, given `snapshots=True`. A `Perceptron`
        keeps its own updates, and needs none.
    validation: more samples (X, y), drawn hollow.
    frames: the most to show. By default 120, or 40 for code that takes one sample at a time.

    The model is left as it was.

    >>> X, y = nn.datasets.gate("xor")
    >>> model = nn.MLP(2, [4, 1], "tanh", seed=0)
    >>> history = nn.fit(model, X, y, epochs=20, snapshots=True)
    >>> replay(model, X, y, history)
    <Replay of 21 frames: .save() it as .html, .gif, .png or .svg>
    """
    if any(isinstance(each, nn.History) for each in (model, X, y)):
        raise TypeError("The history comes last: viz.replay(model, X, y, history).")
    if y is None:
        raise TypeError(
            "A replay needs the targets that the run learned: viz.replay(model, X, y, history)."
        )
    if frames is not None and count("frames", frames, least=2) > MOST_FRAMES:
        raise ValueError(f"frames is {MOST_FRAMES} at most, not {frames}.")
    if isinstance(history, nn.RestartHistory):
        history = history.runs[history.best_run]
    before = nn.get_weights(model)
    _check_run(model, history, len(before))
    try:
        with np.errstate(all="ignore"):
            if history is not None:
                nn.set_weights(model, history.snapshots[-1].weights)
            task = Task(model, X, y, validation)
            anatomy = anatomy_of(model, task.X)
            frames = frames or (_FRAMES_ROW_BY_ROW if anatomy.row_by_row else _USUAL_FRAMES)
            if history is not None:
                run = timeline.of_history(history, frames)
            else:
                assert isinstance(model, nn.Perceptron)
                run = timeline.of_perceptron(
                    model, task.X[~task.held], task.targets[~task.held], frames
                )
            film = Film(task, anatomy, run)
    finally:
        nn.set_weights(model, before)
    return Replay(film, title)


def _check_run(model: nn.Module, history: nn.History | None, size: int) -> None:
    again = "history = nn.fit(model, X, y, snapshots=True), and viz.replay(model, X, y, history)"
    if history is None and isinstance(model, nn.Perceptron):
        if not model.mistakes:
            raise ValueError("This perceptron has no updates to replay. Call its fit(X, y) first.")
    elif not isinstance(history, nn.History):
        raise TypeError(f"A replay needs the history of a run, not {history!r:.60}. Use {again}.")
    elif not history.snapshots:
        raise ValueError(f"This run kept no snapshots of its weights. Train afresh with {again}.")
    elif len(history.snapshots[0].weights) != size:
        raise ValueError(
            f"This history is of a model with {len(history.snapshots[0].weights)} weights, but "
            f"this {type(model).__name__} has {size}. Pass the model that was trained."
        )
