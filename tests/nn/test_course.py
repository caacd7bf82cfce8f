"""The claims of the course, each against an independent reference."""

import numpy as np
import pytest
from scipy.special import expit
from sklearn.datasets import load_digits
from sklearn.linear_model import LogisticRegression

import nn


@pytest.mark.parametrize(("rows", "batch_size"), [(1, 1), (6, 1), (6, None), (7, 3)])
def test_backpropagation_equals_the_closed_forms(rows, batch_size):
    rng, eta = np.random.default_rng(0), 0.7
    X, Y = rng.normal(size=(rows, 3)), rng.random((rows, 2))
    V, W, gamma, theta = (rng.normal(size=shape) for shape in [(4, 3), (2, 4), 4, 2])

    def network():
        both = {"activation": "sigmoid", "output": "sigmoid"}
        return nn.MLP.from_weights([V, W], thresholds=[gamma, theta], **both)

    model = network()
    optimizer = nn.SGD(model.parameters(), lr=eta)
    nn.fit(
        model, X, Y, loss="squared_error", optimizer=optimizer, epochs=1, batch_size=batch_size,
        shuffle=False,
    )  # fmt: skip
    size = batch_size or rows
    for start in range(0, rows, size):
        x, y = X[start : start + size], Y[start : start + size]
        b = expit(x @ V.T - gamma)
        out = expit(b @ W.T - theta)
        g = out * (1 - out) * (y - out)
        e = b * (1 - b) * (g @ W)
        W, theta = W + eta * g.T @ b / len(x), theta - eta * g.mean(0)
        V, gamma = V + eta * e.T @ x / len(x), gamma - eta * e.mean(0)
    np.testing.assert_allclose(nn.get_weights(model), nn.get_weights(network()), 0, 1e-12)


def test_a_sigmoid_neuron_is_logistic_regression():
    X, y = nn.datasets.blobs(120, noise=1.0, centers=[[0, 0], [1, 1.5]], seed=0)
    neuron = nn.Neuron(2, activation="sigmoid", seed=0)
    optimizer = nn.SGD(neuron.parameters(), lr=1.0, momentum=0.8)
    nn.fit(
        neuron, X, y, loss="binary_cross_entropy", optimizer=optimizer, epochs=300, batch_size=None
    )
    reference = LogisticRegression(C=1e15, tol=1e-12).fit(X, y)
    expected = [*reference.coef_[0], *reference.intercept_]
    np.testing.assert_allclose(nn.get_weights(neuron), expected, atol=1e-6)


@pytest.mark.parametrize("seed", range(3))
def test_the_defaults_learn_the_moons(seed):
    model = nn.MLP(2, [16, 16, 1], seed=seed)
    nn.fit(model, *nn.datasets.moons(seed=0), loss="binary_cross_entropy", seed=seed)
    X, y = nn.datasets.moons(1000, seed=1)
    assert np.mean((model.predict(X)[:, 0] > 0) == y) > 0.98


@pytest.mark.parametrize("seed", range(3))
def test_early_stopping_and_l2_each_cure_overfitting(seed):
    X, y = nn.datasets.moons(2100, noise=0.35, seed=seed)
    train, check, test = ((X[rows], y[rows]) for rows in np.split(np.arange(2100), [60, 100]))

    def error_on_test_rows(**cure):
        model, loss = nn.MLP(2, [32, 32, 1], seed=seed), "binary_cross_entropy"
        nn.fit(model, *train, loss=loss, epochs=600, batch_size=None, **cure)
        return nn.evaluate(model, *test, loss=loss)

    overfitted = error_on_test_rows()
    for cured in error_on_test_rows(validation=check, patience=20), error_on_test_rows(l2=0.003):
        assert cured.loss < overfitted.loss / 2


def test_a_wider_hidden_layer_approximates_better():
    def curve(n):
        return nn.datasets.curve(n, noise=0, function=lambda x: np.sin(2 * x) + x / 3)

    errors = []
    for width in 1, 3, 24:
        model = nn.MLP(1, [width, 1], "tanh", seed=0)
        nn.fit(model, *curve(64), lr=0.02, epochs=1500, batch_size=None)
        errors.append(nn.evaluate(model, *curve(301), loss="mse").loss)
    assert errors[0] > 2 * errors[1] > 4 * errors[2]
    assert errors[2] < 0.01  # the function's variance is about 0.5


def test_digits():
    X, y = load_digits(return_X_y=True)
    held_out, train = np.split(np.random.default_rng(0).permutation(len(X)), [450])
    model = nn.MLP(64, [64, 10], seed=0)
    nn.fit(model, X[train] / 16, y[train], loss="cross_entropy", epochs=30, seed=0)
    assert np.mean(model.predict(X[held_out] / 16).argmax(1) == y[held_out]) >= 0.97
