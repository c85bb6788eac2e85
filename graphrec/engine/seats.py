"""Users' ratings, split by cluster into the seats between which trust is computed."""

from typing import NamedTuple

import numpy as np

from graphrec.engine.arrays import Floats, Ints, Mask, Rows
from graphrec.engine.kernel import kernel

# The formulas of direct trust.
JACCARD, EQ3, EQ14 = 0, 1, 2


class Seats(NamedTuple):
    """A seat is one user in one cluster. Trust runs between seats that share an item.

    Seats of one cluster are numbered together, which keeps a block's tallies in the cache.
    `sizes` and `means` are of all a seat's ratings, even where `ratings` holds only some.
    """

    users: Ints
    clusters: Ints
    sizes: Ints
    means: Floats
    ratings: Rows
    raters: Rows
    formula: int


def seat_users(ratings: Rows, item_clusters: Ints, formula: int, wanted: Mask) -> Seats:
    """Split each user's ratings, which are ordered by cluster, into seats.

    Only ratings of the `wanted` items are kept, and only seats that have one.
    """
    users, clusters, sizes, means, seated = _split(ratings, item_clusters, formula == EQ14, wanted)
    if clusters.any():
        order = np.argsort(clusters, kind="stable")
        users, clusters, sizes, means = users[order], clusters[order], sizes[order], means[order]
        seated = seated.take(order)
    return Seats(users, clusters, sizes, means, seated, seated.transposed(len(wanted)), formula)


@kernel
def _split(
    ratings: Rows, item_clusters: Ints, one_mean: bool, wanted: Mask
) -> tuple[Ints, Ints, Ints, Floats, Rows]:
    starts, columns, values = ratings
    room, has_some = 1, np.zeros(len(starts), np.bool_)
    for user in range(len(starts) - 1):
        before = room
        for entry in range(np.uint64(starts[user]), np.uint64(starts[user + 1])):
            room += wanted[np.uint32(columns[entry])]
        has_some[user] = room > before
    users, clusters, sizes = np.empty((3, room), np.int32)
    means, bounds = np.empty(room), np.zeros(room + 1, np.int64)
    items, kept = np.empty(room, np.int32), np.empty(room, np.float32)
    seat = size = 0
    for user in range(len(starts) - 1):
        if not has_some[user]:
            continue
        entry, stop, first_seat, overall = starts[user], starts[user + 1], seat, 0.0
        while entry < stop:
            first, cluster, total = entry, item_clusters[columns[entry]], 0.0
            while entry < stop and item_clusters[np.uint32(columns[entry])] == cluster:
                items[size], kept[size] = columns[entry], values[entry]
                size += wanted[np.uint32(columns[entry])]
                total += values[entry]
                entry += 1
            users[seat], clusters[seat], sizes[seat] = user, cluster, entry - first
            means[seat], bounds[seat + 1] = total / (entry - first), size
            seat += size > bounds[seat]
            overall += total
        for own in range(first_seat, seat if one_mean else 0):
            means[own] = overall / (stop - starts[user])
    seated = Rows(bounds[: seat + 1].copy(), items[:size], kept[:size])
    return (
        users[:seat].copy(),
        clusters[:seat].copy(),
        sizes[:seat].copy(),
        means[:seat].copy(),
        seated,
    )
