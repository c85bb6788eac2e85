"""A placement's list: its own kind, then its fallback, and a few slots for new items."""

from collections.abc import Mapping, Sequence
from contextlib import suppress
from dataclasses import replace
from itertools import groupby
from typing import Any

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Mask
from graphrec.errors import InputError, UnknownIdError
from graphrec.lists.kinds import OF_ITEMS, can_give, one_list
from graphrec.lists.placements import Placement, Placements, Variant, draw
from graphrec.lists.query import FOR_SHOPPERS, Kind, Query, distinct_pins
from graphrec.lists.recency import awaiting_their_chance
from graphrec.lists.rows import NEW, PIN, POPULARITY, unknown_items
from graphrec.results import Recommendation, Recommendations
from graphrec.snapshot.snapshot import Snapshot

_PERSONAL = (Kind.RECOMMEND, *OF_ITEMS)

# Items of the model, each with its row.
type _Rows = list[tuple[int, Recommendation]]


def placed(
    snapshot: Snapshot,
    placement: Placement,
    asked: Query,
    given: Mapping[str, Any],
    who: str | None,
    variant: Variant | None = None,
) -> Recommendations:
    """`asked` tells the user and the history, and `who` is the user or the session.

    The `given` options add to the placement's filters and rules, and replace its others.
    """
    variant = variant or placement.variant_for(who)
    query = _with_options(asked, variant.options, given)
    whole = replace(_as_known(snapshot, query), offset=0, n=query.stop)
    rows = _chained(snapshot, whole, variant)
    is_personal = variant.kind in _PERSONAL and _can_answer(snapshot, whole, variant.kind)
    if is_personal and query.among is None:
        # The share holds on average, also where a list is too short for a whole slot.
        luck = draw("new", placement.name, who or "", *query.history)
        count = int(query.stop * variant.new_share + luck)
        rows = _with_new_items(snapshot, replace(whole, kind=variant.kind), rows, count)
    found = Recommendations(row for _, row in rows[query.offset :])
    for rank, row in enumerate(found, query.offset + 1):
        row.user_id, row.rank = query.user_id, rank
    found.unknown_items, found.variant = unknown_items(snapshot, query), variant.name
    return found


def prepare(placements: Placements, snapshot: Snapshot) -> None:
    """Load the kernels, and read what placements need to answer while the server is down."""
    one_list(snapshot, Query(Kind.RECOMMEND, explain=FOR_SHOPPERS))
    for placement in placements.values():
        awaiting_their_chance(snapshot)
        for variant in placement.variants:
            with suppress(InputError):  # a request will tell of it
                one_list(snapshot, Query(Kind.TRENDING, **variant.options))


def _with_options(query: Query, own: Mapping[str, Any], given: Mapping[str, Any]) -> Query:
    options = {**own, **given}
    for name in own.keys() & given.keys() - {"among"}:
        if isinstance(own[name], tuple):
            options[name] = own[name] + given[name]
    options["pin"] = distinct_pins(options.get("pin", ()))
    return replace(query, **options)


def _as_known(snapshot: Snapshot, query: Query) -> Query:
    """An unknown user is a visitor. A history that tells the build nothing only hides its items."""
    try:
        if query.user_id is not None:
            snapshot.directory.seen_by(query.user_id)
    except UnknownIdError:
        query = replace(query, user_id=None)
    if not query.history or (
        can_give(snapshot, Kind.RECOMMEND) and _has_any(snapshot, query.history)
    ):
        return query
    hidden = query.history if query.among is None and not query.allow_repeats else ()
    return replace(query, history=(), history_times=(), exclude=query.exclude + hidden)


def _has_any(snapshot: Snapshot, item_ids: Sequence[str]) -> bool:
    keys = keys_of(item_ids)
    names, items = snapshot.directory.item_names(keys), snapshot.ranker.model.items.find(keys)
    return any(key in names for key in keys[items >= 0].tolist())


def _can_answer(snapshot: Snapshot, query: Query, kind: Kind) -> bool:
    if kind in _PERSONAL and query.history:
        has_subject = kind is not Kind.SIMILAR or _has_any(snapshot, query.history[-1:])
        return has_subject and can_give(snapshot, kind)
    if kind in (Kind.RECOMMEND, Kind.AGAIN):
        return query.user_id is not None and (kind is Kind.RECOMMEND or can_give(snapshot, kind))
    return kind not in OF_ITEMS


def _chained(snapshot: Snapshot, query: Query, variant: Variant) -> _Rows:
    """Each kind takes over where the one before has only best-sellers left."""
    rows: _Rows = []
    for kind, _ in groupby((variant.kind, variant.fallback, Kind.TRENDING)):
        if not _can_answer(snapshot, query, kind):
            continue
        while rows and rows[-1][1].source in (POPULARITY, PIN):
            rows.pop()
        rows = _continued(snapshot, replace(query, kind=kind), rows)[0]
        earned = [row.source for _, row in rows if row.source != PIN]
        if len(rows) == query.stop and earned[-1:] != [POPULARITY]:
            break
    return rows


def _with_new_items(snapshot: Snapshot, query: Query, rows: _Rows, count: int) -> _Rows:
    """The last slots go to the new items that fit best, if any do."""
    for is_new in awaiting_their_chance(snapshot) if count else ():
        missing = count - sum(bool(is_new[item]) for item, _ in rows)
        if missing <= 0:
            break
        slots = [place for place, (_, row) in enumerate(rows) if row.source != PIN]
        for first in slots[-missing:]:
            found, is_last_resort = _continued(snapshot, query, rows[:first], is_new)
            # With too few new items, a pin on a later page would move up to fill a slot.
            sources = [row.source for _, row in found[first:] if row.source != PIN]
            is_filled = len(sources) >= sum(place >= first for place in slots)
            if is_filled and POPULARITY not in sources and not is_last_resort:
                for _, row in found[first:]:
                    row.source = PIN if row.source == PIN else NEW
                return found
    return rows


def _continued(
    snapshot: Snapshot, query: Query, rows: _Rows, only: Mask | None = None
) -> tuple[_Rows, bool]:
    """These rows, and then the query's. Also whether any of those came as a last resort."""
    found, ranking = one_list(snapshot, query, [item for item, _ in rows], only)
    items = ranking.lists.items[0].tolist()
    more = [(items[row.rank - 1], row) for row in found if row.rank > len(rows)]
    return rows + more, bool(ranking.lists.is_last_resort.any())
