"""One user's list from their subgraph, and everyone's from the whole graph."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import TYPE_CHECKING

import numpy as np

from graphrec.engine.arrays import rows_from
from graphrec.engine.ranking import Shelf
from graphrec.engine.workers import Workers
from graphrec.errors import InputError
from graphrec.keys import key_of
from graphrec.methods.scoring import Ranking, rank_many, rank_one
from graphrec.results import Recommendation
from graphrec.serving.explanation import explain_items
from graphrec.serving.stock import Stock
from graphrec.settings import Settings
from graphrec.store import facts, lookup
from graphrec.store.models import Current

if TYPE_CHECKING:
    import pandas as pd

TRUST, POPULARITY = "trust", "popularity"
MOST_ROWS = 100_000_000


@dataclass(frozen=True)
class Request:
    n: int
    within: str | None
    exclude: Sequence[str]


def _stock_and_shelf(current: Current, request: Request) -> tuple[Stock, Shelf]:
    database = current.model.database
    stock = Stock.of(current.model.overview, current.later_items)
    within = None if request.within is None else lookup.items_within(database, request.within)
    excluded = lookup.find_items(database, request.exclude), lookup.withdrawn_items(database)
    return stock, stock.shelf(within, np.concatenate(excluded))


def recommend_one(
    current: Current, settings: Settings, user_id: str, request: Request, explain: bool
) -> tuple[list[Recommendation], Ranking]:
    model = current.model
    owned_keys = lookup.owned_by(model.database, user_id)
    stock, shelf = _stock_and_shelf(current, request)
    owned = stock.positions(owned_keys)
    ranking = rank_one(model, settings, key_of(user_id), owned[owned >= 0], shelf, request.n)
    keys = stock.keys[ranking.items]
    names = lookup.name_items(model.database, keys)
    paths = explain_items(model, ranking) if explain else {}
    rows = zip(ranking.items.tolist(), keys.tolist(), ranking.scores.tolist(), strict=True)
    return [
        Recommendation(
            user_id,
            names[key].id,
            rank,
            score,
            names[key].title,
            TRUST if score > 0 else POPULARITY,
            paths.get(item, ()),
        )
        for rank, (item, key, score) in enumerate(rows, 1)
    ], ranking


def recommend_everyone(
    current: Current, settings: Settings, request: Request, workers: Workers
) -> "pd.DataFrame":
    import pandas as pd

    database = current.model.database
    stock, shelf = _stock_and_shelf(current, request)
    users, items = facts.read_users(database), facts.read_items(database)
    if (size := len(users.keys) * min(request.n, len(items.keys))) > MOST_ROWS:
        raise InputError(f"That makes {size:,} rows, and the limit is {MOST_ROWS:,}. Lower n.")
    owners, owned_keys = facts.read_owned(database, users.keys, workers)
    owned = stock.positions(owned_keys)
    hidden = rows_from(owners[owned >= 0], owned[owned >= 0], 1, len(users.keys))
    model = current.model.whole(users.keys, workers)
    lists = rank_many(model, settings, users.keys, hidden, shelf, request.n, workers)

    by_id = np.argsort(users.ids)
    rows, ranks = np.nonzero(lists.items[by_id] >= 0)
    chosen, scores = lists.items[by_id[rows], ranks], lists.scores[by_id[rows], ranks]
    item_ids = items.ids[np.searchsorted(items.keys, stock.keys)]
    return pd.DataFrame(
        {
            "user_id": pd.array(users.ids, "str").take(by_id[rows]),
            "item_id": pd.array(item_ids, "str").take(chosen),
            "rank": ranks + 1,
            "score": scores,
            "source": pd.array([POPULARITY, TRUST], "str").take((scores > 0).astype(np.int8)),
        }
    )
