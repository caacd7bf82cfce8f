"""Compiled results against eager ones."""

import numpy as np

from autograd import jit
from autograd.containers import flatten


def assert_same(got, expected, tolerance=None):
    """Equal to rounding, in the same containers, with nan and inf in the same places."""
    got, got_layout = flatten(got)
    expected, expected_layout = flatten(expected)
    assert got_layout == expected_layout
    for a, b in zip(got, map(np.asarray, expected), strict=True):
        assert np.shape(a) == b.shape
        if b.shape:
            assert a.dtype == b.dtype
        close = tolerance or (2e-5 if b.dtype == np.float32 else 1e-11)
        finite = np.abs(b[np.isfinite(b)].astype(float))
        scale = min(finite.max(), 1e3) if finite.size else 0
        np.testing.assert_allclose(a, b, rtol=close, atol=close * scale)


def check(function, *calls, tolerance=None):
    """One compilation serves every call, and agrees with the function itself each time."""
    fast = jit(function)
    for arguments in calls:
        with np.errstate(all="ignore"):
            expected = function(*arguments)
        assert_same(fast(*arguments), expected, tolerance)
    assert repr(fast).endswith(" 1 compiled>")
