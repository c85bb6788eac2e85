"""Times, as epoch milliseconds. One that names no zone is in UTC."""

from dataclasses import replace

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.core.times import IN_THE_FUTURE, latest_time
from graphrec.loaders.reading.cells import (
    Floats,
    cast,
    plain_numbers,
    spelled_numbers,
    spellings,
    texts,
)
from graphrec.loaders.reading.days import day_readings
from graphrec.loaders.reading.options import DATE_ORDERS, Reading
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.roles import CLOCK
from graphrec.loaders.reading.table import Column, Table

_WAY_OUT = "Write times as 2018-09-20, 2018-09-20T14:30:00Z, or epoch seconds or milliseconds."
# Each epoch unit covers 1973 to 2286. A number outside them all is more likely a year,
# a counter or a spreadsheet's day number.
_EPOCH_SECONDS = (1e8, 1e10)
_UNITS_PER_SECOND = (1, 1e3, 1e6, 1e9)
_COMPACT_FORMS = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
# What stands before a time's first colon, and what after it.
_DAY_AND_HOUR = r"(?is)^(?P<day>.*?)(?:t|,? +(?:at )?)(?P<hour>[01]?\d|2[0-3])$"
_REST_OF_CLOCK = (
    r"(?i)^(?P<minute>[0-5]\d)(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?"
    r"[\s\pZ]*(?:(?P<half>[ap])\.?m\.?)? *(?:z|utc|gmt)? *"
    r"(?:(?P<sign>[+-])(?P<zone_hour>[01]?\d)(?::?(?P<zone_minute>[0-5]\d))?)?$"
)


def parse_time(text: str) -> float:
    """One time, in any spelling that a file may use, as epoch milliseconds."""
    # Skipping leaves the complaint to this function, as there is no row to speak of.
    request = Request("Cannot read the time", Reading(skip_bad_rows=True))
    [column] = Table(request, pd.DataFrame({"value": [text]}), unit="").columns()
    [at] = times(column)
    if np.isnan(at):
        column.fail(0, f"is not a time. {_WAY_OUT}")
    return float(at)


def times(column: Column) -> Floats:
    """Epoch milliseconds, NaN where absent. Whole, so that all spellings of a time are equal."""
    at = _exact_times(column)
    return np.rint(at, out=at)


def past_times(column: Column) -> Floats:
    """As `times`, of events that come in: none may lie in the future."""
    at = times(column)
    column.refuse(at > latest_time(), IN_THE_FUTURE)
    return at


def with_clock(day: Column) -> Column:
    """The column, joined with the time of day where that has a column of its own."""
    if (clock := day.table.find(CLOCK)) and day.name != clock.name:
        days, clocks = texts(day), texts(clock)
        if clocks.str.match(r"\d\d?:\d\d").any():
            days = days.str.removesuffix(" 00:00:00")
            if not days.str.contains(r":|^\d{9}").any():
                day.table.use(CLOCK)
                return replace(day, cells=(days + " " + clocks).str.strip())
    return day


def _exact_times(column: Column) -> Floats:
    cells = column.cells
    if cells.isna().all():
        return np.full(len(cells), np.nan)
    if cells.dtype.kind == "M":
        return _from_timestamps(pa.array(cells))
    if isinstance(cells.dtype, pd.StringDtype):
        for zone in (None, "UTC"):
            if (iso := cast(cells, pa.timestamp("us", zone))) is not None:
                return _from_timestamps(iso)
    if (numbers := plain_numbers(column)) is not None:
        at, present = _from_numbers(numbers), ~np.isnan(numbers)
    else:
        at, present = _from_words(column)
    column.refuse(np.isnan(at) & present, f"is not a time. {_WAY_OUT}")
    return at


def _from_timestamps(stamps: pa.Array) -> Floats:
    ticks = stamps.cast(pa.timestamp("us"), safe=False).cast(pa.int64())
    at: Floats = np.array(ticks, np.float64)
    at /= 1000
    return at


def _from_numbers(numbers: Floats) -> Floats:
    at = np.full(len(numbers), np.nan)
    low, high = np.fmin.reduce(numbers), np.fmax.reduce(numbers)

    def between(start: float, end: float) -> npt.NDArray[np.bool_] | None:
        return (numbers >= start) & (numbers < end) if high >= start and low < end else None

    earliest, latest = _EPOCH_SECONDS
    for unit in _UNITS_PER_SECOND:
        if (fits := between(earliest * unit, latest * unit)) is not None:
            np.multiply(numbers, 1000 / unit, out=at, where=fits)
    for digits, form in _COMPACT_FORMS.items():
        year = 10.0 ** (digits - 4)
        if (fits := between(1900 * year, 2100 * year)) is not None:
            rows, distinct = pd.factorize(numbers[fits].astype(np.int64))
            stamps = pd.to_datetime(distinct.astype(str), format=form, errors="coerce")
            at[fits] = _from_timestamps(pa.array(stamps))[rows]
    return at


def _from_words(column: Column) -> tuple[Floats, npt.NDArray[np.bool_]]:
    """The times, and which rows state one.

    Most times differ, but their parts repeat, so each is cut at its first colon and only the
    distinct parts are parsed.
    """
    heads, tails, clocked = _cut_at_colon(texts(column))
    values, rows = spellings(heads)
    hours = _Parts(values, _DAY_AND_HOUR)
    # The same head may stand before a colon and alone, and means something else in each case.
    rows = rows + len(values) * clocked
    values = values.str.replace(r"^(\d{8})T(\d{6})Z?$", r"\1\2", regex=True)
    numbers = spelled_numbers(values)
    days = pd.concat([values.where(np.isnan(numbers), ""), hours.text("day")])
    occurs = np.bincount(rows, minlength=len(days)) > 0
    day_of, distinct = days.where(occurs, "").factorize()
    starts = _in_one_order(column, day_readings(list(distinct)), day_of, rows)[day_of]
    starts[: len(values)] = np.fmax(starts[: len(values)], _from_numbers(numbers))
    at = starts[rows]
    if len(tails):
        at[clocked] += _since_midnight(hours.amount("hour")[rows[clocked] - len(values)], tails)
    return at, np.append(values != "", np.ones(len(values), np.bool_))[rows]


def _cut_at_colon(
    values: pd.Series[str],
) -> tuple[pd.Series[str], pd.Series[str], npt.NDArray[np.bool_]]:
    """What each text has before a colon; what those with one have after it; and which they are."""
    if not values.str.contains(":", regex=False).any():
        return values, values[:0], np.zeros(len(values), np.bool_)
    parts = pc.split_pattern(pa.array(values), ":", max_splits=1)
    clocked = np.asarray(pc.list_value_length(parts)) == 2
    heads = pc.list_element(parts, 0)
    tails = pc.list_element(parts if clocked.all() else parts.filter(clocked), 1)
    return _series(heads), _series(tails), clocked


def _in_one_order(
    column: Column, readings: Floats, day_of: npt.NDArray[np.intp], rows: npt.NDArray[np.intp]
) -> Floats:
    """The days in the order that fits most of them, so one 20/09/2018 settles 01/02/2018.

    A doubt about the order is a doubt about every row, so no skipping gets round it.
    """

    def stop(bad: npt.NDArray[np.bool_], problem: str) -> None:
        if bad.any():
            column.stop(bad[day_of][rows], f"{problem} {_WAY_OUT}")

    fits = np.isfinite(readings)
    best = fits.sum(axis=1) == fits.sum(axis=1).max()
    if order := column.table.request.reading.date_order:
        chosen = DATE_ORDERS.index(order)
        if not best[chosen]:
            stop(fits.any(axis=0) & ~fits[chosen], f"contradicts --date-order {order}.")
    else:
        chosen = int(best.argmax())
        option = " Give --date-order dmy, mdy or ymd." if column.table.unit else ""
        stop(
            np.fmax.reduce(readings[best]) > np.fmin.reduce(readings[best]),
            f"is ambiguous: the order of day, month and year is not clear.{option}",
        )
        stop(fits.any(axis=0) & ~fits[chosen], "orders day and month unlike other rows.")
    days: Floats = readings[chosen]
    return days


def _since_midnight(hour: Floats, tails: pd.Series[str]) -> Floats:
    """Milliseconds in UTC, NaN where the clock is not one."""
    rows, distinct = tails.factorize()
    clock = _Parts(pd.Series(distinct), _REST_OF_CLOCK)
    half = clock.text("half").str.lower()
    if (halved := (half != "").to_numpy()).any():
        late = (half == "p").to_numpy()[rows] | (hour > 12)
        hour = np.where(halved[rows], hour - 12 * (hour >= 12) + 12 * late, hour)
    zone = clock.amount("zone_hour") * 60 + clock.amount("zone_minute")
    zone[clock.text("sign") == "-"] *= -1
    rest = (clock.amount("minute") - zone) * 60_000 + clock.amount("second") * 1000
    rest[clock.text("minute") == ""] = np.nan
    since: Floats = hour * 3_600_000 + rest[rows]
    return since


class _Parts:
    """The named groups of a pattern in each text, empty where it does not match."""

    def __init__(self, values: pd.Series[str], pattern: str) -> None:
        self._groups = pc.extract_regex(pa.array(values), pattern)

    def text(self, name: str) -> pd.Series[str]:
        return _series(pc.struct_field(self._groups, name).fill_null(""))

    def amount(self, name: str) -> Floats:
        rows, distinct = self.text(name).factorize()
        amounts: Floats = np.nan_to_num(spelled_numbers(pd.Series(distinct)))[rows]
        return amounts


def _series(array: pa.Array) -> pd.Series[str]:
    return pd.Series(pd.array(array, dtype="str"))
