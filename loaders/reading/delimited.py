"""Text tables, with a header or in a published layout."""

import csv
from functools import cache
from itertools import compress

from graphrec.loaders.reading.cells import trimmed
from graphrec.loaders.reading.formats import Layout, find_format
from graphrec.loaders.reading.headers import HEADER_WITHIN, data_rows, header_row
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.rows import Shape, split_rows
from graphrec.loaders.reading.table import Table

_SEPARATORS = "\t;,| "  # in order of preference, where a header holds several
_UNIT_SEPARATOR = "\x1f"
_HEADER_WITHIN_BYTES = 2**17  # the longest cell that the csv module takes by default
_SNIFFED_CHARACTERS = 4096  # the sniffer's time grows with the square of this


def read_with_header(request: Request, data: bytes) -> Table:
    lines = data[:_HEADER_WITHIN_BYTES].splitlines(keepends=True)[:HEADER_WITHIN]
    split = cache(_split)
    # Words between spaces may be just a title.
    rows = ((c, 1 if sep == " " else sum(map(bool, c))) for c, sep, _ in map(split, lines))
    above = lines[: header_row(request, rows) + 1]
    header, separator, quote = split(above[-1])
    plain = "TSV" if separator == "\t" else f"CSV, separated by {separator!r}"
    format, names = find_format(header, plain)
    request.check_header(names)  # before the rows, whose faults would hide this one
    # An unquoted format has quotes after all once a spreadsheet has saved it another way.
    if not format.quoted and separator == "\t" and quote.encode() not in above[-1]:
        quote = ""
    shape = Shape(header, separator, quote, len(above) + 1, sum(map(len, above)))
    frame = data_rows(split_rows(request, data, shape)).set_axis(names, axis=1)
    return Table(request, frame, format, lists_in_text=True)


def read_with_layout(request: Request, data: bytes, layout: Layout) -> Table:
    separator, genres = layout.separator, layout.genre_flags
    if len(separator) > 1:  # the parsers take one character
        data = data.replace(separator.encode(), _UNIT_SEPARATOR.encode())
        separator = _UNIT_SEPARATOR
    shape = Shape(layout.columns + genres, separator, '"' if layout.format.quoted else "")
    frame = data_rows(split_rows(request, data, shape))
    if genres:
        flags = (frame[list(genres)].apply(trimmed) == "1").to_numpy()
        names = ["|".join(compress(genres, row)) for row in flags]
        frame = frame[list(layout.columns)].assign(genres=names)
    return Table(request, frame, layout.format, lists_in_text=True)


def _split(raw: bytes) -> tuple[list[str], str, str]:
    """A line's cells, separator and quote. Rows full of decimal commas or `a|b` get no say."""
    line = raw.decode(errors="ignore").rstrip("\r\n")  # it may be cut inside a character
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        dialect = sniffer.sniff(line[:_SNIFFED_CHARACTERS], _SEPARATORS)
    except csv.Error:  # a single column
        dialect = csv.excel
    cells = next(csv.reader([line], dialect, skipinitialspace=True))
    return [cell.strip() for cell in cells], dialect.delimiter, dialect.quotechar or '"'
