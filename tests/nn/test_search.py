import joblib
import numpy as np
import pytest

import nn
from autograd import Value
from tests.nn import local_minimum
from tests.nn.local_minimum import RATE, DoubleWell, escape_rate
from tests.nn.own_models import Wrapper, built_in, started

X, y = nn.datasets.moons(40, seed=0)


def test_gradient_descent_cannot_leave_the_valley():
    """On [−1, −0.3] a step is increasing in w and moves both ends inwards, so w stays inside."""
    w = np.polynomial.Polynomial([0, 1])
    error = ((w**2 - 1) ** 2 + 0.36 * (w - 1) ** 2) / 4
    at = nn.loss_function(DoubleWell(), local_minimum.X, local_minimum.y, loss="squared_error")
    points = np.linspace(-2, 2, 5)  # five points fix a quartic
    np.testing.assert_allclose([at([p]) for p in points], error(points), atol=1e-14)
    step = w - RATE * error.deriv()
    assert min(step.deriv()([-1, -0.3])) > 0  # it is concave, so the ends are enough
    assert -1 < step(-1) < step(-0.3) < -0.3
    assert escape_rate("gradient descent", 3) == 0


@pytest.mark.parametrize(
    "method", ["10 restarts", "stochastic gradient descent", "annealing", "genetic algorithm"]
)
def test_the_ways_out(method):
    assert escape_rate(method, 12) >= 0.75


def test_annealing_owes_its_escape_to_the_temperature():
    assert escape_rate("the same moves, downhill only", 12) <= 0.25


def test_at_a_fixed_temperature_annealing_samples_the_boltzmann_distribution():
    class Constant(nn.Module):
        def __init__(self):
            self.w = Value(0.0)

        def forward(self, x):
            return self.w * x

    history = nn.anneal(Constant(), [1], [0], steps=10_000, temperature=0.3, cooling=1, seed=0)
    assert np.mean(history.current_loss) == pytest.approx(0.3 / 2, rel=0.15)  # E[w²] is T / 2


@pytest.mark.parametrize(
    "search",
    [nn.anneal, nn.evolve, lambda *a, **k: nn.restarts(*a, method=nn.anneal, steps=300, **k)],
)
def test_step_units_learn_xor(search):
    model, (X, y) = nn.MLP(2, [4, 1], "step", "step", seed=0), nn.datasets.gate("xor")
    history = search(model, X, y, loss="mse", seed=0)
    assert model.predict(X).ravel().tolist() == y.tolist()
    assert (history.final_loss, history.accuracy) == (0, [1])


@pytest.mark.parametrize("make", [built_in, Wrapper])
@pytest.mark.parametrize(
    ("search", "length"), [(nn.anneal, {"steps": 60}), (nn.evolve, {"generations": 4})]
)
def test_the_best_weights_stay_and_the_path_is_true(make, search, length):
    model, twin = started(make), started(make)
    at = nn.loss_function(model, X, y, loss="hinge", l2=0.01)
    start = at(nn.get_weights(model))
    history = search(model, X, y, loss="hinge", l2=0.01, snapshots=True, seed=0, **length)
    assert at(nn.get_weights(model)) == history.loss[-1] == history.loss[history.best_epoch] < start
    assert history.loss == sorted(history.loss, reverse=True)
    assert [s.epoch for s in history.snapshots] == list(range(history.epochs + 1))
    path = history.current_loss if search is nn.anneal else history.loss
    assert [at(s.weights) for s in history.snapshots[1:]] == path
    assert search(twin, X, y, loss="hinge", l2=0.01, seed=0, **length).loss == history.loss


def test_a_search_takes_a_loss_without_a_gradient():
    def errors(scores, labels):
        return np.mean((scores[:, 0] > 0) != labels)

    assert nn.evolve(started(built_in), X, y, loss=errors, generations=10, seed=0).final_loss < 0.2
    with pytest.raises(TypeError, match="no gradient"):
        nn.fit(started(built_in), X, y, loss=errors)


@pytest.mark.parametrize("backend", ["loky", "threading"])
def test_the_number_of_workers_does_not_matter(backend):
    def results(n_jobs):
        model = started(Wrapper)
        optimizer = nn.SGD(model.parameters(), momentum=0.5)
        history = nn.restarts(
            model, X, y, runs=3, optimizer=optimizer, epochs=3, seed=0, n_jobs=n_jobs
        )
        finals = [run.final_loss for run in history.runs]
        assert nn.evaluate(model, X, y, loss="mse").loss == min(finals) == history.final_loss
        assert len(set(finals)) == 3
        grid = {"hidden": [1, 4], "l2": [0, 0.1]}
        found = nn.sweep(
            lambda hidden: nn.MLP(2, [hidden, 1]), X, y, grid, epochs=3, seed=0, n_jobs=n_jobs
        )
        return finals, [nn.get_weights(trial.model).tolist() for trial in found.trials]

    with joblib.parallel_config(backend):
        assert results(2) == results(1)


def test_a_sweep_picks_by_validation_loss_and_survives_divergence():
    check = nn.datasets.circles(seed=1)
    found = nn.sweep(
        lambda hidden: nn.MLP(2, [hidden, 1], "tanh"), *nn.datasets.circles(seed=0),
        {"hidden": [1, 8], "lr": [0.1, 50]}, optimizer="sgd", validation=check, epochs=60, seed=0,
    )  # fmt: skip
    assert found.best.settings == {"hidden": 8, "lr": 0.1}
    assert nn.evaluate(found.best.model, *check, loss="mse").loss == found.best.history.score
    assert str(found).count("diverged") == 2


def test_failed_restarts_leave_the_model_alone():
    model = started(built_in)
    with pytest.raises(nn.DivergenceError, match="All 2 runs diverged"):
        nn.restarts(model, X, y, runs=2, optimizer="sgd", lr=1e3)
    np.testing.assert_array_equal(nn.get_weights(model), nn.get_weights(started(built_in)))


@pytest.mark.parametrize("method", [nn.anneal, nn.evolve, nn.fit, nn.restarts])
def test_a_history_names_its_loss_and_knows_where_it_began(method):
    X, y = nn.datasets.moons(20, seed=0)
    model = nn.Linear(2, 1, seed=0)
    at_start = np.mean((model.predict(X).ravel() - y) ** 2)
    history = method(model, X, y, seed=0, **({"runs": 1} if method is nn.restarts else {}))
    assert (history.loss_name, history.initial_loss) == ("mse", pytest.approx(at_start))
