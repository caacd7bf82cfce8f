# %% [markdown]
# # 2. The neuron
#
# A neuron weighs its inputs, a = b + Σ wᵢxᵢ, and passes the sum through an activation, h = g(a).
# With a sigmoid, it is logistic regression.

# %%
from pathlib import Path

import nn
import viz

OUT = Path("lecture-pictures/02")

neuron = nn.Neuron(2, activation="sigmoid")
nn.set_weights(neuron, [1.5, -1.0, 0.5])  # w₁, w₂ and b

plot = viz.network(neuron, [2.0, 1.0], title="σ(0.5 + 1.5 · 2 − 1 · 1)")
plot.save(OUT / "neuron.png")
plot

# %% [markdown]
# ## Activations
#
# Learning follows the derivative. That of the step is 0 everywhere, which is why the sigmoid took
# its place. The sigmoid and tanh flatten far from 0. relu never does on the right, and is silent
# on the left, so many neurons give exactly 0.

# %%
plot = viz.activations("linear", "step", "sigmoid", "tanh", "relu", "softmax")
plot.save(OUT / "activations.png")
plot

# %% [markdown]
# ## What w and b do
#
# The neuron is undecided on the line a = 0. The vector w is normal to that line, and b shifts it.
# A longer w leaves the line where it is, and makes the neuron surer.

# %%
plot = viz.Plot((13, 4.4))
settings = {"A neuron": [1, 1, 0], "A lower bias": [1, 1, -1.5], "A longer w": [4, 4, 0]}
for ax, (title, weights) in zip(plot.subplots(1, 3), settings.items(), strict=True):
    nn.set_weights(neuron, weights)
    viz.boundary(neuron, title=title, ax=ax)
plot.save(OUT / "geometry.png")
plot

# %% [markdown]
# ## Logistic regression
#
# Read the output as p(y = 1 | x), and choose w and b to make the labels as likely as can be. That
# is the same as minimising the cross-entropy.

# %%
X, y = nn.datasets.blobs(120, noise=0.8, centers=[[-1, -0.5], [1, 0.5]], seed=0)
neuron = nn.Neuron(2, activation="sigmoid", seed=0)
history = nn.fit(neuron, X, y, loss="binary_cross_entropy", optimizer=nn.SGD, lr=0.5, seed=0)
print(f"accuracy {history.accuracy[-1]:.0%};  p(y = 1 | x = (1, 1)) = {neuron([1, 1]):.3f}")

plot = viz.boundary(neuron, X, y, title="Logistic regression")
plot.save(OUT / "logistic.png")
plot

# %% [markdown]
# **Try it.** Train the same neuron on `nn.datasets.circles()`. Why does no learning rate help?
