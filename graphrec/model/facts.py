"""What a method learns from: events and the catalogue's concepts, by position."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from graphrec.core.columns import constant, taken
from graphrec.core.event_kinds import PLAY
from graphrec.core.sparse import (
    NO_KEYS,
    Csr,
    Floats,
    Ints,
    Mask,
    empty_csr,
    from_scipy,
    index_of,
    indptr_from,
    lengths_of,
    pair_keys,
    row_ids_of,
    run_starts,
)
from graphrec.model.outliers import bots

DAY = 86_400_000
LIKE, DISLIKE = "like", "dislike"


class Events(NamedTuple):
    """One entry per event. `at` is in epoch milliseconds; NaN stands for what is not given."""

    users: Ints
    items: Ints
    ratings: Floats
    at: Floats
    quantities: Floats

    def take(self, chosen: Ints | Mask) -> Events:
        return Events._make(taken(column, chosen) for column in self)


class Pairs(NamedTuple):
    """One entry per user and item, in that order, as a RATED edge sums them up."""

    users: Ints
    items: Ints
    ratings: Floats
    at: Floats
    counts: Ints


class Concepts(NamedTuple):
    """`parents` is concept by concept; `of_items` holds each item's most specific concepts.

    Only the ontology's concepts have `labels`.
    """

    names: list[str]
    facets: list[str]
    labels: list[Sequence[str]]
    parents: Csr
    of_items: Csr

    @classmethod
    def none(cls, item_count: int) -> Concepts:
        return cls([], [], [], empty_csr(0), empty_csr(item_count))


class Credit(NamedTuple):
    """What feedback on an item gave to the trust from one user to another, all by key.

    `ages` counts the source's later likes. It is -1 where someone else gave the feedback.
    """

    sources: Ints
    targets: Ints
    items: Ints
    amounts: Floats
    ages: Ints

    @classmethod
    def none(cls) -> Credit:
        return cls(NO_KEYS, NO_KEYS, NO_KEYS, np.empty(0), NO_KEYS)

    def take(self, chosen: Ints | Mask) -> Credit:
        return Credit._make(column[chosen] for column in self)


def at_order_times(users: Ints, order_ids: NDArray[np.object_], at: Floats) -> Floats:
    """Each line of an order takes the time of its first, so that they are one basket."""
    has_order = order_ids != ""
    if not has_order.any():
        return at
    import pandas as pd

    firsts = pd.Series(at).groupby([users, order_ids]).transform("min").to_numpy()
    return np.where(has_order, firsts, at)


def order_numbers(order_ids: NDArray[np.object_]) -> Ints:
    """They tell one user's orders apart. An event of no order has 0."""
    has_order = order_ids != ""
    if not has_order.any():
        return np.zeros(len(order_ids), np.int32)
    import pandas as pd

    return np.asarray((pd.factorize(order_ids, sort=True)[0] + 1) * has_order, np.int32)


def sum_up(users: Ints, items: Ints, ratings: Floats, at: Floats) -> Pairs:
    """The newest rating stands; of equally new ones the highest, so row order is no matter."""
    order, bounds = _by_pair(users, items)
    counts = lengths_of(bounds).astype(np.int32)
    if len(counts) < len(order):
        repeated = (counts > 1).repeat(counts)
        rows = order[repeated]
        times, pair = np.fmax(at[rows], -np.inf), pair_keys(users[rows], items[rows])
        order[repeated] = rows[np.lexsort((ratings[rows], times, ~np.isnan(ratings[rows]), pair))]
    newest = np.fmax.reduceat(at[order], bounds[:-1])
    last = order[bounds[1:] - 1]
    return Pairs(users[last], items[last], taken(ratings, last), newest, counts)


def _by_pair(users: Ints, items: Ints) -> tuple[Ints, Ints]:
    """The order of the events, and where each pair's begin in it."""
    pair = pair_keys(users, items)
    order = np.argsort(pair, kind="stable")
    return order, run_starts(pair[order])


@dataclass(frozen=True)
class Facts:
    """Users and items are positions in `user_keys` and `item_keys`, which are sorted.

    `kinds` and `reviews` have a text for each event, and `titles` for each item. Items with the
    same number in `groups` are variants of one product. `follows` is stated trust, user by user.
    Each guest's basket stands as a user whose key is among `guest_keys`. `orders` is empty, or has
    each event's number from `order_numbers`. An evaluation `ignores_order` where it asks for items
    from the midst of histories. The columns of events may be read-only: see `core/columns.py`.
    """

    user_keys: Ints
    item_keys: Ints
    events: Events
    kinds: NDArray[np.object_]
    reviews: NDArray[np.object_]
    concepts: Concepts
    titles: NDArray[np.object_]
    groups: Ints
    follows: Csr
    credit: Credit = field(default_factory=Credit.none)
    kind_weights: Mapping[str, float] = field(default_factory=dict)
    guest_keys: Ints = field(default_factory=lambda: NO_KEYS)
    orders: Ints = field(default_factory=lambda: NO_KEYS)
    ignores_order: bool = False

    @property
    def has_variants(self) -> bool:
        """Whether `groups` puts any items together."""
        return bool(self.groups.max() + 1 < len(self.groups))

    @cached_property
    def pairs(self) -> Pairs:
        return sum_up(*self.events[:4])

    @cached_property
    def given(self) -> Csr:
        """User by item: the ratings as given, with NaN for an interaction that has none."""
        users, items, ratings, *_ = self.pairs
        indptr = indptr_from(np.bincount(users, minlength=len(self.user_keys)))
        return Csr(indptr, items.astype(np.int32, copy=False), ratings.astype(np.float32))

    @cached_property
    def pair_of_events(self) -> Ints:
        found = np.searchsorted(pair_keys(*self.pairs[:2]), pair_keys(*self.events[:2]))
        return found.astype(np.int32)

    @cached_property
    def is_ordered(self) -> bool:
        """Whether times tell which came first of enough users' events to learn from."""
        if self.ignores_order or np.isnan(self.events.at).mean() > 0.5:
            return False
        several = np.bincount(self.events.users) > 1
        return bool(
            np.bincount(self.events.users, self.baskets_ago)[several].astype(bool).sum()
            > 0.1 * several.sum()
        )

    @cached_property
    def baskets_ago(self) -> Ints:
        """For each event, how many later times its user has events at. Undated ones come first."""
        users, times = self.events.users, np.fmax(self.events.at, -np.inf)
        ago = np.zeros(len(users), np.int32)
        if np.isfinite(times).any():
            order = np.lexsort((-times, users))
            baskets = row_ids_of(run_starts(users[order], times[order]))
            of_users = run_starts(users[order])
            ago[order] = baskets - baskets[of_users[:-1]].repeat(lengths_of(of_users))
        return ago

    @cached_property
    def event_weights(self) -> Floats:
        """By their kinds. A kind that `kind_weights` lacks weighs 1."""
        if not self.kind_weights:
            return constant(1.0, len(self.kinds))
        weights = np.ones(len(self.kinds))
        for kind, weight in self.kind_weights.items():
            weights[self.kinds == kind] = weight
        return weights

    @cached_property
    def pair_weights(self) -> Floats:
        """That of a pair's weightiest kind of event. Plays, and events below a purchase, gain
        by their number, with diminishing returns.

        It is negative where as much has been returned as was bought.
        """
        is_play = self.kinds == PLAY
        if not self.kind_weights and not is_play.any():
            return constant(1.0, len(self.pairs.users))
        weights, pair = self.event_weights, self.pair_of_events
        best = np.full(len(self.pairs.users), -1.0)
        np.maximum.at(best, pair, weights)
        amounts = np.nan_to_num(abs(self.events.quantities), nan=1)
        adds_up = (weights == best[pair]) & (is_play | (weights < 1))
        gain = 1 + np.log1p(np.log(np.bincount(pair, amounts * adds_up).clip(1)))
        best = np.where(best < 1, np.minimum(best * gain, 1), best * gain)
        undone = np.bincount(pair, amounts * (weights < 0))
        done = np.bincount(pair, amounts * (weights >= 1))
        return np.where((undone > 0) & (undone >= done), -1.0, best)

    @cached_property
    def item_concepts(self) -> Csr:
        """Each item's concepts and all their ancestors."""
        width = len(self.concepts.names)
        parents = self.concepts.parents.to_scipy(width)
        known = self.concepts.of_items.to_scipy(width)
        while (wider := (known + known @ parents).sign()).nnz > known.nnz:
            known = wider
        return from_scipy(known)

    def keeping(self, chosen: Ints | Mask) -> Facts:
        """All else the same, with only the chosen events."""
        events = self.events.take(chosen)
        kinds, reviews = taken(self.kinds, chosen), taken(self.reviews, chosen)
        orders = taken(self.orders, chosen) if len(self.orders) else self.orders
        return replace(self, events=events, kinds=kinds, reviews=reviews, orders=orders)

    @cached_property
    def without_bots(self) -> Facts:
        """What shop-wide figures are fitted on."""
        is_bot = bots(self.given.lengths)
        return self.keeping(~is_bot[self.events.users]) if is_bot.any() else self

    @cached_property
    def without_guests(self) -> Facts:
        if not len(self.guest_keys):
            return self
        is_customer = ~np.isin(self.user_keys, self.guest_keys)
        kept = self.keeping(is_customer[self.events.users])._of_users(np.flatnonzero(is_customer))
        return replace(kept, guest_keys=NO_KEYS)

    def narrowed(self) -> Facts:
        """Without the users and items that no event, stated trust or catalogue tells of."""
        events = self.events
        kept = (self.titles != "") | (self.concepts.of_items.lengths > 0)
        kept[events.items] = True
        items = np.flatnonzero(kept)
        return replace(
            self,
            item_keys=self.item_keys[items],
            events=events._replace(items=index_of(items, events.items)),
            concepts=self.concepts._replace(of_items=self.concepts.of_items.take(items)),
            titles=self.titles[items],
            groups=np.unique(self.groups[items], return_inverse=True)[1].astype(np.int32),
        ).without_idle_users()

    def without_idle_users(self) -> Facts:
        """Those of whom no event or stated trust tells."""
        told_of = [self.events.users, self.follows.row_ids, self.follows.indices]
        return self._of_users(np.unique(np.concatenate(told_of)))

    def _of_users(self, users: Ints) -> Facts:
        """No event or stated trust may tell of any other."""
        follows = self.follows.take(users)
        return replace(
            self,
            user_keys=self.user_keys[users],
            events=self.events._replace(users=index_of(users, self.events.users)),
            follows=follows._replace(indices=index_of(users, follows.indices)),
        )
