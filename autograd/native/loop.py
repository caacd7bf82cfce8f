"""`Loop`: a step that runs over many batches without returning to Python."""

from collections.abc import Callable, Hashable, Sequence
from functools import lru_cache
from typing import Any

import numpy as np

from autograd.arrays.indexing import index
from autograd.containers import flatten
from autograd.mode import TraceError
from autograd.native.executable import Executable, Frame
from autograd.native.program import Program, View
from autograd.native.teamwork import Team
from autograd.native.trace import Trace, standing_in, without_collector
from autograd.node import data_of, shape_of
from autograd.operation import Array

# The work in one native call. Python regains control between calls, and so hears Ctrl-C.
_WORK_AT_ONCE = 200_000_000
_MOST_ROWS_AT_ONCE = 1 << 14


@lru_cache(maxsize=32)
def _kept_for(signature: Hashable) -> list[tuple[Executable, Program]]:
    """A shelf for the executable of the programs with this signature. It starts empty."""
    return []


def _compiled(program: Program) -> tuple[Executable, dict[Any, Any]]:
    """An executable, and its port for each of the program's.

    Restarts and cross-validation trace the same step again and again, and compile it once.
    """
    signature = program.signature()
    shelf = [] if signature is None else _kept_for(signature)
    if not shelf:
        shelf.append((Executable(program, shares=True), program))
    executable, original = shelf[0]
    return executable, dict(zip(program.ports, original.ports, strict=True))


class Loop:
    """`state, loss = step(state, settings, batch)`, compiled with the picking of each batch's rows.

    `state` and `settings` are containers of floats and arrays, and `data` is arrays with one row
    for each sample. A `batch_size` of None gives each step all the data as it is. `descends` says
    that the step is one of training, where a number too small to be normal may as well be 0.

    The attributes `state`, `settings` and `data` list those floats and arrays, as arrays on the
    loop's own memory. Write to them between runs; a run changes the state in place.
    `steps_at_once` is the most that a run takes, which is a small fraction of a second's work.
    """

    def __init__(
        self,
        step: Callable[[Any, Any, Any], tuple[Any, Any]],
        state: Any,
        settings: Any,
        data: Any,
        batch_size: int | None = None,
        *,
        descends: bool = False,
    ) -> None:
        most_steps = 1 if batch_size is None else max(_MOST_ROWS_AT_ONCE // batch_size, 1)
        trace = Trace()

        def stand_ins(container: Any, name: str) -> tuple[Any, list[View]]:
            leaves, layout = flatten(container)
            pairs = [trace.input(leaf, f"{name}{k}") for k, leaf in enumerate(leaves)]
            return layout.fill(node for node, _ in pairs), [port for _, port in pairs]

        with without_collector(), standing_in():
            old, state_ports = stand_ins(state, "state")
            fixed, setting_ports = stand_ins(settings, "setting")
            batch, data_ports = stand_ins(data, "data")
            rows, rows_port = trace.input(np.arange(batch_size or 1), "rows")
            if batch_size is not None:
                columns, layout = flatten(batch)
                batch = layout.fill(index(column, rows) for column in columns)
            new, loss = step(old, fixed, batch)
            results = flatten(new)[0]
            if list(map(shape_of, results)) != [port.shape for port in state_ports]:
                raise TraceError("The step returns a state of another shape than it was given.")
            loss_port = trace.port(0.0, "loss")
            trace.write([*results, loss], [*state_ports, loss_port])
            program = trace.program()
            program.per_step, program.most_steps = {rows_port.array, loss_port.array}, most_steps
            # The weights of a dead unit, and an optimiser's memory of them, decay for ever.
            program.drops_subnormals = descends
            executable, twins = _compiled(program)

        self.steps_at_once = min(max(_WORK_AT_ONCE // executable.work, 1), most_steps)
        self._team = Team(executable)
        self._frame = frame = Frame(executable)

        def memory(port: View, steps: int | None = None) -> Any:
            return frame.array(port._replace(array=twins[port.array]), steps)

        self.state, self.settings, self.data = (
            list(map(memory, ports)) for ports in (state_ports, setting_ports, data_ports)
        )
        self.set(*[flatten(given)[0] for given in (state, settings, data)])
        self._captured = [(node, memory(port)) for node, port in trace.captured.items()]
        self._rows, self._losses = memory(rows_port, most_steps), memory(loss_port, most_steps)
        self.read_captured()

    def set(
        self, state: Sequence[Any] = (), settings: Sequence[Any] = (), data: Sequence[Any] = ()
    ) -> None:
        """Replace the floats and arrays of those that are given."""
        for memory, leaves in ((self.state, state), (self.settings, settings), (self.data, data)):
            for target, leaf in zip(memory, leaves, strict=True) if leaves else ():
                target[...] = leaf

    def read_captured(self) -> None:
        """Read again the nodes that the step takes from its surroundings."""
        for node, memory in self._captured:
            memory[...] = data_of(node)

    def run(self, rows: Array | None = None) -> Array:
        """Take a step for each row of `rows`, which names a batch's samples. Give their losses."""
        steps = 1 if rows is None else len(rows)
        if not 0 < steps <= self.steps_at_once:
            raise ValueError(
                f"This loop takes 1 to {self.steps_at_once} steps at once, not {steps}."
            )
        if rows is not None:
            self._rows[:steps] = rows
        self._frame.set_steps(steps)
        self._team.run(self._frame.address, steps)
        if self._frame.failed:
            raise self._frame.take_error()
        losses: Array = self._losses[:steps].copy()
        return losses
