"""The estimators: scikit-learn's own checks, its tools, and its MLPs as the reference."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from scipy import sparse
from sklearn import datasets, neural_network
from sklearn.base import clone
from sklearn.exceptions import ConvergenceWarning, NotFittedError
from sklearn.model_selection import GridSearchCV, cross_val_score
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import StandardScaler, scale
from sklearn.utils.validation import has_fit_parameter

import nn
import viz
from nn.estimators import MLPClassifier, MLPRegressor

pytestmark = pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")

X, y = nn.datasets.moons(120, seed=0)
PETS = np.array(["cat", "dog"])[y]
QUICK = {"hidden_layer_sizes": 16, "learning_rate_init": 0.05, "max_iter": 60, "random_state": 0}


@pytest.mark.parametrize("name", ["MLPClassifier", "MLPRegressor"])
def test_every_check_of_scikit_learn_passes(name, monkeypatch):
    monkeypatch.setenv("SCIPY_ARRAY_API", "1")  # read on import; one check is skipped without it
    script = f"""
import nn
from sklearn.utils.estimator_checks import check_estimator
results = check_estimator(nn.estimators.{name}())
assert len(results) > 50
assert not (others := [result for result in results if result["status"] != "passed"]), others
"""
    subprocess.run([sys.executable, "-W", "ignore", "-c", script], check=True)


TARGETS = {
    "two classes": ("MLPClassifier", PETS),
    "three classes": ("MLPClassifier", np.arange(120) % 3 * 10),
    "several labels": ("MLPClassifier", (X > 0.3).astype(int)),
    "one number": ("MLPRegressor", X[:, 0] * X[:, 1]),
    "two numbers": ("MLPRegressor", X**2),
}


@pytest.mark.parametrize("weights", [None, np.arange(120) % 4])
@pytest.mark.parametrize("solver", ["sgd", "adam"])
@pytest.mark.parametrize("task", TARGETS)
def test_from_equal_weights_it_learns_what_scikit_learn_does(task, solver, weights):
    name, target = TARGETS[task]
    if weights is not None and not has_fit_parameter(neural_network.MLPRegressor, "sample_weight"):
        pytest.skip("this scikit-learn's MLPs take no sample weights")
    settings = {"solver": solver, "alpha": 0.5, "warm_start": True, "tol": 0, "epsilon": 1e-13}
    settings |= QUICK | {"max_iter": 1, "activation": "tanh"}
    ours = getattr(nn.estimators, name)(**settings).fit(X, target)
    theirs = getattr(neural_network, name)(**settings, nesterovs_momentum=False).fit(X, target)
    theirs.coefs_ = [W.copy() for W in ours.coefs_]
    theirs.intercepts_ = [b.copy() for b in ours.intercepts_]
    for estimator in ours, theirs:
        weighted = {} if weights is None else {"sample_weight": weights}
        estimator.set_params(max_iter=8).fit(X, target, **weighted)
    answer = "predict_proba" if name == "MLPClassifier" else "predict"
    np.testing.assert_allclose(getattr(ours, answer)(X), getattr(theirs, answer)(X), atol=1e-8)


@pytest.mark.parametrize("data", ["digits", "breast_cancer", "diabetes"])
def test_it_scores_as_well_as_scikit_learn(data):
    X, y = getattr(datasets, f"load_{data}")(return_X_y=True)
    name, y = ("MLPRegressor", scale(y)) if data == "diabetes" else ("MLPClassifier", y)
    ours, theirs = (
        cross_val_score(getattr(module, name)(max_iter=40, random_state=0), scale(X), y, cv=3)
        for module in (nn.estimators, neural_network)
    )
    assert ours.mean() > theirs.mean() - 0.02


def test_grid_search_over_a_pipeline_with_string_labels_and_weights():
    pipeline = make_pipeline(StandardScaler(), MLPClassifier(**QUICK))
    search = GridSearchCV(pipeline, {"mlpclassifier__activation": ["identity", "relu"]}, cv=3)
    search.fit(pd.DataFrame(X, columns=["a", "b"]), PETS, mlpclassifier__sample_weight=1 + y)
    assert search.best_params_ == {"mlpclassifier__activation": "relu"}
    assert search.best_score_ > 0.9


@pytest.mark.parametrize("labels", [PETS, list(PETS), pd.Series(PETS, dtype="category")])
def test_early_stopping_with_string_labels_keeps_the_best_weights(labels):
    noisy = X + np.random.default_rng(0).normal(0, 0.3, X.shape)
    classifier = MLPClassifier(**QUICK, early_stopping=True, n_iter_no_change=3).fit(noisy, labels)
    history = classifier.history_
    assert history.stopped_early and history.final_val_loss == pytest.approx(min(history.val_loss))
    assert np.mean(classifier.predict(X) == PETS) > 0.8


def test_early_stopping_with_a_class_of_one_row():
    labels = [*PETS[:-1], "eel"]
    assert MLPClassifier(**QUICK, early_stopping=True).fit(X, labels).score(X, labels) > 0.8


def test_it_stops_on_a_plateau_and_warns_if_there_was_none():
    assert MLPClassifier(tol=10, n_iter_no_change=4).fit(X, y).n_iter_ == 6
    with pytest.warns(ConvergenceWarning, match="max_iter=3"):
        MLPClassifier(max_iter=3).fit(X, y)


def test_epochs_of_partial_fit_add_up_to_a_fit():
    whole = MLPClassifier(max_iter=5, batch_size=16, random_state=0)
    parts = clone(whole)
    for _ in range(5):
        parts.partial_fit(X, PETS, classes=["dog", "cat"])
    assert parts.loss_curve_ == whole.fit(X, PETS).loss_curve_
    with pytest.raises(ValueError, match=r"\['cat', 'dog'\], but got \['eel'\]"):
        parts.partial_fit(X[:1], ["eel"])


def test_the_trained_model_can_be_drawn_and_saved(tmp_path):
    classifier = MLPClassifier(**QUICK).fit(X, PETS)
    assert "dog" in viz.boundary(classifier.model_, X, PETS).save(tmp_path / "b.svg").read_text(
        "utf-8"
    )
    loaded = nn.load(nn.save(classifier.model_, tmp_path / "model"))
    assert np.array_equal(loaded.predict(X).ravel() > 0, classifier.predict(X) == "dog")


@pytest.mark.parametrize(
    "setting",
    [
        {"solver": "lbfgs"},
        {"activation": "softmax"},
        {"hidden_layer_sizes": (4, 0)},
        {"alpha": -1},
        {"batch_size": "all"},
        {"max_iter": 0},
    ],
    ids=str,
)
def test_a_bad_setting_is_named_and_leaves_the_estimator_unfitted(setting):
    regressor = MLPRegressor(**setting)
    with pytest.raises(ValueError, match=next(iter(setting))):
        regressor.fit(X, y)
    with pytest.raises(NotFittedError):
        regressor.predict(X)


def test_a_huge_sparse_matrix_is_refused():
    with pytest.raises(ValueError, match="too large to be made dense"):
        MLPRegressor().fit(sparse.csr_array((10**4, 10**7)), np.zeros(10**4))
