"""The validation set: a shop's own interactions, held out to fit `hybrid` and to score a build."""

from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, Mask, index_of, pair_keys
from graphrec.core.workers import Workers
from graphrec.model import splits
from graphrec.model.facts import Facts
from graphrec.model.model import Model
from graphrec.model.seen import seen_items
from graphrec.model.weighting import LEAST_PREFERENCE, EventWeighting
from graphrec.settings import Settings
from graphrec.signals.ranker import Ranker

SHARE = 0.12
# A split will do if this many users, or this share of all, have items on both sides of it.
ENOUGH_USERS, ENOUGH_SHARE = 300, 0.25


MOST_USERS = 10_000
# A build's score is the recall in lists of this length, of so many of those users.
LIST_LENGTH, SCORED_USERS = 20, 2000


class Validation(NamedTuple):
    """A shop's events, split.

    Attributes:
        earlier: The events that are not held out.
        held: User by item: the held-out items that they liked, repeats among them.
        seen: User by item: what the earlier events hide from their lists.
        users: Some of those who have both earlier events and held-out items.
        future: The part of `held` that comes after all earlier events.
    """

    earlier: Facts
    held: Csr
    seen: Csr
    users: Ints
    future: Csr

    @property
    def new(self) -> Csr:
        """Of `held`, what a list without repeats could offer."""
        return self.held.where(~self.held.is_in(self.seen))


def hold_out(facts: Facts, settings: Settings) -> Validation:
    is_held, is_future = _choose(facts, settings.seed)
    earlier = facts.keeping(~is_held)
    likings = EventWeighting.of(facts, settings).likings(facts)

    def liked(events: Mask) -> Csr:
        has_event = np.bincount(facts.pair_of_events, events) > 0
        return likings.where(has_event & (likings.data >= LEAST_PREFERENCE))

    held, seen = liked(is_held), seen_items(earlier, settings.event_weights)
    users = np.flatnonzero((held.lengths > 0) & (earlier.given.lengths > 0))[:MOST_USERS]
    return Validation(earlier, held, seen, users, liked(is_future))


def recalls_of(
    model: Model, validation: Validation, settings: Settings, workers: Workers
) -> Floats:
    """Each scored user's, from a model of the earlier events."""
    ranker, new = Ranker(model, settings), validation.new
    users = validation.users[new.lengths[validation.users] > 0][:SCORED_USERS]
    user_keys, own = validation.earlier.user_keys[users], validation.seen.take(users)
    everything = ranker.candidates(np.ones(len(model.items), np.bool_))
    items = ranker.rank_users(user_keys, own, everything, LIST_LENGTH, workers).items
    held = new.take(users)
    listed = pair_keys(np.arange(len(users))[:, None], items)
    hits = index_of(pair_keys(held.row_ids, held.indices), listed) >= 0
    return np.asarray(hits.sum(axis=1) / held.lengths)


def _choose(facts: Facts, seed: int) -> tuple[Mask, Mask]:
    """The events to hold out, and those of them that come after all others.

    Lists serve the weeks ahead and the next step alike, so the shop's latest days are held out,
    and some other users' last baskets. With no order, random items are.
    """
    users, n_users = facts.events.users, len(facts.user_keys)
    draws = np.random.default_rng(seed).random(n_users)
    is_future = np.zeros(len(users), np.bool_)
    if not facts.is_ordered:
        # Each user gives at least one item, so in a sparse shop only some of them are asked to.
        held = splits.random_share(facts.pairs, SHARE, seed)
        is_asked = draws < SHARE / max(held.mean(), SHARE)
        return held[facts.pair_of_events] & is_asked[users], is_future
    later = facts.events.at > splits.latest_cut_off(facts.pairs, SHARE)
    has_later, has_earlier = (np.bincount(users, side, n_users) > 0 for side in (later, ~later))
    n_both = int(np.count_nonzero(has_later & has_earlier))
    if n_both >= max(1, min(ENOUGH_USERS, ENOUGH_SHARE * n_users)):
        is_future = later
    is_free = np.bincount(users, facts.baskets_ago, n_users) > 0
    if is_future.any():
        is_free &= ~has_later
    wanted = min(n_both, MOST_USERS) if is_future.any() else MOST_USERS
    is_asked = is_free & (draws * is_free.sum() < wanted)
    return is_future | (is_asked[users] & (facts.baskets_ago == 0)), is_future
