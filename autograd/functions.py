"""Public functions that choose between Values and Tensors, by what they are given."""

from collections.abc import Iterable, Sequence
from functools import reduce
from operator import mul
from typing import Any, overload

from numpy.typing import ArrayLike

from autograd import ops
from autograd.arrays import reductions
from autograd.arrays.shapes import Axes
from autograd.mode import is_tracing
from autograd.node import Logits, Node, data_of
from autograd.operation import Array
from autograd.reals import is_number
from autograd.signatures import elementwise
from autograd.tensor import Tensor
from autograd.value import PLAIN, Value, number_in, record

_LARGE_SCORE = 100.0


@overload
def constant(data: float, label: str | None = None) -> Value: ...
@overload
def constant(data: Array | Sequence[Any], label: str | None = None) -> Tensor: ...
def constant(data: ArrayLike, label: str | None = None) -> Value | Tensor:
    """A number or an array that is named in pictures and gets no gradient."""
    node = Value(data, label) if is_number(data) else Tensor(data, label)  # type: ignore[arg-type]
    node.requires_grad = False
    return node


@elementwise
def leaky_relu(x: Any, slope: Any = 0.01) -> Any:
    """x where it is positive, and slope · x elsewhere."""
    return ops.leaky_relu(x, slope)


@overload
def weighted_sum(
    weights: Iterable[Value], inputs: Iterable[Value | float], bias: Value | float = 0.0
) -> Value: ...
@overload
def weighted_sum(weights: Iterable[Any], inputs: Iterable[Any], bias: Any = 0.0) -> Any: ...
def weighted_sum(weights: Iterable[Any], inputs: Iterable[Any], bias: Any = 0.0) -> Any:
    """bias + Σ wᵢxᵢ as one node: a neuron before its activation."""
    return weighted_sums([list(weights)], inputs, [bias])[0]


def weighted_sums(
    rows: Sequence[list[Any]], inputs: Iterable[Any], biases: Sequence[Any]
) -> list[Any]:
    """One weighted sum for each row of weights, all of the same inputs: a layer."""
    inputs = list(inputs)
    xs = [x if isinstance(x, Value) else PLAIN for x in inputs]
    x_data: list[Any] = [x._data if type(x) is Value else number_in(x) for x in inputs]
    scalars = None not in x_data
    sums = []
    for weights, bias in zip(rows, biases, strict=True):
        if len(weights) != len(inputs):
            raise ValueError(f"There are {len(weights)} weights, but {len(inputs)} inputs.")
        w_data = [w._data for w in weights if type(w) is Value]
        b, b_data = (bias, bias._data) if isinstance(bias, Value) else (PLAIN, number_in(bias))
        if scalars and 0 < len(w_data) == len(weights) and b_data is not None:
            # A network spends its time here, so its case skips the general checks.
            total = sum(map(mul, w_data, x_data), b_data)
            nodes, numbers = (*weights, *xs, b), (*w_data, *x_data, b_data)
            wanted = b.requires_grad or any(node.requires_grad for node in nodes)
            sums.append(record(total, ops.weighted_sum, nodes, None, numbers, None, wanted))
        else:
            sums.append(ops.weighted_sum(*weights, *inputs, bias))
    return sums


def _is_list_of_values(x: Any, axis: Axes | None) -> bool:
    return (
        isinstance(x, (list, tuple))
        and axis in (None, 0, -1)
        and any(isinstance(entry, Node) for entry in x)
        and all(isinstance(entry, Value) or is_number(entry) for entry in x)
    )


@overload
def logsumexp(x: Sequence[Value]) -> Value: ...
@overload
def logsumexp(x: Node, axis: Axes | None = None, *, keepdims: bool = False) -> Tensor: ...
@overload
def logsumexp(
    x: Array | Sequence[float], axis: Axes | None = None, *, keepdims: bool = False
) -> Array: ...
def logsumexp(x: Any, axis: Axes | None = None, *, keepdims: bool = False) -> Any:
    """log Σ exp(x), without overflow. A list of Values gives a Value."""
    if _is_list_of_values(x, axis) and not keepdims:
        return ops.log_sum_exp(*x)
    return reductions.logsumexp(x, axis, keepdims=keepdims)


@overload
def log_softmax(x: Sequence[Value]) -> list[Value]: ...
@overload
def log_softmax(x: Node, axis: Axes | None = -1) -> Tensor: ...
@overload
def log_softmax(x: Array | Sequence[float], axis: Axes | None = -1) -> Array: ...
def log_softmax(x: Any, axis: Axes | None = -1) -> Any:
    """The logarithm of the softmax. A list of Values gives a list of Values."""
    if not _is_list_of_values(x, axis):
        return reductions.log_softmax(x, axis)
    if is_tracing() or abs(max(map(data_of, x))) > _LARGE_SCORE:
        # The shift cancels. Without it, rounding beside a large score would swallow log Σ.
        largest = ops.detach(reduce(ops.maximum, x))
        x = [score - largest for score in x]
    total = ops.log_sum_exp(*x)
    return [score - total for score in x]


@overload
def softmax(x: Sequence[Value]) -> list[Value]: ...
@overload
def softmax(x: Node, axis: Axes | None = -1) -> Tensor: ...
@overload
def softmax(x: Array | Sequence[float], axis: Axes | None = -1) -> Array: ...
def softmax(x: Any, axis: Axes | None = -1) -> Any:
    """exp(x) / Σ exp(x), over the last axis. A list of Values gives a list of Values."""
    if not _is_list_of_values(x, axis):
        return reductions.softmax(x, axis)
    probabilities = []
    for log_p in log_softmax(x):
        probabilities.append(log_p.exp())
        probabilities[-1]._annotate().logits = Logits("softmax", log_p)
    return probabilities
