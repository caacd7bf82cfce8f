"""Every operation in the table, driven by its record."""

import itertools
from functools import partial

import numpy as np
import pytest
from numpy.testing import assert_allclose

from autograd import OPERATIONS, Tensor, Value, data_of, grad, graph_order, no_grad
from autograd.mode import tracing
from tests.engine.differences import differences, weights_like
from tests.engine.records import DIFFERENTIABLE, EXTREMES, RECORDS, cases

ON_NUMBERS = [record for record in RECORDS.values() if record.op.scalar and record.op.arity]


def each_case(records):
    pairs = cases(records)
    names = [f"{record.name}-{record.samples.index(sample)}" for record, sample in pairs]
    return pytest.mark.parametrize(("record", "sample"), pairs, ids=names)


def spellings(record, sample, kind=Tensor):
    method = record.method if kind is Tensor or record.op.scalar else None
    found = [record.function, method, record.reference if record.numpy else None]
    return [partial(spelling, **sample.options) for spelling in found if spelling]


def as_nodes(arrays):
    """The inputs as Tensors, and again with Values for the single numbers."""
    yield [Tensor(x) for x in arrays]
    if any(x.ndim == 0 for x in arrays):
        yield [Tensor(x) if x.ndim else Value(x) for x in arrays]


def expected_gradients(record, sample, arrays, weights):
    def total(*inputs):
        return np.sum(weights * record.reference(*inputs, **sample.options))

    return [differences(total, arrays, position) for position in range(len(arrays))]


def test_every_operation_has_a_record():
    assert set(RECORDS) == set(OPERATIONS)


@pytest.mark.parametrize("record", RECORDS.values(), ids=repr)
def test_a_record_runs_its_own_operation(record):
    sample = record.samples[0]
    with tracing(not record.op.differentiable):  # comparisons are nodes only in a trace
        out = record.function(*map(Tensor, record.draw(sample)), **sample.options)
    assert record.op in [node.op for node in graph_order(out)]


@each_case(RECORDS.values())
@pytest.mark.parametrize("dtype", [np.float64, np.float32])
def test_forward_equals_numpy(record, sample, dtype):
    arrays = record.draw(sample, dtype=dtype)
    expected = np.asarray(record.reference(*arrays, **sample.options))
    tolerance = 30 * np.finfo(dtype).eps
    plain = record.function(*arrays, **sample.options)
    assert_allclose(np.asarray(plain), expected, tolerance, tolerance, strict=True)
    for f in spellings(record, sample):
        found = np.asarray(data_of(f(*map(Tensor, arrays))))
        assert_allclose(found, expected, tolerance, tolerance, strict=True)


@each_case(DIFFERENTIABLE)
def test_backward_equals_differences(record, sample):
    arrays = record.draw(sample)
    result = record.reference(*arrays, **sample.options)
    weights = weights_like(result)
    expected = expected_gradients(record, sample, arrays, weights)
    for nodes in as_nodes(arrays):
        for f in spellings(record, sample, type(nodes[0])):
            for node in nodes:
                node.zero_grad()
            out = f(*nodes)
            assert_allclose(out.data, result, 1e-13, 1e-13)
            out.backward(weights)
            for node, gradient in zip(nodes, expected, strict=True):
                assert_allclose(np.asarray(node.grad), gradient, 1e-6, 1e-7, strict=True)
                assert type(node.grad) is (float if isinstance(node, Value) else np.ndarray)


@each_case([record for record in DIFFERENTIABLE if record.op.arity != 1])
def test_the_other_inputs_may_be_plain(record, sample):
    arrays = record.draw(sample)
    weights = weights_like(record.reference(*arrays, **sample.options))
    plain = [x if x.ndim else float(x) for x in arrays]
    for position, gradient in enumerate(expected_gradients(record, sample, arrays, weights)):
        for (node,) in as_nodes([arrays[position]]):
            inputs = [*plain[:position], node, *plain[position + 1 :]]
            out = record.function(*inputs, **sample.options)
            if record.name != "where" or position:  # a condition is not a node
                out.backward(weights)
            assert_allclose(node.grad, gradient, 1e-6, 1e-7)


@each_case(DIFFERENTIABLE)
def test_float32_gradients_stay_float32(record, sample):
    arrays = record.draw(sample, dtype=np.float32)
    nodes = [Tensor(x) for x in arrays]
    out = record.function(*nodes, **sample.options)
    weights = weights_like(out)
    out.backward(weights)
    wide = [x.astype(np.float64) for x in arrays]
    for node, found in zip(nodes, expected_gradients(record, sample, wide, weights), strict=True):
        assert_allclose(node.grad, found.astype(np.float32), 1e-4, 1e-5, strict=True)


@each_case(DIFFERENTIABLE)
def test_second_order_equals_differences(record, sample):
    arrays = record.draw(sample)
    everything = tuple(range(len(arrays)))
    weights = weights_like(record.reference(*arrays, **sample.options))

    def total(*inputs):  # the sine makes the upstream gradient depend on the inputs too
        return np.sum(np.sin(record.function(*inputs, **sample.options)) * weights)

    def slope(*inputs):
        gradients = grad(total, everything)(*inputs)
        return sum(np.sum(g * weights_like(g, seed)) for seed, g in enumerate(gradients))

    expected = [differences(slope, arrays, position) for position in everything]
    for inputs in (arrays, [x if x.ndim else float(x) for x in arrays]):
        for found, second in zip(grad(slope, everything)(*inputs), expected, strict=True):
            assert_allclose(found, second, 1e-5, 1e-6)


@each_case(RECORDS.values())
def test_no_grad_records_nothing(record, sample):
    for nodes in as_nodes(record.draw(sample)):
        with no_grad():
            out = record.function(*nodes, **sample.options)
        assert (out.op, out.inputs, out.requires_grad) == (None, (), False)


def extreme_points(record):
    numbers = EXTREMES if record.op.arity < 3 else EXTREMES[::3]
    return np.array(list(itertools.product(numbers, repeat=record.op.arity)))


@pytest.mark.parametrize("record", ON_NUMBERS, ids=repr)
def test_forward_at_the_extremes_equals_numpy(record):
    points = extreme_points(record)
    with np.errstate(all="ignore"):
        expected = record.reference(*points.T)
    assert_allclose(record.function(*map(Tensor, points.T)).data, expected, 1e-13)
    assert_allclose([record.function(*map(Value, x)).data for x in points], expected, 1e-13)
    assert_allclose([record.function(*x) for x in points.tolist()], expected, 1e-13)


@pytest.mark.parametrize("record", [r for r in ON_NUMBERS if r.op.differentiable], ids=repr)
def test_gradients_at_the_extremes_agree_on_every_path(record):
    points = extreme_points(record)
    tensors = [Tensor(column) for column in points.T]
    record.function(*tensors).backward(1.0)
    gradient = grad(record.function, tuple(range(record.op.arity)))
    for point, expected in zip(points, np.transpose([t.grad for t in tensors]), strict=True):
        values = [Value(x) for x in point]
        record.function(*values).backward()
        as_graph = [node.data for node in gradient(*map(Value, point))]
        for found in ([v.grad for v in values], gradient(*point.tolist()), as_graph):
            assert_allclose(found, expected, 1e-12, err_msg=f"at {point}")
