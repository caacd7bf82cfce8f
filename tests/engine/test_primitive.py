"""A user's own operations."""

import math

import numpy as np
import pytest
from numpy.testing import assert_array_equal

from autograd import OPERATIONS, Tensor, Value, grad, primitive

cube = primitive("cube", lambda x: x**3, lambda g, out, x: g * 3 * x**2)


def test_one_rule_serves_numbers_arrays_and_higher_orders():
    v, t = Value(2), Tensor(np.float32([1, 2]))
    (cube(v) + cube(t).sum()).backward()
    assert (cube(2), v.grad, grad(grad(grad(cube)))(2.0)) == (8, 12, 6)
    assert_array_equal(t.grad, np.float32([3, 12]), strict=True)
    assert "cube" not in OPERATIONS


def test_three_inputs_that_broadcast():
    fma = primitive(
        "fma",
        lambda x, y, z: x * y + z,
        lambda g, out, x, y, z: g * y,
        lambda g, out, x, y, z: g * x,
        lambda g, out, x, y, z: g,
    )
    x, z, t = Value(2), Value(1), Tensor([3, 4])
    fma(x, 5, z).backward()
    fma(x, t, z).sum().backward()
    assert (x.grad, z.grad, t.grad.tolist()) == (5 + 7, 1 + 2, [2, 2])


def test_an_operation_on_whole_arrays():
    inverse = primitive(
        "inverse", np.linalg.inv, lambda g, out, A: -out.T @ g @ out.T, elementwise=False
    )
    assert_array_equal(grad(lambda A: np.trace(inverse(A)))(np.diag([1, 2])), np.diag([-1, -0.25]))


@pytest.mark.parametrize("Node", [Value, Tensor])
def test_outside_its_domain_it_gives_nan(Node):
    root = primitive("root", lambda x: x**0.5, lambda g, out, x: g * 0.5 * x**-0.5)
    x = Node(-1)
    y = root(x)
    y.backward()
    assert math.isnan(y.item())
    assert math.isnan(x.grad)


def test_it_cannot_write_to_the_graph():
    def careless(x):
        x *= 2
        return x

    with pytest.raises(ValueError, match="read-only"):
        primitive("double", careless, lambda g, out, x: 2 * g)(Tensor([1]))


def test_a_rules_own_array_is_not_kept():
    slope, t = np.ones(2), Tensor([1, 2])
    primitive("total", np.sum, lambda g, out, x: slope, elementwise=False)(t).backward()
    t.grad *= 0
    assert_array_equal(slope, [1, 1])


def test_mistakes_name_the_operation():
    with pytest.raises(TypeError, match="name first"):
        primitive(np.sin, np.cos)
    with pytest.raises(TypeError, match="one rule for each input"):
        primitive("sine", np.sin)
    with pytest.raises(TypeError, match="sine returned None"):
        primitive("sine", np.sin, lambda g, out, x: None)(Value(1)).backward()
    with pytest.raises(ValueError, match=r"odd gave .* \(3,\) for an input of shape \(2,\)"):
        primitive("odd", np.sin, lambda g, out, x: np.ones(3))(Tensor([1, 2])).sum().backward()


@pytest.mark.parametrize("rule", [lambda g, x: g, lambda g, out, x, y: (g * y, g * x)])
def test_a_rule_with_the_wrong_arguments_is_refused_at_once(rule):
    with pytest.raises(TypeError, match="one rule for each input"):
        primitive("f", np.multiply, rule)
