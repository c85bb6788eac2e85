"""Lists: for a user, for a visitor, for an item, and for everyone."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from graphrec.core.interrupts import uninterrupted
from graphrec.core.keys import keys_of
from graphrec.core.sparse import NO_KEYS, Csr, Ints, csr_from
from graphrec.core.workers import Workers
from graphrec.errors import InputError, unknown
from graphrec.lists.explain import explain_items
from graphrec.lists.filters import candidates_for
from graphrec.lists.query import FOR_SHOPPERS, Kind, Query
from graphrec.model.history import with_session
from graphrec.model.specs import CLOCK, HISTORY
from graphrec.results import Recommendation, Recommendations
from graphrec.signals.base import Queries
from graphrec.signals.ranker import Ranking
from graphrec.snapshot.directory import MemoryDirectory
from graphrec.snapshot.overlay import OverlayModel
from graphrec.snapshot.snapshot import Snapshot
from graphrec.store.lookup import SeenItems

if TYPE_CHECKING:
    import pandas as pd

SOURCES = ("popularity", "personal")
MOST_ROWS = 100_000_000
_NO_DATA = np.empty(0, np.float32)


def one_list(snapshot: Snapshot, query: Query) -> tuple[Recommendations, Ranking]:
    """Filters choose the candidates, signals score them, and the best of each group are listed."""
    if query.user_id is None:
        queries, hidden = Queries(HISTORY.empty(1), None, query.allow_repeats), NO_KEYS
    else:
        seen = snapshot.directory.seen_by(query.user_id)
        queries = snapshot.ranker.queries(np.array([seen.key]), query.allow_repeats)
        hidden = _hidden_from(seen, query)
    if query.history or query.user_id is None:
        keys = keys_of(query.history)
        queries = _with_session(snapshot, query, keys, queries)
        hidden = hidden if query.allow_repeats else np.append(hidden, keys)
    items = snapshot.stock.find(hidden)
    items = items[items >= 0]
    # Through Cypher, Ctrl-C must still be able to end a query.
    rank = uninterrupted(snapshot.ranker.rank) if snapshot.is_in_memory else snapshot.ranker.rank
    ranking = rank(
        queries,
        Csr(np.array([0, len(items)]), items, _NO_DATA),
        candidates_for(snapshot, query),
        query.offset + query.n,
        prior=query.kind != Kind.SIMILAR,
    )
    found = _rows(snapshot, ranking, query)
    if query.exclude or query.history:
        found.unknown_items = _unknown(snapshot, [*query.history, *query.exclude])
    return found, ranking


def for_everyone(snapshot: Snapshot, query: Query, workers: Workers) -> pd.DataFrame:
    import pandas as pd

    candidates_for(snapshot, query)  # a bad filter is refused before the model is read
    snapshot = snapshot.in_memory(workers)
    directory, stock, model = snapshot.directory, snapshot.stock, snapshot.ranker.model
    assert isinstance(directory, MemoryDirectory)
    assert isinstance(model, OverlayModel)
    users = directory.users.copy()
    ids = sorted(users)
    if (size := len(ids) * min(query.n, len(stock.keys))) > MOST_ROWS:
        raise InputError(f"That makes {size:,} rows, and the limit is {MOST_ROWS:,}. Lower n.")
    hidden = [_hidden_from(users[id], query) for id in ids]
    row_ids = np.repeat(np.arange(len(ids)), list(map(len, hidden)))
    items = stock.find(np.concatenate([NO_KEYS, *hidden]))
    lists = snapshot.ranker.moved_to(model.merged()).rank_users(
        np.array([users[id].key for id in ids], np.int64),
        csr_from(row_ids[items >= 0], items[items >= 0], 1, len(ids)),
        candidates_for(snapshot, query),
        query.n,
        workers,
        query.allow_repeats,
    )
    listed = lists.items >= 0
    rows, ranks = np.nonzero(listed)
    names = directory.item_names(stock.keys)
    item_ids = [names[key].id if key in names else None for key in stock.keys.tolist()]
    table = pd.DataFrame(
        {
            "user_id": pd.array(ids, "str").take(rows),
            "item_id": pd.array(item_ids, "str").take(lists.items[listed]),
            "rank": ranks + 1,
            "score": lists.scores[listed],
            "source": pd.array(SOURCES, "str").take(lists.personal[listed].astype(np.int8)),
        }
    )
    if passed_over := _unknown(snapshot, query.exclude):
        table.attrs["unknown_items"] = passed_over
    return table


def _with_session(snapshot: Snapshot, query: Query, keys: Ints, past: Queries) -> Queries:
    """`keys` are those of the query's history. Items that the model lacks are passed over."""
    model, ids = snapshot.ranker.model, query.history
    if not model.has(CLOCK):
        raise InputError(
            f"This needs links between items, which {snapshot.settings.method} has not. "
            "Run `graphrec build --method hybrid`."
        )
    # The build may still hold an item that went with the only user who told of it.
    names = snapshot.directory.item_names(keys)
    is_known = np.array([key in names for key in keys.tolist()], np.bool_)
    items = np.where(is_known, model.items.find(keys), -1)
    if ids and query.user_id is None and not (items >= 0).any():
        if not is_known.any():
            raise unknown("item", ids[0])
        if query.kind == Kind.SIMILAR:
            raise InputError(f"Item {ids[0]!r} is newer than the build. Run `graphrec build`.")
    if not (items >= 0).any():
        return past
    times = np.array(query.history_times or [np.nan] * len(ids))[items >= 0]
    history = with_session(past.history, items[items >= 0], times, float(model.table(CLOCK)["now"]))
    return Queries(history, past.user_keys, query.allow_repeats, is_stored=False)


def _hidden_from(seen: SeenItems, query: Query) -> Ints:
    if query.allow_repeats:
        return seen.rejected
    return np.append(seen.owned, seen.rejected) if len(seen.rejected) else seen.owned


def _unknown(snapshot: Snapshot, item_ids: Sequence[str]) -> tuple[str, ...]:
    keys = keys_of(ids := list(dict.fromkeys(item_ids)))
    names = snapshot.directory.item_names(keys)
    return tuple(id for id, key in zip(ids, keys.tolist(), strict=True) if key not in names)


def _rows(snapshot: Snapshot, ranking: Ranking, query: Query) -> Recommendations:
    lists = ranking.lists
    shown = 0, slice(query.offset, np.count_nonzero(lists.items >= 0))
    items, scores, personal = lists.items[shown], lists.scores[shown], lists.personal[shown]
    keys = snapshot.stock.keys[items]
    names = snapshot.directory.item_names(keys)
    if query.explain:
        paths = explain_items(snapshot, ranking, items, scores, query.explain == FOR_SHOPPERS)
    else:
        paths = [()] * len(items)
    rows = zip(keys.tolist(), scores.tolist(), personal.tolist(), paths, strict=True)
    return Recommendations(
        [
            Recommendation(query.user_id, name.id, rank, score, name.title, SOURCES[own], reasons)
            for rank, (key, score, own, reasons) in enumerate(rows, query.offset + 1)
            if (name := names.get(key))
        ]
    )
