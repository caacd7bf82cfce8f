"""A second thread changes how long training takes, and nothing else."""

import _thread
import os
import threading
from types import SimpleNamespace

import numpy as np
import pytest

import nn
from autograd.native import loop, sharing, teamwork

pytestmark = pytest.mark.skipif(not hasattr(os, "sched_yield"), reason="needs sched_yield")


@pytest.fixture
def helpers(monkeypatch):
    """Shares every kernel in every run, and gives an event for each helper, set when it leaves."""
    left = []

    def start(function, arguments):
        left.append(event := threading.Event())
        _thread.start_new_thread(lambda: (function(*arguments), event.set()), ())

    monkeypatch.setattr(teamwork, "_thread", SimpleNamespace(start_new_thread=start))
    monkeypatch.setattr(teamwork, "_has_second_core", lambda: True)
    monkeypatch.setattr(teamwork, "time", SimpleNamespace(perf_counter=lambda: 0.0))
    monkeypatch.setattr(teamwork, "_SHORTEST_RUN", 1)
    monkeypatch.setattr(sharing, "_SMALLEST_KERNEL", 1)
    loop._kept_for.cache_clear()
    yield left
    loop._kept_for.cache_clear()


def trained(sizes, batch_size, compile=True):
    rng = np.random.default_rng(0)
    X, y = rng.normal(size=(600, sizes[0])), rng.integers(sizes[2], size=600)
    model = nn.Sequential(nn.Linear(*sizes[:2], seed=0), nn.Tanh(), nn.Linear(*sizes[1:], seed=1))
    options = {"epochs": 3, "batch_size": batch_size, "l2": 0.01, "seed": 0, "compile": compile}
    history = nn.fit(model, X, y, loss="cross_entropy", **options)
    return np.concatenate([nn.get_weights(model), history.loss])


@pytest.mark.usefixtures("any_processor")
@pytest.mark.parametrize(("sizes", "batch_size"), [((2, 3, 2), 1), ((101, 67, 5), 47)])
def test_the_result_is_the_same_bit_for_bit(sizes, batch_size, helpers, monkeypatch):
    helped = trained(sizes, batch_size)
    assert helpers and all(left.wait(30) for left in helpers)
    np.testing.assert_allclose(helped, trained(sizes, batch_size, compile=False), atol=1e-9)

    helpers.clear()
    monkeypatch.setattr(teamwork, "_has_second_core", lambda: False)
    np.testing.assert_array_equal(trained(sizes, batch_size), helped)
    assert not helpers


def test_it_manages_where_no_thread_can_start(helpers, monkeypatch):
    def refuse(function, arguments):
        raise RuntimeError("can't start new thread")

    expected = trained((5, 9, 3), 20)
    monkeypatch.setattr(teamwork._thread, "start_new_thread", refuse)
    np.testing.assert_array_equal(trained((5, 9, 3), 20), expected)


@pytest.mark.parametrize(("seconds_with_help", "share"), [(0.6, 15 / 16), (2.0, 1 / 16)])
def test_the_quicker_way_is_taken(seconds_with_help, share, helpers, monkeypatch):
    clock = SimpleNamespace(now=0.0, helpers=0)

    def run(address):
        clock.now += seconds_with_help if len(helpers) > clock.helpers else 1.0
        clock.helpers = len(helpers)

    monkeypatch.setattr(teamwork.time, "perf_counter", lambda: clock.now)
    code = SimpleNamespace(run=run, help=lambda address: None)
    team = teamwork.Team(SimpleNamespace(code=code, shared_work=1))
    for _ in range(160):
        team.run(None, 1)
    assert len(helpers) == pytest.approx(160 * share, abs=1)


def test_a_worker_that_is_limited_to_one_thread_starts_no_other(monkeypatch):
    monkeypatch.setenv("OMP_NUM_THREADS", "1")
    assert not teamwork._has_second_core()
