"""Each item's nearest items, by its terms and by its buyers, in time linear in the items."""

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, stack
from graphrec.core.workers import Workers
from graphrec.engine.kernel import kernel, largest, roughly_largest

# An item meets this many holders of its terms, rarest terms first.
MEETINGS = 2500


def nearest_by_terms(
    vectors: Csr, items: Ints, popularity: Floats, count: int, workers: Workers
) -> Csr:
    """For each of `items`: exact cosines, best first, with items that share its rarer terms."""
    order = np.argsort(-popularity, kind="stable").astype(np.int32)
    is_asked = np.zeros(int(vectors.indices.max(initial=0)) + 1, np.bool_)
    is_asked[vectors.take(items).indices] = True
    holders = vectors.where(is_asked[vectors.indices]).take(order).transposed(len(is_asked))
    holders = holders._replace(indices=order[holders.indices])
    return stack(
        workers.stream_blocks(
            "Finding similar items",
            lambda first, stop: _nearest_block(
                vectors, holders, popularity, count, items[first:stop]
            ),
            len(items),
            1024,
        )
    )


@kernel
def cosines(vectors: Csr, item: int, others: Ints, own: Floats) -> Floats:
    """`own` is scratch, with a zero for every term."""
    starts, terms, values = vectors
    found = np.empty(len(others), np.float32)
    for entry in range(starts[item], starts[item + 1]):
        own[terms[entry]] = values[entry]
    for slot, other in enumerate(others):
        total = np.float32(0)
        for entry in range(np.uint64(starts[other]), np.uint64(starts[other + 1])):
            total += own[np.uint32(terms[entry])] * values[entry]
        found[slot] = total
    for entry in range(starts[item], starts[item + 1]):
        own[terms[entry]] = 0
    return found


@kernel
def _nearest_block(vectors: Csr, holders: Csr, popularity: Floats, count: int, items: Ints) -> Csr:
    rows = _room_for(len(items), count)
    sums, met = np.zeros(len(popularity), np.float32), np.empty(MEETINGS + 1, np.int32)
    own = np.zeros(len(holders.indptr), np.float32)
    starts, columns, values = holders
    for row, item in enumerate(items):
        terms = vectors.indices[vectors.indptr[item] : vectors.indptr[item + 1]]
        rarity = (starts[terms] - starts[terms + 1]).astype(np.float32)
        size, left = 0, MEETINGS
        for place in largest(rarity, rarity, len(terms)):
            weight, low = vectors.data[vectors.indptr[item] + place], starts[terms[place]]
            high = min(starts[terms[place] + 1], low + left)
            left -= high - low
            for entry in range(np.uint64(low), np.uint64(high)):
                other = np.uint32(columns[entry])
                met[size] = other
                size += sums[other] == 0
                sums[other] += weight * values[entry]
        sums[item] = 0
        shortlist = met[roughly_largest(_drain(sums, met[:size]), 3 * count)]
        _append(rows, row, shortlist, cosines(vectors, item, shortlist, own), popularity, count)
    return _trimmed(rows)


def bought_together(owned: Csr, item_count: int, count: int, workers: Workers) -> Csr:
    """Shared buyers, best first. Big baskets and best-sellers count for less.

    The values of `owned` are positive weights.
    """
    damped = owned.with_data(owned.data * np.maximum(owned.lengths, 1)[owned.row_ids] ** -0.6)
    buyers = damped.transposed(item_count)
    scale = (np.maximum(buyers.lengths, 1) ** -0.5).astype(np.float32)
    return stack(
        workers.stream_blocks(
            "Finding items bought together",
            lambda first, stop: _together_block(owned, buyers, scale, count, first, stop),
            item_count,
        )
    )


@kernel
def _together_block(
    owned: Csr, buyers: Csr, scale: Floats, count: int, first: int, stop: int
) -> Csr:
    rows = _room_for(stop - first, count)
    sums, met = np.zeros(len(scale), np.float32), np.empty(len(scale) + 1, np.int32)
    starts, columns, worth = owned
    for item in range(first, stop):
        size = 0
        for bought in range(buyers.indptr[item], buyers.indptr[item + 1]):
            user, weight = buyers.indices[bought], buyers.data[bought]
            for entry in range(np.uint64(starts[user]), np.uint64(starts[user + 1])):
                other = np.uint32(columns[entry])
                met[size] = other
                size += sums[other] == 0
                sums[other] += weight * worth[entry]
        sums[item] = 0
        values = _drain(sums, met[:size]) * scale[met[:size]] * scale[item]
        best = roughly_largest(values, count)
        _append(rows, item - first, met[best], values[best], scale, count)
    return _trimmed(rows)


@kernel
def _room_for(height: int, count: int) -> Csr:
    size = height * count
    return Csr(np.zeros(height + 1, np.int64), np.empty(size, np.int32), np.empty(size, np.float32))


@kernel
def _drain(sums: Floats, items: Ints) -> Floats:
    values = np.empty(len(items), np.float32)
    for slot, item in enumerate(items):
        values[slot], sums[item] = sums[item], 0
    return values


@kernel
def _append(rows: Csr, row: int, items: Ints, values: Floats, ties: Floats, count: int) -> None:
    size = rows.indptr[row]
    for slot in largest(values, ties[items], count):
        rows.indices[size], rows.data[size] = items[slot], values[slot]
        size += 1
    rows.indptr[row + 1] = size


@kernel
def _trimmed(rows: Csr) -> Csr:
    size = rows.indptr[-1]
    return Csr(rows.indptr, rows.indices[:size].copy(), rows.data[:size].copy())
