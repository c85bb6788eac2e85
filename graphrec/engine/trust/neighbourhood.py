"""A user's neighbourhood: ants in the user's own clusters, indirect trust in the others."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, Mask
from graphrec.engine.kernel import kernel, largest, wide
from graphrec.engine.trust.ants import Colony, release_ants
from graphrec.engine.trust.ego_graph import direct_paths, ego_graph, search_exactly
from graphrec.engine.trust.graph import EVERY_CLUSTER, TrustGraph, edge_strength, edges_in

NO_INDIRECT, STRONGEST_PATH, MEAN_PATH = 0, 1, 2
# More than any path's strength.
AHEAD = 2.0**20


class Search(NamedTuple):
    """`size` is neighbours per cluster. `crossing` weighs a path from one cluster into another.

    With `across`, one search goes through the edges of every cluster. Requests alone keep
    pheromone within `drift` times its first value.
    """

    size: int
    depth: int
    exact: bool
    across: bool
    indirect: int
    colony: Colony
    crossing: Floats
    drift: float


class Neighbourhood(NamedTuple):
    """One entry per neighbour and cluster. `paths` holds edges of the graph, padded with -1."""

    users: Ints
    clusters: Ints
    strengths: Floats
    paths: Ints


@kernel
def find_neighbourhoods(
    graph: TrustGraph, search: Search, users: Ints, seeds: Ints, liked: Csr, scratch: Ints
) -> tuple[Ints, Neighbourhood]:
    """Those of several users, end to end, and the indptr that parts them.

    A search by cluster needs, in `liked`, the cluster of each item that each of them likes.
    """
    indptr, parts = np.zeros(len(users) + 1, np.int64), []
    for row, user in enumerate(users):
        clusters = liked.indices[liked.indptr[row] : liked.indptr[row + 1]]
        parts.append(find_neighbourhood(graph, search, wide(user), seeds[row], clusters, scratch))
        indptr[row + 1] = indptr[row] + len(parts[row].users)
    if len(parts) == 1:
        return indptr, parts[0]
    found = _room_for(indptr[-1], search.depth)
    for row, part in enumerate(parts):
        for entry in range(len(part.users)):
            place = indptr[row] + entry
            found.users[place] = part.users[entry]
            found.clusters[place] = part.clusters[entry]
            found.strengths[place] = part.strengths[entry]
            for hop in range(part.paths.shape[1]):
                found.paths[place, hop] = part.paths[entry, hop]
    return indptr, found


@kernel
def _room_for(size: int, depth: int) -> Neighbourhood:
    return Neighbourhood(
        np.empty(size, np.int32),
        np.empty(size, np.int32),
        np.empty(size),
        np.full((size, max(depth, 2)), -1, np.int64),
    )


@kernel
def find_neighbourhood(
    graph: TrustGraph, search: Search, user: int, seed: int, liked_clusters: Ints, scratch: Ints
) -> Neighbourhood:
    """Paths start only in clusters where the user likes an item: Eq 4 centres ratings, so it
    trusts an item's admirers for a lone low rating of it.

    `scratch` has one entry per user: all -1, and left so. User -1 has no neighbours.
    """
    cluster_count = len(search.crossing)
    room = (1 if search.across else cluster_count) * min(search.size, len(scratch))
    found = _room_for(room, search.depth)
    state, size = np.full(1, seed, np.int64), wide(0)
    if user >= 0 and room and search.across:
        every = wide(EVERY_CLUSTER)
        size = _add_own_cluster(graph, user, every, search, state, scratch, found, size)
    elif user >= 0 and room:
        own = np.zeros(cluster_count, np.bool_)
        for cluster in liked_clusters:
            first, stop = edges_in(graph, user, wide(cluster))
            own[cluster] = stop > first
        for cluster in range(cluster_count):
            if own[cluster]:
                size = _add_own_cluster(graph, user, cluster, search, state, scratch, found, size)
        if search.indirect != NO_INDIRECT:
            size = _add_indirect(graph, user, own, search, scratch, found, size)
    return Neighbourhood(
        found.users[:size], found.clusters[:size], found.strengths[:size], found.paths[:size]
    )


@kernel
def _add_own_cluster(
    graph: TrustGraph,
    user: int,
    cluster: int,
    search: Search,
    state: Ints,
    scratch: Ints,
    found: Neighbourhood,
    size: int,
) -> int:
    ego = ego_graph(graph, user, cluster, search.depth, scratch)
    best = direct_paths(ego, search.depth)
    # Once feedback has raised some edges, a longer path could outrank the user's own neighbours.
    raised = False
    for edge in ego.edges[: len(ego.edges) * (cluster == EVERY_CLUSTER)]:
        raised |= graph.pheromone[edge] > search.drift * graph.first_pheromone[edge]
    own = best.strengths[: (ego.indptr[1] + 1) * raised].copy()
    for place, strength in enumerate(own):
        best.strengths[place] += AHEAD * (strength > 0)
    if search.depth > 1 and search.exact:
        search_exactly(ego, best)
    elif search.depth > 1:
        release_ants(graph, ego, best, search.size, search.colony, state)
    # Of equally strong paths the shorter wins: direct neighbours are the first places.
    for place in largest(best.strengths, best.strengths, search.size):
        if best.strengths[place] > 0:
            found.users[size], found.clusters[size] = ego.users[place], cluster
            is_own = place < len(own) and own[place] > 0
            found.strengths[size] = own[place] if is_own else best.strengths[place]
            for hop in range(search.depth):
                if best.paths[place, hop] >= 0:
                    found.paths[size, hop] = ego.edges[best.paths[place, hop]]
            size += 1
    return size


@kernel
def _add_indirect(
    graph: TrustGraph,
    user: int,
    own: Mask,
    search: Search,
    slot_of: Ints,
    found: Neighbourhood,
    size: int,
) -> int:
    """Indirect trust: the product along two edges, times the similarity of their clusters."""
    first, stop = graph.indptr[user], graph.indptr[user + 1]
    # A neighbour's edges are ordered by cluster, so one cursor each serves all clusters in turn.
    cursors, room = np.empty(stop - first, np.int64), 0
    for edge in range(first, stop):
        cursors[edge - first] = graph.indptr[graph.targets[edge]]
        room += graph.indptr[graph.targets[edge] + 1] - cursors[edge - first]
    users, paths = np.empty(room, np.int32), np.empty((room, 2), np.int64)
    best, totals, counts = np.empty(room), np.empty(room), np.empty(room)
    for cluster in range(len(own)):
        slots = 0
        for edge in range(first, stop):
            onward, last = cursors[edge - first], graph.indptr[graph.targets[edge] + 1]
            while cursors[edge - first] < last and graph.clusters[cursors[edge - first]] == cluster:
                cursors[edge - first] += 1
            if own[cluster] or not own[graph.clusters[edge]] or onward == cursors[edge - first]:
                continue
            lead = edge_strength(graph, edge)
            lead *= search.crossing[graph.clusters[edge], cluster]
            for second in range(onward, cursors[edge - first]):
                target, strength = graph.targets[second], lead * edge_strength(graph, second)
                if target == user or strength <= 0:
                    continue
                if slot_of[target] < 0:
                    slot_of[target], users[slots] = slots, target
                    best[slots] = totals[slots] = counts[slots] = 0
                    slots += 1
                slot = slot_of[target]
                totals[slot] += strength
                counts[slot] += 1
                if strength > best[slot]:
                    best[slot], paths[slot, 0], paths[slot, 1] = strength, edge, second
        for slot in range(slots):
            slot_of[users[slot]] = -1
            if search.indirect == MEAN_PATH:
                best[slot] = totals[slot] / counts[slot]
        for slot in largest(best[:slots], totals[:slots], search.size):
            found.users[size], found.clusters[size] = users[slot], cluster
            found.strengths[size] = best[slot]
            found.paths[size, 0], found.paths[size, 1] = paths[slot, 0], paths[slot, 1]
            size += 1
    return size
