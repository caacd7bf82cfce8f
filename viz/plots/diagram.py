"""The layout of a network's picture, in points: a column for each layer, from left to right."""

from __future__ import annotations

from itertools import product

import numpy as np
from matplotlib.axes import Axes

from autograd import format_number
from autograd.operation import Array
from viz.canvas.text import shorten, width
from viz.plots.colours import NEGATIVE, POSITIVE, rgb, tint
from viz.plots.links import Crowd, Link, bend
from viz.plots.notation import Lecture
from viz.plots.sketch import GRADIENT, PILL_HEIGHT, VALUE, Pair, Sketch, pill_width
from viz.plots.wiring import Layer, Signals
from viz.theme import LIGHT

_ROOMY_ROWS = 5  # with more neurons in a column, they are drawn small
_MOST_LABELS = 12  # a layer with more weights shows them as lines alone
_HEADER = 46
_TEXT = 10.5
_LINE = PILL_HEIGHT * _TEXT + 1


class Diagram:
    """Where everything goes. Column 0 is the input, so column k is `layers[k - 1]`."""

    def __init__(
        self,
        layers: list[Layer],
        flow: Signals | None,
        names: Lecture,
        lr: float | None,
        most: int,
        digits: int,
    ) -> None:
        self.layers, self.flow, self.names, self.lr, self.digits = layers, flow, names, lr, digits
        self.deltas = flow.deltas if flow else None
        self.widths = [layers[0].weights.shape[1], *(len(layer.biases) for layer in layers)]
        self.rows = [_shown(n, most) for n in self.widths]
        tallest = max(map(len, self.rows))
        self.roomy = max(self.widths) <= min(_ROOMY_ROWS, most)
        self.labelled = [
            self.roomy and len(layers) <= 4 and layer.weights.size <= _MOST_LABELS
            for layer in layers
        ]
        if lr is not None and not any(self.labelled):
            raise ValueError(
                f"lr writes a change beside each weight, and layers of {self.widths} neurons "
                f"leave no room. Leave it out, or draw up to {_ROOMY_ROWS} neurons and "
                f"{_MOST_LABELS} weights a layer."
            )
        sizes = np.abs(np.concatenate([layer.weights.ravel() for layer in layers]))
        self.largest = float(sizes[np.isfinite(sizes)].max(initial=0)) or 1.0

        extra = 6.5 * max(digits - 3, 0)
        if self.roomy:
            self.radius = 25 + extra / 2
            self.beneath = _LINE * (1 + (self.deltas is not None) + (lr is not None)) + 4
            self.panel = (112 if self.deltas else 88) + extra
            pitch = 2 * self.radius + self.beneath + 18
        else:
            self.radius, self.beneath = (17 if flow else 11), (14 if self.deltas else 0)
            self.panel, pitch = 68, 2 * self.radius + self.beneath + 7
        wordy = bool(names.weight(1, 0, 0)) + (lr is not None)
        gaps = [
            170 + 2 * extra + wordy * 12 * max(layer.weights.size, 4) if labelled else 110
            for layer, labelled in zip(layers, self.labelled, strict=True)
        ]
        gaps = [max(gap, 160) for gap in gaps] if self.roomy else gaps
        self.xs = np.cumsum([self.panel / 2 + 2, *(self.panel + gap for gap in gaps)])
        self.bottom = _HEADER + tallest * pitch + 6
        self.middle = (_HEADER + self.bottom - self.beneath) / 2
        self.ys = []
        for n in map(len, self.rows):
            spread = 1 if self.roomy else min(2, tallest / n)
            self.ys.append(self.middle + spread * pitch * (np.arange(n) - (n - 1) / 2))
        wide = self.xs[-1] + self.panel / 2 + (172 if self.deltas else 2)
        self.size = max(wide, self._key(None)), self.bottom + 32 + 22 * bool(names.formulas())

    def draw(self, ax: Axes) -> None:
        sketch = Sketch(ax, self.size)
        columns = range(len(self.rows))
        for column in columns:
            self._panel(sketch, column)
        for column in columns[1:]:
            self._connections(sketch, column)
        if self.flow and self.flow.target is not None:
            self._loss(sketch, self.flow, self.flow.target)
        for column in columns:
            for j, y in zip(self.rows[column], self.ys[column], strict=True):
                if j is None:
                    left_out = self.widths[column] - len(self.rows[column]) + 1
                    sketch.text(self.xs[column], y - 6, "⋮", 12, LIGHT["muted"])
                    sketch.text(self.xs[column], y + 7, f"{left_out:,} more", 9, LIGHT["muted"])
                else:
                    self._neuron(sketch, column, j, self.xs[column], y)
        self._key(sketch)

    def _number(self, x: float, digits: int | None = None) -> str:
        return format_number(float(x) + 0.0, digits or self.digits)

    def _places(self, column: int) -> list[tuple[int, Array]]:
        pairs = zip(self.rows[column], self.ys[column], strict=True)
        return [(j, np.array([self.xs[column], y])) for j, y in pairs if j is not None]

    def _panel(self, sketch: Sketch, column: int) -> None:
        x, n = self.xs[column], self.widths[column]
        sketch.box(x - self.panel / 2, 0, self.panel, self.bottom, 12, LIGHT["panel"])
        role = "output" if column == len(self.layers) else "hidden" if column else "input"
        sketch.text(x, 15, role, 11, LIGHT["ink"], weight="bold")
        kind = shorten(self.layers[column - 1].activation, 14) if column else ""
        facts = f"{n:,} {kind}".strip() if not self.roomy else kind
        size = min(10, 10 * (self.panel - 6) / width(facts or " ", 10))
        sketch.text(x, 31, facts, size, LIGHT["muted"], gid=f"layer {column}")
        if column:
            between = (self.xs[column - 1] + x) / 2
            sketch.text(between, 15, self.names.matrix(column), 13, LIGHT["muted"])
            if self.deltas and column > 1:
                sketch.text(between, 33, "← error", 10, LIGHT["gradient"])

    def _connections(self, sketch: Sketch, column: int) -> None:
        W = self.layers[column - 1].weights
        side = np.array([self.radius, 0])  # lines meet a neuron clear of the words beneath it
        links = [
            Link(i, j, W[j, i], start + side, end - side)
            for (i, start), (j, end) in product(self._places(column - 1), self._places(column))
        ]
        stacked = sorted(links, key=lambda link: np.nan_to_num(abs(link.weight)))  # strong on top
        shares = np.nan_to_num([abs(link.weight) / self.largest for link in stacked], posinf=1)
        colours = [
            (
                *rgb(_colour_of(link.weight)),
                0.45 + 0.45 * share if self.roomy else 0.15 + 0.65 * share**0.5,
            )
            for link, share in zip(stacked, shares, strict=True)
        ]
        lines = [(k.start, k.end) if self.roomy else bend(k.start, k.end) for k in stacked]
        widths = 0.7 + 4.5 * shares if self.roomy else 0.5 + 2.4 * shares
        sketch.lines(lines, widths, colours, gid=f"weights {column}")

        crowd = Crowd(links)
        for link in links if self.labelled[column - 1] else []:
            self._label(sketch, column, link, crowd)
        if self.deltas and column > 1 and self.roomy:
            # Each arrow is as large as the share w·δ that its connection carries back.
            sent = np.abs([link.weight * self.deltas[column - 1][link.j] for link in links])
            for link, amount in zip(links, sent, strict=True):
                if 0 < amount < np.inf:
                    size = 9 + 8 * amount / sent[np.isfinite(sent)].max()
                    tip = crowd.place(link, size, size, 0.8) - link.along * size / 2
                    sketch.arrowhead(tip, -link.along, size, LIGHT["gradient"])

    def _label(self, sketch: Sketch, column: int, link: Link, crowd: Crowd) -> None:
        i, j, w, *_ = link
        name, place = self.names.weight(column, i, j), f"{column} {i} {j}"
        text = f"{name} = " * bool(name) + self._number(w)
        colours = _colour_of(w), tint(rgb(_colour_of(w)), 0.1)
        pills: list[tuple[str, Pair, str]] = [(text, colours, f"weight {place}")]
        if self.lr is not None and self.flow and self.deltas:
            gradient = self.deltas[column - 1][j] * self.flow.values[column - 1][i]
            pills.append((f"Δ = {self._number(-self.lr * gradient)}", GRADIENT, f"change {place}"))
        wide = max(pill_width(text, _TEXT) for text, _, _ in pills)
        centre = crowd.place(link, wide, _LINE * len(pills), 0.3)
        # A short number reads best level. A long one lies along its line, to show which that is.
        turn = np.arctan2(link.along[1], link.along[0]) if wide > 28 else 0
        for k, (text, pair, gid) in enumerate(pills):
            x, y = centre + link.across * (_LINE - 1) * (k - (len(pills) - 1) / 2)
            sketch.pill(x, y, text, _TEXT, pair, turn, gid=gid)

    def _neuron(self, sketch: Sketch, column: int, j: int, x: float, y: float) -> None:
        name, place = self.names.neuron(column, j), f"{column} {j}"
        fill, edge = rgb(LIGHT["card"]), LIGHT["line"]
        if self.flow:
            values = self.flow.values[column]
            full = max(1.0, np.abs(values[np.isfinite(values)]).max(initial=0))
            strength = 0.3 * float(np.nan_to_num(abs(values[j]) / full, posinf=1))
            fill = tint(rgb(NEGATIVE if values[j] < 0 else POSITIVE), strength)
            edge = edge if np.isfinite(values[j]) else LIGHT["alert"]
        sketch.circle(x, y, self.radius, fill, edge, 1.3)
        if self.flow:
            text = self._number(values[j]) if self.roomy else self._number(round(values[j], 2), 2)
            size = min(11.5, 11.5 * (2 * self.radius - 8) / width(text, 11.5))
            size, low = (size, y + 8) if self.roomy else (min(size, 9.5), y)
            sketch.text(x, low, text, size, LIGHT["value"], gid=f"value {place}")
        if self.roomy:
            size, high = (11, y - 9) if self.flow else (13, y)
            sketch.text(x, high, name, size, LIGHT["ink"], weight="bold", gid=f"name {place}")
        if not column:
            return
        sign, y = self.names.sign, y + self.radius + (11 if self.roomy else 7)
        if self.roomy:
            offset = self.names.offset(column, j)
            text = f"{offset} = {self._number(sign * self.layers[column - 1].biases[j])}"
            sketch.text(x, y, text, _TEXT, LIGHT["muted"], gid=f"offset {place}")
        if self.deltas:
            delta = sign * self.deltas[column - 1][j]
            if self.roomy:
                text = f"{self.names.error(column, j)} = {self._number(delta)}"
                sketch.pill(x, y + _LINE, text, _TEXT, GRADIENT, gid=f"delta {place}")
            else:
                sketch.pill(x, y, self._number(delta, 2), 8.5, GRADIENT, gid=f"delta {place}")
            if self.lr is not None:
                text = f"Δ{offset} = {self._number(-self.lr * delta)}"
                sketch.pill(x, y + 2 * _LINE + 1, text, _TEXT, GRADIENT, gid=f"change {place}")

    def _loss(self, sketch: Sketch, flow: Signals, target: Array) -> None:
        """A card for E, and the arrows by which the error sets out."""
        left, y = self.xs[-1] + self.panel / 2 + 80, self.middle
        for j, centre in self._places(len(self.layers)):
            tip = centre + np.array([self.radius + 2, 0])
            corner = tip + np.array([self.panel / 2 - self.radius + 44, 0])
            path = np.vstack([tip + np.array([6, 0]), bend(corner, np.array([left, y]))])
            sketch.lines([path], [1.3], LIGHT["gradient"])
            sketch.arrowhead(tip, np.array([-1, 0]), 10, LIGHT["gradient"])
            index = self.names.index(len(self.layers), j) if self.roomy else ""
            text = f"y{index} = {self._number(target[j])}"
            x = centre[0] + self.panel / 2 + 4
            sketch.text(x, tip[1] - 9, text, 10, LIGHT["muted"], ha="left", gid=f"target {j}")
        sketch.box(left, y - 26, 88, 52, 9, LIGHT["card"], LIGHT["line"])
        sketch.text(left + 44, y - 12, "E", 12, LIGHT["ink"], weight="bold")
        value = self._number(flow.loss)
        sketch.pill(left + 44, y + 10, value, 12, VALUE, gid="loss")
        name = shorten(flow.loss_name.replace("_", " ").replace("binary ", ""), 16)
        sketch.text(left + 44, y + 37, name, 10, LIGHT["muted"])

    def _key(self, sketch: Sketch | None) -> float:
        """Draw the legend, or without a sketch only measure it."""
        x, y = 4.0, self.bottom + 18
        pills = [("value", VALUE)] * bool(self.flow)
        pills += [(self.names.error_key(), GRADIENT)] * bool(self.deltas)
        if self.lr is not None:
            pills.append((f"Δ: one step at η = {self._number(self.lr)}", GRADIENT))
        for words, colour in ("positive", POSITIVE), ("negative", NEGATIVE):
            if sketch:
                sketch.lines([[(x, y), (x + 18, y)]], [3.5], colour)
                sketch.text(x + 23, y, words, 10, LIGHT["muted"], ha="left")
            x += 35 + width(words, 10)
        words = f"thickest: |w| = {self._number(self.largest)}"
        if sketch:
            sketch.text(x, y, words, 10, LIGHT["muted"], ha="left")
        x += width(words, 10) + 14
        for words, colours in pills:
            if sketch:
                sketch.pill(x + pill_width(words, 10) / 2, y, words, 10, colours)
            x += pill_width(words, 10) + 6
        formulas = "      ".join(self.names.formulas())
        if sketch and formulas:
            sketch.text(4, y + 23, formulas, 12, LIGHT["ink"], ha="left")
        return max(x, width(formulas, 12) + 8)


def _shown(neurons: int, most: int) -> list[int | None]:
    """The neurons to draw, with None for the gap where the others are left out."""
    if neurons <= most:
        return list(range(neurons))
    return [*range(most // 2), None, *range(neurons - (most - 1) // 2, neurons)]


def _colour_of(weight: float) -> str:
    return POSITIVE if weight > 0 else NEGATIVE if weight < 0 else LIGHT["line"]
