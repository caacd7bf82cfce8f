"""Large graphs fold until they are legible, and every layout is free of overlaps."""

from itertools import combinations

import numpy as np
import pytest

import autograd
import nn
import viz
from autograd import Tensor, Value, explain
from tests.viz import graphs
from tests.viz.graphs import cells, texts
from viz.graph.drawing import Drawing
from viz.graph.folding import LEGIBLE
from viz.graph.scene import Scene
from viz.lesson.frames import Story


def titles(L, detail="auto"):
    return [card.title for card in Scene(explain(L), detail).cards if card.part.group]


def test_a_long_chain_keeps_its_ends_and_says_what_it_folded():
    picture = viz.draw(graphs.chain(2000))
    assert picture.notes == ["Folded 2,994 of 3,001 nodes into 1 chain."]
    assert {"x", "L", "1,996 operations", *picture.notes} <= set(texts(picture.svg))


def test_a_large_network_folds_into_layers():
    L = graphs.large_network(rows=5)
    picture = viz.draw(L)
    assert "3 layers" in picture.notes[0]
    assert {"layer 1", "272 parameters", "16 neurons, 5 times"} <= set(texts(picture.svg))
    assert len(titles(L, "neuron")) == 33


def test_detail_chooses_the_level():
    L, model = graphs.small_network()
    assert titles(L) == titles(L, "operation") == []
    assert titles(L, "neuron") == ["neuron 1", "neuron 2", "neuron 1"]
    assert titles(L, "layer") == ["layer 1", "layer 2"]
    assert "layer 1, neuron 2" in texts(viz.draw(L).svg)
    L.backward()
    shown = cells(viz.draw(L, detail="neuron", digits=12).svg, "gradient")["neuron 2"]
    expected = [p.grad for p in model.layers[0].neurons[1].parameters()]
    assert [float(x.replace("−", "-")) for x in shown[:3]] == pytest.approx(expected)


def test_neurons_stay_in_order():
    scene = Scene(explain(nn.MLP(3, [5, 4, 1], seed=0)([1, 2, 3])), "neuron")
    drawing = Drawing(Story(scene, derivatives=False).script, "LR", (900, 400))
    heights = [drawing.rect_of(card).y for card in scene.cards if card.part.group]
    assert heights[:5] == sorted(heights[:5]) and heights[5:9] == sorted(heights[5:9])


def test_batches_and_tensor_models_fold_into_layers():
    X = np.ones((7, 2))
    assert titles(nn.MLP(2, [16, 16, 1])(X).sum()) == ["layer 1", "layer 2", "layer 3"]
    model = nn.Sequential(nn.Linear(2, 4), nn.Tanh(), nn.Linear(4, 1))
    assert titles(model(X).sum(), "layer") == ["layer 1", "layer 2"]


def test_a_model_applied_twice_appears_twice():
    model = nn.MLP(2, [3, 2], seed=0)
    assert titles(sum(model(model([1.0, 2.0]))), "layer") == ["layer 1", "layer 2"] * 2


def by_hand():
    """A network with no groups to go by."""
    h = [1.0, 2.0]
    for width in (12, 12, 1):
        h = [sum((Value(0.1) * x for x in h), Value(0.0)).tanh() for _ in range(width)]
    return h[0]


def recurrence():
    w = y = Value(0.5)
    for _ in range(300):
        y = y + (y * w).sin()
    return y


def crowd():
    xs = [Value(0.01 * k) for k in range(200)]
    y = xs[0]
    for x in xs:
        y = (y * x).cos()
    return autograd.logsumexp([*xs, y])


def regularised():
    model = nn.MLP(2, [8, 3], output="softmax", seed=0)
    loss = sum(nn.cross_entropy(model([k, 1.0]), k % 3) for k in range(6))
    return loss + 0.01 * sum(p * p for p in model.parameters())


LARGE = {
    "by hand": by_hand,
    "recurrence": recurrence,
    "crowd": crowd,
    "regularised": regularised,
    "deep": lambda: nn.MLP(1, [2] * 40 + [1], activation="tanh", seed=0)([1.0]),
    "entries": lambda: sum(x * x for x in Tensor(np.arange(300.0))),
    "copies": lambda: autograd.stack([Value(1.0)] * 500).sum(),
    "random": lambda: graphs.random_graph(0, 500),
}


@pytest.mark.parametrize("name", LARGE)
def test_any_large_graph_becomes_legible(name):
    L = LARGE[name]()
    scene = Scene(explain(L), "auto")
    assert len(scene.cards) <= LEGIBLE.cards and len(scene.links) <= LEGIBLE.links
    assert sorted(id(x) for card in scene.cards for x in card.part.terms) == sorted(
        map(id, scene.explanation.terms)
    )
    assert len(viz.backprop(L, lr=0.1)) < 250
    check_layout(scene, "LR", derivatives=False)


def check_layout(scene, direction, derivatives):
    drawing = Drawing(Story(scene, derivatives).script, direction, (900, 400))
    layout = drawing._layout
    for a, b in combinations(layout.cards.values(), 2):
        assert (
            min(a.right, b.right) - max(a.x, b.x) < 0.1
            or min(a.bottom, b.bottom) - max(a.y, b.y) < 0.1
        )
    t = np.linspace(0, 1, 30)[:, None]
    blend = np.hstack([(1 - t) ** 3, 3 * t * (1 - t) ** 2, 3 * t**2 * (1 - t), t**3])
    for link, curve in layout.curves.items():
        x, y = np.vstack([blend @ curve[k : k + 4] for k in range(0, len(curve) - 1, 3)]).T
        for card, r in layout.cards.items():
            if card not in (link.source, link.target):
                assert not np.any((r.x < x) & (x < r.right) & (r.y < y) & (y < r.bottom))


@pytest.mark.parametrize("seed", range(12))
def test_no_card_overlaps_another_and_no_link_crosses_one(seed):
    scene = Scene(explain(graphs.random_graph(seed, 5 + 3 * seed), lr=0.1), "auto")
    check_layout(scene, "TB" if seed % 3 == 0 else "LR", derivatives=seed % 2 == 0)


@pytest.mark.parametrize("detail", ["operation", "neuron", "layer"])
@pytest.mark.parametrize("direction", ["LR", "TB"])
def test_networks_have_no_overlaps(detail, direction):
    L = nn.cross_entropy(nn.MLP(2, [3, 2], output="softmax", seed=1)([1.0, 2.0]), 1)
    check_layout(Scene(explain(L, lr=0.1), detail), direction, derivatives=direction == "TB")


@pytest.mark.parametrize("derivatives", [False, True])
def test_a_shared_operand_keeps_its_place_and_nothing_crosses(derivatives):
    a, b, c = Value(2.0), Value(-3.0), Value(10.0)
    e = a * b
    d = e + c
    scene = Scene(explain((d - a) ** 2 / 4, lr=0.1), "auto")
    drawing = Drawing(Story(scene, derivatives).script, "LR", (1200, 400))
    top = {card.title: drawing.rect_of(card).y for card in scene.cards}
    assert top["a"] < top["b"] and top["e"] < top["c"]
    curves = {(x.source.title, x.target.title): c for x, c in drawing._layout.curves.items()}
    assert curves["a", "e"][-1][1] < curves["b", "e"][-1][1]
    assert curves["a", "u₁"][-1][1] < curves["d", "u₁"][-1][1]  # it goes over the top


def test_a_labelled_link_leaves_a_tagged_leaf_without_a_kink():
    w, x = Value(2.0), autograd.constant(3.0)
    scene = Scene(explain((w * x).tanh(), lr=0.1), "auto")
    layout = Drawing(Story(scene, derivatives=True).script, "LR", (900, 400))._layout
    [link] = [link for link in scene.links if link.source.title == "w"]
    assert layout.labels[link][1] == pytest.approx(layout.curves[link][0][1])


def test_the_errors_of_a_few_rows_fold_together():
    model = nn.MLP(2, [3, 1], seed=0)
    L = sum((model([k, 1.0]) - k) ** 2 for k in range(3))
    assert "repeated step" in viz.draw(L).notes[0]


def test_a_tall_layer_has_wide_tables_on_a_slide():
    scene = Scene(explain(nn.MLP(2, [4, 1], activation="tanh", seed=0)([1.0, 2.0])), "neuron")
    script = Story(scene, derivatives=False).script
    on_slide, on_poster = (Drawing(script, "LR", (930, height)).at(0) for height in (350, 2000))
    assert on_slide.height < 0.8 * on_poster.height
