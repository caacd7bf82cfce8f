# %% [markdown]
# # 1. Derivatives and the chain rule
#
# A derivative says how much a result moves when an input is nudged. Backpropagation finds it for
# every input at once, by walking the computation backwards.

# %%
from pathlib import Path

import viz
from autograd import Value, explain

OUT = Path("lecture-pictures/01")


def f(a, b):
    e = a * b
    s = e + a
    return s**2


nudge = 1e-6
print("nudging a:", (f(2 + nudge, -3) - f(2, -3)) / nudge)
print("nudging b:", (f(2, -3 + nudge) - f(2, -3)) / nudge)

# %% [markdown]
# Nudging takes a run for each input, and is only approximate. A `Value` remembers how it was made,
# so one backward pass gives all the derivatives, exactly.

# %%
a, b = Value(2.0), Value(-3.0)
e = a * b
s = e + a
L = s**2
L.backward()
print("backward: ", a.grad, b.grad)

graph = viz.draw(L, derivatives=True)
graph.save(OUT / "graph.svg")
graph

# %% [markdown]
# Each edge has a local derivative, in green. The chain rule multiplies them along a path, and adds
# up the paths. Two paths lead from `a` to `L`: one straight to `s`, and one through `e`.

# %%
print(explain(L))

steps = viz.backprop(f, 2.0, -3.0)
steps.save(OUT / "steps.html")
steps

# %% [markdown]
# ## Why the order matters
#
# A node may pass its gradient on only when all of it has arrived. Here is the backward pass by
# hand, in the right order, and with `e` going before `s` has paid it.

# %%
edges = {  # for each node, its inputs and the local derivatives
    "L": [("s", 2 * s.data)],
    "s": [("e", 1), ("a", 1)],
    "e": [("a", b.data), ("b", a.data)],
}
for order in "Lse", "Les":
    gradient = {"L": 1, "s": 0, "e": 0, "a": 0, "b": 0}
    for node in order:
        for source, local in edges[node]:
            gradient[source] += gradient[node] * local
    print(f"{' → '.join(order)}:  ∂L/∂a = {gradient['a']:g},  ∂L/∂b = {gradient['b']:g}")

# %% [markdown]
# ## Why gradients are zeroed
#
# That `+=` is what adds up the paths, but it adds up passes too. Gradient descent that forgets to
# zero pushes with every gradient that it ever saw, and swings for ever.

# %%
paths = {}
for name, zeroing in ("zeroed", True), ("never zeroed", False):
    w = Value(-1.0)
    paths[name] = [w.data]
    for _ in range(30):
        if zeroing:
            w.zero_grad()
        ((w - 1) ** 2).backward()
        w.data -= 0.1 * w.grad
        paths[name].append(w.data)

plot = viz.landscape(lambda w: (w - 1) ** 2, paths=paths, title="Zero the gradient at each step")
plot.save(OUT / "zeroing.png")
plot

# %% [markdown]
# **Try it.** Fill in the worksheet before you look at its second page, which has the answers.

# %%
viz.worksheet(f, 1.0, 2.0).save(OUT / "worksheet.pdf")
