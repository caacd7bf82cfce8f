# %% [markdown]
# # 4. Backpropagation, in the textbook's notation
#
# A hidden neuron has no target, but it has a share of the blame. With a sigmoid f everywhere:
#
#     αₕ = Σᵢ vᵢₕ xᵢ      bₕ = f(αₕ − γₕ)
#     βⱼ = Σₕ wₕⱼ bₕ      ŷⱼ = f(βⱼ − θⱼ)      E = ½ Σⱼ (ŷⱼ − yⱼ)²

# %%
from pathlib import Path

import numpy as np

import nn
import viz

OUT = Path("lecture-pictures/04")

V, gamma = np.array([[0.8, 0.4], [-0.6, 0.9]]), np.array([0.4, -0.2])  # a row for each neuron
W, theta = np.array([[1.2, -0.7], [-0.5, 0.6]]), np.array([0.1, -0.4])
model = nn.MLP.from_weights(
    [V, W], thresholds=[gamma, theta], activation="sigmoid", output="sigmoid"
)
x, y, eta = np.array([1.0, 0.5]), np.array([1.0, 0.0]), 0.5

plot = viz.network(model, x, y, lr=eta, notation="textbook", title="One step of backpropagation")
plot.save(OUT / "network.png")
plot

# %% [markdown]
# The chain rule gives each neuron an error term, and each weight moves by η times the error term
# at its end times the value at its start:
#
#     gⱼ = ŷⱼ (1 − ŷⱼ)(yⱼ − ŷⱼ)        Δwₕⱼ = η gⱼ bₕ      Δθⱼ = −η gⱼ
#     eₕ = bₕ (1 − bₕ) Σⱼ wₕⱼ gⱼ       Δvᵢₕ = η eₕ xᵢ      Δγₕ = −η eₕ
#
# The engine knows none of these formulas. Let us see that it agrees with them.

# %%
b = 1 / (1 + np.exp(-(V @ x - gamma)))
y_hat = 1 / (1 + np.exp(-(W @ b - theta)))
g = y_hat * (1 - y_hat) * (y - y_hat)
e = b * (1 - b) * (W.T @ g)

E = nn.squared_error([model(x)], [y])
E.backward()
by_engine = [[-eta * v.grad for v in neuron.w] for neuron in model.layers[0].neurons]
print("g =", g, " e =", e)
print("Δv by the formula:", (eta * np.outer(e, x)).ravel())
print("Δv by the engine: ", np.ravel(by_engine))
assert np.allclose(by_engine, eta * np.outer(e, x))

# %% [markdown]
# ## Standard and accumulated backpropagation
#
# Standard BP updates after every sample. Accumulated BP averages over all of them, and updates once
# an epoch. Its curve is smooth, but for the same reading of the data it takes far fewer steps.

# %%
X, Y = nn.datasets.gate("xor", n=40, noise=0.15, seed=0)
runs, models = {}, {}
for name, batch_size in ("standard", 1), ("accumulated", None):
    models[name] = nn.MLP(2, [4, 1], activation="sigmoid", output="sigmoid", seed=0)
    options = {"optimizer": nn.SGD, "lr": 4, "epochs": 1000, "snapshots": True, "seed": 0}
    runs[name] = nn.fit(models[name], X, Y, loss="squared_error", batch_size=batch_size, **options)
    print(f"{name:12} E = {runs[name].final_loss:.5f}")

plot = viz.curves(runs, title="Standard and accumulated BP on XOR")
plot.save(OUT / "standard-and-accumulated.png")
plot

# %% [markdown]
# Watch the hidden neurons find their lines, which in the last lecture we had to choose.

# %%
film = viz.replay(models["accumulated"], X, Y, runs["accumulated"])
film.save(OUT / "xor.html")
film

# %% [markdown]
# **Try it.** Set all 17 weights to 0 before training on XOR. What do the hidden neurons learn?
