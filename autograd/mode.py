"""The two switches that change how operations are recorded. Each thread has its own."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from contextvars import ContextVar

_recording = ContextVar("recording", default=True)
_tracing = ContextVar("tracing", default=False)

is_recording = _recording.get
is_tracing = _tracing.get


class TraceError(TypeError):
    """A function did something that a recording of its operations cannot replay."""


class switched(AbstractContextManager[None]):
    """Set a switch for the length of a `with` block."""

    def __init__(self, switch: ContextVar[bool], on: bool) -> None:
        self.switch, self.on = switch, on

    def __enter__(self) -> None:
        self.token = self.switch.set(self.on)

    def __exit__(self, *error: object) -> None:
        self.switch.reset(self.token)


@contextmanager
def no_grad() -> Iterator[None]:
    """Compute without building a graph: results are constants. Also a decorator, `@no_grad()`."""
    with switched(_recording, False):
        yield


def recording() -> AbstractContextManager[None]:
    """Build a graph, even inside `no_grad`."""
    return switched(_recording, True)


def tracing(on: bool = True) -> AbstractContextManager[None]:
    """Make the graph a complete record, which can be printed as a formula or compiled.

    Comparisons, `detach` and work under `no_grad` become nodes too. Reading a node's data raises
    `TraceError`, since whatever Python did with the number would be missing from the record.
    """
    return switched(_tracing, on)


def refuse_while_tracing(action: str, remedy: str) -> None:
    """Raise `TraceError` if a trace is being taken."""
    if is_tracing():
        raise TraceError(f"{action} cannot be traced: it would hold for one call only. {remedy}")
