"""Times, as epoch milliseconds. One that names no zone is in UTC."""

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc

from graphrec.loaders.reading.cells import (
    Floats,
    cast,
    plain_numbers,
    spelled_numbers,
    spellings,
)
from graphrec.loaders.reading.days import day_readings
from graphrec.loaders.reading.options import Reading
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.table import Column, Table

_WAY_OUT = "Write times as 2018-09-20, 2018-09-20T14:30:00Z, or epoch seconds or milliseconds."
# Each epoch unit covers 1973 to 2286. A number outside them all is more likely a year,
# a counter or a spreadsheet's day number.
_EPOCH_SECONDS = (1e8, 1e10)
_UNITS_PER_SECOND = (1, 1e3, 1e6, 1e9)
_COMPACT_FORMS = {8: "%Y%m%d", 12: "%Y%m%d%H%M", 14: "%Y%m%d%H%M%S"}
_DAY_AND_CLOCK = (
    r"(?is)^(?P<day>[^:]*?)(?:(?:t|,? +(?:at )?)(?P<hour>[01]?\d|2[0-3]):(?P<minute>[0-5]\d)"
    r"(?::(?P<second>[0-5]\d(?:[.,]\d+)?))?[\s\pZ]*(?:(?P<half>[ap])\.?m\.?)? *(?:z|utc|gmt)? *"
    r"(?:(?P<sign>[+-])(?P<zone_hour>[01]?\d)(?::?(?P<zone_minute>[0-5]\d))?)?)?$"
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


def _exact_times(column: Column) -> Floats:
    cells = column.cells
    if cells.dtype.kind == "M":
        return _from_timestamps(pa.array(cells))
    if isinstance(cells.dtype, pd.StringDtype):
        for zone in (None, "UTC"):
            if (iso := cast(cells, pa.timestamp("us", zone))) is not None:
                return _from_timestamps(iso)
    if (numbers := plain_numbers(column)) is not None:
        at, present = _from_numbers(numbers), ~np.isnan(numbers)
    else:
        values, rows = spellings(column)
        values = values.str.replace(r"^(\d{8})T(\d{6})Z?$", r"\1\2", regex=True)
        numbers = spelled_numbers(values)
        order = column.table.request.reading.date_order
        readings = _from_words(values.where(np.isnan(numbers), ""), order)
        option = "Give --date-order dmy, mdy or ymd. " if column.table.unit else ""
        column.stop(
            (np.fmax.reduce(readings) > np.fmin.reduce(readings))[rows],
            f"is ambiguous: the order of day, month and year is not clear. {option}{_WAY_OUT}",
        )
        at = np.where(np.isnan(numbers), readings[0], _from_numbers(numbers))[rows]
        present = (values != "").to_numpy()[rows]
    column.refuse(
        np.isnan(at) & present,
        f"is not a time, or orders day and month unlike other rows. {_WAY_OUT}",
    )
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


def _from_words(values: "pd.Series[str]", order: str | None) -> Floats:
    """A row of times for each possible order of day and month."""
    parts = pc.extract_regex(pa.array(values), _DAY_AND_CLOCK)

    def part(name: str) -> "pd.Series[str]":
        return pd.Series(pd.array(pc.struct_field(parts, name).fill_null(""), dtype="str"))

    def amount(name: str) -> Floats:
        rows, distinct = part(name).factorize()
        amounts: Floats = np.nan_to_num(spelled_numbers(pd.Series(distinct)))[rows]
        return amounts

    half, hour = part("half").str.lower(), amount("hour")
    hour = np.where(half == "", hour, hour % 12 + 12 * ((half == "p") | (hour > 12)))
    zone = np.where(part("sign") == "-", -1, 1) * (amount("zone_hour") * 60 + amount("zone_minute"))
    clock = (hour * 60 + amount("minute") - zone) * 60_000 + amount("second") * 1000
    # Days are slow to parse, but few.
    rows, days = part("day").factorize()
    readings: Floats = day_readings(list(days), order)[:, rows] + clock
    return readings
