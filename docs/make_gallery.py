"""Regenerate the images of the gallery and the README: python docs/make_gallery.py

Most come from the lectures, which run in a temporary folder. Lecture 5 is not needed.
"""

import contextlib
import io
import runpy
import tempfile
from pathlib import Path

from PIL import Image

import nn
import viz
from autograd import Value, constant

IMAGES = Path(__file__).resolve().parent / "images"
EXAMPLES = IMAGES.parent.parent / "examples"
FROM_LECTURES = {
    "02": ["activations.png"],
    "03": ["gates.png"],
    "04": ["network.png"],
    "06": ["by-hand.png"],
    "07": ["early-stopping.png"],
    "08": ["ways-out.png", "two-weights.png"],
    "09": ["wrong-rule.svg"],
}


def neuron(w, x, b):
    z = w * x + b
    return z.tanh()


def draw_graphs():
    w, x, b = Value(0.5), constant(2.0), Value(-0.3)
    z = w * x + b
    L = z.tanh()
    L.backward()
    viz.draw(L, derivatives=True, digits=3).save(IMAGES / "graph.svg")
    viz.backprop(neuron, 0.5, constant(2.0), -0.3, digits=3).save(IMAGES / "backprop.gif")


def draw_learning():
    plot = viz.Plot((11.5, 5))
    left, right = plot.subplots(1, 2)
    X, y = nn.datasets.circles(seed=0)
    model = nn.MLP(2, [3, 1], "tanh", seed=0)
    history = nn.fit(model, X, y, loss="binary_cross_entropy", lr=0.03, snapshots=True, seed=0)
    viz.boundary(model, X, y, hidden=True, title="Three hidden neurons", ax=left)
    keep(viz.replay(model, X, y, history).save("replay.png"))

    X, y = nn.datasets.spirals(classes=3, turns=0.8, seed=0)
    model = nn.MLP(2, [24, 24, 3], "tanh", seed=0)
    nn.fit(model, X, y, loss="cross_entropy", l2=1e-4, seed=0)
    viz.boundary(model, X, y, title="Three classes", ax=right)
    keep(plot.save("boundary.png"))


def run_lectures():
    for number, names in FROM_LECTURES.items():
        (lecture,) = EXAMPLES.glob(f"{number}_*.py")
        with contextlib.redirect_stdout(io.StringIO()):
            folder = runpy.run_path(str(lecture))["OUT"]
        for name in names:
            keep(folder / name)


def keep(path):
    """Copy a picture to the gallery. A PNG is made smaller, and given a palette."""
    if path.suffix != ".png":
        (IMAGES / path.name).write_bytes(path.read_bytes())
        return
    image = Image.open(path).convert("RGB")
    image.thumbnail((1600, 900), Image.Resampling.LANCZOS)
    image = image.quantize(256, Image.Quantize.MAXCOVERAGE, kmeans=1, dither=Image.Dither.NONE)
    image.save(IMAGES / path.name, optimize=True)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch, contextlib.chdir(scratch):
        draw_graphs()
        draw_learning()
        run_lectures()
    print(f"{sum(path.stat().st_size for path in IMAGES.iterdir()) / 1000:,.0f} kB in {IMAGES}")
