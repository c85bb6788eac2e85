"""Trails: the pheromone that a user's latest steps lay towards others who took the same ones.

Each item lays a deposit, which evaporates with every later item. Where two users share several,
the latest is their meeting point, and a deposit counts less the farther its item lies from that
point in the other's history. A neighbour votes for what they took around the meeting point.
"""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, Mask
from graphrec.engine.kernel import kernel, largest, wide
from graphrec.engine.trust.direct import HUB_RATERS, MET

# A user's latest steps lay pheromone, and of a large basket no more than so many items.
STEPS, MOST_DEPOSITS = 20, 50
# In steps of the other's history: how far from the meeting point deposits and votes fall to 1 / e.
DEPOSIT_REACH, VOTE_REACH = 12.0, 6.0
# No vote goes to an item farther than this.
FARTHEST_VOTE = 12
# A trail is divided by this power of the other's number of items.
ACTIVITY_POWER = 0.2
# Added to the neighbours' total weight, so that a few faint ones do not speak as if sure.
SHRINKAGE = 0.01
_FADING = np.exp(-np.arange(10 * DEPOSIT_REACH) / DEPOSIT_REACH)
# Powers take most of a build's time in laying trails, so the usual ones are looked up.
_ACTIVITY = np.array([max(n_items, 1) ** -ACTIVITY_POWER for n_items in range(1024)])
_VOTE_FADING = np.exp(-np.arange(FARTHEST_VOTE + 1) / VOTE_REACH)


class Steps(NamedTuple):
    """Histories, newest first."""

    indptr: Ints
    items: Ints
    likes: Floats
    steps: Ints


class Meetings(NamedTuple):
    """For each candidate: their trail, and the meeting point's entry and item, or else -1."""

    trails: Floats
    entries: Ints
    items: Ints


@kernel
def deposits_of(history: Steps, worth: Floats, retained: float) -> Csr:
    """What is left of the deposits of each history's latest entries, which are `worth` so much."""
    indptr, items, likes, steps = history
    laid = np.zeros(len(indptr), np.int64)
    indices, data = np.empty(len(items), np.int32), np.empty(len(items), np.float32)
    size = 0
    for row in range(len(indptr) - 1):
        for entry in range(indptr[row], indptr[row + 1]):
            if steps[entry] >= STEPS or size - laid[row] == MOST_DEPOSITS:
                break
            indices[size] = items[entry]
            data[size] = worth[entry] * likes[entry] * retained ** steps[entry]
            size += data[size] > 0
        laid[row + 1] = size
    return Csr(laid, indices[:size], data[:size])


@kernel
def _deposit_at(deposit: float, step: int, meeting_step: int) -> float:
    return float(deposit * _FADING[min(abs(step - meeting_step), len(_FADING) - 1)])


@kernel
def _trail_of(total: float, n_items: int) -> float:
    if n_items < len(_ACTIVITY):
        return float(total * _ACTIVITY[n_items])
    return float(total * n_items**-ACTIVITY_POWER)


@kernel
def strongest_trails(
    deposits: Csr,
    users: Ints,
    holders: Csr,
    sizes: Ints,
    credit: Csr,
    most_credit: float,
    count: int,
) -> Csr:
    """For each of `users`, who have a row of `deposits` each, their `count` best among all users.

    `holders` is item by user, with each one's step. Credit counts in the choice alone.
    """
    totals, meetings = np.zeros(len(sizes)), np.zeros(len(sizes), np.int32)
    met, credit_of = np.empty(len(sizes) + 1, np.int32), np.zeros(len(sizes))
    indptr = np.zeros(len(users) + 1, np.int64)
    indices, data = np.empty(len(users) * count, np.int32), np.empty(len(users) * count, np.float32)
    for row, user in enumerate(users):
        n_met = 0
        for entry in range(deposits.indptr[row], deposits.indptr[row + 1]):
            item = deposits.indices[entry]
            first, stop = holders.indptr[item], holders.indptr[item + 1]
            for held in range(first, first + MET if stop - first > HUB_RATERS else stop):
                other, step = holders.indices[held], int(holders.data[held])
                if other == user:
                    continue
                if totals[other] == 0:
                    met[n_met], meetings[other] = other, step
                    n_met += 1
                totals[other] += _deposit_at(deposits.data[entry], step, meetings[other])
        credited = range(credit.indptr[user], credit.indptr[user + 1])
        for entry in credited:
            credit_of[credit.indices[entry]] += credit.data[entry]
        trails, claims = np.empty(n_met, np.float32), np.empty(n_met, np.float32)
        for slot, other in enumerate(met[:n_met]):
            trails[slot] = claims[slot] = _trail_of(totals[other], sizes[other])
            if len(credited) and credit_of[other] > 0:
                claims[slot] *= np.exp(min(credit_of[other], most_credit))
            totals[other] = 0
        for entry in credited:
            credit_of[credit.indices[entry]] = 0
        size = indptr[row]
        for slot in largest(claims, trails, count):
            indices[size], data[size] = met[slot], trails[slot]
            size += 1
        indptr[row + 1] = size
    return Csr(indptr, indices[: indptr[-1]].copy(), data[: indptr[-1]].copy())


@kernel
def meet(deposits: Csr, indptr: Ints, rows: Ints, others: Steps, entry_of: Ints) -> Meetings:
    """Weigh each candidate for itself. Query q has the candidates `indptr[q]:indptr[q + 1]`, whose
    histories are `rows` of `others`. `entry_of` is scratch: -1 for each item, and left so.
    """
    found = Meetings(np.zeros(len(rows)), np.full(len(rows), -1), np.full(len(rows), -1))
    shared = np.empty(len(deposits.indices) + 1, np.int64)
    other_rows, items, likes, steps = others
    for query in range(len(indptr) - 1):
        own = range(deposits.indptr[query], deposits.indptr[query + 1])
        for entry in own:
            entry_of[deposits.indices[entry]] = entry
        for candidate in range(indptr[query], indptr[query + 1]):
            if rows[candidate] < 0:
                continue
            first, stop = other_rows[rows[candidate]], other_rows[rows[candidate] + 1]
            n_shared, meeting, ours = 0, -1, len(deposits.indices)
            for held in range(np.uint64(first), np.uint64(stop)):
                own_entry = entry_of[np.uint32(items[held])]
                if own_entry >= 0 and likes[held] > 0:
                    shared[n_shared] = held
                    n_shared += 1
                    if own_entry < ours:
                        meeting, ours = wide(held), wide(own_entry)
            if n_shared:
                total = 0.0
                for entry in shared[:n_shared]:
                    deposit = deposits.data[entry_of[items[entry]]]
                    total += _deposit_at(deposit, steps[entry], steps[meeting])
                found.trails[candidate] = _trail_of(total, stop - first)
                found.entries[candidate], found.items[candidate] = meeting, items[meeting]
        for entry in own:
            entry_of[deposits.indices[entry]] = -1
    return found


@kernel
def votes(
    candidates: tuple[Ints, Ints, Floats, Mask, Ints], others: Steps, weights: Floats, count: int
) -> tuple[Ints, Ints, Ints, Floats, Ints, Floats, Ints]:
    """The fields of RowSums for each query's `count` strongest candidates, and who those are.

    Args:
        candidates: Their indptr; and each one's row in `others`, strength, whether the ants found
            them past the user's own edges, and the entry of their meeting point.
        weights: Of what they took after the meeting point, with or before it, and ever; and of
            what the ants' finds took around it.
    """
    indptr, rows, strengths, is_far, meetings = candidates
    other_rows, items, likes, steps = others
    queries, voters = np.zeros(len(indptr), np.int64), np.empty(len(rows), np.int64)
    starts, stops = np.empty(len(rows), np.int64), np.empty(len(rows), np.int64)
    shares, size, n_votes = np.empty(len(rows)), 0, 0
    for query in range(len(indptr) - 1):
        own = strengths[indptr[query] : indptr[query + 1]]
        total = SHRINKAGE
        for place in largest(own, own, count):
            voter = indptr[query] + place
            if own[place] > 0 and rows[voter] >= 0:
                first, stop = other_rows[rows[voter]], other_rows[rows[voter] + 1]
                if is_far[voter] or not weights[2]:
                    step = steps[meetings[voter]] if meetings[voter] >= 0 else -2 * FARTHEST_VOTE
                    near = steps[first:stop]
                    stop = first + np.searchsorted(near, step + FARTHEST_VOTE + 1)
                    first += np.searchsorted(near, step - FARTHEST_VOTE)
                voters[size], starts[size], stops[size] = voter, first, stop
                shares[size] = own[place] ** 2
                total += 0 if is_far[voter] else shares[size]
                n_votes += stop - first
                size += 1
        for term in range(queries[query], size):
            shares[term] /= total
        queries[query + 1] = size
    indices = np.empty(n_votes, np.int32)
    data, filled = np.empty(len(indices), np.float32), 0
    for term in range(size):
        meeting, begun = meetings[voters[term]], filled
        after, before, ever = weights[0], weights[1], weights[2]
        if is_far[voters[term]]:
            after, before, ever = weights[3], weights[3] / 2, 0.0
        for entry in range(starts[term], stops[term]):
            weight, later = ever, steps[meeting] - steps[entry]
            if meeting >= 0 and entry != meeting and abs(later) <= FARTHEST_VOTE:
                weight += (after if later > 0 else before) * _VOTE_FADING[abs(later)]
            indices[filled], data[filled] = items[entry], weight * likes[entry]
            filled += 1
        starts[term], stops[term] = begun, filled
    return queries, starts[:size], stops[:size], shares[:size], indices, data, voters[:size]
