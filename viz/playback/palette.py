"""A replay's colours by name: the theme's, and those that the plots give signs and classes."""

import numpy as np
from matplotlib.colors import to_hex
from numpy.typing import ArrayLike

from autograd.operation import Array
from viz.plots.colours import NEGATIVE, POSITIVE, class_colour, rgb, tint
from viz.theme import LIGHT


def colours(classes: int) -> dict[str, str]:
    """The names that the theme lacks, with enough for so many classes or curves."""
    named = {f"class-{k}": class_colour(k) for k in range(max(classes, 8))}
    return {"positive": POSITIVE, "negative": NEGATIVE, **named}


def colour_of(name: str) -> str:
    """Its colour on paper."""
    if name.startswith("class-"):
        return class_colour(int(name.removeprefix("class-")))
    return {**colours(0), **{str(key): colour for key, colour in LIGHT.items()}}[name]


def style(classes: int) -> str:
    """CSS variables for both of the player's themes. On the dark one, colours are lighter."""
    light = colours(classes)
    dark = {name: to_hex(tuple(tint(rgb(colour), 0.74))) for name, colour in light.items()}
    return "".join(
        f"{root} {{ {' '.join(f'--{name}: {colour};' for name, colour in palette.items())} }}\n"
        for root, palette in ((":root", light), (":root[data-theme=dark]", dark))
    )


def signed(shares: ArrayLike) -> Array:
    """RGB for numbers from −1 to 1: the negative colour, through the paper's, to the positive."""
    shares = np.asarray(shares, float)
    return tint(np.where(shares[..., None] < 0, rgb(NEGATIVE), rgb(POSITIVE)), np.abs(shares))
