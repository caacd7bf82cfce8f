"""Formulas as people type them, read into graphs. They are parsed, and never run as Python."""

from viz.formula.graph import Formula, read_formula
from viz.formula.tokens import FormulaError

__all__ = ["Formula", "FormulaError", "read_formula"]
