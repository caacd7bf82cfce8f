"""A user's script, for `test_types.py` to give to mypy."""

from typing import Any, assert_type

import numpy as np
from numpy.typing import NDArray

import autograd as ag
from autograd import Tensor, Value

v, t = Value(1), Tensor([[1.0]])
array: NDArray[np.float64] = np.ones((1, 1))

assert_type((2 * v + v / 3 - v**2).tanh(), Value)
assert_type(v.grad, float)
assert_type(v * t, Tensor)
assert_type((t @ array + 1).sum(axis=0).T[0].relu(), Tensor)
assert_type(ag.exp(1.0), float)
assert_type(ag.abs(v), Value)
assert_type(ag.maximum(t, 0), Tensor)
assert_type(ag.leaky_relu(v), Value)
assert_type(ag.clip(t, 0, 1), Tensor)
assert_type(ag.sum(t, axis=0), Tensor)
assert_type(ag.reshape(array, -1), NDArray[Any])
assert_type(ag.stack([v, v]), Tensor)
assert_type(ag.concatenate([t, array]), Tensor)
assert_type(ag.dot(array, t), Tensor)
assert_type(ag.einsum("ij->i", t), Tensor)
assert_type(ag.softmax([v, v]), list[Value])
assert_type(ag.softmax(t), Tensor)
assert_type(ag.weighted_sum([v], [1.0], v), Value)
assert_type(ag.constant(1.0), Value)
assert_type(ag.grad(ag.grad(ag.sin))(1), float)
assert_type(ag.grad(np.sum)(array), NDArray[np.float64])
assert_type(ag.grad(lambda p: p["a"])({"a": 1.0}), dict[str, float])
assert_type(ag.value_and_grad(ag.sin)(1.0), tuple[float, float])
assert_type(ag.hessian(np.sum)(array), NDArray[Any])
