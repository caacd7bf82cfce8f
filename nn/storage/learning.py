"""What learning leaves besides weights: an optimiser's state, and a threshold unit's record."""

from __future__ import annotations

import copy
import math
from collections.abc import Iterable
from typing import Any, TypeAlias

import numpy as np

from autograd.operation import Array
from nn.checks import count
from nn.module import Parameter
from nn.optimizers import SGD, Adam, Optimizer
from nn.perceptron import MPNeuron, Perceptron, Update
from nn.storage.contents import Contents, ModelFileError
from nn.storage.names import Inventory, joined, nodes_of

Attributes: TypeAlias = dict[str, Any]  # to be set, once the whole file has proved sound

_TRAINED, _MEMORY, _UPDATES = "@optimizer.trained", "@optimizer.memory", "@updates"
_OPTIMIZERS: dict[str, type[Optimizer]] = {"SGD": SGD, "Adam": Adam}


class Positions:
    """Where each parameter lies when a file's weights are put end to end, in order of name."""

    def __init__(self, inventory: Inventory, names: Iterable[str]) -> None:
        self.ranges: dict[Parameter, range] = {}
        self.size = 0
        for name in sorted(names):
            for node in nodes_of(inventory.blocks[name]):
                start, self.size = self.size, self.size + math.prod(node.shape)
                self.ranges.setdefault(node, range(start, self.size))

    def of(self, optimizer: Optimizer) -> Array:
        """The position of each column of the optimiser's memory."""
        ranges = [self.ranges[p] for p in optimizer.parameters]
        return np.fromiter((position for each in ranges for position in each), np.intp)


def check_optimizer(optimizer: Any, inventory: Inventory) -> None:
    """An optimiser goes only with the model that it trains."""
    if not isinstance(optimizer, Optimizer):
        raise TypeError(
            f"optimizer must be one such as nn.Adam(model.parameters()), not {optimizer!r:.60}."
        )
    own = {node for block in inventory.blocks.values() for node in nodes_of(block)}
    if not own.issuperset(optimizer.parameters):
        raise ValueError(
            "The optimiser has parameters that are not this model's. Make it from "
            "model.parameters()."
        )


def put_optimizer(contents: Contents, inventory: Inventory, optimizer: Optimizer) -> None:
    """Add an optimiser to what will be saved."""
    positions = Positions(inventory, _trainable(inventory, optimizer))
    columns = positions.of(optimizer)
    contents.arrays[_TRAINED] = np.isin(np.arange(positions.size), columns)
    contents.arrays[_MEMORY] = optimizer.memory[:, np.argsort(columns)]
    contents.header["optimizer"] = {
        "kind": type(optimizer).__name__,
        "built_in": type(optimizer) in _OPTIMIZERS.values(),
        "weights": _trainable(inventory, optimizer),
        "settings": _settings(optimizer),
    }


def _trainable(inventory: Inventory, optimizer: Optimizer) -> list[str]:
    """The names of the blocks that the optimiser trains, wholly or in part."""
    chosen, blocks = set(optimizer.parameters), inventory.blocks
    return sorted(name for name in blocks if not chosen.isdisjoint(nodes_of(blocks[name])))


def _settings(optimizer: Optimizer) -> Attributes:
    """The public attributes that are numbers or sequences of numbers, `steps` among them."""
    numbers = int | float | np.integer | np.floating
    return {
        name: np.asarray(value).tolist()
        for name, value in vars(optimizer).items()
        if not name.startswith("_")
        and all(isinstance(x, numbers) for x in (value if type(value) is tuple else [value]))
    }


def _saved_optimizer(contents: Contents) -> dict[str, Any]:
    if "optimizer" not in contents.header:
        raise ModelFileError("it has no optimiser. Save one: nn.save(model, path, optimizer=...).")
    saved: dict[str, Any] = contents.header["optimizer"]
    return saved


def new_optimizer(contents: Contents, inventory: Inventory) -> Optimizer:
    """An optimiser of the saved kind, on the same parameters, that has taken no steps."""
    saved = _saved_optimizer(contents)
    if not saved["built_in"]:
        raise ModelFileError(
            f"its optimiser has code of its own ({saved['kind']}). Make one, and fill it: "
            "nn.load(path, into=model, optimizer=optimizer)."
        )
    ranges, trained = Positions(inventory, saved["weights"]).ranges, contents.arrays[_TRAINED]
    kind: Any = _OPTIMIZERS[saved["kind"]]
    optimizer: Optimizer = kind(
        [p for p, at in ranges.items() if trained[at.start : at.stop].all()]
    )
    return optimizer


def optimizer_state(contents: Contents, inventory: Inventory, optimizer: Optimizer) -> Attributes:
    """The attributes that make this optimiser carry on as the saved one would."""
    saved = _saved_optimizer(contents)
    if saved["kind"] != type(optimizer).__name__:
        raise ModelFileError(
            f"its optimiser is {saved['kind']}, but the one given is {type(optimizer).__name__}."
        )
    names = _trainable(inventory, optimizer)
    columns = Positions(inventory, names).of(optimizer)
    trained = np.flatnonzero(contents.arrays[_TRAINED])
    if names != saved["weights"] or not np.array_equal(np.sort(columns), trained):
        raise ModelFileError(
            f"its optimiser trains {len(trained)} weights, in {saved['weights']!r:.200}, but the "
            f"one given trains others: {len(columns)}, in {names!r:.200}."
        )
    trial = copy.copy(optimizer)
    for name in _settings(optimizer).keys() & saved["settings"].keys():
        value = saved["settings"][name]
        if np.asarray(value).dtype.kind not in "bif":
            raise TypeError(f"the optimiser's {name} is not a number")
        setattr(trial, name, tuple(value) if isinstance(value, list) else value)
    trial.steps, trial.epochs = count("steps", trial.steps, 0), count("epochs", trial.epochs, 0)
    trial.memory = contents.arrays[_MEMORY][:, np.searchsorted(trained, columns)]
    return vars(trial)


def put_unit(contents: Contents, path: str, unit: MPNeuron) -> None:
    """Add a threshold unit's labels, and a perceptron's record, to what will be saved."""
    saved: Attributes = {"labels": list(map(int, unit.labels))}
    if isinstance(unit, Perceptron):
        saved |= {"lr": float(unit.lr), "converged": unit.converged, "mistakes": unit.mistakes}
        rows = [[u.epoch, u.row, u.threshold, *u.weights] for u in (unit.start, *unit.updates)]
        contents.arrays[joined(_UPDATES, path).rstrip(".")] = np.array(rows, float)
    contents.header.setdefault("units", {})[path] = saved


def unit_state(contents: Contents, path: str, unit: MPNeuron) -> Attributes:
    """The attributes that `put_unit` saved, if it did."""
    saved = contents.header.get("units", {}).get(path)
    if saved is None:
        return {}
    low, high = map(int, saved["labels"])
    state: Attributes = {"labels": (low, high)}
    if isinstance(unit, Perceptron) and "lr" in saved:
        rows = contents.arrays[joined(_UPDATES, path).rstrip(".")]
        start, *updates = [Update(int(r[0]), int(r[1]), r[3:].copy(), float(r[2])) for r in rows]
        state |= {"start": start, "updates": updates, "mistakes": list(saved["mistakes"])}
        state |= {"lr": float(saved["lr"]), "converged": bool(saved["converged"])}
    return state
