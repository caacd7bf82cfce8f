"""A hand-derived gradient, in whatever form it was written, lined up with the inputs."""

from collections.abc import Mapping
from typing import Any

import numpy as np

from autograd.checking.arguments import Arguments
from autograd.checking.causes import listed
from autograd.containers import flatten
from autograd.node import Node, data_of
from autograd.operation import Array
from autograd.reals import as_float_array

_PREFIXES = ("d", "d_", "grad_")  # the gradient of W may be called W, dW, d_W or grad_W


class WrongForm(Exception):
    """The answer cannot be lined up with the inputs."""


def as_vector(answer: Any, arguments: Arguments) -> Array:
    """The answer's numbers, in the order of the entries under check."""
    if answer is None:
        raise WrongForm("It is None: the function must return the gradient.")
    names, inputs = arguments.names, _checked_part(arguments.by_name, arguments.names)
    if len(inputs) == 1:  # the gradient of a lone input needs no wrapping, but may have it
        ((name, only),) = inputs.items()
        if not _wraps(answer, name, only):
            inputs = only
    try:
        found = flatten(_in_order(answer, inputs))[0]
        parts = [as_float_array(data_of(part), np.float64) for part in found]
    except TypeError as error:
        raise WrongForm(str(error)) from None

    if len(parts) == len(names):
        for part, (leaf, name) in zip(parts, names.items(), strict=True):
            if part.shape != leaf.shape and not part.size == np.size(data_of(leaf)) == 1:
                raise WrongForm(
                    f"It has shape {part.shape} for {name}, whose shape is {leaf.shape}."
                )
    count, wanted = sum(part.size for part in parts), arguments.leaves.starts[-1]
    if count != wanted:
        hint = " To leave an input out, pass it as constant(x)." if count < wanted else ""
        raise WrongForm(
            f"It has {count} number(s), but there are {wanted} in "
            f"{listed(list(names.values()))}.{hint}"
        )
    return np.concatenate([part.ravel() for part in parts])


def _checked_part(x: Any, checked: Mapping[Node, str]) -> Any:
    """Nested inputs without their flags and constants. None if that leaves nothing."""
    if isinstance(x, Node):
        return x if x in checked else None
    if not isinstance(x, dict | list | tuple):
        return None
    pairs = x.items() if isinstance(x, dict) else enumerate(x)
    kept = {key: part for key, item in pairs if (part := _checked_part(item, checked)) is not None}
    return (kept if isinstance(x, dict) else list(kept.values())) or None


def _wraps(answer: Any, name: str, only: Any) -> bool:
    """Whether the answer is `(gradient,)` or `{name: gradient}`, and not the gradient itself."""
    if isinstance(answer, dict):
        is_own_key = isinstance(only, dict) and name in only
        return not is_own_key and _key_for(name, answer) is not None
    if not isinstance(answer, list | tuple) or len(answer) != 1:
        return False
    return isinstance(answer[0], dict) != (isinstance(only, list) and isinstance(only[0], dict))


def _key_for(name: Any, answer: Mapping[Any, Any]) -> Any:
    spellings = [name, *(f"{prefix}{name}" for prefix in _PREFIXES)]
    return next((key for key in spellings if key in answer), None)


def _in_order(answer: Any, inputs: Any) -> Any:
    """Match dicts by key: backpropagation by hand fills them last layer first."""
    if isinstance(inputs, dict):
        if isinstance(answer, dict):
            keys = {name: _key_for(name, answer) for name in inputs}
            if missing := [repr(name) for name, key in keys.items() if key is None]:
                raise WrongForm(f"It has no key {listed(missing)}, only {list(answer)!r:.200}.")
            answer = [answer[key] for key in keys.values()]
        inputs = list(inputs.values())
    if isinstance(inputs, list) and isinstance(answer, list | tuple) and len(answer) == len(inputs):
        return list(map(_in_order, answer, inputs))
    return answer
