"""A model's parameters as plain numbers: in a few arrays, or in one flat vector."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from autograd import Tensor, Value, data_of
from autograd.bulk import read_all, write_all
from autograd.mode import refuse_while_tracing
from autograd.operation import Array
from nn.checks import as_numbers
from nn.module import Module, Parameter


class Values:
    """Values that move together, as the entries of one array."""

    dtype = np.dtype(np.float64)

    def __init__(self, values: Iterable[Value], shape: tuple[int, ...]) -> None:
        self.values, self.shape = list(values), shape

    @property
    def data(self) -> Array:
        return np.array(read_all(self.values), float).reshape(self.shape)

    @data.setter
    def data(self, array: Array) -> None:
        write_all(self.values, array.astype(float, copy=False).ravel().tolist())

    @property
    def grad(self) -> Array:
        return np.array([value.grad for value in self.values], float).reshape(self.shape)

    def update(self, change: Array) -> None:
        for value, number in zip(self.values, change.ravel().tolist(), strict=True):
            value.update(number)


class Packing:
    """Parameters packed into a few arrays, called blocks. The flat vector keeps their own order.

    Unless `blocks` says otherwise, each Tensor is a block, and all the Values make one more.
    """

    def __init__(
        self, parameters: Sequence[Parameter], blocks: Sequence[Tensor | Values] = ()
    ) -> None:
        self.parameters = list(parameters)
        self.blocks = list(blocks)
        packed: set[Parameter] = set()
        for block in blocks:
            packed.update(block.values if isinstance(block, Values) else [block])
        rest = [p for p in parameters if p not in packed]
        self.blocks += [p for p in rest if isinstance(p, Tensor)]
        if values := [p for p in rest if isinstance(p, Value)]:
            self.blocks.append(Values(values, (len(values),)))
        self._sizes = np.array([1 if isinstance(p, Value) else p.size for p in parameters], int)
        self.size = int(self._sizes.sum())

    @cached_property
    def _places(self) -> list[slice | Array]:
        """Where each block's entries lie in the flat vector."""
        starts = (self._sizes.cumsum() - self._sizes).tolist()
        start = dict(zip(self.parameters, starts, strict=True))
        return [
            slice(start[block], start[block] + block.size)
            if isinstance(block, Tensor)
            else np.array([start[value] for value in block.values])
            for block in self.blocks
        ]

    def read(self) -> list[Array]:
        """A copy of each block's data."""
        return [np.array(data_of(b)) if isinstance(b, Tensor) else b.data for b in self.blocks]

    def write(self, arrays: Sequence[Array]) -> None:
        """Give each block this data."""
        for block, array in zip(self.blocks, arrays, strict=True):
            block.data = np.asarray(array)

    def grads(self) -> list[Array]:
        """Each block's gradient."""
        return [block.grad for block in self.blocks]

    def join(self, arrays: Sequence[Array]) -> Array:
        """An array for each block, as one float64 vector."""
        vector = np.empty(self.size)
        for place, array in zip(self._places, arrays, strict=True):
            vector[place] = array.ravel()
        return vector

    def split(self, vector: Array) -> list[Array]:
        """One vector, as an array for each block, in the block's shape and type."""
        return [
            vector[place].reshape(block.shape).astype(block.dtype)
            for place, block in zip(self._places, self.blocks, strict=True)
        ]

    def split_rows(self, rows: Array) -> list[tuple[Array, ...]]:
        """Several vectors, as a tuple of arrays for each block."""
        split = [self.split(row) for row in rows]
        return [tuple([arrays[k] for arrays in split]) for k in range(len(self.blocks))]

    def checked(self, weights: ArrayLike) -> Array:
        """A user's vector, if it has the right length."""
        vector = as_numbers("weights", weights)
        if vector.shape != (self.size,):
            raise ValueError(f"The model has {self.size} weights, but got shape {vector.shape}.")
        return vector

    def mask(self, chosen: Iterable[Parameter]) -> Array:
        """The vector that is True at the entries of the chosen parameters."""
        among = chosen if isinstance(chosen, set) else set(chosen)
        return np.repeat(np.array([p in among for p in self.parameters], bool), self._sizes)


def parameters_of(model: Any) -> list[Parameter]:
    """A model's parameters, each once."""
    if not isinstance(model, Module):
        raise TypeError(
            f"Expected a model, such as nn.MLP(2, [4, 1]), but got {model!r:.60}. "
            "A class of your own must derive from nn.Module."
        )
    return list(dict.fromkeys(model.parameters()))


def get_weights(model: Module) -> Array:
    """All the weights and biases as one vector, in the order of `parameters()`."""
    refuse_while_tracing("get_weights()", "Use the nodes of model.parameters().")
    packing = Packing(parameters_of(model))
    return packing.join(packing.read())


def set_weights(model: Module, weights: ArrayLike) -> None:
    """Give a model the weights and biases of a vector like that from `get_weights`."""
    packing = Packing(parameters_of(model))
    packing.write(packing.split(packing.checked(weights)))
