"""Parquet files, which are measured before they are unpacked."""

from collections.abc import Iterator

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphrec.errors import InputError
from graphrec.loaders.reading.limits import check_growth


def read_parquet(source: str, data: bytes, packed: int) -> pd.DataFrame:
    try:
        size = 0
        for part in _sizes(data):
            check_growth(source, packed, size := size + part)
        rows = pq.ParquetFile(pa.BufferReader(data)).read()
        # Arrow's integers stay exact beside a null, where NumPy's would become floats.
        frame: pd.DataFrame = rows.to_pandas(
            types_mapper=lambda kind: pd.ArrowDtype(kind) if pa.types.is_integer(kind) else None
        )
    except (pa.ArrowException, OSError, ValueError) as error:
        raise InputError(f"{source} is not readable Parquet ({error}). Write it again.") from None
    return frame


def _sizes(data: bytes) -> Iterator[int]:
    """Parts of the size in memory: first what the footer states, then what it cannot."""
    footer = pq.read_metadata(pa.BufferReader(data))
    coded = []
    for group in range(footer.num_row_groups):
        for position in range(footer.num_columns):
            chunk = footer.row_group(group).column(position)
            width = max(8, footer.schema.column(position).length)
            yield max(chunk.total_uncompressed_size, width * chunk.num_values)
            if chunk.physical_type == "BYTE_ARRAY" and chunk.has_dictionary_page:
                coded.append((group, chunk.path_in_schema))
    # A dictionary stores a text once, however many rows repeat it.
    paths = list({path for _, path in coded})
    file = pq.ParquetFile(pa.BufferReader(data), metadata=footer, read_dictionary=paths)
    for group, path in coded:
        for column in file.read_row_group(group, [path]).columns:
            yield sum(map(_spelled_out, column.chunks))


def _spelled_out(array: pa.Array) -> int:
    if pa.types.is_dictionary(array.type):
        return pc.sum(pc.binary_length(array.dictionary).take(array.indices)).as_py() or 0
    if pa.types.is_struct(array.type):
        return sum(map(_spelled_out, array.flatten()))
    return _spelled_out(array.values) if pa.types.is_nested(array.type) else 0
