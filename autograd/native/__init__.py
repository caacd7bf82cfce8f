"""The compiler. It knows forward operations only; derivatives reach it as more graph.

The stages, in order, each a file:

    trace        run the function once, on stand-in nodes
    lower        turn each operation into loops (see `program` and `translations`)
    simplify     drop trivial, repeated and dead work
    tabulate     turn a very long scalar program into a table and one loop
    latency      shorten the chains in a shorter one
    fuse         group the loops into kernels
    vectorize    choose each kernel's vector axis
    memory       give every stored array its place
    emit         write LLVM's text, with `loops`, `moves`, `elementwise` and `transcendental`
    machine      have LLVM turn that into machine code

`compiled` wraps them for a function, and `loop` for a step that is run over many batches.
In a loop, `sharing` and `teamwork` give half of each large kernel to a second thread.
`outside` finds the globals, attributes and randomness that a function can use, `guards` tell when
they change, and `watching` refuses what no guard could see.
None of it is imported until something is compiled.
"""

from __future__ import annotations

import importlib.util
from collections.abc import Callable
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from autograd.native.compiled import Compiled


def is_available() -> bool:
    """Whether llvmlite is installed. It has no build for a few platforms."""
    return importlib.util.find_spec("llvmlite") is not None


def jit(function: Callable[..., Any]) -> Compiled:
    """The function as machine code, compiled at its first call with each shape of input.

    It takes and returns plain floats and arrays, or lists, tuples and dicts of them.

    >>> from autograd import value_and_grad
    >>> jit(value_and_grad(lambda x: x**3))(2.0)
    (8.0, 12.0)
    """
    from autograd.native.compiled import Compiled

    if not callable(function):
        raise TypeError(f"jit takes a function, but got {type(function).__name__}.")
    return Compiled(function)
