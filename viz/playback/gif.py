"""Pictures with smooth shading as a GIF, which has only 256 colours."""

import io

import numpy as np
from PIL import Image

from viz.playback.palette import signed
from viz.plots.colours import rgb
from viz.theme import LIGHT


def to_gif(images: list[Image.Image], seconds: list[float]) -> bytes:
    """An animation that loops. One palette for all keeps colours steady, and the file small."""
    palette = _palette([images[k] for k in (0, len(images) // 3, -1)])
    first, *rest = (image.quantize(palette=palette, dither=Image.Dither.NONE) for image in images)
    gif, durations = io.BytesIO(), [round(1000 * s) for s in seconds]
    first.save(gif, "GIF", save_all=True, append_images=rest, duration=durations, loop=0)
    return gif.getvalue()


def _palette(samples: list[Image.Image]) -> Image.Image:
    """The backgrounds, the ramp from negative to positive, and the best of the other colours."""
    plain = 255 * np.array([rgb(LIGHT["paper"]), rgb(LIGHT["panel"])])
    pixels = Image.fromarray(np.vstack([np.asarray(image)[::2, ::2] for image in samples]))
    found = pixels.quantize(160, Image.Quantize.MAXCOVERAGE).getpalette() or []
    shades = np.vstack([255 * signed(np.linspace(-1, 1, 91)), np.reshape(found, (-1, 3))[:160]])
    # Pillow would take a near colour for a background, and tint all of it.
    shades = shades[np.abs(shades[:, None] - plain).max(axis=2).min(axis=1) > 6]
    palette = Image.new("P", (1, 1))
    palette.putpalette(np.vstack([plain, shades]).round().astype(np.uint8).tobytes())
    return palette
