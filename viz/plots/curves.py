"""`curves`: the loss or the accuracy over a run, or over several."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import Any, Literal

import numpy as np
from matplotlib.axes import Axes
from matplotlib.lines import Line2D
from matplotlib.ticker import (
    FuncFormatter,
    LogLocator,
    MaxNLocator,
    NullFormatter,
)

import nn
from autograd import format_number
from nn.checks import as_numbers, unknown
from viz.plots.colours import RUNS
from viz.plots.figure import Drawn, Key, drawing, label_axes, legend, note, result
from viz.theme import LIGHT

_RAISED = str.maketrans("-0123456789", "⁻⁰¹²³⁴⁵⁶⁷⁸⁹")
_LOG_FROM = 30  # the ratio of the largest loss to the smallest


def curves(
    history: Any,
    *more: Any,
    metric: Literal["loss", "accuracy"] = "loss",
    log: bool | None = None,
    title: str | None = None,
    ax: Drawn | None = None,
) -> Drawn:
    """Draw the training and the validation loss, epoch by epoch, and where validation was best.

    `history` comes from `fit`, a search, `restarts` or `sweep`, or is a trained `Perceptron` or a
    list of losses. To compare runs, give several, or a dict from name to run.

    log: whether the scale is logarithmic. By default, if the loss spans a factor of 30.

    >>> model = nn.MLP(1, [4, 1], "tanh", seed=0)
    >>> curves(nn.fit(model, *nn.datasets.curve(), validation=0.2, epochs=9)).save("loss.png").name
    'loss.png'
    """
    if metric not in ("loss", "accuracy"):
        raise unknown("metric", metric, ("loss", "accuracy"))
    given = _named([history, *more] if more else history)
    runs = {name: _as_history(run, metric) for name, run in given.items()}
    numbers = np.concatenate([np.concatenate(_series(run, metric)) for run in runs.values()])
    numbers = numbers[np.isfinite(numbers)]
    if not numbers.size:
        raise ValueError("There is nothing to draw: no epoch has a finite loss.")
    if log and numbers.max() <= 0:
        raise ValueError("A logarithmic scale needs a loss above 0. Leave log out.")
    counts = all(isinstance(run, nn.Perceptron) for run in given.values())
    if log is None:
        log = metric == "loss" and not counts and 0 < _LOG_FROM * numbers.min() < numbers.max()

    with drawing(ax, (6.4, 4.4), title) as axes:
        if len(runs) > 1:
            key = _compare(axes, runs, metric)
        elif isinstance(only := next(iter(runs.values())), nn.RestartHistory):
            key = _restarts(axes, only, metric)
        else:
            key = _one_run(axes, only, metric)
        if len(key) > 1:
            legend(axes, key)
        _scale(axes, metric, log, from_zero=numbers.min() >= 0)
        if counts:
            axes.yaxis.set_major_locator(MaxNLocator(integer=True))
        units = dict.fromkeys(map(_unit, runs.values()))
        label_axes(axes, " or ".join(units), "mistakes" if counts else metric)
    return result(ax, axes)


def _named(runs: Any) -> dict[Any, Any]:
    if isinstance(runs, nn.Sweep):
        return {
            ", ".join(f"{name}={value}" for name, value in trial.settings.items()): trial.history
            for trial in runs.trials
        }
    if isinstance(runs, Sequence) and not isinstance(runs, str) and runs:
        several = isinstance(runs[0], nn.History | nn.Perceptron | list | tuple)
        if several or getattr(runs[0], "shape", ()) != ():
            return {f"run {k}": run for k, run in enumerate(runs, 1)}
    return dict(runs) if isinstance(runs, Mapping) and runs else {"": runs}


def _as_history(run: Any, metric: str) -> nn.History:
    if isinstance(run, nn.Perceptron):
        if not run.mistakes:
            raise ValueError("This Perceptron has not been trained. Call its fit(X, y) first.")
        run = run.mistakes
    if isinstance(run, list | tuple | np.ndarray) or hasattr(run, "to_numpy"):
        losses = as_numbers("The losses", run)
        if losses.ndim != 1:
            raise ValueError(f"Give one loss for each epoch, not an array of shape {losses.shape}.")
        run = nn.History(loss=losses.tolist())
    if not isinstance(run, nn.History):
        raise TypeError(
            f"Expected what nn.fit returns, or a list of losses, but got {run!r:.60}. Keep the "
            "result: history = nn.fit(model, X, y)."
        )
    if metric == "accuracy" and not any(map(len, _series(run, metric))):
        raise ValueError(
            "This run has no accuracy for each epoch. Train a classifier with "
            "nn.fit(..., track_accuracy=True), or with validation=."
        )
    return run


def _series(run: nn.History, metric: str) -> tuple[list[float], list[float]]:
    """The training and the validation numbers. Either may be empty."""
    if metric == "loss":
        return run.loss, run.val_loss
    return run.accuracy if len(run.accuracy) == run.epochs else [], run.val_accuracy


def _unit(run: nn.History) -> str:
    run = run.runs[run.best_run] if isinstance(run, nn.RestartHistory) else run
    if isinstance(run, nn.SearchHistory):
        return "move" if run.temperature else "generation"
    return "epoch"


def _line(ax: Axes, numbers: Sequence[float], gid: str, **look: Any) -> Line2D:
    look = {"linewidth": 2, "marker": "o" if len(numbers) <= 20 else "", "markersize": 4, **look}
    return ax.plot(np.arange(1, len(numbers) + 1), numbers, gid=gid, **look)[0]


def _mark_best(ax: Axes, run: nn.History, validation: list[float], colour: str) -> Line2D:
    place = run.best_epoch + 1, validation[run.best_epoch]
    return ax.plot(*place, "o", ms=8, mfc=LIGHT["paper"], mec=colour, mew=2, gid="best")[0]


def _one_run(ax: Axes, run: nn.History, metric: str) -> Key:
    training, validation = _series(run, metric)
    if isinstance(run, nn.SearchHistory):
        current = _line(ax, run.current_loss, "current", color=LIGHT["line"], linewidth=0.9)
        name = "current point" if run.temperature else "population’s median"
        return [(_line(ax, training, "training", color=RUNS[0]), "lowest so far"), (current, name)]
    key: Key = []
    if training:
        key.append((_line(ax, training, "training", color=RUNS[0]), "training"))
    if not validation:
        note(ax, f"ends at {_written(training[-1], metric)}")
        return key
    key.append((_line(ax, validation, "validation", color=RUNS[1]), "validation"))
    key.append((_mark_best(ax, run, validation, RUNS[1]), "lowest validation loss"))
    best = run.best_epoch + 1
    ax.axvline(best, color=LIGHT["line"], linewidth=1, dashes=(4, 3), zorder=1)
    facts = f"validation {metric} {_written(validation[best - 1], metric)} after epoch {best:,}"
    if run.stopped_early:
        ax.axvspan(best, run.epochs, color=LIGHT["panel"], zorder=0, gid="patience")
        facts += f"  ·  stopped early, after {run.epochs:,}"
    note(ax, facts)
    return key


def _restarts(ax: Axes, history: nn.RestartHistory, metric: str) -> Key:
    # Runs are judged on validation data if there is any, so that is what to compare.
    series = [_series(run, metric)[1] or _series(run, metric)[0] for run in history.runs]
    best = series.pop(history.best_run)
    others = [_line(ax, run, "other", color=LIGHT["line"], linewidth=1) for run in series]
    note(ax, f"{len(history.runs)} runs" + ", on the validation data" * bool(history.val_loss))
    kept = _line(ax, best, "kept", color=RUNS[0], linewidth=2.4)
    return [(kept, "the run that was kept"), *((line, "other runs") for line in others[:1])]


def _compare(ax: Axes, runs: dict[Any, nn.History], metric: str) -> Key:
    key: Key = []
    both = False
    for k, (name, run) in enumerate(runs.items()):
        colour = RUNS[k % len(RUNS)]
        training, validation = _series(run, metric)
        marker = {"marker": "osD^"[k // len(RUNS) % 4], "markevery": 0.2} if k >= len(RUNS) else {}
        if training and validation:
            _line(ax, training, f"training {k}", color=colour, linewidth=1.1, dashes=(4, 2))
            both = True
        gid = f"{'validation' if validation else 'training'} {k}"
        key.append((_line(ax, validation or training, gid, color=colour, **marker), str(name)))
        if validation:
            _mark_best(ax, run, validation, colour)
    if both:
        note(ax, "solid: validation  ·  dashed: training  ·  ring: lowest validation loss")
    return key


def _written(number: float, metric: str) -> str:
    return f"{number:.1%}" if metric == "accuracy" else format_number(number, 3)


def _scale(ax: Axes, metric: str, log: bool, from_zero: bool) -> None:
    ax.margins(x=0.02)
    if log:
        ax.set_yscale("log")
        low, high = ax.get_ylim()
        if high > 300 * low:
            ax.yaxis.set_major_formatter(FuncFormatter(_power_of_ten))
        else:
            ax.yaxis.set_major_locator(LogLocator(subs=(1, 2, 5)))
            ax.yaxis.set_major_formatter(FuncFormatter(lambda y, _: format_number(float(y), 3)))
        ax.yaxis.set_minor_formatter(NullFormatter())
    elif metric == "accuracy":
        ax.yaxis.set_major_formatter(FuncFormatter(lambda share, _: f"{100 * share:.4g}%"))
    elif from_zero:
        ax.set_ylim(bottom=-0.02 * ax.get_ylim()[1])
    ax.xaxis.set_major_locator(MaxNLocator(7, integer=True, steps=[1, 2, 5, 10], min_n_ticks=1))
    ax.grid(axis="y", color=LIGHT["faint"], linewidth=0.6)
    ax.set_axisbelow(True)


def _power_of_ten(number: float, _: object) -> str:
    return "10" + str(round(np.log10(number))).translate(_RAISED)
