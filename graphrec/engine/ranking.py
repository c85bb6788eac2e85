"""From a user's neighbourhood and history to a list of items."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, Mask
from graphrec.engine.kernel import kernel, largest
from graphrec.engine.trust.graph import EVERY_CLUSTER
from graphrec.engine.trust.neighbourhood import (
    DRIFT_BOUND,
    Neighbourhood,
    Voters,
    find_neighbourhood,
)

# Added to the neighbours' total weight, so that a few faint ones do not speak as if sure.
FAINT = 0.01
# The build fitted its blend with no feedback, so what that adds to the votes has its own weight.
TAUGHT = 0.2


class Shelf(NamedTuple):
    """What may be offered. `by_popularity` lists the allowed items, best-selling first.

    A list holds one item of each of `groups`, which are numbered below the number of items.
    """

    allowed: Mask
    popularity: Floats
    by_popularity: Ints
    groups: Ints


class Blend(NamedTuple):
    """A score is `item_factors` times the links and votes, plus `prior` times popularity.

    At their first pheromone, the votes of direct neighbours weigh `direct` in all, and those of
    the ants' farther finds `far`. With no `item_factors`, a vote is its path's strength.
    """

    direct: float
    far: float
    prior: float
    item_factors: Floats


class Scorer(NamedTuple):
    """All that ranking reads of a model. `links` is item by item, and may have no rows."""

    voters: Voters
    links: Csr
    blend: Blend


class Lists(NamedTuple):
    """One row per user, padded with item -1. `personal` is false where only popularity speaks."""

    items: Ints
    scores: Floats
    personal: Mask


class Tally(NamedTuple):
    """Scratch for one user at a time. The first `size[0]` of `items` have been `touched`."""

    scores: Floats
    touched: Mask
    items: Ints
    size: Ints
    slot_of_group: Ints


@kernel
def new_tally(item_count: int) -> Tally:
    return Tally(
        np.zeros(item_count),
        np.zeros(item_count, np.bool_),
        np.empty(item_count + 1, np.int32),
        np.zeros(1, np.int64),
        np.full(item_count, -1, np.int32),
    )


@kernel
def add_entries(
    tally: Tally, rows: Csr, first: int, stop: int, weight: float, least: float
) -> None:
    scores, touched, items, count = (
        tally.scores,
        tally.touched,
        tally.items,
        np.uint64(tally.size[0]),
    )
    columns, values = rows.indices, rows.data
    for entry in range(np.uint64(first), np.uint64(stop)):
        if values[entry] > least:
            item = np.uint32(columns[entry])
            items[count] = item
            count += np.uint64(not touched[item])
            touched[item] = True
            scores[item] += weight * values[entry]
    tally.size[0] = count


@kernel
def clear(tally: Tally) -> None:
    for item in tally.items[: tally.size[0]]:
        tally.scores[item], tally.touched[item] = 0, False
    tally.size[0] = 0


@kernel
def vote_weights(neighbours: Neighbourhood, blend: Blend, trust: Floats) -> Floats:
    """`trust` is of the graph's edges. Votes weigh more in all as their pheromone rises."""
    if not len(blend.item_factors):
        return neighbours.strengths
    weights, direct, at_first, far = neighbours.strengths**2, FAINT, FAINT, FAINT**2
    for entry, weight in enumerate(weights):
        if neighbours.paths[entry, 1] < 0:
            direct += weight
            at_first += float(trust[neighbours.paths[entry, 0]]) ** 2
        else:
            far += weight
    rise = direct / at_first
    total = blend.direct * min(rise * DRIFT_BOUND**2, 1) + TAUGHT * max(rise - DRIFT_BOUND**2, 0)
    for entry in range(len(weights)):
        weights[entry] *= total / direct if neighbours.paths[entry, 1] < 0 else blend.far / far
    return weights


@kernel
def add_votes(tally: Tally, neighbours: Neighbourhood, weights: Floats, voters: Voters) -> None:
    """Each neighbour votes for the items that they like in their path's cluster."""
    preferences, item_clusters = voters.preferences, voters.item_clusters
    starts, items = preferences.indptr, preferences.indices
    for entry, user in enumerate(neighbours.users):
        first, stop, cluster = starts[user], starts[user + 1], neighbours.clusters[entry]
        if cluster != EVERY_CLUSTER:
            first = _first_from(items, item_clusters, first, stop, cluster)
            stop = _first_from(items, item_clusters, first, stop, cluster + 1)
        add_entries(tally, preferences, first, stop, weights[entry], 0.0)


@kernel
def _first_from(items: Ints, item_clusters: Ints, low: int, high: int, cluster: int) -> int:
    """Bisect a range of items that is ordered by cluster."""
    while low < high:
        middle = (low + high) >> 1
        if item_clusters[items[middle]] < cluster:
            low = middle + 1
        else:
            high = middle
    return low


@kernel
def add_links(tally: Tally, history: Ints, weights: Floats, links: Csr) -> None:
    """Each item of a history adds its links. A dislike, whose weight is negative, does so too."""
    for entry, item in enumerate(history if len(links.indptr) > 1 else history[:0]):
        weight = np.float64(abs(weights[entry]))
        add_entries(tally, links, links.indptr[item], links.indptr[item + 1], weight, -np.inf)


@kernel
def fill_list(tally: Tally, hidden: Ints, shelf: Shelf, blend: Blend, row: Lists) -> None:
    """The best of the tallied items and the best-sellers, one of each group. Clears the tally."""
    scores, touched, items, count, slot_of_group = tally
    allowed, popularity, by_popularity, groups = shelf
    factors, prior, n, tallied = blend.item_factors, blend.prior, len(row.items), count[0]
    for item in hidden:
        scores[item] = np.nan
    offered = np.empty(tallied + n, np.int32)
    values, ties = np.empty(len(offered), np.float32), np.empty(len(offered), np.float32)
    size, fills = 0, 0
    for place in range(tallied + len(by_popularity)):
        if fills == n:
            break
        item = np.uint32(items[place] if place < tallied else by_popularity[place - tallied])
        if np.isnan(scores[item]) or not allowed[item] or (place >= tallied and touched[item]):
            continue
        own = scores[item] * factors[item] if item < len(factors) else scores[item]
        # Single precision lets sums tie that differ only in the order of their terms.
        value, slot = np.float32(max(own + prior * popularity[item], 0.0)), size
        if len(groups):
            rival = slot_of_group[groups[item]]
            if rival < 0:
                slot_of_group[groups[item]] = slot
            elif (value, popularity[item]) > (values[rival], ties[rival]):
                slot = rival
            else:
                continue
        offered[slot], values[slot], ties[slot] = item, value, popularity[item]
        fills += slot == size and place >= tallied
        size += slot == size
    for rank, slot in enumerate(largest(values[:size], ties[:size], n)):
        row.items[rank], row.scores[rank] = offered[slot], values[slot]
        row.personal[rank] = scores[offered[slot]] > 0
    for item in offered[: size if len(groups) else 0]:
        slot_of_group[groups[item]] = -1
    for item in hidden:
        scores[item] = 0
    clear(tally)


@kernel
def empty_lists(height: int, n: int) -> Lists:
    return Lists(
        np.full((height, n), -1, np.int32), np.zeros((height, n)), np.zeros((height, n), np.bool_)
    )


@kernel
def rank_from(
    scorer: Scorer,
    neighbours: Neighbourhood,
    history: Csr,
    hidden: Ints,
    shelf: Shelf,
    tally: Tally,
    row: Lists,
) -> None:
    """Fill one row. Only the columns and values of `history` are read."""
    add_links(tally, history.indices, history.data, scorer.links)
    weights = vote_weights(neighbours, scorer.blend, scorer.voters.graph.trust)
    add_votes(tally, neighbours, weights, scorer.voters)
    fill_list(tally, hidden, shelf, scorer.blend, row)


@kernel
def rank_one(
    scorer: Scorer,
    neighbours: Neighbourhood,
    history: Csr,
    hidden: Ints,
    shelf: Shelf,
    tally: Tally,
    n: int,
) -> Lists:
    """One list, with no padding."""
    lists = empty_lists(1, n)
    row = Lists(lists.items[0], lists.scores[0], lists.personal[0])
    rank_from(scorer, neighbours, history, hidden, shelf, tally, row)
    size = np.count_nonzero(row.items >= 0)
    return Lists(row.items[:size], row.scores[:size], row.personal[:size])


@kernel
def rank_users(
    scorer: Scorer, users: Ints, seeds: Ints, hidden: Csr, shelf: Shelf, n: int
) -> Lists:
    """The lists of many users. `hidden` has a row for each; user -1 is unknown to the model."""
    lists, tally = empty_lists(len(users), n), new_tally(len(shelf.allowed))
    scratch = np.full(len(scorer.voters.graph.indptr) - 1, -1, np.int32)
    starts, columns, values = scorer.voters.preferences
    for row, user in enumerate(users):
        neighbours = find_neighbourhood(scorer.voters, user, seeds[row], scratch)
        first, stop = (starts[user], starts[user + 1]) if user >= 0 else (0, 0)
        history = Csr(starts, columns[first:stop], values[first:stop])
        owned = hidden.indices[hidden.indptr[row] : hidden.indptr[row + 1]]
        own = Lists(lists.items[row], lists.scores[row], lists.personal[row])
        rank_from(scorer, neighbours, history, owned, shelf, tally, own)
    return lists
