"""Writing a file whole or not at all. Models and pictures are saved through this."""

import os
from pathlib import Path
from typing import TypeAlias

FilePath: TypeAlias = str | os.PathLike[str]


def write_whole(path: Path, content: str | bytes) -> None:
    """Write beside the file and then rename, so that a failure leaves any old file as it was."""
    if path.is_dir():
        raise IsADirectoryError(f"{str(path)!r} is a folder. Give the name of a file.")
    if path.exists() and not path.is_file():
        raise OSError(f"{str(path)!r} is a device or a pipe. Give the name of a file.")
    path = path.resolve()  # write through a symbolic link, not over it
    path.parent.mkdir(parents=True, exist_ok=True)
    draft = path.with_name(f".{os.urandom(16).hex()}.tmp")
    try:
        with draft.open("wb") as file:
            if path.exists():
                draft.chmod(path.stat().st_mode)  # a private file stays private
            file.write(content.encode() if isinstance(content, str) else content)
            file.flush()
            os.fsync(file.fileno())  # or a power cut could leave the name on an empty file
        draft.replace(path)
    finally:
        draft.unlink(missing_ok=True)
