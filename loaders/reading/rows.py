"""Split the body of a text table into cells. Every cell stays text, so ids are kept exactly."""

import csv
import io
import re
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
import pyarrow.csv

from graphrec.errors import InputError
from graphrec.loaders.reading import limits
from graphrec.loaders.reading.files import line_at
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.wording import shown


@dataclass(frozen=True)
class Shape:
    columns: Sequence[str]
    separator: str
    quote: str  # empty where nothing is quoted
    first_line: int = 1  # of the rows
    first_byte: int = 0


def split_rows(request: Request, data: bytes, shape: Shape) -> pd.DataFrame:
    """The rows of UTF-8 data, each under the number of the line on which it starts."""
    _check_line_lengths(request.source, data)
    frame = _regular_rows(data, shape)
    if frame is None:
        frame = _irregular_rows(request, data[shape.first_byte :].decode(), shape)
    return frame.set_axis(list(shape.columns), axis=1)


def _check_line_lengths(source: str, data: bytes) -> None:
    start = 0
    while (end := start + limits.LONGEST_LINE + 1) <= len(data):
        last = data.rfind(b"\n", start, end)
        last = max(last, data.rfind(b"\r", max(start, last), end))
        if last < 0:
            raise InputError(
                f"{source}, line {line_at(data, start)} has over {limits.LONGEST_LINE:,} bytes, "
                "the limit for a line. Check that the file is a table."
            )
        start = last + 1


def _regular_rows(data: bytes, shape: Shape) -> pd.DataFrame | None:
    """The fast way, for full rows with tidy quotes."""
    body = pa.py_buffer(data)[shape.first_byte :]
    quoted = bool(shape.quote) and data.find(shape.quote.encode(), shape.first_byte) >= 0
    # Parsing is quicker where every line is known to be a row.
    multiline = quoted and not _has_tidy_quotes(body, shape, never_quoted="\r\n")
    if multiline and not _has_tidy_quotes(body, shape):
        return None
    names = [str(position) for position in range(len(shape.columns))]
    try:
        rows = pyarrow.csv.read_csv(
            pa.BufferReader(body),
            pyarrow.csv.ReadOptions(column_names=names),
            pyarrow.csv.ParseOptions(
                delimiter=shape.separator,
                quote_char=quoted and shape.quote,
                newlines_in_values=multiline,
                ignore_empty_lines=False,
            ),
            pyarrow.csv.ConvertOptions(
                column_types=dict.fromkeys(names, pa.large_string()), check_utf8=False
            ),
        )
    except pa.ArrowInvalid:
        return None
    frame: pd.DataFrame = rows.to_pandas()
    frame.index += shape.first_line
    if multiline:
        breaks = sum(pc.count_substring(cells, "\n").to_numpy() for cells in rows.columns)
        frame.index += np.cumsum(breaks) - breaks
    return frame


def _has_tidy_quotes(body: pa.Buffer, shape: Shape, never_quoted: str = "") -> bool:
    """Arrow does not check this, and would let a quote that is never closed swallow rows."""
    edge, quote = f"{shape.separator}\r\n", shape.quote
    inside = f"(?:[^{quote}{never_quoted}]|{quote}{quote})*"
    cell = f"(?:{quote}{inside}{quote} *| *(?:[^{quote}{edge} ][^{edge}]*)?)"
    offsets = pa.py_buffer(np.array([0, body.size], np.int64))
    whole = pa.Array.from_buffers(pa.large_binary(), 1, [None, offsets, body])
    return bool(pc.match_substring_regex(whole, f"^{cell}(?:[{edge}]{cell})*$")[0].as_py())


def _irregular_rows(request: Request, text: str, shape: Shape) -> pd.DataFrame:
    """The slow way, which forgives padding and empty rows, and names the line of a fault."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.LONGEST_CELL))
    if quote := shape.quote:  # the strict reader takes padding before a quoted cell, not after it
        cell = f"(?:^|[{shape.separator}]) *{quote}(?:[^{quote}]++|{quote}{quote})*+{quote}"
        text = re.sub(f"(?m)({cell}) *(?=[{shape.separator}\r]|$)", r"\1", text)
    reader = csv.reader(
        io.StringIO(text, newline=None),
        delimiter=shape.separator,
        quotechar=shape.quote or None,
        quoting=csv.QUOTE_MINIMAL if shape.quote else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    source, width, line = request.source, len(shape.columns), shape.first_line
    rows: dict[int, list[str]] = {}
    try:
        for cells in reader:
            if len(cells) >= width and not "".join(cells[width:]).strip():
                rows[line] = cells[:width]
            elif "".join(cells).strip():
                request.faults.add(
                    line,
                    f"{source}, line {line}: {shown(shape.separator.join(cells))} has "
                    f"{len(cells)} cells, not {width}. Give every row one cell for each column, "
                    f"and put quotes around a cell that holds {shape.separator!r}.",
                )
            line = shape.first_line + reader.line_num
    except csv.Error as error:  # never skipped, as nothing shows where the row ends
        if "field limit" in str(error):
            raise InputError(
                f"{source}, line {line}: a cell, perhaps with an open quote, {limits.TOO_LONG}"
            ) from None
        raise InputError(
            f"{source}, line {line}: a quoted cell does not end properly ({error}). "
            "Close the quote at the end of the cell, and double any quote inside it."
        ) from None
    return pd.DataFrame(list(rows.values()), list(rows), range(width), dtype="str")
