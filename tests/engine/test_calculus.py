"""grad, value_and_grad, jacobian and hessian."""

import math
from collections import namedtuple
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy import optimize

from autograd import Tensor, Value, grad, hessian, jacobian, no_grad, stack, value_and_grad

POINT = np.array([-1.2, 1.0, 0.4])


def rosenbrock(x):
    return np.sum(100 * (x[1:] - x[:-1] ** 2) ** 2 + (1 - x[:-1]) ** 2)


def test_derivatives_equal_scipys_closed_forms():
    value, gradient = value_and_grad(rosenbrock)(POINT)
    assert type(value) is float
    assert_allclose(value, optimize.rosen(POINT))
    assert_allclose(gradient, optimize.rosen_der(POINT), strict=True)
    assert_allclose(hessian(rosenbrock)(POINT), optimize.rosen_hess(POINT), strict=True)


@pytest.mark.parametrize(
    "options",
    [
        {"fun": rosenbrock, "jac": grad(rosenbrock), "method": "BFGS"},
        {"fun": value_and_grad(rosenbrock), "jac": True, "method": "L-BFGS-B"},
        {
            "fun": rosenbrock,
            "jac": grad(rosenbrock),
            "hess": hessian(rosenbrock),
            "method": "trust-exact",
        },
    ],
)
def test_scipy_minimize(options):
    assert_allclose(optimize.minimize(x0=POINT, **options).x, 1, atol=1e-4)


def test_scipy_least_squares():
    def residuals(p, t):
        return p[0] * np.exp(p[1] * t) - 2 * np.exp(-t)

    found = optimize.least_squares(residuals, [1, 0], jacobian(residuals), args=(np.arange(4),))
    assert_allclose(found.x, [2, -1], 1e-6)


def test_a_gradient_has_the_form_of_its_argument():
    Pair = namedtuple("Pair", "left right")
    given = {"w": [1, (np.float32([1, 2]), None)], "pair": Pair(3.0, np.array(4.0)), "unused": 5.0}
    found = grad(lambda p: p["w"][0] * p["w"][1][0].sum() + p["pair"].left * p["pair"].right)(given)
    assert (found["w"][0], found["w"][1][1], found["unused"]) == (3, None, 0)
    assert found["pair"] == Pair(4, 3)
    assert (type(found["pair"].left), type(found["pair"].right)) == (float, np.ndarray)
    assert_array_equal(found["w"][1][0], np.float32([1, 1]), strict=True)


def test_argnums_and_other_arguments():
    def f(x, y, *, name):
        return x * y * len(name)

    assert grad(f, 1)(2, 3, name="ab") == grad(f, np.int64(-1))(2, 3, name="ab") == 4
    assert grad(f, (1, 0))(2, 3, name="a") == (2, 3)
    for argnums in (2, (0, -2), ()):
        with pytest.raises(ValueError, match="argnums"):
            grad(f, argnums)(2, 3, name="a")


def test_no_grad_is_touched():
    w = Value(2)
    captured, x = w * w, Tensor([1.0])
    assert grad(lambda x: x * captured)(1.0) == 4
    grad(lambda x: (x * x * w).sum())(x)
    assert not any(node.has_grad for node in (w, captured, x))


def test_it_works_under_no_grad():
    with no_grad():
        assert grad(grad(lambda x: x**3))(2.0) == 12


@pytest.mark.parametrize("Node", [Value, Tensor])
def test_nodes_in_give_nodes_out(Node):
    x = Node(2)
    slope = grad(lambda y: y**3 * x)(x)  # the captured x is a constant to this derivative
    slope.backward()
    assert (slope.item(), x.grad) == (24, 36)


def test_a_node_in_any_argument_gives_nodes_out():
    w = Value(3)
    grad(lambda x, w: x * w[0] ** 2)(1.0, [w]).backward()
    grad(lambda w: w[0] ** 2)(np.array([w]))[0].backward()
    assert w.grad == 6 + 2


@pytest.mark.parametrize("three", [3.0, np.array(3.0)])
def test_an_inner_function_may_close_over_an_outer_variable(three):
    assert grad(lambda x: x * grad(lambda y: x * y)(1.0))(three) == 6
    assert grad(lambda x: x * grad(lambda y: x + y)(x))(three) == 1


def test_an_inner_transform_may_run_in_another_thread():
    with ThreadPoolExecutor(1) as pool:

        def f(x):
            unrelated = pool.submit(grad(np.square), 5.0).result()
            assert type(unrelated) is float
            return pool.submit(grad(lambda y: x * y * y), unrelated).result()

        assert grad(f)(3.0) == 20


@pytest.mark.parametrize("x", [0.5, np.array(0.5)])
def test_any_order(x):
    def f(x):
        return np.sin(2 * x)

    for order in range(1, 7):
        f = grad(f)
        assert f(x) == pytest.approx(2**order * math.sin(1 + order * math.pi / 2))


def test_jacobian_shapes():
    A = np.arange(6.0).reshape(2, 3)
    assert_array_equal(jacobian(lambda x: A @ x)(POINT), A)
    assert_array_equal(jacobian(np.transpose)(A), np.einsum("il,jk->ijkl", np.eye(3), np.eye(2)))
    assert_array_equal(jacobian(lambda x: stack([x * x, x]))(3.0), [6, 1])
    assert_array_equal(jacobian(lambda x: np.array([x * x, x]))(3.0), [6, 1])
    assert jacobian(lambda x: x[:0])(POINT).shape == (0, 3)
    assert jacobian(lambda x, y: {"p": x * y, "c": 1}, (0, 1))(2, 3) == {"p": (3, 2), "c": (0, 0)}
    assert hessian(lambda p: p[0] ** 2 * p[1])([1.0, 2.0]) == [[4, 2], [2, 0]]


def test_a_jacobian_can_be_differentiated():
    assert_allclose(grad(lambda x: np.trace(jacobian(np.sin)(x)))(POINT), -np.sin(POINT))


def test_a_constant_function_has_a_zero_gradient():
    assert_array_equal(grad(lambda x: 1.0)(POINT), np.zeros(3))


def test_the_result_must_be_one_number():
    with pytest.raises(ValueError, match=r"\(3,\).*jacobian"):
        grad(np.sin)(POINT)
    with pytest.raises(TypeError, match="NoneType"):
        grad(lambda x: None)(1.0)


def test_a_container_that_holds_itself_is_refused():
    loop = []
    loop.append(loop)
    with pytest.raises(ValueError, match="nested"):
        grad(lambda x: 0)(loop)
