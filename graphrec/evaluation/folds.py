"""Training facts, and the pairs held out from them."""

from collections.abc import Callable, Mapping
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphrec.core.event_kinds import kind_weights
from graphrec.core.keys import keys_of
from graphrec.core.sparse import Csr, Floats, Ints, Mask, empty_csr, index_of, pair_keys
from graphrec.errors import InputError
from graphrec.evaluation.protocol import Protocol
from graphrec.evaluation.sessions import Sessions
from graphrec.loaders.reading import Source, parse_time
from graphrec.loaders.reading.sessions import has_sessions, read_sessions
from graphrec.loaders.sources import read_sources
from graphrec.loaders.tables import facts_of
from graphrec.model import splits
from graphrec.model.facts import Credit, Facts
from graphrec.model.seen import seen_items


class HeldOut(NamedTuple):
    """Pairs by key, since training may know neither their user nor their item."""

    users: Ints
    items: Ints
    ratings: Floats
    at: Floats

    def take(self, chosen: Ints | Mask) -> HeldOut:
        return HeldOut._make(column[chosen] for column in self)


class Fold(NamedTuple):
    """`train` bears no trace of what is held out, not even its users or items.

    With `sessions`, the test users are visitors, whatever their keys. `repeats` counts the
    held-out pairs dropped because their users had them before, and no list may offer those.
    """

    train: Facts
    test: HeldOut
    description: str
    allow_repeats: bool = False
    sessions: Sessions | None = None
    repeats: int = 0

    def keeping(self, chosen: Mask) -> Fold:
        """With only these held-out pairs, and their visitors' sessions."""
        test = self.test.take(chosen)
        sessions = self.sessions and self.sessions.of_visitors(np.unique(test.users))
        return self._replace(test=test, sessions=sessions)

    def hidden(self, user_keys: Ints, item_keys: Ints, event_weights: Mapping[str, float]) -> Csr:
        """User by item, both by sorted keys: what their lists may not offer."""
        if self.allow_repeats:
            return empty_csr(len(user_keys))
        if self.sessions:
            return self.sessions.of_visitors(user_keys).seen(item_keys)
        train = self.train
        users = index_of(train.user_keys, user_keys)
        seen = seen_items(train, event_weights).take(users[users >= 0])
        seen = seen._replace(indices=index_of(item_keys, train.item_keys)[seen.indices])
        return seen.where(seen.indices >= 0).spread(np.flatnonzero(users >= 0), len(users))

    def hides(self, users: Ints, items: Ints) -> Mask:
        """For each pair of keys, whether no list may offer it."""
        user_keys, rows = np.unique(users, return_inverse=True)
        item_keys, columns = np.unique(items, return_inverse=True)
        hidden = self.hidden(user_keys, item_keys, {})
        return np.isin(pair_keys(rows, columns), pair_keys(hidden.row_ids, hidden.indices))


def make_folds(protocol: Protocol, stored_facts: Callable[[], Facts]) -> list[Fold]:
    def facts(source: Source | None) -> Facts:
        if source is None:
            return stored_facts()
        beside = protocol.items, protocol.trust, protocol.group_by
        return facts_of(read_sources(source, *beside, protocol.reading))

    only = [(protocol.interactions, protocol.test)]
    folds = []
    for train, test in protocol.given_folds or only:
        if test is None:
            folds += split(facts(train), protocol)
        else:
            folds.append(_given(facts(train), test, protocol))
    return [sampled(fold, protocol) for fold in folds]


def split(facts: Facts, protocol: Protocol) -> list[Fold]:
    facts = replace(facts, credit=Credit.none())  # which would give away held-out likes
    events, pairs, seed = facts.events, facts.pairs, protocol.split_seed
    dated = ~np.isnan(events.at)
    kind = protocol.split or ("time" if protocol.cut_off or dated.mean() > 0.5 else "random")
    if kind in ("time", "last-basket", "sessions") and not dated.any():
        raise InputError(f"A split by {kind} needs dates, and the interactions have none.")
    if kind == "sessions":
        return [_latest_sessions(facts, protocol)]
    if kind == "last-basket":
        return [_fold(facts, _last_baskets(facts), "each user's last basket", protocol)]
    if kind == "time":
        given = protocol.cut_off
        time = (
            parse_time(str(given))
            if given
            else splits.latest_cut_off(facts.without_bots.pairs, protocol.test_share)
        )
        later, when = events.at > time, pd.Timestamp(time, unit="ms").floor("s")
        return [_fold(facts, later, f"by time, after {when}", protocol)]
    if kind == "random":
        held = [splits.random_share(pairs, protocol.test_share, seed)]
        kind = f"a random {protocol.test_share:.0%} of each user's items"
    elif kind == "leave-one-out":
        held = [splits.leave_one_out(pairs, seed)]
    else:
        held = splits.k_folds(pairs, protocol.folds, seed)
    return [_fold(facts, chosen[facts.pair_of_events], kind, protocol) for chosen in held]


def sampled(fold: Fold, protocol: Protocol) -> Fold:
    users = np.unique(fold.test.users)
    if protocol.sample is None or protocol.sample >= len(users):
        return fold
    chosen = np.random.default_rng(protocol.split_seed).choice(users, protocol.sample, False)
    return fold.keeping(np.isin(fold.test.users, chosen))._replace(
        description=f"{fold.description}, for a sample of {protocol.sample:,} users",
    )


def _given(train: Facts, test: Source, protocol: Protocol) -> Fold:
    sessions = None
    if has_sessions(test, protocol.reading):
        table = read_sessions(test, protocol.reading)
        sessions, visitors = Sessions.of_table(table), keys_of(table["user_id"])
        unknown = np.full(len(table), np.nan)
        held = HeldOut(visitors, keys_of(table["item_id"]), unknown, unknown)
        held = held.take(np.argsort(visitors))
    else:
        held = _held_out(facts_of(read_sources(test, reading=protocol.reading)), train)
    fold = _checked(Fold(train, held, "given files", protocol.allow_repeats, sessions))
    if not np.isin(fold.test.items, fold.train.item_keys).any():
        raise InputError("No item of the test set is in training. Ids must match exactly.")
    return fold


def _fold(facts: Facts, held: Mask, description: str, protocol: Protocol) -> Fold:
    test = _held_out(facts.keeping(held), facts)
    return _checked(Fold(facts.keeping(~held), test, description, protocol.allow_repeats))


def _latest_sessions(facts: Facts, protocol: Protocol) -> Fold:
    """Those whose last baskets are the latest become visitors, and are asked for those baskets."""
    users, ends = facts.events.users, _last_basket_times(facts)
    is_visitor = (ends >= np.nanquantile(ends, 1 - protocol.test_share, method="higher"))[users]
    is_last = _last_baskets(facts)
    test = _held_out(facts.keeping(is_visitor & is_last), facts)
    sessions = Sessions.of_facts(facts.keeping(is_visitor & ~is_last & _is_wanted(facts, facts)))
    description = f"the sessions of the latest {protocol.test_share:.0%} of users"
    train = facts.keeping(~is_visitor)
    return _checked(Fold(train, test, description, protocol.allow_repeats, sessions))


def _last_basket_times(facts: Facts) -> Floats:
    """Of each user, or NaN. A return is no basket."""
    times, events = np.full(len(facts.user_keys), np.nan), facts.events
    np.fmax.at(times, events.users, np.where(_is_wanted(facts, facts), events.at, np.nan))
    return times


def _last_baskets(facts: Facts) -> Mask:
    """The events from each user's last basket on, if they have earlier ones."""
    users = facts.events.users
    is_last = facts.events.at >= _last_basket_times(facts)[users]
    return np.asarray(is_last & (np.bincount(users, ~is_last) > 0)[users])


def _is_wanted(facts: Facts, shop: Facts) -> Mask:
    """For each event, whether its kind is one that a list should foresee in this shop."""
    weights = kind_weights({*shop.kinds, *facts.kinds}, {})
    return ~np.isin(facts.kinds, [kind for kind, weight in weights.items() if weight <= 0])


def _held_out(test: Facts, shop: Facts) -> HeldOut:
    test = test.without_guests
    users, items, ratings, at, _ = test.keeping(_is_wanted(test, shop)).pairs
    return HeldOut(test.user_keys[users], test.item_keys[items], ratings, at)


def _checked(fold: Fold) -> Fold:
    """With its training facts narrowed, and without the pairs that its lists may not offer."""
    if not len(fold.train.events.users):
        raise InputError(f"The split ({fold.description}) leaves nothing to train on.")
    empty, test = f"The test set ({fold.description}) is empty", fold.test
    if not len(test.users):
        raise InputError(f"{empty}: nothing is held out. Try another --split.")
    fold = fold._replace(train=fold.train.narrowed())
    if fold.train.is_ordered and not fold.sessions and _lies_in_the_past(test, fold.train):
        fold = fold._replace(train=replace(fold.train, ignores_order=True))
    repeated = fold.hides(test.users, test.items)
    if repeated.all():
        raise InputError(
            f"{empty}: every held-out pair is in training too. "
            "Try --allow-repeats, or another --split."
        )
    return fold._replace(repeats=int(repeated.sum())).keeping(~repeated)


def _lies_in_the_past(test: HeldOut, train: Facts) -> bool:
    """Whether most held-out pairs come before their user's last event in training."""
    latest = np.full(len(train.user_keys) + 1, np.nan)
    np.fmax.at(latest, train.events.users, train.events.at)
    return bool(np.mean(test.at < latest[index_of(train.user_keys, test.users)]) > 0.5)
