"""Arrays as the bytes of Packed nodes. The layouts are part of the stored format."""

import io
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any, cast, get_args, get_type_hints

import numpy as np
from numpy.typing import NDArray

from graphrec.core.sparse import Csr, Ints, indptr_from
from graphrec.engine.link_candidates import Links

ENTRY = np.dtype([("column", "<i4"), ("value", "<f4")])
LINK = np.dtype([*ENTRY.descr, ("kind", "i1")])


def pack_rows(rows: Csr) -> list[bytes]:
    return _pack(ENTRY, *rows)


def pack_links(links: Links) -> list[bytes]:
    return _pack(LINK, *links.rows, links.kinds)


def unpack_rows(places: Ints, packed: Sequence[bytes], height: int) -> Csr:
    """Csr of which those at `places` are filled and the others are empty."""
    return Csr(*_unpack(ENTRY, places, packed, height))


def unpack_links(places: Ints, packed: Sequence[bytes], height: int) -> Links:
    *rows, kinds = _unpack(LINK, places, packed, height)
    return Links(Csr(*rows), kinds)


def _pack(layout: np.dtype[Any], starts: Ints, *columns: NDArray[Any]) -> list[bytes]:
    packed = np.rec.fromarrays(columns, dtype=layout).tobytes()
    return [packed[a:b] for a, b in pairwise((starts * layout.itemsize).tolist())]


def _unpack(layout: np.dtype[Any], places: Ints, packed: Sequence[bytes], height: int) -> list[Any]:
    lengths = np.zeros(height, np.int64)
    lengths[places] = [len(row) // layout.itemsize for row in packed]
    entries = np.frombuffer(b"".join(packed[row] for row in np.argsort(places).tolist()), layout)
    return [indptr_from(lengths), *(entries[name].copy() for name in layout.names or ())]


def pack_arrays(arrays: Mapping[str, Any]) -> bytes:
    buffer = io.BytesIO()
    np.savez(buffer, allow_pickle=False, **arrays)
    return buffer.getvalue()


def unpack_arrays(packed: bytes) -> dict[str, NDArray[Any]]:
    with np.load(io.BytesIO(packed), allow_pickle=False) as arrays:
        return dict(arrays)


def pack_record(record: Any) -> bytes:
    """Named tuples of arrays and numbers, to any depth. A None is left out."""

    def flatten(record: Any, prefix: str) -> Iterator[tuple[str, Any]]:
        for name, value in record._asdict().items():
            if isinstance(value, tuple):
                yield from flatten(value, f"{prefix}{name}.")
            elif value is not None:
                yield prefix + name, value

    return pack_arrays(dict(flatten(record, "")))


def unpack_record[Record](kind: type[Record], packed: bytes) -> Record:
    arrays = unpack_arrays(packed)

    def restore(kind: Any, name: str) -> Any:
        if name in arrays:
            return arrays[name] if arrays[name].ndim else arrays[name].item()
        prefix = f"{name}." if name else ""
        if not any(key.startswith(prefix) for key in arrays):
            return None
        kind = (get_args(kind) or [kind])[0]
        return kind(
            *(restore(part, prefix + field) for field, part in get_type_hints(kind).items())
        )

    return cast(Record, restore(kind, ""))
