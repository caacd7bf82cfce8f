"""The sentences that say why a gradient check failed."""

import math
from collections.abc import Sequence

from autograd.checking.blame import Fault
from autograd.checking.report import Row
from autograd.node import Node
from autograd.worked.writing import format_number, write_data

_MOST_NAMES = 4


def listed(names: Sequence[str]) -> str:
    """a, b and c"""
    names = list(dict.fromkeys(names))
    if len(names) > _MOST_NAMES:
        names[_MOST_NAMES - 1 :] = [f"{len(names) - _MOST_NAMES + 1} more"]
    return names[0] if len(names) == 1 else f"{', '.join(names[:-1])} and {names[-1]}"


def usual_slip(claim: float, numeric: float) -> str:
    """What the ratio of two slopes suggests, if anything."""
    ratio = numeric / claim if claim and numeric else math.nan
    if math.isclose(ratio, -1, rel_tol=1e-5):
        return " (the sign is wrong)"
    if math.isfinite(ratio) and ratio and abs(abs(ratio) - 1) > 0.1:
        for factor, kind in ((ratio, "small"), (1 / ratio, "large")):
            if 1 < factor < 10_000 and math.isclose(factor, round(factor), rel_tol=5e-6):
                return f" ({round(factor)} times too {kind})"
    return ""


def comparison(claim: float, numeric: float) -> str:
    """Two slopes, and the usual slip that their ratio suggests."""
    both = f"{format_number(claim, 7)} where the slope is {format_number(numeric, 7)}"
    return both + usual_slip(claim, numeric)


def wrong_gradient(rows: Sequence[Row], subject: str) -> str:
    """Which inputs are wrong."""
    first = rows[0]
    start = f"The {subject} of {listed([row.name for row in rows])} is wrong"
    if first.slopes is not None:
        return f"{start}."
    if len(rows) == 1:
        return f"{start}: it is {comparison(first.analytic, first.numeric)}."
    slips = {usual_slip(row.analytic, row.numeric) for row in rows}  # such as a forgotten 1/n
    return f"{start}{slips.pop() if len(slips) == 1 else ''}."


def wrong_rule(fault: Fault) -> str:
    """Which rule is wrong, and how."""
    node = fault.node
    assert node.op is not None
    rule = f"The rule of {node.op.name}"
    if fault.position is not None and len(node.inputs) > 1:
        rule += f" for its input {fault.position + 1} of {len(node.inputs)}"
    if fault.error is not None:
        need = " on nodes, which second derivatives need" if fault.order == 2 else ""
        return f"{rule} fails{need}. {type(fault.error).__name__}: {fault.error}"
    if fault.order == 2:
        return (
            f"{rule} gives the right slope but a wrong second derivative. Write it with operators "
            "and autograd's or NumPy's functions, and without .data, .item() or detach."
        )
    if fault.ignores_g:
        return f"{rule} ignores g. By the chain rule, it must return g times the local derivative."
    return f"{rule} is wrong: {_use(node)}, it gives {comparison(fault.claim, fault.numeric)}."


def _use(node: Node) -> str:
    assert node.op is not None
    operands = [write_data(x, 6).text for x in node.input_data[:_MOST_NAMES]]
    more = ", …" if len(node.inputs) > _MOST_NAMES else ""
    weighted = " with a random g" if math.prod(node.shape) > 1 else ""
    return f"in {node.op.name}({', '.join(operands)}{more}){weighted}"


def cut(way: str | None) -> str:
    """Why a gradient is wrong although every rule is right."""
    if way is not None:
        return f"The rules are right, but the gradient is cut by {way}."
    return (
        "The rules are right, so the graph is not the whole function. Look for detach, no_grad, "
        ".data or .item(), or for a branch that is taken only at this very point."
    )


def not_finite(singular: Sequence[Node]) -> str:
    """Why a gradient is nan or inf although every rule is right."""
    names = [node.op.name for node in singular if node.op is not None]
    if not names:
        return "The rules are right, but a number overflows or is nan on the way."
    return f"The rules are right, but {names[0]} has no finite slope at this point."
