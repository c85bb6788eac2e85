"""What a caller asks of a list, checked."""

from collections.abc import Iterable
from numbers import Integral
from typing import Any, NamedTuple

from graphrec.errors import InputError


class Request(NamedTuple):
    n: int
    within: str | None
    exclude: list[str]
    explain: bool
    allow_repeats: bool


def make_request(n: Any, within: Any, exclude: Any, explain: bool, allow_repeats: bool) -> Request:
    if not isinstance(n, Integral) or n < 1:
        raise InputError(f"n must be a whole number from 1, not {n!r}.")
    if not isinstance(within, str | None):
        raise InputError(f"within is the name of one concept, not {within!r}.")
    return Request(int(n), within, as_ids(exclude), explain, allow_repeats)


def as_id(id: object) -> str:
    """Whole numbers stand for their digits, as they do in a loaded table."""
    if isinstance(id, bool) or not isinstance(id, str | Integral):
        raise InputError(f"An id is a text or a whole number, not {id!r}.")
    return str(id)


def as_ids(ids: object) -> list[str]:
    """Several ids, one, or none."""
    if isinstance(ids, Iterable) and not isinstance(ids, str):
        return list(map(as_id, ids))
    return [] if ids is None else [as_id(ids)]
