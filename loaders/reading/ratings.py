"""Ratings: which numbers mean "not rated", and which lie off the shop's scale."""

import numpy as np
import pandas as pd

from graphrec.core.keys import keys_of
from graphrec.core.rating_scale import FEWEST_RATERS, plausible_bounds
from graphrec.loaders.reading.cells import Floats
from graphrec.loaders.reading.options import KnownRatings
from graphrec.loaders.reading.table import Column

# On a scale that ends below this, as of likes and dislikes, 0 and -1 are opinions.
_LOWEST_TOP = 3


def unrated_markers(ratings: Floats, known: KnownRatings) -> list[float]:
    """Those of 0 and -1 that occur and are no rating."""
    present = [marker for marker in (0.0, -1.0) if (ratings == marker).any()]
    if not present:
        return []
    if known.scale:
        return [marker for marker in present if marker < known.scale[0]]
    pooled = np.concatenate([ratings, known.ratings])
    if np.nanmax(pooled) < _LOWEST_TOP or ((pooled < 0) & (pooled != -1)).any():
        return []
    # The foot of a scale is rare, and a marker is not. Nor does a settled scale grow a new foot.
    zeros_pile_up = np.nanmax(ratings) >= _LOWEST_TOP and (
        np.count_nonzero(ratings == 0) > np.count_nonzero((ratings > 0) & (ratings <= 1))
    )
    is_zero_new = len(np.unique(known.users)) >= FEWEST_RATERS and known.ratings.min() > 0
    return [marker for marker in present if marker == -1 or zeros_pile_up or is_zero_new]


def refuse_off_scale(
    column: Column, ratings: Floats, user_ids: pd.Series[str], known: KnownRatings
) -> None:
    if known.scale:
        low, high = known.scale
    else:
        rows, ids = user_ids.factorize()
        low, high = plausible_bounds(
            np.concatenate([ratings, known.ratings]),
            np.concatenate([keys_of(ids)[rows], known.users]),
        )
    column.refuse(
        (ratings < low) | (ratings > high),
        f"lies off the shop's scale, which is within {low:g} to {high:g}. "
        "Correct the rating, or set rating_scale.",
    )
