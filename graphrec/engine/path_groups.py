"""Paths grouped by where they start, so that a few reasons account for a score."""

import numpy as np

from graphrec.core.sparse import Floats, Ints
from graphrec.engine.kernel import kernel

# So many of a history's items are reasons by themselves. The others are pooled into one more.
NAMED = 2


@kernel
def group_paths(
    rows: Ints, starts: Ints, shares: Floats, shape: tuple[int, int], n_items: int
) -> tuple[Ints, Floats, Ints, Ints]:
    """Each path leads to a row of a list. It starts at one of a history's `n_items`, or else at
    one of the further columns of `shape`, which are never pooled.

    Returns:
        For each group: its greatest path, its total, and the number of starts that it has. And for
        each path, its group.
    """
    totals, leaders = np.zeros(shape), np.full(shape, -1, np.int32)
    for path, share in enumerate(shares):
        cell = rows[path], starts[path]
        totals[cell] += share
        if leaders[cell] < 0 or share > shares[leaders[cell]]:
            leaders[cell] = path
    room = shape[0] * (NAMED + 1 + shape[1] - n_items)
    greatest, sums, sizes = np.empty(room, np.int64), np.zeros(room), np.zeros(room, np.int64)
    group_of, count = np.full(shape, -1, np.int32), 0
    for row in range(shape[0]):
        for rank in range(NAMED + 1):
            best = -1
            for start in range(n_items):
                is_free = leaders[row, start] >= 0 and group_of[row, start] < 0
                if is_free and (best < 0 or totals[row, start] > totals[row, best]):
                    best = start
            if best < 0:
                break
            for start in range(n_items):
                is_free = leaders[row, start] >= 0 and group_of[row, start] < 0
                if start == best or (is_free and rank == NAMED):
                    group_of[row, start] = count
            greatest[count] = leaders[row, best]
            count += 1
        for start in range(shape[1]):
            if start >= n_items and leaders[row, start] >= 0:
                group_of[row, start], greatest[count] = count, leaders[row, start]
                count += 1
            if group_of[row, start] >= 0:
                sums[group_of[row, start]] += totals[row, start]
                sizes[group_of[row, start]] += 1
    groups = np.empty(len(shares), np.int64)
    for path in range(len(shares)):
        groups[path] = group_of[rows[path], starts[path]]
    return greatest[:count], sums[:count], sizes[:count], groups
