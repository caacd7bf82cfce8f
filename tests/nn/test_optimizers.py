import numpy as np
import pytest

import nn
from autograd import Tensor, Value


def by_momentum(w, steps):
    v = 0
    for _ in range(steps):
        v = 0.9 * v + 4 * w**3
        w = w - 0.01 * v
    return w


def by_adam(w, steps):
    m = v = 0
    for t in range(1, steps + 1):
        g = 4 * w**3
        m, v = 0.8 * m + 0.2 * g, 0.99 * v + 0.01 * g**2
        w = w - 0.01 * (m / (1 - 0.8**t)) / (np.sqrt(v / (1 - 0.99**t)) + 1e-3)
    return w


@pytest.mark.parametrize(
    ("kind", "options", "reference"),
    [
        (nn.SGD, {"momentum": 0.9}, by_momentum),
        (nn.Adam, {"betas": (0.8, 0.99), "eps": 1e-3}, by_adam),
    ],
)
def test_steps_follow_the_equations(kind, options, reference):
    a, b, c = Value(1.0), Tensor([-2.0, 0.5]), Tensor(0.7, dtype=np.float32)
    optimizer = kind([a, b, c, a], lr=0.01, **options)
    for _ in range(6):
        optimizer.zero_grad()
        (a**4 + (b**4).sum() + c**4).backward()
        optimizer.step()
    np.testing.assert_allclose([a.data, *b.data], reference(np.array([1, -2, 0.5]), 6), rtol=1e-12)
    assert c.dtype == np.float32
    assert c.item() == pytest.approx(reference(0.7, 6), rel=1e-5)
    assert (optimizer.steps, optimizer.memory.shape) == (6, (optimizer.slots, 4))


@pytest.mark.parametrize(
    ("make", "message"),
    [
        (lambda: nn.SGD([]), "empty"),
        (lambda: nn.SGD(nn.Neuron(2)), r"model.parameters\(\)"),
        (lambda: nn.SGD([Tensor([1.0]) * 0.1]), "result of multiply"),
        (lambda: nn.SGD([Value(1)], lr=-1), "lr must be"),
        (lambda: nn.Adam([Value(1)], betas=(1, 0.9)), "below 1"),
    ],
)
def test_bad_settings(make, message):
    with pytest.raises((TypeError, ValueError), match=message):
        make()
