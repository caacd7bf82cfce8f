"""The time that an import adds to NumPy's, in a fresh process."""

import subprocess
import sys

from harness import Contender, Table, main


def in_fresh_process(modules):
    script = f"""
import time, numpy
start = time.perf_counter()
import {modules}
print(time.perf_counter() - start)
"""
    return lambda: float(subprocess.check_output([sys.executable, "-c", script]))


if __name__ == "__main__":
    cases = {
        f"`import {names}`": {"modules": names} for names in ("autograd", "autograd, nn", "viz")
    }
    contenders = [Contender("chalkgrad", in_fresh_process)]
    main(Table("After NumPy", cases, contenders, tolerance=None, measure=lambda run, _: run()))
