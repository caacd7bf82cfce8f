"""A story as 16:9 slides: the graph above, and each frame's working beneath it."""

from viz.canvas.shapes import Box, Canvas, Group, Rect, Shape, Text
from viz.canvas.text import clipped, width, wrap
from viz.graph.drawing import Drawing
from viz.graph.legend import legend
from viz.lesson.frames import Frame, Story
from viz.lesson.sources import Recording
from viz.lesson.typeset import fitted
from viz.theme import Colour

WIDTH, HEIGHT = 960, 540
STAGE = Rect(14, 44, WIDTH - 28, 350)
_PANEL = Rect(0, STAGE.bottom + 2, WIDTH, HEIGHT - STAGE.bottom - 2)
_BLEED = 2  # past the edge of the page, where a close-up would otherwise peep out
_MARGIN = 28
_SMALLEST_SCALE, _CLOSE_UP, _LARGEST_SCALE = 0.66, 0.95, 1.7
_PHASES: dict[str, tuple[str, Colour]] = {
    "forward": ("Forward", "value"),
    "backward": ("Backward", "gradient"),
    "update": ("Update", "local"),
}


def slides(story: Story, drawing: Drawing, recording: Recording | None) -> list[Canvas]:
    pages = []
    view = None
    for index, frame in enumerate(story.frames):
        graph = drawing.at(index)
        view = _view(graph, drawing.focus(index), view)
        shapes: list[Shape] = [graph.centred_in(STAGE, _LARGEST_SCALE)]
        if view is not None:
            scale = STAGE.width / view.width
            shapes = [
                Group(graph.shapes, STAGE.x - scale * view.x, STAGE.y - scale * view.y, scale)
            ]
        shapes += _heading(frame, index, len(story.frames))
        shapes += _panel(frame, story, recording)
        if view is not None:
            shapes += _map(drawing, graph, view)
        pages.append(Canvas(WIDTH, HEIGHT, shapes))
    return pages


def _view(graph: Canvas, focus: Rect | None, last: Rect | None) -> Rect | None:
    """The part to show close up, if the whole is too small to read. It moves only when it must."""
    whole_scale = graph.scale_to_fit(STAGE.width, STAGE.height)
    if focus is None or whole_scale >= _SMALLEST_SCALE:
        return None
    focus = focus.grown(26)
    scale = min(_CLOSE_UP, STAGE.width / focus.width, STAGE.height / focus.height)
    if scale < 1.1 * whole_scale:
        return None
    width, height = STAGE.width / scale, STAGE.height / scale
    if last is not None and last.holds(focus) and last.width <= 1.2 * width:
        return last

    def start(middle: float, length: float, whole: float) -> float:
        return (
            (whole - length) / 2
            if whole < length
            else min(max(middle - length / 2, 0), whole - length)
        )

    x, y = focus.centre
    return Rect(start(x, width, graph.width), start(y, height, graph.height), width, height)


def _map(drawing: Drawing, graph: Canvas, view: Rect) -> list[Shape]:
    """The whole graph in miniature, with a frame around the part that is shown."""
    marks: list[Shape] = [Box(view, "value-tint")]
    marks += [Box(drawing.rect_of(card), "line") for card in drawing.script.scene.cards]
    return [Canvas(graph.width, graph.height, marks).centred_in(Rect(WIDTH - 190, 5, 90, 34), 1)]


def _heading(frame: Frame, index: int, total: int) -> list[Shape]:
    phase, colour = _PHASES[frame.phase]
    left = _MARGIN + width(phase, 18, bold=True) + 14
    return [
        Box(Rect(0, -_BLEED, WIDTH, STAGE.y).grown(_BLEED), "paper"),
        Text(_MARGIN, 24, phase, 18, colour, "start", bold=True),
        Text(left, 24, clipped(frame.title, 18, WIDTH - left - 197), 18, anchor="start"),
        Text(WIDTH - _MARGIN, 24, f"{index + 1} / {total}", 12, "muted", "end"),
    ]


def _panel(frame: Frame, story: Story, recording: Recording | None) -> list[Shape]:
    room = WIDTH - 2 * _MARGIN
    notes = wrap(frame.note, 14.5, room)[:2] if frame.note else []
    height = _PANEL.height - 34 - 19 * max(len(notes), 1)
    working = fitted(frame.lines, 24, room, height)
    top = _PANEL.y + 6
    shapes: list[Shape] = [Box(_PANEL.grown(_BLEED).moved(0, _BLEED), "panel")]
    shapes.append(Group(working.shapes, _MARGIN, top + (height - working.height) / 2))
    for index, note in enumerate(notes):
        shapes.append(Text(_MARGIN, top + height + 9 + 19 * index, note, 14.5, "muted", "start"))
    key = legend(story.script)
    shapes.append(Group(key.shapes, WIDTH - _MARGIN - key.width, HEIGHT - 24))
    source = recording.line_of(frame.term.node) if recording and frame.term else None
    if source is not None:
        code = clipped(f"line {source.number}:   {source.text}", 13, room - key.width - 12)
        shapes.append(Text(_MARGIN, HEIGHT - 15, code, 13, anchor="start"))
    return shapes
