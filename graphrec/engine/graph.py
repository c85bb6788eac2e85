"""The implicit trust graphs of all clusters, as arrays."""

from typing import NamedTuple

import numpy as np

from graphrec.engine.arrays import Floats, Ints, owners_of, starts_from
from graphrec.engine.kernel import kernel


class TrustGraph(NamedTuple):
    """User u's edges are `starts[u]:starts[u + 1]`, ordered by cluster and then by target."""

    starts: Ints
    targets: Ints
    clusters: Ints
    trust: Floats
    affinity: Floats
    first_pheromone: Floats
    pheromone: Floats

    @property
    def sources(self) -> Ints:
        return owners_of(self.starts)


def trust_graph(
    user_count: int, sources: Ints, targets: Ints, clusters: Ints, *weights: Floats
) -> TrustGraph:
    """Put edges in their one order. `weights` are the last four fields of the graph."""
    cluster_count = int(clusters.max(initial=0)) + 1
    place = (sources.astype(np.int64) * cluster_count + clusters) * user_count + targets
    order = np.argsort(place, kind="stable")
    return TrustGraph(
        starts_from(np.bincount(sources, minlength=user_count)),
        targets[order].astype(np.int32, copy=False),
        clusters[order].astype(np.int32, copy=False),
        *(values[order].astype(np.float32, copy=False) for values in weights),
    )


@kernel
def edges_in(graph: TrustGraph, user: int, cluster: int) -> tuple[int, int]:
    """The range of a user's edges in one cluster."""
    first = graph.starts[user]
    clusters = graph.clusters[first : graph.starts[user + 1]]
    return first + np.searchsorted(clusters, cluster), first + np.searchsorted(
        clusters, cluster + 1
    )


@kernel
def edge_strength(graph: TrustGraph, edge: int) -> float:
    """An edge's factor in a path's strength: its trust, times how far its pheromone has moved."""
    return float(graph.trust[edge]) * float(graph.pheromone[edge] / graph.first_pheromone[edge])
