"""Drawing a diagram in points, so that its text and lines keep their proportions in any axes."""

from __future__ import annotations

from collections.abc import Callable
from typing import Any

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backend_bases import RendererBase
from matplotlib.collections import LineCollection
from matplotlib.patches import Circle, FancyBboxPatch, Patch, Polygon

from autograd.operation import Array
from viz.canvas.text import width
from viz.plots.lettering import literal
from viz.theme import LIGHT

Pair = tuple[str, Any]  # the colours of a pill's text and of its patch
VALUE = LIGHT["value"], LIGHT["value-tint"]
GRADIENT = LIGHT["gradient"], LIGHT["gradient-tint"]
PILL_HEIGHT = 1.55  # in font sizes


class Sketch(Artist):
    """A sheet of `size` points, with y growing downwards. Later shapes cover earlier ones.

    Matplotlib sizes text and lines for the page, not for the axes. As the first artist to be
    drawn, this one resizes the others to the room that the axes then have.
    """

    def __init__(self, ax: Axes, size: tuple[float, float]) -> None:
        super().__init__()
        self._ax = ax
        self._sized: list[tuple[Callable[[Any], object], Any]] = []
        self.set(zorder=-1, in_layout=False)
        ax.add_artist(self)
        ax.set(xlim=(0, size[0]), ylim=(size[1], 0), aspect="equal", anchor="N")
        ax.set_axis_off()
        self.box(0, 0, *size, 12, LIGHT["paper"])

    def draw(self, renderer: RendererBase) -> None:
        scale = self._ax.transData.get_matrix()[0, 0] / renderer.points_to_pixels(1)
        for resize, size in self._sized:
            resize(size * scale)

    def text(self, x: float, y: float, words: str, size: float, colour: str, **look: Any) -> None:
        """Text whose middle is at the height y."""
        look = {"ha": "center", "va": "baseline", "in_layout": False, "zorder": 1, **look}
        text = self._ax.text(x, y + 0.36 * size, literal(words), size=size, color=colour, **look)
        self._sized.append((text.set_fontsize, size))

    def pill(self, x: float, y: float, words: str, size: float, colours: Pair, **look: Any) -> None:
        """Text on a rounded patch, centred at (x, y)."""
        wide, tall = pill_width(words, size), PILL_HEIGHT * size
        self.box(x - wide / 2, y - tall / 2, wide, tall, tall / 2, colours[1])
        self.text(x, y, words, size, colours[0], **look)

    def box(
        self, x: float, y: float, wide: float, tall: float, r: float, fill: Any, edge: str = "none"
    ) -> None:
        patch = FancyBboxPatch(
            (x, y), wide, tall, f"round,pad=0,rounding_size={r}", fc=fill, ec=edge
        )
        self._add(patch, 1.2)

    def circle(self, x: float, y: float, r: float, fill: Any, edge: str, weight: float) -> None:
        self._add(Circle((x, y), r, fc=fill, ec=edge), weight)

    def arrowhead(self, tip: Array, direction: Array, size: float, colour: str) -> None:
        back = -size * direction / np.linalg.norm(direction)
        side = 0.45 * np.array([-back[1], back[0]])
        corners = [tip, tip + back + side, tip + 0.78 * back, tip + back - side]
        self._add(Polygon(corners, fc=colour, ec=LIGHT["paper"]), 0.6)

    def lines(self, segments: Any, weights: Any, colours: Any, gid: str | None = None) -> None:
        lines = LineCollection(segments, linewidths=weights, colors=colours, gid=gid, zorder=1)
        self._ax.add_collection(lines, autolim=False)
        self._sized.append((lines.set_linewidth, np.asarray(weights)))

    def _add(self, patch: Patch, weight: float) -> None:
        patch.set(linewidth=weight, zorder=1, in_layout=False)
        self._ax.add_artist(patch)
        self._sized.append((patch.set_linewidth, weight))


def pill_width(words: str, size: float) -> float:
    return width(words, size) + 0.9 * size
