"""`curves`, `activations` and `landscape`, against known numbers."""

import numpy as np
import pytest

import nn
import viz
from tests.nn import local_minimum as well
from tests.plots.reading import drawn, key, only, sigmoid, text

STOPPED = nn.History([4, 3, 2, 1], [5, 2, 3, 4], best_epoch=1, stopped_early=True)
X, y = nn.datasets.gate("xor")


def test_curves_count_epochs_from_one_and_mark_the_stop():
    plot = viz.curves(STOPPED)
    assert only(plot, "training").get_xydata().tolist() == [[1, 4], [2, 3], [3, 2], [4, 1]]
    assert only(plot, "validation").get_ydata().tolist() == [5, 2, 3, 4]
    assert only(plot, "best").get_xydata().tolist() == [[2, 2]]
    assert (only(plot, "patience").get_x(), only(plot, "patience").get_width()) == (2, 2)


def test_runs_are_compared_by_name():
    plot = viz.curves({"first": STOPPED, 0.1: [9, 8], "array": np.array([7.0])})
    assert key(plot) == ["first", "0.1", "array"]
    assert only(plot, "training 1").get_ydata().tolist() == [9, 8]
    assert key(viz.curves(STOPPED, STOPPED)) == key(viz.curves([[1], [2]])) == ["run 1", "run 2"]


@pytest.mark.parametrize(
    ("losses", "scale"), [([1, 0.001], "log"), ([1, 0.5], "linear"), ([1, 0.001, 0], "linear")]
)
def test_the_scale_suits_the_losses(losses, scale):
    assert viz.curves(losses).axes[0].get_yscale() == scale


def test_curves_of_searches_restarts_sweeps_and_perceptrons():
    model = nn.MLP(2, [2, 1], "tanh", seed=0)
    search = nn.anneal(model, X, y, steps=30, seed=0)
    assert only(viz.curves(search), "current").get_ydata().tolist() == search.current_loss
    restarts = nn.restarts(model, X, y, runs=3, epochs=5, seed=0)
    plot = viz.curves(restarts)
    assert only(plot, "kept").get_ydata().tolist() == restarts.loss
    assert len(drawn(plot, "other")) == 2
    found = nn.sweep(lambda: nn.MLP(2, [1]), X, y, {"l2": [0, 1]}, validation=(X, y), epochs=2)
    assert sorted(key(viz.curves(found))) == ["l2=0", "l2=1"]
    perceptron = nn.Perceptron(2).fit(X, [0, 0, 0, 1])
    assert only(viz.curves(perceptron), "training").get_ydata().tolist() == perceptron.mistakes


def test_accuracy_curves():
    run = nn.History([3, 2], [3, 1], [0.9], [0.5, 0.75], best_epoch=1)
    plot = viz.curves(run, metric="accuracy")
    assert only(plot, "validation").get_ydata().tolist() == [0.5, 0.75]
    assert not drawn(plot, "training")  # only its last value was measured


def share(a):
    return np.exp(a) / (np.exp(a) + 1 + np.e)


CLOSED_FORMS = {
    "linear": lambda a: (a, np.ones_like(a)),
    "step": lambda a: (a >= 0, 0 * a),
    "sigmoid": lambda a: (sigmoid(a), sigmoid(a) * (1 - sigmoid(a))),
    "tanh": lambda a: (np.tanh(a), np.cosh(a) ** -2),
    "relu": lambda a: (a * (a > 0), a > 0),
    "leaky_relu": lambda a: (np.maximum(0.01 * a, a), np.where(a > 0, 1, 0.01)),
    "softplus": lambda a: (np.log1p(np.exp(a)), sigmoid(a)),
    "softmax": lambda a: (share(a), share(a) * (1 - share(a))),
}


def test_every_activation_and_its_derivative():
    panels = viz.activations().axes
    assert [ax.get_title("left") for ax in panels] == list(CLOSED_FORMS)
    for ax, forms in zip(panels, CLOSED_FORMS.values(), strict=True):
        for k, gid in enumerate(["function", "derivative"]):
            a, values = only(ax, gid).get_data()
            assert np.allclose(values[~np.isnan(a)], forms(a[~np.isnan(a)])[k])
    assert only(panels[1], "function at 0").get_xydata().tolist() == [[0, 1]]
    assert only(panels[4], "derivative at 0").get_xydata().tolist() == [[0, 0]]
    assert np.isnan(only(panels[1], "function").get_xdata()).sum() == 1  # the jump is left open


def test_own_activations_share_one_axes():
    plot = viz.Plot()
    viz.activations([np.sin, nn.LeakyReLU(0.2)], np.log, limits=(-1, 2), ax=plot.subplots())
    assert key(plot) == ["sin", "LeakyReLU(0.2)", "log"]
    a, slope = drawn(plot, "derivative")[0].get_data()
    assert slope == pytest.approx(np.cos(a))


def test_a_landscape_of_one_weight_with_every_kind_of_path():
    runs = {
        name: method(well.DoubleWell(), well.X, well.y, seed=0, snapshots=True, **options)
        for name, (method, options) in well.METHODS.items()
    }
    plot = viz.landscape(
        well.DoubleWell(), well.X, well.y, loss="squared_error", paths=runs, limits=(-1.5, 1.5)
    )
    w, loss = only(plot, "loss").get_data()
    assert loss == pytest.approx(((w**2 - 1) ** 2 + 0.36 * (w - 1) ** 2) / 4)
    minima = {each.get_text(): each.xy[0] for each in drawn(plot, "minimum")}
    assert minima == pytest.approx({"local minimum": -0.765, "lowest in view": 1}, abs=0.01)
    for name, run in runs.items():
        kept = drawn(plot, name)[-1]
        assert kept.get_xdata().tolist() == [shot.weights[0] for shot in run.snapshots]
    assert len(drawn(plot, "10 restarts")) == 10
    assert len(only(plot, "population").get_offsets()) == 21 * 20


def test_a_landscape_of_two_chosen_weights():
    model = nn.MLP.from_weights([[[5, 1]]], [[2]])
    neuron, limits = model.layers[0].neurons[0], [(-2, 2), (1, 5)]
    targets = X @ [3, 1] - 1  # so the loss is 0 at b = −1 and w₁ = 3
    for weights in [neuron.b, neuron.w[0]], [-1, 0], [neuron.b.label, neuron.w[0].label]:
        plot = viz.landscape(model, X, targets, weights=weights, limits=limits, resolution=9)
        assert only(plot, "lowest").get_xydata().tolist() == [[-1, 3]]
        assert only(plot, "model").get_xydata().tolist() == [[2, 5]]
    assert plot.axes[0].get_xlabel() == neuron.b.label
    assert text(plot, "note").startswith("1 other")


def test_by_default_the_weights_that_moved_most():
    path = [[0, 0, 0], [1, 0.1, -2]]
    plot = viz.landscape(nn.Linear(2, 1), X, y, paths=path, resolution=5)
    assert only(plot, "path").get_xydata().tolist() == [[0, 0], [1, -2]]
    assert (plot.axes[0].get_xlabel(), plot.axes[0].get_ylabel()) == ("W[0, 0]", "b[0]")
    assert "projections" in text(plot, "note")


@pytest.mark.parametrize("options", [{}, {"validation": 0.3, "patience": 2}, {"l2": 0.1}])
@pytest.mark.parametrize("loss", ["mse", "squared_error", "binary_cross_entropy", "hinge"])
def test_a_landscape_is_of_the_loss_that_the_run_minimised(loss, options):
    model = nn.Linear(2, 1, seed=0)
    run = nn.fit(model, X, y, loss=loss, epochs=9, snapshots=True, seed=0, **options)
    l2 = options.get("l2", 0)
    found, told = (
        viz.landscape(model, X, y, paths=run, weights=0, resolution=5, l2=l2, **given)
        for given in ({}, {"loss": loss})
    )
    assert np.array_equal(only(found, "loss").get_ydata(), only(told, "loss").get_ydata())
    assert loss.replace("_", " ") in found.axes[0].get_ylabel()


def test_contours_lie_at_their_levels():
    bands = only(viz.landscape(lambda a, b: a**2 + 4 * b**2, resolution=80), "loss")
    a, b = bands.get_paths()[0].vertices.T
    assert np.max(a**2 + 4 * b**2) == pytest.approx(bands.levels[1], rel=0.02)


def test_flat_and_partly_undefined_landscapes(tmp_path):
    for function in lambda w: 1.0, lambda a, b: 0 * a, lambda w: w.log(), lambda a, b: a.log() + b:
        assert viz.landscape(function, resolution=9).save(tmp_path / "plot.png").stat().st_size


MODEL = nn.MLP(2, [1], seed=0)


@pytest.mark.parametrize(
    ("call", "message"),
    [
        (lambda: viz.curves(MODEL), "history = nn.fit"),
        (lambda: viz.curves([]), "nothing to draw"),
        (lambda: viz.curves(STOPPED, metric="accuracy"), "track_accuracy=True"),
        (lambda: viz.curves(STOPPED, metric="error"), "loss, accuracy"),
        (lambda: viz.curves(nn.Perceptron(2)), "not been trained"),
        (lambda: viz.curves([0, -1], log=True), "above 0"),
        (lambda: viz.activations("swish"), "Choose from linear"),
        (lambda: viz.landscape(MODEL), "needs data"),
        (lambda: viz.landscape(STOPPED), "paths=history"),
        (lambda: viz.landscape(MODEL, X, y, paths=STOPPED), "snapshots=True"),
        (lambda: viz.landscape(MODEL, X, y, paths=[[0, 1]]), "2 weight.* 3 here"),
        (lambda: viz.landscape(MODEL, X, y, weights=[0, 1, 2]), "one weight or two"),
        (lambda: viz.landscape(MODEL, X, y, weights=3), "from 0 to 2"),
        (lambda: viz.landscape(MODEL, X, y, resolution=9000), "the most"),
        (lambda: viz.landscape(lambda a, b, c: a), "takes 3"),
        (lambda: viz.landscape(lambda w: w, X, y), "loss itself"),
        (lambda: viz.landscape(np.log, limits=(-2, -1)), "nan or inf everywhere"),
    ],
)
def test_wrong_use(call, message):
    with pytest.raises((ValueError, TypeError), match=message):
        call()
