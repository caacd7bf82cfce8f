"""Whose fault is it? Each operation's rule is checked alone, on the inputs that it really had.

A gradient can be wrong in a part too small to see in the whole, so this is done on every check.
"""

from __future__ import annotations

import itertools
import traceback
from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy as np

from autograd import chain, ops
from autograd.checking.search import Search
from autograd.checking.trial import Leaf, Leaves, Trial, as_one, graph_of, random_weights
from autograd.custom import Primitive
from autograd.mode import TraceError, tracing
from autograd.node import Node, data_of, graph_order
from autograd.operation import Op
from autograd.tensor import Tensor
from autograd.value import Value

# How many uses of one operation are checked: when all seems well, and when it is under suspicion.
_SAMPLE, _SUSPECTED_SAMPLE = 6, 300
_FEW_ENTRIES = 4
_MOST_OPERANDS = 10_000  # a stack of a whole layer's Values is slow to redo, and only moves them

# What the engine and a user's rule raise when a rule is unusable.
RULE_ERRORS = (ArithmeticError, AttributeError, LookupError, TypeError, ValueError)


@dataclass
class Fault:
    """A use of an operation where its rule is wrong."""

    node: Node
    order: int
    position: int | None = None  # of the input, where that is known
    claim: float = 0.0
    numeric: float = 0.0
    ignores_g: bool = False
    error: Exception | None = None  # if the rule could not run at all


@dataclass
class Audit:
    """What checking a graph's rules one by one found."""

    faults: list[Fault] = field(default_factory=list)
    kinks: list[Node] = field(default_factory=list)
    singular: list[Node] = field(default_factory=list)  # kinks where the rule gives inf or nan


def gradient_function(trial: Trial) -> Callable[[], Any]:
    """The function that builds a trial's gradient as a graph. Checking it is the second order."""

    def gradient() -> list[Any]:
        result = as_one(trial.function())
        nodes = graph_of(result)
        totals = chain.gradients(result, trial.weights, nodes, as_nodes=True) if nodes else {}
        return [totals.get(leaf, np.zeros(leaf.shape)) for leaf in trial.leaves.nodes]

    return gradient


def audit(trial: Trial, order: int, rtol: float, suspicious: bool) -> Audit:
    """Check the rules in a trial's graph. Of an operation with many uses, a sample is checked."""
    uses: dict[Op, list[Node]] = {}
    for node in trial.nodes:
        # A branch that is not taken may be outside the rule's domain, and does no harm there.
        g = trial.gradients.get(node, 1.0)
        if node.op is not None and (g != 0 if type(g) is float else np.any(g)):
            uses.setdefault(node.op, []).append(node)

    found = Audit()
    for op, nodes in uses.items():
        most = _SUSPECTED_SAMPLE if suspicious or isinstance(op, Primitive) else _SAMPLE
        places = np.linspace(0, len(nodes) - 1, min(len(nodes), most)).round().astype(int)
        for place in places.tolist():
            node = nodes[place]
            if suspicious or len(node.input_data) <= _MOST_OPERANDS:
                _check_rule(node, trial.gradients.get(node, 1.0), order, rtol, found)
    return found


def _check_rule(node: Node, g: Any, order: int, rtol: float, found: Audit) -> None:
    op, operands = node.op, list(node.input_data)
    assert op is not None
    wanted = [k for k, x in enumerate(node.inputs) if isinstance(x, Node) and x.requires_grad]
    if not wanted:
        return
    for k in wanted:
        is_value = isinstance(node.inputs[k], Value)
        operands[k] = Value(operands[k]) if is_value else Tensor(operands[k], dtype=np.float64)
    inputs: list[Leaf] = [operands[k] for k in wanted]

    # The weights stand in for g. They are not 1, or a rule that forgot g would pass.
    counts = (np.asarray(g) != 0) & np.isfinite(node.output)
    for x in node.input_data if op.elementwise else ():
        counts = counts if np.isfinite(x).all() else counts & np.isfinite(x)
    weights: Any = np.where(counts, random_weights(node.shape, seed=4), 0.0)
    weights = float(weights) if isinstance(node, Value) else weights
    gain = Value(1.0)  # at second order, how the rule depends on g counts too
    leaves = Leaves([*inputs, gain] if order == 2 else inputs)

    def apply() -> Any:
        result = op(*operands, **node.params)
        return result * gain if order == 2 else result

    try:
        trial = Trial(apply, leaves, leaves.gather(data_of), weights)
        if order == 2:
            trial = Trial(gradient_function(trial), leaves, trial.point)
        trial.differentiate()
    except RULE_ERRORS as error:
        found.faults.append(Fault(node, order, error=error))
        return
    if not np.isfinite(trial.height):
        return

    search = Search(trial, rtol)
    if len(trial.point) <= _FEW_ENTRIES:
        search.try_each()
    else:
        search.try_together(rounds=2)
    for entry, claim, measurement in search.findings:
        if measurement.verdict == "wrong" and entry is not None:
            k, _ = leaves.locate(entry)
            # With one result and first order, dividing by its weight gives the derivative itself.
            scale = float(np.sum(weights)) if np.size(weights) == 1 and order == 1 else 1.0
            position = wanted[k] if k < len(wanted) else None
            slopes = claim / scale, measurement.numeric / scale
            found.faults.append(Fault(node, order, position, *slopes, _ignores_g(trial, entry)))
            return
    if any(finding.measurement.verdict == "kink" for finding in search.findings):
        found.kinks.append(node)
        if not np.isfinite(trial.claim).all():
            found.singular.append(node)


def _ignores_g(trial: Trial, entry: int) -> bool:
    """Whether a rule gives the same share, other than 0, for twice the g."""
    doubled = Trial(trial.function, trial.leaves, trial.point, 2 * trial.weights)
    doubled.differentiate()
    return bool(0 < abs(trial.claim[entry]) < np.inf and doubled.claim[entry] == trial.claim[entry])


def behind(faults: Iterable[Fault]) -> list[Node]:
    """The nodes whose gradients come through the wrong rules."""
    sources = itertools.chain.from_iterable(
        fault.node.inputs if fault.position is None else [fault.node.inputs[fault.position]]
        for fault in faults
    )
    return graph_order(*[x for x in sources if isinstance(x, Node)])


def find_cut(trial: Trial, leaves: Sequence[Node]) -> str | None:
    """How the function takes these leaves out of the graph, if a trace of it shows that."""
    trial.leaves.write(trial.point)
    try:
        with tracing():
            result = as_one(trial.function())
    except TraceError as error:
        frames = traceback.extract_tb(error.__traceback__)
        engine = Path(__file__).parent.parent
        theirs = [frame for frame in frames if engine not in Path(frame.filename).parents]
        way = next(
            (way for way in (".data", ".item()") if way in str(error).split(" cannot")[0]), ""
        )
        if not way or not theirs:
            return None
        return f"{way} ({Path(theirs[-1].filename).name}, line {theirs[-1].lineno})"
    except RULE_ERRORS:
        return None

    reached = set(leaves)
    for node in graph_order(result) if isinstance(result, Node) else ():
        if node.op is None or not any(isinstance(x, Node) and x in reached for x in node.inputs):
            continue
        if node.requires_grad:
            reached.add(node)
        elif node.op is ops.detach:
            return "detach"
        elif node.op.differentiable:
            return f"no_grad, under which {node.op.name} ran"
    return None
