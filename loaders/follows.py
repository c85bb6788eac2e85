"""Checked stated trust into the graph."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

from graphrec.keys import keys_of
from graphrec.live.updates import Updates
from graphrec.store.batches import ROWS, slices
from graphrec.store.database import Database, Transaction
from graphrec.store.follows import write_follows
from graphrec.store.nodes import create_missing, touch_users
from graphrec.store.tombstones import Tombstones


def load_follows(database: Database, trust: pd.DataFrame, updates: Updates) -> Counter[str]:
    batches = slices(len(trust), updates.batch_size(database, ROWS))
    counts = (database.change(partial(_load_batch, trust.iloc[b], updates)) for b in batches)
    return sum(counts, Counter[str]())


def _load_batch(
    rows: pd.DataFrame, updates: Updates, transaction: Transaction, revision: int
) -> Counter[str]:
    """These rows have no dates, so any that names a forgotten user is taken for an old one."""
    keys = keys_of([*rows["user_id"], *rows["trusted_id"]])
    forgotten = list(Tombstones.read(transaction, np.unique(keys)).forgotten)
    trust = rows.iloc[np.flatnonzero(~np.isin(keys, forgotten).reshape(2, -1).any(axis=0))]
    ids = list(dict.fromkeys([*trust["user_id"], *trust["trusted_id"]]))
    new_users = create_missing("user", ids, transaction, revision)
    changed = write_follows(transaction, trust)
    touch_users(transaction, np.unique(changed), revision)
    if len(changed) and (update := updates.begin(transaction, revision)):
        # Someone who is only followed needs rows too, for edges to lead to them.
        update.refresh(keys_of(ids) if new_users else changed)
    return Counter(
        new_users=new_users, stated_trust=len(changed), skipped_events=len(rows) - len(trust)
    )
