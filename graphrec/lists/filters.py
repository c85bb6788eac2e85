"""Filters narrow what a list may offer, and rules shape it. Each answers to an option's name."""

from collections.abc import Callable, Sequence
from typing import Any

import numpy as np

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Ints, Mask, csr_from
from graphrec.engine.selection import Candidates
from graphrec.lists.conditions import column_of, passing
from graphrec.lists.query import Query
from graphrec.lists.syntax import Cap
from graphrec.snapshot.snapshot import Snapshot
from graphrec.store.lookup import items_within


def within(snapshot: Snapshot, concept: str) -> Mask:
    stock = snapshot.stock
    return stock.remembered(
        ("within", concept), lambda: np.isin(stock.keys, items_within(snapshot.database, concept))
    )


def without(snapshot: Snapshot, concept: str) -> Mask:
    return ~within(snapshot, concept)


# Each takes one of its option's values.
FILTERS: dict[str, Callable[[Snapshot, Any], Mask]] = {
    "within": within,
    "without": without,
    "where": passing,
}


def candidates_for(snapshot: Snapshot, query: Query) -> Candidates:
    """What is in stock and passes every filter, with the caps and boosts."""
    candidates = snapshot.stock.candidates
    asked = (query.max_per, query.boost, *[getattr(query, name) for name in FILTERS])
    if any(asked):
        candidates = snapshot.stock.remembered(asked, lambda: _under_rules(snapshot, query))
    if query.among is not None:
        is_named = np.zeros(len(candidates.allowed), np.bool_)
        is_named[items_named(snapshot, query.among)] = True
        candidates = candidates.narrowed(is_named).without_default_rules()
    if query.exclude:
        allowed = candidates.allowed.copy()
        allowed[items_named(snapshot, query.exclude)] = False
        candidates = candidates._replace(allowed=allowed)
    return candidates


def items_named(snapshot: Snapshot, item_ids: Sequence[str]) -> Ints:
    items = snapshot.stock.find(keys_of(item_ids))
    return items[items >= 0]


def _under_rules(snapshot: Snapshot, query: Query) -> Candidates:
    candidates = snapshot.stock.candidates
    if query.boost:
        factors = np.ones(len(candidates.allowed))
        for condition, factor in query.boost:
            factors[passing(snapshot, condition)] *= factor
        bounded = factors.clip(1e-12, 1e12).astype(np.float32)
        candidates = snapshot.ranker.candidates(candidates.allowed, bounded)
    for name, passes in FILTERS.items():
        for value in getattr(query, name):
            candidates = candidates.narrowed(passes(snapshot, value))
    return _capped(snapshot, candidates, query.max_per) if query.max_per else candidates


def _capped(snapshot: Snapshot, candidates: Candidates, caps: Sequence[Cap]) -> Candidates:
    items, values, limits = [], [], list[int]()
    for field, most in caps:
        column = column_of(snapshot, field)
        items.append(column.of_items.row_ids)
        values.append(column.of_items.indices + len(limits))
        limits += [most] * len(column.values)
    rows = csr_from(np.concatenate(items), np.concatenate(values), 1, len(candidates.allowed))
    return candidates._replace(
        cap_indptr=rows.indptr, cap_values=rows.indices, cap_limits=np.array(limits, np.int32)
    )
