"""Users' text in matplotlib: shown as typed, in whatever script."""

from functools import cache
from pathlib import Path

from matplotlib import font_manager
from matplotlib.ft2font import FT2Font
from matplotlib.text import Text

from viz.canvas.text import printable
from viz.theme import FONT


def literal(text: object) -> str:
    """A user's text, kept from being read as mathematics."""
    return printable(str(text)).replace("$", r"\$")


def find_fonts(text: Text) -> None:
    """Add the system's fonts for any script that ours lacks, such as Korean."""
    families = dict.fromkeys(_family_with(c) for c in text.get_text() if not c.isascii())
    if others := [family for family in families if family != FONT]:
        text.set(fontfamily=[FONT, *others], fontweight="normal")  # they may have no bold


@cache
def _family_with(character: str) -> str:
    fonts = font_manager.fontManager.ttflist
    for font in sorted(fonts, key=lambda font: (font.name != FONT, font.weight != 400, font.name)):
        usable = Path(font.fname).exists() and not font.name.startswith("Last Resort")
        if usable and FT2Font(font.fname).get_char_index(ord(character)):
            return font.name
    return FONT
