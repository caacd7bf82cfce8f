"""A still picture as a `graphviz.Digraph`, for people who want to restyle it with Graphviz."""

from collections import defaultdict
from collections.abc import Sequence
from html import escape
from typing import Any

from autograd import Group
from viz.canvas.text import printable
from viz.graph.cards import Card
from viz.graph.faces import TINTS
from viz.graph.layout import Direction
from viz.graph.script import Entry, Script, Tone
from viz.theme import FONT, LIGHT, Colour


def to_digraph(script: Script, direction: Direction, notes: Sequence[str]) -> Any:
    from graphviz import Digraph

    scene = script.scene
    font = {"fontname": FONT, "fontcolor": LIGHT["ink"], "color": LIGHT["line"]}
    graph = Digraph(
        graph_attr={**font, "rankdir": direction, "margin": "0", "pad": "0.15"},
        node_attr={**font, "shape": "plain"},
        edge_attr={**font, "arrowsize": "0.7"},
    )
    if notes:
        graph.attr(label=f"<{'<br/>'.join(_text(note, 'muted') for note in notes)}>")
    ids = {card: f"n{index}" for index, card in enumerate(scene.cards)}
    clusters: dict[Group, list[Card]] = defaultdict(list)
    for card in scene.cards:
        graph.node(ids[card], f"<{_table(card, script)}>")
        if card.cluster is not None:
            clusters[card.cluster].append(card)
    for index, (group, cards) in enumerate(clusters.items()):
        with graph.subgraph(name=f"cluster{index}") as cluster:
            label = f"<{_text(group.name, 'muted')}>"
            cluster.attr(label=label, style="filled,rounded", color=LIGHT["panel"])
            for card in cards:
                cluster.node(ids[card])
    for link in scene.links:
        derivative = script.labels.get(link)
        text = f"<{_text(derivative[1], 'local')}>" if derivative else None
        graph.edge(ids[link.source], ids[link.target], text)
    return graph


def _table(card: Card, script: Script) -> str:
    def across(text: str, colour: Colour) -> str:
        return f'<td colspan="3">{_text(text, colour)}</td>'

    lines = [across(card.title, "ink")] if card.title else []
    lines += [across(text, "muted") for text in (card.badge, *card.subtitles) if text]
    for row in card.rows:
        span = 3 if len(card.rows) == 1 else 1
        cells = [_cell(entry, "value", span) for entry in script.values[row]]
        cells += [_cell(entry, "gradient", span) for entry in script.gradients[row]]
        lines += cells if span == 3 else [f"<td>{_text(row.label, 'ink')}</td>{''.join(cells)}"]
    lines += [across(tag.text, tag.tone) for tag in script.tags[card]]
    border = LIGHT["faint" if card.is_quiet else "line"]
    return (
        f'<table style="rounded" color="{border}" bgcolor="{LIGHT["card"]}" cellborder="0">'
        f"{''.join(f'<tr>{line}</tr>' for line in lines)}</table>"
    )


def _cell(entry: Entry, tone: Tone, span: int) -> str:
    lines = "<br/>".join(_text("  ".join(line), tone) for line in entry.cell)
    return f'<td colspan="{span}" bgcolor="{LIGHT[TINTS[tone]]}">{lines}</td>'


def _text(text: str, colour: Colour) -> str:
    # Even in an HTML label, Graphviz would replace \N and its kin.
    safe = escape(printable(text), quote=False).replace("\\", "\\\\")
    return f'<font color="{LIGHT[colour]}">{safe or " "}</font>'
