"""Loops over axes, and the loads and stores inside them."""

import math
from collections.abc import Iterator, Sequence
from typing import NamedTuple

import numpy as np

from autograd.native.llvm import INDEX, Code, Register, type_name, vector
from autograd.native.memory import FAILURES, Buffer, Memory
from autograd.native.program import FIXED, Index, View
from autograd.native.vectorize import innermost_for

PARAMETERS = "ptr %block, i64 %step"  # of every function that holds kernels


class Position(NamedTuple):
    """A place along an axis: `offset`, plus a loop's counter times `scale`."""

    offset: int
    counter: Register | None = None
    scale: int = 0


Point = Sequence[Position] | dict[int, Position]  # a position on each axis of a kernel


def blocks(
    code: Code,
    count: int,
    size: int = 1,
    *,
    spacing: int = 1,
    unroll: bool = False,
    carried: list[Register] | None = None,
) -> Iterator[list[Position]]:
    """Go through `count` positions, `size` at a time: whole blocks in a loop, and then the rest.

    What the caller writes for one block becomes the body of the loop.
    """
    done = 0
    if count // size > 1 and not unroll:
        with code.loop(count // size, carried) as counter:
            yield [Position(k * spacing, counter, size * spacing) for k in range(size)]
        done = count - count % size
    for start in range(done, count, size):
        yield [Position(k * spacing) for k in range(start, min(start + size, count))]


class Axis(NamedTuple):
    """How to loop over one axis."""

    number: int
    positions: int
    spacing: int = 1  # the lanes, if it goes a vector at a time
    tile: int = 1  # the positions that are handled together


def rounds(axes: Sequence[Axis]) -> int:
    """How many points nested loops over these axes visit."""
    return math.prod([axis.positions for axis in axes])


def tiles(
    code: Code, axes: Sequence[Axis], unroll: bool = False, carried: list[Register] | None = None
) -> Iterator[list[dict[int, Position]]]:
    """Nested loops, outermost first. Each round gives the points of one tile."""
    if not axes:
        yield [{}]
        return
    axis = axes[0]
    for block in blocks(
        code, axis.positions, axis.tile, spacing=axis.spacing, unroll=unroll, carried=carried
    ):
        for points in tiles(code, axes[1:], unroll, carried):
            yield [{axis.number: position, **point} for position in block for point in points]


def _locate(code: Code, buffer: Buffer, index: Sequence[Index], point: Point) -> tuple[str, int]:
    """An entry's address, as the part that loops move and a fixed number of entries beyond it."""
    element = _stored_type(buffer.array.dtype, 1)
    base, entries = "%block", 0
    if buffer.step_stride:
        moved = Register(code, "%step", INDEX, 1) * buffer.step_stride
        base = code.name(f"getelementptr {element}, ptr {base}, {moved}")
    for (axis, step, start), stride in zip(index, buffer.strides, strict=True):
        entries += start * stride
        if axis != FIXED:
            offset, counter, scale = point[axis]
            entries += offset * step * stride
            if counter is not None:
                moved = counter * (scale * step * stride)
                base = code.name(f"getelementptr {element}, ptr {base}, {moved}")
    return base, entries


def _stored_type(dtype: str, lanes: int) -> str:
    return type_name("B" if dtype == "?" else dtype, lanes)


def _pointer(code: Code, buffer: Buffer, base: str, entries: int) -> str:
    offset = buffer.offset + entries * np.dtype(buffer.array.dtype).itemsize
    return code.name(f"getelementptr i8, ptr {base}, i64 {offset}")


def load(
    code: Code, buffer: Buffer, index: Sequence[Index], point: Point, lanes: int = 1
) -> Register:
    """The entry at a point, and its neighbours along the innermost axis if `lanes` > 1."""
    base, entries = _locate(code, buffer, index, point)
    # What was just stored is still in a register. For the smallest networks, waiting for it to
    # come back from memory would be much of a step.
    if first := code.known.get((buffer, base, entries)):
        register, lane = first
        if lane + lanes <= register.lanes:
            return register.shuffle(range(lane, lane + lanes))  # type: ignore[no-any-return]
        row = min(lanes, buffer.array.shape[buffer.innermost])
        found = [code.known.get((buffer, base, entries + k)) for k in range(row)]
        if all(found):
            return vector([register.shuffle([lane]) for register, lane in found], lanes)  # type: ignore[misc]
    dtype = buffer.array.dtype
    text = (
        f"load {_stored_type(dtype, lanes)}, ptr {_pointer(code, buffer, base, entries)}, align 1"
    )
    if dtype == "?":
        return code.value(text, "B", lanes, buffer).differs(0)
    return code.value(text, dtype, lanes, buffer)


def read(
    code: Code, memory: Memory, view: View, point: Point, axis: int | None, lanes: int
) -> Register:
    """A view's entries at a point: a vector along `axis`, or one entry in every lane."""
    array = view.array
    if array.kind == "constant" and not array.shape:
        return code.constant(array.detail, array.dtype, lanes)
    if lanes == 1 or innermost_for(view, axis) is None:
        number = load(code, memory.original(array), view.indices, point)
        return number if lanes == 1 else number.shuffle([0] * lanes)
    buffer = memory.find(view, axis)
    assert buffer is not None
    return load(code, buffer, view.indices, point, lanes)


def store(code: Code, buffer: Buffer, index: Sequence[Index], point: Point, x: Register) -> None:
    base, entries = _locate(code, buffer, index, point)
    if buffer.array.kind in ("map", "reduce", "take") and not code.depth:
        for lane in range(x.lanes):
            code.known[buffer, base, entries + lane] = (x, lane)
    if x.dtype == "?":
        x = x.astype("B")
    code.lines.append(f"store {x}, ptr {_pointer(code, buffer, base, entries)}, align 1")


def count_failure(code: Code, failed: Register) -> None:
    """Add to the count that Python looks at after the run."""
    pointer = code.name(f"getelementptr i8, ptr %block, i64 {FAILURES}")
    count = code.value(f"load i64, ptr {pointer}", INDEX, 1, len(code.lines))
    code.lines.append(f"store {count + failed.astype(INDEX)}, ptr {pointer}")
