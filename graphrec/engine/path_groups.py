"""Paths grouped by where they start, so that a few reasons account for a score."""

import numpy as np

from graphrec.core.sparse import Floats, Ints
from graphrec.engine.kernel import kernel

# So many of a history's items are reasons by themselves. The others are pooled into one more.
NAMED = 2


@kernel
def group_paths(
    places: Ints, starts: Ints, shares: Floats, histories: Ints, width: int, n_others: int
) -> tuple[Ints, Floats, Ints, Ints]:
    """Each path leads to a place in some lists of one `width`, which stand end to end.

    It starts at an entry of its list's history, of which `histories` is the indptr. Or else its
    start is from -1 to `-n_others`, and is never pooled.

    Returns:
        For each group: its greatest path, its total, and the number of starts that it has. And for
        each path, its group.
    """
    # A place has a cell for each other start, and then one for each entry of its history.
    n_places = (len(histories) - 1) * width
    bounds = np.zeros(n_places + 1, np.int64)
    for place in range(n_places):
        row = place // width
        bounds[place + 1] = bounds[place] + n_others + histories[row + 1] - histories[row]
    totals, leaders = np.zeros(bounds[-1]), np.full(bounds[-1], -1, np.int32)
    cells = np.empty(len(shares), np.int64)
    for path, share in enumerate(shares):
        place, start = places[path], starts[path]
        cell = bounds[place] + n_others + start - (histories[place // width] if start >= 0 else 0)
        cells[path] = cell
        totals[cell] += share
        if leaders[cell] < 0 or share > shares[leaders[cell]]:
            leaders[cell] = path
    room = n_places * (NAMED + 1 + n_others)
    greatest, sums, sizes = np.empty(room, np.int64), np.zeros(room), np.zeros(room, np.int64)
    group_of, count = np.full(bounds[-1], -1, np.int32), 0
    for place in range(n_places):
        first, stop = bounds[place] + n_others, bounds[place + 1]
        for rank in range(NAMED + 1):
            best = -1
            for cell in range(first, stop):
                is_free = leaders[cell] >= 0 and group_of[cell] < 0
                if is_free and (best < 0 or totals[cell] > totals[best]):
                    best = cell
            if best < 0:
                break
            for cell in range(first, stop):
                is_free = leaders[cell] >= 0 and group_of[cell] < 0
                if cell == best or (is_free and rank == NAMED):
                    group_of[cell] = count
            greatest[count] = leaders[best]
            count += 1
        for cell in range(bounds[place], stop):
            if cell < first and leaders[cell] >= 0:
                group_of[cell], greatest[count] = count, leaders[cell]
                count += 1
            if group_of[cell] >= 0:
                sums[group_of[cell]] += totals[cell]
                sizes[group_of[cell]] += 1
    for path, cell in enumerate(cells):
        cells[path] = group_of[cell]
    return greatest[:count], sums[:count], sizes[:count], cells
