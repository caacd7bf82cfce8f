"""The instructions for each elementwise operation, and for each way of folding an axis."""

import math
import operator
from collections.abc import Callable

from autograd.native import transcendental
from autograd.native.llvm import Register
from autograd.native.transcendental import from_c, log1p

Formula = Callable[..., Register]

_MOST_INLINED = 12


def _inline_or_called(body: Formula) -> Formula:
    """A long formula is written out in loops, but not each time in a long straight program."""

    def formula(x: Register) -> Register:
        if x.code.depth or next(x.code.module.inlined) < _MOST_INLINED:
            return body(x)
        return transcendental.called(body.__name__, body, x)

    return formula


exp = _inline_or_called(transcendental.exp)
log = _inline_or_called(transcendental.log)
tanh = _inline_or_called(transcendental.tanh)


def _is_nan(x: Register) -> Register:
    return x.differs(x)


def _maximum(x: Register, y: Register) -> Register:
    return _is_nan(x).choose(x, (y <= x).choose(x, y))


def _minimum(x: Register, y: Register) -> Register:
    return _is_nan(x).choose(x, (x <= y).choose(x, y))


def _logaddexp(x: Register, y: Register) -> Register:
    gap = x.equals(y).choose(0, abs(x - y))  # two equal infinities are 0 apart
    return _maximum(x, y) + log1p(exp(-gap))


def _remainder(x: Register, y: Register) -> Register:
    rest = from_c("fmod")(x, y)  # this has the sign of x, and Python's has the sign of y
    moved = ((rest < 0) ^ (y < 0)).choose(rest + y, rest)
    return rest.equals(0).choose(x.like(0).intrinsic("copysign", y), moved)


TESTS: dict[str, Formula] = {
    "equal": Register.equals,
    "greater": operator.gt,
    "greater_equal": operator.ge,
    "less": operator.lt,
    "less_equal": operator.le,
    "logical_and": operator.and_,
    "logical_or": operator.or_,
    "not_equal": Register.differs,
}

_CHEAP: dict[str, Formula] = {
    "abs": abs,
    "add": operator.add,
    "ceil": lambda x: x.intrinsic("ceil"),
    "finite_or_zero": lambda x: (abs(x) < math.inf).choose(x, 0),
    "floor": lambda x: x.intrinsic("floor"),
    "leaky_relu": lambda x, slope: (x > 0).choose(x, slope * x),
    "maximum": _maximum,
    "minimum": _minimum,
    "multiply": operator.mul,
    "multiply_add": Register.times_plus,
    "nan_guard": lambda product, factor: factor.equals(0).choose(0, product),
    "negative": operator.neg,
    "relu": lambda x: (x <= 0).choose(0, x),
    "rint": lambda x: x.intrinsic("rint"),
    "sign": lambda x: (x > 0).choose(1, (x < 0).choose(-1, abs(x))),
    "square": lambda x: x * x,
    "step": lambda x: (x >= 0).choose(1, (x < 0).choose(0, x)),
    "subtract": operator.sub,
    "where": Register.choose,
}

_DIVIDING: dict[str, Formula] = {"divide": operator.truediv, "sqrt": lambda x: x.intrinsic("sqrt")}

# The C library has these, under the names on the right, but takes one number at a time.
FROM_C = {
    "arccos": "acos",
    "arccosh": "acosh",
    "arcsin": "asin",
    "arcsinh": "asinh",
    "arctan": "atan",
    "arctan2": "atan2",
    "arctanh": "atanh",
    "cbrt": "cbrt",
    "cosh": "cosh",
    "expm1": "expm1",
    "hypot": "hypot",
    "log10": "log10",
    "log2": "log2",
    "power": "pow",
    "sinh": "sinh",
    "tan": "tan",
}

_LONG: dict[str, Formula] = {
    **{name: from_c(c_name) for name, c_name in FROM_C.items()},
    "cos": transcendental.cos,
    "exp": exp,
    "log": log,
    "log1p": log1p,
    "logaddexp": _logaddexp,
    "remainder": _remainder,
    "sigmoid": lambda x: x.like(1) / (exp(-x) + 1),
    "sin": transcendental.sin,
    "softplus": lambda x: (x < 0).choose(0, x) + log1p(exp(-abs(x))),
    "tanh": tanh,
}

CODE = TESTS | _CHEAP | _DIVIDING | _LONG

# Roughly the time that each takes, in additions. The rest count as one.
COST = dict.fromkeys(_DIVIDING, 10) | dict.fromkeys(_LONG, 25)

# Each fold's starting value, and how it takes in one more.
FOLDS: dict[str, tuple[float, Formula]] = {
    "max": (-math.inf, _maximum),
    "min": (math.inf, _minimum),
    "prod": (1.0, operator.mul),
    # The largest entry, for a softmax to subtract. A nan may be passed over: it shows anyway.
    "shift": (-math.inf, lambda x, y: (x > y).choose(x, y)),
    "sum": (-0.0, operator.add),
}
