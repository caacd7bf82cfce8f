"""What training minimises, as a pure function of the weights and a batch of data."""

from __future__ import annotations

from collections.abc import Callable
from functools import partial
from typing import Any, NamedTuple

import numpy as np

import autograd as ag
from autograd import Tensor, Value, data_of, no_grad
from autograd.mode import recording
from autograd.operation import Array, Function
from nn.batches import trial_rows
from nn.checks import as_sample_weights, as_samples, number
from nn.criterion import Criterion
from nn.functional import Weights, as_function
from nn.module import Module
from nn.weights import Packing, parameters_of


class Batch(NamedTuple):
    """Rows of data: arrays, or in a trace, Tensors."""

    X: Any
    y: Any
    sample_weight: Any = None

    def take(self, rows: Array) -> Batch:
        """These rows, in this order."""
        X, y, weights = self
        return Batch(X.take(rows, 0), y.take(rows, 0), None if weights is None else weights[rows])

    def balanced(self) -> Batch:
        """Without the rows of weight 0, and with weights that average 1."""
        if self.sample_weight is None:
            return self
        X, y, weights = self.take(
            np.flatnonzero(as_sample_weights(self.sample_weight, len(self.X)))
        )
        return Batch(X, y, weights / weights.mean())


class Evaluation(NamedTuple):
    """How well a model does on some data."""

    loss: float
    accuracy: float | None  # None unless the targets are classes


class Objective:
    """loss(model(X), y) + l2 · Σ w², over the connection weights. Making one checks the data."""

    def __init__(
        self,
        model: Module,
        X: Any,
        y: Any,
        loss: str | Function,
        l2: float = 0.0,
        sample_weight: Any = None,
    ) -> None:
        self.l2 = number("l2", l2)
        X, y = as_samples(X, y)
        self._adopt(model, X, own_code=False)
        with recording():
            outputs = self.function.outputs(
                self.packing.read(), self._inputs(X[trial_rows(len(X))])
            )
        # Built-in layers get constant weights here, so only a user's own code leaves a graph.
        self._trial_nodes = sum(node.op is not None for node in ag.graph_order(outputs))
        stages = getattr(self.function, "stages", None) or [None]
        steps = getattr(stages[-1], "activation", None) == "step"
        self.criterion = Criterion(loss, outputs, y, steps)
        if self.criterion.uses_parameters:
            self._adopt(model, X, own_code=True)
        self.row_shape = X.shape[1:]
        self.data, self.blank_loss = self._prepared(X, y, sample_weight)

        # For each array: l2 if it holds connections, None if biases, and an array if it has both.
        self.penalties: list[Any] = [None] * len(self.packing.blocks)
        if self.l2:
            biases = self.packing.mask(model.biases())
            for k, rates in enumerate(self.packing.split(self.l2 * ~biases)):
                self.penalties[k] = self.l2 if rates.all() else rates if rates.any() else None

    def _adopt(self, model: Module, X: Array, own_code: bool) -> None:
        kinds = {float if isinstance(p, Value) else p.dtype for p in parameters_of(model)}
        self.dtype = np.result_type(np.float32, *kinds)
        self._keeps_integers = model.stages() is None  # they may be indices
        self.function = as_function(model, self._inputs(X[:100]), own_code)
        self.packing: Packing = self.function.packing

    def _inputs(self, X: Array) -> Array:
        integers = self._keeps_integers and X.dtype.kind in "iu"
        return np.ascontiguousarray(X, np.intp if integers else self.dtype)

    def _prepared(self, X: Array, y: Array, sample_weight: Any) -> tuple[Batch, float]:
        with no_grad():
            blank_loss = self.criterion.blank_loss(y)
        if sample_weight is not None:
            sample_weight = as_sample_weights(sample_weight, len(X)).astype(self.dtype)
        return Batch(self._inputs(X), self.criterion.targets(y), sample_weight), blank_loss

    def nodes_for(self, rows: int) -> float:
        """About how many operations a user's own model does on a batch."""
        return self._trial_nodes * (rows / len(trial_rows(1)) if self.function.is_row_by_row else 1)

    def held_out(self, X: Any, y: Any, sample_weight: Any = None) -> Batch:
        """More data for the same problem, checked in the same way."""
        X, y = as_samples(X, y, ("the validation X", "the validation y"))
        if X.shape[1:] != self.row_shape:
            raise ValueError(
                f"X has shape {self.data.X.shape}, but the validation X has shape {X.shape}."
            )
        try:
            return self._prepared(X, y, sample_weight)[0]
        except ValueError as error:
            raise ValueError(f"In the validation data: {error}") from None

    # The pure functions. They take arrays, and in a trace they take and give nodes.

    def loss(self, weights: Weights, batch: Batch) -> Any:
        """The loss of these weights on this batch, without the penalty."""
        with no_grad():
            loss = self.function.loss(weights, batch.X, self._score(batch))
        return loss if ag.is_tracing() else float(data_of(loss))

    def value(self, weights: Weights, batch: Batch) -> Any:
        """The loss plus the penalty."""
        return self._penalised(self.loss(weights, batch), weights)

    def value_and_gradients(self, weights: Weights, batch: Batch) -> tuple[Any, Weights]:
        """The loss plus the penalty, and its gradient at each array of weights."""
        loss, gradients = self.function.loss_and_gradients(weights, batch.X, self._score(batch))
        if self.l2:  # weight decay: each connection is pulled towards 0
            gradients = [
                g if rate is None else g + 2 * rate * w
                for g, w, rate in zip(gradients, weights, self.penalties, strict=True)
            ]
        return self._penalised(loss, weights), gradients

    def _score(self, batch: Batch) -> Callable[[Tensor], Any]:
        return partial(self.criterion, y=batch.y, weights=batch.sample_weight)

    def _penalised(self, loss: Any, weights: Weights) -> Any:
        for w, rate in zip(weights, self.penalties, strict=True):
            if type(rate) is float:
                loss = loss + rate * w.ravel().dot(w.ravel())
            elif rate is not None:
                loss = loss + (rate * w * w).sum()
        return loss

    def evaluate(self, weights: Weights, batch: Batch, penalty: bool = False) -> Evaluation:
        """The loss and the accuracy, from one forward pass."""
        with no_grad():
            outputs = self.function.outputs(weights, batch.X)
            loss = float(data_of(self._score(batch)(outputs)))
        accuracy = self.criterion.accuracy(data_of(outputs), batch.y, batch.sample_weight)
        return Evaluation(float(self._penalised(loss, weights)) if penalty else loss, accuracy)

    def of_vector(self) -> Callable[[Array], float]:
        """The value on all the data, as a function of one flat vector of weights."""
        data = self.data.balanced()
        return lambda vector: float(self.value(self.packing.split(vector), data))
