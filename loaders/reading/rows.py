"""Split text into rows of cells. Every cell stays text, so ids are kept exactly."""

import csv
import io
import re
from collections.abc import Iterable, Iterator
from itertools import batched

import pandas as pd

from graphrec.errors import InputError
from graphrec.loaders.reading import limits
from graphrec.loaders.reading.formats import find_format
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.table import Table
from graphrec.loaders.reading.wording import shown

Row = tuple[int, list[str]]  # the number of its first line, and its cells

_BATCH = 2_000  # rows; Python's own strings take several times the memory of a frame's
_ESCAPED_QUOTE = re.compile(rb'(?m)(^|\t)"([^"\t\n]*+"")++[^"\t\n]*+"(\t|$)')


def split_rows(
    source: str, data: bytes, separator: str, quote: str, skip: int = 0
) -> Iterator[Row]:
    """The rows after the first `skip` lines, but for empty ones. `quote` may be empty."""
    # The limit is the whole process's, so it is never lowered.
    csv.field_size_limit(max(csv.field_size_limit(), limits.LONGEST_CELL))
    if len(separator) > 1:  # the parser takes one character
        data, separator = data.replace(separator.encode(), b"\x1f"), "\x1f"
    if quote and f"{quote} ".encode() in data:  # and padding before a quoted cell, but not after it
        cell = f"(?:^|[{separator}]) *{quote}(?:[^{quote}]++|{quote}{quote})*+{quote}"
        data = re.sub(f"(?m)({cell}) *(?=[{separator}]|$)".encode(), rb"\1", data)
    reader = csv.reader(
        _lines(source, data, skip),
        delimiter=separator,
        quotechar=quote or None,
        quoting=csv.QUOTE_MINIMAL if quote else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = skip + 1
    try:
        for cells in reader:
            if "".join(cells).strip():
                yield line, cells
            line = skip + 1 + reader.line_num
    except csv.Error as error:  # never skipped, as nothing shows where the row ends
        if "field limit" in str(error):
            raise InputError(
                f"{source}, line {line}: a cell, perhaps with an open quote, {limits.TOO_LONG}"
            ) from None
        raise InputError(
            f"{source}, line {line}: a quoted cell does not end properly ({error}). "
            "Close the quote at the end of the cell, and double any quote inside it."
        ) from None


def table_of_rows(
    request: Request,
    rows: Iterable[Row],
    header: list[str],
    kind: str,
    separator: str = ",",
    has_header: bool = False,
    list_start: int = 0,
) -> Table:
    """A table whose columns `header` names. With `has_header`, rows that repeat it are left out.

    From the position `list_start`, or one given as in `item=2-`, each cell makes a row.
    """
    if has_header:  # joined files may each bring their own, and a byte-order mark
        joined = "".join(header)
        rows = (row for row in rows if "".join(map(str.strip, row[1])).lstrip("\ufeff") != joined)
    if start := list_start or request.list_start():
        header = header[:start]
        rows = (
            (line, [*cells[: start - 1], member])
            for line, cells in rows
            for member in filter(str.strip, members(cells[start - 1 :]))
        )
    format, names = find_format(header, kind)
    frames = [pd.DataFrame(columns=range(len(names)), dtype="str")]
    for batch in batched(_full(request, rows, names, separator), _BATCH, strict=False):
        lines, cells = zip(*batch, strict=True)
        frames.append(pd.DataFrame(list(cells), list(lines), dtype="str"))
    return Table(request, pd.concat(frames).set_axis(names, axis=1), format, lists_in_text=True)


def members(cells: list[str]) -> list[str]:
    """The cells of a list, which may also be one cell of whole numbers: `4 8 15` or `4,8,15`."""
    is_joined = len(cells) == 1 and re.fullmatch(r"[\d ,]+", cells[0])
    return re.findall(r"\d+", cells[0]) if is_joined else cells


def _full(request: Request, rows: Iterable[Row], names: list[str], separator: str) -> Iterator[Row]:
    """The rows with a cell for each column. The others are faults."""
    width = len(names)
    for line, cells in rows:
        if len(cells) >= width and not "".join(cells[width:]).strip():
            yield line, cells[:width]
            continue
        if not request.faults.skip:
            request.check_header(names)  # a wrong header is the likelier cause
        request.faults.add(
            line,
            f"{request.source}, line {line}: {shown(separator.join(cells))} has "
            f"{len(cells)} cells, not {width}. Give every row one cell for each column, "
            f"and put quotes around a cell that holds {separator!r}.",
        )


def is_quoted_tsv(source: str, data: bytes, width: int, skip: int) -> bool:
    """Some programs quote a TSV's cells as in CSV. For others a quote is just a character."""
    if b'"' not in data:
        return False
    try:
        rows = split_rows(source, data, "\t", '"', skip)
        return not any(_joins_full_rows("\t".join(cells), width) for _, cells in rows)
    except InputError:  # a file that doubles its quotes is quoted, and damaged
        return bool(_ESCAPED_QUOTE.search(data))


def _joins_full_rows(text: str, width: int) -> bool:
    """As `"Slim` and a later `12"` would, if taken for the two ends of one cell."""
    lines = [line for line in text.split("\n") if line]
    return len(lines) > 1 and all(line.count("\t") == width - 1 for line in lines)


def _lines(source: str, data: bytes, skip: int) -> Iterator[str]:
    for number, line in enumerate(io.BytesIO(data), 1):
        if len(line) > limits.LONGEST_LINE:
            raise InputError(
                f"{source}, line {number} has over {limits.LONGEST_LINE:,} bytes, "
                "the limit for a line. Check that the file is a table."
            )
        if number > skip:
            yield line.decode()
