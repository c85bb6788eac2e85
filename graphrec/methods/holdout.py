"""The slice of a shop's own interactions on which `hybrid` is fitted."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Mask
from graphrec.model import splits
from graphrec.model.facts import DAY, Facts

SHARE = 0.12
# A slice will do if this many users, or this share of all, have items on both sides of it.
ENOUGH_USERS, ENOUGH_SHARE = 300, 0.25


class Holdout(NamedTuple):
    """`held` marks pairs. `is_future` says that all of them come after all the others."""

    held: Mask
    is_future: bool


def hold_out(facts: Facts, seed: int) -> Holdout:
    """The shop's latest days; else each user's latest day; else, with no dates, random items.

    A day is not split while there is another way, since a basket would give its answers away.
    """
    pairs, user_count = facts.pairs, len(facts.user_keys)

    def both_sides(held: Mask) -> Mask:
        kept, tested = (np.bincount(pairs.users, side, user_count) for side in (~held, held))
        return np.asarray((kept > 0) & (tested > 0))

    def will_do(held: Mask) -> bool:
        return bool(both_sides(held).sum() >= max(1, min(ENOUGH_USERS, ENOUGH_SHARE * user_count)))

    if (~np.isnan(pairs.at)).mean() > 0.5:
        if will_do(held := pairs.at > splits.latest_cut_off(pairs, SHARE)):
            return Holdout(held, True)
        days, last_days = pairs.at // DAY, np.full(user_count, -np.inf)
        np.fmax.at(last_days, pairs.users, days)
        if will_do(held := days == last_days[pairs.users]):
            return Holdout(held & both_sides(held)[pairs.users], False)
    # Each user gives at least one item, so in a sparse shop only some of them are asked to.
    held = splits.random_share(pairs, SHARE, seed)
    asked = np.random.default_rng(seed).random(user_count) < SHARE / max(held.mean(), SHARE)
    return Holdout(held & asked[pairs.users], False)
