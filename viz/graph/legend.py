"""The key to a picture's colours, and the notes beneath it."""

from collections.abc import Sequence

from viz.canvas.shapes import Canvas, Group, Shape, Text
from viz.canvas.text import shorten, wrap
from viz.graph.faces import chip, chip_size
from viz.graph.script import Script, Tone


def key_of(script: Script) -> list[tuple[str, Tone]]:
    root = script.scene.explanation.root
    key: list[tuple[str, Tone]] = [("value", "value")]
    if script.with_gradients:
        from_one = not root.shape and root.grad == 1
        of_root = f" of {shorten(root.name, 20)}" if from_one else ""
        key.append((f"gradient{of_root}", "gradient"))
    if script.labels:
        key.append(("local derivative", "local"))
    return key


def legend(script: Script) -> Canvas:
    canvas = Canvas(0, 17)
    for text, tone in key_of(script):
        length = chip_size(text)[0]
        canvas.shapes += chip(canvas.width + length / 2, canvas.height / 2, text, tone)
        canvas.width += length + 6
    return canvas


def captioned(graph: Canvas, script: Script, notes: Sequence[str]) -> Canvas:
    """The graph, with its key and the notes beneath it."""
    key = legend(script)
    width = max(graph.width, key.width + 18, 380 if notes else 0)
    shapes: list[Shape] = [Group(graph.shapes, (width - graph.width) / 2)]
    shapes.append(Group(key.shapes, 12, graph.height))
    y = graph.height + key.height
    for line in (line for note in notes for line in wrap(note, 12.5, width - 24)):
        shapes.append(Text(12, y + 14, line, 12.5, "muted", "start"))
        y += 19
    return Canvas(width, y + 12, shapes)
