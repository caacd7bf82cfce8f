"""`save` and `load`. Loading checks the whole file first, and only then changes anything."""

from __future__ import annotations

from collections.abc import Iterable
from pathlib import Path
from typing import Any, TypeVar, overload

import numpy as np

from autograd import Tensor, data_of
from autograd.operation import Array
from nn.files import FilePath
from nn.module import Module
from nn.optimizers import Optimizer
from nn.perceptron import MPNeuron
from nn.storage import architecture, learning
from nn.storage.contents import Contents, ModelFileError, reading, write
from nn.storage.names import Block, Inventory, is_frozen, nodes_of

M = TypeVar("M", bound=Module)

_FILL_ONE = "Make the model, and fill it: nn.load(path, into=model)."


def save(model: Module, path: FilePath, *, optimizer: Optimizer | None = None) -> Path:
    """Write a model to a safetensors file, whole or not at all. With its optimiser, it can resume.

    >>> import nn
    >>> path = save(nn.MLP(2, [1]), "line.safetensors")
    >>> load(path)
    MLP of [Layer of [LinearNeuron(2)]]
    """
    if isinstance(path, Module):
        raise TypeError("The model comes first: nn.save(model, path).")
    inventory = Inventory(model)
    blocks, parts = inventory.blocks, inventory.parts
    header = {
        "parts": {place: architecture.describe(part) for place, part in parts.items()},
        "frozen": {name: which for name, block in blocks.items() if (which := _frozen(block))},
        "shares_weights": inventory.shares_weights,
    }
    arrays = {name: data_of(b) if isinstance(b, Tensor) else b.data for name, b in blocks.items()}
    contents = Contents(arrays, header)
    for place, part in parts.items():
        if isinstance(part, MPNeuron):
            learning.put_unit(contents, place, part)
    if optimizer is not None:
        learning.check_optimizer(optimizer, inventory)
        learning.put_optimizer(contents, inventory, optimizer)
    return write(path, contents)


def _frozen(block: Block) -> bool | list[int]:
    """True if all of it is frozen, and otherwise the positions that are."""
    return is_frozen(block) or [k for k, p in enumerate(nodes_of(block)) if not p.requires_grad]


@overload
def load(path: FilePath) -> Module: ...
@overload
def load(path: FilePath, into: M, *, optimizer: Optimizer | None = None) -> M: ...
def load(
    path: FilePath, into: Module | None = None, *, optimizer: Optimizer | None = None
) -> Module:
    """The model in a file. A bad file raises `ModelFileError`, and changes nothing.

    into: a model to fill, in place of a new one. A module of your own needs this, and so does a
        file from PyTorch.
    optimizer: an optimiser of that model, which gets the saved state and settings.
    """
    if isinstance(path, Module):
        raise TypeError("The path comes first: nn.load(path, into=model).")
    inventory = None if into is None else Inventory(into)
    if optimizer is not None:
        if inventory is None:
            raise TypeError(
                "optimizer= needs its model as into=. For a new one, use "
                "nn.load_optimizer(path, model)."
            )
        learning.check_optimizer(optimizer, inventory)
    with reading(path) as contents:
        inventory = inventory or _new_model(contents)
        weights = _matched(contents, inventory)
        states: list[tuple[Any, dict[str, Any]]] = [
            (part, learning.unit_state(contents, place, part))
            for place, part in inventory.parts.items()
            if isinstance(part, MPNeuron)
        ]
        if optimizer is not None:
            states.append((optimizer, learning.optimizer_state(contents, inventory, optimizer)))

    for name, array in weights.items():
        inventory.blocks[name].data = array
    for owner, attributes in states:
        vars(owner).update(attributes)
    model: Module = inventory.parts[""]
    return model


def load_optimizer(path: FilePath, model: Module) -> Optimizer:
    """The optimiser in a file, on the parameters of a model that was loaded from it."""
    inventory = Inventory(model)
    with reading(path) as contents:
        _matched(contents, inventory)
        optimizer = learning.new_optimizer(contents, inventory)
        vars(optimizer).update(learning.optimizer_state(contents, inventory, optimizer))
    return optimizer


def _new_model(contents: Contents) -> Inventory:
    """The saved model, frozen where it was, but without its weights yet."""
    arrays, header = contents
    if not header:
        raise ModelFileError(f"nn.save did not write it, so it has no architecture. {_FILL_ONE}")
    model = architecture.build(header["parts"], arrays)
    if header["shares_weights"]:
        raise ModelFileError(f"the model uses some weights in two places. {_FILL_ONE}")
    inventory = Inventory(model)
    if added := _weight_names(contents) - inventory.blocks.keys():
        raise ModelFileError(f"the model was given {_listed(added)} of its own. {_FILL_ONE}")
    for name, which in header["frozen"].items():
        nodes = nodes_of(inventory.blocks[name])
        for node in nodes if which is True else [nodes[k] for k in which]:
            node.requires_grad = False
    return inventory


def _weight_names(contents: Contents) -> set[str]:
    return {name for name in contents.arrays if not name.startswith(("@optimizer", "@updates"))}


def _matched(contents: Contents, inventory: Inventory) -> dict[str, Array]:
    """The array for each block, once it is certain that all of them fit."""
    architecture.check_same(contents.header.get("parts", {}), inventory.parts)
    blocks, saved = inventory.blocks, _weight_names(contents)
    # A result that a model kept from its last call looks like a constant, and may come and go.
    constants = {name for name, which in contents.header.get("frozen", {}).items() if which is True}
    constants |= {name for name, block in blocks.items() if is_frozen(block)}
    optional = {name for name in constants if name.rpartition(".")[2] not in ("weight", "bias")}
    missing, spare = blocks.keys() - saved - optional, saved - blocks.keys() - optional
    if missing or spare:
        faults = [f"it lacks the model's {_listed(missing)}"] if missing else []
        faults += [f"the model has no place for its {_listed(spare)}"] if spare else []
        raise ModelFileError(f"{', and '.join(faults)}. Make the model as it was saved.")
    weights = {
        name: _fitted(name, contents.arrays[name], blocks[name]) for name in blocks if name in saved
    }
    if inventory.shares_weights:
        _check_shared(weights, inventory)
    return weights


def _fitted(name: str, array: Array, block: Block) -> Array:
    if array.shape != block.shape:
        raise ModelFileError(
            f"its {name!r} has shape {array.shape}, but the model's has shape {block.shape}. "
            "Make the model with the sizes that were saved."
        )
    with np.errstate(over="ignore"):
        cast = array.astype(block.dtype)
    if not np.array_equal(cast, array, equal_nan=True):
        raise ModelFileError(
            f"its {name!r} is {array.dtype}, which the model's {block.dtype} would round. "
            f"Make the model with dtype=np.{array.dtype}."
        )
    return cast


def _check_shared(weights: dict[str, Array], inventory: Inventory) -> None:
    """A parameter with two places must get the same numbers from both."""
    first: dict[Any, tuple[str, bytes]] = {}
    for name, array in weights.items():
        nodes = nodes_of(inventory.blocks[name])
        for node, numbers in zip(nodes, array.reshape(len(nodes), -1), strict=True):
            other, expected = first.setdefault(node, (name, numbers.tobytes()))
            if numbers.tobytes() != expected:
                raise ModelFileError(
                    f"the model shares weights between {other!r} and {name!r}, but in the file "
                    "they differ. Make the model as it was saved."
                )


def _listed(names: Iterable[str]) -> str:
    shown = sorted(map(repr, names))
    return ", ".join(shown[:4]) + (f" and {len(shown) - 4} more" if len(shown) > 4 else "")
