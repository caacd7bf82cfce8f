"""Very long scalar programs become a table of operations, and one compiled loop that walks it.

Writing out and compiling an operation takes about 20 µs, and megabytes of straight-line code run
little faster than the loop, because none of it stays in the processor's caches.
"""

import itertools
from typing import NamedTuple

import numpy as np

from autograd.native.access import Position, load, read, store
from autograd.native.elementwise import CODE
from autograd.native.llvm import INDEX, Code
from autograd.native.memory import Memory
from autograd.native.program import FIXED, Array, Index, Program, View, whole

LONGEST_WRITTEN_OUT = 60_000  # arrays in a program
_SHORTEST_TABLE = 200
_ROW = 4  # an opcode, and the slots of up to three operands


class Opcode(NamedTuple):
    name: str
    dtypes: tuple[str, ...]  # of the result, and then of each operand


def tabulate(program: Program) -> None:
    """Replace each long stretch of scalar operations, if the program is too long to write out."""
    if len(program.arrays) <= LONGEST_WRITTEN_OUT:
        return
    sources = [array for array in program.arrays if not array.operands]
    computed = [array for array in program.arrays if array.operands]
    arrays: list[Array] = []
    slots: dict[Array, View] = {}
    for fits, group in itertools.groupby(computed, _fits_a_table):
        stretch = list(group)
        if fits and len(stretch) >= _SHORTEST_TABLE:
            stretch = _as_table(stretch, slots)
        for array in stretch:
            # A result that is needed outside its table is read back from its slot.
            for source in [view.array for view in array.operands]:
                if source in slots:
                    source.name, source.operands = "astype", (slots.pop(source),)
                    arrays.append(source)
            arrays.append(array)
    program.arrays = sources + arrays


def _fits_a_table(array: Array) -> bool:
    return (
        array.kind == "map"
        and not array.shape
        and array.name != "check_range"
        and all(view.array.dtype in "fd?" for view in array.operands)
    )


def _as_table(stretch: list[Array], slots: dict[Array, View]) -> list[Array]:
    """The table's slots hold the results in order, then the numbers, then the other inputs."""
    slot = {array: k for k, array in enumerate(stretch)}
    outer = dict.fromkeys(v for array in stretch for v in array.operands if v.array not in slot)
    numbers = [view for view in outer if view.array.kind == "constant" and not view.indices]
    if len(numbers) < 2:  # an array of one entry would have no axis
        numbers = [View(Array("constant", "constant", (), "d", (), 0.0))] * 2 + numbers
    inputs = [view for view in outer if view.array.kind != "constant" or view.indices]
    outer_slot = {view: k for k, view in enumerate(numbers + inputs, len(stretch))}

    opcodes: dict[tuple[str, tuple[str, ...]], int] = {}
    rows = []
    for array in stretch:
        operands = array.operands
        key = (array.name, (array.dtype, *[view.array.dtype for view in operands]))
        row = [slot[v.array] if v.array in slot else outer_slot[v] for v in operands]
        rows += [opcodes.setdefault(key, len(opcodes)), *row, *[0] * (_ROW - 1 - len(row))]

    numbers_data = [view.array.detail for view in numbers]
    constants = [
        Array("constant", "constant", data.shape, data.dtype.char, (), data)
        for data in (np.array(rows, np.int32), np.array(numbers_data, float))
    ]
    size = len(stretch) + len(numbers) + len(inputs)
    operands = (*map(whole, constants), *inputs)
    table = Array("table", "table", (size,), "d", operands, [Opcode(*key) for key in opcodes])
    slots.update({array: View(table, (), (Index(FIXED, 0, k),)) for array, k in slot.items()})
    return [*constants, table]


def write_table(code: Code, table: Array, memory: Memory) -> None:
    """The loop that fills a table's slots. Every type is kept as float64, which loses nothing."""
    rows, numbers, *inputs = table.operands
    slots, index = memory.original(table), [Index(0)]
    results, known = rows.shape[0] // _ROW, numbers.shape[0]
    with code.loop(known) as k:
        number = read(code, memory, numbers, [Position(0, k, 1)], None, 1)
        store(code, slots, index, [Position(results, k, 1)], number)
    for place, view in enumerate(inputs, results + known):
        given = read(code, memory, view, [], None, 1)
        store(code, slots, index, [Position(place)], given.astype("d"))

    with code.loop(results) as k:
        opcode, *places = (
            read(code, memory, rows, [Position(column, k, _ROW)], None, 1).astype(INDEX)
            for column in range(_ROW)
        )
        for name, (dtype, *dtypes) in code.switch(opcode, table.detail):
            operands = [
                load(code, slots, index, [Position(0, place, 1)]).astype(kind)
                for place, kind in zip(places, dtypes, strict=False)
            ]
            result = operands[0].astype(dtype) if name == "astype" else CODE[name](*operands)
            store(code, slots, index, [Position(0, k, 1)], result.astype("d"))
