"""Measures the same work in several libraries, and prints a Markdown table.

A benchmark script describes its tables and calls `main`:

    def ours(size):
        from autograd import Value  # import here: the peers' interpreter runs the script too
        ...                         # set-up is not measured
        return run                  # run() is, and it returns numbers that all must agree on

    main(Table("Sums", {"1,000 terms": {"size": 1000}},
               [Contender("chalkgrad", ours), Contender("micrograd", theirs, peer=True)]))

Each contender has its own process. They take turns, so that a busy moment on the machine is
shared among them, and each keeps its best round.
"""

import argparse
import json
import os
import subprocess
import sys
import time
from collections.abc import Callable, Sequence
from contextlib import ExitStack
from dataclasses import dataclass
from typing import Any

import numpy as np

Run = Callable[[], Any]

ROUND_SECONDS = 0.05  # quick work is repeated for this long in each round


@dataclass
class Contender:
    """One way to do the work. Several with one name are forms of a library: the best counts."""

    name: str
    prepare: Callable[..., Run | None]  # takes a case's settings; None means "cannot do this one"
    peer: bool = False  # runs in the peers' interpreter


def seconds_per_call(run: Run, clock: Callable[[], float]) -> float:
    calls, batch, start = 0, 1, clock()
    while (spent := clock() - start) < ROUND_SECONDS:
        for _ in range(batch):
            run()
        calls += batch
        batch = calls // 4 + 1
    return spent / calls


def show_seconds(seconds: float) -> str:
    for unit, size in (("s", 1), ("ms", 1e-3)):
        if seconds >= size * 0.9995:
            return f"{seconds / size:.3g} {unit}"
    return f"{seconds * 1e6:.3g} µs"


@dataclass
class Table:
    """One row for each case and one column for each library. Ratios are to the first library."""

    title: str
    cases: dict[str, dict[str, Any]]
    contenders: Sequence[Contender]
    tolerance: float | None = 1e-9  # on the first call's results; None if they cannot be equal
    measure: Callable[[Run, Callable[[], float]], float] = seconds_per_call
    show: Callable[[float], str] = show_seconds


def _numbers(result: Any) -> list[float]:
    parts = result if isinstance(result, tuple | list) else [result]
    return [number for part in parts for number in np.asarray(part, float).ravel().tolist()]


def _serve(table: Table, contender: Contender, clock: Callable[[], float]) -> None:
    """The worker's loop: a case's name sets that case up, and null measures it once more."""
    replies, sys.stdout = sys.stdout, sys.stderr  # what a library prints is not a reply
    run = None
    for line in sys.stdin:
        case = json.loads(line)
        if case is None:
            reply = table.measure(run, clock)
        else:
            run = contender.prepare(**table.cases[case])
            reply = None if run is None else _numbers(run())
        print(json.dumps(reply), file=replies, flush=True)


class _Worker(subprocess.Popen):
    def __init__(self, name: str, command: list[str], threads: int) -> None:
        self.name = name
        limits = {f"{library}_NUM_THREADS": str(threads) for library in ("OMP", "OPENBLAS", "MKL")}
        pipe = subprocess.PIPE
        super().__init__(command, stdin=pipe, stdout=pipe, text=True, env=os.environ | limits)

    def ask(self, case: str | None) -> Any:
        print(json.dumps(case), file=self.stdin, flush=True)
        reply = self.stdout.readline()
        if not reply:
            sys.exit(f"{self.name} failed; its error is above.")
        return json.loads(reply)


def _check_equal(case: str, results: dict[_Worker, list[float]], tolerance: float) -> None:
    (first, expected), *others = results.items()
    for worker, found in others:
        if len(found) != len(expected) or not np.allclose(found, expected, tolerance, tolerance):
            sys.exit(f"{case}: {worker.name} gave {found[:5]}, but {first.name} {expected[:5]}.")


def _best_of_rounds(
    table: Table, case: str, workers: list[_Worker], rounds: int
) -> dict[str, float]:
    results = {worker: found for worker in workers if (found := worker.ask(case)) is not None}
    if table.tolerance is not None:
        _check_equal(case, results, table.tolerance)
    best: dict[str, float] = {}
    for _ in range(rounds):
        for worker in results:
            best[worker.name] = min(worker.ask(None), best.get(worker.name, np.inf))
    return best


def _print_table(number: int, table: Table, options: argparse.Namespace) -> None:
    cases = [case for case in table.cases if options.only in f"{table.title} {case}"]
    if not cases:
        return
    with ExitStack() as stack:
        workers = []
        for position, contender in enumerate(table.contenders):
            if python := options.peers if contender.peer else sys.executable:
                command = [python, *sys.argv, "--worker", str(number), str(position)]
                worker = _Worker(contender.name, command, options.threads)
                workers.append(stack.enter_context(worker))
        names = list(dict.fromkeys(worker.name for worker in workers))
        print(f"\n| {table.title} | {' | '.join(names)} |\n|---|{'---:|' * len(names)}")
        for case in cases:
            best = _best_of_rounds(table, case, workers, options.rounds)
            cells = [table.show(best[name]) if name in best else "" for name in names]
            for column, name in enumerate(names[1:], 1):
                if name in best and names[0] in best:
                    cells[column] += f" ({best[name] / best[names[0]]:.2f}×)"
            print(f"| {case} | {' | '.join(cells)} |", flush=True)


def main(*tables: Table) -> None:
    """Read the command line, and print each table."""
    parser = argparse.ArgumentParser(description=sys.modules["__main__"].__doc__)
    parser.add_argument(
        "--peers",
        default=os.environ.get("CHALKGRAD_PEERS"),
        help="a Python that has benchmarks/peers.txt installed (default: $CHALKGRAD_PEERS)",
    )
    parser.add_argument("--only", default="", help="just the tables or rows that hold this text")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--threads", type=int, default=1, help="for BLAS and OpenMP, in all alike")
    parser.add_argument("--cpu-time", action="store_true", help="steadier on a busy machine")
    parser.add_argument("--worker", nargs=2, type=int, help=argparse.SUPPRESS)
    options = parser.parse_args()
    if options.worker:
        table = tables[options.worker[0]]
        clock = time.process_time if options.cpu_time else time.perf_counter
        _serve(table, table.contenders[options.worker[1]], clock)
        return
    if not options.peers:
        print("Leaving the peers out: see benchmarks/peers.txt and --peers.", file=sys.stderr)
    for number, table in enumerate(tables):
        _print_table(number, table, options)
