# %% [markdown]
# # 7. Overfitting, and two cures
#
# A network that can fit anything can fit noise. It then gets better on the data that it has seen,
# and worse on all other data.

# %%
from pathlib import Path

import nn
import viz

OUT = Path("lecture-pictures/07")

X, y = nn.datasets.moons(80, noise=0.35, seed=2)
validation = nn.datasets.moons(200, noise=0.35, seed=11)
test = nn.datasets.moons(2000, noise=0.35, seed=12)


def train(**cure):
    model = nn.MLP(2, [32, 32, 1], activation="tanh", seed=0)
    options = {"epochs": 600, "batch_size": None, "validation": validation, "seed": 0}
    return model, nn.fit(model, X, y, loss="binary_cross_entropy", **options, **cure)


runs = {"No cure": train()}
plot = viz.curves(runs["No cure"][1], log=False, title="Overfitting")
plot.save(OUT / "overfitting.png")
plot

# %% [markdown]
# ## Early stopping
#
# Stop when the validation loss rises while the training loss still falls, and keep the best
# weights. The textbook stops at the first rise, `patience=1`. More rides out a bump.

# %%
runs["Early stopping"] = train(patience=120)
plot = viz.curves(runs["Early stopping"][1], title="Early stopping")
plot.save(OUT / "early-stopping.png")
plot

# %% [markdown]
# ## Regularisation
#
# Sharp bends need large weights. Add λ Σ w² to the loss, and a bend has to earn its keep.
#
# The validation data chose when to stop, so the fair judge is a third set, which nothing has seen.

# %%
runs["Regularisation"] = train(l2=0.002)

plot = viz.Plot((14, 4.2))
for ax, (name, (model, _)) in zip(plot.subplots(1, 3), runs.items(), strict=True):
    accuracy = nn.evaluate(model, *test, loss="binary_cross_entropy").accuracy
    print(f"{name:15} test accuracy {accuracy:.1%}")
    viz.boundary(model, X, y, title=f"{name}: {accuracy:.0%} on new data", ax=ax)
plot.save(OUT / "cures.png")
plot

# %% [markdown]
# **Try it.** Raise `l2` to 0.1, and meet underfitting. Then draw the 80 samples with other
# seeds: neither cure helps every time. Does a third one, 800 samples?
