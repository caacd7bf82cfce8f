"""Compiled training gives what eager training gives, and steps aside when it could not."""

import _thread
import threading
from functools import partial

import numpy as np
import pytest

import autograd as ag
import nn
from autograd import Tensor, TraceError, Value, native
from autograd.native import loop, machine

X, Y = nn.datasets.moons(45, seed=0)
LONG = {"epochs": 80, "batch_size": 1}  # long enough to be compiled by default


def mlp(outputs=1, **options):
    return nn.MLP(2, [5, outputs], **{"activation": "tanh", "seed": 0} | options)


def sequential():
    first, second = (nn.Linear(*shape, dtype=np.float32, seed=0) for shape in [(2, 19), (19, 3)])
    return nn.Sequential(first, nn.ReLU(), second)


class Skip(nn.Module):
    def __init__(self):
        self.hidden, self.out = nn.Linear(2, 4, seed=0), nn.Linear(6, 1, seed=1)
        self.gain, self.scale = Value(1.0), 1.0

    def forward(self, x):
        h = np.concatenate([np.sin(self.hidden(x)), x], axis=-1)
        return self.out(h) * self.gain * self.scale


class OneSample(nn.Module):
    batched = False

    def __init__(self):
        self.a, self.b = Value(0.3), Value(-0.2)

    def forward(self, x):
        return (self.a * x[0] + self.b * x[1]).tanh()


class Branching(OneSample):
    def forward(self, x):
        return self.a * x[0] if x[0] > 0 else self.b * x[1]


class Noisy(Skip):
    def __init__(self):
        super().__init__()
        self.rng = np.random.default_rng(0)

    def forward(self, x):
        return super().forward(x + 0.1 * self.rng.normal(size=x.shape))


class Counting(Skip):
    batched = True
    calls = 0

    def forward(self, x):
        self.calls += 1
        return super().forward(x) * (1 + 1 / self.calls)


class Wrapping(Skip):
    def forward(self, x):
        return super().forward(Tensor(x))


class Lookup(nn.Module):
    def __init__(self):
        self.table = Tensor(np.zeros((4, 1)))

    def forward(self, x):
        return self.table[x[..., 0]]


class SignDescent(nn.Optimizer):
    def rule(self, g, memory, lr):
        return -lr * np.tanh(10 * g), ()


def both_ways(build, compile, method=nn.fit, X=X, y=Y, tolerance=1e-9, **options):
    """Run eagerly and as asked, check that the results agree, and give the second history."""
    results = []
    for choice in (False, compile):
        model = build()
        history = method(model, X, y, seed=0, compile=choice, **options)
        curves = [history.loss, history.val_loss, history.accuracy, history.val_accuracy]
        results.append(np.concatenate([nn.get_weights(model), *curves, [history.best_epoch]]))
        assert choice is not False or (not history.compiled and history.eager_because)
    np.testing.assert_allclose(*results, rtol=tolerance, atol=tolerance)
    return history


def momentum(parameters):
    return nn.SGD(parameters, lr=0.05, momentum=0.9)


@pytest.mark.parametrize(
    ("build", "options"),
    [
        (mlp, {"loss": "mse", "optimizer": "sgd", "batch_size": 1}),
        (mlp, {"loss": "hinge", "optimizer": momentum, "batch_size": 7, "l2": 0.01}),
        (mlp, {"loss": "binary_cross_entropy", "batch_size": None}),
        (mlp, {"loss": lambda p, y: abs(p - y) ** 1.5, "batch_size": 30}),
        (mlp, {"optimizer": SignDescent, "lr": 0.01, "sample_weight": np.arange(45)}),
        (mlp, {"loss": "hinge", "validation": 0.2, "patience": 2, "track_accuracy": True}),
        (lambda: mlp(output="sigmoid"), {"loss": "squared_error", "batch_size": 9}),
        (lambda: mlp(2, output="softmax"), {"loss": "cross_entropy", "batch_size": 16}),
        (sequential, {"loss": "cross_entropy", "l2": 0.01, "batch_size": 17, "tolerance": 1e-4}),
        (Skip, {"l2": 0.01, "batch_size": 8, "validation": 0.3}),
        (Wrapping, {"batch_size": 8}),
        (OneSample, {"batch_size": 4}),
        (Lookup, {"X": np.arange(45)[:, None] % 4, "batch_size": 5}),
    ],
)
def test_compiled_equals_eager(build, options):
    assert both_ways(build, True, epochs=6, **options).compiled


@pytest.mark.parametrize("build", [mlp, Skip, lambda: mlp(activation="step")])
@pytest.mark.parametrize(
    ("method", "options"), [(nn.anneal, {"steps": 100}), (nn.evolve, {"generations": 3})]
)
def test_searches(build, method, options):
    assert both_ways(build, True, method, l2=0.01, **options).compiled


def test_a_shorter_last_batch_needs_no_program_of_its_own():
    machine.machine_code.cache_clear()
    loop._kept_for.cache_clear()
    both_ways(mlp, True, batch_size=44, epochs=5, sample_weight=1 + np.arange(45))
    assert machine.machine_code.cache_info().misses == 1


def test_a_model_that_mixes_rows_is_given_no_padding():
    class Centred(Skip):
        batched = True

        def forward(self, x):
            return super().forward(x - x.mean(axis=0))

    assert both_ways(Centred, True, batch_size=16, epochs=3).compiled


def test_one_program_serves_other_weights_data_and_rates():
    loop._kept_for.cache_clear()
    for seed, l2 in enumerate([0.1, 0.1, 0.2]):
        rows, labels = nn.datasets.moons(45, seed=seed)
        build = partial(mlp, seed=seed)
        both_ways(build, True, X=rows, y=labels, lr=0.01 * (seed + 1), l2=l2, epochs=3)
    assert loop._kept_for.cache_info().hits == 1  # l2 is compiled in


def test_the_default_goes_by_size():
    assert both_ways(mlp, None, **LONG).compiled
    assert "short" in both_ways(mlp, None, epochs=3).eager_because
    assert nn.anneal(mlp(), X, Y, seed=0).compiled
    assert nn.evolve(mlp(), X, Y, seed=0).compiled


def test_without_llvmlite(monkeypatch):
    monkeypatch.setattr(native, "is_available", lambda: False)
    assert "llvmlite" in nn.fit(mlp(), X, Y, **LONG).eager_because


@pytest.mark.parametrize(
    ("build", "reason"), [(Branching, "branch"), (Noisy, "rng"), (Counting, "changes")]
)
def test_what_cannot_be_traced_runs_eagerly(build, reason):
    history = both_ways(build, None, tolerance=0, **LONG)
    assert not history.compiled
    assert reason in history.eager_because
    with pytest.raises(TraceError, match=reason):
        nn.fit(build(), X, Y, compile=True)


@pytest.mark.parametrize("compile", [None, True])
def test_state_that_a_callback_changes(compile):
    def shrink(model, history):
        if history.epochs in (3, 5):
            model.scale *= 0.5

    history = both_ways(Skip, compile, callbacks=shrink, optimizer="sgd", lr=0.01, **LONG)
    assert history.compiled == bool(compile)


@pytest.mark.parametrize("build", [mlp, Skip])
def test_callbacks_may_change_weights_and_rates_and_stay_compiled(build):
    optimizers = []

    def make(parameters):
        optimizers.append(nn.SGD(parameters, lr=0.02))
        return optimizers[-1]

    def meddle(model, history):
        optimizers[-1].lr *= 0.9
        nn.set_weights(model, 0.99 * nn.get_weights(model))

    assert both_ways(build, None, callbacks=meddle, optimizer=make, **LONG).compiled

    def add_momentum(model, history):
        optimizers[-1].momentum = 0.5

    assert both_ways(build, True, callbacks=add_momentum, optimizer=make, epochs=3).compiled


def test_resuming_across_the_two():
    whole, parts = mlp(), mlp()
    nn.fit(whole, X, Y, optimizer=nn.Adam(whole.parameters()), epochs=6, seed=0, compile=False)
    optimizer = nn.Adam(parts.parameters())
    for choice in (True, False, True):
        nn.fit(parts, X, Y, optimizer=optimizer, epochs=2, seed=0, compile=choice)
    np.testing.assert_allclose(nn.get_weights(parts), nn.get_weights(whole), rtol=1e-10)


def test_divergence_is_reported_alike():
    outcomes = []
    for choice in (False, True):
        model = mlp(activation="relu")
        with pytest.raises(nn.DivergenceError) as caught:
            nn.fit(model, X, Y, optimizer="sgd", lr=5.0, batch_size=4, seed=0, compile=choice)
        outcomes.append((str(caught.value), nn.get_weights(model).round(9).tolist()))
    assert outcomes[0] == outcomes[1]


def test_ctrl_c_leaves_a_finished_epoch():
    model, finished = mlp(), []

    def interrupt_soon(model, history):
        finished.append(nn.get_weights(model))
        if history.epochs == 1:
            threading.Timer(0.02, _thread.interrupt_main).start()

    many = nn.datasets.moons(200_000, seed=0)
    with pytest.raises(KeyboardInterrupt):
        nn.fit(
            model, *many, epochs=500, batch_size=1, callbacks=interrupt_soon, compile=True, seed=0
        )
    again = mlp()
    candidates = []
    nn.fit(again, *many, epochs=len(finished) + 1, batch_size=1, seed=0, compile=True,
           callbacks=lambda model, history: candidates.append(nn.get_weights(model)))  # fmt: skip
    assert any(np.array_equal(nn.get_weights(model), weights) for weights in candidates[-2:])


def test_a_primitive_in_the_model():
    bump = ag.primitive("bump", lambda x: np.exp(-(x**2)), lambda g, out, x: -2 * g * x * out)

    class Radial(Skip):
        def forward(self, x):
            return bump(super().forward(x))

    assert both_ways(Radial, True, epochs=3).compiled


class AsksForArrays(Skip):
    def forward(self, x):
        return super().forward(2 * x if isinstance(x, np.ndarray) else x)


class ReadsItsWeights(Skip):
    def forward(self, x):
        return super().forward(x) / np.abs(ag.data_of(self.out.weight)).max()


@pytest.mark.parametrize("build", [AsksForArrays, ReadsItsWeights])
def test_a_trace_that_differs_from_the_model_is_not_used(build):
    assert "the model itself" in both_ways(build, None, tolerance=0, **LONG).eager_because
    with pytest.raises(TraceError, match="the model itself"):
        nn.anneal(build(), X, Y, compile=True)


def test_noise_that_is_switched_off_compiles():
    class Quiet(Noisy):
        training = False

        def forward(self, x):
            return Skip.forward(self, x + self.rng.normal() if self.training else x)

    assert both_ways(Quiet, True, epochs=2).compiled


@pytest.mark.parametrize("compile", [False, True])
def test_a_callback_may_freeze_a_layer(compile):
    model, seen = Skip(), []

    def freeze(model, history):
        model.hidden.weight.requires_grad = False
        seen.append(model.hidden.weight.data.copy())

    nn.fit(model, X, Y, epochs=3, callbacks=freeze, compile=compile)
    np.testing.assert_array_equal(seen[0], seen[-1])


class Unrolled(nn.Module):
    """One weight, and much work."""

    def __init__(self):
        self.rate = Value(0.5)

    def forward(self, x):
        x = x[..., 0]
        for _ in range(50):
            x = x - 0.01 * self.rate * np.sin(x)
        return x


def test_the_default_counts_a_models_operations():
    assert nn.fit(Unrolled(), X, Y, epochs=5, batch_size=1).compiled


def test_a_native_call_is_bounded_by_its_work_and_not_by_the_weights():
    def step(w, settings, x):
        for _ in range(50):
            x = np.sin(w * x)
        return w, x.sum()

    rows = np.ones((2, 10_000))
    assert loop.Loop(step, 1.0, (), rows, 1).steps_at_once < 20
    assert loop.Loop(step, 1.0, (), rows[:, :1], 1).steps_at_once > 1000


@pytest.mark.parametrize("compile", [False, True])
def test_the_bar_moves_within_an_epoch(compile, monkeypatch, capsys):
    monkeypatch.setattr(nn.history, "LONG_RUN", 0)
    monkeypatch.setattr(loop, "_MOST_ROWS_AT_ONCE", 10)
    both_ways(mlp, compile, epochs=1, batch_size=1, progress=True)
    assert f"step {10 if compile else 1} of 45" in capsys.readouterr().err


@pytest.mark.skipif(not machine.is_x86(), reason="other processors take subnormals at full speed")
def test_decaying_weights_never_become_subnormal():
    model = nn.Linear(2, 1, dtype=np.float32, seed=0)
    options = {"optimizer": "sgd", "lr": 0.25, "l2": 1.0, "batch_size": 1, "compile": True}
    nn.fit(model, np.zeros((135, 2)), np.zeros(135), epochs=1, **options)  # halved at each step
    tiny = np.finfo(np.float32).tiny
    assert all(w == 0 or abs(w) >= tiny for w in model.weight.data.ravel())
    assert tiny / np.float32(4) > 0  # and the processor is left as it was
