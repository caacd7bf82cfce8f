"""`chalkgrad demo`: train a network on XOR, check its gradients, and draw one backward pass."""

import copy
from pathlib import Path

import nn
import viz
from autograd import Value, constant, gradcheck

INPUTS = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]
TARGETS = [0.0, 1.0, 1.0, 0.0]
EPOCHS, LEARNING_RATE = 1000, 2.0
SEED = 0  # with only two hidden neurons, some starting weights lead to a local minimum


def train(model: nn.MLP) -> None:
    """Standard backpropagation: one update after each sample."""
    optimizer = nn.SGD(model.parameters(), lr=LEARNING_RATE)
    for _ in range(EPOCHS):
        for x, y in zip(INPUTS, TARGETS, strict=True):
            optimizer.zero_grad()
            nn.squared_error(model(x), y).backward()
            optimizer.step()


def error_on_one_sample(model: nn.MLP, row: int) -> Value:
    """E = ½ (ŷ − y)², with its parts named as on a blackboard."""
    x = [constant(number, name) for number, name in zip(INPUTS[row], ("x₁", "x₂"), strict=True)]
    hidden = model.layers[0](x)
    for neuron, name in zip(hidden, ("h₁", "h₂"), strict=True):
        neuron.label = name
    output = model.layers[1](hidden)
    output.label = "ŷ"
    error: Value = 0.5 * (output - constant(TARGETS[row], "y")) ** 2
    error.label = "E"
    return error


def print_truth_table(model: nn.MLP) -> None:
    print("  x₁  x₂  XOR  network")
    for (x1, x2), y, output in zip(INPUTS, TARGETS, model.predict(INPUTS).ravel(), strict=True):
        right = (output > 0.5) == y
        print(f"  {x1:2.0f}  {x2:2.0f}  {y:3.0f}  {output:7.3f}  {'right' if right else 'wrong'}")


def write_pictures(model: nn.MLP, folder: Path) -> dict[Path, str]:
    """One backward pass in three forms. Returns each file with what it is."""
    error = error_on_one_sample(model, row=3)
    error.backward()
    steps = viz.backprop(error, names={}, lr=LEARNING_RATE)
    return {
        viz.draw(error, names={}).save(folder / "graph.svg"): "the graph, with its gradients",
        steps.save(folder / "steps.html"): "step by step: open this in a browser",
        steps.save(folder / "slides.pdf"): "the same steps, as slides",
    }


def run(folder: Path) -> None:
    """Run the demo, and write its pictures into the folder."""
    folder = folder.expanduser().resolve()
    if folder.exists() and not folder.is_dir():
        raise NotADirectoryError(f"{folder} is a file. Give --out the name of a folder.")
    folder.mkdir(parents=True, exist_ok=True)

    model = nn.MLP(2, [2, 1], activation="sigmoid", output="sigmoid", seed=SEED)
    untrained = copy.deepcopy(model)  # a trained network's gradients are all nearly 0
    print(f"Training a 2-2-1 sigmoid network on XOR by backpropagation, for {EPOCHS} epochs.\n")
    train(model)
    print_truth_table(model)

    report = gradcheck(lambda: nn.squared_error(model(INPUTS), TARGETS), params=model)
    print(f"\n{report.summary}\n", flush=True)

    print("One backward pass of the network before training:")
    files = write_pictures(untrained, folder)
    width = max(len(str(file)) for file in files)
    for file, about in files.items():
        print(f"  {file!s:{width}}  {about}")
