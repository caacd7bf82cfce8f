# %% [markdown]
# # 3. Gates, the perceptron and XOR
#
# A McCulloch-Pitts neuron fires when Σ wᵢxᵢ reaches its threshold θ. It can draw one straight line,
# and that is all that it can do.

# %%
from pathlib import Path

import nn
import viz

OUT = Path("lecture-pictures/03")

gates = {
    "AND": nn.MPNeuron([1, 1], threshold=2),
    "OR": nn.MPNeuron([1, 1], threshold=0.5),
    "NOT x₁": nn.MPNeuron([-0.6, 0], threshold=-0.5),
    "NAND": nn.MPNeuron([-1, -1], threshold=-1.5),
}
plot = viz.Plot((13, 4.2))
for ax, (name, gate) in zip(plot.subplots(1, 4), gates.items(), strict=True):
    viz.boundary(gate, title=name, ax=ax)
plot.save(OUT / "gates.png")
plot

# %% [markdown]
# ## Learning the line
#
# After each sample, wᵢ ← wᵢ + η (y − ŷ) xᵢ, and θ learns as the weight of a constant input −1.
# A right answer changes nothing. A wrong one turns the line towards the sample.

# %%
X, y = nn.datasets.gate("and", n=40, noise=0.1, seed=0)
perceptron = nn.Perceptron(2, lr=0.1, weights=[-0.5, 0.4]).fit(X, y)
print(perceptron)

film = viz.replay(perceptron, X, y)
film.save(OUT / "perceptron.html")
film

# %% [markdown]
# If a line can part the classes, the rule finds one. No line parts XOR, so there the mistakes never
# end.

# %%
runs = {
    name: nn.Perceptron(2).fit(*nn.datasets.gate(name), epochs=30, shuffle=True, seed=0)
    for name in ("AND", "XOR")
}
print({name: run.converged for name, run in runs.items()})

plot = viz.curves(runs, title="The rule never settles on XOR")
plot.save(OUT / "mistakes.png")
plot

# %% [markdown]
# ## One hidden layer is enough
#
# XOR is "at least one, and not both": AND(OR, NAND). Each hidden neuron draws a line, and the
# output neuron keeps the strip between them.

# %%
xor = nn.Circuit([gates["OR"], gates["NAND"]], gates["AND"])
plot = viz.Plot((12, 4.4))
left, right = plot.subplots(1, 2, width_ratios=[2.2, 1])
viz.network(xor, [1, 0], title="XOR(1, 0)", ax=left)
viz.boundary(xor, title="Two lines", ax=right)
plot.save(OUT / "xor.png")
plot

# %% [markdown]
# **Try it.** Build XNOR from three neurons. We chose these weights ourselves, since the rule needs
# a target for each neuron and a hidden one has none. The next lecture solves that.
