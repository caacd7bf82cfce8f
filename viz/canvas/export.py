"""Canvases as PDF, PNG and GIF.

Graphviz paints them, from a list of xdot drawing commands. It brings Cairo for vector output, and
Pango, which finds a font for each script in a label.
"""

import io
from collections.abc import Iterator, Sequence

import numpy as np

from viz.canvas import graphviz_process
from viz.canvas.shapes import Box, Canvas, Curve, Group, Point, Shape, Text, rounded
from viz.canvas.text import printable
from viz.theme import FONT, LIGHT

# Pango rounds letters' widths to whole pixels, so paint large and print small.
_ENLARGE = 8
_MOST_PIXELS = 16_000  # along one side
_ALIGN = {"start": -1, "middle": 0, "end": 1}


def to_png(canvas: Canvas, pixels_per_point: float = 2.5) -> bytes:
    pixels_per_point = min(pixels_per_point, _MOST_PIXELS / max(canvas.width, canvas.height))
    return graphviz_process.run([_as_dot(canvas, pixels_per_point)], "png", "nop2")[0]


def to_pdf(pages: Sequence[Canvas]) -> bytes:
    files = graphviz_process.run([_as_dot(page, 1) for page in pages], "pdf", "nop2")
    if len(files) == 1:
        return files[0]
    from pypdf import PdfReader, PdfWriter

    writer, joined = PdfWriter(), io.BytesIO()
    for file in files:
        writer.add_page(PdfReader(io.BytesIO(file)).pages[0])
    writer.write(joined)
    return joined.getvalue()


def to_gif(frames: Sequence[Canvas], seconds: Sequence[float]) -> bytes:
    """An animation that loops, showing each frame for its number of seconds."""
    from PIL import Image

    files = graphviz_process.run([_as_dot(frame, 1) for frame in frames], "png", "nop2")
    # One palette for all frames keeps colours steady and lets the file store only what changes.
    palette = Image.new("P", (1, 1))
    palette.putpalette(_gif_colours())
    first, *rest = (
        Image.open(io.BytesIO(file))
        .convert("RGB")
        .quantize(palette=palette, dither=Image.Dither.NONE)
        for file in files
    )
    gif = io.BytesIO()
    durations = [round(1000 * s) for s in seconds]
    first.save(
        gif, "GIF", save_all=True, append_images=rest, duration=durations, loop=0, optimize=False
    )
    return gif.getvalue()


def _gif_colours() -> bytes:
    """The theme's colours, and each fading into the paper as the smooth edges of shapes do."""
    exact = np.array([list(bytes.fromhex(colour[1:])) for colour in LIGHT.values()])
    shares = np.linspace(0.05, 0.95, 15)[:, None, None]
    blends = (shares * exact + (1 - shares) * list(bytes.fromhex(LIGHT["paper"][1:]))).reshape(
        -1, 3
    )
    # Pillow matches colours only roughly, and would take a close blend for the colour itself.
    is_apart = np.abs(blends[:, None] - exact).max(axis=2).min(axis=1) > 8
    return np.vstack([exact, blends[is_apart]]).round().astype(np.uint8).tobytes()


def _as_dot(canvas: Canvas, output_per_point: float) -> str:
    """A graph with nothing in it but a background, which is the canvas."""
    width, height = _ENLARGE * canvas.width, _ENLARGE * canvas.height
    commands = list(_commands(Group(canvas.shapes), 0, -height, _ENLARGE))
    # Older versions of Graphviz limit the length of one quoted string.
    chunks = (" ".join(commands[k : k + 20]) for k in range(0, len(commands), 20))
    background = " + ".join('"' + chunk.replace('"', r"\"") + ' "' for chunk in chunks)
    return (
        f'graph {{ pad=0 margin=0 notranslate=true bgcolor="{LIGHT["paper"]}" '
        f'dpi={72 * output_per_point / _ENLARGE:.4f} bb="0,0,{width:.0f},{height:.0f}" '
        f'viewport="{width:.0f},{height:.0f},1,{width / 2:.0f},{height / 2:.0f}" '
        f'_background={background} corner [pos="0,0" style=invis shape=point width=0] }}'
    )


def _commands(shape: Shape, left: float, top: float, scale: float) -> Iterator[str]:
    def place(point: Point) -> str:
        return f"{left + scale * point[0]:.0f} {-(top + scale * point[1]):.0f}"  # y grows upwards

    if isinstance(shape, Group):
        left, top = left + scale * shape.x, top + scale * shape.y
        for part in shape.shapes:
            yield from _commands(part, left, top, scale * shape.scale)
    elif isinstance(shape, Text):
        # DOT cannot write a backslash just before a quote, so an invisible joiner parts them.
        text = printable(shape.text).replace('\\"', '\\\u2060"')
        if text.strip():
            yield (
                f"F {scale * shape.size:.1f} {_string(FONT + ' Bold' * shape.bold)} "
                f"c {_string(LIGHT[shape.colour])} "
                f"T {place((shape.x, shape.baseline + 0.05 * shape.size))} "
                f"{_ALIGN[shape.anchor]} 0 {_string(text)}"
            )
    else:
        points = shape.points if isinstance(shape, Curve) else _outline(shape)
        yield (
            f"S {_string(f'setlinewidth({scale * shape.weight:.1f})')} "
            f"c {_string(LIGHT[shape.stroke] if shape.stroke else '#ffffff00')} "
            + (f"C {_string(LIGHT[shape.fill])} b" if shape.fill else "B")
            + f" {len(points)} {' '.join(map(place, points))}"
        )


def _outline(box: Box) -> list[Point]:
    x, y, right, bottom = box.rect.x, box.rect.y, box.rect.right, box.rect.bottom
    # Going round to the first corner again makes a turn of all four. The spare ends are cut off.
    corners = [(x, y), (right, y), (right, bottom), (x, bottom), (x, y), (right, y)]
    start = (box.rect.centre[0], y)
    return [start, *rounded(corners, box.radius)[1:-3], start, start, start]


def _string(text: str) -> str:
    return f"{len(text.encode())} -{text}"
