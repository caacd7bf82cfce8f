"""Where `viz.boundary` puts its lines and colours, against geometry worked out by hand."""

import numpy as np
import pandas as pd
import pytest
from sklearn.linear_model import LogisticRegression

import nn
import viz
from autograd import Tensor, Value
from tests.nn.own_models import OWN, started
from tests.plots.reading import drawn, key, number, only, outline, sigmoid, text
from tests.replay.runs import read
from viz.plots.colours import class_colour, rgb

X, y = nn.datasets.moons(40, seed=0)
LINE = nn.MLP.from_weights([[[0, -1]]], [[0.25]])  # class 1 where x₂ < 0.25


def colour_at(plot, x1, x2):
    image = plot.axes[0].images[0]
    left, right, bottom, top = image.get_extent()
    pixels = np.asarray(image.get_array())
    last = len(pixels) - 1
    row, column = (x2 - bottom) / (top - bottom), (x1 - left) / (right - left)
    return pixels[round(row * last), round(column * last)]


def class_at(plot, x1, x2):
    """The class whose colour the pixel is a tint of."""
    depth = 1 - colour_at(plot, x1, x2)
    hues = np.array([1 - rgb(class_colour(k)) for k in range(5)])
    return np.argmax(hues @ depth / np.linalg.norm(hues, axis=1))


@pytest.mark.parametrize("seed", range(3))
@pytest.mark.parametrize("activation", ["linear", "sigmoid", "tanh", "step", "relu"])
def test_one_neuron_has_its_line_and_its_normal(activation, seed):
    *w, b = np.random.default_rng(seed).normal(size=3) * [1, 1, 0.3]
    plot = viz.boundary(nn.MLP.from_weights([[w]], [[b]], output=activation))
    assert only(plot, "boundary").get_xydata() @ w + b == pytest.approx([0, 0], abs=1e-9)
    tip, foot = np.array(only(plot, "normal").xy), np.array(only(plot, "normal").xyann)
    assert (tip - foot) / np.linalg.norm(tip - foot) == pytest.approx(w / np.linalg.norm(w))
    assert class_at(plot, *tip) == 1
    assert plot.axes[0].get_aspect() == 1


def test_the_depth_of_colour_is_the_probability():
    plot = viz.boundary(LINE, limits=(-8, 8), resolution=161)
    depth = [1 - colour_at(plot, 0, x2)[0] for x2 in (-1, -8)]
    lead = 2 * sigmoid(np.array([1.25, 8.25])) - 1
    assert depth[0] / depth[1] == pytest.approx(lead[0] / lead[1])


def test_a_threshold_moves_the_line():
    neuron = nn.MLP.from_weights([[[1, 0]]], output="sigmoid")
    plot = viz.boundary(neuron, threshold=0.8)
    assert only(plot, "boundary").get_xdata() == pytest.approx([np.log(4)] * 2)
    assert (class_at(plot, 1, 0), class_at(plot, 2, 0)) == (0, 1)


class Disc(nn.Module):
    """Takes one sample at a time, and ends in a sigmoid of its own."""

    def __init__(self):
        self.r = Value(1.5)

    def forward(self, x):
        return (self.r**2 - x[0] ** 2 - x[1] ** 2).sigmoid()


@pytest.mark.parametrize(
    "model", [Disc(), lambda P: 2.25 - (P**2).sum(axis=1), lambda P: np.hypot(*P.T) < 1.5]
)
def test_a_curved_boundary(model):
    plot = viz.boundary(model, resolution=60)
    assert np.abs(np.hypot(*outline(plot).T) - 1.5).max() < 0.07
    assert (class_at(plot, 0, 0), class_at(plot, 2, 2)) == (1, 0)


@pytest.mark.parametrize("output", ["linear", "softmax", "sigmoid"])
def test_several_classes(output):
    W = np.array([[1, 0], [-1, 1], [-1, -1], [0.4, 1.0]])
    plot = viz.boundary(nn.MLP.from_weights([W], output=output))
    ranked = np.sort(outline(plot) @ W.T, axis=1)
    assert (ranked[:, -1] - ranked[:, -2]).max() < 0.03
    for point in (2, -1), (-2, 1), (-2, -1), (1, 2):
        assert class_at(plot, *point) == np.argmax(W @ point)


def test_a_circuit_has_its_truth_table_and_its_hidden_lines():
    plot = viz.boundary(nn.XOR, hidden=True)
    assert only(plot, "class 1").get_offsets().tolist() == [[0, 1], [1, 0]]
    sums = [line.get_xydata().sum(axis=1) for line in drawn(plot, "hidden")]
    assert np.ravel(sums) == pytest.approx([0.5, 0.5, 1.5, 1.5])


@pytest.mark.parametrize(
    "labels",
    [
        y,
        2 * y - 1,
        y + 1,
        y == 1,
        y[:, None] * 1.0,
        np.eye(2)[y],
        np.array(["a", "b"])[y],
        Tensor(y),
    ],
)
def test_labels_in_any_form_mark_the_same_mistakes(labels):
    wrong = (X[:, 1] < 0.25) != y
    plot = viz.boundary(LINE, X, labels, resolution=10)
    assert np.array_equal(only(plot, "wrong").get_offsets(), X[wrong])
    assert np.array_equal(only(plot, "class 1").get_offsets(), X[y == 1])
    assert text(plot, "note").startswith(f"{40 - wrong.sum()} of 40 right")


def test_data_frames_and_estimators():
    frame, names = pd.DataFrame(X, columns=["mass", "age"]), pd.Series(np.array(["cat", "dog"])[y])
    estimator = LogisticRegression().fit(frame, names)
    plot = viz.boundary(estimator, frame, names)
    assert np.abs(outline(plot) @ estimator.coef_[0] + estimator.intercept_).max() < 0.01
    assert (plot.axes[0].get_xlabel(), key(plot)[:2]) == ("mass", ["cat", "dog"])


@pytest.mark.parametrize("output", ["linear", "tanh", "relu"])
def test_outputs_that_were_fitted_to_the_labels_part_at_one_half(output):
    model = nn.MLP(2, [8, 1], "tanh", output, seed=0)
    nn.fit(model, X, y, loss="mse", seed=0)
    plot = viz.boundary(model, X, y)
    assert model.predict(outline(plot)) == pytest.approx(0.5, abs=0.01)
    assert "cut at 0.5" in text(plot, "note")
    assert plot.axes[0].child_axes[0].get_ylabel() == "output"  # it is no probability
    told = viz.boundary(model, X, y, threshold=0.3)
    assert model.predict(outline(told)) == pytest.approx(0.3, abs=0.01)


def test_other_numbers_as_labels_part_halfway():
    model = nn.MLP(2, [8, 1], "tanh", seed=0)
    nn.fit(model, X, y + 1, seed=0)
    assert model.predict(outline(viz.boundary(model, X, y + 1))) == pytest.approx(1.5, abs=0.01)


@pytest.mark.parametrize("loss", ["mse", "binary_cross_entropy"])
@pytest.mark.parametrize("epochs", [3, 30])
@pytest.mark.parametrize("data", [nn.datasets.moons, nn.datasets.circles])
def test_the_boundary_and_the_replay_count_the_same_mistakes(data, epochs, loss):
    (X, y), model = data(100, seed=0), nn.MLP(2, [2, 1], "tanh", seed=0)
    history = nn.fit(model, X, y, loss=loss, lr=0.05, epochs=epochs, snapshots=True, seed=0)
    right = np.sum((model.predict(X).ravel() > (0.5 if loss == "mse" else 0)) == y)
    assert text(viz.boundary(model, X, y, resolution=9), "note").startswith(f"{right} of 100")
    last = read(viz.replay(model, X, y, history, frames=2))["frames"][-1]
    assert last["facts"]["Accuracy"] == f"{right}%"


@pytest.mark.parametrize("make", OWN)
def test_own_code_has_hidden_lines_too(make):
    model = started(make)
    own, weights = viz.boundary(model, hidden=True, limits=(-9, 9)), nn.get_weights(model)
    W, b = weights[:6].reshape(3, 2), weights[6:9]
    assert len(drawn(own, "hidden")) == 3
    for line in drawn(own, "hidden"):
        assert np.abs(line.get_xydata() @ W.T + b).max(axis=0).min() < 1e-9


@pytest.mark.parametrize("labels", [[0, 0, 1, 1], ["fail", "fail", "pass", "pass"]])
def test_classes_over_one_input_give_a_probability(labels):
    plot = viz.boundary(nn.MLP.from_weights([[[2]]], [[-3]]), [0, 2, 3, 4], labels)
    x, p = only(plot, "output").get_data()
    assert p == pytest.approx(sigmoid(2 * x - 3))
    assert text(plot, "note") == "3 of 4 right"


def test_a_square_wave_is_still_a_curve():
    x = np.linspace(-1, 1, 20)
    model = nn.MLP.from_weights([[[9]], [[1.1]]], activation="tanh")
    xs, curve = only(viz.boundary(model, x, np.sign(x)), "output").get_data()
    assert curve == pytest.approx(1.1 * np.tanh(9 * xs))


def test_whole_numbers_can_be_quantities():
    prices = np.arange(40) * 100
    error = np.mean((LINE.predict(X).ravel() - prices) ** 2)
    assert number(viz.boundary(LINE, X, prices, resolution=9), "note") == pytest.approx(error, 0.01)


@pytest.mark.parametrize("loss", ["binary_cross_entropy", "hinge"])
@pytest.mark.parametrize("epochs", [1, 10, 100])
def test_logits_part_at_zero(loss, epochs):
    model = nn.MLP(2, [8, 1], "tanh", seed=0)
    nn.fit(model, X, y, loss=loss, epochs=epochs, seed=0)
    assert model.predict(outline(viz.boundary(model, X, y))) == pytest.approx(0, abs=0.01)


def test_one_input_gives_the_curve_and_its_terms():
    model = nn.MLP.from_weights([[[1], [2]], [[3, -1]]], [[0, 1], [0.5]], activation="tanh")
    plot = viz.boundary(model, [-1, 0, 1], [0, 1.5, 0], hidden=True)
    x, curve = only(plot, "output").get_data()
    terms = [3 * np.tanh(x), -np.tanh(2 * x + 1)]
    assert curve == pytest.approx(sum(terms) + 0.5)
    assert np.allclose([line.get_ydata() for line in drawn(plot, "hidden")], terms)


def test_quantities_give_a_surface():
    plot = viz.boundary(LINE, X, 0.75 - X[:, 1], limits=(-2, 2), resolution=41)
    assert colour_at(plot, 0, 1) == pytest.approx(-0.75)
    assert text(plot, "note") == "mean squared error 0.25"


def test_an_untrained_perceptron_has_no_line():
    assert "no line" in text(viz.boundary(nn.Perceptron(2), X, y), "note")


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((nn.MLP(3, [1]), np.ones((4, 3)), [0, 1, 0, 1]), {}, r"there are 3.*X\[:, :2\]"),
        ((nn.MLP(3, [1]),), {}, "two inputs"),
        ((LINE, np.ones((4, 3))), {}, "takes 2 .* has 3"),
        ((LINE, X, y[:5]), {}, r"40 rows.*\(5,\)"),
        ((nn.Neuron(2, activation="sigmoid"), X, np.arange(40) % 3), {}, "2 classes, but y has 3"),
        ((LINE, X[:2], ["a", None]), {}, "Row 1 of y"),
        ((LINE, [[0, np.nan]]), {}, "Row 0, column 1 of X"),
        ((LINE,), {"y": y}, "without X"),
        ((LINE,), {"hidden": True}, "hidden layer"),
        ((LINE,), {"limits": (1, 0)}, "low, high"),
        ((LINE,), {"resolution": 10**5}, "2000 at most"),
        ((nn.MLP(2, [3]),), {"threshold": 0.5}, "one output"),
        ((lambda P: P[0],), {}, "all the points at once"),
        ((lambda P: P[:, 0] * np.nan,), {}, "nan everywhere"),
        ((X, y), {}, "Expected a model"),
    ],
)
def test_wrong_use(arguments, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        viz.boundary(*arguments, **options)
