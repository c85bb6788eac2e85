"""Guests' rows into the graph, as anonymous baskets."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

from graphrec.core.event_kinds import is_order_line
from graphrec.core.keys import keys_of
from graphrec.core.progress import Progress
from graphrec.core.sparse import run_starts
from graphrec.core.times import DAY
from graphrec.loaders.merging import PAIR, merge_events
from graphrec.store import baskets as stored
from graphrec.store.batches import whole_runs
from graphrec.store.database import Database, Transaction
from graphrec.store.events import replace_pairs
from graphrec.store.nodes import create_missing


def in_baskets(lines: pd.DataFrame) -> pd.DataFrame:
    """Guests' keyed rows, with a basket's id and key as their user's.

    A basket is an order, or else a moment. A mere day is none, so its rows stand alone.
    """
    moments = lines["at"].astype("Int64").astype("str").fillna("")
    repeats = lines.groupby([moments, "item", "kind"]).cumcount().astype("str")
    ids = "line " + moments + " " + repeats + " " + lines["kind"] + " " + lines["item_id"]
    ids = ids.mask(lines["at"] % DAY > 0, "time " + moments)
    ids = ids.mask(lines["order_id"] != "", stored.ORDER + lines["order_id"])
    return lines.assign(user_id=ids, user=keys_of(ids)).sort_values("user", ignore_index=True)


def load_baskets(database: Database, lines: pd.DataFrame, progress: Progress) -> Counter[str]:
    """`lines` are as `in_baskets` gives them."""
    counts = Counter[str]()
    with progress.task("Loading guests' orders", len(lines)) as advance:
        for batch in whole_runs(run_starts(lines["user"].to_numpy())):
            counts += database.change(partial(_load_batch, lines.iloc[batch]))
            advance(batch.stop - batch.start)
    return counts


def count_baskets(database: Database | None, lines: pd.DataFrame) -> Counter[str]:
    """What loading would report of them."""
    counts = Counter[str]()
    for batch in whole_runs(run_starts(lines["user"].to_numpy())):
        rows = lines.iloc[batch]
        keys = np.unique(rows["user"])
        earlier = stored.read_lines(database, keys) if database else rows[:0]
        counts += merge_events(earlier, rows).counts()
        counts["new_baskets"] += len(keys) - earlier["user"].nunique()
    return counts


def release_claimed(transaction: Transaction, events: pd.DataFrame) -> None:
    """A guest's order that a customer turns out to have is no anonymous basket any more.

    `events` are all the stored ones of their pairs. They take over the lists that its lines named.
    """
    lines = events[events["order_id"] != ""]
    lines = lines[
        lines["kind"].isin([kind for kind in lines["kind"].unique() if is_order_line(kind)])
    ]
    if not len(lines):
        return
    lines = lines.assign(user=keys_of(stored.ORDER + lines["order_id"]))
    if (held := stored.drop_lines(transaction, lines)) is None:
        return
    named = held[held["list_id"] != ""].sort_values("list_id").drop_duplicates(PAIR)
    heirs = lines.loc[lines["list_id"] == "", PAIR].join(named.set_index(PAIR), PAIR, "inner")
    if len(heirs):
        events = events.assign(list_id=heirs["list_id"].combine_first(events["list_id"]))
        replace_pairs(transaction, events, events)


def _load_batch(lines: pd.DataFrame, transaction: Transaction, revision: int) -> Counter[str]:
    new_items = create_missing("item", lines["item_id"].unique().tolist(), transaction, revision)
    new_baskets = stored.create_baskets(transaction, lines["user_id"].unique().tolist(), revision)
    merge = merge_events(stored.read_lines(transaction, np.unique(lines["user"])), lines)
    stored.replace_lines(transaction, merge.stale, merge.fresh)
    return merge.counts() + Counter(new_baskets=new_baskets, new_items=new_items)
