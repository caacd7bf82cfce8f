"""`Compiled`: a function that is traced and compiled at its first call with each kind of input."""

import functools
import weakref
from collections.abc import Callable
from typing import Any, NamedTuple, NoReturn

import numpy as np

from autograd.arrays.shapes import asarray
from autograd.containers import Layout, flatten
from autograd.mode import TraceError
from autograd.native.caller import CallerWriter, Version, is_inside_graph, is_traced
from autograd.native.executable import Executable
from autograd.native.guards import same_items
from autograd.native.outside import Outside
from autograd.native.program import Program, View
from autograd.native.trace import Trace, standing_in, without_collector
from autograd.native.watching import watching
from autograd.node import Node
from autograd.reals import as_float_array

MOST_VERSIONS = 16


class _Traced(NamedTuple):
    """One run of the function. Each leaf comes with its port, or with None if it never changes."""

    trace: Trace
    outside: Outside
    layout: Layout
    arguments: list[tuple[Any, View | None]]
    result_layout: Layout
    results: list[tuple[Any, View | None]]


class Compiled:
    """What `jit` returns. Call it as you would the function."""

    # A slot and not a method, so that a call goes straight to the version that was used last.
    __slots__ = ("__call__", "__dict__", "__weakref__")
    __call__: Callable[..., Any]

    def __init__(self, function: Callable[..., Any]) -> None:
        functools.update_wrapper(self, function, updated=())
        self.__wrapped__ = function
        # The last used first. The tuple is replaced and never changed, so threads need no lock.
        self._versions: tuple[Version, ...] = ()
        # The versions refer back only weakly, so their memory is freed as soon as this is dropped.
        itself = weakref.ref(self)

        def dispatch(args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
            return (itself() or Compiled(function))._dispatch(args, kwargs)

        self._on_mismatch = dispatch
        self.__call__ = lambda *args, **kwargs: dispatch(args, kwargs)

    def __get__(self, instance: object, owner: type | None = None) -> Any:
        """Lets `@jit` decorate a method."""
        return self if instance is None else functools.partial(self, instance)

    def __reduce__(self) -> tuple[Any, ...]:
        return Compiled, (self.__wrapped__,)

    def __repr__(self) -> str:
        return f"<jit of {getattr(self, '__name__', 'a function')}, {len(self._versions)} compiled>"

    def program(self, *args: Any, **kwargs: Any) -> Program:
        """The traced and simplified program for these arguments. Print it to read it."""
        return self._trace(args, kwargs).trace.program()

    def llvm(self, *args: Any, **kwargs: Any) -> str:
        """The text that LLVM turns into machine code, for these arguments."""
        return Executable(self.program(*args, **kwargs)).text

    def _use(self, version: Version, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        others = [other for other in self._versions if other is not version]
        self._versions = (version, *others[: MOST_VERSIONS - 1])
        self.__call__ = version.call
        return version.call(*args, **kwargs)

    def _dispatch(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> Any:
        """Find the version for this call, or compile one."""
        if is_inside_graph():
            return self.__wrapped__(*args, **kwargs)
        for version in self._versions:
            if version.matches(args, kwargs):
                return self._use(version, args, kwargs)
        leaves, layout = flatten((args, kwargs))
        if any(isinstance(leaf, Node) or _holds_objects(leaf) for leaf in leaves):
            return self.__wrapped__(*args, **kwargs)  # machine code would cut their gradients
        if any(map(_needs_converting, leaves)):
            args, kwargs = layout.fill(
                as_float_array(x) if _needs_converting(x) else x for x in leaves
            )
            return self(*args, **kwargs)
        with without_collector():
            traced = self._trace(args, kwargs)
            if traced.outside.has_filled_a_cache():  # what it holds now needs guards too
                traced = self._trace(args, kwargs)
            version = self._compile(traced)
        if not version.matches(args, kwargs):
            raise TraceError("The function's surroundings keep changing, so it cannot be compiled.")
        return self._use(version, args, kwargs)

    def _trace(self, args: tuple[Any, ...], kwargs: dict[str, Any]) -> _Traced:
        leaves, layout = flatten((args, kwargs))
        fixed = [leaf for leaf in leaves if not is_traced(leaf)]
        outside = Outside([self.__wrapped__, *fixed, *_container_types(layout)])
        trace = Trace()
        inputs = [
            trace.input(leaf, f"in{k}") if is_traced(leaf) else (leaf, None)
            for k, leaf in enumerate(leaves)
        ]
        given = layout.fill(stand_in for stand_in, _ in inputs)
        with watching(outside), standing_in():
            returned, result_layout = flatten(self.__wrapped__(*given[0], **given[1]))
            returned = [asarray(x) if _holds_objects(x) else x for x in returned]
        _check_results(returned, flatten(given), [stand_in for stand_in, _ in inputs], layout)
        ports = {
            k: trace.port(x, f"out{k}")
            for k, x in enumerate(returned)
            if isinstance(x, Node | np.ndarray)
        }
        trace.write([returned[k] for k in ports], list(ports.values()))
        arguments = [(leaf, port) for leaf, (_, port) in zip(leaves, inputs, strict=True)]
        results = [(x, ports.get(k)) for k, x in enumerate(returned)]
        return _Traced(trace, outside, layout, arguments, result_layout, results)

    def _compile(self, traced: _Traced) -> Version:
        writer = CallerWriter(Executable(traced.trace.program()))
        arguments = iter(traced.arguments)
        for variable, layout in zip(("args", "kwargs"), traced.layout.children, strict=True):
            writer.take(variable, layout, arguments)
        writer.check(traced.outside.guards)
        writer.capture(traced.trace.captured)
        result = writer.give(traced.result_layout, iter(traced.results))
        return writer.finish(result, self._on_mismatch, functools.partial(_fail, self.__wrapped__))


def _container_types(layout: Layout) -> set[type | None]:
    """A named tuple may have methods, which may read outside state."""
    return {layout.kind}.union(*map(_container_types, layout.children))


def _holds_objects(leaf: Any) -> bool:
    return isinstance(leaf, np.ndarray) and leaf.dtype == object


def _needs_converting(leaf: Any) -> bool:
    """Whether it is like an array, but no array of a type that the code can read."""
    if is_traced(leaf):
        return not isinstance(leaf, float) and (leaf.dtype.char in "eg" or not leaf.dtype.isnative)
    if isinstance(leaf, np.ma.MaskedArray):
        raise TraceError("Compiled code would ignore an array's mask. Pass array.filled(0).")
    return hasattr(type(leaf), "__array__") and not isinstance(leaf, str | bytes)


def _check_results(returned: list[Any], after: Any, stand_ins: list[Any], layout: Layout) -> None:
    if after[1] != layout or not same_items(after[0], stand_ins):
        raise TraceError(
            "The function changes a list or a dict among its arguments, which compiled code "
            "would not do. Return the new value instead."
        )
    for x in returned:
        if not isinstance(x, Node | np.ndarray | np.generic | int | float | str):
            raise TraceError(
                "A compiled function returns numbers and arrays, or lists, tuples and dicts of "
                f"them, but this one returns a {type(x).__name__}."
            )


def _fail(function: Any, error: BaseException, args: Any, kwargs: Any) -> NoReturn:
    """Machine code knows only that an index was out of range. The function can say which."""
    if isinstance(error, IndexError):
        function(*args, **kwargs)
    raise error
