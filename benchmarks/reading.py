"""Reading and checking a clean CSV, beside `pandas.read_csv`, which only reads it."""

import sys
import tempfile
from collections.abc import Sequence
from functools import partial
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.csv
from measuring import print_header, print_time, seconds

from graphrec.loaders.reading import read_interactions_with_items

ROWS = (1_000_000, 10_000_000)
# How the time is spelled, and whether every cell is quoted.
FILES = {
    "epoch seconds": (None, False),
    "epoch seconds, all quoted": (None, True),
    "2018-09-20": ("%Y-%m-%d", False),
    "2018-09-20 14:30:00, all quoted": ("%Y-%m-%d %H:%M:%S", True),
    "20/09/2018": ("%d/%m/%Y", False),
    "09/20/2018 02:30:00 PM": ("%m/%d/%Y %I:%M:%S %p", False),
}
_DAY = 86_400


def run(data: Path, sizes: Sequence[int] = ROWS) -> None:
    """The files are made up, as none in `data` is large enough."""
    print_header("Reading a clean CSV")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "ratings.csv"
        for rows in sizes:
            for name, (spelling, quoted) in FILES.items():
                _write(path, rows, spelling, quoted)
                readers = [partial(r, path) for r in (read_interactions_with_items, pd.read_csv)]
                # In turns, so that a busy machine slows both alike.
                turns = [list(map(seconds, readers)) for _ in range(3 if rows <= ROWS[0] else 1)]
                ours, theirs = np.median(turns, axis=0)
                print_time(f"{rows:,} rows, {name}", ours, "pandas.read_csv", theirs)


def _write(path: Path, rows: int, spelling: str | None, quoted: bool) -> None:
    random = np.random.default_rng(0)
    at = random.integers(1_450_000_000, 1_450_000_000 + 5 * 365 * _DAY, rows)
    table = pa.table(
        {
            "user_id": random.integers(1, rows // 10, rows),
            "item_id": random.integers(1, 50_000, rows),
            "rating": random.integers(1, 11, rows) / 2,
            "timestamp": _spelled(at, spelling) if spelling else at,
        }
    )
    options = pyarrow.csv.WriteOptions(quoting_style="all_valid" if quoted else "none")
    pyarrow.csv.write_csv(table, path, options)


def _spelled(at: np.ndarray, spelling: str) -> pd.Series:
    """Days and clocks are spelled apart, as there are few of each."""

    def each(moments: np.ndarray, form: str) -> pd.Series:
        rows, distinct = pd.factorize(moments)
        return pd.Series(pd.to_datetime(distinct, unit="s").strftime(form).take(rows))

    day, _, clock = spelling.partition(" ")
    days = each(at - at % _DAY, day)
    return days + " " + each(at % _DAY, clock) if clock else days


if __name__ == "__main__":
    run(Path(), [int(rows) for rows in sys.argv[1:]] or ROWS)
