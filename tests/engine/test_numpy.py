"""Everyday NumPy code, run as it stands on nodes."""

import numpy as np
import pandas as pd
import pytest
import scipy.special
from numpy.testing import assert_allclose, assert_array_equal

import autograd
from autograd import Tensor, Value, grad, gradcheck, numpy_dispatch
from tests.engine.differences import differences, weights_like

MATRIX = np.random.default_rng(0).uniform(0.2, 2, (2, 3))
OTHER = np.array([[0.5, -1.0, 2.0], [1.5, 0.25, -0.75]])

# Each is a function of x, a (2, 3) matrix.
EXPRESSIONS = """
np.append(x, x[0]); np.append(arr=x, values=OTHER, axis=0); np.around(x, 1) * x; np.round(x) * x
np.astype(x, np.float64); np.atleast_1d(x[0, 0]); np.atleast_2d(x[0]); np.real(x); np.copy(x)
np.average(x); np.average(OTHER, weights=x); np.average(x, 1, x[0], keepdims=True)
np.average(x, axis=0, weights=[1, 3]); np.broadcast_to(x, (2, 2, 3)); np.full_like(x, x[0, 0])
np.clip(x, 0.5, 1.5); np.clip(x, a_min=None, a_max=1); np.clip(x, min=x[0, 0] / 2); x.clip(max=1)
np.column_stack([x[0], x.T]); np.hstack([x, x]); np.hstack([x[0], 1]); np.vstack([x, x[0]])
np.stack(arrays=[x, OTHER], axis=-1); np.concatenate([x, OTHER], dtype=np.float64)
np.cross(x, OTHER); np.cumprod(x); x.cumprod(1); np.cumsum(a=x, axis=0); np.ptp(x, axis=1)
np.diag(x); np.diag(x[0], 1); np.diagonal(x); x.diagonal(1); np.trace(x); x.trace(1)
np.diff(x, 2); np.diff(x, axis=0, prepend=0, append=OTHER); np.tril(x); np.triu(x, 1)
np.dot(a=x, b=OTHER.T); np.dot(x, 2); x.dot(x[0]); np.dot(x, np.stack([x.T, OTHER.T]))
np.inner(x, x); np.outer(x, x[0]); np.vdot(x, OTHER); np.vecdot(x, x); np.linalg.matmul(x, x.T)
np.tensordot(x, x); np.tensordot(x, OTHER, (0, 0)); np.einsum("ij,kj", x, x, optimize=True)
OTHER @ x.T; OTHER[0] @ x.mT; np.matrix_transpose(x); [1, 2] @ x; OTHER * x; OTHER / x; 2**x
np.expand_dims(x, (0, -1)); np.squeeze(x[:1]); x[None].squeeze(0); np.moveaxis(x[None], 0, -1)
np.swapaxes(x, 0, 1); np.transpose(x); x.transpose(1, 0); np.ravel(x); x.flatten(); x.copy()
np.reshape(x, (3, 2), order="C"); x.reshape(3, -1); np.where(x > 1, x, x**2); x * (x > 1)
np.linalg.norm(x=x, axis=1); np.linalg.norm(x, "fro"); np.linalg.norm(x - 1, 1, axis=0)
np.linalg.norm(x[0], 3); np.linalg.norm(x[0], np.inf); np.linalg.norm(x[0], -np.inf)
np.sum(a=x, axis=None, dtype=float, out=None); np.mean(x, -1, keepdims=True); np.prod(x, 0)
np.max(x); np.amax(x, axis=0); np.min(x, 1); np.amin(x); np.var(x, correction=1); x.var(0)
np.std(x, axis=1, ddof=1); x.std(); np.median(x); np.median(x, axis=-1, keepdims=True)
np.sort(x); np.sort(x, axis=None, kind="stable"); x[np.arange(2), x.argmax(1)]; x[:, x[0] > 0.5]
np.pad(x, 1); np.pad(x, ((0, 1), (2, 0)), constant_values=3); np.pad(x, 2, mode="reflect")
np.polyval(x[0], OTHER); np.polyval([1, 2, 3], x); np.polyval(x[0], 2)
np.split(x, 3, 1)[1]; np.array_split(x, 2, axis=1)[0]; np.delete(x, 1, 1); np.flip(x); np.fliplr(x)
np.flipud(x); np.repeat(a=x, repeats=2); x.repeat([1, 2], 0); np.roll(x, 1); np.tile(x, (2, 2))
np.take(x, [0, 0, 4]); np.take_along_axis(x, np.argsort(x), 1); x[np.where(x > 1)]
np.add.reduce(x); np.multiply.reduce(x, axis=1); np.maximum.reduce(x, axis=None)
np.minimum.reduce(x, keepdims=True); np.logaddexp.reduce(x); np.add.accumulate(x, axis=1)
np.multiply.accumulate(x); np.subtract.outer(x, x[0]); np.fabs(x - 1); np.float_power(x, 2)
np.conjugate(x); np.reciprocal(x); np.exp2(x); np.deg2rad(x); np.radians(x); np.rad2deg(x)
np.degrees(x); np.trunc(3 - 3 * x) * x; x * np.isfinite(x) + np.isnan(x) + np.isinf(x)
x + np.zeros_like(x) + np.ones_like(x) * np.size(x) * np.ndim(x); np.eye(*np.shape(x)) * x
"""
SOURCES = [source for line in EXPRESSIONS.strip().splitlines() for source in line.split("; ")]


@pytest.mark.parametrize("source", SOURCES)
def test_value_and_gradient_equal_numpys(source):
    f = eval(f"lambda x: {source}")
    x, expected = Tensor(MATRIX), np.asarray(f(MATRIX))
    weights = weights_like(expected)
    out = f(x)
    assert_allclose(out.data, expected, 1e-13, strict=True)
    out.backward(weights)
    numeric = differences(lambda x: np.sum(f(x) * weights), [MATRIX], 0)
    assert_allclose(x.grad, numeric, 1e-6, 1e-7)


def test_every_dispatched_function_is_tried():
    names = [numpy_dispatch._name(function) for function in numpy_dispatch._FUNCTIONS]
    assert [name for name in names if f"{name}(" not in EXPRESSIONS] == []


@pytest.mark.parametrize(
    "f",
    [
        np.sum,
        np.mean,
        np.prod,
        np.var,
        np.std,
        np.max,
        np.linalg.norm,
        lambda xs: np.dot(xs, xs),
        lambda xs: np.sum(np.tanh(OTHER @ np.array(xs))),
        lambda xs: np.sum(np.exp(xs) * xs[0]),
        lambda xs: np.stack(xs).sum(),
    ],
)
def test_a_list_of_values(f):
    values = [Value(x) for x in MATRIX[0]]
    f(values).backward()
    numeric = differences(lambda x: f(list(x)), [MATRIX[0]], 0)
    assert_allclose([value.grad for value in values], numeric, 1e-6, 1e-8)


def test_the_median_of_a_nan_is_nan():
    assert np.isnan(np.median(Tensor([1, 2, 3, np.nan, 4])).item())


def test_round_gives_a_node():
    assert (round(Value(1.26), 1).data, round(Value(2.5)).data) == (1.3, 2)


@pytest.mark.parametrize(
    "f",
    [
        lambda x, table: table * x,
        lambda x, table: x - table,
        lambda x, table: x.T @ table,
        lambda x, table: np.dot(table, x.T),
        lambda x, table: x * (x > table) * (x != table),
    ],
)
@pytest.mark.parametrize(
    "table", [pd.DataFrame(OTHER), pd.Series(OTHER[0])], ids=["frame", "series"]
)
def test_pandas_operands_are_constants(f, table):
    point = MATRIX if table.ndim == 2 else MATRIX[0]
    expected = differences(lambda x: np.sum(f(x, table.to_numpy())), [point], 0)
    assert_allclose(grad(lambda x: f(x, table).sum())(point), expected, 1e-6, 1e-8)


def test_pandas_own_matrix_product_names_the_remedy():
    with pytest.raises(TypeError, match="to_numpy"):
        pd.DataFrame(OTHER) @ Tensor(MATRIX.T)


def test_questions_about_data_get_plain_answers():
    t = Tensor(MATRIX)
    assert np.allclose(t, MATRIX)
    assert np.all(t)
    assert_array_equal(t.argmin(axis=1, keepdims=True), MATRIX.argmin(axis=1, keepdims=True))


def test_arrays_built_from_the_entries_of_a_tensor():
    def f(x):
        rotation = autograd.asarray([[np.cos(x[0]), -np.sin(x[0])], [np.sin(x[0]), np.cos(x[0])]])
        return np.sum(np.stack([x[1], 2.0]) @ rotation * x) + autograd.sum([x[0], x[1] ** 2])

    assert gradcheck(f, np.array([0.3, -1.2]), order=2).passed
    with pytest.raises(TypeError, match="cut its gradient"):
        np.array([Tensor(1.0)])
    with pytest.raises(TypeError, match="cut its gradient"):
        np.array([Tensor(1.0)], dtype=float)


@pytest.mark.parametrize("name", ["expit", "log_expit", "logit"])
def test_scipys_logistic_functions(name):
    function, x = getattr(scipy.special, name), np.array([0.1, 0.8])
    np.testing.assert_allclose(function(Tensor(x)).data, function(x))
    assert gradcheck(function, x).passed


@pytest.mark.parametrize("indices", [1, [[0, -1], [1, 1]], [], [True, False]])
@pytest.mark.parametrize("axis", [None, 0, -1])
def test_take(indices, axis):
    x = np.arange(6.0).reshape(2, 3)
    np.testing.assert_array_equal(np.take(Tensor(x), indices, axis).data, np.take(x, indices, axis))
