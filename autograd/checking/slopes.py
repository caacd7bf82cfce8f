"""Is this number the slope of that function? Central differences, at a step that suits it.

No one step suits every function. A long step is bent by curvature or straddles a kink, and a short
one drowns in rounding. So a claim is tried on a ladder of steps, each with its own uncertainty,
and it is wrong only if it misses by more than the uncertainty of the best of them.
"""

import math
import sys
from collections.abc import Callable, Iterator
from typing import Literal, NamedTuple, TypeAlias

Verdict: TypeAlias = Literal["ok", "kink", "wrong"]
Curve: TypeAlias = Callable[[float], float]  # the function, at a distance from the point

EPSILON = sys.float_info.epsilon
_USUAL_STEP = 1e-6
_LONGEST_STEP = 0.00731  # far from round, so that no periodic function looks flat by chance
_SAFETY = 4  # how many uncertainties away a claim must be, to be wrong


class Estimate(NamedTuple):
    """What one step length tells of the slope."""

    step: float
    left: float
    central: float
    right: float
    bend: float  # how far the stencil is from a smooth curve; inf if it leaves the domain
    rounding: float

    @property
    def uncertainty(self) -> float:
        return self.bend + self.rounding

    @property
    def gap(self) -> float:
        return self.right - self.left


class Measurement(NamedTuple):
    """The verdict on a claimed slope."""

    verdict: Verdict
    numeric: float
    step: float
    doubt: float = 0.0  # an error below this could not have been seen
    sides: tuple[float, float] | None = None  # at a kink, the slopes to the left and the right


def estimate(curve: Curve, height: float, noise: float, step: float) -> Estimate:
    """Differences over five points. `noise` is the rounding error in a value of the curve."""
    far_left, left, right, far_right = (curve(k * step) - height for k in (-2, -1, 1, 2))
    near, far = (right - left) / (2 * step), (far_right - far_left) / (4 * step)
    # Each of these weighs two differences so that their leading errors cancel.
    central = (4 * near - far) / 3
    from_left, from_right = (far_left - 4 * left) / (2 * step), (4 * right - far_right) / (2 * step)
    bend = abs(near - far) + abs(from_right - from_left)
    if not math.isfinite(bend):
        return Estimate(step, from_left, math.nan, from_right, math.inf, 2 * noise / step)
    rounding = 2 * (noise + EPSILON * max(abs(far_left), abs(far_right))) / step
    return Estimate(step, from_left, central, from_right, bend, rounding)


def _ladder(position: float) -> Iterator[float]:
    """Steps from long to short: on the scale of 1, and on the position's own if that is smaller."""
    size = abs(position)
    step = _LONGEST_STEP * max(size, 1.0)
    while step > max(4 * EPSILON * size, 1e-320 if size else 1e-30):
        yield step
        step /= 10
        if size and step < 1e-14:
            step = min(step, _LONGEST_STEP * size)


def measure(
    curve: Curve, height: float, noise: float, claim: float, tolerance: float, position: float = 1.0
) -> Measurement:
    """Judge `claim` as the slope of the curve at 0, where it has this height."""
    # Nearly every right claim is settled by the textbook's two evaluations.
    step = _USUAL_STEP * max(abs(position), 1.0)
    left, right = (height - curve(-step)) / step, (curve(step) - height) / step
    central = (left + right) / 2
    if abs(central - claim) < tolerance and abs(right - left) < 1e-3 * abs(claim):
        return Measurement("ok", central, step, tolerance)

    tried: list[Estimate] = []
    for step in _ladder(position):
        latest = estimate(curve, height, noise, step)
        best = min([*tried, latest], key=lambda each: each.uncertainty)
        tried.append(latest)
        if latest is best:
            if abs(best.central - claim) <= tolerance and best.bend <= 100 * tolerance:
                return Measurement("ok", best.central, step, max(tolerance, best.rounding))
        elif latest.rounding > best.uncertainty:
            # Shorter steps only add rounding. Go on just to give a failing claim every chance.
            miss = abs(best.central - claim)
            if miss <= tolerance + _SAFETY * best.uncertainty or not latest.rounding < miss:
                break
    return _conclude(tried, height, claim, tolerance)


def _conclude(tried: list[Estimate], height: float, claim: float, tolerance: float) -> Measurement:
    """The verdict, when no step simply agreed with the claim."""
    k, best = min(enumerate(tried), key=lambda pair: pair[1].uncertainty)
    if best.bend == math.inf:  # the edge of the domain
        return _kink(tried)
    neighbours = [each for each in tried[max(k - 1, 0) : k + 2] if each is not best]
    neighbours = [each for each in neighbours if each.bend < math.inf]
    doubt = tolerance + _SAFETY * best.uncertainty
    doubt += min((abs(each.central - best.central) for each in neighbours), default=0.0)
    miss, shorter = abs(best.central - claim), tried[k + 1 :]

    # On a smooth curve the two sides close up as the step shrinks. At a corner they stay apart.
    rough = best.bend > _SAFETY * best.rounding
    drift = min((_drift(best, each) for each in neighbours), default=math.inf)
    if rough and drift < 0.1 * abs(best.gap):
        spread = 0.1 * abs(best.gap) + tolerance
        low, high = sorted((best.left, best.right))
        verdict: Verdict = "kink" if low - spread <= claim <= high + spread else "wrong"
        blur = 2 * (drift + best.rounding)
        left, right = (side if abs(side) > blur else 0.0 for side in (best.left, best.right))
        return Measurement(verdict, best.central, best.step, 0.0, (left, right))

    # A step can look better than it is: if it is far longer than the function's own wiggles, or if
    # the function is noisier than was thought. Another that is clearly on the claim outvotes it.
    for each in tried if miss > doubt else ():
        if abs(each.central - claim) + _SAFETY * each.uncertainty < miss / 4:
            return Measurement("ok", each.central, each.step, miss / 4)

    # At a jump or a vertical tangent, the differences grow as the step shrinks.
    wild = [each for each in shorter if each.bend > max(2 * best.bend, _SAFETY * each.rounding)]
    # So they do in chaos, where even the shortest step throws the function far off.
    chaotic = math.inf > tried[-1].bend * tried[-1].step > 1e-6 * max(abs(height), 1e-3)
    if ((wild and rough) or (chaotic and miss > doubt)) and best.bend > 0.01 * abs(best.central):
        return _kink(tried[k:])
    for each in wild if miss > doubt else ():
        if min(abs(each.left - claim), abs(each.right - claim)) + each.rounding < miss / 100:
            return _kink(tried[tried.index(each) :])
    return Measurement("ok" if miss <= doubt else "wrong", best.central, best.step, doubt)


def _drift(one: Estimate, other: Estimate) -> float:
    """How far the one-sided slopes move from one step to another."""
    return abs(one.left - other.left) + abs(one.right - other.right)


def _kink(tried: list[Estimate]) -> Measurement:
    """A point with no slope on one side at least: nan outside the domain, inf at a jump."""

    def settled(slopes: list[float]) -> float:
        found = [slope for slope in slopes if not math.isnan(slope)][:4]
        if not found:
            return math.nan
        if len(found) > 1 and abs(found[-1]) > 1.5 * abs(found[-2]):
            return math.copysign(math.inf, found[-1])
        return 0.0 if len(found) > 1 and abs(found[-1]) < abs(found[-2]) / 1.5 else found[-1]

    sides = settled([each.left for each in tried]), settled([each.right for each in tried])
    return Measurement("kink", math.nan, tried[0].step, 0.0, sides)
