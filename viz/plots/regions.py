"""The numbers behind a picture of decision regions: a grid, a model's answers, and the labels."""

from __future__ import annotations

import warnings
from typing import Any, Literal, NamedTuple, TypeAlias

import numpy as np

import autograd
import nn
from autograd import asarray, data_of, no_grad
from autograd.operation import Array
from nn.batches import batch_function
from nn.checks import as_finite, check_entries

Interval: TypeAlias = tuple[float, float]
Kind: TypeAlias = Literal["logits", "probabilities", "tanh", "step"]

ALL_NAN = "The model answers nan everywhere. If it diverged, train it again at a lower rate."
_MARGIN = 0.12
_ROWS_AT_ONCE = 4096  # keeps a wide layer's activity in the cache


class Grid(NamedTuple):
    """Evenly spaced points over a rectangle of the plane."""

    xs: Array
    ys: Array

    @classmethod
    def around(cls, X: Array, resolution: int = 300) -> Grid:
        """A grid with a margin round the rows of X, and not much narrower than it is tall."""
        margin = _MARGIN if len(X) > 8 else 0.4  # a gate's line runs through its corners
        (left, right), (bottom, top) = padded(X[:, 0], margin), padded(X[:, 1], margin)
        width, height = right - left, top - bottom
        if comparable(width, height):
            wider, taller = max(height - width, 0) / 2, max(0.66 * width - height, 0) / 2
            left, right, bottom, top = left - wider, right + wider, bottom - taller, top + taller
        return cls.over((left, right), (bottom, top), resolution)

    @classmethod
    def over(cls, across: Interval, up: Interval, resolution: int) -> Grid:
        return cls(np.linspace(*across, resolution), np.linspace(*up, resolution))

    @property
    def points(self) -> Array:
        """A row (x₁, x₂) for each point: left to right, then bottom to top."""
        return np.stack(np.meshgrid(self.xs, self.ys), axis=-1).reshape(-1, 2)

    @property
    def extent(self) -> tuple[float, float, float, float]:
        """Left, right, bottom and top."""
        return float(self.xs[0]), float(self.xs[-1]), float(self.ys[0]), float(self.ys[-1])

    def image(self, values: Array) -> Array:
        """An entry or a row for each point, arranged as [y, x]."""
        return values.reshape(len(self.ys), len(self.xs), *values.shape[1:])


def padded(numbers: Array, margin: float = _MARGIN) -> Interval:
    """The range of the numbers, with a margin at each end."""
    low, high = float(numbers.min()), float(numbers.max())
    room = margin * (high - low) or 1.0
    return low - room, high + room


def intervals(limits: Any, axes: int) -> list[Interval]:
    """A user's (low, high) pair for each axis. One pair serves for all."""
    ends = np.atleast_2d(as_finite("limits", limits)).astype(float)
    if ends.shape not in ((1, 2), (axes, 2)) or (ends[:, 0] >= ends[:, 1]).any():
        each = ", or one for each axis" * (axes > 1)
        raise ValueError(f"limits must be a (low, high) pair{each}, not {limits!r:.60}.")
    return [(low, high) for low, high in np.broadcast_to(ends, (axes, 2)).tolist()]


def comparable(width: float, height: float) -> bool:
    """Whether two axes are alike enough in size to share one scale."""
    return 1 / 4 <= width / height <= 4


def outputs_of(model: Any, X: Array) -> Array:
    """A model's outputs, an estimator's probabilities or a function's results, as (n, outputs)."""
    run = getattr(model, "predict_proba", None) or getattr(model, "predict", model)
    if not callable(run) or isinstance(model, type):
        raise TypeError(f"Expected a model, such as nn.MLP(2, [4, 1]), but got {model!r:.60}.")
    parts = []
    with no_grad(), np.errstate(all="ignore"), warnings.catch_warnings():
        # scikit-learn misses a data frame's column names, which a grid does not have.
        warnings.filterwarnings("ignore", "X does not have valid feature names")
        for rows in np.array_split(X, -(-len(X) // _ROWS_AT_ONCE)):
            part = np.asarray(data_of(asarray(run(rows))), float)
            if part.shape[:1] != (len(rows),):
                raise ValueError(
                    f"The model must give an output for each of {len(rows)} rows, but the shape "
                    f"is {part.shape}. A function gets all the points at once: use X[:, 0]."
                )
            parts.append(part.reshape(len(rows), -1))
    return np.concatenate(parts)


class Classifier:
    """Reads a model's outputs as classes. X is some rows that it accepts.

    With one output, class 1 is above `threshold`. With several, the largest wins.
    """

    def __init__(self, model: Any, X: Array, threshold: float | None = None) -> None:
        self.model = model
        self.outputs = outputs_of(model, X[:1]).shape[1]
        self.classes = max(self.outputs, 2)
        self.kind = _kind(model, X[:8])
        if threshold is not None and self.outputs > 1:
            raise ValueError(
                f"threshold is for a model with one output. This has {self.outputs}, and the "
                "largest wins."
            )
        self._may_adapt = threshold is None and (self.outputs, self.kind) == (1, "logits")
        usual = 0.5 if self.kind in ("probabilities", "step") else 0.0
        self.threshold = usual if threshold is None else float(as_finite("threshold", threshold))

    def adapt_to(self, X: Array, labels: Array) -> bool:
        """Notice a linear output that is no logit, but was fitted to the labels 0 and 1 themselves.

        `fit` does that with its default loss. The classes then part at 0.5.
        """
        if not self._may_adapt:
            return False
        outputs = outputs_of(self.model, X)[:, 0]
        is_close = np.mean((outputs.clip(-9, 9) - labels) ** 2) < 0.75 * np.var(labels)
        if is_close and np.mean((outputs > 0.5) == labels) > np.mean((outputs > 0) == labels):
            self.kind, self.threshold = "probabilities", 0.5
        return self.kind == "probabilities"

    def scores(self, X: Array) -> Array:
        """A column for each class, where the largest wins. One output vies with the threshold."""
        outputs = outputs_of(self.model, X)
        if self.outputs > 1:
            return outputs
        return np.column_stack([np.full(len(X), self.threshold), outputs])

    def probabilities(self, scores: Array) -> Array:
        """Rows that add up to 1. Logits go through a softmax, which for two is the sigmoid."""
        with np.errstate(all="ignore"):
            if self.kind == "logits":
                scores = scores * [0, 1] if self.outputs == 1 else scores  # not the threshold
                return np.asarray(autograd.softmax(scores))
            p = np.clip((scores + 1) / 2 if self.kind == "tanh" else scores, 0, 1)
            if self.outputs == 1:
                return np.column_stack([1 - p[:, 1], p[:, 1]])
            shares: Array = p / p.sum(axis=1, keepdims=True)
            return shares

    @property
    def cut(self) -> float:
        """The probability of class 1 at which two classes part."""
        at_threshold = self.probabilities(np.full((1, 2), self.threshold))[0, 1]
        return float(at_threshold) if self.outputs == 1 else 0.5

    def leanings(self, scores: Array) -> Array:
        """The probabilities, stretched so that they tie where the classes part."""
        p = self.probabilities(scores)
        if self.outputs > 1:
            return p
        leaning = np.interp(p[:, 1], [0, self.cut, 1], [0, 0.5, 1])
        return np.column_stack([1 - leaning, leaning])

    def labels(self, y: Any) -> tuple[Array, list[str]]:
        """Each row's class as a number from 0, and each class's name."""
        y = np.asarray(data_of(y))
        if y.ndim == 2 and y.shape[1] > 1:
            if y.shape[1] != self.classes:
                raise ValueError(f"y has {y.shape[1]} columns, for {self.classes} classes.")
            y = as_finite("y", y).argmax(axis=1)
        y = y.ravel()
        check_entries("y", y, np.array([_is_present(each) for each in y.tolist()]), "needs a label")
        present = np.unique(y).tolist()
        candidates = [getattr(self.model, "classes_", []), range(self.classes), (-1, 1), present]
        for names in map(list, candidates):
            if len(names) == self.classes and set(present) <= set(names):
                number = {name: k for k, name in enumerate(names)}
                return np.array([number[each] for each in y.tolist()]), list(map(_name, names))
        raise ValueError(
            f"The model has {self.outputs} output(s), for {self.classes} classes, but y has "
            f"{len(present)} label(s): {', '.join(map(_name, present[:6]))}"
            f"{', …' * (len(present) > 6)}. Give it one output for each class, and number the "
            "classes from 0."
        )


def _is_present(label: Any) -> bool:
    return label is not None and str(label) not in ("nan", "<NA>")


def _name(label: Any) -> str:
    return autograd.format_number(label, 6) if isinstance(label, int | float) else str(label)


def _kind(model: Any, X: Array) -> Kind:
    if hasattr(model, "predict_proba"):
        return "probabilities"
    if isinstance(model, nn.MPNeuron | nn.Circuit):
        return "step"
    if isinstance(model, nn.Module):
        stages = model.stages()
        last = getattr(stages[-1], "activation", None) if stages else None
        if last in ("step", "tanh"):
            return "step" if last == "step" else "tanh"
        run = model if stages else batch_function(model, X)
    else:
        run = getattr(model, "predict", model)
    with no_grad(), np.errstate(all="ignore"):
        outputs = run(X)  # a sigmoid's or a softmax's result carries its logits
    if getattr(outputs, "dtype", None) == np.dtype(bool):
        return "step"
    return "probabilities" if getattr(outputs, "logits", None) else "logits"
