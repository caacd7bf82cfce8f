"""The backward pass as a worked solution. `explanation.py` is the way in."""
