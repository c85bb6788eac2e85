"""The part of a trust graph around some users, gathered from edges whose ends are keys."""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.core.sparse import NO_KEYS, Floats, Ints, index_of
from graphrec.engine.trust.graph import TrustGraph, no_edges, trust_graph


class EdgeList(NamedTuple):
    """A graph's columns in any order, with keys for sources and targets."""

    sources: Ints
    targets: Ints
    clusters: Ints
    trust: Floats
    affinity: Floats
    first_pheromone: Floats
    pheromone: Floats

    @classmethod
    def none(cls) -> EdgeList:
        return cls(NO_KEYS, NO_KEYS, *no_edges(0)[2:])

    @classmethod
    def joined(cls, parts: Sequence[EdgeList]) -> EdgeList:
        return cls._make(map(np.concatenate, zip(*parts, strict=True)))

    def where(self, kept: NDArray[np.bool_]) -> EdgeList:
        return self if kept.all() else EdgeList._make(column[kept] for column in self)

    def graph(self, source_keys: Ints, target_keys: Ints) -> TrustGraph:
        """A row for each of `source_keys`. Edges to others than `target_keys` are left out."""
        placed = self._replace(
            sources=index_of(source_keys, self.sources),
            targets=index_of(target_keys, self.targets),
        )
        return trust_graph(len(source_keys), *placed.where(placed.targets >= 0))


def walk(
    edges_from: Callable[[Ints, bool], EdgeList], starts: Ints, depth: int
) -> tuple[Ints, TrustGraph]:
    """The users within `depth`, and their graph. `edges_from` is told if its hop is the last."""
    user_keys = frontier = np.sort(starts)
    hops = []
    for hop in range(1, depth + 1):
        hops.append(edges_from(frontier, hop == depth))
        frontier = np.setdiff1d(hops[-1].targets, user_keys)
        user_keys = np.union1d(user_keys, frontier)
    return user_keys, EdgeList.joined(hops).graph(user_keys, user_keys)
