"""Direct and global trust in each cluster (Eq 2 to 7, and 14)."""

from functools import partial
from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, Mask, appended
from graphrec.core.workers import Workers
from graphrec.engine.kernel import kernel, kth_largest, largest
from graphrec.engine.trust.memberships import EQ3, EQ14, Memberships

# An ant's step has length 1 / eta, so affinity may be small but not zero.
LEAST_AFFINITY = 1e-3

# Through an item with more than HUB_RATERS, a user meets only its first MET, who are a random draw.
# That keeps the work linear. Trust in those whom they do meet still counts every item.
HUB_RATERS, MET = 5000, 500
# Affinity decides among at most this many co-raters who tie for a user's last edge.
TIES = 500


class EdgeBudget(NamedTuple):
    """The members whose edges are wanted, and for each: how many, and its credit by user.

    Credit, up to `most_credit`, raises an edge's claim to be kept as it does its pheromone.
    """

    members: Ints
    caps: Ints
    credit: Csr
    most_credit: float


class Edges(NamedTuple):
    """Of the chosen members: how many each has, their ends and weights, and each member's global
    trust (Eq 5).
    """

    counts: Ints
    targets: Ints
    trust: Floats
    affinity: Floats
    global_trust: Floats


def normalise(ratings: Floats, scale: tuple[float, float], mean: float) -> Floats:
    """Eq 2. A missing rating takes the mean; with one value or none, all are 1."""
    low, high = scale
    if not high > low or np.isnan(mean):
        return np.ones(len(ratings), np.float32)
    filled = np.where(np.isnan(ratings), np.float32(mean), ratings)
    return np.asarray(np.clip((filled - low) / (high - low), 0, 1), np.float32)


def compute_trust(
    members: Memberships, profiles: Csr, budget: EdgeBudget, workers: Workers
) -> Edges:
    """Each chosen member's strongest edges, to other members."""
    concept_count = int(profiles.indices.max(initial=0)) + 1
    blocks = workers.stream_blocks(
        "Computing trust",
        partial(_trust_block, members, profiles, concept_count, budget),
        len(budget.members),
        2048,
    )
    return Edges._make(appended(blocks))


@kernel
def _squared_error(rating: float, mean: float, other_deviation: float) -> float:
    """How far Eq 4, clipped to the scale, is from the rating."""
    return (min(max(mean + other_deviation, 0.0), 1.0) - rating) ** 2


@kernel
def _sum_co_raters(members: Memberships, member: int, sums: Floats, found: Ints) -> int:
    """Per co-rater: shared items, and the ratings' terms from and towards this member."""
    size, mean, formula, means = 0, members.means[member], members.formula, members.means
    starts, raters, values = members.raters
    entries, n_hubs = range(members.ratings.indptr[member], members.ratings.indptr[member + 1]), 0
    for entry in entries:
        first, stop = (
            starts[members.ratings.indices[entry]],
            starts[members.ratings.indices[entry] + 1],
        )
        for rated in range(first, first + MET * (stop - first > HUB_RATERS)):
            # Half an item marks them as met, and is rounded off later.
            if raters[rated] != member and sums[raters[rated], 0] == 0:
                found[size], sums[raters[rated], 0] = raters[rated], 0.5
                size += 1
        n_hubs += stop - first > HUB_RATERS
    for is_hub in range(1 + (n_hubs > 0)):
        for entry in entries:
            item, rating = members.ratings.indices[entry], float(members.ratings.data[entry])
            first, stop = starts[item], starts[item + 1]
            if (stop - first > HUB_RATERS) != is_hub:
                continue
            # Looking up those who were met is quicker than a pass over far more raters.
            looks_up = is_hub and stop - first > 16 * size
            for step in range(size if looks_up else stop - first):
                rated = first + step
                if looks_up:
                    rated = first + np.searchsorted(raters[first : stop - 1], found[step])
                other = np.uint32(raters[rated])
                if other == member or (
                    is_hub and (other != found[step] if looks_up else sums[other, 0] == 0)
                ):
                    continue
                found[size] = other
                size += sums[other, 0] == 0
                sums[other, 0] += 1
                if formula == EQ3:
                    theirs, their_mean = float(values[rated]), means[other]
                    sums[other, 1] += _squared_error(rating, mean, theirs - their_mean)
                    sums[other, 2] += _squared_error(theirs, their_mean, rating - mean)
                elif formula == EQ14:
                    sums[other, 1] += (rating - mean) * (values[rated] - means[other])
    return size


@kernel
def _direct_trust(formula: int, common: float, either: float, terms: float) -> float:
    """Eq 3, or Eq 14 clipped at 0. With no ratings `terms` is 0, leaving the Jaccard term."""
    if formula == EQ14:
        return terms / common if terms > 1e-9 else 0.0
    return (1 - terms / common) * common / either


@kernel
def _affinity(own_profile: Floats, has_profile: bool, profiles: Csr, other: int) -> float:
    """The cosine of two users' concept vectors, or 1 if either has none."""
    if not has_profile or profiles.indptr[other] == profiles.indptr[other + 1]:
        return 1.0
    cosine = 0.0
    for entry in range(profiles.indptr[other], profiles.indptr[other + 1]):
        cosine += own_profile[np.uint32(profiles.indices[entry])] * profiles.data[entry]
    return min(max(cosine, LEAST_AFFINITY), 1.0)


@kernel
def _weigh_co_raters(
    members: Memberships, member: int, sums: Floats, found: Ints, trust: Floats
) -> tuple[int, float]:
    """Fill `found` and `trust`. Returns how many there are, and the mean trust that they return."""
    size, received, formula = _sum_co_raters(members, member, sums, found), 0.0, members.formula
    for slot in range(size):
        other = found[slot]
        common, given, taken = np.floor(sums[other, 0]), sums[other, 1], sums[other, 2]
        either = members.sizes[member] + members.sizes[other] - common
        trust[slot] = _direct_trust(formula, common, either, given)
        received += _direct_trust(formula, common, either, given if formula == EQ14 else taken)
        sums[other, 0] = sums[other, 1] = sums[other, 2] = 0
    return size, received / max(size, 1)


@kernel
def _scratch(members: Memberships) -> tuple[Floats, Ints, Floats]:
    count = len(members.users)
    return np.zeros((count, 3)), np.empty(count + 1, np.int32), np.empty(count, np.float32)


@kernel
def trust_from(members: Memberships, member: int) -> Floats:
    """One member's direct trust in every member."""
    sums, found, trust = _scratch(members)
    size, every = _weigh_co_raters(members, member, sums, found, trust)[0], np.zeros_like(trust)
    for slot in range(size):
        every[found[slot]] = trust[slot]
    return every


@kernel
def _keep_strongest(
    members: Memberships,
    budget: EdgeBudget,
    row: int,
    found: Ints,
    trust: Floats,
    credit_of: Floats,
) -> Floats:
    """Move the co-raters who may be kept, ties included, to the front. Returns their claims."""
    claims, cap = trust.copy(), budget.caps[row]
    entries = range(budget.credit.indptr[row], budget.credit.indptr[row + 1])
    for entry in entries:
        credit_of[budget.credit.indices[entry]] += budget.credit.data[entry]
    for slot in range(len(claims) if len(entries) else 0):
        claims[slot] *= np.exp(
            min(max(credit_of[members.users[found[slot]]], 0), budget.most_credit)
        )
    for entry in entries:
        credit_of[budget.credit.indices[entry]] = 0
    floor, n_kept, ties = kth_largest(claims, cap) if cap else np.inf, 0, 0
    for slot in range(len(claims)):
        ties += claims[slot] == floor
        if claims[slot] > 0 and (
            claims[slot] > floor or (claims[slot] == floor and ties <= cap + TIES)
        ):
            found[n_kept], trust[n_kept], claims[n_kept] = found[slot], trust[slot], claims[slot]
            n_kept += 1
    return claims[:n_kept]


@kernel
def profiles_needed(members: Memberships, budget: EdgeBudget, user_count: int) -> Mask:
    """The users whose profiles `compute_trust` will read."""
    sums, found, trust = _scratch(members)
    credit_of, needed = np.zeros(user_count), np.zeros(user_count, np.bool_)
    for row, member in enumerate(budget.members):
        size = _weigh_co_raters(members, member, sums, found, trust)[0]
        for slot in range(
            len(_keep_strongest(members, budget, row, found, trust[:size], credit_of))
        ):
            needed[members.users[found[slot]]] = True
        needed[members.users[member]] = True
    return needed


@kernel
def _trust_block(
    members: Memberships,
    profiles: Csr,
    concept_count: int,
    budget: EdgeBudget,
    first: int,
    stop: int,
) -> Edges:
    sums, found, trust = _scratch(members)
    affinity, credit_of = np.empty_like(trust), np.zeros(len(profiles.indptr))
    own_profile = np.zeros(concept_count, np.float32)
    room = budget.caps[first:stop].sum()
    kept_targets = np.empty(room, np.int32)
    kept_trust, kept_affinity = np.empty(room, np.float32), np.empty(room, np.float32)
    counts, global_trust = np.zeros(stop - first, np.int64), np.zeros(stop - first, np.float32)
    kept = 0
    for row in range(first, stop):
        member = budget.members[row]
        size, global_trust[row - first] = _weigh_co_raters(members, member, sums, found, trust)
        # Affinity is costly, so it is worked out only for edges that may be kept.
        claims = _keep_strongest(members, budget, row, found, trust[:size], credit_of)
        user = members.users[member]
        concepts = range(profiles.indptr[user], profiles.indptr[user + 1])
        for entry in concepts:
            own_profile[profiles.indices[entry]] = profiles.data[entry]
        for slot in range(len(claims)):
            other = members.users[found[slot]]
            affinity[slot] = _affinity(own_profile, len(concepts) > 0, profiles, other)
        for entry in concepts:
            own_profile[profiles.indices[entry]] = 0
        for slot in largest(claims, affinity[: len(claims)], budget.caps[row]):
            kept_targets[kept], kept_trust[kept] = found[slot], trust[slot]
            kept_affinity[kept] = affinity[slot]
            kept += 1
            counts[row - first] += 1
    kept_edges = kept_targets[:kept].copy(), kept_trust[:kept].copy(), kept_affinity[:kept].copy()
    return Edges(counts, kept_edges[0], kept_edges[1], kept_edges[2], global_trust)


@kernel
def trust_between(pairs: Csr, ratings: Csr, formula: int) -> Floats:
    """Eq 3 over all items, for some pairs of users who share one. It is kept above 0."""
    trust = np.empty(len(pairs.indices), np.float32)
    own = np.full(ratings.indices.max() + 1 if len(trust) else 0, np.nan, np.float32)
    indptr, items, values = ratings
    for user in range(len(pairs.indptr) - 1):
        if pairs.indptr[user] == pairs.indptr[user + 1]:
            continue
        first, stop = indptr[user], indptr[user + 1]
        mean = values[first:stop].mean()
        for entry in range(first, stop):
            own[items[entry]] = values[entry]
        for pair in range(pairs.indptr[user], pairs.indptr[user + 1]):
            low, high = indptr[pairs.indices[pair]], indptr[pairs.indices[pair] + 1]
            their_mean = values[low:high].mean() if formula == EQ3 else mean
            common = errors = 0.0
            for entry in range(low, high):
                rating = float(own[np.uint32(items[entry])])
                common += not np.isnan(rating)
                if formula == EQ3 and not np.isnan(rating):
                    errors += _squared_error(rating, float(mean), float(values[entry] - their_mean))
            either = stop - first + high - low - common
            trust[pair] = max(_direct_trust(formula, common, either, errors), LEAST_AFFINITY)
        for entry in range(first, stop):
            own[items[entry]] = np.nan
    return trust


@kernel
def affinity_between(pairs: Csr, profiles: Csr) -> Floats:
    affinity = np.empty(len(pairs.indices), np.float32)
    own = np.zeros(profiles.indices.max() + 1 if len(profiles.indices) else 0, np.float32)
    for user in range(len(pairs.indptr) - 1):
        first, stop = profiles.indptr[user], profiles.indptr[user + 1]
        for entry in range(first, stop):
            own[profiles.indices[entry]] = profiles.data[entry]
        for pair in range(pairs.indptr[user], pairs.indptr[user + 1]):
            affinity[pair] = _affinity(own, stop > first, profiles, pairs.indices[pair])
        for entry in range(first, stop):
            own[profiles.indices[entry]] = 0
    return affinity
