"""Which loss a run minimised. A history has the loss's values, but not its name."""

from __future__ import annotations

import math
from typing import Any, NamedTuple

import numpy as np

import nn


class Recorded(NamedTuple):
    loss: str
    held_out: int  # how many of the rows the run kept for validation


def recorded_loss(
    history: nn.History, model: nn.Module, X: Any, y: Any, l2: float = 0.0
) -> Recorded | None:
    """The built-in loss that gives the history's own final loss on X and y, if there is one."""
    if isinstance(history, nn.RestartHistory):
        history = history.runs[history.best_run]
    if not history.final_loss:  # several losses are 0 at a perfect fit
        return None
    ends = (history.best_epoch + 1, history.epochs)  # a run keeps its best weights, or its last
    for name in nn.LOSSES:
        try:
            loss_at = nn.loss_function(model, X, y, loss=name, l2=l2)
            with np.errstate(all="ignore"):
                losses = [loss_at(each.weights) for each in history.snapshots if each.epoch in ends]
        except ValueError:  # it does not suit these outputs and targets
            continue
        for loss in losses:
            if (held_out := _rows_held_out(history, loss, len(X))) is not None:
                return Recorded(name, held_out)
    return None


def _rows_held_out(history: nn.History, loss: float, rows: int) -> int | None:
    """The mean over all rows mixes the training and the validation loss, by their whole counts."""
    gap = (history.final_val_loss or history.final_loss) - history.final_loss
    share = (loss - history.final_loss) / gap if gap else 0.0
    held_out = round(rows * share) if 0 < share < 1 else 0
    is_mix = math.isclose(loss, history.final_loss + gap * held_out / rows, rel_tol=1e-6)
    return held_out if is_mix else None
