"""How long plots take: python benchmarks/plots.py

"Call" builds the figure, and "Saved" also writes it as a PNG; each is the best of three. "First" is
the first saved plot of a fresh process, which also imports matplotlib. The target is a boundary of
a scalar MLP, on 300 × 300 points, in under 1 s.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import nn
import viz

MOONS = nn.datasets.moons(200, seed=0)
MLP = nn.MLP(2, [16, 16, 1], seed=0)
SMALL = nn.MLP(2, [3, 2], "sigmoid", "sigmoid", seed=0)
WIDE = nn.Sequential(nn.Linear(784, 256, seed=0), nn.ReLU(), nn.Linear(256, 10, seed=0))


class OneAtATime(nn.Module):
    def __init__(self):
        self.neuron = nn.Neuron(2, activation="sigmoid", seed=0)

    def forward(self, x):
        return self.neuron([x[0] ** 2, x[1] ** 2])


CASES = {
    "`boundary`, MLP 2-16-16-1, 300 × 300": lambda: viz.boundary(MLP, *MOONS),
    "`boundary`, the same, 1,000 × 1,000": lambda: viz.boundary(MLP, *MOONS, resolution=1000),
    "`boundary`, 100,000 samples": lambda: viz.boundary(MLP, *nn.datasets.moons(100_000)),
    "`boundary`, a module that takes one sample": lambda: viz.boundary(OneAtATime(), *MOONS),
    "`network`, 2-3-2, with δ": lambda: viz.network(SMALL, [1, 0], [1, 0], notation="textbook"),
    "`network`, 784-256-10, with δ": lambda: viz.network(WIDE, np.ones(784), 3),
    "`curves`, 100 epochs": lambda: viz.curves(1 / np.arange(1, 101)),
    "`curves`, 100,000 epochs": lambda: viz.curves(1 / np.arange(1, 100_001)),
    "`activations`, all eight": lambda: viz.activations(),
    "`landscape`, MLP 2-16-16-1, one weight": lambda: viz.landscape(MLP, *MOONS, weights=0),
    "`landscape`, the same, two weights": lambda: viz.landscape(MLP, *MOONS),
}


def measure(name):
    called, saved = [], []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(4):
            start = time.perf_counter()
            plot = CASES[name]()
            called.append(time.perf_counter() - start)
            plot.save(Path(folder, "plot.png"))
            saved.append(time.perf_counter() - start)
    print(f"| {name} | {min(called[1:]):.2f} s | {min(saved[1:]):.2f} s | {saved[0]:.2f} s |")


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(sys.argv[1])
    else:
        print("| Plot | Call | Saved | First |\n|---|---|---|---|", flush=True)
        for case in CASES:
            subprocess.run([sys.executable, __file__, case], check=True)
