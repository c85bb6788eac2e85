"""A catalogue: each item's attributes, as text."""

import ast
import html.entities
import json
import re
from collections.abc import Iterator
from contextlib import suppress
from typing import Any

from graphrec.errors import InputError
from graphrec.loaders.reading import roles
from graphrec.loaders.reading.cells import COLLECTIONS, NOT_UTF8, cell_text, ids, texts
from graphrec.loaders.reading.sources import Source, open_table
from graphrec.loaders.reading.table import Column, Table, shown

Value = str | list[str] | None
Attributes = dict[str, Value]

# In a DataFrame, a cell that leaves the stored value alone, where an empty one would remove it.
UNSAID: Any = object()

# With the semicolon only: browsers' laxer rule would spoil "Salt&copy" and "?a=1&region=2".
_ENTITY = re.compile(r"&(?:amp;)*(#?\w{1,32};)")
# Row numbers, as pandas saves and reads them.
_UNNAMED = re.compile(r"(unnamed: \d+)?")
_TOTAL = re.compile(r"(grand |sub)?totals?:?|sum:?", re.IGNORECASE)
_WRITTEN_LIST = re.compile(r"""\[+\s*(["'].*["']\s*)?\]+""", re.DOTALL)


def read_catalogue(source: Source) -> dict[str, Attributes]:
    """Each item's attributes by its id. The title column, if there is one, is called `title`."""
    table = open_table(source, (roles.CATALOGUE_ITEM,))
    id_column = table.require(roles.CATALOGUE_ITEM)
    columns = _attribute_columns(table, id_column)
    values = [_values(column, is_title=name == "title") for name, column in columns.items()]
    item_ids = ids(id_column).tolist()
    items: dict[str, Attributes] = {}
    for row, (item_id, *cells) in enumerate(zip(item_ids, *values, strict=True)):
        attributes = {k: v for k, v in zip(columns, cells, strict=True) if v is not UNSAID}
        known = items.setdefault(item_id, attributes)
        if known is not attributes and known != attributes:
            name = next(name for name in columns if known.get(name, 0) != attributes.get(name, 0))
            id_column.fail(
                row,
                f"is also on {table.place(item_ids.index(item_id))}, where {name} is "
                f"{shown(known.get(name) or '')}, not {shown(attributes.get(name) or '')}. "
                "Keep one row for each item, with several values as a|b or a list.",
            )
    if _TOTAL.fullmatch(item_ids[-1]) and not items[item_ids[-1]].get("title"):
        id_column.fail(len(item_ids) - 1, "is a spreadsheet's total, not an item. Remove the row.")
    return items


def _attribute_columns(table: Table, id_column: Column) -> dict[str, Column]:
    title = table.find(roles.TITLE)
    columns: dict[str, Column] = {}
    for column in table.columns():
        name = "title" if title and column.name == title.name else column.name.strip().lower()
        if name in columns:
            raise InputError(f"{table.source} has two columns named {shown(name)}. Rename one.")
        if column.name != id_column.name and not _UNNAMED.fullmatch(name):
            columns[name] = column
    return columns


def _values(column: Column, is_title: bool) -> list[Value]:
    split = column.table.lists_in_text and not is_title
    if column.cells.dtype.kind in "iu" or column.cells.dtype == "str":
        # Most columns repeat a few texts, so each is worked out once.
        rows, distinct = texts(column).factorize()
        known = [_value(text, split) for text in distinct.tolist()]
        values = [known[row] for row in rows.tolist()]
    else:
        values = []
        for row, cell in enumerate(column.cells.array):
            try:
                values.append(UNSAID if cell is UNSAID else _value(cell, split))
            except UnicodeError:
                column.fail(row, NOT_UTF8)
    as_own = " ".join if is_title else list
    return [as_own(value) if isinstance(value, list) else value for value in values]


def _value(cell: object, split: bool) -> Value:
    if split and isinstance(cell, str):
        cell = _split(cell.strip())
    if isinstance(cell, COLLECTIONS):
        return list(_flatten(cell)) or None
    return _clean(cell) or None


def _split(text: str) -> object:
    """The list that a text stands for, as `a|b` or as pandas and JSON write one; else the text."""
    if _WRITTEN_LIST.fullmatch(text):
        for parse in (json.loads, ast.literal_eval):
            with suppress(MemoryError, RecursionError, SyntaxError, TypeError, ValueError):
                return parse(text)
    return text.split("|") if "|" in text else text


def _flatten(cell: object) -> Iterator[str]:
    if isinstance(cell, dict):
        for key, value in cell.items():
            yield from (f"{_clean(key)}: {text}" for text in _flatten(value))
    elif isinstance(cell, COLLECTIONS):
        for member in sorted(cell, key=str) if isinstance(cell, set | frozenset) else cell:
            yield from _flatten(member)
    elif text := _clean(cell):
        yield text


def _clean(cell: object) -> str:
    text = cell_text(cell)
    text.encode()  # JSON can spell half a character, which no database stores
    if "&" in text:
        text = _ENTITY.sub(lambda entity: _unescape(entity[1]), text)
    return text.replace("\r\n", "\n").replace("\xa0", " ").replace("\0", "").strip()


def _unescape(name: str) -> str:
    known = name.startswith("#") or name in html.entities.html5
    return html.unescape(f"&{name}") if known else f"&{name}"
