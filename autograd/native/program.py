"""The compiler's own language: a list of arrays, each defined by a loop over earlier ones.

It is much smaller than the table of operations. Transposes, broadcasts and slices vanish into
index expressions, and axes of length one vanish altogether.
"""

from __future__ import annotations

from collections.abc import Hashable, Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, Literal, NamedTuple

import numpy as np

Shape = tuple[int, ...]

Kind = Literal[
    "port",  # memory that Python fills before a run, or reads after it
    "constant",
    "map",  # an elementwise operation
    "write",  # copies its operand into the port `detail`
    "reduce",  # folds the product of its operands over more axes, whose lengths are `detail`
    "take",  # the rows of its first operand that the second names; there are `detail` rows
    "reshape",  # its operand's entries, in order
    "assemble",  # adds each operand into its own region of zeros; `detail` has the regions
    "table",  # the results of a long stretch of scalar operations, whose opcodes are `detail`
    "call",  # runs the Python function `detail`
]


@dataclass(eq=False, slots=True)
class Array:
    """One line of a program."""

    kind: Kind
    name: str
    shape: Shape
    dtype: str  # NumPy's one-letter code
    operands: tuple[View, ...] = ()
    detail: Any = None


class Index(NamedTuple):
    """The position `start + step * i`, where i counts along `axis`."""

    axis: int  # FIXED if the position is always `start`
    step: int = 1
    start: int = 0


FIXED = -1


class View(NamedTuple):
    """An array seen as one of another shape: one index expression for each of its axes."""

    array: Array
    shape: Shape = ()
    indices: tuple[Index, ...] = ()

    def rearranged(self, shape: Shape, new_axis: Sequence[int] | dict[int, int]) -> View:
        """The view in which axis k has become `new_axis[k]`. Any others are broadcast."""
        index = [i if i.axis == FIXED else Index(new_axis[i.axis], *i[1:]) for i in self.indices]
        return View(self.array, shape, tuple(index))

    def broadcast(self, shape: Shape) -> View:
        if shape == self.shape:
            return self
        return self.rearranged(shape, range(len(shape) - len(self.shape), len(shape)))

    def along(self, axes: Sequence[int]) -> View:
        """The view with just these axes, in this order. It must not vary along the others."""
        shape = tuple([self.shape[axis] for axis in axes])
        return self.rearranged(shape, {axis: k for k, axis in enumerate(axes)})

    def squeezed(self) -> View:
        return self.along(long_axes(self.shape))

    def sliced(self, key: Sequence[Any]) -> View:
        """NumPy's basic indexing: integers, slices, None and `...`."""
        parts: list[Any] = list(key) if Ellipsis in key else [*key, Ellipsis]
        rest = len(self.shape) - sum(part is not None and part is not Ellipsis for part in parts)
        at = parts.index(Ellipsis)
        parts[at : at + 1] = [slice(None)] * rest
        shape: list[int] = []
        moves: list[Index] = []  # for each old axis, its position in terms of a new one
        for part in parts:
            if part is None:
                shape.append(1)
                continue
            picked = range(self.shape[len(moves)])[part]
            if isinstance(picked, int):
                moves.append(Index(FIXED, 0, picked))
                continue
            moves.append(Index(len(shape) if len(picked) > 1 else FIXED, picked.step, picked.start))
            shape.append(len(picked))
        index = []
        for axis, step, start in self.indices:
            move = Index(FIXED, 0, 0) if axis == FIXED else moves[axis]
            index.append(Index(move.axis, step * move.step, start + step * move.start))
        return View(self.array, tuple(shape), tuple(index))

    @property
    def is_plain(self) -> bool:
        """Whether it reads the whole array, entry for entry."""
        return self == whole(self.array)


def long_axes(shape: Shape) -> list[int]:
    return [axis for axis, length in enumerate(shape) if length != 1]


def without_ones(shape: Shape) -> Shape:
    return tuple([length for length in shape if length != 1])


def whole(array: Array, shape: Shape | None = None) -> View:
    """The whole array, as it is or with axes of length one put back."""
    shape = array.shape if shape is None else shape
    return View(array, shape, tuple([Index(axis) for axis in long_axes(shape)]))


@dataclass
class Program:
    """What a function computes, in the order that it will run. Print it to read it."""

    arrays: list[Array]
    ports: list[Array]
    # A program may run many times in a row. These ports have a separate entry for each run.
    per_step: set[Array] = field(default_factory=set)
    most_steps: int = 1
    # Whether a result below the smallest normal number (1e-38 in float32) may become 0.
    drops_subnormals: bool = False

    def signature(self) -> Hashable | None:
        """Equal for programs that can share an executable. None if it calls Python."""
        if any(array.kind == "call" for array in self.arrays):
            return None
        number = {array: k for k, array in enumerate([*self.ports, *self.arrays])}

        def described(array: Array) -> Hashable:
            detail = array.detail
            if array.kind == "write":
                detail = number[detail]
            elif array.kind == "constant":
                detail = np.array(detail).tobytes()
            operands = tuple([(number[view.array], *view[1:]) for view in array.operands])
            head = array.kind, array.name, array.shape, array.dtype, array in self.per_step
            return head, operands, detail

        lines = tuple(map(described, [*self.ports, *self.arrays]))
        return lines, self.most_steps, self.drops_subnormals

    def __str__(self) -> str:
        names = {port: port.name for port in self.ports}
        lines = [f"{port.name}: {_type(port)}" for port in self.ports]
        for array in self.arrays:
            if array.kind == "constant" and not array.shape:
                names[array] = f"{array.detail:.7g}"
            elif array.kind != "port":
                names[array] = f"v{len(lines) - len(self.ports)}"
                target = names[array.detail if array.kind == "write" else array]
                left = target + _subscript(whole(array).indices)
                lines.append(f"{left} = {_definition(array, names)}".ljust(60) + f" {_type(array)}")
        return "\n".join(lines)


def _type(array: Array) -> str:
    name = {"f": "float32", "d": "float64", "?": "bool"}.get(array.dtype, "int")
    return name + (str(list(array.shape)) if array.shape else "")


def _letter(axis: int) -> str:
    return "ijklmn"[axis] if axis < 6 else f"i{axis}"


def _subscript(index: Iterable[Index]) -> str:
    parts = []
    for axis, step, start in index:
        moving = "" if axis == FIXED else _letter(axis) if step == 1 else f"{step}*{_letter(axis)}"
        parts.append(f"{moving}+{start}" if moving and start else moving or str(start))
    return f"[{', '.join(parts)}]" if parts else ""


def _definition(array: Array, names: dict[Array, str]) -> str:
    operands = [names[view.array] + _subscript(view.indices) for view in array.operands]
    if array.kind == "constant":
        return "constant"
    if array.kind == "write":
        return operands[0]
    if array.kind == "reduce":
        axes = ", ".join(_letter(len(array.shape) + k) for k in range(len(array.detail)))
        return f"{array.name} over {axes} of {' * '.join(operands)}"
    prefix = "numpy." if array.kind == "call" else ""
    return f"{prefix}{array.name}({', '.join(operands)})"
