"""Metrics of lists and of ratings.

Each is a ratio of two sums over users, kept per user, so that one formula gives every
confidence interval and paired test.
"""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Floats, Ints, Mask


class Ratio(NamedTuple):
    """Per user, a numerator and a denominator. With `root`, the metric is the ratio's root."""

    tops: Floats
    bottoms: Floats
    root: bool = False


class Listed(NamedTuple):
    """One entry per row of a list. Ranks start at 1."""

    users: Ints
    ranks: Ints
    hits: Mask
    surprisals: Floats


def list_metrics(listed: Listed, relevant: Ints, n: int) -> dict[str, Ratio]:
    """`relevant` counts each user's held-out items; users with none count for nothing.

    The pooled ones are ATSRS's Eq 16 and its "accuracy", Eq 17. The rest are means over users.
    """
    judged = (relevant > 0).astype(float)

    def per_user(values: Floats | Mask | None) -> Floats:
        return np.asarray(np.bincount(listed.users, values, len(relevant)) * judged)

    hits, lengths = per_user(listed.hits), per_user(None)
    ideal = np.cumsum(1 / np.log2(np.arange(int(relevant.max(initial=1))) + 2))
    gain = per_user(listed.hits / np.log2(listed.ranks + 1))
    first_hit = np.zeros(len(relevant))
    np.maximum.at(first_hit, listed.users[listed.hits], 1 / listed.ranks[listed.hits])
    return {
        "recall": Ratio(hits / np.maximum(relevant, 1), judged),
        "precision": Ratio(hits / n, judged),
        "ndcg": Ratio(gain / ideal[np.clip(relevant, 1, n) - 1], judged),
        "hit_rate": Ratio(np.minimum(hits, 1), judged),
        "mrr": Ratio(first_hit * judged, judged),
        "pooled_recall": Ratio(hits, relevant.astype(float)),
        "pooled_precision": Ratio(hits, lengths),
        "novelty": Ratio(per_user(listed.surprisals), lengths),
    }


def coverage(listed_items: Ints, item_count: int) -> float:
    """Eq 18: the share of all items that are in some list. Item -1 is not one of them."""
    return np.count_nonzero(np.bincount(listed_items[listed_items >= 0])) / item_count


def surprisals(buyers: Ints, user_count: int) -> Floats:
    """Novelty in bits: minus log2 of the share of users who have each item, add-one smoothed."""
    return np.log2((user_count + 1) / (buyers + 1.0))


def rating_metrics(users: Ints, errors: Floats, user_count: int) -> dict[str, Ratio]:
    counts = np.bincount(users, minlength=user_count).astype(float)
    return {
        "mae": Ratio(np.bincount(users, np.abs(errors), user_count).astype(float), counts),
        "rmse": Ratio(np.bincount(users, errors**2, user_count).astype(float), counts, root=True),
    }
