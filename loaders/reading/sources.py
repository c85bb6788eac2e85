"""Open any source as a table."""

import os
import re
from collections.abc import Callable, Sequence

import pandas as pd

from graphrec.errors import InputError
from graphrec.loaders.reading.delimited import read_delimited, read_with_layout
from graphrec.loaders.reading.feeds import read_feed
from graphrec.loaders.reading.files import as_utf8, unpack
from graphrec.loaders.reading.formats import find_format, find_layout
from graphrec.loaders.reading.options import Reading
from graphrec.loaders.reading.records import read_records
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.roles import Role
from graphrec.loaders.reading.table import Table

Source = str | os.PathLike[str] | pd.DataFrame


def open_table(
    source: Source,
    reading: Reading | None,
    required: Sequence[Role],
    optional: Sequence[Role] = (),
    reshape: Callable[[Table], Table] = lambda table: table,
) -> Table:
    """A table that has at least one row and, after `reshape`, the required columns."""
    if isinstance(source, pd.DataFrame):
        name = source.attrs.get("source", "The DataFrame")
    elif isinstance(source, str | os.PathLike):
        name = os.fspath(source)
    else:
        raise InputError(f"Cannot read a {type(source).__name__}. Give a path or a DataFrame.")
    request = Request(name, reading or Reading(), required, optional)
    if isinstance(source, pd.DataFrame):
        table = _numbered(request, source, "DataFrame", lists_in_text=True)
    else:
        table = _read_file(request)
    if table.frame.shape[1]:
        table = reshape(table)
        request.check_header(list(table.frame.columns))
    if table.frame.empty:
        table.report()  # which refuses it
    return table


def _read_file(request: Request) -> Table:
    source, encoding = request.source, request.reading.encoding
    name, data, packed = unpack(source)
    if not data or data.isspace():
        return Table(request, pd.DataFrame())
    # These two readers are imported when needed, as their libraries are slow to load.
    if name.endswith((".parquet", ".pq")):
        from graphrec.loaders.reading.parquet import read_parquet

        return _numbered(request, read_parquet(source, data, packed), "Parquet")
    if name.endswith((".xlsx", ".xlsm")):
        from graphrec.loaders.reading.workbooks import read_workbook

        return read_workbook(request, data, packed)
    if name.endswith((".xls", ".xlsb", ".ods")):
        raise InputError(f"{source} is a kind of workbook that is not read. Save it as .xlsx.")
    if name.endswith((".xml", ".rss", ".atom")) or re.match(rb"\s*<(\?xml|rss|feed)\s", data):
        return read_feed(request, as_utf8(source, data, encoding) if encoding else data)
    layout = find_layout(name, data)
    data = as_utf8(source, data, encoding, layout.encoding if layout else "utf-8")
    if name.endswith((".json", ".jsonl", ".ndjson")):
        return read_records(request, data.decode())
    return read_with_layout(request, data, layout) if layout else read_delimited(request, data)


def _numbered(
    request: Request, frame: pd.DataFrame, kind: str, lists_in_text: bool = False
) -> Table:
    """A named index, as after `set_index("item_id")`, counts as a column."""
    levels = [name for name in frame.index.names if name is not None and name not in frame.columns]
    if levels:
        frame = frame.reset_index(levels)
    format, names = find_format([str(name) for name in frame.columns], kind)
    frame = frame.set_axis(names, axis=1).set_axis(pd.RangeIndex(1, len(frame) + 1))
    return Table(request, frame.dropna(how="all"), format, "row", lists_in_text)
