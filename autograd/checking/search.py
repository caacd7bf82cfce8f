"""Which entries of a gradient are wrong? Each in turn if they are few, and all at once if not.

The slope along a random direction tests every entry for the price of one. When it is off, halving
the direction again and again leads to an entry that is to blame.
"""

import math
from typing import NamedTuple

import numpy as np

from autograd.checking.slopes import Curve, Measurement, estimate, measure
from autograd.checking.trial import Trial, magnitude, random_weights
from autograd.operation import Array


class Finding(NamedTuple):
    """A claimed slope with its verdict: for one entry, or else along a random direction."""

    entry: int | None
    claim: float
    measurement: Measurement


class Search:
    """The findings on one trial's claim."""

    def __init__(self, trial: Trial, rtol: float) -> None:
        self.trial, self.rtol = trial, rtol
        self.findings: list[Finding] = []
        # An entry that is inf or nan, such as a masked logit, has no neighbourhood to look at.
        self.unchecked = np.isfinite(trial.point)

    def try_entry(self, entry: int) -> Finding:
        """Check one entry."""
        trial = self.trial
        claim, position = float(trial.claim[entry]), float(trial.point[entry])

        def curve(distance: float) -> float:
            point = trial.point.copy()
            point[entry] += distance
            return trial.height_at(point)

        tolerance = self.rtol * abs(claim) if math.isfinite(claim) else 0.0
        found = measure(curve, trial.height, trial.noise, claim, tolerance, position)
        if found.verdict == "wrong" and abs(claim - found.numeric) < 2 * trial.claim_noise[entry]:
            found = found._replace(verdict="ok")
        self.findings.append(Finding(entry, claim, found))
        self.unchecked[entry] = False
        return self.findings[-1]

    def try_each(self) -> None:
        """Check every entry by itself."""
        for entry in np.flatnonzero(self.unchecked).tolist():
            self.try_entry(entry)

    def try_together(self, rounds: int) -> None:
        """Check the entries all at once. Each round sets aside one leaf that is found at fault."""
        leaves = self.trial.leaves
        for finding in self.findings:
            if finding.entry is not None and finding.measurement.verdict == "wrong":
                self.unchecked[leaves.span(leaves.locate(finding.entry)[0])] = False
        for _ in range(rounds):
            culprit = self._find_culprit()
            if culprit is None:
                self.unchecked[:] = False
                return
            assert culprit.entry is not None
            if culprit.measurement.verdict == "wrong":
                self.unchecked[leaves.span(leaves.locate(culprit.entry)[0])] = False

    def _find_culprit(self) -> Finding | None:
        trial = self.trial
        for entry in np.flatnonzero(self.unchecked & ~np.isfinite(trial.claim))[:1].tolist():
            return self.try_entry(entry)
        if not self.unchecked.any():
            return None

        # One direction moves each entry by a share of its own size, which suits mixed scales and
        # the edges of domains. The other moves all alike, which gives small entries a fair say.
        sizes = np.where(self.unchecked, np.abs(trial.point), 0.0)
        passed = []
        for seed, scale in enumerate((sizes, np.maximum(sizes, 1.0) * self.unchecked), start=2):
            direction = scale * random_weights(scale.shape, seed)
            if not direction.any():
                continue
            parts = np.where(direction != 0, trial.claim * direction, 0.0)
            claim = float(parts.sum())
            # The tolerance is that of one typical entry, since one wrong entry must not hide.
            tolerance = self.rtol * magnitude(parts) / math.sqrt(np.count_nonzero(direction))
            found = measure(self._along(direction), trial.height, trial.noise, claim, tolerance)
            if found.verdict == "ok":
                passed.append(Finding(None, claim, found))
                continue
            suspect = self.try_entry(self._narrow_down(direction, parts, found))
            if suspect.measurement.verdict != "ok":
                return suspect
        self.findings += passed
        return None

    def _along(self, direction: Array) -> Curve:
        return lambda distance: self.trial.height_at(self.trial.point + distance * direction)

    def _narrow_down(self, direction: Array, parts: Array, found: Measurement) -> int:
        """Keep the half of the entries whose slopes are further from their claim, down to one."""
        trial = self.trial

        def misses(entries: Array) -> Array:
            part = np.zeros_like(direction)
            part[entries] = direction[entries]
            seen = estimate(self._along(part), trial.height, trial.noise, found.step)
            claim = parts[entries].sum()
            return np.array([seen.left - claim, seen.right - claim])

        def size(miss: Array) -> float:
            return float(np.nan_to_num(np.abs(miss).sum(), nan=math.inf))

        entries = np.flatnonzero(direction)
        whole = misses(entries)
        while len(entries) > 1:
            first, second = np.array_split(entries, 2)
            in_first = misses(first)
            # Where the function is smooth, the halves add up to the whole.
            smooth = found.verdict == "wrong" and found.sides is None
            in_second = whole - in_first if smooth else misses(second)
            worse = size(in_first) >= size(in_second)
            entries, whole = (first, in_first) if worse else (second, in_second)
        return int(entries[0])
