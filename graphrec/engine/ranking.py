"""The score, and the best items by it. Serving, evaluation, fitting and reasons all use this."""

from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, Mask
from graphrec.engine.kernel import kernel, largest, roughly_largest

# Kernels take this many sums, since each other number would be compiled again.
MOST_SUMS = 8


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


class Candidates(NamedTuple):
    """What may be offered. `by_popularity` has at least the allowed items, best-selling first.

    A list holds one item of each of `groups`, if there are any.
    """

    allowed: Mask
    popularity: Floats
    by_popularity: Ints
    groups: Ints


class Lists(NamedTuple):
    """One row per query, padded with item -1. `personal` is false where only popularity speaks."""

    items: Ints
    scores: Floats
    personal: Mask


class Accumulator(NamedTuple):
    """A sparse vector of sums. The first `size[0]` of `items` have been `touched`."""

    sums: Floats
    touched: Mask
    items: Ints
    size: Ints
    slot_of_group: Ints


def new_accumulator(n_items: int) -> Accumulator:
    return Accumulator(
        np.zeros(n_items),
        np.zeros(n_items, np.bool_),
        np.empty(n_items + 1, np.int32),
        np.zeros(1, np.int64),
        np.full(n_items, -1, np.int32),
    )


@kernel
def score_of(total: float, boost: float, prior: float) -> float:
    """Single precision lets sums tie that differ only in the order of their terms."""
    return np.float32(max(total * boost + prior, 0.0))  # type: ignore[return-value]


@kernel
def _add(accumulator: Accumulator, row_sums: tuple[Any, ...], query: int) -> None:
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
            for entry in entries:
                sums[np.uint32(indices[entry])] += weight * data[entry]
            continue
        for entry in entries:
            item = np.uint32(indices[entry])
            items[count] = item
            count += np.uint64(not touched[item])
            touched[item] = True
            sums[item] += weight * data[entry]
    for other in range(len(sums) if is_dense else 0):
        is_new = sums[other] != 0 and not touched[other]
        items[count] = other
        count += np.uint64(is_new)
        touched[other] |= is_new
    size[0] = count


@kernel
def _clear(accumulator: Accumulator) -> None:
    for item in accumulator.items[: accumulator.size[0]]:
        accumulator.sums[item] = 0
        accumulator.touched[item] = False
    accumulator.size[0] = 0


@kernel
def _fill_list(
    accumulator: Accumulator, weights: ItemWeights, candidates: Candidates, row: Lists
) -> None:
    """The best of the touched items and the best-sellers, one of each group. NaN excludes one."""
    sums, touched, items, count, slot_of_group = accumulator
    allowed, popularity, by_popularity, groups = candidates
    boost, prior = weights
    n, n_touched = len(row.items), count[0]
    offered = np.empty(n_touched + n, np.int32)
    scores, ties = np.empty(len(offered), np.float32), np.empty(len(offered), np.float32)
    size = fills = 0
    for place in range(n_touched + len(by_popularity)):
        if fills == n:
            break
        is_fill = place >= n_touched
        item = np.uint32(by_popularity[place - n_touched] if is_fill else items[place])
        if np.isnan(sums[item]) or not allowed[item] or (is_fill and touched[item]):
            continue
        score = score_of(sums[item], boost[item], prior[item]) if item < len(boost) else 0.0
        slot = size
        if len(groups):
            sibling = slot_of_group[groups[item]]
            if sibling < 0:
                slot_of_group[groups[item]] = slot
            elif (score, popularity[item]) > (scores[sibling], ties[sibling]):
                slot = sibling
            else:
                continue
        offered[slot], scores[slot], ties[slot] = item, score, popularity[item]
        if slot == size:
            size += 1
            fills += is_fill
    for rank, slot in enumerate(largest(scores[:size], ties[:size], n)):
        row.items[rank] = offered[slot]
        row.scores[rank] = scores[slot]
        row.personal[rank] = sums[offered[slot]] > 0
    if len(groups):
        for item in offered[:size]:
            slot_of_group[groups[item]] = -1


@kernel
def _top_n(
    parts: tuple[Any, ...],
    weights: tuple[Any, ...],
    candidates: tuple[Any, ...],
    excluded: tuple[Ints, Ints],
    scratch: tuple[Any, ...],
    n: int,
) -> tuple[Ints, Floats, Mask]:
    indptr, indices = excluded
    accumulator, shape = Accumulator(*scratch), (len(indptr) - 1, n)
    items = np.full(shape, -1, np.int32)
    scores, personal = np.zeros(shape), np.zeros(shape, np.bool_)
    for query in range(len(items)):
        for part in parts:
            if len(part[0]):  # a call would cost more than the test
                _add(accumulator, part, query)
        own = indices[indptr[query] : indptr[query + 1]]
        for item in own:
            accumulator.sums[item] = np.nan
        row = Lists(items[query], scores[query], personal[query])
        _fill_list(accumulator, ItemWeights(*weights), Candidates(*candidates), row)
        for item in own:
            accumulator.sums[item] = 0
        _clear(accumulator)
    return items, scores, personal


_PADDING = (tuple(NO_SUMS),) * MOST_SUMS


def top_n(
    sums: Sequence[RowSums],
    weights: ItemWeights,
    candidates: Candidates,
    excluded: Csr,
    accumulator: Accumulator,
    n: int,
) -> Lists:
    """Each query's best n candidates, other than those in its row of `excluded`."""
    # numba takes plain tuples in a fraction of the time that it needs for named ones.
    parts = (*map(tuple, sums), *_PADDING[len(sums) :])
    return Lists(*_top_n(parts, weights[:], candidates[:], excluded[:2], accumulator[:], n))


@kernel
def best_items(row_sums: tuple[Any, ...], excluded: Csr, accumulator: Accumulator, n: int) -> Csr:
    """Roughly each query's n items with the greatest positive sums, in no order."""
    indptr = np.zeros(len(excluded.indptr), np.int64)
    items = np.empty((len(indptr) - 1) * n, np.int32)
    for query in range(len(indptr) - 1):
        _add(accumulator, row_sums, query)
        for item in excluded.indices[excluded.indptr[query] : excluded.indptr[query + 1]]:
            accumulator.sums[item] = 0
        touched = accumulator.items[: accumulator.size[0]]
        size = indptr[query]
        for slot in roughly_largest(accumulator.sums[touched].astype(np.float32), n):
            items[size] = touched[slot]
            size += 1
        indptr[query + 1] = size
        _clear(accumulator)
    return Csr(indptr, items[: indptr[-1]], np.ones(indptr[-1], np.float32))


@kernel
def sums_at(row_sums: tuple[Any, ...], cells: Csr, accumulator: Accumulator) -> Floats:
    """The sum for each entry of `cells`, which is query by item."""
    found = np.empty(len(cells.indices), np.float32)
    for query in range(len(cells.indptr) - 1):
        _add(accumulator, row_sums, query)
        for entry in range(cells.indptr[query], cells.indptr[query + 1]):
            found[entry] = accumulator.sums[cells.indices[entry]]
        _clear(accumulator)
    return found


class Shares(NamedTuple):
    """One entry for each path: its term and its entry in the sums, its item, and what it adds."""

    terms: Ints
    entries: Ints
    items: Ints
    shares: Floats


def shares_of(row_sums: RowSums, items: Ints, boost: Floats) -> Shares:
    """The paths of a lone query to these items."""
    lengths = np.where(row_sums.weights != 0, row_sums.stops - row_sums.starts, 0)
    terms = np.repeat(np.arange(len(lengths)), lengths)
    entries = np.arange(len(terms)) + (row_sums.starts - np.cumsum(lengths) + lengths)[terms]
    is_listed = np.zeros(len(boost), np.bool_)
    is_listed[items[items < len(boost)]] = True
    wanted = is_listed[row_sums.indices[entries]] & (row_sums.data[entries] != 0)
    terms, entries = terms[wanted], entries[wanted]
    targets = row_sums.indices[entries]
    shares = row_sums.weights[terms] * row_sums.data[entries] * boost[targets]
    return Shares(terms, entries, targets, shares)
