"""A classifier's loss as one node, whose gradient is the familiar p − y."""

from typing import Any

import numpy as np

from autograd import ops
from autograd.arrays.indexing import PICK, PLACE, flat_places, rows_and_classes
from autograd.arrays.reductions import LOG_SOFTMAX, SOFTMAX
from autograd.mode import is_tracing
from autograd.operation import Array, Op
from autograd.signatures import on_array

# What the latest forward pass worked out. Its backward pass nearly always comes next, and can use
# it again: a graph's arrays never change.
_latest: list[tuple[Any, ...]] = [(None, None, None, None)]


def _cross_entropy(x: Array, classes: Array) -> Any:
    log_p, places = LOG_SOFTMAX.array(x, (1,)), flat_places(classes, x.shape)
    _latest[0] = x, classes, log_p, places
    return 0 - np.add.reduce(log_p.take(places)) / len(x)


def _rule(g: Any, out: Any, x: Any, classes: Any) -> Any:
    rows, columns = x.shape
    latest_x, latest_classes, log_p, places = _latest[0]
    if latest_x is x and latest_classes is classes:
        error = np.exp(log_p, order="C")
        error.ravel()[places] -= 1
    else:
        error = SOFTMAX(x, axis=(1,)) - PLACE(x.dtype.type(1), classes, columns=columns)
    return error * (g / rows)


CROSS_ENTROPY: Op = Op(
    "cross_entropy", None, _cross_entropy, (_rule, ops.flat), elementwise=False, takes_indices=True
)


@on_array
def softmax_cross_entropy(x: Any, classes: Any) -> Any:
    """The mean over the rows of −log softmax(x[i])[classes[i]]."""
    x, classes = rows_and_classes(x, classes)
    if is_tracing():  # one node saves Python's time, but the compiler fuses the parts by itself
        return -PICK(LOG_SOFTMAX(x, axis=(1,)), classes).mean()
    return CROSS_ENTROPY.on(x, (x, classes))
