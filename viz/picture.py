"""`draw`: one still picture of a graph."""

from __future__ import annotations

from collections.abc import Mapping
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING, Any, Protocol, runtime_checkable

import numpy as np

from autograd import Node, explain, variable_names
from viz import notebook
from viz.canvas import export, graphviz_process
from viz.canvas.svg import to_svg
from viz.files import FilePath, save_as
from viz.graph import marks
from viz.graph.cards import Card
from viz.graph.dot import to_digraph
from viz.graph.drawing import Drawing
from viz.graph.folding import Detail
from viz.graph.layout import Direction
from viz.graph.legend import captioned
from viz.graph.scene import Scene
from viz.graph.script import Script, Tag

if TYPE_CHECKING:
    from graphviz import Digraph

_ROOM = (1200, 680)  # a slide, at the smallest size that still reads


@runtime_checkable
class Report(Protocol):
    """What `gradcheck` found."""

    @property
    def root(self) -> Node: ...
    @property
    def verdicts(self) -> Mapping[Node, str]: ...
    @property
    def names(self) -> Mapping[Node, str]: ...


class Picture:
    """A graph as `draw` drew it. It shows itself in a notebook.

    `notes` are the sentences beneath it, such as what was folded.
    """

    def __init__(self, script: Script, direction: Direction, notes: list[str]) -> None:
        self.notes = notes
        self._script, self._direction = script, direction
        self._canvas = captioned(Drawing(script, direction, _ROOM).at(0), script, notes)

    @cached_property
    def digraph(self) -> Digraph:
        """The graph in DOT. Once it is edited, Graphviz draws the picture from it."""
        graph = to_digraph(self._script, self._direction, self.notes)
        self._unedited = graph.source
        return graph

    @property
    def svg(self) -> str:
        edited = self._edited("svg")
        return edited.decode() if edited else to_svg(self._canvas)

    def save(self, path: FilePath) -> Path:
        """Write a .svg, .png, .pdf or .dot file, and return its path."""
        return save_as(
            path,
            {
                ".svg": lambda: self.svg,
                ".png": lambda: self._edited("png") or export.to_png(self._canvas),
                ".pdf": lambda: self._edited("pdf") or export.to_pdf([self._canvas]),
                ".dot": lambda: self.digraph.source,
            },
        )

    def _edited(self, format: str) -> bytes | None:
        if "digraph" not in vars(self) or self.digraph.source == self._unedited:
            return None
        return graphviz_process.run([self.digraph.source], format, "dot")[0]

    def _repr_html_(self) -> str:
        return notebook.image(self.svg, f"The graph of {self._script.scene.explanation.root.name}")

    def _repr_svg_(self) -> str:
        return self.svg

    def __repr__(self) -> str:
        name = self._script.scene.explanation.root.name
        return f"<Picture of {name}: .save() it as .svg, .png, .pdf or .dot>"


def draw(
    L: Node | Report,
    *,
    names: Mapping[Node, str] | None = None,
    digits: int = 4,
    direction: Direction = "LR",
    detail: Detail = "auto",
    derivatives: bool = False,
) -> Picture:
    """Draw the graph behind `L`, with the gradients of its last backward pass if it has had one.

    Given the report of a `gradcheck`, draw the checked graph with the verdicts on it.

    Nodes without a label take their `names`, by default from the caller's variables. `direction`
    is "LR" (left to right) or "TB" (top to bottom). `detail` is "operation", "neuron", "layer",
    or "auto" for the most that fits. `derivatives` puts each local derivative on its edge.

    >>> from autograd import Value
    >>> a, b = Value(2.0), Value(-3.0)
    >>> L = a * b + 10
    >>> L.backward()
    >>> draw(L).svg.startswith("<svg")
    True
    """
    verdicts: Mapping[Node, str] = {}
    if isinstance(L, Node):
        root, seed = L, _last_seed(L)
    elif isinstance(L, Report):
        root, seed, verdicts = L.root, 1.0, L.verdicts
        names = {**L.names, **(names or {})}
    else:
        raise TypeError(
            "draw needs the Value or Tensor that a computation gave, or a gradcheck's report, "
            f"not {type(L).__name__}."
        )
    names = variable_names() if names is None else names
    scene = Scene(
        explain(root, names=names, digits=digits, seed=1.0 if seed is None else seed), detail
    )
    with_gradients = root.requires_grad and seed is not None
    script = _finished(scene, with_gradients, derivatives)
    notes = [scene.folded, _judge(script, verdicts)]
    if with_gradients and root is L:
        notes.append(_accumulated(scene))
    return Picture(script, direction, [note for note in notes if note])


def _last_seed(root: Any) -> Any:
    """The gradient that the last backward pass started from. None if there has been no pass."""
    # Merely reading a Tensor's .grad fills it with zeros, which no pass would start from.
    return root.grad if root.has_grad and np.any(root.grad) else None


def _finished(scene: Scene, with_gradients: bool, derivatives: bool = False) -> Script:
    """The script that shows everything at once."""
    script = Script(scene, with_gradients=with_gradients)
    for row in (row for card in scene.cards for row in card.rows):
        script.write_value(row)
        if with_gradients:
            script.write_gradient(row)
    for step in scene.explanation.steps if derivatives else ():
        script.write_derivative(step)
    for card, text in marks.forward_marks(scene).items():
        script.tags[card].append(Tag("forward", text, "alert"))
    for card, text in marks.backward_marks(scene).items() if with_gradients else ():
        script.tags[card].append(Tag("backward", text, "alert"))
    return script


def _judge(script: Script, verdicts: Mapping[Node, str]) -> str:
    """Tag each card with the worst verdict on it, and sum them up in a sentence."""
    scene = script.scene
    stands_for = {term.node: term for term in scene.explanation.terms}
    found: dict[Card, dict[str, Any]] = {}
    for node, verdict in verdicts.items():
        if node in stands_for:
            found.setdefault(scene.card_of(stands_for[node]), {})[verdict] = stands_for[node]
    for card, terms in found.items():
        if "wrong" in terms:
            op = terms["wrong"].op
            tag = Tag("check", f"✗ wrong rule of {op.name}" if op else "✗ wrong gradient", "alert")
        elif "kink" in terms:
            tag = Tag("check", "at a kink", "value")
        else:
            tag = Tag("check", "✓ checked", "local")
        script.tags[card].append(tag)
    if not verdicts:
        return ""
    return f"The gradient check {'failed' if 'wrong' in verdicts.values() else 'passed'}."


def _accumulated(scene: Scene) -> str:
    """A warning for the student who forgot to zero the gradients."""
    for term in scene.explanation.leaves:
        node: Any = term.node
        if node.has_grad and scene.shows(term):
            noise = 1e-4 * np.max(np.abs(term.grad), initial=0, where=np.isfinite(term.grad))
            if not np.allclose(node.grad, term.grad, atol=noise + 1e-9, equal_nan=True):
                return (
                    f"These are the gradients of one pass. The .grad of {term.name} differs, "
                    "since it adds up over passes until it is zeroed."
                )
    return ""
