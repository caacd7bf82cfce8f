"""Measuring and wrapping text. Widths come from a font that we ship with, so never vary."""

import re
import unicodedata
from functools import cache
from typing import Any

from viz.theme import font_folder

_EM = 2048  # the font's own units, so that nothing is rounded


@cache
def _font(bold: bool) -> Any:
    from PIL import ImageFont

    path = font_folder() / ("DejaVuSans-Bold.ttf" if bold else "DejaVuSans.ttf")
    return ImageFont.truetype(path, _EM, layout_engine=ImageFont.Layout.BASIC)


@cache
def _advance(character: str, bold: bool) -> float:
    if unicodedata.east_asian_width(character) in "WF":
        return 1.0  # Korean, Chinese and Japanese come from another font, in squares
    return float(_font(bold).getlength(character)) / _EM


def width(text: str, size: float, bold: bool = False) -> float:
    return size * sum(_advance(character, bold) for character in text)


def wrap(text: str, size: float, room: float, bold: bool = False) -> list[str]:
    """Break text into lines that fit: between words, or inside a word that is too long alone."""
    lines = [""]
    for word in re.findall(r" *[^ ]+", text):
        if lines[-1] and width(lines[-1] + word, size, bold) > room:
            lines.append("")
            word = word.lstrip()
        used = width(lines[-1], size, bold)
        for character in word:
            used += width(character, size, bold)
            if used > room + 1e-6 and lines[-1]:
                lines.append("")
                used = width(character, size, bold)
            lines[-1] += character
    return lines


def clipped(text: str, size: float, room: float) -> str:
    """As much of the text as fits on one line."""
    first, *rest = wrap(text, size, room - size)
    return f"{first}…" if rest else first


def shorten(text: str, most: int) -> str:
    return text if len(text) <= most else text[: most - 1] + "…"


def printable(text: str) -> str:
    """Text for one line of a file: control characters, which XML forbids, become spaces."""
    return re.sub("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]", " ", text)
