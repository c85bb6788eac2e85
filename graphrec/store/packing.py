"""Tables as the bytes of Packed nodes. The layouts are part of the stored format."""

import io
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphrec.core.sparse import indptr_from
from graphrec.model.tables import Scope, Table, Tables, TableSpec

type Arrays = dict[str, NDArray[Any]]

# The name of the node that holds one user's or item's rows, each table's in a property.
NODE_NAMES = {Scope.USER_ROWS: "user", Scope.ITEM_ROWS: "item"}


def _layout(spec: TableSpec) -> np.dtype[Any]:
    return np.dtype([(name, f"<{kind}") for name, kind in spec.columns.items()])


def pack_rows(tables: Tables) -> list[dict[str, bytes | None]]:
    """The tables have as many rows each. Gives each row's properties; None is an empty row."""
    packed = {}
    for spec, table in tables.items():
        layout = _layout(spec)
        entries = np.rec.fromarrays(list(table.columns.values()), dtype=layout).tobytes()
        bounds = pairwise((table.indptr * layout.itemsize).tolist())
        packed[spec.name] = [entries[first:stop] or None for first, stop in bounds]
    return [dict(zip(packed, row, strict=True)) for row in zip(*packed.values(), strict=True)]


def unpack_rows(spec: TableSpec, rows: Sequence[bytes]) -> Table:
    layout = _layout(spec)
    entries = np.frombuffer(b"".join(rows), layout)
    indptr = indptr_from([len(row) // layout.itemsize for row in rows])
    return spec.table(indptr, **{name: entries[name].copy() for name in spec.columns})


def as_arrays(tables: Tables) -> Arrays:
    """Each named `table.column`."""
    arrays = {
        f"{spec.name}:indptr": table.indptr for spec, table in tables.items() if spec.has_rows
    }
    for spec, table in tables.items():
        arrays |= {f"{spec.name}.{name}": table[name] for name in spec.columns}
    return arrays


def from_arrays(spec: TableSpec, arrays: Arrays) -> Table:
    columns = {name: arrays[f"{spec.name}.{name}"] for name in spec.columns}
    return spec.table(arrays.get(f"{spec.name}:indptr"), **columns)


def pack_arrays(arrays: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack_arrays(packed: bytes) -> Arrays:
    with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
        return dict(arrays)
