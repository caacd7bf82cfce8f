"""Arithmetic that gives inf and nan outside a domain, without exceptions or warnings."""

from collections.abc import Callable
from contextvars import Context
from typing import Any

import numpy as np

# NumPy keeps its error settings in a context variable. `silent().run(f, *args)` calls f with the
# warnings off, at a tenth of the cost of `with np.errstate(...)`.
_without_warnings = Context()
_without_warnings.run(np.seterr, all="ignore")
silent = _without_warnings.copy

# How Python's floats and `math` report 1/0, exp(1000) and log(-1).
DOMAIN_ERRORS = (ArithmeticError, ValueError)


def on_float64(function: Callable[..., Any], *numbers: float) -> float:
    """Call a function on NumPy's floats, which follow IEEE 754 where Python's raise."""
    return float(silent().run(function, *map(np.float64, numbers)))
