"""`Loop`: a step that runs over many batches without returning to Python."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from autograd.arrays.indexing import index
from autograd.containers import flatten
from autograd.mode import TraceError, recording, tracing
from autograd.native.executable import Executable, Frame
from autograd.native.trace import Trace, without_collector
from autograd.node import data_of, shape_of
from autograd.operation import Array


class Loop:
    """`state, loss = step(state, settings, batch)`, compiled with the picking of each batch's rows.

    `state` and `settings` are containers of floats and arrays, and `data` is arrays with one row
    for each sample. The state stays in the loop's memory from step to step.
    """

    def __init__(
        self,
        step: Callable[[Any, Any, tuple[Any, ...]], tuple[Any, Any]],
        state: Any,
        settings: Any,
        data: Sequence[Array],
        batch_size: int,
        most_steps: int,
    ) -> None:
        trace = Trace()

        def stand_ins(container: Any, name: str) -> tuple[Any, list[Any]]:
            leaves, layout = flatten(container)
            pairs = [trace.input(leaf, f"{name}{k}") for k, leaf in enumerate(leaves)]
            return layout.fill(node for node, _ in pairs), [port for _, port in pairs]

        with without_collector():
            old, state_ports = stand_ins(state, "state")
            fixed, setting_ports = stand_ins(settings, "setting")
            columns, data_ports = stand_ins(data, "data")
            rows, rows_port = trace.input(np.arange(batch_size), "rows")
            with tracing(), recording():
                new, loss = step(old, fixed, tuple([index(x, rows) for x in columns]))
            results, self._layout = flatten(new)
            if list(map(shape_of, results)) != [port.shape for port in state_ports]:
                raise TraceError("The step returns a state of another shape than it was given.")
            loss_port = trace.port(0.0, "loss")
            trace.write([*results, loss], [*state_ports, loss_port])
            self.program = trace.program()
            self.program.per_step = {rows_port.array, loss_port.array}
            self.program.most_steps = most_steps
            executable = Executable(self.program)

        self._run = executable.code.run
        self._frame = frame = Frame(executable)
        # The state's arrays, in the loop's own memory and layout.
        self.state: list[Array] = [frame.array(port) for port in state_ports]
        self._settings = [frame.array(port) for port in setting_ports]
        self._captured = [(node, frame.array(port)) for node, port in trace.captured.items()]
        self._rows = frame.array(rows_port, most_steps)
        self._losses = frame.array(loss_port, most_steps)
        for port, array in zip(data_ports, data, strict=True):
            frame.array(port)[...] = array
        self.load(flatten(state)[0])
        self.set(flatten(settings)[0])

    def load(self, state: Sequence[Any]) -> None:
        """Replace the state's floats and arrays."""
        for memory, leaf in zip(self.state, state, strict=True):
            memory[...] = leaf

    def set(self, settings: Sequence[Any]) -> None:
        """Replace the settings' floats and arrays, and read again the nodes that the step uses."""
        for memory, leaf in zip(self._settings, settings, strict=True):
            memory[...] = leaf
        for node, memory in self._captured:
            memory[...] = data_of(node)

    def run(self, rows: Array) -> Array:
        """Take a step for each row of `rows`, which names a batch's samples. Gives their losses."""
        steps = len(rows)
        if not 0 < steps <= len(self._rows):
            raise ValueError(f"This loop takes 1 to {len(self._rows)} steps at once, not {steps}.")
        self._rows[:steps] = rows
        self._frame.set_steps(steps)
        self._run(self._frame.address)
        if self._frame.failed:
            raise self._frame.take_error()
        losses: Array = self._losses[:steps].copy()
        return losses
