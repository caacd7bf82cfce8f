"""Formulas written out, with brackets only where they are needed."""

import math
import re
from collections.abc import Callable, Sequence
from fractions import Fraction
from typing import Any, NamedTuple

import numpy as np

from autograd import ops
from autograd.arrays import indexing, products, shapes
from autograd.node import shape_of
from autograd.operation import Op
from autograd.worked.algebra import KNOWN_NUMBERS, Call, Formula, Symbol, is_derivative
from autograd.worked.writing import (
    COMMA,
    DOTS,
    TO_SUPERSCRIPT,
    Math,
    write_data,
    write_number,
    write_shape,
    write_words,
)

# How tightly a piece of writing holds together, loosest first.
LOGIC, COMPARISON, SUM, PRODUCT, SIGNED, POWER, ATOM = range(7)

# For each operator: how tightly its result holds, and how tightly each operand must.
_BINDING = {
    ops.add: (SUM, (SUM, SUM)),
    ops.subtract: (SUM, (SUM, PRODUCT)),
    ops.multiply: (PRODUCT, (PRODUCT, PRODUCT)),
    ops.divide: (PRODUCT, (PRODUCT, SIGNED)),
    ops.negative: (SIGNED, (POWER,)),
    products.MATMUL: (PRODUCT, (SIGNED, SIGNED)),
    products.LINEAR: (SUM, (SIGNED, ATOM, PRODUCT)),
    **dict.fromkeys((ops.logical_and, ops.logical_or), (LOGIC, (COMPARISON, COMPARISON))),
    **dict.fromkeys(
        (ops.less, ops.less_equal, ops.greater, ops.greater_equal, ops.equal, ops.not_equal),
        (COMPARISON, (SUM, SUM)),
    ),
}
_LATEX_FUNCTIONS = {
    **{name: "\\" + name for name in ("exp", "log", "sin", "cos", "tan", "sinh", "cosh", "tanh")},
    **{name: "\\" + name for name in ("arcsin", "arccos", "arctan", "max", "min")},
    "log2": r"\log_{2}",
    "log10": r"\log_{10}",
}
_FUNCTION_NAMES = {"broadcast_to": "broadcast", "log_sum_exp": "logsumexp"}
_MOST_OPERANDS = 6
_MOST_DENOMINATOR = 100


class Piece(NamedTuple):
    """Part of a formula, written. LaTeX can hold together where text does not: a fraction."""

    math: Math
    text_binding: int = ATOM
    latex_binding: int = ATOM
    is_array: bool = False
    product: str = ""  # the sign that joins it, if it is a product or a quotient

    def held(self, text_binding: int, latex_binding: int) -> Math:
        """This, in brackets unless it holds together as tightly as asked."""
        bracketed = self.math.bracketed()
        return Math(
            (self.math if self.text_binding >= text_binding else bracketed).text,
            (self.math if self.latex_binding >= latex_binding else bracketed).latex,
        )


def in_symbols(formula: Formula, digits: int) -> Math:
    """The formula with its names."""

    def name(symbol: Symbol) -> Piece:
        binding = POWER if is_derivative(symbol) else ATOM  # (∂L/∂y)ᵀ
        return Piece(symbol.name, binding, binding)

    return _write(formula, name, digits).math


def in_numbers(formula: Formula, digits: int, *, entries: bool = True) -> Math:
    """The formula with data in place of its names. Without `entries`, arrays are shapes."""

    def substitute(symbol: Symbol) -> Piece:
        if not shape_of(symbol.data):
            return _signed(write_number(symbol.data, digits))
        return Piece(write_data(symbol.data, digits) if entries else write_shape(symbol.data.shape))

    return _write(formula, substitute, digits).math


def _write(formula: Formula, write_symbol: Callable[[Symbol], Piece], digits: int) -> Piece:
    if isinstance(formula, Symbol):
        return write_symbol(formula)._replace(is_array=bool(shape_of(formula.data)))
    if not isinstance(formula, Call):
        return _literal(formula, digits)
    operands = [_write(operand, write_symbol, digits) for operand in formula.operands]
    is_array = any(operand.is_array for operand in operands) or "shape" in formula.params
    if not formula.params.get("axis", ()) and "keepdims" in formula.params:
        is_array = False  # reduced over all its axes
    return _operation(formula, operands)._replace(is_array=is_array)


def _literal(number: float, digits: int) -> Piece:
    """A number that is part of a formula is kept as it was typed: 1.00001, or 1 / 3."""
    if number in KNOWN_NUMBERS:
        return Piece(KNOWN_NUMBERS[number])
    was_typed = float(f"{number:.8g}") == float(f"{number:.14g}")
    if not was_typed and math.isfinite(number):
        above, below = Fraction(number).limit_denominator(_MOST_DENOMINATOR).as_integer_ratio()
        if below > 1 and math.isclose(above / below, number, rel_tol=1e-14):
            parts = [_signed(write_number(n, 8)) for n in (above, below)]
            return _operator(ops.divide, (above, below), parts)
    return _signed(write_number(number, 8 if was_typed else digits))


def _signed(number: Math) -> Piece:
    binding = SIGNED if number.text.startswith("−") or "e" in number.text else ATOM
    return Piece(number, binding, PRODUCT if "times" in number.latex else binding)


def _operation(call: Call, operands: list[Piece]) -> Piece:
    op = call.op
    if isinstance(op, str):
        return Piece(_function(op, call, operands))
    if op is ops.power:
        return _power(*operands)
    if op is indexing.INDEX:
        arrays = [operand.math for operand in operands[1:]]
        return Piece(operands[0].held(ATOM, ATOM) + write_key(call.params["key"], arrays))
    if op is ops.where and isinstance(call.operands[0], float):
        operands[0] = Piece(write_words("true" if call.operands[0] else "false"))
    if op in _BINDING:
        return _operator(op, call.operands, operands)
    written = _function(op.name, call, operands)
    if op is shapes.TRANSPOSE and call.params:
        return Piece(written)
    text, text_binding = _fill(op, op.text, operands, "text") or (written.text, ATOM)
    latex, latex_binding = _fill(op, op.latex, operands, "latex") or (written.latex, ATOM)
    return Piece(Math(text, latex), text_binding, latex_binding)


def _operator(op: Op, formulas: Sequence[Formula], operands: Sequence[Piece]) -> Piece:
    assert op.text is not None and op.latex is not None
    binding, needs = _BINDING[op]
    text, latex = op.text, op.latex
    entrywise = op is ops.multiply and all(operand.is_array for operand in operands)
    if entrywise:
        text, latex = "{0} ⊙ {1}", r"{0} \odot {1}"
    elif op is ops.equal and any(operand.is_array for operand in operands):
        text = "{0} == {1}"
    product = text.split()[1] if binding == PRODUCT else ""

    parts = []
    for position, (formula, operand) in enumerate(zip(formulas, operands, strict=True)):
        text_need = latex_need = needs[position]
        if position and binding in (SUM, PRODUCT) and operand.math.text.startswith("−"):
            latex_need = POWER
            if binding == SUM or operand.product or isinstance(formula, Call):
                text_need = POWER  # but 2 · −3 is clear enough in a line of text
        elif op is ops.multiply and operand.product not in ("", product):
            text_need = SIGNED  # a reader wants another kind of product set apart
            latex_need = SIGNED if entrywise else latex_need
        parts.append(operand.held(text_need, latex_need))
    if op is products.LINEAR:  # its weight is transposed
        parts[1] = Math(parts[1].text, _raisable(parts[1].latex))
    text = text.format(*[part.text for part in parts])
    if op is ops.divide:
        latex, latex_binding = _fraction(*operands)
    else:
        latex, latex_binding = latex.format(*[part.latex for part in parts]), binding
    return Piece(Math(text, latex), binding, latex_binding, product=product)


def _fraction(above: Piece, below: Piece) -> tuple[str, int]:
    """A quotient in LaTeX, where the line does the work of brackets and a minus goes in front."""
    top, bottom = above.math.latex, below.math.latex
    if top.startswith("-") and above.latex_binding >= PRODUCT:
        return rf"-\frac{{{top[1:]}}}{{{bottom}}}", SIGNED
    return rf"\frac{{{top}}}{{{bottom}}}", POWER


def _power(base: Piece, exponent: Piece) -> Piece:
    low, whole = base.held(ATOM, ATOM), exponent.math.text.replace("−", "-")
    if re.fullmatch(r"-?[0-9]+", whole):
        high = whole.translate(TO_SUPERSCRIPT)
    else:
        high = "^" + exponent.held(ATOM, ATOM).text
    latex = f"{_raisable(low.latex)}^{{{exponent.math.latex}}}"
    return Piece(Math(low.text + high, latex), POWER, POWER)


def _raisable(latex: str) -> str:
    """A name may have a superscript of its own, and TeX refuses two in a row."""
    return f"{{{latex}}}" if "^" in latex or "'" in latex else latex


def _fill(
    op: Op, template: str | None, operands: Sequence[Piece], form: str
) -> tuple[str, int] | None:
    """Write an operation in its own notation, whose look tells where brackets are needed."""
    if template is None:
        return None
    parts = []
    for position, operand in enumerate(operands):
        enclosed = re.search(rf"[(\[{{|,] ?\{{{position}\}}(\\right)?[)\]}}|,]", template)
        need = LOGIC if enclosed else ATOM
        part = getattr(operand.held(need, need), form)
        parts.append(_raisable(part) if form == "latex" and not enclosed else part)
    try:
        written = template.format(*parts)
    except (IndexError, KeyError, ValueError):
        raise ValueError(
            f"Cannot fill in {form}={template!r} of {op.name}. Write its inputs as {{0}}, {{1}}, "
            "and double every other brace."
        ) from None
    if re.fullmatch(r"[\w\\{}]+\([^()]*\)|(\\left)?\|.*\|", template):
        return written, ATOM
    return written, SUM if " " in template else POWER


def _function(name: str, call: Call, operands: Sequence[Piece]) -> Math:
    """name(a, b, setting=…)"""
    arguments = [operand.math for operand in operands]
    if len(arguments) > _MOST_OPERANDS:
        arguments[2:-1] = [DOTS]
    params = dict(call.params)
    if call.op is products.EINSUM:
        subscripts = f"{','.join(params.pop('terms'))}->{params.pop('result')}"
        arguments.insert(0, write_words(f"'{subscripts}'"))
    for key, setting in params.items():
        if key == "shape":
            arguments.append(write_words(str(setting)))
        elif key == "dtype":
            arguments.append(write_words(np.dtype(setting).name))
        elif key in ("axis", "axes") and setting != ():
            only = setting[0] if isinstance(setting, tuple) and len(setting) == 1 else setting
            arguments.append(write_words(f"{key}={only}"))
    name = _FUNCTION_NAMES.get(name, name)
    latex = write_words(name).latex
    if name.isascii() and name.isidentifier():
        latex = _LATEX_FUNCTIONS.get(name, rf"\operatorname{{{name}}}".replace("_", r"\_"))
    return Math(name, latex) + COMMA.join(arguments).bracketed()


def write_key(key: Sequence[Any], arrays: Sequence[Math]) -> Math:
    """An index as it is typed, such as [0, 1:, rows]."""
    remaining = iter(arrays)
    parts = [next(remaining) if part == indexing.ARRAY else _key_part(part) for part in key]
    return Math("[", "[") + COMMA.join(parts) + Math("]", "]")


def _key_part(part: Any) -> Math:
    if not isinstance(part, slice):
        return DOTS if part is Ellipsis else write_words(str(part))
    ends = [part.start, part.stop] + ([] if part.step is None else [part.step])
    return write_words(":".join("" if end is None else str(end) for end in ends))
