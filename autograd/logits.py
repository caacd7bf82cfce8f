"""Probabilities remember their logits, so that a loss never squashes them a second time."""

from typing import Any

from autograd import ops
from autograd.arrays.reductions import LOG_SOFTMAX
from autograd.node import Logits, Node
from autograd.operation import Op, Params


def rederive(p: Node) -> None:
    """Compute a probability's logits from the probability, so that gradients cannot go round it."""
    if carried := p.logits:
        z = ops.log(p) if carried.squash == "softmax" else ops.log(p) - ops.log1p(ops.negative(p))
        p._annotate().logits = Logits(carried.squash, z)


def carry(out: Node, op: Op, inputs: tuple[Any, ...], params: Params) -> None:
    """Give the result of an operation its logits, if it has any."""
    if op is ops.sigmoid:
        (x,) = inputs
        if x.logits is not None:  # logits have none of their own, or a move would recurse
            out._annotate().logits = Logits("sigmoid", x + 0.0)
        elif x.op is None or out.op is None:
            # A leaf's data may change before the loss is taken, so hold on to today's.
            out._annotate().logits = Logits("sigmoid", ops.identity(x))
        # Otherwise they are the node's input, and `Node.logits` finds them there.
    elif op.logits == "squashes":
        # Unlike the raw scores, log p keeps its meaning when entries are picked or moved.
        out._annotate().logits = Logits("softmax", LOG_SOFTMAX(*inputs, **params))
    elif isinstance(inputs[0], Node) and (first := inputs[0].logits):
        moved = inputs[:1] if op.takes_indices else inputs
        carried = [x.logits if isinstance(x, Node) else None for x in moved]
        sources = [each.node for each in carried if each and each.squash == first.squash]
        if len(sources) == len(moved):
            same_move = op(*sources, *inputs[len(moved) :], **params)
            out._annotate().logits = Logits(first.squash, same_move)
