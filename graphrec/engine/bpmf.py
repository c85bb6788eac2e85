"""Ratings by Bayesian matrix factorisation, with informed priors, by Gibbs sampling."""

from functools import partial
from typing import Any

import numpy as np

from graphrec.core.sparse import Csr, Floats
from graphrec.core.workers import Workers
from graphrec.engine.kernel import kernel

FACTORS, TRAITS = 12, 32
BURN_IN, SWEEPS = 15, 75
# Ratings are standardised. These are the prior's variance of a factor, and its weight in rows.
VARIANCE, PRIOR_ROWS = 0.05, 10


def leading_traits(matrix: Any, seed: int) -> Floats:
    """The main directions in which the rows of a sparse matrix differ, each of unit variance."""
    from sklearn.preprocessing import normalize
    from sklearn.utils.extmath import randomized_svd

    size = min(TRAITS, min(matrix.shape) // 10)
    if not size or not matrix.nnz:
        return np.empty((matrix.shape[0], 0))
    left = randomized_svd(normalize(matrix.astype(np.float64)), size, n_iter=3, random_state=seed)[
        0
    ]
    return np.asarray(left * np.sqrt(len(left)))


def sample_factors(
    rated: Csr, traits: tuple[Floats, Floats], follows: Any, seed: int, workers: Workers
) -> tuple[Floats, Floats]:
    """Factors of users and of items, whose product is the posterior mean of a rating.

    A user's prior is regressed on their `traits` and on the factors of those whom they follow.
    """
    random, mean = np.random.default_rng(seed), float(rated.data.mean(dtype=np.float64))
    spread = float(rated.data.std(dtype=np.float64)) or 1.0
    by_user = rated.with_data((rated.data - mean) / spread)
    sides = by_user, by_user.transposed(len(traits[1]))
    # The last of each row's factors is its bias.
    factors = [random.normal(0, 0.1, (len(side), FACTORS + 1)) for side in traits]
    means, totals = list(factors), [np.zeros_like(side) for side in factors]
    covariances: list[Floats] = [np.eye(FACTORS + 1) * VARIANCE for _ in sides]
    precision, quiet = 1.5, Workers(workers.threads)
    with workers.progress.task("Fitting ratings", SWEEPS) as advance:
        for sweep in range(SWEEPS):
            for side, rows in enumerate(sides):
                known = [traits[side], np.ones((rows.n_rows, 1))]
                known += [follows @ factors[0] / VARIANCE**0.5] if side == 0 and follows.nnz else []
                priors, covariances[side] = _sample_prior(
                    factors[side], np.hstack(known), covariances[side], random
                )
                noise = random.normal(size=priors.shape)
                tightness = np.linalg.inv(covariances[side])
                draw = partial(
                    _sample_rows, rows, factors[1 - side], priors, tightness, precision, noise
                )
                blocks = quiet.map_blocks("", draw, rows.n_rows, max(256, rows.n_rows // 8))
                factors[side], means[side], errors = map(np.concatenate, zip(*blocks, strict=True))
                totals[side] += means[side] * (sweep >= BURN_IN) / (SWEEPS - BURN_IN)
            precision = random.gamma(1 + len(rated.data) / 2, 1 / (1 + errors.sum() / 2))
            advance(1)
    users, items = totals[0] * spread, totals[1]
    of_users = np.column_stack([users, np.ones(len(users))])
    of_items = np.column_stack([items[:, :-1], np.ones(len(items)), mean + items[:, -1] * spread])
    return of_users.astype(np.float32), of_items.astype(np.float32)


def _sample_prior(
    factors: Floats, known: Floats, covariance: Floats, random: np.random.Generator
) -> tuple[Floats, Floats]:
    """Each row's prior mean by Bayesian ridge regression, and the covariance of what is left."""
    from scipy.stats import invwishart

    size = factors.shape[1]
    inverse = np.linalg.inv(known.T @ known + np.eye(known.shape[1]) * known.shape[1])
    noise = np.linalg.cholesky(inverse) @ random.normal(size=(len(inverse), size))
    priors = known @ (inverse @ (known.T @ factors) + noise @ np.linalg.cholesky(covariance).T)
    left = factors - priors
    scale = left.T @ left + np.eye(size) * VARIANCE * PRIOR_ROWS
    return priors, invwishart.rvs(len(left) + size + PRIOR_ROWS, scale, random_state=random)


@kernel
def _sample_rows(
    rows: Csr,
    others: Floats,
    priors: Floats,
    tightness: Floats,
    precision: float,
    noise: Floats,
    first: int,
    stop: int,
) -> tuple[Floats, Floats, Floats]:
    """For each row: a draw of its factors, their conditional mean, and the draw's squared error."""
    size = others.shape[1]
    draws, means = np.empty((stop - first, size)), np.empty((stop - first, size))
    errors, lower = np.zeros(stop - first), np.empty((size, size))
    mean, shift = np.empty(size), np.empty(size)
    for row in range(first, stop):
        # What the row has seen: the other side's factors, 1 for its own bias, and the target.
        seen = np.empty((rows.indptr[row + 1] - rows.indptr[row], size + 1))
        for place in range(len(seen)):
            entry = rows.indptr[row] + place
            for a in range(size):
                seen[place, a] = others[rows.indices[entry], a]
            seen[place, size] = rows.data[entry] - seen[place, size - 1]
            seen[place, size - 1] = 1
        products = seen.T @ seen
        for a in range(size):
            mean[a], shift[a] = precision * products[a, size], noise[row, a]
            for b in range(size):
                mean[a] += tightness[a, b] * priors[row, b]
                lower[a, b] = tightness[a, b] + precision * products[a, b]
        _cholesky(lower)
        for a in range(size):
            for b in range(a):
                mean[a] -= lower[a, b] * mean[b]
            mean[a] /= lower[a, a]
        for a in range(size - 1, -1, -1):
            for b in range(a + 1, size):
                mean[a] -= lower[b, a] * mean[b]
                shift[a] -= lower[b, a] * shift[b]
            mean[a], shift[a] = mean[a] / lower[a, a], shift[a] / lower[a, a]
            means[row - first, a], draws[row - first, a] = mean[a], mean[a] + shift[a]
        for place in range(len(seen)):
            error = seen[place, size]
            for a in range(size):
                error -= seen[place, a] * draws[row - first, a]
            errors[row - first] += error * error
    return draws, means, errors


@kernel
def _cholesky(matrix: Floats) -> None:
    """In place, in the lower triangle. NumPy's takes seconds to compile."""
    for a in range(len(matrix)):
        for b in range(a + 1):
            rest = matrix[a, b]
            for c in range(b):
                rest -= matrix[a, c] * matrix[b, c]
            matrix[a, b] = rest / matrix[b, b] if b < a else rest**0.5
