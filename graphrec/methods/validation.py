"""The validation set: a shop's own interactions, held out to fit `hybrid` and to score a build."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, Mask, index_of, pair_keys
from graphrec.core.workers import Workers
from graphrec.model import splits
from graphrec.model.facts import DAY, Facts
from graphrec.model.model import Model
from graphrec.model.weighting import LEAST_PREFERENCE, EventWeighting
from graphrec.settings import Settings
from graphrec.signals.ranker import Ranker

SHARE = 0.12
# A split will do if this many users, or this share of all, have items on both sides of it.
ENOUGH_USERS, ENOUGH_SHARE = 300, 0.25


MOST_USERS = 10_000
# A build's score is the recall in lists of this length, of so many of those users.
LIST_LENGTH, SCORED_USERS = 20, 2000


class Holdout(NamedTuple):
    """`held` marks pairs. `is_future` says that all of them come after all the others."""

    held: Mask
    is_future: bool


class Validation(NamedTuple):
    """`held` is user by item: what they liked of all that `earlier` lacks. `users` have both."""

    earlier: Facts
    held: Csr
    users: Ints
    is_future: bool


def hold_out(facts: Facts, settings: Settings) -> Validation:
    is_held, is_future = _choose(facts, settings.seed)
    earlier = facts.keeping(~is_held[facts.pair_of_events])
    likings = EventWeighting.of(facts, settings).likings(facts)
    held = likings.where(is_held & (likings.data >= LEAST_PREFERENCE))
    users = np.flatnonzero((held.lengths > 0) & (earlier.given.lengths > 0))[:MOST_USERS]
    return Validation(earlier, held, users, is_future)


def recalls_of(
    model: Model, validation: Validation, settings: Settings, workers: Workers
) -> Floats:
    """Each scored user's, from a model of the earlier events."""
    users, ranker = validation.users[:SCORED_USERS], Ranker(model, settings)
    user_keys, own = validation.earlier.user_keys[users], validation.earlier.given.take(users)
    everything = ranker.candidates(np.ones(len(model.items), np.bool_))
    items = ranker.rank_users(user_keys, own, everything, LIST_LENGTH, workers).items
    held = validation.held.take(users)
    listed = pair_keys(np.arange(len(users))[:, None], items)
    hits = index_of(pair_keys(held.row_ids, held.indices), listed) >= 0
    return np.asarray(hits.sum(axis=1) / held.lengths)


def _choose(facts: Facts, seed: int) -> Holdout:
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
