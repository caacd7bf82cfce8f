"""From tokens to assignments. Each method of the parser is one line of this grammar:

assignments = [sum] {name "=" sum}
sum         = product {("+" | "-") product}
product     = signed {("*" | "/") signed}
signed      = ("+" | "-" | "√") signed | power
power       = atom ["^" signed]
atom        = number | name | name "(" sum {"," sum} ")" | "(" sum ")" | "|" sum "|"
"""

import difflib
import math
from typing import NamedTuple, TypeAlias

import autograd as ag
from autograd import OPERATIONS, Op
from viz.formula.tokens import FormulaError, Token, tokenize, variable_key

MOST_NESTING = 50

_BY_OWN_NAME = (
    "exp log log2 log10 log1p expm1 sqrt cbrt abs sin cos tan arcsin arccos arctan sinh cosh tanh "
    "arcsinh arccosh arctanh sigmoid relu leaky_relu softplus step sign square maximum minimum"
)
FUNCTIONS: dict[str, Op] = {name: OPERATIONS[name] for name in _BY_OWN_NAME.split()}
FUNCTIONS |= {"ln": ag.log, "σ": ag.sigmoid, "logistic": ag.sigmoid, "pow": ag.power}
FUNCTIONS |= {"max": ag.maximum, "min": ag.minimum}
FUNCTIONS |= {"asin": ag.arcsin, "acos": ag.arccos, "atan": ag.arctan}

_OPERATORS = {"+": ag.add, "-": ag.subtract, "*": ag.multiply, "/": ag.divide}
_CLOSING = {"(": ")", "[": "]", "{": "}", "|": "|"}
_JOINING_WORDS = ("where", "with", "at", "for", "and", "let")
_LEAKY_SLOPE = 0.01

# A formula in postfix order, so that it can be worked out with a stack and no recursion:
# a number, a variable's name, or an operation on the entries before it.
Postfix: TypeAlias = list[float | str | Op]


class Assignment(NamedTuple):
    name: str | None  # None for a formula with no "L =" before it
    postfix: Postfix


def parse(text: str) -> list[Assignment]:
    """The assignments in a text, in the order in which they are written."""
    return _Parser(tokenize(text)).assignments()


def _function(name: str) -> Op | None:
    return FUNCTIONS.get(variable_key(name.lower()))


class _Parser:
    def __init__(self, tokens: list[Token]) -> None:
        self.tokens, self.place, self.depth = tokens, 0, 0
        self.postfix: Postfix = []

    def peek(self, ahead: int = 0) -> Token:
        return self.tokens[min(self.place + ahead, len(self.tokens) - 1)]

    def take(self, *signs: str) -> str:
        """Move past the next token if it is one of these signs, and return it."""
        token = self.peek()
        if token.kind != "sign" or token.text not in signs:
            return ""
        self.place += 1
        return token.text

    def assignments(self) -> list[Assignment]:
        found: list[Assignment] = []
        while True:
            self.refuse_decimal_comma(self.place)
            separated = not found
            while self.take(";", ","):
                separated = True
            if self.peek().kind == "end":
                return found
            if self.peek().text in _JOINING_WORDS and self.target_length(1):
                self.place += 1
            name = None
            if length := self.target_length():
                name, self.place = self.peek().text, self.place + length
            elif not separated:
                raise self.unexpected()
            self.postfix = []
            self.sum()
            found.append(Assignment(name, self.postfix))

    def target_length(self, ahead: int = 0) -> int:
        """How many tokens make the "L =" or "f(x, y) =" that comes next; 0 if none does."""
        if self.peek(ahead).kind != "name":
            return 0
        length = 1
        if self.peek(ahead + 1).text == "(" and not _function(self.peek(ahead).text):
            length = 2
            while self.peek(ahead + length).kind == "name" or self.peek(ahead + length).text == ",":
                length += 1
            length += self.peek(ahead + length).text == ")"
        return length + 1 if self.peek(ahead + length).text == "=" else 0

    def sum(self) -> None:
        self.product()
        while sign := self.take("+", "-"):
            self.product()
            self.postfix.append(_OPERATORS[sign])

    def product(self) -> None:
        is_fraction = self.peek().text == r"\frac"
        self.signed()
        if is_fraction and self.peek().text == "(":  # ½(ŷ − y)² can mean only one thing
            self.signed()
            self.postfix.append(ag.multiply)
        while sign := self.take("*", "/"):
            self.signed()
            self.postfix.append(_OPERATORS[sign])

    def signed(self) -> None:
        self.depth += 1  # every way of nesting passes through here
        if self.depth > MOST_NESTING:
            raise FormulaError(
                f"The formula is nested more than {MOST_NESTING} deep. Give its parts names."
            )
        if sign := self.take("+", "-", "√"):
            self.signed()
            self.postfix += {"+": [], "-": [ag.negative], "√": [ag.sqrt]}[sign]
        else:
            self.power()
        self.depth -= 1

    def power(self) -> None:
        self.atom()
        if self.take("^"):
            self.signed()
            self.postfix.append(ag.power)

    def atom(self) -> None:
        token = self.peek()
        if opening := self.take(*_CLOSING):
            self.sum()
            self.close(opening)
            self.postfix += [ag.abs] if opening == "|" else []
        elif self.take(r"\frac"):
            for _ in ("above", "below"):
                if not self.take("{"):
                    raise FormulaError(r"Write a fraction as \frac{a}{b}, or as a/b.")
                self.sum()
                self.close("{")
            self.postfix.append(ag.divide)
        elif token.kind == "number":
            if math.isinf(float(token.text)):
                raise FormulaError(f"{token.text:.30} is too large. Numbers go up to 1e308.")
            self.place += 1
            self.postfix.append(float(token.text))
        elif token.kind == "name" and not (
            token.spaced and self.depth == 1 and self.target_length()
        ):
            self.place += 1
            self.name(token.text)
        else:
            before = f"after {self.tokens[self.place - 1].text!r}" if self.place else "at the start"
            raise FormulaError(f"A number or a name is missing {before}.")

    def name(self, name: str) -> None:
        """A variable, or a call."""
        op, following = _function(name), self.peek()
        if op is not None and (opening := self.take("(", "{", "[")):
            self.call(name, op, opening)
        elif op is not None and name in FUNCTIONS and name not in ("σ", "step", "min", "max"):
            how = f"{name}(x)^2" if following.text == "^" else f"{name}(x)"
            raise FormulaError(f"{name} is a function, so it needs brackets: write {how}.")
        elif following.text == "(" and not following.spaced:
            close = difflib.get_close_matches(name.lower(), FUNCTIONS, 1)
            hint = f"Did you mean {close[0]}?" if close else f"To multiply, write {name}*(…)."
            raise FormulaError(f"There is no function named {name!r} (--help lists them). {hint}")
        else:
            self.postfix.append(name)

    def call(self, name: str, op: Op, opening: str) -> None:
        self.sum()
        commas = []
        while self.take(","):
            commas.append(self.place - 1)
            self.sum()
        self.close(opening)
        count = len(commas) + 1
        if op.name == "leaky_relu" and count == 1:
            self.postfix.append(_LEAKY_SLOPE)
        elif count != op.arity:
            for comma in commas:
                self.refuse_decimal_comma(comma)
            if op not in (ag.maximum, ag.minimum) or count == 1:
                raise FormulaError(f"{name} takes {op.arity} argument(s), but is given {count}.")
            self.postfix += [op] * (count - 2)
        self.postfix.append(op)

    def close(self, opening: str) -> None:
        if self.take(_CLOSING[opening]):
            return
        self.refuse_decimal_comma(self.place)
        following = self.peek()
        if following.kind == "end" or following.text in ";,)]}" or self.target_length():
            raise FormulaError(f"A {opening!r} is never closed: add its {_CLOSING[opening]!r}.")
        raise self.unexpected()

    def refuse_decimal_comma(self, place: int) -> None:
        if not 0 < place < len(self.tokens) - 1:
            return
        before, comma, after = self.tokens[place - 1 : place + 2]
        if comma.text == "," and before.kind == after.kind == "number" and not after.spaced:
            raise FormulaError(
                f"{before.text},{after.text} has a comma in it. Write decimals with a point, as in "
                f"{before.text}.{after.text}, and thousands with nothing between."
            )

    def unexpected(self) -> FormulaError:
        """The error for a token that follows a complete formula."""
        before, token = self.tokens[self.place - 1].text, self.peek().text
        if token in ")]}":
            return FormulaError(f"A {token!r} closes a bracket that was never opened.")
        if token == "=":
            return FormulaError("Only a name can stand before '=', as in L = a*b.")
        how = (
            f"write {before}*{token}"
            if before[-1].isalnum() and token[0].isalpha()
            else "put * there"
        )
        return FormulaError(
            f"An operator is missing between {before!r} and {token!r}. To multiply, {how}."
        )
