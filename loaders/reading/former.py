"""Rows as 0.3.0 read them, by which the events that it stored are known again."""

from contextlib import suppress
from dataclasses import replace

import numpy as np
import pandas as pd

from graphrec.errors import InputError
from graphrec.loaders.reading import roles
from graphrec.loaders.reading.cells import Floats, texts
from graphrec.loaders.reading.options import Reading
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.table import Column, Table
from graphrec.loaders.reading.times import times

_TIME = replace(roles.TIME, groups=roles.TIME_NAMES_OF_0_3)
_KIND = replace(roles.KIND, groups=roles.KIND_NAMES_OF_0_3)


def with_former_readings(table: Table, user: Column, events: pd.DataFrame) -> pd.DataFrame:
    kind, event = _column(table, _KIND), _column(table, roles.EVENT)
    return events.assign(
        former_user_id=texts(user).array,
        former_at=_former_times(table, events),
        former_kind=texts(kind).str.lower().array if kind else "",
        former_event_id=texts(event).array if event else "",
    )


def _former_times(table: Table, events: pd.DataFrame) -> Floats | float:
    if (column := _column(table, _TIME)) is None:
        return np.nan
    if column.name == table.used.get(roles.TIME.key):
        return events["at"].to_numpy()
    # The load does not use this column, so its faults are none of the file's.
    lenient = Reading(date_order=table.request.reading.date_order, skip_bad_rows=True)
    with suppress(InputError):
        return times(replace(column, table=Table(Request("", lenient), table.frame)))
    return np.nan


def _column(table: Table, role: roles.Role) -> Column | None:
    positions = table.request.candidates(role, list(table.frame.columns))
    return table.columns()[positions[0]] if positions else None
