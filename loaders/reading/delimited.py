"""Text tables: with a header, in a published layout, or with columns known by position."""

import csv
import re
from collections.abc import Iterable, Iterator
from itertools import compress
from statistics import mode
from typing import NamedTuple

from graphrec.loaders.reading.formats import Format, Layout, find_format
from graphrec.loaders.reading.headers import HEADER_WITHIN, best_row, is_header, positions
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.roles import CATALOGUE_ITEM
from graphrec.loaders.reading.rows import Row, is_quoted_tsv, split_rows, text_frame
from graphrec.loaders.reading.table import Table
from graphrec.loaders.reading.wording import shown

_SEPARATORS = "\t;,| "  # in order of preference, where a header holds several
_HEADER_WITHIN_BYTES = 2**17  # the longest cell that the csv module takes by default
_SNIFFED_CHARACTERS = 4096  # the sniffer's time grows with the square of this
_COMMENTS = re.compile(rb"(([#%]( .*)?)?\n)*+")


class _Line(NamedTuple):
    text: str
    cells: list[str]
    separator: str
    quote: str


def read_delimited(request: Request, data: bytes) -> Table:
    lines = _first_lines(data)
    # Words between spaces may be just a title.
    widths = [1 if line.separator == " " else sum(map(bool, line.cells)) for line in lines]
    above = best_row(request, [line.cells for line in lines], widths)
    text, cells, separator, quote = lines[above]
    below = [line.cells for line in lines[above + 1 :] if line.separator == separator]
    if not is_header(request, cells, [row for row in below if len(row) == len(cells)]):
        return _read_without_header(request, data)
    # Even an unquoted format has quotes once a spreadsheet has saved it another way.
    if separator == "\t" and quote not in text:
        may_be_quoted = find_format(cells, "")[0].quoted
        if not (may_be_quoted and is_quoted_tsv(request.source, data, len(cells), above)):
            quote = ""
    rows = split_rows(request.source, data, separator, quote, above)
    header = [name.strip() for name in next(rows)[1]]
    format, names = find_format(header, _kind(separator))
    request.check_header(names)  # before the rows, whose faults would hide this one
    frame = text_frame(_full(request, rows, len(names), separator), names, header)
    return Table(request, frame, format, lists_in_text=True)


def read_with_layout(request: Request, data: bytes, layout: Layout) -> Table:
    separator, genres = layout.separator, layout.genre_flags
    names = [*layout.columns, *genres]
    rows = split_rows(request.source, data, separator, "")
    frame = text_frame(_full(request, rows, len(names), separator), names)
    if genres:
        flags = frame[list(genres)].map(str.strip).to_numpy() == "1"
        frame = frame[list(layout.columns)]
        frame["genres"] = ["|".join(compress(genres, row)) for row in flags]
    return Table(request, frame, layout.format, lists_in_text=True)


def _read_without_header(request: Request, data: bytes) -> Table:
    body = _COMMENTS.sub(b"", data, count=1)
    skip = data.count(b"\n", 0, len(data) - len(body))
    lines = [line for line in _first_lines(body) if line.cells] or [_sniff("")]
    separator = mode(line.separator for line in lines)
    is_quoted = separator != "\t" or is_quoted_tsv(request.source, data, len(lines[0].cells), skip)

    def rows() -> Iterator[Row]:
        for line, cells in split_rows(
            request.source, data, separator, '"' if is_quoted else "", skip
        ):
            if any(map(str.strip, cells)):
                yield line, cells[:-1] if separator == " " and not cells[-1] else cells

    start, first = request.list_start(), next(rows(), (0, []))[1]
    may_be_list = separator in " \t" and CATALOGUE_ITEM not in request.required
    if start:
        names = positions(request, [*first[: start - 1], "..."])
    elif may_be_list and _is_adjacency_list(rows()):
        start, names = 2, ["user_id", "item_id"]
    else:
        names = positions(request, first)
        frame = text_frame(_full(request, rows(), len(names), separator), names)
        return Table(request, frame, Format(f"{_kind(separator)}, no header"), lists_in_text=True)
    pairs = (
        (line, [*cells[: start - 1], member])
        for line, cells in rows()
        for member in cells[start - 1 :]
        if member.strip()
    )
    return Table(request, text_frame(pairs, names), Format("adjacency list"))


def _is_adjacency_list(rows: Iterable[Row]) -> bool:
    """Whole numbers, one line for each user, and lengths too varied for a table with gaps."""
    users: set[str] = set()
    lengths: set[int] = set()
    for _, (user, *items) in rows:
        if user in users or not (user + "".join(items)).isdecimal():
            return False
        users.add(user)
        lengths.add(sum(map(bool, items)))
    return len(lengths) > 2


def _full(request: Request, rows: Iterable[Row], width: int, separator: str) -> Iterator[Row]:
    """The rows with a cell for each column. The others are faults, unless they are empty."""
    for line, cells in rows:
        if len(cells) >= width and not "".join(cells[width:]).strip():
            yield line, cells[:width]
        elif "".join(cells).strip():
            request.faults.add(
                line,
                f"{request.source}, line {line}: {shown(separator.join(cells))} has "
                f"{len(cells)} cells, not {width}. Give every row one cell for each column, "
                f"and put quotes around a cell that holds {separator!r}.",
            )


def _first_lines(data: bytes) -> list[_Line]:
    text = data[:_HEADER_WITHIN_BYTES].decode(errors="ignore")  # it may be cut inside a character
    return [_sniff(line) for line in text.split("\n")[:HEADER_WITHIN]]


def _sniff(line: str) -> _Line:
    """One line by itself, so that rows full of decimal commas or `a|b` get no say."""
    if re.match(r"\w+::", line):
        return _Line(line, line.split("::"), "::", '"')
    sniffer = csv.Sniffer()
    sniffer.preferred = list(_SEPARATORS)
    try:
        dialect = sniffer.sniff(line[:_SNIFFED_CHARACTERS], _SEPARATORS)
    except csv.Error:  # a single column
        dialect = csv.excel
    cells = next(csv.reader([line], dialect, skipinitialspace=True))
    return _Line(line, [c.strip() for c in cells], dialect.delimiter, dialect.quotechar or '"')


def _kind(separator: str) -> str:
    return "TSV" if separator == "\t" else f"CSV, separated by {separator!r}"
