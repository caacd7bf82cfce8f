"""Derivatives of functions: `grad`, `value_and_grad`, `jacobian` and `hessian`.

Each runs the function on fresh leaves, so no `.grad` is touched. Inside another transform, or when
given nodes, the backward pass is fed with nodes, and the outer one can differentiate it in turn.
"""

import functools
import math
from collections.abc import Callable, Sequence
from contextlib import AbstractContextManager
from contextvars import ContextVar
from numbers import Integral
from typing import Any, overload

import numpy as np

from autograd import chain, logits, ops
from autograd.arrays.shapes import asarray, reshape, stack
from autograd.containers import flatten
from autograd.mode import is_recording, is_tracing, recording, switched
from autograd.node import Node, data_of, graph_order, next_serial, shape_of
from autograd.operation import Function
from autograd.reals import is_number
from autograd.signatures import Gradient, Jacobian, ValueAndGradient
from autograd.tensor import Tensor
from autograd.value import Value

Argnums = int | Sequence[int]

_inside_transform = ContextVar("inside_transform", default=False)
is_inside_transform = _inside_transform.get

_running: set["_Call"] = set()  # in all threads


def inside_transform() -> AbstractContextManager[None]:
    """Make `grad` and its kin give nodes, so that their results can be differentiated in turn."""
    return switched(_inside_transform, True)


class _Call:
    """One run of a function on fresh leaves, ready to be differentiated."""

    def __init__(self, f: Function, argnums: Argnums, args: Sequence[Any], kwargs: Any) -> None:
        positions = _positions(argnums, len(args))
        one = isinstance(argnums, Integral)
        given, self.layout = flatten(
            args[positions[0]] if one else tuple([args[k] for k in positions])
        )
        everything = given if len(args) == 1 and not kwargs else flatten((args, kwargs))[0]
        self.as_nodes = is_inside_transform() or is_tracing() or any(map(_holds_nodes, everything))
        self.began = next_serial()
        with recording(), inside_transform():
            self.leaves = list(map(_fresh_leaf, given))
            fresh, replaced = self.layout.fill(self.leaves), list(args)
            for position, argument in zip(positions, [fresh] if one else fresh, strict=True):
                replaced[position] = argument
            _running.add(self)
            try:
                self.result = f(*replaced, **kwargs)
            finally:
                _running.remove(self)
        if _running and not self.as_nodes:
            self.as_nodes = self._serves_another_thread()

    def _serves_another_thread(self) -> bool:
        """Whether f used the leaves of a transform that handed it to a thread, and is waiting."""
        leaves = {leaf for call in _running.copy() for leaf in call.leaves}
        outputs = [x for x in flatten(self.result)[0] if isinstance(x, Node)]
        return not leaves.isdisjoint(graph_order(*outputs))

    def __contains__(self, node: Any) -> bool:
        """Whether a node was made during the call. No older one can depend on the leaves."""
        return node.serial > self.began  # type: ignore[no-any-return]

    def gradients(self, output: Any, seed: Any) -> list[Any]:
        """The gradient at each leaf, given the gradient of `output`."""
        totals: dict[Node, Any] = {}
        if isinstance(output, Node):
            with np.errstate(all="ignore"):
                totals = chain.gradients(output, seed, self, among=self, as_nodes=self.as_nodes)
        return [totals[leaf] if leaf in totals else _full(leaf, 0.0) for leaf in self.leaves]

    def hand_back(self, x: Any, like: Any) -> Any:
        """A result in the form that the caller expects: a node, a float or an array."""
        if not self.as_nodes:
            return float(data_of(x)) if _is_scalar(like) else np.array(data_of(x))
        if isinstance(x, Value | Tensor):
            return x if is_recording() else x.detach()
        node = Value(x) if _is_scalar(like) and np.ndim(x) == 0 else Tensor(x)
        node.requires_grad = False
        return node


def _holds_nodes(x: Any) -> bool:
    if type(x) is np.ndarray and x.dtype == object:
        return any(isinstance(entry, Node) for entry in x.flat)
    return isinstance(x, Node)


def _positions(argnums: Any, count: int) -> list[int]:
    if type(argnums) is int and 0 <= argnums < count:
        return [argnums]
    asked: list[Any] = [argnums] if isinstance(argnums, Integral) else list(argnums)
    if not asked or not all(-count <= position < count for position in asked):
        raise ValueError(f"argnums is {argnums}, but the call has {count} positional argument(s).")
    positions = [position % count for position in asked]
    if len(set(positions)) != len(positions):
        raise ValueError(f"argnums is {argnums}, which names an argument twice.")
    return positions


def _fresh_leaf(x: Any) -> Value | Tensor:
    if type(x) is float:
        return Value(x)
    if isinstance(x, np.ndarray) and x.dtype == object:
        x = asarray(x)
    if not isinstance(x, Node):
        return Value(x) if is_number(x) and not isinstance(x, np.float32) else Tensor(x)
    # A new node, so that the function's other uses of x count as constants.
    whole_numbers = isinstance(x, Tensor) and x.dtype.kind != "f"
    leaf: Any = x.astype(np.float64) if whole_numbers else ops.identity(x)  # type: ignore[attr-defined]
    leaf.requires_grad = True
    logits.rederive(leaf)
    return leaf  # type: ignore[no-any-return]


def _is_scalar(like: Any) -> bool:
    return not isinstance(like, (Tensor, np.ndarray))


def _full(like: Any, number: float) -> Any:
    return number if _is_scalar(like) else np.full(like.shape, number, like.dtype)


def _check_number(result: Any) -> None:
    if not (isinstance(result, (Node, np.ndarray)) or is_number(result)):
        raise TypeError(
            f"grad needs a function that returns one number, not {type(result).__name__}. "
            "For several results, use jacobian."
        )
    if math.prod(shape_of(result)) != 1:
        raise ValueError(
            f"grad needs a function that returns one number, but the shape is {shape_of(result)}. "
            "Sum it, or use jacobian."
        )


@overload
def value_and_grad(f: Function) -> ValueAndGradient: ...
@overload
def value_and_grad(f: Function, argnums: Argnums) -> Callable[..., tuple[Any, Any]]: ...
def value_and_grad(f: Function, argnums: Argnums = 0) -> Callable[..., tuple[Any, Any]]:
    """The function that gives both f's value and its gradient, from one forward pass."""

    @functools.wraps(f, updated=())
    def value_and_gradient(*args: Any, **kwargs: Any) -> tuple[Any, Any]:
        call = _Call(f, argnums, args, kwargs)
        result = call.result
        if isinstance(result, np.ndarray) and result.dtype == object:
            result = asarray(result)
        _check_number(result)
        found = call.gradients(result, _full(result, 1.0))
        value = call.hand_back(result, result if shape_of(result) else 0.0)
        return value, call.layout.fill(map(call.hand_back, found, call.leaves))

    return value_and_gradient


@overload
def grad(f: Function) -> Gradient: ...
@overload
def grad(f: Function, argnums: Argnums) -> Function: ...
def grad(f: Function, argnums: Argnums = 0) -> Function:
    """The gradient of a function that returns one number.

    It is taken at the argument `argnums`, or at each of several, and has the argument's form: a
    float, an array, or lists, tuples and dicts of them.

    >>> grad(lambda x: x**3)(2.0), grad(grad(lambda x: x**3))(2.0)
    (12.0, 12.0)
    """
    both = value_and_grad(f, argnums)

    @functools.wraps(f, updated=())
    def gradient(*args: Any, **kwargs: Any) -> Any:
        return both(*args, **kwargs)[1]

    return gradient


@overload
def jacobian(f: Function) -> Jacobian: ...
@overload
def jacobian(f: Function, argnums: Argnums) -> Function: ...
def jacobian(f: Function, argnums: Argnums = 0) -> Function:
    """The derivative of each result with respect to each input.

    For arrays, its shape is the result's followed by the argument's. Where f returns a container,
    so does the Jacobian, with the argument's form inside each entry.
    """

    @functools.wraps(f, updated=())
    def jacobian_at(*args: Any, **kwargs: Any) -> Any:
        call = _Call(f, argnums, args, kwargs)
        outputs, layout = flatten(call.result)
        with recording():
            outputs = [x if is_number(x) else asarray(x) for x in outputs]
        return layout.fill(call.layout.fill(_blocks(call, output)) for output in outputs)

    return jacobian_at


def _blocks(call: _Call, output: Any) -> list[Any]:
    """The Jacobian of one output at each leaf. It takes a backward pass for each entry."""
    if not shape_of(output):
        return list(map(call.hand_back, call.gradients(output, _full(output, 1.0)), call.leaves))
    rows = []
    for place in np.ndindex(output.shape):
        seed = _full(output, 0.0)
        seed[place] = 1.0
        rows.append(call.gradients(output, seed))
    blocks = []
    for k, leaf in enumerate(call.leaves):
        block = stack([row[k] for row in rows]) if rows else np.zeros(0)
        blocks.append(call.hand_back(reshape(block, output.shape + leaf.shape), output))
    return blocks


@overload
def hessian(f: Function) -> Jacobian: ...
@overload
def hessian(f: Function, argnums: Argnums) -> Function: ...
def hessian(f: Function, argnums: Argnums = 0) -> Function:
    """The second derivatives of a function that returns one number."""
    return jacobian(grad(f, argnums), argnums)
