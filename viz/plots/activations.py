"""`activations`: each function beside its derivative, which the engine works out."""

from __future__ import annotations

from collections.abc import Sequence
from typing import Any, cast

import numpy as np
from matplotlib.artist import Artist
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

import autograd
import nn
from autograd.operation import Array
from nn.activations import ActivationLike, activate, as_activation, name_of
from viz.plots.colours import RUNS
from viz.plots.figure import Drawn, drawing, label_axes, legend, new_plot, note, result
from viz.plots.grid import Interval, intervals, padded
from viz.theme import LIGHT

_FORMULAS = {
    "linear": "a",
    "step": "1 if a ≥ 0, else 0",
    "sigmoid": "1 / (1 + e⁻ᵃ)",
    "tanh": "(eᵃ − e⁻ᵃ) / (eᵃ + e⁻ᵃ)",
    "relu": "max(0, a)",
    "leaky_relu": "max(0.01a, a)",
    "softplus": "log(1 + eᵃ)",
    "softmax": "eᵃ / (eᵃ + e⁰ + e¹)",
}
_POINTS = 401


def activations(
    *functions: ActivationLike | Sequence[ActivationLike],
    limits: Interval = (-4, 4),
    title: str | None = None,
    ax: Drawn | None = None,
) -> Drawn:
    """Draw activation functions with their derivatives: by default, all that `nn` has.

    Each is a name, or a function of one Value. Each gets a panel, but in one `ax` they share it.

    >>> activations("tanh", np.sin).save("activations.png").name
    'activations.png'
    """
    listed = [g for each in functions for g in (each if isinstance(each, list | tuple) else [each])]
    chosen = [as_activation(g) for g in listed or nn.ACTIVATIONS]  # type: ignore[arg-type]
    ((low, high),) = intervals(limits, 1)
    a = np.linspace(low, high, _POINTS)
    if low < 0 < high:
        a[np.abs(a).argmin()] = 0.0  # where the kinks are
    samples = [_sampled(g, a) for g in chosen]

    if ax is not None or len(chosen) == 1:
        alone = len(chosen) == 1
        with drawing(ax, (5.2, 4.2), _name(chosen[0]) if alone and not title else title) as axes:
            if alone:
                _panel(axes, chosen[0], a, samples[0], keyed=True)
            else:
                _overlay(axes, chosen, a, samples)
        return result(ax, axes)

    rows = -(-len(chosen) // 4)
    columns = -(-len(chosen) // rows)
    plot = new_plot((3 * columns, 2.9 * rows + 0.4), title)
    for k, (g, sample) in enumerate(zip(chosen, samples, strict=True)):
        with drawing(plot.add_subplot(rows, columns, k + 1), (3, 3), _name(g)) as axes:
            _panel(axes, g, a, sample, keyed=k == (rows - 1) * columns)
    return cast("Drawn", plot)


def _name(g: ActivationLike) -> str:
    owner = getattr(g, "__self__", None)  # a module with settings, such as LeakyReLU(0.2)
    name = repr(owner) if isinstance(owner, nn.Module) else name_of(g)
    return "g" if name == "<lambda>" else name


def _sampled(g: ActivationLike, a: Array) -> Array:
    """Two rows: g(a) and g′(a)."""

    def function(a: Any) -> Any:
        # A softmax needs company: this is the first of three entries.
        return autograd.softmax([a, 0.0, 1.0])[0] if g == "softmax" else activate(g, a)

    both = autograd.value_and_grad(function)
    with np.errstate(all="ignore"):
        return np.array([both(x) for x in a.tolist()], float).T


def _panel(ax: Axes, g: ActivationLike, a: Array, sample: Array, keyed: bool) -> None:
    slope = _trace(ax, a, sample[1], "derivative", color=LIGHT["local"], lw=1.9, dashes=(3.5, 1.5))
    value = _trace(ax, a, sample[0], "function", color=LIGHT["value"], lw=2.4)
    if isinstance(g, str):
        note(ax, f"g(a) = {_FORMULAS[g]}")
    _frame(ax, a, sample)
    if keyed:
        legend(ax, [(value, "g(a)"), (slope, "derivative g′(a)")])


def _overlay(ax: Axes, chosen: list[ActivationLike], a: Array, samples: list[Array]) -> None:
    key: list[tuple[Artist, str]] = []
    for k, (g, (values, slopes)) in enumerate(zip(chosen, samples, strict=True)):
        colour = RUNS[k % len(RUNS)]
        _trace(ax, a, slopes, "derivative", color=colour, lw=1.2, dashes=(4, 2))
        key.append((_trace(ax, a, values, "function", color=colour, lw=2.2), _name(g)))
    note(ax, "solid: g(a)  ·  dashed: g′(a)")
    _frame(ax, a, np.array(samples))
    legend(ax, key)


def _trace(ax: Axes, a: Array, values: Array, gid: str, **look: Any) -> Line2D:
    """A curve that is broken where it jumps. At 0, a full dot marks the value that is taken."""
    values = np.where(np.isfinite(values), values, np.nan)
    steps = np.abs(np.diff(values))
    around = np.pad(steps, 2, mode="edge")
    jumps = np.flatnonzero((steps > 10 * np.maximum(around[:-4], around[4:])) & (steps > 0.02))
    broken = np.insert(a, jumps + 1, np.nan), np.insert(values, jumps + 1, np.nan)
    (line,) = ax.plot(*broken, gid=gid, **look)
    dot: dict[str, Any] = {"marker": "o", "ms": 5.5, "mec": look["color"], "mew": 1.4, "zorder": 3}
    for k in jumps:
        if 0 in a[k : k + 2]:
            taken, missed = (k, k + 1) if a[k] == 0 else (k + 1, k)
            ax.plot(0, values[missed], mfc=LIGHT["paper"], **dot)
            ax.plot(0, values[taken], mfc=look["color"], gid=f"{gid} at 0", **dot)
    return line


def _frame(ax: Axes, a: Array, samples: Array) -> None:
    ax.set(xlim=(a[0], a[-1]), ylim=padded(np.append(samples[np.isfinite(samples)], [0, 1]), 0.08))
    ax.axhline(0, color=LIGHT["faint"], linewidth=0.9, zorder=0)
    ax.axvline(0, color=LIGHT["faint"], linewidth=0.9, zorder=0)
    ax.locator_params(nbins=5, steps=[1, 2, 5, 10])
    label_axes(ax, "a", "")
