"""How kernels are compiled, and the few helpers that they share."""

from collections.abc import Callable
from typing import Any, TypeVar, cast

import numba
import numpy as np

from graphrec.engine.arrays import Floats, Ints

Function = TypeVar("Function", bound=Callable[..., Any])


def kernel(function: Function) -> Function:
    """Compile on first use and cache on disk. Kernels release the GIL, so threads share work."""
    return cast(Function, numba.njit(cache=True, nogil=True, error_model="numpy")(function))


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
