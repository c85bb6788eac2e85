"""A ranking as lists of rows."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import Any

import numpy as np

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Ints
from graphrec.engine.selection import Lists
from graphrec.lists.explain import PINNED, explain_items
from graphrec.lists.query import Kind, Query
from graphrec.results import Path, Recommendation, Recommendations
from graphrec.signals.ranker import Ranking
from graphrec.snapshot.snapshot import Snapshot

# What put an item in a list.
POPULARITY, PERSONAL, PIN, NEW = "popularity", "personal", "pinned", "new"
SOURCES = {Kind.TRENDING: "trending", Kind.NEWEST: "newest"}
# A column that has the name of one of a row's own gets a prefix.
OWN_COLUMNS = ("user_id", "item_id", "rank", "score", "source", "list_id", "paths", "reasons")


def lists_of(
    snapshot: Snapshot,
    ranking: Ranking,
    query: Query,
    user_ids: Sequence[str | None],
    pinned: Collection[int] = (),
) -> list[Recommendations]:
    """One for each of the ranking's queries, which are those of `user_ids`."""
    listed, scores, personal, _ = Lists._make(
        own[:, query.offset : query.stop] for own in ranking.lists
    )
    items, width = listed.ravel(), listed.shape[1]
    places = np.flatnonzero(items >= 0)
    keys = snapshot.stock.keys[items[places]]
    names = snapshot.directory.item_names(keys)
    sources, first = (POPULARITY, SOURCES.get(query.kind, PERSONAL)), query.offset + 1
    columns = places, keys, scores.ravel()[places], personal.ravel()[places]
    # An item may have left the graph during the request.
    rows = {
        place: Recommendation(
            user_ids[place // width],
            name.id,
            first + place % width,
            score,
            name.title,
            sources[own],
        )
        for place, key, score, own in zip(*(column.tolist() for column in columns), strict=True)
        if (name := names.get(key))
    }
    if query.fields:
        fields = dict(zip(places.tolist(), fields_of(snapshot, query.fields, keys), strict=True))
        for place, row in rows.items():
            row.fields = fields[place]
    if query.explain and rows:
        reasons = explain_items(snapshot, ranking, items.reshape(-1, width), scores, query)
        for place, row in rows.items():
            row.paths = tuple(reasons[place])
    lists = [Recommendations() for _ in user_ids]
    for place, row in rows.items():
        if pinned and items[place] in pinned:
            row.source = PIN
            row.paths = (Path("pin", 0.0, PINNED), *row.paths) if query.explain else ()
        lists[place // width].append(row)
    return lists


def fields_of(snapshot: Snapshot, given: Sequence[str], keys: Ints) -> list[dict[str, Any]]:
    """For each item, its values as JSON has them."""
    shown = field_columns(snapshot, given)
    rows = snapshot.directory.fields.rows(list(shown.values()), keys)
    return [dict(zip(shown, map(_plain, row), strict=True)) for row in rows]


def field_columns(snapshot: Snapshot, given: Sequence[str]) -> dict[str, str]:
    """Each field's name in the catalogue, by its name in a row."""
    names = map(snapshot.directory.fields.named, given)
    return {f"catalogue_{name}" if name in OWN_COLUMNS else name: name for name in names}


def unknown_items(snapshot: Snapshot, query: Query) -> tuple[str, ...]:
    """The ids in a request that are no item's."""
    named = [*query.history, *query.exclude, *(query.among or ()), *[id for id, _ in query.pin]]
    if not named:
        return ()
    keys = keys_of(ids := list(dict.fromkeys(named)))
    names = snapshot.directory.item_names(keys)
    return tuple(id for id, key in zip(ids, keys.tolist(), strict=True) if key not in names)


def _plain(cell: object) -> object:
    if isinstance(cell, date):
        return cell.isoformat()
    return list(cell) if isinstance(cell, tuple) else cell
