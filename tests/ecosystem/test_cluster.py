"""`restarts` and `sweep` on a Dask cluster of worker processes, on this machine's loopback."""

import os
import signal

import dask
import joblib
import numpy as np
import pytest
from distributed import Client, LocalCluster, get_worker

import nn

X, y = nn.datasets.moons(400, seed=0)  # large enough that joblib would scatter it to one worker
OPTIONS = {"loss": "binary_cross_entropy", "epochs": 6, "seed": 0}


@pytest.fixture(scope="module")
def client():
    loopback = {"host": "127.0.0.1", "dashboard_address": None}
    no_pages = {"dashboard": False, "dashboard_address": "127.0.0.1:0"}
    with (
        # Or the cluster would retire a worker that happens to be down again 15 s after a death.
        dask.config.set({"distributed.deploy.lost-worker-timeout": "1h"}),
        LocalCluster(n_workers=2, threads_per_worker=2, scheduler_kwargs=no_pages, **loopback) as c,
        Client(c) as client,
    ):
        yield client


def on_cluster(client, work, **options):
    client.wait_for_workers(2, timeout=120)
    with joblib.parallel_config(backend="dask"):
        return work(**options)


def restarts(**options):
    model = nn.MLP(2, [6, 1], "tanh", seed=0)
    history = nn.restarts(model, X, y, runs=8, **OPTIONS | options)
    return history.best_run, [run.loss for run in history.runs], nn.get_weights(model).tolist()


def sweep(**options):
    def build(hidden):
        return nn.Sequential(nn.Linear(2, hidden), np.tanh, nn.Linear(hidden, 1))

    found = nn.sweep(build, X, y, {"hidden": [2, 5, 9], "lr": [0.01, 0.1]}, **OPTIONS | options)
    trials = [(t.history.val_loss, nn.get_weights(t.model).tolist()) for t in found.trials]
    return found.best.settings, trials


@pytest.mark.parametrize("compile", [False, True])
@pytest.mark.parametrize("work", [restarts, sweep])
def test_the_results_equal_the_serial_ones(work, compile, client, tmp_path):
    def sign(model, history):
        (tmp_path / str(os.getpid())).touch()

    assert on_cluster(client, work, callbacks=sign, compile=compile) == work(compile=compile)
    signers = {int(file.name) for file in tmp_path.iterdir()}
    assert signers and signers <= set(client.run(os.getpid).values())


@pytest.mark.parametrize("work", [restarts, sweep])
def test_they_do_so_when_each_worker_is_killed_midway(work, client, tmp_path):
    def die_once(model, history):
        grave = tmp_path / str(get_worker().name)  # its successor has the same name
        if history.epochs == 3 and not grave.exists():
            grave.touch()
            os.kill(os.getpid(), getattr(signal, "SIGKILL", signal.SIGTERM))

    assert on_cluster(client, work, callbacks=die_once) == work()
    assert list(tmp_path.iterdir())


def test_an_error_in_a_worker_reaches_the_caller(client):
    with pytest.raises(ValueError, match="no loss 'nonsense'"):
        on_cluster(client, restarts, loss="nonsense")
