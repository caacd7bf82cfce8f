"""A model of every kind that format version 1 knows. fixtures/v1 holds a file of each."""

import numpy as np

import autograd
import nn
from autograd import Tensor, Value, constant

ROWS = np.array([[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0], [-0.5, 2.0]])


def mixed_layer():
    layer = nn.Layer(2, 3, activation=nn.LeakyReLU(0.3))
    layer.neurons[1].activation = "tanh"
    layer.neurons[2].w[1].requires_grad = False
    return layer


def every_layer():
    return nn.Sequential(
        nn.Linear(2, 3),
        nn.Sequential(nn.LeakyReLU(0.2), nn.Identity(), nn.Softplus(), nn.Linear(3, 3)),
        nn.Sigmoid(),
        autograd.tanh,
        nn.MLP(3, [2, 3], "leaky_relu", "softplus"),
        nn.ReLU(),
        nn.Softmax(),
    )


def single_precision():
    first, second = nn.Linear(2, 3, dtype=np.float32), nn.Linear(3, 2, dtype=np.float32)
    return nn.Sequential(first, nn.Tanh(), second)


class Own(nn.Module):
    def __init__(self):
        self.net = nn.Sequential(nn.Linear(2, 2), nn.Tanh())
        self.gains = {"all": Tensor(np.ones(2)), "each": [Value(1), Value(1)]}
        self.shift = constant(np.array([0.25, -0.5]))
        hidden = Value(1)
        self.hidden = lambda: hidden

    def parameters(self):
        return [*super().parameters(), self.hidden()]

    def forward(self, X):
        gains = self.gains["all"] * autograd.stack(self.gains["each"])
        return self.net(X - self.shift) * gains + self.hidden()


MODELS = {
    "neuron": lambda: nn.Neuron(2, activation="sigmoid"),
    "layer": mixed_layer,
    "mlp": lambda: nn.MLP(2, [3, 2], "tanh", "softmax"),
    "float32": single_precision,
    "sequential": every_layer,
    "step": lambda: nn.Sequential(nn.Linear(2, 2), nn.Step()),
    "unit": lambda: nn.MPNeuron([1, 1], threshold=2),
    "circuit": lambda: nn.Circuit([nn.OR, nn.NAND], nn.AND),
    "perceptron": lambda: nn.Perceptron(2, lr=0.25).fit(ROWS[:4], [1, 1, 1, -1]),
    "own": Own,
}


def example(name):
    """The model, with weights that depend on no random generator."""
    model = MODELS[name]()
    if not isinstance(model, nn.MPNeuron | nn.Circuit):
        places = np.arange(len(nn.get_weights(model)))
        nn.set_weights(model, (places * 7 % 11 - 4) / 7)
    return model


def stepped(kind):
    """An MLP and its optimiser after three steps. SGD trains only some weights, out of order."""
    model = example("mlp")
    if kind == "adam":
        optimizer = nn.Adam(model.parameters(), lr=0.03, betas=(0.8, 0.9), eps=1e-6)
    else:
        optimizer = nn.SGD(model.parameters()[:4:-1], lr=0.2, momentum=0.5)
    for _ in range(3):
        step(model, optimizer)
    return model, optimizer


def step(model, optimizer):
    model.zero_grad()
    nn.cross_entropy(model(ROWS), [0, 1, 1, 0, 1]).backward()
    optimizer.step()
