"""Writes LLVM's text form. A `Register` is one number, or a vector of them, and has operators.

llvmlite's own builder would do the same job, but it takes longer than compiling does.
"""

from __future__ import annotations

import itertools
import struct
from collections.abc import Callable, Hashable, Iterator, Sequence
from contextlib import contextmanager
from functools import cache
from typing import Any, TypeVar

import numpy as np

Case = TypeVar("Case")

INDEX = np.dtype(np.int64).char
SAME_SIZE_INTEGER = {"f": np.dtype(np.int32).char, "d": INDEX}


@cache
def type_name(dtype: str, lanes: int = 1) -> str:
    named = {"f": "float", "d": "double", "?": "i1"}.get(dtype)
    element = named or f"i{8 * np.dtype(dtype).itemsize}"
    return element if lanes == 1 else f"<{lanes} x {element}>"


class Register:
    """A value in the code being written. Operators on it write instructions."""

    __slots__ = ("code", "dtype", "lanes", "name", "type")

    def __init__(self, code: Code, name: str, dtype: str, lanes: int) -> None:
        self.code, self.name, self.dtype, self.lanes = code, name, dtype, lanes
        self.type = type_name(dtype, lanes)

    def __str__(self) -> str:
        return f"{self.type} {self.name}"

    def like(self, x: Register | float) -> Register:
        """A number, as a constant of this register's type."""
        return x if isinstance(x, Register) else self.code.constant(x, self.dtype, self.lanes)

    def binary(self, opcode: str, other: Register | float, dtype: str = "") -> Register:
        text = f"{opcode} {self.type} {self.name}, {self.like(other).name}"
        return self.code.value(text, dtype or self.dtype, self.lanes)

    def compare(self, floats: str, integers: str, other: Register | float) -> Register:
        return self.binary(
            f"fcmp {floats}" if self.dtype in "fd" else f"icmp {integers}", other, "?"
        )

    def __add__(self, other: Register | float) -> Register:
        return self.binary("fadd" if self.dtype in "fd" else "add", other)

    def __sub__(self, other: Register | float) -> Register:
        return self.binary("fsub" if self.dtype in "fd" else "sub", other)

    def __mul__(self, other: Register | float) -> Register:
        return self.binary("fmul" if self.dtype in "fd" else "mul", other)

    def __truediv__(self, other: Register | float) -> Register:
        return self.binary("fdiv", other)

    def __neg__(self) -> Register:
        return self.code.value(f"fneg {self}", self.dtype, self.lanes)

    def __abs__(self) -> Register:
        return self.intrinsic("fabs")

    def __and__(self, other: Register | int) -> Register:
        return self.binary("and", other)

    def __or__(self, other: Register | int) -> Register:
        return self.binary("or", other)

    def __xor__(self, other: Register | int) -> Register:
        return self.binary("xor", other)

    def __lshift__(self, bits: int) -> Register:
        return self.binary("shl", bits)

    def __rshift__(self, bits: int) -> Register:
        return self.binary("ashr", bits)

    def __lt__(self, other: Register | float) -> Register:
        return self.compare("olt", "slt", other)

    def __le__(self, other: Register | float) -> Register:
        return self.compare("ole", "sle", other)

    def __gt__(self, other: Register | float) -> Register:
        return self.compare("ogt", "sgt", other)

    def __ge__(self, other: Register | float) -> Register:
        return self.compare("oge", "sge", other)

    def equals(self, other: Register | float) -> Register:
        return self.compare("oeq", "eq", other)

    def differs(self, other: Register | float) -> Register:
        return self.compare("une", "ne", other)

    def choose(self, yes: Register | float, no: Register | float) -> Register:
        """`yes` in the lanes where this condition holds. One of the two must be a register."""
        model: Any = yes if isinstance(yes, Register) else no
        text = f"select {self}, {model.like(yes)}, {model.like(no)}"
        return self.code.value(text, model.dtype, model.lanes)

    def call(self, function: str, *others: Register | float) -> Register:
        """Call a function whose arguments and result all have this type."""
        arguments = ", ".join([str(self), *[str(self.like(x)) for x in others]])
        if function not in self.code.module.functions:
            types = ", ".join([self.type] * (1 + len(others)))
            self.code.module.functions[function] = f"declare {self.type} @{function}({types})"
        return self.code.value(f"call {self.type} @{function}({arguments})", self.dtype, self.lanes)

    @property
    def suffix(self) -> str:
        """How LLVM spells this float type in a function's name."""
        return ("" if self.lanes == 1 else f"v{self.lanes}") + (
            "f32" if self.dtype == "f" else "f64"
        )

    def intrinsic(self, name: str, *others: Register | float) -> Register:
        return self.call(f"llvm.{name}.{self.suffix}", *others)

    def times_plus(self, factor: Register | float, term: Register | float) -> Register:
        """self · factor + term, in one instruction where the processor has it."""
        return self.intrinsic("fmuladd", factor, term)

    def convert(self, opcode: str, dtype: str) -> Register:
        text = f"{opcode} {self} to {type_name(dtype, self.lanes)}"
        return self.code.value(text, dtype, self.lanes)

    def astype(self, dtype: str) -> Register:
        """NumPy's conversion. Floats do not become integers here."""
        if dtype == "?" and self.dtype != "?":
            return self.differs(0)
        if type_name(dtype) == type_name(self.dtype):
            return self
        signed = np.dtype(self.dtype).kind == "i"
        if self.dtype in "fd":
            return self.convert("fpext" if dtype == "d" else "fptrunc", dtype)
        if dtype in "fd":
            return self.convert("sitofp" if signed else "uitofp", dtype)
        return self.convert("sext" if signed else "zext", dtype)

    def shuffle(self, lanes: Sequence[int], other: Register | None = None) -> Register:
        """Pick lanes by number, from this vector followed by `other`."""
        if other is None and list(lanes) == list(range(self.lanes)):
            return self
        if self.lanes == 1:
            text = f"insertelement <1 x {self.type}> poison, {self}, i32 0"
            operands = f"<1 x {self.type}> {self.code.name(text)}, <1 x {self.type}> poison"
        elif len(lanes) == 1:
            return self.code.value(f"extractelement {self}, i32 {lanes[0]}", self.dtype, 1)
        else:
            operands = f"{self}, {other or f'{self.type} poison'}"
        mask = f"<{len(lanes)} x i32> <{', '.join([f'i32 {lane}' for lane in lanes])}>"
        return self.code.value(f"shufflevector {operands}, {mask}", self.dtype, len(lanes))


def vector(numbers: Sequence[Register], lanes: int) -> Register:
    """Single numbers side by side. Lanes left over repeat the first."""
    whole = numbers[0].shuffle([0] * lanes)
    for lane, number in enumerate(numbers[1:], 1):
        whole = whole.code.value(f"insertelement {whole}, {number}, i32 {lane}", whole.dtype, lanes)
    return whole


class Module:
    """The functions of one program, by name: each a declaration or a definition."""

    def __init__(self) -> None:
        self.functions: dict[str, str] = {}
        self.inlined = itertools.count()  # long formulas that were written out outside any loop

    def __str__(self) -> str:
        return "\n".join(self.functions.values())


class Code:
    """The body of one function."""

    def __init__(self, module: Module) -> None:
        self.module = module
        self.lines = ["entry:"]
        self.depth = 0  # of loops
        # What has been worked out and is still in scope, so that nothing is written twice.
        self.known: dict[Hashable, Any] = {}
        self._block = "entry"
        self._numbers = itertools.count()

    def name(self, text: str, version: Hashable = None) -> str:
        """The name of an instruction's result. A load is the same only for the same `version`."""
        key = text if version is None else (text, version)
        name: str | None = self.known.get(key)
        if name is None:
            name = self.known[key] = f"%v{next(self._numbers)}"
            self.lines.append(f"{name} = {text}")
        return name

    def value(self, text: str, dtype: str, lanes: int, version: Hashable = None) -> Register:
        return Register(self, self.name(text, version), dtype, lanes)

    def constant(self, number: float, dtype: str, lanes: int = 1) -> Register:
        if dtype in "fd":  # both kinds are written as the bits of a double
            text = "0x" + struct.pack(">d", np.float32(number) if dtype == "f" else number).hex()
        else:
            text = str(int(number))
        return Register(
            self, text if lanes == 1 else f"splat ({type_name(dtype)} {text})", dtype, lanes
        )

    def first_lanes(self, count: int, lanes: int) -> Register:
        """A condition that holds in the first `count` lanes."""
        flags = ", ".join([f"i1 {int(lane < count)}" for lane in range(lanes)])
        return Register(self, f"<{flags}>", "?", lanes)

    def _begin(self, label: str) -> None:
        self.lines.append(f"{label}:")
        self._block = label

    @contextmanager
    def loop(self, count: int | str, carried: list[Register] | None = None) -> Iterator[Register]:
        """Repeat the block `count` times, at least once, and give it the counter.

        What the block leaves in the list `carried` is there at the start of its next round.
        """
        carried = [] if carried is None else carried
        label, before = f"loop{next(self._numbers)}", self._block
        self.lines.append(f"br label %{label}")
        self._begin(label)
        first = [self.constant(0, INDEX), *carried]
        phis = [Register(self, f"%{label}.{k}", x.dtype, x.lanes) for k, x in enumerate(first)]
        carried[:] = phis[1:]
        top, in_scope = len(self.lines), len(self.known)
        self.depth += 1
        yield phis[0]
        self.depth -= 1
        later = [phis[0] + 1, *carried]
        again = self.name(f"icmp slt {later[0]}, {count}")
        self.lines[top:top] = [
            f"{phi.name} = phi {phi.type} [{a.name}, %{before}], [{b.name}, %{self._block}]"
            for phi, a, b in zip(phis, first, later, strict=True)
        ]
        self.lines.append(f"br i1 {again}, label %{label}, label %{label}.end")
        self._begin(f"{label}.end")
        self._forget_after(in_scope)

    def switch(self, number: Register, cases: Sequence[Case]) -> Iterator[Case]:
        """What the caller writes for the k-th case runs when `number` is k."""
        label, in_scope = f"switch{next(self._numbers)}", len(self.known)
        targets = " ".join(f"{number.like(k)}, label %{label}.{k}" for k in range(len(cases)))
        self.lines.append(f"switch {number}, label %{label}.0 [{targets}]")
        for k, case in enumerate(cases):
            self._begin(f"{label}.{k}")
            yield case
            self.lines.append(f"br label %{label}.end")
            self._forget_after(in_scope)
        self._begin(f"{label}.end")

    def return_unless(self, condition: Register, result: Callable[[], Register]) -> None:
        """Return `result()` from the function if the condition holds in no lane."""
        label, some = f"case{next(self._numbers)}", condition.name
        if condition.lanes > 1:
            flags = self.name(f"bitcast {condition} to i{condition.lanes}")
            some = self.name(f"icmp ne i{condition.lanes} {flags}, 0")
        self.lines.append(f"br i1 {some}, label %{label}.not, label %{label}")
        in_scope = len(self.known)
        self._begin(label)
        self.lines.append(f"ret {result()}")
        self._begin(f"{label}.not")
        self._forget_after(in_scope)

    def _forget_after(self, count: int) -> None:
        while len(self.known) > count:
            self.known.popitem()

    def define(self, name: str, parameters: str, result: Register | None = None) -> None:
        """Finish the function, and add it to the module."""
        linkage = "" if name in ("run", "help") else "internal "
        head = (
            f"define {linkage}{result.type if result else 'void'} @{name}({parameters}) nounwind {{"
        )
        self.module.functions[name] = "\n".join([head, *self.lines, f"ret {result or 'void'}", "}"])
        self.known.clear()  # its registers refer back to this, and would keep it alive
