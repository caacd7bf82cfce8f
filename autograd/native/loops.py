"""Writes the kernels that compute: elementwise loops, and reductions with the work after them."""

from collections.abc import Iterator
from itertools import product

from autograd.native.access import Axis, Point, Position, count_failure, read, rounds, store, tiles
from autograd.native.elementwise import CODE, FOLDS, Formula
from autograd.native.fuse import Kernel
from autograd.native.llvm import Code, Register
from autograd.native.memory import Memory
from autograd.native.program import Array, View, whole
from autograd.native.sharing import half_of
from autograd.native.vectorize import Vectors

_UNROLL_UP_TO = 32  # instructions
# An addition takes four cycles and two can start in each, so it takes eight independent running
# totals to keep the processor busy.
_BUSY = 8


class KernelWriter:
    """Writes one kernel."""

    def __init__(self, code: Code, kernel: Kernel, memory: Memory, vectors: Vectors) -> None:
        self.code, self.kernel, self.memory, self.vectors = code, kernel, memory, vectors
        self.axes = [Axis(number, length) for number, length in enumerate(kernel.loops)]
        self.lanes = 1
        if kernel.axis is not None:
            length = kernel.loops[kernel.axis]
            self.lanes = vectors.lanes_for(length)
            self.axes[kernel.axis] = Axis(kernel.axis, vectors.count(length), self.lanes)

    def write(self) -> None:
        kernel = self.kernel
        if kernel.head is not None:
            self._reduction(kernel.head)
            return
        axes = sorted(self.axes, key=lambda axis: axis.number == kernel.axis)
        unroll = rounds(axes) * (kernel.cost + 1) <= _UNROLL_UP_TO
        for (point,) in self._tiles(axes, unroll):
            self._finish(point, {}, self.lanes)

    def _tiles(self, axes: list[Axis], unroll: bool) -> Iterator[list[dict[int, Position]]]:
        return half_of(self.code, axes) if self.kernel.shared else tiles(self.code, axes, unroll)

    def _read(self, view: View, point: Point, lanes: int) -> Register:
        return read(self.code, self.memory, view, point, self.kernel.axis, lanes)

    def _finish(self, point: Point, values: dict[Array, Register], lanes: int) -> None:
        """The elementwise work at one point. Stores come last, as one may overwrite an input."""
        writes = []
        for array in self.kernel.body:
            inputs = [values.get(v.array) or self._read(v, point, lanes) for v in array.operands]
            if array.kind == "write":
                writes.append((array.detail, inputs[0]))
            elif array.name == "astype":
                values[array] = inputs[0].astype(array.dtype)
            elif array.name == "check_range":
                lowest, highest, limit = inputs
                count_failure(self.code, (lowest < 0) | (highest >= limit))
            else:
                values[array] = CODE[array.name](*inputs)
        index = whole(self.kernel.arrays[0]).indices
        for array, x in [*[(array, values[array]) for array in self.kernel.stored], *writes]:
            store(self.code, self.memory.original(array), index, point, x)

    def _reduction(self, head: Array) -> None:
        """A tile of results at a time, so that each entry that is loaded serves several."""
        rank = len(head.shape)
        kept, folded = self._tiled(self.axes[:rank], head), self.axes[rank:]
        across_lanes = self.kernel.axis is not None and self.kernel.axis >= rank
        unroll = rounds(self.axes) <= _UNROLL_UP_TO
        for points in self._tiles(kept, unroll):
            for point, total in zip(points, self._fold(head, points, folded, unroll), strict=True):
                if across_lanes:
                    total = _fold_lanes(total, FOLDS[head.name][1])
                self._finish(point, {head: total}, total.lanes)

    def _fold(
        self, head: Array, points: list[dict[int, Position]], axes: list[Axis], unroll: bool
    ) -> list[Register]:
        start, combine = FOLDS[head.name]
        *outer, inner = sorted(axes, key=lambda axis: axis.number == self.kernel.axis)
        # A last vector that is partly padding is handled apart, after the loop.
        length = self.kernel.loops[inner.number]
        full, spare = divmod(length, inner.spacing)
        # With few results in the tile, each gets several running totals.
        ways = max(1, min(_BUSY // len(points), full // 2))
        totals = [self.code.constant(start, head.dtype, self.lanes)] * (ways * len(points))

        def take_in(way: int, at: dict[int, Position], mask: Register | None = None) -> None:
            for k, point in enumerate(points, way * len(points)):
                x, *other = (self._read(view, point | at, self.lanes) for view in head.operands)
                total = x.times_plus(other[0], totals[k]) if other else combine(totals[k], x)
                totals[k] = total if mask is None else mask.choose(total, totals[k])

        for (at,) in tiles(self.code, outer, unroll, totals):
            for block in tiles(
                self.code, [inner._replace(positions=full, tile=ways)], unroll, totals
            ):
                for way, position in enumerate(block):
                    take_in(way, at | position)
            if spare:
                last = {inner.number: Position(length - spare)}
                take_in(0, at | last, self.code.first_lanes(spare, self.lanes))
        return [_fold_all(totals[k :: len(points)], combine) for k in range(len(points))]

    def _tiled(self, axes: list[Axis], head: Array) -> list[Axis]:
        """The result's axes in loop order, with the best tile on the last two."""
        along_results = self.kernel.axis is not None and self.kernel.axis < len(axes)
        axes = sorted(axes, key=lambda axis: axis.number == self.kernel.axis)
        # Two axes of length one stand in for any that are missing, and are dropped at the end.
        *rest, rows, columns = [Axis(-1, 1), Axis(-2, 1), *axes]
        registers = self.vectors.registers if along_results else self.vectors.registers // 2
        if head.dtype == "d" and self.vectors.lanes > 8:  # a program of mixed types
            registers //= 2
        work = rounds(self.axes[len(head.shape) :]) * rounds(rest)

        def cost(tile: tuple[int, int]) -> float:
            """A round waits for its arithmetic, its loads or its totals, whichever is slowest."""
            cycles = written = 0.0
            for (height, down), (width, across) in product(
                _cut(rows.positions, tile[0]), _cut(columns.positions, tile[1])
            ):
                loads = height + width if len(head.operands) == 2 else height * width
                cycles += down * across * work * (max(height * width, loads, _BUSY / 2) + loads / 2)
                written += height * width
            return cycles * (1 + written / 400) + 4 * written  # longer code is slower to compile

        sizes = product(
            range(1, min(rows.positions, 16) + 1), range(1, min(columns.positions, 8) + 1)
        )
        # A tile needs a register for each total, one for each column that it loads, and two spare.
        height, width = min((s for s in sizes if (s[0] + 1) * s[1] + 2 <= registers), key=cost)
        # Columns go outside: the panel that their vectors come from then stays in the cache.
        order = [*rest, columns._replace(tile=width), rows._replace(tile=height)]
        return [axis for axis in order if axis.number >= 0]


def _cut(count: int, size: int) -> list[tuple[int, int]]:
    """The sizes of the tiles along an axis, and how many there are of each."""
    return [(size, count // size), *([(count % size, 1)] if count % size else [])]


def _fold_all(totals: list[Register], combine: Formula) -> Register:
    while len(totals) > 1:
        totals = [*totals[2:], combine(totals[0], totals[1])]
    return totals[0]


def _fold_lanes(x: Register, combine: Formula) -> Register:
    while x.lanes > 1:
        half = x.lanes // 2
        x = combine(x.shuffle(range(half)), x.shuffle(range(half, x.lanes)))
    return x
