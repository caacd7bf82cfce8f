"""What `gradcheck` returns and raises."""

from __future__ import annotations

import html
import math
from dataclasses import dataclass, field
from typing import Any

from autograd.checking.slopes import Verdict
from autograd.node import Node
from autograd.worked.writing import format_number

_MOST_ROWS = 20
_DIGITS = 8
_HEADINGS = ("input", "analytic", "numeric", "error", "verdict")
_SEVERITY = {"wrong": 0, "kink": 1, "ok": 2}


@dataclass(frozen=True)
class Row:
    """One comparison. `node` is None if it was made along a random direction."""

    name: str
    node: Node | None
    analytic: float
    numeric: float
    verdict: Verdict
    slopes: tuple[float, float] | None = None  # at a kink: to the left, and to the right
    order: int = 1
    blurred: bool = False  # it agrees only as far as rounding lets differences tell

    @property
    def error(self) -> float:
        """The difference, as a share of the larger of the two numbers."""
        if self.analytic == self.numeric:
            return 0.0
        return abs(self.analytic - self.numeric) / max(abs(self.analytic), abs(self.numeric))

    def cells(self) -> tuple[str, ...]:
        """The row as it is printed."""
        numeric, error, verdict = format_number(self.numeric, _DIGITS), "", str(self.verdict)
        if self.slopes is not None:
            left, right = ("none" if math.isnan(x) else format_number(x, 6) for x in self.slopes)
            numeric, verdict = "", f"{verdict}: slopes {left} and {right}"
        elif self.blurred:
            verdict = "ok, to within rounding"
        elif math.isfinite(self.error):
            error = format_number(self.error, 2)
        name = self.name if self.order == 1 else f"{self.name} (second order)"
        return name, format_number(self.analytic, _DIGITS), numeric, error, verdict


@dataclass(repr=False)
class GradientReport:
    """The outcome of a gradient check. Print it for a table, or pass it to `viz.draw`."""

    root: Any  # the function's result: a node, unless the function worked on plain numbers
    names: dict[Node, str]
    entries: int  # how many numbers the inputs hold
    rows: list[Row] = field(default_factory=list)
    verdicts: dict[Node, Verdict] = field(default_factory=dict)  # of inputs, and of wrong rules
    causes: list[str] = field(default_factory=list)  # why it failed
    notes: list[str] = field(default_factory=list)

    @property
    def passed(self) -> bool:
        return not self.causes

    def __bool__(self) -> bool:
        return self.passed

    @property
    def summary(self) -> str:
        """The outcome in one line."""
        if not self.passed:
            return f"Gradient check failed. {self.causes[0]}"
        found = [f"{self.entries:,} {'entry' if self.entries == 1 else 'entries'}"]
        errors = [row.error for row in self.rows if row.verdict == "ok" and not row.blurred]
        if errors:
            found.append(f"largest error {format_number(max(errors), 2)}")
        if kinks := {row.name for row in self.rows if row.verdict == "kink"}:
            sampled = len({row.name for row in self.rows}) < self.entries
            found.append(f"{'at least ' if sampled else ''}{len(kinks)} at a kink")
        return f"Gradient check passed: {', '.join(found)}."

    def _layout(self) -> tuple[list[str], list[tuple[str, ...]], list[str]]:
        """The lines above the table, the table, and the lines below it."""
        rows, below = self.rows, list(dict.fromkeys(self.notes))
        if len(rows) > _MOST_ROWS:
            rows = sorted(rows, key=lambda row: _SEVERITY[row.verdict])[:_MOST_ROWS]
            below.insert(0, f"… and {len(self.rows) - _MOST_ROWS} more, none worse, in .rows.")
        table = [_HEADINGS, *[row.cells() for row in rows]] if rows else []
        return [self.summary, *self.causes[1:]], table, below

    def __str__(self) -> str:
        above, table, below = self._layout()
        widths = [max(map(len, column)) for column in zip(*table, strict=True)]
        lines = [
            "  ".join(
                ["", name.ljust(widths[0]), *map(str.rjust, numbers, widths[1:]), verdict]
            ).rstrip()
            for name, *numbers, verdict in table
        ]
        return "\n\n".join("\n".join(part) for part in (above, lines, below) if part)

    __repr__ = __str__

    def _repr_html_(self) -> str:
        above, table, below = self._layout()

        def tagged(tag: str, texts: Any) -> str:
            return "".join(f"<{tag}>{html.escape(text)}</{tag}>" for text in texts)

        rows = [f"<tr>{tagged('td' if k else 'th', row)}</tr>" for k, row in enumerate(table)]
        return f"{tagged('p', above)}<table>{''.join(rows)}</table>{tagged('p', below)}"


class GradientError(AssertionError):
    """A gradient is wrong. `report` has the whole check."""

    __module__ = "autograd"  # as users import it, and short in a test's one-line summary

    def __init__(self, report: GradientReport) -> None:
        super().__init__(report)
        self.report = report
