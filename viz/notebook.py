"""Showing pictures and pages in a notebook, in ways that survive reopening and export."""

import base64
from html import escape


def image(svg: str, description: str) -> str:
    """An SVG as an image that shrinks to the width of the cell, so that nothing is cut off."""
    data = base64.b64encode(svg.encode()).decode()
    return (
        f'<img src="data:image/svg+xml;base64,{data}" alt="{escape(description)}" '
        'style="max-width:100%;height:auto">'
    )


def frame(page: str, still: str, description: str, height: int = 620) -> str:
    """A whole page in a sandbox, and the SVG `still` to stand in where pages are not allowed.

    An untrusted notebook strips the frame and the style, which leaves the still in view.
    """
    return (
        "<style>.chalkgrad-page + .chalkgrad-still { display: none }</style>"
        f'<iframe class="chalkgrad-page" sandbox="allow-scripts" allow="fullscreen" '
        f'title="{escape(description)}" style="width:100%;height:{height}px;border:0" '
        f'srcdoc="{escape(page)}"></iframe>'
        f'<div class="chalkgrad-still">{image(still, description)}</div>'
    )
