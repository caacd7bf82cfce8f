"""What `viz.network` writes, against the closed forms of backpropagation."""

from itertools import combinations, product

import numpy as np
import pandas as pd
import pytest
from matplotlib.colors import to_hex

import nn
import viz
from autograd import no_grad
from tests.nn.own_models import OWN, started
from tests.plots.reading import drawn, number, only, sigmoid, text
from viz.plots.colours import NEGATIVE, POSITIVE


@pytest.mark.parametrize(
    ("seed", "sizes"), list(enumerate([(2, 2, 1), (3, 4, 2), (1, 3, 3), (4, 1, 2)]))
)
def test_the_textbooks_numbers_and_signs(seed, sizes):
    rng, (d, q, outputs), eta = np.random.default_rng(seed), sizes, 0.3
    v, w = rng.normal(size=(d, q)), rng.normal(size=(q, outputs))  # v[i, h] and w[h, j]
    gamma, theta, x, y = (rng.normal(size=n) for n in (q, outputs, d, outputs))
    b = sigmoid(x @ v - gamma)
    y_hat = sigmoid(b @ w - theta)
    g = y_hat * (1 - y_hat) * (y - y_hat)
    e = b * (1 - b) * (w @ g)

    model = nn.MLP.from_weights(
        [v.T, w.T], thresholds=[gamma, theta], activation="sigmoid", output="sigmoid"
    )
    plot = viz.network(model, x, y, lr=eta, notation="textbook", digits=8)
    columns = [(1, x, v, gamma, b, e, "vγe"), (2, b, w, theta, y_hat, g, "wθg")]
    for k, inputs, weights, thresholds, values, errors, letters in columns:
        for i, j in np.ndindex(weights.shape):
            expected = {
                f"weight {k} {i} {j}": weights[i, j],
                f"change {k} {i} {j}": eta * errors[j] * inputs[i],
                f"offset {k} {j}": thresholds[j],
                f"change {k} {j}": -eta * errors[j],
                f"value {k} {j}": values[j],
                f"delta {k} {j}": errors[j],
            }
            assert {gid: number(plot, gid) for gid in expected} == pytest.approx(expected)
            one, other = "₁₂₃₄"[i], "₁₂₃₄"[j]
            assert text(plot, f"weight {k} {i} {j}").startswith(letters[0] + one + other)
            assert text(plot, f"offset {k} {j}").startswith(letters[1] + other)
            assert text(plot, f"delta {k} {j}").startswith(letters[2] + other)
    assert number(plot, "loss") == pytest.approx(0.5 * np.sum((y_hat - y) ** 2))


@pytest.mark.parametrize("ending", [[], [nn.Softmax()]])
def test_delta_is_the_gradient_at_the_weighted_sum(ending):
    first, second = nn.Linear(2, 3, seed=0), nn.Linear(3, 4, seed=1)
    x = np.array([0.5, -1.0])
    h = np.tanh(first.weight.data @ x)
    scores = np.exp(second.weight.data @ h)
    outer = scores / scores.sum() - [0, 0, 1, 0]
    inner = (1 - h**2) * (outer @ second.weight.data)
    with no_grad():
        plot = viz.network(nn.Sequential(first, nn.Tanh(), second, *ending), x, 2, digits=8)
    assert [number(plot, f"delta 2 {j}") for j in range(4)] == pytest.approx(outer)
    assert [number(plot, f"delta 1 {j}") for j in range(3)] == pytest.approx(inner)


def test_another_loss():
    neuron = nn.Neuron(1, activation="sigmoid")
    nn.set_weights(neuron, [2, -1])
    plot = viz.network(neuron, 1, 1, loss="binary_cross_entropy", digits=8)
    assert number(plot, "delta 1 0") == pytest.approx(sigmoid(1) - 1)


def test_width_is_size_and_colour_is_sign():
    lines = only(viz.network(nn.MLP.from_weights([[[-3, 1, 2]]])), "weights 1")
    top_down = np.argsort([segment[0, 1] for segment in lines.get_segments()])
    assert [to_hex(c) for c in lines.get_colors()[top_down]] == [NEGATIVE, POSITIVE, POSITIVE]
    three, one, two = np.array(lines.get_linewidths())[top_down]
    assert three - two == pytest.approx(two - one)
    assert three > two


@pytest.mark.parametrize(("a", "b"), list(product((0, 1), repeat=2)))
def test_gates(a, b):
    plot = viz.network(nn.XOR, [a, b])
    places = "1 0", "1 1", "2 0"
    assert [text(plot, f"name {p}") for p in places] == ["OR", "NAND", "AND"]
    assert [text(plot, f"offset {p}") for p in places] == ["θ = 0.5", "θ = −1.5", "θ = 2"]
    assert [number(plot, f"value {p}") for p in places] == [a | b, 1 - (a & b), a ^ b]


def test_a_perceptron_answers_in_its_own_labels():
    perceptron = nn.Perceptron(2).fit(nn.datasets.gate("and")[0], [-1, -1, -1, 1])
    assert number(viz.network(perceptron, [0, 0]), "value 1 0") == -1


def test_a_wide_layer_keeps_its_ends_and_counts_the_rest():
    model = nn.Sequential(nn.Linear(784, 300, seed=0), nn.ReLU(), nn.Linear(300, 10, seed=0))
    x = np.linspace(0, 1, 784)
    plot = viz.network(model, x, 3)
    assert {"775 more", "291 more"} <= {each.get_text() for each in plot.axes[0].texts}
    assert number(plot, "value 0 783") == 1
    assert not drawn(plot, "value 0 400")
    assert number(plot, "value 2 9") == pytest.approx(model.predict(x)[9], rel=0.05, abs=0.01)


def test_text_shrinks_with_the_axes():
    shares = []
    for inches in 4, 8:
        plot = viz.Plot((inches, inches))
        ax = viz.network(nn.XOR, ax=plot.subplots())
        plot.draw_without_rendering()
        shares.append(only(plot, "name 1 1").get_fontsize() / ax.bbox.width)
    assert shares[0] == pytest.approx(shares[1])


def test_weights_that_are_not_finite_still_draw(tmp_path):
    model = nn.MLP(2, [2, 1], "tanh", seed=0)
    model.layers[0].neurons[0].w[0].data = np.nan
    model.layers[1].neurons[0].w[1].data = np.inf
    plot = viz.network(model, [1, 1], 0)
    plot.save(tmp_path / "nan.png")
    assert text(plot, "value 1 0") == "nan"


@pytest.mark.parametrize("make", OWN)
@pytest.mark.parametrize("loss", ["squared_error", "binary_cross_entropy"])
def test_own_code_is_drawn_as_the_network_that_it_is(make, loss):
    def words(plot):
        return {each.get_gid(): each.get_text() for each in plot.axes[0].texts if each.get_gid()}

    model = started(make)
    w = nn.get_weights(model)
    same = nn.MLP.from_weights(
        [w[:6].reshape(3, 2), [w[9:12]]], [w[6:9], w[12:]], activation="tanh"
    )
    assert words(viz.network(model)) == words(viz.network(same))
    own, built_in = (viz.network(m, [1, -0.5], 1, loss=loss, lr=0.1) for m in (model, same))
    assert words(own) == words(built_in)
    assert np.array_equal(nn.get_weights(model), w)
    assert not any(np.any(p.grad) for p in model.parameters())


class Skipping(nn.Module):
    def __init__(self):
        self.first, self.second = nn.Linear(2, 2, seed=0), nn.Linear(2, 1, seed=1)

    def forward(self, X):
        return self.second(np.tanh(self.first(X)) + X).sigmoid()


class Noisy(Skipping):
    def forward(self, X):
        return self.first(X) + np.random.default_rng().normal()


def test_a_forward_that_skips_a_layer_says_so():
    model = Skipping()
    plot = viz.network(model, [1, 2], 1, loss="binary_cross_entropy", digits=8)
    assert "does more" in text(plot, "footnote")
    assert number(plot, "delta 2 0") == pytest.approx(model.predict([[1, 2]]).item() - 1)


def test_a_data_frames_row_names_the_inputs():
    plot = viz.network(nn.Neuron(2), pd.DataFrame({"mass": [1], "age": [2]}).iloc[0])
    assert [text(plot, f"input {j}") for j in range(2)] == ["mass", "age"]


def test_the_target_class_is_never_left_out():
    plot = viz.network(nn.Linear(2, 30, seed=0), [1, 2], 15)
    assert text(plot, "target 15") == "y₁₆ = 1"


@pytest.mark.parametrize("sizes", [(2, 2, 2), (3, 4, 2), (2, 5, 1), (4, 3, 4)])
def test_no_two_labels_overlap(sizes):
    model = nn.MLP(sizes[0], list(sizes[1:]), "sigmoid", "sigmoid", seed=0)
    x, target = np.full(sizes[0], -0.3), np.zeros(sizes[2])
    plot = viz.network(model, x, target, lr=0.5, notation="textbook")
    plot.draw_without_rendering()
    boxes = [each.get_window_extent().padded(-1) for each in plot.axes[0].texts if each.get_gid()]
    assert not any(a.overlaps(b) for a, b in combinations(boxes, 2))


class Own(nn.Module):
    def forward(self, x):
        return x


SMALL = nn.MLP(2, [2, 3], seed=0)


@pytest.mark.parametrize(
    ("arguments", "options", "message"),
    [
        ((SMALL, [1, 2, 3]), {}, r"one sample of 2 .* \(3,\)"),
        ((SMALL, [1, 2], [1, 0]), {}, "3 number.*class from 0 to 2"),
        ((SMALL, [1, 2], 3), {}, "class from 0 to 2"),
        ((SMALL,), {"target": 1}, "needs its input"),
        ((SMALL, [1, 2]), {"lr": 0.1}, "need a sample and its target"),
        ((SMALL,), {"notation": "book"}, "lecture, textbook"),
        ((nn.MLP(2, [2, 2, 1]),), {"notation": "textbook"}, "one hidden layer.* has 2"),
        ((nn.MLP(2, [9, 1]), [1, 2], 1), {"lr": 0.1}, "no room"),
        ((nn.MLP(1, [1] * 25),), {}, "24 is the most"),
        ((nn.AND, [1, 1], 1), {}, "no gradient"),
        ((nn.Sequential(nn.Linear(2, 3), nn.Linear(4, 1)),), {}, "3 outputs.* takes 4"),
        ((Own(),), {}, "Give a sample"),
        ((Noisy(), [1, 2]), {}, "random numbers.*viz.draw"),
        ((Skipping(), [1, 2], 1), {"lr": 0.1}, "Leave lr out"),
        (("model",), {}, "Expected a model"),
    ],
)
def test_wrong_use(arguments, options, message):
    with pytest.raises((ValueError, TypeError), match=message):
        viz.network(*arguments, **options)
