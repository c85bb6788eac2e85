"""A text table with no quotes or faults below its header, which Arrow splits far faster."""

import io
from itertools import islice

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from pyarrow import csv

from graphrec.loaders.reading import limits


def split_plain(
    data: bytes, separator: str, quote: str, skip: int, header: list[str]
) -> pd.DataFrame | None:
    """The cells that `rows.table_of_rows` would find, by line number. None for any other table."""
    start = sum(map(len, islice(io.BytesIO(data), skip + 1)))
    if separator not in tuple("\t;,|") or (quote and data.find(quote.encode(), start) >= 0):
        return None
    if data.startswith("\ufeff".encode(), start):  # Arrow would drop it
        return None
    names = [str(position) for position in range(len(header))]
    try:
        batches = csv.open_csv(
            pa.BufferReader(pa.py_buffer(data)[start:]),
            # It refuses a line that is longer than two blocks, and so any cell above the limit.
            csv.ReadOptions(column_names=names, block_size=limits.LONGEST_CELL // 2),
            csv.ParseOptions(delimiter=separator, quote_char=False, ignore_empty_lines=False),
            csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
        columns = [[pc.utf8_ltrim(cells, " ") for cells in batch.columns] for batch in batches]
    except pa.ArrowInvalid:
        return None
    table = pa.concat_tables(pa.table(own, names) for own in columns)
    frame: pd.DataFrame = table.to_pandas().set_axis(pd.RangeIndex(len(table)) + skip + 2)
    is_row = np.concatenate([_is_row(own, "".join(header)) for own in columns])
    return frame if is_row.all() else frame[is_row]


def _is_row(columns: list[pa.Array], header: str) -> pa.Array:
    """Whether it is neither empty nor the header again."""
    trimmed = map(pc.utf8_trim_whitespace, columns)
    joined = pc.binary_join_element_wise(*trimmed, pa.scalar("", pa.large_string()))
    return pc.and_(pc.not_equal(joined, ""), pc.not_equal(pc.utf8_ltrim(joined, "\ufeff"), header))
