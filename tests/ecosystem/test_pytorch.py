"""A `Sequential`'s file is a PyTorch state_dict. Set $CHALKGRAD_PEERS to try it with PyTorch."""

import os
import subprocess

import numpy as np
import pytest
from safetensors.numpy import load_file, save_file

import nn

X = np.linspace(-1, 1, 10).reshape(5, 2)
SHAPES = {
    "0.weight": (3, 2),
    "0.bias": (3,),
    "2.0.weight": (4, 3),
    "2.0.bias": (4,),
    "3.weight": (1, 4),
    "3.bias": (1,),
}
IN_PYTORCH = """
import sys, torch
from safetensors.torch import load_file, save_file
from torch.nn import Linear, ReLU, Sequential, Tanh

def make():
    inner = Sequential(Linear(3, 4), ReLU())
    return Sequential(Linear(2, 3), Tanh(), inner, Linear(4, 1)).to(getattr(torch, sys.argv[1]))

X, ours, theirs = load_file("X")["X"], make(), make()
ours.load_state_dict(load_file("ours"), strict=True)
save_file(ours.state_dict(), "returned")
save_file(theirs.state_dict(), "theirs")
save_file({"ours": ours(X).detach(), "theirs": theirs(X).detach()}, "outputs")
"""


def make(dtype=np.float64, seed=0):
    inner = nn.Sequential(nn.Linear(3, 4, dtype=dtype), nn.ReLU())
    model = nn.Sequential(
        nn.Linear(2, 3, dtype=dtype), nn.Tanh(), inner, nn.Linear(4, 1, dtype=dtype)
    )
    nn.set_weights(model, np.random.default_rng(seed).normal(size=30))
    return model


def as_pytorch_would(state):
    h = np.tanh(X @ state["0.weight"].T + state["0.bias"])
    h = np.maximum(h @ state["2.0.weight"].T + state["2.0.bias"], 0)
    return h @ state["3.weight"].T + state["3.bias"]


def test_the_names_and_layouts_are_pytorchs(tmp_path):
    model = make()
    state = load_file(nn.save(model, tmp_path / "ours"))
    assert {name: array.shape for name, array in state.items()} == SHAPES
    np.testing.assert_allclose(model.predict(X), as_pytorch_would(state), atol=1e-12)


@pytest.mark.parametrize("dtype", [np.float16, np.float32, np.float64])
def test_a_state_dict_fills_a_model(dtype, tmp_path):
    rng = np.random.default_rng(0)
    state = {name: rng.normal(size=shape).astype(dtype) for name, shape in SHAPES.items()}
    save_file(state, tmp_path / "theirs", {"format": "pt"})
    model = nn.load(tmp_path / "theirs", into=make())
    np.testing.assert_allclose(model.predict(X), as_pytorch_would(state), atol=1e-12)


@pytest.mark.skipif("CHALKGRAD_PEERS" not in os.environ, reason="needs a Python that has PyTorch")
@pytest.mark.parametrize("dtype", ["float32", "float64"])
def test_there_and_back_with_pytorch(dtype, tmp_path):
    model = make(dtype)
    nn.save(model, tmp_path / "ours")
    save_file({"X": X.astype(dtype)}, tmp_path / "X")
    python = os.path.abspath(os.environ["CHALKGRAD_PEERS"])
    subprocess.run([python, "-c", IN_PYTORCH, dtype], cwd=tmp_path, check=True)

    outputs, tolerance = load_file(tmp_path / "outputs"), 100 * np.finfo(dtype).eps
    theirs = nn.load(tmp_path / "theirs", into=make(dtype))
    np.testing.assert_allclose(theirs.predict(X), outputs["theirs"], atol=tolerance)
    np.testing.assert_allclose(model.predict(X), outputs["ours"], atol=tolerance)
    returned = nn.load(tmp_path / "returned", into=make(dtype, seed=1))
    assert np.array_equal(nn.get_weights(returned), nn.get_weights(model))
