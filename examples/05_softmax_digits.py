# %% [markdown]
# # 5. Softmax, on handwritten digits
#
# With several classes, give each an output aₖ. The softmax, pₖ = exp(aₖ) / Σ exp(aᵢ), turns those
# into probabilities, and the loss is −log p of the right class.
#
# The digits come with scikit-learn (`pip install scikit-learn`). They are E. Alpaydin's
# *Optical Recognition of Handwritten Digits*: 1,797 images of 8 × 8 pixels.

# %%
from pathlib import Path

import numpy as np
from sklearn.datasets import load_digits

import nn
import viz

OUT = Path("lecture-pictures/05")

small = nn.MLP(2, [3], output="softmax", seed=0)
plot = viz.network(small, [1.0, -0.5], target=2, title="At a softmax, δ is ŷ − y")
plot.save(OUT / "softmax.png")
plot

# %% [markdown]
# The error term could not be simpler: the probability given, less the probability deserved. Now the
# same with 64 inputs, a hidden layer and ten classes. We keep some images back, to test on.

# %%
images, labels = load_digits(return_X_y=True)
order = np.random.default_rng(0).permutation(len(images))
X, y = images[order] / 16, labels[order]
X_train, y_train, X_test, y_test = X[:1400], y[:1400], X[1400:], y[1400:]

model = nn.Sequential(nn.Linear(64, 32, seed=0), nn.Tanh(), nn.Linear(32, 10, seed=1), nn.Softmax())
history = nn.fit(
    model,
    X_train,
    y_train,
    loss="cross_entropy",
    lr=0.003,
    epochs=40,
    validation=0.15,
    track_accuracy=True,
    seed=0,
)
print(f"test accuracy {nn.evaluate(model, X_test, y_test, loss='cross_entropy').accuracy:.1%}")

plot = viz.Plot((11, 4.2))
left, right = plot.subplots(1, 2)
viz.curves(history, title="Loss", ax=left)
viz.curves(history, metric="accuracy", title="Accuracy", ax=right)
plot.save(OUT / "curves.png")
plot

# %% [markdown]
# The probabilities say more than the answer does. Here are three test images that the network finds
# easy, and the three that it finds hardest. The true class is blue.

# %%
p = model.predict(X_test)
by_ease = np.argsort(-p[np.arange(len(p)), y_test])

plot = viz.Plot((11, 3.8), layout="constrained")
panels = plot.subplots(2, 6, sharey="row")
for (above, below), k in zip(panels.T, [*by_ease[:3], *by_ease[-3:]], strict=True):
    above.imshow(X_test[k].reshape(8, 8), cmap="gray_r")
    above.set(title=f"{y_test[k]}, read as {p[k].argmax()}", xticks=[], yticks=[])
    below.bar(range(10), p[k], color=np.where(np.arange(10) == y_test[k], "#1b6fb8", "#d6425e"))
    below.set(xticks=range(10), ylim=(0, 1))
    below.spines[["top", "right"]].set_visible(False)
panels[1, 0].set_ylabel("probability")
plot.save(OUT / "digits.png")
plot

# %% [markdown]
# **Try it.** Drop the hidden layer, and show each row of the `Linear`'s weight as an 8 × 8 image.
