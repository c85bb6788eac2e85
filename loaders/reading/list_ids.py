"""The column in which events name the placement's list that led to them."""

import numpy as np
import pandas as pd

from graphrec.core.list_ids import PATTERN, as_list_id
from graphrec.loaders.reading.table import Column


def only_list_ids(texts: pd.Series[str]) -> pd.Series[str]:
    """`as_list_id` of each."""
    given = texts.astype("str").fillna("").str.strip().str.lower()
    return given.where(given.str.fullmatch(PATTERN), "")


def list_ids(column: Column, notes: list[str]) -> pd.Series[str]:
    """Empty for any other value, which is no fault of its row."""
    cells = column.cells.reset_index(drop=True)
    if isinstance(cells.dtype, pd.StringDtype):
        ids, is_given = only_list_ids(cells), cells.fillna("") != ""
    else:
        cells = cells.astype(object)
        ids = cells.map(as_list_id).astype("str")
        is_given = cells.notna() & cells.map(lambda cell: not isinstance(cell, str) or bool(cell))
    if others := np.count_nonzero(is_given & (ids == "")):
        notes.append(f"Rows kept with no list, as {column.name} is not graphrec's: {others:,}")
    return ids
