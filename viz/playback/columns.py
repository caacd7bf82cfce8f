"""Which layers and neurons a replay shows, and what it calls them."""

from itertools import pairwise
from typing import NamedTuple

import numpy as np

from autograd.operation import Array
from nn.module import subscript, superscript
from viz.canvas.text import printable, shorten
from viz.plots.anatomy import Response
from viz.plots.task import Task

MOST_NEURONS, MOST_LAYERS = 16, 6  # shown of one layer, and hidden layers shown
_FEWER_NEURONS = 10  # shown of each, if there are more than three hidden layers


class Column(NamedTuple):
    """The part of a layer that is shown. Layer 0 is the input."""

    layer: int
    neurons: Array
    title: str
    about: str
    names: list[str]
    more: str  # what is left out


def choose_columns(task: Task, activations: list[str], trained: Response) -> list[Column]:
    depth = len(trained.hidden)
    names = [shorten(printable(name), 10) for name in task.input_names]
    columns = [Column(0, np.arange(task.inputs), "Input", "", names, "")]
    room, half = MOST_NEURONS if depth <= 3 else _FEWER_NEURONS, MOST_LAYERS // 2
    for layer, h in enumerate([*trained.hidden, trained.outputs], 1):
        if half < layer <= depth - half:
            continue
        width, is_output = h.shape[1], layer > depth
        # Of a wide layer, show the neurons whose output varies most over the data.
        neurons = np.sort(np.argsort(-np.nan_to_num(h.std(axis=0)), kind="stable")[:room])
        stem = "ŷ" if is_output else f"h{superscript(layer if depth > 1 else None)}"
        numbers = neurons if is_output and task.classes else neurons + 1  # classes count from 0
        names = [stem + subscript(j) * (width > 1) for j in numbers]
        title = "Output" if is_output else f"Layer {layer}" if depth > 1 else "Hidden"
        about = shorten(printable(activations[layer - 1]), 12)
        about = about if width == 1 else f"{width} {about}".strip()
        more = f"+ {width - room} more" if width > room else ""
        columns.append(Column(layer, neurons, title, about, names, more))
    return columns


def weights_between(columns: list[Column], weights: list[Array]) -> list[Array]:
    """Of all the layers' weights and biases, those of the neurons that are shown."""
    shown = []
    for before, column in pairwise(columns):
        matrix = weights[column.layer - 1][column.neurons]
        if before.layer == column.layer - 1:
            shown.append(matrix[:, [*before.neurons, -1]])
        else:  # the layers between them are left out
            unknown = np.full((len(matrix), len(before.neurons)), np.nan)
            shown.append(np.column_stack([unknown, matrix[:, -1]]))
    return shown
