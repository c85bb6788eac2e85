"""The part of one cluster's trust graph that a user's ants can reach."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Floats, Ints, Mask
from graphrec.engine.kernel import kernel, wide
from graphrec.engine.trust.graph import EVERY_CLUSTER, TrustGraph, edge_strength, edges_in


class EgoGraph(NamedTuple):
    """Places are users, numbered from the one at the centre, 0. Steps are edges, by place."""

    users: Ints
    indptr: Ints
    edges: Ints
    ends: Ints
    strengths: Floats


class BestPaths(NamedTuple):
    """Per place, the strongest path known: its strength, and its steps padded with -1."""

    strengths: Floats
    paths: Ints


@kernel
def ego_graph(graph: TrustGraph, user: int, cluster: int, depth: int, place_of: Ints) -> EgoGraph:
    """Gather the edges within `depth` of the user. `place_of` is scratch: all -1, and left so."""
    users, starts = np.full(1, user, np.int32), np.zeros(1, np.int64)
    edges, ends = np.empty(0, np.int64), np.empty(0, np.int32)
    place_of[user] = 0
    surveyed, places = 0, 1
    for _ in range(depth):
        frontier = [edges_in(graph, users[place], cluster) for place in range(surveyed, places)]
        steps, more = len(edges), 0
        for first, stop in frontier:
            more += stop - first
        users, starts = _grown(users, places + more), _grown(starts, places + more + 1)
        edges, ends = _grown(edges, steps + more), _grown(ends, steps + more)
        for first, stop in frontier:
            for edge in range(first, stop):
                target = np.uint32(graph.targets[edge])
                new = place_of[target] < 0
                users[places], place_of[target] = target, places if new else place_of[target]
                places += new
                edges[steps], ends[steps] = edge, place_of[target]
                steps += 1
            surveyed += 1
            starts[surveyed] = steps
    starts[surveyed:] = len(edges)
    strengths = np.empty(len(edges))
    for step in range(len(edges)):
        strengths[step] = edge_strength(graph, edges[step])
    for place in range(places):
        place_of[users[place]] = -1
    return EgoGraph(users[:places], starts[: places + 1], edges, ends, strengths)


@kernel
def reaches(graph: TrustGraph, user: int, depth: int, marked: Mask, place_of: Ints) -> bool:
    """Whether the user, or anyone within `depth` of them, is marked."""
    for other in ego_graph(graph, user, wide(EVERY_CLUSTER), depth, place_of).users:
        if marked[other]:
            return True
    return False


@kernel
def _grown(values: Ints, size: int) -> Ints:
    grown = np.empty(size, values.dtype)
    for position in range(min(size, len(values))):
        grown[position] = values[position]
    return grown


@kernel
def direct_paths(ego: EgoGraph, depth: int) -> BestPaths:
    """What the user knows without searching: their own edges."""
    best = BestPaths(np.zeros(len(ego.users)), np.full((len(ego.users), depth), -1, np.int32))
    for step in range(ego.indptr[1]):
        best.strengths[ego.ends[step]] = ego.strengths[step]
        best.paths[ego.ends[step], 0] = step
    return best


@kernel
def record(best: BestPaths, place: int, strength: float, path: Ints, length: int) -> None:
    best.strengths[place] = strength
    for hop in range(len(path)):
        best.paths[place, hop] = path[hop] if hop < length else -1


@kernel
def revisits(ego: EgoGraph, path: Ints, length: int, place: int) -> bool:
    seen = place == 0
    for hop in range(length):
        seen |= ego.ends[path[hop]] == place
    return seen


@kernel
def search_exactly(ego: EgoGraph, best: BestPaths) -> None:
    """Walk every path without a revisit, depth first. The weighting for the ants."""
    depth = best.paths.shape[1]
    path, stops = np.full(depth, -1, np.int32), np.full(depth, ego.indptr[1])
    strengths = np.ones(depth + 1)
    hop = 0
    while hop >= 0:
        path[hop] += 1
        if path[hop] >= stops[hop]:
            hop -= 1
            continue
        place = ego.ends[path[hop]]
        if revisits(ego, path, hop, place):
            continue
        strengths[hop + 1] = strengths[hop] * ego.strengths[path[hop]]
        if strengths[hop + 1] > best.strengths[place]:
            record(best, place, strengths[hop + 1], path, hop + 1)
        if hop + 1 < depth:
            hop += 1
            path[hop], stops[hop] = ego.indptr[place] - 1, ego.indptr[place + 1]
