"""The words and colours round a film's large picture, which the page and the GIF share."""

import nn
from autograd import format_number
from viz.canvas.text import printable, shorten
from viz.playback.film import Film
from viz.plots.task import MOST_KEYS
from viz.plots.wiring import layers_of


class Captions:
    def __init__(self, film: Film, title: str | None) -> None:
        task, classes = film.task, film.task.classes
        self.title = f"{film.timeline.method} {_subject(film)}" if title is None else str(title)
        self.classes = [shorten(printable(name), 24) for name in task.class_names[:MOST_KEYS]]
        self.scale: list[str] = []  # its two ends, if colours stand for quantities
        axes, lines = task.input_names, len(film.frames[0].lines)
        if task.inputs == 1:
            self.heading = "Probability" if classes else "Fitted curve"
            axes = [*axes, task.height_name]
            self.line_colours = [f"class-{k + (len(classes) <= 2)}" for k in range(lines)]
        elif classes:
            self.heading, self.line_colours = "Decision boundary", ["ink"]
        else:
            self.heading = "First output" if task.classifier.outputs > 1 else "Output"
            self.line_colours, self.scale = [], [format_number(end, 3) for end in film.scale]
        self.axes = [shorten(printable(name), 40) for name in axes]
        self.rivals = film.timeline.rivals if any(frame.rivals for frame in film.frames) else ""
        shown, given = len(film.rows), len(task.X)
        self.omitted = f"{shown:,} of {given:,} samples" if shown < given else ""


def _subject(film: Film) -> str:
    model = film.task.model
    layers = layers_of(model)
    if not layers:
        return type(model).__name__
    widths = [len(layer.biases) for layer in layers]
    if widths == [1]:
        return "a perceptron" if isinstance(model, nn.Perceptron) else "one neuron"
    return f"a {'-'.join(map(str, [film.task.inputs, *widths]))} network"
