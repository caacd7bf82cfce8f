"""From what was typed or pasted to tokens, each with one spelling."""

import re
import unicodedata
from typing import Literal, NamedTuple

MOST_CHARACTERS = 10_000

_LOWERED = "₀₁₂₃₄₅₆₇₈₉ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜₓ"
_RAISED = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ᵃᵇᶜᵈᵉᶠᵍʰⁱʲᵏˡᵐⁿᵒᵖʳˢᵗᵘᵛʷˣʸᶻ"
_LAYER = r"⁽[⁰¹²³⁴⁵⁶⁷⁸⁹]+⁾"  # in W⁽¹⁾ the bracketed number is part of the name

_GREEK = {
    unicodedata.name(letter).split()[-1].lower().replace("lamda", "lambda"): letter
    for letter in "αβγδεζηθικλμνξπρστυφχψω"
}
_SAME_SIGN = {
    **dict.fromkeys("−–—‐‑‒", "-"),
    **dict.fromkeys("×·⋅∙•∗✕", "*"),
    **dict.fromkeys("÷∕⁄", "/"),
    **dict.fromkeys("ˆ↑", "^"),
    **dict.fromkeys('$"“”‘’`', " "),  # what a copied formula is wrapped in
    "∣": "|",
    "≔": "=",
}
_LATEX_COMMANDS = {"cdot": "*", "times": "*", "div": "/", "sqrt": "√", "frac": r"\frac", **_GREEK}
_LATEX_COMMANDS |= {"dfrac": r"\frac", "tfrac": r"\frac", "lvert": "|", "rvert": "|"}
_LATEX_COMMANDS |= dict.fromkeys(("left", "right", "quad", "qquad", "big", "Big"), "")

_LETTER = rf"(?![{_LOWERED}{_RAISED}])[^\W\d]"
_TOKEN = re.compile(
    rf"""
    (?P<number> (?:\d+\.?\d*|\.\d+) (?:[eE][-+]?\d+)? )
    | (?P<name> {_LETTER} (?:{_LETTER}|[\d{_LOWERED}\u0300-\u036f]|{_LAYER})* )
    | (?P<raised> [{_RAISED}]+ )
    | (?P<sign> \*\* | := | \\frac | [-+*/^=(){{}}\[\]|,;√] )
    | (?P<space> \s+ )
    | (?P<other> . )
    """,
    re.VERBOSE,
)


class FormulaError(ValueError):
    """A formula cannot be read. The message is one line, which says why."""


class Token(NamedTuple):
    kind: Literal["number", "name", "sign", "end"]
    text: str
    spaced: bool = True  # whether white space comes before it


def variable_key(name: str) -> str:
    """What the spellings of one name share: w1, w_1 and w₁; θ and theta."""
    plain = unicodedata.normalize("NFKC", name)
    plain = re.sub(r"^[a-z]+", lambda word: _GREEK.get(word[0], word[0]), plain)
    return re.sub(r"^(.)_(?=[^_])|_(?=\d)", lambda match: match[1] or "", plain)


def tokenize(text: str) -> list[Token]:
    """The tokens of a text, the last of kind "end"."""
    if len(text) > MOST_CHARACTERS:
        raise FormulaError(
            f"The formula has {len(text):,} characters, and the limit is {MOST_CHARACTERS:,}. "
            "Write it in Python, and call explain there."
        )
    return [*_scan(_plain(text)), Token("end", "")]


def _scan(text: str) -> list[Token]:
    tokens: list[Token] = []
    spaced = True
    for match in _TOKEN.finditer(text):
        kind, found = match.lastgroup, match[0]
        if kind == "other":
            raise FormulaError(
                f"A formula cannot hold {found!r}. Use numbers, names, brackets, + - * / ^ and "
                "functions such as tanh(x)."
            )
        if kind == "raised":  # x⁻¹ is x^(-1)
            level = unicodedata.normalize("NFKC", found).replace("−", "-")
            tokens += _scan(f"^({level})")
        elif kind == "number" or kind == "name":
            tokens.append(Token(kind, found, spaced))  # type: ignore[arg-type]
        elif kind == "sign":
            tokens.append(Token("sign", {"**": "^", ":=": "="}.get(found, found), spaced))
        spaced = kind == "space"
    return tokens


def _plain(text: str) -> str:
    """The text without the habits of word processors, LaTeX and Python."""
    text = unicodedata.normalize("NFC", "".join(map(_plain_character, text)))
    text = re.sub(r"\\(?:mathrm|mathit|operatorname|text)\s*\{(\w+)\}", r"\1", text)
    text = re.sub(
        r"\\hat\s*\{?(\w)(?:(?<=\{\w)\})?",
        lambda match: unicodedata.normalize("NFC", match[1] + "\u0302"),
        text,
    )
    text = re.sub(r"\\([A-Za-z]+)", _latex_command, text)
    text = re.sub(r"\\[,;:! ()\[\]]", " ", text)
    text = re.sub(r"_\{(\w+)\}|(?<=\w)\[(\d+)\]", lambda match: f"_{match[1] or match[2]}", text)
    text = re.sub(r"\b(?:np|numpy|math|torch|autograd)\.(?=[a-z])", "", text)
    return re.sub(r"\.(?=\s+[^\W\d]\w*\s*=|\s*$)", " ", text)  # a sentence's full stop


def _latex_command(match: re.Match[str]) -> str:
    return " " + _LATEX_COMMANDS.get(match[1], match[1])


def _plain_character(character: str) -> str:
    if character in _SAME_SIGN:
        return _SAME_SIGN[character]
    if character in _LOWERED or character in _RAISED:
        return character
    if unicodedata.category(character) == "Cf":
        return ""  # invisible: a zero-width space, a byte-order mark
    plain = unicodedata.normalize("NFKC", character)  # 𝑥 is x, and a full-width 2 is 2
    if "⁄" in plain:
        return r"\frac{" + plain.replace("⁄", "}{") + "}"  # ½
    return plain
