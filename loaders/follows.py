"""Checked stated trust into the graph."""

from collections import Counter
from functools import partial

import numpy as np
import pandas as pd

from graphrec.core.keys import keys_of
from graphrec.store.batches import ROWS, slices
from graphrec.store.database import Database, Reader, Transaction
from graphrec.store.facts import read_follows
from graphrec.store.follows import write_follows
from graphrec.store.nodes import create_missing, touch_users
from graphrec.store.tombstones import Tombstones
from graphrec.updates.writer import Writer


def load_follows(database: Database, trust: pd.DataFrame, updates: Writer) -> Counter[str]:
    batches = slices(len(trust), updates.batch_size(database, ROWS))
    counts = (database.change(partial(_load_batch, trust.iloc[b], updates)) for b in batches)
    return sum(counts, Counter[str]())


def count_follows(database: Database | None, rows: pd.DataFrame) -> Counter[str]:
    """What loading would report of stated trust."""
    trust = _still_wanted(database, rows) if database else rows
    sources, targets = keys_of(trust["user_id"]), keys_of(trust["trusted_id"])
    earlier = (
        set(zip(*read_follows(database, np.unique(sources)), strict=True)) if database else set()
    )
    changed = set(zip(sources, targets, trust["weight"], strict=True)) - earlier
    return Counter(stated_trust=len(changed), skipped_events=len(rows) - len(trust))


def _still_wanted(reader: Reader, rows: pd.DataFrame) -> pd.DataFrame:
    """These rows have no dates, so any that names a forgotten user is taken for an old one."""
    keys = keys_of([*rows["user_id"], *rows["trusted_id"]])
    forgotten = list(Tombstones.read(reader, np.unique(keys)).forgotten)
    return rows.iloc[np.flatnonzero(~np.isin(keys, forgotten).reshape(2, -1).any(axis=0))]


def _load_batch(
    rows: pd.DataFrame, updates: Writer, transaction: Transaction, revision: int
) -> Counter[str]:
    trust = _still_wanted(transaction, rows)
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
