"""`gradcheck`: the gradient against central differences, as a whole and rule by rule."""

from __future__ import annotations

import dataclasses
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from autograd.checking import blame, causes
from autograd.checking.arguments import Arguments
from autograd.checking.at_point import Check
from autograd.checking.report import GradientError, GradientReport, Row
from autograd.checking.trial import graph_of
from autograd.mode import recording, refuse_while_tracing
from autograd.node import data_of, next_serial


def _conclude(check: Check, report: GradientReport) -> None:
    """Run a check, and write its outcome into the report."""
    check.run()
    rows, faults, nearby = check.rows, check.audit.faults, None
    excusable = all(map(check.may_be_a_kink, check.wrong))
    if excusable and not faults and any(row.verdict != "ok" for row in rows):
        # A kink has no slope to compare. But a bug is still there a little way off, and a kink not.
        nearby = check.nearby()
    if nearby is not None and nearby.failed:
        rows = rows + [
            dataclasses.replace(row, name=f"{row.name} (nearby)") for row in nearby.wrong
        ]
        faults = nearby.audit.faults
    elif nearby is not None:
        rows = [
            dataclasses.replace(row, verdict="kink") if row.verdict == "wrong" else row
            for row in rows
        ]
        report.notes.append("A kink has no single slope, so the check was repeated close by.")
    report.rows += rows
    _give_verdicts(check, rows, faults, report)

    if wrong := [row for row in rows if row.verdict == "wrong"]:
        subject = "second derivative" if check.order == 2 else "gradient"
        subject = subject if check.against is None else "hand-derived gradient"
        named = [row for row in check.wrong if row in wrong] or wrong  # not "x and x (nearby)"
        report.causes.append(causes.wrong_gradient(named, subject))
        if check.against is None and not faults:
            report.causes.append(_cause_outside_rules(check, wrong))
    elif faults:
        names = [
            name for leaf, name in report.names.items() if report.verdicts.get(leaf) == "wrong"
        ]
        of = f" of {causes.listed(names)}" if names else ""
        report.causes.append(f"The gradient{of} comes through a wrong rule.")
    elif check.malformed:
        report.causes.append(f"The hand-derived gradient has the wrong form. {check.malformed}")
    elif not (check.saw_something or (nearby is not None and nearby.saw_something)):
        raise ValueError(_nothing_checked(check))
    first_of_each = {fault.node.op: fault for fault in reversed(faults)}
    report.causes += map(causes.wrong_rule, first_of_each.values())


def _give_verdicts(
    check: Check, rows: list[Row], faults: list[blame.Fault], report: GradientReport
) -> None:
    leaves, verdicts = check.trial.leaves, report.verdicts
    # A search that ran out of rounds leaves some leaves without a verdict.
    open_entries = np.concatenate([[0], np.cumsum(check.unchecked)])[leaves.starts]
    for leaf, is_open in zip(leaves.nodes, np.diff(open_entries).tolist(), strict=True):
        if not is_open:
            verdicts.setdefault(leaf, "ok")
    for row in rows:
        if row.node is not None and row.verdict != "ok" and verdicts.get(row.node) != "wrong":
            verdicts[row.node] = row.verdict
    if not faults:
        return
    if "wrong" not in verdicts.values():
        verdicts.update({node: "wrong" for node in blame.behind(faults) if node in report.names})
    # A fault found at another point, or in another run, belongs to another graph than the report's.
    in_graph = set(graph_of(report.root))
    verdicts.update({fault.node: "wrong" for fault in faults if fault.node in in_graph})
    elsewhere = {fault.node.op for fault in faults if fault.node not in in_graph}
    verdicts.update({node: "wrong" for node in in_graph if node.op in elsewhere})


def _cause_outside_rules(check: Check, wrong: list[Row]) -> str:
    if not any(math.isfinite(row.analytic) for row in wrong):
        return causes.not_finite(check.audit.singular)
    return causes.cut(
        blame.find_cut(check.first, [row.node for row in wrong if row.node is not None])
    )


def _nothing_checked(check: Check) -> str:
    if not check.first.reaches_leaves and all(row.numeric == 0 for row in check.rows):
        why = "the result does not depend on the inputs. Compute it from them, inside the function"
    elif any(row.verdict == "kink" for row in check.rows):
        why = "the function has no measurable slope at this point or near it. Try another point"
    else:
        why = "rounding in the result hides its slope. Try a point where the result is smaller"
    return f"gradcheck could check nothing: {why}."


def _first_check(arguments: Arguments, against: Callable[..., Any] | None, rtol: float) -> Check:
    """Run the function for the first time, and refuse one that cannot be checked."""
    point, began = arguments.leaves.gather(data_of), next_serial()
    if not np.isfinite(point).any():
        raise ValueError(
            "gradcheck has no finite numbers to check. Give it a point, as in gradcheck(f, 1.5), "
            "or a model's parameters, as in gradcheck(loss, params=model.parameters())."
        )
    try:
        check = Check(arguments, point, 1, against, rtol)
    except IndexError as error:
        error.add_note("gradcheck makes its arguments floats. Close over indices and class labels.")
        raise
    except TypeError:
        if against is None:
            raise
        arguments.takes_nodes = False  # to mark a hand-derived gradient, math.exp will do
        check = Check(arguments, point, 1, against, rtol)

    trial = check.first
    if trial.nodes and trial.result.op is not None and trial.result.serial < began:
        raise ValueError(
            "The function returned a result that was computed earlier. gradcheck moves the inputs "
            "and calls it again, so it must compute its result: lambda: loss(model(X), y)."
        )
    if not math.isfinite(trial.height) or not np.size(data_of(trial.result)):
        raise ValueError(
            f"gradcheck needs a finite result, but here it is {data_of(trial.result)!r:.80}. "
            "Try a point inside the function's domain."
        )
    if not math.isclose(again := trial.height_at(point), trial.height, rel_tol=1e-14):
        raise ValueError(
            f"The function gave {trial.height} and then {again} at the same point, so differences "
            "would mean nothing. Fix its random seed, or draw its random numbers outside it."
        )
    if against is not None and np.size(data_of(trial.result)) != 1:
        raise ValueError(
            "against= needs a function that returns one number, but the shape is "
            f"{np.shape(data_of(trial.result))}. Sum it."
        )
    return check


def gradcheck(
    f: Callable[..., Any],
    *args: Any,
    params: Any = None,
    against: Callable[..., Any] | None = None,
    order: int = 1,
    rtol: float = 1e-6,
) -> GradientReport:
    """Check the gradient of `f(*args)` by central differences in float64.

    Every number and array in `args` is checked, and so are `params`: leaves that `f` reads by
    itself, such as a model's. They are left as they were found. `against(*args)` gives a
    hand-derived gradient to mark in place of the engine's. `order=2` checks second derivatives too.

    It returns a report, or raises `GradientError`, naming the input and the operation at fault.

    >>> gradcheck(lambda x: x.relu(), 0.0).rows[0].slopes
    (0.0, 1.0)
    """
    __tracebackhide__ = True  # pytest then shows the caller's line and the report, not this code
    refuse_while_tracing("Calling gradcheck", "Check the function before compiling it.")
    if not callable(f) or (against is not None and not callable(against)):
        raise TypeError(
            "gradcheck takes functions, which it calls at many points: gradcheck(f, 1.5), "
            "gradcheck(f, 1.5, against=df) or gradcheck(lambda: loss(...), params=...)."
        )
    if order not in (1, 2) or (order == 2 and against is not None):
        raise ValueError(f"order must be 1 or 2, and 1 with against=, but it is {order!r}.")
    if not 0 <= rtol < 1:
        raise ValueError(f"rtol is a relative error, from 0 up to 1, but it is {rtol!r}.")

    arguments = Arguments(f, args, params)
    with arguments.leaves.borrowed(), recording(), np.errstate(all="ignore"):
        check = _first_check(arguments, against, rtol)
        report = GradientReport(check.first.result, arguments.names, len(check.point))
        if np.size(data_of(report.root)) > 1:
            report.notes.append("The result has several entries, added up with random weights.")
        _conclude(check, report)
        if order == 2 and report.passed:
            _conclude(dataclasses.replace(check, order=2), report)
    if not report.passed:
        raise GradientError(report)
    return report
