# %% [markdown]
# # 6. Universal approximation
#
# One hidden layer, if it is wide enough, can follow any continuous function on a closed and bounded
# interval. To see why, we build such a network by hand.

# %%
from pathlib import Path

import numpy as np

import nn
import viz

OUT = Path("lecture-pictures/06")


def target(x):
    return np.sin(2 * x) + 0.4 * x


X, y = nn.datasets.curve(60, noise=0, function=target, interval=(-3, 3))

# %% [markdown]
# A steep sigmoid is a stair. Its bias says where, and its outgoing weight says how high. So cut the
# interval into pieces, and give each a stair as high as the function climbs there.


# %%
def staircase(neurons, steepness):
    knots = np.linspace(-3, 3, neurons + 1)
    middles, climbs = (knots[:-1] + knots[1:]) / 2, np.diff(target(knots))
    return nn.MLP.from_weights(
        [np.full((neurons, 1), steepness), [climbs]],
        biases=[-steepness * middles, [target(-3)]],
        activation="sigmoid",
    )


plot = viz.Plot((13, 4))
for ax, neurons in zip(plot.subplots(1, 3, sharey=True), (4, 12, 48), strict=True):
    viz.boundary(staircase(neurons, 5 * neurons), X, y, title=f"{neurons} stairs", ax=ax)
plot.save(OUT / "by-hand.png")
plot

# %% [markdown]
# More stairs make the error as small as we like. That is the theorem, but it does not say how to
# find weights from data, nor how many neurons are needed. So we train, and try several widths.

# %%
plot = viz.Plot((13, 4))
for ax, neurons in zip(plot.subplots(1, 3, sharey=True), (1, 3, 8), strict=True):
    model = nn.MLP(1, [neurons, 1], activation="tanh", seed=0)
    history = nn.fit(model, X, y, lr=0.03, epochs=10_000, batch_size=None, seed=0)
    print(f"{neurons} hidden: mean squared error {history.final_loss:.5f}")
    viz.boundary(model, X, y, title=f"{neurons} hidden, trained", ax=ax)
plot.save(OUT / "trained.png")
plot

# %% [markdown]
# Training needs far fewer neurons than our staircase, as it uses their curved parts. But the
# promise ends where the data does.

# %%
plot = viz.boundary(model, X, y, limits=(-8, 8), title="Outside the data, nothing is promised")
plot.save(OUT / "outside.png")
plot

# %% [markdown]
# **Try it.** Use `activation="relu"`, and then `"linear"`. Why does width not help the second?
