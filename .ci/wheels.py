"""Checks that installing needs no compiler on other platforms: `python .ci/wheels.py 3.11 3.14`.

pip would judge the markers by this machine, so uv chooses the versions that a user there would get.
Then `pip download` must find a wheel of each. Needs uv and pip, and fetches about 200 MB a time.
"""

import subprocess
import sys
import tempfile
from pathlib import Path

PROJECT = Path(__file__).parent.parent / "pyproject.toml"
PLATFORMS = {  # uv's name, and pip's tags. On macOS, a tag stands for the earlier systems too.
    "aarch64-apple-darwin": ["macosx_14_0_arm64"],
    "x86_64-apple-darwin": ["macosx_14_0_x86_64"],
    "x86_64-pc-windows-msvc": ["win_amd64"],
    "aarch64-pc-windows-msvc": ["win_arm64"],
    "aarch64-manylinux_2_28": [f"manylinux_2_{glibc}_aarch64" for glibc in range(17, 29)],
}
NO_DASK = ("aarch64-pc-windows-msvc", "3.11")  # it needs PyYAML, which has no wheel there


def missing_wheel(platform: str, python: str, folder: Path) -> str | None:
    """pip's complaint, if it has one."""
    pins = folder / "pins.txt"
    pins.unlink(missing_ok=True)
    extras = "--extra=sklearn" if (platform, python) == NO_DASK else "--all-extras"
    choose = ["uv", "pip", "compile", PROJECT, "--quiet", extras, "--output-file", pins]
    subprocess.run([*choose, "--python-platform", platform, "--python-version", python], check=True)
    fetch = ["pip", "download", "--no-deps", "--only-binary=:all:", "-r", pins, "--dest", folder]
    target = ["--python-version", python, *[f"--platform={tag}" for tag in PLATFORMS[platform]]]
    pip = subprocess.run([*fetch, *target], capture_output=True, text=True)
    return pip.stderr.strip().splitlines()[-1] if pip.returncode else None


def main(pythons: list[str]) -> int:
    faults = 0
    with tempfile.TemporaryDirectory() as folder:
        for platform in PLATFORMS:
            for python in pythons:
                fault = missing_wheel(platform, python, Path(folder))
                print(f"{platform}, Python {python}: {fault or 'all wheels'}", flush=True)
                faults += fault is not None
    return faults


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:] or ["{}.{}".format(*sys.version_info)]))
