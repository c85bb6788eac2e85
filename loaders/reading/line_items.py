"""A platform's table with one row for each item of an order or an event."""

import json
import re
from dataclasses import replace
from itertools import chain

import pandas as pd

from graphrec.loaders.reading.nested import flattened
from graphrec.loaders.reading.platforms import Platform, letters
from graphrec.loaders.reading.table import Column, Table

# Items are written as `name:Hat|sku:H1|quantity:2;name:...`, or as counts and names.
_NEXT_ITEM = re.compile(r"(?<!\\);(?=(?:id|name):)")
_FIELD = re.compile(r"(?:^|(?<!\\)\|)(\w+):")
_COUNTED = re.compile(r"(?:^|, )(-?\d+)\N{MULTIPLICATION SIGN} ")


def one_row_per_item(table: Table, platform: Platform) -> Table:
    if not platform.lists:
        return table
    paths = " ".join(chain(*platform.columns.values())).split()
    roots = {path.split(".")[0] for path in paths if "." in path}
    packed = [
        column
        for column in table.columns()
        if platform.packed and re.fullmatch(platform.packed, letters(column.name))
    ]
    frame = table.frame.drop(columns=[column.name for column in packed])
    if packed:
        rows = zip(*map(_unpacked, packed), strict=True)
        frame[platform.lists[0]] = [[item for cell in row for item in cell] for row in rows]
    for column in replace(table, frame=frame).columns():
        if column.name in roots and not packed:
            frame[column.name] = pd.Series(_decoded(column), frame.index, dtype=object).array
    return flattened(replace(table, frame=frame[table.good]), platform.lists)


def _decoded(column: Column) -> list[object]:
    """Text tables hold nested values as JSON."""
    values, broken = column.cells.tolist(), []
    for row, cell in enumerate(values):
        if isinstance(cell, str) and cell.lstrip().startswith(("[", "{")):
            try:
                values[row] = json.loads(cell)
            except ValueError, RecursionError:
                broken.append(row)
        elif isinstance(cell, str) and not cell.strip():
            values[row] = None
    column.refuse_rows(broken, "is not JSON. Export the column again.")
    return values


def _unpacked(column: Column) -> list[list[object]]:
    cells = [_items(cell) for cell in _decoded(column)]
    column.refuse(
        [{} in items for items in cells],
        "is no list of items, such as name:Hat|sku:H1|quantity:2. Export a row for each item.",
    )
    return cells


def _items(cell: object) -> list[object]:
    if isinstance(cell, dict):
        return [cell]
    if isinstance(cell, list):
        return cell
    if not isinstance(cell, str):
        return []
    if _COUNTED.match(cell):
        return [{"quantity": count, "name": name} for count, name in _pairs(_COUNTED, cell)]
    return [dict(_pairs(_FIELD, item)) for item in _NEXT_ITEM.split(cell)]


def _pairs(label: re.Pattern[str], text: str) -> list[tuple[str, str]]:
    """What each match of the label captures, with the text up to the next."""
    parts = label.split(text)
    return list(zip(parts[1::2], parts[2::2], strict=True))
