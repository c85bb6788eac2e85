"""A list for every user, or for every item, as one table."""

from collections.abc import Callable, Sequence
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from graphrec.core.sparse import NO_KEYS, csr_from
from graphrec.core.workers import Workers
from graphrec.errors import InputError
from graphrec.lists.filters import candidates_for
from graphrec.lists.kinds import OF_ITEMS, hidden_from, one_list
from graphrec.lists.query import FOR_SHOPPERS, Kind, Query
from graphrec.lists.rows import PERSONAL, POPULARITY, field_columns, fields_of, unknown_items
from graphrec.results import Recommendation
from graphrec.snapshot.directory import MemoryDirectory
from graphrec.snapshot.snapshot import Snapshot

MOST_ROWS = 100_000_000
# Lists that are made one by one take more memory.
MOST_SINGLE_ROWS = 20_000_000
REASONS_GIVEN = 3

type Answer = Callable[[Snapshot, Query], Sequence[Recommendation]]


def for_everyone(
    snapshot: Snapshot, query: Query, workers: Workers, answer: Answer | None = None
) -> pd.DataFrame:
    """`answer` gives one list, where that is not simply one of the query's kind."""
    candidates_for(snapshot, query)  # a bad filter is refused before the model is read
    field_columns(snapshot, query.fields)
    snapshot = snapshot.merged(workers)
    if query.kind is Kind.RECOMMEND and not (query.explain or query.pin):
        table = _all_at_once(snapshot, query, workers)
    else:
        answer = answer or (lambda snapshot, query: one_list(snapshot, query).rows)
        table = _one_by_one(snapshot, query, workers, answer)
    if passed_over := unknown_items(snapshot, query):
        table.attrs["unknown_items"] = passed_over
    return table


def _all_at_once(snapshot: Snapshot, query: Query, workers: Workers) -> pd.DataFrame:
    directory, stock = snapshot.directory, snapshot.stock
    assert isinstance(directory, MemoryDirectory)
    users = directory.users.merged()
    ids = users.all_ids()
    places = sorted(range(len(ids)), key=ids.__getitem__)
    ids.sort()
    _check_size(snapshot, query, len(ids), MOST_ROWS)
    hidden = [hidden_from(users.seen_at(place), query) for place in places]
    row_ids = np.repeat(np.arange(len(ids)), list(map(len, hidden)))
    items = stock.find(np.concatenate([NO_KEYS, *hidden]))
    lists = snapshot.ranker.rank_users(
        users.keys[places],
        csr_from(row_ids[items >= 0], items[items >= 0], 1, len(ids)),
        candidates_for(snapshot, query),
        query.stop,
        workers,
        query.allow_repeats,
    )
    listed = lists.items >= 0
    (rows, ranks), items = np.nonzero(listed), lists.items[listed]
    names = list(map(directory.item_names(stock.keys).get, stock.keys.tolist()))
    sources = pd.array((POPULARITY, PERSONAL), "str")
    table = pd.DataFrame(
        {
            "user_id": pd.array(ids, "str").take(rows),
            "item_id": pd.array([name.id if name else None for name in names], "str").take(items),
            "rank": ranks + 1,
            "score": lists.scores[listed],
            "source": sources.take(lists.personal[listed].astype(np.int8)),
        }
    )
    if query.fields:
        titles = [name.title if name else None for name in names]
        table["title"] = pd.array(titles, "str").take(items)
        for name, cells in pd.DataFrame(fields_of(snapshot, query.fields, stock.keys)).items():
            table[name] = cells.array.take(items)
    return table


def _one_by_one(snapshot: Snapshot, query: Query, workers: Workers, answer: Answer) -> pd.DataFrame:
    """Reasons are fit for shoppers: the words of the greatest three."""
    directory, is_of_items = snapshot.directory, query.kind in OF_ITEMS
    assert isinstance(directory, MemoryDirectory)
    ids = sorted(directory.users.merged().all_ids())
    if is_of_items:
        keys = snapshot.ranker.model.items.keys
        names = directory.item_names(keys)
        ids = sorted(names[key].id for key in keys.tolist() if key in names)
    _check_size(snapshot, query, len(ids), MOST_SINGLE_ROWS)
    query = replace(query, explain=FOR_SHOPPERS if query.explain else False)
    owner = "for_item_id" if is_of_items else "user_id"

    def record(id: str, row: Recommendation) -> dict[str, Any]:
        found = {owner: id} | row.record(False, False)
        if query.explain:
            texts = dict.fromkeys(path.text for path in row.paths if path.share >= 0)
            found["reasons"] = " | ".join(list(texts)[:REASONS_GIVEN])
        return found

    def block(first: int, stop: int) -> pd.DataFrame:
        records = []
        for id in ids[first:stop]:
            own = replace(query, history=(id,)) if is_of_items else replace(query, user_id=id)
            records += [record(id, row) for row in answer(snapshot, own)]
        return pd.DataFrame(records)

    # One thread, since most of this work holds the GIL.
    blocks = replace(workers.here, threads=1).map_blocks("Recommending", block, len(ids))
    columns = [owner, "item_id", "rank", "score", "source"]
    table = pd.concat([block for block in blocks if len(block)] or [pd.DataFrame(columns=columns)])
    if query.fields or query.explain:
        asked = [*field_columns(snapshot, query.fields), *["reasons"] * bool(query.explain)]
        columns += ["title", *asked, *map(str, table)]  # a variant may have fields of its own
    return table.reindex(columns=list(dict.fromkeys(columns))).reset_index(drop=True)


def _check_size(snapshot: Snapshot, query: Query, n_lists: int, most: int) -> None:
    if (size := n_lists * min(query.stop, len(snapshot.stock.keys))) > most:
        raise InputError(f"That makes {size:,} rows, and the limit is {most:,}. Lower n.")
