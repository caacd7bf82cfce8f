"""Files that format version 1 wrote open for ever. Never change or remake fixtures/v1."""

import json
from pathlib import Path

import numpy as np
import pytest
from safetensors import safe_open

import nn
from tests.ecosystem.saved_models import MODELS, ROWS, Own, example, step, stepped

V1 = Path(__file__).parent / "fixtures" / "v1"
EXPECTED = json.loads((V1 / "expected.json").read_text())


@pytest.mark.parametrize("name", MODELS)
def test_a_version_1_model_opens_whole(name):
    path = V1 / f"{name}.safetensors"
    model = nn.load(path, into=Own()) if name == "own" else nn.load(path)
    assert type(model) is type(MODELS[name]())
    assert nn.get_weights(model).tolist() == EXPECTED[name]["weights"]
    np.testing.assert_allclose(model.predict(ROWS), EXPECTED[name]["outputs"], atol=1e-6)


def test_a_version_1_perceptron_has_its_record():
    unit = nn.load(V1 / "perceptron.safetensors")
    assert (unit.lr, unit.labels, unit.converged) == (0.25, (-1, 1), True)
    assert unit.mistakes == EXPECTED["perceptron"]["mistakes"]
    assert len(unit.updates) == sum(unit.mistakes)
    assert unit.updates[-1].weights.tolist() == unit.weights.tolist()


@pytest.mark.parametrize("kind", ["adam", "sgd"])
def test_a_version_1_optimiser_takes_the_same_next_step(kind):
    model = nn.load(V1 / f"{kind}.safetensors")
    step(model, nn.load_optimizer(V1 / f"{kind}.safetensors", model))
    np.testing.assert_allclose(nn.get_weights(model), EXPECTED[kind]["next"], rtol=1e-12)


def layout(path):
    with safe_open(path, "numpy") as file:
        arrays = {name: file.get_tensor(name) for name in list(file.keys())}
        header = json.loads(file.metadata()["chalkgrad"])
    return header, {name: (array.shape, array.dtype) for name, array in arrays.items()}


@pytest.mark.parametrize("name", [*MODELS, "adam", "sgd"])
def test_what_is_written_as_version_1_has_not_drifted(name, tmp_path):
    model, optimizer = (example(name), None) if name in MODELS else stepped(name)
    path = nn.save(model, tmp_path / "now", optimizer=optimizer)
    assert layout(path) == layout(V1 / f"{name}.safetensors")
