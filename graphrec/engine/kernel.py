"""How kernels are compiled, and the few helpers that they share."""

import logging
import zlib
from collections.abc import Callable
from functools import cache, cached_property, partial, update_wrapper
from pathlib import Path
from typing import Any, cast

import numba
import numpy as np
from numba.core import event
from numba.extending import typeof_impl

from graphrec.core.interrupts import uninterrupted
from graphrec.core.sparse import Csr, Floats, Ints

# A kernel is compiled again for each type of integer, and for each literal, that it is given.
wide = cast(Callable[[Any], int], np.int64)

log = logging.getLogger("graphrec")
_compile = partial(numba.njit, nogil=True, error_model="numpy", no_cfunc_wrapper=True)


class _CompileNotice(event.Listener):  # type: ignore[misc]
    """Says once why the first run is slow."""

    said = False

    def on_start(self, _: object) -> None:
        if not self.said:
            log.info("Compiling kernels. Later runs reuse them.")
        self.said = True

    def on_end(self, _: object) -> None:
        pass


event.register("numba:compile", _CompileNotice())


def sources_hash(package: Path) -> int:
    """Of every file with kernels. A cached kernel holds the code of those that it calls, yet numba
    watches only its own file.
    """
    sources = (file.read_bytes() for file in sorted(package.rglob("*.py")))
    return zlib.crc32(b"".join(source for source in sources if b"@kernel" in source))


_SOURCES_HASH = sources_hash(Path(__file__).parents[1])


class _Kernel:
    """Python calls it with Ctrl-C held back. Other kernels call its compiled code directly."""

    def __init__(self, function: Callable[..., Any]) -> None:
        update_wrapper(self, function)
        self._name = function.__qualname__
        # numba names the cache's files after this, which it does not document. Hence its upper
        # bound among the dependencies.
        function.__qualname__ += f"_{_SOURCES_HASH:x}"
        try:
            self.compiled = _compile(function, cache=True)
        except RuntimeError:
            _warn_of_no_cache()
            self.compiled = _compile(function, cache=False)
        self._call = uninterrupted(self.compiled)
        self._function = function

    @cached_property
    def for_kernels(self) -> Any:
        """Without the code that converts Python's arguments, which is often the larger part.

        It needs no cache, since that of each caller holds it.
        """
        return _compile(self._function, no_cpython_wrapper=True)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._call(*arguments, **keywords)

    def __reduce__(self) -> str:
        """Pickle finds it by its name."""
        return self._name


typeof_impl.register(_Kernel, lambda value, context: typeof_impl(value.for_kernels, context))


@cache
def _warn_of_no_cache() -> None:
    log.warning(
        "There is no folder in which to keep compiled kernels, so each start compiles them again. "
        "Set NUMBA_CACHE_DIR to one that can be written."
    )


def kernel[Function: Callable[..., Any]](function: Function) -> Function:
    """Compile on first use and cache on disk. Kernels release the GIL, so threads share work."""
    return cast(Function, _Kernel(function))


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
def highest(values: Floats | Ints, least: Any) -> Any:
    """Or `least`, if that is higher. numpy's `max` takes half a second to compile for each type."""
    for value in values:
        least = max(least, value)
    return least


@kernel
def kth_largest(values: Floats, k: int) -> float:
    """The k-th largest value, by a heap of k, or minus infinity if there are fewer."""
    if not 0 < k <= len(values):
        return -np.inf
    heap = np.full(k, -np.inf)
    for value in values:
        if value > heap[0]:
            replace_least(heap, k, value)
    return float(heap[0])


@kernel
def replace_least(heap: Floats | Ints, size: int, value: Any) -> None:
    """In a heap whose least value is its first."""
    slot, child = 0, 1
    while child < size:
        if child + 1 < size:
            child += heap[child + 1] < heap[child]
        if heap[child] >= value:
            break
        heap[slot] = heap[child]
        slot, child = child, 2 * child + 1
    heap[slot] = value


@kernel
def roughly_largest(values: Floats, count: int) -> Ints:
    """The positions of up to `count` positive float32 values, in order of position.

    They are the largest, but values within 6.25% of the least of them may go by position.
    Counting by leading bits takes two passes, which is several times quicker than a heap.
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
def find_entries(rows: Csr, owners: Ints, columns: Ints) -> Ints:
    """The position of each cell among the entries, or -1."""
    found = np.full(len(owners), -1, np.int64)
    for cell, owner in enumerate(owners):
        for entry in range(rows.indptr[owner], rows.indptr[owner + 1]):
            if rows.indices[entry] == columns[cell]:
                found[cell] = entry
    return found
