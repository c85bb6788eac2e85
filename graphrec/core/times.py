"""The present, which no event may lie beyond. Times are epoch milliseconds."""

import time
from datetime import UTC, datetime

from graphrec.errors import InputError

DAY = 86_400_000
IN_THE_FUTURE = "lies in the future. Correct the time, or the clock that gave it."


def now() -> int:
    return round(time.time() * 1000)


def latest_time() -> int:
    """A day ahead, for fast clocks, and for local times that name no zone and are read as UTC."""
    return now() + DAY


def check_not_future(at: float | None) -> None:
    if at is not None and at > latest_time():
        moment = datetime.fromtimestamp(at / 1000, UTC)
        raise InputError(f"The time {moment:%Y-%m-%d %H:%M} {IN_THE_FUTURE}")
