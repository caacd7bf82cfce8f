"""The layout of a network's picture, in points: a column for each layer, from left to right."""

from __future__ import annotations

from itertools import product

import numpy as np
from matplotlib.axes import Axes

from autograd import format_number
from autograd.operation import Array
from viz.canvas.text import shorten, width
from viz.plots.colours import NEGATIVE, POSITIVE, rgb, tint
from viz.plots.notation import Lecture
from viz.plots.sketch import PILL_HEIGHT, Sketch, gradient_pill, pill_width
from viz.plots.wiring import Layer, Signals
from viz.theme import LIGHT

_ROOMY_ROWS = 5  # with more neurons in a column, they are drawn small
_MOST_LABELS = 12  # a layer with more weights shows them as lines alone
_HEADER = 46
_TEXT = 10.5
_LINE = PILL_HEIGHT * _TEXT + 1
_THICKEST = 5.5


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
        self.roomy = tallest <= _ROOMY_ROWS and self.widths == list(map(len, self.rows))
        self.roomy &= not any(None in rows for rows in self.rows)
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
        gaps = [(200 + 2 * extra) if labelled else 110 for labelled in self.labelled]
        self.xs = np.cumsum([self.panel / 2 + 2, *(self.panel + gap for gap in gaps)])
        self.bottom = _HEADER + tallest * pitch + 6
        self.middle = (_HEADER + self.bottom - self.beneath) / 2
        self.ys = [
            self.middle + pitch * (np.arange(len(rows)) - (len(rows) - 1) / 2) for rows in self.rows
        ]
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
                    sketch.text(self.xs[column], y, "⋮", 18, LIGHT["muted"])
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

    def _connections(self, sketch: Sketch, column: int) -> None:
        W = self.layers[column - 1].weights
        links = list(product(self._places(column - 1), self._places(column)))
        links.sort(key=lambda link: np.nan_to_num(abs(W[link[1][0], link[0][0]])))  # strong on top
        weights = np.array([W[j, i] for (i, _), (j, _) in links])
        # Lines leave and arrive at the side of a neuron, clear of the words beneath it.
        side = np.array([self.radius, 0])
        ends = np.array([(start + side, end - side) for (_, start), (_, end) in links])
        share = np.nan_to_num(np.abs(weights) / self.largest, posinf=1)
        thickest = _THICKEST if self.roomy else _THICKEST * 0.6
        colours = [
            (*rgb(_colour_of(w)), 0.3 + 0.6 * s) for w, s in zip(weights, share, strict=True)
        ]
        bends = np.array([_curve(start, end) for start, end in ends])
        sketch.lines(bends, 0.5 + thickest * share, colours, gid=f"weights {column}")

        taken: list[Array] = []
        if self.deltas and column > 1 and self.roomy:
            sent = np.array([abs(W[j, i] * self.deltas[column - 1][j]) for (i, _), (j, _) in links])
            for curve, amount in zip(bends, sent, strict=True):
                if 0 < amount < np.inf:
                    size = 9 + 9 * amount / sent[np.isfinite(sent)].max()
                    sketch.arrowhead(curve[-9], curve[-9] - curve[-7], size, LIGHT["gradient"])
                    taken.append(np.array([*curve[-8], 18, 18]))
        if self.labelled[column - 1]:
            for k in np.lexsort((ends[:, 1, 1], ends[:, 0, 1])):
                (i, _), (j, _) = links[k]
                self._label(sketch, column, i, j, bends[k], np.delete(bends, k, axis=0), taken)

    def _label(
        self,
        sketch: Sketch,
        column: int,
        i: int,
        j: int,
        on: Array,
        others: Array,
        taken: list[Array],
    ) -> None:
        w, name = self.layers[column - 1].weights[j, i], self.names.weight(column, i, j)
        lines = [f"{name} = " * bool(name) + self._number(w)]
        if self.lr is not None and self.flow and self.deltas:
            gradient = self.deltas[column - 1][j] * self.flow.values[column - 1][i]
            lines.append(f"Δ = {self._number(-self.lr * gradient)}")
        size = max(pill_width(line, _TEXT) for line in lines), _LINE * len(lines)
        x, y = _clear_place(on, size, others, taken)
        taken.append(np.array([x, y, *size]))
        y -= (size[1] - _LINE) / 2
        colour = _colour_of(w)
        fill = "#" + bytes((255 * tint(rgb(colour), 0.1)).astype(np.uint8)).hex()
        sketch.pill(x, y, lines[0], _TEXT, colour, fill, gid=f"weight {column} {i} {j}")
        for line in lines[1:]:
            gradient_pill(sketch, x, y + _LINE, line, _TEXT, f"change {column} {i} {j}")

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
            text = self._number(values[j], None if self.roomy else 2)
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
                gradient_pill(sketch, x, y + _LINE, text, _TEXT, f"delta {place}")
            else:
                gradient_pill(sketch, x, y, self._number(delta, 2), 8.5, f"delta {place}")
            if self.lr is not None:
                text = f"Δ{offset} = {self._number(-self.lr * delta)}"
                gradient_pill(sketch, x, y + 2 * _LINE + 1, text, _TEXT, f"change {place}")

    def _loss(self, sketch: Sketch, flow: Signals, target: Array) -> None:
        """A card for E, and the arrows by which the error sets out."""
        left, y = self.size[0] - 92, self.middle
        for j, centre in self._places(len(self.layers)):
            tip = centre + np.array([self.radius + 2, 0])
            bend = tip + np.array([self.panel / 2 - self.radius + 44, 0])
            path = np.vstack([tip + np.array([6, 0]), _curve(bend, np.array([left, y]))])
            sketch.lines([path], [1.3], LIGHT["gradient"])
            sketch.arrowhead(tip, np.array([-1, 0]), 10, LIGHT["gradient"])
            text = f"y{self.names.index(len(self.layers), j)} = {self._number(target[j])}"
            x = centre[0] + self.panel / 2 + 4
            sketch.text(x, tip[1] - 9, text, 10, LIGHT["muted"], ha="left", gid=f"target {j}")
        sketch.box(left, y - 26, 88, 52, 9, LIGHT["card"], LIGHT["line"])
        sketch.text(left + 44, y - 12, "E", 12, LIGHT["ink"], weight="bold")
        value = self._number(flow.loss)
        sketch.pill(left + 44, y + 10, value, 12, LIGHT["value"], LIGHT["value-tint"], gid="loss")
        name = shorten(flow.loss_name.replace("_", " ").replace("binary ", ""), 16)
        sketch.text(left + 44, y + 37, name, 10, LIGHT["muted"])

    def _key(self, sketch: Sketch | None) -> float:
        """Draw the legend, or without a sketch only measure it."""
        x, y = 4.0, self.bottom + 18
        pills = [("output", LIGHT["value"], LIGHT["value-tint"])] * bool(self.flow)
        orange = LIGHT["gradient"], LIGHT["gradient-tint"]
        pills += [(self.names.error_key(), *orange)] * bool(self.deltas)
        if self.lr is not None:
            pills.append((f"Δ: one step at η = {self._number(self.lr)}", *orange))
        for words, colour in ("positive", POSITIVE), ("negative", NEGATIVE):
            if sketch:
                sketch.lines([[(x, y), (x + 18, y)]], [3.5], colour)
                sketch.text(x + 23, y, words, 10, LIGHT["muted"], ha="left")
            x += 35 + width(words, 10)
        words = f"thickest: |w| = {self._number(self.largest)}"
        if sketch:
            sketch.text(x, y, words, 10, LIGHT["muted"], ha="left")
        x += width(words, 10) + 14
        for words, ink, fill in pills:
            if sketch:
                sketch.pill(x + pill_width(words, 10) / 2, y, words, 10, ink, fill)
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


def _curve(start: Array, end: Array) -> Array:
    """Points along an S that leaves and arrives level, as the edges in a graph's picture do."""
    t = np.linspace(0, 1, 41)[:, None]
    pull = np.array([0.3 * (end[0] - start[0]), 0])
    weights = (1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3
    points = start, start + pull, end - pull, end
    return np.sum([w * p for w, p in zip(weights, points, strict=True)], axis=0)


def _clear_place(on: Array, size: tuple[float, float], others: Array, taken: list[Array]) -> Array:
    """The point of a curve where a label covers no other label, and the least of other curves."""
    half = np.array(size) / 2
    places = on[(on[:, 0] - half[0] > on[0, 0] + 8) & (on[:, 0] + half[0] < on[-1, 0] - 8)]
    cost = np.abs(places[:, 0] - on[len(on) // 2, 0]) / 60
    cost += (np.abs(places[:, None] - others.reshape(-1, 2)) < half + 2).all(axis=2).sum(axis=1)
    for x, y, wide, tall in taken:
        overlap = half + np.array([wide, tall]) / 2 + 2 - np.abs(places - (x, y))
        cost += 5 * overlap.clip(0).prod(axis=1)
    best: Array = places[cost.argmin()]
    return best
