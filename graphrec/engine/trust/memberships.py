"""Users' ratings, split by cluster into the members between which trust is computed."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, Mask
from graphrec.engine.kernel import kernel

# The formulas of direct trust.
JACCARD, EQ3, EQ14 = 0, 1, 2


class Memberships(NamedTuple):
    """A member is one user in one cluster. Trust runs between members that share an item.

    Members of one cluster are numbered together, which keeps a block's sums in the cache.
    `sizes` and `means` are of all a member's ratings, even where `ratings` holds only some.
    """

    users: Ints
    clusters: Ints
    sizes: Ints
    means: Floats
    ratings: Csr
    raters: Csr
    formula: int


def split_by_cluster(ratings: Csr, item_clusters: Ints, formula: int, wanted: Mask) -> Memberships:
    """Split each user's ratings, which are ordered by cluster, into members.

    Only ratings of the `wanted` items are kept, and only members that have one.
    """
    users, clusters, sizes, means, ratings_of_members = _split(
        ratings, item_clusters, formula == EQ14, wanted
    )
    if clusters.any():
        order = np.argsort(clusters, kind="stable")
        users, clusters, sizes, means = users[order], clusters[order], sizes[order], means[order]
        ratings_of_members = ratings_of_members.take(order)
    return Memberships(
        users,
        clusters,
        sizes,
        means,
        ratings_of_members,
        ratings_of_members.transposed(len(wanted)),
        formula,
    )


@kernel
def _split(
    ratings: Csr, item_clusters: Ints, one_mean: bool, wanted: Mask
) -> tuple[Ints, Ints, Ints, Floats, Csr]:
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
    member = size = 0
    for user in range(len(starts) - 1):
        if not has_some[user]:
            continue
        entry, stop, first_member, overall = starts[user], starts[user + 1], member, 0.0
        while entry < stop:
            first, cluster, total = entry, item_clusters[columns[entry]], 0.0
            while entry < stop and item_clusters[np.uint32(columns[entry])] == cluster:
                items[size], kept[size] = columns[entry], values[entry]
                size += wanted[np.uint32(columns[entry])]
                total += values[entry]
                entry += 1
            users[member], clusters[member], sizes[member] = user, cluster, entry - first
            means[member], bounds[member + 1] = total / (entry - first), size
            member += size > bounds[member]
            overall += total
        for own in range(first_member, member if one_mean else 0):
            means[own] = overall / (stop - starts[user])
    ratings_of_members = Csr(bounds[: member + 1].copy(), items[:size], kept[:size])
    return (
        users[:member].copy(),
        clusters[:member].copy(),
        sizes[:member].copy(),
        means[:member].copy(),
        ratings_of_members,
    )
