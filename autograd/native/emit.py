"""Writes a planned program as LLVM functions. `run(block)` calls them in order, once a step."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager, nullcontext

from autograd.native import moves, sharing
from autograd.native.access import PARAMETERS, count_failure
from autograd.native.fuse import Kernel
from autograd.native.llvm import Code, Module
from autograd.native.loops import KernelWriter
from autograd.native.memory import CALLBACK, STEPS, Memory, Transposition
from autograd.native.program import Array
from autograd.native.tabulate import write_table
from autograd.native.vectorize import Vectors

# LLVM's time grows faster than a function's length, so a new one starts after this many lines.
_FUNCTION_LENGTH = 600
_FLUSH_TO_ZERO = 1 << 15  # in MXCSR, the settings of an x86 processor's arithmetic


class Emitter:
    """Holds the module being written, and the arrays that it leaves to NumPy."""

    def __init__(self, memory: Memory, vectors: Vectors, flush_to_zero: bool) -> None:
        self.module = Module()
        self.calls: list[Array] = []
        self._memory, self._vectors = memory, vectors
        self._flush_to_zero = flush_to_zero
        self._shared = 0  # kernels
        self._parts: list[str] = []
        self._code = Code(self.module)
        for job in memory.work:
            if isinstance(job, Transposition):
                moves.transpose(self._room(), job, vectors)
            elif job.head is not None and job.only_moves:
                self._move(job.head)
            elif job.shared:
                self._share(job)
            else:
                KernelWriter(self._room(), job, memory, vectors).write()
        self._end_part()
        self._write_run()
        if self._shared:
            self._write_help()

    def _room(self) -> Code:
        """The function that the next kernel goes into."""
        if len(self._code.lines) > _FUNCTION_LENGTH:
            self._end_part()
        return self._code

    def _end_part(self) -> None:
        self._parts.append(f"part{len(self._parts)}")
        self._code.define(self._parts[-1], PARAMETERS)
        self._code = Code(self.module)

    def _share(self, kernel: Kernel) -> None:
        """It gets a function of its own, which does either half."""
        name = f"shared{self._shared}"
        self._shared += 1
        code = Code(self.module)
        KernelWriter(code, kernel, self._memory, self._vectors).write()
        code.define(name, sharing.HALF_PARAMETERS)
        self._code.lines.append(f"call void @share({PARAMETERS}, ptr @{name})")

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
        steps = code.name(f"load i64, ptr {place}")
        offering = sharing.offering(code) if self._shared else nullcontext()
        with self._arithmetic(code), offering, code.loop(steps) as step:
            code.lines += [f"call void @{part}(ptr %block, {step})" for part in self._parts]
        code.define("run", "ptr %block")

    def _write_help(self) -> None:
        self.module.functions["sharing"] = sharing.FUNCTIONS
        code = Code(self.module)
        with self._arithmetic(code):
            code.lines.append("call void @take_offers(ptr %block)")
        code.define("help", "ptr %block")

    def _arithmetic(self, code: Code) -> AbstractContextManager[None]:
        return _flushing_to_zero(code) if self._flush_to_zero else nullcontext()


@contextmanager
def _flushing_to_zero(code: Code) -> Iterator[None]:
    """Have the processor give 0 for a subnormal result, which would take it 100 times as long."""
    read, write = "llvm.x86.sse.stmxcsr", "llvm.x86.sse.ldmxcsr"
    code.module.functions |= {name: f"declare void @{name}(ptr)" for name in (read, write)}
    place = code.name("alloca i32")
    code.lines.append(f"call void @{read}(ptr {place})")
    before = code.value(f"load i32, ptr {place}", "i", 1)
    code.lines += [
        f"store {before | _FLUSH_TO_ZERO}, ptr {place}",
        f"call void @{write}(ptr {place})",
    ]
    yield
    code.lines += [f"store {before}, ptr {place}", f"call void @{write}(ptr {place})"]
