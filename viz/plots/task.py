"""What a model was asked to learn: the samples, and how its outputs answer them.

The boundary and the replay both read their data here, so they agree on what a class is.
"""

from typing import Any

import numpy as np

from autograd import data_of
from autograd.operation import Array
from nn.checks import as_finite
from viz.plots.classifier import Classifier
from viz.plots.wiring import layers_of

MOST_RINGS = 60  # round wrong samples. More would hide the picture.
MOST_KEYS = 12  # classes in a legend


class Task:
    """Classes or quantities, over one input or two. The model must hold its trained weights.

    `targets` has a class number, or a row of quantities, for each row of `X`; without y, it is
    empty. The rows that are `held` out for validation come last.
    """

    def __init__(
        self, model: Any, X: Any, y: Any, validation: Any = None, threshold: float | None = None
    ) -> None:
        if validation is not None and not (isinstance(validation, tuple | list) and validation[1:]):
            raise TypeError(f"validation must be a pair (X, y), not {validation!r:.60}.")
        sets = [_checked(model, *pair[:2]) for pair in ((X, y), validation) if pair is not None]
        if len({(rows.shape[1], targets.shape[1]) for rows, targets in sets}) > 1:
            raise ValueError("The validation data must have the same columns as X and y.")
        self.X, self.targets = (np.concatenate(parts) for parts in zip(*sets, strict=True))
        self.held = np.arange(len(self.X)) >= len(sets[0][0])
        self.model, self.inputs = model, self.X.shape[1]

        names = [name for name in getattr(X, "columns", []) if isinstance(name, str)]
        usual = ["x"] if self.inputs == 1 else ["x₁", "x₂"]
        self.input_names = names if len(names) == self.inputs else usual
        self._target_name = str(getattr(y, "name", None) or "y")

        self._y = self.targets
        self.classifier = Classifier(model, self.X, threshold)
        self.classes: list[str] = []  # their names; none if the targets are quantities
        self.fits_labels = False  # whether the output was fitted to the labels' own numbers
        if y is not None:
            self._read_targets()
        elif self.inputs == 2:
            _, self.classes = self.classifier.labels(range(self.classifier.classes))

    @property
    def class_names(self) -> list[str]:
        """The names as a legend has them: "class 1", but "dog"."""
        are_numbers = all(name.lstrip("−").isdigit() for name in self.classes)
        return ["class " * are_numbers + name for name in self.classes]

    @property
    def height_name(self) -> str:
        """What the curve over one input shows."""
        if not self.classes:
            return self._target_name
        return f"p({self.class_names[1] if len(self.classes) == 2 else 'class'})"

    @property
    def numbers(self) -> Array:
        """The targets as a loss takes them: as they were given, but with names numbered."""
        return self._y if self._y.dtype.kind in "fiub" else self.targets

    def is_wrong(self, rows: Array | slice = slice(None)) -> Array:
        return np.asarray(self.classifier.answers(self.X[rows]) != self.targets[rows])

    def _read_targets(self) -> None:
        y, classifier = self.targets, self.classifier
        if self._are_classes(y):
            labels, names = classifier.labels(y)
            are_numbers = y.dtype.kind in "fiu" and y.shape[1] == 1 and y.min() < y.max()
            levels = (float(y.min()), float(y.max())) if are_numbers else (0.0, 1.0)
            self.fits_labels = classifier.adapt_to(self.X, labels, levels)
            # A curve that was fitted to a square wave is a curve all the same.
            if not (self.inputs == 1 and self.fits_labels and are_numbers):
                self.targets, self.classes = labels, names
                return
        if y.shape[1] != classifier.outputs:
            raise ValueError(
                f"The model has {classifier.outputs} output(s), but y has {y.shape[1]} column(s). "
                "Pass the y that it was trained on."
            )
        self.targets = as_finite("y", y).astype(float)

    def _are_classes(self, y: Array) -> bool:
        if y.dtype.kind not in "fiub":
            return True
        if y.shape[1] > 1:  # one-hot rows, or probabilities
            return bool(y.min() >= 0 and np.allclose(y.sum(axis=1), 1))
        labels = set(np.unique(y).tolist())
        if self.classifier.outputs > 1 or labels <= {0, 1} or labels <= {-1, 1}:
            return True
        is_squashed = self.classifier.kind in ("probabilities", "step")
        are_whole = all(label % 1 == 0 for label in labels)
        return are_whole and (is_squashed or (len(labels) == 2 and self.inputs == 2))


def _checked(model: Any, X: Any, y: Any) -> tuple[Array, Array]:
    """X and y, each with a row for each sample. Without y, there are no rows of it."""
    rows = as_finite("X", X).astype(float)
    rows = rows.reshape(-1, 1) if rows.ndim < 2 else rows
    if rows.ndim != 2 or not rows.size:
        raise ValueError(f"X needs a row for each sample, but its shape is {rows.shape}.")
    layers, width = layers_of(model), rows.shape[1]
    inputs = layers[0].weights.shape[1] if layers else width
    if inputs > 2:
        raise ValueError(
            f"This picture is drawn over one or two inputs, but there are {inputs}. Train on "
            "two columns, X[:, :2]. For a boundary, you can also hold the others fixed: "
            "viz.boundary(lambda P: model(np.column_stack([P, np.zeros((len(P), "
            f"{inputs - 2}))])), X[:, :2], y)."
        )
    if inputs != width:
        raise ValueError(f"The model takes {inputs} input(s), but X has {width} column(s).")
    if y is None:
        return rows, np.empty((0, 1))
    targets = np.asarray(data_of(y))
    if targets.shape[:1] != (len(rows),):
        raise ValueError(
            f"X has {len(rows)} rows, but y has shape {targets.shape}. Both need a row for each "
            "sample."
        )
    return rows, targets.reshape(len(rows), -1)
