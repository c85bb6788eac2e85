"""A large first load into an unused home, by way of Neo4j's offline importer.

It takes customers' events, with their users and items. All else is then loaded as usual.
"""

from collections import Counter
from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from numpy.typing import NDArray

from graphrec.connection import Connection
from graphrec.core.keys import keys_of
from graphrec.core.progress import Progress
from graphrec.errors import DatabaseError
from graphrec.loaders.interactions import keyed
from graphrec.loaders.merging import merge_events
from graphrec.loaders.reading import GUEST
from graphrec.store.batches import whole_runs
from graphrec.store.events import TYPES
from graphrec.store.import_files import UNWRITABLE, Nodes, write_import_files

# With fewer, the importer saves less time than it and a restart of Neo4j take.
FEWEST_EVENTS = 500_000
EVENTS_AT_ONCE = 500_000
_TEXTS = ["user_id", "item_id", *(name for name, kind in TYPES.items() if kind == "str")]


def import_if_faster(
    connection: Connection, table: pd.DataFrame | None, progress: Progress
) -> tuple[Counter[str], pd.DataFrame | None]:
    """Returns what was imported, and the rows that are still to be loaded."""
    counts = Counter[str]()
    home = connection.home
    if table is None or len(table) < FEWEST_EVENTS or home is None or connection.existing():
        return counts, table
    taken = _importable(table)
    if np.count_nonzero(taken) < FEWEST_EVENTS:
        return counts, table

    def write_inputs(folder: Path, named_as: Path) -> list[str]:
        users, user_of_row = _nodes(table["user_id"][taken])
        items, _ = _nodes(table["item_id"][taken])
        counts.update(new_users=len(users.keys), new_items=len(items.keys))
        parts = _parts(table, taken, user_of_row, counts, progress)
        return write_import_files(users, items, parts, folder, named_as)

    try:
        is_imported = home._import(write_inputs, progress)
    except DatabaseError as error:
        # As when one edge has more text than the importer's buffer takes.
        progress.note(f"{error} Loading without the importer.")
        is_imported = False
    finally:
        connection.revive()
    if not is_imported:
        return Counter(), table
    return counts, None if taken.all() else table[~taken]


def _importable(table: pd.DataFrame) -> NDArray[np.bool_]:
    """The rows of the customers all of whose text the importer can take."""
    is_left = (table["user_id"] == GUEST).to_numpy(copy=True)
    for name in _TEXTS:
        is_left |= table[name].str.contains(UNWRITABLE).to_numpy()
    return ~table["user_id"].isin(table["user_id"][is_left].unique()).to_numpy()


def _nodes(ids: pd.Series[str]) -> tuple[Nodes, NDArray[np.int32]]:
    """The distinct ones, and each row's place among them."""
    codes, found = ids.factorize()
    distinct = pd.Index(found, dtype="str")
    keys = keys_of(distinct.tolist())
    order = np.argsort(keys)
    return Nodes(keys[order], distinct[order]), np.argsort(order).astype(np.int32)[codes]


def _parts(
    table: pd.DataFrame,
    taken: NDArray[np.bool_],
    user_of_row: NDArray[np.int32],
    counts: Counter[str],
    progress: Progress,
) -> Iterator[pd.DataFrame]:
    """The events of a few whole users at a time, so that the table is never copied as a whole."""
    sizes = np.bincount(user_of_row)
    starts = np.concatenate([[0], np.cumsum(sizes)])
    in_part = taken.copy()
    with progress.task("Preparing the import", len(user_of_row)) as advance:
        for part in whole_runs(starts, EVENTS_AT_ONCE):
            first, stop = np.searchsorted(starts, [part.start, part.stop])
            in_part[taken] = (first <= user_of_row) & (user_of_row < stop)
            rows = keyed(table[in_part])
            merge = merge_events(rows[:0], rows)
            counts += merge.counts()
            yield merge.fresh
            advance(len(rows))
