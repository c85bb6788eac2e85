"""The implicit trust graphs of all clusters, as arrays."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import (
    Csr,
    Floats,
    Ints,
    empty_csr,
    indptr_from,
    row_ids_of,
)
from graphrec.engine.kernel import highest, kernel, wide

EVERY_CLUSTER = -1


class TrustGraph(NamedTuple):
    """User u's edges are `starts[u]:starts[u + 1]`, ordered by cluster and then by target."""

    indptr: Ints
    targets: Ints
    clusters: Ints
    trust: Floats
    affinity: Floats
    first_pheromone: Floats
    pheromone: Floats

    @property
    def sources(self) -> Ints:
        return row_ids_of(self.indptr)

    def retargeted(self, places: Ints) -> TrustGraph:
        """With each target at its new place, and without the edges to those whose place is -1."""
        moved = self._replace(targets=places[self.targets])
        if not len(lost := np.flatnonzero(moved.targets < 0)):
            return moved
        starts = self.indptr - np.searchsorted(lost, self.indptr)
        return TrustGraph._make([starts, *(np.delete(column, lost) for column in moved[1:])])


def trust_graph(
    user_count: int, sources: Ints, targets: Ints, clusters: Ints, *weights: Floats
) -> TrustGraph:
    """Put edges in their one order. `weights` are the last four fields of the graph."""
    cluster_count, width = (int(column.max(initial=0)) + 1 for column in (clusters, targets))
    place = (sources.astype(np.int64) * cluster_count + clusters) * width + targets
    order = np.argsort(place, kind="stable")
    return TrustGraph(
        indptr_from(np.bincount(sources, minlength=user_count)),
        targets[order].astype(np.int32, copy=False),
        clusters[order].astype(np.int32, copy=False),
        *(values[order].astype(np.float32, copy=False) for values in weights),
    )


def no_edges(user_count: int) -> TrustGraph:
    starts, ends, weights = empty_csr(user_count)
    return TrustGraph(starts, ends, ends, weights, weights, weights, weights)


@kernel
def edges_in(graph: TrustGraph, user: int, cluster: int) -> tuple[int, int]:
    """The range of a user's edges in one cluster, or in EVERY_CLUSTER."""
    first = graph.indptr[user]
    if cluster == EVERY_CLUSTER:
        return first, graph.indptr[user + 1]
    clusters = graph.clusters[first : graph.indptr[user + 1]]
    return first + np.searchsorted(clusters, cluster), first + np.searchsorted(
        clusters, cluster + 1
    )


@kernel
def edge_strength(graph: TrustGraph, edge: int) -> float:
    """An edge's factor in a path's strength: its trust, times how far its pheromone has moved."""
    return float(graph.trust[edge]) * float(graph.pheromone[edge] / graph.first_pheromone[edge])


@kernel
def main_clusters(owned: Csr, item_clusters: Ints, sources: Ints, targets: Ints) -> Ints:
    """Per edge, the cluster where its users share most items; else its target's main one."""
    starts, items, _ = owned
    holder, found = np.full(len(item_clusters), -1, np.int32), np.zeros(len(sources), np.int32)
    votes = np.zeros(highest(item_clusters, wide(0)) + 1, np.int64)
    for edge, source in enumerate(sources):
        if edge == 0 or source != sources[edge - 1]:
            holder[items[starts[source] : starts[source + 1]]] = source
        theirs, best = items[starts[targets[edge]] : starts[targets[edge] + 1]], 0
        for item in theirs:
            cluster = item_clusters[item]
            votes[cluster] += 1 + len(theirs) * (holder[item] == source)
            if votes[cluster] > best:
                best, found[edge] = votes[cluster], cluster
        for item in theirs:
            votes[item_clusters[item]] = 0
    return found
