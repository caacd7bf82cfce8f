"""`Plot`, the figure that every plot is drawn in, and the style that they share."""

from __future__ import annotations

import io
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Any, cast

import matplotlib
import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.colorbar import Colorbar
from matplotlib.colors import to_rgba
from matplotlib.figure import Figure
from matplotlib.text import Text
from matplotlib.transforms import ScaledTranslation
from PIL import Image

from viz.canvas.text import width, wrap
from viz.files import FilePath, save_as
from viz.plots.lettering import find_fonts, literal
from viz.theme import DARK, FONT, LIGHT

Key = list[tuple[Artist, str]]  # the entries of a legend

_SAVED_DPI = 180
_STYLE: dict[Any, Any] = {
    "font.family": FONT,
    "font.size": 11,
    "text.color": LIGHT["ink"],
    "text.usetex": False,
    "text.parse_math": True,
    "axes.facecolor": LIGHT["paper"],
    "axes.grid": False,
}
# Without dates, the same plot gives the same file.
_METADATA: dict[str, dict[str, None]] = {
    "png": {},
    "svg": {"Date": None},
    "pdf": {"CreationDate": None},
}


class Plot(Figure):
    """A matplotlib figure that saves and shows itself as the pictures of graphs do.

    pyplot does not know of it, so it needs no display and no closing, and a notebook shows it once.
    """

    def __init__(self, figsize: tuple[float, float] = (6.4, 4.4), **options: Any) -> None:
        usual: dict[str, Any] = {"dpi": 100, "facecolor": LIGHT["paper"], "layout": "compressed"}
        super().__init__(figsize, **(usual | options))

    def save(self, path: FilePath) -> Path:
        """Write a .png, .svg or .pdf file, and return its path."""
        return save_as(path, {f".{kind}": partial(self._bytes, kind) for kind in _METADATA})

    def show(self, warn: bool = True) -> None:
        """Show it now: in a window, or from the middle of a notebook cell."""
        from matplotlib import pyplot

        adopt: Any = lambda **_: self  # noqa: E731
        pyplot.figure(FigureClass=adopt)
        pyplot.show()
        if not pyplot.isinteractive():
            pyplot.close(self)

    def _bytes(self, kind: str, dpi: float = _SAVED_DPI) -> bytes:
        file = io.BytesIO()
        with matplotlib.rc_context({"svg.hashsalt": "chalkgrad", "pdf.fonttype": 42}):
            self.savefig(
                file,
                format=kind,
                dpi=dpi,
                facecolor="auto",
                bbox_inches="tight",
                pad_inches=0.1,
                metadata=_METADATA[kind],
            )
        return file.getvalue()

    def _repr_png_(self) -> tuple[bytes, dict[str, int]]:
        # Twice the pixels, for sharp screens.
        png = self._bytes("png", 2 * self.dpi)
        return png, {"width": Image.open(io.BytesIO(png)).width // 2}


# What a plot returns: the axes that it was given, or else a new Plot.
if TYPE_CHECKING:
    from typing_extensions import TypeVar  # type checkers bring their own copy

    Drawn = TypeVar("Drawn", bound=Axes | Plot, default=Plot)
else:
    Drawn = Axes | Plot


def new_plot(size: tuple[float, float], title: str | None = None) -> Plot:
    """An empty figure of this many inches."""
    with matplotlib.rc_context(_STYLE):
        plot = Plot(size)
        if title is not None:
            find_fonts(plot.suptitle(literal(title), size=15, weight="bold"))
    return plot


@contextmanager
def drawing(ax: object, size: tuple[float, float], title: str | None) -> Iterator[Axes]:
    """The user's axes, or those of a new `Plot`, with our style in force until the block ends."""
    if ax is not None and not isinstance(ax, Axes):
        raise TypeError(
            f"ax must be one matplotlib Axes, not {type(ax).__name__}. Of several, pick one: "
            "ax=axes[0]."
        )
    with matplotlib.rc_context(_STYLE):
        ax = new_plot(size).add_subplot() if ax is None else ax
        ax.spines[["top", "right"]].set_visible(False)
        ax.spines[:].set_color(LIGHT["line"])
        ax.tick_params(color=LIGHT["line"], labelcolor=LIGHT["muted"], labelsize=10, length=3)
        ax.tick_params(which="minor", length=0)
        yield ax
        if title is not None:
            heading = {"color": LIGHT["ink"], "fontsize": 13, "fontweight": "bold"}
            ax.set_title(literal(title), heading, loc="left", pad=9 + 13 * _note_lines(ax))
        for text in _texts(ax):
            find_fonts(text)
        *colour, opacity = to_rgba(ax.figure.figure.get_facecolor())
        if opacity > 0.5 > np.mean(colour):
            _suit_dark_figure(ax)


def _suit_dark_figure(ax: Axes) -> None:
    """The plot keeps its light paper, so only the words outside it change colour."""
    ax.set_facecolor(LIGHT["paper"])
    outside = [text for text in ax.texts if text.get_gid() == "note"]
    if (key := ax.get_legend()) and not key.get_frame_on():
        outside += key.get_texts()
    for axes in ax, *ax.child_axes:
        axes.tick_params(labelcolor=DARK["muted"])
        outside += [axes.xaxis.label, axes.yaxis.label]
    titles = [text for text in ax.get_children() if type(text) is Text and text not in ax.texts]
    for text in *outside, *titles:
        text.set_color(DARK["ink"])


def result(given: Drawn | None, used: Axes) -> Drawn:
    """What a plot returns: the user's axes, or else the new figure."""
    return cast("Drawn", used.figure) if given is None else given


def label_axes(ax: Axes, across: object, up: object) -> None:
    ax.set_xlabel(literal(across), color=LIGHT["ink"], fontsize=11)
    ax.set_ylabel(literal(up), color=LIGHT["ink"], fontsize=11)


def note(ax: Axes, text: str) -> None:
    """A line of facts between the title and the plot."""
    ax.annotate(
        "\n".join(map(literal, wrap(text, 10, room(ax)))),
        (0, 1),
        (0, 6),
        xycoords="axes fraction",
        textcoords="offset points",
        color=LIGHT["muted"],
        fontsize=10,
        gid="note",
    )


def legend(ax: Axes, entries: Sequence[tuple[Artist, str]]) -> None:
    """A key beneath the plot, where it hides nothing; or inside, if no room will be made there."""
    figure = ax.figure.figure
    place: dict[str, Any] = {"facecolor": LIGHT["paper"], "edgecolor": LIGHT["faint"]}
    if isinstance(figure, Plot) or figure.get_layout_engine():
        place = {
            "loc": "upper left",
            "bbox_to_anchor": (0, 0),
            "bbox_transform": ax.transAxes + ScaledTranslation(0, -0.5, figure.dpi_scale_trans),
            "ncols": _columns([name for _, name in entries], room(ax)),
            "frameon": False,
            "borderaxespad": 0,
            "borderpad": 0.1,
        }
    key = ax.legend(
        [handle for handle, _ in entries],
        [""] * len(entries),
        fontsize=10 if "loc" in place else 9,
        labelcolor=LIGHT["ink"],
        handletextpad=0.4,
        columnspacing=1.2,
        handlelength=1.6,
        **place,
    )
    for text, (_, name) in zip(key.get_texts(), entries, strict=True):
        text.set_text(literal(name))  # `legend` itself may drop a name that starts with _


def colour_bar(ax: Axes, scale: ScalarMappable, label: str, **options: Any) -> Colorbar:
    """A slim scale at the right. It belongs to `ax`, so it takes no room from other axes."""
    bar = Colorbar(ax.inset_axes((1.03, 0, 0.03, 1)), scale, **options)
    bar.set_label(literal(label), color=LIGHT["muted"], fontsize=10)
    bar.ax.spines[:].set_color(LIGHT["faint"])
    bar.ax.tick_params(which="both", labelcolor=LIGHT["muted"], labelsize=10, length=0)
    find_fonts(bar.ax.yaxis.label)
    return bar


def room(ax: Axes) -> float:
    """About how many points wide the axes will be, once the figure is laid out."""
    return 1.15 * ax.get_position(original=True).width * ax.figure.bbox.width * 72 / ax.figure.dpi


def _columns(names: list[str], space: float) -> int:
    """As many columns of a legend as fit."""
    widths = np.array([width(name, 10) + 32 for name in names])
    for columns in range(len(names), 1, -1):
        if sum(part.max() for part in np.array_split(widths, columns)) <= space:
            rows = -(-len(names) // columns)
            return -(-len(names) // rows)
    return 1


def _note_lines(ax: Axes) -> int:
    return sum(text.get_text().count("\n") + 1 for text in ax.texts if text.get_gid() == "note")


def _texts(ax: Axes) -> list[Text]:
    key = ax.get_legend()
    inside = [child for child in ax.get_children() if isinstance(child, Text)]
    return [*inside, ax.xaxis.label, ax.yaxis.label, *(key.get_texts() if key else [])]
