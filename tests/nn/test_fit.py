import numpy as np
import pandas as pd
import pytest

import nn
from autograd import Tensor, Value
from nn import history as history_module
from tests.nn.own_models import OWN, built_in, started

X, y = nn.datasets.moons(22, seed=0)
WEIGHTS = np.random.default_rng(0).integers(0, 4, 22)
BCE = "binary_cross_entropy"


def trained(make=built_in, X=X, y=y, **options):
    model = started(make)
    nn.fit(model, X, y, **{"epochs": 3, "batch_size": 5, "seed": 0, **options})
    return nn.get_weights(model)


def assert_same(a, b):
    np.testing.assert_allclose(a, b, rtol=1e-9, atol=1e-11)


@pytest.mark.parametrize("kind", [nn.SGD, nn.Adam])
def test_fit_is_the_hand_written_loop(kind):
    model, twin = nn.MLP(2, [3, 2], "tanh", seed=0), nn.MLP(2, [3, 2], "tanh", seed=0)
    optimizer, losses = kind(model.parameters()[::-1], lr=0.05), []
    connections = [w for layer in model.layers for neuron in layer.neurons for w in neuron.w]
    for start in range(0, 22, 5):
        optimizer.zero_grad()
        loss = nn.cross_entropy([model(x) for x in X[start : start + 5]], y[start : start + 5])
        loss += 0.1 * sum(w**2 for w in connections)
        loss.backward()
        optimizer.step()
        losses.append(loss.data)
    twins = kind(twin.parameters()[::-1], lr=0.05)
    history = nn.fit(
        twin, X, y, loss="cross_entropy", optimizer=twins, epochs=1, batch_size=5, shuffle=False,
        l2=0.1,
    )  # fmt: skip
    assert_same(nn.get_weights(twin), nn.get_weights(model))
    assert_same(twins.memory, optimizer.memory)
    assert_same(history.loss, [np.average(losses, weights=[5, 5, 5, 5, 2])])


@pytest.mark.parametrize("make", OWN)
def test_a_users_module_trains_as_the_built_in_one(make):
    options = {"loss": BCE, "l2": 0.01, "sample_weight": WEIGHTS, "validation": 0.2}
    assert_same(trained(make, **options), trained(**options))
    assert_same(started(make).predict(X[:2]).ravel(), started(built_in).predict(X[:2]).ravel())


def test_a_module_that_could_be_read_both_ways_must_say():
    class Normalised(nn.Module):
        def __init__(self):
            self.w = Tensor([1.0, 2.0])

        def forward(self, x):
            return x @ self.w / np.linalg.norm(x)

    with pytest.raises(ValueError, match="batched = False"):
        nn.fit(Normalised(), X, y)
    Normalised.batched = False
    assert_same(Normalised().predict(X), X @ [1, 2] / np.hypot(*X.T))


@pytest.mark.parametrize("weights", [None, WEIGHTS])
@pytest.mark.parametrize(
    "loss",
    [
        lambda p, t: ((p - t) ** 2).mean(),
        lambda p, t: np.mean((p[:, 0] - t) ** 2),
        lambda p, t: (p - t) ** 2,
        lambda p, t: sum((a - b) ** 2 for a, b in zip(p, t, strict=True)) / len(t),
        lambda p, t, sample_weight=None: nn.mse(p, t, sample_weight=sample_weight),
    ],
)
def test_a_users_loss(loss, weights):
    assert_same(trained(loss=loss, sample_weight=weights), trained(sample_weight=weights))


def test_a_users_loss_may_read_the_parameters():
    model = started(built_in)

    def penalised(p, t):
        squares = (model[0].weight ** 2).sum() + sum(w**2 for w in model[2].neurons[0].w)
        return nn.mse(p, t) + 0.1 * squares

    assert_same(trained(lambda: model, loss=penalised), trained(l2=0.1))


def test_sample_weights_repeat_rows():
    repeated = trained(X=X.repeat(WEIGHTS, 0), y=y.repeat(WEIGHTS), batch_size=None)
    assert_same(trained(sample_weight=WEIGHTS, batch_size=None), repeated)
    assert not np.allclose(trained(sample_weight=WEIGHTS + 1, batch_size=1), trained(batch_size=1))


def test_lists_frames_and_seeds():
    expected = trained(loss=BCE).tolist()
    assert trained(X=X.tolist(), y=[[bool(k)] for k in y], loss=BCE).tolist() == expected
    frame = pd.DataFrame(X, index=np.arange(22)[::-1]).astype({0: "Float64"})
    assert trained(X=frame, y=pd.Series(y, frame.index, "Int64"), loss=BCE).tolist() == expected
    assert trained(X=frame, y=y, loss=BCE).tolist() == expected
    assert trained(loss=BCE, seed=1).tolist() != expected


def test_a_frame_that_was_shuffled_without_its_labels():
    with pytest.raises(ValueError, match=r"different orders.*y\.loc\[X\.index\]"):
        trained(X=pd.DataFrame(X).sample(frac=1, random_state=0), y=pd.Series(y))


@pytest.mark.parametrize(
    ("column", "message"),
    [
        ("red", "Row 0, column 'v' of X holds 'red'.*np.unique"),
        ("1.5", "Row 0, column 'v' of X holds '1.5'.*astype"),
        ([1.0] * 21 + [None], "Row 21, column 'v' of X is nan"),
    ],
)
def test_a_fault_in_a_frame_names_its_column(column, message):
    with pytest.raises(ValueError, match=message):
        trained(X=pd.DataFrame({"u": X[:, 0], "v": column}))


@pytest.mark.parametrize("shuffle", [False, True])
def test_ten_runs_of_one_epoch_are_one_run_of_ten(shuffle):
    model = started(built_in)
    optimizer = nn.Adam(model.parameters(), lr=0.01)
    for _ in range(10):
        nn.fit(model, X, y, optimizer=optimizer, epochs=1, batch_size=5, shuffle=shuffle, seed=0)
    np.testing.assert_array_equal(nn.get_weights(model), trained(epochs=10, shuffle=shuffle))


def test_only_the_optimisers_parameters_move():
    model = nn.MLP(2, [3, 1], "tanh", seed=0)
    before = nn.get_weights(model)
    nn.fit(model, X, y, optimizer=nn.Adam(model.parameters()[4:]), epochs=2, l2=0.1)
    assert (nn.get_weights(model) != before).tolist() == [False] * 4 + [True] * 9
    with pytest.raises(ValueError, match="not this model's"):
        nn.fit(model, X, y, optimizer=nn.Adam(built_in().parameters()))


def test_a_shared_layer_gets_both_gradients():
    layer, twin = nn.Linear(2, 2, seed=0), nn.Linear(2, 2, seed=0)
    nn.fit(nn.Sequential(layer, layer), X, X, optimizer="sgd", lr=0.1, epochs=1)
    nn.mse(twin(twin(X)), X).backward()
    assert_same(layer.weight.data, twin.weight.data - 0.1 * twin.weight.grad)


def spoiled(array, row, entry):
    rows = array.tolist()
    rows[row] = entry
    return rows


@pytest.mark.parametrize(
    ("bad", "message"),
    [
        ({"X": spoiled(X, 7, [0, np.nan])}, "Row 7, column 1 of X is nan"),
        ({"X": spoiled(X, 7, [0, None])}, "Row 7 of X holds None"),
        ({"X": spoiled(X, 7, [0])}, "Row 7 of X has 1 entries, but row 0 has 2"),
        ({"X": X[:, :1]}, "takes 2 input.*rows of 1"),
        ({"X": X[:0], "y": y[:0]}, "a row for each sample"),
        ({"y": y[1:]}, "22 rows, but y has 21"),
        ({"y": spoiled(y, 21, 2), "loss": BCE, "validation": 0.5}, "Row 21 .* is 2"),
        ({"y": spoiled(y, 3, "cat")}, "Row 3 of y holds 'cat'"),
        ({"y": X}, r"\(22, 1\).*\(22, 2\)"),
        ({"loss": "cross_entropy"}, "binary_cross_entropy"),
        ({"loss": "l1"}, "Choose from mse"),
        ({"validation": (X[:, :1], y)}, r"validation X has shape \(22, 1\)"),
        ({"validation": (X, y + 1), "loss": BCE}, "validation data: Row"),
        ({"validation": 20}, "fraction"),
        ({"X": pd.DataFrame(X), "validation": (pd.DataFrame(X)[[1, 0]], y)}, "columns"),
        ({"patience": 3}, "needs validation"),
        ({"batch_size": 0}, "batch_size"),
        ({"sample_weight": -WEIGHTS}, "negative"),
    ],
)
def test_bad_input_changes_nothing(bad, message):
    model = started(built_in)
    with pytest.raises(ValueError, match=message):
        nn.fit(model, **{"X": X, "y": y, **bad})
    np.testing.assert_array_equal(nn.get_weights(model), nn.get_weights(started(built_in)))


class OneWeight(nn.Module):
    batched = True

    def __init__(self):
        self.w = Value(1.0)

    def forward(self, x):
        return self.w * x


@pytest.mark.parametrize(("epochs", "step"), [(100, 11), (10, 10)])
def test_divergence(epochs, step):
    model = OneWeight()
    with pytest.raises(nn.DivergenceError, match=rf"diverged at step {step} .*learning rate 1\.5"):
        nn.fit(model, [1], [0], optimizer=nn.SGD, lr=1.5, epochs=epochs)
    assert model.w.data == 1


def test_late_divergence_keeps_what_was_learned():
    model = OneWeight()
    optimizer = nn.SGD(model.parameters(), lr=0.25)

    def overheat(model, history):
        optimizer.lr = 0.25 if history.epochs < 5 else 1e200

    with pytest.raises(nn.DivergenceError, match="step 7"):
        nn.fit(model, [1], [0], optimizer=optimizer, callbacks=overheat)
    assert (model.w.data, optimizer.steps) == (0.5**5, 5)


def test_ctrl_c_leaves_a_finished_epoch():
    class Interrupted(OneWeight):
        def forward(self, x):
            if self.w.data < 0.5**7:
                raise KeyboardInterrupt
            return self.w * x

    model = Interrupted()
    with pytest.raises(KeyboardInterrupt):
        nn.fit(model, [1] * 3, [0] * 3, optimizer=nn.SGD, lr=0.25, batch_size=1)
    assert model.w.data == 0.5**6


@pytest.mark.parametrize("patience", [1, 4])
def test_early_stopping_restores_the_best(patience):
    model = OneWeight()  # w goes 0.8, 0.64, 0.512, 0.4096, and validation wants 0.5
    history = nn.fit(
        model, [1], [0], optimizer=nn.SGD, lr=0.1, validation=([1], [0.5]), patience=patience
    )
    assert (history.best_epoch, history.epochs, history.stopped_early) == (2, 3 + patience, True)
    assert model.w.data == pytest.approx(0.512)
    assert history.final_val_loss == history.val_loss[2] == pytest.approx(0.012**2)


def test_callbacks_see_change_and_stop():
    seen = []

    def clip(model, history):
        seen.append(model.w.data)
        model.w.data = max(model.w.data, 0.4)
        return history.epochs == 3

    nn.fit(OneWeight(), [1], [0], optimizer=nn.SGD, lr=0.25, callbacks=[clip])
    assert seen == [0.5, 0.25, 0.2]


@pytest.mark.parametrize(
    ("loss", "outputs", "output", "cut"),
    [
        (BCE, 1, "linear", 0),
        (BCE, 1, "sigmoid", 0.5),
        ("hinge", 1, "linear", 0),
        ("squared_error", 1, "sigmoid", 0.5),
        ("cross_entropy", 2, "softmax", 0.5),
    ],
)
def test_accuracy(loss, outputs, output, cut):
    model, expected = nn.MLP(2, [3, outputs], "tanh", output, seed=0), []
    history = nn.fit(
        model, X, y, loss=loss, lr=0.1, epochs=8, validation=(X, y), track_accuracy=True,
        callbacks=lambda m, _: expected.append(np.mean((m.predict(X)[:, -1] > cut) == y)),
    )  # fmt: skip
    assert history.accuracy == history.val_accuracy == expected
    assert nn.fit(built_in(), X, y, epochs=1).accuracy == []


def test_snapshots_are_bounded_and_true():
    history = nn.fit(OneWeight(), [1], [0], optimizer=nn.SGD, lr=0.005, epochs=101, snapshots=20)
    epochs = [snapshot.epoch for snapshot in history.snapshots]
    assert (epochs[0], epochs[-1]) == (0, 101)
    assert 10 <= len(epochs) <= 20
    assert_same([s.weights[0] for s in history.snapshots], 0.99 ** np.array(epochs))


def test_a_bar_shows_on_long_runs_only(capsys, monkeypatch):
    monkeypatch.setattr(history_module, "LONG_RUN", 1000)
    trained(progress=True)
    monkeypatch.setattr(history_module, "LONG_RUN", 0)
    trained(progress=False)
    assert capsys.readouterr().err == ""
    trained(progress=True)
    assert "3/3" in capsys.readouterr().err


@pytest.mark.parametrize("make", [built_in, *OWN])
def test_the_loss_as_a_function_of_the_weights(make):
    model = started(make)
    before = nn.get_weights(model)
    at = nn.loss_function(model, X, y, loss="mse", l2=0.1)
    assert at(before) == nn.evaluate(model, X, y, loss="mse", l2=0.1).loss
    assert at(np.zeros(13)) == pytest.approx(y.mean())
    np.testing.assert_array_equal(nn.get_weights(model), before)


def test_accuracy_on_one_hot_targets_goes_by_the_largest_output():
    model = nn.MLP.from_weights([np.eye(2)], output="sigmoid")
    rows, targets = [[-1, -2], [3, 4], [2, 1]], [[1, 0], [0, 1], [0, 1]]
    assert nn.evaluate(model, rows, targets, loss="squared_error").accuracy == 2 / 3


def test_l2_asks_each_inner_module_for_its_biases():
    class Shift(OneWeight):
        def biases(self):
            return [self.w]

    model = nn.Sequential(OneWeight(), Shift())
    assert nn.evaluate(model, [1], [1], loss="mse", l2=0.5).loss == 0.5
