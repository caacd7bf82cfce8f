"""Where trouble begins: the first nan or inf in either pass, and the death of a gradient."""

import math
from collections import defaultdict
from collections.abc import Iterator
from itertools import groupby
from operator import attrgetter
from typing import Any

import numpy as np

from autograd import Explanation, Step, Term, multiply
from viz.canvas.text import shorten
from viz.graph.cards import Card
from viz.graph.scene import Scene


def forward_marks(scene: Scene) -> dict[Card, str]:
    """The cards where a value is nan or inf although the inputs were not."""
    marks: dict[Card, str] = {}
    for term in scene.explanation.terms:
        fault = _fault(term.data)
        if not fault or (fault == "inf" and term.op is None and not term.requires_grad):
            continue  # a constant inf is deliberate, as in a mask or an open bound
        if all(_fault(x.data) not in (fault, "nan") for x in term.inputs):
            card = scene.card_of(term)
            marks.setdefault(card, f"{fault} begins {_where(card, term, scene)}")
    return marks


def backward_marks(scene: Scene) -> dict[Card, str]:
    """The cards where a sound gradient turns into nan or inf, or into nothing."""
    marks: dict[Card, str] = {}
    for term, fault in _spoiled_gradients(scene.explanation.steps):
        card = scene.card_of(term)
        marks.setdefault(card, f"gradient turns {fault} {_where(card, term, scene)}")
    dead: dict[Card, list[Term]] = defaultdict(list)
    for term in _dead_ends(scene.explanation):
        dead[scene.card_of(term)].append(term)
    for card, terms in dead.items():
        alike = [x for x in card.part.computed if x.op is terms[0].op]
        # Some units of a relu layer are always off. It is dead only if they all are.
        if card.part.kind not in ("neuron", "layer", "repeat") or _none_pass(alike, terms):
            marks.setdefault(card, f"gradient dies {_where(card, terms[0], scene)}")
    return marks


def _none_pass(alike: list[Term], dead: list[Term]) -> bool:
    return {term for term in alike if _nonzero(term.grad)} <= set(dead)


def _spoiled_gradients(steps: list[Step]) -> Iterator[tuple[Term, str]]:
    faults = {term: _fault(term.grad) for term in dict.fromkeys(step.input for step in steps)}
    inherited = set()  # the terms whose fault came to them along one edge
    for step in steps:
        if faults[step.input] and (fault := _fault(step.contribution)):
            if _fault(step.upstream) not in (fault, "nan"):
                yield step.result, fault
            if fault == faults[step.input]:
                inherited.add(step.input)
    # The rest spoiled in the adding up, as inf − inf does.
    yield from ((term, fault) for term, fault in faults.items() if fault and term not in inherited)


def _dead_ends(explanation: Explanation) -> Iterator[Term]:
    """The results that get a gradient and pass none of it on."""
    starved: set[Term] = set()  # they get no gradient, and nor does some leaf behind them
    for term in explanation.terms:
        cut_off = term.requires_grad and not _nonzero(term.grad)
        if cut_off and (term.op is None or not starved.isdisjoint(term.inputs)):
            starved.add(term)
    for result, steps in groupby(explanation.steps, attrgetter("result")):
        assert result.op is not None
        if result.op.elementwise and _nonzero(result.grad):
            # A factor of 0 is often meant: a weight's input, or the 1 − y of a cross-entropy.
            meant = result.op is multiply and not any(x.op and x in starved for x in result.inputs)
            if not meant and not any(_nonzero(step.contribution) for step in steps):
                yield result


def _nonzero(data: Any) -> bool:
    return data != 0 if type(data) is float else bool(np.any(data))


def _fault(data: Any) -> str:
    """ "nan", "inf", or "" for sound data."""
    if math.isfinite(data) if type(data) in (float, int) else np.isfinite(data).all():
        return ""
    return "nan" if np.isnan(data).any() else "inf"


def _where(card: Card, term: Term, scene: Scene) -> str:
    if not card.is_folded or card.part.group is not None:
        return "here"
    what = scene.explanation.forward_step(term).symbols.text if term.op else term.name
    return f"at {shorten(what, 36)}"
