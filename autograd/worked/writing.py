"""Numbers, arrays and names, written once as Unicode text and once as LaTeX."""

from __future__ import annotations

import math
import re
import unicodedata
from collections.abc import Iterable
from dataclasses import dataclass
from typing import Any

import numpy as np

MOST_ENTRIES = 9  # a larger array is shown by its shape

_LOWERED, _LEVEL_BELOW = "₀₁₂₃₄₅₆₇₈₉₊₋₍₎ₐₑₕᵢⱼₖₗₘₙₒₚᵣₛₜₓ", "0123456789+-()aehijklmnoprstx"
_RAISED, _LEVEL_ABOVE = "⁰¹²³⁴⁵⁶⁷⁸⁹⁺⁻⁽⁾ⁱᵏˡⁿ", "0123456789+-()ikln"
TO_SUBSCRIPT = str.maketrans(_LEVEL_BELOW, _LOWERED)
TO_SUPERSCRIPT = str.maketrans(_LEVEL_ABOVE, _RAISED)
_TO_LEVEL = str.maketrans(_LOWERED + _RAISED, _LEVEL_BELOW + _LEVEL_ABOVE)

# Most Greek letters have a command of their own name. LaTeX borrows the rest from Latin.
_GREEK = {
    letter: "\\" + (word.title() if letter.isupper() else word).replace("amda", "ambda")
    for letter in "αβγδεζηθικλμνξπρστυφχψωΓΔΘΛΞΠΣΥΦΨΩ"
    for word in [unicodedata.name(letter).split()[-1].lower()]
}
_GREEK |= dict(zip("ΑΒΕΖΗΙΚΜΝΟΡΤΧο", "ABEZHIKMNOPTXo", strict=True))
_GREEK |= {"ς": r"\varsigma", "ϑ": r"\vartheta", "ϕ": r"\phi", "ϵ": r"\epsilon", "ℓ": r"\ell"}
_ACCENTS = {"\u0302": r"\hat", "\u0303": r"\tilde", "\u0304": r"\bar"}
_SYMBOL = re.compile(
    rf"(?P<base>[A-Za-z]+|[{''.join(_GREEK)}])(?P<accent>[{''.join(_ACCENTS)}])?"
    rf"(?P<before>[{_RAISED}]*)(?P<below>_?[0-9]+|[{_LOWERED}][{_LOWERED},]*)?"
    rf"(?P<after>[{_RAISED}]*)"
)
# Inside \text, LaTeX and MathJax disagree about escapes. These work in both, outside it.
_SPECIAL = {
    **{char: "\\" + char for char in "#$%&_{}"},
    **{char: f"{{{char}}}" for char in "<>|"},
    "\\": r"{\backslash}",
    "^": r"{\hat{\ }}",
    "~": r"{\sim}",
    "−": "{-}",
    "·": r"{\cdot}",
    "′": "{}'",
    "∂": r"{\partial}",
    "∇": r"{\nabla}",
    "√": r"{\surd}",
    "ᵀ": r"{}^{\top}",
    '"': r'\texttt{"}',
    **{char: f"{{}}_{{{char.translate(_TO_LEVEL)}}}" for char in _LOWERED},
    **{char: f"{{}}^{{{char.translate(_TO_LEVEL)}}}" for char in _RAISED},
    **{letter: f"{{{command}}}" for letter, command in _GREEK.items()},
}
_AT_SPECIAL = re.compile(f"([{re.escape(''.join(_SPECIAL))}])")


@dataclass(frozen=True, slots=True)
class Math:
    """A piece of mathematics, as Unicode `text` and as `latex` with no surrounding $."""

    text: str
    latex: str

    def __str__(self) -> str:
        return self.text

    def __add__(self, other: Math) -> Math:
        return Math(self.text + other.text, self.latex + other.latex)

    def join(self, parts: Iterable[Math]) -> Math:
        """The parts with this between them, as in `str.join`."""
        parts = list(parts)
        return Math(
            self.text.join(part.text for part in parts),
            self.latex.join(part.latex for part in parts),
        )

    def bracketed(self) -> Math:
        """This, in round brackets."""
        tall = r"\frac" in self.latex or r"\begin" in self.latex
        return Math(f"({self.text})", rf"\left({self.latex}\right)" if tall else f"({self.latex})")

    def _repr_latex_(self) -> str:
        return f"${self.latex}$"


EQUALS = Math(" = ", " = ")
COMMA = Math(", ", ", ")
TIMES = Math(" · ", r" \cdot ")
DOTS = Math("…", r"\cdots")


def format_number(x: float, digits: int = 4) -> str:
    """A number to so many significant digits. Below a million, the whole part is kept in full.

    >>> format_number(-0.123456), format_number(12345.6), format_number(0.00001), format_number(2.0)
    ('−0.1235', '12346', '1e−5', '2')
    """
    check_digits(digits)
    x = float(x) + 0.0  # adding 0 turns -0 into 0
    mantissa, _, exponent = f"{x:.{digits - 1}e}".partition("e")
    if not math.isfinite(x):
        written = mantissa
    elif -4 <= int(exponent) < 6:
        written = _trimmed(f"{x:.{max(digits - 1 - int(exponent), 0)}f}")
    else:
        written = f"{_trimmed(mantissa)}e{int(exponent)}"
    return written.replace("-", "−")


def check_digits(digits: int) -> None:
    """Refuse a number of digits that a float cannot show."""
    if not isinstance(digits, int | np.integer) or not 1 <= digits <= 17:
        raise ValueError(f"digits counts significant digits, from 1 to 17, but is {digits!r}.")


def _trimmed(decimal: str) -> str:
    return decimal.rstrip("0").rstrip(".") if "." in decimal else decimal


def write_number(x: float, digits: int) -> Math:
    """One number."""
    text = format_number(x, digits)
    latex = text.replace("−", "-").replace("inf", r"\infty").replace("nan", r"\mathrm{nan}")
    return Math(text, re.sub(r"e(-?\d+)$", r" \\times 10^{\1}", latex))


def is_small(data: Any) -> bool:
    """Whether every entry can be written out."""
    return 0 < np.size(data) <= MOST_ENTRIES and np.ndim(data) <= 2


def write_shape(shape: tuple[int, ...]) -> Math:
    """What stands for an array whose entries are left out, such as ⟨32×10⟩."""
    sizes = Math("×", r" \times ").join(Math(str(size), str(size)) for size in shape)
    return Math("⟨", r"\langle ") + sizes + Math("⟩", r" \rangle")


def write_data(data: Any, digits: int) -> Math:
    """A number, a small array's entries, or a large array's shape."""
    if np.ndim(data) == 0:
        return write_number(data, digits)
    if not is_small(data):
        return write_shape(data.shape)
    rows = [
        Math(", ", " & ").join(write_number(x, digits) for x in row) for row in np.atleast_2d(data)
    ]
    body = Math("], [", r" \\ ").join(rows)
    text = "[" * data.ndim + body.text + "]" * data.ndim
    return Math(text, rf"\begin{{bmatrix}} {body.latex} \end{{bmatrix}}")


def format_data(data: Any, digits: int = 4) -> str:
    """A number, a small array's entries, or a large array's shape, as a worked solution has them.

    >>> format_data(np.array([0.5, -1 / 3])), format_data(np.ones((32, 10)))
    ('[0.5, −0.3333]', '⟨32×10⟩')
    """
    return write_data(data, digits).text


def write_words(words: str) -> Math:
    """Any text, with nothing in it that LaTeX would act on."""
    pieces = _AT_SPECIAL.split(re.sub(r"\s", " ", words))
    latex = "".join(_SPECIAL.get(piece, rf"\text{{{piece}}}") for piece in pieces if piece)
    return Math(words, latex)


def _latex_name(name: str) -> str:
    """A name in LaTeX: w1, θ₂ and ŷ become symbols, and anything else stays text."""
    symbol = _SYMBOL.fullmatch(unicodedata.normalize("NFD", name))
    if symbol is None:
        return write_words(name).latex
    base = symbol["base"]
    latex = _GREEK.get(base, base) if len(base) == 1 else rf"\mathrm{{{base}}}"
    if symbol["accent"]:
        latex = f"{_ACCENTS[symbol['accent']]}{{{latex}}}"
    if symbol["below"]:
        latex += f"_{{{symbol['below'].lstrip('_').translate(_TO_LEVEL)}}}"
    if above := symbol["before"] + symbol["after"]:
        latex += f"^{{{above.translate(_TO_LEVEL)}}}"
    return latex


def write_name(name: str) -> Math:
    """A name as it stands in a formula. One that is itself a formula, like x*w, gets brackets."""
    written = Math(name, _latex_name(name))
    outside_indices = re.sub(r"\[[^\[\]]*\]|(?<=[₀-₉]),", "", name)
    if re.search(r"[\s+\-−*·×/^@<>=|,]|^[0-9.]*$", outside_indices):
        return written.bracketed()
    return written


def write_derivative(of: Math, by: Math) -> Math:
    """∂of/∂by."""
    return Math(f"∂{of}/∂{by}", rf"\frac{{\partial {of.latex}}}{{\partial {by.latex}}}")


def aligned(lines: Iterable[str]) -> str:
    """Lines of LaTeX, one under the other, aligned at their first &."""
    return "\\begin{aligned}\n" + " \\\\\n".join(lines) + "\n\\end{aligned}"
