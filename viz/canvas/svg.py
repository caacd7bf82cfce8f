"""A canvas as SVG. The same canvas always gives the same text."""

from html import escape

from viz.canvas.shapes import Box, Canvas, Curve, Shape, Text
from viz.canvas.text import printable
from viz.theme import FONT_STACK, LIGHT, Colour, Palette

# In a page, colours are CSS variables, so that they follow its theme.
THEMED: Palette = {colour: f"var(--{colour})" for colour in LIGHT}


def to_svg(canvas: Canvas, palette: Palette = LIGHT) -> str:
    width, height = _number(canvas.width), _number(canvas.height)
    return "\n".join([
        f'<svg xmlns="http://www.w3.org/2000/svg" width="{width}pt" height="{height}pt" '
        f'viewBox="0 0 {width} {height}" font-family="{FONT_STACK}" xml:space="preserve">',
        f'<rect width="{width}" height="{height}" fill="{palette["paper"]}"/>',
        *(_element(shape, palette) for shape in canvas.shapes),
        "</svg>\n",
    ])  # fmt: skip


def _element(shape: Shape, palette: Palette) -> str:
    if isinstance(shape, Text):
        weight = ' font-weight="bold"' if shape.bold else ""
        return (
            f'<text x="{_number(shape.x)}" y="{_number(shape.baseline)}" '
            f'font-size="{_number(shape.size)}" text-anchor="{shape.anchor}"{weight} '
            f'fill="{palette[shape.colour]}">{escape(printable(shape.text), quote=False)}</text>'
        )
    if isinstance(shape, Box):
        x, y, width, height = map(_number, shape.rect)
        return (
            f'<rect x="{x}" y="{y}" width="{width}" height="{height}" rx="{_number(shape.radius)}" '
            f"{_paint(shape.fill, shape.stroke, shape.weight, palette)}/>"
        )
    if isinstance(shape, Curve):
        first, *rest = (f"{_number(x)},{_number(y)}" for x, y in shape.points)
        paint = _paint(shape.fill, shape.stroke, shape.weight, palette)
        return f'<path d="M{first}C{" ".join(rest)}" {paint}/>'
    data = (shape.data or {}).items()
    attributes = "".join(f' data-{key}="{escape(printable(str(item)))}"' for key, item in data)
    if (shape.x, shape.y, shape.scale) != (0, 0, 1):
        move = f"translate({_number(shape.x)} {_number(shape.y)})"
        attributes += f' transform="{move} scale({shape.scale:.4g})"'
    return f"<g{attributes}>{''.join(_element(part, palette) for part in shape.shapes)}</g>"


def _paint(fill: Colour | None, stroke: Colour | None, weight: float, palette: Palette) -> str:
    inside = f'fill="{palette[fill] if fill else "none"}"'
    return f'{inside} stroke="{palette[stroke]}" stroke-width="{weight:g}"' if stroke else inside


def _number(x: float) -> str:
    return f"{x:.1f}".removesuffix(".0")
