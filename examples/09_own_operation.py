# %% [markdown]
# # 9. Your own operation, and how to test it
#
# An operation is a function and a rule. The rule gets the gradient `g` that arrives at the result,
# and returns what to pass on to the input. A wrong rule raises no error: training only gets worse.
#
# We add the activation swish, x · σ(x). This file is also a test: `pytest 09_own_operation.py`.

# %%
from pathlib import Path

import numpy as np

import nn
import viz
from autograd import GradientError, gradcheck, primitive, sigmoid

OUT = Path("lecture-pictures/09")

first_try = primitive("swish", lambda x: x * sigmoid(x), lambda g, out, x: g * sigmoid(x))

# %% [markdown]
# `gradcheck` nudges each input, and compares the slope that it sees with what the rules say. It
# finds the guilty operation even inside a larger formula.

# %%
try:
    gradcheck(lambda w, x: (first_try(w * x) - 1) ** 2, 0.8, 2.0)
except GradientError as error:
    print(error)
    verdicts = viz.draw(error.report)
verdicts.save(OUT / "wrong-rule.svg")
verdicts

# %% [markdown]
# We forgot half of the product rule. The derivative is σ(x) + x σ(x)(1 − σ(x)), and x σ(x) is the
# result, `out`, which we have already.

# %%
swish = primitive(
    "swish",
    lambda x: x * sigmoid(x),
    lambda g, out, x: g * (sigmoid(x) + out * (1 - sigmoid(x))),
)
print(gradcheck(swish, 1.6))

plot = viz.activations(swish, limits=(-6, 4))
plot.save(OUT / "swish.png")
plot

# %% [markdown]
# ## Keep it tested
#
# A failed check is an `AssertionError`, so one call makes a test. Check several points: the wrong
# rule is right at x = 0.


# %%
def test_swish_on_numbers():
    for x in -20.0, -1.3, 0.0, 0.4, 20.0:
        gradcheck(swish, x)


def test_swish_on_an_array_to_second_order():
    gradcheck(swish, np.linspace(-3, 3, 12).reshape(3, 4), order=2)


def test_swish_in_a_network():
    model = nn.MLP(2, [3, 1], activation=swish, seed=0)
    X, y = nn.datasets.moons(8, seed=0)
    gradcheck(lambda: nn.mse(model(X), y), params=model.parameters())


# %% [markdown]
# One rule serves numbers, arrays, higher derivatives and training.

# %%
X, y = nn.datasets.spirals(200, turns=1, seed=0)
model = nn.MLP(2, [16, 16, 1], activation=swish, seed=0)
nn.fit(model, X, y, loss="binary_cross_entropy", lr=0.03, epochs=100, seed=0)

plot = viz.boundary(model, X, y, title="A network of swish neurons")
plot.save(OUT / "network.png")
plot

# %% [markdown]
# **Try it.** Add softsign, x / (1 + |x|). What does `gradcheck` say of it at 0, with `order=2`?
