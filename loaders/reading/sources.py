"""Open any source as a table."""

import os
from collections.abc import Sequence
from dataclasses import replace

import pandas as pd
import pyarrow as pa

from graphrec.errors import InputError
from graphrec.loaders.reading.delimited import read_with_header, read_with_layout
from graphrec.loaders.reading.files import as_utf8, unpack
from graphrec.loaders.reading.layouts import find_layout
from graphrec.loaders.reading.records import read_records
from graphrec.loaders.reading.roles import Role
from graphrec.loaders.reading.table import Table

Source = str | os.PathLike[str] | pd.DataFrame


def open_table(source: Source, required: Sequence[Role]) -> Table:
    """A table that has the required columns and at least one row."""
    if isinstance(source, pd.DataFrame):
        table = replace(
            _numbered(source.attrs.get("source", "The DataFrame"), source), lists_in_text=True
        )
    elif isinstance(source, str | os.PathLike):
        table = _read_file(os.fspath(source), required)
    else:
        raise InputError(f"Cannot read a {type(source).__name__}. Give a path or a DataFrame.")
    if table.frame.shape[1]:
        for role in required:
            table.require(role)
    if table.frame.empty:
        raise InputError(f"{table.source} has no data rows. Check that it was saved in full.")
    return table


def _read_file(source: str, required: Sequence[Role]) -> Table:
    name, data = unpack(source)
    if not data or data.isspace():
        return Table(source, pd.DataFrame())
    if name.endswith((".parquet", ".pq")):
        return _read_parquet(source, data)
    if name.endswith((".xlsx", ".xls", ".ods")):
        raise InputError(f"{source} is a workbook. Save the sheet as 'CSV UTF-8' and give that.")
    if name.endswith((".json", ".jsonl", ".ndjson")):
        return read_records(source, as_utf8(source, data).decode())
    if layout := find_layout(name, data):
        return read_with_layout(source, as_utf8(source, data, layout.encoding), layout)
    return read_with_header(source, as_utf8(source, data), required)


def _read_parquet(source: str, data: bytes) -> Table:
    import pyarrow.parquet

    try:
        rows = pyarrow.parquet.ParquetFile(pa.BufferReader(data)).read()
        # Arrow's integers stay exact beside a null, where NumPy's would become floats.
        frame = rows.to_pandas(
            types_mapper=lambda kind: pd.ArrowDtype(kind) if pa.types.is_integer(kind) else None
        )
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{source} is not readable Parquet ({error}). Write it again.") from None
    return _numbered(source, frame)


def _numbered(source: str, frame: pd.DataFrame) -> Table:
    """A named index, as after `set_index("item_id")`, counts as a column."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    frame = frame.set_axis([str(name) for name in frame.columns], axis=1)
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    return Table(source, frame.dropna(how="all"), "row")
