"""A guard remembers one piece of a function's surroundings, and can tell if it has changed."""

import gc
import random
import types
from functools import cache
from operator import is_
from typing import Any, NamedTuple

import numpy as np

MISSING = object()
_COMPARED_IN_PLACE_FROM = 1 << 16  # bytes


def in_cell(cell: types.CellType) -> Any:
    """The value of a variable that a function closes over."""
    try:
        return cell.cell_contents
    except ValueError:
        return MISSING


def same_items(now: Any, saved: Any) -> bool:
    return len(now) == len(saved) and all(map(is_, now, saved))


def same_entries(now: Any, saved: Any) -> bool:
    """Compared as bits, so that a nan equals itself."""
    array = np.asarray(now)
    if array.shape != saved.shape or array.dtype != saved.dtype:
        return False
    if array.nbytes < _COMPARED_IN_PLACE_FROM or array.dtype.kind not in "fiub":
        return bool(array.tobytes() == saved.tobytes())
    bits = f"u{array.itemsize}"
    return np.array_equal(array.view(bits), saved.view(bits))


def remembered(function: Any) -> list[Any]:
    """What an `lru_cache` holds. Only the garbage collector is told."""
    held = [x for x in gc.get_referents(function) if x is not vars(function)]
    table = next(x for x in reversed(held) if type(x) is dict)
    if function.cache_parameters()["maxsize"] is None:
        return list(table.values())
    return held[1 : 1 + 3 * len(table)]  # after its type: a key, a result and a type for each


def still_remembers(function: Any, saved: list[Any]) -> bool:
    return set(map(id, saved)) <= set(map(id, remembered(function)))


def random_state(generator: Any) -> Any:
    if isinstance(generator, random.Random):
        return generator.getstate()
    return generator.bit_generator.state


def set_random_state(generator: Any, state: Any) -> None:
    if isinstance(generator, random.Random):
        generator.setstate(state)
    else:
        generator.bit_generator.state = state


HELPERS: dict[str, Any] = {"MISSING": MISSING}
HELPERS |= {f.__name__: f for f in (in_cell, same_entries, same_items, still_remembers)}

# For each kind of guard, the test that it still holds; {0} holds the thing, under the key {1}, and
# {2} is what was saved. They are text so that `jit` can paste them all into one fast function.
_TESTS = {
    "attribute": "getattr({0}, {1}, MISSING) is {2}",
    "cache": "still_remembers({0}, {2})",
    "cell": "{0}.cell_contents is {2}",
    "code": "{0}.__code__ is {2}",  # a notebook's %autoreload replaces it
    "empty cell": "in_cell({0}) is MISSING",
    "entries": "same_entries({0}, {2})",
    "entry": "{0}.get({1}, MISSING) is {2}",
    "frame": "{0}.equals({2})",
    "items": "same_items({0}, {2})",
    "member": "{0}.__dict__.get({1}, MISSING) is {2}",
    "members": "{0} == {2}",
    "names": "{0}.keys() == {2}",
    "no entry": "{1} not in {0}",
    "pairs": "same_items({0}.values(), {2}.values()) and list({0}) == list({2})",
}


@cache
def _test(kind: str) -> Any:
    return eval(
        "lambda holder, key, saved: " + _TESTS[kind].format("holder", "key", "saved"), dict(HELPERS)
    )


class Guard(NamedTuple):
    kind: str
    holder: Any
    key: Any
    saved: Any
    name: str  # for messages

    def source(self, holder: str, key: str, saved: str) -> str:
        """The test, written with these names."""
        return _TESTS[self.kind].format(holder, key, saved)

    def holds(self) -> bool:
        return bool(_test(self.kind)(self.holder, self.key, self.saved))

    def undo(self) -> None:
        """Put back what was saved."""
        kind, holder, key, saved, _ = self
        if kind in ("names", "frame"):
            for added in set(holder.keys()) - set(saved if kind == "names" else saved.keys()):
                del holder[added]
            if kind == "frame":
                holder[:] = saved
        elif kind in ("entry", "no entry"):
            holder.pop(key, None)
            holder.update({} if saved is MISSING else {key: saved})
        elif kind == "entries":
            holder[... if isinstance(holder, np.ndarray) else slice(None)] = saved
        elif kind == "cache":
            pass  # it will fill again
        elif kind in ("items", "members", "pairs"):
            holder.clear()
            (holder.extend if kind == "items" else holder.update)(saved)
        elif saved is MISSING:
            delattr(holder, key or "cell_contents")
        else:
            setattr(holder, key or "cell_contents", saved)
