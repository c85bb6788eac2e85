"""Results on standard output, in which users' text stays text."""

import csv
import io
import json
import re
from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import click

if TYPE_CHECKING:
    import pandas as pd

Row = Mapping[str, Any]

_CONTROLS = re.compile("[\x00-\x1f\x7f-\x9f\u202a-\u202e\u2066-\u2069\ud800-\udfff]")
_FORMULA = re.compile(r"\s*[=+@-](?!\d+$)|[\t\r]")


def printable(text: str) -> str:
    """Spell out the characters that a terminal would obey."""
    return _CONTROLS.sub(lambda found: found[0].encode("unicode_escape").decode(), text)


def print_rows(rows: Sequence[Row], columns: Sequence[str], format: str) -> None:
    if format == "json":
        print_json([{column: row[column] for column in columns} for row in rows])
    elif format == "csv":
        writer = csv.writer(text := io.StringIO(), lineterminator="\n")
        writer.writerow(map(_inert, columns))
        writer.writerows([_inert(row[column]) for column in columns] for row in rows)
        click.echo(text.getvalue().encode(), nl=False)  # UTF-8, whatever the locale
    else:
        click.echo("\n".join(table_lines(rows, columns)))


def print_frame(table: pd.DataFrame, format: str) -> None:
    """A missing value is null, or an empty cell."""
    rows: Any = table.astype(object).where(table.notna(), None).to_dict("records")
    print_rows(rows, list(table.columns), format)


def print_record(record: Row, format: str) -> None:
    if format == "json":
        print_json(record)
    elif format == "csv":
        print_rows([record], list(record), format)
    else:
        record = {key: value for key, value in record.items() if value != {}}
        width = max(map(len, record))
        click.echo("\n".join(f"{k:{width}}  {_cell(v)}".rstrip() for k, v in record.items()))


def print_json(value: object) -> None:
    click.echo(json.dumps(value, indent=2))


def table_lines(rows: Sequence[Row], columns: Sequence[str]) -> list[str]:
    """A header, then one line per row. No cell is cut, so every id can be copied."""
    cells = [
        list(map(printable, columns)),
        *([_cell(row[column]) for column in columns] for row in rows),
    ]
    widths = [max(map(len, column)) for column in zip(*cells, strict=True)]
    numeric = [any(isinstance(row[column], int | float) for row in rows) for column in columns]
    lines = [
        "  ".join(
            cell.rjust(width) if right else cell.ljust(width)
            for cell, width, right in zip(line, widths, numeric, strict=True)
        ).rstrip()
        for line in cells
    ]
    return [click.style(lines[0], bold=True), *lines[1:]]


def _cell(value: object) -> str:
    if isinstance(value, Mapping):
        if "_labels" in value:
            name = next((value[key] for key in ("label", "id", "name") if key in value), "")
            return printable(f"({':'.join(value['_labels'])} {name})")
        if "_type" in value:
            return printable(f"[{value['_type']}]")
        return printable(", ".join(f"{k} {v}" for k, v in value.items() if v is not None))
    if isinstance(value, list):
        return "; ".join(map(_cell, value))
    if isinstance(value, float):
        return f"{value:.4f}"
    return "" if value is None else printable(str(value))


def _inert(value: object) -> object:
    """A leading apostrophe keeps a spreadsheet from running text as a formula."""
    if isinstance(value, list | dict):
        value = json.dumps(value, ensure_ascii=False)
    if not isinstance(value, str):
        return value
    return f"'{printable(value)}" if _FORMULA.match(value) else printable(value)
