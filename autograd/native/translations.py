"""What each operation on whole arrays is, in the compiler's loops.

Only forward operations appear here. A gradient arrives as more graph, built by the table's rules.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograd.mode import TraceError
from autograd.native.program import Array, Shape, View, long_axes, whole, without_ones
from autograd.native.simplify import Builder
from autograd.node import data_of

# From this many multiplications in one product, BLAS and its threads beat our own loops.
_BLAS_FROM = 1 << 25
# A float32 sum of more terms than this is kept in float64, or rounding errors would pile up.
_LONG_SUM = 1 << 13


def dtype_of(x: Any) -> str:
    data = data_of(x)
    return "d" if type(data) is float else np.result_type(data).char


def reshape(build: Builder, x: View, shape: Shape) -> View:
    if x.shape == shape:
        return x
    x = x.squeezed()
    if x.shape == without_ones(shape) or not x.indices:
        return x.rearranged(shape, long_axes(shape))
    return whole(build.add("reshape", "reshape", without_ones(shape), x.array.dtype, (x,)), shape)


def index(build: Builder, node: Any, x: View, *arrays: View, key: Any) -> View | None:
    if any(view.array.dtype == "?" and view.array.kind != "constant" for view in arrays):
        raise TraceError(
            "Indexing with a condition cannot be compiled: the shape of the result would depend "
            "on the data. Use where(condition, x, 0)."
        )
    if _is_basic(key):
        return x.sliced(key)
    whole_rows = isinstance(key[0], str) and all(p in (slice(None), ...) for p in key[1:])
    return take(build, x, arrays[0]) if whole_rows and arrays[0].array.dtype != "?" else None


def take(build: Builder, x: View, rows: View) -> View:
    """`x[rows]`. The operands loop over the result's axes, and `x` over the row as one more."""
    shape = rows.shape + x.shape[1:]
    axes = long_axes(shape)
    chosen = rows.rearranged(shape, range(len(rows.shape))).along(axes)
    new_axis = [len(shape), *range(len(rows.shape), len(shape))]
    source = x.rearranged((*shape, x.shape[0]), new_axis).along([*axes, len(shape)])
    array = build.add("take", "take", chosen.shape, x.array.dtype, (source, chosen), x.shape[0])
    return whole(array, shape)


def assemble(build: Builder, node: Any, parts: Sequence[View], keys: Sequence[Any]) -> View | None:
    dtype = dtype_of(node)
    if dtype not in "fd" or not all(map(_is_basic, keys)):
        return None
    canvas = whole(Array("port", "", without_ones(node.shape), dtype), node.shape)
    regions = [canvas.sliced(key) for key in keys]
    pairs = [
        (build.cast(part, dtype).broadcast(region.shape).squeezed(), region.squeezed())
        for part, region in zip(parts, regions, strict=True)
        if 0 not in region.shape
    ]
    pieces = tuple([piece for piece, _ in pairs])
    places = tuple([region.indices for _, region in pairs])
    array = build.add("assemble", node.op.name, canvas.array.shape, dtype, pieces, places)
    return whole(array, node.shape)


def stack(build: Builder, node: Any, *parts: View, axis: int) -> View | None:
    return assemble(build, node, parts, [(*[slice(None)] * axis, k) for k in range(len(parts))])


def concatenate(build: Builder, node: Any, *parts: View, axis: int) -> View | None:
    ends = np.cumsum([part.shape[axis] for part in parts]).tolist()
    spans = [slice(end - part.shape[axis], end) for part, end in zip(parts, ends, strict=True)]
    return assemble(build, node, parts, [(*[slice(None)] * axis, span) for span in spans])


def total_of(build: Builder, x: View, axis: Sequence[int]) -> View:
    dtype = x.array.dtype
    if math.prod(x.shape[k] for k in axis) > _LONG_SUM:
        x = build.cast(x, "d")
    return build.cast(build.reduce("sum", [x], axis), dtype)


def product(
    build: Builder, factors: Sequence[View], terms: Sequence[Any], result: Sequence[Any]
) -> View | None:
    """An einsum of one or two factors. `terms` and `result` name the axes."""
    lengths: dict[Any, int] = dict.fromkeys(result, 1)
    for factor, term in zip(factors, terms, strict=True):
        for letter, length in zip(term, factor.shape, strict=True):
            lengths[letter] = length if length != 1 else lengths.get(letter, 1)
    letters, shape = list(lengths), tuple(lengths.values())
    if len(factors) > 2 or not 0 < math.prod(shape) < _BLAS_FROM:
        return None
    spread = [
        factor.rearranged(shape, [letters.index(letter) for letter in term])
        for factor, term in zip(factors, terms, strict=True)
    ]
    summed = build.reduce("sum", spread, range(len(result), len(letters)))
    return summed.along(range(len(result)))


def matmul(build: Builder, node: Any, x: View, y: View) -> View | None:
    # Batch axes are named by their distance from the end, which lines them up.
    left = [*range(-len(x.shape), -2), "row", "inner"][-len(x.shape) :]
    right = [*range(-len(y.shape), -2), "inner", "column"] if y.shape[1:] else ["inner"]
    batch = range(-max(len(left), len(right)), -2)
    outer = [letter for letter in ("row", "column") if letter in left + right]
    return product(build, [x, y], [left, right], [*batch, *outer])


def linear(build: Builder, node: Any, x: View, weight: View, bias: View) -> View | None:
    sums = product(build, [x, weight], ["ik", "jk"], "ij")
    return sums and build.apply("add", sums, bias)


def softmax(build: Builder, x: View, axis: Sequence[int]) -> tuple[View, View]:
    """The softmax and its logarithm. Whichever is not used is dropped as dead."""
    shifted = build.apply("subtract", x, build.reduce("shift", [x], axis))
    powers = build.apply("exp", shifted)
    total = total_of(build, powers, axis)
    p = build.apply("divide", powers, total)
    log_p = build.apply("subtract", shifted, build.apply("log", total))
    build.shortcut("exp", log_p, p)
    return p, log_p


def logsumexp(build: Builder, node: Any, x: View, axis: Sequence[int], keepdims: bool) -> View:
    shift = build.apply("finite_or_zero", build.reduce("shift", [x], axis))
    total = total_of(build, build.apply("exp", build.apply("subtract", x, shift)), axis)
    return build.apply("add", shift, build.apply("log", total))


def one_hot(build: Builder, classes: View, columns: int, dtype: str) -> View:
    """Whether each column is its row's class. A class that is no column fails the run."""
    dtype = dtype if columns < 1 << 24 else "d"  # float32 counts exactly only so far
    classes = build.cast(classes, dtype)
    lowest, highest = (build.reduce(name, [classes], [0]) for name in ("min", "max"))
    bounds = build.apply("check_range", lowest, highest, float(columns))
    build.checks.append(bounds.array)
    numbers = build.constant(np.arange(columns, dtype=dtype))
    return build.map("equal", "?", classes.sliced((..., None)), numbers)


def pick(build: Builder, node: Any, x: View, classes: View) -> View | None:
    if x.array.dtype not in "fd":
        return None
    return total_of(build, _in_class(build, x, classes, x.shape[1]), [1])


def place(build: Builder, node: Any, g: View, classes: View, columns: int) -> View:
    return _in_class(build, g.sliced((..., None)), classes, columns)


def _in_class(build: Builder, x: View, classes: View, columns: int) -> View:
    dtype = x.array.dtype
    chosen = one_hot(build, classes, columns, dtype)
    return build.map("where", dtype, chosen, x, build.number(0.0, dtype))


def weighted_sum(build: Builder, node: Any, *inputs: View) -> View:
    n, total = len(inputs) // 2, inputs[-1]
    for weight, x in zip(inputs[:n], inputs[n:-1], strict=True):
        total = build.apply("add", total, build.apply("multiply", weight, x))
    return total


def log_sum_exp(build: Builder, node: Any, *inputs: View) -> View:
    total = inputs[0]
    for x in inputs[1:]:
        total = build.apply("logaddexp", total, x)
    return total


def _is_basic(key: Sequence[Any]) -> bool:
    return not any(isinstance(part, str | bool) for part in key)


Translation = Callable[..., View | None]  # None leaves the operation to NumPy


def _folding(name: str) -> Translation:
    return lambda build, node, x, axis, keepdims: build.reduce(name, [x], axis)


# Operations that move entries of any type.
MOVES: dict[str, Translation] = {
    "astype": lambda build, node, x, dtype: build.cast(x, dtype_of(node)),
    "broadcast_to": lambda build, node, x, shape: x.broadcast(node.shape),
    "concatenate": concatenate,
    "detach": lambda build, node, x: build.cast(x, dtype_of(node)),
    "identity": lambda build, node, x: build.cast(x, dtype_of(node)),
    "index": index,
    "pick": pick,
    "place": place,
    "reshape": lambda build, node, x, shape: x,
    "scatter": lambda build, node, *parts, keys, shape: assemble(build, node, parts, keys),
    "stack": stack,
    "transpose": lambda build, node, x, axes: x.along(axes),
}

# Operations on floats, whose operands are first cast to the result's type.
ARITHMETIC: dict[str, Translation] = {
    "einsum": lambda build, node, *factors, terms, result: product(build, factors, terms, result),
    "linear": linear,
    "log_softmax": lambda build, node, x, axis: softmax(build, x, axis)[1],
    "log_sum_exp": log_sum_exp,
    "logsumexp": logsumexp,
    "matmul": matmul,
    "max": _folding("max"),
    "mean": lambda build, node, x, axis, keepdims: build.apply(
        "divide", total_of(build, x, axis), float(math.prod(x.shape[k] for k in axis))
    ),
    "min": _folding("min"),
    "norm": lambda build, node, x, axis, keepdims: build.apply(
        "sqrt", total_of(build, build.apply("square", x), axis)
    ),
    "prod": _folding("prod"),
    "softmax": lambda build, node, x, axis: softmax(build, x, axis)[0],
    "sum": lambda build, node, x, axis, keepdims: total_of(build, x, axis),
    "weighted_sum": weighted_sum,
}
