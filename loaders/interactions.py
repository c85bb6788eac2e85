"""Checked interactions into the graph."""

from collections import Counter
from collections.abc import Collection
from functools import partial

import numpy as np
import pandas as pd

from graphrec.core.keys import keys_of
from graphrec.core.progress import Progress
from graphrec.core.sparse import run_starts
from graphrec.core.times import latest_time, now
from graphrec.loaders.baskets import count_baskets, in_baskets, load_baskets, release_claimed
from graphrec.loaders.former_users import drop_from_former_users
from graphrec.loaders.merging import merge_events
from graphrec.loaders.reading import GUEST
from graphrec.store import events as stored
from graphrec.store.batches import ROWS, whole_runs
from graphrec.store.database import Database, Reader, Transaction
from graphrec.store.nodes import create_missing, touch_users
from graphrec.store.tombstones import Tombstones
from graphrec.updates.writer import Writer


def keyed(table: pd.DataFrame) -> pd.DataFrame:
    """The table with `user` and `item` keys beside its ids, and times in whole milliseconds."""
    keys = {}
    for role in ("user", "item"):
        codes, ids = pd.factorize(table[f"{role}_id"])
        keys[role] = keys_of(ids.tolist())[codes]
    return table.assign(**keys, at=table["at"].round())


def split_guests(table: pd.DataFrame) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Customers' events in the order of their keys, and guests' lines in that of their baskets'."""
    rows = keyed(table)
    is_guest = rows["user_id"] == GUEST
    lines = in_baskets(rows[is_guest]) if is_guest.any() else rows[:0]
    return rows[~is_guest].sort_values("user", kind="stable", ignore_index=True), lines


def dated_if_forgotten(reader: Reader, event: pd.DataFrame) -> pd.DataFrame:
    """One event, dated now if it has no time and would be taken for a forgotten user's old one."""
    if event["at"].isna().all():
        forgotten = Tombstones.read(reader, keys_of(event["user_id"])).forgotten
        for until in forgotten.values():
            return event.assign(at=float(max(now(), min(until + 1, latest_time()))))
    return event


def load_interactions(
    database: Database,
    table: pd.DataFrame,
    stored_items: Collection[str],
    updates: Writer,
    progress: Progress,
) -> Counter[str]:
    """Each transaction holds whole users, so a load that is cut short can simply be run again."""
    rows, lines = split_guests(table)
    events = _still_wanted(database, rows)
    if "former_user_id" in table:
        drop_from_former_users(database, keyed(table), updates)
    counts = Counter(
        new_items=stored.create_items(
            database, events[~events["item"].isin(keys_of(stored_items))]
        ),
        skipped_events=len(rows) - len(events),
    )
    size = updates.batch_size(database, ROWS)
    with progress.task("Loading interactions", len(events)) as advance:
        for batch in whole_runs(run_starts(events["user"].to_numpy()), size):
            counts += database.change(partial(_load_batch, events.iloc[batch], updates))
            advance(batch.stop - batch.start)
    return counts + load_baskets(database, lines, progress) if len(lines) else counts


def count_interactions(database: Database | None, table: pd.DataFrame) -> Counter[str]:
    """What loading would report of the events."""
    given, lines = split_guests(table)
    events = _still_wanted(database, given) if database else given
    counts = Counter(skipped_events=len(given) - len(events))
    for batch in whole_runs(run_starts(events["user"].to_numpy())):
        rows = events.iloc[batch]
        earlier = stored.read_events(database, np.unique(rows["user"])) if database else rows[:0]
        counts += merge_events(earlier, rows).counts()
    return counts + count_baskets(database, lines)


def _still_wanted(reader: Reader, events: pd.DataFrame) -> pd.DataFrame:
    """Without the events that were taken back, or that are a forgotten user's old ones."""
    gone = _buried(reader, events)
    if "former_user_id" in events:
        former = events.assign(user=keys_of(events["former_user_id"]), kind=events["former_kind"])
        changed = (former[["user", "kind"]] != events[["user", "kind"]]).any(axis=1)
        gone += _buried(reader, former[changed]) if changed.any() else []
    return events.drop(gone)


def _buried(reader: Reader, events: pd.DataFrame) -> list[int]:
    tombstones = Tombstones.read(reader, np.unique(events["user"]))
    doubtful = events.loc[
        events["user"].isin(tombstones.users), ["user", "item", "at", "kind", "event_id"]
    ]
    return [row[0] for row in doubtful.itertuples() if tombstones.cover(*row[1:])]


def _load_batch(
    rows: pd.DataFrame, updates: Writer, transaction: Transaction, revision: int
) -> Counter[str]:
    events = _still_wanted(transaction, rows)
    user_keys, ids = np.unique(events["user"]), events["user_id"].unique().tolist()
    new_users = create_missing("user", ids, transaction, revision)
    earlier = stored.read_events(
        transaction, user_keys[: 0 if new_users == len(user_keys) else None]
    )
    merge = merge_events(earlier, events)
    if stored.replace_pairs(transaction, merge.stale, merge.fresh):
        # A removal since the load began has taken an item with it.
        create_missing("item", events["item_id"].unique().tolist(), transaction, revision)
        stored.replace_pairs(transaction, merge.fresh, merge.fresh)
    release_claimed(transaction, merge.fresh)
    changed = np.unique(merge.fresh["user"])
    if new_users < len(user_keys):
        touch_users(transaction, changed, revision)
    if len(changed) and (update := updates.begin(transaction, revision)):
        update.refresh(changed)
    return merge.counts() + Counter(new_users=new_users, skipped_events=len(rows) - len(events))
