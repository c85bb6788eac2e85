"""A local file's bytes, unpacked, and their text."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import SpooledTemporaryFile

from graphrec.errors import InputError
from graphrec.loaders.reading import limits

_DECOMPRESSORS = {".gz": gzip, ".bz2": bz2, ".xz": lzma}
_CHUNK = 2**20
_UTF8_READ_AS_LATIN1 = re.compile("\xc3[\x80-\xbf]")


def unpack(source: str) -> tuple[str, bytes, int]:
    """The lower-cased name and the bytes of what a file holds, and the file's own size."""
    data = _read(source)
    size, packed = len(data), io.BytesIO(data)
    path = Path(source.lower())
    name = path.name
    with on_damage(f"{source} cannot be unpacked as {path.suffix}", "Copy or compress it again."):
        if path.suffix == ".zip":
            name, data = _only_member(source, packed)
        elif path.suffix in _DECOMPRESSORS:
            with _DECOMPRESSORS[path.suffix].open(packed) as stream:
                name, data = path.stem, _within_limits(source, stream.read, packed.tell)
    return name, data.removeprefix(codecs.BOM_UTF8), size


@contextmanager
def on_damage(problem: str, advice: str) -> Iterator[None]:
    """Libraries pass on whatever error a damaged file makes them meet."""
    try:
        yield
    except InputError, MemoryError:
        raise
    except Exception as error:
        raise InputError(f"{problem} ({error}). {advice}") from None


def _within_limits(source: str, read: Callable[[int], bytes], consumed: Callable[[], int]) -> bytes:
    """All of a stream. A large one waits on disk until it is known to be within the limits."""
    with SpooledTemporaryFile(limits.ALWAYS_UNPACKED) as unpacked:
        while chunk := read(_CHUNK):
            limits.check_growth(source, consumed(), unpacked.tell() + len(chunk))
            unpacked.write(chunk)
        unpacked.seek(0)
        return unpacked.read()


def as_utf8(source: str, data: bytes, given: str | None, usual: str = "utf-8") -> bytes:
    """Text checked against its encoding, with \\n ending each line. Bytes take the least memory."""
    encoding = given or usual
    text = ""
    try:
        if encoding != "utf-8" or not data.isascii():  # which spares a large file two copies
            text = data.decode(encoding)
            data = text.removeprefix("\ufeff").encode()
    except UnicodeError as error:
        raise _not_text(source, data, getattr(error, "start", 0), encoding) from None
    if not given and usual == "latin-1" and _UTF8_READ_AS_LATIN1.search(text):
        raise InputError(
            f"{source} holds UTF-8, but files of this name are read as Latin-1. "
            "Give --encoding utf-8."
        )
    if b"\0" in data:  # valid UTF-8, but the mark of UTF-16 and of binary files
        raise _not_text(source, data, data.index(0), encoding)
    return data.replace(b"\r\n", b"\n").replace(b"\r", b"\n")


def _not_text(source: str, data: bytes, position: int, encoding: str) -> InputError:
    line = len(data[: position + 1].splitlines())
    return InputError(
        f"{source}, line {line}: byte {data[position]:#04x} is not {encoding.upper()} text. "
        "Save the file as UTF-8, or name its encoding, such as --encoding cp1252 or utf-16."
    )


def _read(source: str) -> bytes:
    if re.match(r"\w{2,}:/", source):
        raise InputError(f"{source} is a URL, and only local files are read. Download it first.")
    try:
        return Path(source).expanduser().read_bytes()
    except FileNotFoundError:
        raise InputError(f"{source} does not exist. Check the path.") from None
    except IsADirectoryError:
        raise InputError(f"{source} is a folder. Name a file in it.") from None
    except (OSError, RuntimeError, ValueError) as error:
        raise InputError(
            f"{source} cannot be read ({error}). Check the path and its permissions."
        ) from None


def _only_member(source: str, packed: io.BytesIO) -> tuple[str, bytes]:
    with zipfile.ZipFile(packed) as archive:
        names = [
            name
            for name in archive.namelist()
            if not name.endswith("/") and not name.startswith("__MACOSX/")
        ]
        if len(names) != 1:
            raise InputError(f"{source} holds {len(names)} files. Unpack it and name one of them.")
        member = archive.getinfo(names[0])
        limits.check_growth(source, member.compress_size, member.file_size)
        with archive.open(member) as stream:
            return Path(names[0].lower()).name, _within_limits(source, stream.read, packed.tell)
