"""The time that an import adds to NumPy's, in a fresh process."""

import subprocess
import sys
import time

from harness import Contender, Table, main

SCRIPT = """
import time, numpy
start = time.{clock}()
import {modules}
print(time.{clock}() - start)
"""


def in_fresh_process(modules):
    def run(clock=time.perf_counter):
        script = SCRIPT.format(modules=modules, clock=clock.__name__)
        # -E ignores PYTHONDONTWRITEBYTECODE: an installed package has its bytecode.
        return float(subprocess.check_output([sys.executable, "-E", "-c", script]))

    return run


if __name__ == "__main__":
    cases = {
        f"`import {names}`": {"modules": names} for names in ("autograd", "autograd, nn", "viz")
    }
    contenders = [Contender("chalkgrad", in_fresh_process)]
    main(Table("After NumPy", cases, contenders, tolerance=None, measure=lambda run, c: run(c)))
