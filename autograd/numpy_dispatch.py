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
    return isinstance(x, (Node, list, tuple)) or is_number(x) or hasattr(x, "__array__")


def compare(test: Op, x: Any, y: Any) -> Any:
    """A comparison of data: plain booleans, or a node while tracing."""
    if is_tracing():
        return test(x, y)
    if isinstance(x, (list, tuple)) or isinstance(y, (list, tuple)):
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
    np.vecdot: lambda x, y: reductions.sum(ops.multiply(x, y), -1),
    np.trunc: lambda x: ops.where(x < 0, ops.ceil(x), ops.floor(x)),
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
# SciPy's ufuncs come here too. They are known by name, so that SciPy need not be installed.
_SCIPY_UFUNCS: dict[str, Function] = {
    "expit": ops.sigmoid,
    "log_expit": lambda x: -ops.softplus(-x),
    "logit": lambda p: ops.log(p) - ops.log1p(-p),
}
_UFUNC_METHODS: dict[tuple[np.ufunc, str], Function] = {
    (np.add, "reduce"): reductions.sum,
    (np.multiply, "reduce"): reductions.prod,
    (np.maximum, "reduce"): reductions.max,
    (np.minimum, "reduce"): reductions.min,
    (np.logaddexp, "reduce"): reductions.logsumexp,
    (np.add, "accumulate"): reductions.cumsum,
    (np.multiply, "accumulate"): reductions.cumprod,
}

# With Any for `object`, mypy would compare the overloads of all these keys, and take minutes.
_FUNCTIONS: dict[object, Function] = {
    np.amax: reductions.max,
    np.amin: reductions.min,
    np.append: derived.append,
    np.around: derived.round,
    np.astype: shapes.astype,
    np.atleast_1d: derived.atleast_1d,
    np.atleast_2d: derived.atleast_2d,
    np.average: derived.average,
    np.broadcast_to: shapes.broadcast_to,
    np.clip: derived.clip,
    np.column_stack: derived.column_stack,
    np.concatenate: shapes.concatenate,
    np.copy: ops.identity,
    np.cross: derived.cross,
    np.cumprod: reductions.cumprod,
    np.cumsum: reductions.cumsum,
    np.diag: derived.diag,
    np.diff: derived.diff,
    np.dot: products.dot,
    np.einsum: products.einsum,
    np.expand_dims: shapes.expand_dims,
    np.full_like: derived.full_like,
    np.hstack: derived.hstack,
    np.inner: derived.inner,
    np.linalg.matmul: products.matmul,
    np.linalg.norm: reductions.norm,
    np.matrix_transpose: lambda x: x.mT,
    np.max: reductions.max,
    np.mean: reductions.mean,
    np.median: derived.median,
    np.min: reductions.min,
    np.moveaxis: shapes.moveaxis,
    np.outer: products.outer,
    np.pad: derived.pad,
    np.polyval: derived.polyval,
    np.prod: reductions.prod,
    np.ptp: derived.ptp,
    np.ravel: shapes.ravel,
    np.real: ops.identity,
    np.reshape: shapes.reshape,
    np.round: derived.round,
    np.sort: derived.sort,
    np.squeeze: shapes.squeeze,
    np.stack: shapes.stack,
    np.std: reductions.std,
    np.sum: reductions.sum,
    np.swapaxes: shapes.swapaxes,
    np.take: derived.take,
    np.tensordot: products.tensordot,
    np.trace: derived.trace,
    np.transpose: shapes.transpose,
    np.tril: derived.tril,
    np.triu: derived.triu,
    np.var: reductions.var,
    np.vdot: lambda x, y: products.dot(shapes.ravel(x), shapes.ravel(y)),
    np.vstack: derived.vstack,
    np.where: _where,
}
_REARRANGING: tuple[Function, ...] = (
    np.array_split, np.delete, np.diagonal, np.flip, np.fliplr, np.flipud, np.repeat, np.roll,
    np.split, np.take_along_axis, np.tile,
)  # fmt: skip
_FUNCTIONS.update({function: derived.by_position(function) for function in _REARRANGING})

# These give shapes, positions or truth values, which have no gradient to lose.
_OF_SHAPE = {
    np.empty_like, np.iscomplexobj, np.ndim, np.ones_like, np.result_type, np.shape, np.size,
    np.zeros_like,
}  # fmt: skip
_OF_DATA = {
    np.all, np.allclose, np.any, np.argmax, np.argmin, np.argsort, np.array_equal,
    np.count_nonzero, np.isclose, np.nonzero,
}  # fmt: skip

# NumPy's names for a function's leading arguments, in the order that they come.
_OPERAND_NAMES = ("p", "a", "A", "arr", "array", "arrays", "ary", "m", "tup", "v", "val", "x", "b")


def _unsupported(name: str) -> TypeError:
    return TypeError(
        f"{name} is not differentiable here, and running it would cut the gradient. Write it "
        "with supported operations, define it with autograd.primitive, or give it .data."
    )


def call_ufunc(node: Node, ufunc: np.ufunc, method: str, *inputs: Any, **kwargs: Any) -> Any:
    """`__array_ufunc__`: np.tanh(x), and `array * x` with the array on the left."""
    function = _UFUNCS.get(ufunc) or _SCIPY_UFUNCS.get(ufunc.__name__)
    if function is None or method != "__call__" or kwargs:
        return _call_with_options(ufunc, method, inputs, kwargs)
    if not isinstance(function, Op):
        return function(*inputs)
    return function.on(node, inputs) if function.differentiable else compare(function, *inputs)


def _call_with_options(ufunc: np.ufunc, method: str, inputs: Any, kwargs: dict[str, Any]) -> Any:
    if "out" in kwargs:
        raise TypeError(
            "A plain array cannot hold a gradient, so it cannot take this result in place. "
            "Write a = a + x for a += x, or build the array with stack, concatenate or where. "
            "To change data outside the graph, use x.data or x.grad."
        )
    kwargs = {name: x for name, x in kwargs.items() if x is not None or name == "axis"}
    if (ufunc, method) in _UFUNC_METHODS and kwargs.keys() <= {"axis", "keepdims"}:
        return _UFUNC_METHODS[ufunc, method](*inputs, **{"axis": 0, **kwargs})
    if ufunc in _UFUNCS and not kwargs and method in ("__call__", "outer"):
        if method == "outer":
            x, y = map(shapes.asarray, inputs)
            inputs = shapes.reshape(x, x.shape + (1,) * y.ndim), y
        return ufunc(*inputs)
    name = f"np.{ufunc.__name__}" if hasattr(np, ufunc.__name__) else ufunc.__name__
    name += "" if method == "__call__" else f".{method}"
    raise _unsupported(name + "".join(f" with {option}=" for option in kwargs))


def call_function(
    node: Node, function: Function, types: object, args: Any, kwargs: Mapping[str, Any]
) -> Any:
    """`__array_function__`: np.sum(x, axis=0) and the like."""
    if function in _FUNCTIONS:
        ours = _FUNCTIONS[function]
        return _call_with_keywords(function, args, dict(kwargs)) if kwargs else ours(*args)
    if function in _OF_DATA:
        refuse_while_tracing(_name(function), "Use max, comparisons and where.")
    elif function not in _OF_SHAPE:
        raise _unsupported(_name(function))
    return function(*map(data_of, args), **{name: data_of(x) for name, x in kwargs.items()})


def _call_with_keywords(function: Function, args: Any, kwargs: dict[str, Any]) -> Any:
    """Put NumPy's keywords in our terms."""
    args = [*args, *[kwargs.pop(name) for name in _OPERAND_NAMES if name in kwargs]]
    for name, setting in list(kwargs.items()):
        in_c_order = name == "order" and setting == "C"
        if (setting is None and name != "axis") or in_c_order or name in ("kind", "stable"):
            del kwargs[name]  # it changes nothing
        elif name in ("casting", "initial", "order", "out", "where"):
            raise _unsupported(f"{_name(function)} with {name}=")
    if "correction" in kwargs:
        kwargs["ddof"] = kwargs.pop("correction")
    if "dtype" not in kwargs:
        return _FUNCTIONS[function](*args, **kwargs)
    dtype = kwargs.pop("dtype")
    if isinstance(args[0], Node):
        args[0] = shapes.astype(args[0], dtype)
    return shapes.astype(_FUNCTIONS[function](*args, **kwargs), dtype)


def _name(function: Function) -> str:
    return f"{function.__module__.replace('numpy', 'np')}.{function.__name__}"
