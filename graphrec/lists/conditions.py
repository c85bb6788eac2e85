"""Conditions on the catalogue's columns, as masks of items."""

import operator
from collections.abc import Callable
from datetime import UTC, date, datetime
from typing import Any, NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Mask, indptr_from
from graphrec.lists.syntax import Condition, ConditionError, number
from graphrec.snapshot.snapshot import Snapshot
from graphrec.store.fields import Cell

type Value = str | int | float | bool | date

_COMPARISONS = {"<": operator.lt, "<=": operator.le, ">": operator.gt, ">=": operator.ge}
_TRUTHS = {"true": True, "yes": True, "1": True, "false": False, "no": False, "0": False}


class Column(NamedTuple):
    """A field's distinct values, with texts in lower case, and item by value."""

    values: list[Value]
    of_items: Csr


def column_of(snapshot: Snapshot, field: str) -> Column:
    fields, stock = snapshot.directory.fields, snapshot.stock
    name = fields.named(field)

    def read() -> Column:
        cells, mark = fields.cells(name), fields.columns().lists.get(name)
        distinct: dict[Cell | None, int] = {}
        rows = [distinct.setdefault(cells.get(key), len(distinct)) for key in stock.keys.tolist()]
        values: dict[Value, int] = {}
        parts = [
            [values.setdefault(value, len(values)) for value in _values_in(cell, mark)]
            for cell in distinct
        ]
        indices = np.array([value for own in parts for value in own], np.int32)
        of_cells = Csr(indptr_from(list(map(len, parts))), indices, np.ones(len(indices), "f4"))
        return Column(list(values), of_cells.take(np.array(rows, np.int64)))

    return stock.remembered(("column", name), read)


def passing(snapshot: Snapshot, condition: Condition) -> Mask:
    """An item passes if any of its values fits. For `!=`, it passes unless one is equal."""
    values, of_items = column_of(snapshot, condition.field)
    compare = _COMPARISONS.get(condition.operator, operator.eq)
    fits = np.zeros(len(values), np.bool_)
    for text in condition.values:
        answers = list(map(_test_for(text, compare), values))
        _check(condition, text, values, answers)
        fits |= np.array(answers, np.bool_)
    has_one = np.bincount(of_items.row_ids, fits[of_items.indices], of_items.n_rows) > 0
    return ~has_one if condition.operator == "!=" else has_one


def _values_in(cell: Cell | None, list_mark: str | None) -> list[Value]:
    if not isinstance(cell, str | tuple):
        return [] if cell is None else [cell]
    texts = [cell] if isinstance(cell, str) else list(cell)
    if list_mark:
        texts += [part for text in texts for part in text.split(list_mark)]
    return list(dict.fromkeys(text.strip().casefold() for text in texts))


def _test_for(text: str, compare: Callable[[Any, Any], bool]) -> Callable[[Value], bool | None]:
    """It gives None for a value that cannot be compared with the text."""
    amount, moment, word = number(text), _moment(text), text.casefold()
    is_equality, is_day = compare is operator.eq, len(text) <= len("2024-01-01")

    def test(value: Value) -> bool | None:
        if isinstance(value, bool):
            return value == _TRUTHS[word] if is_equality and word in _TRUTHS else None
        if isinstance(value, date):
            if moment is None:
                return None
            if is_day or not isinstance(value, datetime):
                return compare(date(value.year, value.month, value.day), moment.date())
            return compare(value, moment)
        if isinstance(value, str) and is_equality:
            return value == word
        # Sizes such as 8 and 10 are stored as text.
        own = number(value) if isinstance(value, str) else value
        return None if own is None or amount is None else compare(own, amount)

    return test


def _check(
    condition: Condition, text: str, values: list[Value], answers: list[bool | None]
) -> None:
    """A few texts among numbers or dates, such as "on request", do not make it a text column."""
    typed = [value for value in values if not isinstance(value, str)]
    told = [
        answer is not None
        for answer, value in zip(answers, values, strict=True)
        if answer or not typed or not isinstance(value, str)
    ]
    if any(told) or not values:
        return
    if not typed:
        fault = "holds text, which takes only = and !="
    elif isinstance(typed[0], bool):
        fault = "is true or false, and takes only = and !="
    else:
        kind = "dates, such as 2024-01-31" if isinstance(typed[0], date) else "numbers"
        fault = f"holds {kind}, and {text[:100]!r} is none"
    raise ConditionError(f"Cannot test {str(condition)[:200]!r}: {condition.field} {fault}.")


def _moment(text: str) -> datetime | None:
    try:
        moment = datetime.fromisoformat(text)
    except ValueError:
        return None
    return moment if moment.tzinfo else moment.replace(tzinfo=UTC)
