"""What a model file holds, which is named arrays and one JSON header, and its way to the disk."""

from __future__ import annotations

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np

from autograd.operation import Array
from nn.files import FilePath, write_whole

VERSION = 1
_KEY = "chalkgrad"  # of the header, in the safetensors metadata
_READABLE = ("F64", "F32", "F16", "BOOL")


class ModelFileError(ValueError):
    """A file is damaged, foreign or too new, or does not fit the model. Nothing was changed."""


class Contents(NamedTuple):
    """The header is empty if another library wrote the file."""

    arrays: dict[str, Array]
    header: dict[str, Any]


def write(path: FilePath, contents: Contents) -> Path:
    """Write the file whole or not at all."""
    from safetensors.numpy import save

    target = Path(path).expanduser()
    # safetensors takes an array's memory as it lies, whatever the strides.
    arrays = {name: np.asarray(array, order="C") for name, array in contents.arrays.items()}
    header = json.dumps({"version": VERSION, **contents.header})
    write_whole(target, save(arrays, {_KEY: header}))
    return target


@contextmanager
def reading(path: FilePath) -> Iterator[Contents]:
    """Read a file. Faults that are found while its contents are in use get its name."""
    source = Path(path).expanduser()
    try:
        yield _read(source)
    except ModelFileError as error:
        raise ModelFileError(f"Cannot load {str(source)!r}: {error}") from None
    except (LookupError, TypeError, ValueError, AttributeError, RecursionError) as error:
        raise ModelFileError(
            f"Cannot load {str(source)!r}: its header is damaged ({error!r:.200}). "
            "Save or copy it again."
        ) from error


def _read(source: Path) -> Contents:
    from safetensors import SafetensorError, safe_open

    with source.open("rb") as stream:  # for Python's own errors, if it is missing or a folder
        start = stream.read(9)
    try:
        with safe_open(source, "numpy") as file:
            header = _header(file.metadata() or {})
            names = file.keys()
            for name in names:
                if (dtype := file.get_slice(name).get_dtype()) not in _READABLE:
                    raise ModelFileError(
                        f"{name!r} has the type {dtype}. Save it as float32 or float64."
                    )
            return Contents({name: file.get_tensor(name) for name in names}, header)
    except SafetensorError as error:
        raise ModelFileError(_fault(start, error)) from None


def _header(metadata: dict[str, str]) -> dict[str, Any]:
    if _KEY not in metadata:
        return {}
    header: dict[str, Any] = json.loads(metadata[_KEY])
    if header["version"] not in range(1, VERSION + 1):
        raise ModelFileError(
            f"its format is version {header['version']!r:.20}, and the newest that this chalkgrad "
            f"reads is {VERSION}. Upgrade chalkgrad."
        )
    return header


def _fault(start: bytes, error: Exception) -> str:
    """Tell from its first bytes why a file is not safetensors."""
    if not start:
        return "it is empty. Save or copy it again."
    if start[8:] == b"{":
        return f"it is truncated or damaged ({error}). Save or copy it again."
    if start.startswith((b"PK", b"\x80")):
        return (
            "it is a zip or pickle file, such as torch.save writes, and those can run code. "
            "From PyTorch, use safetensors.torch.save_file(model.state_dict(), path)."
        )
    return "it is not a safetensors file, or is truncated. Give a file that nn.save wrote."
