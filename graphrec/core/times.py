"""The present, which no event may lie beyond. Times are epoch milliseconds."""

import re
import time
from datetime import UTC, datetime, timedelta
from numbers import Real

from graphrec.errors import InputError

DAY = 86_400_000
IN_THE_FUTURE = "lies in the future. Correct the time, or the clock that gave it."

_EPOCH = datetime(1970, 1, 1, tzinfo=UTC)
_ISO = re.compile(r"\d{4}-\d\d-\d\d([T ]\d\d:\d\d:\d\d(\.\d{1,6})?(Z|[+-]\d\d:\d\d)?)?", re.ASCII)


def now() -> int:
    return round(time.time() * 1000)


def latest_time() -> int:
    """A day ahead, for fast clocks, and for local times that name no zone and are read as UTC."""
    return now() + DAY


def check_not_future(at: float | None) -> None:
    if at is not None and at > latest_time():
        moment = datetime.fromtimestamp(at / 1000, UTC)
        raise InputError(f"The time {moment:%Y-%m-%d %H:%M} {IN_THE_FUTURE}")


def plain_time(value: object) -> int | None:
    """A datetime, ISO 8601, or this century's epoch seconds or milliseconds. None for any other."""
    if isinstance(value, str) and _ISO.fullmatch(value):
        try:
            value = datetime.fromisoformat(value)
        except ValueError:
            return None
    if isinstance(value, datetime) and value == value:  # pandas' NaT is a datetime too
        since = value.replace(tzinfo=value.tzinfo or UTC) - _EPOCH
        return round(since // timedelta(microseconds=1) / 1000)
    if isinstance(value, Real):
        for unit in (1, 1000):
            if not value < 1e9 * unit and value < 4e9 * unit:
                return round(float(value) * (1000 / unit))
    return None
