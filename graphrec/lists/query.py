"""What a caller asks of a list, checked."""

from numbers import Integral
from typing import Any, Literal, NamedTuple

from graphrec.core.arguments import as_ids
from graphrec.errors import InputError

Explain = bool | Literal["shopper"]
FOR_SHOPPERS = "shopper"


class Request(NamedTuple):
    n: int
    within: str | None
    exclude: list[str]
    explain: Explain
    allow_repeats: bool
    offset: int


def make_request(
    n: Any, within: Any, exclude: Any, explain: Explain, allow_repeats: bool, offset: Any = 0
) -> Request:
    for name, value, least in (("n", n, 1), ("offset", offset, 0)):
        if not isinstance(value, int | Integral) or value < least:
            raise InputError(f"{name} must be a whole number from {least}, not {value!r}.")
    if isinstance(explain, str) and explain != FOR_SHOPPERS:
        raise InputError(f"explain is true, false or {FOR_SHOPPERS!r}, not {explain!r}.")
    if not isinstance(within, str | None):
        raise InputError(f"within is the name of one concept, not {within!r}.")
    return Request(int(n), within, as_ids(exclude), explain, bool(allow_repeats), int(offset))
