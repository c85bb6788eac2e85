"""A sheet of an xlsx workbook, as the text table that it shows."""

import io
import re
import warnings
import zipfile
from collections.abc import Iterator
from dataclasses import replace
from datetime import datetime
from itertools import islice
from typing import Any

import openpyxl
import pandas as pd
from openpyxl.utils.escape import unescape

from graphrec.errors import InputError
from graphrec.loaders.reading import limits, roles
from graphrec.loaders.reading.cells import cell_text
from graphrec.loaders.reading.files import on_damage
from graphrec.loaders.reading.headers import HEADER_WITHIN, best_row, is_header, positions
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.rows import table_of_rows
from graphrec.loaders.reading.table import Table
from graphrec.loaders.reading.wording import listed, shown

Sheet = Any  # openpyxl's streaming sheets and cells have no public types
_EXACT_DIGITS = 15  # of a number in a spreadsheet
_ZERO_PADDED = re.compile("0{2,}")


def read_workbook(request: Request, data: bytes, packed: int) -> Table:
    advice = "Save it again as .xlsx, with no password."
    with on_damage(f"{request.source} is not a readable workbook", advice):
        with zipfile.ZipFile(io.BytesIO(data)) as archive:
            size = sum(member.file_size for member in archive.infolist())
        limits.check_growth(request.source, packed, size)
        # openpyxl warns of styles and extensions that it drops, which hold no data.
        with warnings.catch_warnings(action="ignore", category=UserWarning):
            book = openpyxl.load_workbook(
                io.BytesIO(data), read_only=True, data_only=True, keep_links=False
            )
            return _table(request, _choose(request, book.worksheets), packed)


def _choose(request: Request, sheets: list[Sheet]) -> Sheet:
    """The sheet that was asked for, or else the only one with the required columns."""
    source, names = request.source, listed([sheet.title for sheet in sheets])
    if (wanted := request.reading.sheet) is not None:
        for sheet in sheets:
            if sheet.title.strip().casefold() == wanted.strip().casefold():
                return sheet
        raise InputError(f"{source} has no sheet {shown(wanted)}. Give --sheet one of: {names}.")
    headers = {s: _header(request, s)[1] for s in sheets if s.sheet_state == "visible"}
    fitting = [
        sheet
        for sheet, header in headers.items()
        if all(request.candidates(role, header) for role in request.required)
    ]
    if roles.CATALOGUE_ITEM in request.required:  # a sheet of orders has item ids too
        fitting = [s for s in fitting if not request.candidates(roles.USER, headers[s])] or fitting
    choices = fitting or [sheet for sheet, header in headers.items() if header] or sheets[:1]
    if len(choices) > 1:
        problem = "several sheets" if fitting else "no sheet"
        needed = " and ".join(role.meaning for role in request.required)
        raise InputError(
            f"{source} has {problem} with a column for the {needed}. "
            f"Give --sheet one of: {listed([sheet.title for sheet in choices])}."
        )
    return choices[0]


def _header(request: Request, sheet: Sheet) -> tuple[int, list[str]]:
    """The header's row number and names, or 0 and the first row if there is no header."""
    rows = list(islice(_rows(request.source, sheet), HEADER_WITHIN)) or [[]]
    above = best_row(request, rows, [sum(map(bool, cells)) for cells in rows])
    if not is_header(request, rows[above], rows[above + 1 :]):
        first = next(filter(any, rows), [])
        return 0, first + [""] * (max(map(len, rows)) - len(first))
    return above + 1, rows[above]


def _table(request: Request, sheet: Sheet, packed: int) -> Table:
    above, header = _header(request, sheet)
    if not header:
        return Table(request, pd.DataFrame())
    kind = f"xlsx, sheet {sheet.title!r}" + ("" if above else ", no header")
    names = header if above else positions(request, header)
    size, rows = 0, []
    for number, cells in islice(enumerate(_rows(request.source, sheet), 1), above, None):
        if not request.list_start():  # a note beside the table is in no column
            cells = (cells + [""] * len(names))[: len(names)]
        if any(cells):
            rows.append((number, cells))
            # A workbook stores a text once, however many cells repeat it.
            size += 8 * len(cells) + sum(map(len, cells))
            limits.check_growth(request.source, packed, size)
    table = table_of_rows(request, rows, names, kind, has_header=bool(above))
    return replace(table, unit="row", has_formulas=True)


def _rows(source: str, sheet: Sheet) -> Iterator[list[str]]:
    """Every row from the first, each up to its last value."""
    sheet.reset_dimensions()  # some programs state them wrongly
    count = 0
    for number, cells in enumerate(sheet.iter_rows(), 1):
        count += len(cells)
        if number > limits.MOST_SHEET_ROWS or count > limits.MOST_SHEET_CELLS:
            raise InputError(
                f"{source} is past the limit of {limits.MOST_SHEET_ROWS:,} rows or "
                f"{limits.MOST_SHEET_CELLS:,} cells in a sheet. Save it as 'CSV UTF-8'."
            )
        texts = {n: _text(cell) for n, cell in enumerate(cells) if cell.value is not None}
        yield [texts.get(n, "") for n in range(max(texts, default=-1) + 1)]


def _text(cell: Any) -> str:
    value = cell.value
    if isinstance(value, str):
        return str(unescape(value)).strip()
    if isinstance(value, datetime):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, int | float) and not isinstance(value, bool):
        if abs(value) >= 10**_EXACT_DIGITS:  # spelled so that it is refused as an id
            return f"{value:.{_EXACT_DIGITS}E}"
        if _ZERO_PADDED.fullmatch(cell.number_format):
            return cell_text(value).zfill(len(cell.number_format))
    return cell_text(value)
