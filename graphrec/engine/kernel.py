"""How kernels are compiled, and the few helpers that they share."""

import logging
import zlib
from collections.abc import Callable
from functools import update_wrapper
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import numpy as np
from numba.core import event

from graphrec.engine.arrays import Floats, Ints, Rows
from graphrec.engine.interrupts import uninterrupted

Function = TypeVar("Function", bound=Callable[..., Any])

# A kernel is compiled again for each type of integer, and for each literal, that it is given.
wide = cast(Callable[[Any], int], np.int64)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why the first run is slow."""

    said = False

    def on_start(self, _: object) -> None:
        if not self.said:
            logging.getLogger("graphrec").info("Compiling kernels. Later runs reuse them.")
        self.said = True

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _CompileNotice())


# A cached kernel holds the code of those that it calls, yet numba watches only its own file.
_SOURCES = (file.read_bytes() for file in sorted(Path(__file__).parent.glob("*.py")))
_EDITION = zlib.crc32(b"".join(source for source in _SOURCES if b"@kernel" in source))


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Kernels release the GIL, so threads share work."""
    name = function.__qualname__
    function.__qualname__ += f"_{_EDITION:x}"  # which names the cache's file
    compiled = numba.njit(cache=True, nogil=True, error_model="numpy")(function)
    guarded: Any = update_wrapper(uninterrupted(compiled), function)
    # Pickle finds it by its name, and other kernels call the compiled code directly.
    guarded.__qualname__, guarded._numba_type_ = name, numba.typeof(compiled)
    return cast(Function, guarded)


@kernel
def uniform(state: Ints) -> float:
    """The next number in [0, 1) of a SplitMix64 stream, whose state is a one-element array."""
    state[0] += -0x61C8864680B583EB
    bits = np.uint64(state[0])
    bits = (bits ^ (bits >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ (bits >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return float((bits ^ (bits >> np.uint64(31))) >> np.uint64(11)) / 2.0**53


@kernel
def largest(values: Floats, ties: Floats, count: int) -> Ints:
    """The positions of the `count` largest values, best first.

    Equal values go by the larger of `ties`, then by the earlier position.
    """
    best = np.empty(min(count, len(values)), np.int32)
    floor = kth_largest(values, count)
    size = 0
    for position in range(len(values) if count else 0):
        value, tie = values[position], ties[position]
        if value < floor:
            continue
        slot = size
        while slot > 0:
            rival = best[slot - 1]
            if values[rival] > value or (values[rival] == value and ties[rival] >= tie):
                break
            if slot < len(best):
                best[slot] = rival
            slot -= 1
        if slot < len(best):
            best[slot] = position
        size = min(size + 1, len(best))
    return best


@kernel
def kth_largest(values: Floats, k: int) -> float:
    """The k-th largest value, by a heap of k, or minus infinity if there are fewer."""
    if not 0 < k <= len(values):
        return -np.inf
    heap = np.full(k, -np.inf)
    for value in values:
        if value <= heap[0]:
            continue
        slot, child = 0, 1
        while child < k:
            if child + 1 < k:
                child += heap[child + 1] < heap[child]
            if heap[child] >= value:
                break
            heap[slot] = heap[child]
            slot, child = child, 2 * child + 1
        heap[slot] = value
    return float(heap[0])


@kernel
def roughly_largest(values: Floats, count: int) -> Ints:
    """The positions of up to `count` positive float32 values, in order of position.

    They are the largest, but values within 4% of the least of them go by position. Counting by
    leading bits takes two passes, which is several times quicker than a heap.
    """
    bits, sizes, top = values.view(np.int32), np.zeros(4097, np.int32), 0
    for word in bits:
        bucket = max(word, 0) >> 19
        sizes[np.uint32(bucket)] += 1
        top = max(top, bucket)
    edge, above = top, 0
    while edge > 1 and above + sizes[edge] <= count:
        above += sizes[edge]
        edge -= 1
    chosen, size, spare = np.empty(count + 1, np.int32), 0, count - above
    for position, word in enumerate(bits if edge else bits[:0]):
        at_edge = (word >> 19 == edge) & (spare > 0)
        chosen[size] = position
        size += (word >> 19 > edge) | at_edge
        spare -= at_edge
    return chosen[:size]


@kernel
def find_entries(rows: Rows, owners: Ints, columns: Ints) -> Ints:
    """The position of each cell among the entries, or -1."""
    found = np.full(len(owners), -1, np.int64)
    for cell, owner in enumerate(owners):
        for entry in range(rows.starts[owner], rows.starts[owner + 1]):
            if rows.columns[entry] == columns[cell]:
                found[cell] = entry
    return found
