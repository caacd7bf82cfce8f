"""Running Graphviz, which needs no installing: pygraphviz's wheels hold it.

It runs in a child process, because inside ours it would block Ctrl-C, could not be given a time
limit, is not safe in threads, and would take Python down with it if it crashed.
"""

import importlib.util
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from html import escape
from pathlib import Path
from typing import Literal

from viz.theme import font_folder

TIME_LIMIT = 120  # seconds

_CHILD = """
import pickle, sys
folder, sources, format, engine = pickle.load(sys.stdin.buffer)
sys.path.append(folder)
from pygraphviz import AGraph
files = [AGraph(string=source).draw(format=format, prog=engine) for source in sources]
pickle.dump(files, sys.stdout.buffer)
"""

# The wheels hold no fonts. Offer ours, and the system's for the scripts that ours lacks.
_FONTS = """<?xml version="1.0"?>
<fontconfig>
  <dir>{ours}</dir>
  <include ignore_missing="yes">{system}</include>
  <dir>/System/Library/Fonts</dir> <dir>/Library/Fonts</dir> <dir>WINDOWSFONTDIR</dir>
  <cachedir prefix="xdg">fontconfig</cachedir>
</fontconfig>
"""


def run(sources: Sequence[str], format: str, engine: Literal["dot", "nop2"]) -> list[bytes]:
    """Lay out each DOT source with the engine ("nop2" moves nothing), and give it in the format."""
    spec = importlib.util.find_spec("pygraphviz")
    if spec is not None and spec.origin is not None:
        job = pickle.dumps((str(Path(spec.origin).parent.parent), list(sources), format, engine))
        # -I and -S keep the user's own modules out of the child, and start it sooner.
        files: list[bytes] = pickle.loads(_call([sys.executable, "-I", "-S", "-c", _CHILD], job))
        return files
    dot = shutil.which("dot")
    if dot is None:
        raise RuntimeError(
            "Pictures need Graphviz. Run `pip install pygraphviz`, or, where that has no wheel, "
            "install Graphviz from https://graphviz.org/download/ so that `dot` is on the PATH."
        )
    return [_call([dot, f"-K{engine}", f"-T{format}"], source.encode()) for source in sources]


def _call(command: list[str], job: bytes) -> bytes:
    with tempfile.TemporaryDirectory() as folder:
        fonts = Path(folder, "fonts.conf")
        system = os.environ.get("FONTCONFIG_FILE", "/etc/fonts/fonts.conf")
        settings = _FONTS.format(ours=escape(str(font_folder())), system=escape(system))
        fonts.write_text(settings, encoding="utf-8")
        try:
            done = subprocess.run(
                command,
                input=job,
                capture_output=True,
                timeout=TIME_LIMIT,
                env={**os.environ, "FONTCONFIG_FILE": str(fonts)},
            )
        except subprocess.TimeoutExpired:
            raise TimeoutError(
                f"Graphviz took over {TIME_LIMIT} s. Draw a smaller part, or pass detail='layer'."
            ) from None
    complaints = done.stderr.decode(errors="replace").splitlines()
    # Graphviz reports some errors only in words, and carries on with a part left out.
    if done.returncode or any(line.startswith("Error") for line in complaints):
        reason = "\n".join(line for line in complaints if not line.startswith("Fontconfig"))
        raise RuntimeError(f"Graphviz failed (status {done.returncode}): {reason[-1000:]}")
    return done.stdout
