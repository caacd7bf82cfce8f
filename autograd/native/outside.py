"""Finds what a function can read besides its arguments: globals, closures, attributes, arrays.

A trace sees such things as constants, and would go on using them after they changed. So we walk
everything that the function's code can name. Data gets a guard, and a change means a new trace.
What cannot be guarded, such as a random generator or the clock, is refused if its code runs.
"""

import builtins
import functools
import numbers
import sys
import types
from collections import deque
from collections.abc import Hashable, Iterable, Iterator
from contextlib import contextmanager
from enum import Enum
from typing import Any

import numpy as np

from autograd.custom import Primitive
from autograd.mode import TraceError, is_recording, is_tracing
from autograd.native.guards import MISSING, Guard, in_cell
from autograd.native.purity import IMPURE_NAMES, has_hidden_state, home_of, is_pure, mentions
from autograd.node import Node, next_serial
from autograd.operation import Op
from autograd.value import Value

MOST_OBJECTS = 1_000_000

_UNCHANGING = (type(None), numbers.Number, str, bytes, Enum, np.generic, np.dtype, np.ufunc)
_SAME_IN_EVERY_TRACE = {id(MISSING), id(is_recording), id(is_tracing), id(next_serial)}
_WRAPPERS = (
    classmethod, functools.cached_property, functools.partial, property, staticmethod,
    types.BuiltinMethodType, types.MethodType, types.MethodWrapperType,
)  # fmt: skip
_WRAPPED = ("__func__", "__self__", "__wrapped__", "args", "fget", "func", "keywords")
# Python's other special names are followed, as operators use them without naming them.
_BOOKKEEPING = {
    "__abstractmethods__", "__annotations__", "__class__", "__dataclass_fields__",
    "__dataclass_params__", "__dict__", "__doc__", "__module__", "__orig_bases__", "__repr__",
    "__delattr__", "__getstate__", "__reduce__", "__setattr__", "__setstate__",
    "__signature__", "__slotnames__", "__slots__", "__str__", "__weakref__", "_abc_impl",
}  # fmt: skip
_CONSTRUCTORS = {"__init__", "__new__", "__post_init__"}

# Who uses a thing: a function's code, any code that names an attribute, or (None) the call itself.
User = types.CodeType | str | None


class Outside:
    """The surroundings of some functions and objects, as they are now."""

    def __init__(self, roots: Iterable[Any]) -> None:
        self._guards: dict[Hashable, Guard] = {}
        self._unguardable: dict[User, str] = {}
        self._codes: set[types.CodeType] = set()
        self._attributes: set[str] = set()  # that any of the code mentions
        self._reflects = False
        self._seen: dict[Hashable, Any] = {}
        self._holders: dict[int, tuple[Any, str]] = {}  # objects with attributes, and their names
        self._queue: deque[tuple[Any, str, User]] = deque()
        self._queue += [(x, getattr(x, "__name__", type(x).__name__), None) for x in roots]
        while self._queue:  # new code names new attributes, which may lead to more code
            while self._queue:
                self._visit(*self._queue.popleft())
            for holder, name in self._holders.values():
                self._follow_attributes(holder, name)
        self.guards = list(self._guards.values())

    def changed(self) -> bool:
        return not all(guard.holds() for guard in self.guards)

    @contextmanager
    def watching(self) -> Iterator[None]:
        """Refuse the code inside if it uses what cannot be guarded, or changes what is."""
        if None in self._unguardable:
            raise _refusal(self._unguardable[None])
        refused = {
            code: f"{self._unguardable[user]} in {code.co_name}()"
            for code in self._codes
            for user in self._unguardable.keys() & {code, *mentions(code).attributes}
        }

        def on_call(frame: types.FrameType, event: str, arg: object) -> None:
            if frame.f_code in refused:
                raise _refusal(refused[frame.f_code])

        debugger = sys.gettrace()
        if refused:
            sys.settrace(on_call)
        try:
            yield
        finally:
            if refused:
                sys.settrace(debugger)
            changed = [guard for guard in self.guards if not guard.holds()]
            for guard in changed:
                guard.undo()  # or stand-in nodes would be left in the user's data
        if changed:
            raise TraceError(
                f"The function changes {changed[0].name}, which compiled code would not do. "
                "Return the new value instead."
            )

    def _guard(self, kind: str, holder: Any, key: Any, saved: Any, name: str) -> None:
        self._guards.setdefault((kind, id(holder), key), Guard(kind, holder, key, saved, name))

    def _visit(self, thing: Any, name: str, user: User) -> None:
        harmless = isinstance(thing, _UNCHANGING) or id(thing) in _SAME_IN_EVERY_TRACE
        if harmless or (id(thing), user) in self._seen:
            return
        self._seen[id(thing), user] = thing
        if len(self._seen) > MOST_OBJECTS:
            raise TraceError(
                f"The function can reach more than {MOST_OBJECTS:,} objects, too many to watch. "
                "Pass its data as arrays, in its arguments."
            )
        home = home_of(thing)
        if has_hidden_state(thing, home):
            self._unguardable[user] = name if home in (name, "builtins") else f"{name} ({home})"
        else:
            self._queue.extend((part, name, user) for part in self._parts(thing, home, name))

    def _parts(self, thing: Any, home: str, name: str) -> Iterable[Any]:
        """Guard a thing's contents, and give those that are reached without naming them."""
        if isinstance(thing, Primitive):
            return [thing.forward, *thing.written_rules]
        if isinstance(thing, Op) or (isinstance(thing, Node) and not isinstance(thing, Value)):
            return ()  # a node's data is read at every call
        if isinstance(thing, types.FunctionType):
            if is_pure(home):  # such as what `grad` returns: only what it wraps matters
                return map(in_cell, thing.__closure__ or ())
            self._open_function(thing, name)
        elif isinstance(thing, _WRAPPERS) or (is_pure(home) and hasattr(thing, "__wrapped__")):
            return [getattr(thing, part, None) for part in _WRAPPED]
        elif hasattr(type(thing), "__array__"):
            saved = np.array(thing)
            self._guard("entries", thing, None, saved, name)
            return saved.flat if saved.dtype == object else ()
        if not is_pure(home) or isinstance(thing, Value | types.SimpleNamespace | types.ModuleType):
            self._holders.setdefault(id(thing), (thing, name))
        if isinstance(thing, dict | types.MappingProxyType):
            self._guard("pairs", thing, None, dict(thing), name)
            return thing.values()
        if isinstance(thing, list | deque | bytearray):
            self._guard("items", thing, None, list(thing), name)
            return thing
        if isinstance(thing, set):
            self._guard("members", thing, None, set(thing), name)
        return thing if isinstance(thing, tuple | set | frozenset) else ()

    def _open_function(self, function: types.FunctionType, name: str) -> None:
        code = function.__code__
        named = mentions(code)
        self._codes.add(code)
        self._attributes |= named.attributes
        self._reflects |= named.reflects
        defaults = (function.__defaults__, function.__kwdefaults__)
        self._queue.append((defaults, f"a default argument of {name}", code))
        for variable, cell in zip(code.co_freevars, function.__closure__ or (), strict=True):
            if variable != "__class__":  # that one is only for super()
                kind = "empty cell" if in_cell(cell) is MISSING else "cell"
                self._guard(kind, cell, None, in_cell(cell), variable)
                self._queue.append((in_cell(cell), variable, code))
        for variable in named.variables:
            if variable in function.__globals__ or not hasattr(builtins, variable):
                self._follow("entry", function.__globals__, variable, variable, code)
            elif variable in IMPURE_NAMES["builtins"]:
                self._unguardable[code] = f"{variable}()"
        for module in named.imports:
            if module in sys.modules:
                self._queue.append((sys.modules[module], module, code))
            elif not is_pure(module):
                self._unguardable[code] = f"an import of {module}"

    def _follow(self, kind: str, holder: Any, key: str, name: str, user: User) -> None:
        if (kind, id(holder), key, user) not in self._seen:
            self._seen[kind, id(holder), key, user] = holder
            thing = holder.get(key, MISSING) if kind == "entry" else getattr(holder, key, MISSING)
            self._guard(kind, holder, key, thing, name)
            self._queue.append((thing, name, user))

    def _follow_attributes(self, holder: Any, name: str) -> None:
        if isinstance(holder, Value):
            if "grad" in self._attributes:
                self._follow("attribute", holder, "grad", f"{name}.grad", "grad")
        elif isinstance(holder, types.ModuleType) and is_pure(holder.__name__):
            for key in self._attributes & IMPURE_NAMES.get(holder.__name__, set()):
                self._unguardable[key] = f"{name}.{key}"
        elif isinstance(holder, type):
            self._follow_class(holder, name, None)
        else:
            own = getattr(holder, "__dict__", {})
            is_module = isinstance(holder, types.ModuleType)
            if not is_module and not isinstance(holder, types.FunctionType):
                self._guard("names", own, None, set(own), f"the attributes of {name}")
                self._follow_class(type(holder), name, holder)
            for key, thing in list(own.items()):
                is_setting = not (
                    is_module and (callable(thing) or isinstance(thing, types.ModuleType))
                )
                if key in self._attributes or (self._reflects and is_setting and key[:2] != "__"):
                    self._follow("entry", own, key, f"{name}.{key}", key)

    def _follow_class(self, kind: type, name: str, instance: Any) -> None:
        for base in kind.__mro__:
            for key, member in () if is_pure(base.__module__) else list(vars(base).items()):
                special = key[:2] == "__" and not (instance is not None and key in _CONSTRUCTORS)
                is_data = not callable(member) and not isinstance(member, _WRAPPERS)
                used = special or key in self._attributes or (self._reflects and is_data)
                if not used or key in _BOOKKEEPING:
                    continue
                if isinstance(member, types.MemberDescriptorType) and instance is not None:
                    self._follow("attribute", instance, key, f"{name}.{key}", key)  # a slot
                elif (id(base), key) not in self._seen:
                    self._seen[id(base), key] = base
                    self._guard("member", base, key, member, f"{base.__name__}.{key}")
                    self._queue.append((member, f"{name}.{key}", key))


def _refusal(what: str) -> TraceError:
    return TraceError(
        f"Compiled code cannot use {what}: it can give a new result at each call, and the first "
        "would be frozen in. Get that value outside the function, and pass it as an argument."
    )
