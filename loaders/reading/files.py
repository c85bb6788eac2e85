"""A local file's bytes, unpacked, and their text."""

import bz2
import codecs
import gzip
import io
import lzma
import re
import zipfile
import zlib
from collections.abc import Callable
from pathlib import Path

from graphrec.errors import InputError

_DECOMPRESSORS: dict[str, Callable[[bytes], bytes]] = {
    ".gz": gzip.decompress,
    ".bz2": bz2.decompress,
    ".xz": lzma.decompress,
}
_DAMAGE = (
    EOFError,
    OSError,
    RuntimeError,
    ValueError,
    lzma.LZMAError,
    zipfile.BadZipFile,
    zlib.error,
)
_UTF8_READ_AS_LATIN1 = re.compile("\xc3[\x80-\xbf]")


def unpack(source: str) -> tuple[str, bytes]:
    """The lower-cased name and the bytes of what a file holds, with no byte-order mark."""
    data = _read(source)
    path = Path(source.lower())
    name = path.name
    try:
        if path.suffix == ".zip":
            name, data = _only_member(source, data)
        elif path.suffix in _DECOMPRESSORS:
            name, data = path.stem, _DECOMPRESSORS[path.suffix](data)
    except _DAMAGE as error:
        raise InputError(
            f"{source} cannot be unpacked as {path.suffix} ({error}). Copy or compress it again."
        ) from None
    return name, data.removeprefix(codecs.BOM_UTF8)


def as_utf8(source: str, data: bytes, given: str | None, usual: str = "utf-8") -> bytes:
    """Text checked against its encoding. It stays bytes, which large files need for speed."""
    encoding = given or usual
    if given or not data.isascii():
        try:
            text = data.decode(encoding)
            if encoding != "utf-8":
                data = text.encode().removeprefix(codecs.BOM_UTF8)
        except UnicodeError as error:
            raise _not_text(source, data, getattr(error, "start", 0), encoding) from None
        if not given and usual == "latin-1" and _UTF8_READ_AS_LATIN1.search(text):
            raise InputError(
                f"{source} holds UTF-8, but files of this name are read as Latin-1. "
                "Give --encoding utf-8."
            )
    if b"\0" in data:  # valid UTF-8, but the mark of UTF-16 and of binary files
        raise _not_text(source, data, data.index(0), encoding)
    return data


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


def _only_member(source: str, data: bytes) -> tuple[str, bytes]:
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        names = [
            name
            for name in archive.namelist()
            if not name.endswith("/") and not name.startswith("__MACOSX/")
        ]
        if len(names) != 1:
            raise InputError(f"{source} holds {len(names)} files. Unpack it and name one of them.")
        return Path(names[0].lower()).name, archive.read(names[0])
