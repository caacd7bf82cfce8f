from fractions import Fraction

import numpy as np
import pytest

import nn
from autograd import Tensor, Value, jit

X = nn.datasets.gate("and")[0]


@pytest.mark.parametrize("name", ["AND", "OR", "NOT", "NAND", "XOR"])
def test_gates(name):
    gate, table = getattr(nn, name), nn.datasets.gate(name)[1].tolist()
    assert [gate(x) for x in X.tolist()] == table
    assert gate(X).tolist() == gate.predict(X).tolist() == table
    assert [gate([Value(a), Value(b)]).data for a, b in X] == table
    assert gate.as_mlp().predict(X).ravel().tolist() == table


@pytest.mark.parametrize("low", [0, -1])
def test_nand_is_learned(low):
    y = [1, 1, 1, low]
    perceptron = nn.Perceptron(2, lr=0.1).fit(X, y)
    assert perceptron.converged
    assert perceptron.predict(X).tolist() == y
    assert len(perceptron.updates) == sum(perceptron.mistakes)


@pytest.mark.parametrize("shuffle", [False, True])
def test_xor_is_not(shuffle):
    perceptron = nn.Perceptron(2).fit(X, [0, 1, 1, 0], epochs=200, shuffle=shuffle, seed=0)
    assert not perceptron.converged
    assert "did not converge" in repr(perceptron)
    assert (len(perceptron.mistakes) == 200) == shuffle


def test_updates_are_those_of_the_textbook_rule():
    rows, y = nn.datasets.moons(150, seed=0)
    w, expected = np.zeros(3), []
    for _ in range(3):
        for x, label in zip(np.column_stack([rows, -np.ones(150)]), y, strict=True):
            if error := label - (w @ x >= 0):
                w = w + 0.25 * error * x
                expected.append(w)
    updates = nn.Perceptron(2, lr=0.25).fit(rows, y, epochs=3).updates
    np.testing.assert_allclose([[*u.weights, u.threshold] for u in updates], expected)


@pytest.mark.parametrize("seed", range(30))
def test_updates_are_those_of_the_blackboard(seed):
    """The rule in exact fractions, on decimal numbers that are full of ties."""
    rng = np.random.default_rng(seed)
    rows = (X if seed < 15 else rng.integers(-5, 6, (6, 2)) / 10).tolist()
    y = [0, 0, 0, 1] if seed == 0 else rng.integers(2, size=len(rows)).tolist()
    lr = [0.1, 0.3, 0.05][seed % 3]
    perceptron = nn.Perceptron(2, lr=lr).fit(rows, y, epochs=40)
    w, expected = np.array([Fraction(0)] * 3), []
    for _ in perceptron.mistakes:
        for row, label in zip(rows, y, strict=True):
            x = np.array([Fraction(str(number)) for number in (*row, -1)])
            if error := label - int(w @ x >= 0):
                w = w + Fraction(str(lr)) * error * x
                expected.append(w.astype(float).tolist())
    assert [[*u.weights, u.threshold] for u in perceptron.updates] == expected


@pytest.mark.parametrize(("threshold", "answer"), [(0.8, 1), (0.8 + 1e-12, 0)])
def test_a_decimal_tie_fires_on_every_path(threshold, answer):
    unit = nn.MPNeuron([0.1, 0.7], threshold=threshold)
    assert unit([1, 1]) == unit([Value(1), Value(1)]).data == answer
    assert unit(Tensor([[1, 1], [0, 0]])).data.tolist() == [answer, 0]
    assert jit(unit)(np.ones((1, 2))).tolist() == [answer]
    assert unit.as_mlp()([1, 1]).data == unit.as_mlp().predict([1, 1]) == answer


@pytest.mark.parametrize("seed", range(20))
def test_the_mistake_bound(seed):
    """Novikoff: at most (R / γ)² mistakes, for rows within R of 0 and a margin γ."""
    rng = np.random.default_rng(seed)
    width = rng.integers(2, 8)
    rows = np.column_stack([rng.normal(size=(200, width)), -np.ones(200)])
    normal = rng.normal(size=width + 1)
    distance = rows @ normal / np.linalg.norm(normal)
    rows, distance = rows[abs(distance) > 0.2], distance[abs(distance) > 0.2]
    perceptron = nn.Perceptron(width).fit(rows[:, :-1], np.sign(distance))
    assert perceptron.converged
    assert sum(perceptron.mistakes) <= (rows**2).sum(1).max() / (distance**2).min()


def test_bad_input():
    with pytest.raises(ValueError, match="Row 3 of y is 2"):
        nn.Perceptron(2).fit(X, [0, 1, 1, 2])
    with pytest.raises(ValueError, match=r"takes 3 input.*got 2"):
        nn.Perceptron(3).fit(X, [0, 1, 1, 1])
