"""The operators and methods that `Value` and `Tensor` share. Each applies one row of the table."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any, Generic, Self, TypeVar

from autograd import copying, numpy_dispatch, ops
from autograd.arrays import derived
from autograd.mode import TraceError, is_tracing
from autograd.node import Node
from autograd.operation import Op

Other = TypeVar("Other")  # what may stand on the other side of an operator


class Operators(Node, Generic[Other]):
    """A node that can be calculated with."""

    __slots__ = ()

    if TYPE_CHECKING:

        def _unary(self, op: Op) -> Self: ...

        def _binary(self, op: Op, left: object, right: object) -> Self: ...

    def __add__(self, other: Other) -> Self:
        return self._binary(ops.add, self, other)

    def __radd__(self, other: Other) -> Self:
        return self._binary(ops.add, other, self)

    def __sub__(self, other: Other) -> Self:
        return self._binary(ops.subtract, self, other)

    def __rsub__(self, other: Other) -> Self:
        return self._binary(ops.subtract, other, self)

    def __mul__(self, other: Other) -> Self:
        return self._binary(ops.multiply, self, other)

    def __rmul__(self, other: Other) -> Self:
        return self._binary(ops.multiply, other, self)

    def __truediv__(self, other: Other) -> Self:
        return self._binary(ops.divide, self, other)

    def __rtruediv__(self, other: Other) -> Self:
        return self._binary(ops.divide, other, self)

    def __pow__(self, other: Other) -> Self:
        return self._binary(ops.power, self, other)

    def __rpow__(self, other: Other) -> Self:
        return self._binary(ops.power, other, self)

    def __mod__(self, other: Other) -> Self:
        return self._binary(ops.remainder, self, other)

    def __rmod__(self, other: Other) -> Self:
        return self._binary(ops.remainder, other, self)

    def __neg__(self) -> Self:
        return self._unary(ops.negative)

    def __pos__(self) -> Self:
        return self

    def __abs__(self) -> Self:
        return self._unary(ops.absolute)

    def __round__(self, digits: int = 0) -> Self:
        rounded: Self = derived.round(self, digits)
        return rounded

    def conjugate(self) -> Self:
        """Itself, being real. NumPy asks for it in `np.var` of a list of Values."""
        return self

    def abs(self) -> Self:
        return self._unary(ops.absolute)

    def square(self) -> Self:
        return self._unary(ops.square)

    def sqrt(self) -> Self:
        return self._unary(ops.sqrt)

    def cbrt(self) -> Self:
        return self._unary(ops.cbrt)

    def exp(self) -> Self:
        return self._unary(ops.exp)

    def expm1(self) -> Self:
        return self._unary(ops.expm1)

    def log(self) -> Self:
        return self._unary(ops.log)

    def log1p(self) -> Self:
        return self._unary(ops.log1p)

    def log2(self) -> Self:
        return self._unary(ops.log2)

    def log10(self) -> Self:
        return self._unary(ops.log10)

    def logaddexp(self, other: Other) -> Self:
        return self._binary(ops.logaddexp, self, other)

    def sin(self) -> Self:
        return self._unary(ops.sin)

    def cos(self) -> Self:
        return self._unary(ops.cos)

    def tan(self) -> Self:
        return self._unary(ops.tan)

    def arcsin(self) -> Self:
        return self._unary(ops.arcsin)

    def arccos(self) -> Self:
        return self._unary(ops.arccos)

    def arctan(self) -> Self:
        return self._unary(ops.arctan)

    def arctan2(self, other: Other) -> Self:
        return self._binary(ops.arctan2, self, other)

    def hypot(self, other: Other) -> Self:
        return self._binary(ops.hypot, self, other)

    def sinh(self) -> Self:
        return self._unary(ops.sinh)

    def cosh(self) -> Self:
        return self._unary(ops.cosh)

    def arcsinh(self) -> Self:
        return self._unary(ops.arcsinh)

    def arccosh(self) -> Self:
        return self._unary(ops.arccosh)

    def arctanh(self) -> Self:
        return self._unary(ops.arctanh)

    def tanh(self) -> Self:
        return self._unary(ops.tanh)

    def sigmoid(self) -> Self:
        return self._unary(ops.sigmoid)

    def relu(self) -> Self:
        return self._unary(ops.relu)

    def leaky_relu(self, slope: float = 0.01) -> Self:
        return self._binary(ops.leaky_relu, self, slope)

    def softplus(self) -> Self:
        return self._unary(ops.softplus)

    def step(self) -> Self:
        return self._unary(ops.step)

    def sign(self) -> Self:
        return self._unary(ops.sign)

    def floor(self) -> Self:
        return self._unary(ops.floor)

    def ceil(self) -> Self:
        return self._unary(ops.ceil)

    def rint(self) -> Self:
        return self._unary(ops.rint)

    def maximum(self, other: Other) -> Self:
        return self._binary(ops.maximum, self, other)

    def minimum(self, other: Other) -> Self:
        return self._binary(ops.minimum, self, other)

    def clip(self, min: Other | None = None, max: Other | None = None) -> Self:
        """Limit the data to [min, max]. Either end may be left open."""
        raised = self if min is None else self.maximum(min)
        return raised if max is None else raised.minimum(max)

    def where(self, condition: object, other: Other) -> Self:
        """This where the condition holds, and `other` elsewhere."""
        chosen: Self = ops.where(condition, self, other)
        return chosen

    def detach(self) -> Self:
        """A constant with the same data: no gradient flows back through it."""
        return self._unary(ops.detach)

    # Comparisons are on the data, and give plain booleans.

    def __lt__(self, other: Other) -> Any:
        return numpy_dispatch.compare(ops.less, self, other)

    def __le__(self, other: Other) -> Any:
        return numpy_dispatch.compare(ops.less_equal, self, other)

    def __gt__(self, other: Other) -> Any:
        return numpy_dispatch.compare(ops.greater, self, other)

    def __ge__(self, other: Other) -> Any:
        return numpy_dispatch.compare(ops.greater_equal, self, other)

    def __eq__(self, other: object) -> Any:
        if not numpy_dispatch.is_numeric(other):
            return NotImplemented
        return numpy_dispatch.compare(ops.equal, self, other)

    def __ne__(self, other: object) -> Any:
        equal = self.__eq__(other)
        return equal if equal is NotImplemented else equal == 0

    __hash__ = Node.__hash__

    # While tracing, comparisons give nodes, and these combine them.

    def __and__(self, other: object) -> Self:
        return self._combine(ops.logical_and, other)

    def __or__(self, other: object) -> Self:
        return self._combine(ops.logical_or, other)

    def __invert__(self) -> Self:
        if not self.shape and is_tracing():  # on Python's own booleans, ~True is -2
            raise TraceError("~ on a single condition is ambiguous. Write (condition) == 0.")
        if is_tracing() and self._data.dtype != bool:
            raise TraceError("~ negates a condition. The bits of an integer cannot be traced.")
        return self._combine(ops.equal, 0)

    __rand__ = __and__
    __ror__ = __or__

    def _combine(self, op: Op, other: object) -> Self:
        if not is_tracing():
            raise TypeError("&, | and ~ combine conditions, as in (x > 0) & (x < 1).")
        return self._binary(op, self, other)

    __array_ufunc__ = numpy_dispatch.call_ufunc
    __array_function__ = numpy_dispatch.call_function
    __pandas_priority__ = 5000  # above a DataFrame's, so that `frame * W` comes to us
    __reduce__ = copying.reduce_node
