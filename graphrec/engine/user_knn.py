"""How alike users are, a block of users at a time. No table of all pairs is ever held."""

from collections.abc import Callable

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, stack
from graphrec.core.workers import Workers
from graphrec.engine.concept_similarity import strongest_per_row
from graphrec.engine.kernel import kernel

# Gives, for some users, a row each with their likeness to every user.
Likeness = Callable[[Ints], Floats]

JACCARD, COSINE, SHARE, AGREEMENT, PEARSON = range(5)

BLOCK_CELLS = 2**19


def block_height(user_count: int) -> int:
    return max(1, min(128, BLOCK_CELLS // user_count))


def co_rating(ratings: Csr, item_count: int, measure: int) -> Likeness:
    """A measure over the items that two users share, and 0 where they share none.

    SHARE is the part of the first user's items that the second has. AGREEMENT is the part of
    the shared items on which both are above the middle of the scale, or both are not.
    """
    if measure == PEARSON:
        centred = ratings.data - ratings.means()[ratings.row_ids]
        ratings = ratings.with_data(np.where(np.abs(centred) > 1e-6, centred, 0))
    elif measure == AGREEMENT:
        ratings = ratings.with_data(ratings.data > 0.5 + 1e-6)
    raters = ratings.transposed(item_count)
    return lambda users: _co_rating_table(ratings, raters, users.astype(np.int64), measure)


@kernel
def _co_rating_table(ratings: Csr, raters: Csr, users: Ints, measure: int) -> Floats:
    starts = ratings.indptr
    table = np.zeros((len(users), len(starts) - 1), np.float32)
    sums, found = np.zeros((len(starts) - 1, 4)), np.empty(len(starts), np.int32)
    for row, user in enumerate(users):
        size = 0
        for entry in range(starts[user], starts[user + 1]):
            item, ours = ratings.indices[entry], np.float64(ratings.data[entry])
            for rated in range(raters.indptr[item], raters.indptr[item + 1]):
                other, theirs = np.uint32(raters.indices[rated]), np.float64(raters.data[rated])
                found[size] = other
                size += sums[other, 0] == 0
                sums[other, 0] += 1
                if measure == AGREEMENT:
                    sums[other, 1] += ours == theirs
                elif measure == PEARSON:
                    sums[other, 1] += ours * theirs
                    sums[other, 2] += ours * ours
                    sums[other, 3] += theirs * theirs
        own = starts[user + 1] - starts[user]
        for other in found[:size]:
            common, their = sums[other, 0], starts[other + 1] - starts[other]
            if measure == JACCARD:
                table[row, other] = common / (own + their - common)
            elif measure == COSINE:
                table[row, other] = common / np.sqrt(own * their)
            elif measure == SHARE:
                table[row, other] = common / own
            elif measure == AGREEMENT:
                table[row, other] = sums[other, 1] / common
            elif sums[other, 1] != 0:
                table[row, other] = sums[other, 1] / np.sqrt(sums[other, 2] * sums[other, 3])
            sums[other, 0] = sums[other, 1] = sums[other, 2] = sums[other, 3] = 0
        table[row, user] = 0
    return table


@kernel
def through_a_third(links: Csr, users: Ints) -> Floats:
    """The best product of two links, from each of `users` to every user."""
    table = np.zeros((len(users), len(links.indptr) - 1), np.float32)
    starts, columns, values = links
    for row, user in enumerate(users):
        best = table[row]
        for first in range(starts[user], starts[user + 1]):
            third, lead = columns[first], values[first]
            for second in range(np.uint64(starts[third]), np.uint64(starts[third + 1])):
                other = np.uint32(columns[second])
                best[other] = max(best[other], lead * values[second])
    return table


def among_fellows(likeness: Likeness, clusters: Ints) -> Likeness:
    """The same likeness, but 0 to oneself and to the users of other clusters."""
    several = np.ptp(clusters) > 0

    def table_of(users: Ints) -> Floats:
        table = likeness(users)
        table[np.arange(len(users)), users] = 0
        if several:
            table *= clusters[users, None] == clusters
        return table

    return table_of


def strongest(likeness: Likeness, activity: Floats, count: int, workers: Workers) -> Csr:
    """Each user's most alike users. Of equally alike ones, the more active come first."""

    def block(first: int, stop: int) -> Csr:
        rows = strongest_per_row(likeness(np.arange(first, stop)), activity, count)
        return Csr._make(map(np.copy, rows))

    height = block_height(len(activity))
    return stack(workers.map_blocks("Comparing users", block, len(activity), height))
