"""What a model was asked to learn: the samples, and how its outputs answer them."""

from typing import Any

import numpy as np

import nn
from autograd import data_of
from autograd.operation import Array
from nn.checks import as_finite
from viz.plots.regions import Classifier, outputs_of
from viz.plots.wiring import layers_of

MOST_SAMPLES = 2000


class Task:
    """Classes or quantities, over one input or two. The model must hold its trained weights.

    `targets` has a class number, or a row of quantities, for each row of `X`. The rows that are
    `held` out for validation come last.
    """

    def __init__(self, model: nn.Module, X: Any, y: Any, validation: Any) -> None:
        self.model = model
        if validation is not None and not (isinstance(validation, tuple | list) and validation[1:]):
            raise TypeError(f"validation must be a pair (X, y), not {validation!r:.60}.")
        sets = [_checked(model, *pair[:2]) for pair in ((X, y), validation) if pair is not None]
        if len({(rows.shape[1], targets.shape[1]) for rows, targets in sets}) > 1:
            raise ValueError("The validation data must have the same columns as X and y.")
        self.X, targets = (np.concatenate(parts) for parts in zip(*sets, strict=True))
        self.held = np.arange(len(self.X)) >= len(sets[0][0])
        self.inputs = self.X.shape[1]

        names = [name for name in getattr(X, "columns", []) if isinstance(name, str)]
        usual = ["x"] if self.inputs == 1 else ["x₁", "x₂"]
        self.input_names = names if len(names) == self.inputs else usual
        self.target_name = str(getattr(y, "name", None) or "y")

        self.classifier = Classifier(model, self.X)
        self.classes: list[str] = []  # their names; none if the targets are quantities
        if _are_classes(targets, self.classifier.outputs):
            self.targets, self.classes = self.classifier.labels(targets)
            self._choose_threshold()
        elif targets.shape[1] != self.classifier.outputs:
            raise ValueError(
                f"The model has {self.classifier.outputs} output(s), but y has "
                f"{targets.shape[1]} column(s). Pass the y that it was trained on."
            )
        else:
            self.targets = as_finite("y", targets).astype(float)

    def _choose_threshold(self) -> None:
        """A linear output that was fitted to 0 and 1 themselves is no logit: it parts at 0.5."""
        classifier = self.classifier
        if (classifier.outputs, classifier.kind, self.classes) == (1, "logits", ["0", "1"]):
            outputs = outputs_of(self.model, self.X)[:, 0]
            at_half, at_zero = (np.mean((outputs > cut) == self.targets) for cut in (0.5, 0))
            if at_half >= at_zero and np.mean((outputs - self.targets) ** 2) < 0.26:
                classifier.kind, classifier.threshold = "probabilities", 0.5

    def shown(self, wanted: list[int]) -> Array:
        """The rows to draw: all, or of too many a fair share, with the `wanted` ones among them."""
        share = np.random.default_rng(0).permutation(len(self.X))[:MOST_SAMPLES]
        return np.union1d(share, np.array(wanted, int))

    def scores(self, outputs: Array) -> Array:
        """A column for each class, where the largest wins."""
        if outputs.shape[1] > 1:
            return outputs
        return np.column_stack([np.full(len(outputs), self.classifier.threshold), outputs])

    def is_wrong(self, rows: Array) -> Array:
        wrong: Array = self.classifier.scores(self.X[rows]).argmax(axis=1) != self.targets[rows]
        return wrong


def _checked(model: nn.Module, X: Any, y: Any) -> tuple[Array, Array]:
    rows, targets = as_finite("X", X).astype(float), np.asarray(data_of(y))
    rows = rows.reshape(-1, 1) if rows.ndim < 2 else rows
    if rows.ndim != 2 or not rows.size or targets.shape[:1] != (len(rows),):
        raise ValueError(
            f"X and y need a row for each sample, but their shapes are {rows.shape} and "
            f"{targets.shape}."
        )
    layers, width = layers_of(model), rows.shape[1]
    inputs = layers[0].weights.shape[1] if layers else width
    if inputs > 2:
        raise ValueError(
            f"A replay is drawn over one input or two, but there are {inputs}. Train a model on "
            "two columns, X[:, :2], or look at this run with viz.curves(history)."
        )
    if inputs != width:
        raise ValueError(f"The model takes {inputs} input(s), but X has {width} column(s).")
    return rows, targets.reshape(len(rows), -1)


def _are_classes(y: Array, outputs: int) -> bool:
    if y.dtype.kind not in "fiub":
        return True
    if y.shape[1] > 1:  # one-hot rows, or probabilities
        return bool(y.min() >= 0 and np.allclose(y.sum(axis=1), 1))
    labels = set(np.unique(y).tolist())
    return outputs > 1 or labels <= {0, 1} or labels <= {-1, 1}
