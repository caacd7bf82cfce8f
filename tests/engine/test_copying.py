"""Copying and pickling graphs."""

import copy
import pickle
import subprocess
import sys

import numpy as np
import pytest

from autograd import Tensor, Value, graph_order, primitive, weighted_sum

both_kinds = pytest.mark.parametrize("Node", [Value, Tensor])
both_ways = pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda x: pickle.loads(pickle.dumps(x))], ids=["copy", "pickle"]
)


@both_kinds
@both_ways
def test_a_copy_is_a_graph_of_its_own(Node, duplicate):
    x = Node(3, label="x")
    y_copy, x_copy = duplicate((x * x, x))
    assert not x_copy.has_grad
    y_copy.backward()
    assert (x_copy.grad, x_copy.label, x.has_grad) == (6, "x", False)
    assert duplicate(x_copy).grad == 6


@both_kinds
@both_ways
def test_plain_numbers_stay_plain(Node, duplicate):
    assert duplicate(Node(3) * 5).inputs[1] == 5
    assert duplicate(weighted_sum([Node(3)], [4], 5)).inputs[1:] == (4, 5)


@both_kinds
@both_ways
def test_a_deep_graph_with_every_node_listed_newest_first(Node, duplicate):
    nodes = [Node(1)]
    for _ in range(3000):
        nodes.append(nodes[-1] + nodes[0])
    copies = duplicate(nodes[::-1])
    copies[0].backward()
    assert copies[-1].grad == 3001
    assert len(graph_order(copies[0])) == 3001


@both_ways
def test_a_copy_keeps_logits_and_what_the_forward_pass_saw(duplicate):
    x = Tensor([0.0, 0.0])
    p = (x * x + x).sigmoid()[::-1]
    x.data[:] = 5
    p_copy, x_copy = duplicate((p, x))
    p_copy.sum().backward()
    assert (x_copy.data.tolist(), x_copy.grad.tolist()) == ([5, 5], [0.25, 0.25])
    assert p_copy.logits.squash == "sigmoid"


def test_a_shallow_copy_has_its_own_data_and_label():
    t = Tensor([1.0], label="t")
    t.data[0] = 2
    other = copy.copy(t)
    other.data[0], other.label = 3, "other"
    assert (t.item(), t.label) == (2, "t")


def test_a_graph_goes_on_in_another_process():
    cube = primitive("cube", lambda x: x**3, lambda g, out, x: g * 3 * x**2)
    a, t = Value(2), Tensor([1, 2])
    saved = pickle.dumps((np.sum(cube(a) * t[::-1]), a, t))
    script = (
        "import pickle, sys; y, a, t = pickle.load(sys.stdin.buffer); "
        "(y * a).backward(); print(a.grad, t.grad)"
    )
    printed = subprocess.check_output([sys.executable, "-c", script], input=saved)
    assert printed.decode().strip() == "96.0 [16. 16.]"
