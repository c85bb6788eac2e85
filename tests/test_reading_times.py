"""The spellings of a time."""

from datetime import UTC, date, datetime

import numpy as np
import pandas as pd
import pytest

from graphrec.errors import InputError
from graphrec.loaders.reading import parse_time, read_interactions


def ms(iso: str) -> float:
    return datetime.fromisoformat(iso).replace(tzinfo=UTC).timestamp() * 1000


def column(values: object, **others: object) -> list[float]:
    frame = pd.DataFrame({"date": values, **others}).assign(user="a", item="b")
    return read_interactions(frame)["at"].tolist()


SPELLINGS = {
    "2018-09-20": (
        "2018-09-20| 2018/9/20 |2018.09.20|20180920|20/09/2018|9/20/2018|9/20/18|20.09.2018"
        "|20-Sep-2018|20-SEP-18|Sept 20, 2018|Thursday, September 20th, 2018|09 20, 2018"
        "|1537401600|1537401600.0|1537401600000|1537401600000000|1537401600000000000"
        "|9/20/2018 12:00 AM"
    ),
    "2018-09-20 14:30": (
        "2018-09-20T14:30:00Z|2018-09-20 14:30|2018-09-20T16:30:00+02:00|20180920143000"
        "|201809201430|2018-09-20 14:30:00 UTC|9/20/2018 2:30 PM|20 Sep 2018, 09:00 -0530"
        "|Thu, 20 Sep 2018 14:30:00 GMT|2018-09-20 16:30:00 GMT+2|20180920T143000Z"
    ),
    "2018-09-20 12:00:00.250": (
        "2018-09-20T12:00:00.250|2018-09-20T12:00:00.250000001|20.09.2018 12:00:00,25"
        "|9/20/2018 12:00:00.25 p.m.|1537444800.25"
    ),
    "2018-02-02": "02/02/2018",
    "1965-03-01": "1965-03-01|19650301",
}


@pytest.mark.parametrize("iso", SPELLINGS)
def test_spellings(iso: str) -> None:
    for text in SPELLINGS[iso].split("|"):
        assert parse_time(text) == ms(iso), text


@pytest.mark.parametrize("text", ["01/02/2018", "1.2.2018 10:00", "20/09/18"])
def test_an_ambiguous_order_is_refused(text: str) -> None:
    with pytest.raises(InputError, match=f"'{text}' is ambiguous"):
        parse_time(text)


NO_TIMES = (
    "|now|2018|2018-09|43363|20092018|20181340|20180231|2018-02-30|14:30|Sep 20|inf|-5|0"
    "|2018-09-20 25:00|2018-09-20 14:30 EST|20180920146100|201813011200"
)


@pytest.mark.parametrize("text", NO_TIMES.split("|"))
def test_what_is_no_time_is_refused(text: str) -> None:
    with pytest.raises(InputError, match="is not a time"):
        parse_time(text)


def test_one_clear_date_settles_the_order_of_its_column() -> None:
    assert column(["01/02/2018", "20/09/2018"])[0] == ms("2018-02-01")
    assert column(["01/02/2018", "09/20/2018"])[0] == ms("2018-01-02")
    with pytest.raises(InputError, match=r"row 3: date '09/20/2018' .* unlike other rows"):
        column(["20/09/2018", "21/09/2018", "09/20/2018"])


def test_spellings_may_be_mixed() -> None:
    values = ["2018-09-20", "2018-09-20T02:00+02:00", 1537401600, "20 Sep 2018", date(2018, 9, 20)]
    assert column(values) == [ms("2018-09-20")] * 5


@pytest.mark.parametrize("unit", ["s", "ms", "us", "ns"])
def test_native_timestamps(unit: str) -> None:
    stamps = pd.Series(["2018-09-20 02:00", None], dtype=f"datetime64[{unit}]")
    zoned = stamps.dt.tz_localize("Europe/Berlin")
    in_arrow = zoned.convert_dtypes(dtype_backend="pyarrow")
    for cells in (zoned, in_arrow, stamps.astype("date32[pyarrow]")):
        at, absent = column(cells)
        assert at == ms("2018-09-20")
        assert np.isnan(absent)


def test_a_separate_time_of_day_is_joined() -> None:
    days = ["2018-09-20", "2018-09-21"]
    assert column(days, time=["14:30", ""]) == [ms("2018-09-20 14:30"), ms("2018-09-21")]
