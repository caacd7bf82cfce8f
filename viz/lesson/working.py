"""An explanation's lines, cut up for typesetting: derivatives stacked, and each factor coloured."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple, TypeAlias

from autograd import Step, Term, Update, add, format_data
from viz.graph.scene import Scene
from viz.theme import Colour


class Run(NamedTuple):
    """Text in one style. With something `under` it, it is a fraction."""

    text: str
    colour: Colour = "ink"
    under: str = ""
    bold: bool = False


Clause: TypeAlias = list[Run]  # a line may break between clauses
Line: TypeAlias = list[Clause]


def derivative(of: Term, by: Term, colour: Colour = "gradient") -> Run:
    return Run(f"∂{of.symbol}", colour, f"∂{by.symbol}")


def stated(name: Run, result: str, colour: Colour) -> Clause:
    """name = result"""
    return [name, Run(" = "), Run(result, colour, bold=True)]


def definition(term: Term, scene: Scene) -> str:
    """e = a · b"""
    pieces = _pieces(term, scene)
    if not pieces:
        return scene.explanation.forward_step(term).symbols.text
    written = [
        scene.explanation.forward_step(x).symbols.text.removeprefix(f"{x.name} = ")
        if is_product
        else x.name
        for x, is_product in pieces
    ]
    return f"{term.name} = {_added(written)}"


def forward_line(term: Term, scene: Scene) -> Line:
    """e = a · b = 2 · −3 = −6"""
    text = str(scene.explanation.forward_step(term))
    if pieces := _pieces(term, scene):
        digits = scene.explanation.digits
        numbers = [
            scene.explanation.forward_step(x).numbers.text.partition(" = ")[0]
            if is_product
            else format_data(x.data, digits)
            for x, is_product in pieces
        ]
        text = f"{definition(term, scene)} = {_added(numbers)} = {format_data(term.data, digits)}"
    return _ending_in(_clauses(text, {}), "value")


def _pieces(term: Term, scene: Scene) -> list[tuple[Term, bool]]:
    """The products and the bias that a folded neuron's sum adds up, and which are products."""
    pieces = []
    total = term
    while total.op is add and scene.standing_for(total) is term:
        total, last = total.inputs
        pieces.append(last)
    if not any(scene.standing_for(x) is term for x in (total, *pieces) if x is not term):
        return []
    return [(x, scene.standing_for(x) is term) for x in (total, *reversed(pieces))]


def _added(pieces: list[str]) -> str:
    kept = pieces if len(pieces) <= 7 else [*pieces[:2], "…", *pieces[-2:]]
    return " + ".join(kept).replace(" + −", " − ")


def backward_line(step: Step, scene: Scene) -> Line:
    """∂L/∂a += ∂L/∂e · ∂e/∂a = ∂L/∂e · b = −2 · −3 = 6"""
    root, result, source = scene.explanation.root, step.result, step.input
    # A piece of a sum has the sum's gradient, so the sum's name can stand in for its own.
    whole = scene.standing_for(result)
    fractions = {
        _flat(derivative(result, source)): derivative(whole, source, "local"),
        _flat(derivative(root, result)): derivative(root, whole),
    }
    fractions.setdefault(_flat(derivative(root, source)), derivative(root, source))
    symbols = step.symbols.text.removesuffix(f"  ({step.reason})")
    line = _clauses(f"{symbols} = {step.numbers}", fractions)
    # At the root, ∂L/∂a is both the gradient and the local derivative.
    line[0][0] = line[0][0]._replace(colour="gradient")
    if type(step.local) is float:
        line[1:-1] = [_as_product(clause) for clause in line[1:-1]]
    reason = [[Run(f"  ({step.reason})", "muted")]] if step.reason else []
    return _ending_in(line, "gradient") + reason


def update_lines(update: Update, root: Term) -> list[Line]:
    gradient = derivative(root, update.term)
    change = _clauses(f"{update.symbols} = {update.numbers}", {_flat(gradient): gradient})
    return [change, _ending_in(_clauses(update.assignment.text, {}), "local")]


def path_line(text: str, steps: Sequence[Step]) -> Line:
    """∂L/∂e · ∂e/∂a = −2 · −3 = 6"""
    slopes = [derivative(step.result, step.input, "local") for step in (*steps[:10], *steps[-3:])]
    return _ending_in(_clauses(text, {_flat(run): run for run in slopes}), "gradient")


def total_line(text: str, root: Term, term: Term) -> Line:
    """∂L/∂a = 6 + 1 = 7"""
    gradient = derivative(root, term)
    return _ending_in(_clauses(text, {_flat(gradient): gradient}), "gradient")


def _flat(run: Run) -> str:
    return f"{run.text}/{run.under}"


def _clauses(text: str, fractions: Mapping[str, Run]) -> Line:
    """Cut before each equals sign but that of a definition, and pick out the fractions."""
    known = "|".join(map(re.escape, sorted(fractions, key=len, reverse=True))) or "(?!)"
    line: Line = [[]]
    for piece in filter(None, re.split(f"({known}| = | → )", text)):
        if piece in (" = ", " → ") and len(line[-1]) > 1:
            line.append([])
        line[-1].append(fractions.get(piece, Run(piece)))
    return line


def _as_product(clause: Clause) -> Clause:
    """Colour "= upstream · local", whether in symbols or in numbers."""
    equals, *rest = clause
    if len(rest) == 1:
        upstream, times, local = rest[0].text.partition(" · ")
        rest = [Run(upstream, "gradient"), Run(times + local)]
    if len(rest) != 2 or not rest[1].text.startswith(" · "):
        return clause
    return [equals, rest[0], Run(" · "), Run(rest[1].text[3:], "local")]


def _ending_in(line: Line, colour: Colour) -> Line:
    line[-1][-1] = line[-1][-1]._replace(colour=colour, bold=True)
    return line
