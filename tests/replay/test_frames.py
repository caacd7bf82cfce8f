"""What a replay shows, against the same networks written in NumPy."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image

import nn
import viz
from autograd import Value
from tests.nn.own_models import OWN, Matrices, OneVector, Scalars, built_in, started
from tests.replay.runs import corners, grid, moons, plane, read, trained


def by_hand(weights, X):
    """The hidden outputs and the logit of a 2-3-1 MLP with tanh."""
    first, second = weights[:9].reshape(3, 3), weights[9:]
    h = np.tanh(X @ first[:, :2].T + first[:, 2])
    return h, h @ second[:3] + second[3]


def test_every_frame_shows_its_snapshot():
    model, X, y, history = moons()
    data = read(viz.replay(model, X, y, history))
    for frame, (epoch, weights, _) in zip(data["frames"], history.snapshots, strict=True):
        h, _ = by_hand(weights, grid(data, X, data["tile"]))
        np.testing.assert_allclose(frame["tiles"][2:5].reshape(3, -1).T, h, atol=0.01)
        _, logits = by_hand(weights, grid(data, X, data["side"]))
        np.testing.assert_allclose(frame["maps"].ravel(), 2 / (1 + np.exp(-logits)) - 1, atol=0.01)
        _, on_the_line = by_hand(weights, plane(data, X)(corners(frame["lines"][0])))
        np.testing.assert_allclose(on_the_line, 0, atol=0.02)
        np.testing.assert_allclose(frame["weights"], weights, rtol=0.006)
        assert frame["wrong"] == np.flatnonzero((by_hand(weights, X)[1] > 0) != y).tolist()
        assert frame["facts"]["Epoch"] == str(epoch)
        assert frame["facts"]["Accuracy"] == f"{100 - 2.5 * len(frame['wrong']):g}%"
        at_start = np.mean(np.log1p(np.exp((1 - 2 * y) * by_hand(weights, X)[1])))
        loss = history.loss[epoch - 1] if epoch else at_start
        assert float(frame["facts"]["Training loss"]) == pytest.approx(loss, rel=0.006)


def test_a_users_own_loss_is_shown_before_training_too():
    model, (X, y) = nn.Linear(2, 1, seed=0), nn.datasets.moons(9, seed=0)
    at_start = np.mean(model.predict(X) ** 4)
    run = trained(model, X, y, loss=lambda p, y: (p**4).mean(), epochs=2)
    shown = read(viz.replay(*run))["frames"][0]["facts"]["Training loss"]
    assert float(shown) == pytest.approx(at_start, rel=0.006)


@pytest.mark.parametrize("make", [*OWN, built_in])
def test_own_code_shows_its_neurons_and_weights(make):
    X, y = nn.datasets.moons(20, seed=0)
    model, *rest = trained(started(make), X, y, loss="binary_cross_entropy", epochs=2)
    data = read(viz.replay(model, *rest))
    frame = data["frames"][-1]
    assert [column["about"] for column in data["columns"]] == ["", "3 tanh", "linear"]
    # The weights on show, read as an MLP's, must be the very network that the model is.
    shown, points = np.array(frame["weights"]), grid(data, X, data["tile"])
    h, logits = by_hand(shown, points)
    np.testing.assert_allclose(logits, model.predict(points).ravel(), atol=0.05)
    np.testing.assert_allclose(frame["tiles"][2:5].reshape(3, -1).T, h, atol=0.03)


class Features(nn.Module):
    def __init__(self):
        self.first, self.second = nn.Linear(3, 2, seed=0), nn.Linear(2, 1, seed=0)

    def forward(self, X):
        return self.second(self.first(np.concatenate([X, np.sin(X[:, 1:])], axis=1)).relu())


def test_a_fixed_feature_is_no_layer_and_its_input_has_no_one_weight():
    model, *rest = trained(Features(), *nn.datasets.gate("or"), epochs=1)
    data = read(viz.replay(model, *rest))
    assert [column["about"] for column in data["columns"]] == ["", "2 relu", "linear"]
    w = pytest.approx(model.first.weight.data[0, 0], rel=0.006)
    assert data["frames"][-1]["weights"][:2] == [w, None]


class Parabola(nn.Module):
    def __init__(self):
        self.w, self.b = Value(0.0), Value(0.0)

    def forward(self, x):
        return self.w * x[0] ** 2 + self.b


class PlainNumbers(Parabola):
    def forward(self, x):
        return self.w * float(x[0]) ** 2 + self.b


@pytest.mark.parametrize("make", [Parabola, PlainNumbers])
def test_a_fitted_curve_with_no_layers(make):
    X, y = np.array([-1.0, 0, 1, 2]), np.array([3.0, 1, 3, 9])
    model, *rest = trained(make(), X, y, epochs=60)
    data = read(viz.replay(model, *rest, frames=3))
    xs, ys = plane(data, np.column_stack([X, y]))(corners(data["frames"][-1]["lines"][0])).T
    np.testing.assert_allclose(ys, model.w.data * xs**2 + model.b.data, atol=0.03)
    assert data["frames"][-1]["weights"][0] is None  # w is no connection's weight
    assert [line["name"] for line in data["charts"][1]["lines"]] == ["w", "b"]


def test_several_classes_in_float32():
    X, y = nn.datasets.blobs(60, centers=3, seed=0)
    layers = nn.Linear(2, 4, dtype=np.float32, seed=0), nn.Linear(4, 3, dtype=np.float32, seed=0)
    model = nn.Sequential(layers[0], nn.ReLU(), layers[1])
    data = read(viz.replay(*trained(model, X, y, loss="cross_entropy"), frames=2))
    p = np.exp(model.predict(grid(data, X, data["side"])))
    shown = (data["frames"][-1]["maps"].reshape(3, -1).T + 1) / 2
    np.testing.assert_allclose(shown, p / p.sum(axis=1, keepdims=True), atol=0.02)


def test_a_linear_output_fitted_to_the_labels_parts_at_a_half():
    run = trained(nn.MLP(2, [4, 1], "tanh", seed=0), *nn.datasets.gate("xor"), epochs=150)
    data = read(viz.replay(*run, frames=2))
    assert data["frames"][-1]["facts"]["Accuracy"] == "100%"
    line = plane(data, run[1])(corners(data["frames"][-1]["lines"][0]))
    np.testing.assert_allclose(run[0].predict(line), 0.5, atol=0.01)


def test_a_surface_over_two_inputs():
    X = np.random.default_rng(0).normal(size=(30, 2))
    run = trained(nn.Neuron(2, nonlin=False, seed=0), X, X @ [1, -2], epochs=150)
    data = read(viz.replay(*run, frames=2))
    low, high = (float(end.replace("−", "-")) for end in data["scale"])
    expected = np.interp(grid(data, X, data["side"]) @ [1, -2], (low, high), (-1, 1))
    np.testing.assert_allclose(data["frames"][-1]["maps"].ravel(), expected, atol=0.02)


def test_a_perceptron_update_by_update():
    X, y = nn.datasets.gate("and")
    perceptron = nn.Perceptron(2, lr=0.5).fit(X, y)
    data = read(viz.replay(perceptron, X, y))
    assert data["frames"][1]["note"] == (
        "x = (0, 0) has y = 0, but got ŷ = 1.\nw ← (0, 0) − 0.5 x = (0, 0),  θ ← 0 + 0.5 = 0.5"
    )
    for frame, update in zip(data["frames"][1:], perceptron.updates, strict=True):
        assert frame["row"] == update.row
        assert frame["weights"] == [*update.weights, -update.threshold]
    last = data["frames"][-1]
    assert last["note"].endswith("Every row is now right.") and last["wrong"] == []
    foot, tip, _ = plane(data, X)(np.reshape(last["normal"], (3, 2)))
    w = perceptron.weights
    assert foot @ w == pytest.approx(perceptron.threshold, abs=0.01)
    assert (tip - foot) @ w == pytest.approx(np.linalg.norm(tip - foot) * np.linalg.norm(w), 1e-4)


def test_a_perceptron_that_forgot_updates_still_ends_at_its_weights(monkeypatch):
    monkeypatch.setattr(nn.perceptron, "MOST_UPDATES", 50)
    X, y = nn.datasets.moons(50, seed=0)
    perceptron = nn.Perceptron(2).fit(X, 2 * y - 1, epochs=30)
    frames = read(viz.replay(perceptron, X, 2 * y - 1, frames=10))["frames"]
    assert len(frames) <= 10 and frames[-1]["note"] == "It did not converge."
    assert frames[-1]["facts"]["Update"] == str(sum(perceptron.mistakes))
    np.testing.assert_allclose(frames[-1]["weights"][:2], perceptron.weights, rtol=0.006)


def test_searches_and_restarts():
    X, y = nn.datasets.gate("xor")
    run = trained(nn.MLP(2, [2, 1], "step", "step", seed=0), X, y, nn.anneal, steps=50)
    facts = read(viz.replay(*run, frames=3))["frames"][-1]["facts"]
    assert (facts["Move"], float(facts["Loss"])) == ("50", run[3].current_loss[-1])
    assert "Temperature" in facts
    run = trained(nn.MLP(2, [2, 1], "tanh", seed=0), X, y, nn.evolve, generations=3)
    assert any(frame["rivals"] for frame in read(viz.replay(*run))["frames"])
    options = {"method": nn.anneal, "runs": 2, "steps": 9, "snapshots": True, "seed": 0}
    history = nn.restarts(run[0], X, y, **options)
    assert "<h1>Annealing a 2-2-1 network</h1>" in viz.replay(run[0], X, y, history).html


def test_the_best_epoch_is_always_a_frame():
    held = nn.datasets.moons(20, noise=0.8, seed=1)
    run = moons(epochs=80, validation=held)
    data = read(viz.replay(*run, validation=held, frames=4))
    (best,) = [frame for frame in data["frames"] if "lowest" in frame["note"]]
    assert 0 < int(best["facts"]["Epoch"]) == run[3].best_epoch + 1 < 80
    assert len(data["frames"]) <= 4 and sum(sample[3] for sample in data["samples"]) == 20


def test_long_runs_wide_networks_and_much_data_stay_small():
    long = viz.replay(*trained(nn.MLP(1, [2, 1], seed=0), [0, 1, 2], [0, 1, 3], epochs=3000))
    assert len(long) <= 120 and len(long.html) < 300_000
    assert read(long)["frames"][-1]["facts"]["Epoch"] == "3,000"

    hidden = [part for k in range(8) for part in (nn.Linear(40, 40, seed=k), nn.Tanh())]
    model = nn.Sequential(nn.Linear(2, 40, seed=0), nn.Tanh(), *hidden, nn.Linear(40, 1, seed=0))
    X, y = nn.datasets.moons(5000, seed=0)
    data = read(viz.replay(*trained(model, X, y, epochs=1, lr=0.001, batch_size=None)))
    assert [column["title"][-1] for column in data["columns"][1:-1]] == list("123789")
    assert data["columns"][1]["more"] == "+ 30 more"
    assert data["omitted"] == "2,000 of 5,000 samples" and len(data["samples"]) == 2000


@pytest.mark.parametrize("make", [built_in, Matrices, OneVector, Scalars])
def test_the_model_is_left_as_it_was(make):
    model, X, y, history = trained(started(make), *nn.datasets.gate("xor"), epochs=2)
    nn.set_weights(model, np.arange(13) / 7)
    pending = model(X[1])
    viz.replay(model, X, y, history)
    with pytest.raises(ValueError, match="row for each sample"):
        viz.replay(model, X, y[:3], history)
    assert nn.get_weights(model).tolist() == (np.arange(13) / 7).tolist()
    assert not any(np.any(p.grad) for p in model.parameters())
    np.sum(pending).backward()  # a graph that was built before still works
    assert np.ravel(model.parameters()[-1].grad).tolist() == [1]


def test_lists_and_data_frames_give_the_same_frames():
    model, X, y, history = moons(epochs=1)
    clean = viz.replay(model, X, y, history)
    assert viz.replay(model, X.tolist(), y[:, None].tolist(), history).html == clean.html
    table = pd.DataFrame(X, columns=["length", "width"])
    named = read(viz.replay(model, table, pd.Series(y == 1), history))
    assert named["bytes"] == read(clean)["bytes"]
    assert [axis["name"] for axis in named["axes"]] == ["length", "width"]


def test_wrong_use_says_what_to_do(tmp_path):
    model, X, y, history = moons(epochs=1)
    wide = trained(nn.MLP(3, [1], seed=0), np.eye(3), [0, 1, 1])
    perceptron = nn.Perceptron(2).fit(X, y, epochs=2)
    for arguments, advice in [
        ((model, X, y), "snapshots=True"),
        ((model, X, y, nn.fit(model, X, y, epochs=1)), "kept no snapshots.*snapshots=True"),
        ((model, history, X, y), "history comes last"),
        (wide, r"there are 3.*X\[:, :2\]"),
        ((nn.MLP(2, [1]), X, y, history), "13 weights, but this MLP has 3"),
        ((model, X[:, 0], y, history), "takes 2 input.*X has 1"),
        ((model, X * np.nan, y, history), "Row 0, column 0 of X"),
        ((len, X, y, history), "Expected a model"),
        ((nn.Perceptron(2), X, y), r"fit\(X, y\) first"),
        ((perceptron, X[::-1], y[::-1]), "other rows"),
    ]:
        with pytest.raises((TypeError, ValueError), match=advice):
            viz.replay(*arguments)
    for options in {"frames": 1}, {"frames": 501}, {"validation": 0.2}:
        with pytest.raises((TypeError, ValueError), match=next(iter(options))):
            viz.replay(model, X, y, history, **options)
    with pytest.raises(ValueError, match=r"\.html, \.gif"):
        viz.replay(model, X, y, history).save(tmp_path / "run.mp4")


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("inputs", [1, 2])
def test_a_gif_moves_and_ends_on_the_still(inputs, tmp_path):
    X, y = nn.datasets.moons(30, seed=0)
    run = trained(nn.MLP(inputs, [3, 1], "tanh", "sigmoid", seed=0), X[:, :inputs], y)
    replay = viz.replay(*run, frames=4, title=r"$\frac costs $5")
    with Image.open(replay.save(tmp_path / "run.gif")) as gif:
        first = np.asarray(gif.convert("RGB"), float)
        gif.seek(3)
        last = np.asarray(gif.convert("RGB"), float)
        assert gif.n_frames == 4 and last[0, -1].tolist() == [255, 255, 255]
    with Image.open(replay.save(tmp_path / "run.png")) as png:
        still = np.asarray(png.convert("RGB").resize(gif.size), float)
    picture = np.s_[135:475, 490:830]
    assert np.abs(last - still)[picture].mean() < np.abs(first - still)[picture].mean() / 2
