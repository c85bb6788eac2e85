"""Checked interactions into the graph."""

from collections import Counter
from collections.abc import Collection
from functools import partial

import numpy as np
import pandas as pd

from graphrec.engine.arrays import run_starts
from graphrec.keys import keys_of
from graphrec.loaders.merging import merge_events
from graphrec.progress import Progress
from graphrec.store import events as stored
from graphrec.store.batches import whole_runs
from graphrec.store.database import Database, Transaction


def keyed(table: pd.DataFrame) -> pd.DataFrame:
    """The table with `user` and `item` keys beside its ids, and times in whole milliseconds."""
    keys = {}
    for role in ("user", "item"):
        codes, ids = pd.factorize(table[f"{role}_id"])
        keys[role] = keys_of(ids.tolist())[codes]
    return table.assign(**keys, at=table["at"].round())


def load_interactions(
    database: Database, table: pd.DataFrame, stored_items: Collection[str], progress: Progress
) -> Counter[str]:
    """Each transaction holds whole users, so a load that is cut short can simply be run again."""
    events = keyed(table).sort_values("user", ignore_index=True)
    counts = Counter(
        new_items=stored.create_items(database, events[~events["item"].isin(keys_of(stored_items))])
    )
    with progress.task("Loading interactions", len(events)) as advance:
        for batch in whole_runs(run_starts(events["user"].to_numpy())):
            counts += database.change(partial(_load_batch, events.iloc[batch]))
            advance(batch.stop - batch.start)
    return counts


def _load_batch(events: pd.DataFrame, transaction: Transaction, revision: int) -> Counter[str]:
    user_keys = np.unique(events["user"])
    new_users = stored.create_users(transaction, events, revision)
    earlier = stored.read_events(
        transaction, user_keys[: 0 if new_users == len(user_keys) else None]
    )
    merge = merge_events(earlier, events[list(stored.TYPES)])
    stored.replace_pairs(transaction, merge.stale, merge.fresh)
    if new_users < len(user_keys):
        stored.touch_users(transaction, np.unique(merge.fresh["user"]), revision)
    return Counter(
        new_users=new_users,
        new_events=merge.new,
        updated_events=merge.updated,
        known_events=len(events) - merge.new - merge.updated,
    )
