"""Ridge regression from item to item (Steck's EASE), within one bounded block of best-sellers."""

import numpy as np
from scipy.linalg import blas, lapack

from graphrec.core.sparse import Csr, Floats, csr_from, empty_csr
from graphrec.engine.kernel import kernel, roughly_largest

LEAST_BUYERS, MOST_ITEMS = 20, 4000
# The penalty is this times the root of the block's mean number of buyers.
RIDGE = 40


def regress(owned: Csr, item_count: int, count: int) -> Csr:
    """Each item's `count` largest coefficients, of either sign."""
    buyers = np.bincount(owned.indices, minlength=item_count)
    block = np.argsort(-buyers, kind="stable")[:MOST_ITEMS]
    block = block[buyers[block] >= LEAST_BUYERS].astype(np.int32)
    if len(block) < 2:
        return empty_csr(item_count)
    baskets = owned.pattern(item_count)[:, block]
    if baskets.nnz > 0.02 * np.prod(baskets.shape):
        gram = np.zeros((len(block), len(block)), np.float32, order="F")
        for first in range(0, owned.n_rows, 2048):
            gram = blas.ssyrk(
                1, baskets[first : first + 2048].toarray().T, 1, gram, overwrite_c=True
            )
    else:
        gram = (baskets.T @ baskets).toarray(order="F")
    gram[np.diag_indices(len(block))] += RIDGE * np.sqrt(buyers[block].mean())
    inverse = lapack.spotri(lapack.spotrf(gram, overwrite_a=True)[0], overwrite_c=True)[0]
    best = _largest_coefficients(inverse.T, count)
    return csr_from(block[best.row_ids], block[best.indices], best.data, item_count)


@kernel
def _largest_coefficients(lower: Floats, count: int) -> Csr:
    """`lower` is the lower triangle of the inverse."""
    size = len(lower)
    starts, row, diagonal = np.zeros(size + 1, np.int64), np.empty(size, np.float32), np.diag(lower)
    columns, values = np.empty(size * count, np.int32), np.empty(size * count, np.float32)
    for item in range(size):
        for other in range(size):
            row[other] = -lower[max(item, other), min(item, other)] / diagonal[other]
        row[item], end = 0, starts[item]
        for other in roughly_largest(np.abs(row), count):
            columns[end], values[end] = other, row[other]
            end += 1
        starts[item + 1] = end
    return Csr(starts, columns[: starts[-1]], values[: starts[-1]])
