"""Shortens chains of scalar operations. A simulation's speed is that of its longest chain."""

from collections import Counter

from autograd.native.program import FIXED, Array, Index, Program, View, whole
from autograd.native.simplify import number_in

# These pass a change in the last bit on as just that. Others, such as sqrt or a comparison, can
# turn 0 against -1e-17 into a nan or another branch.
_SMOOTH = {
    "add", "cos", "exp", "multiply", "nan_guard", "negative", "sigmoid", "sin", "square",
    "subtract", "tanh", "write",
}  # fmt: skip
_WORTH_BATCHING = {"cos", "exp", "log", "sigmoid", "sin", "softplus", "tanh"}
_SMALLEST_BATCH = 4


def shorten_chains(program: Program) -> None:
    _fuse_multiply_add(program)
    _batch_slow_functions(program)


def _fuse_multiply_add(program: Program) -> None:
    """Make c·x + y one instruction, where that changes nothing but the rounding.

    The product is then never rounded. With |c| ≤ 1 it could not have overflowed either.
    """
    uses = Counter(view.array for array in program.arrays for view in array.operands)
    sensitive: set[Array] = set()  # those that feed something that is not smooth
    absorbed: set[Array] = set()
    numbers: list[Array] = []
    for array in reversed(program.arrays):
        if array in sensitive or array.name not in _SMOOTH or array.kind == "call":
            sensitive.update([view.array for view in array.operands])
        elif array.name in ("add", "subtract") and not array.shape:
            left, right = array.operands
            # y − c·x is (−c)·x + y, but c·x − y has no such form.
            orders = [(right, left), (left, right)] if array.name == "add" else [(right, left)]
            for product, term in orders:
                if uses[product.array] == 1 and (found := _scaled(product)):
                    c, x = found
                    c = c if array.name == "add" else -c
                    numbers.append(Array("constant", "constant", (), array.dtype, (), c))
                    array.name, array.operands = "multiply_add", (View(numbers[-1]), x, term)
                    absorbed.add(product.array)
                    break
    program.arrays = numbers + [array for array in program.arrays if array not in absorbed]


def _scaled(view: View) -> tuple[float, View] | None:
    """c and x, if the view is one number c·x with a known |c| ≤ 1."""
    if view.array.name == "multiply" and view.array.kind == "map" and not view.indices:
        left, right = view.array.operands
        for number, other in ((number_in(left), right), (number_in(right), left)):
            if number is not None and abs(number) <= 1:
                return number, other
    return None


def _batch_slow_functions(program: Program) -> None:
    """Compute a slow function of many numbers a vector at a time, if all are known by then.

    The backward pass needs cos x for each sin x, and the forward pass has left it every x.
    """
    position = {array: k for k, array in enumerate(program.arrays)}
    batches: dict[Array, list[Array]] = {}  # by their first member
    latest: dict[tuple[str, str], Array] = {}
    for array in program.arrays:
        if array.name in _WORTH_BATCHING and array.kind == "map" and not array.shape:
            first = latest.get((array.name, array.dtype))
            source = array.operands[0].array
            if first is None or (source.operands and position[source] >= position[first]):
                first = latest[array.name, array.dtype] = array
            batches.setdefault(first, []).append(array)

    arrays = [array for array in program.arrays if not array.operands]
    for array in program.arrays:
        if len(batch := batches.get(array, ())) >= _SMALLEST_BATCH:
            places = [(Index(FIXED, 0, k),) for k in range(len(batch))]
            numbers = tuple([member.operands[0] for member in batch])
            stacked = Array("assemble", "stack", (len(batch),), array.dtype, numbers, places)
            results = Array("map", array.name, stacked.shape, array.dtype, (whole(stacked),))
            arrays += [stacked, results]
            for member, place in zip(batch, places, strict=True):
                member.name, member.operands = "astype", (View(results, (), place),)
        if array.operands:
            arrays.append(array)
    program.arrays = arrays
