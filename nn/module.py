"""`Module`, the base of every model, and the kinds of module that the built-in ones share."""

from __future__ import annotations

import functools
import re
from collections.abc import Callable, Iterator
from typing import Any, TypeAlias, TypeGuard

import numpy as np

from autograd import Node, Tensor, Value, asarray, data_of, linear, no_grad
from autograd.mode import refuse_while_tracing
from autograd.operation import Array
from nn.batches import batch_function
from nn.checks import Seed, as_numbers

Parameter: TypeAlias = Value | Tensor

_BIAS_NAME = re.compile(r"(^|[._])(bs?|bias|biases|intercept|thresholds?)[._\d]*$")
_SUBSCRIPTS = str.maketrans("0123456789", "₀₁₂₃₄₅₆₇₈₉")
_SUPERSCRIPTS = str.maketrans("0123456789()", "⁰¹²³⁴⁵⁶⁷⁸⁹⁽⁾")


class Module:
    """A function with parameters. Keep them in attributes, and write `forward`.

    >>> class Line(Module):
    ...     def __init__(self):
    ...         self.w, self.b = Value(2.0), Value(1.0)
    ...     def forward(self, x):
    ...         return self.w * x + self.b
    >>> Line().predict([0, 1, 2])
    array([1., 3., 5.])
    """

    # Whether `forward` takes a batch of rows or one sample. With None, trying it decides.
    batched: bool | None = None

    def forward(self, x: Any) -> Any:
        """The output for the input x."""
        raise NotImplementedError(f"{type(self).__name__} needs a forward(self, x) method.")

    def __call__(self, *inputs: Any, **options: Any) -> Any:
        return self.forward(*inputs, **options)

    def predict(self, X: Any) -> Array:
        """The outputs for the rows of X, or for one sample, as an array. No graph is built."""
        refuse_while_tracing("predict()", "Call the model itself, as in jit(model).")
        X, stages = as_numbers("X", X), self.stages()
        widths = [stage.nin for stage in stages or () if isinstance(stage, Affine)]
        with no_grad():
            if widths and X.ndim < 2:
                one_sample = widths[0] > 1 or X.ndim == 0
                outputs = self.predict(X.reshape((1, -1) if one_sample else (-1, 1)))
                return np.asarray(outputs[0]) if one_sample else outputs
            run = self if stages is not None or X.ndim < 2 else batch_function(self, X)
            return np.array(data_of(asarray(run(X))))

    def parameters(self) -> list[Any]:
        """The Values and Tensors to train, each once, in the order that they were assigned."""
        found: list[Any] = []
        for _, item in self.members(stop=_lists_its_parameters):
            if isinstance(item, Module) and _lists_its_parameters(item):
                found += item.parameters()
            elif _is_parameter(item):
                found.append(item)
        return list(dict.fromkeys(found))

    def named_parameters(self) -> dict[str, Parameter]:
        """The parameters by the path of attributes that leads to them, such as `hidden.bias`."""
        return {path: item for path, item in self.members() if _is_parameter(item)}

    def biases(self) -> list[Parameter]:
        """The parameters that `l2` leaves alone: those in attributes named like b, b1 or bias."""
        found: list[Parameter] = []
        for path, item in self.members(stop=_lists_its_biases):
            if isinstance(item, Module) and _lists_its_biases(item):
                found += item.biases()
            elif _is_parameter(item) and _BIAS_NAME.search(path):
                found.append(item)
        return found

    def zero_grad(self) -> None:
        """Forget every parameter's gradient."""
        for p in self.parameters():
            p.zero_grad()

    def members(
        self, stop: Callable[[Module], bool] | None = None
    ) -> Iterator[tuple[str, Module | Node]]:
        """Every module and node inside this one, with its path, but not inside those that stop."""
        seen = {id(self)}
        pending = _contents("", self)
        while pending:
            path, item = pending.pop()
            if id(item) in seen:
                continue
            seen.add(id(item))
            if isinstance(item, Module | Node):
                yield path, item
            if not (isinstance(item, Node) or (isinstance(item, Module) and stop and stop(item))):
                pending += _contents(path + ".", item)

    def stages(self) -> list[Stage] | None:
        """The built-in layers that this model applies in turn; None if it runs code of its own."""
        kind = type(self)
        ours = str(kind.forward.__module__).startswith("nn.")
        return self._stages() if ours and kind.__call__ is Module.__call__ else None

    def _stages(self) -> list[Stage] | None:
        return None

    def __setattr__(self, name: str, item: Any) -> None:
        super().__setattr__(name, item)
        if isinstance(item, Module | list | tuple | dict) and not isinstance(self, Affine):
            # Number the layers, so that no two parameters share a label in a picture.
            layers = [layer for _, layer in self.members(stop=_is_affine)]
            numbered = [layer for layer in layers if isinstance(layer, Affine)]
            if len({layer.number or 1 for layer in numbered}) < len(numbered):
                for number, layer in enumerate(numbered, 1):
                    layer.renumber(number)


class Stage(Module):
    """A built-in layer. It can run on any weights, which is how `fit` trains it."""

    def apply(self, x: Any, *weights: Any) -> Any:
        """The output for a batch, with these arrays or Tensors as the weights."""
        raise NotImplementedError

    def _stages(self) -> list[Stage] | None:
        return [self]


class Affine(Stage):
    """A layer with a weight for each input and output, and a bias for each output."""

    number: int | None = None  # its place in a model of several layers, counted from 1

    @property
    def shape(self) -> tuple[int, int]:
        """The weight matrix's shape: (outputs, inputs)."""
        raise NotImplementedError

    @property
    def nin(self) -> int:
        return self.shape[1]

    @property
    def nout(self) -> int:
        return self.shape[0]

    def initialize(self, seed: Seed = None) -> None:
        """Draw new random weights, and set the biases to 0."""
        raise NotImplementedError

    def renumber(self, number: int | None) -> None:
        """Label the parameters for this place in a model."""
        raise NotImplementedError

    def apply(self, x: Any, *weights: Any) -> Any:
        weight, bias = weights
        try:
            return linear(x, weight, bias)
        except ValueError:
            if x.shape[-1:] != weight.shape[1:]:
                raise self._wrong_width(x.shape) from None
            raise

    def _wrong_width(self, shape: tuple[int, ...]) -> ValueError:
        given = f"rows of {shape[-1]}" if len(shape) > 1 else (*shape, 1)[0]
        return ValueError(f"This {type(self).__name__} takes {self.nin} input(s), but got {given}.")


class Chain(Module):
    """Layers that are applied one after another."""

    layers: list[Any]

    def forward(self, x: Any) -> Any:
        for layer in self.layers:
            # Calling an object is slow beside a small layer's work, so go straight to `forward`.
            x = layer.forward(x) if type(layer).__call__ is Module.__call__ else layer(x)
        return x

    def _stages(self) -> list[Stage] | None:
        found: list[Stage] = []
        for layer in self.layers:
            stages = layer.stages() if isinstance(layer, Module) else None
            if stages is None:
                return None
            found += stages
        return found


@functools.cache
def subscript(number: int) -> str:
    """12 as ₁₂."""
    return str(number).translate(_SUBSCRIPTS)


def superscript(number: int | None) -> str:
    """2 as ⁽²⁾, and None as nothing."""
    return "" if number is None else f"({number})".translate(_SUPERSCRIPTS)


def _contents(prefix: str, item: Any) -> list[tuple[str, Any]]:
    """What a module or a container holds that could lead to a parameter, last first."""
    if isinstance(item, np.ndarray):
        item = list(item.flat) if item.dtype == object else []
    if isinstance(item, Module):
        item = vars(item)
    pairs = item.items() if isinstance(item, dict) else enumerate(item)
    return [(f"{prefix}{key}", part) for key, part in pairs if isinstance(part, _HOLDERS)][::-1]


_HOLDERS = (Module, Node, list, tuple, dict, np.ndarray)


def _is_parameter(item: object) -> TypeGuard[Parameter]:
    return isinstance(item, Value | Tensor) and item.op is None and item.requires_grad


def _is_affine(module: Module) -> bool:
    return isinstance(module, Affine)


def _lists_its_biases(module: Module) -> bool:
    return type(module).biases is not Module.biases


def _lists_its_parameters(module: Module) -> bool:
    return type(module).parameters is not Module.parameters
