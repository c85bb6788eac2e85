"""Tables of test sessions: what a visitor has seen, and the item that they took next."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphrec.errors import InputError
from graphrec.loaders.reading import roles
from graphrec.loaders.reading.cells import texts
from graphrec.loaders.reading.customers import whole_ids
from graphrec.loaders.reading.options import Reading
from graphrec.loaders.reading.sources import Source, open_table

HISTORY = roles.Role("history", "history", ("history",))
_REQUIRED = HISTORY, roles.ITEM


def has_sessions(source: Source, reading: Reading | None = None) -> bool:
    """Whether the table has a `history` column. Its faults are left to whatever reads it."""
    try:
        open_table(source, replace(reading or Reading(), skip_bad_rows=True), _REQUIRED)
    except InputError:
        return False
    return True


def read_sessions(source: Source, reading: Reading | None = None) -> pd.DataFrame:
    """Every row in order, as `user_id, history, item_id`.

    A visitor's id is the number of their row, from 1. A history is a list of ids, oldest first.
    """
    table = open_table(source, reading, _REQUIRED)
    history = table.require(HISTORY)
    cells = history.cells.map(
        lambda cell: " ".join(map(str, cell)) if pd.api.types.is_list_like(cell) else cell
    )
    frame = pd.DataFrame(
        {
            "user_id": np.arange(1, len(cells) + 1).astype(str),
            "history": texts(replace(history, cells=cells)).str.split().array,
            "item_id": whole_ids(table.require(roles.ITEM)).array,
        }
    )
    table.report()
    return table.kept(frame)
