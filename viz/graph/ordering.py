"""Where each slot goes in its column, so that few links cross and few bend.

Graphviz does the ordering and spacing. It cannot weigh a crossing against operands that are out of
order, so it is asked several times, and the tidiest answer wins.
"""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from itertools import combinations, pairwise
from operator import attrgetter
from typing import TypeAlias

from autograd import Group
from viz.canvas import graphviz_process
from viz.graph.scene import Link
from viz.graph.slots import Column, Slot

Hop: TypeAlias = tuple[Slot, Slot]  # from one column to the next
Routes: TypeAlias = Mapping[Link, list[Slot]]

_FEW_HOPS = 160  # with more, Graphviz is asked only once
_MANY_SLOTS = 500  # beyond this, seeking the best order would take minutes
_CLEARANCE, _CLUSTER_CLEARANCE = 8, 30


def space_across(slots: list[Slot], routes: Routes) -> None:
    """Set each slot's `y`."""
    hops = list(dict.fromkeys(hop for way in routes.values() for hop in pairwise(way)))
    answers = []
    for plain in graphviz_process.run(_questions(slots, hops, routes), "plain", "dot"):
        nodes = [x for x in map(str.split, plain.decode().splitlines()) if x[0] == "node"]
        answers.append({slots[int(words[1])]: 72 * float(words[2]) for words in nodes})
    if len(answers) > 1:
        answers.sort(key=lambda ys: _untidiness(ys, hops, routes))
    for slot, middle in answers[0].items():
        slot.y = middle - slot.footprint.sag


def _questions(slots: list[Slot], hops: list[Hop], routes: Routes) -> list[str]:
    """The graph in DOT, with different choices of the cards whose operands must stay in order."""
    uses = Counter(way[0] for way in routes.values())
    every = {way[-1] for way in routes.values()}
    # To keep the place of an operand that is shared can force a crossing.
    unshared = every - {way[-1] for way in routes.values() if uses[way[0]] > 1}
    if not 0 < len(hops) <= _FEW_HOPS:
        return [_as_dot(slots, hops, unshared)]
    turned = _as_dot(slots, _best_arrivals(hops, routes), every)
    return [_as_dot(slots, hops, unshared), turned, _as_dot(slots, hops, set())]


def _best_arrivals(hops: list[Hop], routes: Routes) -> list[Hop]:
    """The hops, with a card's operands turned round wherever that untangles the graph."""
    arriving: dict[Slot, list[Slot]] = defaultdict(list)
    for start, end in hops:
        arriving[end].append(start)

    def untidiness() -> tuple[int, int]:
        """Of the order in which a walk back from the result first meets the slots."""
        met: dict[Slot, float] = {}
        waiting = [hops[-1][1]]
        while waiting:
            if (slot := waiting.pop()) not in met:
                met[slot] = len(met)
                waiting += reversed(arriving.get(slot, []))
        return _untidiness(met, hops, routes)

    for starts in reversed(arriving.values()):
        if len(starts) > 1:
            before = untidiness()
            starts.reverse()
            if untidiness() >= before:
                starts.reverse()
    return [(start, end) for end, starts in arriving.items() for start in starts]


def _as_dot(slots: list[Slot], hops: list[Hop], ordered: set[Slot]) -> str:
    number = {slot: index for index, slot in enumerate(slots)}
    clusters: dict[Group | None, list[str]] = defaultdict(list)
    for slot in slots:
        clusters[slot.cluster].append(f"{number[slot]} [width={slot.footprint.breadth / 72:.3f}]")
    lines = [
        "digraph { newrank=true splines=false nodesep=0.19",
        'node [shape=box fixedsize=true label="" height=0.1]',
    ]
    if len(slots) > _MANY_SLOTS:
        lines.append(f"nslimit={1000 / len(slots):.2f} mclimit=0.2")
    for index, (group, nodes) in enumerate(clusters.items()):
        inside = " ".join(nodes)
        lines.append(f"subgraph cluster{index} {{ margin=19 {inside} }}" if group else inside)
    lines += [f"{number[slot]} [ordering=in]" for slot in slots if slot in ordered]
    lines += [f"{number[a]} -> {number[b]} [weight={_pull(a, b)}]" for a, b in hops]
    return "\n".join([*lines, "}"])


def _pull(start: Slot, end: Slot) -> int:
    """How hard to keep a hop straight. A link should bend once, as it nears its target."""
    if not end.is_card:
        return 3 if start.is_card and not end.footprint.length else 12
    return 1 if start.is_leaf or not start.footprint.length else 4


def _untidiness(ys: Mapping[Slot, float], hops: list[Hop], routes: Routes) -> tuple[int, int]:
    """How many links cross, and then how many operands arrive out of order."""
    gaps: dict[int, list[tuple[float, float]]] = defaultdict(list)
    for start, end in hops:
        gaps[end.column].append((ys[start], ys[end]))
    crossings = sum(
        (a - c) * (b - d) < 0 for gap in gaps.values() for (a, b), (c, d) in combinations(gap, 2)
    )
    swapped = 0
    for (link, first), (following, second) in pairwise(routes.items()):
        if link.target is following.target and ys[first[-2]] > ys[second[-2]]:
            # It shows most where two variables stand side by side, and then in a − b or a / b.
            beside = first[0].column == second[0].column
            is_pair = beside and link.source.is_variable and following.source.is_variable
            swapped += 4 if is_pair else 2 if link.target.subtitles else 1
    return crossings, swapped


def put_in_order(column: Column, numbered: Sequence[Slot]) -> None:
    """Make these slots trade places until they are in order, as a layer's neurons should be."""
    was = sorted(column.slots, key=attrgetter("y"))
    gaps = [below.rect.y - above.rect.bottom for above, below in pairwise(was)]
    waiting = [slot for slot in numbered if slot in was]
    top = was[0].rect.y
    for slot, gap in zip(was, [*gaps, 0], strict=True):
        if slot in numbered:
            slot = next(other for other in waiting if other.cluster is slot.cluster)
            waiting.remove(slot)
        slot.y += top - slot.rect.y
        top = slot.rect.bottom + gap


def straighten(columns: list[Column], routes: Routes) -> None:
    """Where there is room, level each lane and label with its source, and a leaf with its user.

    Graphviz lines up the middles of slots, but a card with a tag beneath is not met in its middle.
    """
    guide = {end: start for way in routes.values() for start, end in pairwise(way[:-1])}
    uses = Counter(way[0] for way in routes.values())
    operands = Counter(way[-1] for way in routes.values())
    for leaf, user, *beyond in routes.values():
        if leaf.is_leaf and not beyond and uses[leaf] == operands[user] == 1:
            guide[leaf] = user
    for column in columns:
        ordered = sorted(column.slots, key=attrgetter("y"))
        for slot in [*ordered, *reversed(ordered)]:  # one that moves may make room for another
            if slot in guide and _has_room(slot, guide[slot].y, ordered):
                slot.y = guide[slot].y


def _has_room(slot: Slot, y: float, column: list[Slot]) -> bool:
    """Whether a slot can move to `y` without passing or touching a neighbour."""
    moved, index = slot.rect.moved(0, y - slot.y), column.index(slot)
    neighbour = index + (1 if y > slot.y else -1)
    if not 0 <= neighbour < len(column):
        return True
    other = column[neighbour]
    gap = other.rect.y - moved.bottom if y > slot.y else moved.y - other.rect.bottom
    return gap >= (_CLEARANCE if other.cluster is slot.cluster else _CLUSTER_CLEARANCE)
