"""Writes a planned program as LLVM functions. `run(block)` calls them in order, once a step."""

from autograd.native import moves
from autograd.native.access import PARAMETERS, count_failure
from autograd.native.llvm import Code, Module
from autograd.native.loops import KernelWriter
from autograd.native.memory import CALLBACK, STEPS, Memory, Transposition
from autograd.native.program import Array
from autograd.native.tabulate import write_table
from autograd.native.vectorize import Vectors

# LLVM's time grows faster than a function's length, so a new one starts after this many lines.
_FUNCTION_LENGTH = 600


class Emitter:
    """Holds the module being written, and the arrays that it leaves to NumPy."""

    def __init__(self, memory: Memory, vectors: Vectors) -> None:
        self.module = Module()
        self.calls: list[Array] = []
        self._memory, self._vectors = memory, vectors
        self._parts: list[str] = []
        self._code = Code(self.module)
        for job in memory.work:
            if isinstance(job, Transposition):
                moves.transpose(self._room(), job, vectors)
            elif job.head is not None and job.only_moves:
                self._move(job.head)
            else:
                KernelWriter(self._room(), job, memory, vectors).write()
        self._end_part()
        self._write_run()

    def _room(self) -> Code:
        """The function that the next kernel goes into."""
        if len(self._code.lines) > _FUNCTION_LENGTH:
            self._end_part()
        return self._code

    def _end_part(self) -> None:
        self._parts.append(f"part{len(self._parts)}")
        self._code.define(self._parts[-1], PARAMETERS)
        self._code = Code(self.module)

    def _move(self, array: Array) -> None:
        def writer() -> moves.MoveWriter:
            return moves.MoveWriter(self._room(), array, self._memory, self._vectors)

        if array.kind == "call":
            self._call(array)
        elif array.kind == "table":
            write_table(self._room(), array, self._memory)
        elif array.kind == "take":
            writer().take()
        elif array.kind == "reshape":
            writer().reshape()
        else:
            overlapping = array.name == "scatter"
            if overlapping:
                writer().clear()
            for piece, region in zip(array.operands, array.detail, strict=True):
                writer().put(piece, region, adding=overlapping)

    def _call(self, array: Array) -> None:
        """Counted as failed until Python says otherwise, as an exception cannot pass through."""
        code = self._room()
        count_failure(code, code.constant(True, "?"))
        place = code.name(f"getelementptr i8, ptr %block, i64 {CALLBACK}")
        code.lines.append(f"call void {code.name(f'load ptr, ptr {place}')}(i64 {len(self.calls)})")
        self.calls.append(array)

    def _write_run(self) -> None:
        code = Code(self.module)
        place = code.name(f"getelementptr i8, ptr %block, i64 {STEPS}")
        with code.loop(code.name(f"load i64, ptr {place}")) as step:
            code.lines += [f"call void @{part}(ptr %block, {step})" for part in self._parts]
        code.define("run", "ptr %block")
