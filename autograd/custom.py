"""`primitive`: a user's own row in the table of operations."""

import inspect
import io
import pickle
from typing import Any

import numpy as np

from autograd.ieee import on_float64
from autograd.mode import TraceError
from autograd.node import Node
from autograd.operation import NUMBER_TYPES, Function, Op
from autograd.reals import as_float_array


class Primitive(Op):
    """An operation that a user defined. `forward` and `written_rules` are as they wrote them."""

    def __init__(
        self, name: str, forward: Function, rules: tuple[Function, ...], **notation: Any
    ) -> None:
        self.forward, self.written_rules = forward, rules
        scalar = self._on_floats if notation["elementwise"] else None
        super().__init__(name, scalar, self._on_arrays, tuple(map(self._guard, rules)), **notation)

    def _register(self) -> None:
        """Stay out of the table, so that a notebook cell can be run twice."""

    def _on_floats(self, *numbers: float) -> float:
        return on_float64(self.forward, *numbers)

    def _on_arrays(self, *inputs: Any) -> Any:
        result = self.forward(*map(_read_only, inputs))
        if result is None:
            raise TypeError(f"The forward function of {self.name} returned None.")
        return as_float_array(result)

    def _guard(self, rule: Function) -> Function:
        def guarded(*arguments: Any) -> Any:
            def run(*given: Any) -> Any:
                try:
                    contribution = rule(*given)
                except TypeError as error:
                    if not any(isinstance(x, Node) for x in given):
                        raise
                    raise TraceError(
                        f"A rule of {self.name} cannot run on nodes, which higher derivatives and "
                        f"compiling need. {error}"
                    ) from error
                if contribution is None:
                    raise TypeError(f"A rule of {self.name} returned None, not a gradient.")
                return contribution

            if all(type(x) in NUMBER_TYPES for x in arguments):
                return on_float64(run, *arguments)  # Python's (-1.0) ** 0.5 is complex
            share = run(*map(_read_only, arguments))
            return share if isinstance(share, Node) else as_float_array(share)[()]  # ours to keep

        return guarded

    def __reduce__(self) -> tuple[Any, ...]:
        import cloudpickle  # unlike pickle, it can save a lambda

        class Pickler(cloudpickle.Pickler):  # type: ignore[misc]
            def reducer_override(self, thing: Any) -> Any:
                if isinstance(thing, Primitive):  # field by field, since a rule may call its op
                    return object.__new__, (Primitive,), vars(thing)
                return super().reducer_override(thing)

        saved = io.BytesIO()
        Pickler(saved).dump(self)
        return pickle.loads, (saved.getvalue(),)


def _read_only(x: Any) -> Any:
    """The graph's arrays are its record of the forward pass, so users' code may not change them."""
    if not isinstance(x, np.ndarray):
        return x
    view = x.view()
    view.flags.writeable = False
    return view


def _check_signature(name: str, rule: Function, inputs: int) -> None:
    try:
        signature = inspect.signature(rule)
    except ValueError:  # some built-in functions have none
        return
    try:
        signature.bind(*range(2 + inputs))
    except TypeError:
        raise TypeError(
            f"A rule of {name} takes {signature}, but with {inputs} rule(s) it gets g, out and "
            f"{inputs} input(s). Write one rule for each input, as lambda g, out, *inputs."
        ) from None


def primitive(
    name: str,
    forward: Function,
    *rules: Function,
    elementwise: bool = True,
    text: str | None = None,
    latex: str | None = None,
) -> Op:
    """Define an operation from its forward function and one rule for each input.

    A rule takes `(g, out, *inputs)` and returns that input's share of the gradient `g`. Written
    with operators and with autograd's or NumPy's functions, it also gives higher derivatives,
    formulas and compiled code.

    >>> from autograd import grad
    >>> cube = primitive("cube", lambda x: x**3, lambda g, out, x: g * 3 * x**2)
    >>> grad(cube)(2.0), grad(grad(cube))(2.0)
    (12.0, 12.0)

    Pass `elementwise=False` if it mixes entries, as a sum or a matrix product does. `text` and
    `latex` say how to write it, with {0}, {1} for the inputs.
    """
    if not isinstance(name, str) or not name:
        raise TypeError(f"primitive takes the operation's name first, but got {name!r}.")
    if not rules or not all(map(callable, (forward, *rules))):
        raise TypeError(
            f"primitive({name!r}, ...) needs a forward function and then one rule for each input, "
            "such as lambda g, out, x: g * 3 * x**2."
        )
    for rule in rules:
        _check_signature(name, rule, len(rules))
    return Primitive(name, forward, rules, elementwise=elementwise, text=text, latex=latex)
