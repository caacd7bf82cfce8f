"""A classifier's loss as one node, whose gradient is the familiar p − y."""

from typing import Any

import numpy as np

from autograd import ops
from autograd.arrays.indexing import PICK, PLACE, flat_places, rows_and_classes
from autograd.arrays.reductions import LOG_SOFTMAX, SOFTMAX
from autograd.mode import is_tracing
from autograd.operation import Array, Op
from autograd.signatures import on_array


def _forward(x: Array, classes: Array) -> tuple[Any, tuple[Array, Array]]:
    """The loss, and the work behind it: log p, and where each row's class lies in that."""
    log_p, places = LOG_SOFTMAX.array(x, (1,)), flat_places(classes, x.shape)
    return 0 - np.add.reduce(log_p.take(places)) / len(x), (log_p, places)


def _rule(g: Any, out: Any, x: Any, classes: Any, work: Any = None) -> Any:
    rows, columns = x.shape
    if work is None:  # it is fed with nodes, or with a formula's stand-ins
        error = SOFTMAX(x, axis=(1,)) - PLACE(np.ones(rows, x.dtype), classes, columns=columns)
    else:
        log_p, places = work
        error = np.exp(log_p, order="C")
        error.ravel()[places] -= 1
    return error * (g / rows)


CROSS_ENTROPY: Op = Op(
    "cross_entropy", None, lambda x, classes: _forward(x, classes)[0], (_rule, ops.flat),
    with_work=_forward, elementwise=False, takes_indices=True,
)  # fmt: skip


@on_array
def softmax_cross_entropy(x: Any, classes: Any) -> Any:
    """The mean over the rows of −log softmax(x[i])[classes[i]]."""
    x, classes = rows_and_classes(x, classes)
    if is_tracing():  # one node saves Python's time, but the compiler fuses the parts by itself
        return -PICK(LOG_SOFTMAX(x, axis=(1,)), classes).mean()
    return CROSS_ENTROPY.on(x, (x, classes))
