"""The record of a training run or a search, and its progress bar."""

from __future__ import annotations

import math
import sys
from dataclasses import dataclass, field
from time import monotonic
from typing import Any, NamedTuple

from autograd.operation import Array
from nn.checks import count

SNAPSHOTS = 500  # the most that `snapshots=True` keeps
_MOST_SNAPSHOT_NUMBERS = 8_000_000  # 64 MB, however large the model
LONG_RUN = 1.0  # seconds before a progress bar appears


class Snapshot(NamedTuple):
    """The weights, as from `get_weights`, after this many epochs. Epoch 0 is the start."""

    epoch: int
    weights: Array
    population: Array | None = None  # from `evolve`: a row for each individual, best first


@dataclass(repr=False)
class History:
    """What happened in each epoch, and how good the weights are that the model was left with."""

    loss: list[float] = field(default_factory=list)  # the mean over the epoch's rows, with l2
    val_loss: list[float] = field(default_factory=list)
    accuracy: list[float] = field(default_factory=list)  # only the last, unless it was tracked
    val_accuracy: list[float] = field(default_factory=list)
    best_epoch: int = 0  # where val_loss is lowest, or without validation, loss
    stopped_early: bool = False
    loss_name: str | None = None  # None for a function of the user's
    initial_loss: float = math.nan
    initial_val_loss: float | None = None
    final_loss: float = math.nan
    final_val_loss: float | None = None
    snapshots: list[Snapshot] = field(default_factory=list)
    compiled: bool = False  # whether it ran as machine code
    eager_because: str | None = None  # and if not, why

    @property
    def epochs(self) -> int:
        """How many were run."""
        return len(self.loss)

    @property
    def score(self) -> float:
        """What runs are compared by: the final loss on validation data if there is any."""
        score = self.final_loss if self.final_val_loss is None else self.final_val_loss
        return math.inf if math.isnan(score) else score

    def __repr__(self) -> str:
        facts = [f"epochs={self.epochs}", f"final_loss={self.final_loss:.4g}"]
        if self.accuracy:
            facts.append(f"accuracy={self.accuracy[-1]:.4g}")
        if self.final_val_loss is not None:
            facts += [f"final_val_loss={self.final_val_loss:.4g}", f"best_epoch={self.best_epoch}"]
        return f"{type(self).__name__}({', '.join(facts)})"


class Album:
    """Keeps evenly spaced snapshots of a run whose length is not known beforehand."""

    def __init__(self, history: History, wanted: bool | int, numbers_each: int) -> None:
        self.snapshots, self.every = history.snapshots, 1
        if wanted is True:
            wanted = min(SNAPSHOTS, max(_MOST_SNAPSHOT_NUMBERS // numbers_each, 4))
        self.room = count("snapshots", wanted, least=4) if wanted else 0

    def wants(self, epoch: int) -> bool:
        """Whether a snapshot is due."""
        return self.room > 0 and epoch % self.every == 0

    def add(self, snapshot: Snapshot) -> None:
        """Keep one that is due. When the album is full, every other one goes."""
        self.snapshots.append(snapshot)
        if len(self.snapshots) > self.room - 2:  # two places are for the best and the last
            del self.snapshots[1::2]
            self.every *= 2

    def close(self, *snapshots: Snapshot) -> None:
        """Keep these too, due or not."""
        if self.room:
            by_epoch = {each.epoch: each for each in (*self.snapshots, *snapshots)}
            self.snapshots[:] = [by_epoch[epoch] for epoch in sorted(by_epoch)]


class Progress:
    """A bar that appears once a run has proved long. By default, only where a person sees it."""

    def __init__(self, show: bool | None, total: int, unit: str) -> None:
        if show is None:
            show = "ipykernel" in sys.modules or bool(sys.stderr and sys.stderr.isatty())
        self.total, self.unit = total, unit
        self.due = monotonic() + LONG_RUN if show else math.inf
        self.done, self.loss = 0, math.nan
        self.bar: Any = None

    def update(self, done: int, loss: float) -> None:
        """Report how far the run has come. It is cheap enough to call at every step."""
        self.done, self.loss = done, loss
        if monotonic() < self.due and (done < self.total or self.bar is None):
            return
        self._show(done, f"loss {loss:.4g}")

    def within(self, step: int, steps: int) -> None:
        """Report from inside an epoch, so that the bar moves even if that is a long one."""
        if step and monotonic() >= self.due:
            loss = f"loss {self.loss:.4g}, " if self.done else ""
            self._show(self.done, f"{loss}step {step:,} of {steps:,}")

    def _show(self, done: int, text: str) -> None:
        self.due = monotonic() + 0.1
        if self.bar is None:
            from tqdm import tqdm

            self.bar = tqdm(total=self.total, initial=done, unit=self.unit)
        self.bar.set_postfix_str(text, refresh=False)
        if not self.bar.update(done - self.bar.n):  # tqdm draws only for a count that has moved
            self.bar.refresh()

    def __enter__(self) -> Progress:
        return self

    def __exit__(self, *error: object) -> None:
        if self.bar is not None:
            self.bar.close()
