"""Runs a function once on stand-in nodes, and keeps the operations that it did as a program."""

import gc
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from typing import Any, NoReturn

import numpy as np

from autograd.functions import constant
from autograd.mode import TraceError, recording, tracing
from autograd.native.lower import Lowering
from autograd.native.program import Array, Program, View
from autograd.node import Node, data_of, next_serial
from autograd.tensor import Tensor, constant_tensor


@contextmanager
def without_collector() -> Iterator[None]:
    """A long trace makes a million objects and no cycles. Seeking them would double its time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@contextmanager
def standing_in() -> Iterator[None]:
    """Record every operation, and explain the errors that come of a node not being an array."""
    try:
        with tracing(), recording():
            yield
    except (TypeError, AttributeError) as error:
        if not isinstance(error, TraceError):
            error.add_note(
                "To be compiled, the function ran with a Value for each float that it is given, "
                "and a Tensor for each array. Use those as they are, not through np.asarray or "
                "Tensor(x), and write array[k] as constant(array)[k]."
            )
        raise


class _GivenArray(Tensor):
    """On a NumPy array, `w -= step` changes the caller's. On a Tensor it would pass unseen."""

    __slots__ = ()

    def _in_place(self, other: object) -> NoReturn:
        raise TraceError(
            "The function changes an array among its arguments in place, which compiled code "
            "would not do. Write w = w - step for w -= step, and return the new value."
        )

    __iadd__ = __isub__ = __imul__ = __itruediv__ = __ipow__ = __imod__ = __imatmul__ = _in_place


_GivenArray.__name__ = "Tensor"  # in the messages that users see


class Trace:
    """Hands out the stand-ins for a function's inputs, and takes in its results."""

    def __init__(self) -> None:
        self._began = next_serial()
        self._lowering = Lowering(self._began)
        self.captured = self._lowering.captured
        self._writes: list[tuple[Array, View]] = []

    def port(self, like: Any, name: str) -> View:
        """Memory of this shape and type, which Python can reach."""
        return self._lowering.port(like, name)

    def input(self, data: Any, name: str) -> tuple[Node, View]:
        """A stand-in for a float or an array, and the port that it is read from."""
        if isinstance(data, float):
            node: Node = constant(data)
        else:
            node = constant_tensor(data if data.ndim else data[()])
            if data.ndim:
                node.__class__ = _GivenArray
        port = self.port(node, name)
        if 0 not in node.shape:
            self._lowering.views[node] = port
        return node, port

    def write(self, results: Sequence[Any], ports: Sequence[View]) -> None:
        """Have the program leave each result in its port."""
        lowering = self._lowering
        lowering.lower([x for x in results if isinstance(x, Node)], self._began)
        overwritten = {port.array for port in ports}
        for result, port in zip(results, ports, strict=True):
            view = lowering.build.cast(lowering.view(result), port.array.dtype).broadcast(
                port.shape
            )
            if view == port or np.size(data_of(result)) == 0:
                continue
            if view.array in overwritten:  # take a copy first, as in a, b = b, a
                view = lowering.build.map("astype", view.array.dtype, view)
            self._writes.append((port.array, view.squeezed()))

    def program(self) -> Program:
        build = self._lowering.build
        writes = [
            build.add("write", "write", port.shape, port.dtype, (view,), port)
            for port, view in self._writes
        ]
        return Program(build.needed_for(writes), self._lowering.ports)
