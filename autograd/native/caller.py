"""Writes the Python function that stands between a user's call and the machine code.

Compiled code often takes a microsecond, and a general routine for unpacking arguments would take
ten. So each specialisation gets its own straight-line function: check the arguments and the
guards, copy the inputs in, run, and copy the results out.
"""

import struct
from collections.abc import Callable, Iterable, Iterator
from typing import Any

import numpy as np

from autograd.containers import Layout
from autograd.native.executable import Executable, Frame
from autograd.native.guards import HELPERS, Guard
from autograd.native.memory import FAILURES
from autograd.native.program import View
from autograd.node import Node, data_of

# What the function returns if it was not made for these arguments, or for today's surroundings.
MISMATCH = object()

Caller = Callable[[tuple[Any, ...], dict[str, Any]], Any]


def is_traced(leaf: Any) -> bool:
    """Whether an argument becomes an input of the code. Any other is compiled in as it is."""
    if isinstance(leaf, np.ndarray | np.generic):
        return (
            leaf.dtype.kind in "fiub" and type(leaf) is not np.matrix and not hasattr(leaf, "mask")
        )
    return type(leaf) is float


class CallerWriter:
    """Collects the function's lines, and the objects that they name."""

    def __init__(self, executable: Executable) -> None:
        self._executable = executable
        self._lines: list[str] = []
        self._names: dict[str, Any] = {**HELPERS, "MISMATCH": MISMATCH, "data_of": data_of}
        self._inputs: list[tuple[str, View]] = []
        self._numbers: list[View] = []  # the results that are unpacked as Python floats
        self._arrays: list[View] = []  # the ports that are reached as NumPy arrays

    def _name(self, thing: Any) -> str:
        name = f"c{len(self._names)}"
        self._names[name] = thing
        return name

    def _require(self, condition: str) -> None:
        self._lines.append(f"if not ({condition}): return MISMATCH")

    def take(
        self, variable: str, layout: Layout, leaves: Iterator[tuple[Any, View | None]]
    ) -> None:
        """Check that a variable has this layout, and these leaves or others like them."""
        if layout.kind is not None:
            self._take_container(variable, layout, leaves)
            return
        leaf, port = next(leaves)
        same_type = f"type({variable}) is {self._name(type(leaf))}"
        if port is not None:
            if isinstance(leaf, np.ndarray):
                same_type += f" and {variable}.shape == {leaf.shape}"
                same_type += f" and {variable}.dtype == {self._name(leaf.dtype)}"
            self._require(same_type)
            self._inputs.append((variable, port))
        elif isinstance(leaf, int | str | bytes | range | slice | complex):
            self._require(f"{same_type} and {variable} == {self._name(leaf)}")
        else:
            self._require(f"{variable} is {self._name(leaf)}")

    def _take_container(self, variable: str, layout: Layout, leaves: Any) -> None:
        assert layout.kind is not None
        # Python itself makes `args` and `kwargs`, so their types are known.
        tests = [f"type({variable}) is {self._name(layout.kind)}"] if "_" in variable else []
        is_dict = issubclass(layout.kind, dict)
        if is_dict and layout.keys:
            tests.append(f"tuple({variable}) == {self._name(layout.keys)}")
        elif layout.kind is not type(None):
            tests.append(f"len({variable}) == {len(layout.children)}")
        self._require(" and ".join(tests))
        parts = [f"{variable}_{k}" for k in range(len(layout.children))]
        if parts:
            self._lines.append(f"{', '.join(parts)}, = {variable}{'.values()' * is_dict}")
        for part, child in zip(parts, layout.children, strict=True):
            self.take(part, child, leaves)

    def check(self, guards: Iterable[Guard]) -> None:
        for guard in guards:
            self._require(guard.source(*map(self._name, (guard.holder, guard.key, guard.saved))))

    def capture(self, node: Node, port: View) -> None:
        self._inputs.append((f"data_of({self._name(node)})", port))

    def give(self, layout: Layout, leaves: Iterator[tuple[Any, View | None]]) -> str:
        """The expression for a result with this layout. A leaf with no port never changes."""
        if layout.kind is type(None):
            return "None"
        if layout.kind is not None:
            items = "".join(f"{self.give(child, leaves)}, " for child in layout.children)
            if issubclass(layout.kind, dict):
                return f"dict(zip({self._name(layout.keys)}, ({items})))"
            if layout.kind in (tuple, list):
                return f"({items})" if layout.kind is tuple else f"[{items}]"
            return f"{self._name(layout.kind)}({'*' * hasattr(layout.kind, '_fields')}[{items}])"
        leaf, port = next(leaves)
        if port is None:
            return self._name(leaf)
        if _is_float(port):
            self._numbers.append(port)
            return f"r{len(self._numbers) - 1}"
        return self._array(port) + (".copy()" if port.shape else ".item()")

    def _array(self, port: View) -> str:
        self._arrays.append(port)
        return f"arrays[{len(self._arrays) - 1}]"

    def _struct(self, ports: list[View], start: str = "", done: int = 0) -> struct.Struct:
        """Reads or writes the single floats in these ports, with one call."""
        fields = ["=", start]
        for port in ports:
            offset = self._executable.memory.original(port.array).offset
            fields.append(f"{offset - done}xd" if offset > done else "d")
            done = offset + 8
        return struct.Struct("".join(fields))

    def finish(self, result: str, on_failure: Callable[..., Any]) -> Caller:
        executable, ports = self._executable, self._arrays
        numbers = [(x, port) for x, port in self._inputs if _is_float(port)]
        copies = [f"{self._array(p)}[...] = {x}" for x, p in self._inputs if not _is_float(p)]
        if numbers:
            first = executable.memory.original(numbers[0][1].array).offset
            pack = self._struct([port for _, port in numbers], done=first).pack_into
            copies.insert(
                0, f"{self._name(pack)}(block, {first}, {', '.join(x for x, _ in numbers)})"
            )
        unpack = self._struct(self._numbers, "q", FAILURES + 8).unpack_from

        def new_frame() -> tuple[Any, ...]:
            frame = Frame(executable)
            return frame, frame.block.data, frame.address, [frame.array(port) for port in ports]

        idle: list[tuple[Any, ...]] = []  # a call takes one out, so no two threads share memory
        self._lines += [
            f"try: parts = {self._name(idle.pop)}()",
            f"except IndexError: parts = {self._name(new_frame)}()",
            "frame, block, address, arrays = parts",
            *copies,
            f"{self._name(executable.code.run)}(address)",
            f"failed, {''.join(f'r{k}, ' for k in range(len(self._numbers)))}= {self._name(unpack)}(block)",
            f"if failed: {self._name(on_failure)}(frame.take_error(), args, kwargs)",
            f"result = {result}",
            f"{self._name(idle.append)}(parts)",
            "return result",
        ]
        exec("\n    ".join(["def call(args, kwargs):", *self._lines]), self._names)
        caller: Caller = self._names.pop("call")
        return caller


def _is_float(port: View) -> bool:
    return not port.shape and port.array.dtype == "d"
