"""Neural networks on `autograd`: models, losses, optimisers, and the ways to train them."""

from nn.activations import ACTIVATIONS
from nn.layers import (
    Activation,
    Identity,
    LeakyReLU,
    Linear,
    ReLU,
    Sequential,
    Sigmoid,
    Softmax,
    Softplus,
    Step,
    Tanh,
)
from nn.losses import LOSSES, binary_cross_entropy, cross_entropy, hinge, mse, squared_error
from nn.module import Module
from nn.neuron import MLP, Layer, Neuron
from nn.optimizers import SGD, Adam, Optimizer
from nn.weights import get_weights, set_weights

__all__ = [
    "ACTIVATIONS",
    "LOSSES",
    "MLP",
    "SGD",
    "Activation",
    "Adam",
    "Identity",
    "Layer",
    "LeakyReLU",
    "Linear",
    "Module",
    "Neuron",
    "Optimizer",
    "ReLU",
    "Sequential",
    "Sigmoid",
    "Softmax",
    "Softplus",
    "Step",
    "Tanh",
    "binary_cross_entropy",
    "cross_entropy",
    "get_weights",
    "hinge",
    "mse",
    "set_weights",
    "squared_error",
]
