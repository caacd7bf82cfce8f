"""The backward pass for any graph: the loop of `value.py`, with shapes and types to look after.

Fed with data it computes gradients. Fed with nodes it builds them as more graph, which can be
differentiated again or compiled.
"""

import math
from collections.abc import Container, Sequence
from heapq import heappop, heappush
from typing import Any

import numpy as np
from numpy import ndarray

from autograd import ops
from autograd.arrays.indexing import Patch, scatter
from autograd.arrays.reductions import SUM
from autograd.arrays.shapes import BROADCAST, CAST, RESHAPE
from autograd.mode import is_tracing
from autograd.node import Node, data_of, shape_of


def gradients(
    root: Node,
    seed: Any,
    nodes: Container[Node] | None = None,
    *,
    among: Container[Node] | None = None,
    as_nodes: bool = False,
    for_values: list[Any] | None = None,
) -> dict[Node, Any]:
    """The gradient of `root` at each node that it reaches. No `.grad` is touched.

    `nodes` are the ones whose rules run: by default, all. `among` limits who receives a gradient.
    With `for_values`, the pass stops at Values, and lists each with its share there. Run it with
    NumPy's warnings off.
    """
    if type(nodes) is list:
        nodes = set(nodes)
    totals: dict[Node, Any] = {root: seed}
    patches: dict[Node, list[Patch]] = {}
    # A heap, newest first, so that a node has heard from all its users before its turn.
    waiting = [(-root.serial, root)] if root.op is not None and root.requires_grad else []
    while waiting:
        node = heappop(waiting)[1]
        if patches and node in patches:
            totals[node] = _patched(node, totals[node], patches.pop(node))
        inputs, seen, wanted = node.inputs, node.input_data, []
        for position, x in enumerate(inputs):
            if isinstance(x, Node) and x.requires_grad and (among is None or x in among):
                wanted.append(position)
        if not wanted:
            continue
        for position, share in zip(wanted, shares(node, totals[node], wanted, as_nodes)):  # noqa: B905
            x, data = inputs[position], seen[position]
            if type(data) is float and for_values is not None:
                for_values.append((x, share if type(share) is float else _as_number(share, node)))
                continue
            if type(share) is Patch:
                patches.setdefault(x, []).append(share)
                share = None
            else:
                share = fit_to(data, share, node)
            if x not in totals:
                totals[x] = share
                if x.op is not None and (nodes is None or x in nodes):
                    heappush(waiting, (-x.serial, x))
            elif share is not None:
                totals[x] = share if totals[x] is None else totals[x] + share
    for node, pending in patches.items():
        totals[node] = _patched(node, totals[node], pending)
    return totals


def _as_number(share: Any, sender: Node) -> Any:
    return fit_to(0.0, scatter([share], ()) if type(share) is Patch else share, sender)


def _patched(node: Node, total: Any, patches: list[Patch]) -> Any:
    """A node's gradient with the patches added. `total` is None if there are only patches."""
    share = fit_to(node._data, scatter(patches, node.shape))
    return share if total is None else total + share


def shares(node: Node, g: Any, wanted: Sequence[int], as_nodes: bool = False) -> list[Any]:
    """What a node's rules send to the inputs at the positions `wanted`, before un-broadcasting."""
    op = node.op
    assert op is not None
    if as_nodes:
        _check_unchanged(node)
        found = op.pull_back(g, node, node.inputs, wanted, node.params)
    elif op.with_work and isinstance(node, Node):  # a formula's stand-in for a node has no work
        work = node._annotate().work
        found = op.pull_back(g, node.output, node.input_data, wanted, {"work": work})
    else:
        found = op.pull_back(g, node.output, node.input_data, wanted, node.params)
    if op.elementwise and not op.passes_on and op is not ops.relu:  # these only copy g
        # The branch that a `where` did not take has g = 0, and may hold inf or nan.
        for k, share in enumerate(found):
            if share is not g and (_has_nan(share) or (as_nodes and is_tracing())):
                found[k] = ops.zero_wins(share, g)
    return found


def _has_nan(share: Any) -> bool:
    if type(share) is ndarray:
        # The sum of squares is nan only if an entry is, and is quicker than isnan and any.
        entries = share.ravel("K")
        return math.isnan(entries.dot(entries))
    return _has_nan(share._data) if isinstance(share, Node) else math.isnan(share)


def _check_unchanged(node: Node) -> None:
    """Rules fed with nodes read today's data, so it must be what the forward pass saw."""
    for x, seen in zip((node, *node.inputs), (node.output, *node.input_data), strict=True):
        now = data_of(x)
        if now is not seen and not np.array_equal(now, seen, equal_nan=True):
            raise ValueError(
                f"The data of {x!r:.80} changed between the forward and the backward pass. "
                "Change it before the function runs, or after its gradient is taken."
            )


def fit_to(data: Any, share: Any, sender: Node | None = None) -> Any:
    """Give a contribution the shape and the type of the data that it is a gradient for."""
    if type(share) is ndarray is type(data) and share.dtype is data.dtype:
        return share if share.shape == data.shape else unbroadcast(share, data.shape, sender)
    if type(data) is float:
        if type(share) is float:
            return share
        share = share if shape_of(share) == () else unbroadcast(share, (), sender)
        return share if isinstance(share, Node) else float(share)
    if getattr(share, "shape", ()) != data.shape:
        share = unbroadcast(share, data.shape, sender)
    return share if getattr(share, "dtype", None) is data.dtype else CAST(share, dtype=data.dtype)


def unbroadcast(share: Any, shape: tuple[int, ...], sender: Node | None = None) -> Any:
    """A broadcast entry was used many times, so its gradient is the sum over its copies."""
    wide = getattr(share, "shape", ())
    if type(share) is ndarray and wide and wide[1:] == shape:  # a bias, the commonest case
        return SUM.array(share, (0,), False)
    if not wide:
        return BROADCAST(share, shape=shape)  # a rule may give one number for every entry
    added = len(wide) - len(shape)
    axes = tuple(range(added))
    if added > 0 and wide[added:] == shape:
        return SUM(share, axis=axes, keepdims=False)
    if added < 0 or any(n not in (1, m) for n, m in zip(shape, wide[added:], strict=True)):
        name = sender.op.name if sender is not None and sender.op else "an operation"
        raise ValueError(
            f"The rule of {name} gave a gradient of shape {wide} for an input of shape {shape}."
        )
    axes += tuple([added + k for k, n in enumerate(shape) if n != wide[added + k]])
    summed = SUM(share, axis=axes, keepdims=True)
    return RESHAPE(summed, shape=shape) if added else summed
