"""Histories in time order, and the ways in which their entries can be weighted."""

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, lengths_of, pair_keys, run_starts
from graphrec.engine.kernel import kernel
from graphrec.model.facts import DAY, Facts
from graphrec.model.specs import HISTORY
from graphrec.model.tables import Table

# In an item's share of a user's baskets, each basket counts this much of the one after it.
BASKET_DECAY = 0.9
# The weightings. Likes: of the last basket; halving with so many later items; halving with so much
# time before the user's last event; and all alike. Then dislikes.
WEIGHTINGS = ("last", "2 steps", "8 steps", "hour", "month", "all", "dislikes")
HALF_STEPS, HALF_TIMES = (2.0, 8.0), (DAY / 24, DAY * 30.0)
# A weighting that fades ends after this many halvings, or steps, which keeps long histories quick.
MOST_HALVINGS, MOST_STEPS = 5, 100


def history_of(facts: Facts, likes: Floats, dislikes: Floats) -> Table:
    """`likes` and `dislikes` follow the pairs."""
    pairs, shares = facts.pairs, _basket_shares(facts)
    last = np.full(len(pairs.users), np.iinfo(np.int32).max, np.int32)
    np.minimum.at(last, facts.pair_of_events, facts.baskets_ago)
    order = np.argsort(pair_keys(pairs.users, last), kind="stable")
    baskets, indptr = run_starts(pairs.users, last[order]), facts.given.indptr
    steps = baskets[:-1].astype(np.int32).repeat(lengths_of(baskets))
    steps -= indptr[:-1].astype(np.int32).repeat(lengths_of(indptr))
    return HISTORY.table(
        indptr,
        item=pairs.items[order],
        like=likes[order],
        dislike=dislikes[order],
        step=steps,
        at=pairs.at[order],
        share=shares[order],
    )


def _basket_shares(facts: Facts) -> Floats:
    """For each pair, the share of its user's recent baskets that had the item."""
    n_baskets = np.zeros(len(facts.user_keys), np.int32)
    np.maximum.at(n_baskets, facts.events.users, facts.baskets_ago + 1)
    every_basket = (1 - BASKET_DECAY**n_baskets) / (1 - BASKET_DECAY)
    shares = np.bincount(facts.pair_of_events, BASKET_DECAY**facts.baskets_ago)
    return np.asarray(shares / every_basket[facts.pairs.users], np.float32)


def history_of_votes(votes: Csr) -> Table:
    """The papers' methods know likes alone, and no order."""
    zeros = np.zeros(len(votes.data))
    return HISTORY.table(
        votes.indptr,
        item=votes.indices,
        like=votes.data,
        dislike=zeros,
        step=zeros,
        at=zeros,
        share=zeros,
    )


def with_session(past: Table, items: Ints, times: Floats, now: float) -> Table:
    """One user's history, with these items after it, oldest first.

    Items with the same time are a basket. One with no time (NaN) is a basket of its own, at `now`.
    """
    if not len(items):
        return past
    at = times[::-1]
    ago = np.cumsum(np.append(0, at[1:] != at[:-1]))
    distinct, firsts, places = np.unique(items[::-1], return_index=True, return_inverse=True)
    order = np.argsort(ago[firsts], kind="stable")  # a basket goes by item, as a stored one does
    kept = ~np.isin(past["item"], distinct)
    # The session's baskets push all earlier ones back.
    faded = BASKET_DECAY ** (ago[-1] + 1)
    new_part = (1 - faded) / (1 - BASKET_DECAY)
    old_part = faded / (1 - BASKET_DECAY) if len(kept) else 0.0
    shares = np.bincount(places, BASKET_DECAY**ago)
    shares[np.searchsorted(distinct, past["item"][~kept])] += old_part * past["share"][~kept]
    last = ago[firsts[order]]
    newest = np.fmax.reduce(np.append(past["at"], times), initial=now)
    session = {
        "item": distinct[order],
        "like": np.ones(len(order)),
        "dislike": np.zeros(len(order)),
        "step": np.searchsorted(last, last),
        "at": np.nan_to_num(at[firsts[order]], nan=newest),
        "share": shares[order] / (new_part + old_part),
    }
    earlier = {name: values[kept] for name, values in past.columns.items()}
    earlier["step"] = np.searchsorted(earlier["step"], earlier["step"]) + len(order)
    earlier["share"] *= old_part / (new_part + old_part)
    columns = {name: np.append(session[name], earlier[name]) for name in session}
    # The order stands where the times disagree with it, since an age below 0 would outweigh all.
    columns["at"] = np.minimum.accumulate(columns["at"])
    return HISTORY.table(np.array([0, len(columns["item"])]), **columns)


def weightings_of(history: Table) -> Floats:
    """Entry by weighting. Each is divided by the root of its total in that history."""
    columns = (history[name] for name in ("like", "dislike", "step", "at"))
    return _weightings(history.indptr, *columns)


@kernel
def _weightings(indptr: Ints, likes: Floats, dislikes: Floats, steps: Ints, at: Floats) -> Floats:
    weights = np.zeros((len(likes), len(WEIGHTINGS)))
    for row in range(len(indptr) - 1):
        first, stop = indptr[row], indptr[row + 1]
        totals = np.zeros(len(WEIGHTINGS))
        for entry in range(first, stop):
            like, step = likes[entry], steps[entry]
            weights[entry, 0] = like * (step == 0)
            for kind in range(2 if step < MOST_STEPS else 0):
                by_steps = step / HALF_STEPS[kind]
                by_time = (at[first] - at[entry]) / HALF_TIMES[kind] if step else 0.0
                if by_steps <= MOST_HALVINGS:
                    weights[entry, 1 + kind] = like * np.exp2(-by_steps)
                if by_time <= MOST_HALVINGS:
                    weights[entry, 3 + kind] = like * np.exp2(-by_time)
            weights[entry, 5], weights[entry, 6] = like, dislikes[entry]
            for kind in range(len(totals)):
                totals[kind] += weights[entry, kind]
        totals[6] += totals[5]
        for kind in range(len(totals)):
            factor = max(totals[kind], 1.0) ** -0.5
            for entry in range(first, stop):
                weights[entry, kind] *= factor
    return weights
