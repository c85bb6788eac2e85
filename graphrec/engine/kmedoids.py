"""k-medoids over items: medoids from a sample, then every item to its nearest."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, csr_from, stack
from graphrec.core.workers import Workers
from graphrec.engine.concept_similarity import Descriptions, similarity, strongest_per_row

SAMPLE = 3000
ITEMS_PER_CLUSTER = 20
VOTING_ROUNDS = 3
MOST_COMPARED = 2000
CANDIDATE_KS = (2, 5, 10, 20, 30, 40, 45, 50, 55, 60, 80, 100)


class Clustering(NamedTuple):
    """`similarity` is cluster by cluster, in [0, 1]."""

    of_items: Ints
    similarity: Floats


class Sample(NamedTuple):
    """The items among which medoids are sought, and their similarities."""

    items: Ints
    similarity: Floats

    @property
    def distances(self) -> Floats:
        table = 1 - np.minimum(self.similarity, 1)
        np.fill_diagonal(table, 0)
        return table


def draw_sample(descriptions: Descriptions, buyers: Csr, seed: int) -> Sample:
    """Items that sell come first: clusters exist to hold trust."""
    shuffled = np.random.default_rng(seed).permutation(buyers.n_rows)
    bare, unsold = descriptions.concepts.lengths == 0, buyers.lengths == 0
    items = np.sort(shuffled[np.lexsort((unsold[shuffled], bare[shuffled]))][:SAMPLE])
    described = items[~bare[items]]
    chosen = descriptions.take(described if len(described) else items)
    return Sample(described if len(described) else items, similarity(chosen, chosen))


def find_medoids(sample: Sample, k: int, seed: int) -> Ints:
    """Positions in the sample of at most k medoids: fewer for a small or repetitive catalogue."""
    import kmedoids

    k = min(k, max(1, len(sample.items) // ITEMS_PER_CLUSTER))
    if k == 1:
        return np.array([sample.similarity.sum(axis=1).argmax()])
    found = kmedoids.fasterpam(sample.distances, k, random_state=seed, n_cpu=1).medoids
    medoids: Ints = np.sort(found.astype(np.int64))
    used: Ints = np.unique(sample.similarity[:, medoids].argmax(axis=1))
    return medoids[used]


def silhouette(sample: Sample, medoids: Ints) -> float:
    """The mean silhouette of the sample's items, each with its nearest medoid."""
    import kmedoids

    if len(medoids) < 2:
        return 0.0
    clusters = sample.similarity[:, medoids].argmax(axis=1).astype(np.uint64)
    return float(kmedoids.silhouette(sample.distances, clusters, n_cpu=1)[0])


def best_medoids(sample: Sample, seed: int) -> Ints:
    """The medoids of the k with the best silhouette."""
    candidates = (find_medoids(sample, k, seed) for k in CANDIDATE_KS)
    return max(candidates, key=lambda medoids: silhouette(sample, medoids))


def cluster_items(
    descriptions: Descriptions, buyers: Csr, sample: Sample, medoids: Ints, workers: Workers
) -> Clustering:
    unplaced = np.full(buyers.n_rows, -1, np.int32)
    centres = descriptions.take(sample.items[medoids])
    clusters = join_clusters(unplaced, descriptions, centres, buyers, workers)
    return Clustering(clusters, _cluster_similarity(sample, clusters[sample.items], len(medoids)))


def join_clusters(
    known: Ints, descriptions: Descriptions, centres: Descriptions, buyers: Csr, workers: Workers
) -> Ints:
    """Give a cluster to each item whose `known` one is -1. `descriptions` are of those alone.

    Items that resemble no medoid join the cluster where their buyers shop most.
    """

    def nearest(first: int, stop: int) -> Ints:
        table = similarity(descriptions.take(np.arange(first, stop)), centres)
        return np.where(table.max(axis=1) > 0, table.argmax(axis=1), -1).astype(np.int32)

    clusters, count = known.copy(), descriptions.concepts.n_rows
    clusters[known < 0] = np.concatenate(
        workers.map_blocks("Clustering items", nearest, count, 4096)
    )
    for _ in range(VOTING_ROUNDS):
        _place_by_buyers(clusters, buyers, centres.concepts.n_rows)
    clusters[clusters < 0] = np.bincount(clusters[clusters >= 0], minlength=1).argmax()
    return clusters


def _place_by_buyers(clusters: Ints, buyers: Csr, k: int) -> None:
    placed, lost = np.flatnonzero(clusters >= 0), np.flatnonzero(clusters < 0)
    if not len(lost) or not len(buyers.indices):
        return
    purchases = buyers.pattern(int(buyers.indices.max()) + 1)
    members = csr_from(placed, clusters[placed], 1, len(clusters)).to_scipy(k)
    habits = purchases.T @ members
    # Unscaled, the biggest cluster would win nearly every vote.
    votes = (purchases[lost] @ habits).toarray() / np.sqrt(np.maximum(habits.sum(axis=0), 1))
    clusters[lost] = np.where(votes.max(axis=1) > 0, votes.argmax(axis=1), -1)


def _cluster_similarity(sample: Sample, clusters: Ints, k: int) -> Floats:
    """The mean similarity between two clusters' items, relative to that within them."""
    members = csr_from(clusters, np.arange(len(clusters)), 1, k).to_scipy(len(clusters))
    total = members @ (members @ sample.similarity).T
    within = np.sqrt(np.maximum(total.diagonal(), 1e-30))
    return np.asarray(np.minimum(total / np.outer(within, within), 1), np.float32)


def closest_items(
    descriptions: Descriptions,
    chosen: Ints,
    clusters: Ints,
    popularity: Floats,
    count: int,
    workers: Workers,
) -> Csr:
    """The most similar items to each of `chosen`, which ascend, among the best-selling few
    thousand of its cluster.
    """
    order = np.lexsort((-popularity, clusters))
    members = csr_from(clusters[order], order, 1, int(clusters.max()) + 1)
    order = order[np.isin(order, chosen)]

    def closest(first: int, stop: int) -> Csr:
        parts = []
        for cluster in np.unique(clusters[order[first:stop]]):
            items = order[first:stop][clusters[order[first:stop]] == cluster]
            compared = members.indices_of(cluster)[:MOST_COMPARED]
            table = similarity(descriptions.take(items), descriptions.take(compared))
            table[items[:, None] == compared] = 0
            best = strongest_per_row(table, popularity[compared], count)
            parts.append(best._replace(indices=compared[best.indices]))
        return stack(parts)

    found = stack(workers.map_blocks("Finding similar items", closest, len(order), 1024))
    return found.take(np.argsort(order))
