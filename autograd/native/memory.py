"""Gives each stored array its place in one block of memory, which every call reuses."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from autograd.native.fuse import Kernel
from autograd.native.program import FIXED, Array, Program, Shape, View
from autograd.native.vectorize import Vectors, innermost_for, innermost_of_results

# The block starts with a count of failures, the address of the function that calls NumPy, the
# number of steps to run, and the work that is on offer to a second thread.
FAILURES, CALLBACK, STEPS, OFFER, OFFERED_STEP, _HEADER = range(0, 48, 8)
ALIGNMENT = 64
# The last vector of a row may reach past the row's end, and so past the end of the block.
_SLACK = 256
# Rows that are a multiple of this many bytes apart compete for the same few places in the cache.
_CROWDED_ROW = 512


@dataclass(eq=False, slots=True)
class Buffer:
    """One copy of an array. The innermost axis is padded to a whole number of vectors."""

    array: Array
    offset: int  # in bytes
    strides: Shape  # in entries
    innermost: int
    size: int  # in bytes
    step_stride: int = 0  # in entries, from one step's copy to the next

    def as_numpy(self, block: Any, view: View, steps: int | None = None) -> Any:
        """A NumPy array that shares the view's memory; with `steps`, those of that many steps."""
        dtype = np.dtype(self.array.dtype)
        start, strides = 0, [0] * len(view.shape)
        for index, stride in zip(view.indices, self.strides, strict=True):
            start += index.start * stride
            if index.axis != FIXED:
                strides[index.axis] += index.step * stride
        shape = view.shape
        if steps is not None:
            shape, strides = (steps, *shape), [self.step_stride, *strides]
        offset = self.offset + start * dtype.itemsize
        return np.ndarray(shape, dtype, block, offset, [s * dtype.itemsize for s in strides])


class Transposition(NamedTuple):
    source: Buffer
    target: Buffer


def dense_strides(shape: Sequence[int]) -> Shape:
    strides = [1]
    for length in reversed(shape[1:]):
        strides.insert(0, strides[0] * length)
    return tuple(strides) if shape else ()


class Memory:
    """The plan: every array's buffers, and the kernels with the transpositions that they need."""

    def __init__(
        self, program: Program, kernels: list[Kernel], innermost: dict[Array, int], vectors: Vectors
    ) -> None:
        self.buffers: dict[Array, list[Buffer]] = {}
        self.work: list[Kernel | Transposition] = []
        self._vectors = vectors
        self._end = _HEADER
        self._unused: dict[tuple[str, int], list[int]] = {}

        # Single numbers come first and side by side, so that one call can pack them all.
        for port in sorted(program.ports, key=lambda port: bool(port.shape)):
            steps = program.most_steps if port in program.per_step else 1
            self._allocate(port, innermost.get(port, len(port.shape) - 1), steps)
        self.constants = [a for a in program.arrays if a.kind == "constant" and a.shape]
        for array in self.constants:
            self._allocate(array, len(array.shape) - 1)

        last_reader = {view.array: kernel for kernel in kernels for view in kernel.reads}
        for kernel in kernels:
            if kernel.axis is not None:
                self._transpose_for(kernel)
            for array in kernel.stored:
                self._allocate(array, innermost_of_results(kernel))
            self.work.append(kernel)
            for array in dict.fromkeys([view.array for view in kernel.reads if view.indices]):
                if last_reader[array] is kernel and array.kind not in ("port", "constant"):
                    for buffer in self.buffers[array]:
                        self._unused.setdefault((array.dtype, buffer.size), []).append(
                            buffer.offset
                        )
        self.size = self._end + _SLACK

    def find(self, view: View, axis: int | None = None) -> Buffer | None:
        """The copy of an array from which a loop along `axis` can load vectors."""
        wanted = innermost_for(view, axis)
        return next((b for b in self.buffers[view.array] if wanted in (None, b.innermost)), None)

    def original(self, array: Array) -> Buffer:
        return self.buffers[array][0]

    def _transpose_for(self, kernel: Kernel) -> None:
        for view in kernel.reads:
            wanted = innermost_for(view, kernel.axis)
            if wanted is not None and self.find(view, kernel.axis) is None:
                target = self._allocate(view.array, wanted)
                self.work.append(Transposition(self.original(view.array), target))

    def _allocate(self, array: Array, innermost: int, steps: int = 1) -> Buffer:
        itemsize = np.dtype(array.dtype).itemsize
        strides, entries = self._strides(array, innermost)
        size = entries * itemsize * steps
        if array.kind == "reshape":  # its rows are not padded, so it needs slack of its own
            size += _SLACK
        unused = self._unused.get((array.dtype, size))
        if unused:
            offset = unused.pop()
        else:
            offset = self._end + -self._end % (ALIGNMENT if array.shape else 8)
            self._end = offset + size
        buffer = Buffer(array, offset, strides, innermost, size, entries if steps > 1 else 0)
        self.buffers.setdefault(array, []).append(buffer)
        return buffer

    def _strides(self, array: Array, innermost: int) -> tuple[Shape, int]:
        if not array.shape:
            return (), 1
        lengths = list(array.shape)
        row = lengths.pop(innermost)
        if array.kind != "reshape" or array in self.buffers:
            row = self._vectors.count(row) * self._vectors.lanes_for(row)
            if lengths and row * np.dtype(array.dtype).itemsize % _CROWDED_ROW == 0:
                row += self._vectors.lanes
        strides = list(dense_strides([*lengths, row]))
        entries = strides[0] * [*lengths, row][0]
        strides.insert(innermost, strides.pop())
        return tuple(strides), entries
