"""Writes the Python function that stands between a user's call and the machine code.

Compiled code often takes a microsecond, and a general routine for unpacking arguments would take
ten. So each specialisation gets its own straight-line function: check the arguments and the
guards, copy the inputs in, run, and copy the results out. For `rate * x` it is, in short:

    def call(*args, **kwargs):
        if not (len(args) == 1): return on_mismatch(args, kwargs)
        args_0, = args
        if not (type(args_0) is float): return on_mismatch(args, kwargs)
        if not (its_globals.get("rate") is the_rate_traced): return on_mismatch(args, kwargs)
        pack(block, args_0)
        run(address)
        failed, r0 = unpack(block)
        return r0
"""

import struct
from collections.abc import Callable, Iterable, Iterator
from typing import Any, NamedTuple

import numpy as np

from autograd.calculus import is_inside_transform
from autograd.containers import Layout
from autograd.mode import is_tracing
from autograd.native.executable import Executable, Frame
from autograd.native.guards import HELPERS, Guard
from autograd.native.memory import FAILURES
from autograd.native.program import View
from autograd.node import Node


class Version(NamedTuple):
    """The code for one kind of arguments, in one state of the function's surroundings."""

    matches: Callable[..., bool]  # takes the tuple `args` and the dict `kwargs`
    call: Callable[..., Any]  # makes the same checks first, and hands over if they fail


def is_traced(leaf: Any) -> bool:
    """Whether an argument becomes an input of the code. Any other is compiled in as it is."""
    if isinstance(leaf, np.ndarray | np.generic):
        return (
            leaf.dtype.kind in "fiub" and type(leaf) is not np.matrix and not hasattr(leaf, "mask")
        )
    return type(leaf) is float


def is_inside_graph() -> bool:
    """Whether `grad` or another `jit` is recording, and so needs to see every operation."""
    return is_tracing() or is_inside_transform()


class CallerWriter:
    """Collects the function's lines, and the objects that they name."""

    def __init__(self, executable: Executable) -> None:
        self._executable = executable
        self._checks: list[str] = []
        self._names: dict[str, Any] = {**HELPERS}
        self._inputs: list[tuple[str, View]] = []
        self._numbers: list[View] = []  # the results that are unpacked as Python floats
        self._arrays: list[View] = []  # the ports that are reached as NumPy arrays

    def _name(self, thing: Any) -> str:
        name = f"c{len(self._names)}"
        self._names[name] = thing
        return name

    def _require(self, condition: str) -> None:
        self._checks.append(f"if not ({condition}): return MISMATCH")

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
        tests = []
        if variable not in ("args", "kwargs"):  # Python makes those two, so their types are known
            tests.append(f"type({variable}) is {self._name(layout.kind)}")
        is_dict = issubclass(layout.kind, dict)
        if is_dict and layout.keys:
            tests.append(f"tuple({variable}) == {self._name(layout.keys)}")
        elif layout.kind is not type(None):
            count = len(layout.children)
            tests.append(f"len({variable}) == {count}" if count else f"not {variable}")
        self._require(" and ".join(tests))
        parts = [f"{variable}_{k}" for k in range(len(layout.children))]
        if parts:
            items = f"{variable}.values()" if is_dict else variable
            self._checks.append(f"{', '.join(parts)}, = {items}")
        for part, child in zip(parts, layout.children, strict=True):
            self.take(part, child, leaves)

    def check(self, guards: Iterable[Guard]) -> None:
        for guard in guards:
            self._require(guard.source(*map(self._name, (guard.holder, guard.key, guard.saved))))

    def capture(self, captured: dict[Node, View]) -> None:
        """Read these nodes at every call, unless an outer graph may need their gradients."""
        if captured:
            self._require(f"not {self._name(is_inside_graph)}()")
        self._inputs += [(f"{self._name(node)}._data", port) for node, port in captured.items()]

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
            is_named_tuple = hasattr(layout.kind, "_fields")
            return self._name(layout.kind) + (f"({items})" if is_named_tuple else f"([{items}])")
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
        """Reads or writes the single floats in these ports, with one call.

        `start` is the format of what comes before them, and ends `done` bytes into the block.
        """
        fields = ["=", start]
        for port in ports:
            offset = self._executable.memory.original(port.array).offset
            fields.append(f"{offset - done}xd" if offset > done else "d")
            done = offset + 8
        return struct.Struct("".join(fields))

    def finish(
        self, result: str, on_mismatch: Callable[..., Any], on_failure: Callable[..., Any]
    ) -> Version:
        """Put the lines together, and have Python compile them."""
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
        results = "".join(f"r{k}, " for k in range(len(self._numbers)))
        run = [
            f"try: parts = {self._name(idle.pop)}()",
            f"except IndexError: parts = {self._name(new_frame)}()",
            "frame, block, address, arrays = parts",
            *copies,
            f"{self._name(executable.code.run)}(address)",
            f"failed, {results}= {self._name(unpack)}(block)",
            f"if failed: {self._name(on_failure)}(frame.take_error(), args, kwargs)",
            f"result = {result}",
            f"{self._name(idle.append)}(parts)",
            "return result",
        ]
        checks = "\n    ".join(self._checks)
        handed_over = checks.replace("MISMATCH", f"{self._name(on_mismatch)}(args, kwargs)")
        matches = ["def matches(args, kwargs):", checks.replace("MISMATCH", "False"), "return True"]
        for lines in (matches, ["def call(*args, **kwargs):", handed_over, *run]):
            exec("\n    ".join(lines), self._names)
        return Version(self._names.pop("matches"), self._names.pop("call"))


def _is_float(port: View) -> bool:
    return not port.shape and port.array.dtype == "d"
