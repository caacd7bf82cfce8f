# %% [markdown]
# # 10. From scalars to tensors to machine code
#
# We take one gradient in three ways. The mathematics stays the same. What changes is how much work
# Python does for each multiplication.

# %%
import timeit
from pathlib import Path

import numpy as np

import nn
import viz
from autograd import Tensor, Value, grad, graph_order, jit

OUT = Path("lecture-pictures/10")

X, y = nn.datasets.moons(100, seed=0)
rng = np.random.default_rng(0)
V, w = rng.normal(size=(2, 8)), rng.normal(size=8)

# %% [markdown]
# ## A node for each number
#
# Every product and every sum is an object, which is what lets us draw them.


# %%
def scalar_loss(V, w):
    total = 0
    for (x1, x2), target in zip(X.tolist(), y.tolist(), strict=True):
        output = sum((x1 * V[0][h] + x2 * V[1][h]).tanh() * w[h] for h in range(8))
        total += (output - target) ** 2
    return total / len(X)


def as_values(V, w):
    return [[Value(v) for v in row] for row in V], [Value(each) for each in w]


def by_scalars(V, w):
    V, w = as_values(V, w)
    scalar_loss(V, w).backward()
    return [[v.grad for v in row] for row in V]


print(f"{len(graph_order(scalar_loss(*as_values(V, w)))):,} nodes")

# %% [markdown]
# ## A node for each array
#
# The same loss, for all the samples at once. The graph no longer grows with the data, and the
# loops run inside NumPy.


# %%
def tensor_loss(V, w):
    return np.mean((np.tanh(X @ V) @ w - y) ** 2)


L = tensor_loss(Tensor(V, label="V"), Tensor(w, label="w"))
L.backward()
print(f"{len(graph_order(L))} nodes")

by_tensors = grad(tensor_loss)
graph = viz.draw(L, digits=3)
graph.save(OUT / "tensors.svg")
graph

# %% [markdown]
# ## No nodes at all
#
# Each call still builds that graph anew. `jit` records it once, backward pass included, and turns
# it into loops of machine code. `nn.fit` does this by itself when a run is long enough to gain.

# %%
by_machine_code = jit(grad(tensor_loss))
print(by_machine_code.program(V, w))

# %%
ways = {"scalars": by_scalars, "tensors": by_tensors, "machine code": by_machine_code}
microseconds = {}
for name, way in ways.items():
    assert np.allclose(way(V, w), by_tensors(V, w))
    best = min(timeit.repeat(lambda way=way: way(V, w), number=10, repeat=5))
    microseconds[name] = best / 10 * 1e6
    print(f"{name:13}{microseconds[name]:9,.1f} µs")

plot = viz.Plot((6.4, 2.4))
ax = plot.subplots()
bars = ax.barh(list(ways), list(microseconds.values()), color="#1b6fb8")
ax.bar_label(bars, fmt="{:,.0f} µs", padding=4)
ax.set(title="One gradient, on this computer", xticks=[])
ax.invert_yaxis()
ax.spines[["top", "right", "bottom"]].set_visible(False)
plot.save(OUT / "times.png")
plot

# %% [markdown]
# **Try it.** Use 10,000 samples. Which gap widens, which narrows, and why?
