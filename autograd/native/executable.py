"""Runs the stages of the compiler on a program, and gives the result memory to work in."""

import ctypes
import math
from collections import Counter
from collections.abc import Generator
from typing import Any

import numpy as np

from autograd.native import machine, sharing
from autograd.native.emit import Emitter
from autograd.native.fuse import fuse
from autograd.native.latency import shorten_chains
from autograd.native.memory import ALIGNMENT, CALLBACK, FAILURES, STEPS, Memory
from autograd.native.program import Array, Program, View, whole
from autograd.native.tabulate import tabulate
from autograd.native.vectorize import vectorize

_CALLBACK_TYPE = ctypes.CFUNCTYPE(None, ctypes.c_int64)


class Executable:
    """A program as machine code. If it `shares`, a second thread can help with large kernels."""

    def __init__(self, program: Program, shares: bool = False) -> None:
        entries: Counter[str] = Counter()
        for array in program.arrays:
            if array.shape and array.kind != "port":
                entries[array.dtype] += math.prod(array.shape)
        vectors = machine.vectors_for(4 if entries["f"] > entries["d"] else 8)

        tabulate(program)
        shorten_chains(program)
        kernels = fuse(program)
        innermost = vectorize(program, kernels, vectors)
        self.memory = Memory(program, kernels, innermost, vectors)
        if shares:
            sharing.choose_shared(kernels)
        emitted = Emitter(self.memory, vectors, program.drops_subnormals and machine.is_x86())
        self.work = sum(kernel.work for kernel in kernels)
        self.shared_work = sum(kernel.work for kernel in kernels if kernel.shared)
        self.calls, self.text = emitted.calls, str(emitted.module)
        self.code = machine.machine_code(self.text)


def _serve(
    calls: list[Any], header: Any, errors: list[BaseException]
) -> Generator[None, int, None]:
    """Make each call to NumPy whose number is sent. An error is kept, and raised after the run.

    A Ctrl-C that came during the machine code is raised as soon as Python runs again. A function
    would not have reached its `try` by then, but a generator resumes inside it.
    """
    while True:
        try:
            while True:
                function, operands, result = calls[(yield)]
                if not errors:
                    result[...] = np.reshape(function(*operands), result.shape)
                    header[FAILURES // 8] -= 1
        except GeneratorExit:
            return
        except BaseException as error:
            errors.append(error)


class Frame:
    """The memory for one run at a time. Threads that run together each need their own."""

    def __init__(self, executable: Executable) -> None:
        self._memory = memory = executable.memory
        spare = np.zeros(memory.size + ALIGNMENT, np.uint8)
        self.block = spare[-spare.ctypes.data % ALIGNMENT :]
        self.address = ctypes.byref(ctypes.c_char.from_buffer(self.block.data))
        self._header = header = self.block[: STEPS + 8].view(np.int64)
        header[STEPS // 8] = 1
        for array in memory.constants:
            self.array(whole(array))[...] = array.detail

        calls = [self._prepared(array) for array in executable.calls]
        self._errors: list[BaseException] = []
        server = _serve(calls, header, self._errors)
        next(server)
        self._callback = _CALLBACK_TYPE(server.send)
        header[CALLBACK // 8] = ctypes.c_int64.from_buffer(self._callback).value  # its address

    def _prepared(self, array: Array) -> tuple[Any, list[Any], Any]:
        return array.detail, [self.array(view) for view in array.operands], self.array(whole(array))

    def array(self, view: View, steps: int | None = None) -> Any:
        """A NumPy array on this frame's memory."""
        source = view.array
        if source.kind == "constant" and not source.shape:
            return np.full(view.shape, source.detail, source.dtype)
        return self._memory.original(source).as_numpy(self.block, view, steps)

    def set_steps(self, steps: int) -> None:
        self._header[STEPS // 8] = steps

    @property
    def failed(self) -> bool:
        return bool(self._header[FAILURES // 8])

    def take_error(self) -> BaseException:
        """What went wrong in the last run. The frame is then fit to use again."""
        self._header[FAILURES // 8] = 0
        if self._errors:
            return self._errors.pop()
        return IndexError("An index or a class is out of range.")
