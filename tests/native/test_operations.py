"""The records of the operations, compiled."""

import itertools

import numpy as np
import pytest

import autograd
from autograd import OPERATIONS, Value, data_of, jit, value_and_grad
from tests.engine.records import EXTREMES, RECORDS
from tests.native.compare import assert_same, check

ALL = list(RECORDS.values())
ELEMENTWISE = [r for r in ALL if r.op.elementwise and r.op.scalar and r.op.arity]
# Its first input is always a multiple of its second, as in the gradients below, and not any number.
ELEMENTWISE.remove(RECORDS["nan_guard"])


def with_gradients(record, options):
    def weighted(*inputs):
        out = record.function(*inputs, **options)
        size = int(np.prod(np.shape(out)))
        weights = np.cos(np.arange(size)).reshape(np.shape(out)).astype(np.float32)
        return autograd.sum(out * weights)

    def both(*inputs):
        out = record.function(*inputs, **options)
        if not record.op.differentiable:
            return out
        return out, value_and_grad(weighted, range(len(inputs)))(*inputs)

    return both


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("record", ALL, ids=repr)
def test_values_and_gradients(record, dtype):
    def every_sample(inputs):
        return [
            with_gradients(record, sample.options)(*arrays)
            for sample, arrays in zip(record.samples, inputs, strict=True)
        ]

    calls = [([record.draw(s, seed, dtype) for s in record.samples],) for seed in (0, 1)]
    check(every_sample, *calls, tolerance=2e-5 if dtype == np.float32 else None)


@pytest.mark.parametrize("dtype", [np.float64, np.float32])
@pytest.mark.parametrize("record", ELEMENTWISE, ids=repr)
def test_extremes_on_arrays(record, dtype):
    with np.errstate(over="ignore"):
        grid = np.array(list(itertools.product(EXTREMES, repeat=record.op.arity))).astype(dtype)
    everything = range(record.op.arity)

    def both(*inputs):
        if not record.op.differentiable:
            return record.op(*inputs)
        total = autograd.grad(lambda *xs: record.op(*xs).sum(), everything)
        return record.op(*inputs), total(*inputs)

    check(both, list(grid.T))


@pytest.mark.parametrize("record", ELEMENTWISE, ids=repr)
def test_extremes_on_floats(record):
    function = value_and_grad(record.op, range(record.op.arity))
    fast = jit(function)
    for numbers in itertools.product(EXTREMES, repeat=record.op.arity):
        if record.op.differentiable:
            assert_same(fast(*numbers), function(*numbers))
        else:
            assert_same(jit(record.op)(*numbers), data_of(record.op(*map(Value, numbers))))


def test_every_elementwise_operation_is_native():
    for name, op in OPERATIONS.items():
        if op.elementwise and op.arity and name != "astype":
            assert "numpy." not in str(jit(op).program(*[np.ones(3)] * op.arity)), name
