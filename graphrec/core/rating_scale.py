"""The scale of a shop's ratings, found so that no one row or user can move it."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

CUSTOMARY_TOPS = (5.0, 10.0, 100.0)
# With fewer raters than this, a slip cannot be told from an opinion.
FEWEST_RATERS = 10
# A scale reaches as far as this share of the raters do, and at least so many.
RATERS_SHARE, LEAST_RATERS = 0.02, 3


def plausible_bounds(ratings: NDArray[Any], users: NDArray[Any]) -> tuple[float, float]:
    """The bounds of the narrowest customary scale that fits. A rating outside them is a slip.

    `users` tells who gave each rating, by any numbers. NaN is no rating.
    """
    lows, highs = _extremes(ratings, users)
    if len(highs) < FEWEST_RATERS:
        return -np.inf, np.inf
    rank = max(LEAST_RATERS, int(RATERS_SHARE * len(highs)))
    low, high = lows[rank - 1], highs[-rank]
    reach = max(high, -low)
    top = next((top for top in CUSTOMARY_TOPS if reach <= top), 2 * float(reach))
    return -top if low < 0 else 0.0, top


def usual_range(ratings: NDArray[Any], users: NDArray[Any]) -> tuple[float, float]:
    """The lowest and the highest plausible rating that two users reach; (1, 1) with no ratings."""
    bottom, top = plausible_bounds(ratings, users)
    plausible = (ratings >= bottom) & (ratings <= top)
    lows, highs = _extremes(ratings[plausible], users[plausible])
    if not len(lows):
        return 1.0, 1.0
    rank = 1 if len(highs) < FEWEST_RATERS else 2
    return float(lows[rank - 1]), float(highs[-rank])


def _extremes(ratings: NDArray[Any], users: NDArray[Any]) -> tuple[NDArray[Any], NDArray[Any]]:
    """Each rater's lowest rating and each rater's highest, both sorted."""
    rated = ~np.isnan(ratings)
    raters, rater_of = np.unique(users[rated], return_inverse=True)
    lows = np.full(len(raters), np.inf)
    highs = np.full(len(raters), -np.inf)
    np.minimum.at(lows, rater_of, ratings[rated].astype(float))
    np.maximum.at(highs, rater_of, ratings[rated].astype(float))
    return np.sort(lows), np.sort(highs)
