"""Quantities and prices as people and accounting programs write them."""

from dataclasses import replace

import numpy as np
import pandas as pd

from graphrec.loaders.reading.cells import Floats, numbers, spelled_numbers, spellings, texts
from graphrec.loaders.reading.table import Column

_CURRENCY = r"^[A-Z]{3}\s*|\s*[A-Z]{3}$|[A-Z]{0,2}\p{Sc}|[\s\pZ']"
_NEGATIVES = (r"^\((.+)\)$", r"^(.+)-$", "^\N{MINUS SIGN}(.+)$")


def amounts(column: Column) -> Floats:
    """Of a column that has a role. NaN where absent."""
    if column.cells.isna().all():
        return np.full(len(column.cells), np.nan)
    if column.cells.dtype.kind in "iuf":
        return numbers(column)
    values, rows = spellings(texts(column))
    values = values.str.replace(_CURRENCY, "", regex=True)
    for form in _NEGATIVES:
        values = values.str.replace(form, r"-\1", regex=True)
    values = _without_thousands(values)
    role = next(key for key, name in column.table.used.items() if name == column.name)
    column.refuse(
        (np.isnan(spelled_numbers(values)) & (values != "").to_numpy())[rows],
        f"is not a number. Write one, leave the cell empty, or give --column {role}=none.",
    )
    return numbers(replace(column, cells=values.iloc[rows].set_axis(column.cells.index)))


def _without_thousands(values: pd.Series[str]) -> pd.Series[str]:
    """A mark separates thousands if the other begins the cents, or as in 1,200 beside 7."""
    is_whole = values.str.fullmatch(r"(-?\d+)?")
    for mark, other in (",.", ".,"):
        is_grouped = values.str.fullmatch(rf"-?[1-9]\d{{0,2}}([{mark}]\d{{3}})+([{other}]\d+)?")
        has_cents = values.str.contains(rf"[{other}]\d\d?$").any()
        # Whoever writes 7 and not 7.000 does not pad a fraction with zeros.
        has_padding = (is_grouped & values.str.endswith("0")).any()
        if has_cents or (
            has_padding and (is_whole | is_grouped).all() and (is_whole & (values != "")).any()
        ):
            return values.mask(is_grouped, values.str.replace(mark, "", regex=False))
    return values
