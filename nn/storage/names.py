"""The names of a model's parts and arrays in a file. They are those that PyTorch would give."""

from __future__ import annotations

import math
from typing import Any, TypeAlias

from autograd import Tensor, Value
from nn.layers import Sequential
from nn.module import Chain, Module, Parameter
from nn.neuron import Layer, Neuron
from nn.perceptron import MPNeuron
from nn.weights import Values, parameters_of

Block: TypeAlias = Tensor | Values  # what one array of a file fills


def joined(path: str, name: object) -> str:
    """The path of something inside a part. The model's own path is empty."""
    return f"{path}.{name}" if path else str(name)


def place_of_layer(path: str, k: int, sequential: bool) -> str:
    """The path of a chain's k-th layer."""
    return joined(path, k if sequential else f"layers.{k}")


def nodes_of(block: Block) -> list[Any]:
    """The Tensor itself, or the Values in row-major order."""
    return [block] if isinstance(block, Tensor) else block.values


def is_frozen(block: Block) -> bool:
    return not any(node.requires_grad for node in nodes_of(block))


class Inventory:
    """A model's parts (modules, and the functions in chains) and its blocks, each by its path."""

    def __init__(self, model: Module) -> None:
        self.parts: dict[str, Any] = {}
        self.blocks: dict[str, Block] = {}
        self._named: set[Parameter] = set()
        listed = parameters_of(model)
        pending: list[tuple[str, Any, set[int]]] = [("", model, set())]
        once: set[int] = set()
        for path, item, owners in pending:  # it grows on the way
            if isinstance(item, Value | Tensor):
                if item.op is None:
                    self._add(path, item)
            elif id(item) not in owners and id(item) not in once:
                self.parts[path] = item
                if isinstance(item, Module):
                    pending += [(*inner, owners | {id(item)}) for inner in self._open(path, item)]
                    # Built-in parts are named wherever they are used. Users' may form any web.
                    if not type(item).__module__.startswith("nn."):
                        once.add(id(item))
        for k, p in enumerate(listed):
            if p not in self._named:  # it is in a closure, or in an object that is no module
                self._add(f"@parameters.{k}", p)

    def _open(self, path: str, module: Module) -> list[tuple[str, Any]]:
        """Name a module's own matrices, and give whatever else it holds."""
        if matrices := _matrices(module):
            for name, block in matrices.items():
                self._add(joined(path, name), block)
            extra = [(name, x) for name, x in module.members() if not isinstance(x, Module)]
            return [(joined(path, name), x) for name, x in extra if x not in self._named]
        layers = getattr(module, "layers", []) if isinstance(module, Chain) else []
        sequential, in_layers = isinstance(module, Sequential), set(map(id, layers))
        inside = [(place_of_layer(path, k, sequential), layer) for k, layer in enumerate(layers)]
        members = module.members(stop=lambda _: True)
        return inside + [(joined(path, name), x) for name, x in members if id(x) not in in_layers]

    def _add(self, name: str, item: Value | Block) -> None:
        if name in self.blocks:
            raise ValueError(f"Two parameters of this model are both called {name!r}. Rename one.")
        self.blocks[name] = block = Values([item], ()) if isinstance(item, Value) else item
        self._named.update(nodes_of(block))

    @property
    def shares_weights(self) -> bool:
        """Whether some parameter has two places."""
        return sum(len(nodes_of(block)) for block in self.blocks.values()) > len(self._named)


def _matrices(module: Module) -> dict[str, Values]:
    """The Values of a neuron or a layer, gathered as in `Linear`. Empty if they do not fit that."""
    if isinstance(module, MPNeuron):
        weight = Values(module.w, (len(module.w),))
        found = {"weight": weight, "threshold": Values([module.theta], ())}
    else:
        neurons: list[Any] = module.neurons if isinstance(module, Layer) else [module]
        if not all(isinstance(neuron, Neuron) for neuron in neurons):
            return {}
        weight = Values([w for n in neurons for w in n.w], (len(neurons), len(neurons[0].w)))
        found = {"weight": weight, "bias": Values([n.b for n in neurons], (len(neurons),))}
    regular = all(isinstance(v, Value) for block in found.values() for v in block.values)
    return found if regular and len(weight.values) == math.prod(weight.shape) else {}
