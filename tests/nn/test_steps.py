"""A training step is pure, and a trace of it holds for other weights, settings and data."""

from functools import partial

import numpy as np
import pytest

import nn
from autograd import Node, graph_order
from autograd.containers import flatten
from autograd.mode import tracing
from autograd.tensor import constant_tensor
from nn.objective import Objective
from nn.steps import Step, row_orders
from tests.nn.own_models import OWN, built_in, started

X, y = nn.datasets.moons(12, seed=0)


def traced(function, *example):
    """Trace once, and give a function that replays the graph on plain arrays."""
    leaves, layout = flatten(example)
    inputs = [constant_tensor(np.array(leaf)) for leaf in leaves]
    with tracing():
        results = flatten(function(*layout.fill(inputs)))[0]

    def replay(*arguments):
        data = dict(zip(inputs, map(np.array, flatten(arguments)[0]), strict=True))
        for node in graph_order(*results):
            if node.op is None:
                assert node in data or not node.requires_grad, "a parameter was captured"
                data.setdefault(node, node.output)
            else:
                operands = [data[x] if isinstance(x, Node) else x for x in node.inputs]
                data[node] = node.op(*operands, **node.params)
        return [data[node] for node in results]

    return replay


def check(model, y, loss, kind=nn.Adam, rtol=1e-10, **options):
    objective, optimizer = Objective(model, X, y, loss, **options), kind(model.parameters())
    step, data = Step(objective, optimizer), objective.data.balanced()
    first = (*step.load(), optimizer.settings(), data.take(np.arange(5)))
    replay_step, replay_value = traced(step, *first), traced(objective.value, first[0], first[3])
    weights, state, _ = step(*first)
    optimizer.lr = 0.3
    second = (weights, state, optimizer.settings(), data.take(np.arange(5, 10)))
    for leaf in flatten(second)[0]:
        if isinstance(leaf, np.ndarray):
            leaf.flags.writeable = False
    for found, expected in zip(replay_step(*second), flatten(step(*second))[0], strict=True):
        np.testing.assert_allclose(found, expected, rtol, rtol)
        assert np.ndim(found) == 0 or found.dtype == expected.dtype == objective.dtype
    value = objective.value(weights, second[3])
    np.testing.assert_allclose(replay_value(weights, second[3]), [value], rtol)


@pytest.mark.parametrize("kind", [nn.SGD, partial(nn.SGD, momentum=0.9), nn.Adam])
@pytest.mark.parametrize("loss", nn.LOSSES)
@pytest.mark.parametrize("weights", [None, np.arange(1, 13)])
def test_float32_layers(kind, loss, weights):
    outputs = 2 if loss == "cross_entropy" else 1
    linear = partial(nn.Linear, dtype=np.float32, seed=0)
    model = nn.Sequential(linear(2, 3), nn.Tanh(), linear(3, outputs))
    check(model, y, loss, kind, rtol=1e-4, l2=0.01, sample_weight=weights)


@pytest.mark.parametrize("target", [y, np.eye(2)[y]])
def test_a_scalar_mlp_is_a_matrix_and_a_vector_for_each_layer(target):
    model = nn.MLP(2, [4, 2], output="softmax", seed=0)
    check(model, target, "cross_entropy")
    shapes = [w.shape for w in Objective(model, X, y, "cross_entropy").packing.read()]
    assert shapes == [(4, 2), (4,), (2, 4), (2,)]


@pytest.mark.parametrize("make", [built_in, *OWN])
@pytest.mark.parametrize("loss", ["binary_cross_entropy", lambda p, t: abs(p - t)])
def test_users_modules_and_losses(make, loss):
    check(started(make), y, loss, l2=0.01)


def test_every_order_is_equally_likely():
    orders = row_orders(3, seed=0, epochs_done=0)
    seen, counts = np.unique([next(orders) for _ in range(6000)], axis=0, return_counts=True)
    assert (np.sort(seen) == [0, 1, 2]).all()
    assert len(seen) == 6
    assert abs(counts - 1000).max() < 120
