"""Lists: for a user, for a visitor, for an item, and for everyone."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from graphrec.core.keys import keys_of
from graphrec.core.sparse import NO_KEYS, Ints, csr_from
from graphrec.core.workers import Workers
from graphrec.engine.ranking import Lists, Shelf
from graphrec.errors import InputError
from graphrec.lists.explain import explain_items
from graphrec.lists.query import FOR_SHOPPERS, Request
from graphrec.methods.scoring import Ranking, rank_many
from graphrec.results import Recommendation
from graphrec.snapshot.snapshot import View
from graphrec.store.lookup import require_items

if TYPE_CHECKING:
    import pandas as pd

SOURCES = ("popularity", "personal")
MOST_ROWS = 100_000_000


def for_user(view: View, user_id: str, request: Request) -> tuple[list[Recommendation], Ranking]:
    key, owned, rejected = view.holdings(user_id)
    hidden = _hidden(view, owned, rejected, request)
    ranking = view.ranker.rank_user(key, hidden, _shelf(view, request), request.offset + request.n)
    return _rows(view, ranking, user_id, request), ranking


def for_history(
    view: View, item_ids: Sequence[str], request: Request, is_visitor: bool
) -> list[Recommendation]:
    """A visitor's list leans on best-sellers as a user's does. An item's related items do not."""
    if not view.stored.overview.is_blended:
        raise InputError(
            f"This needs links between items, which {view.settings.method} has not. "
            "Run `graphrec build --method hybrid`."
        )
    keys = np.unique(_find_items(view, item_ids))
    items = view.positions(keys)
    items = items[(items >= 0) & (items < len(view.stored.overview.item_keys))]
    if len(keys) and not len(items) and not is_visitor:
        raise InputError(f"Item {item_ids[0]!r} is newer than the build. Run `graphrec build`.")
    hidden, shelf = _hidden(view, keys, NO_KEYS, request), _shelf(view, request)
    ranking = view.ranker.rank_history(items, hidden, shelf, request.offset + request.n, is_visitor)
    return _rows(view, ranking, None, request)


def for_everyone(view: View, request: Request, workers: Workers) -> pd.DataFrame:
    import pandas as pd

    shelf, view = _shelf(view, request), view.in_memory(workers)
    ids = sorted(users := view.users.copy())
    if (size := len(ids) * min(request.n, len(view.item_keys))) > MOST_ROWS:
        raise InputError(f"That makes {size:,} rows, and the limit is {MOST_ROWS:,}. Lower n.")
    holdings = [users[id] for id in ids]
    parts = [keys for _, *both in holdings for keys in both[request.allow_repeats :]]
    owners = np.repeat(np.arange(len(parts)) // (2 - request.allow_repeats), list(map(len, parts)))
    items = view.positions(np.concatenate([NO_KEYS, *parts]))
    hidden = csr_from(owners[items >= 0], items[items >= 0], 1, len(ids))
    keys = np.array([own.key for own in holdings], np.int64)
    lists = rank_many(view.model.whole(), view.settings, keys, hidden, shelf, request.n, workers)

    listed = lists.items >= 0
    rows, ranks = np.nonzero(listed)
    names = view.names(view.item_keys)
    item_ids = [names[key].id if key in names else None for key in view.item_keys.tolist()]
    return pd.DataFrame(
        {
            "user_id": pd.array(ids, "str").take(rows),
            "item_id": pd.array(item_ids, "str").take(lists.items[listed]),
            "rank": ranks + 1,
            "score": lists.scores[listed],
            "source": pd.array(SOURCES, "str").take(lists.personal[listed].astype(np.int8)),
        }
    )


def _hidden(view: View, owned: Ints, rejected: Ints, request: Request) -> Ints:
    keys = NO_KEYS if request.allow_repeats else owned
    items = view.positions(np.append(keys, rejected) if len(rejected) else keys)
    return items[items >= 0]


def _shelf(view: View, request: Request) -> Shelf:
    return view.shelf(request.within, _find_items(view, request.exclude))


def _find_items(view: View, ids: Sequence[str]) -> Ints:
    return require_items(view.names(keys_of(ids)), ids) if ids else NO_KEYS


def _rows(
    view: View, ranking: Ranking, user_id: str | None, request: Request
) -> list[Recommendation]:
    if request.offset:
        ranking = ranking._replace(row=Lists._make(part[request.offset :] for part in ranking.row))
    items, scores, personal = ranking.row
    names = view.names(keys := view.item_keys[items])
    paths = (
        explain_items(view, ranking, request.explain == FOR_SHOPPERS)
        if request.explain
        else [()] * len(items)
    )
    rows = zip(keys.tolist(), scores.tolist(), personal.tolist(), paths, strict=True)
    return [
        Recommendation(user_id, name.id, rank, score, name.title, SOURCES[own], reasons)
        for rank, (key, score, own, reasons) in enumerate(rows, request.offset + 1)
        if (name := names.get(key))
    ]
