import numpy as np
import pytest
from scipy.special import expit, log_softmax

import nn
from autograd import Tensor, Value, no_grad, sigmoid, softmax

rng = np.random.default_rng(0)
SCORES, WEIGHTS = rng.normal(size=(4, 3)), np.array([1.0, 0.0, 2.0, 5.0])
SOFT, BITS = rng.dirichlet(np.ones(3), 4), rng.integers(2, size=(4, 3))


def binary(z, y):
    return -(y * np.log(expit(z)) + (1 - y) * np.log(expit(-z))).mean(1)


CASES = [  # the loss, a target, and each row's loss in NumPy
    (nn.mse, SOFT, lambda z, y: ((z - y) ** 2).mean(1)),
    (nn.squared_error, SOFT, lambda z, y: ((z - y) ** 2).sum(1) / 2),
    (nn.hinge, BITS, lambda z, y: np.maximum(0, 1 - (2 * y - 1) * z).mean(1)),
    (nn.hinge, 2 * BITS - 1, lambda z, y: np.maximum(0, 1 - y * z).mean(1)),
    (nn.binary_cross_entropy, BITS, binary),
    (nn.binary_cross_entropy, SOFT, binary),
    (nn.cross_entropy, np.array([2, 0, 1, 1]), lambda z, y: -log_softmax(z, 1)[range(4), y]),
    (nn.cross_entropy, SOFT, lambda z, y: -(y * log_softmax(z, 1)).sum(1)),
]


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize(("loss", "y", "rows"), CASES)
def test_against_numpy_and_finite_differences(loss, y, rows, weights):
    def reference(z):
        return np.average(rows(z, y), weights=weights)

    nudges = 1e-6 * np.eye(12).reshape(12, 4, 3)
    slopes = [(reference(SCORES + h) - reference(SCORES - h)) / 2e-6 for h in nudges]
    tensor, values = Tensor(SCORES), [[Value(z) for z in row] for row in SCORES]
    for given, kind in (tensor, Tensor), (values, Value):
        result = loss(given, y, sample_weight=weights)
        assert type(result) is kind
        assert result.item() == pytest.approx(reference(SCORES), rel=1e-12)
        result.backward()
    np.testing.assert_allclose(tensor.grad.ravel(), slopes, atol=1e-8)
    np.testing.assert_allclose([v.grad for row in values for v in row], slopes, atol=1e-8)
    assert loss(SCORES, y, sample_weight=weights) == pytest.approx(reference(SCORES))
    assert loss(Tensor(SCORES, dtype=np.float32), y, sample_weight=weights).dtype == np.float32


@pytest.mark.parametrize("column", [Tensor([[2], [4]]), [[Value(2)], [Value(4)]]])
def test_a_column_matches_a_flat_target_and_nothing_else(column):
    assert nn.mse(column, [2, 4]).item() == 0
    for target in [2], [[2, 4]], 2, [2, 4, 6]:
        with pytest.raises(ValueError, match=r"shape \(2, 1\)"):
            nn.mse(column, target)


def test_cross_entropy_of_one_sample():
    tensor, values = Tensor([0, 3, -2, 1]), [Value(z) for z in (0, 3, -2, 1)]
    for logits in tensor, values:
        loss = nn.cross_entropy(logits, 3)
        loss.backward()
        assert loss.item() == pytest.approx(2.175515363)
        with no_grad():
            assert nn.cross_entropy(softmax(logits), 3).item() == pytest.approx(2.175515363)
    assert [tensor.grad[3], values[3].grad] == pytest.approx([-0.886450381] * 2)


@pytest.mark.parametrize("make", [Value, lambda z: Tensor([z])])
@pytest.mark.parametrize("squash", [lambda z: z, sigmoid])
@pytest.mark.parametrize(
    ("z", "y", "expected", "slope"),
    [(800, 0, 800, 1), (-800, 1, 800, -1), (40, 1, np.exp(-40), -np.exp(-40)), (np.inf, 1, 0, 0)],
)
def test_binary_cross_entropy_is_exact_at_the_extremes(make, squash, z, y, expected, slope):
    logit = make(z)
    loss = nn.binary_cross_entropy(squash(logit), y)
    loss.backward()
    np.testing.assert_allclose([loss.item(), np.sum(logit.grad)], [expected, slope], rtol=1e-12)


def test_probabilities():
    p = Tensor([[0.0, 1.0], [0.75, 0.25]])
    expected = pytest.approx(-np.log(0.75) / 2)
    assert nn.cross_entropy(p, [[0, 1], [1, 0]], from_logits=False).item() == expected
    assert nn.binary_cross_entropy(p[:, 1], [1, 0], from_logits=False).item() == expected
    of_softmax = nn.binary_cross_entropy(softmax(Tensor(SCORES[:, :2]))[:, 1], BITS[:, 0])
    assert of_softmax.item() == pytest.approx(binary(np.diff(SCORES[:, :2]), BITS[:, :1]).mean())


@pytest.mark.parametrize(
    ("loss", "target", "message"),
    [
        (nn.cross_entropy, [0, 3, 0, 0], "Row 1 .* is 3"),
        (nn.cross_entropy, [0, 0, -1, 0], "Row 2 .* is -1"),
        (nn.cross_entropy, [0.5, 0, 0, 0], "Row 0 .* is 0.5"),
        (nn.cross_entropy, [0, 1], r"\(4, 3\).*\(2,\)"),
        (nn.cross_entropy, np.ones((4, 3)), "must be 1"),
        (nn.binary_cross_entropy, 2 * BITS - 1, "between 0 and 1"),
        (nn.hinge, 2 * BITS, "0 and 1, or −1 and 1"),
    ],
)
def test_bad_targets(loss, target, message):
    for scores in Tensor(SCORES), [[Value(z) for z in row] for row in SCORES]:
        with pytest.raises(ValueError, match=message):
            loss(scores, target)
