"""Saving a picture: the file's ending chooses the format, and it is written whole or not at all."""

from collections.abc import Callable, Mapping
from pathlib import Path

from nn.files import FilePath, write_whole

__all__ = ["FilePath", "save_as"]


def save_as(path: FilePath, formats: Mapping[str, Callable[[], str | bytes]]) -> Path:
    """Write the format that the path's ending names. `formats` maps ".svg" to what makes one."""
    target = Path(path).expanduser()
    make = formats.get(target.suffix.lower())
    if make is None:
        raise ValueError(
            f"Cannot save this as {target.name!r}. End the name in one of: {', '.join(formats)}."
        )
    write_whole(target, make())
    return target
