"""The table of elementwise operations. Each derivative in the project is written here, once.

A row is: the name, the kernel on floats, the kernel on arrays, and a rule for each input.
In a rule, `g` is the gradient of the result `out`.
"""

import math
import operator
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograd.operation import NUMBER_TYPES, Function, Op, unchanged

_INTEGER_OF_SIZE = {size: np.dtype(f"i{size}") for size in (4, 8)}


def flat(g: Any, out: Any, *inputs: Any) -> float:
    """The rule of an input that the result does not vary with."""
    return 0.0


def only(condition: Any, g: Any) -> Any:
    """`g` where the condition holds and exactly 0 elsewhere. `g * condition` would keep a nan."""
    if condition is True:
        return g
    if condition is False:
        return 0.0
    if type(condition) is type(g) is np.ndarray:
        # The same as `where`, which branches at each entry and is slow on a random condition.
        return (g.view(_INTEGER_OF_SIZE[g.itemsize]) * condition).view(g.dtype)
    return where(condition, g, 0.0)


def zero_wins(product: Any, factor: Any) -> Any:
    """The product, but 0 in place of nan where its factor is 0: here, 0 · inf is 0."""
    if type(factor) in NUMBER_TYPES:
        return product if factor != 0 else 0.0
    return nan_guard(product, factor)


# Arithmetic

add: Op = Op(
    "add", operator.add, np.add, (unchanged, unchanged), text="{0} + {1}", latex="{0} + {1}"
)
subtract: Op = Op(
    "subtract", operator.sub, np.subtract, (unchanged, lambda g, out, x, y: -g),
    text="{0} − {1}", latex="{0} - {1}",
)  # fmt: skip
multiply: Op = Op(
    "multiply", operator.mul, np.multiply,
    (lambda g, out, x, y: g * y, lambda g, out, x, y: g * x),
    text="{0} · {1}", latex=r"{0} \cdot {1}",
)  # fmt: skip
divide: Op = Op(
    "divide", operator.truediv, np.divide,
    (lambda g, out, x, y: g / y, lambda g, out, x, y: -g * (out / y)),
    text="{0} / {1}", latex=r"\frac{{{0}}}{{{1}}}",
)  # fmt: skip
power: Op = Op(
    "power", math.pow, np.power,
    (
        lambda g, out, x, y: g * zero_wins(y * power(x, y - 1), y),  # x⁰ is flat at 0 too
        lambda g, out, x, y: g * zero_wins(out * log(x), out),  # and so is 0ʸ
    ),
    text="{0}^{1}", latex="{0}^{{{1}}}",
)  # fmt: skip
negative: Op = Op(
    "negative", operator.neg, np.negative, (lambda g, out, x: -g,), text="−{0}", latex="-{0}"
)
identity: Op = Op(
    "identity", operator.pos, np.positive, (unchanged,),
    text="{0}", latex="{0}", logits="moves",
)  # fmt: skip
square: Op = Op(
    "square", lambda x: x * x, np.square, (lambda g, out, x: g * (2 * x),),
    text="{0}²", latex="{0}^{{2}}",
)  # fmt: skip
sqrt: Op = Op(
    "sqrt", math.sqrt, np.sqrt, (lambda g, out, x: g / (2 * out),),
    text="√{0}", latex=r"\sqrt{{{0}}}",
)  # fmt: skip
cbrt: Op = Op("cbrt", math.cbrt, np.cbrt, (lambda g, out, x: g / (3 * out**2),))
hypot: Op = Op(
    "hypot", math.hypot, np.hypot,
    (
        lambda g, out, x, y: g * only(out > 0, divide(x, out)),
        lambda g, out, x, y: g * only(out > 0, divide(y, out)),
    ),
)  # fmt: skip
remainder: Op = Op(
    "remainder", operator.mod, np.remainder,
    (unchanged, lambda g, out, x, y: -g * rint((x - out) / y)),
)  # fmt: skip

# Exponentials and logarithms

exp: Op = Op("exp", math.exp, np.exp, (lambda g, out, x: g * out,))
expm1: Op = Op("expm1", math.expm1, np.expm1, (lambda g, out, x: g * exp(x),))
log: Op = Op("log", math.log, np.log, (lambda g, out, x: g / x,))
log1p: Op = Op("log1p", math.log1p, np.log1p, (lambda g, out, x: g / (1 + x),))
log2: Op = Op("log2", math.log2, np.log2, (lambda g, out, x: g / (x * math.log(2)),))
log10: Op = Op("log10", math.log10, np.log10, (lambda g, out, x: g / (x * math.log(10)),))
logaddexp: Op = Op(
    "logaddexp", lambda x, y: float(logaddexp(np.float64(x), y)), np.logaddexp,
    (lambda g, out, x, y: g * sigmoid(x - y), lambda g, out, x, y: g * sigmoid(y - x)),
)  # fmt: skip

# Trigonometric and hyperbolic functions

sin: Op = Op("sin", math.sin, np.sin, (lambda g, out, x: g * cos(x),))
cos: Op = Op("cos", math.cos, np.cos, (lambda g, out, x: -g * sin(x),))
tan: Op = Op("tan", math.tan, np.tan, (lambda g, out, x: g * (1 + out**2),))
arcsin: Op = Op("arcsin", math.asin, np.arcsin, (lambda g, out, x: g / sqrt(1 - x**2),))
arccos: Op = Op("arccos", math.acos, np.arccos, (lambda g, out, x: -g / sqrt(1 - x**2),))
arctan: Op = Op("arctan", math.atan, np.arctan, (lambda g, out, x: g / (1 + x**2),))
arctan2: Op = Op(
    "arctan2", math.atan2, np.arctan2,
    (lambda g, out, y, x: g * x / (x**2 + y**2), lambda g, out, y, x: -g * y / (x**2 + y**2)),
)  # fmt: skip
sinh: Op = Op("sinh", math.sinh, np.sinh, (lambda g, out, x: g * cosh(x),))
cosh: Op = Op("cosh", math.cosh, np.cosh, (lambda g, out, x: g * sinh(x),))
arcsinh: Op = Op("arcsinh", math.asinh, np.arcsinh, (lambda g, out, x: g / hypot(x, 1),))
arccosh: Op = Op("arccosh", math.acosh, np.arccosh, (lambda g, out, x: g / sqrt(x**2 - 1),))
arctanh: Op = Op("arctanh", math.atanh, np.arctanh, (lambda g, out, x: g / (1 - x**2),))

# Activations

tanh: Op = Op("tanh", math.tanh, np.tanh, (lambda g, out, x: g * (1 - out**2),))
sigmoid: Op = Op(
    "sigmoid", lambda x: 1 / (1 + math.exp(-x)), lambda x: 1 / (1 + np.exp(-1.0 * x)),
    (lambda g, out, x: g * (out * (1 - out)),),
    text="σ({0})", latex=r"\sigma({0})", logits="squashes",
)  # fmt: skip
relu: Op = Op(
    "relu", lambda x: 0.0 if x <= 0.0 else x, lambda x: np.maximum(x, 0.0),
    (lambda g, out, x: only(x > 0.0, g),),
)  # fmt: skip
leaky_relu: Op = Op(
    "leaky_relu",
    lambda x, slope: x if x > 0 else slope * x,
    lambda x, slope: np.where(x > 0, x, slope * x),
    (
        lambda g, out, x, slope: where(x > 0, g, g * slope),
        lambda g, out, x, slope: where(x > 0, 0.0, g * x),
    ),
)
softplus: Op = Op(
    "softplus",  # log(1 + eˣ), arranged so that the exponential never overflows
    lambda x: max(x, 0.0) + math.log1p(math.exp(-abs(x))),
    lambda x: np.maximum(x, 0.0) + np.log1p(np.exp(-np.fabs(x))),
    (lambda g, out, x: g * sigmoid(x),),
)
step: Op = Op(
    "step", lambda x: 1.0 if x >= 0 else 0.0 if x < 0 else x, lambda x: np.heaviside(x, 1.0),
    (flat,),
)  # fmt: skip

# Kinks and choices. At a tie the two inputs share the gradient.

absolute: Op = Op(
    "abs", abs, np.abs, (lambda g, out, x: g * sign(x),),
    text="|{0}|", latex=r"\left|{0}\right|",
)  # fmt: skip
maximum: Op = Op(
    "maximum", lambda x, y: x if x >= y or x != x else y, np.maximum,
    (
        lambda g, out, x, y: where(x > y, g, where(x < y, 0.0, g / 2)),
        lambda g, out, x, y: where(y > x, g, where(y < x, 0.0, g / 2)),
    ),
    text="max({0}, {1})", latex=r"\max({0}, {1})",
)  # fmt: skip
minimum: Op = Op(
    "minimum", lambda x, y: x if x <= y or x != x else y, np.minimum,
    (
        lambda g, out, x, y: where(x < y, g, where(x > y, 0.0, g / 2)),
        lambda g, out, x, y: where(y < x, g, where(y > x, 0.0, g / 2)),
    ),
    text="min({0}, {1})", latex=r"\min({0}, {1})",
)  # fmt: skip
where: Op = Op(
    "where", lambda condition, x, y: x if condition else y, np.where,
    (
        flat,
        lambda g, out, condition, x, y: where(condition, g, 0.0),
        lambda g, out, condition, x, y: where(condition, 0.0, g),
    ),
)  # fmt: skip
sign: Op = Op("sign", lambda x: 1.0 if x > 0 else -1.0 if x < 0 else abs(x), np.sign, (flat,))
floor: Op = Op("floor", lambda x: float(math.floor(x)), np.floor, (flat,))
ceil: Op = Op("ceil", lambda x: float(math.ceil(x)), np.ceil, (flat,))
rint: Op = Op("rint", lambda x: round(x, 0), np.rint, (flat,))

# Operations on any number of Values. Each gives all its local derivatives at once.


def _weighted_sum(*numbers: Any) -> Any:
    n = len(numbers) // 2
    return sum(map(operator.mul, numbers[:n], numbers[n:-1]), numbers[-1])


def _weighted_sum_slopes(out: Any, inputs: Sequence[Any]) -> Sequence[Any]:
    n = len(inputs) // 2
    return (*inputs[n:-1], *inputs[:n], 1.0)  # for w₁…wₙ, then x₁…xₙ, then b


def _log_sum_exp(*numbers: float) -> float:
    largest = max(numbers)
    shift = largest if math.isfinite(largest) else 0.0
    return shift + math.log(sum(math.exp(x - shift) for x in numbers))


# The inputs are w₁…wₙ, x₁…xₙ, b, and the result is b + Σ wᵢxᵢ.
weighted_sum: Op = Op("weighted_sum", _weighted_sum, _weighted_sum, (), slopes=_weighted_sum_slopes)
log_sum_exp: Op = Op(
    "log_sum_exp", _log_sum_exp, lambda *xs: np.logaddexp.reduce(np.broadcast_arrays(*xs)), (),
    slopes=lambda out, inputs: [exp(x - out) for x in inputs],
)  # fmt: skip

# The engine's own helpers

nan_guard: Op = Op(
    "nan_guard",
    lambda product, factor: 0.0 if factor == 0 and product != product else product,
    lambda product, factor: np.where((factor == 0) & np.isnan(product), 0.0, product),
    (lambda g, out, product, factor: where(equal(out, product), g, 0.0 * out), flat),
    text="{0}", latex="{0}",
)  # fmt: skip
detach: Op = Op("detach", operator.pos, lambda x: x, (flat,), differentiable=False, logits="moves")


def _test(name: str, scalar: Function, array: Function, text: str, latex: str) -> Op:
    """A true-or-false operation. It becomes a node only while tracing."""
    return Op(
        name, scalar, array, (flat, flat), differentiable=False,
        text=f"{{0}} {text} {{1}}", latex=f"{{0}} {latex} {{1}}",
    )  # fmt: skip


less = _test("less", operator.lt, np.less, "<", "<")
less_equal = _test("less_equal", operator.le, np.less_equal, "≤", r"\le")
greater = _test("greater", operator.gt, np.greater, ">", ">")
greater_equal = _test("greater_equal", operator.ge, np.greater_equal, "≥", r"\ge")
equal: Op = _test("equal", operator.eq, np.equal, "=", "=")
not_equal = _test("not_equal", operator.ne, np.not_equal, "≠", r"\ne")
logical_and = _test("logical_and", lambda x, y: bool(x and y), np.logical_and, "and", r"\land")
logical_or = _test("logical_or", lambda x, y: bool(x or y), np.logical_or, "or", r"\lor")
