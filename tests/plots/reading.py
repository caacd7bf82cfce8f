"""Reading back what a plot drew."""

import numpy as np


def drawn(plot, gid):
    """The artists with this gid."""
    return plot.findobj(lambda artist: artist.get_gid() == gid)


def only(plot, gid):
    (artist,) = drawn(plot, gid)
    return artist


def text(plot, gid):
    return only(plot, gid).get_text()


def number(plot, gid):
    """The number at the end of a text such as "g₁ = −0.25"."""
    return float(text(plot, gid).split()[-1].replace("−", "-"))


def key(plot):
    return [each.get_text() for each in plot.axes[0].get_legend().get_texts()]


def outline(plot):
    """Every point of the boundary's contours."""
    return np.vstack([p.vertices for lines in drawn(plot, "boundary") for p in lines.get_paths()])


def sigmoid(a):
    return 1 / (1 + np.exp(-a))
