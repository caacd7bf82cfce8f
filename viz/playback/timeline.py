"""The moments of a run that a replay shows, and the curves that run through them."""

from collections.abc import Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np

import nn
from autograd import format_number
from autograd.operation import Array
from nn.perceptron import Update
from viz.theme import Colour

_MOST_RIVALS = 8  # of a population, drawn behind its best


class Moment(NamedTuple):
    """The weights after `time` epochs, moves, generations or updates."""

    time: int
    weights: Array
    facts: dict[str, float | None]  # None where the run measured nothing
    note: str = ""
    rivals: Sequence[Array] = ()  # other weights, whose answers are drawn faintly
    row: int | None = None  # the sample that a perceptron has just learned from


class Series(NamedTuple):
    name: str
    colour: Colour
    times: Array
    values: Array


class Timeline(NamedTuple):
    method: str
    unit: str  # what `time` counts
    moments: list[Moment]
    measure: str  # what the series show
    series: list[Series]
    rivals: str = ""  # what the moments' rivals are
    best: int | None = None  # the time of the lowest validation loss

    @property
    def seconds_each(self) -> float:
        """How long a frame is shown: a run lasts about 10 s, and a single update can be read."""
        return min(max(10 / len(self.moments), 0.06), 1.2)


def of_history(history: nn.History, most: int) -> Timeline:
    """A run of `fit`, `anneal` or `evolve`, in at most so many moments."""
    method, unit, curves = _described(history)
    best = history.best_epoch + 1 if history.val_loss else None
    snapshots = history.snapshots
    kept = [k for k, snapshot in enumerate(snapshots) if snapshot.epoch == best]
    moments = []
    for k in _spread([s.epoch for s in snapshots], [s.weights for s in snapshots], most, kept):
        epoch, weights, population = snapshots[k]
        facts = {
            name: values[epoch - 1] if epoch else _before_training(name, history)
            for name, _, values in curves
        }
        if temperature := getattr(history, "temperature", None):
            facts["Temperature"] = temperature[max(epoch - 1, 0)]
        note = "The validation loss is at its lowest here." if epoch == best else ""
        note = note if epoch else "Before training."
        rivals = [] if population is None else list(population[1:])
        rivals = rivals[:: len(rivals) // _MOST_RIVALS + 1]
        moments.append(Moment(epoch, weights, facts, note, rivals))
    times = np.arange(1, history.epochs + 1)
    series = [Series(name, colour, times, np.array(values)) for name, colour, values in curves]
    others = "others in the population" if moments[0].rivals else ""
    return Timeline(method, unit, moments, "Loss", series, others, best)


def _before_training(curve: str, history: nn.History) -> float | None:
    """A history's curves begin after the first epoch, and it keeps their starts apart."""
    if curve == "Validation loss":
        return history.initial_val_loss
    own = curve in ("Training loss", "Loss", "Lowest so far", "Lowest loss")
    return history.initial_loss if own else None


def _described(history: nn.History) -> tuple[str, str, list[tuple[str, Colour, list[float]]]]:
    """The method's name, what it counts, and its curves."""
    if not isinstance(history, nn.SearchHistory):
        curves: list[tuple[str, Colour, list[float]]] = [("Training loss", "ink", history.loss)]
        if history.val_loss:
            curves.append(("Validation loss", "local", history.val_loss))
        return "Training", "Epoch", curves
    if history.temperature:
        curves = [("Loss", "line", history.current_loss), ("Lowest so far", "ink", history.loss)]
        return "Annealing", "Move", curves
    curves = [("Median loss", "line", history.current_loss), ("Lowest loss", "ink", history.loss)]
    return "Evolving", "Generation", curves


def of_perceptron(perceptron: nn.Perceptron, X: Array, classes: Array, most: int) -> Timeline:
    """The updates of a perceptron's last `fit`, on classes 0 and 1, in at most so many moments."""
    updates = [perceptron.start, *perceptron.updates]
    times, total = list(range(len(updates))), sum(perceptron.mistakes)
    if total > times[-1]:  # it made more updates than it kept
        updates.append(
            Update(len(perceptron.mistakes) - 1, -1, perceptron.weights, perceptron.threshold)
        )
        times.append(total)
    weights = [np.append(update.weights, update.threshold) for update in updates]
    moments = []
    for k in _spread(times, weights, most):
        update = updates[k]
        note = "" if k else "Before training."
        moment = Moment(times[k], weights[k], {"Epoch": update.epoch + 1}, note)
        if update.row >= 0:
            note = _rule(perceptron, updates[k - 1], update, X)
            moment = moment._replace(note=note, rivals=[weights[k - 1]], row=update.row)
        moments.append(moment)
    verdict = "Every row is now right." if perceptron.converged else "It did not converge."
    moments[-1] = moments[-1]._replace(note=f"{moments[-1].note}\n{verdict}".strip())
    units = [nn.MPNeuron(moment.weights[:-1], moment.weights[-1]) for moment in moments]
    wrong = np.array([np.sum(unit.predict(X) != classes) for unit in units], float)
    series = Series("Wrong rows", "ink", np.array([moment.time for moment in moments]), wrong)
    return Timeline("Training", "Update", moments, series.name, [series], "before the update")


def _rule(perceptron: nn.Perceptron, before: Update, after: Update, X: Array) -> str:
    """The learning rule, with the numbers of one update."""
    low, high = perceptron.labels
    # θ falls when the answer was too low, and rises when it was too high.
    y, guess = (high, low) if after.threshold < before.threshold else (low, high)
    step = before.threshold - after.threshold  # η (y − ŷ), since θ's input is −1
    x = X[min(after.row, len(X) - 1)]
    if not np.allclose(before.weights + step * x, after.weights, atol=1e-9 * np.abs(x).max()):
        raise ValueError(
            f"This perceptron learned from other rows: row {after.row} does not explain its "
            "update. Pass the X and y of its last fit, in the same order."
        )
    sign, opposite = ("+", "−") if step > 0 else ("−", "+")
    size = _written(abs(step))
    return (
        f"x = {_written(x)} has y = {_written(y)}, but got ŷ = {_written(guess)}.\n"
        f"w ← {_written(before.weights)} {sign} {size} x = {_written(after.weights)},  "
        f"θ ← {_written(before.threshold)} {opposite} {size} = {_written(after.threshold)}"
    )


def _written(numbers: Any) -> str:
    # Rounding hides the 1e−17 that is left of 0.1 + 0.2 − 0.3.
    entries = [format_number(x, 3) for x in np.round(np.ravel(numbers), 12)]
    return entries[0] if len(entries) == 1 else f"({', '.join(entries)})"


def _spread(
    times: Sequence[int], weights: Sequence[Array], most: int, kept: Sequence[int] = ()
) -> list[int]:
    """Which to show: the first, the last and those `kept`, then more where more happens.

    Even steps in time would rush through the few epochs in which most is learned.
    """
    if len(times) <= most:
        return list(range(len(times)))
    moves = [float(np.linalg.norm(after - before)) for before, after in pairwise(weights)]
    travelled = np.cumsum([0.0, *moves])
    progress = np.divide(times, times[-1]) + travelled / (travelled[-1] or 1)
    kept = kept[: most - 2]
    marks = np.linspace(0, progress[-1], most - len(kept))
    return sorted({*np.searchsorted(progress, marks).tolist(), *kept})
