"""Saving a picture: the file's ending chooses the format, and it is written whole or not at all."""

import os
import uuid
from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


def save_as(path: FilePath, formats: Mapping[str, Callable[[], str | bytes]]) -> Path:
    """Write the format that the path's ending names. `formats` maps ".svg" to what makes one."""
    target = Path(path).expanduser()
    make = formats.get(target.suffix.lower())
    if make is None:
        raise ValueError(
            f"Cannot save this as {target.name!r}. End the name in one of: {', '.join(formats)}."
        )
    if target.is_dir():
        raise IsADirectoryError(f"{str(target)!r} is a folder. Give the name of a file.")
    write_whole(target, make())
    return target


def write_whole(path: Path, content: str | bytes) -> None:
    """Write beside the file and then rename, so that a failure leaves any old file as it was."""
    path = path.resolve()  # write through a symbolic link, not over it
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{uuid.uuid4().hex}.tmp")
    try:
        draft.write_bytes(content.encode() if isinstance(content, str) else content)
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
