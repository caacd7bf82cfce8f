"""How long replays take to make, and how large they are: python benchmarks/replay.py

Training is not timed. "Frames" is the call of `viz.replay`, and the files are timed after it.
"""

import tempfile
import time
from pathlib import Path

import numpy as np

import nn
import viz
from autograd import Tensor


class OneSample(nn.Module):
    def __init__(self):
        rng = np.random.default_rng(0)
        self.W, self.b = Tensor(rng.normal(size=(8, 2))), Tensor(np.zeros(8))
        self.v = Tensor(rng.normal(size=8))

    def forward(self, x):
        return self.v @ np.tanh(self.W @ x + self.b)


def tensors(*widths):
    layers = [nn.Linear(widths[k], widths[k + 1], seed=k) for k in range(len(widths) - 1)]
    return nn.Sequential([part for layer in layers for part in (layer, nn.Tanh())][:-1])


def cases():
    """Each one's name, model, data, loss and epochs."""
    data, binary = nn.datasets, "binary_cross_entropy"
    moons = data.moons(seed=0)
    yield "1-8-1", nn.MLP(1, [8, 1], "tanh", seed=0), data.curve(seed=0), "mse", 400
    yield "2-4-1, 20,000 epochs", tensors(2, 4, 1), data.gate("xor"), binary, 20_000
    yield "2-16-16-1 of Values", nn.MLP(2, [16, 16, 1], seed=0), moons, binary, 200
    yield "2-16-16-1, 50,000 rows", tensors(2, 16, 16, 1), data.moons(50_000, seed=0), binary, 5
    yield "2-256-256-1", tensors(2, 256, 256, 1), moons, binary, 200
    yield "12 hidden layers", tensors(2, *[16] * 12, 1), moons, binary, 200
    yield "10 classes", tensors(2, 32, 10), data.blobs(centers=10, seed=0), "cross_entropy", 200
    yield "own code, one sample a call", OneSample(), moons, binary, 50


def timed(function, *arguments):
    start = time.perf_counter()
    return function(*arguments), f"{time.perf_counter() - start:.2f} s"


if __name__ == "__main__":
    print("| Run | Frames | Page | GIF |\n|---|---|---|---|")
    with tempfile.TemporaryDirectory() as folder:
        for name, model, (X, y), loss, epochs in cases():
            history = nn.fit(model, X, y, loss=loss, epochs=epochs, snapshots=True, progress=False)
            replay, seconds = timed(viz.replay, model, X, y, history)
            cells = [name, f"{len(replay)} in {seconds}"]
            for ending in ".html", ".gif":
                path, seconds = timed(replay.save, Path(folder, "replay" + ending))
                cells.append(f"{seconds}, {path.stat().st_size / 1e6:.1f} MB")
            print(f"| {' | '.join(cells)} |", flush=True)
