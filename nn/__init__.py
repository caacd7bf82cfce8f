"""Neural networks on `autograd`: models, losses, optimisers, and the ways to train them."""

from importlib import import_module
from typing import TYPE_CHECKING

from nn import datasets
from nn.activations import ACTIVATIONS
from nn.evaluation import evaluate, layer_activations, loss_function
from nn.history import History, Snapshot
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
from nn.perceptron import AND, NAND, NOT, OR, XOR, Circuit, MPNeuron, Perceptron
from nn.search import SearchHistory, anneal, evolve
from nn.storage import ModelFileError, load, load_optimizer, save
from nn.training import DivergenceError, fit
from nn.trials import RestartHistory, Sweep, restarts, sweep
from nn.weights import get_weights, set_weights

__all__ = [
    "ACTIVATIONS",
    "AND",
    "LOSSES",
    "MLP",
    "NAND",
    "NOT",
    "OR",
    "SGD",
    "XOR",
    "Activation",
    "Adam",
    "Circuit",
    "DivergenceError",
    "History",
    "Identity",
    "Layer",
    "LeakyReLU",
    "Linear",
    "MPNeuron",
    "ModelFileError",
    "Module",
    "Neuron",
    "Optimizer",
    "Perceptron",
    "ReLU",
    "RestartHistory",
    "SearchHistory",
    "Sequential",
    "Sigmoid",
    "Snapshot",
    "Softmax",
    "Softplus",
    "Step",
    "Sweep",
    "Tanh",
    "anneal",
    "binary_cross_entropy",
    "cross_entropy",
    "datasets",
    "evaluate",
    "evolve",
    "fit",
    "get_weights",
    "hinge",
    "layer_activations",
    "load",
    "load_optimizer",
    "loss_function",
    "mse",
    "restarts",
    "save",
    "set_weights",
    "squared_error",
    "sweep",
]

# `nn.estimators` needs scikit-learn, so it loads on first use, and `import *` leaves it out.
if TYPE_CHECKING:
    from nn import estimators as estimators
else:

    def __getattr__(name):
        if name == "estimators":
            return import_module("nn.estimators")
        raise AttributeError(f"module 'nn' has no attribute {name!r}")
