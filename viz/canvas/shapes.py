"""What pictures are made of. Lengths are in points, and y grows downwards."""

from __future__ import annotations

import math
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Literal, NamedTuple, TypeAlias

from viz.theme import Colour

Point: TypeAlias = tuple[float, float]
Anchor: TypeAlias = Literal["start", "middle", "end"]


class Rect(NamedTuple):
    x: float
    y: float
    width: float
    height: float

    @property
    def right(self) -> float:
        return self.x + self.width

    @property
    def bottom(self) -> float:
        return self.y + self.height

    @property
    def centre(self) -> Point:
        return self.x + self.width / 2, self.y + self.height / 2

    def holds(self, other: Rect) -> bool:
        across = self.x <= other.x and other.right <= self.right
        return across and self.y <= other.y and other.bottom <= self.bottom

    def grown(self, margin: float) -> Rect:
        x, y, width, height = self
        return Rect(x - margin, y - margin, width + 2 * margin, height + 2 * margin)

    def moved(self, dx: float, dy: float) -> Rect:
        return Rect(self.x + dx, self.y + dy, self.width, self.height)


def around(rects: Iterable[Rect]) -> Rect:
    """The smallest rectangle that holds them all."""
    rects = list(rects)
    x, y = min(r.x for r in rects), min(r.y for r in rects)
    return Rect(x, y, max(r.right for r in rects) - x, max(r.bottom for r in rects) - y)


class Box(NamedTuple):
    rect: Rect
    fill: Colour | None = None
    stroke: Colour | None = None
    radius: float = 0
    weight: float = 1


class Curve(NamedTuple):
    """Cubic Bézier segments: a first point, then three more for each segment."""

    points: Sequence[Point]
    stroke: Colour | None = None
    weight: float = 1
    fill: Colour | None = None


class Text(NamedTuple):
    """One line. `y` is the middle of its digits."""

    x: float
    y: float
    text: str
    size: float
    colour: Colour = "ink"
    anchor: Anchor = "middle"
    bold: bool = False

    @property
    def baseline(self) -> float:
        return self.y + 0.36 * self.size


class Group(NamedTuple):
    """Shapes that are scaled and then moved together. A page's script finds them by `data`."""

    shapes: Sequence[Shape]
    x: float = 0
    y: float = 0
    scale: float = 1
    data: dict[str, str | int] | None = None


Shape: TypeAlias = Box | Curve | Text | Group


@dataclass
class Canvas:
    width: float
    height: float
    shapes: list[Shape] = field(default_factory=list)

    def scale_to_fit(self, width: float, height: float) -> float:
        return min(width / self.width, height / self.height)

    def centred_in(self, area: Rect, largest: float) -> Group:
        """The shapes, as large as the area and the scale `largest` allow."""
        scale = min(self.scale_to_fit(area.width, area.height), largest)
        x, y = area.centre
        return Group(self.shapes, x - scale * self.width / 2, y - scale * self.height / 2, scale)


def straight(*corners: Point) -> list[Point]:
    """Straight segments through the corners, as a curve's points."""
    points = [corners[0]]
    for corner in corners[1:]:
        points += [points[-1], corner, corner]
    return points


def rounded(corners: Sequence[Point], radius: float) -> list[Point]:
    """Like `straight`, but turning each corner along an arc."""
    points = [corners[0]]
    for before, corner, after in zip(corners, corners[1:], corners[2:], strict=False):
        reach = min(radius, math.dist(before, corner) / 2, math.dist(corner, after) / 2)
        pull = 0.448 * reach  # puts the control points where they make a quarter circle
        enter, leave = towards(corner, before, reach), towards(corner, after, reach)
        points += [points[-1], enter, enter]
        points += [towards(corner, before, pull), towards(corner, after, pull), leave]
    return [*points, points[-1], corners[-1], corners[-1]]


def towards(start: Point, goal: Point, distance: float) -> Point:
    share = distance / (math.dist(start, goal) or 1)
    return start[0] + share * (goal[0] - start[0]), start[1] + share * (goal[1] - start[1])


def arrow(points: Sequence[Point], colour: Colour, weight: float) -> list[Shape]:
    """A curve with an arrowhead whose tip is its last point."""
    tip = points[-1]
    behind = next(point for point in reversed(points) if point != tip)
    x, y = base = towards(tip, behind, 4.5 + 2 * weight)
    dx, dy = 0.45 * (tip[1] - y), 0.45 * (x - tip[0])
    head = straight(tip, (x + dx, y + dy), (x - dx, y - dy), tip)
    shaft = [base if point == tip else point for point in points]
    return [Curve(shaft, colour, weight), Curve(head, fill=colour)]
