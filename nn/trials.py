"""Many runs, keeping the best: `restarts` varies the initial weights, and `sweep` the settings.

Everything random is decided before the runs are handed out, so the number of workers is of no
consequence to the result.
"""

from __future__ import annotations

import copy
import inspect
import itertools
import math
import random
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np

from autograd.operation import Array
from nn.checks import Seed, count, generator, number
from nn.history import History, Progress
from nn.module import Affine, Module
from nn.optimizers import Optimizer
from nn.training import DivergenceError, fit
from nn.weights import Packing, get_weights, parameters_of, set_weights

Method: TypeAlias = Callable[..., History]


class _Job(NamedTuple):
    method: Method
    model: Module
    start: Array
    options: dict[str, Any]


class _Outcome(NamedTuple):
    history: History
    weights: Array
    failure: str | None = None


@dataclass(repr=False)
class RestartHistory(History):
    """The history of the best run, with those of all. One that diverged has an empty history."""

    runs: list[History] = field(default_factory=list)
    best_run: int = 0


def restarts(
    model: Module,
    X: Any,
    y: Any,
    *,
    runs: int = 10,
    spread: float | None = None,
    method: Method = fit,
    n_jobs: int | None = None,
    seed: Seed = None,
    progress: bool | None = None,
    **options: Any,
) -> RestartHistory:
    """Train from several initial weights, the model's own first, and leave the best in the model.

    spread: the standard deviation of the new weights. By default, each layer draws its own.
    method: `fit`, `anneal` or `evolve`. It gets the other options, such as `loss`.
    n_jobs: how many processes, as in joblib.
    """
    runs, rng = count("runs", runs), generator(seed)
    spread = None if spread is None else number("spread", spread)
    options = {**options, "seed": int(rng.integers(2**63))}  # so all hold out the same rows
    kept = get_weights(model)
    try:
        starts = [kept, *[_new_start(model, kept, spread, rng) for _ in range(runs - 1)]]
        jobs = [_Job(method, model, start, options) for start in starts]
        outcomes, best = _run_all(jobs, X, y, n_jobs, progress)
        kept = outcomes[best].weights
    finally:
        set_weights(model, kept)
    shared = {name: getattr(outcomes[best].history, name) for name in vars(History())}
    return RestartHistory(**shared, runs=[each.history for each in outcomes], best_run=best)


def _new_start(model: Module, old: Array, spread: float | None, rng: np.random.Generator) -> Array:
    packing = Packing(parameters_of(model))
    drawn = []
    for array in packing.split(old):  # keep each array about as large as its author made it
        size = max(math.sqrt(np.mean(array**2)), 1 / math.sqrt(array.size))
        drawn.append(rng.normal(0, size if spread is None else spread, array.shape))
    packing.write(drawn)
    if spread is None:
        inside = model.members(stop=lambda module: isinstance(module, Affine))
        for layer in [model] if isinstance(model, Affine) else [part for _, part in inside]:
            if isinstance(layer, Affine):
                layer.initialize(rng)
    free = packing.mask(p for p in packing.parameters if p.requires_grad)
    return np.where(free, packing.join(packing.read()), old)


class Trial(NamedTuple):
    """One choice of settings, and the model that was trained with it."""

    settings: dict[str, Any]
    model: Any
    history: History


@dataclass(repr=False)
class Sweep:
    """Every trial of a sweep, and the one with the lowest validation loss. It prints as a table."""

    trials: list[Trial]
    best: Trial

    def __repr__(self) -> str:
        table = [[*self.best.settings, "val_loss", ""]]
        for trial in self.trials:
            score = f"{trial.history.score:.4g}" if trial.history.epochs else "diverged"
            mark = "best" if trial is self.best else ""
            table.append([*map(str, trial.settings.values()), score, mark])
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        return "\n".join("  ".join(map(str.ljust, row, widths)).rstrip() for row in table)


def sweep(
    build: Callable[..., Module],
    X: Any,
    y: Any,
    grid: Mapping[str, Iterable[Any]],
    *,
    validation: tuple[Any, ...] | float = 0.2,
    n_jobs: int | None = None,
    seed: Seed = None,
    progress: bool | None = None,
    **options: Any,
) -> Sweep:
    """Train a new model for each combination of settings, and compare them on validation data.

    grid: lists of values by name, such as {"hidden": [2, 8], "l2": [0, 0.01]}. The names of
        `fit`'s options go to `fit`, with the other options given here. The rest go to `build`.
    """
    if isinstance(build, Module) or not callable(build):
        raise TypeError(
            "sweep needs a function that makes a model: lambda hidden: nn.MLP(2, [hidden, 1])."
        )
    if validation is None or isinstance(options.get("optimizer"), Optimizer):
        raise ValueError(
            "sweep needs validation data, and for each model a new optimiser: give its class, as "
            "in optimizer=nn.SGD, lr=0.1."
        )
    combinations = _combinations(grid)
    shared_seed = int(generator(seed).integers(2**63))
    for_fit, for_build = inspect.signature(fit).parameters, inspect.signature(build).parameters
    jobs, state = [], random.getstate()
    try:
        for settings in combinations:
            random.seed(shared_seed)  # fixes the weights of a model that is given no seed
            model = build(
                **{k: v for k, v in settings.items() if k in for_build or k not in for_fit}
            )
            chosen = {k: v for k, v in settings.items() if k in for_fit and k != "seed"}
            given = {**options, "validation": validation, "seed": shared_seed, **chosen}
            jobs.append(_Job(fit, model, get_weights(model), given))
    finally:
        random.setstate(state)

    outcomes, best = _run_all(jobs, X, y, n_jobs, progress)
    trials = []
    for settings, job, outcome in zip(combinations, jobs, outcomes, strict=True):
        set_weights(job.model, outcome.weights)
        trials.append(Trial(settings, job.model, outcome.history))
    return Sweep(trials, trials[best])


def _combinations(grid: Mapping[str, Iterable[Any]]) -> list[dict[str, Any]]:
    if isinstance(grid, Mapping) and grid:
        lists = [
            list(v) if isinstance(v, Iterable) and not isinstance(v, str) else [v]
            for v in grid.values()
        ]
        if all(lists):
            return [dict(zip(grid, values, strict=True)) for values in itertools.product(*lists)]
    raise ValueError(f'grid needs values by name, as in {{"hidden": [2, 8]}}, not {grid!r:.60}.')


def _run_all(
    jobs: Sequence[_Job], X: Any, y: Any, n_jobs: int | None, progress: bool | None
) -> tuple[list[_Outcome], int]:
    """Each job's outcome, and which is best."""
    import cloudpickle
    import joblib

    if joblib.effective_n_jobs(n_jobs) == 1:
        results: Iterable[_Outcome] = (_run(job, X, y) for job in jobs)
    else:
        # As bytes, each job has a model of its own, even where workers are threads. And the data
        # travels with each job: Dask would leave an array on one worker, and lose it if that died.
        data = cloudpickle.dumps((X, y))
        calls = (joblib.delayed(_run_pickled)(cloudpickle.dumps(job), data) for job in jobs)
        results = joblib.Parallel(n_jobs, return_as="generator")(calls)
    outcomes: list[_Outcome] = []
    with Progress(progress, len(jobs), "run") as bar:
        for outcome in results:
            outcomes.append(outcome)
            bar.update(len(outcomes), min(each.history.score for each in outcomes))
    finished = [k for k, outcome in enumerate(outcomes) if outcome.failure is None]
    if not finished:
        raise DivergenceError(f"All {len(jobs)} runs diverged. The first: {outcomes[0].failure}")
    return outcomes, min(finished, key=lambda k: outcomes[k].history.score)


def _run_pickled(job: bytes, data: bytes) -> _Outcome:
    import cloudpickle

    return _run(cloudpickle.loads(job), *cloudpickle.loads(data))


def _run(job: _Job, X: Any, y: Any) -> _Outcome:
    method, model, start, options = job
    set_weights(model, start)
    if isinstance(options.get("optimizer"), Optimizer):
        options = {**options, "optimizer": _afresh(options["optimizer"])}
    try:
        history = method(model, X, y, progress=False, **options)
    except DivergenceError as error:
        return _Outcome(History(), get_weights(model), str(error))
    return _Outcome(history, get_weights(model))


def _afresh(optimizer: Optimizer) -> Optimizer:
    """An optimiser like this one, on the same parameters, that has taken no steps."""
    fresh = copy.copy(optimizer)
    fresh.steps = fresh.epochs = 0
    fresh.memory = np.zeros_like(optimizer.memory)
    return fresh
