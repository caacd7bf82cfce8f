"""The layout of a network's picture, in points: a column for each layer, from left to right."""

from __future__ import annotations

from collections.abc import Set
from itertools import compress, product

import numpy as np
from matplotlib.axes import Axes

from autograd import format_number
from autograd.operation import Array
from viz.canvas.text import clipped, shorten, width
from viz.plots.anatomy import Anatomy
from viz.plots.colours import NEGATIVE, POSITIVE, rgb, tint
from viz.plots.footer import Footer
from viz.plots.links import Link, bend, clear_of_crossings
from viz.plots.notation import Lecture
from viz.plots.signals import Signals
from viz.plots.sketch import GRADIENT, PILL_HEIGHT, VALUE, Pair, Sketch
from viz.theme import LIGHT

_ROOMY_ROWS = 5  # with more neurons in a column, they are drawn small
_MOST_LABELS = 12  # a layer with more weights shows them as lines alone
_HEADER = 46
_TEXT = 11
_LINE = PILL_HEIGHT * _TEXT + 1


class Diagram:
    """Where everything goes. Column 0 is the input, so column k is `layers[k - 1]`."""

    def __init__(
        self,
        anatomy: Anatomy,
        flow: Signals | None,
        names: Lecture,
        lr: float | None,
        most: int,
        digits: int,
    ) -> None:
        layers, self.is_whole = anatomy.layers(), all(anatomy.is_plain)
        self.layers, self.flow, self.names, self.lr, self.digits = layers, flow, names, lr, digits
        self.deltas = flow.deltas if flow else None
        self.widths = [layers[0].weights.shape[1], *(len(layer.biases) for layer in layers)]
        self.rows = [_shown(n, most) for n in self.widths]
        if flow:  # the output that should win, and the one that does, are never left out
            picked = [
                flow.values[-1].argmax(),
                *([] if flow.target is None else [flow.target.argmax()]),
            ]
            self.rows[-1] = _shown(self.widths[-1], most, set(map(int, picked)))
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
        # Where a layer's labels stand, its lines are a (fan + 1)-th of the pitch apart.
        fans = [min(layer.weights.shape) for layer in layers]
        label_width = (110 if names.weight(1, 0, 0) or lr is not None else 60) + extra
        label_height = 2 * _LINE + 20 if lr is not None else _LINE + 10
        pitch = max([pitch, *((fan + 1) * label_height for fan in compress(fans, self.labelled))])
        gaps = [170.0 if self.roomy else 110.0] * len(layers)
        over_panels = self.panel - 2 * self.radius  # this much of a line is outside the gap
        for k in compress(range(len(layers)), self.labelled):
            for_labels = (fans[k] + 1) * (label_width + over_panels) / 2 - over_panels
            for_slope = 0.4 * pitch * (sum(layers[k].weights.shape) - 2)  # steep lines hide labels
            gaps[k] = max(gaps[k], for_labels, for_slope)
        self.xs = np.cumsum([self.panel / 2 + 2, *(self.panel + gap for gap in gaps)])
        self.bottom = _HEADER + (tallest - 1) * pitch + 2 * self.radius + self.beneath + 20
        self.middle = (_HEADER + self.bottom - self.beneath) / 2
        self.ys = []
        for n in map(len, self.rows):
            spread = 1 if self.roomy else min(2, tallest / n)
            self.ys.append(self.middle + spread * pitch * (np.arange(n) - (n - 1) / 2))
        wide = self.xs[-1] + self.panel / 2 + (172 if self.deltas else 2)
        self.footer = self._footer()
        self.size = max(wide, self.footer.width), self.bottom + self.footer.height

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
        self.footer.draw(sketch, self.bottom)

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

        share = clear_of_crossings(*W.shape)
        for link in links if self.labelled[column - 1] else []:
            if self.is_whole or not np.isnan(link.weight):
                self._label(sketch, column, link, link.at(share))
        if self.deltas and column > 1 and self.roomy:
            # Each arrow is as large as the share w·δ that its connection carries back.
            sent = np.abs([link.weight * self.deltas[column - 1][link.j] for link in links])
            for link, amount in zip(links, sent, strict=True):
                if 0 < amount < np.inf:
                    size = 9 + 8 * amount / sent[np.isfinite(sent)].max()
                    tip = link.at(0.84 if share <= 0.5 else 0.3) - link.along * size / 2
                    sketch.arrowhead(tip, -link.along, size, LIGHT["gradient"])

    def _label(self, sketch: Sketch, column: int, link: Link, centre: Array) -> None:
        i, j, w, *_ = link
        name, place = self.names.weight(column, i, j), f"{column} {i} {j}"
        text = f"{name} = " * bool(name) + self._number(w)
        colours = _colour_of(w), tint(rgb(_colour_of(w)), 0.1)
        pills: list[tuple[str, Pair, str]] = [(text, colours, f"weight {place}")]
        if self.lr is not None and self.flow and self.deltas:
            gradient = self.deltas[column - 1][j] * self.flow.values[column - 1][i]
            pills.append((f"Δ = {self._number(-self.lr * gradient)}", GRADIENT, f"change {place}"))
        for k, (text, pair, gid) in enumerate(pills):
            y = centre[1] + _LINE * (k - (len(pills) - 1) / 2)
            sketch.pill(centre[0], y, text, _TEXT, pair, gid=gid)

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
            if self.names.inputs:
                words = clipped(self.names.inputs[j], 9.5, self.panel - 6)
                sketch.text(x, y + self.radius + 7, words, 9.5, LIGHT["muted"], gid=f"input {j}")
            return
        sign, y = self.names.sign, y + self.radius + (11 if self.roomy else 7)
        offset, bias = self.names.offset(column, j), self.layers[column - 1].biases[j]
        has_bias = not np.isnan(bias)
        if self.roomy and has_bias:
            text = f"{offset} = {self._number(sign * bias)}"
            sketch.text(x, y, text, _TEXT, LIGHT["muted"], gid=f"offset {place}")
        if self.deltas:
            delta = sign * self.deltas[column - 1][j]
            if self.roomy:
                text = f"{self.names.error(column, j)} = {self._number(delta)}"
                sketch.pill(x, y + _LINE, text, _TEXT, GRADIENT, gid=f"delta {place}")
            else:
                sketch.pill(x, y, self._number(delta, 2), 8.5, GRADIENT, gid=f"delta {place}")
            if self.lr is not None and has_bias:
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
            index = self.names.index(len(self.layers), j)
            text = f"y{index} = {self._number(target[j])}"
            x = centre[0] + self.panel / 2 + 4
            sketch.text(x, tip[1] - 9, text, 10, LIGHT["muted"], ha="left", gid=f"target {j}")
        sketch.box(left, y - 26, 88, 52, 9, LIGHT["card"], LIGHT["line"])
        sketch.text(left + 44, y - 12, "E", 12, LIGHT["ink"], weight="bold")
        value = self._number(flow.loss)
        sketch.pill(left + 44, y + 10, value, 12, VALUE, gid="loss")
        name = shorten(flow.loss_name.replace("_", " ").replace("binary ", ""), 16)
        sketch.text(left + 44, y + 37, name, 10, LIGHT["muted"])

    def _footer(self) -> Footer:
        pills = [("value", VALUE)] * bool(self.flow)
        pills += [(self.names.error_key(), GRADIENT)] * bool(self.deltas)
        if self.lr is not None:
            pills.append((f"Δ: one step at η = {self._number(self.lr)}", GRADIENT))
        footnote = "      ".join(self.names.formulas())
        if not self.is_whole:
            footnote = "The model does more than this shows."
            if any(np.isnan(layer.weights).any() for layer in self.layers):
                footnote += " A grey line is no one weight."
        return Footer(f"thickest: |w| = {self._number(self.largest)}", pills, footnote)


def _shown(neurons: int, most: int, wanted: Set[int] = frozenset()) -> list[int | None]:
    """The neurons to draw: the wanted and the outermost. None is the gap for all the others."""
    if neurons <= most:
        return list(range(neurons))
    by_rank = sorted(range(neurons), key=lambda j: (j not in wanted, min(j, neurons - 1 - j)))
    shown, first_left_out = sorted(by_rank[: most - 1]), min(by_rank[most - 1 :])
    return [*shown[:first_left_out], None, *shown[first_left_out:]]


def _colour_of(weight: float) -> str:
    return POSITIVE if weight > 0 else NEGATIVE if weight < 0 else LIGHT["line"]
