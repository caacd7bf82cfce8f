"""`chalkgrad demo`: train a network on XOR, check its gradients, and draw all of it."""

import copy
import textwrap
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import nn
import viz
from autograd import Value, constant, gradcheck
from viz.demo_index import write_index

INPUTS = [[0.0, 0.0], [0.0, 1.0], [1.0, 0.0], [1.0, 1.0]]
TARGETS = [0.0, 1.0, 1.0, 0.0]
EPOCHS, LEARNING_RATE = 1000, 2.0
SEED = 0  # with only two hidden neurons, some starting weights lead to a local minimum


def train(model: nn.MLP) -> nn.History:
    """Standard backpropagation: one update after each sample."""
    return nn.fit(
        model,
        INPUTS,
        TARGETS,
        loss="squared_error",
        optimizer=nn.SGD(model.parameters(), lr=LEARNING_RATE),
        epochs=EPOCHS,
        batch_size=1,
        shuffle=False,
        snapshots=True,
    )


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


def truth_table(model: nn.MLP) -> str:
    lines = ["x₁  x₂  XOR  network"]
    for (x1, x2), y, output in zip(INPUTS, TARGETS, model.predict(INPUTS).ravel(), strict=True):
        verdict = "right" if (output > 0.5) == y else "wrong"
        lines.append(f"{x1:2.0f}  {x2:2.0f}  {y:3.0f}  {output:7.3f}  {verdict}")
    return "\n".join(lines)


def draw_backward_pass(error: Value, folder: Path) -> dict[Path, str]:
    """One backward pass in four forms. Returns each file with what it is."""
    steps = viz.backprop(error, names={}, lr=LEARNING_RATE)
    exercise = viz.worksheet(error, names={}, lr=LEARNING_RATE)
    return {
        viz.draw(error, names={}).save(folder / "graph.svg"): "the graph, with its gradients",
        steps.save(folder / "steps.html"): "the backward pass, step by step",
        steps.save(folder / "slides.pdf"): "the same steps, as slides",
        exercise.save(folder / "worksheet.pdf"): "the same, as an exercise with its key",
    }


def draw_learning(model: nn.MLP, history: nn.History, folder: Path) -> dict[Path, str]:
    """What the network learned, and how."""
    boundary = viz.boundary(model, INPUTS, TARGETS, hidden=True)
    replay = viz.replay(model, INPUTS, TARGETS, history, frames=80, title="Learning XOR")
    return {
        viz.network(model, INPUTS[2]).save(folder / "network.svg"): "the trained network",
        boundary.save(folder / "boundary.svg"): "its decision boundary",
        replay.save(folder / "replay.html"): "the training run, to scrub through",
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
    history = train(model)
    table = truth_table(model)
    print(textwrap.indent(table, "  "))

    report = gradcheck(lambda: nn.squared_error(model(INPUTS), TARGETS), params=model)
    print(f"\n{report.summary}\n", flush=True)

    error = error_on_one_sample(untrained, row=3)
    error.backward()
    # Graphviz works in child processes, so the plots can be drawn while we wait for it.
    with ThreadPoolExecutor(1) as beside:
        learning = beside.submit(draw_learning, model, history, folder)
        files = draw_backward_pass(error, folder)
        index = write_index(folder, error, LEARNING_RATE, table, report.summary)
        files |= learning.result()
    print(f"The pictures are in {folder}:")
    for file, about in files.items():
        print(f"  {file.name:15}{about}")
    print(f"\nOpen this page in a browser to see them all:\n  {index.as_uri()}")
