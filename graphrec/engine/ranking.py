"""From a neighbourhood to a list of items."""

from typing import NamedTuple

import numpy as np

from graphrec.engine.arrays import Floats, Ints, Mask, Rows
from graphrec.engine.kernel import kernel, largest
from graphrec.engine.neighbourhood import Neighbourhood, Voters, find_neighbourhood


class Shelf(NamedTuple):
    """What may be offered. `by_popularity` lists the allowed items, best-selling first."""

    allowed: Mask
    popularity: Floats
    by_popularity: Ints


class Lists(NamedTuple):
    """One row per user, padded with item -1. A score of 0 marks a fill from popularity."""

    items: Ints
    scores: Floats


def stock_shelf(popularity: Floats, allowed: Mask) -> Shelf:
    order = np.argsort(-popularity, kind="stable").astype(np.int32)
    return Shelf(allowed, popularity, order[allowed[order]])


@kernel
def add_votes(
    neighbours: Neighbourhood, preferences: Rows, item_clusters: Ints, scores: Floats, voted: Ints
) -> int:
    """Add path strength times preference for each neighbour's items in that path's cluster.

    A user's preferences are positive and ordered by cluster. Where items have no clusters, all
    of them count. Returns how many items were put in `voted`.
    """
    count = 0
    for entry in range(len(neighbours.users)):
        user, cluster = neighbours.users[entry], neighbours.clusters[entry]
        low, stop = preferences.starts[user], preferences.starts[user + 1]
        high = stop if len(item_clusters) else low
        while low < high:
            middle = (low + high) >> 1
            if item_clusters[preferences.columns[middle]] < cluster:
                low = middle + 1
            else:
                high = middle
        for liked in range(low, stop):
            item = np.uint32(preferences.columns[liked])
            if len(item_clusters) and item_clusters[item] != cluster:
                break
            voted[count] = item
            count += scores[item] == 0
            scores[item] += neighbours.strengths[entry] * preferences.values[liked]
    return count


@kernel
def fill_list(scores: Floats, voted: Ints, hidden: Ints, shelf: Shelf, row: Lists) -> None:
    """The best-scored items, then popular ones until the row is full. Zeroes `scores`."""
    for item in hidden:
        scores[item] = -1
    offered = np.empty(len(voted), np.int32)
    values, ties = np.empty(len(voted)), np.empty(len(voted))
    count = 0
    for item in voted:
        if scores[item] > 0 and shelf.allowed[item]:
            # Single precision lets sums tie that differ only in the order of their terms.
            offered[count], values[count] = item, np.float32(scores[item])
            ties[count] = shelf.popularity[item]
            count += 1
    size = 0
    for slot in largest(values[:count], ties[:count], len(row.items)):
        row.items[size], row.scores[size] = offered[slot], values[slot]
        size += 1
    for item in shelf.by_popularity:
        if size == len(row.items):
            break
        if scores[item] == 0:
            row.items[size] = item
            size += 1
    for item in voted:
        scores[item] = 0
    for item in hidden:
        scores[item] = 0


@kernel
def rank_users(
    voters: Voters, users: Ints, seeds: Ints, hidden: Rows, shelf: Shelf, n: int
) -> Lists:
    """The lists of many users. `hidden` has a row for each; user -1 is unknown to the model."""
    lists = Lists(np.full((len(users), n), -1, np.int32), np.zeros((len(users), n)))
    scores, voted = np.zeros(len(shelf.allowed)), np.empty(len(shelf.allowed) + 1, np.int32)
    scratch = np.full(len(voters.graph.starts) - 1, -1, np.int32)
    for row in range(len(users)):
        user, count = users[row], 0
        if user >= 0:
            neighbours = find_neighbourhood(voters, user, seeds[row], scratch)
            count = add_votes(neighbours, voters.preferences, voters.item_clusters, scores, voted)
        owned = hidden.columns[hidden.starts[row] : hidden.starts[row + 1]]
        fill_list(scores, voted[:count], owned, shelf, Lists(lists.items[row], lists.scores[row]))
    return lists
