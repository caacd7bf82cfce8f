"""`nn.save` and `nn.load`: round trips, resuming, and everything that can be wrong with a file."""

import json
import os
import pickle
import random
import subprocess
import sys

import numpy as np
import pytest
from safetensors import safe_open
from safetensors.numpy import load_file, save_file

import nn
from autograd import Tensor, Value, constant
from tests.ecosystem.saved_models import MODELS, ROWS, Own, example, step, stepped
from tests.nn.own_models import OWN, started


@pytest.fixture
def path(tmp_path):
    return tmp_path / "model.safetensors"


def bits(model):
    return nn.get_weights(model).tobytes()


def edit_header(path, change):
    with safe_open(path, "numpy") as file:
        header = json.loads(file.metadata()["chalkgrad"])
    arrays = load_file(path)
    change(header)
    path.unlink()
    save_file(arrays, path, {"chalkgrad": json.dumps(header)})


def refused(path, model, match, **options):
    before = bits(model)
    with pytest.raises(nn.ModelFileError, match=match) as error:
        nn.load(path, into=model, **options)
    assert path.name in str(error.value)
    assert bits(model) == before


@pytest.mark.parametrize("name", [name for name in MODELS if name != "own"])
def test_built_in_models_come_back_bit_for_bit(name, path):
    model = example(name)
    loaded = nn.load(nn.save(model, path))
    assert repr(loaded) == repr(model)
    assert bits(loaded) == bits(model)
    assert loaded.predict(ROWS).tobytes() == model.predict(ROWS).tobytes()
    for ours, theirs in zip(loaded.parameters(), model.parameters(), strict=True):
        assert (ours.label, ours.requires_grad) == (theirs.label, theirs.requires_grad)
    assert nn.save(loaded, path.with_name("again")).read_bytes() == path.read_bytes()


@pytest.mark.parametrize("make", [lambda: nn.Neuron(4), lambda: nn.Linear(4, 1)])
def test_odd_numbers_keep_their_bits(make, path):
    model = make()
    nn.set_weights(model, [np.nan, -np.inf, -0.0, 5e-324, 1 / 3])
    assert bits(nn.load(nn.save(model, path))) == bits(model)


def test_a_transposed_array_is_saved_by_its_entries(path):
    model = nn.Linear(2, 3)
    model.weight = Tensor(np.arange(6.0).reshape(2, 3).T)
    assert nn.load(nn.save(model, path)).weight.data.tolist() == [[0, 3], [1, 4], [2, 5]]


def test_loading_draws_no_random_numbers(path):
    nn.save(example("sequential"), path)
    state = random.getstate()
    nn.load(path)
    assert random.getstate() == state


@pytest.mark.parametrize("make", [*OWN[:-1], Own])
def test_a_users_module_loads_into_one_like_it(make, path):
    model, blank = example("own") if make is Own else started(make), make()
    nn.save(model, path)
    assert nn.load(path, into=blank) is blank
    assert bits(blank) == bits(model)
    with pytest.raises(nn.ModelFileError, match=rf"{make.__name__}.*into=model"):
        nn.load(path)


def test_own_functions_and_subclasses_are_never_replaced_by_built_in_ones(path):
    class Doubled(nn.Linear):
        def forward(self, x):
            return 2 * super().forward(x)

    extended = nn.MLP(2, [1])
    extended.temperature = Value(2)
    for model in (
        nn.MLP(2, [2, 1], activation=np.sin),
        nn.Sequential(nn.Linear(2, 2), lambda h: h**2),
        Doubled(2, 2),
        extended,
    ):
        with pytest.raises(nn.ModelFileError, match="into=model"):
            nn.load(nn.save(model, path))
        assert nn.load(path, into=model) is model


def test_constants_are_saved_and_leftover_results_do_no_harm(path):
    class Remembers(nn.Module):
        def __init__(self, mean):
            self.mean, self.layer = constant(np.full(2, mean)), nn.Linear(2, 1)
            self.layer.weight.requires_grad = False
            self.owner = [self]

        def forward(self, X):
            self.last = self.layer(X - self.mean)
            return self.last

    model = Remembers(3.0)
    expected = model.predict(ROWS)
    loaded = nn.load(nn.save(model, path), into=Remembers(0.0))
    assert np.array_equal(loaded.predict(ROWS), expected)


def test_shared_weights_stay_shared(path):
    def tied():
        layer = nn.Linear(2, 2)
        return nn.Sequential(layer, nn.Tanh(), layer)

    model = tied()
    assert bits(nn.load(nn.save(model, path), into=tied())) == bits(model)
    with pytest.raises(nn.ModelFileError, match="two places"):
        nn.load(path)
    nn.save(nn.Sequential(nn.Linear(2, 2), nn.Tanh(), nn.Linear(2, 2)), path)
    refused(path, tied(), "shares weights between '0.weight' and '2.weight'")


def test_a_block_of_activations_may_be_used_twice(path):
    squash = nn.Sequential(nn.Tanh(), nn.ReLU())
    model = nn.Sequential(nn.Linear(2, 2), squash, nn.Linear(2, 2), squash)
    assert np.array_equal(nn.load(nn.save(model, path)).predict(ROWS), model.predict(ROWS))


def test_a_perceptron_fills_another_with_its_labels_and_record(path):
    model = example("perceptron")
    loaded = nn.load(nn.save(model, path), into=nn.Perceptron(2))
    assert loaded.predict(ROWS[:4]).tolist() == [1, 1, 1, -1]
    assert repr((loaded.start, loaded.updates)) == repr((model.start, model.updates))


@pytest.mark.parametrize("name", ["mlp", "float32", "own"])
@pytest.mark.parametrize("kind", [nn.Adam, lambda p: nn.SGD(p, 0.05, momentum=0.9), nn.SGD])
def test_training_resumes_exactly(name, kind, path):
    X, y = nn.datasets.moons(50, seed=0)
    options = {"loss": "cross_entropy", "batch_size": 8, "seed": 1, "epochs": 3}
    model = example(name)
    optimizer = kind(model.parameters())
    nn.fit(model, X, y, optimizer=optimizer, **options)
    nn.save(model, path, optimizer=optimizer)
    nn.fit(model, X, y, optimizer=optimizer, **options)

    loaded = nn.load(path, into=MODELS[name]())
    nn.fit(loaded, X, y, optimizer=nn.load_optimizer(path, loaded), **options)
    assert bits(loaded) == bits(model)


def test_an_optimiser_may_list_its_parameters_in_another_order(path):
    model, optimizer = stepped("sgd")
    nn.save(model, path, optimizer=optimizer)
    blank = MODELS["mlp"]()
    other = nn.SGD(blank.parameters()[5:])
    nn.load(path, into=blank, optimizer=other)
    step(model, optimizer)
    step(blank, other)
    assert bits(blank) == bits(model)


def test_a_users_optimiser_resumes(path):
    class Adagrad(nn.Optimizer):
        slots = 1

        def rule(self, g, memory, lr):
            total = memory[0] + g * g
            return -lr * g / np.sqrt(total + 1e-9), (total,)

    model, blank = example("mlp"), MODELS["mlp"]()
    optimizer, other = Adagrad(model.parameters(), 0.3), Adagrad(blank.parameters(), 1.0)
    step(model, optimizer)
    nn.load(nn.save(model, path, optimizer=optimizer), into=blank, optimizer=other)
    step(model, optimizer)
    step(blank, other)
    assert bits(blank) == bits(model)
    with pytest.raises(nn.ModelFileError, match="Adagrad"):
        nn.load_optimizer(path, blank)


def test_the_wrong_optimiser_changes_nothing(path):
    model, optimizer = stepped("sgd")
    blank = MODELS["mlp"]()
    other = nn.SGD(blank.parameters(), lr=7)
    refused(nn.save(model, path), blank, "no optimiser", optimizer=other)
    nn.save(model, path, optimizer=optimizer)
    refused(path, blank, "is SGD, but .* is Adam", optimizer=nn.Adam(blank.parameters()))
    refused(path, blank, "trains 12 weights.*17", optimizer=other)
    assert (other.lr, other.steps) == (7, 0)
    with pytest.raises(ValueError, match="not this model's"):
        nn.save(model, path, optimizer=other)
    with pytest.raises(TypeError, match="load_optimizer"):
        nn.load(path, optimizer=other)


def net(*widths, squash=nn.Tanh, dtype=np.float64):
    first, second = nn.Linear(*widths[:2], dtype=dtype), nn.Linear(*widths[1:], dtype=dtype)
    return nn.Sequential(first, squash(), second)


def test_a_mismatched_file_changes_no_model(path):
    nn.save(net(2, 3, 1), path)
    refused(path, net(2, 3, 2), r"'2.weight' has shape \(1, 3\).*\(2, 3\)")
    refused(path, net(2, 3, 1, squash=nn.ReLU), r"at '1' it has Tanh\(\), but the model has ReLU")
    refused(path, net(2, 3, 1, dtype=np.float32), "would round")
    refused(path, net(2, 3, 1)[:2], "length=3")
    refused(path, Own(), "lacks the model's .* no place for its '0.bias'")


def test_a_file_cut_anywhere_is_refused(path):
    whole, blank = nn.save(net(2, 3, 1), path).read_bytes(), net(2, 3, 1)
    for length in range(len(whole)):
        path.write_bytes(whole[:length])
        refused(path, blank, "truncated" if length else "empty")


def test_foreign_and_newer_files_are_refused(path):
    blank = net(2, 3, 1)
    edit_header(nn.save(net(2, 3, 1), path), lambda header: header.update(version=2))
    refused(path, blank, "version 2.*Upgrade")
    path.write_bytes(pickle.dumps({"weights": [1.0]}))
    refused(path, blank, "pickle")
    path.write_text("x,y\n1,2\n3,4\n")
    refused(path, blank, "not a safetensors file")
    save_file({"ids": np.arange(3)}, path)
    refused(path, blank, "I64")
    save_file({"embedding": np.ones(3)}, path)
    with pytest.raises(nn.ModelFileError, match="no architecture"):
        nn.load(path)
    with pytest.raises(FileNotFoundError):
        nn.load(path.with_name("missing"))


def test_a_damaged_header_gives_only_a_model_file_error(path):
    model, optimizer = stepped("adam")
    whole, rng = nn.save(model, path, optimizer=optimizer).read_bytes(), random.Random(0)
    refusals = 0
    for _ in range(300):
        damaged = bytearray(whole)
        damaged[rng.randrange(8 + int.from_bytes(whole[:8], "little"))] = rng.choice(b'019ax"[}.')
        path.write_bytes(damaged)
        try:
            nn.load_optimizer(path, nn.load(path))
        except nn.ModelFileError:
            refusals += 1
    assert refusals > 250


def test_a_failed_save_leaves_the_old_file_and_nothing_else(path, monkeypatch):
    def full(descriptor):
        raise OSError("No space left on device")

    old = nn.save(net(2, 3, 1), path).read_bytes()
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(OSError, match="No space"):
        nn.save(net(2, 3, 1), path)
    assert path.read_bytes() == old
    assert list(path.parent.iterdir()) == [path]


@pytest.mark.skipif(sys.platform == "win32", reason="uses a limit on the size of files")
def test_a_save_that_is_killed_midway_leaves_the_old_file(path):
    old = nn.save(net(2, 3, 1), path).read_bytes()
    script = (
        "import nn, resource, safetensors.numpy, signal, sys\n"
        "signal.signal(signal.SIGXFSZ, signal.SIG_DFL)\n"  # dies at the 5,000th byte
        "resource.setrlimit(resource.RLIMIT_CORE, (0, 0))\n"
        "resource.setrlimit(resource.RLIMIT_FSIZE, (5000, 5000))\n"
        "nn.save(nn.Linear(100, 100), sys.argv[1])"
    )
    assert subprocess.run([sys.executable, "-B", "-c", script, path]).returncode < 0
    assert [draft.stat().st_size for draft in path.parent.glob(".*.tmp")] == [5000]
    assert path.read_bytes() == old


@pytest.mark.skipif(sys.platform == "win32", reason="has no such permissions")
def test_saving_keeps_links_and_permissions(path):
    nn.save(net(2, 3, 1), path).chmod(0o600)
    link, model = path.with_name("latest"), net(2, 3, 1)
    link.symlink_to(path)
    nn.save(model, link)
    assert link.is_symlink() and path.stat().st_mode & 0o777 == 0o600
    assert bits(nn.load(path)) == bits(model)


def test_arguments_in_the_wrong_order(path):
    with pytest.raises(TypeError, match="model comes first"):
        nn.save(path, net(2, 3, 1))
    with pytest.raises(IsADirectoryError):
        nn.save(net(2, 3, 1), path.parent)
