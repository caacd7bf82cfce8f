"""Prints the oldest and the newest supported Python of this machine, each on a line."""

import json
import os
import shutil
import subprocess
import tomllib
from pathlib import Path

project = tomllib.loads((Path(__file__).parent.parent / "pyproject.toml").read_text())["project"]
folders = os.get_exec_path()
if shutil.which("pyenv"):  # it keeps all but one of its Pythons off the PATH
    root = Path(subprocess.check_output(["pyenv", "root"], text=True).strip())
    folders = [*map(str, root.glob("versions/3*/bin")), *folders]
listing = subprocess.check_output(
    [
        "uv",
        "python",
        "list",
        project["requires-python"],
        "--only-installed",
        "--output-format=json",
    ],
    env=os.environ | {"PATH": os.pathsep.join(folders)},
    stderr=subprocess.DEVNULL,  # it warns of each of pyenv's shims
)
released = {}  # uv lists the newest first
for python in json.loads(listing):
    usual = (python["implementation"], python["variant"]) == ("cpython", "default")
    if usual and python["version"].replace(".", "").isdigit():
        released.setdefault(python["version_parts"]["minor"], python["path"])
print(released[min(released)], released[max(released)], sep="\n")
