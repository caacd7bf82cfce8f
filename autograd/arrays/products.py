"""Matrix products, and einsum."""

from __future__ import annotations

import string
from collections.abc import Sequence
from typing import TYPE_CHECKING, Any, overload

import numpy as np

from autograd import ops
from autograd.arrays.shapes import Axes, as_tuple, asarray, ravel
from autograd.node import Node, data_of, shape_of
from autograd.operation import Array, Op, unchanged
from autograd.signatures import on_pair

if TYPE_CHECKING:
    from autograd.tensor import Tensor

# Below this many entries in all, planning an einsum takes longer than doing it.
_WORTH_PLANNING = 4096


def _matmul(x: Array, y: Array) -> Any:
    try:
        # For matrices and vectors `dot` is the same product, with less overhead.
        return x.dot(y) if 0 < x.ndim <= 2 and 0 < y.ndim <= 2 else np.matmul(x, y)
    except (ValueError, AttributeError):
        raise ValueError(
            f"Cannot multiply shapes {shape_of(x)} @ {shape_of(y)}: the last axis on the left "
            "must be as long as the rows on the right, and any batch axes must broadcast."
        ) from None


def _dot(x: Any, y: Any) -> Any:
    """The product of two matrices. Rules call it often, mostly on arrays."""
    return x.dot(y) if type(y) is np.ndarray else MATMUL(x, y)


def _left_rule(g: Any, out: Any, x: Any, y: Any) -> Any:
    if x.ndim == y.ndim == 2:
        return _dot(g, y.T)
    if y.ndim == 1:
        return g * y if x.ndim == 1 else g[..., None] * y
    return MATMUL(g[..., None, :] if x.ndim == 1 else g, y.mT)


def _right_rule(g: Any, out: Any, x: Any, y: Any) -> Any:
    if x.ndim == y.ndim == 2:
        return _dot(x.T, g)
    if x.ndim == 1:
        return g * x if y.ndim == 1 else x[:, None] * g[..., None, :]
    return MATMUL(g[..., None, :], x) if y.ndim == 1 else MATMUL(x.mT, g)


def _einsum(*operands: Array, terms: tuple[str, ...], result: str) -> Any:
    plan = sum(map(np.size, operands)) > _WORTH_PLANNING
    return np.einsum(f"{','.join(terms)}->{result}", *operands, optimize=plan)


def _einsum_rule(
    g: Any, out: Any, operands: Sequence[Any], wanted: Sequence[int], terms: Any, result: str
) -> list[Any]:
    """An operand's gradient is the same einsum, with that operand and the result exchanged."""
    dtype = np.result_type(data_of(out))
    contributions = []
    for k in wanted:
        factors = [g, *operands[:k], *operands[k + 1 :]]
        factor_terms = [result, *terms[:k], *terms[k + 1 :]]
        reached = {
            (letter, size)
            for term, factor in zip(factor_terms, factors, strict=True)
            for letter, size in zip(term, shape_of(factor), strict=True)
        }
        spare = iter(_unused_letters("".join(terms)))
        target = ""
        for letter, size in zip(terms[k], shape_of(operands[k]), strict=True):
            if letter in target:  # "ii" reads a diagonal, so only the diagonal gets a gradient
                target += next(spare)
                factors.append(np.eye(size, dtype=dtype))
                factor_terms.append(letter + target[-1])
                continue
            target += letter
            if (letter, size) not in reached:  # summed over this operand alone
                factors.append(np.ones(size, dtype))
                factor_terms.append(letter)
        contributions.append(EINSUM(*factors, terms=tuple(factor_terms), result=target))
    return contributions


MATMUL: Op = Op(
    "matmul", None, _matmul, (_left_rule, _right_rule),
    text="{0} @ {1}", latex=r"{0} \, {1}", elementwise=False,
)  # fmt: skip
LINEAR: Op = Op(
    "linear", None, lambda x, weight, bias: x.dot(weight.T) + bias,
    (
        lambda g, out, x, weight, bias: _dot(g, weight),
        lambda g, out, x, weight, bias: _dot(g.T, x),
        unchanged,
    ),
    text="{0} @ {1}ᵀ + {2}", latex=r"{0} \, {1}^{{\top}} + {2}", elementwise=False,
)  # fmt: skip
EINSUM: Op = Op("einsum", None, _einsum, (), joint_rule=_einsum_rule, elementwise=False)


@on_pair
def matmul(x: Any, y: Any) -> Any:
    """`x @ y`, for vectors, matrices and batches of matrices."""
    return MATMUL(x, y)


@on_pair
def linear(x: Any, weight: Any, bias: Any) -> Any:
    """A layer's `x @ weight.T + bias`. For a batch of rows it is one node."""
    x = asarray(x)
    if not (isinstance(weight, Node) and isinstance(bias, Node)):
        weight, bias = asarray(weight), asarray(bias)
    shape = weight.shape
    if len(shape) == 2 == x.ndim and bias.shape == shape[:1]:
        return LINEAR.on(weight, (x, weight, bias))
    return MATMUL(x, weight.T) + bias


@on_pair
def dot(x: Any, y: Any) -> Any:
    """NumPy's `dot`: a sum over the last axis of `x` and the rows of `y`."""
    x, y = asarray(x), asarray(y)
    if x.ndim == 0 or y.ndim == 0:
        return ops.multiply(x, y)
    return MATMUL(x, y) if y.ndim <= 2 else tensordot(x, y, (-1, -2))


@on_pair
def outer(x: Any, y: Any) -> Any:
    """Every entry of `x` times every entry of `y`, as a matrix."""
    return ravel(x)[:, None] * ravel(y)


@on_pair
def tensordot(x: Any, y: Any, axes: int | tuple[Axes, Axes] = 2) -> Any:
    """Sum products over pairs of axes: the last n of `x` and first n of `y`, or those given."""
    x, y = asarray(x), asarray(y)
    pairs = (range(-axes, 0), range(axes)) if isinstance(axes, int) else map(as_tuple, axes)
    left, right = string.ascii_lowercase[: x.ndim], list(string.ascii_uppercase[: y.ndim])
    for i, j in zip(*pairs, strict=True):
        if x.shape[i] != y.shape[j]:
            raise ValueError(f"Axis {i} of shape {x.shape} does not match axis {j} of {y.shape}.")
        right[j] = left[i]
    result = "".join(letter for letter in [*left, *right] if (letter in left) != (letter in right))
    return EINSUM(x, y, terms=(left, "".join(right)), result=result)


@overload
def einsum(subscripts: str, *operands: Array, optimize: object = None) -> Array: ...  # type: ignore[overload-overlap]
@overload
def einsum(subscripts: str, *operands: object, optimize: object = None) -> Tensor: ...
def einsum(subscripts: str, *operands: Any, optimize: object = None) -> Any:
    """NumPy's `einsum`, with its subscripts as a string. It chooses by itself when to optimize."""
    if not isinstance(subscripts, str):
        raise TypeError('einsum takes its subscripts as a string, such as "ij,jk->ik".')
    arrays = [asarray(operand) for operand in operands]
    written, arrow, result = subscripts.replace(" ", "").partition("->")
    terms = written.split(",")
    if len(terms) != len(arrays):
        raise ValueError(f"{subscripts!r} names {len(terms)} operand(s), but got {len(arrays)}.")

    # Spell out each "..." in letters, so that the rule meets letters only.
    hidden = [
        max(x.ndim - len(term) + 3, 0) if "..." in term else 0
        for term, x in zip(terms, arrays, strict=True)
    ]
    batch = _unused_letters(subscripts)[: max(hidden)]
    if not arrow:
        once = sorted(c for c in written if c.isalpha() and written.count(c) == 1)
        result = "..." + "".join(once)
    elif batch and "..." not in result:
        raise ValueError(f'The result of {subscripts!r} needs a "..." too.')
    spelled = [
        t.replace("...", batch[len(batch) - n :]) for t, n in zip(terms, hidden, strict=True)
    ]
    return EINSUM(*arrays, terms=tuple(spelled), result=result.replace("...", batch))


def _unused_letters(subscripts: str) -> str:
    return "".join(letter for letter in string.ascii_letters if letter not in subscripts)
