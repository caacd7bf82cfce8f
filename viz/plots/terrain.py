"""The numbers behind a landscape: the loss over one or two weights, and the paths across it."""

from __future__ import annotations

import inspect
from collections.abc import Callable, Mapping
from numbers import Integral
from typing import Any, NamedTuple

import numpy as np

import nn
from autograd import Node, Value, no_grad
from autograd.operation import Array, Function
from nn.checks import as_finite
from nn.weights import parameters_of
from viz.plots.wiring import weight_names

_MOST_ROUTES = 10


class Route(NamedTuple):
    """What one method did. Every array has a row for each moment, and a column for each weight."""

    name: str
    paths: list[Array]  # several after restarts, with the kept one last
    times: list[Array]  # from 0 to 1, for each path
    populations: list[Array]  # for each moment of a genetic search

    def over(self, columns: list[int]) -> Route:
        """The same, seen along these weights only."""
        return self._replace(
            paths=[path[:, columns] for path in self.paths],
            populations=[people[:, columns] for people in self.populations],
        )


class Terrain(NamedTuple):
    loss: Callable[[Array], float]  # of the one or two weights
    names: list[str]
    here: Array | None  # the model's own weights
    routes: list[Route]
    fixed: int  # how many other weights are held at the model's values
    measure: str = "loss"  # what the height is


def of_model(
    model: nn.Module,
    X: Any,
    y: Any,
    paths: Any,
    weights: Any,
    loss: str | Function | None,
    l2: float,
) -> Terrain:
    names, vector = weight_names(model), nn.get_weights(model)
    if X is None or y is None:
        raise ValueError("A model's loss needs data: viz.landscape(model, X, y).")
    runs = _named(paths)
    routes = _routes(runs, len(vector))
    columns = (
        _moved_most(routes, len(vector)) if weights is None else _chosen(model, names, weights)
    )
    if loss is None:
        histories = (run for run in runs.values() if isinstance(run, nn.History))
        loss = next((run.loss_name for run in histories if run.loss_name), "mse")
    whole = nn.loss_function(model, X, y, loss=loss, l2=l2)
    measure = (
        f"loss ({loss.replace('_', ' ')}{' + l2' * bool(l2)})" if isinstance(loss, str) else "loss"
    )

    def at(point: Array) -> float:
        moved = vector.copy()
        moved[columns] = point
        return whole(moved)

    seen = [route.over(columns) for route in routes]
    return Terrain(
        at, [names[k] for k in columns], vector[columns], seen, len(names) - len(columns), measure
    )


def of_function(function: Function, paths: Any) -> Terrain:
    names = ["w"]
    if not isinstance(function, np.ufunc):
        arguments = inspect.signature(function).parameters.values()
        names = [each.name for each in arguments if each.default is each.empty]
    if len(names) not in (1, 2):
        raise ValueError(
            f"A landscape is over one or two weights, but the function takes {len(names)}. Fix "
            "the others: lambda a, b: f(a, b, 1.0)."
        )

    def at(point: Array) -> float:
        with no_grad():
            loss = function(*map(Value, point.tolist()))
        return float(loss.item() if isinstance(loss, Node) else loss)

    return Terrain(at, names, None, _routes(_named(paths), len(names)), 0)


def _moved_most(routes: list[Route], size: int) -> list[int]:
    paths = [path for route in routes for path in route.paths]
    travel = np.ptp(np.vstack(paths), axis=0) if paths else np.zeros(size)
    return sorted(np.argsort(-travel, kind="stable")[:2].tolist())


def _chosen(model: nn.Module, names: list[str], weights: Any) -> list[int]:
    owners = [p for p in parameters_of(model) for _ in np.ndindex(p.shape)]
    columns: list[int] = []
    for weight in weights if isinstance(weights, list | tuple | range | np.ndarray) else [weights]:
        if isinstance(weight, Integral):
            found = [int(weight) % len(names)] if -len(names) <= int(weight) < len(names) else []
        elif isinstance(weight, str):
            found = [k for k, name in enumerate(names) if name == weight]
        else:
            found = [k for k, owner in enumerate(owners) if owner is weight]
        if not found:
            raise ValueError(
                f"The model has no weight {weight!r:.60}. Give one of its parameters, a place in "
                f"nn.get_weights(model) from 0 to {len(names) - 1}, or a name such as {names[0]!r}."
            )
        columns += found
    if len(columns) not in (1, 2) or len(set(columns)) < len(columns):
        raise ValueError(
            f"Choose one weight or two different ones, as in weights=[0, 1], not {columns!r:.60}."
        )
    return columns


def _named(paths: Any) -> Mapping[Any, Any]:
    if isinstance(paths, list | tuple) and all(isinstance(each, nn.History) for each in paths):
        paths = {f"run {k}": run for k, run in enumerate(paths, 1)}
    return {} if paths is None else paths if isinstance(paths, Mapping) else {"path": paths}


def _routes(named: Mapping[Any, Any], size: int) -> list[Route]:
    if len(named) > _MOST_ROUTES:
        raise ValueError(f"{len(named)} paths are too many to tell apart. Draw {_MOST_ROUTES}.")
    routes = [_route(str(name), run) for name, run in named.items()]
    for route in routes:
        if route.paths[-1].shape[1] != size:
            raise ValueError(
                f"The points of {route.name!r} have {route.paths[-1].shape[1]} weight(s), but "
                f"there are {size} here. Is it a run of another model?"
            )
    return routes


def _route(name: str, run: Any) -> Route:
    if not isinstance(run, nn.History):
        points = as_finite(f"the path {name!r}", run).astype(float)
        if not points.ndim or not points.size:
            raise ValueError(f"The path {name!r} needs a row of weights for each step.")
        return Route(name, [points.reshape(len(points), -1)], [np.linspace(0, 1, len(points))], [])
    if not run.snapshots:
        raise ValueError(
            f"{name!r} kept no snapshots, so its path is unknown. Run it with snapshots=True."
        )
    runs = [run]
    if isinstance(run, nn.RestartHistory):
        others = [each for k, each in enumerate(run.runs) if k != run.best_run]
        runs = [*(each for each in others if each.snapshots), run]
    epochs = [np.array([shot.epoch for shot in each.snapshots]) for each in runs]
    return Route(
        name,
        [np.array([shot.weights for shot in each.snapshots]) for each in runs],
        [each / max(int(each[-1]), 1) for each in epochs],
        [shot.population for shot in run.snapshots if shot.population is not None],
    )
