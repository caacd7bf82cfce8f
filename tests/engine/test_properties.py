"""Properties that hold for any shapes. Hypothesis searches for those where they do not."""

import numpy as np
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from hypothesis.extra import numpy as shapes
from numpy.testing import assert_allclose

from autograd import Tensor, grad
from tests.engine.differences import differences, weights_like
from tests.engine.records import DIFFERENTIABLE, RECORDS, Sample

quick = settings(max_examples=80, derandomize=True, deadline=None, database=None)
any_shape = shapes.array_shapes(min_dims=0, max_dims=3, min_side=0, max_side=3)


def check(record, input_shapes, **options):
    """The value against NumPy's, and two orders of derivative against differences."""
    arrays = record.draw(Sample(tuple(input_shapes)))
    expected = np.asarray(record.reference(*arrays, **options))
    found = record.function(*map(Tensor, arrays), **options).data
    assert_allclose(found, expected, 1e-12, 1e-12, strict=True)

    def total(f):
        return lambda *inputs: np.sum(np.sin(f(*inputs, **options)) * weights_like(expected))

    for position, x in enumerate(arrays):
        gradient = grad(total(record.function), position)
        numeric = differences(total(record.reference), arrays, position)
        assert_allclose(gradient(*arrays), numeric, 1e-5, 1e-6, strict=True)

        def slope(*inputs, gradient=gradient, x=x):
            return np.sum(gradient(*inputs) * weights_like(x))

        assert_allclose(grad(slope)(*arrays), differences(slope, arrays, 0), 1e-4, 1e-5)


@quick
@given(
    st.sampled_from([r for r in DIFFERENTIABLE if r.op.elementwise and r.op.arity > 1]), st.data()
)
def test_broadcasting(record, data):
    drawn = shapes.mutually_broadcastable_shapes(
        num_shapes=record.op.arity, max_dims=3, min_side=0, max_side=3
    )
    check(record, data.draw(drawn).input_shapes)


@quick
@given(st.sampled_from(["sum", "mean", "prod", "max", "min"]), any_shape, st.booleans(), st.data())
def test_reductions(name, shape, keepdims, data):
    assume(0 not in shape or name in ("sum", "prod"))
    axis = data.draw(st.none() | shapes.valid_tuple_axes(len(shape)))
    check(RECORDS[name], [shape], axis=axis, keepdims=keepdims)


@quick
@given(shapes.mutually_broadcastable_shapes(signature=np.matmul.signature, max_dims=2, max_side=3))
def test_matrix_products(drawn):
    check(RECORDS["matmul"], drawn.input_shapes)


@quick
@given(any_shape, st.data())
def test_indexing(shape, data):
    keys = shapes.basic_indices(shape, allow_newaxis=True) | shapes.arrays(bool, shape)
    if shape and 0 not in shape:
        keys |= shapes.integer_array_indices(shape, result_shape=any_shape)
    check(RECORDS["index"], [shape], key=data.draw(keys))


@quick
@given(st.lists(st.text("ijk", max_size=3), min_size=1, max_size=3), st.data())
def test_einsum(terms, data):
    letters = data.draw(st.permutations(sorted(set("".join(terms)))))
    result = "".join(letters[: data.draw(st.integers(0, 3))])
    sizes = {"i": 2, "j": 1, "k": 2}
    input_shapes = [tuple(sizes[letter] for letter in term) for term in terms]
    check(RECORDS["einsum"], input_shapes, subscripts=f"{','.join(terms)}->{result}")


@quick
@given(st.integers(1, 1100), st.integers(1, 40), st.sampled_from([0, 1]))
def test_matrices_on_both_sides_of_the_kernels_size_limits(rows, columns, axis):
    x = np.random.default_rng(0).normal(size=(rows, columns))
    for name in ("sum", "log_softmax"):
        expected = RECORDS[name].reference(x, axis=axis)
        assert_allclose(RECORDS[name].function(Tensor(x), axis).data, expected, 1e-10, 1e-12)
