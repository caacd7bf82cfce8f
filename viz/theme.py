"""The visual language of every picture: colours by meaning, and one font.

Values are blue and gradients are orange, a pair that every common form of colour blindness keeps
apart. Colour is never the only sign: a value always sits above or before its gradient.
"""

import importlib.util
from collections.abc import Mapping
from pathlib import Path
from typing import Literal, TypeAlias

Colour: TypeAlias = Literal[
    "paper",  # the background
    "panel",  # a region set off from it, such as a neuron
    "card",
    "ink",
    "muted",  # text that should not draw the eye
    "line",
    "faint",
    "value",
    "value-tint",
    "gradient",
    "gradient-tint",
    "local",  # a local derivative, and a check that passed
    "local-tint",
    "alert",
    "alert-tint",
]
Palette: TypeAlias = Mapping[Colour, str]

LIGHT: Palette = {
    "paper": "#ffffff",
    "panel": "#f3f5f8",
    "card": "#ffffff",
    "ink": "#1c2430",
    "muted": "#5f6b7a",
    "line": "#8995a5",
    "faint": "#d5dbe3",
    "value": "#0b5fa5",
    "value-tint": "#e3f0fb",
    "gradient": "#b84a00",
    "gradient-tint": "#ffeedd",
    "local": "#00725a",
    "local-tint": "#dff5ee",
    "alert": "#b8125a",
    "alert-tint": "#fde4ee",
}
DARK: Palette = {
    "paper": "#14191f",
    "panel": "#1c232c",
    "card": "#252e39",
    "ink": "#edf1f6",
    "muted": "#a3afbe",
    "line": "#748192",
    "faint": "#3a4553",
    "value": "#86c5ff",
    "value-tint": "#183650",
    "gradient": "#ffb066",
    "gradient-tint": "#4a2e16",
    "local": "#62d9b5",
    "local-tint": "#143d34",
    "alert": "#ff8fbc",
    "alert-tint": "#4d1b31",
}

# Matplotlib ships this font and uses it by default. Verdana has nearly the same widths.
FONT = "DejaVu Sans"
FONT_STACK = f"'{FONT}', Verdana, sans-serif"


def font_folder() -> Path:
    """Where matplotlib keeps its fonts, found without the cost of importing it."""
    spec = importlib.util.find_spec("matplotlib")
    if spec is None or spec.origin is None:
        raise ModuleNotFoundError("Pictures use matplotlib's fonts: pip install matplotlib.")
    return Path(spec.origin).parent / "mpl-data" / "fonts" / "ttf"
