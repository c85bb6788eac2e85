"""The attributes of items that a table of interactions carries in its other columns."""

import re
from dataclasses import replace

import numpy as np
import numpy.typing as npt
import pandas as pd

from graphrec.loaders.reading import roles
from graphrec.loaders.reading.catalogue import Attributes, attribute_name, attribute_values
from graphrec.loaders.reading.cells import plain_numbers
from graphrec.loaders.reading.table import Column, Table

_USUAL = re.compile(
    r"((product|item|article|movie|book) ?)?"
    r"((main|sub) ?)?(brand|categor(y|ie)|genre|colou?r|material|fabric|pattern|department"
    r"|author|artist|director|manufacturer|publisher)s?( name)?"
    r"|(prod|product|item|article|movie|book) ?(title|name|type|description)"
)
# An order line's or a tracked event's name for its item, where no column is a title by name.
_LINE_NAME = re.compile(r"(\w+ )*(line ?item|item|product)s? ?(name|title)|properties name")
_DESCRIPTION = re.compile(r"((line ?item|item|product) ?)?desc(ription)?")
_LONGEST_TITLE = 100  # characters, in the median
# About the user, the event or the sale, however constant it happens to be.
_NEVER = re.compile(
    r"\b(user|customer|client|member|visitor|buyer|reviewer|profile|age|email|city|zip"
    r"|reviews?|summary|headline|comments?|helpful|votes?|verified|vine|ratings?|stars"
    r"|price|cost|amount|total|discount|currency|quantity|qty|payment|shipping|status"
    r"|channel|marketplace|device|session|order|transaction|event|position|rank"
    r"|date|time|timestamp|at|for|id|asin|sku|unnamed)\b"
)
# A column is nearly constant if it varies within items this much less than over the table.
_VARIATION = 0.05
# Fewer rows than this, beyond each item's first, can agree by chance.
_ENOUGH_REPEATS = 10


def carried_attributes(
    table: Table, pairs: pd.DataFrame
) -> tuple[dict[str, Attributes], list[str]]:
    """Each item's attributes, and the columns that they come from. `pairs` are the good rows."""
    found: dict[str, tuple[Column, pd.Series[str]]] = {}
    title = table.request.reading.columns.get(roles.TITLE.key)
    is_write_off = _has_negative_quantity(table)
    for column in table.columns():
        words = roles.name_words(column.name)
        usual = column.name == title or bool(_USUAL.fullmatch(words) or _LINE_NAME.fullmatch(words))
        if column.name in table.used.values() or not words or (_NEVER.search(words) and not usual):
            continue
        if (values := _text(column)) is not None:
            rows = pairs.assign(value=values.array[table.good])
            rows = rows[(rows["value"] != "") & ~is_write_off]
            if len(rows) and (usual or _nearly_constant(rows) or _names_items(words, rows)):
                found[column.name] = column, _commonest(rows)
    names = list(found)
    titles = [names[position] for position in table.request.candidates(roles.TITLE, names)]
    if title is None:
        titles += [name for name in names if _LINE_NAME.fullmatch(roles.name_words(name))]
        titles += [name for name in names if _is_short_description(name, found[name][1])]
    items: dict[str, Attributes] = {}
    for column, values in found.values():
        is_title = column.name in titles[:1]
        name = attribute_name(column, is_title)
        cleaned = attribute_values(replace(column, cells=values), is_title)
        for item_id, value in zip(values.index.tolist(), cleaned, strict=True):
            if value is not None:
                items.setdefault(item_id, {})[name] = value
    return items, list(found)


def _has_negative_quantity(table: Table) -> npt.NDArray[np.bool_]:
    """For each good row. Returns and write-offs have notes where sales have the item's name."""
    name = table.used.get(roles.QUANTITY.key)
    cells = next((column.cells for column in table.columns() if column.name == name), None)
    if cells is None:
        return np.zeros(np.count_nonzero(table.good), np.bool_)
    return cells.astype("str").str.startswith("-").to_numpy(np.bool_)[table.good]


def _text(column: Column) -> pd.Series[str] | None:
    """The column's texts, or None if it holds numbers, times or collections."""
    cells = column.cells
    if isinstance(cells.dtype, pd.CategoricalDtype):
        cells = cells.astype(object)
    if pd.api.types.infer_dtype(cells) != "string":
        return None
    try:
        values = cells.astype("str").fillna("").str.strip()
    except UnicodeError:
        return None
    return values if plain_numbers(replace(column, cells=values)) is None else None


def _nearly_constant(rows: pd.DataFrame) -> bool:
    # One user's repeats agree on what is about the user too, so they count once.
    codes = pd.DataFrame({name: rows[name].factorize()[0] for name in rows}).drop_duplicates()
    by_item = codes.groupby(["item_id", "value"]).size().groupby("item_id")
    repeats = len(codes) - by_item.ngroups
    if repeats < _ENOUGH_REPEATS:
        return False
    within = (len(codes) - by_item.max().sum()) / repeats
    overall = 1 - np.bincount(codes["value"]).max() / len(codes)
    return bool(within < _VARIATION * overall)


def _names_items(words: str, rows: pd.DataFrame) -> bool:
    """Whether a description is of the item, as on an invoice, and not of the event."""
    if not _DESCRIPTION.fullmatch(words):
        return False
    counts = rows.groupby(["item_id", "value"]).size().groupby("item_id")
    repeats = len(rows) - counts.ngroups
    differing = len(rows) - counts.max().sum()
    return bool(2 * differing <= repeats and 2 * rows["value"].nunique() > counts.ngroups)


def _is_short_description(name: str, values: pd.Series[str]) -> bool:
    is_short = values.str.len().median() <= _LONGEST_TITLE
    return bool(is_short and _DESCRIPTION.fullmatch(roles.name_words(name)))


def _commonest(rows: pd.DataFrame) -> pd.Series[str]:
    """Each item's commonest value. Ties go to the longest, then by spelling, and not by row.

    A value that mostly loses to others, on several items, is a stray note such as "damaged".
    """
    counts = rows.groupby(["item_id", "value"]).size().reset_index(name="rows")
    counts = counts.assign(length=counts["value"].str.len())
    counts = counts.sort_values(["rows", "length"], ascending=False, kind="stable")
    losses = counts.duplicated("item_id").groupby(counts["value"])
    is_stray = (losses.transform("sum") > 1) & (losses.transform("mean") > 0.5)
    best = counts[~is_stray].drop_duplicates("item_id")
    return best.set_index("item_id")["value"].sort_index()
