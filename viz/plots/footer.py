"""The key beneath a network's picture."""

from itertools import accumulate
from typing import NamedTuple

from viz.canvas.text import width
from viz.plots.colours import NEGATIVE, POSITIVE
from viz.plots.sketch import Pair, Sketch, pill_width
from viz.theme import LIGHT

_SIGNS = {"positive": POSITIVE, "negative": NEGATIVE}
_TEXT, _FOOTNOTE = 10, 12  # font sizes


class Footer(NamedTuple):
    """A row with the two signs, the scale of widths and some pills, and beneath it a footnote."""

    scale: str
    pills: list[tuple[str, Pair]]
    footnote: str

    @property
    def width(self) -> float:
        return max(self._edges()[-1], width(self.footnote, _FOOTNOTE) + 8)

    @property
    def height(self) -> float:
        return 54 if self.footnote else 32

    def draw(self, sketch: Sketch, top: float) -> None:
        y, edges = top + 18, iter(self._edges())
        for words, colour in _SIGNS.items():
            x = next(edges)
            sketch.lines([[(x, y), (x + 18, y)]], [3.5], colour)
            sketch.text(x + 23, y, words, _TEXT, LIGHT["muted"], ha="left")
        sketch.text(next(edges), y, self.scale, _TEXT, LIGHT["muted"], ha="left")
        for words, colours in self.pills:
            sketch.pill(next(edges) + pill_width(words, _TEXT) / 2, y, words, _TEXT, colours)
        sketch.text(4, y + 23, self.footnote, _FOOTNOTE, LIGHT["ink"], ha="left", gid="footnote")

    def _edges(self) -> list[float]:
        """Where each item of the row begins, and where the last one ends."""
        signs = [width(words, _TEXT) + 35 for words in _SIGNS]
        pills = [pill_width(words, _TEXT) + 6 for words, _ in self.pills]
        return list(accumulate([*signs, width(self.scale, _TEXT) + 14, *pills], initial=4.0))
