"""The `chalkgrad` command."""

import argparse
import contextlib
import io
import math
import os
import re
import sys
import textwrap
from collections.abc import Sequence
from importlib import metadata
from pathlib import Path
from typing import NoReturn

import viz
from autograd import Explanation, Paths, Value, explain
from viz import demo
from viz.files import save_as
from viz.formula import read_formula
from viz.formula.parser import FUNCTIONS

_WALKTHROUGHS = (".html", ".pdf", ".gif")
_PICTURES = (".svg", ".png", ".dot")
_DOCUMENTS = (".tex",)
_WORKSHEETS = (".pdf", ".html")
_DEFAULT_WORKSHEET = Path("worksheet.pdf")

_EXAMPLES = f"""\
examples:
  chalkgrad explain "L = (a*b + c)^2" a=2 b=-3 c=10
  chalkgrad explain "e = a*b; L = tanh(e + c)" a=2 b=-3 c=6.5 -o steps.html
  chalkgrad explain "E = (σ(w*x) - y)^2 / 2" w=0.5 x=2 y=1 --constant x,y --lr 0.1

functions:
{textwrap.fill(" ".join(FUNCTIONS), 78, initial_indent="  ", subsequent_indent="  ")}"""


class _Parser(argparse.ArgumentParser):
    def error(self, message: str) -> NoReturn:
        self.exit(2, f"chalkgrad: {message} (see {self.prog} --help)\n")


def _parser() -> argparse.ArgumentParser:
    parser = _Parser(prog="chalkgrad", description="Backpropagation that you can watch.")
    parser.add_argument("--version", action="store_true", help="show the version and exit")
    commands = parser.add_subparsers(dest="command", title="commands")

    about = "work through the backward pass of a formula, and make slides of it"
    explaining = commands.add_parser(
        "explain",
        help=about,
        description=f"{about.capitalize()}.",
        epilog=_EXAMPLES,
        formatter_class=argparse.RawDescriptionHelpFormatter,
    )
    add = explaining.add_argument
    add("words", nargs="+", metavar="FORMULA", help="the formula in quotes, then values: a=2")
    add(
        "-o", "--out", action="append", type=Path, default=[], metavar="FILE",
        help="write a walkthrough (.html), slides (.pdf), an animation (.gif), the graph "
        "(.svg, .png, .dot) or the solution (.tex); may be repeated",
    )  # fmt: skip
    add("--worksheet", action="store_true", help="write an exercise with its answer key instead")
    add("--lr", type=float, metavar="RATE", help="end with a step of gradient descent")
    add("--constant", action="append", default=[], metavar="X,Y", help="inputs with no gradient")
    add("--paths", metavar="NAME", help="also write this gradient as a sum over paths")
    add("--digits", type=int, default=4, metavar="N", help="significant digits (default: 4)")
    add("--latex", action="store_true", help="print LaTeX instead of text")

    about = "train a network on XOR, check its gradients, and draw its backward pass"
    demonstrating = commands.add_parser("demo", help=about, description=f"T{about[1:]}.")
    demonstrating.add_argument(
        "-o", "--out", type=Path, default=Path("chalkgrad-demo"), metavar="DIR",
        help="the folder to write to (default: chalkgrad-demo)",
    )  # fmt: skip
    return parser


def _read(argv: Sequence[str]) -> argparse.Namespace:
    # A formula may start with a minus. A space before it tells argparse that it is no option.
    is_option = re.compile(r"--[a-z].*|-h|-o|-o.*\.[a-z]+|[^-].*|", re.DOTALL).fullmatch
    parser = _parser()
    options, rest = parser.parse_known_args([w if is_option(w) else f" {w}" for w in argv])
    if options.command == "explain" and not any(word.startswith("--") for word in rest):
        options.words += rest  # values that come after an option
    elif rest:
        parser.error(f"unrecognized arguments: {' '.join(rest)}")
    if options.version:
        print(f"chalkgrad {metadata.version('chalkgrad')}")
    elif options.command is None:
        parser.print_help()
    return options


def _files(options: argparse.Namespace) -> list[Path]:
    """The files to write. A wrong name is refused before any work is done."""
    files: list[Path] = options.out
    if options.worksheet and not files:
        if _DEFAULT_WORKSHEET.exists():  # nobody asked for this one to be overwritten
            raise ValueError(f"{_DEFAULT_WORKSHEET} exists already. Name the file with -o.")
        return [_DEFAULT_WORKSHEET]
    endings = _WORKSHEETS if options.worksheet else _WALKTHROUGHS + _PICTURES + _DOCUMENTS
    for file in files:
        if file.suffix.lower() not in endings:
            what = "a worksheet as " if options.worksheet else ""
            raise ValueError(f"Cannot write {what}{file}. End the name in {', '.join(endings)}.")
    return files


def _write(result: Value, solution: Explanation, file: Path, options: argparse.Namespace) -> Path:
    if options.worksheet:
        return viz.worksheet(result, names={}, lr=options.lr, digits=options.digits).save(file)
    if file.suffix.lower() in _DOCUMENTS:
        return save_as(file, {".tex": solution.latex_document})
    if file.suffix.lower() in _WALKTHROUGHS:
        return viz.backprop(result, names={}, lr=options.lr, digits=options.digits).save(file)
    return viz.draw(result, names={}, digits=options.digits).save(file)


def _explain(options: argparse.Namespace) -> None:
    files = _files(options)
    constants = [name for names in options.constant for name in names.replace(",", " ").split()]
    formula = read_formula(" ".join(options.words), constants)
    solution = explain(formula.result, names={}, digits=options.digits, lr=options.lr)
    parts: list[Explanation | Paths] = [solution]
    if options.paths is not None:
        parts.append(solution.paths(formula.variable(options.paths)))

    # Only the solution goes to standard output, so that it can be piped into a file.
    if formula.unused:
        unused = ", ".join(formula.unused)
        print(f"Note: {solution.root.name} does not depend on {unused}.", file=sys.stderr)
    if lost := [term for term in solution.terms if not math.isfinite(term.data)]:
        print(f"Note: {lost[0].name} is not a finite number at these values.", file=sys.stderr)
    formula.result.backward()
    written = [_write(formula.result, solution, file, options) for file in files]
    print("\n\n".join(part.latex() if options.latex else str(part) for part in parts))
    sys.stdout.flush()
    for file in written:
        print(f"Wrote {file}", file=sys.stderr)


def main(argv: Sequence[str] | None = None) -> int:
    """Run the command, and return its exit status."""
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, io.TextIOWrapper):  # a pipe's own encoding may have no ∂
            stream.reconfigure(encoding="utf-8", errors="replace")
    options = _read(sys.argv[1:] if argv is None else argv)
    try:
        if options.command == "explain":
            _explain(options)
        elif options.command == "demo":
            demo.run(options.out)
    except BrokenPipeError:  # as in `chalkgrad explain ... | head`
        with contextlib.suppress(OSError):
            os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
    except (ValueError, OSError, RuntimeError) as error:
        print(f"chalkgrad: {error}", file=sys.stderr)
        return 2 if isinstance(error, ValueError) else 1
    except KeyboardInterrupt:
        return 130
    return 0
