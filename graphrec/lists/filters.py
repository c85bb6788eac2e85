"""Filters narrow what a list may offer. Each answers to the option of a query that has its name."""

from collections.abc import Callable, Sequence

import numpy as np

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Mask
from graphrec.engine.ranking import Candidates
from graphrec.lists.query import Query
from graphrec.snapshot.snapshot import Snapshot


def within(snapshot: Snapshot, concepts: Sequence[str]) -> Mask:
    passes: Mask = np.logical_and.reduce([snapshot.stock.within(name) for name in concepts])
    return passes


def exclude(snapshot: Snapshot, item_ids: Sequence[str]) -> Mask:
    items = snapshot.stock.find(keys_of(item_ids))
    passes = np.ones(len(snapshot.stock.keys), np.bool_)
    passes[items[items >= 0]] = False
    return passes


FILTERS: tuple[Callable[[Snapshot, Sequence[str]], Mask], ...] = (within, exclude)


def candidates_for(snapshot: Snapshot, query: Query) -> Candidates:
    """What is in stock, and passes every filter that the query gives."""
    candidates = snapshot.stock.candidates
    for passing in FILTERS:
        if values := getattr(query, passing.__name__):
            candidates = candidates._replace(allowed=candidates.allowed & passing(snapshot, values))
    return candidates
