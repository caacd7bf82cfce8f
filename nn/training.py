"""`fit`: gradient descent on any model, with early stopping and a guard on divergence."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterable
from numbers import Real
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from autograd.mode import recording
from autograd.operation import Array, Function
from nn.checks import Seed, count, generator, unknown
from nn.compiling import Compiler
from nn.functional import Weights
from nn.history import Album, History, Progress, Snapshot
from nn.module import Module
from nn.objective import Batch, Objective
from nn.optimizers import SGD, Adam, Optimizer, State
from nn.steps import Step, row_orders

Callback: TypeAlias = Callable[[Any, History], object]
OptimizerLike: TypeAlias = Optimizer | Callable[..., Optimizer] | str

DEFAULT_RATE = 0.01  # for the default Adam; the class's own 0.001 is slow on small problems
BLOW_UP = 1e6  # a loss that has grown by this factor has diverged


class DivergenceError(FloatingPointError):
    """Training blew up. The model has the weights from before that."""


class Checkpoint(NamedTuple):
    """Everything that training changes, after some epochs."""

    epochs: int
    weights: Weights
    state: State


def fit(
    model: Module,
    X: Any,
    y: Any,
    *,
    loss: str | Function = "mse",
    optimizer: OptimizerLike | None = None,
    lr: float | None = None,
    epochs: int = 100,
    batch_size: int | None = 32,
    shuffle: bool = True,
    sample_weight: Any = None,
    l2: float = 0.0,
    validation: tuple[Any, ...] | float | None = None,
    patience: int | None = None,
    until: Callable[[History], bool] | None = None,
    callbacks: Callback | Iterable[Callback] = (),
    snapshots: bool | int = False,
    track_accuracy: bool = False,
    seed: Seed = None,
    progress: bool | None = None,
    compile: bool | None = None,
) -> History:
    """Train a model on the rows of X and their targets y, and leave the result in it.

    loss: a built-in one by name, or a function of a batch's predictions and targets.
    optimizer: an optimiser, which a later call can resume; or its class or name, to go with `lr`.
        The default is Adam at a rate of 0.01.
    batch_size: 1 is standard BP, and None, which takes all the rows, is accumulated BP.
    l2: adds l2 · Σ w² over the connection weights.
    validation: (X, y), or the fraction of the rows to hold out.
    patience: stop after this many epochs without a lower validation loss, and keep the best.
    until: stop once until(history) is true. It sees no model, so it costs less than a callback.
    callbacks: each is called as f(model, history) after every epoch. Returning True stops.
    snapshots: True, or the most to keep, records the weights along the way.
    track_accuracy: measure the training accuracy after every epoch, not only the last.
    progress: whether a long run shows a bar. By default it does in terminals and notebooks.
    compile: whether to run as machine code. By default it does where that is quicker and faithful.

    >>> import nn
    >>> X, y = nn.datasets.moons(seed=0)
    >>> model = nn.MLP(2, [16, 16, 1], seed=0)
    >>> fit(model, X, y, loss="binary_cross_entropy", epochs=30, seed=0).accuracy[-1]
    0.985
    """
    epochs, rng = count("epochs", epochs), generator(seed)
    if patience is not None and validation is None:
        raise ValueError("patience needs validation data: add validation=(X, y) or a fraction.")
    objective = Objective(model, X, y, loss, l2, sample_weight)
    if not objective.criterion.has_gradient:
        raise TypeError(
            "The loss function's result has no gradient. Compute it from the predictions as they "
            "are, without .data or .item(), or search without gradients: nn.anneal, nn.evolve."
        )
    stream = int(rng.integers(2**63))
    training, held_out = _split(objective, validation, rng, columns=getattr(X, "columns", None))
    rows = len(training.X)
    batch_size = rows if batch_size is None else min(count("batch_size", batch_size), rows)
    step = Step(objective, _as_optimizer(optimizer, lr, objective.packing.parameters))

    run = _Run(step, training, held_out, batch_size, snapshots)
    run.patience = None if patience is None else count("patience", patience)
    run.track_accuracy = track_accuracy and objective.criterion.classifies
    callbacks = [callbacks] if callable(callbacks) else list(callbacks)
    run.compiler = Compiler(objective, run.history, compile, step.optimizer, bool(callbacks))
    orders = row_orders(rows, stream if shuffle and batch_size < rows else None, run.now.epochs)
    with recording(), np.errstate(all="ignore"), Progress(progress, epochs, "epoch") as bar:
        try:
            run.begin()
            run.prepare(epochs, bar)
            for done in range(1, epochs + 1):
                run.epoch(next(orders))
                bar.update(done, run.history.loss[-1])
                asked_to_stop = callbacks and run.call_back(model, callbacks)
                if asked_to_stop or run.out_of_patience() or (until and until(run.history)):
                    run.history.stopped_early = done < epochs
                    break
                if callbacks and run.compiler.is_outdated():
                    run.prepare(epochs - done, bar)
            run.finish()
            run.store()
        except BaseException:  # divergence and Ctrl-C too: the model gets whole, sound weights
            run.store()
            raise
    return run.history


class _Run:
    """The state of one call of `fit`. The model itself is written to only when someone looks."""

    patience: int | None = None
    track_accuracy = False
    compiler: Compiler

    def __init__(
        self, step: Step, training: Batch, held_out: Batch | None, batch_size: int, snapshots: int
    ) -> None:
        self.step, self.objective, self.optimizer = step, step.objective, step.optimizer
        self.training, self.held_out, self.batch_size = training, held_out, batch_size
        rows = len(training.X)
        self.shares = np.diff([*range(0, rows, batch_size), rows]) / rows  # of each step's loss
        self.settings = self.optimizer.settings()
        self.history = History(loss_name=self.objective.criterion.name)
        self.album = Album(self.history, snapshots, self.objective.packing.size)
        self.first = self.now = self.best = Checkpoint(self.optimizer.epochs, *step.load())
        self.safe = self.first  # the start of the epoch with the lowest loss, tried and sound
        self.lowest_loss = self.lowest_val_loss = math.inf

    def begin(self) -> None:
        """Measure the loss that later ones are compared with."""
        start = self.objective.value(self.now.weights, self.training)
        if not math.isfinite(start):
            raise DivergenceError(
                f"The loss is {start} before step 1, so training would diverge at any learning "
                "rate. Check the initial weights, the scale of the data, and the loss's domain."
            )
        self.history.initial_loss = start
        if self.held_out is not None:
            self.history.initial_val_loss = self.objective.loss(self.now.weights, self.held_out)
        # A model that is almost perfect may wobble, so also compare with one that knows nothing.
        blank = abs(self.objective.blank_loss)
        self.limit = BLOW_UP * max(abs(start), blank if math.isfinite(blank) else 0.0, 1 / BLOW_UP)
        if self.album.wants(0):
            self.album.add(self._snapshot(self.now))

    def prepare(self, epochs: int, bar: Progress) -> None:
        """Get the functions that each of this many epochs will call."""
        compiler = self.compiler
        self.run_epoch = compiler.epoch(
            self.step, self.training, self.batch_size, epochs, bar.within
        )
        if self.track_accuracy:
            self.evaluate_training = compiler.evaluation(self.training, epochs)
        if self.held_out is not None:
            self.evaluate_held_out = compiler.evaluation(self.held_out, epochs)

    def epoch(self, order: Array) -> None:
        """Go through the rows once, and write down how it went."""
        history, before = self.history, self.now
        weights, state, losses = self.run_epoch(before.weights, before.state, self.settings, order)
        loss = float(losses.dot(self.shares))
        if not -math.inf < loss or not np.maximum.reduce(losses) <= self.limit:
            at = int(np.argmin(np.isfinite(losses) & (losses <= self.limit)))
            raise self._diverged(len(history.loss), at, losses[at])
        self.now = Checkpoint(before.epochs + 1, weights, state)
        epoch = len(history.loss)
        history.loss.append(loss)
        if loss < self.lowest_loss:
            self.lowest_loss, self.safe = loss, before
            if self.held_out is None:
                history.best_epoch = epoch
        if self.track_accuracy:
            history.accuracy.append(self.evaluate_training(weights).accuracy or 0.0)
        if self.held_out is not None:
            val_loss, val_accuracy = self.evaluate_held_out(weights)
            history.val_loss.append(val_loss)
            if val_accuracy is not None:
                history.val_accuracy.append(val_accuracy)
            if val_loss < self.lowest_val_loss:
                self.lowest_val_loss, self.best, history.best_epoch = val_loss, self.now, epoch
        if self.album.wants(epoch + 1):
            self.album.add(self._snapshot(self.now))

    def call_back(self, model: Module, callbacks: list[Callback]) -> bool:
        """Let the callbacks see the model and change it. Tell whether one asks to stop."""
        self.store()
        answers = [callback(model, self.history) for callback in callbacks]
        self.now = Checkpoint(self.now.epochs, *self.step.load())
        self.settings = self.optimizer.settings()
        return any(answer is True or answer is np.True_ for answer in answers)

    def out_of_patience(self) -> bool:
        history = self.history
        return self.patience is not None and history.epochs > history.best_epoch + self.patience

    def finish(self) -> None:
        """Choose the weights to keep, and measure them: no step has tried the last ones yet."""
        history, last = self.history, self.now
        kept = last if self.patience is None else self.best
        loss, accuracy = self.objective.evaluate(kept.weights, self.training, penalty=True)
        if not (-math.inf < loss <= self.limit and all(np.isfinite(w).all() for w in kept.weights)):
            raise self._diverged(history.epochs - 1, len(self.shares) - 1, loss)
        self.now, history.final_loss = kept, loss
        if accuracy is not None and not self.track_accuracy:
            history.accuracy.append(accuracy)
        if self.held_out is not None:
            history.final_val_loss = self.objective.loss(kept.weights, self.held_out)
        if self.album.room:
            self.album.close(self._snapshot(kept), self._snapshot(last))

    def store(self) -> None:
        """Put the current weights into the model, and the state into the optimiser."""
        self.step.store(self.now.weights, self.now.state)
        self.optimizer.epochs = self.now.epochs

    def _snapshot(self, point: Checkpoint) -> Snapshot:
        weights = self.objective.packing.join(point.weights)
        return Snapshot(point.epochs - self.first.epochs, weights)

    def _diverged(self, epoch: int, step: int, loss: float) -> DivergenceError:
        self.now = self.safe
        return DivergenceError(
            f"Training diverged at step {epoch * len(self.shares) + step + 1} (epoch {epoch + 1}), "
            f"with learning rate {self.optimizer.lr:g}: the loss reached {loss:.3g}. The model has "
            "its weights from before the divergence. Lower the rate, or scale the data to about ±1."
        )


def _as_optimizer(given: OptimizerLike | None, lr: float | None, parameters: Any) -> Optimizer:
    if isinstance(given, Optimizer):
        if lr is not None:
            raise ValueError("This optimiser has a rate already. Set optimizer.lr, not lr=.")
        optimizer = given
    else:
        if given is None or isinstance(given, str):
            kinds = {"adam": Adam, "sgd": SGD}
            name = "adam" if given is None else given.strip().lower()
            if name not in kinds:
                raise unknown("optimizer", given, kinds)
            given = kinds[name]
        lr = DEFAULT_RATE if lr is None and given is Adam else lr
        optimizer = given(parameters) if lr is None else given(parameters, lr=lr)
    if getattr(type(optimizer), "step", None) is not Optimizer.step:
        raise TypeError(
            f"fit never calls step(), so it cannot use {type(optimizer).__name__}. Derive from "
            "nn.Optimizer, and write the update as its rule(g, memory, lr) method."
        )
    return optimizer


def _split(
    objective: Objective, validation: Any, rng: np.random.Generator, columns: Any
) -> tuple[Batch, Batch | None]:
    """The rows to train on, and those to validate on."""
    data = objective.data
    if validation is None:
        return data.balanced(), None
    if isinstance(validation, tuple | list) and len(validation) in (2, 3):
        theirs = getattr(validation[0], "columns", None)
        if columns is not None and theirs is not None and list(columns) != list(theirs):
            raise ValueError(
                f"X has the columns {list(columns)}, but the validation X has {list(theirs)}."
            )
        return data.balanced(), objective.held_out(*validation).balanced()
    if not isinstance(validation, Real) or not 0 < float(validation) < 1:
        raise ValueError(
            f"validation must be (X, y) or a fraction between 0 and 1, not {validation!r:.60}."
        )
    data = data.balanced()
    rows = len(data.X)
    held = max(round(rows * float(validation)), 1)
    if held == rows:
        raise ValueError(f"validation={validation} leaves none of the {rows} row(s) to train on.")
    order = rng.permutation(rows)
    return data.take(np.sort(order[held:])).balanced(), data.take(order[:held]).balanced()
