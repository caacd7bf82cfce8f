"""Groups a program's arrays into kernels: loops that compute several arrays in one pass.

An array that only its own kernel reads stays in a register, and never reaches memory.
"""

import math
from bisect import bisect_left
from collections import Counter
from dataclasses import dataclass, field

from autograd.native.elementwise import COST
from autograd.native.program import Array, Program, Shape, View

# LLVM's time grows faster than a function's length, so scalar work is cut into pieces.
_MOST_SCALARS = 250
# The work after a reduction is written out once for each of its many running totals.
_MOST_AFTER_REDUCTION = 5


@dataclass(eq=False)
class Kernel:
    """One nest of loops."""

    shape: Shape
    head: Array | None = None  # a reduction, a move or a call, if the kernel starts with one
    body: list[Array] = field(default_factory=list)  # elementwise work on each entry
    cost: int = 0  # of the body, for one entry
    # Filled in later:
    stored: list[Array] = field(default_factory=list)  # the arrays that other kernels read
    reads: list[View] = field(default_factory=list)  # the views of memory that it reads
    axis: int | None = None  # the loop that runs a vector at a time
    shared: bool = False  # whether it is written in two halves, for two threads

    @property
    def arrays(self) -> list[Array]:
        return [self.head, *self.body] if self.head else self.body

    @property
    def loops(self) -> Shape:
        """The lengths of its loops: the result's axes, and then those that it folds."""
        return self.shape + (self.head.detail if self.head and self.head.kind == "reduce" else ())

    @property
    def only_moves(self) -> bool:
        return self.head is not None and self.head.kind != "reduce"

    @property
    def calls_numpy(self) -> bool:
        return self.head is not None and self.head.kind == "call"

    @property
    def work(self) -> int:
        """Roughly its time, in multiplications of a matrix product: the quickest work there is."""
        if self.calls_numpy:
            return 100_000 + 100 * sum(math.prod(view.shape) for view in self.reads)
        entries = max(math.prod(self.shape), 16)  # one number takes as long as a whole vector
        return math.prod(self.loops) + 2 * entries * (self.cost + len(self.reads))


class _Schedule:
    """Kernels in the order that they run, and the position of each array's kernel."""

    def __init__(self) -> None:
        # Scalars that need only the inputs come first, where they delay no other kernel.
        self.kernels = [Kernel(())]
        self.position: dict[Array, int] = {}
        self._open_scalar = [0]
        self._readers: dict[Array, list[tuple[int, View]]] = {}  # of each port

    def start(self, kernel: Kernel) -> int:
        self.kernels.append(kernel)
        return len(self.kernels) - 1

    def note(self, array: Array, position: int) -> None:
        self.position[array] = position
        for view in array.operands:
            if view.array.kind == "port":
                self._readers.setdefault(view.array, []).append((position, view))

    def place(self, group: list[Array]) -> None:
        """Put elementwise work in the earliest kernel that can take it."""
        last = group[-1]
        views = [view for array in group for view in array.operands]
        after = [(self.position[v.array], v) for v in views if v.array in self.position]
        if last.kind == "write":  # a port is overwritten only once nothing needs its old contents
            after += self._readers.get(last.detail, [])
        cost = sum([COST.get(array.name, 1) for array in group if array.kind == "map"])
        position = self._for_array(last, after, cost) if last.shape else self._for_scalar(after)
        kernel = self.kernels[position]
        kernel.body += group
        kernel.cost += cost
        for array in group:
            self.note(array, position)

    def _for_array(self, array: Array, after: list[tuple[int, View]], cost: int) -> int:
        latest = max([position for position, _ in after], default=0)
        kernel = self.kernels[latest]
        fits = (
            kernel.shape == array.shape
            and not kernel.only_moves
            and all(view.is_plain for position, view in after if position == latest)
            and (kernel.head is None or kernel.cost + cost <= _MOST_AFTER_REDUCTION)
            and len(kernel.body) < _MOST_SCALARS
        )
        return latest if fits else self.start(Kernel(array.shape))

    def _for_scalar(self, after: list[tuple[int, View]]) -> int:
        latest = max([position for position, _ in after], default=0)
        found = bisect_left(self._open_scalar, latest)
        if found == len(self._open_scalar):
            self._open_scalar.append(self.start(Kernel(())))
        position = self._open_scalar[found]
        if len(self.kernels[position].body) >= _MOST_SCALARS:
            del self._open_scalar[found]
        return position


def fuse(program: Program) -> list[Kernel]:
    """The program's kernels, in order."""
    waits = _used_once_in_place(program)
    waiting: dict[Array, list[Array]] = {}
    schedule = _Schedule()
    for array in program.arrays:
        if array.kind in ("map", "write"):
            group = [x for view in array.operands for x in waiting.pop(view.array, ())]
            group.append(array)
            if array in waits and len(group) < _MOST_SCALARS:
                waiting[array] = group
            else:
                schedule.place(group)
        elif array.kind not in ("port", "constant"):
            schedule.note(array, schedule.start(Kernel(array.shape, array)))
    _find_traffic(schedule)
    return [kernel for kernel in schedule.kernels if kernel.arrays]


def _used_once_in_place(program: Program) -> set[Array]:
    """The arrays that are best computed inside the kernel of their one reader."""
    readers = Counter(x for a in program.arrays for x in {v.array for v in a.operands} if x.shape)
    found = set()
    for array in program.arrays:
        if array.kind == "map" and array.shape:
            odd = {view.array for view in array.operands if not view.is_plain}
            found |= {view.array for view in array.operands if readers[view.array] == 1} - odd
    return found


def _find_traffic(schedule: _Schedule) -> None:
    """Note what each kernel reads from memory, and so what each must store."""
    stored: dict[Array, None] = {}
    for position, kernel in enumerate(schedule.kernels):
        for array in kernel.arrays:
            for view in array.operands:
                source = schedule.position.get(view.array)
                if source != position:
                    kernel.reads.append(view)
                    if source is not None:
                        stored[view.array] = None
    for array in stored:
        schedule.kernels[schedule.position[array]].stored.append(array)
