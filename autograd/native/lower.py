"""From a traced graph to a program: node by node, leaving out what is constant."""

import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from autograd.custom import Primitive
from autograd.ieee import silent
from autograd.mode import TraceError, recording, tracing
from autograd.native import elementwise
from autograd.native.program import Array, View, whole, without_ones
from autograd.native.simplify import Builder, number_in
from autograd.native.translations import ARITHMETIC, MOVES, dtype_of, reshape
from autograd.node import Node, data_of, graph_order, next_serial, shape_of
from autograd.operation import OPERATIONS
from autograd.value import Value

# From this many entries, calling NumPy's vector code beats the C library's functions.
_NUMPY_FROM = 1000

_FLOATS_TO_FLOAT = {
    OPERATIONS[name]
    for name in elementwise.CODE.keys() & OPERATIONS.keys() - elementwise.TESTS.keys() - {"where"}
}


class Lowering:
    """Translates nodes into views of a program's arrays."""

    def __init__(self, began: int) -> None:
        """Nodes older than the serial number `began` come from outside the trace."""
        self.build = Builder()
        self.views: dict[Node, View] = {}  # only for nodes that can differ from call to call
        self.captured: dict[Node, View] = {}  # the nodes from outside, which are read at every call
        self.ports: list[Array] = []
        self._began = began

    def port(self, like: Any, name: str) -> View:
        shape = shape_of(like)
        self.ports.append(Array("port", name, without_ones(shape), dtype_of(like)))
        return whole(self.ports[-1], shape)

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
            view = self.port(node, f"captured{len(self.captured)}")
            self.views[node] = self.captured[node] = view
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
        elif op.name in MOVES:
            found = MOVES[op.name](self.build, node, *operands, **node.params)
        elif op.name in ARITHMETIC and dtype in "fd":
            operands = [self.build.cast(view, dtype) for view in operands]
            found = ARITHMETIC[op.name](self.build, node, *operands, **node.params)
        if found is None:
            return self._call_numpy(node, operands)
        return self.build.cast(reshape(self.build, found, node.shape), dtype)

    def _elementwise(self, node: Any, dtype: str, operands: list[View]) -> View | None:
        name, build = node.op.name, self.build
        if name == "where":
            condition, *choices = operands
            choices = [build.cast(view, dtype) for view in choices]
            return build.map(name, dtype, build.cast(condition, "?"), *choices)
        if name.startswith("logical"):
            if any(np.dtype(view.array.dtype).kind in "iu" for view in operands):
                raise TraceError(
                    "& and | compile only on conditions, not on the bits of integers. "
                    "Write k % 2 for k & 1, or compare first, as in (k != 0) & (m != 0)."
                )
            return build.map(name, "?", *[build.cast(view, "?") for view in operands])
        if name in elementwise.TESTS:
            common = "f" if np.result_type(*node.input_data) == np.float32 else "d"
            return build.map(name, "?", *[build.cast(view, common) for view in operands])
        if dtype not in "fd":
            return None
        if name == "power" and number_in(operands[1]) == 0.5 and not operands[1].shape:
            return build.map("sqrt", dtype, build.cast(operands[0], dtype))  # as NumPy does
        result = build.map(name, dtype, *[build.cast(view, dtype) for view in operands])
        one_at_a_time = result.array.name == name and name in elementwise.FROM_C
        return None if one_at_a_time and math.prod(result.array.shape) >= _NUMPY_FROM else result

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
