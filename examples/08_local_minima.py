# %% [markdown]
# # 8. Local minima, and the ways out
#
# Gradient descent stops where the gradient is zero, which need not be the lowest place. We fit a
# wave to data. A wrong frequency can match a few crests, so the loss has many valleys.

# %%
from pathlib import Path

import numpy as np

import nn
import viz
from autograd import Value

OUT = Path("lecture-pictures/08")


class Wave(nn.Module):
    def __init__(self):
        self.frequency = Value(3.1)

    def forward(self, x):
        return np.sin(self.frequency * x)


X, y = nn.datasets.curve(20, noise=0.1, function=lambda x: np.sin(1.5 * x), seed=0)
common = {"snapshots": True, "seed": 0}
descent = {"optimizer": nn.SGD, "lr": 0.1, "batch_size": None, "epochs": 40, **common}

stuck = Wave()
runs = {"gradient descent": nn.fit(stuck, X, y, **descent)}

plot = viz.Plot((12, 4.4))
left, right = plot.subplots(1, 2)
viz.landscape(stuck, X, y, paths=runs, limits=(0, 5), title="Stuck", ax=left)
viz.boundary(stuck, X, y, title="What it learned", ax=right)
plot.save(OUT / "stuck.png")
plot

# %% [markdown]
# ## Four ways out
#
# - **Restarts** begin in several places, and keep the best result.
# - **Stochastic gradient descent** follows one sample at a time. That gradient is not zero at a
#   local minimum, so the weight is shaken until it finds a valley that suits every sample.
# - **Simulated annealing** takes a worse point with a probability that falls over time.
# - **A genetic algorithm** keeps a population, and breeds from the best.

# %%
runs["restarts"] = nn.restarts(Wave(), X, y, runs=8, spread=2, **descent)
runs["stochastic descent"] = nn.fit(Wave(), X, y, **{**descent, "batch_size": 1})
runs["annealing"] = nn.anneal(Wave(), X, y, steps=400, temperature=0.2, cooling=0.99, **common)
runs["genetic algorithm"] = nn.evolve(Wave(), X, y, generations=20, population=20, **common)
for name, run in runs.items():
    print(f"{name:20} loss {run.final_loss:.3f}")

plot = viz.landscape(stuck, X, y, paths=runs, limits=(0, 5), title="Ways out of a local minimum")
plot.save(OUT / "ways-out.png")
plot

# %% [markdown]
# ## Two weights
#
# Let the height of the wave be learned too. Gradient descent now finds an easy way to do less harm:
# it turns the wave down.


# %%
class ScaledWave(Wave):
    def __init__(self):
        super().__init__()
        self.amplitude = Value(1.5)

    def forward(self, x):
        return self.amplitude * super().forward(x)


both = {
    "gradient descent": nn.fit(ScaledWave(), X, y, **descent),
    "annealing": nn.anneal(
        ScaledWave(), X, y, steps=400, step_size=1, temperature=0.03, cooling=0.995, **common
    ),
    "genetic algorithm": nn.evolve(ScaledWave(), X, y, generations=20, **common),
}
plot = viz.landscape(
    ScaledWave(), X, y, paths=both, limits=[(0.3, 4.5), (-0.6, 2.2)], title="Over two weights"
)
plot.save(OUT / "two-weights.png")
plot

# %% [markdown]
# **Try it.** None of these is sure to succeed. Run each with twenty seeds, and count the escapes.
