"""From assignments to a graph of Values."""

import graphlib
import math
import re
from collections.abc import Iterable, Mapping
from typing import Any, NamedTuple

import autograd as ag
from autograd import Op, Value
from viz.formula.parser import Assignment, Postfix, parse
from viz.formula.tokens import FormulaError, variable_key

MOST_OPERATIONS = 500

_BARE = ""  # the key of a formula that has no name


class Formula(NamedTuple):
    """A formula that has been worked out, forwards."""

    result: Value
    variables: dict[str, Value]  # by `variable_key`
    unused: list[str]  # what was assigned, and has no part in the result

    def variable(self, name: str) -> Value:
        """The variable of this name, in any of its spellings."""
        if variable_key(name) not in self.variables:
            raise FormulaError(f"The result does not depend on anything named {name!r}.")
        return self.variables[variable_key(name)]


def read_formula(text: str, constants: Iterable[str] = ()) -> Formula:
    """Build the graph of a text that holds a formula and its values, in any order.

    A name that is assigned a number is a leaf, and gets a gradient unless it is in `constants`.

    >>> read_formula("e = a·b; L = e² where a = 2, b = −3").result.data
    36.0
    """
    assignments = parse(text)
    _check_size(assignments)
    definitions = _by_key(assignments)
    needs = {key: _keys_in(each.postfix, definitions) for key, each in definitions.items()}
    order = _in_order(needs, definitions)
    result = _result(needs, definitions)

    wanted = {result}
    for key in reversed(order):
        wanted.update(needs[key] if key in wanted else ())
    _check_values([definitions[key] for key in definitions if key in wanted], definitions)
    fixed = {variable_key(name): name for name in constants}
    for key, name in fixed.items():
        if needs.get(key, True):
            raise FormulaError(f"{name} cannot be a constant: it is not given a number.")

    spelled = _spellings(assignments)
    variables: dict[str, Value] = {}
    for key in filter(wanted.__contains__, order):
        found = _work_out(definitions[key].postfix, variables)
        if not isinstance(found, Value):
            if not math.isfinite(found):
                raise FormulaError(f"{spelled[key]} must be a finite number, but it is {found}.")
            found = ag.constant(found) if key in fixed else Value(found)
        if found.label is None and key != _BARE:
            found.label = spelled[key]
        variables[key] = found
    if not variables[result].requires_grad:
        raise FormulaError("Every input is a constant, so there is no gradient to find.")
    unused = [spelled.get(key, "a formula") for key in definitions if key not in wanted]
    return Formula(variables[result], variables, unused)


def _check_size(assignments: list[Assignment]) -> None:
    count = sum(isinstance(item, Op) for each in assignments for item in each.postfix)
    if count > MOST_OPERATIONS:
        raise FormulaError(
            f"The formula has {count:,} operations, and the limit is {MOST_OPERATIONS}. "
            "Write it in Python, and call explain there."
        )


def _by_key(assignments: list[Assignment]) -> dict[str, Assignment]:
    definitions: dict[str, Assignment] = {}
    for assignment in assignments:
        key = _BARE if assignment.name is None else variable_key(assignment.name)
        if key == _BARE and key in definitions:
            raise FormulaError("There are two formulas with no name. Name them, as in e = a*b.")
        if key in definitions:
            raise FormulaError(f"{assignment.name} is assigned twice. Give one another name.")
        definitions[key] = assignment
    return definitions


def _names_in(postfix: Postfix) -> list[str]:
    return [item for item in postfix if isinstance(item, str)]


def _keys_in(postfix: Postfix, definitions: Mapping[str, Assignment]) -> list[str]:
    """The assignments that a formula reads."""
    return [key for key in map(variable_key, _names_in(postfix)) if key in definitions]


def _spellings(assignments: list[Assignment]) -> dict[str, str]:
    """Each name as it was first written."""
    spelled: dict[str, str] = {}
    for name, postfix in assignments:
        for each in [name, *_names_in(postfix)] if name else _names_in(postfix):
            spelled.setdefault(variable_key(each), each)
    return spelled


def _in_order(needs: Mapping[str, list[str]], definitions: Mapping[str, Assignment]) -> list[str]:
    """The keys as written, except that each comes after those it needs."""
    try:
        graphlib.TopologicalSorter(needs).prepare()
    except graphlib.CycleError as error:
        name = definitions[error.args[1][0]].name
        raise FormulaError(f"{name} is defined by itself. Give each step its own name.") from None
    order: dict[str, None] = dict.fromkeys(key for key in needs if not needs[key])
    waiting = list(needs)[::-1]
    while waiting:
        missing = [key for key in needs[waiting[-1]] if key not in order]
        if missing:
            waiting.append(missing[0])
        else:
            order[waiting.pop()] = None
    return list(order)


def _result(needs: Mapping[str, list[str]], definitions: Mapping[str, Assignment]) -> str:
    """The last formula that no other one reads."""
    read = {key for keys in needs.values() for key in keys}
    formulas = [
        key
        for key, each in definitions.items()
        if key not in read and (needs[key] or _unknown(each.postfix, definitions))
    ]
    if not formulas:
        raise FormulaError('There is no formula with a variable in it. Try "L = a*b" a=2 b=3.')
    return formulas[-1]


def _unknown(postfix: Postfix, definitions: Mapping[str, Assignment]) -> list[str]:
    """The names that nothing gives a value to. π has one, and so has the e of eˣ."""
    stack: list[list[str]] = []  # for each operand, the unknown names in it
    for item in postfix:
        if isinstance(item, Op):
            operands = stack[-item.arity :]
            if item is ag.power and operands[0] == ["e"]:
                operands[0] = []
            # The empty string marks an operand as more than a bare name.
            stack[-item.arity :] = [["", *[name for names in operands for name in names if name]]]
        elif (
            isinstance(item, str) and (key := variable_key(item)) not in definitions and key != "π"
        ):
            stack.append([item])
        else:
            stack.append([])
    return [name for name in stack[0] if name]


def _check_values(used: list[Assignment], definitions: Mapping[str, Assignment]) -> None:
    names = [name for each in used for name in _unknown(each.postfix, definitions)]
    if not names:
        return
    names = list(dict.fromkeys(names))
    first = names[0]
    factors = re.findall(r".[\d₀-₉_]*", first)
    if all(variable_key(factor) in definitions for factor in factors):
        raise FormulaError(f"{first} has no value. To multiply, write {'*'.join(factors)}.")
    listed = ", ".join(names[:5]) + (", …" if len(names) > 5 else "")
    verb = "has" if len(names) == 1 else "have"
    raise FormulaError(f"{listed} {verb} no value. Add one after the formula, as in {first}=2.")


def _work_out(postfix: Postfix, variables: Mapping[str, Value]) -> Value | float:
    """Run a formula whose names all have values. Parts made of numbers alone stay numbers."""
    stack: list[Any] = []
    for item in postfix:
        if isinstance(item, Op):
            operands = stack[-item.arity :]
            is_exp = item is ag.power and operands[0] is math.e
            stack[-item.arity :] = [ag.exp(operands[1]) if is_exp else item(*operands)]
        elif isinstance(item, str):
            key = variable_key(item)
            stack.append(variables.get(key, math.pi if key == "π" else math.e))
        else:
            stack.append(item)
    result: Value | float = stack[0]
    return result
