"""A vertex of the graph as a lecture draws it."""

from __future__ import annotations

from typing import Any

from autograd.node import Group, Node, shape_of
from autograd.operation import NO_PARAMS, OPERATIONS, Op, Params
from autograd.worked.writing import Math, write_name

_ACTIVATIONS = {"sigmoid", "tanh", "relu", "leaky_relu", "softplus", "step", "softmax"}


class Term:
    """One vertex: a leaf, a constant, or the result of one operation."""

    __slots__ = (
        "data", "grad", "input_data", "inputs", "name", "named", "node", "op", "params",
        "requires_grad",
    )  # fmt: skip

    def __init__(
        self,
        node: Node | None,
        data: Any,
        requires_grad: bool,
        op: Op | None = None,
        inputs: tuple[Term, ...] = (),
        input_data: tuple[Any, ...] = (),
        params: Params = NO_PARAMS,
    ) -> None:
        self.node = node  # what it stands for or was opened from; None for a plain constant
        self.data = data
        self.requires_grad = requires_grad
        self.op, self.inputs, self.input_data, self.params = op, inputs, input_data, params
        self.name = ""
        self.named = False  # whether the name means something, unlike u₁
        self.grad: Any = None

    @property
    def output(self) -> Any:
        """The data, under the name by which the engine's backward pass reads it."""
        return self.data

    @property
    def shape(self) -> tuple[int, ...]:
        return shape_of(self.data)

    @property
    def symbol(self) -> Math:
        """The name as it stands in a formula."""
        return write_name(self.name)

    @property
    def built_in(self) -> str:
        """The name of its operation, or "" for a leaf or a primitive, which may take any name."""
        return self.op.name if self.op and OPERATIONS.get(self.op.name) is self.op else ""

    @property
    def is_activation(self) -> bool:
        """Whether a neuron could end in it. Any elementwise primitive could."""
        if self.op is None:
            return False
        return self.built_in in _ACTIVATIONS if self.built_in else self.op.elementwise

    @property
    def group(self) -> Group | None:
        """The neuron or layer that owns this parameter."""
        return self.node.group if self.node is not None and self.op is None else None

    @property
    def is_literal(self) -> bool:
        """Whether formulas write it as its number, as they do the 2 of x²."""
        return not (self.named or self.requires_grad or self.op or self.shape)

    def __repr__(self) -> str:
        return f"<term {self.name}>"
