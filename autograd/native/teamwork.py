"""Runs a program with a helper thread or without, whichever has lately been quicker.

A helper gains most where two cores share a cache. Where they do not, or where the machine is busy,
it can double the time. The results are the same bit for bit, so a clock may make the choice.
"""

import _thread
import os
import time
from contextlib import suppress
from typing import Any

from autograd.native.executable import Executable

_SHORTEST_RUN = 1 << 24  # multiplications; a shorter run is over before a thread has started
_RETRY_EVERY = 16  # runs, after which the slower way gets another chance
_MOST_RISE = 1.2  # in the remembered time, so that one interrupted run changes nothing


class Team:
    """The calling thread, and a helper for the length of each run that gains by one."""

    def __init__(self, executable: Executable) -> None:
        self._code = executable.code
        self._work = executable.shared_work if _has_second_core() else 0
        self._seconds = {True: 0.0, False: 0.0}  # for a step, with help and without; 0 if untried
        self._runs = 0

    def run(self, address: Any, steps: int) -> None:
        if steps * self._work < _SHORTEST_RUN:
            self._code.run(address)
            return
        self._runs += 1
        helped = self._seconds[True] <= self._seconds[False]
        if self._runs % _RETRY_EVERY == 0:
            helped = not helped
        start = time.perf_counter()
        if helped:
            with suppress(RuntimeError):  # no more threads are allowed, and `run` manages alone
                # `threading` would wait for it to start, when it finds nothing running and leaves.
                _thread.start_new_thread(self._code.help, (address,))
        self._code.run(address)
        seconds = (time.perf_counter() - start) / steps
        self._seconds[helped] = min(seconds, _MOST_RISE * self._seconds[helped] or seconds)


def _has_second_core() -> bool:
    """joblib and Dask set OMP_NUM_THREADS in their workers, which use the cores already."""
    cores = len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count()
    return (cores or 1) > 1 and os.environ.get("OMP_NUM_THREADS") != "1"
