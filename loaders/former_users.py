"""Users that 0.3.0 made of a guests' stand-in such as `0`, or of a decimal such as `701.0`."""

from functools import partial

import numpy as np
import pandas as pd

from graphrec.core.keys import keys_of
from graphrec.core.sparse import run_starts
from graphrec.loaders.merging import PAIR, match
from graphrec.store.batches import ROWS, whole_runs
from graphrec.store.database import Database, Transaction
from graphrec.store.events import read_events, replace_pairs
from graphrec.store.lookup import known_keys
from graphrec.store.nodes import touch_users
from graphrec.store.removals import delete_bare_users
from graphrec.updates.writer import Writer


def drop_from_former_users(database: Database, events: pd.DataFrame, updates: Writer) -> None:
    """Take from them the keyed events that the load is about to store under their right owner."""
    moved = events[
        (events["former_user_id"] != "") & (events["former_user_id"] != events["user_id"])
    ]
    if not len(moved):
        return
    moved = moved.assign(user=keys_of(moved["former_user_id"]), kind=moved["former_kind"])
    moved = moved[moved["user"].isin(known_keys(database, "user", np.unique(moved["user"])))]
    moved = moved.sort_values("user")
    size = updates.batch_size(database, ROWS)
    for batch in whole_runs(run_starts(moved["user"].to_numpy()), size):
        database.change(partial(_drop, moved.iloc[batch], updates))


def _drop(moved: pd.DataFrame, updates: Writer, transaction: Transaction, revision: int) -> None:
    user_keys = np.unique(moved["user"])
    stored = kept = read_events(transaction, user_keys)
    # The time that is read now could be had then too, by naming its column.
    for times in ("former_at", "at"):
        found = match(moved.assign(at=moved[times])[[*PAIR, "at", "kind"]], kept)
        kept = kept.drop(kept.index[found[found >= 0]])
        moved = moved[found < 0]
    if len(kept) == len(stored):
        return
    replace_pairs(transaction, stored, kept)
    touch_users(transaction, user_keys, revision)
    if update := updates.begin(transaction, revision):
        update.refresh(user_keys)
    transaction.flush()
    delete_bare_users(transaction, revision, user_keys.tolist())
