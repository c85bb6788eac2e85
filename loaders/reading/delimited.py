"""Text tables: with a header, in a published layout, or with columns known by position."""

import csv
import re
from collections.abc import Iterable
from dataclasses import replace
from functools import partial
from itertools import compress
from statistics import mode

from graphrec.loaders.reading.formats import Layout, find_format
from graphrec.loaders.reading.headers import HEADER_WITHIN, best_row, is_header, positions
from graphrec.loaders.reading.plain import split_plain
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.roles import CATALOGUE_ITEM, TRUSTED
from graphrec.loaders.reading.rows import Row, is_quoted_tsv, members, split_rows, table_of_rows
from graphrec.loaders.reading.table import Table

_SEPARATORS = "\t;,| "  # in order of preference, where a line holds several
_HEADER_WITHIN_BYTES = 2**17  # the longest cell that the csv module takes by default
_COMMENT = re.compile(r"\s*$|[#%]+( |$)")


def read_delimited(request: Request, data: bytes) -> Table:
    top, separator, quote, has_header = _first_row(request, data)
    rows = partial(split_rows, request.source, data, separator, quote, top)
    kind = "TSV" if separator == "\t" else f"CSV, separated by {separator!r}"
    _, first = next(rows(), (0, []))
    first = [cell.strip() for cell in first if cell or separator != " "]
    if has_header:
        frame = None if request.list_start() else split_plain(data, separator, quote, top, first)
        if frame is not None:
            format, names = find_format(first, kind)
            return Table(request, frame.set_axis(names, axis=1), format, lists_in_text=True)
        return table_of_rows(request, rows(), first, kind, separator, has_header=True)
    may_be_list = CATALOGUE_ITEM not in request.required and not request.list_start()
    if may_be_list and _is_adjacency_list(rows()):
        names = ["user_id", "trusted_id" if TRUSTED in request.required else "item_id"]
        return table_of_rows(request, rows(), names, "adjacency list", list_start=2)
    names = positions(request, first)
    return table_of_rows(request, rows(), names, f"{kind}, no header", separator)


def _first_row(request: Request, data: bytes) -> tuple[int, str, str, bool]:
    """How many lines precede it, the table's separator and quote, and whether it is a header."""
    lines = data[:_HEADER_WITHIN_BYTES].decode(errors="ignore").split("\n")  # cut anywhere
    comments = next((n for n, line in enumerate(lines) if not _COMMENT.match(line)), 0)
    lines = lines[: comments + HEADER_WITHIN]
    separators, quotes, cells = zip(*map(_split_alone, lines), strict=True)
    # Words between spaces may be just a title.
    widths = [1 if separators[n] == " " else sum(map(bool, row)) for n, row in enumerate(cells)]
    top = best_row(request, cells, [0] * comments + widths[comments:])
    separator = separators[top]
    below = [cells[n] for n in range(top + 1, len(lines)) if separators[n] == separator]
    has_header = is_header(request, cells[top], below)
    if not has_header:
        top = comments
        separator = mode(list(filter(None, separators[top:])) or [""])
    quote = quotes[top]
    # Even an unquoted format has quotes once a spreadsheet has saved it another way.
    if separator == "\t" and not (has_header and quote in lines[top]):
        may_be_quoted = find_format(cells[top], "")[0].quoted
        if not (may_be_quoted and is_quoted_tsv(request.source, data, len(cells[top]), top)):
            quote = ""
    return top, separator or ",", quote, has_header


def read_with_layout(request: Request, data: bytes, layout: Layout) -> Table:
    genres = layout.genre_flags
    rows = split_rows(request.source, data, layout.separator, "")
    table = table_of_rows(request, rows, [*layout.columns, *genres], "", layout.separator)
    frame = table.frame
    if genres:
        flags = frame[list(genres)].map(str.strip).to_numpy() == "1"
        frame = frame[list(layout.columns)]
        frame["genres"] = ["|".join(compress(genres, row)) for row in flags]
    return replace(table, frame=frame, format=layout.format)


def _is_adjacency_list(rows: Iterable[Row]) -> bool:
    """Whole numbers, one line for each user, and lengths too varied for a table with gaps."""
    users: set[str] = set()
    widths: set[int] = set()
    lengths: set[int] = set()
    for _, (user, *cells) in rows:
        items = members(cells)
        if user in users or not (user + "".join(items)).isdecimal():
            return False
        users.add(user)
        widths.add(len(items))
        lengths.add(sum(map(bool, items)))
    return len(lengths) > 2 and len(widths) > 1


def _split_alone(line: str) -> tuple[str, str, list[str]]:
    """A line's own separator, quote and cells, so that decimal commas or `a|b` below get no say."""
    if re.match(r"[^\s,;|]+::", line):
        return "::", '"', line.split("::")
    quote = "'" if re.match(r"'[^']*'([\t;,|]|$)", line) else '"'
    unquoted = re.sub(f"{quote}[^{quote}\t]*{quote}", "", line.strip(" "))
    separator = next((s for s in _SEPARATORS if s in unquoted), "")
    reader = csv.reader([line], delimiter=separator or ",", quotechar=quote, skipinitialspace=True)
    return separator, quote, [cell.strip() for cell in next(reader)]
