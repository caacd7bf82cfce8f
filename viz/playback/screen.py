"""A film drawn by matplotlib, laid out as the page is: for a GIF, and for a still picture."""

import io
from collections.abc import Callable
from typing import Any, TypeAlias

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.collections import LineCollection
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import FuncFormatter, NullFormatter
from PIL import Image

from autograd import format_number
from autograd.operation import Array
from viz.canvas.text import clipped, wrap
from viz.playback.captions import Captions
from viz.playback.charts import Chart
from viz.playback.film import Film, Frame
from viz.playback.gif import to_gif
from viz.playback.palette import colour_of, signed
from viz.playback.tiles import draw_network
from viz.plots.colours import MARKERS, class_colour, point_size, shade
from viz.plots.figure import Key, drawing, label_axes, legend, new_plot
from viz.plots.lettering import literal
from viz.theme import LIGHT

WIDTH, HEIGHT = 1120, 580  # pixels
MOST_GIF_FRAMES = 60
_POINTS_PER_PIXEL = 0.72

Mover: TypeAlias = Callable[[Frame], None]


class Screen:
    """Everything is drawn once. For each frame, only the artists that move are drawn again."""

    def __init__(self, film: Film, charts: list[Chart], captions: Captions) -> None:
        self._film, self._captions = film, captions
        self._figure = new_plot((WIDTH / 100, HEIGHT / 100))
        self._figure.set_layout_engine("none")
        self._moving: list[Artist] = []
        self._movers = [self._status(captions.title), self._output()]
        with drawing(self._axes(14, 104, 400, 462), (0, 0), None) as ax:
            self._movers.append(draw_network(ax, film, (400, 462), self._moving))
        for chart, top in zip(charts, (130, 370), strict=True):
            self._movers.append(self._chart(chart, top))

    def still(self, kind: str) -> bytes:
        """The last frame, as a "png" or an "svg"."""
        for move in self._movers:
            move(self._film.frames[-1])
        file = io.BytesIO()
        self._figure.savefig(file, format=kind, dpi=160, metadata={"Date": None})
        return file.getvalue()

    def gif(self) -> bytes:
        frames = self._film.frames
        chosen = np.linspace(0, len(frames) - 1, min(len(frames), MOST_GIF_FRAMES)).round()
        canvas: Any = FigureCanvasAgg(self._figure)
        for artist in self._moving:
            artist.set_visible(False)
        canvas.draw()
        background = canvas.copy_from_bbox(self._figure.bbox)
        images = []
        for k in chosen.astype(int):
            canvas.restore_region(background)
            for move in self._movers:
                move(frames[k])
            for artist in self._moving:
                artist.set_visible(True)
                self._figure.draw_artist(artist)
            images.append(Image.fromarray(np.array(canvas.buffer_rgba())).convert("RGB"))
        each = self._film.timeline.seconds_each * len(frames) / len(images)
        return to_gif(images, [1, *[each] * (len(images) - 2), 3])

    def _axes(self, left: float, top: float, width: float, height: float) -> Axes:
        bottom = HEIGHT - top - height
        return self._figure.add_axes(
            (left / WIDTH, bottom / HEIGHT, width / WIDTH, height / HEIGHT)
        )

    def _status(self, title: str) -> Mover:
        names = list(self._film.frames[0].facts)
        room = (WIDTH - 40 - 140 * len(names)) * _POINTS_PER_PIXEL
        with drawing(self._axes(20, 0, WIDTH - 40, 100), (0, 0), None) as ax:
            ax.set(xlim=(0, WIDTH - 40), ylim=(100, 0))
            ax.set_axis_off()
            ax.text(0, 30, literal(clipped(title, 13, 690)), size=13, weight="bold")
            numbers = [ax.text(140 * k, 86, "", size=15) for k in range(len(names))]
            for k, name in enumerate(names):
                ax.text(140 * k, 60, name, size=9, color=LIGHT["muted"])
            note = ax.text(WIDTH - 40, 70, "", size=10.5, ha="right", va="center")
        self._moving += [*numbers, note]

        def move(frame: Frame) -> None:
            for text, name in zip(numbers, names, strict=True):
                text.set_text(frame.facts[name])
            lines = frame.moment.note.splitlines()
            note.set_text("\n".join(part for line in lines for part in wrap(line, 10.5, room)))

        return move

    def _output(self) -> Mover:
        film, captions, ink = self._film, self._captions, LIGHT["ink"]
        with drawing(self._axes(486, 130, 350, 350), (0, 0), None) as ax:
            _head(ax, captions.heading, captions.omitted)
            ax.spines[:].set(visible=True, color=LIGHT["faint"])
            image = ax.imshow(np.ones((1, 1, 3)), extent=film.view, origin="lower", aspect="auto")
            image.set_interpolation("bilinear")
            rivals = LineCollection([], colors=ink, linewidths=0.8, alpha=0.35)
            lines = [
                LineCollection([], colors=colour_of(name), linewidths=3 - 0.8 * film.task.inputs)
                for name in captions.line_colours
            ]
            for collection in rivals, *lines:
                ax.add_collection(collection, autolim=False)
            dots, key = self._samples(ax)
            size = 0.6 * point_size(len(film.rows))
            wrong = ax.scatter([], [], 2.8 * size, facecolors="none", edgecolors=ink, lw=0.8)
            learned = ax.scatter([], [], 80 + 4 * size, facecolors="none", lw=2.2)
            learned.set_edgecolor(LIGHT["local"])
            normal = FancyArrowPatch((0, 0), (0, 0), arrowstyle="-|>", mutation_scale=14, shrinkA=0)
            normal.set(color=ink, linewidth=1.6)
            ax.add_artist(normal)
            name = ax.text(0, 0, "", weight="bold", ha="center", va="center", clip_on=True)
            ax.set(xlim=film.view[:2], ylim=film.view[2:])
            ax.locator_params(nbins=6, steps=[1, 2, 5, 10])
            label_axes(ax, *captions.axes)
            ax.yaxis.set_label_coords(-0.125, 0.5)
            if any(len(frame.wrong) for frame in film.frames):
                ring = Line2D([], [], ls="", marker="o", ms=9, color=ink, mfc="none", mew=0.8)
                key.append((ring, "wrong"))
            if captions.rivals:
                key.append((Line2D([], [], color=LIGHT["line"], lw=1), captions.rivals))
            if key:
                legend(ax, key)
        _make_room_for_key(ax)
        layers = [rivals, *lines, *dots] if film.task.inputs == 2 else [*dots, rivals, *lines]
        self._moving += [image, *layers, wrong, learned, normal, name, *ax.spines.values()]
        for order, artist in enumerate([*layers, wrong, learned, normal], 1):
            artist.set_zorder(order)
        places = film.places

        def move(frame: Frame) -> None:
            image.set_data(self._colours(frame.maps))
            rivals.set_segments(frame.rivals)
            for collection, pieces in zip(lines, frame.lines, strict=True):
                collection.set_segments(pieces)
            wrong.set_offsets(places[frame.wrong])
            learned.set_offsets(places[film.rows == frame.moment.row])
            normal.set_alpha(float(frame.normal is not None))
            name.set_text("" if frame.normal is None else "w")
            if frame.normal is not None:
                foot, tip = frame.normal
                normal.set_positions(foot, tip)
                name.set_position(tip + 0.15 * (tip - foot))

        return move

    def _samples(self, ax: Axes) -> tuple[list[Artist], Key]:
        film, task, captions = self._film, self._film.task, self._captions
        targets, held, (x, y) = task.targets[film.rows], task.held[film.rows], film.places.T
        size = 0.6 * point_size(len(x))
        dots: list[Artist] = []
        key: Key = []
        for k in range(len(task.classes) or 1):
            among = targets == k if task.classes else np.ones(len(x), bool)
            fill: Any = class_colour(k) if task.classes else LIGHT["line"]
            look: dict[str, Any] = {"marker": MARKERS[k % len(MARKERS)]}
            for rows, is_hollow in (among & ~held, False), (among & held, True):
                colour = signed(0.85 * film.on_scale(targets[rows, 0])) if captions.scale else fill
                rim = LIGHT["muted" if captions.scale else "paper"]
                face, edge = (LIGHT["paper"], colour) if is_hollow else (colour, rim)
                look |= {"facecolors": face, "edgecolors": edge, "lw": 1 if is_hollow else 0.4}
                dots.append(ax.scatter(x[rows], y[rows], size, **look))
            if k < len(captions.classes):
                handle = Line2D([], [], ls="", color=fill, marker=look["marker"])
                key.append((handle, captions.classes[k]))
        for end, text in zip((-1, 1), captions.scale, strict=False):
            key.append((Line2D([], [], ls="", marker="s", color=tuple(signed(0.85 * end))), text))
        if held.any():
            hollow = Line2D([], [], ls="", marker="o", color=LIGHT["muted"], mfc=LIGHT["paper"])
            key.append((hollow, "validation"))
        return dots, key

    def _colours(self, maps: Array) -> Array:
        if not self._film.task.classes:
            return signed(0.85 * maps[0]) if len(maps) else np.ones((1, 1, 3))
        p = np.concatenate([1 - maps, 1 + maps]) / 2 if len(maps) == 1 else maps
        return shade(np.moveaxis(p, 0, -1))

    def _chart(self, chart: Chart, top: float) -> Mover:
        end = self._film.frames[-1].moment.time or 1
        with drawing(self._axes(904, top, 196, 160), (0, 0), None) as ax:
            _head(ax, chart.title, chart.about)
            width = 1.5 if len(chart.lines) <= 6 else 0.8
            colours = [colour_of(line.colour) for line in chart.lines]
            for line, colour in zip(chart.lines, colours, strict=True):
                ax.plot(*line.points.T, color=colour, lw=width, alpha=0.2)
            past = LineCollection([], colors=colours, linewidths=width)
            ax.add_collection(past, autolim=False)
            if chart.is_logarithmic:
                ax.set_yscale("log")
                ax.yaxis.set_minor_formatter(NullFormatter())
            ax.yaxis.set_major_formatter(FuncFormatter(lambda y, _: format_number(y, 4)))
            ax.locator_params("x", nbins=4, integer=True, steps=[1, 2, 5, 10])
            ax.tick_params(labelsize=9)
            ax.set_xlim(0, end)
            ax.set_xlabel(self._film.timeline.unit.lower(), size=9, color=LIGHT["muted"])
            if chart.best is not None:
                ax.axvline(chart.best, color=LIGHT["local"], lw=0.8, dashes=(4, 3))
            cursor = ax.axvline(0, color=LIGHT["ink"], lw=0.8, clip_on=False)
            named = [
                (line.name, c) for line, c in zip(chart.lines, colours, strict=True) if line.name
            ]
            if named:
                handles = [Line2D([], [], color=colour) for _, colour in named]
                look = {
                    "fontsize": 8,
                    "frameon": False,
                    "handlelength": 1,
                    "ncols": 1 + len(named) // 4,
                }
                ax.legend(handles, [literal(name) for name, _ in named], **look)
        self._moving += [past, cursor]

        def move(frame: Frame) -> None:
            now = frame.moment.time
            past.set_segments([line.points[line.points[:, 0] <= now] for line in chart.lines])
            cursor.set_xdata([now, now])

        return move


def _make_room_for_key(ax: Axes) -> None:
    """Shrink the axes towards their top left corner, until a long key beneath them is all in."""
    key, box = ax.get_legend(), ax.get_window_extent()
    if key is not None and (excess := 6 - key.get_window_extent().y0) > 0:
        excess = min(excess, box.height / 2)
        ax.set_position(
            ax.get_position().shrunk(*[1 - excess / box.height] * 2).translated(0, excess / HEIGHT)
        )


def _head(ax: Axes, title: str, about: str) -> None:
    ax.set_title(title, loc="left", size=10.5, weight="bold", color=LIGHT["ink"])
    ax.set_title(about, loc="right", size=9, color=LIGHT["muted"])
