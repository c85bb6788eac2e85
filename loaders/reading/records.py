"""JSON Lines and JSON arrays of objects."""

import json
import re
from collections.abc import Iterator

import pandas as pd

from graphrec.errors import InputError
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.table import Table
from graphrec.loaders.reading.wording import shown

_WAY_OUT = "The file must hold one JSON object on each line, or one array of objects."
_CONTENT = re.compile(r"\S")


def read_records(request: Request, text: str) -> Table:
    source = request.source
    values = list(_values(source, text))
    unit = "line"
    if len(values) == 1 and isinstance(array := values[0][1], list):
        values, unit = list(enumerate(array, 1)), "record"
    for number, value in values:
        if not isinstance(value, dict):
            raise InputError(f"{source}, {unit} {number}: {shown(value)} is no object. {_WAY_OUT}")
    # As objects, whole numbers beside a null do not become floats and lose digits.
    frame = pd.DataFrame([row for _, row in values], [number for number, _ in values], dtype=object)
    return Table(request, frame, "JSON", unit)


def _values(source: str, text: str) -> Iterator[tuple[int, object]]:
    """Each top-level value, with the line on which it starts."""
    decoder = json.JSONDecoder(object_pairs_hook=_object)
    line, start, end = 1, 0, 0
    while content := _CONTENT.search(text, end):
        line += text.count("\n", start, content.start())
        start = content.start()
        try:
            value, end = decoder.raw_decode(text, start)
        except json.JSONDecodeError as error:
            near = text[max(start, error.pos - 20) : error.pos + 20]
            raise InputError(
                f"{source}, line {error.lineno}: not JSON near {shown(near)} ({error.msg}). "
                f"{_WAY_OUT}"
            ) from None
        except (RecursionError, ValueError) as error:
            raise InputError(f"{source}, line {line}: {error}. Correct that record.") from None
        yield line, value


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    record = dict(pairs)
    if len(record) < len(pairs):
        for key, value in pairs:
            if record[key] != value:
                raise ValueError(f"the key {shown(key)} has two values")
    return record
