"""Types for users' type checkers. Nothing here does anything at run time.

Most functions give a plain array for plain arguments, and a Tensor once a node is involved. The
decorators say so once, in place of a pair of overloads on every function.
"""

from __future__ import annotations

from collections.abc import Callable, Iterable
from typing import TYPE_CHECKING, Any, Concatenate, ParamSpec, Protocol, TypeVar, cast, overload

from autograd.operation import Array

if TYPE_CHECKING:
    from autograd.tensor import Tensor
    from autograd.value import Value

    Plain = Array | float | Iterable[float] | Iterable[Array] | Iterable[Iterable[float]]

P = ParamSpec("P")
Point = TypeVar("Point")  # where a gradient is taken: an array, a node, or a container


class OnArray(Protocol[P]):
    @overload
    def __call__(self, x: Plain, /, *args: P.args, **kwargs: P.kwargs) -> Array: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, x: object, /, *args: P.args, **kwargs: P.kwargs) -> Tensor: ...


class OnPair(Protocol[P]):
    @overload
    def __call__(self, x: Plain, y: Plain, /, *args: P.args, **kwargs: P.kwargs) -> Array: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, x: object, y: object, /, *args: P.args, **kwargs: P.kwargs) -> Tensor: ...


class Elementwise(Protocol[P]):
    @overload
    def __call__(self, x: float, /, *args: P.args, **kwargs: P.kwargs) -> float: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, x: Value, /, *args: P.args, **kwargs: P.kwargs) -> Value: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, x: Plain, /, *args: P.args, **kwargs: P.kwargs) -> Array: ...  # type: ignore[overload-overlap]
    @overload
    def __call__(self, x: object, /, *args: P.args, **kwargs: P.kwargs) -> Tensor: ...


def on_array(function: Callable[Concatenate[Any, P], Any]) -> OnArray[P]:
    return cast(OnArray[P], function)


def on_pair(function: Callable[Concatenate[Any, Any, P], Any]) -> OnPair[P]:
    return cast(OnPair[P], function)


def elementwise(function: Callable[Concatenate[Any, P], Any]) -> Elementwise[P]:
    return cast(Elementwise[P], function)


class Gradient(Protocol):
    """A gradient has the form of the point where it is taken."""

    @overload
    def __call__(self, x: float, /, *args: Any, **kwargs: Any) -> float: ...
    @overload
    def __call__(self, x: Point, /, *args: Any, **kwargs: Any) -> Point: ...


class ValueAndGradient(Protocol):
    @overload
    def __call__(self, x: float, /, *args: Any, **kwargs: Any) -> tuple[float, float]: ...
    @overload
    def __call__(self, x: Array, /, *args: Any, **kwargs: Any) -> tuple[float, Array]: ...
    @overload
    def __call__(self, x: Point, /, *args: Any, **kwargs: Any) -> tuple[Any, Point]: ...


class Jacobian(Protocol):
    """Its form depends on the function's result too, which is taken to be a number or an array."""

    @overload
    def __call__(self, x: Array, /, *args: Any, **kwargs: Any) -> Array: ...
    @overload
    def __call__(self, x: object, /, *args: Any, **kwargs: Any) -> Any: ...
