"""Ids as a caller gives them, checked."""

import os
from collections.abc import Iterable
from numbers import Integral

from graphrec.errors import InputError

PathLike = str | os.PathLike[str]

LONGEST_ID = 1000


def check_lengths(ids: Iterable[str]) -> None:
    if len(longest := max(ids, key=len, default="")) > LONGEST_ID:
        raise InputError(f"The id {longest[:30]!r}... is longer than {LONGEST_ID:,} characters.")


def as_id(id: object) -> str:
    """Text is trimmed and whole numbers stand for their digits, as in a loaded table."""
    if isinstance(id, bool) or not isinstance(id, str | Integral):
        raise InputError(f"An id is a text or a whole number, not {id!r}.")
    return str(id).strip()


def as_ids(ids: object) -> list[str]:
    """Several ids, one, or none."""
    if isinstance(ids, Iterable) and not isinstance(ids, str):
        return list(map(as_id, ids))
    return [] if ids is None else [as_id(ids)]


def as_new_id(id: object) -> str:
    """An id that may be stored, as a file's would be."""
    text = as_id(id)
    check_lengths([text])
    if not text or text.encode(errors="replace").decode() != text:
        raise InputError(f"The id {id!r} is empty, or is not UTF-8 text.")
    return text
