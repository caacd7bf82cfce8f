"""What can be told about code without running it: the names it uses, and where it comes from."""

import dis
import functools
import sys
import types
from pathlib import Path, PurePath
from typing import Any, NamedTuple

# Their functions depend on nothing but their arguments, apart from the names listed after.
_PURE_PACKAGES = {
    "__future__", "_bisect", "_collections", "_functools", "_heapq", "_operator", "_warnings",
    "abc", "autograd", "bisect", "builtins", "cmath", "collections", "contextlib", "copy",
    "dataclasses", "decimal", "enum", "fractions", "functools", "heapq", "itertools", "json",
    "logging", "math", "numbers", "numpy", "operator", "pprint", "re", "statistics", "string",
    "sys", "textwrap", "types", "typing", "warnings",
}  # fmt: skip
_PURE_PARTS = (
    "scipy.constants", "scipy.linalg", "scipy.special", "scipy.stats._continuous_distns",
    "scipy.stats._discrete_distns", "scipy.stats._distn_infrastructure",
)  # fmt: skip
IMPURE_NAMES = {
    "builtins": {"__import__", "eval", "exec", "globals", "input", "open"},
    "numpy": {"datetime64", "fromfile", "genfromtxt", "load", "loadtxt", "memmap", "random"},
    "scipy": {"rvs"},
    "sys": {"_getframe", "argv", "modules", "stdin"},
}
# A path never changes, but these methods look at the disk.
DISK_METHODS = set(dir(Path)) - set(dir(PurePath))

_OPERATORS = [
    "add", "and", "floordiv", "lshift", "matmul", "mod", "mul", "or", "pow", "rshift", "sub",
    "truediv", "xor",
]  # fmt: skip
_PROTOCOLS = [
    "abs", "array", "array_function", "array_ufunc", "bool", "call", "contains", "copy",
    "deepcopy", "delitem", "enter", "eq", "exit", "float", "ge", "get", "getattr", "getattribute",
    "getitem", "gt", "hash", "index", "int", "invert", "iter", "le", "len", "lt", "missing", "ne",
    "neg", "next", "pos", "reversed", "round", "setitem",
]  # fmt: skip
# Python calls these methods, though the code does not name them.
IMPLICIT_METHODS = {f"__{side}{name}__" for name in _OPERATORS for side in ("", "r", "i")}
IMPLICIT_METHODS |= {f"__{name}__" for name in _PROTOCOLS}
CONSTRUCTORS = {"__init__", "__new__", "__post_init__"}

# With one of these, code can read any attribute without naming it.
_REFLECTION = {"__dict__", "asdict", "astuple", "attrgetter", "vars"}
# What follows `getattr(x,` when the name is a bare string: the call, or a default.
_PLAIN_GETATTR = [["LOAD_CONST", then] for then in ("CALL", "LOAD_CONST", "PRECALL")]


class Mentions(NamedTuple):
    """The names in a function and in the functions inside it."""

    variables: set[str]  # global ones
    attributes: set[str]  # and strings, which may be given to getattr
    optional: set[str]  # the attributes that may be missing, as in getattr(x, "lr", 0.1)
    imports: set[str]
    reflects: bool  # whether it can read attributes that it does not name


@functools.lru_cache(maxsize=1024)
def mentions(code: types.CodeType) -> Mentions:
    variables, imports = set(), set()
    strings = {text for text in code.co_consts if isinstance(text, str) and text.isidentifier()}
    attributes = set(strings)
    optional = strings if {"getattr", "hasattr"} & set(code.co_names) else set()
    instructions = list(dis.get_instructions(code))
    reflects = False
    for k, instruction in enumerate(instructions):
        name = instruction.argval
        if instruction.opname == "IMPORT_NAME":
            imports.add(name)
        elif "GLOBAL" in instruction.opname or instruction.opname == "LOAD_NAME":
            variables.add(name)
            if name == "getattr":  # getattr(x, "lr") is only x.lr, but getattr(x, key) is anything
                after = [i.opname for i in instructions[k + 2 : k + 4]]
                reflects |= after not in _PLAIN_GETATTR
        elif instruction.opcode in dis.hasname:
            attributes.add(name)
    for inner in [mentions(x) for x in code.co_consts if isinstance(x, types.CodeType)]:
        variables |= inner.variables
        attributes |= inner.attributes
        optional |= inner.optional
        imports |= inner.imports
        reflects |= inner.reflects
    reflects |= not _REFLECTION.isdisjoint(variables | attributes)
    return Mentions(variables, attributes, optional, imports, reflects)


def home_of(thing: Any) -> str:
    """The name of the module that a function, a class or an object's class comes from."""
    if isinstance(thing, types.ModuleType):
        return thing.__name__
    if isinstance(thing, types.FunctionType):  # not __module__, which `functools.wraps` rewrites
        return str(thing.__globals__.get("__name__"))
    if isinstance(thing, type | types.BuiltinFunctionType) and thing.__module__:
        return thing.__module__
    if isinstance(thing, types.MethodDescriptorType | types.GetSetDescriptorType):
        return thing.__objclass__.__module__
    if type(thing).__name__.endswith("function_or_method"):  # compiled with Cython
        return str(thing.__module__ or "builtins")
    return type(thing).__module__


def is_pure(home: str) -> bool:
    """Whether a module's code need not be looked into."""
    listed = home.partition(".")[0] in _PURE_PACKAGES or home.startswith(_PURE_PARTS)
    return listed and not home.startswith("numpy.random")


def has_hidden_state(thing: Any, home: str) -> bool:
    """Whether using it can give a new result each time, for no reason that a guard could see."""
    if hasattr(type(thing), "__next__"):
        return True
    package = home.partition(".")[0]
    if is_pure(home):
        return callable(thing) and getattr(thing, "__name__", "") in IMPURE_NAMES.get(package, ())
    if (home, type(thing).__name__) == ("argparse", "Namespace"):
        return False
    compiled = callable(thing) and type(thing).__name__.endswith(
        ("_or_method", "method_descriptor")
    )
    return compiled or package == "numpy" or package in sys.stdlib_module_names
