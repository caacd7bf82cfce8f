"""What the classifier and the regressor share: scikit-learn's settings, put in `fit`'s terms."""

from __future__ import annotations

import math
import warnings
from collections.abc import Sequence
from dataclasses import KW_ONLY, dataclass
from itertools import pairwise
from typing import Any, Literal, Self

import numpy as np
from sklearn.base import BaseEstimator
from sklearn.exceptions import ConvergenceWarning
from sklearn.model_selection import train_test_split
from sklearn.utils import check_random_state
from sklearn.utils.validation import check_is_fitted, validate_data

from autograd.operation import Array, Function
from nn import layers
from nn.activations import as_activation
from nn.checks import as_sample_weights, count, number, unknown
from nn.history import History
from nn.layers import Linear, Sequential
from nn.objective import Batch
from nn.optimizers import SGD, Adam, Optimizer
from nn.training import fit

MOST_DENSE_ENTRIES = 250_000_000  # 2 GB: a larger sparse X is refused

_HIDDEN = {
    "linear": layers.Identity,
    "sigmoid": layers.Sigmoid,
    "tanh": layers.Tanh,
    "relu": layers.ReLU,
    "leaky_relu": layers.LeakyReLU,
    "softplus": layers.Softplus,
}
_INPUT = {"accept_sparse": "csr", "dtype": (np.float64, np.float32)}


class Plateau:
    """Becomes true once the loss has gone more than `patience` epochs without falling by `tol`."""

    def __init__(self, tol: float, patience: float) -> None:
        self.tol, self.patience = tol, patience
        self.lowest, self.idle = math.inf, 0

    def __call__(self, history: History) -> bool:
        loss = (history.val_loss or history.loss)[-1]
        self.idle = 0 if loss <= self.lowest - self.tol else self.idle + 1
        self.lowest = min(self.lowest, loss)
        return self.reached

    @property
    def reached(self) -> bool:
        return self.idle > self.patience


@dataclass(repr=False, eq=False)  # scikit-learn wants an __init__ that only stores its arguments
class BaseMLP(BaseEstimator):  # type: ignore[misc]
    """A subclass says what the targets and the loss are."""

    hidden_layer_sizes: Sequence[int] | int = (100,)
    activation: str = "relu"
    _: KW_ONLY
    solver: str = "adam"
    alpha: float = 1e-4
    batch_size: int | Literal["auto"] = "auto"
    learning_rate_init: float = 1e-3
    max_iter: int = 200
    shuffle: bool = True
    random_state: int | np.random.RandomState | None = None
    tol: float = 1e-4
    verbose: bool = False
    warm_start: bool = False
    momentum: float = 0.9
    early_stopping: bool = False
    validation_fraction: float = 0.1
    beta_1: float = 0.9
    beta_2: float = 0.999
    epsilon: float = 1e-8
    n_iter_no_change: int = 10
    compile: bool | None = None

    def _targets(self, y: Any, afresh: bool, classes: Any) -> tuple[Array, int]:
        """y as numbers for the loss, and how many outputs that takes."""
        raise NotImplementedError

    def _loss(self) -> str | Function:
        raise NotImplementedError

    def _strata(self, targets: Array) -> Array | None:
        """The groups of rows that validation should take its share of."""
        return None

    def fit(self, X: Any, y: Any, sample_weight: Any = None) -> Self:
        """Train `model_`: a new one, or with `warm_start` the one that there is."""
        afresh = not (self.warm_start and hasattr(self, "model_"))
        epochs, patience = count("max_iter", self.max_iter), self.n_iter_no_change
        plateau = Plateau(
            number("tol", self.tol),
            patience if patience == math.inf else count("n_iter_no_change", patience),
        )
        data = self._prepare(X, y, sample_weight, afresh)
        options: dict[str, Any] = {"epochs": epochs, "until": plateau}
        if (
            self.early_stopping
        ):  # `plateau` does the stopping, and `patience` keeps the best weights
            data, held_out = self._split(data)
            options |= {"validation": held_out, "patience": epochs}
        self.optimizer_ = self._optimizer()
        self._train(data, **options)
        if not plateau.reached:
            message = f"The loss had not settled after max_iter={epochs} epochs."
            warnings.warn(message, ConvergenceWarning, stacklevel=2)
        return self

    def _one_epoch(self, X: Any, y: Any, sample_weight: Any, classes: Any = None) -> Self:
        if self.early_stopping:
            raise ValueError("partial_fit holds no rows out. Set early_stopping=False.")
        afresh = not hasattr(self, "model_")
        data = self._prepare(X, y, sample_weight, afresh, classes)
        if afresh:
            self.optimizer_ = self._optimizer()
        self._train(data, epochs=1)
        return self

    def _prepare(self, X: Any, y: Any, weights: Any, afresh: bool, classes: Any = None) -> Batch:
        """Check the data, and make the model if a new one is due."""
        if afresh:
            self.__dict__.pop("model_", None)  # so that a failure leaves nothing half fitted
        X, y = validate_data(self, X, y, multi_output=True, reset=afresh, **_INPUT)
        X = _dense(X)
        targets, outputs = self._targets(_dense(y), afresh, classes)
        if afresh:
            self._seed = int(check_random_state(self.random_state).randint(2**31 - 1))
            self.model_ = self._network(X.shape[1], outputs, X.dtype)
            self.n_outputs_ = outputs
            self.loss_curve_: list[float] = []
        data = Batch(X, targets)
        if weights is None:
            return data
        weights = as_sample_weights(np.asarray(weights), len(targets))
        return data._replace(sample_weight=weights).take(np.flatnonzero(weights))

    def _network(self, inputs: int, outputs: int, dtype: Any) -> Sequential:
        hidden = _HIDDEN.get(str(as_activation(self.activation)))
        if hidden is None:
            raise unknown("hidden activation", self.activation, _HIDDEN)
        sizes = np.atleast_1d(np.array(self.hidden_layer_sizes, dtype=object))
        widths = [inputs, *[count("Each of hidden_layer_sizes", n) for n in sizes], outputs]
        rng = np.random.default_rng(self._seed)
        pairs = [(Linear(*shape, dtype=dtype, seed=rng), hidden()) for shape in pairwise(widths)]
        return Sequential([layer for pair in pairs for layer in pair][:-1])

    def _optimizer(self) -> Optimizer:
        parameters = self.model_.parameters()
        rate = number("learning_rate_init", self.learning_rate_init)
        if self.solver == "adam":
            return Adam(parameters, rate, (self.beta_1, self.beta_2), self.epsilon)
        if self.solver == "sgd":
            return SGD(parameters, rate, self.momentum)
        raise unknown("solver", self.solver, ["adam", "sgd"])

    def _split(self, data: Batch) -> tuple[Batch, Batch]:
        share = number("validation_fraction", self.validation_fraction, below=1)
        rows, strata = np.arange(len(data.X)), self._strata(data.y)
        if strata is not None:
            sizes = np.unique(strata, return_counts=True)[1]
            if sizes.min() < 2 or min(share, 1 - share) * len(rows) < len(sizes):
                strata = None  # there are too few rows for each class to be on both sides
        kept, held = train_test_split(
            rows, test_size=share, random_state=self._seed, stratify=strata
        )
        return data.take(kept), data.take(held)

    def _train(self, data: Batch, **options: Any) -> None:
        X, targets, weights = data
        wanted = 200 if self.batch_size == "auto" else count("batch_size", self.batch_size)
        batch_size = min(wanted, len(X))
        batch_weight = batch_size * (1.0 if weights is None else weights.mean())
        self.history_ = fit(
            self.model_,
            X,
            targets,
            loss=self._loss(),
            optimizer=self.optimizer_,
            batch_size=batch_size,
            shuffle=self.shuffle,
            sample_weight=weights,
            l2=number("alpha", self.alpha) / 2 / batch_weight,  # it is set against a batch's sum
            seed=self._seed,
            progress=bool(self.verbose),
            compile=self.compile,
            **options,
        )
        self.loss_curve_ += self.history_.loss
        self.loss_, self.best_loss_ = self.loss_curve_[-1], min(self.loss_curve_)
        self.n_iter_ = self.history_.epochs

    def _outputs(self, X: Any) -> Array:
        check_is_fitted(self)
        return self.model_.predict(_dense(validate_data(self, X, reset=False, **_INPUT)))

    @property
    def coefs_(self) -> list[Array]:
        """Each layer's weights as (inputs, outputs). They are views of those in `model_`."""
        return [layer.weight.data.T for layer in self.model_.layers[::2]]

    @property
    def intercepts_(self) -> list[Array]:
        """Each layer's biases."""
        return [layer.bias.data for layer in self.model_.layers[::2]]

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "model_") and bool(self.loss_curve_)

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.input_tags.sparse = True
        return tags


def _dense(data: Any) -> Array:
    if isinstance(data, np.ndarray):
        return data
    if math.prod(data.shape) > MOST_DENSE_ENTRIES:
        raise ValueError(
            f"A sparse matrix of shape {data.shape} is too large to be made dense. Reduce its "
            "columns first, as with TruncatedSVD, or give it a part at a time to partial_fit."
        )
    return np.asarray(data.toarray())
