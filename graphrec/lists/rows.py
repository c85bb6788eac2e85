"""A ranking as the rows of a list."""

from collections.abc import Collection, Sequence
from datetime import date
from typing import Any

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Ints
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


def rows_of(
    snapshot: Snapshot, ranking: Ranking, query: Query, pinned: Collection[int]
) -> Recommendations:
    lists, listed = ranking.lists, ranking.lists.items[ranking.row].tolist()
    shown = ranking.row, slice(query.offset, len(listed) - listed.count(-1))
    items, scores, personal = lists.items[shown], lists.scores[shown], lists.personal[shown]
    keys = snapshot.stock.keys[items]
    names = snapshot.directory.item_names(keys)
    sources = POPULARITY, SOURCES.get(query.kind, PERSONAL)
    found = zip(keys.tolist(), scores.tolist(), personal.tolist(), strict=True)
    # An item may have left the graph during the request.
    rows = {
        place: Recommendation(
            query.user_id, name.id, query.offset + place + 1, score, name.title, sources[own]
        )
        for place, (key, score, own) in enumerate(found)
        if (name := names.get(key))
    }
    if query.fields:
        fields = fields_of(snapshot, query.fields, keys)
        for place, row in rows.items():
            row.fields = fields[place]
    if query.explain:
        reasons = explain_items(snapshot, ranking, items, scores, query)
        for place, row in rows.items():
            row.paths = tuple(reasons[place])
    for place, row in rows.items() if pinned else ():
        if items[place] in pinned:
            row.source = PIN
            row.paths = (Path("pin", 0.0, PINNED), *row.paths) if query.explain else ()
    return Recommendations(rows.values())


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
