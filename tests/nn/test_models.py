import copy
import pickle
import random

import numpy as np
import pytest

import nn
from autograd import Tensor, Value, stack

X = np.random.default_rng(0).normal(size=(5, 3))
REFERENCE = {
    "linear": lambda a: a,
    "step": lambda a: (a >= 0) * 1.0,
    "sigmoid": lambda a: 1 / (1 + np.exp(-a)),
    "tanh": np.tanh,
    "relu": lambda a: np.maximum(a, 0),
    "leaky_relu": lambda a: np.where(a > 0, a, 0.01 * a),
    "softplus": lambda a: np.log1p(np.exp(a)),
    "softmax": lambda a: np.exp(a) / np.exp(a).sum(-1, keepdims=True),
}


@pytest.mark.parametrize("name", nn.ACTIVATIONS)
def test_a_sample_a_batch_and_numpy_agree(name):
    rng = np.random.default_rng(1)
    V, W, b, c = (rng.normal(size=shape) for shape in [(4, 3), (2, 4), 4, 2])
    model = nn.MLP.from_weights([V, W], [b, c], activation="tanh", output=name)
    hidden = np.tanh(X @ V.T + b)
    expected = REFERENCE[name](hidden @ W.T + c)
    np.testing.assert_allclose([[v.data for v in model(x)] for x in X], expected)
    np.testing.assert_allclose(model(X).data, expected)
    np.testing.assert_allclose(model.predict(X.tolist()), expected)
    np.testing.assert_allclose(model.predict(X[0]), expected[0])
    first, last = nn.layer_activations(model, X)
    np.testing.assert_allclose(first.h, hidden)
    np.testing.assert_allclose([last.a, last.h], [hidden @ W.T + c, expected])


def test_a_batch_sends_gradients_to_each_value():
    model = nn.MLP(3, [4, 1, 2], "tanh", seed=0)
    assert len(model.parameters()) == 25
    sum(v * v for x in X for v in model(x)).backward()
    by_sample = [p.grad for p in model.parameters()]
    model.zero_grad()
    (model(X) ** 2).sum().backward()
    np.testing.assert_allclose([p.grad for p in model.parameters()], by_sample)


def test_micrograds_names():
    model = nn.MLP(2, [2, 1])
    assert repr(model) == (
        "MLP of [Layer of [ReLUNeuron(2), ReLUNeuron(2)], Layer of [LinearNeuron(2)]]"
    )
    neurons = [neuron for layer in model.layers for neuron in layer.neurons]
    assert model.parameters() == [p for n in neurons for p in (*n.w, n.b)]
    assert [n.nonlin for n in neurons] == [True, True, False]
    assert isinstance(model(map(Value, [1, 2])), Value)
    assert repr(nn.Layer(3, 1, nonlin=False)) == "Layer of [LinearNeuron(3)]"


def test_seeds():
    def weights(seed=None):
        return nn.get_weights(nn.MLP(2, [3, 1], seed=seed)).tolist()

    assert weights(1) == weights(1) != weights(2)
    random.seed(5)
    first, second = weights(), weights()
    random.seed(5)
    assert weights() == first != second


@pytest.mark.parametrize("name", ["relu", "tanh"])
def test_initial_weights_keep_the_signal_alive(name):
    rows = np.random.default_rng(0).normal(size=(200, 40))
    layers = nn.layer_activations(nn.MLP(40, [40] * 6, name, seed=0), rows)
    assert 0.2 < layers[-1].a.std() < 3


@pytest.mark.parametrize("model", [nn.Neuron(3), nn.MLP(3, [2, 1]), nn.Linear(3, 2)])
@pytest.mark.parametrize("x", [[1, 2], np.ones((4, 2)), Tensor([1, 2])])
def test_a_wrong_width_names_both_sizes(model, x):
    with pytest.raises(ValueError, match=r"takes 3 input.*got (rows of )?2"):
        model(x)


def test_from_weights_explains_a_transposed_matrix():
    with pytest.raises(ValueError, match=r"shape \(3, 1\).*3 outputs.*\(outputs, inputs\)"):
        nn.MLP.from_weights([np.ones((3, 2)), np.ones((3, 1))])


def test_a_changed_neuron_counts_in_a_batch_too():
    layer = nn.Layer(3, 2, seed=0)
    layer.neurons[1].nonlin = False
    outputs = layer.predict(X)
    assert outputs[:, 0].min() == 0 > outputs[:, 1].min()
    np.testing.assert_allclose(stack(layer(X[0])).data, outputs[0])


class Parts(nn.Module):
    def __init__(self):
        self.first, self.scale = nn.Linear(3, 2), Value(2.0, "scale")
        self.more = {"layers": [nn.Linear(2, 2), nn.Neuron(2)], "again": self.first, "me": self}
        self.last_output = self.scale * 2


@pytest.mark.parametrize(
    "model", [nn.MLP(12, [12, 1]), nn.Sequential(nn.MLP(2, [2, 2]), nn.Linear(2, 1)), Parts()]
)
def test_labels_are_unique(model):
    labels = [p.label for p in model.parameters()]
    assert len(set(labels)) == len(labels)


def test_groups():
    first, second = nn.MLP(1, [2]).layers[0].neurons
    assert first.w[0].group is first.b.group is not second.b.group
    assert first.b.group.parent is second.b.group.parent
    assert (first.b.group.kind, first.b.group.parent.kind) == ("neuron", "layer")
    assert [p.label for p in nn.Neuron(2).parameters()] == ["w₁", "w₂", "b"]


def test_a_module_finds_its_parameters_once_each():
    model = Parts()
    assert len(model.parameters()) == 8
    assert list(model.named_parameters())[:3] == ["first.weight", "first.bias", "scale"]
    assert len(model.biases()) == 3


def test_float32_stays_float32():
    model = nn.Sequential(nn.Linear(3, 2, dtype=np.float32), nn.LeakyReLU(0.2), nn.Softmax())
    assert model(X).dtype == model.predict(X).dtype == np.float32


def test_one_input_takes_a_flat_list_of_samples():
    assert nn.MLP(1, [3, 1]).predict([1, 2, 3]).shape == (3, 1)


@pytest.mark.parametrize("clone", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))])
def test_a_copy_of_model_and_optimiser_trains_on_alike(clone):
    model = nn.Sequential(nn.MLP(3, [4]), nn.LeakyReLU(), nn.Linear(4, 1))
    optimizer = nn.Adam(model.parameters())
    nn.fit(model, X, X[:, 0], optimizer=optimizer, epochs=2, seed=0)
    twin, twins_optimizer = clone((model, optimizer))
    for m, o in (model, optimizer), (twin, twins_optimizer):
        nn.fit(m, X, X[:, 0], optimizer=o, epochs=2, seed=0)
    np.testing.assert_array_equal(nn.get_weights(twin), nn.get_weights(model))


def test_the_flat_vector_follows_the_parameters():
    model = Parts()
    vector = np.arange(len(nn.get_weights(model)), dtype=float)
    nn.set_weights(model, vector)
    assert np.hstack([np.ravel(p.data) for p in model.parameters()]).tolist() == vector.tolist()
    with pytest.raises(ValueError, match="18 weights"):
        nn.set_weights(model, [1])
