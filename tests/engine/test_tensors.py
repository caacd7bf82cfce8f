"""Arrays: the inputs that autodiff engines are known to get wrong, and mixing with Values."""

import tracemalloc

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

import autograd
from autograd import Tensor, Value, grad, stack, where


@pytest.mark.parametrize(
    ("f", "point", "expected"),
    [
        (lambda x: np.sum(where(x > 0, np.sqrt(x), 0)), [-1, 4], [0, 0.25]),
        (np.prod, [3, 0, 5], [0, 15, 0]),
        (np.prod, [0, 0, 5], [0, 0, 0]),
        (lambda b: np.sum(np.array([0, 3]) ** b), [2, 2], [0, 9.887510598]),
        (lambda x: np.linalg.norm(x) ** 2, [0, 0], [0, 0]),
        (np.std, [2, 2], [0, 0]),
        (autograd.logsumexp, [-np.inf, 2], [0, 1]),
        (lambda x: x[[0, 0, 2]].sum(), [5, 6, 7], [2, 0, 1]),
        (lambda x: x[0] * x.sum() + x[-1], [5, 6, 7], [23, 5, 6]),
        (lambda x: x[x > 5].sum(), [5, 6, 7], [0, 1, 1]),
        (lambda x: sum(entry * entry for entry in x), [5, 6], [10, 12]),
        (lambda x: autograd.softmax(x)[0], [1e4, -1e4], [0, 0]),
        (lambda x: autograd.log_softmax(x)[1], [1e4, -1e4], [-1, 1]),
        (lambda x: autograd.softmax_cross_entropy(x, [1]), [[1e4, -1e4, -np.inf]], [[1, -1, 0]]),
        (np.max, [np.nan, 1], [0.5, 0.5]),
    ],
)
def test_known_gradients(f, point, expected):
    x = Tensor(point)
    f(x).backward()
    assert_allclose(x.grad, expected, 1e-9)
    assert_allclose(grad(f)(np.array(point)), expected, 1e-9)
    assert_allclose(grad(f)(Tensor(point)).data, expected, 1e-9)


def test_logsumexp_ignores_minus_infinity():
    assert Tensor([-np.inf, 2]).logsumexp().item() == 2


def test_a_column_times_a_row():
    column, row = Tensor([[1], [2]]), Tensor([[10, 20, 30]])
    (column * row).sum().backward()
    assert_array_equal(column.grad, [[60], [60]])
    assert_array_equal(row.grad, [[3, 3, 3]])


@pytest.mark.parametrize("place", [0, slice(None)])
@pytest.mark.parametrize("node", [Value(1), Tensor(1), Tensor([1, 2])], ids=repr)
def test_writing_a_node_into_a_plain_array_names_the_remedy(place, node):
    with pytest.raises((TypeError, ValueError)) as caught:
        np.zeros(2)[place] = node
    assert "stack" in f"{caught.value} {caught.value.__cause__}"


def test_writing_in_place_is_refused():
    total, t = np.zeros(2), Tensor([1, 2])
    with pytest.raises(TypeError, match="concatenate"):
        total += t
    with pytest.raises(TypeError, match="in place"):
        t[0] = 1


def test_several_entries_need_a_seed():
    x = Tensor([1, 2])
    with pytest.raises(ValueError, match=r"\(2,\).*seed"):
        (x * x).backward()
    with pytest.raises(ValueError, match=r"\(3,\).*\(2,\)"):
        (x * x).backward([1, 2, 3])
    (x * x).backward([1, 10])
    assert_array_equal(x.grad, [2, 40])


def test_values_and_tensors_mix_in_one_graph():
    a, b, t = Value(2), Value(3), Tensor(np.float32([1, 10]))
    product = a * b
    (a * t + stack([product, a]) * t).sum().backward()
    assert (a.grad, b.grad, product.grad) == (11 + 3 + 10, 2, 1)
    assert_array_equal(t.grad, np.float32([8, 4]), strict=True)


def test_nested_lists_of_nodes_become_one_tensor():
    a = Value(2)
    matrix = autograd.asarray([[a, 1], [Tensor(3.0), a * a]])
    (matrix @ [1, 10]).sum().backward()
    assert_array_equal(matrix.data, [[2, 1], [3, 4]])
    assert a.grad == 41


def test_no_two_nodes_share_a_gradient_array():
    x, y, seed = Tensor([1, 2]), Tensor([3, 4]), np.ones(2)
    total = x + y
    viewed = total.reshape(2)
    viewed.backward(seed)
    arrays = [x.grad, y.grad, total.grad, viewed.grad, seed]
    for k, array in enumerate(arrays):
        array *= k
    assert [array[0] for array in arrays] == [0, 1, 2, 3, 4]


def test_cross_entropies_that_are_differentiated_out_of_order():
    x = Tensor(np.log([[1.0, 3.0], [1.0, 1.0]]))
    first = autograd.softmax_cross_entropy(x, [0, 0])
    autograd.softmax_cross_entropy(x, [1, 1])
    first.backward()
    assert_allclose(x.grad, [[-0.375, 0.375], [-0.25, 0.25]])


@pytest.mark.parametrize("label", [-1, 2])
def test_a_class_outside_the_row_is_refused(label):
    with pytest.raises(IndexError, match=f"Row 1 asks for class {label}"):
        autograd.softmax_cross_entropy(Tensor(np.zeros((2, 2))), [0, label])


def test_update_keeps_the_type_and_the_shape():
    t = Tensor(np.float32([1, 2]))
    t.update(np.array([0.5, 0.5]))
    t.update(1)
    with pytest.raises(ValueError, match="shape"):
        t.update(np.ones((2, 2)))
    with pytest.raises(TypeError, match="gradient"):
        t.update(t * 2)
    assert_array_equal(t.data, np.float32([2.5, 3.5]), strict=True)


def peak_bytes(work):
    tracemalloc.start()
    work()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    return peak


def test_reading_entries_never_copies_the_whole_tensor():
    t = Tensor(np.ones(500_000))
    whole = t.data.nbytes  # and from here on the user holds the data
    assert peak_bytes(lambda: sum(t[k] for k in range(50)).backward()) < 1.5 * whole
    assert t.grad.sum() == 50


def test_training_holds_on_to_nothing():
    W = Tensor(np.ones((20, 20)))

    def train(steps):
        for _ in range(steps):
            W.zero_grad()
            np.tanh(W @ W).sum().backward()
            W.data -= 0.1 * W.grad

    assert peak_bytes(lambda: train(300)) < 2 * peak_bytes(lambda: train(3))


def test_two_cross_entropies_keep_their_own_work():
    scores, classes = np.array([[0.0, 3.0, -2.0], [1.0, 0.0, 0.5]]), np.array([2, 0])
    tensors = [Tensor(scores), Tensor(-scores)]
    sum(autograd.softmax_cross_entropy(t, classes) for t in tensors).backward()
    for t in tensors:
        p = np.exp(t.data) / np.exp(t.data).sum(1, keepdims=True)
        np.testing.assert_allclose(t.grad, (p - np.eye(3)[classes]) / 2)


def test_a_cross_entropy_can_be_explained():
    scores = Tensor([[0.0, 0.0]])
    assert "0.5" in str(autograd.explain(autograd.softmax_cross_entropy(scores, np.array([1]))))
