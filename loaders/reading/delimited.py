"""Text tables. Every cell stays text, so that ids are kept exactly."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import compress

import pandas as pd
import pyarrow as pa
import pyarrow.csv

from graphrec.errors import InputError
from graphrec.loaders.reading.layouts import Layout
from graphrec.loaders.reading.roles import Role
from graphrec.loaders.reading.table import Table, missing_column, shown

_SEPARATORS = "\t;,| "  # in order of preference, where a header holds several
_UNIT_SEPARATOR = "\x1f"
_HEADER_WITHIN_CHARACTERS = 65_536
_HEADER_WITHIN_LINES = 30
_LONGEST_CELL = 2**24


@dataclass(frozen=True)
class _Shape:
    columns: Sequence[str]
    separator: str
    quote: str | None
    first_line: int  # of the rows


def read_with_header(source: str, text: str, required: Sequence[Role]) -> Table:
    """The header is the first line that names most of the required columns."""
    lines = text[:_HEADER_WITHIN_CHARACTERS].split("\n")[:_HEADER_WITHIN_LINES]
    headers = [_header(line, number) for number, line in enumerate(lines, 1)]
    shape = max(headers, key=lambda header: _fitness(header, required))
    for role in required:  # before the rows, whose faults would hide this one
        if not role.candidates(shape.columns):
            raise missing_column(source, role, shape.columns)
    start = sum(len(line) + 1 for line in lines[: shape.first_line - 1])
    frame = _rows(source, text[start:], shape)
    # Files that were joined end to end repeat their header.
    return Table(source, _without(frame, shape.columns), lists_in_text=True)


def read_with_layout(source: str, text: str, layout: Layout) -> Table:
    separator = layout.separator
    if len(separator) > 1:  # the parsers take one character
        text, separator = text.replace(separator, _UNIT_SEPARATOR), _UNIT_SEPARATOR
    frame = _rows(source, text, _Shape(layout.columns + layout.genre_flags, separator, None, 1))
    if genres := layout.genre_flags:
        flags = (frame[list(genres)] == "1").to_numpy()
        names = ["|".join(compress(genres, row)) for row in flags]
        frame = frame[list(layout.columns)].assign(genres=names)
    return Table(source, frame, lists_in_text=True)


def _header(line: str, number: int) -> _Shape:
    # Only the header decides the dialect: rows full of decimal commas or `a|b` would mislead.
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        dialect = sniffer.sniff(line, _SEPARATORS)
    except csv.Error:  # a single column
        dialect = csv.excel
    names = next(csv.reader([line], dialect, skipinitialspace=True), [])
    return _Shape(
        [name.strip() for name in names], dialect.delimiter, dialect.quotechar, number + 1
    )


def _fitness(header: _Shape, required: Sequence[Role]) -> tuple[int, bool]:
    named = sum(bool(role.candidates(header.columns)) for role in required)
    # A title such as "Product list" also names a column, if spaces are taken for separators.
    return named, header.separator != " " and sum(map(bool, header.columns)) > 1


def _rows(source: str, text: str, shape: _Shape) -> pd.DataFrame:
    frame = _regular_rows(text, shape)
    if frame is None:
        frame = _irregular_rows(source, text, shape)
    for position in frame.columns:
        frame[position] = frame[position].str.strip()
    return _without(frame.set_axis(list(shape.columns), axis=1), [""] * len(shape.columns))


def _regular_rows(text: str, shape: _Shape) -> pd.DataFrame | None:
    """The fast way, for one full row on each line. Arrow would let a stray quote swallow rows."""
    quoted = shape.quote is not None and shape.quote in text
    if quoted and (
        text.count(str(shape.quote)) % 2 or re.search(f"[{shape.separator}] +{shape.quote}", text)
    ):
        return None
    names = [str(position) for position in range(len(shape.columns))]
    try:
        rows = pyarrow.csv.read_csv(
            pa.BufferReader(text.encode()),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=shape.separator, quote_char=shape.quote or False, ignore_empty_lines=False
            ),
            pyarrow.csv.ConvertOptions(column_types=dict.fromkeys(names, pa.large_string())),
        )
    except pa.ArrowInvalid:
        return None
    if quoted and len(rows) != text.count("\n") + (not text.endswith("\n")):
        return None
    frame: pd.DataFrame = rows.to_pandas()
    return frame.set_axis(pd.RangeIndex(shape.first_line, shape.first_line + len(frame)))


def _irregular_rows(source: str, text: str, shape: _Shape) -> pd.DataFrame:
    """The strict way, which follows cells over several lines and names the line of a fault."""
    csv.field_size_limit(max(csv.field_size_limit(), _LONGEST_CELL))
    reader = csv.reader(
        io.StringIO(text),
        delimiter=shape.separator,
        quotechar=shape.quote,
        quoting=csv.QUOTE_MINIMAL if shape.quote else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    width, line = len(shape.columns), shape.first_line
    rows: dict[int, list[str]] = {}
    try:
        for cells in reader:
            if len(cells) >= width and not "".join(cells[width:]).strip():
                rows[line] = cells[:width]
            elif "".join(cells).strip():
                raise InputError(
                    f"{source}, line {line}: {shown(shape.separator.join(cells))} has "
                    f"{len(cells)} cells, not {width}. Give every row one cell for each column, "
                    f"and put quotes around a cell that holds {shape.separator!r}."
                )
            line = shape.first_line + reader.line_num
    except csv.Error as error:
        raise InputError(
            f"{source}, line {line}: a quoted cell does not end properly ({error}). "
            "Close the quote at the end of the cell, and double any quote inside it."
        ) from None
    return pd.DataFrame(list(rows.values()), list(rows), range(width), dtype="str")


def _without(frame: pd.DataFrame, cells: Sequence[str]) -> pd.DataFrame:
    """The frame less the rows that are exactly these cells."""
    same = pd.Series(True, frame.index)
    for position, cell in enumerate(cells):
        same &= frame.iloc[:, position] == cell
        if not same.any():
            return frame
    return frame[~same]
