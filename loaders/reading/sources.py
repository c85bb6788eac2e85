"""Open any source as a table."""

import os
from collections.abc import Sequence

import pandas as pd
import pyarrow as pa

from graphrec.errors import InputError
from graphrec.loaders.reading.delimited import read_with_header, read_with_layout
from graphrec.loaders.reading.files import as_utf8, unpack
from graphrec.loaders.reading.layouts import find_layout
from graphrec.loaders.reading.options import Reading
from graphrec.loaders.reading.records import read_records
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.roles import Role
from graphrec.loaders.reading.table import Table

Source = str | os.PathLike[str] | pd.DataFrame


def open_table(
    source: Source, reading: Reading | None, required: Sequence[Role], optional: Sequence[Role] = ()
) -> Table:
    """A table that has the required columns and at least one row."""
    if isinstance(source, pd.DataFrame):
        name = source.attrs.get("source", "The DataFrame")
    elif isinstance(source, str | os.PathLike):
        name = os.fspath(source)
    else:
        raise InputError(f"Cannot read a {type(source).__name__}. Give a path or a DataFrame.")
    request = Request(name, reading or Reading(), required, optional)
    if isinstance(source, pd.DataFrame):
        table = Table(request, _numbered(source), "DataFrame", "row", lists_in_text=True)
    else:
        table = _read_file(request)
    if table.frame.shape[1]:
        request.check_header(list(table.frame.columns))
    if table.frame.empty:
        table.report()  # which refuses it
    return table


def _read_file(request: Request) -> Table:
    source, encoding = request.source, request.reading.encoding
    name, data = unpack(source)
    if not data or data.isspace():
        return Table(request, pd.DataFrame())
    if name.endswith((".parquet", ".pq")):
        return Table(request, _numbered(_read_parquet(source, data)), "Parquet", "row")
    if name.endswith((".xlsx", ".xls", ".ods")):
        raise InputError(f"{source} is a workbook. Save the sheet as 'CSV UTF-8' and give that.")
    if name.endswith((".json", ".jsonl", ".ndjson")):
        return read_records(request, as_utf8(source, data, encoding).decode())
    if layout := find_layout(name, data):
        return read_with_layout(request, as_utf8(source, data, encoding, layout.encoding), layout)
    return read_with_header(request, as_utf8(source, data, encoding))


def _read_parquet(source: str, data: bytes) -> pd.DataFrame:
    import pyarrow.parquet

    try:
        rows = pyarrow.parquet.ParquetFile(pa.BufferReader(data)).read()
        # Arrow's integers stay exact beside a null, where NumPy's would become floats.
        frame = rows.to_pandas(
            types_mapper=lambda kind: pd.ArrowDtype(kind) if pa.types.is_integer(kind) else None
        )
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{source} is not readable Parquet ({error}). Write it again.") from None
    return frame


def _numbered(frame: pd.DataFrame) -> pd.DataFrame:
    """A named index, as after `set_index("item_id")`, counts as a column."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    frame = frame.set_axis([str(name) for name in frame.columns], axis=1)
    frame = frame.set_axis(pd.RangeIndex(1, len(frame) + 1))
    return frame.dropna(how="all")
