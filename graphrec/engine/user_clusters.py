"""Clusters of users, by k-means or spectrally."""

import warnings
from typing import Any

import numpy as np

from graphrec.core.sparse import Csr, Ints

USERS_PER_CLUSTER = 20


def k_means(vectors: Any, k: int, seed: int) -> Ints:
    """Clusters of the rows of a matrix, numbered without gaps. k shrinks for few users."""
    from sklearn.cluster import KMeans
    from sklearn.exceptions import ConvergenceWarning
    from threadpoolctl import threadpool_limits

    k = min(k, vectors.shape[0] // USERS_PER_CLUSTER)
    if k < 2 or not vectors.shape[1]:
        return np.zeros(vectors.shape[0], np.int32)
    if not isinstance(vectors, np.ndarray):
        vectors.indptr, vectors.indices = vectors.indptr.astype("i4"), vectors.indices.astype("i4")
    # Threads would sum in an order of their own, and few distinct users just make fewer clusters.
    with (
        threadpool_limits(1),
        warnings.catch_warnings(action="ignore", category=ConvergenceWarning),
    ):
        labels = KMeans(k, n_init=3, random_state=seed).fit_predict(vectors)
    return np.unique(labels, return_inverse=True)[1].astype(np.int32)


def spectral(similar: Csr, k: int, seed: int) -> Ints:
    """k-means on the leading eigenvectors of the normalised, symmetrised similarities.

    Degrees are raised by their mean. Otherwise each stray pair of users, of which a shop has
    thousands, would claim an eigenvector.
    """
    from scipy.sparse.linalg import eigsh
    from threadpoolctl import threadpool_limits

    k = min(k, similar.n_rows // USERS_PER_CLUSTER)
    if k < 2 or not len(similar.indices):
        return np.zeros(similar.n_rows, np.int32)
    links = similar.to_scipy(similar.n_rows)
    links = (links + links.T).astype(np.float64)
    degrees = links.sum(axis=1)
    scale = 1 / np.sqrt(degrees + degrees.mean())
    links.data *= np.repeat(scale, np.diff(links.indptr)) * scale[links.indices]
    with threadpool_limits(1):
        _, vectors = eigsh(links, k, which="LA", tol=1e-4, rng=seed)
    lengths = np.linalg.norm(vectors, axis=1, keepdims=True)
    return k_means(vectors / np.maximum(lengths, 1e-9), k, seed)
