"""Which pairs of a user and an item are held out. All of a pair's events go together."""

import numpy as np

from graphrec.core.sparse import Ints, Mask, indptr_from
from graphrec.model.facts import DAY, Pairs


def random_share(pairs: Pairs, share: float, seed: int) -> Mask:
    """That share of each user's pairs, at least one, but never the last that they have."""
    places, sizes = _places(pairs, seed, by_time=False)
    held: Mask = places < np.minimum(np.maximum(np.round(share * sizes), 1), sizes - 1)
    return held


def leave_one_out(pairs: Pairs, seed: int) -> Mask:
    """The latest pair of each user who has several; a random one where dates do not tell."""
    places, sizes = _places(pairs, seed, by_time=True)
    return np.asarray((places == 0) & (sizes > 1))


def k_folds(pairs: Pairs, k: int, seed: int) -> list[Mask]:
    folds = np.random.default_rng(seed).permutation(len(pairs.users)) % k
    return [folds == fold for fold in range(k)]


def latest_cut_off(pairs: Pairs, share: float) -> float:
    """The end of the day that leaves nearest to that share of dated pairs after it.

    A day is never split, since one basket on both sides would give its answers away.
    """
    days, counts = np.unique(pairs.at[~np.isnan(pairs.at)] // DAY, return_counts=True)
    later = 1 - np.cumsum(counts)[:-1] / counts.sum()
    last = days[np.abs(later - share).argmin() if len(later) else 0]
    return float((last + 1) * DAY - 1)


def _places(pairs: Pairs, seed: int, by_time: bool) -> tuple[Ints, Ints]:
    """Each pair's place among its user's, and how many that user has."""
    draw = np.random.default_rng(seed).permutation(len(pairs.users))
    order = np.lexsort((draw, -pairs.at, pairs.users) if by_time else (draw, pairs.users))
    sizes = np.bincount(pairs.users)
    places = np.empty(len(order), np.int64)
    places[order] = np.arange(len(order)) - indptr_from(sizes)[pairs.users]
    return places, sizes[pairs.users]
