"""From feedback's credit to the pheromone of edges."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Floats, Ints
from graphrec.engine.kernel import kernel
from graphrec.engine.trust.graph import TrustGraph

# Other users' feedback can move an edge's pheromone by no more than this factor.
MOST_PASSED = 1.2


class EdgeCredit(NamedTuple):
    """Credit by position, less what has evaporated. `clusters` holds each item's, or -1.

    `own` is from the source's feedback, and `passed` from another user's, along a longer path.
    """

    sources: Ints
    targets: Ints
    clusters: Ints
    own: Floats
    passed: Floats

    @classmethod
    def none(cls) -> EdgeCredit:
        places, amounts = np.empty(0, np.int32), np.empty(0)
        return cls(places, places, places, amounts, amounts)


@kernel
def on_edges(graph: TrustGraph, trails: EdgeCredit) -> tuple[Floats, Floats]:
    """Each edge's own and passed credit.

    Credit goes to its pair's edge in the item's cluster or, failing that, to all the pair's edges.
    """
    own, passed = np.zeros(len(graph.targets)), np.zeros(len(graph.targets))
    for entry, source in enumerate(trails.sources):
        target, cluster = trails.targets[entry], trails.clusters[entry]
        first, stop = graph.indptr[source], graph.indptr[source + 1]
        for edge in range(graph.indptr[source], graph.indptr[source + 1]):
            if graph.targets[edge] == target and graph.clusters[edge] == cluster:
                first, stop = edge, edge + 1
        for edge in range(first, stop):
            if graph.targets[edge] == target:
                own[edge] += trails.own[entry]
                passed[edge] += trails.passed[entry]
    return own, passed


def bounded(credit: Floats, most: float) -> Floats:
    """The factor on pheromone: the credit's exponential, from 1 / `most` to `most`."""
    return np.asarray(np.exp(credit.clip(-np.log(most), np.log(most))))


def learned(own: Floats, passed: Floats, most: float) -> Floats:
    return bounded(own, most) * bounded(passed, MOST_PASSED)
