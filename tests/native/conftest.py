import pytest

from autograd.native import machine
from autograd.native.vectorize import Vectors


@pytest.fixture(params=[(64, 32), (32, 16), (16, 32)], ids=["avx512", "avx2", "neon"])
def any_processor(request, monkeypatch):
    """Plan for other processors' registers. LLVM can run vectors of any width on this one."""
    width, registers = request.param
    monkeypatch.setattr(machine, "vectors_for", lambda size: Vectors(width // size, registers))
