"""JSON Lines, JSON arrays of objects, and lines of Python literals."""

import ast
import json
import re
from collections.abc import Iterator

import pandas as pd

from graphrec.errors import InputError
from graphrec.loaders.reading import limits
from graphrec.loaders.reading.formats import find_format
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.table import Table
from graphrec.loaders.reading.wording import shown

_WAY_OUT = "The file must hold one JSON object on each line, or one array of objects."
_CONTENT = re.compile(r"\S")
_ARRAY = re.compile(r"\s*\[")
_WHOLE_LINE = re.compile(r"(?m)^\{.*\}[ \t]*$")
_LITERAL = re.compile(r"\s*\{u?'")


class _BadRecordError(InputError):
    """A fault that ends with its line, in a file that has a record on each."""


def read_records(request: Request, text: str) -> Table:
    source, unit = request.source, "line"
    if not _ARRAY.match(text) and _WHOLE_LINE.search(text):
        values = list(_lines(request, text))
    else:
        values = list(_values(source, text))
    if len(values) == 1 and isinstance(array := values[0][1], list):
        values, unit = list(enumerate(array, 1)), "record"
    records = []
    for number, value in values:
        if isinstance(value, dict):
            records.append((number, value))
        else:
            message = f"{source}, {unit} {number}: {shown(value)} is no object. {_WAY_OUT}"
            request.faults.add(number, message)
    kind = "JSON Lines" if unit == "line" else "JSON"
    return table_of_records(request, records, len(text), kind, unit)


def table_of_records(
    request: Request,
    records: list[tuple[int, dict[str, object]]],
    size: int,
    kind: str,
    unit: str = "line",
    lists_in_text: bool = False,
) -> Table:
    """The numbered records of a file of `size` bytes. Each gets a cell for every key of any."""
    rows = [record for _, record in records]
    limits.check_growth(request.source, size, 8 * len(rows) * len(set().union(*rows)))
    # As objects, whole numbers beside a null do not become floats and lose digits.
    frame = pd.DataFrame(rows, [number for number, _ in records], dtype=object)
    format, names = find_format([str(name) for name in frame.columns], kind)
    return Table(request, frame.set_axis(names, axis=1), format, unit, lists_in_text)


def _lines(request: Request, text: str) -> Iterator[tuple[int, object]]:
    for number, line in enumerate(text.split("\n"), 1):
        try:
            if _LITERAL.match(line):
                yield number, _literal(f"{request.source}, line {number}", line)
            else:
                yield from list(_values(request.source, line, number))
        except _BadRecordError as error:
            request.faults.add(number, str(error))


def _literal(where: str, line: str) -> object:
    if len(line) > limits.LONGEST_LITERAL:
        raise InputError(
            f"{where} has over {limits.LONGEST_LITERAL:,} characters, the limit for a Python "
            "literal. Write the file as JSON."
        )
    try:
        value = ast.literal_eval(line.strip())
    except MemoryError, RecursionError, SyntaxError, TypeError, ValueError:
        raise _BadRecordError(
            f"{where}: {shown(line)} is neither JSON nor a Python literal. {_WAY_OUT}"
        ) from None
    if limits.too_deep(value):
        raise InputError(f"{where}: the record {limits.TOO_DEEP}")
    return value


def _values(source: str, text: str, first_line: int = 1) -> Iterator[tuple[int, object]]:
    """Each top-level value, with the line on which it starts."""
    line, start, end = first_line, 0, 0
    while content := _CONTENT.search(text, end):
        line += text.count("\n", start, content.start())
        start = content.start()
        try:
            value, end = _DECODER.raw_decode(text, start)
            brackets = text.count("[", start, end) + text.count("{", start, end)
            if brackets > limits.DEEPEST and limits.too_deep(value):
                raise RecursionError
        except json.JSONDecodeError as error:
            near = text[max(start, error.pos - 20) : error.pos + 20]
            raise _BadRecordError(
                f"{source}, line {first_line + error.lineno - 1}: not JSON near {shown(near)} "
                f"({error.msg}). {_WAY_OUT}"
            ) from None
        except RecursionError:
            raise InputError(f"{source}, line {line}: the record {limits.TOO_DEEP}") from None
        except ValueError as error:
            raise _BadRecordError(f"{source}, line {line}: {error}. Correct that record.") from None
        yield line, value


def _object(pairs: list[tuple[str, object]]) -> dict[str, object]:
    record = dict(pairs)
    if len(record) < len(pairs):
        for key, value in pairs:
            if record[key] != value:
                raise ValueError(f"the key {shown(key)} has two values")
    return record


_DECODER = json.JSONDecoder(object_pairs_hook=_object)
