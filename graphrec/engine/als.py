"""Biases, and matrix factorisation by alternating least squares."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints
from graphrec.core.workers import Workers
from graphrec.engine.kernel import kernel

SWEEPS = 10
# How many unseen ratings of no bias each user and item is assumed to have.
USER_DAMPING, ITEM_DAMPING = 10, 5
# With no ratings, an interaction is this much surer than the lack of one.
CONFIDENCE = 20.0


class Biases(NamedTuple):
    mean: float
    of_users: Floats
    of_items: Floats

    def at(self, users: Ints, items: Ints) -> Floats:
        return self.mean + self.of_users[users] + self.of_items[items]


def fit_biases(rated: Csr, item_count: int) -> Biases:
    users, items, mean = rated.row_ids, rated.indices, float(rated.data.mean(dtype=np.float64))
    of_users, raters = np.zeros(rated.n_rows), np.bincount(items, minlength=item_count)
    for _ in range(SWEEPS):
        totals = np.bincount(items, rated.data - mean - of_users[users], item_count)
        of_items = totals / (raters + ITEM_DAMPING)
        totals = np.bincount(users, rated.data - mean - of_items[items], rated.n_rows)
        of_users = totals / (rated.lengths + USER_DAMPING)
    return Biases(mean, of_users, of_items)


class Factorisation(NamedTuple):
    """`implicit` fits every missing cell as a weak zero. `pull` draws users to their cluster."""

    size: int
    regularisation: float
    pull: float
    implicit: bool
    seed: int


def factorise(
    targets: Csr, item_count: int, clusters: Ints, plan: Factorisation, workers: Workers
) -> tuple[Floats, Floats]:
    """The factors of users and of items."""
    from threadpoolctl import threadpool_limits

    def solve(rows: Csr, fixed: Floats, priors: Floats, pull: float) -> Floats:
        base = np.eye(plan.size) * (plan.regularisation + pull) + plan.implicit * (fixed.T @ fixed)
        weight = CONFIDENCE if plan.implicit else 1.0
        blocks = Workers(workers.threads).map_blocks(
            "",
            lambda a, b: _solve_rows(rows, fixed, base, weight, pull * priors[a:b], a),
            rows.n_rows,
        )
        return np.concatenate(blocks)

    by_item = targets.transposed(item_count)
    of_users: Floats = np.zeros((targets.n_rows, plan.size))
    of_items: Floats = np.random.default_rng(plan.seed).normal(0, 0.3, (item_count, plan.size))
    with threadpool_limits(1), workers.progress.task("Factorising", SWEEPS) as advance:
        for _ in range(SWEEPS):
            centres = np.zeros((clusters.max() + 1, plan.size))
            np.add.at(centres, clusters, of_users / np.bincount(clusters)[clusters, None])
            of_users = solve(targets, of_items, centres[clusters], plan.pull)
            of_items = solve(by_item, of_users, of_items, 0.0)
            advance(1)
    return of_users.astype(np.float32), of_items.astype(np.float32)


@kernel
def _solve_rows(
    rows: Csr, fixed: Floats, base: Floats, weight: float, priors: Floats, first: int
) -> Floats:
    """Per row, x of (base + weight * Y'Y) x = weight * Y'r + prior, over that row's entries."""
    solved = np.empty_like(priors)
    for row in range(len(priors)):
        entries = slice(rows.indptr[first + row], rows.indptr[first + row + 1])
        seen, values = fixed[rows.indices[entries]], rows.data[entries].astype(np.float64)
        solved[row] = np.linalg.solve(
            base + weight * (seen.T @ seen), weight * (seen.T @ values) + priors[row]
        )
    return solved
