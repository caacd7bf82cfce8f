"""Reverse-mode automatic differentiation on numbers (`Value`) and arrays (`Tensor`)."""

from importlib import import_module
from typing import TYPE_CHECKING

from autograd import ops
from autograd.arrays import reductions
from autograd.arrays.derived import clip
from autograd.arrays.entropy import softmax_cross_entropy
from autograd.arrays.indexing import pick
from autograd.arrays.products import dot, einsum, linear, matmul, outer, tensordot
from autograd.arrays.reductions import cumprod, cumsum, mean, norm, prod, std, var
from autograd.arrays.shapes import (
    asarray,
    broadcast_to,
    concatenate,
    expand_dims,
    moveaxis,
    reshape,
    squeeze,
    stack,
    swapaxes,
    transpose,
)
from autograd.calculus import grad, hessian, jacobian, value_and_grad
from autograd.custom import primitive
from autograd.functions import (
    constant,
    leaky_relu,
    log_softmax,
    logsumexp,
    softmax,
    weighted_sum,
    weighted_sums,
)
from autograd.mode import TraceError, is_tracing, no_grad
from autograd.native import jit
from autograd.node import Group, Logits, Node, data_of, graph_order, next_serial
from autograd.operation import OPERATIONS, Op
from autograd.ops import (
    add,
    arccos,
    arccosh,
    arcsin,
    arcsinh,
    arctan,
    arctan2,
    arctanh,
    cbrt,
    ceil,
    cos,
    cosh,
    divide,
    exp,
    expm1,
    floor,
    hypot,
    log,
    log1p,
    log2,
    log10,
    logaddexp,
    maximum,
    minimum,
    multiply,
    negative,
    power,
    relu,
    remainder,
    rint,
    sigmoid,
    sign,
    sin,
    sinh,
    softplus,
    sqrt,
    square,
    step,
    subtract,
    tan,
    tanh,
    where,
)
from autograd.tensor import Tensor
from autograd.value import Value

# These stay out of `__all__`, so that `from autograd import *` leaves Python's own alone.
abs, max, min, sum = ops.absolute, reductions.max, reductions.min, reductions.sum

# These names load on first use, so that a program that only trains starts quickly.
_LOADED_LATER = {
    "gradcheck": "checking.check",
    "GradientError": "checking.report",
    "GradientReport": "checking.report",
    "Explanation": "worked.explanation",
    "explain": "worked.explanation",
    "variable_names": "worked.names",
    "Paths": "worked.paths",
    "ForwardStep": "worked.lines",
    "Step": "worked.steps",
    "Update": "worked.lines",
    "Term": "worked.terms",
    "Math": "worked.writing",
    "Network": "worked.network",
    "format_data": "worked.writing",
    "format_number": "worked.writing",
}

if TYPE_CHECKING:
    from autograd.checking.check import gradcheck
    from autograd.checking.report import GradientError, GradientReport
    from autograd.worked.explanation import Explanation, explain
    from autograd.worked.lines import ForwardStep, Update
    from autograd.worked.names import variable_names
    from autograd.worked.network import Network
    from autograd.worked.paths import Paths
    from autograd.worked.steps import Step
    from autograd.worked.terms import Term
    from autograd.worked.writing import Math, format_data, format_number
else:

    def __getattr__(name):
        if name not in _LOADED_LATER:
            raise AttributeError(f"module 'autograd' has no attribute {name!r}")
        globals()[name] = getattr(import_module(f"autograd.{_LOADED_LATER[name]}"), name)
        return globals()[name]

    def __dir__():
        return [*{*globals(), *_LOADED_LATER}]


__all__ = [
    "OPERATIONS",
    "Explanation",
    "ForwardStep",
    "GradientError",
    "GradientReport",
    "Group",
    "Logits",
    "Math",
    "Network",
    "Node",
    "Op",
    "Paths",
    "Step",
    "Tensor",
    "Term",
    "TraceError",
    "Update",
    "Value",
    "add",
    "arccos",
    "arccosh",
    "arcsin",
    "arcsinh",
    "arctan",
    "arctan2",
    "arctanh",
    "asarray",
    "broadcast_to",
    "cbrt",
    "ceil",
    "clip",
    "concatenate",
    "constant",
    "cos",
    "cosh",
    "cumprod",
    "cumsum",
    "data_of",
    "divide",
    "dot",
    "einsum",
    "exp",
    "expand_dims",
    "explain",
    "expm1",
    "floor",
    "format_data",
    "format_number",
    "grad",
    "gradcheck",
    "graph_order",
    "hessian",
    "hypot",
    "is_tracing",
    "jacobian",
    "jit",
    "leaky_relu",
    "linear",
    "log",
    "log1p",
    "log2",
    "log10",
    "log_softmax",
    "logaddexp",
    "logsumexp",
    "matmul",
    "maximum",
    "mean",
    "minimum",
    "moveaxis",
    "multiply",
    "negative",
    "next_serial",
    "no_grad",
    "norm",
    "outer",
    "pick",
    "power",
    "primitive",
    "prod",
    "relu",
    "remainder",
    "reshape",
    "rint",
    "sigmoid",
    "sign",
    "sin",
    "sinh",
    "softmax",
    "softmax_cross_entropy",
    "softplus",
    "sqrt",
    "square",
    "squeeze",
    "stack",
    "std",
    "step",
    "subtract",
    "swapaxes",
    "tan",
    "tanh",
    "tensordot",
    "transpose",
    "value_and_grad",
    "var",
    "variable_names",
    "weighted_sum",
    "weighted_sums",
    "where",
]
