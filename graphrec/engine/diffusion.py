"""A closed form on the item graph, normalised by both degrees: one step of it, and its smooth part.

This is the filter of GF-CF (Shen and others, 2021). Only each item's largest entries are kept.
"""

from typing import Any

import numpy as np

from graphrec.core.sparse import Csr, Floats, from_scipy, stack
from graphrec.core.workers import Workers
from graphrec.engine.kernel import kernel, roughly_largest

RANK, POWER_ITERATIONS = 256, 3
# Powers of an item's buyers: on the step to it, and on the smooth part to it and from it.
STEP_POWER, INWARD_POWER, OUTWARD_POWER = 0.45, 0.65, -0.5
# A block of the dense product has no more cells than this.
BLOCK_CELLS = 2**23


def diffuse(owned: Csr, n_items: int, count: int, seed: int, workers: Workers) -> Csr:
    """Item by item, from the pattern of `owned`, which is user by item."""
    from sklearn.utils.extmath import randomized_svd

    buyers = np.bincount(owned.indices, minlength=n_items).clip(1).astype(np.float32)
    both = owned.lengths[owned.row_ids] * buyers[owned.indices]
    graph: Any = owned.with_data(both**-0.5).to_scipy(n_items)
    rank = min(RANK, *graph.shape)
    vectors = randomized_svd(graph, rank, n_iter=POWER_ITERATIONS, random_state=seed)[2].T
    outward = vectors * (buyers**OUTWARD_POWER)[:, None]
    inward = vectors * (buyers**INWARD_POWER)[:, None]
    by_item, raised = graph.T.tocsr(), graph * buyers**STEP_POWER

    def block(first: int, stop: int) -> Csr:
        steps = from_scipy(by_item[first:stop] @ raised)
        return _largest_sums(outward[first:stop] @ inward.T, steps, first, count)

    return stack(workers.map_blocks("Diffusing", block, n_items, max(1, BLOCK_CELLS // n_items)))


@kernel
def _largest_sums(dense: Floats, sparse: Csr, first: int, count: int) -> Csr:
    """Of each row, but for the item itself, which is `first` in the first."""
    indptr = np.zeros(len(dense) + 1, np.int64)
    indices, data = np.empty(len(dense) * count, np.int32), np.empty(len(dense) * count, np.float32)
    for row in range(len(dense)):
        sums, size = dense[row], indptr[row]
        for entry in range(sparse.indptr[row], sparse.indptr[row + 1]):
            sums[sparse.indices[entry]] += sparse.data[entry]
        sums[first + row] = 0
        for item in roughly_largest(sums, count):
            indices[size], data[size] = item, sums[item]
            size += 1
        indptr[row + 1] = size
    return Csr(indptr, indices[: indptr[-1]].copy(), data[: indptr[-1]].copy())
