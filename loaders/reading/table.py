"""A table as it was found, which knows where each row came from so that errors can say so."""

from collections.abc import Callable, Collection
from dataclasses import dataclass, field
from functools import cached_property
from typing import NoReturn

import numpy as np
import numpy.typing as npt
import pandas as pd

from graphrec.errors import InputError
from graphrec.loaders.reading.formats import Format
from graphrec.loaders.reading.options import Understood
from graphrec.loaders.reading.request import Request
from graphrec.loaders.reading.roles import Role
from graphrec.loaders.reading.wording import shown

_NO_FORMAT = Format("")


@dataclass(frozen=True)
class Table:
    """Unchecked rows. The frame's index is each row's line or row number, from 1."""

    request: Request
    frame: pd.DataFrame
    format: Format = _NO_FORMAT
    unit: str = "line"
    lists_in_text: bool = False  # whether `a|b` stands for a list
    used: dict[str, str] = field(default_factory=dict)  # role to column
    has_formulas: bool = False  # whether `#REF!` stands for a failed one

    @cached_property
    def good(self) -> npt.NDArray[np.bool_]:
        """Which rows have not been skipped so far."""
        return np.ones(len(self.frame), np.bool_)

    def columns(self) -> list[Column]:
        return [self._column(position) for position in range(self.frame.shape[1])]

    def find(self, role: Role) -> Column | None:
        """The role's column, if there is one. It does not count as used."""
        position = self.request.position(role, list(self.frame.columns))
        return None if position is None else self._column(position)

    def use(self, role: Role) -> Column | None:
        if column := self.find(role):
            self.used[role.key] = column.name
        return column

    def require(self, role: Role) -> Column:
        column = self.use(role)
        assert column, "the request has checked the header"
        return column

    def place(self, row: int) -> str:
        return f"{self.unit} {self.frame.index[row]}"

    def kept(self, frame: pd.DataFrame) -> pd.DataFrame:
        """The good rows of a frame that has a row for each of the table's."""
        return frame if self.good.all() else frame[self.good].reset_index(drop=True)

    def report(self, attributes: Collection[str] = ()) -> None:
        """End the read by noting what was understood."""
        request, faults = self.request, self.request.faults
        if not self.good.any():
            if faults.count:
                raise InputError(f"{request.source} has only bad rows. {faults.messages[0]}")
            raise InputError(f"{request.source} has no data rows. Check that it was saved in full.")
        used = {*self.used.values(), *attributes}
        unused = [name for name in self.frame.columns if name and name not in used]
        rows = int(np.count_nonzero(self.good))
        request.reading.findings.append(
            Understood(
                request.source,
                self.format.name,
                rows,
                self.used,
                unused,
                faults.count,
                faults.messages,
            )
        )

    def _column(self, position: int) -> Column:
        return Column(self, self.frame.columns[position], self.frame.iloc[:, position])


@dataclass(frozen=True)
class Column:
    table: Table
    name: str
    cells: pd.Series

    def refuse(self, bad: npt.ArrayLike, problem: str | Callable[[int], str]) -> None:
        """A fault of these rows alone. If they are skipped, the read goes on."""
        self.refuse_rows(np.flatnonzero(np.asarray(bad)), problem)

    def refuse_rows(self, bad: npt.ArrayLike, problem: str | Callable[[int], str]) -> None:
        table, rows = self.table, np.asarray(bad, np.intp)
        rows = rows[table.good[rows]]

        def message(n: int) -> str:
            return self._message(rows[n], problem if isinstance(problem, str) else problem(rows[n]))

        if len(rows):
            table.request.faults.add_all(table.frame.index[rows].tolist(), message)
            table.good[rows] = False

    def stop(self, bad: npt.ArrayLike, problem: str) -> None:
        """A fault of the whole file, if any of these rows shows it."""
        if len(rows := np.flatnonzero(np.asarray(bad))):
            self.fail(int(rows[0]), problem)

    def fail(self, row: int, problem: str) -> NoReturn:
        raise InputError(self._message(row, problem))

    def _message(self, row: int, problem: str) -> str:
        table, source = self.table, self.table.request.source
        where = f"{source}, {table.place(row)}" if table.unit else source
        name = f"column {self.name}" if self.name.isdecimal() else self.name
        return f"{where}: {name} {shown(self.cells.iloc[row])} {problem}"
