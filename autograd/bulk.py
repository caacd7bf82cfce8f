"""Many Values at once. A scalar network may hold 100,000, and a property call for each is slow."""

from collections.abc import Iterable

from autograd.mode import refuse_while_tracing
from autograd.node import Group, Notes
from autograd.value import Value


def read_all(values: Iterable[Value]) -> list[float]:
    """The data of each. A plain number among them stands for itself."""
    return [value._data if isinstance(value, Value) else value for value in values]


def write_all(values: Iterable[Value], numbers: Iterable[float]) -> None:
    """Set the data of each to a Python float."""
    refuse_while_tracing("Setting .data", "Return the new value instead.")
    for value, number in zip(values, numbers, strict=True):
        if value.op is None and value.requires_grad:  # a parameter has no result to keep
            value._data = number
        else:
            value.data = number


def label_all(values: Iterable[Value], labels: Iterable[str], group: Group) -> None:
    """Give each its label, and put them all in one group."""
    for value, label in zip(values, labels, strict=True):
        notes = value._notes
        if notes is None:
            value._notes = Notes(label, group)
        else:
            notes.label, notes.group = label, group
