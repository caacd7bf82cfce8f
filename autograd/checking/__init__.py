"""Gradients checked against central differences. `check.py` is the way in."""
