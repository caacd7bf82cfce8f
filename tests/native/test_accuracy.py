"""The vectorised functions against NumPy in a wider type."""

import numpy as np
import pytest

from autograd import jit

WIDER = {np.float32: np.float64, np.float64: np.longdouble}


def whole_range(dtype):
    """Random bit patterns cover every exponent; the rest crowd where the functions change."""
    rng = np.random.default_rng(0)
    patterns = np.frombuffer(rng.bytes(200_000 * np.dtype(dtype).itemsize), dtype)
    crowded = [rng.uniform(-width, width, 100_000) for width in (1, 4, 25, 110, 750, 6e5)]
    near_zeros_of_waves = np.arange(100_000) * (np.pi / 2)
    special = [0.0, -0.0, np.inf, -np.inf, np.nan, np.finfo(dtype).smallest_subnormal]
    rest = np.concatenate([*crowded, near_zeros_of_waves, special]).astype(dtype)
    return np.concatenate([patterns[~np.isnan(patterns)], rest])


@pytest.mark.parametrize("dtype", [np.float32, np.float64])
@pytest.mark.parametrize("function", [np.exp, np.log, np.tanh, np.log1p, np.sin, np.cos])
def test_within_four_ulp(function, dtype):
    x = whole_range(dtype)
    got = jit(lambda x: function(x))(x)
    with np.errstate(all="ignore"):
        exact = function(x.astype(WIDER[dtype]))
        rounded = exact.astype(dtype)
        finite = np.isfinite(rounded)
        ulps = np.abs(got - exact)[finite] / np.spacing(np.abs(rounded[finite]))
    np.testing.assert_array_equal(got[~finite], rounded[~finite])
    assert ulps.max() <= 4, x[finite][ulps.argmax()]


@pytest.mark.parametrize("function", [np.sin, np.cos])
def test_waves_on_small_angles_and_single_numbers(function):
    """These take a shorter way, which a vector takes only if all its lanes can."""
    fast = jit(lambda x: function(x))
    for x in np.linspace(-7, 7, 2001).tolist():
        assert abs(fast(x) - function(x)) <= 4 * np.spacing(abs(function(x)))


def test_long_float32_sum_does_not_drift():
    x = np.full(3_000_000, 0.1, np.float32)
    assert jit(lambda x: x.sum())(x) == pytest.approx(x.sum(dtype=float), rel=1e-6)
