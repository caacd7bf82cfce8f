"""From a traced graph to a program: what each operation is, in loops.

Only forward operations appear here. A gradient arrives as more graph, built by the table's rules.
"""

import math
from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograd.custom import Primitive
from autograd.ieee import silent
from autograd.mode import TraceError, recording, tracing
from autograd.native import elementwise
from autograd.native.program import Array, Shape, View, long_axes, whole, without_ones
from autograd.native.simplify import Builder, number_in
from autograd.node import Node, data_of, graph_order, next_serial
from autograd.operation import OPERATIONS
from autograd.value import Value

# From this many multiplications in one product, BLAS and its threads beat our own loops.
_BLAS_FROM = 1 << 25
# A float32 sum of more terms than this is kept in float64, or rounding errors would pile up.
_LONG_SUM = 1 << 13

_FLOATS_TO_FLOAT = {
    OPERATIONS[name]
    for name in elementwise.CODE.keys() & OPERATIONS.keys() - elementwise.TESTS.keys() - {"where"}
}


def dtype_of(x: Any) -> str:
    data = data_of(x)
    return "d" if type(data) is float else np.result_type(data).char


class Lowering:
    """Translates nodes into views of a program's arrays."""

    def __init__(self, began: int, captured: Callable[[Node], View]) -> None:
        """Nodes older than `began` come from outside the trace, and `captured` supplies them."""
        self.build = Builder()
        self.views: dict[Node, View] = {}  # only for nodes that can differ from call to call
        self.checks: list[Array] = []
        self._began, self._captured = began, captured

    def lower(self, roots: Sequence[Node], after: int) -> None:
        """Translate the nodes behind the roots, back to the serial number `after`."""
        views = self.views
        for node in graph_order(*roots, keep=lambda node: node.serial > after):
            if node.op is None or node.serial <= after or node in views:
                continue
            operands = [
                views.get(x) or self._variable(x) if isinstance(x, Node) else None
                for x in node.inputs
            ]
            if not any(operands) or 0 in node.shape:
                continue  # a constant: the trace has already computed it
            if not all(operands):
                data = node.input_data
                operands = [view or self.build.constant(data[k]) for k, view in enumerate(operands)]
            if type(node) is Value and node.op in _FLOATS_TO_FLOAT:  # most of a long program
                views[node] = self.build.map(node.op.name, "d", *operands)  # type: ignore[arg-type]
            else:
                views[node] = self._translate(node, operands)  # type: ignore[arg-type]

    def _variable(self, node: Node) -> View | None:
        view = self.views.get(node)
        if view is None and node.serial < self._began and 0 not in node.shape:
            view = self.views[node] = self._captured(node)
        return view

    def view(self, x: Any) -> View:
        """A lowered node, or plain data, as a view."""
        variable = self._variable(x) if isinstance(x, Node) else None
        return variable or self.build.constant(data_of(x))

    def _translate(self, node: Any, operands: list[View]) -> View:
        op, dtype = node.op, dtype_of(node)
        found = None
        if isinstance(op, Primitive):
            found = self._inline(node)
        elif op.name in elementwise.CODE:
            found = self._elementwise(node, dtype, operands)
        elif op.name in _MOVES:
            found = _MOVES[op.name](self, node, *operands, **node.params)
        elif op.name in _ARITHMETIC and dtype in "fd":
            operands = [self.build.cast(view, dtype) for view in operands]
            found = _ARITHMETIC[op.name](self, node, *operands, **node.params)
        if found is None:
            return self._call_numpy(node, operands)
        return self.build.cast(self.reshape(found, node.shape), dtype)

    def _elementwise(self, node: Any, dtype: str, operands: list[View]) -> View | None:
        name, build = node.op.name, self.build
        if name == "where":
            condition, *choices = operands
            choices = [build.cast(view, dtype) for view in choices]
            return build.map(name, dtype, build.cast(condition, "?"), *choices)
        if name in elementwise.TESTS:
            common = "?" if name.startswith("logical") else np.result_type(*node.input_data).char
            if common not in "fd" and not name.startswith("logical"):
                common = "d"
            return build.map(name, "?", *[build.cast(view, common) for view in operands])
        if dtype not in "fd":
            return None
        if name == "power" and number_in(operands[1]) == 0.5 and not operands[1].shape:
            return build.map("sqrt", dtype, build.cast(operands[0], dtype))  # as NumPy does
        return build.map(name, dtype, *[build.cast(view, dtype) for view in operands])

    def _inline(self, node: Any) -> View | None:
        """A user's operation as the operations that it is written with, if it can be traced."""
        after = next_serial()
        try:
            with tracing(), recording():
                result = node.op.forward(*node.inputs)
        except Exception:  # it has just run on plain data, so it is only nodes that it cannot take
            return None
        if not isinstance(result, Node) or result.shape != node.shape:
            return None
        self.lower([result], after)
        return self.build.cast(self.view(result), dtype_of(node))

    def _call_numpy(self, node: Any, operands: list[View]) -> View:
        op, params, shape = node.op, node.params, node.shape
        # Python's floats must arrive as such: as arrays they would widen a float32.
        numbers = [type(x) in (float, int) for x in node.input_data]

        def call(*arrays: Any) -> Any:
            inputs = [x.item() if number else x for x, number in zip(arrays, numbers, strict=True)]
            result = silent().run(op.array, *inputs, **params)
            if np.shape(result) != shape:
                raise TraceError(f"The shape of {op.name}'s result depends on the data.")
            return result

        array = self.build.add(
            "call", op.name, without_ones(shape), dtype_of(node), tuple(operands), call
        )
        return whole(array, shape)

    def reshape(self, x: View, shape: Shape) -> View:
        if x.shape == shape:
            return x
        x = x.squeezed()
        if x.shape == without_ones(shape) or not x.indices:
            return x.rearranged(shape, long_axes(shape))
        return whole(
            self.build.add("reshape", "reshape", without_ones(shape), x.array.dtype, (x,)), shape
        )

    def index(self, node: Any, x: View, *arrays: View, key: Any) -> View | None:
        for given, view in zip(node.inputs[1:], arrays, strict=True):
            if view.array.dtype == "?" and isinstance(given, Node) and given in self.views:
                raise TraceError(
                    "Indexing with a condition cannot be compiled: the shape of the result would "
                    "depend on the data. Use where(condition, x, 0)."
                )
        if _is_basic(key):
            return x.sliced(key)
        whole_rows = isinstance(key[0], str) and all(p in (slice(None), ...) for p in key[1:])
        return self.take(x, arrays[0]) if whole_rows and arrays[0].array.dtype != "?" else None

    def take(self, x: View, rows: View) -> View:
        """`x[rows]`. The operands loop over the result's axes, and `x` over the row as one more."""
        shape = rows.shape + x.shape[1:]
        axes = long_axes(shape)
        chosen = rows.rearranged(shape, range(len(rows.shape))).along(axes)
        new_axis = [len(shape), *range(len(rows.shape), len(shape))]
        source = x.rearranged((*shape, x.shape[0]), new_axis).along([*axes, len(shape)])
        array = self.build.add(
            "take", "take", chosen.shape, x.array.dtype, (source, chosen), x.shape[0]
        )
        return whole(array, shape)

    def assemble(self, node: Any, parts: Sequence[View], keys: Sequence[Any]) -> View | None:
        dtype = dtype_of(node)
        if dtype not in "fd" or not all(map(_is_basic, keys)):
            return None
        canvas = whole(Array("port", "", without_ones(node.shape), dtype), node.shape)
        regions = [canvas.sliced(key) for key in keys]
        pairs = [
            (self.build.cast(part, dtype).broadcast(region.shape).squeezed(), region.squeezed())
            for part, region in zip(parts, regions, strict=True)
            if 0 not in region.shape
        ]
        pieces = tuple([piece for piece, _ in pairs])
        places = tuple([region.indices for _, region in pairs])
        array = self.build.add("assemble", node.op.name, canvas.array.shape, dtype, pieces, places)
        return whole(array, node.shape)

    def stack(self, node: Any, *parts: View, axis: int) -> View | None:
        return self.assemble(node, parts, [(*[slice(None)] * axis, k) for k in range(len(parts))])

    def concatenate(self, node: Any, *parts: View, axis: int) -> View | None:
        ends = np.cumsum([part.shape[axis] for part in parts]).tolist()
        spans = [slice(end - part.shape[axis], end) for part, end in zip(parts, ends, strict=True)]
        return self.assemble(node, parts, [(*[slice(None)] * axis, span) for span in spans])

    def sum(self, x: View, axis: Sequence[int]) -> View:
        dtype = x.array.dtype
        if math.prod(x.shape[k] for k in axis) > _LONG_SUM:
            x = self.build.cast(x, "d")
        return self.build.cast(self.build.reduce("sum", [x], axis), dtype)

    def apply(self, name: str, x: View, *others: View | float) -> View:
        """An elementwise operation in the type of `x`."""
        dtype = x.array.dtype
        rest = [y if isinstance(y, View) else self.build.number(y, dtype) for y in others]
        return self.build.map(name, dtype, x, *rest)

    def product(
        self, factors: Sequence[View], terms: Sequence[Any], result: Sequence[Any]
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
        summed = self.build.reduce("sum", spread, range(len(result), len(letters)))
        return summed.along(range(len(result)))

    def matmul(self, node: Any, x: View, y: View) -> View | None:
        # Batch axes are named by their distance from the end, which lines them up.
        left = [*range(-len(x.shape), -2), "row", "inner"][-len(x.shape) :]
        right = [*range(-len(y.shape), -2), "inner", "column"] if y.shape[1:] else ["inner"]
        batch = range(-max(len(left), len(right)), -2)
        outer = [letter for letter in ("row", "column") if letter in left + right]
        return self.product([x, y], [left, right], [*batch, *outer])

    def linear(self, node: Any, x: View, weight: View, bias: View) -> View | None:
        product = self.product([x, weight], ["ik", "jk"], "ij")
        return product and self.apply("add", product, bias)

    def softmax(self, x: View, axis: Sequence[int]) -> tuple[View, View]:
        """The softmax and its logarithm. Whichever is not used is dropped as dead."""
        shifted = self.apply("subtract", x, self.build.reduce("shift", [x], axis))
        powers = self.apply("exp", shifted)
        total = self.sum(powers, axis)
        p = self.apply("divide", powers, total)
        log_p = self.apply("subtract", shifted, self.apply("log", total))
        self.build.shortcut("exp", log_p, p)
        return p, log_p

    def logsumexp(self, node: Any, x: View, axis: Sequence[int], keepdims: bool) -> View:
        shift = self.apply("finite_or_zero", self.build.reduce("shift", [x], axis))
        total = self.sum(self.apply("exp", self.apply("subtract", x, shift)), axis)
        return self.apply("add", shift, self.apply("log", total))

    def one_hot(self, classes: View, columns: int, dtype: str) -> View:
        """Whether each column is its row's class. A class that is no column fails the run."""
        build = self.build
        dtype = dtype if columns < 1 << 24 else "d"  # float32 counts exactly only so far
        classes = build.cast(classes, dtype)
        lowest, highest = (build.reduce(name, [classes], [0]) for name in ("min", "max"))
        bounds = self.apply("check_range", lowest, highest, float(columns))
        self.checks.append(bounds.array)
        numbers = build.constant(np.arange(columns, dtype=dtype))
        return build.map("equal", "?", classes.sliced((..., None)), numbers)

    def pick(self, node: Any, x: View, classes: View) -> View | None:
        if x.array.dtype not in "fd":
            return None
        return self.sum(self._in_class(x, classes, x.shape[1]), [1])

    def place(self, node: Any, g: View, classes: View, columns: int) -> View:
        return self._in_class(g.sliced((..., None)), classes, columns)

    def _in_class(self, x: View, classes: View, columns: int) -> View:
        dtype = x.array.dtype
        chosen = self.one_hot(classes, columns, dtype)
        return self.build.map("where", dtype, chosen, x, self.build.number(0.0, dtype))

    def weighted_sum(self, node: Any, *inputs: View) -> View:
        n, total = len(inputs) // 2, inputs[-1]
        for weight, x in zip(inputs[:n], inputs[n:-1], strict=True):
            total = self.apply("add", total, self.apply("multiply", weight, x))
        return total

    def log_sum_exp(self, node: Any, *inputs: View) -> View:
        total = inputs[0]
        for x in inputs[1:]:
            total = self.apply("logaddexp", total, x)
        return total


def _is_basic(key: Sequence[Any]) -> bool:
    return not any(isinstance(part, str | bool) for part in key)


Translation = Callable[..., View | None]  # None leaves the operation to NumPy


def _folding(name: str) -> Translation:
    return lambda to, node, x, axis, keepdims: to.build.reduce(name, [x], axis)


# Operations that move entries of any type.
_MOVES: dict[str, Translation] = {
    "astype": lambda to, node, x, dtype: to.build.cast(x, dtype_of(node)),
    "broadcast_to": lambda to, node, x, shape: x.broadcast(node.shape),
    "concatenate": Lowering.concatenate,
    "detach": lambda to, node, x: to.build.cast(x, dtype_of(node)),
    "identity": lambda to, node, x: to.build.cast(x, dtype_of(node)),
    "index": Lowering.index,
    "pick": Lowering.pick,
    "place": Lowering.place,
    "reshape": lambda to, node, x, shape: x,
    "scatter": lambda to, node, *parts, keys, shape: to.assemble(node, parts, keys),
    "stack": Lowering.stack,
    "transpose": lambda to, node, x, axes: x.along(axes),
}

# Operations on floats, whose operands are first cast to the result's type.
_ARITHMETIC: dict[str, Translation] = {
    "einsum": lambda to, node, *factors, terms, result: to.product(factors, terms, result),
    "linear": Lowering.linear,
    "log_softmax": lambda to, node, x, axis: to.softmax(x, axis)[1],
    "log_sum_exp": Lowering.log_sum_exp,
    "logsumexp": Lowering.logsumexp,
    "matmul": Lowering.matmul,
    "max": _folding("max"),
    "mean": lambda to, node, x, axis, keepdims: to.apply(
        "divide", to.sum(x, axis), float(math.prod(x.shape[k] for k in axis))
    ),
    "min": _folding("min"),
    "norm": lambda to, node, x, axis, keepdims: to.apply(
        "sqrt", to.sum(to.apply("square", x), axis)
    ),
    "prod": _folding("prod"),
    "softmax": lambda to, node, x, axis: to.softmax(x, axis)[0],
    "sum": lambda to, node, x, axis, keepdims: to.sum(x, axis),
    "weighted_sum": Lowering.weighted_sum,
}
