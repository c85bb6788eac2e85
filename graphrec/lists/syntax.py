"""The texts of a list's options, read into data. None of them ever reaches Cypher."""

import re
from math import isfinite
from typing import NamedTuple

from graphrec.core.arguments import as_id
from graphrec.errors import InputError

OPERATORS = ("=", "!=", "<", "<=", ">", ">=")
GREATEST_FACTOR = 1000
_CONDITION = re.compile(r"([^<>=!]+)((?>!=|<=|>=|==?|<|>))(?![<>=])(.*)", re.DOTALL)
_SECONDS = {"s": 1, "m": 60, "h": 3600, "d": 86_400, "w": 604_800}


class Condition(NamedTuple):
    """It holds if the field fits any of `values` or, for `!=`, none."""

    field: str
    operator: str
    values: tuple[str, ...]

    def __str__(self) -> str:
        return f"{self.field}{self.operator}{'|'.join(self.values)}"


class Cap(NamedTuple):
    field: str
    most: int


class Boost(NamedTuple):
    condition: Condition
    factor: float


class Pin(NamedTuple):
    item_id: str
    rank: int


class ConditionError(InputError):
    """Whoever knows the catalogue adds the names of its fields."""


def condition(text: str) -> Condition:
    found = _CONDITION.fullmatch(text.strip())
    values = tuple(value.strip() for value in found[3].split("|")) if found else ()
    if not found or not all(values) or (len(values) > 1 and found[2][0] in "<>"):
        raise ConditionError(
            f"Cannot read the condition {text[:100]!r}. Write a field, one of "
            f"{' '.join(OPERATORS)} and a value, as in price<50 or brand=Acme|Zed."
        )
    return Condition(found[1].strip(), found[2].replace("==", "="), values)


def cap(text: str) -> Cap:
    field, _, most = text.rpartition("=")
    if not field.strip() or not _is_count(most):
        raise ConditionError(
            f"Cannot read the cap {text[:100]!r}. Write FIELD=N, with N from 1, as in brand=2."
        )
    return Cap(field.strip(), int(most))


def boost(text: str) -> Boost:
    before, _, after = text.rpartition(":")
    factor = number(after)
    if factor is None or not 0 < factor <= GREATEST_FACTOR:
        raise ConditionError(
            f"Cannot read the boost {text[:100]!r}. Write CONDITION:FACTOR, as in brand=Acme:1.5, "
            f"with a factor above 0 and up to {GREATEST_FACTOR}."
        )
    return Boost(condition(before), factor)


def pin(text: str) -> Pin:
    item_id, _, rank = text.rpartition(":")
    if not item_id.strip() or not _is_count(rank):
        raise InputError(f"Cannot read the pin {text[:100]!r}. Write ITEM:RANK, counting from 1.")
    return Pin(as_id(item_id), int(rank))


def seconds(text: str) -> int:
    if not (found := re.fullmatch(r"([1-9][0-9]{0,5}) ?([smhdw])", text.strip().lower())):
        raise InputError(
            f"Cannot read the period {text[:100]!r}. Write a number and a unit, such as 30m, 6h "
            "or 1d."
        )
    return int(found[1]) * _SECONDS[found[2]]


def number(text: str) -> float | None:
    try:
        value = float(text)
    except ValueError:
        return None
    return value if isfinite(value) else None


def _is_count(text: str) -> bool:
    return bool(re.fullmatch(r"[1-9][0-9]{0,8}", text.strip()))
