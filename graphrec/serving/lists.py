"""Lists: for a user, for a visitor, for an item, and for everyone."""

from collections.abc import Sequence
from typing import TYPE_CHECKING

import numpy as np

from graphrec.engine.arrays import Ints, rows_from
from graphrec.engine.ranking import Shelf
from graphrec.engine.workers import Workers
from graphrec.errors import InputError, UnknownIdError
from graphrec.keys import key_of, keys_of
from graphrec.methods.scoring import Ranking, rank_many
from graphrec.results import Recommendation
from graphrec.serving.explanation import explain_items
from graphrec.serving.request import Request
from graphrec.serving.views import View

if TYPE_CHECKING:
    import pandas as pd

SOURCES = ("popularity", "personal")
MOST_ROWS = 100_000_000
NO_ITEMS = np.empty(0, np.int64)


def for_user(view: View, user_id: str, request: Request) -> tuple[list[Recommendation], Ranking]:
    hidden = _hidden(view, view.owned(user_id), request)
    ranking = view.ranker.rank_user(key_of(user_id), hidden, _shelf(view, request), request.n)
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
    hidden, shelf = _hidden(view, keys, request), _shelf(view, request)
    return _rows(
        view, view.ranker.rank_history(items, hidden, shelf, request.n, is_visitor), None, request
    )


def for_everyone(view: View, request: Request, workers: Workers) -> "pd.DataFrame":
    import pandas as pd

    shelf, view = _shelf(view, request), view.in_memory(workers)
    ids = sorted(view.users)
    if (size := len(ids) * min(request.n, len(view.item_keys))) > MOST_ROWS:
        raise InputError(f"That makes {size:,} rows, and the limit is {MOST_ROWS:,}. Lower n.")
    keys, owned = zip(*map(view.users.__getitem__, ids), strict=True)
    owners = np.repeat(np.arange(len(ids)), list(map(len, owned)))
    items = view.positions(np.concatenate(owned))
    kept = (items >= 0) & (not request.allow_repeats)
    hidden = rows_from(owners[kept], items[kept], 1, len(ids))
    lists = rank_many(view.whole, view.settings, np.array(keys), hidden, shelf, request.n, workers)

    listed = lists.items >= 0
    rows, ranks = np.nonzero(listed)
    names = view.names(view.item_keys)
    item_ids = [names[key].id for key in view.item_keys.tolist()]
    return pd.DataFrame(
        {
            "user_id": pd.array(ids, "str").take(rows),
            "item_id": pd.array(item_ids, "str").take(lists.items[listed]),
            "rank": ranks + 1,
            "score": lists.scores[listed],
            "source": pd.array(SOURCES, "str").take(lists.personal[listed].astype(np.int8)),
        }
    )


def _hidden(view: View, keys: Ints, request: Request) -> Ints:
    items = view.positions(NO_ITEMS if request.allow_repeats else keys)
    return items[items >= 0]


def _shelf(view: View, request: Request) -> Shelf:
    return view.shelf(request.within, _find_items(view, request.exclude))


def _find_items(view: View, ids: Sequence[str]) -> Ints:
    if not ids:
        return NO_ITEMS
    known = view.names(keys := keys_of(ids))
    for id, key in zip(ids, keys.tolist(), strict=True):
        if key not in known:
            raise UnknownIdError(f"There is no item {id!r}. Ids must match exactly as loaded.")
    return keys


def _rows(
    view: View, ranking: Ranking, user_id: str | None, request: Request
) -> list[Recommendation]:
    items, scores, personal = ranking.row
    names = view.names(keys := view.item_keys[items])
    paths = explain_items(view, ranking) if request.explain else [()] * len(items)
    rows = zip(keys.tolist(), scores.tolist(), personal.tolist(), paths, strict=True)
    return [
        Recommendation(user_id, names[key].id, rank, score, names[key].title, SOURCES[own], reasons)
        for rank, (key, score, own, reasons) in enumerate(rows, 1)
    ]
