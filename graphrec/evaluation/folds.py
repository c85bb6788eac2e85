"""Training facts, and the pairs held out from them."""

from collections.abc import Callable
from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from graphrec.core.event_kinds import kind_weights
from graphrec.core.sparse import Floats, Ints, Mask, index_of, pair_keys
from graphrec.errors import InputError
from graphrec.evaluation.protocol import Protocol
from graphrec.loaders.reading import Source, parse_time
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

    def take(self, chosen: Mask) -> HeldOut:
        return HeldOut._make(column[chosen] for column in self)


class Fold(NamedTuple):
    """`train` bears no trace of what is held out, not even its users or items.

    `repeats` counts the held-out pairs dropped because training has them: no list may offer those.
    """

    train: Facts
    test: HeldOut
    repeats: int
    description: str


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
            held = facts_of(read_sources(test, reading=protocol.reading))
            folds.append(_fold(facts(train), held, "given files"))
            if not np.isin(folds[-1].test.items, folds[-1].train.item_keys).any():
                raise InputError("No item of the test set is in training. Ids must match exactly.")
    return [sampled(fold, protocol) for fold in folds]


def split(facts: Facts, protocol: Protocol) -> list[Fold]:
    facts = replace(facts, credit=Credit.none())  # which would give away held-out likes
    events, pairs, seed = facts.events, facts.pairs, protocol.split_seed
    dated = ~np.isnan(events.at)
    kind = protocol.split or ("time" if protocol.cut_off or dated.mean() > 0.5 else "random")
    if kind == "time":
        if not dated.any():
            raise InputError("A split by time needs dates, and the interactions have none.")
        given = protocol.cut_off
        time = (
            parse_time(str(given))
            if given
            else splits.latest_cut_off(facts.without_bots.pairs, protocol.test_share)
        )
        later, when = events.at > time, pd.Timestamp(time, unit="ms").floor("s")
        return [_fold(facts.keeping(~later), facts.keeping(later), f"by time, after {when}")]
    if kind == "random":
        held = [splits.random_share(pairs, protocol.test_share, seed)]
        kind = f"a random {protocol.test_share:.0%} of each user's items"
    elif kind == "leave-one-out":
        held = [splits.leave_one_out(pairs, seed)]
    else:
        held = splits.k_folds(pairs, protocol.folds, seed)
    masks = (chosen[facts.pair_of_events] for chosen in held)
    return [_fold(facts.keeping(~mask), facts.keeping(mask), kind) for mask in masks]


def sampled(fold: Fold, protocol: Protocol) -> Fold:
    users = np.unique(fold.test.users)
    if protocol.sample is None or protocol.sample >= len(users):
        return fold
    chosen = np.random.default_rng(protocol.split_seed).choice(users, protocol.sample, False)
    return fold._replace(
        test=fold.test.take(np.isin(fold.test.users, chosen)),
        description=f"{fold.description}, for a sample of {protocol.sample:,} users",
    )


def _fold(train: Facts, test: Facts, description: str) -> Fold:
    if not len(train.events.users):
        raise InputError(f"The split ({description}) leaves nothing to train on.")
    test = test.without_guests
    weights = kind_weights({*train.kinds, *test.kinds}, {})
    is_wanted = ~np.isin(test.kinds, [kind for kind, weight in weights.items() if weight <= 0])
    train, pairs = train.narrowed(), test.keeping(is_wanted).pairs
    seen = seen_items(train, {})
    held = HeldOut(test.user_keys[pairs.users], test.item_keys[pairs.items], pairs.ratings)
    users, items = index_of(train.user_keys, held.users), index_of(train.item_keys, held.items)
    repeated = np.isin(pair_keys(users, items), pair_keys(seen.row_ids, seen.indices))
    if repeated.all():
        why = "every held-out pair is in training too" if len(users) else "nothing is held out"
        raise InputError(f"The test set ({description}) is empty: {why}. Try another --split.")
    return Fold(train, held.take(~repeated), int(repeated.sum()), description)
