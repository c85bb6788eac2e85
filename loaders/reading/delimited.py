"""Text tables: find the header, then keep the rows that hold data."""

import csv
from collections.abc import Sequence
from itertools import compress

import pandas as pd

from graphrec.loaders.reading.cells import trimmed
from graphrec.loaders.reading.layouts import Layout
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.rows import Shape, split_rows
from graphrec.loaders.reading.table import Table

_SEPARATORS = "\t;,| "  # in order of preference, where a header holds several
_UNIT_SEPARATOR = "\x1f"
_HEADER_WITHIN_BYTES = 16_384
_HEADER_WITHIN_LINES = 30


def read_with_header(request: Request, data: bytes) -> Table:
    shape = _find_header(data, request)
    request.check_header(shape.columns)  # before the rows, whose faults would hide this one
    form = "TSV" if shape.separator == "\t" else f"CSV, separated by {shape.separator!r}"
    return Table(request, _data_rows(request.source, data, shape), form, lists_in_text=True)


def read_with_layout(request: Request, data: bytes, layout: Layout) -> Table:
    separator, genres = layout.separator, layout.genre_flags
    if len(separator) > 1:  # the parsers take one character
        data = data.replace(separator.encode(), _UNIT_SEPARATOR.encode())
        separator = _UNIT_SEPARATOR
    frame = _data_rows(request.source, data, Shape(layout.columns + genres, separator, quote=""))
    if genres:
        flags = (frame[list(genres)].apply(trimmed) == "1").to_numpy()
        names = ["|".join(compress(genres, row)) for row in flags]
        frame = frame[list(layout.columns)].assign(genres=names)
    return Table(request, frame, lists_in_text=True)


def _find_header(data: bytes, request: Request) -> Shape:
    """The first line that names the required columns, or else comes closest."""
    required = request.required
    lines = data[:_HEADER_WITHIN_BYTES].splitlines(keepends=True)[:_HEADER_WITHIN_LINES]
    seen: list[tuple[tuple[int, bool], Shape]] = []
    for count in range(1, len(lines) + 1):
        shape = _last_as_header(lines[:count])
        named, width = (
            sum(bool(request.candidates(role, shape.columns)) for role in required),
            _width(shape),
        )
        # One cell such as "Movie" does not make a header of a row under a line as wide as itself.
        if named == 1 and any(_width(above) >= max(width, 2) for _, above in seen):
            continue
        # A title such as "Product list" names a column too, so a line of several cells beats it.
        fitness = (named, width > 1)
        if fitness == (len(required), True):
            return shape
        seen.append((fitness, shape))
    return max(seen, key=lambda candidate: candidate[0])[1]


def _width(header: Shape) -> int:
    """How many columns have names. Words between spaces may be just a title."""
    return 1 if header.separator == " " else sum(map(bool, header.columns))


def _last_as_header(lines: Sequence[bytes]) -> Shape:
    line = lines[-1].decode(errors="ignore").rstrip("\r\n")  # it may be cut inside a character
    # Only the header decides the dialect: rows full of decimal commas or `a|b` would mislead.
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        dialect = sniffer.sniff(line, _SEPARATORS)
    except csv.Error:  # a single column
        dialect = csv.excel
    names = [name.strip() for name in next(csv.reader([line], dialect, skipinitialspace=True))]
    quote = dialect.quotechar or '"'
    return Shape(names, dialect.delimiter, quote, len(lines) + 1, sum(map(len, lines)))


def _data_rows(source: str, data: bytes, shape: Shape) -> pd.DataFrame:
    """All but the empty rows, and the header where files were joined end to end."""
    frame = split_rows(source, data, shape)
    first = trimmed(frame.iloc[:, 0])
    suspects = (first == "") | (first == shape.columns[0])
    if not suspects.any():
        return frame
    cells = frame[suspects].apply(trimmed)
    idle = (cells == "").all(axis=1) | (cells == list(shape.columns)).all(axis=1)
    return frame.drop(cells.index[idle])
