"""The ant colony (Eq 8 to 12, and 15)."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Floats, Ints
from graphrec.engine.kernel import kernel, kth_largest, uniform
from graphrec.engine.trust.ego_graph import BestPaths, EgoGraph, record
from graphrec.engine.trust.graph import TrustGraph


class Colony(NamedTuple):
    ants: int
    alpha: float
    beta: float
    rho: float
    deposit: float
    iterations: int
    patience: int
    local_eta: bool
    prune: bool


@kernel
def attraction(pheromone: float, eta: float, colony: Colony) -> float:
    """The numerator of Eq 8 and 15. The paper's exponents are spared the cost of a power."""
    trail = pheromone if colony.alpha == 1 else pheromone**colony.alpha
    return float(trail * (eta * eta if colony.beta == 2 else eta**colony.beta))


@kernel
def spin(weights: Floats, total: float, state: Ints) -> int:
    """Eq 8 and 15: a position drawn in proportion to its weight."""
    left = uniform(state) * total
    for position in range(len(weights) - 1):
        left -= weights[position]
        if left < 0:
            return position
    return len(weights) - 1


@kernel
def lay_trails(trails: Floats, etas: Floats, tours: Ints, colony: Colony) -> None:
    """Eq 9 to 12: trails evaporate, and each ant lays Q / length on its tour (padded with -1)."""
    for step in range(len(trails)):
        trails[step] *= 1 - colony.rho
    for tour in tours:
        length = 0.0
        for step in tour:
            length += 1 / etas[step] if step >= 0 else 0.0
        for step in tour:
            if step >= 0:
                trails[step] += colony.deposit / length


@kernel
def release_ants(
    graph: TrustGraph, ego: EgoGraph, best: BestPaths, size: int, colony: Colony, state: Ints
) -> int:
    """Improve `best` until its `size` strongest stop changing. Returns the iterations run.

    The ants work on a copy of the pheromone. An ant may step to any user that it has not
    visited. With `prune`, it shuns steps that the colony knows cannot improve the neighbourhood.
    """
    depth = best.paths.shape[1]
    trails, etas = np.empty(len(ego.edges)), np.empty(len(ego.edges))
    for step, edge in enumerate(ego.edges):
        trails[step] = graph.pheromone[edge]
        trust = graph.trust[edge] if colony.local_eta else graph.first_pheromone[edge]
        etas[step] = trust * graph.affinity[edge]
    # The greatest strength with which an ant has reached a place and found no step to take.
    dead_ends = np.zeros((len(ego.users), depth))
    best_steps = np.zeros(len(ego.users))
    for place in range(len(ego.users)):
        for step in range(ego.indptr[place], ego.indptr[place + 1]):
            best_steps[place] = max(best_steps[place], ego.strengths[step])
    allowed, weights = np.empty(len(ego.edges), np.int32), np.empty(len(ego.edges))
    starts, ends, strengths, known = ego.indptr, ego.ends, ego.strengths, best.strengths
    attractions, quiet = np.empty(len(trails)), 0
    for iteration in range(colony.iterations):
        floor = max(kth_largest(best.strengths, size), 0.0)
        tours = np.full((colony.ants, depth), -1, np.int32)
        quiet += 1
        for step in range(len(trails)):
            attractions[step] = attraction(trails[step], etas[step], colony)
        for tour in tours:
            place, strength, hop = 0, 1.0, 0
            while hop < depth:
                count, total = 0, 0.0
                for step in range(starts[place], starts[place + 1]):
                    end, reach = np.uint32(ends[step]), strength * strengths[step]
                    if hop + 1 == depth:
                        useful = (reach > floor) & (reach > known[end])
                    else:
                        promising = (reach > known[end]) | (reach * best_steps[end] > floor)
                        useful = (reach > dead_ends[end, hop + 1]) & (promising | (hop + 2 < depth))
                    # Counting rather than branching: which steps are of use is unpredictable.
                    useful = (useful | (not colony.prune)) & (end != 0)
                    for earlier in range(hop):
                        useful &= end != ends[tour[earlier]]
                    allowed[count], weights[count] = step, attractions[step]
                    total += attractions[step] * useful
                    count += useful
                if count == 0:
                    if hop == 0:
                        return iteration + 1
                    dead_ends[place, hop] = strength
                    break
                step = allowed[spin(weights[:count], total, state)]
                tour[hop], place = step, ego.ends[step]
                strength *= ego.strengths[step]
                hop += 1
                if strength > best.strengths[place]:
                    record(best, place, strength, tour, hop)
                    quiet = 0 if strength > floor else quiet
        if quiet >= colony.patience:
            return iteration + 1
        lay_trails(trails, etas, tours, colony)
    return colony.iterations
