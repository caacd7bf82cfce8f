"""Turns LLVM's text into machine code for this processor. Only this file imports llvmlite."""

import ctypes
import threading
from functools import cache, lru_cache
from typing import Any

from autograd.native.vectorize import Vectors

# Past this many instructions, LLVM's quick code generator is used. It takes a fifth of the
# time, and its code is a little slower.
_QUICK_FROM = 25_000
_lock = threading.Lock()


@cache
def _llvm() -> Any:
    try:
        import llvmlite.binding as llvm
    except ImportError as error:
        raise ImportError("Compiling needs llvmlite: pip install llvmlite.") from error
    llvm.initialize_native_target()
    llvm.initialize_native_asmprinter()
    return llvm


@cache
def _processor() -> tuple[str, str]:
    """Its name, and its features as in "+avx2,-avx512f"."""
    llvm = _llvm()
    return llvm.get_host_cpu_name(), llvm.get_host_cpu_features().flatten()


def is_x86() -> bool:
    return "+sse2" in _processor()[1].split(",")


def vectors_for(itemsize: int) -> Vectors:
    """The vector registers, for numbers of this many bytes."""
    features = _processor()[1].split(",")
    if "+avx512f" in features:
        return Vectors(64 // itemsize, 32)
    if "+avx" in features:
        return Vectors(32 // itemsize, 16)
    return Vectors(16 // itemsize, 16 if is_x86() else 32)


class MachineCode:
    """A compiled module. Its functions take the address of a frame, and release the GIL."""

    def __init__(self, text: str) -> None:
        llvm = _llvm()
        name, features = _processor()
        effort = 0 if text.count("\n") > _QUICK_FROM else 2
        with _lock:
            target = llvm.Target.from_triple(llvm.get_process_triple())
            machine = target.create_target_machine(name, features, opt=effort, jit=True)
            # The text is already vectorised, tiled and simplified, so no optimiser runs on it.
            module = llvm.parse_assembly(text)
            engine = llvm.create_mcjit_compiler(module, machine)
            engine.finalize_object()
            self.run, self.help = _function(engine, "run"), _function(engine, "help")


def _function(engine: Any, name: str) -> Any:
    """None if the module has no such function."""
    if not (address := engine.get_function_address(name)):
        return None
    # The argument's type is not declared, as checking it would slow every call.
    function = ctypes.CFUNCTYPE(None)(address)
    vars(function)["engine"] = engine  # it owns the code, so it must live as long as the function
    return function


@lru_cache(maxsize=32)
def machine_code(text: str) -> MachineCode:
    """Models of one shape have the same text, so restarts and new data compile nothing."""
    return MachineCode(text)
