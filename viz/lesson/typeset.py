"""Setting lines of working on a canvas, with stacked fractions."""

from collections.abc import Sequence

from viz.canvas.shapes import Canvas, Curve, Shape, Text, straight
from viz.canvas.text import width, wrap
from viz.lesson.working import Clause, Line, Run


def typeset(lines: Sequence[Line], size: float, room: float) -> Canvas:
    """The lines from the top left, broken where they are wider than `room`."""
    canvas = Canvas(0, 0)
    for line in lines:
        for runs in _broken(line, size, room):
            height = size * (2.6 if any(run.under for run in runs) else 1.5)
            x = 0.0
            for run in runs:
                canvas.shapes += _shapes(run, x, canvas.height + height / 2, size)
                x += _width(run, size)
            canvas.width, canvas.height = max(canvas.width, x), canvas.height + height
    return canvas


def fitted(lines: Sequence[Line], size: float, room: float, height: float) -> Canvas:
    """Like `typeset`, but in smaller type if that saves breaking a line, or to fit the height."""
    longest = max((sum(_width(run, size) for x in line for run in x) for line in lines), default=0)
    if room < longest < 1.25 * room:
        size *= 0.999 * room / longest
    while (canvas := typeset(lines, size, room)).height > height and size > 4:
        size *= 0.92
    return canvas


def _broken(line: Line, size: float, room: float) -> list[Clause]:
    rows: list[Clause] = [[]]
    used = 0.0
    for clause in line:
        pieces = [clause]
        if sum(_width(run, size) for run in clause) > room:  # too long even on a row of its own
            pieces = [[part] for run in clause for part in _split(run, size, room)]
        for piece in pieces:
            needed = sum(_width(run, size) for run in piece)
            if rows[-1] and used + needed > room:
                rows.append([])
                used = 0
            rows[-1] += piece
            used += needed
    return rows


def _split(run: Run, size: float, room: float) -> list[Run]:
    if run.under or _width(run, size) <= room:
        return [run]
    return [run._replace(text=text) for text in wrap(run.text, size, room, run.bold)]


def _width(run: Run, size: float) -> float:
    if run.under:
        return max(width(run.text, size), width(run.under, size)) + 0.3 * size
    return width(run.text, size, run.bold)


def _shapes(run: Run, x: float, y: float, size: float) -> list[Shape]:
    if not run.under:
        indent = width(" ", size) * (len(run.text) - len(run.text.lstrip(" ")))
        return [Text(x + indent, y, run.text.strip(" "), size, run.colour, "start", run.bold)]
    right, bar = x + _width(run, size), y + 0.05 * size
    return [
        Text((x + right) / 2, bar - 0.64 * size, run.text, size, run.colour),
        Curve(straight((x + 1, bar), (right - 1, bar)), run.colour, size / 16),
        Text((x + right) / 2, bar + 0.64 * size, run.under, size, run.colour),
    ]
