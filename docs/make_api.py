"""Writes docs/api.md from the signatures and docstrings: `python docs/make_api.py`."""

import inspect
from pathlib import Path

import autograd
import nn
import viz
from nn import datasets, estimators

PAGE = Path(__file__).with_name("api.md")
INTRODUCTION = """\
# API reference

Every public name, with the first paragraph of its docstring; `help(name)` has the rest. The topic
pages explain how they work together. `python docs/make_api.py` writes this page.
"""
# What a star import leaves out, so as not to hide Python's own functions.
ALSO = {autograd: ["abs", "max", "min", "sum"]}
# Classes that users receive and do not make, so that their constructors are of no interest.
RESULTS = {
    "DivergenceError", "Explanation", "ForwardStep", "GradientError", "GradientReport", "History",
    "Logits", "Math", "ModelFileError", "Node", "Op", "Paths", "Picture", "Plot", "Replay",
    "RestartHistory", "SearchHistory", "Snapshot", "Step", "Sweep", "Term", "TraceError", "Update",
    "Walkthrough", "Worksheet",
}  # fmt: skip


def public_names(module):
    defined_here = [
        name
        for name, thing in vars(module).items()
        if getattr(thing, "__module__", None) == module.__name__ and not name.startswith("_")
    ]
    names = [*getattr(module, "__all__", defined_here), *ALSO.get(module, [])]
    return sorted(set(names), key=lambda name: (name.lower(), name))


def call(name, function):
    """The signature without its types, and with a function as a default given by name."""
    parts = []
    for parameter in inspect.signature(function).parameters.values():
        if parameter.kind is parameter.KEYWORD_ONLY and not any(p[0] == "*" for p in parts):
            parts.append("*")
        stars = {parameter.VAR_POSITIONAL: "*", parameter.VAR_KEYWORD: "**"}.get(parameter.kind, "")
        default = getattr(parameter.default, "__name__", repr(parameter.default))
        parts.append(
            stars + parameter.name + f"={default}" * (parameter.default is not parameter.empty)
        )
    return f"{name}({', '.join(parts)})"


def row(name, thing):
    summary = " ".join(inspect.getdoc(thing).split("\n\n")[0].split()).replace("|", r"\|")
    made_by_users = inspect.isfunction(thing) or name not in RESULTS
    return f"| `{call(name, thing) if made_by_users else name}` | {summary} |"


def section(module):
    things = {name: getattr(module, name) for name in public_names(module)}
    rows = [
        row(name, x) for name, x in things.items() if inspect.isfunction(x) or inspect.isclass(x)
    ]
    text = "\n".join([f"## {module.__name__}", "", "| Name | What it is |", "|---|---|", *rows, ""])
    operations = [name for name, x in things.items() if isinstance(x, autograd.Op)]
    others = [
        name
        for name, x in things.items()
        if name not in operations and not (inspect.isfunction(x) or inspect.isclass(x))
    ]
    for title, names in (("Elementwise operations", operations), ("Also", others)):
        if names:
            text += f"\n{title}: {', '.join(f'`{name}`' for name in names)}.\n"
    return text


def page():
    return "\n".join([INTRODUCTION, *map(section, (autograd, nn, datasets, estimators, viz))])


if __name__ == "__main__":
    PAGE.write_text(page(), encoding="utf-8")
