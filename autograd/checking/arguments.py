"""The arguments of `gradcheck`, sorted into the leaves to check and what to call them."""

import inspect
from collections import Counter
from collections.abc import Callable, Iterable, Sequence
from typing import Any

import numpy as np

from autograd.calculus import inside_transform
from autograd.checking.trial import Leaf, Leaves
from autograd.containers import flatten
from autograd.custom import Primitive
from autograd.node import Node, data_of
from autograd.reals import is_number
from autograd.tensor import Tensor
from autograd.value import Value
from autograd.worked.names import variable_names


class Arguments:
    """A function with its arguments and parameters. Calling this runs it on the leaves."""

    def __init__(self, f: Callable[..., Any], args: Sequence[Any], params: Any) -> None:
        self._f = f
        given, self._layout = flatten(tuple(args))
        self._given = list(map(_as_leaf, given))
        called = _parameter_names(f, len(args))
        places = [
            path
            for name, layout in zip(called, self._layout.children, strict=True)
            for path in layout.paths(name)
        ]
        self.by_name = dict(zip(called, self._layout.fill(self._given), strict=True))
        self.names: dict[Node, str] = {}
        for x, place in zip(self._given, places, strict=True):
            if isinstance(x, Node) and x.requires_grad:
                self.names.setdefault(x, x.label or place)
        if params is not None:
            self._add_parameters(params)
        self.leaves = Leaves(list(self.names))  # type: ignore[arg-type]
        self.takes_nodes = True

    def _add_parameters(self, params: Any) -> None:
        if hasattr(params, "parameters"):
            params = params.parameters()
        if isinstance(params, Iterable) and not isinstance(params, Node | dict):
            params = list(params)
        self.by_name["params" if "params" not in self.by_name else "params="] = params
        nodes, layout = flatten(params)
        labels = [node.label if isinstance(node, Node) else None for node in nodes]
        uses, variables = Counter(labels), variable_names() if None in labels else {}
        for node, label, place in zip(nodes, labels, layout.paths("params"), strict=True):
            if not isinstance(node, Node):
                raise TypeError(
                    f"params must hold Values and Tensors, but {place} is {node!r:.60}. "
                    "Pass plain numbers and arrays as arguments: gradcheck(f, x)."
                )
            if node.op is not None or not node.requires_grad:
                kind = f"computed by {node.op.name}" if node.op else "a constant"
                raise ValueError(f"params must hold leaves that get a gradient; {place} is {kind}.")
            if label and uses[label] > 1:
                label = f"{label} ({place})"
            self.names.setdefault(node, label or variables.get(node, place))

    def __call__(self) -> Any:
        if not self.takes_nodes:
            return self._f(*self.plain())
        if not self._given:
            return self._f()
        with inside_transform():  # a `grad` inside f gives nodes, as under `grad`
            return self._f(*self._layout.fill(self._given))

    def plain(self) -> tuple[Any, ...]:
        """The arguments as plain floats and arrays, at the point where the leaves now are."""
        data = [x.item() if isinstance(x, Value) else data_of(x) for x in self._given]
        return tuple(self._layout.fill(x.copy() if isinstance(x, np.ndarray) else x for x in data))


def _as_leaf(x: Any) -> Leaf | Any:
    """Numbers and arrays become leaves. Flags, masks, constants and the like stay as they are."""
    if isinstance(x, Node):
        if x.op is None or not x.requires_grad:
            return x
        return Value(x.item(), x.label) if isinstance(x, Value) else Tensor(data_of(x), x.label)
    if isinstance(x, bool | np.bool_) or getattr(x, "dtype", None) == np.dtype(bool):
        return x
    if is_number(x) or isinstance(x, complex):
        return Value(x)
    return Tensor(x) if hasattr(x, "__array__") else x


def _parameter_names(f: Callable[..., Any], count: int) -> list[str]:
    """What the function calls its first arguments."""
    try:
        parameters = list(
            inspect.signature(f.forward if isinstance(f, Primitive) else f).parameters.values()
        )
    except ValueError:  # some built-in functions have no signature
        parameters = []
    names = [p.name for p in parameters if p.kind in (p.POSITIONAL_ONLY, p.POSITIONAL_OR_KEYWORD)]
    if names[:1] == ["self"]:  # as in gradcheck(Value.tanh, 0.5)
        names[0] = "x"
    spare = ["x"] if count == 1 else [f"args[{k}]" for k in range(count)]
    return names[:count] + spare[len(names) :]
