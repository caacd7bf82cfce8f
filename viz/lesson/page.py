"""A story as one HTML page. walkthrough.js plays it; this file gives it all that it shows."""

import math
from html import escape
from string import Template
from typing import Any

import numpy as np

from autograd import Step, Term, format_data, format_number
from viz import player
from viz.canvas.svg import THEMED, to_svg
from viz.canvas.text import shorten
from viz.graph.drawing import Drawing
from viz.graph.legend import key_of
from viz.graph.numbers import shape_text
from viz.graph.scene import Scene
from viz.lesson import working
from viz.lesson.frames import Frame, Story
from viz.lesson.sources import Recording

_MOST_PATHS = 4  # written out for one leaf
_MOST_ANSWERS = 4  # for a larger array, the quiz asks for its shape


def page(story: Story, drawing: Drawing, recording: Recording | None) -> str:
    scene = story.scene

    def source(term: Term | None) -> Any:
        return recording.line_of(term.node) if recording and term else None

    def describe(index: int, frame: Frame) -> dict[str, Any]:
        focus = drawing.focus(index)
        return {
            "phase": frame.phase,
            "title": frame.title,
            "lines": frame.lines,
            "note": frame.note,
            "source": source(frame.term),
            "focus": focus and [round(x) for x in focus],
            "question": frame.step and _question(frame.step, scene),
        }

    key = "".join(
        f'<span class="{tone}">{escape(text)}</span>' for text, tone in key_of(story.script)
    )
    graph = to_svg(drawing.animated(), THEMED)
    return player.page(
        f"Backpropagation from {shorten(story.root.name, 60)}",
        tools=f'<div id="key">{key}</div>'
        '<button id="quiz" aria-pressed="false" title="Quiz (Q)">Quiz</button>',
        body=Template(player.asset("walkthrough.html")).substitute(
            graph=graph, direction=drawing.direction
        ),
        style=player.asset("walkthrough.css"),
        script=player.asset("camera.js") + player.asset("walkthrough.js"),
        data={
            "digits": scene.explanation.digits,
            "frames": [describe(index, frame) for index, frame in enumerate(story.frames)],
            "cards": [
                {"source": source(card.part.terms[-1]), "paths": _paths(card.part.terms, scene)}
                for card in scene.cards
            ],
        },
    )


def _paths(terms: list[Term], scene: Scene) -> dict[str, Any] | None:
    """What to say when a card is clicked: a leaf's gradient as a sum over its paths."""
    term, root = terms[-1], scene.explanation.root
    if not any(x.requires_grad for x in terms):
        return None
    if len(terms) > 1 or term.op is not None or term is root:
        title = f"The paths from {scene.card_of(term).title} to {root.name}"
        return {"title": title, "lines": [], "note": "Its gradient is a sum over these paths."}
    paths = scene.explanation.paths(term, limit=_MOST_PATHS)
    heading, *_, total = str(paths).split("\n")
    lines = [working.path_line(str(path), path.steps) for path in paths.shown]
    if paths.count > 1:
        lines.append(working.total_line(total, root, term))
    return {"title": heading.removesuffix(":"), "lines": lines, "note": ""}


def _question(step: Step, scene: Scene) -> dict[str, Any]:
    """The quiz's question: each number wanted, as the ranges in which an answer is right."""
    digits, share = scene.explanation.digits, step.contribution
    gradient = f"∂{scene.explanation.root.name}/∂{step.input.name}"
    is_whole = step.is_first and step.is_last
    subject = gradient if is_whole else f"what this step adds to {gradient}"
    wanted: list[list[Any]]
    if not 1 <= np.size(share) <= _MOST_ANSWERS:
        ask, answer = f"The shape of {gradient}:", shape_text(share.shape)
        wanted = [[[size, size]] for size in share.shape]
    else:
        ask = f"The entries of {subject}:" if np.size(share) > 1 else f"{subject} ="
        answer = format_data(share, digits)
        wanted = [[_rounds_like(x, digits)] for x in np.ravel(share).tolist()]
        if type(share) is type(step.local) is float:
            # A student who works from the rounded numbers on show is right too.
            product = _as_shown(step.upstream, digits) * _as_shown(step.local, digits)
            wanted[0] += [_rounds_like(product, digits)] if math.isfinite(product) else []
    return {"ask": ask, "answer": answer, "wanted": wanted}


def _as_shown(x: float, digits: int) -> float:
    return float(format_number(x, digits).replace("−", "-"))


def _rounds_like(x: float, digits: int) -> list[float] | str:
    """The range of numbers that are shown as `x` is. JSON has no nan or inf, so those are text."""
    if not math.isfinite(x):
        return str(x)
    shown = _as_shown(x, digits)
    place = int(f"{shown:e}".partition("e")[2]) - digits + 1
    half = 0.5 * 10.0 ** (min(place, 0) if abs(shown) < 1e6 else place) if shown else 0
    return [shown - half, min(shown + half, float(np.finfo(float).max))]
