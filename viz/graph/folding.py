"""Folding a large graph until it is legible, giving up the least telling detail first."""

from collections import defaultdict
from collections.abc import Callable, Hashable, Iterator
from typing import Literal, NamedTuple, TypeAlias

from autograd import Network
from viz.graph.parts import Part, Partition

Detail: TypeAlias = Literal["auto", "operation", "neuron", "layer"]


class Room(NamedTuple):
    """How much a picture may hold."""

    cards: int
    links: int
    depth: int

    def holds(self, partition: Partition) -> bool:
        return (
            len(partition.parts) <= self.cards
            and sum(map(len, partition.sources.values())) <= self.links
            and partition.depth() <= self.depth
        )


LEGIBLE = Room(cards=64, links=100, depth=32)
LEGIBLE_NETWORK = Room(cards=40, links=60, depth=20)  # less, since it has a good way to fold
DRAWABLE = Room(cards=400, links=1200, depth=200)

_OPEN_ON_SLIDE = 24  # terms, in a network that is shown operation by operation
_SHORTEST_CHAIN = 6
_KEPT_AT_ENDS = 8


def fold(network: Network, detail: Detail, on_slide: bool) -> Partition:
    """The most detailed division of the graph that fits."""
    if detail not in ("auto", "operation", "neuron", "layer"):
        raise ValueError(f"detail is 'auto', 'operation', 'neuron' or 'layer', not {detail!r}.")
    room = LEGIBLE if detail == "auto" else DRAWABLE
    tidy = DRAWABLE if detail == "operation" else LEGIBLE_NETWORK if network.uses else LEGIBLE
    for partition in _levels(network, detail, _OPEN_ON_SLIDE if on_slide else tidy.cards):
        # Once the rows of a batch share their neurons, their errors should share a card too.
        if tidy.holds(partition) and all(part.copies == 1 for part in partition.parts):
            return partition
        partition = _fold_repeats(_fold_sums(partition))
        if tidy.holds(partition):
            return partition
    steps: list[Callable[[Partition], Partition]] = [_fold_chains, _fold_middle, _fold_leaves]
    for step in steps:
        if not room.holds(partition):
            partition = step(partition)
    return partition


def _levels(network: Network, detail: Detail, most_open: int) -> Iterator[Partition]:
    """The graph by operation, by neuron and by layer, as far as each is worth trying."""
    place = {term: index for index, term in enumerate(network.terms)}

    def by_operation() -> Partition:
        return Partition([Part("term", [term]) for term in network.terms], place)

    if detail == "operation" or not network.uses:
        yield by_operation()
        return
    if detail == "auto" and len(place) <= most_open:
        yield by_operation()
    levels: list[Literal["neuron", "layer"]] = ["neuron", "layer"] if detail == "auto" else [detail]
    if detail == "auto" and len(network.uses) > 12:
        levels.remove("neuron")
    for level in levels:
        partition = Partition(_by_group(network, level), place)
        # Weights that feed each other's inputs cannot be drawn as layers, left to right.
        yield by_operation() if partition.has_cycle else partition


def _by_group(network: Network, detail: Literal["neuron", "layer"]) -> list[Part]:
    """One part for each neuron or layer, and one for each term outside them."""
    parts: dict[Hashable, Part] = {}
    for home, copies in network.uses.items():
        group = home[0] if detail == "neuron" else home[0].parent or home[0]
        part = parts.setdefault((group, home[1]), Part(group.kind, [], group, copies))
        parts[home] = part
    for term in network.terms:
        if term in network.home:
            parts[network.home[term]].terms.append(term)
        elif term in network.plain_inputs:  # each neuron has its own copy of a plain number
            layer, stage, index = network.plain_inputs[term]
            key = (layer, stage, index if detail == "neuron" else None)
            parts.setdefault(key, Part("input", [])).terms.append(term)
        else:
            parts[term] = Part("term", [term])
    return list(dict.fromkeys(parts.values()))


def _fold_sums(partition: Partition) -> Partition:
    """a + b + c + … becomes one sum."""
    totals: dict[Part, Hashable] = {}
    for part in reversed(partition.parts):
        if part.kind == "term" and part.terms[0].built_in == "add":
            user, *others = partition.users[part] or [part]
            totals[part] = part if others else totals.get(user, part)
    return partition.merged(totals, "sum")


def _fold_repeats(partition: Partition) -> Partition:
    """Parts that do the same thing for the same users become one: the rows of a batch, say."""
    roles: dict[Part, int] = {}
    known: dict[Hashable, int] = {}
    served: dict[Part, set[tuple[int, int]]] = defaultdict(set)
    for part in reversed(partition.parts):
        last = part.terms[-1]
        what = (
            part if part.group or part.kind == "input" else (part.kind, last.op, last.requires_grad)
        )
        role = roles[part] = known.setdefault((what, frozenset(served[part])), len(known))
        if part.kind == "term" and last.op and last.op.arity and last.built_in != "add":
            for position, x in enumerate(last.inputs):
                served[partition.part_of[x]].add((role, position))
        else:
            for source in partition.sources[part]:
                served[source].add((role, 0))
    return partition.merged(roles, "repeat")


def _fold_chains(partition: Partition) -> Partition:
    """A long run, in which each result feeds only the next, keeps just its ends."""
    run_of: dict[Part, list[Part]] = {}
    runs = []
    for part in partition.parts:
        if part.computed and part.group is None:
            before = [source for source in partition.sources[part] if source.computed]
            if len(before) == 1 and len(partition.users[before[0]]) == 1 and before[0] in run_of:
                run_of[part] = run_of[before[0]]
            else:
                runs.append(run_of.setdefault(part, []))
            run_of[part].append(part)
    keys: dict[Part, Hashable] = {}
    for run in runs:
        if len(run) >= _SHORTEST_CHAIN:
            keys.update(dict.fromkeys(_with_own_leaves(run[2:-2], partition), run[2]))
    return partition.merged(keys, "chain")


def _fold_middle(partition: Partition) -> Partition:
    """The last resort, which works on any graph: keep its beginning and its end."""
    computed = [part for part in partition.parts if partition.sources[part]]
    middle = _with_own_leaves(computed[_KEPT_AT_ENDS:-_KEPT_AT_ENDS], partition)
    return partition.merged(dict.fromkeys(middle, "middle"), "middle")


def _fold_leaves(partition: Partition) -> Partition:
    """What is left too large after that has a crowd of leaves."""
    leaves = [part for part in partition.parts if not part.computed]
    return partition.merged({part: part.terms[0].requires_grad for part in leaves}, "repeat")


def _with_own_leaves(parts: list[Part], partition: Partition) -> list[Part]:
    """The parts, and the leaves that nothing else uses. A few variables are worth keeping out."""
    inside = set(parts)
    sources = dict.fromkeys(source for part in parts for source in partition.sources[part])
    own = [x for x in sources if not partition.sources[x] and inside.issuperset(partition.users[x])]
    constants = [x for x in own if not x.terms[0].requires_grad]
    return parts + (constants if len(own) - len(constants) <= 4 else own)
