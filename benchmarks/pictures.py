"""How long pictures take, from the call to the saved file: python benchmarks/pictures.py

"First" is the first picture of a fresh process, which also loads fonts and libraries. "Best" is the
best of three more.
"""

import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np

import nn
import viz
from autograd import Value


def thirty_nodes():
    """A leaf, five neurons in a row of five nodes each, and four nodes of loss."""
    h = Value(0.5)
    for k in range(5):
        h = (Value(0.3 * k - 1) * h + Value(0.1)).tanh()
    return (h - 1) ** 2


def network_loss(rows):
    model = nn.MLP(2, [16, 16, 1], seed=0)
    X = np.random.default_rng(0).normal(size=(rows, 2))
    return sum((model(x) - 1) ** 2 for x in X) / rows


def chain(length):
    y = Value(1.0)
    for _ in range(length):
        y = y.sin()
    return y


GRAPHS = {
    "30 nodes": thirty_nodes,
    "2-16-16-1, 100 rows": lambda: network_loss(100),
    "2-16-16-1, 1,000 rows": lambda: network_loss(1000),
    "chain of 2,000": lambda: chain(2000),
    "chain of 20,000": lambda: chain(20_000),
}
CASES = [
    ("30 nodes", "draw", ".svg"),
    ("30 nodes", "draw", ".png"),
    ("30 nodes", "backprop", ".html"),
    ("30 nodes", "backprop", ".pdf"),
    ("30 nodes", "backprop", ".gif"),
    ("30 nodes", "worksheet", ".pdf"),
    ("2-16-16-1, 100 rows", "draw", ".svg"),
    ("2-16-16-1, 100 rows", "backprop", ".html"),
    ("2-16-16-1, 1,000 rows", "draw", ".svg"),
    ("chain of 2,000", "draw", ".svg"),
    ("chain of 20,000", "draw", ".svg"),
]


def measure(graph, function, ending):
    L = GRAPHS[graph]()
    L.backward()
    seconds = []
    with tempfile.TemporaryDirectory() as folder:
        for _ in range(4):
            start = time.perf_counter()
            path = getattr(viz, function)(L).save(Path(folder, "picture" + ending))
            seconds.append(time.perf_counter() - start)
        size = path.stat().st_size
    times = f"{seconds[0]:.2f} s | {min(seconds[1:]):.2f} s"
    print(f"| {graph} | `{function}`, {ending} | {times} | {size / 1000:,.0f} kB |")


if __name__ == "__main__":
    if sys.argv[1:]:
        measure(*sys.argv[1:])
    else:
        print("| Graph | Picture | First | Best | Size |\n|---|---|---|---|---|", flush=True)
        for case in CASES:
            subprocess.run([sys.executable, __file__, *case], check=True)
