"""Nested lists, tuples and dicts, taken apart into their leaves and put together again."""

from collections.abc import Iterable, Iterator
from typing import Any, NamedTuple

MOST_NESTING = 100


class Layout(NamedTuple):
    """A container without its leaves. It can be hashed and compared."""

    kind: type[Any] | None  # None for a leaf
    keys: tuple[Any, ...] = ()
    children: tuple["Layout", ...] = ()

    def fill(self, leaves: Iterable[Any]) -> Any:
        """The container, with these leaves in it."""
        return self._fill(iter(leaves))

    def _fill(self, leaves: Iterator[Any]) -> Any:
        if self.kind is None:
            return next(leaves)
        if self.kind is type(None):
            return None
        items = [child._fill(leaves) for child in self.children]
        if issubclass(self.kind, dict):
            return dict(zip(self.keys, items, strict=True))
        build: Any = self.kind
        return build(*items) if hasattr(build, "_fields") else build(items)

    def paths(self, prefix: str = "") -> list[str]:
        """How to reach each leaf, such as `params['W'][0]`."""
        if self.kind is None:
            return [prefix]
        keys = self.keys or range(len(self.children))
        return [
            path
            for key, child in zip(keys, self.children, strict=True)
            for path in child.paths(f"{prefix}[{key!r}]")
        ]


LEAF = Layout(None)


def flatten(container: Any) -> tuple[list[Any], Layout]:
    """The leaves in order, and the layout that puts them back. None counts as empty."""
    leaves: list[Any] = []
    return leaves, _flatten(container, leaves, 0)


def _flatten(x: Any, leaves: list[Any], depth: int) -> Layout:
    if x is None:
        return Layout(type(None))
    if not isinstance(x, (list, tuple, dict)):
        leaves.append(x)
        return LEAF
    if depth == MOST_NESTING:
        raise ValueError(
            f"Containers are nested more than {MOST_NESTING} deep, or hold themselves."
        )
    keys, items = (tuple(x), x.values()) if isinstance(x, dict) else ((), x)
    return Layout(type(x), keys, tuple([_flatten(item, leaves, depth + 1) for item in items]))
