"""Whose a row is: a customer's, or a guest's."""

from dataclasses import replace

import pandas as pd

from graphrec.loaders.reading.cells import ids, texts
from graphrec.loaders.reading.options import Destination
from graphrec.loaders.reading.table import Column

# The user id of a guest's row.
GUEST = ""

_STAND_INS = r"null|none|nil|undefined|unknown|guest|anonymous|\(not set\)|#?n/a|\\n|<na>|-"
# These could be a name or initials, but not among many numbers.
_STAND_INS_AMONG_NUMBERS = r"na|nan"
# Every id that some table could take for a guest's.
MAY_STAND_IN = rf"{_STAND_INS}|{_STAND_INS_AMONG_NUMBERS}|0+|-1"
_MANY_IDS = 10
# With this many times the rows of any other user, 0 is no person.
_OUTSIZED = 5


def without_point_zero(values: pd.Series[str]) -> pd.Series[str]:
    """Gaps make pandas and R save a column of whole numbers as decimals."""
    return values.str.removesuffix(".0") if values.str.fullmatch(r"(\d+\.0)?").all() else values


def whole_ids(column: Column) -> pd.Series[str]:
    """As `ids`, but a column that was saved as decimals loses its `.0`."""
    if isinstance(column.cells.dtype, pd.StringDtype) and column.cells.str.endswith(".0").any():
        column = replace(column, cells=without_point_zero(texts(column)))
    return ids(column)


def customers(
    column: Column, has_orders: bool, known: str, destination: Destination | None
) -> pd.Series[str]:
    """User ids, with `GUEST` for a blank or a stand-in. `known` is the platform's stand-in."""
    values = texts(column)
    # 17850.0 is 17850, unless ids are decimals, as a tracker's visitors' are.
    has_zeros = values.str.endswith("0") & values.str.contains(".", regex=False)
    if has_zeros.any() and not values.str.fullmatch(r"\d+\.\d*[1-9]\d*").any():
        values = values.str.replace(r"^(-?\d+)\.0+$", r"\1", regex=True)
    stand_ins = column.table.request.reading.guests
    if stand_ins is None:
        found = _stand_ins(values, has_orders)
        # Few rows can mislead, so a customer stays one.
        stand_ins = [
            known,
            *(id for id in found if not (destination and destination.has_customer(id))),
        ]
    is_guest = values.isin([GUEST, *stand_ins]).to_numpy()
    is_text = isinstance(column.cells.dtype, pd.StringDtype)
    cells = values if is_text else column.cells
    if is_guest.any():  # a mask copies the column, even if it changes nothing
        cells = (cells if is_text else cells.astype(object)).mask(is_guest, "guest")
        values = values.mask(is_guest, GUEST)
    ids(replace(column, cells=cells))  # for its checks
    return values


def _stand_ins(values: pd.Series[str], has_orders: bool) -> list[str]:
    rows = values.value_counts().drop(GUEST, errors="ignore")
    names = rows.index.str.lower()
    plain = names.str.fullmatch(_STAND_INS)
    doubtful = names.str.fullmatch(_STAND_INS_AMONG_NUMBERS)
    zero = names.str.fullmatch("0+")
    is_other = ~(plain | doubtful | zero | (names == "-1"))
    others = rows[is_other]
    if len(others) or has_orders:
        if not names[is_other].str.fullmatch(r"-\d+").any():
            plain |= names == "-1"
        if names[is_other].str.isdecimal().all() and (has_orders or len(others) >= _MANY_IDS):
            plain |= doubtful
        if zero.any() and _is_zero_a_stand_in(int(rows[zero].sum()), others, has_orders):
            plain |= zero
    return rows.index[plain].tolist()


def _is_zero_a_stand_in(rows: int, others: pd.Series[int], has_orders: bool) -> bool:
    """Research data number their users from 0, while a shop's 0 stands apart or buys the most."""
    stands_apart = not others.index.str.fullmatch("0*[12]").any()
    has_most = rows > others.max()
    if has_orders:
        return bool(stands_apart or has_most)
    is_outsized = len(others) >= _MANY_IDS and rows > _OUTSIZED * others.max()
    return bool((stands_apart and has_most) or is_outsized)
