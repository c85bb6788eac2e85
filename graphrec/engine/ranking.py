"""The score, as sums of paths. Serving, evaluation, fitting and reasons all use this."""

from typing import Any, NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, Mask
from graphrec.engine.kernel import kernel, roughly_largest
from graphrec.engine.prefetch import prefetch

# The entries that are added for each prefetch: half a cache line.
_STRIDE = 8


class RowSums(NamedTuple):
    """Sparse scores, query by item, before they are added up.

    Query q has the terms `indptr[q]:indptr[q + 1]`. Term t gives `weights[t] * data[e]` to the item
    `indices[e]`, for each e in `starts[t]:stops[t]`. Each such product is one path.
    """

    indptr: Ints
    starts: Ints
    stops: Ints
    weights: Floats
    indices: Ints
    data: Floats


_INDEX = np.empty(0, np.int64)
NO_SUMS = RowSums(
    _INDEX, _INDEX, _INDEX, np.empty(0), np.empty(0, np.int32), np.empty(0, np.float32)
)


class ItemWeights(NamedTuple):
    """What an item brings to any score: see `score_of`. Both cover all of a model's items."""

    boost: Floats
    prior: Floats


class Accumulator(NamedTuple):
    """A sparse vector of sums. The first `size[0]` of `items` have been `touched`.

    `marks` is scratch for the choice of a list.
    """

    sums: Floats
    touched: Mask
    items: Ints
    size: Ints
    marks: Ints


def new_accumulator(n_items: int) -> Accumulator:
    return Accumulator(
        np.zeros(n_items),
        np.zeros(n_items, np.bool_),
        np.empty(n_items + 1, np.int32),
        np.zeros(1, np.int64),
        np.zeros(n_items, np.int8),
    )


@kernel
def score_of(total: float, boost: float, prior: float) -> float:
    """Single precision lets sums tie that differ only in the order of their terms."""
    return np.float32(max(total * boost + prior, 0.0))  # type: ignore[return-value]


@kernel
def add_sums(accumulator: Accumulator, row_sums: tuple[Any, ...], query: int) -> None:
    indptr, starts, stops, weights, indices, data = row_sums
    if not len(indptr):
        return
    sums, touched, items, size, _ = accumulator
    count, terms = np.uint64(size[0]), range(indptr[query], indptr[query + 1])
    n_paths = 0
    for term in terms:
        n_paths += stops[term] - starts[term]
    # With more paths than items, one pass over the items is quicker than a test on each path.
    is_dense = n_paths > 2 * len(sums)
    for term in terms:
        weight, entries = weights[term], range(np.uint64(starts[term]), np.uint64(stops[term]))
        if weight == 0:
            continue
        if is_dense:
            # Rows lie far apart, so the next one is fetched while this one is added.
            ahead, done = starts[min(term + 1, len(starts) - 1)], starts[term]
            while done + _STRIDE <= stops[term]:
                prefetch(indices, ahead)
                prefetch(data, ahead)
                for step in range(_STRIDE):
                    place = np.uint64(done + step)
                    sums[np.uint32(indices[place])] += weight * data[place]
                ahead, done = ahead + _STRIDE, done + _STRIDE
            for entry in range(np.uint64(done), np.uint64(stops[term])):
                sums[np.uint32(indices[entry])] += weight * data[entry]
            continue
        for entry in entries:
            item = np.uint32(indices[entry])
            items[count] = item
            count += np.uint64(not touched[item])
            touched[item] = True
            sums[item] += weight * data[entry]
    for other in range(len(sums) if is_dense else 0):
        is_new = (sums[other] != 0) & (not touched[other])  # `and` would branch, at random
        items[count] = other
        count += np.uint64(is_new)
        touched[other] |= is_new
    size[0] = count


@kernel
def clear(accumulator: Accumulator) -> None:
    for item in accumulator.items[: accumulator.size[0]]:
        accumulator.sums[item] = 0
        accumulator.touched[item] = False
    accumulator.size[0] = 0


@kernel
def best_items(row_sums: tuple[Any, ...], excluded: Csr, accumulator: Accumulator, n: int) -> Csr:
    """Roughly each query's n items with the greatest positive sums, in no order."""
    indptr = np.zeros(len(excluded.indptr), np.int64)
    items = np.empty((len(indptr) - 1) * n, np.int32)
    for query in range(len(indptr) - 1):
        add_sums(accumulator, row_sums, query)
        for item in excluded.indices[excluded.indptr[query] : excluded.indptr[query + 1]]:
            accumulator.sums[item] = 0
        touched = accumulator.items[: accumulator.size[0]]
        size = indptr[query]
        for slot in roughly_largest(accumulator.sums[touched].astype(np.float32), n):
            items[size] = touched[slot]
            size += 1
        indptr[query + 1] = size
        clear(accumulator)
    return Csr(indptr, items[: indptr[-1]], np.ones(indptr[-1], np.float32))


@kernel
def sums_at(row_sums: tuple[Any, ...], cells: Csr, accumulator: Accumulator) -> Floats:
    """The sum for each entry of `cells`, which is query by item."""
    found = np.empty(len(cells.indices), np.float32)
    for query in range(len(cells.indptr) - 1):
        add_sums(accumulator, row_sums, query)
        for entry in range(cells.indptr[query], cells.indptr[query + 1]):
            found[entry] = accumulator.sums[cells.indices[entry]]
        clear(accumulator)
    return found


class Shares(NamedTuple):
    """One entry for each path: its term and its entry in the sums, its item, and what it adds."""

    terms: Ints
    entries: Ints
    items: Ints
    shares: Floats

    def take(self, chosen: Ints) -> Shares:
        terms, entries, items, shares = self
        return Shares(terms[chosen], entries[chosen], items[chosen], shares[chosen])


def shares_of(row_sums: RowSums, listed: Ints, slots: Ints, boost: Floats) -> tuple[Shares, Ints]:
    """Each query's paths to the items in its row of `listed`, which is padded with -1.

    Also gives the place in `listed.ravel()` that each leads to. `slots` has a -1 for each item.
    """
    found = _shares_of(row_sums[:], listed, slots, boost)
    return Shares(*found[:4]), found[4]


@kernel
def _shares_of(
    row_sums: tuple[Any, ...], listed: Ints, place_of: Ints, boost: Floats
) -> tuple[Ints, Ints, Ints, Floats, Ints]:
    indptr, starts, stops, weights, indices, data = row_sums
    room = 0
    for term in range(len(starts)):
        room += stops[term] - starts[term]
    terms, entries = np.empty(room, np.int64), np.empty(room, np.int64)
    items, places = np.empty(room, np.int64), np.empty(room, np.int64)
    shares, size = np.empty(room), 0
    for query in range(len(listed)):
        for place, item in enumerate(listed[query]):
            if item >= 0:
                place_of[item] = query * listed.shape[1] + place
        for term in range(indptr[query], indptr[query + 1]):
            for entry in range(np.uint64(starts[term]), np.uint64(stops[term])):
                target = np.uint32(indices[entry])
                if place_of[target] >= 0 and weights[term] * data[entry] != 0:
                    terms[size], entries[size], items[size] = term, entry, target
                    shares[size] = weights[term] * data[entry] * boost[target]
                    places[size] = place_of[target]
                    size += 1
        for item in listed[query]:
            if item >= 0:
                place_of[item] = -1
    return terms[:size], entries[:size], items[:size], shares[:size], places[:size]
