"""A loss, fitted to one problem: how it takes targets and sample weights, and what is right."""

from __future__ import annotations

import inspect
from typing import Any

import numpy as np

from autograd import Node, Tensor, asarray, data_of, graph_order, mean, stack
from autograd.mode import recording
from autograd.operation import Array, Function
from autograd.tensor import constant_tensor
from nn.batches import trial_rows
from nn.losses import LOSSES, as_loss, binary_cross_entropy, cross_entropy, hinge


class Criterion:
    """Turns a batch's outputs and targets into one number."""

    def __init__(self, loss: str | Function, outputs: Tensor, y: Array, steps: bool) -> None:
        """`outputs` are the model's for a few rows, and `steps` says that they are only 0 or 1."""
        self.loss = as_loss(loss)
        self.kind = getattr(self.loss, "func", self.loss)  # see through functools.partial
        self.built_in = self.kind in LOSSES.values()
        self.name = self.loss.__name__ if self.loss in LOSSES.values() else None
        self.row_shape, self.dtype = outputs.shape[1:], outputs.dtype
        self.takes_weights = self.built_in or "sample_weight" in _arguments(self.loss)
        self.uses_parameters = False  # as a user's loss does that adds a penalty of its own
        self.has_gradient = True  # a count of errors has none, which only `fit` minds
        self.target_shape = y.shape[1:]
        if not self.built_in:
            self._try_out(y)

        squash = outputs.logits.squash if outputs.logits else None
        zeros_and_ones = y[0].size == outputs[0].size and np.all((y == 0) | (y == 1))
        told = getattr(self.loss, "keywords", {}).get("from_logits", True)
        self.cut = 0.5 if squash or not told else 0.0
        self.picks_one = self.kind is cross_entropy or squash == "softmax"
        self.classifies = self.kind in (cross_entropy, binary_cross_entropy, hinge)
        if not self.classifies and zeros_and_ones and (squash or steps):
            self.classifies, self.cut = True, 0.5
            # The textbook's network has a sigmoid for each class, and answers with the largest.
            one_hot = y.ndim == 2 and y.shape[1] > 1 and bool(np.all(y.sum(axis=1) == 1))
            self.picks_one = one_hot and not steps

    def _try_out(self, y: Array) -> None:
        """Learn how a user's loss behaves, on a few rows."""
        y = y[trial_rows(len(y), *self.row_shape, *y.shape[1:])]
        blank = np.full((len(y), *self.row_shape), 0.5, self.dtype)
        with recording():
            alone = _checked(self.loss(constant_tensor(blank), self.targets(y)), len(y))
            tracked = asarray(self.loss(Tensor(blank), self.targets(y)))
            self.uses_parameters = getattr(alone, "requires_grad", False)
            self.has_gradient = getattr(tracked, "requires_grad", False)
            # (n, 1) − (n,) would compare every row with every other. Avoid that if we can.
            if self.row_shape != self.target_shape and blank.size == y.size == len(y):
                aligned = self.targets(y).reshape(blank.shape)
                if self._pairs_rows(blank, self.targets(y)) and not self._pairs_rows(
                    blank, aligned
                ):
                    self.target_shape = self.row_shape

    def _pairs_rows(self, outputs: Array, y: Array) -> bool:
        result = asarray(self.loss(Tensor(outputs), y))
        nodes = graph_order(result) if isinstance(result, Node) else []
        return any(node.shape == (len(y), len(y)) for node in nodes)

    def targets(self, y: Array) -> Array:
        """Targets in the type and the shape that make a training step simplest."""
        if self.kind is cross_entropy and y.size == len(y):
            return y.ravel().astype(np.intp)
        if not self.built_in:
            y = y.reshape(len(y), *self.target_shape)
            return y.astype(self.dtype if y.dtype.kind == "f" else np.intp)
        return y.astype(self.dtype).reshape(len(y), *self.row_shape)

    def blank_loss(self, y: Array) -> float:
        """The loss of answering 0 to every row. Computing it checks each target."""
        blank = constant_tensor(np.zeros((len(y), *self.row_shape), self.dtype))
        return float(data_of(self(blank, y if self.built_in else self.targets(y), None)))

    def __call__(self, outputs: Tensor, y: Any, weights: Any) -> Any:
        """The mean over rows of weight · loss.

        The weights average 1 over the whole data, not over each batch: otherwise they would
        cancel in a batch of one.
        """
        if weights is not None and self.takes_weights:
            return self.loss(outputs, y, sample_weight=weights) * weights.mean()
        loss = self.loss(outputs, y)
        if self.built_in:
            return loss
        loss, rows = _checked(loss, len(y)), len(y)
        if weights is None:
            return mean(loss) if loss.shape else loss
        if loss.shape[:1] != (rows,):
            each = [self.loss(outputs[k : k + 1], y[k : k + 1]) for k in range(rows)]
            loss = stack(each)
        return mean(loss.reshape(rows, -1) * weights[:, None])

    def accuracy(self, outputs: Array, y: Array, weights: Array | None) -> float | None:
        """The share of right answers, if the problem is one of classes."""
        if not self.classifies:
            return None
        if self.picks_one and outputs.ndim == 2:
            right = outputs.argmax(axis=1) == (y if y.ndim == 1 else y.argmax(axis=1))
        else:
            right = ((outputs > self.cut) == (y.reshape(outputs.shape) > 0.5)).reshape(len(y), -1)
            right = right.all(axis=1)
        return float(right.mean() if weights is None else np.average(right, weights=weights))


def _arguments(function: Function) -> Any:
    return () if isinstance(function, np.ufunc) else inspect.signature(function).parameters


def _checked(loss: Any, rows: int) -> Any:
    if loss is None:
        raise TypeError("The loss function returned None. It must return the loss.")
    loss = asarray(loss)
    if np.size(data_of(loss)) != 1 and loss.shape[0] != rows:
        raise ValueError(
            f"The loss function must return one number, or one for each of the {rows} rows, but "
            f"the shape is {loss.shape}."
        )
    return loss
