"""The part of one cluster's trust graph that a user's ants can reach."""

from typing import NamedTuple

import numpy as np

from graphrec.engine.arrays import Floats, Ints, Mask
from graphrec.engine.graph import EVERY_CLUSTER, TrustGraph, edge_strength, edges_in
from graphrec.engine.kernel import kernel, wide


class Territory(NamedTuple):
    """Places are users, numbered from the nest, 0. Steps are edges, grouped by place."""

    users: Ints
    starts: Ints
    edges: Ints
    ends: Ints
    strengths: Floats


class Finds(NamedTuple):
    """Per place, the strongest path known: its strength, and its steps padded with -1."""

    strengths: Floats
    paths: Ints


@kernel
def survey(graph: TrustGraph, user: int, cluster: int, depth: int, place_of: Ints) -> Territory:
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
    return Territory(users[:places], starts[: places + 1], edges, ends, strengths)


@kernel
def reaches(graph: TrustGraph, user: int, depth: int, marked: Mask, place_of: Ints) -> bool:
    """Whether the user, or anyone within `depth` of them, is marked."""
    for other in survey(graph, user, wide(EVERY_CLUSTER), depth, place_of).users:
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
def direct_finds(land: Territory, depth: int) -> Finds:
    """What the user knows without searching: their own edges."""
    finds = Finds(np.zeros(len(land.users)), np.full((len(land.users), depth), -1, np.int32))
    for step in range(land.starts[1]):
        finds.strengths[land.ends[step]] = land.strengths[step]
        finds.paths[land.ends[step], 0] = step
    return finds


@kernel
def record(finds: Finds, place: int, strength: float, path: Ints, length: int) -> None:
    finds.strengths[place] = strength
    for hop in range(len(path)):
        finds.paths[place, hop] = path[hop] if hop < length else -1


@kernel
def revisits(land: Territory, path: Ints, length: int, place: int) -> bool:
    seen = place == 0
    for hop in range(length):
        seen |= land.ends[path[hop]] == place
    return seen


@kernel
def search_exactly(land: Territory, finds: Finds) -> None:
    """Walk every path without a revisit, depth first. The yardstick for the ants."""
    depth = finds.paths.shape[1]
    path, stops = np.full(depth, -1, np.int32), np.full(depth, land.starts[1])
    strengths = np.ones(depth + 1)
    hop = 0
    while hop >= 0:
        path[hop] += 1
        if path[hop] >= stops[hop]:
            hop -= 1
            continue
        place = land.ends[path[hop]]
        if revisits(land, path, hop, place):
            continue
        strengths[hop + 1] = strengths[hop] * land.strengths[path[hop]]
        if strengths[hop + 1] > finds.strengths[place]:
            record(finds, place, strengths[hop + 1], path, hop + 1)
        if hop + 1 < depth:
            hop += 1
            path[hop], stops[hop] = land.starts[place] - 1, land.starts[place + 1]
