"""Searches that need no gradient and can climb out of a local minimum: annealing and evolution."""

from __future__ import annotations

import math
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from autograd.operation import Array, Function
from nn.checks import Seed, count, generator, number
from nn.compiling import Compiler
from nn.history import Album, History, Progress, Snapshot
from nn.module import Module
from nn.objective import Objective

_TOTAL_COOLING = 1e-4  # by default the last temperature is this share of the first
_TRIAL_MOVES = 30
_TOURNAMENT = 3


@dataclass(repr=False)
class SearchHistory(History):
    """An epoch here is a move or a generation, and `loss` is the lowest found up to then."""

    current_loss: list[float] = field(default_factory=list)  # annealing's point; the median's
    temperature: list[float] = field(default_factory=list)  # annealing only


class _Search:
    """Tries vectors of weights, and remembers the best."""

    def __init__(self, objective: Objective, calls: int, compile: bool | None) -> None:
        self.objective, self.history = objective, SearchHistory(loss_name=objective.criterion.name)
        self._value = Compiler(objective, self.history, compile).of_vector(calls)
        self.start = self.best = objective.packing.join(objective.packing.read())
        self.lowest = math.inf
        self._free = objective.packing.mask(
            p for p in objective.packing.parameters if p.requires_grad
        )

    def loss_at(self, weights: Array) -> float:
        loss = self._value(weights)
        if weights is self.start:
            self.history.initial_loss = loss
        if not math.isfinite(loss):
            return math.inf
        if loss < self.lowest:
            self.lowest, self.best, self.history.best_epoch = loss, weights, self.history.epochs
        return loss

    def noise(self, rng: np.random.Generator, size: float, vectors: int) -> Array:
        """Random changes. Each vector has a scale of its own, from `size` down to a hundredth.

        Long jumps find other valleys, and short ones find a valley's floor.
        """
        scales = size * 10 ** rng.uniform(-2, 0, (vectors, 1))
        changes: Array = scales * rng.standard_normal((vectors, len(self.start))) * self._free
        return changes

    def record(self, current: float) -> None:
        self.history.loss.append(self.lowest)
        self.history.current_loss.append(current)

    @contextmanager
    def leaving_the_best(self) -> Iterator[None]:
        """However the search ends, the model gets the best weights that it met."""
        objective = self.objective
        try:
            with np.errstate(all="ignore"):
                yield
        finally:
            objective.packing.write(objective.packing.split(self.best))
        if self.lowest == math.inf:
            raise ValueError("The loss was nan or inf at every point tried. Check its domain.")
        data = objective.data.balanced()
        accuracy = objective.evaluate(objective.packing.read(), data).accuracy
        self.history.final_loss = self.lowest
        self.history.accuracy = [] if accuracy is None else [accuracy]


def anneal(
    model: Module,
    X: Any,
    y: Any,
    *,
    loss: str | Function = "mse",
    steps: int = 5000,
    step_size: float = 2.0,
    temperature: float | None = None,
    cooling: float | Callable[[int], float] | None = None,
    l2: float = 0.0,
    sample_weight: Any = None,
    snapshots: bool | int = False,
    seed: Seed = None,
    progress: bool | None = None,
    compile: bool | None = None,
) -> SearchHistory:
    """Simulated annealing. A move that raises the loss by Δ is taken with probability exp(−Δ/T).

    step_size: the standard deviation of the longest moves.
    temperature: T at the start. By default, the typical change of loss in a move from there.
    cooling: the factor on T after each move, or a function from the move's number to that
        move's share of the first T. By default T falls steadily to a ten-thousandth.
    snapshots: True, or the most to keep, records the points visited.
    """
    steps, step_size = count("steps", steps), number("step_size", step_size)
    if cooling is None:
        cooling = _TOTAL_COOLING ** (1 / steps)
    share = cooling if callable(cooling) else _geometric(number("cooling", cooling))
    rng = generator(seed)
    search = _Search(Objective(model, X, y, loss, l2, sample_weight), steps, compile)
    history, point = search.history, search.start
    album = Album(history, snapshots, len(point))
    first = None if temperature is None else number("temperature", temperature)

    with search.leaving_the_best(), Progress(progress, steps, "move") as bar:
        current = search.loss_at(point)
        if first is None:
            trials = [
                search.loss_at(point + move) for move in search.noise(rng, step_size, _TRIAL_MOVES)
            ]
            first = _typical(np.abs(np.subtract(trials, current)))
        if album.wants(0):
            album.add(Snapshot(0, point))
        for done, (move, luck) in zip(
            range(1, steps + 1), _moves(search, rng, step_size), strict=False
        ):
            T = first * share(done - 1)
            candidate = point + move
            proposed = search.loss_at(candidate)
            # Metropolis: an exponential `luck` exceeds Δ/T with probability exp(−Δ/T).
            accepted = proposed <= current + T * luck
            if proposed == current:
                # Step units make plateaus. Drifting freely there, the weights would soon be too
                # large for a move to matter, so level moves lean towards where the search began.
                drift = _squared(candidate - search.start) - _squared(point - search.start)
                accepted = drift <= 2 * step_size**2 * luck
            if accepted:
                point, current = candidate, proposed
            search.record(current)
            history.temperature.append(T)
            if album.wants(done):
                album.add(Snapshot(done, point))
            bar.update(done, search.lowest)
        album.close(Snapshot(steps, point))
    return history


def _geometric(factor: float) -> Callable[[int], float]:
    if factor > 1:
        raise ValueError(f"cooling is the factor on T, so it is 1 at most, not {factor:g}.")
    return lambda move: factor**move


def _squared(vector: Array) -> float:
    return float(vector.dot(vector))


def _typical(changes: Array) -> float:
    felt = changes[np.isfinite(changes) & (changes > 0)]
    return float(np.median(felt)) if len(felt) else 0.1  # on a plateau, as step units make


def _moves(search: _Search, rng: np.random.Generator, size: float) -> Iterator[tuple[Array, float]]:
    at_once = 4096 // len(search.start) + 1
    while True:
        luck = rng.standard_exponential(at_once).tolist()
        yield from zip(search.noise(rng, size, at_once), luck, strict=True)


def evolve(
    model: Module,
    X: Any,
    y: Any,
    *,
    loss: str | Function = "mse",
    generations: int = 100,
    population: int = 50,
    elite: int = 2,
    crossover: float = 0.7,
    mutation: float = 0.3,
    step_size: float = 2.0,
    l2: float = 0.0,
    sample_weight: Any = None,
    snapshots: bool | int = False,
    seed: Seed = None,
    progress: bool | None = None,
    compile: bool | None = None,
) -> SearchHistory:
    """A genetic algorithm on vectors of weights. It starts from the model's, and mutants of them.

    elite: how many of the best go on unchanged. The rest are children of tournament winners.
    crossover: the chance that a child mixes the weights of two parents.
    mutation: the chance that each of its weights is changed.
    step_size: the standard deviation of the largest changes.
    snapshots: True, or the most to keep, records each generation's population.
    """
    generations, size = count("generations", generations), count("population", population, least=2)
    if count("elite", elite, least=0) >= size:
        raise ValueError(f"An elite of {elite} leaves no room for children among {size}.")
    for name, chance in ("crossover", crossover), ("mutation", mutation):
        if number(name, chance) > 1:
            raise ValueError(f"{name} is a probability, so it is 1 at most, not {chance:g}.")
    step_size, rng = number("step_size", step_size), generator(seed)
    search = _Search(Objective(model, X, y, loss, l2, sample_weight), generations * size, compile)
    album = Album(search.history, snapshots, size * len(search.start))

    def ranked(survivors: Array, known: Array, children: Array) -> tuple[Array, Array]:
        losses = np.append(known, [search.loss_at(child) for child in children])
        order = np.argsort(losses, kind="stable")
        return np.vstack([survivors, children])[order], losses[order]

    with search.leaving_the_best(), Progress(progress, generations, "generation") as bar:
        mutants = search.start + search.noise(rng, step_size, size - 1)
        people, losses = ranked(search.start, np.array([search.loss_at(search.start)]), mutants)
        if album.wants(0):
            album.add(Snapshot(0, people[0], people))
        for done in range(1, generations + 1):
            children = _offspring(people, size - elite, crossover, rng)
            mutated = rng.random(children.shape) < mutation
            children += mutated * search.noise(rng, step_size, len(children))
            people, losses = ranked(people[:elite], losses[:elite], children)
            search.record(float(losses[size // 2]))
            if album.wants(done):
                album.add(Snapshot(done, people[0], people))
            bar.update(done, search.lowest)
        album.close(Snapshot(generations, people[0], people))
    return search.history


def _offspring(people: Array, children: int, crossover: float, rng: np.random.Generator) -> Array:
    """Selection and crossover. `people` is sorted, so a tournament's winner has the lowest row."""
    mothers, fathers = people[rng.integers(len(people), size=(2, children, _TOURNAMENT)).min(-1)]
    mixed = rng.random((children, 1)) < crossover
    born: Array = np.where(mixed & (rng.random(mothers.shape) < 0.5), fathers, mothers)
    return born
