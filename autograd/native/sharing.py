"""Lets a second thread do half of each large kernel.

`run` offers the second half of a kernel in the block's header, and starts on the first. A helper
thread that is running `help` takes the offer. If none has by the time the first half is done, `run`
takes it back. Each result is computed by the same instructions either way, so they never differ.
"""

import os
from collections.abc import Iterator
from contextlib import contextmanager

from autograd.native.access import PARAMETERS, Axis, Position, rounds, tiles
from autograd.native.fuse import Kernel
from autograd.native.llvm import INDEX, Code, Register
from autograd.native.memory import OFFER, OFFERED_STEP

HALF_PARAMETERS = f"{PARAMETERS}, i1 %second"

_SMALLEST_KERNEL = 1 << 20  # multiplications; less is done before its data reaches another core

# The offer is one of these, or else the address of the function that holds the kernel.
_NOT_RUNNING, _NOTHING, _TAKEN = 0, 1, 2

# A waiting thread yields, so that on a busy machine the other one gets its core.
FUNCTIONS = f"""
declare i32 @sched_yield()

define internal void @share({PARAMETERS}, ptr %kernel) nounwind {{
  %offer = getelementptr i8, ptr %block, i64 {OFFER}
  %offered_step = getelementptr i8, ptr %block, i64 {OFFERED_STEP}
  %job = ptrtoint ptr %kernel to i64
  store i64 %step, ptr %offered_step
  store atomic i64 %job, ptr %offer release, align 8
  call void %kernel({PARAMETERS}, i1 false)
  %attempt = cmpxchg ptr %offer, i64 %job, i64 {_NOTHING} acquire acquire
  %taken_back = extractvalue {{i64, i1}} %attempt, 1
  br i1 %taken_back, label %alone, label %look
alone:
  call void %kernel({PARAMETERS}, i1 true)
  ret void
look:
  %now = load atomic i64, ptr %offer acquire, align 8
  %busy = icmp eq i64 %now, {_TAKEN}
  br i1 %busy, label %wait, label %done
wait:
  call i32 @sched_yield()
  br label %look
done:
  ret void
}}

define internal void @take_offers(ptr %block) nounwind {{
  %offer = getelementptr i8, ptr %block, i64 {OFFER}
  %offered_step = getelementptr i8, ptr %block, i64 {OFFERED_STEP}
  br label %look
look:
  %job = load atomic i64, ptr %offer monotonic, align 8
  switch i64 %job, label %take [
    i64 {_NOT_RUNNING}, label %done  i64 {_NOTHING}, label %wait  i64 {_TAKEN}, label %wait
  ]
take:
  %attempt = cmpxchg ptr %offer, i64 %job, i64 {_TAKEN} acquire acquire
  %taken = extractvalue {{i64, i1}} %attempt, 1
  br i1 %taken, label %work, label %look
work:
  %kernel = inttoptr i64 %job to ptr
  %step = load i64, ptr %offered_step
  call void %kernel({PARAMETERS}, i1 true)
  store atomic i64 {_NOTHING}, ptr %offer release, align 8
  br label %look
wait:
  call i32 @sched_yield()
  br label %look
done:
  ret void
}}"""


def choose_shared(kernels: list[Kernel]) -> None:
    """Mark the large ones. None in a program that calls NumPy, whose threads need the cores."""
    if hasattr(os, "sched_yield") and not any(kernel.calls_numpy for kernel in kernels):
        for kernel in kernels:
            divisible = bool(kernel.shape) and not kernel.only_moves
            kernel.shared = divisible and kernel.work >= _SMALLEST_KERNEL


@contextmanager
def offering(code: Code) -> Iterator[None]:
    """A helper stays only while this part of `run` lasts."""
    offer = code.name(f"getelementptr i8, ptr %block, i64 {OFFER}")
    code.lines.append(f"store atomic i64 {_NOTHING}, ptr {offer} release, align 8")
    yield
    code.lines.append(f"store atomic i64 {_NOT_RUNNING}, ptr {offer} release, align 8")


def half_of(code: Code, axes: list[Axis]) -> Iterator[list[dict[int, Position]]]:
    """Like `tiles`, but it skips those that are not in the half that was asked for."""
    second = Register(code, "%second", "?", 1)
    counter = code.name("alloca i64")
    code.lines.append(f"store i64 0, ptr {counter}")
    for tile in tiles(code, axes):
        passed = code.value(f"load i64, ptr {counter}", INDEX, 1, len(code.lines))
        code.lines.append(f"store {passed + len(tile)}, ptr {counter}")
        in_second_half = passed * 2 >= rounds(axes)
        for is_wanted in code.switch(in_second_half.equals(second), [False, True]):
            if is_wanted:
                yield tile
