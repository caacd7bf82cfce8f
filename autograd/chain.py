"""The backward pass for any graph: the loop of `value.py`, with shapes and types to look after.

Fed with data it computes gradients. Fed with nodes it builds them as more graph, which can be
differentiated again or compiled.
"""

from collections.abc import Container, Sequence
from typing import Any

import numpy as np

from autograd import ops
from autograd.arrays.indexing import Patch, scatter
from autograd.arrays.reductions import SUM
from autograd.arrays.shapes import BROADCAST, CAST, RESHAPE
from autograd.mode import is_tracing
from autograd.node import Node, data_of, shape_of


def gradients(
    root: Node,
    seed: Any,
    nodes: Sequence[Node],
    *,
    among: Container[Node] | None = None,
    as_nodes: bool = False,
) -> dict[Node, Any]:
    """The gradient of `root` at each node that it reaches. No `.grad` is touched.

    `nodes` are the ones whose rules run, oldest first. `among` limits who receives a gradient.
    Run it with NumPy's warnings off.
    """
    totals: dict[Node, Any] = {root: seed}
    patches: dict[Node, list[Patch]] = {}

    def add(node: Node, share: Any) -> None:
        totals[node] = totals[node] + share if node in totals else share

    def apply_patches(node: Node) -> None:
        add(node, fit_to(node._data, scatter(patches.pop(node), node.shape)))

    for node in reversed(nodes):
        if node in patches:
            apply_patches(node)
        if node.op is None or node not in totals:
            continue
        inputs = node.inputs
        wanted = [
            position
            for position, x in enumerate(inputs)
            if isinstance(x, Node) and x.requires_grad and (among is None or x in among)
        ]
        if not wanted:
            continue
        seen = node.input_data
        for position, share in zip(wanted, shares(node, totals[node], wanted, as_nodes)):  # noqa: B905
            if type(share) is Patch:
                patches.setdefault(inputs[position], []).append(share)
            else:
                add(inputs[position], fit_to(seen[position], share, node))
    for node in list(patches):
        apply_patches(node)
    return totals


def shares(node: Node, g: Any, wanted: Sequence[int], as_nodes: bool = False) -> list[Any]:
    """What a node's rules send to the inputs at the positions `wanted`, before un-broadcasting."""
    op = node.op
    assert op is not None
    if as_nodes:
        _check_unchanged(node)
        found = op.pull_back(g, node, node.inputs, wanted, node.params)
    else:
        found = op.pull_back(g, node.output, node.input_data, wanted, node.params)
    if op.elementwise:
        # The branch that a `where` did not take has g = 0, and may hold inf or nan.
        for k, share in enumerate(found):
            if share is not g and (_has_nan(share) or (as_nodes and is_tracing())):
                found[k] = ops.zero_wins(share, g)
    return found


def _has_nan(share: Any) -> bool:
    data = data_of(share)
    total = data if type(data) is float else np.vdot(data, data)  # faster than isnan and any
    return bool(total != total)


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
    if type(data) is float:
        if type(share) is float:
            return share
        share = share if shape_of(share) == () else unbroadcast(share, (), sender)
        return share if isinstance(share, Node) else float(share)
    if shape_of(share) != data.shape:
        share = unbroadcast(share, data.shape, sender)
    return share if getattr(share, "dtype", None) is data.dtype else CAST(share, dtype=data.dtype)


def unbroadcast(share: Any, shape: tuple[int, ...], sender: Node | None = None) -> Any:
    """A broadcast entry was used many times, so its gradient is the sum over its copies."""
    wide = shape_of(share)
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
