"""Pictures of graphs, of backpropagation and of learning."""

from viz.picture import Picture, draw
from viz.sheets import Worksheet, worksheet
from viz.walkthrough import Walkthrough, backprop

__all__ = ["Picture", "Walkthrough", "Worksheet", "backprop", "draw", "worksheet"]
