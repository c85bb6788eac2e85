"""Ratings predicted from neighbours' deviations from their own means."""

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints
from graphrec.engine.kernel import kernel, largest
from graphrec.engine.trust.neighbourhood import Neighbourhood


def deviations(given: Csr, item_count: int) -> tuple[Floats, Csr]:
    """Each user's mean rating, and per item its raters' deviations from theirs."""
    rated = given.without_nan()
    means = rated.means()
    return means, rated.with_data(rated.data - means[rated.row_ids]).transposed(item_count)


@kernel
def weighted_deviation(weights: Floats, raters: Csr, item: int, count: int) -> float:
    """STUBCF's Eq 7, less the user's mean, over the item's `count` weightiest raters; or NaN."""
    first, stop = raters.indptr[item], raters.indptr[item + 1]
    theirs = weights[raters.indices[first:stop]]
    total = weight = 0.0
    for rater in largest(theirs, theirs, count):
        if theirs[rater] > 0:
            total += theirs[rater] * raters.data[first + rater]
            weight += theirs[rater]
    return total / weight if weight > 0 else np.nan


@kernel
def predict_by_table(table: Floats, raters: Csr, rows: Ints, items: Ints, count: int) -> Floats:
    """Deviations for pairs whose users' similarities are `table[rows]`."""
    found = np.empty(len(items))
    for pair in range(len(items)):
        found[pair] = weighted_deviation(table[rows[pair]], raters, items[pair], count)
    return found


@kernel
def predict_by_neighbours(
    indptr: Ints, neighbours: Neighbourhood, raters: Csr, pairs: Csr, item_clusters: Ints
) -> Floats:
    """Deviations for `pairs`, user by item, from each one's neighbours in the item's cluster."""
    weights, found = np.zeros(raters.indices.max() + 1, np.float32), np.empty(len(pairs.indices))
    for row in range(len(indptr) - 1):
        clusters = neighbours.clusters[indptr[row] : indptr[row + 1]]
        for pair in range(pairs.indptr[row], pairs.indptr[row + 1]):
            item = pairs.indices[pair]
            here = np.flatnonzero(clusters == item_clusters[item]) + indptr[row]
            here = here[neighbours.users[here] < len(weights)]
            for entry in here:
                weights[neighbours.users[entry]] = neighbours.strengths[entry]
            found[pair] = weighted_deviation(weights, raters, item, len(here))
            for entry in here:
                weights[neighbours.users[entry]] = 0
    return found
