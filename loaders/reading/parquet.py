"""Parquet files, which are measured before they are unpacked."""

import json
from collections.abc import Iterator
from itertools import accumulate

import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.parquet as pq

from graphrec.loaders.reading.files import on_damage
from graphrec.loaders.reading.limits import check_growth


def read_parquet(source: str, data: bytes, packed: int) -> pd.DataFrame:
    with on_damage(f"{source} is not readable Parquet", "Write it again."):
        for size in accumulate(_sizes(data)):
            check_growth(source, packed, size)
        rows = pq.ParquetFile(pa.BufferReader(data)).read()
        frame: pd.DataFrame = rows.to_pandas(types_mapper=_exact_type)
        for position, kind in enumerate(frame.dtypes):
            if isinstance(kind, pd.ArrowDtype) and kind.kind not in "iu":
                frame.isetitem(position, _objects(frame.iloc[:, position]).to_numpy())
    return frame


def _exact_type(kind: pa.DataType) -> pd.ArrowDtype | None:
    """NumPy would round integers beside a null, and make pairs of maps and bytes of UUIDs."""
    is_own = pa.types.is_nested(kind) or isinstance(kind, pa.UuidType | pa.JsonType)
    return pd.ArrowDtype(kind) if is_own or pa.types.is_integer(kind) else None


def _objects(cells: pd.Series) -> pd.Series:
    """Lists, dicts and UUIDs, as Python has them."""
    array = pa.array(cells)
    values = array.to_pylist(maps_as_pydicts="strict")
    if isinstance(array.type, pa.JsonType):
        values = [json.loads(text or "null") for text in values]
    return pd.Series(values, cells.index, object)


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
