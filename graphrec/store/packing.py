"""Arrays as the bytes of Packed nodes. The layouts are part of the stored format."""

import io
from collections.abc import Mapping, Sequence
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphrec.engine.arrays import Ints, Rows, starts_from

ENTRY = np.dtype([("column", "<i4"), ("value", "<f4")])


def pack_rows(rows: Rows) -> list[bytes]:
    entries = np.empty(len(rows.columns), ENTRY)
    entries["column"], entries["value"] = rows.columns, rows.values
    packed = entries.tobytes()
    return [packed[a:b] for a, b in pairwise((rows.starts * ENTRY.itemsize).tolist())]


def unpack_rows(places: Ints, packed: Sequence[bytes], height: int) -> Rows:
    """Rows of which those at `places` are filled and the others are empty."""
    lengths = np.zeros(height, np.int64)
    lengths[places] = [len(row) // ENTRY.itemsize for row in packed]
    entries = np.frombuffer(b"".join(packed[row] for row in np.argsort(places).tolist()), ENTRY)
    return Rows(starts_from(lengths), entries["column"].copy(), entries["value"].copy())


def pack_arrays(arrays: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack_arrays(packed: bytes) -> dict[str, NDArray[Any]]:
    with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
        return dict(arrays)
