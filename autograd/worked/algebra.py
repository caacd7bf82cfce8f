"""Small formulas, and the tidying that a person does without thinking: no 1 · x, no x¹."""

from __future__ import annotations

import math
from dataclasses import dataclass, field
from typing import Any, TypeAlias

import numpy as np

from autograd import ops
from autograd.arrays import indexing
from autograd.operation import Op, Params
from autograd.worked.writing import Math

# A rule that says math.log(2) hands over 0.693…, which nobody would write.
KNOWN_NUMBERS = {
    math.pi: Math("π", r"\pi"),
    math.log(2): Math("log(2)", r"\log(2)"),
    math.log(10): Math("log(10)", r"\log(10)"),
}

OPPOSITE: dict[Op | str, Op] = {
    ops.less: ops.greater_equal,
    ops.less_equal: ops.greater,
    ops.greater: ops.less_equal,
    ops.greater_equal: ops.less,
    ops.equal: ops.not_equal,
    ops.not_equal: ops.equal,
}


@dataclass(frozen=True, slots=True, eq=False)
class Symbol:
    """A named quantity, with the data that it stands for."""

    name: Math
    data: Any


@dataclass(frozen=True, slots=True)
class Call:
    """An operation applied to formulas."""

    op: Op | str  # a string names a function that is no single operation
    operands: tuple[Formula, ...]
    params: Params = field(default_factory=dict)


Formula: TypeAlias = Symbol | Call | float


def is_derivative(formula: Formula) -> bool:
    """Whether this is a symbol such as ∂L/∂y, which is a fraction already."""
    return isinstance(formula, Symbol) and formula.name.text.startswith("∂")


def symbols_in(formula: Formula) -> list[Symbol]:
    """The symbols of a formula, from left to right."""
    if isinstance(formula, Call):
        return [symbol for operand in formula.operands for symbol in symbols_in(operand)]
    return [formula] if isinstance(formula, Symbol) else []


def tidy(op: Op, *operands: Formula, **params: Any) -> Formula:
    """Apply an operation to formulas that are tidy already, and keep the result so."""
    match op, operands:
        case ops.multiply, (Call(indexing.INDEX, (column,), {"key": (_, None)}), row) if all(
            isinstance(x, Symbol) and np.ndim(x.data) == 1 for x in (column, row)
        ):
            return Call("outer", (column, row))
        case ((ops.multiply | ops.divide | ops.negative), _):
            return _Product(Call(op, operands)).formula()
        case ((ops.add | ops.subtract), (float(x), float(y))):
            return op.on_floats(x, y)
        case ((ops.add | ops.subtract), (x, 0.0)) | (ops.add, (0.0, x)) | (ops.power, (x, 1.0)):
            return x
        case ops.subtract, (0.0, x):
            return tidy(ops.negative, x)
        case ((ops.add | ops.subtract), (x, y)) if _Product(y).coefficient < 0:
            opposite = ops.subtract if op is ops.add else ops.add
            return Call(opposite, (x, tidy(ops.negative, y)))
        case ops.power, (_, 0.0):
            return 1.0
        case ops.equal, (Call(Op() as test, compared), 0.0) if test in OPPOSITE:
            return Call(OPPOSITE[test], compared)
        case ops.where, (condition, 1.0, 0.0):
            return condition
    return Call(op, operands, params)


class _Product:
    """A product taken apart: a signed number, and the factors above and below the line."""

    def __init__(self, formula: Formula) -> None:
        self.coefficient, self.divisor = 1.0, 1.0
        self.above: list[Formula] = []
        self.below: list[Formula] = []
        self._collect(formula, self.above, self.below)

    def _collect(self, formula: Formula, here: list[Formula], across: list[Formula]) -> None:
        match formula:
            case Call(ops.multiply, (x, y)):
                self._collect(x, here, across)
                self._collect(y, here, across)
            case Call(ops.divide, (x, y)):
                self._collect(x, here, across)
                self._collect(y, across, here)
            case Call(ops.negative, (x,)):
                self.coefficient = -self.coefficient
                self._collect(x, here, across)
            case float() if formula in KNOWN_NUMBERS:
                here.append(formula)
            case float() if here is self.above:
                self.coefficient *= formula
            case float():
                self.coefficient *= math.copysign(1.0, formula)
                self.divisor *= abs(formula)
            case _:
                here.append(formula)

    def formula(self) -> Formula:
        if self.coefficient == 0:
            return 0.0
        size, divisor = abs(self.coefficient), self.divisor
        if divisor and (size / divisor).is_integer():
            size, divisor = size / divisor, 1.0
        size = math.copysign(size, self.coefficient)
        if divisor == 1 and not self.below:
            return _multiplied(size, self.above)
        # A derivative stays beside the fraction, rather than going on top of it.
        beside = [factor for factor in self.above if is_derivative(factor)]
        above = [factor for factor in self.above if factor not in beside]
        fraction = Call(ops.divide, (_multiplied(size, above), _multiplied(divisor, self.below)))
        return _multiplied(1.0, [*beside, fraction] if self.below else [fraction, *beside])


def _multiplied(number: float, factors: list[Formula]) -> Formula:
    """The number and then the factors, with repeated ones as a power."""
    powers: list[Formula] = []
    for k, factor in enumerate(factors):
        if factor not in factors[:k]:
            count = factors.count(factor)
            powers.append(factor if count == 1 else Call(ops.power, (factor, float(count))))
    if not powers:
        return number
    if number == -1:
        powers[0] = Call(ops.negative, (powers[0],))
    elif number != 1:
        powers.insert(0, number)
    product = powers[0]
    for factor in powers[1:]:
        product = Call(ops.multiply, (product, factor))
    return product
