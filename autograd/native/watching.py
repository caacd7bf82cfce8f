"""Watches a function while it is traced, for anything that machine code would not do again."""

import sys
import types
from collections.abc import Iterator
from contextlib import contextmanager

from autograd.mode import TraceError
from autograd.native.guards import Guard, random_state, set_random_state
from autograd.native.outside import Outside


@contextmanager
def watching(outside: Outside) -> Iterator[None]:
    """Refuse the code inside if it uses what cannot be guarded, or changes what is."""
    states = [random_state(generator) for generator, _ in outside.generators]
    drawn = []
    try:
        with _refusing_calls(outside):
            yield
    finally:
        for (generator, name), state in zip(outside.generators, states, strict=True):
            if repr(random_state(generator)) != repr(state):  # as text, since it may hold arrays
                set_random_state(generator, state)
                drawn.append(name)
        changed = [g for g in outside.guards if not g.holds() and not _only_cached(g, outside)]
        for guard in changed:
            guard.undo()  # or stand-in nodes would be left in the user's data
    if drawn:
        raise TraceError(_would_be_frozen(f"the random numbers of {drawn[0]}"))
    if changed:
        raise TraceError(
            f"The function changes {changed[0].name}, which compiled code would not do. "
            "Return the new value instead."
        )


def _only_cached(guard: Guard, outside: Outside) -> bool:
    """Whether an object's only change is that a `cached_property` has been worked out."""
    return guard.kind == "names" and guard.holder.keys() ^ guard.saved <= outside.cached_properties


@contextmanager
def _refusing_calls(outside: Outside) -> Iterator[None]:
    """Stop a forbidden function as it starts, through the hook that debuggers use."""
    reasons = {code: _would_be_frozen(what) for code, what in outside.forbidden().items()}
    if None in reasons:
        raise TraceError(reasons[None])
    if not reasons:
        yield
        return

    def on_call(frame: types.FrameType, event: str, arg: object) -> None:
        if frame.f_code in reasons:
            raise TraceError(reasons[frame.f_code])

    debugger = sys.gettrace()
    sys.settrace(on_call)
    try:
        yield
    finally:
        sys.settrace(debugger)


def _would_be_frozen(what: str) -> str:
    return (
        f"Compiled code cannot use {what}: it can give a new result at each call, and the first "
        "would be frozen in. Get that value outside the function, and pass it as an argument."
    )
