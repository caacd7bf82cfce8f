"""Builds a program, and simplifies it on the way: trivial, repeated and dead work is left out.

A rewrite must keep inf and nan as they are, so `x * 0` and `x - x` stay.
"""

import math
from collections.abc import Hashable, Iterable, Sequence
from typing import Any

import numpy as np

from autograd.ieee import silent
from autograd.native.program import FIXED, Array, Index, Kind, Shape, View, long_axes, whole

_LARGEST_UNROLLED_POWER = 8
_REWRITTEN = {"divide", "exp", "multiply", "nan_guard", "power", "where"}


def number_in(view: View) -> Any:
    """The number that fills a view, if it is one known number; otherwise None."""
    array = view.array
    return array.detail if array.kind == "constant" and not array.shape else None


class Builder:
    """Adds arrays to a program. Its methods take and return views, in NumPy's shapes."""

    def __init__(self) -> None:
        self.arrays: list[Array] = []
        self.checks: list[Array] = []  # needed for their effect, though nothing reads them
        self._made: dict[Hashable, Array] = {}
        self._shortcuts: dict[tuple[str, Array], View] = {}

    def add(
        self, kind: Kind, name: str, shape: Shape, dtype: str, operands: Any, detail: Any = None
    ) -> Array:
        """A new array, or the one made earlier from the same parts."""
        key = (name, shape, dtype, operands, detail)
        array = self._made.get(key)
        if array is None:
            array = self._made[key] = Array(kind, name, shape, dtype, operands, detail)
            self.arrays.append(array)
        return array

    def number(self, number: Any, dtype: str) -> View:
        key = (dtype, repr(number))  # as text, since 0.0 == -0.0 and nan != nan
        if key not in self._made:
            rounded = silent().run(np.array(number).astype, dtype).item()
            self._made[key] = Array("constant", "constant", (), dtype, (), rounded)
            self.arrays.append(self._made[key])
        return View(self._made[key])

    def constant(self, data: Any) -> View:
        if type(data) in (float, int):
            return self.number(float(data), "d")
        data = np.asarray(data)
        first = data.flat[0] if data.size else data.dtype.type(0)
        if data.tobytes() == first.tobytes() * data.size:
            return self.number(first.item(), data.dtype.char).broadcast(data.shape)
        entries = data.squeeze().copy()
        self.arrays.append(
            Array("constant", "constant", entries.shape, data.dtype.char, (), entries)
        )
        return whole(self.arrays[-1], data.shape)

    def cast(self, view: View, dtype: str) -> View:
        if view.array.dtype == dtype:
            return view
        number = number_in(view)
        if number is not None:
            return self.number(number, dtype).broadcast(view.shape)
        if view.array.name == "astype" and not view.indices and dtype == "?":
            (original,) = view.array.operands  # a Value holds a condition as 0.0 or 1.0
            if original.array.dtype == dtype:
                return original.broadcast(view.shape)
        return self.map("astype", dtype, view)

    def map(self, name: str, dtype: str, *operands: View) -> View:
        """An elementwise operation, broadcast as in NumPy."""
        shape = operands[0].shape
        for view in operands:
            if view.shape != shape:
                shape = np.broadcast_shapes(shape, view.shape)
        simpler = self._rewritten(name, dtype, operands) if name in _REWRITTEN else None
        if simpler is not None:
            return simpler.broadcast(shape)
        if not shape:
            return View(self.add("map", name, (), dtype, operands))
        # Loop only over the axes along which something varies.
        wide = [view.broadcast(shape) for view in operands]
        axes = sorted({i.axis for view in wide for i in view.indices} - {FIXED})
        looped = tuple([view.along(axes) for view in wide])
        array = self.add("map", name, looped[0].shape, dtype, looped)
        return View(array, shape, tuple([Index(axis) for axis in axes]))

    def apply(self, name: str, x: View, *others: View | float) -> View:
        """An elementwise operation in the type of `x`."""
        dtype = x.array.dtype
        rest = [y if isinstance(y, View) else self.number(y, dtype) for y in others]
        return self.map(name, dtype, x, *rest)

    def shortcut(self, name: str, operand: View, result: View) -> None:
        """Note that `name` of this array, if it is ever asked for, is cheaper as `result`."""
        if operand.squeezed().is_plain:
            self._shortcuts[name, operand.array] = result.squeezed()

    def _rewritten(self, name: str, dtype: str, operands: Sequence[View]) -> View | None:
        """A cheaper form of the operation, such as x for x * 1, if there is one."""
        x, y = operands[0], operands[-1]
        left, right = number_in(x), number_in(y)
        if name == "multiply":
            for factor, other in ((left, y), (right, x)):
                if factor == 1:
                    return other
                if factor == -1:
                    return self.map("negative", dtype, other)
                if factor is not None and other.array.name == "negative" and not other.indices:
                    return self.map(name, dtype, self.number(-factor, dtype), *other.array.operands)
        elif name == "nan_guard":
            if right is not None:
                return x if right != 0 else self.number(0.0, dtype)
            if _is_finite_multiple(x, y):
                return x
        elif name == "divide" and right == 1:
            return x
        elif name == "where" and left is not None:
            return operands[1 if left else 2]
        elif name == "power" and right is not None:
            return self._power(x, right, dtype)
        elif (name, x.array) in self._shortcuts and x.squeezed().is_plain:
            return self._shortcuts[name, x.array].rearranged(x.shape, long_axes(x.shape))
        return None

    def _power(self, x: View, exponent: float, dtype: str) -> View | None:
        if exponent == 0:
            return self.number(1.0, dtype)
        if exponent == 1:
            return x
        if exponent == -1:
            return self.map("divide", dtype, self.number(1.0, dtype), x)
        if exponent not in range(2, _LARGEST_UNROLLED_POWER + 1):
            return None
        half = self.map("power", dtype, x, self.number(exponent // 2, dtype))
        even = self.map("multiply", dtype, half, half)
        return self.map("multiply", dtype, even, x) if exponent % 2 else even

    def reduce(self, name: str, factors: Sequence[View], axes: Sequence[int]) -> View:
        """Fold the product of one or two views of one shape over `axes`, which keep length one."""
        shape, dtype = factors[0].shape, factors[0].array.dtype
        folded = [axis for axis in long_axes(shape) if axis in axes]
        kept = [axis for axis in long_axes(shape) if axis not in axes]
        if not folded:
            return factors[0] if len(factors) == 1 else self.map("multiply", dtype, *factors)
        looped = tuple([view.along(kept + folded) for view in factors])
        lengths = looped[0].shape
        array = self.add("reduce", name, lengths[: len(kept)], dtype, looped, lengths[len(kept) :])
        return whole(array, tuple([1 if axis in axes else n for axis, n in enumerate(shape)]))

    def needed_for(self, roots: Iterable[Array]) -> list[Array]:
        """The arrays that the roots depend on, in order."""
        needed = {*roots, *self.checks}
        for array in reversed(self.arrays):
            if array in needed:
                for view in array.operands:
                    needed.add(view.array)
        return [array for array in self.arrays if array in needed]


def _is_finite_multiple(product: View, factor: View) -> bool:
    """Whether the product is the factor times a finite number, and so is 0 where that is."""
    if product == factor:
        return True
    array = product.array
    if array.name not in ("multiply", "negative") or array.kind != "map":
        return False
    if product.indices and not product.squeezed().is_plain:
        return False
    same = factor.squeezed() if factor.shape else factor
    others = [number_in(view) for view in array.operands if view != same]
    return len(others) < len(array.operands) and all(
        number is not None and math.isfinite(number) for number in others
    )
