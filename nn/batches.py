"""Running a user's model on a batch, whether it was written for batches or for one sample."""

from functools import partial
from typing import Any

import numpy as np

from autograd import asarray, data_of, no_grad
from autograd.operation import Array, Function


def batch_function(model: Any, X: Array) -> Function:
    """The model as a function from rows like those of X to a Tensor with a row for each."""
    batched = _takes_batches(model, X) if model.batched is None else model.batched
    return partial(_all_at_once if batched else _row_by_row, model)


def runs_row_by_row(run: Function) -> bool:
    """Whether a function from `batch_function` calls its model once for each row."""
    return isinstance(run, partial) and run.func is _row_by_row


def trial_rows(rows: int, *widths: int) -> Array:
    """A few rows from all over the data. Their count cannot be mistaken for one of the widths."""
    size = min(set(range(3, 4 + len(widths))) - set(widths))
    return np.linspace(0, rows - 1, size).astype(np.intp)


def _all_at_once(model: Any, X: Any) -> Any:
    outputs = model(X)
    if isinstance(outputs, list | tuple) and len(outputs) != len(X):
        raise ValueError(f"The model gave a list of {len(outputs)} for {len(X)} rows.")
    outputs = asarray(outputs)
    if outputs.shape[:1] != X.shape[:1]:
        raise ValueError(f"The model gave shape {outputs.shape} for {len(X)} rows.")
    return outputs


def _row_by_row(model: Any, X: Any) -> Any:
    return asarray([model(x) for x in X])


def _takes_batches(model: Any, X: Array) -> bool:
    """Try both ways. A model for one sample often accepts a batch, and mixes up its rows."""
    if len(X) == 0:
        return True
    apart = _attempt(_row_by_row, model, X[trial_rows(len(X))])
    rows = X[trial_rows(len(X), *X.shape[1:], *np.shape(apart)[1:])]
    apart, together = _attempt(_row_by_row, model, rows), _attempt(_all_at_once, model, rows)
    if isinstance(together, Exception):
        if isinstance(apart, Exception):
            together.add_note(f"Given one sample in place of a batch, it failed too: {apart}")
            raise together
        return False
    if isinstance(apart, Exception) or _agree(apart, together):
        return True
    if not _agree(together, _attempt(_all_at_once, model, rows)):
        return True  # it draws random numbers, as dropout does
    raise ValueError(
        f"{type(model).__name__} gives other outputs for a batch than for its rows one by one. "
        "Say which it is written for: set batched = True or batched = False in its class."
    )


def _attempt(run: Function, model: Any, rows: Array) -> Any:
    try:
        with no_grad():
            return data_of(run(model, rows.copy()))
    except Exception as error:
        return error


def _agree(a: Array, b: Array) -> bool:
    return a.size == b.size and np.allclose(a.ravel(), b.ravel(), 1e-4, 1e-5, equal_nan=True)
