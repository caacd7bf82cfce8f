"""exp, log, tanh, sin and cos on whole vectors. The C library takes one number at a time.

Each brings its argument into a small range, where a few terms of the Taylor series are exact to
the last bits, and then undoes the reduction.
"""

import math
from collections.abc import Callable, Sequence
from typing import NamedTuple

from autograd.native.llvm import SAME_SIZE_INTEGER, Code, Register, vector


class Format(NamedTuple):
    """The facts of a floating-point type."""

    fraction_bits: int
    exponent_bias: int
    exp_terms: int
    log_terms: int
    ln2: tuple[float, float]  # a short part, whose whole multiples are exact, and the rest
    exp_range: tuple[float, float]  # outside it, exp is 0 or inf


FORMATS = {
    "f": Format(23, 127, 7, 4, (0.693359375, -2.1219444005469057e-4), (-104.0, 89.0)),
    "d": Format(52, 1023, 13, 10, (0.6931471803691238, 1.9082149292705877e-10), (-746.0, 710.0)),
}
# π in four parts. The first three are short, so that their multiples are exact.
_PI = (3.1415926534682512, 1.2154201012607932e-10, 4.044532497422333e-21, 1.69568553207378e-31)
_LARGEST_ANGLE = 2.0**19


def _bits(x: Register) -> Register:
    return x.convert("bitcast", SAME_SIZE_INTEGER[x.dtype])


def _polynomial(x: Register, coefficients: Sequence[float]) -> Register:
    """c₀ + c₁x + c₂x² + …, in pairs (Estrin's scheme), so that the steps can run side by side."""
    terms = [x.like(c) for c in coefficients]
    while len(terms) > 1:
        pairs = [
            high.times_plus(x, low) for low, high in zip(terms[::2], terms[1::2], strict=False)
        ]
        terms = pairs + terms[2 * len(pairs) :]
        x = x * x if len(terms) > 1 else x
    return terms[0]


def _nearest_whole(x: Register, scale: float) -> tuple[Register, Register]:
    """x · scale, rounded: as a float and as an integer. Adding a huge number does the rounding."""
    huge = x.like(1.5 * 2.0 ** FORMATS[x.dtype].fraction_bits)
    shifted = x.times_plus(scale, huge)
    return shifted - huge, _bits(shifted) - _bits(huge)


def _two_to_the(k: Register, dtype: str) -> Register:
    form = FORMATS[dtype]
    return ((k + form.exponent_bias) << form.fraction_bits).convert("bitcast", dtype)


def _split_exp(x: Register) -> tuple[Register, Register]:
    """k and p such that eˣ = 2ᵏ (1 + p)."""
    form = FORMATS[x.dtype]
    k, whole_k = _nearest_whole(x, 1 / math.log(2))
    r = k.times_plus(-form.ln2[1], k.times_plus(-form.ln2[0], x))
    rest = _polynomial(r, [1 / math.factorial(n) for n in range(2, form.exp_terms + 1)])
    return whole_k, (r * r).times_plus(rest, r)


def _at_most(x: Register, limit: float) -> Register:
    return (x > limit).choose(limit, x)  # a nan passes through


def exp(x: Register) -> Register:
    lowest, highest = FORMATS[x.dtype].exp_range
    k, p = _split_exp(_at_most((x < lowest).choose(lowest, x), highest))
    # In two halves, since 2ᵏ itself may be out of range when the result is not.
    half = _two_to_the(k >> 1, x.dtype)
    return p.times_plus(half, half) * _two_to_the(k - (k >> 1), x.dtype)


def tanh(x: Register) -> Register:
    size = _at_most(abs(x), 20.0)
    k, p = _split_exp(size + size)
    scale = _two_to_the(k, x.dtype)
    # (e²ˣ − 1) / (e²ˣ + 1), with the 1 taken from 2ᵏ first, which keeps a small x exact.
    ratio = p.times_plus(scale, scale - 1) / p.times_plus(scale, scale + 1)
    return ratio.intrinsic("copysign", x)


def log(x: Register) -> Register:
    form = FORMATS[x.dtype]
    tiny = x < 2.0 ** (1 - form.exponent_bias)  # these have no exponent to read, until scaled up
    bits = _bits(tiny.choose(x * 2.0**form.fraction_bits, x))
    # x = 2ᵏ (1 + f), with 1 + f between √½ and √2.
    whole_k = (bits - _bits(x.like(math.sqrt(0.5)))) >> form.fraction_bits
    f = (bits - (whole_k << form.fraction_bits)).convert("bitcast", x.dtype) - 1
    k = whole_k.astype(x.dtype) - tiny.choose(x.like(form.fraction_bits), 0)
    # log(1 + f) = 2s + 2s³/3 + 2s⁵/5 + …, where s = f / (2 + f), and 2s = f − sf.
    s = f / (f + 2)
    series = _polynomial(s * s, [2 / (2 * n + 3) for n in range(form.log_terms)])
    small = s.times_plus((s * s).times_plus(series, -f), k * form.ln2[1]) + f
    result = (x < math.inf).choose(k.times_plus(form.ln2[0], small), x)
    return (x > 0).choose(result, x.equals(0).choose(x.like(-math.inf), math.nan))


def log1p(x: Register) -> Register:
    rounded = x + 1
    lost = (x - (rounded - 1)) / rounded  # what rounding 1 + x took from the logarithm
    return (log(rounded) + lost.equals(lost).choose(lost, 0)).intrinsic("copysign", x)


def from_c(name: str) -> Callable[..., Register]:
    """A function of the C library, applied lane by lane."""

    def lane_by_lane(*inputs: Register) -> Register:
        results = []
        for lane in range(inputs[0].lanes):
            first, *rest = (x.shuffle([lane]).astype("d") for x in inputs)
            results.append(first.call(name, *rest).astype(inputs[0].dtype))
        return vector(results, len(results))

    return lane_by_lane


def _small_sine(r: Register) -> Register:
    """For r up to π/2."""
    series = _polynomial(r * r, [(-1) ** n / math.factorial(2 * n + 1) for n in range(1, 11)])
    return (r * r * r).times_plus(series, r).intrinsic("copysign", r)  # for the sake of -0.0


def _small_cosine(r: Register) -> Register:
    """For r up to 1.25. Nearer to π/2, the terms would cancel."""
    return _polynomial(r * r, [(-1) ** n / math.factorial(2 * n) for n in range(11)])


def _wave(x: Register, name: str) -> Register:
    """The body of sin or cos, in float64: cos x is sin(x + π/2)."""
    if name == "sin":
        x.code.return_unless(abs(x) > math.pi / 2, lambda: _small_sine(x))
    else:
        x.code.return_unless(abs(x) > 1.25, lambda: _small_cosine(x))
    x.code.return_unless(abs(x) > _LARGEST_ANGLE, lambda: _reduced_wave(x, name))
    return from_c(name)(x)


def _reduced_wave(x: Register, name: str) -> Register:
    turns, whole_turns = _nearest_whole(x if name == "sin" else x + math.pi / 2, 1 / math.pi)
    turns = turns if name == "sin" else turns - 0.5
    for part in _PI:
        x = turns.times_plus(-part, x)
    return (_bits(_small_sine(x)) ^ (whole_turns << 63)).convert("bitcast", "d")


def called(name: str, body: Callable[[Register], Register], x: Register) -> Register:
    """`body(x)`, as a call to a function that is written once."""
    function = f"our.{name}.{x.suffix}"
    if function not in x.code.module.functions:
        code = Code(x.code.module)
        parameter = Register(code, "%x", x.dtype, x.lanes)
        code.define(function, str(parameter), body(parameter))
    return x.call(function)


def sin(x: Register) -> Register:
    return called("sin", lambda x: _wave(x, "sin"), x.astype("d")).astype(x.dtype)


def cos(x: Register) -> Register:
    return called("cos", lambda x: _wave(x, "cos"), x.astype("d")).astype(x.dtype)
