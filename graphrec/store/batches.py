"""How bulk work is cut into transactions, and into their parameters."""

import threading
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor, as_completed
from itertools import pairwise, takewhile
from typing import Any

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graphrec.core.sparse import Csr, Floats, Ints

ROWS = 20_000
NODES = 2_000
# A larger transaction outlives Java's young collections, which then copy it again and again. On a
# busy server it also runs long enough to need a lease, and each renewal walks all of its locks.
EDGES = 4_000


def slices(total: int, size: int = ROWS) -> Iterator[slice]:
    return (slice(first, min(first + size, total)) for first in range(0, total, size))


def whole_runs(starts: Ints, size: int = ROWS) -> Iterator[slice]:
    """Slices of about `size` rows that never split one of the runs that begin at `starts`."""
    cuts = starts[np.searchsorted(starts, np.arange(0, starts[-1], size))]
    bounds = np.unique(np.append(cuts, starts[-1])).tolist()
    return map(slice, bounds[:-1], bounds[1:], strict=True)


def disjoint_rounds(sources: Ints, targets: Ints, writers: int) -> Iterator[list[Ints]]:
    """Split edges into rounds of `writers` groups that share no node, so writers seldom collide.

    Nodes fall into twice as many parts as there are writers. Parts meet as the teams of a
    round-robin tournament do, and a part's inner edges go with its first match.
    """
    parts = 2 * writers
    source_parts, target_parts = (
        (sources % parts).astype(np.int8),
        (targets % parts).astype(np.int8),
    )
    circle = list(range(parts))
    for number in range(parts - 1):
        match_of = np.empty(parts, np.int8)
        match_of[circle] = [min(place, parts - 1 - place) for place in range(parts)]
        matches = match_of[source_parts]
        due = (matches == match_of[target_parts]) & ((number == 0) | (source_parts != target_parts))
        yield [np.flatnonzero(due & (matches == match)) for match in range(writers)]
        circle.insert(1, circle.pop())


def in_lanes[Batch](write: Callable[[Batch], None], lanes: Sequence[Iterable[Batch]]) -> None:
    """A thread writes each lane's batches in turn. After a fault or Ctrl-C, none begins another."""
    stopped = threading.Event()

    def follow(lane: Iterable[Batch]) -> None:
        for batch in takewhile(lambda _: not stopped.is_set(), lane):
            write(batch)

    with ThreadPoolExecutor(len(lanes)) as pool:
        try:
            for done in as_completed([pool.submit(follow, lane) for lane in lanes]):
                done.result()
        finally:
            stopped.set()


def by_place(keys: ArrayLike) -> dict[str, list[Any]]:
    """The distinct keys, and the place of each among them. A query then seeks each node once."""
    distinct, places = np.unique(keys, return_inverse=True)
    return {"keys": distinct.tolist(), "places": places.tolist()}


def as_lists(rows: Csr, entries: NDArray[Any]) -> list[object]:
    return [entries[a:b].tolist() for a, b in pairwise(rows.indptr.tolist())]


def nullable(values: Floats) -> list[float | None] | None:
    """Null for NaN, and null as a whole if all are."""
    missing = np.isnan(values)
    return None if missing.all() else list(np.where(missing, np.array(None), values))
