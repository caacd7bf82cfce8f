"""The two estimators: how each turns y into targets, and a network's outputs into answers."""

from __future__ import annotations

from typing import Any, Self

import numpy as np
from sklearn.base import ClassifierMixin, MultiOutputMixin, RegressorMixin
from sklearn.utils.multiclass import check_classification_targets, type_of_target, unique_labels
from sklearn.utils.validation import check_array, column_or_1d

from autograd import log_softmax
from autograd.operation import Array, Function
from nn.estimators.base import BaseMLP
from nn.losses import binary_cross_entropy


class MLPClassifier(ClassifierMixin, BaseMLP):  # type: ignore[misc]
    """A multilayer perceptron for any labels. `model_` is the network, and it gives logits.

    >>> X, y = [[0, 0], [0, 1], [1, 0], [1, 1]], ["same", "differ", "differ", "same"]
    >>> MLPClassifier(learning_rate_init=0.05, random_state=0).fit(X, y).predict([[1, 0]]).item()
    'differ'
    """

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None, classes: Any = None) -> Self:
        """Train for one more epoch, on these rows. The first call needs all the `classes`."""
        if classes is None and not hasattr(self, "model_"):
            raise ValueError("The first call of partial_fit needs classes=, with every label.")
        return self._one_epoch(X, y, sample_weight, classes)

    def _targets(self, y: Any, afresh: bool, classes: Any) -> tuple[Array, int]:
        check_classification_targets(y)
        multilabel = type_of_target(y) == "multilabel-indicator"
        y = y if multilabel else column_or_1d(y, warn=True)
        found = unique_labels(y)
        known = found if classes is None else unique_labels(classes)
        if afresh:
            if len(known) < 2:
                raise ValueError(f"y has only one class, {known.tolist()}. It needs two or more.")
            self.classes_, self._multilabel = known, multilabel
        fits = multilabel == self._multilabel and set(found) <= set(self.classes_)
        if not fits or (classes is not None and not np.array_equal(known, self.classes_)):
            raise ValueError(
                f"The model is for the classes {self.classes_.tolist()}, but got "
                f"{(known if fits else found).tolist()}."
            )
        size = len(self.classes_)
        if multilabel:
            return y > 0, size
        return np.searchsorted(self.classes_, y), 1 if size == 2 else size

    def _loss(self) -> str | Function:
        if self._multilabel:
            return _sum_over_labels
        return "binary_cross_entropy" if self.n_outputs_ == 1 else "cross_entropy"

    def _strata(self, targets: Array) -> Array | None:
        return None if self._multilabel else targets

    def predict(self, X: Any) -> Array:
        """The most probable label of each row. With several labels a row, a matrix of 0 and 1."""
        logits = self._outputs(X)
        if self._multilabel:
            return (logits > 0).astype(int)
        return np.asarray(self.classes_[_for_each_class(logits).argmax(axis=1)])

    def decision_function(self, X: Any) -> Array:
        """The logits. Two classes have one for each row, which is positive for the second."""
        logits = self._outputs(X)
        return logits[:, 0] if self.n_outputs_ == 1 else logits

    def predict_log_proba(self, X: Any) -> Array:
        """The logarithms of the probabilities, exact even where those round to 0."""
        logits = self._outputs(X)
        if self._multilabel:
            return np.asarray(-np.logaddexp(0, -logits))
        return np.asarray(log_softmax(_for_each_class(logits)))

    def predict_proba(self, X: Any) -> Array:
        """For each row, the probability of each of `classes_`."""
        return np.asarray(np.exp(self.predict_log_proba(X)))

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_label = True
        return tags


def _for_each_class(logits: Array) -> Array:
    """Two classes have one output, since σ(a) is the softmax of 0 and a."""
    return logits if logits.shape[1] > 1 else np.hstack([np.zeros_like(logits), logits])


def _sum_over_labels(logits: Any, y: Any, sample_weight: Any = None) -> Any:
    return binary_cross_entropy(logits, y, sample_weight=sample_weight) * logits.shape[1]


class MLPRegressor(MultiOutputMixin, RegressorMixin, BaseMLP):  # type: ignore[misc]
    """A multilayer perceptron that minimises the squared error. `model_` is the network."""

    def partial_fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train for one more epoch, on these rows."""
        return self._one_epoch(X, y, sample_weight)

    def _targets(self, y: Any, afresh: bool, classes: Any) -> tuple[Array, int]:
        targets = check_array(y, ensure_2d=False, dtype=float, input_name="y").reshape(len(y), -1)
        return targets, targets.shape[1]

    def _loss(self) -> str | Function:
        return "squared_error"

    def predict(self, X: Any) -> Array:
        """A number for each row, or a row of them if y had several columns."""
        outputs = self._outputs(X)
        return outputs[:, 0] if self.n_outputs_ == 1 else outputs
