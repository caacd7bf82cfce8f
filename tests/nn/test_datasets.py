import numpy as np
import pytest

from nn import datasets


@pytest.mark.parametrize("name", ["moons", "circles", "spirals", "blobs", "curve"])
def test_seeds_and_sizes(name):
    (X, y), again, other = (getattr(datasets, name)(31, seed=seed) for seed in (0, 0, 1))
    assert len(X) == 31
    assert y.shape == (31,)
    np.testing.assert_equal((X, y), again)
    assert not np.array_equal(y, other[1])


def test_shapes_without_noise():
    X, y = datasets.circles(noise=0, inner=0.3)
    np.testing.assert_allclose(np.hypot(*X.T), np.where(y, 0.3, 1))
    X, y = datasets.moons(noise=0)
    np.testing.assert_allclose(np.hypot(*(X - np.outer(y, [1, 0.5])).T), 1)
    X, y = datasets.blobs(noise=0, centers=[[0, 0, 0], [1, 1, 1]])
    np.testing.assert_array_equal(X.T, [y] * 3)
    X, y = datasets.curve(noise=0, function=np.abs)
    np.testing.assert_array_equal(abs(X[:, 0]), y)
    assert np.bincount(datasets.spirals(90, classes=3)[1]).tolist() == [30] * 3
