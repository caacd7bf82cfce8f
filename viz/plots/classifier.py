"""A model's answers, and how they are read as classes."""

from __future__ import annotations

import warnings
from typing import Any, Literal, TypeAlias

import numpy as np

import autograd
import nn
from autograd import asarray, data_of, no_grad
from autograd.operation import Array
from nn.batches import batch_function
from nn.checks import as_finite, check_entries
from viz.plots.grid import Interval

# "levels" are outputs that approach one number for each class, as a tanh does −1 and 1.
Kind: TypeAlias = Literal["logits", "probabilities", "levels", "step"]

ALL_NAN = "The model answers nan everywhere. If it diverged, train it again at a lower rate."
_ROWS_AT_ONCE = 4096  # keeps a wide layer's activity in the cache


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
        self.levels = (-1.0, 1.0) if self.kind == "levels" else (0.0, 1.0)  # of class 0 and class 1
        self._given = None if threshold is None else float(as_finite("threshold", threshold))

    @property
    def threshold(self) -> float:
        """The output above which the answer is class 1."""
        usual = 0.0 if self.kind == "logits" else sum(self.levels) / 2
        return usual if self._given is None else self._given

    def adapt_to(self, X: Array, labels: Array, levels: Interval) -> bool:
        """Notice an output that was fitted to the labels' own numbers, as `fit` does by default.

        It is then no logit, and the classes part halfway between those numbers. The sign of it is
        that the output as it stands is closer to the labels than its probability is.
        """
        if self.outputs > 1 or self.kind not in ("logits", "levels"):
            return False
        outputs, (low, high) = outputs_of(self.model, X), levels
        readings = (
            (outputs[:, 0] - low) / (high - low),
            self.probabilities(self.scores(outputs))[:, 1],
        )
        with np.errstate(all="ignore"):
            as_it_stands, as_probability = (np.mean((each - labels) ** 2) for each in readings)
        if is_fitted := bool(as_it_stands <= as_probability):
            self.kind, self.levels = "levels", levels
        return is_fitted

    def scores(self, outputs: Array) -> Array:
        """A column for each class, where the largest wins. One output vies with the threshold."""
        if self.outputs > 1:
            return outputs
        return np.column_stack([np.full(len(outputs), self.threshold), outputs])

    def answers(self, X: Array) -> Array:
        """The class that the model gives to each row."""
        return np.asarray(self.scores(outputs_of(self.model, X)).argmax(axis=1))

    def probabilities(self, scores: Array) -> Array:
        """Rows that add up to 1. Logits go through a softmax, which for two is the sigmoid."""
        with np.errstate(all="ignore"):
            if self.kind == "logits":
                scores = scores * [0, 1] if self.outputs == 1 else scores  # not the threshold
                return np.asarray(autograd.softmax(scores))
            low, high = self.levels
            p = np.clip((scores - low) / (high - low), 0, 1)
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
        distinct, places = np.unique(y, return_inverse=True)
        present = distinct.tolist()
        candidates = [getattr(self.model, "classes_", []), range(self.classes), (-1, 1), present]
        for names in map(list, candidates):
            if len(names) == self.classes and set(present) <= set(names):
                return np.array(list(map(names.index, present)))[places], list(map(_name, names))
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
            return "step" if last == "step" else "levels"
        run = model if stages else batch_function(model, X)
    else:
        run = getattr(model, "predict", model)
    with no_grad(), np.errstate(all="ignore"):
        outputs = run(X)  # a sigmoid's or a softmax's result carries its logits
    if getattr(outputs, "dtype", None) == np.dtype(bool):
        return "step"
    return "probabilities" if getattr(outputs, "logits", None) else "logits"
