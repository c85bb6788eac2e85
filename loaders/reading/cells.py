"""Read a column as text, ids or numbers, whatever type it was stored in."""

from decimal import Decimal
from math import isfinite

import numpy as np
import numpy.typing as npt
import pandas as pd
import pyarrow as pa
from pandas.api.types import is_float_dtype, is_integer_dtype, is_numeric_dtype

from graphrec.core.arguments import LONGEST_ID
from graphrec.loaders.reading import limits
from graphrec.loaders.reading.table import Column

Floats = npt.NDArray[np.float64]

COLLECTIONS = (list, tuple, set, frozenset, dict, np.ndarray)
NOT_UTF8 = "is not UTF-8 text. Correct the value."
# What databases, R and spreadsheets write for a missing number or time. Never applied to ids.
_ABSENT = ("", "na", "n/a", "#n/a", "nan", "nat", "null", "none", "\\n")
FORMULA_ERROR = r"#(N/A|DIV/0!|NAME\?|(NULL|NUM|REF|VALUE|SPILL|CALC|FIELD|BLOCKED|ERROR)!)"
_FAILED = "is a spreadsheet's error, not a value. Mend its formula, or remove the row."
_NUMBER = r"[+-]?([0-9]+[.,]?[0-9]*|[.,][0-9]+)([eE][+-]?[0-9]+)?"
_THOUSANDS = r"[+-]?[1-9][0-9]{0,2}[.,][0-9]{3}"


def cell_text(cell: object) -> str:
    """One value as trimmed text, empty where it is missing."""
    if isinstance(cell, str):
        return cell.strip()
    if isinstance(cell, bool | np.bool_):
        return "true" if cell else "false"
    if isinstance(cell, bytes):
        return cell.decode().strip()
    if cell is None or cell is pd.NA or cell != cell:
        return ""
    if isinstance(cell, float | np.floating | Decimal) and isfinite(cell) and cell == int(cell):
        return str(int(cell))
    return str(cell).strip()


def texts(column: Column) -> pd.Series[str]:
    """Trimmed, and empty where missing. A failed formula is a fault in a column with a role."""
    values = _texts(column)
    column.stop(values.str.len() > limits.LONGEST_CELL, limits.TOO_LONG)
    if not column.table.has_formulas:
        return values
    failed = values.str.fullmatch(FORMULA_ERROR)
    if column.name in column.table.used.values():
        column.refuse(failed & (values != "#N/A"), _FAILED)
    return values.mask(failed, "")


def _texts(column: Column) -> pd.Series[str]:
    cells = column.cells
    if isinstance(cells.dtype, pd.StringDtype):
        given = cells.astype("str")
        given = given.fillna("") if given.hasnans else given
        stripped = given.str.strip()
        return given if given.equals(stripped) else stripped  # so that ids are held only once
    if is_numeric_dtype(cells.dtype) or isinstance(cells.dtype, pd.CategoricalDtype):
        rows, distinct = pd.factorize(cells.array, use_na_sentinel=False)
    else:
        rows, distinct = np.arange(len(cells)), cells.to_numpy(object)
    values, several, broken = [b""] * len(distinct), [], []
    for position, cell in enumerate(distinct):
        if isinstance(cell, COLLECTIONS):
            several.append(position)
            continue
        try:
            values[position] = cell_text(cell).encode()
        except UnicodeError:
            broken.append(position)
    column.refuse(np.isin(rows, several), "holds several values. Give each its own row.")
    column.refuse(np.isin(rows, broken), NOT_UTF8)
    known = pd.array(pa.array(values, pa.large_string()), dtype="str")
    return pd.Series(known.take(rows), cells.index)


def ids(column: Column) -> pd.Series[str]:
    values = _texts(column)
    column.refuse(values == "", "is empty. Fill in the id, or remove the row.")
    column.refuse(values.str.fullmatch(FORMULA_ERROR), _FAILED)
    too_long = f"is longer than {LONGEST_ID:,} characters. Shorten the id."
    column.refuse(values.str.len() > LONGEST_ID, too_long)
    rounded = "has lost digits by being stored as a number. Export the ids again as text."
    if isinstance(column.cells.dtype, pd.StringDtype):
        column.refuse(values.str.fullmatch(r"\d([.,]\d+)?E\+\d\d"), rounded)
        if values.iloc[0].endswith(".0") and values.str.fullmatch(r"\d+\.0").all():
            column.fail(0, "was saved as a decimal, like all its column. Write ids without the .0.")
    elif is_float_dtype(column.cells.dtype):
        floats = column.cells.to_numpy()
        column.refuse(~(np.spacing(np.abs(floats)) <= 1), rounded)
    elif column.cells.dtype == object:
        column.refuse([isinstance(c, float) and abs(c) >= 2**53 for c in column.cells], rounded)
    return values


def plain_numbers(column: Column) -> Floats | None:
    """The column as floats, if that takes no interpretation."""
    cells = column.cells
    if is_integer_dtype(cells.dtype) or is_float_dtype(cells.dtype):
        return cells.to_numpy(np.float64, na_value=np.nan, copy=True)
    plain = cast(cells, pa.float64()) if isinstance(cells.dtype, pd.StringDtype) else None
    return None if plain is None else np.array(plain, np.float64)


def cast(values: pd.Series[str], kind: pa.DataType) -> pa.Array | None:
    """Texts converted in bulk, with nulls for the empty ones, or None if any is of another form."""
    try:
        return pa.array(values.mask(values == "")).cast(kind)
    except pa.ArrowInvalid:
        return None


def spellings(cells: pd.Series[str]) -> tuple[pd.Series[str], npt.NDArray[np.intp]]:
    """The distinct texts of a column of numbers or times, and which of them each row has."""
    rows, distinct = cells.factorize()
    values = pd.Series(distinct, dtype="str")
    return values.mask(values.str.lower().isin(_ABSENT), ""), rows


def spelled_numbers(values: pd.Series[str]) -> Floats:
    """Numbers with a decimal point or comma; NaN for any other text."""
    numeric = values.where(values.str.fullmatch(_NUMBER)).str.replace(",", ".", regex=False)
    return np.array(pa.array(numeric).cast(pa.float64()), np.float64)


def numbers(column: Column) -> Floats:
    """Finite numbers, NaN where absent."""
    result = plain_numbers(column)
    if result is None:
        values, rows = spellings(texts(column))
        result = spelled_numbers(values)[rows]
        column.refuse(
            np.isnan(result) & (values != "").to_numpy()[rows],
            "is not a number. Write one such as 4 or 4.5, or leave the cell empty.",
        )
        column.stop(
            _maybe_thousands(values)[rows],
            "could be a decimal or thousands. Write numbers with a decimal point only.",
        )
    column.refuse(np.isinf(result), "is infinite. Write a finite number, or leave the cell empty.")
    return result


def _maybe_thousands(values: pd.Series[str]) -> npt.NDArray[np.bool_]:
    """1,234 is in doubt unless other cells have decimal commas; then 1.234 is."""
    grouped = values.str.fullmatch(_THOUSANDS).to_numpy(np.bool_)
    comma = values.str.contains(",", regex=False).to_numpy(np.bool_)
    return grouped & (~comma if (comma & ~grouped).any() else comma)
