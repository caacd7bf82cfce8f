"""What an operation is: two kernels, one rule for each input, and its notation.

A rule is a function `(g, out, *inputs)`. It takes the gradient `g` of the operation's result and
returns the contribution to one input's gradient. It uses only operators and other operations, so
the same rule runs on floats, on arrays and on nodes.
"""

from __future__ import annotations

from collections.abc import Callable, Mapping, Sequence
from dataclasses import KW_ONLY, dataclass, field
from typing import TYPE_CHECKING, Any, ClassVar, Literal, TypeAlias, overload

import numpy as np
from numpy.typing import NDArray

from autograd.ieee import DOMAIN_ERRORS, on_float64, silent
from autograd.node import Node

if TYPE_CHECKING:
    from autograd.tensor import Tensor
    from autograd.value import Value

Array: TypeAlias = NDArray[Any]
Function: TypeAlias = Callable[..., Any]
Params: TypeAlias = Mapping[str, Any]

NO_PARAMS: Params = {}
NUMBER_TYPES = frozenset({float, int, bool})
NUMPY_DATA = (np.ndarray, np.generic)

# Every built-in operation, by name.
OPERATIONS: dict[str, Op] = {}


def unchanged(g: Any, out: Any, *inputs: Any, **params: Any) -> Any:
    """The rule of an input whose local derivative is 1."""
    return g


@dataclass(eq=False, repr=False)
class Op:
    """One row of the table of operations. Call it to apply it."""

    name: str
    scalar: Function | None  # the kernel on floats; None if there is only the one on arrays
    array: Function
    rules: tuple[Function, ...]
    _: KW_ONLY
    # How it is written, with {0}, {1} for the inputs. Without these it is name(a, b).
    text: str | None = None
    latex: str | None = None
    elementwise: bool = True
    differentiable: bool = True  # False makes the result a constant
    # For any number of inputs, one function stands in for `rules`. `slopes(out, inputs)` gives
    # every local derivative. `joint_rule(g, out, inputs, wanted)` gives the contributions to the
    # inputs at the positions `wanted`.
    slopes: Function | None = None
    joint_rule: Function | None = None
    # A kernel on arrays that returns `(result, work)`. A rule that is fed with arrays then gets
    # `work=`, and need not compute it again.
    with_work: Function | None = None
    # "squashes": the result is a probability. "moves": entries change place but not value.
    logits: Literal["squashes", "moves"] | None = None
    takes_indices: bool = False  # integer inputs are positions, and stay integers
    reads_first: bool = True  # False if the rules need only the shape of the first input
    arity: int = field(init=False)  # 0 for any number of inputs
    passes_on: bool = field(init=False)  # every rule is `unchanged`, so there is no need to call it

    # Applies an operation to arrays and nodes together. `tensor.py` supplies it.
    on_arrays: ClassVar[Callable[[Op, tuple[Any, ...], Params], Any]]

    def __post_init__(self) -> None:
        self.arity = len(self.rules)
        self.passes_on = set(self.rules) == {unchanged}
        self._register()

    def _register(self) -> None:
        if OPERATIONS.setdefault(self.name, self) is not self:
            raise ValueError(f"The table already has an operation named {self.name!r}.")

    @overload
    def __call__(self, *inputs: float, **params: Any) -> float: ...
    @overload
    def __call__(self, *inputs: Value | float, **params: Any) -> Value: ...
    @overload
    def __call__(self, *inputs: Array | float, **params: Any) -> Array: ...
    @overload
    def __call__(self, *inputs: Node | Array | float, **params: Any) -> Tensor: ...
    @overload
    def __call__(self, *inputs: object, **params: Any) -> Any: ...
    def __call__(self, *inputs: Any, **params: Any) -> Any:
        """Give a node if any input is one, and otherwise a plain number or array."""
        if len(inputs) != self.arity and self.arity:
            raise TypeError(f"{self.name} takes {self.arity} input(s), not {len(inputs)}.")
        only_numbers = True
        for x in inputs:
            if type(x) is np.ndarray and x.dtype.kind in "fb":
                only_numbers = False
            elif isinstance(x, Node):
                return x._apply(self, inputs, params)
            elif type(x) not in NUMBER_TYPES:
                if not self._takes_as_it_is(x):
                    return Op.on_arrays(self, inputs, params)  # a list, say, which may hold nodes
                only_numbers = False
        if only_numbers and self.scalar is not None:
            return self.on_floats(*inputs)
        return silent().run(self.array, *inputs, **params)

    def on(self, likely_node: Any, inputs: tuple[Any, ...]) -> Any:
        """The same as calling it, and quicker if `likely_node`, one of the inputs, is a node."""
        if isinstance(likely_node, Node):
            return likely_node._apply(self, inputs, NO_PARAMS)
        return self(*inputs)

    def _takes_as_it_is(self, x: Any) -> bool:
        """Arithmetic on integers is done in floats, but moving or comparing them is not."""
        kinds = "fb" if self.elementwise and self.differentiable else "fbiu"
        return isinstance(x, NUMPY_DATA) and x.dtype.kind in kinds

    def on_floats(self, *numbers: float) -> float:
        """The forward result for plain numbers: inf or nan outside the domain, as in NumPy."""
        assert self.scalar is not None
        try:
            result: float = self.scalar(*numbers)
        except DOMAIN_ERRORS:
            return on_float64(self.array, *numbers)
        return result

    def pull_back(
        self, g: Any, out: Any, inputs: Sequence[Any], wanted: Sequence[int], params: Params
    ) -> list[Any]:
        """Run the rules of the inputs at the positions `wanted`."""
        if self.passes_on:
            return [g] * len(wanted)
        if self.slopes is not None:
            slopes = self.slopes(out, inputs)
            return [g * slopes[position] for position in wanted]
        if self.joint_rule is not None:
            return list(self.joint_rule(g, out, inputs, wanted, **params))
        arguments = (g, out, *inputs)
        shares = []
        for position in wanted:
            rule = self.rules[position]
            try:
                shares.append(rule(*arguments, **params) if params else rule(*arguments))
            except DOMAIN_ERRORS:
                if type(out) is not float:
                    raise
                shares.append(on_float64(rule, *arguments))
        return shares

    def __repr__(self) -> str:
        return f"<operation {self.name}>"

    def __reduce__(self) -> tuple[Any, ...]:
        return _built_in, (self.name,)

    def __deepcopy__(self, memo: object) -> Op:
        return self


def _built_in(name: str) -> Op:
    return OPERATIONS[name]
