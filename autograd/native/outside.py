"""Finds what a function can read besides its arguments: globals, closures, attributes, arrays.

A trace sees such things as constants, and would go on using them after they changed. So we walk
everything that the function's code can name. Data gets a guard, and a change means a new trace.
What cannot be guarded, such as a random generator or the clock, is refused by `watching`.
"""

import builtins
import datetime
import functools
import numbers
import random
import sys
import types
from collections import ChainMap, UserDict, UserList, deque
from collections.abc import Hashable, Iterable, MappingView
from pathlib import PurePath
from typing import Any

import numpy as np

from autograd.custom import Primitive
from autograd.mode import TraceError, is_recording, is_tracing
from autograd.native import purity
from autograd.native.guards import MISSING, Guard, in_cell, remembered
from autograd.native.purity import IMPURE_NAMES, has_hidden_state, home_of, is_pure, mentions
from autograd.node import Node, next_serial
from autograd.operation import Op
from autograd.value import Value

MOST_OBJECTS = 1_000_000
MOST_FUNCTIONS = 1000  # a model and its loss reach about a hundred

_UNCHANGING = (
    type(None), numbers.Number, str, bytes, np.generic, np.dtype, np.ufunc, datetime.date,
    datetime.timedelta,
)  # fmt: skip
_SAME_IN_EVERY_TRACE = {id(MISSING), id(is_recording), id(is_tracing), id(next_serial)}
_WRAPPERS = (
    classmethod, functools.cached_property, functools.partial, functools.partialmethod,
    np.vectorize, property, staticmethod, types.BuiltinMethodType, types.MethodType,
    types.MethodWrapperType,
)  # fmt: skip
_WRAPPED = ("__func__", "__self__", "__wrapped__", "args", "fget", "func", "keywords", "pyfunc")
_BOOKKEEPING = {"__class__", "__dict__", "__doc__", "__module__", "_abc_impl"}
# The code of these is not looked into, so every attribute of theirs counts.
_PLAIN_RECORDS = (ChainMap, UserDict, UserList)

# Who uses a thing: a function's code, any code that names an attribute, or (None) the call itself.
User = types.CodeType | str | None


class Outside:
    """The surroundings of some functions and objects, as they are now."""

    def __init__(self, roots: Iterable[Any]) -> None:
        self._guards: dict[Hashable, Guard] = {}
        self.generators: list[tuple[Any, str]] = []  # of random numbers, with their names
        self._caches: list[Any] = []  # functions under `lru_cache`
        self.cached_properties: set[str] = set()
        self._unguardable: dict[User, str] = {}
        self._codes: set[types.CodeType] = set()
        self._optional: set[str] = set()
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
        self._cached = self._cache_misses()

    def changed(self) -> bool:
        return not all(guard.holds() for guard in self.guards)

    def has_filled_a_cache(self) -> bool:
        """After a trace: whether a cache now holds things that the walk did not see."""
        return self._cache_misses() != self._cached or (
            bool(self.cached_properties) and self.changed()
        )

    def _cache_misses(self) -> list[int]:
        return [function.cache_info().misses for function in self._caches]

    def forbidden(self) -> dict[types.CodeType | None, str]:
        """The functions that must not run, and what each would use. None is the call itself."""
        found: dict[types.CodeType | None, str] = {
            code: f"{self._unguardable[user]} in {code.co_name}()"
            for code in self._codes
            for user in self._unguardable.keys() & {code, *mentions(code).attributes}
        }
        return found | ({None: self._unguardable[None]} if None in self._unguardable else {})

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
        if type(thing) in (random.Random, np.random.Generator):
            self.generators.append((thing, name))
        elif isinstance(thing, PurePath):
            self._unguardable |= dict.fromkeys(purity.DISK_METHODS, f"{name} (a file)")
        elif has_hidden_state(thing, home):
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
                overloads = getattr(thing, "registry", None)  # from `singledispatch`
                return [overloads] if overloads else map(in_cell, thing.__closure__ or ())
            self._open_function(thing, name)
        elif home == "functools" and hasattr(thing, "cache_info"):
            self._caches.append(thing)
            self._guard("cache", thing, None, remembered(thing), f"the cache of {name}")
            return [thing.__wrapped__, *remembered(thing)]
        elif isinstance(thing, _WRAPPERS) or (is_pure(home) and hasattr(thing, "__wrapped__")):
            return [getattr(thing, part, None) for part in _WRAPPED]
        elif hasattr(type(thing), "__array__"):
            return self._array_parts(thing, name)
        if not is_pure(home) or isinstance(thing, Value | types.SimpleNamespace | types.ModuleType):
            self._holders.setdefault(id(thing), (thing, name))
        return self._container_parts(thing, name)

    def _array_parts(self, array: Any, name: str) -> Iterable[Any]:
        if hasattr(type(array), "iloc"):  # from pandas, where the labels count too
            self._guard("frame", array, None, array.copy(), name)
            self._unguardable["sample"] = f"{name}.sample"
            return ()
        saved = np.array(array)
        self._guard("entries", array, None, saved, name)
        if hasattr(array, "_mask"):
            self._follow("attribute", array, "_mask", name, None)
        return saved.flat if saved.dtype == object else ()

    def _container_parts(self, thing: Any, name: str) -> Iterable[Any]:
        if isinstance(thing, _PLAIN_RECORDS) or type(thing).__module__.startswith("numpy.poly"):
            return [vars(thing)]
        if hasattr(type(thing), "rvs") and is_pure(home_of(thing)):  # one of SciPy's distributions
            self._unguardable["rvs"] = f"{name}.rvs"
            return [getattr(thing, "kwds", None), getattr(thing, "args", None)]
        if isinstance(thing, MappingView):
            return [getattr(thing, "mapping", None)]
        if isinstance(thing, dict | types.MappingProxyType):
            self._guard("pairs", thing, None, dict(thing), name)
            return [*thing, *thing.values()]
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
        if len(self._codes) > MOST_FUNCTIONS:
            raise TraceError(
                f"The function can reach more than {MOST_FUNCTIONS:,} others (such as one in "
                f"{home_of(function)}), too many to watch. Call large libraries outside it, and "
                "pass in their results."
            )
        self._attributes |= named.attributes
        self._reflects |= named.reflects
        self._optional |= named.optional
        self._guard("code", function, "__code__", code, name)
        for defaults in ("__defaults__", "__kwdefaults__"):
            if getattr(function, defaults):
                self._follow("attribute", function, defaults, f"a default argument of {name}", code)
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
            else:  # a built-in name, until a global hides it
                self._guard("no entry", function.__globals__, variable, MISSING, variable)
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
            for key in self._optional - own.keys() if is_module else ():
                self._guard("no entry", own, key, MISSING, f"{name}.{key}")
            for key, thing in list(own.items()):
                is_setting = not (
                    is_module and (callable(thing) or isinstance(thing, types.ModuleType))
                )
                if key in self._attributes or (self._reflects and is_setting and key[:2] != "__"):
                    self._follow("entry", own, key, f"{name}.{key}", key)

    def _follow_class(self, kind: type, name: str, instance: Any) -> None:
        """Guard the members that are used, and their absence from the classes searched first."""
        implicit = purity.IMPLICIT_METHODS | (purity.CONSTRUCTORS if instance is None else set())
        bases = [base for base in kind.__mro__ if not is_pure(base.__module__)]
        for k, base in enumerate(bases):
            for key, member in list(vars(base).items()):
                is_data = not callable(member) and not isinstance(member, _WRAPPERS)
                used = key in self._attributes or (self._reflects and is_data and key[:2] != "__")
                if not (used or key in implicit) or key in _BOOKKEEPING:
                    continue
                if isinstance(member, functools.cached_property):
                    self.cached_properties.add(key)
                if isinstance(member, types.MemberDescriptorType) and instance is not None:
                    self._follow("attribute", instance, key, f"{name}.{key}", key)  # a slot
                    continue
                self._guard_members(bases[: k + 1], key)
                if (id(base), key) not in self._seen:
                    self._seen[id(base), key] = base
                    self._queue.append((member, f"{name}.{key}", key))
        for key in self._optional:
            self._guard_members(bases[:1], key)

    def _guard_members(self, classes: list[type], key: str) -> None:
        for kind in classes:
            self._guard("member", kind, key, vars(kind).get(key, MISSING), f"{kind.__name__}.{key}")
