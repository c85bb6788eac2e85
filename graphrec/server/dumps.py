"""Dump files: Neo4j's own archive, and then a seal that proves it whole."""

import hashlib
import os
import shutil
import struct
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

from graphrec.core.atomic import replacing
from graphrec.errors import InputError

_NAME = b"graphrec dump 1\n"
_DIGEST_BYTES = hashlib.sha256().digest_size
# A frame that Zstandard skips, so `neo4j-admin database load` still reads the file.
_SEAL_HEAD = struct.pack("<II", 0x184D2A50, len(_NAME) + _DIGEST_BYTES) + _NAME
_CHUNK_BYTES = 2**20


@contextmanager
def new_dump(path: Path, overwrite: bool) -> Iterator[BinaryIO]:
    """Yield a private file, which gets its name once it is whole."""

    def refuse_if_taken() -> None:
        if not overwrite and os.path.lexists(path):
            raise InputError(f"{path} already exists. Name another file, or give --overwrite.")

    refuse_if_taken()
    with replacing(path) as draft:
        draft.unlink()  # after a chmod, whoever had opened it could still read it
        draft.touch(0o600, exist_ok=False)
        with draft.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        refuse_if_taken()


def write_sealed(archive: Path, dump: BinaryIO) -> None:
    with archive.open("rb") as source:
        shutil.copyfileobj(source, dump)
        dump.write(_seal(source, source.tell()))


def open_dump(path: Path) -> BinaryIO:
    """Open a dump that is exactly as it was written."""
    try:
        with path.open("rb") as file:
            size = max(os.fstat(file.fileno()).st_size - len(_SEAL_HEAD) - _DIGEST_BYTES, 0)
            if _seal(file, size) == file.read():
                # Unbuffered, so that a child process that reads it begins at its start.
                whole = os.fdopen(os.dup(file.fileno()), "rb", buffering=0)
                whole.seek(0)
                return whole
    except OSError as error:
        raise InputError(f"Cannot read {path}: {error.strerror or error}.") from error
    raise InputError(
        f"{path} is damaged, or was not written by `graphrec db dump`. Nothing was changed."
    )


def _seal(file: BinaryIO, size: int) -> bytes:
    """That of the first `size` bytes."""
    file.seek(0)
    digest = hashlib.sha256()
    for start in range(0, size, _CHUNK_BYTES):
        digest.update(file.read(min(_CHUNK_BYTES, size - start)))
    return _SEAL_HEAD + digest.digest()
