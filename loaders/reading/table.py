"""A table as it was found, which knows where each row came from so that errors can say so."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NoReturn

import numpy as np
import numpy.typing as npt
import pandas as pd

from graphrec.errors import InputError
from graphrec.loaders.reading.roles import Role

_SHOWN_CHARACTERS = 60
_SHOWN_COLUMNS = 40


def shown(value: object) -> str:
    """A value as a message quotes it."""
    text = str(value).strip(" ")
    return repr(text if len(text) <= _SHOWN_CHARACTERS else text[:_SHOWN_CHARACTERS] + "...")


def missing_column(source: str, role: Role, columns: Sequence[str]) -> InputError:
    found = ", ".join(shown(column) for column in columns[:_SHOWN_COLUMNS]) or "none"
    return InputError(
        f"{source} has no {role.meaning} column. Columns found: {found}. "
        f"The header must name it as one of: {', '.join(role.names)}."
    )


@dataclass(frozen=True)
class Table:
    """Unchecked rows. The frame's index is each row's line or row number, from 1."""

    source: str
    frame: pd.DataFrame
    unit: str = "line"
    lists_in_text: bool = False  # whether `a|b` stands for a list

    def columns(self) -> list["Column"]:
        return [self._column(position) for position in range(self.frame.shape[1])]

    def find(self, role: Role) -> "Column | None":
        names = list(self.frame.columns)
        positions = role.candidates(names)
        if len(positions) > 1:
            rivals = " and ".join(shown(names[position]) for position in positions)
            raise InputError(
                f"{self.source}: the columns {rivals} could each be the {role.meaning}. "
                f"Keep the name {role.names[0]} for the right one alone."
            )
        return self._column(positions[0]) if positions else None

    def require(self, role: Role) -> "Column":
        column = self.find(role)
        if column is None:
            raise missing_column(self.source, role, list(self.frame.columns))
        return column

    def place(self, row: int) -> str:
        return f"{self.unit} {self.frame.index[row]}"

    def _column(self, position: int) -> "Column":
        return Column(self, self.frame.columns[position], self.frame.iloc[:, position])


@dataclass(frozen=True)
class Column:
    table: Table
    name: str
    cells: pd.Series

    def refuse(self, bad: npt.ArrayLike, problem: str) -> None:
        """Raise for the first bad row, if there is one."""
        rows = np.flatnonzero(np.asarray(bad))
        if len(rows):
            others = f" ({len(rows):,} rows have this fault.)" if len(rows) > 1 else ""
            self.fail(int(rows[0]), problem + others)

    def fail(self, row: int, problem: str) -> NoReturn:
        table, cell = self.table, self.cells.iloc[row]
        where = f"{table.source}, {table.place(row)}" if table.unit else table.source
        raise InputError(f"{where}: {self.name} {shown(cell)} {problem}")
