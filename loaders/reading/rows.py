"""Split text into rows of cells. Every cell stays text, so ids are kept exactly."""

import csv
import io
import re
from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec, module_from_spec
from itertools import islice
from types import ModuleType

import pandas as pd

from graphrec.errors import InputError
from graphrec.loaders.reading import limits

Row = tuple[int, list[str]]  # the number of its first line, and its cells

_BATCH = 2_000  # rows; Python's own strings take several times the memory of a frame's
_ESCAPED_QUOTE = re.compile(rb'(?m)(^|\t)"([^"\t\n]*+"")++[^"\t\n]*+"(\t|$)')


def _own_csv() -> ModuleType:
    """A second instance of the csv module's parser, whose limit binds no other code."""
    spec = find_spec("_csv")
    assert spec
    assert spec.loader
    module = module_from_spec(spec)
    spec.loader.exec_module(module)
    module.field_size_limit(limits.LONGEST_CELL)
    return module


_CSV = _own_csv()


def split_rows(
    source: str, data: bytes, separator: str, quote: str, skip: int = 0
) -> Iterator[Row]:
    """The rows after the first `skip` lines. `quote` is empty where nothing is quoted."""
    if len(separator) > 1:  # the parser takes one character
        data, separator = data.replace(separator.encode(), b"\x1f"), "\x1f"
    if quote:  # and padding before a quoted cell, but not after it
        cell = f"(?:^|[{separator}]) *{quote}(?:[^{quote}]++|{quote}{quote})*+{quote}"
        data = re.sub(f"(?m)({cell}) *(?=[{separator}]|$)".encode(), rb"\1", data)
    reader = _CSV.reader(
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
            yield line, cells
            line = skip + 1 + reader.line_num
    except _CSV.Error as error:  # never skipped, as nothing shows where the row ends
        if "field limit" in str(error):
            raise InputError(
                f"{source}, line {line}: a cell, perhaps with an open quote, {limits.TOO_LONG}"
            ) from None
        raise InputError(
            f"{source}, line {line}: a quoted cell does not end properly ({error}). "
            "Close the quote at the end of the cell, and double any quote inside it."
        ) from None


def text_frame(rows: Iterable[Row], names: list[str], header: Sequence[str] = ()) -> pd.DataFrame:
    """Full rows by their lines, but for empty ones and the header where files were joined."""
    idle = ("".join(header), "")
    # Joined files may each bring their byte-order mark.
    kept = (row for row in rows if "".join(map(str.strip, row[1])).lstrip("\ufeff") not in idle)
    frames = []
    while batch := list(islice(kept, _BATCH)):
        frames.append(
            pd.DataFrame([row[1] for row in batch], [row[0] for row in batch], dtype="str")
        )
    return pd.concat(frames).set_axis(names, axis=1) if frames else pd.DataFrame(columns=names)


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
