"""The losses. Each compares predictions with targets, and gives the mean over the samples.

A flat list or a 1-D array is that many samples; one sample with l outputs has shape (1, l).
Values give a Value, Tensors a Tensor, and plain numbers a plain number. Each formula is written
once: it runs on whole Tensors, or entry by entry on Values.
"""

from __future__ import annotations

import math
import operator
from functools import partial, reduce
from typing import Any

import numpy as np

import autograd as ag
from autograd import Node, Tensor, Value, data_of, is_tracing
from autograd.operation import Function
from autograd.ops import zero_wins
from autograd.reals import is_number
from nn.checks import as_sample_weights, check_entries, check_two_classes, unknown


def mse(prediction: Any, target: Any, *, sample_weight: Any = None) -> Any:
    """The mean of (ŷ − y)² over all entries.

    >>> mse([Value(1.0), Value(5.0)], [2, 2]).data
    5.0
    """
    return _mean(_each(_squared_difference, *_matched(prediction, target)), sample_weight)


def squared_error(prediction: Any, target: Any, *, sample_weight: Any = None) -> Any:
    """The textbook's E: the mean over samples of ½ Σⱼ (ŷⱼ − yⱼ)²."""
    squares = _each(_squared_difference, *_matched(prediction, target))
    return _mean(squares, sample_weight, per_sample=2)


def hinge(prediction: Any, target: Any, *, sample_weight: Any = None) -> Any:
    """The mean of max(0, 1 − y · score), for labels −1 and 1. Labels 0 and 1 mean the same."""
    scores, labels = _matched(prediction, target)
    if _is_plain(labels):
        check_two_classes("the labels", labels)
    return _mean(_each(_margin_shortfall, scores, labels), sample_weight)


def binary_cross_entropy(
    prediction: Any, target: Any, *, from_logits: bool = True, sample_weight: Any = None
) -> Any:
    """The mean of −y log p − (1 − y) log(1 − p), where p = σ(prediction).

    The output of a sigmoid is recognised, and is not squashed again. For other probabilities,
    pass `from_logits=False`.
    """
    prediction, target = _matched(prediction, target)
    _check_probabilities("the labels", target, "a label must lie between 0 and 1")
    if not from_logits:
        _check_probabilities("the predictions", prediction, _NOT_A_PROBABILITY)
    return _mean(_each(partial(_binary_surprise, from_logits), prediction, target), sample_weight)


def cross_entropy(
    prediction: Any, target: Any, *, from_logits: bool = True, sample_weight: Any = None
) -> Any:
    """The mean of −log p(class), where p = softmax(prediction) in each row.

    The target is a class index for each row, or a row of probabilities, such as a one-hot one.
    The output of a softmax is recognised, and is not squashed again. For other probabilities,
    pass `from_logits=False`.

    >>> round(cross_entropy([Value(0), Value(3), Value(-2), Value(1)], 3).data, 6)
    2.175515
    """
    if from_logits and sample_weight is None and _are_logits_and_classes(prediction, target):
        try:
            return ag.softmax_cross_entropy(prediction, target)
        except IndexError:
            pass  # the general way names the row
    scores, target = _operands(prediction, target)
    if scores.ndim == 1 and target.size == 1:
        scores = scores.reshape(1, -1)
    if scores.ndim != 2 or scores.shape[1] < 2:
        raise ValueError(
            f"cross_entropy needs a row of two or more class scores for each sample, but the shape "
            f"is {scores.shape}. For one score a sample, use binary_cross_entropy."
        )
    if not from_logits:
        _check_probabilities("the predictions", scores, _NOT_A_PROBABILITY)
    if _holds_values(scores):
        log_p = np.array([_log_probabilities(list(row), from_logits) for row in scores], object)
    else:
        log_p = _log_probabilities(scores, from_logits)

    if target.shape != scores.shape:
        return -_mean(_of_class(log_p, target), sample_weight)
    if _is_plain(target):
        _check_probabilities("the targets", target, "a probability lies between 0 and 1")
        totals = target.sum(axis=1)
        check_entries("the targets' sums", totals, abs(totals - 1) < 0.02, "it must be 1")
    return -_mean(_each(_times, _like(target, log_p), log_p), sample_weight, per_sample=1)


LOSSES: dict[str, Function] = {
    loss.__name__: loss for loss in (mse, squared_error, cross_entropy, binary_cross_entropy, hinge)
}
_NOT_A_PROBABILITY = "from_logits=False needs probabilities, between 0 and 1"


def as_loss(loss: str | Function) -> Function:
    """A built-in loss by its name, or the user's function as it is."""
    if callable(loss):
        return loss
    name = str(loss).strip().lower().replace("-", "_").replace(" ", "_")
    if name not in LOSSES:
        raise unknown("loss", loss, LOSSES)
    return LOSSES[name]


# The formulas


def _squared_difference(prediction: Any, target: Any) -> Any:
    return ag.square(prediction - target)


def _margin_shortfall(score: Any, label: Any) -> Any:
    return ag.relu(1 - _signed(2 * ag.relu(label) - 1, score))


def _binary_surprise(from_logits: bool, prediction: Any, y: Any) -> Any:
    origin = getattr(prediction, "logits", None)
    if origin is not None and origin.squash == "softmax":
        return -(_times(y, origin.node) + _times(1 - y, ag.log(-ag.expm1(origin.node))))
    if origin is None and not from_logits:
        return -(_times(y, ag.log(prediction)) + _times(1 - y, ag.log1p(-prediction)))
    # −log σ(z) is softplus(−z), and −log(1 − σ(z)) is softplus(z). Neither can overflow.
    z = prediction if origin is None else origin.node
    label = ag.rint(y)
    surprise = ag.softplus(_signed(1 - 2 * label, z))
    if isinstance(y, Node) or np.count_nonzero(label != y):
        return surprise + _times(label - y, z)  # a target between 0 and 1 adds a straight line
    return surprise


def _are_logits_and_classes(scores: Any, target: Any) -> bool:
    """The usual case in training, which the engine has as one node."""
    if type(scores) is not Tensor or type(target) is not np.ndarray or scores.logits:
        return False
    shape = scores.shape
    rows_match = len(shape) == 2 and target.shape == shape[:1]
    return rows_match and shape[0] > 0 and shape[1] > 1 and target.dtype.kind == "i"


def _log_probabilities(scores: Any, from_logits: bool) -> Any:
    """log p, for a Tensor of rows or for one row of Values."""
    if isinstance(scores, list):
        origins = [getattr(score, "logits", None) for score in scores]
        if all(origin and origin.squash == "softmax" for origin in origins):
            return [origin.node for origin in origins if origin]
        if not from_logits:
            return [ag.log(p) for p in scores]
        return ag.log_softmax([o.node if o else s for o, s in zip(origins, scores, strict=True)])
    origin = getattr(scores, "logits", None)
    if origin and origin.squash == "softmax":
        return origin.node
    return ag.log_softmax(origin.node if origin else scores) if from_logits else ag.log(scores)


def _of_class(log_p: Any, classes: Any) -> Any:
    """Each row's entry for its own class."""
    rows, width = log_p.shape
    if classes.shape != (rows,):
        if classes.size != rows or classes.shape not in ((), (rows, 1)):
            raise ValueError(
                f"The scores have shape {log_p.shape} and the targets {classes.shape}. Give one "
                f"class for each row, shape ({rows},), or probabilities, shape {log_p.shape}."
            )
        classes = classes.reshape(rows)
    if classes.dtype.kind in "iu" and not _holds_values(log_p):
        try:
            return ag.pick(log_p, classes)
        except IndexError:
            pass  # the check below names the row
    if isinstance(classes, Node) or _holds_values(classes):
        ag.mode.refuse_while_tracing("Checking class labels", "Pass them as integers.")
    classes = _numbers(classes)
    valid = (classes >= 0) & (classes < width) & (classes == np.rint(classes))
    check_entries("the labels", classes, valid, f"{width} outputs mean classes 0 to {width - 1}")
    return log_p[np.arange(rows), classes.astype(np.intp)]


def _times(factor: Any, x: Any) -> Any:
    """factor · x, where 0 · inf is 0, as in 0 log 0."""
    return x if type(factor) is float and factor == 1 else zero_wins(factor * x, factor)


def _signed(sign: Any, x: Any) -> Any:
    if type(sign) is float:
        return x if sign > 0 else -x
    return sign * x


# Shapes and means. Values travel in arrays of objects, so that they have shapes as Tensors do.


def _holds_values(x: Any) -> bool:
    return type(x) is np.ndarray and x.dtype == object


def _is_plain(x: Any) -> bool:
    return type(x) is np.ndarray and x.dtype != object


def _numbers(x: Any) -> Any:
    return np.vectorize(data_of, [float])(x) if _holds_values(x) else np.asarray(data_of(x))


def _gathered(x: Any) -> Any:
    """A Tensor, an array of numbers, or an array of objects that holds Values."""
    if isinstance(x, Tensor) or (type(x) is np.ndarray and x.dtype.kind in "fiub"):
        return x
    x = x.tolist() if _holds_values(x) else [x] if isinstance(x, Value) else x
    if isinstance(x, list | tuple):
        nested = all(isinstance(row, list | tuple) and len(row) == len(x[0]) for row in x)
        entries = [entry for row in x for entry in row] if nested else x
        scalars = all(isinstance(entry, Value) or is_number(entry) for entry in entries)
        if scalars and any(isinstance(entry, Value) for entry in entries):
            values = np.fromiter(entries, object, len(entries))
            return values.reshape(len(x), -1) if nested else values
    return ag.asarray(x)


def _operands(prediction: Any, target: Any) -> tuple[Any, Any]:
    """Both sides with shapes. Values are stacked only if they meet a Tensor."""
    prediction, target = _gathered(prediction), _gathered(target)
    if prediction.size == 0:
        raise ValueError("A loss needs one sample or more, but there are no predictions.")
    if _holds_values(prediction) and isinstance(target, Tensor):
        return ag.asarray(prediction), target
    if _holds_values(target) and isinstance(prediction, Tensor):
        return prediction, ag.asarray(target)
    return prediction, target


def _matched(prediction: Any, target: Any) -> tuple[Any, Any]:
    """Both sides in one shape. Broadcasting would compare each sample with every other."""
    prediction, target = _operands(prediction, target)
    if not prediction.shape:
        prediction = prediction.reshape(1)
    if target.shape != prediction.shape:
        n = len(prediction)
        if not {prediction.shape, target.shape or (1,)} <= {(n,), (n, 1)}:
            raise ValueError(
                f"The predictions have shape {prediction.shape}, but the targets have shape "
                f"{target.shape}. Give one target for each output of each sample."
            )
        target = target.reshape(prediction.shape)
    return prediction, _like(target, prediction)


def _like(numbers: Any, prediction: Any) -> Any:
    """Constants in the prediction's type, so that they never widen a float32."""
    dtype = prediction.dtype if prediction.dtype.kind == "f" else np.float64
    constant = _is_plain(numbers) or (isinstance(numbers, Tensor) and not numbers.requires_grad)
    return numbers.astype(dtype) if constant and numbers.dtype != dtype else numbers


def _check_probabilities(name: str, p: Any, expected: str) -> None:
    if not (is_tracing() and not _is_plain(p)):
        p = _numbers(p)
        check_entries(name, p, ~((p < 0) | (p > 1)), expected)


def _each(formula: Function, a: Any, b: Any) -> Any:
    """Apply a formula to whole arrays, or to Values one at a time."""
    if not (_holds_values(a) or _holds_values(b)):
        return formula(a, b)
    terms = map(formula, a.ravel().tolist(), b.ravel().tolist())
    return np.fromiter(terms, object, a.size).reshape(a.shape)


def _mean(terms: Any, sample_weight: Any, per_sample: int | None = None) -> Any:
    """The mean over samples of (a sample's total ÷ `per_sample`); by default, of its mean."""
    if sample_weight is None and per_sample is None and not _holds_values(terms):
        return ag.mean(terms)
    rows = len(terms)
    divisor = rows * (per_sample or math.prod(terms.shape[1:]))
    if sample_weight is not None:
        if not isinstance(sample_weight, Tensor) or _holds_values(terms):
            sample_weight = as_sample_weights(sample_weight, rows)
        shares = _like(sample_weight / sample_weight.mean(), terms)
        shares = shares.reshape(rows, *[1] * (terms.ndim - 1))
        terms = _each(_times, ag.broadcast_to(shares, terms.shape), terms)
    total = reduce(operator.add, terms.flat) if _holds_values(terms) else ag.sum(terms)
    return total if divisor == 1 else total / divisor
