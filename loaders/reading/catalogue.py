"""A catalogue: each item's attributes, as text."""

import ast
import html.entities
import json
import re
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import suppress
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from graphrec.core.arguments import LONGEST_ID
from graphrec.core.availability import is_available
from graphrec.errors import InputError
from graphrec.loaders.reading import limits, roles
from graphrec.loaders.reading.cells import COLLECTIONS, NOT_UTF8, cell_text, ids, texts
from graphrec.loaders.reading.options import Reading
from graphrec.loaders.reading.product_exports import ProductExport, find_product_export
from graphrec.loaders.reading.sources import Source, open_table
from graphrec.loaders.reading.table import Column, Table
from graphrec.loaders.reading.variants import one_of, variants_of
from graphrec.loaders.reading.wording import shown

Value = str | list[str] | None
Attributes = dict[str, Value]

# In a DataFrame, a cell that leaves the stored value alone, where an empty one would remove it.
UNSAID: Any = object()

# With the semicolon only: browsers' laxer rule would spoil "Salt&copy" and "?a=1&region=2".
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,32};)")
# Row numbers, as pandas saves and reads them.
_UNNAMED = re.compile(r"(unnamed: \d+)?")
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)
# What scraping leaves of a page in place of a title: a tag with no end, or the end of one.
_DEBRIS = re.compile(r'<\w+ [\w-]+="[^>]*|[^<]*" ?/>')
_WRITTEN_LIST = re.compile(r"""\[+\s*(["'].*["']\s*)?\]+""", re.DOTALL)


class _PastLimitError(Exception):
    """A value is too long or too deep."""


def read_catalogue(source: Source, reading: Reading | None = None) -> dict[str, Attributes]:
    """Each item's attributes by its id. The title column, if there is one, is called `title`."""
    table = open_table(source, reading, (roles.CATALOGUE_ITEM,), (roles.TITLE,))
    if platform := find_product_export(list(table.frame.columns)):
        table = replace(table, format=replace(table.format, name=platform.name))
    id_column = table.require(roles.CATALOGUE_ITEM)
    columns = _attribute_columns(table, id_column, platform)
    values = [attribute_values(column, name == "title") for name, column in columns.items()]
    if roles.AVAILABLE.key in table.request.reading.columns:
        _add_availability(table, columns, values)
    rows = [
        {name: value for name, value in zip(columns, cells, strict=True) if value is not UNSAID}
        for _, *cells in zip(id_column.cells, *values, strict=True)
    ]
    items = _variants(platform, id_column, rows) if platform else _one_row_each(id_column, rows)
    table.report([column.name for column in columns.values()])
    return items


def _add_availability(table: Table, columns: dict[str, Column], values: list[list[Value]]) -> None:
    """The column that the user named is the `available` one too."""
    if column := table.use(roles.AVAILABLE):
        cells = attribute_values(column, False)
        unclear = [cell is not UNSAID and is_available(cell) is None for cell in cells]
        column.refuse(
            unclear, "does not say if the item is available. Write true, false or a count."
        )
        if "available" in columns:
            values[list(columns).index("available")] = cells
        else:
            columns["available"] = column
            values.append(cells)


def _variants(
    platform: ProductExport, id_column: Column, rows: list[Attributes]
) -> dict[str, Attributes]:
    table, id_name = id_column.table, platform.attribute(attribute_name(id_column, False))
    rows = [row | {id_name: id or None} for row, id in zip(rows, texts(id_column), strict=True)]
    variants = variants_of(platform, rows, id_name)
    table.good[[row is None for row in variants]] = False
    cells = pd.Series([row.pop(id_name) if row else "" for row in variants], dtype="str")
    sharing = defaultdict(list)
    item_ids = ids(replace(id_column, cells=cells)).tolist()
    _refuse_total(id_column, item_ids, rows)
    for item_id, row, is_good in zip(item_ids, variants, table.good, strict=True):
        if row is not None and is_good:
            sharing[item_id].append(row)
    return {item_id: one_of(own) for item_id, own in sharing.items()}


def _refuse_total(id_column: Column, item_ids: list[str], rows: list[Attributes]) -> None:
    if _TOTAL.fullmatch(item_ids[-1]) and not rows[-1].get("title"):
        id_column.refuse_rows(
            [len(rows) - 1], "is a spreadsheet's total, not an item. Remove the row."
        )


def _one_row_each(id_column: Column, rows: list[Attributes]) -> dict[str, Attributes]:
    """Each item's first row. A later one that differs from it is at fault."""
    table, item_ids = id_column.table, ids(id_column).tolist()
    _refuse_total(id_column, item_ids, rows)
    first: dict[str, int] = {}
    conflicts = []
    for row in table.good.nonzero()[0].tolist():
        known = first.setdefault(item_ids[row], row)
        if known != row and rows[known] != rows[row]:
            conflicts.append(row)

    def problem(row: int) -> str:
        known = first[item_ids[row]]
        old, new = rows[known], rows[row]
        name = next(name for name in old | new if old.get(name, 0) != new.get(name, 0))
        return (
            f"is also on {table.place(known)}, where {name} is {shown(old.get(name) or '')}, "
            f"not {shown(new.get(name) or '')}. "
            "Keep one row for each item, with several values as a|b or a list."
        )

    id_column.refuse_rows(conflicts, problem)
    return {item_id: rows[row] for item_id, row in first.items()}


def _attribute_columns(
    table: Table, id_column: Column, platform: ProductExport | None
) -> dict[str, Column]:
    request = table.request
    title = table.use(roles.TITLE)
    columns: dict[str, Column] = {}
    for column in table.columns():
        name = attribute_name(column, title is not None and column.name == title.name)
        if platform and platform.attribute(name) not in columns:
            name = platform.attribute(name)
        # A column called `title` that is not the title has no other name to go by.
        displaced = name == "title" and (title is None or column.name != title.name)
        if column.name != id_column.name and not _UNNAMED.fullmatch(name) and not displaced:
            if name in columns:
                raise InputError(
                    f"{request.source} has two columns named {shown(name)}. Rename one."
                )
            columns[name] = column
    return columns


def attribute_name(column: Column, is_title: bool) -> str:
    """It will name a property, and so must be one that Neo4j takes."""
    name = "title" if is_title else column.name.strip().lower()
    if len(name) > LONGEST_ID or re.search(r"[\0\ud800-\udfff]", name):
        raise InputError(
            f"{column.table.request.source} has a column named {name[:40]!r}. Rename it: a name is "
            f"UTF-8 text of at most {LONGEST_ID:,} characters, with no NUL."
        )
    return name


def attribute_values(column: Column, is_title: bool) -> list[Value]:
    table = column.table
    split: Callable[[str], object] = str
    if column.name in table.format.sequences and not is_title:
        split = _split_sequence
    elif table.lists_in_text and not is_title:
        split = _split
    absent = re.compile(table.format.absent, re.DOTALL).fullmatch

    def value(cell: object) -> Value:
        if isinstance(cell, str):
            cell = split(cell.strip())
        members = [text for text in _flatten(cell) if not absent(text)]
        if isinstance(cell, COLLECTIONS) and not is_title:
            return members or None
        text = " ".join(members)
        return None if is_title and _DEBRIS.fullmatch(text) else text or None

    if column.cells.dtype.kind in "iu" or column.cells.dtype == "str":
        # Most columns repeat a few texts, so each is worked out once.
        rows, distinct = texts(column).factorize()
        cells = distinct.tolist()
    else:
        rows, cells = np.arange(len(column.cells)), list(column.cells.array)
    known: list[Any] = [None] * len(cells)
    broken = []
    for position, cell in enumerate(cells):
        try:
            known[position] = cell if cell is UNSAID else value(cell)
        except UnicodeError:
            broken.append(position)
        except _PastLimitError as error:
            column.stop(rows == position, str(error))
    column.refuse(np.isin(rows, broken), NOT_UTF8)
    values = (known[row] for row in rows.tolist())
    return [list(value) if isinstance(value, list) else value for value in values]


def _split(text: str) -> object:
    """The list that a text stands for, as `a|b` or as pandas and JSON write one; else the text."""
    if len(text) <= limits.LONGEST_LITERAL and _WRITTEN_LIST.fullmatch(text):
        for parse in (json.loads, ast.literal_eval):
            with suppress(MemoryError, RecursionError, SyntaxError, TypeError, ValueError):
                return parse(text)
    return text.split("|") if "|" in text else text


def _split_sequence(text: str) -> object:
    """Values between spaces, or a written list without its brackets."""
    written = _split(f"[{text}]") if _WRITTEN_LIST.fullmatch(f"[{text}]") else None
    return written if isinstance(written, list) else text.split()


def _flatten(cell: object, depth: int = 0) -> Iterator[str]:
    if depth > limits.DEEPEST:
        raise _PastLimitError(limits.TOO_DEEP)
    if isinstance(cell, dict):
        for key, value in cell.items():
            yield from (f"{_clean(key)}: {text}" for text in _flatten(value, depth + 1))
    elif isinstance(cell, COLLECTIONS):
        for member in sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell:
            yield from _flatten(member, depth + 1)
    elif text := _clean(cell):
        yield text


def _clean(cell: object) -> str:
    text = cell_text(cell)
    if len(text) > limits.LONGEST_CELL:
        raise _PastLimitError(limits.TOO_LONG)
    text.encode()  # JSON can spell half a character, which no database stores
    if "&" in text:
        text = _ENTITY.sub(lambda entity: _unescape(entity[1]), text)
    return text.replace("\r\n", "\n").replace("\xa0", " ").replace("\0", "").strip()


def _unescape(name: str) -> str:
    known = name.startswith("#") or name in html.entities.html5
    return html.unescape(f"&{name}") if known else f"&{name}"
