"""The check of one order of derivative at one point: first the whole, and then rule by rule."""

from __future__ import annotations

import dataclasses
import itertools
import math
from collections.abc import Callable
from typing import Any

import numpy as np

from autograd.checking import blame, by_hand
from autograd.checking.arguments import Arguments
from autograd.checking.report import Row
from autograd.checking.search import Finding, Search
from autograd.checking.trial import Trial, random_weights
from autograd.operation import Array

# In the units of `Trial.cost`: entries are checked one by one if a run for each costs no more.
_BUDGET = 100_000
_ALWAYS_ONE_BY_ONE = 12
_MOST_SAMPLES = 8
_MOST_ROUNDS = 6


@dataclasses.dataclass
class Check:
    """One order of derivative, checked at one point."""

    arguments: Arguments
    point: Array
    order: int
    against: Callable[..., Any] | None
    rtol: float

    def __post_init__(self) -> None:
        self.first = self.trial = Trial(self.arguments, self.arguments.leaves, self.point)
        self.rows: list[Row] = []
        self.audit = blame.Audit()
        self.malformed = ""  # what is wrong with the form of a hand-derived gradient
        self.unchecked = np.ones(len(self.point), bool)
        self.saw_something = False

    def run(self) -> Check:
        try:
            self.first.differentiate()
            if self.order == 2:
                self.trial = Trial(
                    blame.gradient_function(self.first), self.first.leaves, self.point
                )
                self.trial.differentiate()
        except blame.RULE_ERRORS:
            self.audit = blame.audit(self.first, self.order, self.rtol, suspicious=True)
            if not self.audit.faults:
                raise
            return self

        engine = self.trial.claim
        if self.against is not None:
            answer = self.against(*self.arguments.plain())
            try:
                self.trial.claim = by_hand.as_vector(answer, self.arguments)
            except by_hand.WrongForm as error:
                self.malformed = str(error)
                return self
        self._search(engine)
        if self.against is None:
            self.audit = blame.audit(self.first, self.order, self.rtol, bool(self.wrong))
        return self

    def _search(self, engine: Array) -> None:
        trial, search = self.trial, Search(self.trial, self.rtol)
        runs = _BUDGET / trial.cost
        if len(self.point) <= max(runs, _ALWAYS_ONE_BY_ONE):
            search.try_each()
        else:
            for entry in self._samples(engine, int(min(1 + runs / 10, _MOST_SAMPLES))):
                if search.unchecked[entry]:
                    search.try_entry(entry)
            search.try_together(rounds=int(min(1 + runs / 50, _MOST_ROUNDS)))
        self.rows = list(map(self._row, search.findings))
        self.unchecked = search.unchecked
        self.saw_something = any(map(self._is_evidence, search.findings))

    def _samples(self, engine: Array, count: int) -> list[int]:
        """Entries worth a row of their own: the steepest of some leaves, from first to last."""
        claim, leaves = self.trial.claim, self.trial.leaves
        chosen = np.linspace(0, len(leaves.nodes) - 1, count).round().astype(int).tolist()
        spans = [span for span in map(leaves.span, chosen) if span.stop > span.start]
        samples = [int(span.start + np.argmax(np.abs(claim[span]))) for span in spans]
        if self.against is not None and self.trial.nodes:
            # The engine cannot be the judge, but where it disagrees is the place to look.
            doubt = np.abs(claim - engine) * np.sqrt(1 / (np.abs(claim) + np.abs(engine) + 1e-300))
            samples.append(int(np.argmax(doubt)))
        return samples

    def _row(self, finding: Finding) -> Row:
        entry, claim, found = finding
        name, leaf = "all, along a random direction", None
        if entry is not None:
            k, index = self.trial.leaves.locate(entry)
            leaf = self.trial.leaves.nodes[k]
            name = self.arguments.names[leaf] + (str(list(index)) if index else "")
        blurred = found.verdict == "ok" and abs(claim - found.numeric) > self.rtol * abs(claim)
        return Row(
            name, leaf, claim, found.numeric, found.verdict, found.sides, self.order, blurred
        )

    def _is_evidence(self, finding: Finding) -> bool:
        """Whether a finding says anything in the claim's favour."""
        _, claim, found = finding
        if found.verdict != "ok" or not (self.first.reaches_leaves or found.numeric):
            return False
        # Where rounding hides the slope, the engine's rules are still checked one by one.
        return self.against is None or found.doubt < 0.01 * max(abs(claim), 1e-6)

    @property
    def wrong(self) -> list[Row]:
        return [row for row in self.rows if row.verdict == "wrong"]

    @property
    def failed(self) -> bool:
        return bool(self.wrong or self.audit.faults or self.malformed)

    def may_be_a_kink(self, row: Row) -> bool:
        """Right rules can miss the slope where several kinks meet, as in relu(x) − relu(−x)."""
        at_kink = row.slopes is not None or bool(self.audit.kinks)
        return at_kink and math.isfinite(row.analytic) and not self.audit.faults

    def nearby(self) -> Check | None:
        """The same check a little way off, inside the function's domain."""
        jitter = random_weights(self.point.shape, seed=5) * np.where(self.point, self.point, 1.0)
        jitter[~np.isfinite(jitter)] = 0.0
        for size, way in itertools.product(
            (1e-3, 1e-6, 1e-9), (jitter, np.abs(jitter), -np.abs(jitter), -jitter)
        ):
            point = self.point + size * way
            if math.isfinite(self.first.height_at(point)):
                return dataclasses.replace(self, point=point).run()
        return None
