"""NumPy's functions, when they are given nodes. What is not listed here raises."""

import math
from collections.abc import Mapping
from typing import Any

import numpy as np

from autograd import ops
from autograd.arrays import derived, products, reductions, shapes
from autograd.mode import is_tracing, refuse_while_tracing
from autograd.node import Node, data_of
from autograd.operation import OPERATIONS, Function, Op
from autograd.reals import is_number


def is_numeric(x: object) -> bool:
    """Whether `==` with this should compare numbers."""
    return isinstance(x, Node | np.ndarray | list | tuple) or is_number(x)


def compare(test: Op, x: Any, y: Any) -> Any:
    """A comparison of data: plain booleans, or a node while tracing."""
    if is_tracing():
        return test(x, y)
    if isinstance(x, list | tuple) or isinstance(y, list | tuple):
        x, y = shapes.asarray(x), shapes.asarray(y)
    return test(data_of(x), data_of(y))


def _where(condition: Any, *choices: Any) -> Any:
    return ops.where(condition, *choices) if choices else np.nonzero(condition)


# An elementwise row of the table serves the ufunc that is its array kernel.
_UFUNCS: dict[Any, Function] = {
    **{op.array: op for op in OPERATIONS.values() if isinstance(op.array, np.ufunc)},
    np.matmul: products.MATMUL,
    np.fabs: ops.absolute,
    np.float_power: ops.power,
    np.conjugate: ops.identity,
    np.reciprocal: lambda x: 1 / x,
    np.exp2: lambda x: 2**x,
    np.deg2rad: lambda x: x * (math.pi / 180),
    np.radians: lambda x: x * (math.pi / 180),
    np.rad2deg: lambda x: x * (180 / math.pi),
    np.degrees: lambda x: x * (180 / math.pi),
    np.isnan: lambda x: compare(ops.not_equal, x, x),
    np.isinf: lambda x: abs(x) == math.inf,
    np.isfinite: lambda x: abs(x) < math.inf,
    np.logical_not: lambda x: x == 0,
    np.bitwise_and: lambda x, y: x & y if isinstance(x, Node) else y & x,
    np.bitwise_or: lambda x, y: x | y if isinstance(x, Node) else y | x,
}

_FUNCTIONS: dict[Any, Function] = {
    np.amax: reductions.max,
    np.amin: reductions.min,
    np.append: derived.append,
    np.astype: lambda x, dtype: x.astype(dtype),
    np.atleast_1d: derived.atleast_1d,
    np.atleast_2d: derived.atleast_2d,
    np.average: derived.average,
    np.broadcast_to: shapes.broadcast_to,
    np.clip: derived.clip,
    np.column_stack: derived.column_stack,
    np.concatenate: shapes.concatenate,
    np.copy: ops.identity,
    np.cumprod: reductions.cumprod,
    np.cumsum: reductions.cumsum,
    np.diag: derived.diag,
    np.diff: derived.diff,
    np.dot: products.dot,
    np.einsum: products.einsum,
    np.expand_dims: shapes.expand_dims,
    np.hstack: derived.hstack,
    np.inner: derived.inner,
    np.linalg.norm: reductions.norm,
    np.max: reductions.max,
    np.mean: reductions.mean,
    np.min: reductions.min,
    np.moveaxis: shapes.moveaxis,
    np.outer: products.outer,
    np.prod: reductions.prod,
    np.ravel: shapes.ravel,
    np.reshape: shapes.reshape,
    np.sort: derived.sort,
    np.squeeze: shapes.squeeze,
    np.stack: shapes.stack,
    np.std: reductions.std,
    np.sum: reductions.sum,
    np.swapaxes: shapes.swapaxes,
    np.tensordot: products.tensordot,
    np.trace: derived.trace,
    np.transpose: shapes.transpose,
    np.tril: derived.tril,
    np.triu: derived.triu,
    np.var: reductions.var,
    np.vstack: derived.vstack,
    np.where: _where,
}
_REARRANGING: tuple[Function, ...] = (
    np.array_split, np.delete, np.diagonal, np.flip, np.fliplr, np.flipud, np.repeat, np.roll,
    np.split, np.take, np.take_along_axis, np.tile,
)  # fmt: skip
_FUNCTIONS.update({function: derived.by_position(function) for function in _REARRANGING})

# These give shapes, positions or truth values, which have no gradient to lose.
_OF_SHAPE = {np.empty_like, np.ndim, np.ones_like, np.shape, np.size, np.zeros_like}
_OF_DATA = {
    np.all, np.allclose, np.any, np.argmax, np.argmin, np.argsort, np.array_equal,
    np.count_nonzero, np.isclose, np.nonzero,
}  # fmt: skip


def _unsupported(name: str) -> TypeError:
    return TypeError(
        f"{name} is not differentiable here, and running it would cut the gradient. Write it "
        "with supported operations, define it with autograd.primitive, or give it .data."
    )


def call_ufunc(node: Node, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
    """`__array_ufunc__`: np.tanh(x), and `array * x` with the array on the left."""
    function = _UFUNCS.get(ufunc)
    if function is None or method != "__call__":
        raise _unsupported(f"np.{ufunc.__name__}" + ("" if method == "__call__" else f".{method}"))
    if "out" in kwargs:
        raise TypeError(
            "A plain array cannot hold a gradient, so it cannot take this result in place. "
            "Write a = a + x for a += x, or build the array with stack, concatenate or where."
        )
    if kwargs:
        raise _unsupported(f"np.{ufunc.__name__} with {', '.join(kwargs)}=")
    if isinstance(function, Op) and not function.differentiable:
        return compare(function, *inputs)
    return function(*inputs)


def call_function(
    node: Node, function: Function, types: object, args: Any, kwargs: Mapping[str, Any]
) -> Any:
    """`__array_function__`: np.sum(x, axis=0) and the like."""
    if function in _FUNCTIONS:
        for option in ("out", "dtype", "where", "initial", "order"):
            if kwargs.get(option) is not None:
                raise _unsupported(f"np.{function.__name__} with {option}=")
        given = {name: setting for name, setting in kwargs.items() if setting is not None}
        if "axis" in kwargs:
            given["axis"] = kwargs["axis"]
        return _FUNCTIONS[function](*args, **given)
    if function in _OF_DATA:
        refuse_while_tracing(f"np.{function.__name__}", "Use max, comparisons and where.")
    elif function not in _OF_SHAPE:
        raise _unsupported(f"np.{function.__name__}")
    return function(*map(data_of, args), **{name: data_of(x) for name, x in kwargs.items()})
