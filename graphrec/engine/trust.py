"""Direct and global trust in each cluster (Eq 2 to 7, and 14)."""

from typing import NamedTuple

import numpy as np

from graphrec.engine.arrays import Floats, Ints, Rows, owners_of, rows_from, run_starts
from graphrec.engine.graph import TrustGraph, trust_graph
from graphrec.engine.kernel import kernel, kth_largest, largest
from graphrec.engine.workers import Workers

# An ant's step has length 1 / eta, so affinity may be small but not zero.
LEAST_AFFINITY = 1e-3

JACCARD, EQ3, EQ14 = 0, 1, 2


class Seats(NamedTuple):
    """A seat is one user in one cluster. Trust runs between seats that share an item."""

    users: Ints
    clusters: Ints
    ratings: Rows
    raters: Rows
    means: Floats


def normalise(ratings: Floats, scale: tuple[float, float]) -> Floats:
    """Eq 2. A missing rating takes the mean; with one value or none, all are 1."""
    low, high = scale
    given = ~np.isnan(ratings)
    if not high > low or not given.any():
        return np.ones(len(ratings), np.float32)
    scaled = np.clip((ratings - low) / (high - low), 0, 1)
    return np.where(given, scaled, scaled[given].mean()).astype(np.float32)


def seat_users(ratings: Rows, item_clusters: Ints, formula: int) -> Seats:
    """Split each user's ratings, which are ordered by cluster, into seats."""
    owners, clusters = ratings.owners, item_clusters[ratings.columns]
    starts = run_starts(owners, clusters)
    seated = ratings._replace(starts=starts)
    users = owners[starts[:-1]]
    means = ratings.means()[users] if formula == EQ14 else seated.means()
    return Seats(users, clusters[starts[:-1]], seated, seated.transposed(len(item_clusters)), means)


def compute_trust(
    seats: Seats, tastes: Rows, caps: Ints, formula: int, workers: Workers
) -> tuple[TrustGraph, Rows]:
    """Each seat's `caps` strongest edges, and each user's global trust by cluster.

    An edge's first pheromone is its target's global trust (Eq 6 and 7).
    """
    # Seats of one cluster are numbered together, which keeps a block's tallies in the cache.
    order = np.argsort(seats.clusters, kind="stable")
    ratings = seats.ratings.take(order)
    raters = ratings.transposed(seats.raters.height)
    near = Seats(seats.users[order], seats.clusters[order], ratings, raters, seats.means[order])
    caps, concept_count = caps[order], int(tastes.columns.max(initial=0)) + 1
    blocks = workers.map_blocks(
        "Computing trust",
        lambda first, stop: _trust_block(near, tastes, concept_count, caps, formula, first, stop),
        len(order),
        2048,
    )
    counts, targets, trust, affinity, global_trust = map(np.concatenate, zip(*blocks, strict=True))
    sources = owners_of(np.concatenate([[0], np.cumsum(counts)]))
    first = global_trust[targets]
    graph = trust_graph(
        tastes.height,
        near.users[sources],
        near.users[targets],
        near.clusters[sources],
        *(trust, affinity, first, first),
    )
    return graph, rows_from(near.users, near.clusters, global_trust, tastes.height)


@kernel
def _squared_error(rating: float, mean: float, other_deviation: float) -> float:
    """How far Eq 4, clipped to the scale, is from the rating."""
    return (min(max(mean + other_deviation, 0.0), 1.0) - rating) ** 2


@kernel
def _tally_co_raters(seats: Seats, seat: int, formula: int, tally: Floats, found: Ints) -> int:
    """Per co-rater: shared items, and the ratings' terms from and towards this seat."""
    size, mean = 0, seats.means[seat]
    raters, values, means = seats.raters.columns, seats.raters.values, seats.means
    for entry in range(seats.ratings.starts[seat], seats.ratings.starts[seat + 1]):
        item, rating = seats.ratings.columns[entry], float(seats.ratings.values[entry])
        for rated in range(seats.raters.starts[item], seats.raters.starts[item + 1]):
            other = np.uint32(raters[rated])
            if other == seat:
                continue
            found[size] = other
            size += tally[other, 0] == 0
            tally[other, 0] += 1
            if formula == EQ3:
                theirs, their_mean = float(values[rated]), means[other]
                tally[other, 1] += _squared_error(rating, mean, theirs - their_mean)
                tally[other, 2] += _squared_error(theirs, their_mean, rating - mean)
            elif formula == EQ14:
                tally[other, 1] += (rating - mean) * (values[rated] - means[other])
    return size


@kernel
def _direct_trust(formula: int, common: float, either: float, terms: float) -> float:
    """Eq 3, or Eq 14 clipped at 0. With no ratings `terms` is 0, leaving the Jaccard term."""
    if formula == EQ14:
        return terms / common if terms > 1e-9 else 0.0
    return (1 - terms / common) * common / either


@kernel
def _affinity(own_taste: Floats, has_taste: bool, tastes: Rows, other: int) -> float:
    """The cosine of two users' concept vectors, or 1 if either has none."""
    if not has_taste or tastes.starts[other] == tastes.starts[other + 1]:
        return 1.0
    cosine = 0.0
    for entry in range(tastes.starts[other], tastes.starts[other + 1]):
        cosine += own_taste[np.uint32(tastes.columns[entry])] * tastes.values[entry]
    return min(max(cosine, LEAST_AFFINITY), 1.0)


@kernel
def _trust_block(
    seats: Seats, tastes: Rows, concept_count: int, caps: Ints, formula: int, first: int, stop: int
) -> tuple[Ints, Ints, Floats, Floats, Floats]:
    """Edges per seat, their targets, trust and affinity, and each seat's global trust (Eq 5)."""
    seat_count, starts = len(seats.users), seats.ratings.starts
    tally, found = np.zeros((seat_count, 3)), np.empty(seat_count + 1, np.int32)
    trust, affinity = np.empty(seat_count, np.float32), np.empty(seat_count, np.float32)
    own_taste = np.zeros(concept_count, np.float32)
    room = caps[first:stop].sum()
    kept_targets = np.empty(room, np.int32)
    kept_trust, kept_affinity = np.empty(room, np.float32), np.empty(room, np.float32)
    counts, global_trust = np.zeros(stop - first, np.int64), np.zeros(stop - first, np.float32)
    kept = 0
    for seat in range(first, stop):
        size = _tally_co_raters(seats, seat, formula, tally, found)
        received = 0.0
        for slot in range(size):
            other = found[slot]
            common, given, taken = tally[other, 0], tally[other, 1], tally[other, 2]
            either = starts[seat + 1] - starts[seat] + starts[other + 1] - starts[other] - common
            trust[slot] = _direct_trust(formula, common, either, given)
            received += _direct_trust(formula, common, either, given if formula == EQ14 else taken)
            tally[other, 0] = tally[other, 1] = tally[other, 2] = 0
        global_trust[seat - first] = received / max(size, 1)

        # Affinity is costly, so it is worked out only for edges that may be kept.
        floor = kth_largest(trust[:size], caps[seat]) if caps[seat] else np.inf
        user = seats.users[seat]
        concepts = range(tastes.starts[user], tastes.starts[user + 1])
        for entry in concepts:
            own_taste[tastes.columns[entry]] = tastes.values[entry]
        rivals = 0
        for slot in range(size):
            if trust[slot] >= floor and trust[slot] > 0:
                found[rivals], trust[rivals] = found[slot], trust[slot]
                other_user = seats.users[found[slot]]
                affinity[rivals] = _affinity(own_taste, len(concepts) > 0, tastes, other_user)
                rivals += 1
        for entry in concepts:
            own_taste[tastes.columns[entry]] = 0
        for slot in largest(trust[:rivals], affinity[:rivals], caps[seat]):
            kept_targets[kept], kept_trust[kept] = found[slot], trust[slot]
            kept_affinity[kept] = affinity[slot]
            kept += 1
            counts[seat - first] += 1
    kept_edges = kept_targets[:kept].copy(), kept_trust[:kept].copy(), kept_affinity[:kept].copy()
    return counts, kept_edges[0], kept_edges[1], kept_edges[2], global_trust
