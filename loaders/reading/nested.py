"""Tables whose cells hold objects and lists, as trackers write events, made flat."""

from collections.abc import Collection, Iterator, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from graphrec.loaders.reading import limits
from graphrec.loaders.reading.table import Table


def flattened(table: Table, lists: Collection[str] = ()) -> Table:
    """Each member of an object as a column, named by its path: `properties.product_id`.

    `lists` are paths such as `properties.products`. Each of their members gets a copy of its row,
    with the same line number, and a row with no members stays. Other lists stay whole.
    """
    frame = table.frame
    nested = [name for name, cells in frame.items() if cells.dtype == object]
    if not nested:
        return table
    rows, records = [], []
    for row, record in enumerate(frame[nested].to_dict("records")):
        for flat in _records(dict(_members(record)), lists):
            rows.append(row)
            records.append(flat)
    limits.check_growth(
        table.request.source, 8 * sum(map(len, records)), 8 * len(rows) * len(set().union(*records))
    )
    plain = frame.drop(columns=nested).iloc[rows]
    members = pd.DataFrame(records, plain.index, dtype=object)
    return replace(table, frame=pd.concat([plain, members], axis=1))


def _members(record: Mapping[Any, object], path: str = "") -> Iterator[tuple[str, object]]:
    for key, value in record.items():
        if isinstance(value, dict) and path.count(".") < limits.DEEPEST:
            yield from _members(value, f"{path}{key}.")
        elif value is not None and not (isinstance(value, float) and np.isnan(value)):
            yield f"{path}{key}", value


def _records(flat: dict[str, Any], lists: Collection[str]) -> list[dict[str, object]]:
    members: list[dict[str, object]] = []
    for path in lists:
        if isinstance(flat.get(path), list | tuple | np.ndarray):
            members += [dict(_members({path: member})) for member in flat.pop(path)]
    return [flat | member for member in members] or [flat]
