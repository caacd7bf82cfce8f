"""Pictures of graphs, of backpropagation and of learning."""

import importlib
from typing import TYPE_CHECKING

from viz.picture import Picture, draw
from viz.sheets import Worksheet, worksheet
from viz.walkthrough import Walkthrough, backprop

# The plots need matplotlib, which is slow to import, so each loads on first use.
_PLOTS = {
    "Plot": "plots.figure",
    "activations": "plots.activations",
    "boundary": "plots.boundary",
    "curves": "plots.curves",
    "landscape": "plots.landscape",
    "network": "plots.network",
    "Replay": "replays",
    "replay": "replays",
}

if TYPE_CHECKING:
    from viz.plots.activations import activations
    from viz.plots.boundary import boundary
    from viz.plots.curves import curves
    from viz.plots.figure import Plot
    from viz.plots.landscape import landscape
    from viz.plots.network import network
    from viz.replays import Replay, replay
else:

    def __getattr__(name):
        if name not in _PLOTS:
            raise AttributeError(f"module 'viz' has no attribute {name!r}")
        return getattr(importlib.import_module(f"viz.{_PLOTS[name]}"), name)

    def __dir__():
        return sorted({*globals(), *_PLOTS})


__all__ = [
    "Picture",
    "Plot",
    "Replay",
    "Walkthrough",
    "Worksheet",
    "activations",
    "backprop",
    "boundary",
    "curves",
    "draw",
    "landscape",
    "network",
    "replay",
    "worksheet",
]
