"""Writes the kernels that only move entries: transposing, taking rows, reshaping and assembling."""

import dataclasses
from collections.abc import Iterator, Sequence

from autograd.native.access import (
    Axis,
    Point,
    Position,
    count_failure,
    load,
    read,
    rounds,
    store,
    tiles,
)
from autograd.native.llvm import INDEX, Code, Register
from autograd.native.memory import Memory, Transposition, dense_strides
from autograd.native.program import Array, Index, Shape, View, whole
from autograd.native.vectorize import Vectors, innermost_for, walks_by_one

_UNROLL_UP_TO = 8  # vectors


def transpose(code: Code, job: Transposition, vectors: Vectors) -> None:
    """Block by block: load some rows, interleave them until they are columns, and store those."""
    source, target = job
    shape, index = source.array.shape, whole(source.array).indices
    across, down = source.innermost, target.innermost
    width, height = vectors.lanes_for(shape[across]), vectors.lanes_for(shape[down])
    spacing = {across: width, down: height}
    axes = [Axis(k, -(-n // spacing.get(k, 1)), spacing.get(k, 1)) for k, n in enumerate(shape)]
    for (corner,) in tiles(code, axes):
        rows = [
            load(code, source, index, _moved(corner, down, k, shape), width) for k in range(height)
        ]
        for _ in range(height.bit_length() - 1):
            pairs = zip(rows[: height // 2], rows[height // 2 :], strict=True)
            rows = [half for upper, lower in pairs for half in _interleave(upper, lower)]
        # Last column first: one past the edge lands on the edge, and is then overwritten.
        piece = min(width, height)
        for column in reversed(range(min(width, shape[across]))):
            point = _moved(corner, across, column, shape)
            for start in range(0, height, piece):
                row, lane = divmod(column * height + start, width)
                at = point | {down: corner[down]._replace(offset=corner[down].offset + start)}
                store(code, target, index, at, rows[row].shuffle(range(lane, lane + piece)))


def _interleave(x: Register, y: Register) -> list[Register]:
    mixed = [lane + side for lane in range(x.lanes) for side in (0, x.lanes)]
    return [x.shuffle(mixed[: x.lanes], y), x.shuffle(mixed[x.lanes :], y)]


def _moved(point: dict[int, Position], axis: int, by: int, shape: Shape) -> dict[int, Position]:
    """The point moved along an axis, but no further than its last position."""
    offset, counter, scale = point[axis]
    last = shape[axis] - 1
    if counter is None:
        return point | {axis: Position(min(offset + by, last))}
    if by <= last % scale:
        return point | {axis: Position(offset + by, counter, scale)}
    place = counter * scale + (offset + by)
    return point | {axis: Position(0, (place > last).choose(last, place), 1)}


class MoveWriter:
    """Writes one move. It goes a vector at a time if the source's layout happens to allow it."""

    def __init__(self, code: Code, array: Array, memory: Memory, vectors: Vectors) -> None:
        self.code, self.array, self.memory, self.vectors = code, array, memory, vectors
        self.target = memory.original(array)

    def take(self) -> None:
        """Copy the chosen rows. One out of range fails the run, and row 0 is read in its place."""
        source, rows = self.array.operands
        shape, count = self.array.shape, self.array.detail
        lanes = self._lanes(source) if innermost_for(rows, len(shape) - 1) is None else 1
        outer = len(shape) - 1 if lanes > 1 else len(shape)
        axes, unroll = self._axes(shape, lanes)
        short_row = rounds(axes[outer:]) <= _UNROLL_UP_TO
        for (point,) in tiles(self.code, axes[:outer], unroll):
            row = self._read(rows, point, 1).astype(INDEX)
            row = (row < 0).choose(row + count, row)
            outside = row.binary("icmp uge", count, "?")
            count_failure(self.code, outside)
            point[len(shape)] = Position(0, outside.choose(0, row), 1)
            for (rest,) in tiles(self.code, axes[outer:], short_row):
                x = self._read(source, point | rest, lanes)
                store(self.code, self.target, whole(self.array).indices, point | rest, x)

    def reshape(self) -> None:
        """Rows are stored in order, so each overwrites the padding that the one before spilled."""
        (source,) = self.array.operands
        target = dataclasses.replace(self.target, strides=dense_strides(source.shape))
        index = [Index(axis) for axis in range(len(source.shape))]
        lanes = self._lanes(source)
        for (point,) in tiles(self.code, *self._axes(source.shape, lanes)):
            store(self.code, target, index, point, self._read(source, point, lanes))

    def clear(self) -> None:
        """Fill the array with zeros."""
        shape = self.array.shape
        lanes = self.vectors.lanes_for(shape[-1]) if shape else 1
        zero = self.code.constant(0.0, self.array.dtype, lanes)
        for (point,) in tiles(self.code, *self._axes(shape, lanes)):
            store(self.code, self.target, whole(self.array).indices, point, zero)

    def put(self, piece: View, region: Sequence[Index], *, adding: bool) -> None:
        """Store one piece of an assembled array, or add it to what is there."""
        last = len(piece.shape) - 1
        lanes = self._lanes(piece) if piece.shape and region[-1][:2] == (last, 1) else 1
        for point, width in self._exactly(piece.shape, lanes):
            x = self._read(piece, point, width)
            if adding:  # through a new Buffer, so that no earlier load of this place is reused
                x = x + load(self.code, dataclasses.replace(self.target), region, point, width)
            store(self.code, self.target, region, point, x)

    def _exactly(self, shape: Shape, lanes: int) -> Iterator[tuple[Point, int]]:
        """Cover a shape with no padding: a row ends in ever narrower vectors."""
        axes, unroll = self._axes(shape, lanes)
        if lanes == 1:
            yield from ((point, 1) for (point,) in tiles(self.code, axes, unroll))
            return
        row = axes.pop()._replace(positions=shape[-1] // lanes)
        for (point,) in tiles(self.code, axes, unroll):
            yield from ((point | rest, lanes) for (rest,) in tiles(self.code, [row], unroll))
            done = row.positions * lanes
            while done < shape[-1]:
                width = 1 << (shape[-1] - done).bit_length() - 1
                yield point | {row.number: Position(done)}, width
                done += width

    def _loops(self, view: View) -> Shape:
        return self.array.shape if self.array.kind == "take" else view.shape

    def _lanes(self, view: View) -> int:
        """The vector width along the last axis of the loops."""
        shape = self._loops(view)
        last = len(shape) - 1
        if not shape or not walks_by_one(view, last):
            return 1
        # Only the original is sure to be there: a transposed copy may be made later.
        if view.indices and self.memory.find(view, last) is not self.memory.original(view.array):
            return 1
        return self.vectors.lanes_for(shape[last])

    def _read(self, view: View, point: Point, lanes: int) -> Register:
        return read(self.code, self.memory, view, point, len(self._loops(view)) - 1, lanes)

    def _axes(self, shape: Shape, lanes: int) -> tuple[list[Axis], bool]:
        axes = [Axis(number, length) for number, length in enumerate(shape)]
        if lanes > 1:
            axes[-1] = Axis(len(shape) - 1, -(-shape[-1] // lanes), lanes)
        return axes, rounds(axes) <= _UNROLL_UP_TO
