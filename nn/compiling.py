"""Runs training as machine code, where that is quicker and gives the same result.

Nothing here knows about layers or losses: the compiler traces the same functions that eager
training calls.
"""

from __future__ import annotations

from collections.abc import Callable, Sequence
from contextlib import nullcontext
from typing import TYPE_CHECKING, Any, TypeVar

import numpy as np

from autograd import TraceError, native
from autograd.operation import Array
from nn.functional import BuiltIn, Weights
from nn.history import History
from nn.objective import Batch, Evaluation, Objective
from nn.optimizers import SGD, Adam, Optimizer, State
from nn.steps import Epoch, Report, Step, eager_epoch

if TYPE_CHECKING:
    from autograd.native.loop import Loop
    from autograd.native.outside import Outside

F = TypeVar("F")

# Whether to compile is judged from sizes, never from a clock, so that a seed gives the same result
# every time. These are rough costs in microseconds; only their ratios matter.
_LOADING_LLVM, _COMPILING_AN_ARRAY = 60_000, 10_000  # the second for each array of weights
_EAGER_CALL, _EAGER_ARRAY = 30, 10  # Python's share of a step, which compiling removes
_COMPILING_A_NODE, _EAGER_NODE = 700, 8  # for each operation in a user's own model
_EAGER_ENTRY = 0.01  # and NumPy's extra passes over each activation and each weight
_NATIVE_ENTRY = 0.0001  # compiled, for each weight and each row
_FORWARD_SHARE = 0.4  # of both kinds of cost, for a pass with no gradient


class Compiler:
    """Supplies a run's inner functions, compiled or eager, and tells its history which."""

    def __init__(
        self,
        objective: Objective,
        history: History,
        wanted: bool | None,
        optimizer: Optimizer | None = None,
        has_callbacks: bool = False,
    ) -> None:
        if not (wanted is None or isinstance(wanted, bool | np.bool_)):
            raise TypeError(f"compile is True, False or None (automatic), not {wanted!r}.")
        self.objective, self.history, self.optimizer = objective, history, optimizer
        self.forced = bool(wanted)
        self._loops: list[Loop] = []
        self._outside: Outside | None = None
        self._trainable = self._which_train()
        self._slots = optimizer.slots if optimizer else 0
        self._refusal = "compile=False" if wanted is not None and not wanted else ""
        self._own_code = not (
            isinstance(objective.function, BuiltIn)
            and objective.criterion.loss is objective.criterion.kind
            and objective.criterion.built_in
            and (optimizer is None or type(optimizer) in (SGD, Adam))
        )
        # The built-in code reads no outside state, so only a callback can change what it does.
        self._watches = has_callbacks or self._own_code

    def epoch(self, step: Step, data: Batch, batch_size: int, epochs: int, report: Report) -> Epoch:
        """The function that goes through the rows once."""
        eager = eager_epoch(step, data, batch_size, report)
        whole_batches, rest = divmod(len(data.X), batch_size)
        pads = rest > 0 and self._padding_pays(batch_size - rest, epochs)
        picks_rows = pads or whole_batches > 1
        fast = self._choose(
            lambda: self._native_epoch(
                step, data, batch_size, report if picks_rows else None, pads
            ),
            (whole_batches + pads) * epochs,
            batch_size,
        )
        self._report(fast is not None)
        if fast is None or pads or not rest:
            return fast or eager
        # The last, shorter batch is another program. It is compiled if it pays for itself.
        last = (
            self._choose(lambda: self._native_epoch(step, data, rest, None), epochs, rest) or eager
        )

        def both(weights: Weights, state: State, settings: Any, order: Array) -> Any:
            weights, state, losses = fast(weights, state, settings, order[:-rest])
            weights, state, more = last(weights, state, settings, order[-rest:])
            return weights, state, np.concatenate([losses, more])

        return both

    def evaluation(self, data: Batch, calls: int) -> Callable[[Weights], Evaluation]:
        """The loss and the accuracy on this data, as a function of the weights."""
        objective = self.objective

        def build() -> Callable[[Weights], Evaluation]:
            def measure(outputs: Any, weights: Weights, batch: Batch) -> tuple[Any, Any]:
                outputs = objective.function.loss(weights, batch.X, lambda outputs: outputs)
                return outputs, objective.loss(weights, batch)

            criterion = objective.criterion
            blank = np.zeros((len(data.X), *criterion.row_shape), criterion.dtype)
            loop = self._loop(measure, blank, objective.packing.read(), data)

            def evaluate(weights: Weights) -> Evaluation:
                loop.set(settings=weights)
                loss = loop.run().item()
                return Evaluation(
                    loss, criterion.accuracy(loop.state[0], data.y, data.sample_weight)
                )

            return evaluate

        fast = None
        if self.history.compiled:
            fast = self._choose(build, calls, len(data.X), _FORWARD_SHARE)
        return fast or (lambda weights: objective.evaluate(weights, data))

    def of_vector(self, calls: int) -> Callable[[Array], float]:
        """The objective on all its data, as a function of one flat vector of weights."""
        objective, packing = self.objective, self.objective.packing
        data = objective.data.balanced()

        def build() -> Callable[[Array], float]:
            def measure(nothing: None, vector: Any, batch: Batch) -> tuple[None, Any]:
                return None, objective.value(packing.split(vector), batch)

            # Joining fills the packing's cache, which must not change during the trace.
            vector = _nudged(packing.join(packing.read()))
            loop = self._loop(measure, None, vector, data)

            def value(vector: Array) -> float:
                loop.settings[0][...] = vector
                return float(loop.run()[0])

            self._check(lambda: value(vector), packing.split(vector), data)
            return value

        fast = self._choose(build, calls, len(data.X), _FORWARD_SHARE)
        self._report(fast is not None)
        return fast or objective.of_vector()

    def is_outdated(self) -> bool:
        """After callbacks: whether they changed something that is compiled in."""
        if not self._loops or self._outside is None or self.optimizer is None:
            return False
        now = self.optimizer.slots, self._which_train()
        if not self._outside.changed() and now == (self._slots, self._trainable):
            for loop in self._loops:
                loop.read_captured()
            return False
        self._loops, self._outside, (self._slots, self._trainable) = [], None, now
        if not self.forced:
            self._refusal = "a callback changed something that the model or the loss reads"
        return True

    def _which_train(self) -> list[bool]:
        return [p.requires_grad for p in self.objective.packing.parameters]

    def _check(self, compiled: Callable[[], float], weights: Weights, batch: Batch) -> None:
        """Try a user's code both ways, on other weights than those that the trace saw."""
        objective = self.objective
        if self._own_code:
            before = objective.packing.read()
            try:
                expected = objective.value(weights, batch.take(np.arange(len(batch.X))))
            finally:
                objective.packing.write(before)
            got = compiled()
            if not np.isclose(got, expected, rtol=1e-3, atol=1e-6, equal_nan=True):
                raise TraceError(
                    f"The traced model gives a loss of {got:.6g} where the model itself gives "
                    f"{expected:.6g}. It may ask whether its input is an array, or read a node's "
                    "data in a way that cannot be traced."
                )

    def _choose(self, build: Callable[[], F], calls: int, rows: int, share: float = 1) -> F | None:
        """What `build` compiles, or None if running eagerly is better."""
        if self.forced:
            return build()
        if self._refusal or not self._pays(calls, rows, share):
            return None
        if not native.is_available():
            self._refusal = "llvmlite is not installed"
            return None
        try:
            return build()
        except Exception as error:  # a real fault in the model will show when it runs eagerly
            self._refusal = str(error)
            return None

    def _pays(self, calls: int, rows: int, share: float) -> bool:
        packing = self.objective.packing
        arrays = len(packing.blocks)
        nodes = self.objective.nodes_for(rows)
        activations = rows * sum(block.shape[0] for block in packing.blocks if block.shape) / 2
        saved = _EAGER_CALL + _EAGER_ARRAY * arrays * (1 + self._slots) + _EAGER_NODE * nodes
        saved += _EAGER_ENTRY * (activations + packing.size * (1 + self._slots) / 10)
        compiling = _COMPILING_AN_ARRAY * arrays + _COMPILING_A_NODE * nodes
        return bool(
            calls * saved * share > (0 if self._loops else _LOADING_LLVM) + compiling * share
        )

    def _padding_pays(self, missing_rows: int, epochs: int) -> bool:
        """Whether to fill the last, shorter batch up with rows of weight 0, and so compile once."""
        if self._own_code:  # it might mix the rows of a batch
            return False
        packing = self.objective.packing
        wasted = _NATIVE_ENTRY * missing_rows * packing.size
        return epochs * wasted < _COMPILING_AN_ARRAY * len(packing.blocks)

    def _report(self, compiled: bool) -> None:
        self.history.compiled = compiled
        self.history.eager_because = (
            None if compiled else self._refusal or "the run is too short to repay compiling"
        )

    def _loop(self, *arguments: Any, descends: bool = False) -> Loop:
        from autograd.native.loop import Loop
        from autograd.native.outside import Outside
        from autograd.native.watching import watching

        if self._watches and self._outside is None:
            code: list[Any] = [self.objective.function.outputs, self.objective.criterion]
            if self.optimizer is not None and type(self.optimizer) not in (SGD, Adam):
                code += [self.optimizer.rule, self.optimizer.coefficients]
            self._outside = Outside(code)
        with watching(self._outside) if self._outside else nullcontext():
            self._loops.append(Loop(*arguments, descends=descends))
        return self._loops[-1]

    def _native_epoch(
        self, step: Step, data: Batch, batch_size: int, report: Report | None, pads: bool = False
    ) -> Epoch:
        """Runs batches of exactly this size. With no `report`, an epoch has one, copied in."""

        def carried(both: Any, settings: Sequence[Any], batch: Batch) -> tuple[Any, Any]:
            if pads:
                *settings, shares = settings
                given = 1 if batch.sample_weight is None else batch.sample_weight
                batch = batch._replace(sample_weight=given * shares)
            weights, state, loss = step(both[0], both[1], settings, batch)
            return (weights, state), loss

        weights, state = step.load()
        start = weights, State(float(state.steps), state.memory)
        settings = tuple(map(float, step.optimizer.settings()))
        rows = (data, batch_size) if report else (data.take(np.arange(batch_size)),)
        shares = [np.ones(batch_size, self.objective.dtype)] if pads else []
        loop = self._loop(carried, start, (*settings, *shares), *rows, descends=True)
        arrays, slots = len(weights), self._slots
        takes_all_rows = batch_size == len(data.X)  # and then they are never shuffled
        held: Any = None  # the weights that were returned last, which the loop still holds

        def epoch(weights: Weights, state: State, settings: Any, order: Array) -> Any:
            nonlocal held
            if weights is not held:
                memory = [slot for remembered in state.memory for slot in remembered]
                loop.set(state=[*weights, state.steps, *memory], settings=[*settings, *shares])
            if report is None:
                if not takes_all_rows:
                    loop.set(data=[part for part in data.take(order) if part is not None])
                losses = loop.run()
            elif pads:
                losses = _run_padded(loop, order, report)
            else:
                losses = _run_all(loop, order.reshape(-1, batch_size), report)
            now = [array.copy() for array in loop.state]
            held, steps, memory = now[:arrays], int(now[arrays]), now[arrays + 1 :]
            grouped = [tuple(memory[k * slots : (k + 1) * slots]) for k in range(arrays)]
            return held, State(steps, grouped), losses

        trial, last = list(map(_nudged, weights)), np.arange(len(data.X))[-batch_size:]
        self._check(lambda: epoch(trial, state, settings, last)[2][0], trial, data.take(last))
        return epoch


def _run_all(loop: Loop, batches: Array, report: Report) -> Array:
    """Each batch's loss. A long epoch goes in pieces, so that the progress bar can move."""
    at_once = loop.steps_at_once
    if len(batches) <= at_once:
        return loop.run(batches)
    losses = []
    for done in range(0, len(batches), at_once):
        report(done, len(batches))
        losses.append(loop.run(batches[done : done + at_once]))
    return np.concatenate(losses)


def _run_padded(loop: Loop, order: Array, report: Report) -> Array:
    """The same, where the last setting is each row's share in its batch's loss."""
    shares = loop.settings[-1]
    batch_size = len(shares)
    rest = len(order) % batch_size
    batches = np.concatenate([order, order[-1:].repeat(batch_size - rest)]).reshape(-1, batch_size)
    shares[:] = 1
    losses = _run_all(loop, batches[:-1], report)
    shares[:rest], shares[rest:] = batch_size / rest, 0
    return np.concatenate([losses, loop.run(batches[-1:])])


def _nudged(weights: Array) -> Array:
    """Weights that are all different, but of the same signs and sizes."""
    return np.asarray(0.875 * weights + np.copysign(0.03125, weights), weights.dtype)
