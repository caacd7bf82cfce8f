"""Chooses the axis along which each kernel works a vector at a time.

A vector is loaded from neighbouring addresses, so that axis must be the innermost one in memory
for all that the kernel reads. If it is not, a transposed copy is made first. A layer with two
outputs and a batch of 100 is best run along the batch; one with 128 outputs, along the outputs.
The choices depend on each other, so a beam search makes them together.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, NamedTuple

from autograd.native.fuse import Kernel
from autograd.native.program import Array, Program, View

_BEAM = 12
_SEARCH_BUDGET = 1000  # kernels times beam width; a long program gets a narrow beam
_LANE_SUM_COST = 8  # of adding up one vector's lanes


@dataclass(frozen=True)
class Vectors:
    """The processor's vector registers."""

    lanes: int
    registers: int

    def lanes_for(self, length: int) -> int:
        """A short axis takes a narrower vector."""
        return min(self.lanes, 1 << (length - 1).bit_length())

    def count(self, length: int) -> int:
        """How many vectors cover an axis."""
        return -(-length // self.lanes_for(length))


def innermost_for(view: View, axis: int | None) -> int | None:
    """Which of the array's own axes a loop along `axis` walks through, if any."""
    return next((k for k, index in enumerate(view.indices) if index.axis == axis), None)


def walks_by_one(view: View, axis: int) -> bool:
    """Whether a loop along `axis` reads neighbours in some layout, or stays in one place."""
    return [index.step for index in view.indices if index.axis == axis] in ([], [1])


def innermost_of_results(kernel: Kernel) -> int:
    """Results are stored along the vector axis if they have it, and otherwise along their last."""
    last = len(kernel.shape) - 1
    return last if kernel.axis is None else min(kernel.axis, last)


class _Plan(NamedTuple):
    cost: float
    layouts: dict[Array, tuple[int, ...]]  # the innermost axis of each copy, the original first
    choices: tuple[Any, ...]  # a linked list, newest first: (axis, ports' layouts, earlier)


def vectorize(program: Program, kernels: list[Kernel], vectors: Vectors) -> dict[Array, int]:
    """Set each kernel's `axis`, and return the innermost axis of the ports that are free to choose.

    A port that the program both reads and writes stays in place from step to step, so it may
    have any layout. Python fills or reads the others at every call, fastest in its own order.
    """
    written = {array.detail for array in program.arrays if array.kind == "write"}
    last_use: dict[Array, Kernel] = {}
    for kernel in kernels:
        last_use |= {view.array: kernel for view in kernel.reads if len(view.indices) > 1}
    free = written & last_use.keys()
    for kernel in kernels:
        last_use |= {array.detail: kernel for array in kernel.body if array.kind == "write"}

    looping = [kernel for kernel in kernels if kernel.loops]
    width = max(1, min(_BEAM, _SEARCH_BUDGET // max(1, len(looping))))
    plans = [_Plan(0.0, {}, ())]
    for kernel in looping:
        finished = {view.array for view in kernel.reads if last_use.get(view.array) is kernel}
        best: dict[object, _Plan] = {}
        for axis, cost in _options(kernel, vectors):
            kernel.axis = axis
            for plan in plans:
                if longer := _extended(plan, kernel, cost, free, finished, vectors):
                    key = frozenset(longer.layouts.items()) if width > 1 else None
                    if key not in best or longer.cost < best[key].cost:
                        best[key] = longer
        plans = sorted(best.values(), key=lambda plan: plan.cost)[:width]

    innermost: dict[Array, int] = {}
    choices = plans[0].choices
    for kernel in reversed(looping):
        kernel.axis, settled, choices = choices
        innermost |= settled
    return innermost


def _options(kernel: Kernel, vectors: Vectors) -> Iterator[tuple[int | None, float]]:
    """Each axis that the kernel can run along, with the instructions that it would take."""
    loops, results = kernel.loops, math.prod(kernel.shape)
    if kernel.only_moves:
        yield None, 0.0
        return
    folding = math.prod(loops) if kernel.head else 0
    finishing = results * (kernel.cost + len(kernel.reads) + len(kernel.stored))
    for axis in reversed(range(len(loops))):
        if all(walks_by_one(view, axis) for view in kernel.reads):
            share = vectors.count(loops[axis]) / loops[axis]
            if axis < len(kernel.shape):
                yield axis, (folding + finishing) * share
            else:
                yield axis, folding * share + results * _LANE_SUM_COST + finishing
    yield None, folding + finishing + 1


def _extended(
    plan: _Plan,
    kernel: Kernel,
    cost: float,
    free: set[Array],
    finished: set[Array],
    vectors: Vectors,
) -> _Plan | None:
    """The plan with one more kernel, or None if the kernel cannot write its ports that way."""
    layouts, settled = dict(plan.layouts), {}

    def copies(array: Array, wanted: int) -> tuple[int, ...]:
        if array not in layouts:
            layouts[array] = (wanted if array in free else len(array.shape) - 1,)
            settled[array] = layouts[array][0]
        return layouts[array]

    for view in kernel.reads:
        wanted = innermost_for(view, kernel.axis)
        if (
            len(view.indices) > 1
            and wanted is not None
            and wanted not in copies(view.array, wanted)
        ):
            cost += _transposing_cost(view.array, layouts[view.array][0], wanted, vectors)
            layouts[view.array] += (wanted,)
    if len(kernel.shape) > 1:
        innermost = innermost_of_results(kernel)
        layouts |= dict.fromkeys(kernel.stored, (innermost,))
        for array in kernel.body:
            stores_vectors = array.kind == "write" and kernel.axis == innermost
            if stores_vectors and copies(array.detail, innermost)[0] != innermost:
                return None
    for array in finished:
        layouts.pop(array, None)
    return _Plan(plan.cost + cost, layouts, (kernel.axis, settled, plan.choices))


def _transposing_cost(array: Array, have: int, want: int, vectors: Vectors) -> float:
    across, down = array.shape[have], array.shape[want]
    rows, columns = vectors.lanes_for(down), vectors.lanes_for(across)
    blocks = math.prod(array.shape) / (across * down) * vectors.count(across) * vectors.count(down)
    return blocks * (2 * rows * math.log2(rows) + rows + 2 * columns)
