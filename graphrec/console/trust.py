"""What the trust graph in memory says: whom a user trusts, and who is trusted most."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np

from graphrec.console.visit import Visit
from graphrec.core.sparse import Floats, Ints, index_of
from graphrec.engine.trust.graph import TrustGraph

MOST_RANKED = 50
# np.bincount copies what it is given, so it gets so many edges at a time.
BLOCK = 2**21


class Edge(NamedTuple):
    """`pheromone` is a multiple of what the edge began with."""

    user: str
    cluster: int
    trust: float
    pheromone: float


class Trusted(NamedTuple):
    """The number of edges that lead to a user, and the sum of their trust."""

    edges: int
    trust: float


def edges_of(visit: Visit, user_key: int) -> list[Edge]:
    """Strongest first."""
    keys, graph = visit.model.subgraph(np.array([user_key]), 1)
    if (user := int(index_of(keys, [user_key])[0])) < 0:
        return []
    own = slice(*graph.indptr[user : user + 2].tolist())
    targets = keys[graph.targets[own]]
    ids = visit.snapshot.directory.user_ids(targets)
    moved = graph.pheromone[own] / graph.first_pheromone[own]
    columns = targets, graph.clusters[own], graph.trust[own], moved
    rows = zip(*(column.tolist() for column in columns), strict=True)
    edges = [Edge(ids[key], *rest) for key, *rest in rows if key in ids]
    return sorted(edges, key=lambda edge: -edge.trust * edge.pheromone)


def most_trusted(visit: Visit, count: int, cluster: int | None = None) -> dict[str, Trusted]:
    base = visit.model.base

    def rank() -> dict[int, Trusted]:
        edges, trust = received(base.graph, cluster)
        best = by_standing(edges, trust)[:MOST_RANKED]
        return {
            base.user_keys.item(user): Trusted(edges.item(user), trust.item(user))
            for user in best[edges[best] > 0]
        }

    return dict(list(visit.named(visit.kept("most trusted", rank, cluster)).items())[:count])


def by_standing(edges: Ints, trust: Floats) -> Ints:
    """Those with the most edges first. Visitors who viewed the same one item trust each other in
    full, and would lead by the sum of trust.
    """
    return np.lexsort((-trust, -edges))


def received(graph: TrustGraph, cluster: int | None = None) -> tuple[Ints, Floats]:
    """For each user, the edges that lead to them and their trust, in one cluster or in all."""
    users = len(graph.indptr) - 1
    edges, trust = np.zeros(users, np.int64), np.zeros(users)
    for block in _blocks(graph):
        chosen = slice(None) if cluster is None else graph.clusters[block] == cluster
        targets = graph.targets[block][chosen]
        edges += np.bincount(targets, minlength=users)
        trust += np.bincount(targets, graph.trust[block][chosen], users)
    return edges, trust


def edges_by_cluster(graph: TrustGraph, clusters: int) -> Ints:
    counts = (np.bincount(graph.clusters[block], minlength=clusters) for block in _blocks(graph))
    return sum((own[:clusters] for own in counts), np.zeros(clusters, np.int64))


def _blocks(graph: TrustGraph) -> Iterator[slice]:
    return (slice(first, first + BLOCK) for first in range(0, len(graph.targets), BLOCK))
