"""The inside of an epoch: one training step as a pure function, and the loop over batches."""

from __future__ import annotations

from collections.abc import Callable, Iterator, Sequence
from itertools import count, repeat
from operator import is_
from typing import Any, TypeAlias

import numpy as np

from autograd import where
from autograd.operation import Array
from nn.functional import Weights
from nn.objective import Batch, Objective
from nn.optimizers import Optimizer, State
from nn.weights import Packing

# (weights, state, settings, order of rows) → (weights, state, each step's loss). The arrays that
# it is given stay as they are, and so do those that it has returned.
Epoch: TypeAlias = Callable[[Weights, State, Sequence[float], Array], tuple[Weights, State, Array]]

Report: TypeAlias = Callable[[int, int], None]  # told that this many of an epoch's steps are done

_ROWS_SHUFFLED_AT_ONCE = 8192
_STRETCH = 3**50  # random numbers. Streams that are a large power of two apart are correlated.


class Step:
    """step(weights, state, settings, batch) → (weights, state, loss), on arrays or in a trace."""

    def __init__(self, objective: Objective, optimizer: Optimizer) -> None:
        self.objective, self.optimizer = objective, optimizer
        packing = objective.packing
        chosen = set(optimizer.parameters)
        if strangers := len(chosen - set(packing.parameters)):
            raise ValueError(
                f"{strangers} of the optimiser's {len(chosen)} parameters are not this model's. "
                "Make the optimiser from model.parameters()."
            )
        # The same blocks, with the weights numbered as the optimiser numbers them, frozen last.
        frozen = [p for p in packing.parameters if p not in chosen]
        order = [*optimizer.parameters, *frozen]
        same = all(map(is_, order, packing.parameters))
        self._numbering = packing if same else Packing(order, packing.blocks)
        self._trained = int(packing.mask(chosen).sum()) if frozen else packing.size
        self._trainable: set[Any] | None = None
        self._find_free_weights()

    def _find_free_weights(self) -> None:
        """For each array, the entries that may move, or None if all may."""
        packing = self.objective.packing
        trainable = {p for p in self.optimizer.parameters if p.requires_grad}
        if trainable != self._trainable:
            free = packing.split(packing.mask(trainable))
            self._free = [None if part.all() else part > 0 for part in free]
            self._trainable = trainable

    def __call__(
        self, weights: Weights, state: State, settings: Sequence[Any], batch: Batch
    ) -> tuple[Weights, State, Any]:
        loss, gradients = self.objective.value_and_gradients(weights, batch)
        changes, state = self.optimizer.changes(gradients, state, settings)
        moved = [
            w + change if free is None else where(free, w + change, w)
            for w, change, free in zip(weights, changes, self._free, strict=True)
        ]
        return moved, state, loss

    def load(self) -> tuple[Weights, State]:
        """The model's weights and the optimiser's state, as a step takes them."""
        self._find_free_weights()  # a callback may have frozen some
        memory = np.zeros((self.optimizer.slots, self._numbering.size))
        memory[:, : self._trained] = self.optimizer.memory
        state = State(self.optimizer.steps, self._numbering.split_rows(memory))
        return self._numbering.read(), state

    def store(self, weights: Weights, state: State) -> None:
        """Put what a step gave into the model and the optimiser."""
        self._numbering.write(weights)
        memory = [self._numbering.join(slot) for slot in zip(*state.memory, strict=True)]
        shape = (len(memory), self._numbering.size)
        self.optimizer.memory = np.reshape(memory, shape)[:, : self._trained]
        self.optimizer.steps = int(state.steps)


def eager_epoch(step: Step, data: Batch, batch_size: int, report: Report) -> Epoch:
    """Run the rows in the given order, a batch at a time. A last, shorter batch counts."""

    def epoch(
        weights: Weights, state: State, settings: Sequence[float], order: Array
    ) -> tuple[Weights, State, Array]:
        losses = []
        starts = range(0, len(order), batch_size)
        for done, start in enumerate(starts):
            report(done, len(starts))
            batch = data.take(order[start : start + batch_size])
            weights, state, loss = step(weights, state, settings, batch)
            losses.append(loss)
        return weights, state, np.array(losses, float)

    return epoch


def row_orders(rows: int, seed: int | None, epochs_done: int) -> Iterator[Array]:
    """The order of the rows in each epoch to come: shuffled if there is a seed.

    Each group of epochs has its own stretch of the random stream. So a run that is resumed can skip
    the epochs that are done, and sees the orders that an unbroken one would have seen.
    """
    numbers = np.arange(rows)
    if seed is None:
        yield from repeat(numbers)
    epochs_at_once = _ROWS_SHUFFLED_AT_ONCE // rows + 1
    first, done = divmod(epochs_done, epochs_at_once)
    stream = np.random.PCG64(seed)
    start, rng = stream.state, np.random.Generator(stream)
    for group in count(first):
        stream.state = start
        stream.advance(group * _STRETCH)
        orders = np.tile(numbers, (epochs_at_once, 1))
        yield from rng.permuted(orders, axis=1, out=orders)[done:]
        done = 0
