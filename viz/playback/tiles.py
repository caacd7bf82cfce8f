"""The network of a GIF: a small picture of each neuron's output, joined by the weights."""

from collections.abc import Callable
from itertools import pairwise

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection, PolyCollection
from matplotlib.patches import FancyBboxPatch

from autograd.operation import Array
from viz.playback.film import Film, Frame
from viz.playback.palette import signed
from viz.plots.colours import POSITIVE
from viz.plots.lettering import literal
from viz.plots.links import bend
from viz.theme import LIGHT

_HEADER, _FOOTER = 48, 20  # pixels
_SQUARE = np.array([[-1, -1], [1, -1], [1, 1], [-1, 1]]) / 2


def draw_network(
    ax: Axes, film: Film, size: tuple[int, int], moving: list[Artist]
) -> Callable[[Frame], None]:
    """Draw in axes of so many pixels, add what moves to `moving`, and give what moves it."""
    ax.set_axis_off()
    corners = "round,pad=0,rounding_size=12"
    ax.add_artist(FancyBboxPatch((0, 0), *size, corners, fc=LIGHT["panel"], lw=0, zorder=-1))
    columns = _laid_out(ax, film, size)
    tiles = np.vstack(columns)
    squares = [tile[:2] + tile[2] * _SQUARE for tile in tiles]
    paths = [_wire(start, end) for a, b in pairwise(columns) for end in b for start in a]
    wires = LineCollection(paths, zorder=0)
    blanks = PolyCollection(squares, facecolors=LIGHT["paper"], linewidths=0, zorder=0.5)
    frames = PolyCollection(squares, facecolors="none", edgecolors=LIGHT["muted"], lw=0.8, zorder=3)
    curves = LineCollection([], colors=POSITIVE, linewidths=1.2, zorder=2)
    for collection in wires, blanks, frames, curves:
        ax.add_collection(collection, autolim=False)
    images = [
        ax.imshow(np.ones((1, 1, 3)), extent=(x - d / 2, x + d / 2, y + d / 2, y - d / 2), zorder=1)
        for x, y, d in (tiles if film.task.inputs == 2 else ())
    ]
    ax.set(xlim=(0, size[0]), ylim=(size[1], 0), aspect="auto")
    moving += [wires, blanks, *images, curves, frames]
    heavy, thickest = film.heavy, np.clip(24 / np.sqrt(len(paths)), 2, 5)

    def move(frame: Frame) -> None:
        weights = np.concatenate([matrix[:, :-1].ravel() for matrix in frame.weights])
        share = np.nan_to_num(np.minimum(np.abs(weights) / heavy, 1)) ** (1 + (len(paths) > 100))
        colours = np.where(np.isnan(weights)[:, None], 0.3, signed(np.where(weights < 0, -1, 1)))
        wires.set_color(np.column_stack([colours, 0.16 + 0.7 * share]).tolist())
        wires.set_linewidth(0.4 + thickest * share)
        for image, tile in zip(images, frame.tiles, strict=False):
            image.set_data(signed(0.9 * tile[::-1]))
        if not images:
            across = np.linspace(-0.5, 0.5, frame.tiles.shape[-1])
            shapes = [np.column_stack([across, -0.42 * tile[0]]) for tile in frame.tiles]
            curves.set_segments([t[:2] + t[2] * s for t, s in zip(tiles, shapes, strict=True)])

    return move


def _laid_out(ax: Axes, film: Film, size: tuple[int, int]) -> list[Array]:
    """For each column, a row (x, y, side) for each tile. Writes the columns' headings too."""
    count, height = len(film.columns), size[1] - _HEADER - _FOOTER
    largest = min(76, 0.54 * size[0] / count)
    margin = max(largest / 2 + 10, 32)
    small = min(9, 58 / count)
    columns = []
    for x, column in zip(np.linspace(margin, size[0] - margin, count), film.columns, strict=True):
        neurons = len(column.neurons)
        pitch = min(height / neurons, 2.1 * largest)
        side = min(largest, pitch - 20 if neurons <= 4 else 0.87 * pitch)
        ys = _HEADER + height / 2 + pitch * (np.arange(neurons) - (neurons - 1) / 2)
        columns.append(np.column_stack([np.full(neurons, x), ys, np.full(neurons, side)]))
        ax.text(x, 22, column.title, size=small, weight="bold", ha="center")
        for y, text in (38, column.about), (ys[-1] + side / 2 + 14, column.more):
            ax.text(x, y, literal(text), size=small - 0.5, color=LIGHT["muted"], ha="center")
        for y, name in zip(ys, column.names if neurons <= 4 else (), strict=False):
            ax.text(x, y + side / 2 + 15, literal(name), size=9, ha="center")
    return columns


def _wire(start: Array, end: Array) -> Array:
    """An S-shaped curve from the right side of one tile to the left side of another."""
    right = np.array([0.5, 0])
    return bend(start[:2] + start[2] * right, end[:2] - end[2] * right)
