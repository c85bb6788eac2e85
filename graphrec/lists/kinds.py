"""One list of items, of any kind: filters, then scorers, then rules, then the top n."""

from collections.abc import Iterable, Sequence
from contextlib import suppress
from itertools import accumulate
from typing import NamedTuple

import numpy as np

from graphrec.core.interrupts import uninterrupted
from graphrec.core.keys import keys_of
from graphrec.core.sparse import NO_KEYS, Csr, Ints, Mask
from graphrec.engine.selection import Candidates, Lists
from graphrec.errors import InputError, UnknownIdError, unknown
from graphrec.lists import recency
from graphrec.lists.filters import candidates_for
from graphrec.lists.query import Kind, Query
from graphrec.lists.rows import lists_of, unknown_items
from graphrec.model.history import with_session
from graphrec.model.specs import CLOCK, HISTORY, TYPES
from graphrec.results import Recommendations
from graphrec.signals.base import Queries, Scoring
from graphrec.signals.ranker import Ranking
from graphrec.signals.repeats import REPEATS, Due
from graphrec.snapshot.snapshot import Snapshot
from graphrec.store.lookup import SeenItems

OF_ITEMS = (Kind.SIMILAR, Kind.TOGETHER)
_NO_DATA = np.empty(0, np.float32)
_NO_HISTORY = HISTORY.empty(1)


class Listed(NamedTuple):
    rows: Recommendations
    ranking: Ranking


def one_list(
    snapshot: Snapshot, query: Query, settled: Sequence[int] = (), only: Mask | None = None
) -> Listed:
    """A placement goes on from the items that it has `settled` on, and may narrow the rest."""
    queries, hidden = _asker(snapshot, query)
    candidates = candidates_for(snapshot, query)
    pins = _pins(snapshot, query, candidates.allowed, hidden) if query.pin else {}
    scoring, candidates = _scoring(snapshot, query, candidates)
    if only is not None:
        candidates = candidates.narrowed(only)
    places = {place: item for place, item in pins.items() if item not in settled}
    places.update(enumerate(settled))
    excluded = Csr(np.array([0, len(hidden)]), hidden, _NO_DATA)
    # Through Cypher, Ctrl-C must still be able to end a query.
    rank = uninterrupted(snapshot.ranker.rank) if snapshot.is_in_memory else snapshot.ranker.rank
    # A pin on a later page counts on this one, or the pages would not join up.
    length = max(query.stop, max(places, default=0) + 1)
    ranking = rank(queries, excluded, candidates, length, scoring, places)
    if length > query.stop:
        ranking = ranking._replace(lists=Lists._make(own[:, : query.stop] for own in ranking.lists))
    (rows,) = lists_of(snapshot, ranking, query, [query.user_id], set(pins.values()))
    rows.unknown_items = unknown_items(snapshot, query)
    return Listed(rows, ranking)


def users_lists(
    snapshot: Snapshot, query: Query, user_ids: Iterable[str]
) -> dict[str, Recommendations]:
    """What `one_list` gives each of these who is known, in far less time for each.

    The query is for recommendations, and has neither a history nor pins.
    """
    users = {}
    for user_id in user_ids:
        with suppress(UnknownIdError):
            users[user_id] = snapshot.directory.seen_by(user_id)
    if not users:
        return {}
    hidden = [hidden_from(seen, query) for seen in users.values()]
    indptr = np.array([0, *accumulate(map(len, hidden))])
    excluded = Csr(indptr, snapshot.stock.find(np.concatenate(hidden)), _NO_DATA)
    ranker, keys = snapshot.ranker, np.array([seen.key for seen in users.values()])
    queries = ranker.queries(keys, query.allow_repeats)
    ranking = ranker.rank(queries, excluded, candidates_for(snapshot, query), query.stop)
    lists = lists_of(snapshot, ranking, query, list(users))
    if passed_over := unknown_items(snapshot, query):
        for own in lists:
            own.unknown_items = passed_over
    return dict(zip(users, lists, strict=True))


def hidden_from(seen: SeenItems, query: Query) -> Ints:
    """The keys of the items that this user is not offered."""
    if query.among is not None:
        return NO_KEYS
    if query.allow_repeats or query.kind is Kind.AGAIN:
        return seen.rejected
    return np.append(seen.owned, seen.rejected) if len(seen.rejected) else seen.owned


def _asker(snapshot: Snapshot, query: Query) -> tuple[Queries, Ints]:
    """What the scorers are asked, and the items that may not be offered."""
    is_of_items, seen = query.kind in OF_ITEMS, None
    if query.user_id is not None:
        seen = snapshot.directory.seen_by(query.user_id)
    if seen is None or is_of_items:
        queries = Queries(_NO_HISTORY, None, query.allow_repeats)
    else:
        queries = snapshot.ranker.queries(np.array([seen.key]), query.allow_repeats)
    hidden = hidden_from(seen, query) if seen else NO_KEYS
    if query.history:
        keys = keys_of(query.history)
        queries = _with_session(snapshot, query, keys, queries)
        if query.among is None and (is_of_items or not query.allow_repeats):
            hidden = np.append(hidden, keys)
    items = snapshot.stock.find(hidden)
    return queries, items[items >= 0]


def _scoring(
    snapshot: Snapshot, query: Query, candidates: Candidates
) -> tuple[Scoring | None, Candidates]:
    ranker = snapshot.ranker
    match query.kind:
        case Kind.RECOMMEND:
            return None, candidates
        case Kind.SIMILAR:
            return ranker.substitutes, candidates._replace(own_group_gap=0)
        case Kind.TOGETHER:
            return ranker.complements, candidates._replace(own_group_gap=0)
        case Kind.TRENDING:
            return recency.trending(snapshot, query.window), candidates
        case Kind.NEWEST:
            return recency.newest(snapshot), candidates
    model, is_offered, due = ranker.model, np.zeros_like(candidates.allowed), []
    require_hybrid(snapshot, Kind.AGAIN)
    if model.has(REPEATS):  # only what someone has come back for
        owned = model.items.find(snapshot.directory.seen_by(str(query.user_id)).owned)
        is_offered[owned[owned >= 0]] = model.table(REPEATS)["is_repeated"][owned[owned >= 0]]
        due.append((Due(model, ranker.settings), Due.weights))
    own = candidates._replace(allowed=candidates.allowed & is_offered, fills=candidates.fills[:0])
    return Scoring(due, ranker.plain_weights), own.without_default_rules()


def _with_session(snapshot: Snapshot, query: Query, keys: Ints, past: Queries) -> Queries:
    """`keys` are those of the query's history. Items that the model lacks are passed over."""
    model, ids, is_of_items = snapshot.ranker.model, query.history, query.kind in OF_ITEMS
    if is_of_items or query.kind is Kind.RECOMMEND:
        require_hybrid(snapshot, query.kind)
    # The build may still hold an item that went with the only user who told of it.
    names = snapshot.directory.item_names(keys)
    is_known = np.array([key in names for key in keys.tolist()], np.bool_)
    items = np.where(is_known, model.items.find(keys), -1)
    times = np.array(query.history_times or [np.nan] * len(ids))
    if is_of_items:  # a cart is one basket
        times[:] = 0
    if query.kind is Kind.SIMILAR:
        items[:-1] = -1
    if not (items >= 0).any():
        if not is_known.any() and past.user_keys is None:
            raise unknown("item", ids[0])
        if is_of_items:
            raise InputError(f"Item {ids[-1]!r} is newer than the build. Run `graphrec build`.")
        return past
    history = with_session(past.history, items[items >= 0], times[items >= 0], snapshot.clock)
    return Queries(history, past.user_keys, query.allow_repeats, is_stored=False)


def can_give(snapshot: Snapshot, kind: Kind) -> bool:
    """Whether the build has what this kind of list needs. For RECOMMEND, that is from a history."""
    return snapshot.ranker.model.has(CLOCK if kind is Kind.RECOMMEND else TYPES)


def require_hybrid(snapshot: Snapshot, kind: Kind) -> None:
    if not can_give(snapshot, kind):
        raise InputError(
            f"This needs links between items, which {snapshot.settings.method} has not. "
            "Run `graphrec build --method hybrid`."
        )


def _pins(snapshot: Snapshot, query: Query, allowed: Mask, hidden: Ints) -> dict[int, int]:
    """Items by their places. One that this list may not offer is passed over."""
    ids, ranks = zip(*query.pin, strict=True)
    items = snapshot.stock.find(keys_of(ids)).tolist()
    return {
        rank - 1: item
        for item, rank in zip(items, ranks, strict=True)
        if item >= 0 and allowed[item] and item not in hidden and rank <= len(allowed)
    }
