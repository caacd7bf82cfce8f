"""A self-contained page that steps through frames: the part that every animated page shares.

The page has a stage, a panel and a transport bar. The caller's script starts it with
`Player.start({count, show})`, and reads the caller's data from `Player.data`. See player.js.
"""

import json
from html import escape
from importlib.resources import files
from string import Template

from viz.canvas.text import printable
from viz.theme import DARK, FONT_STACK, LIGHT, Palette


def asset(name: str) -> str:
    return (files("viz") / "assets" / name).read_text(encoding="utf-8")


def page(title: str, *, body: str, style: str, script: str, data: object, tools: str = "") -> str:
    """The whole HTML file. `body` and `tools` (extra buttons) are HTML; `data` is any JSON."""
    return Template(asset("player.html")).substitute(
        title=escape(printable(title)),
        style=theme_style() + asset("player.css") + style,
        tools=tools,
        body=body,
        # With no "<" in it, no label can end the script element that holds it.
        data=json.dumps(data, separators=(",", ":"), allow_nan=False).replace("<", r"\u003c"),
        script=asset("player.js") + script,
    )


def theme_style() -> str:
    """The theme's colours and font, as CSS variables."""
    return (
        f":root {{ {_variables(LIGHT)} --font: {FONT_STACK}; }}\n"
        f":root[data-theme=dark] {{ {_variables(DARK)} color-scheme: dark; }}\n"
    )


def _variables(palette: Palette) -> str:
    return " ".join(f"--{name}: {colour};" for name, colour in palette.items())
