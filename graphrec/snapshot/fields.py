"""The catalogue's columns: from the server each time, or kept in memory once they are asked for."""

import threading
from collections.abc import Mapping, Sequence

import numpy as np

from graphrec.core.sparse import Ints
from graphrec.core.waiting import before_waiting
from graphrec.errors import InputError
from graphrec.store.catalogue import Columns, read_state
from graphrec.store.database import Database
from graphrec.store.fields import Cell, read_cells, read_cells_of


class Fields:
    def __init__(self, database: Database) -> None:
        self.database = database

    def columns(self) -> Columns:
        return read_state(self.database).columns

    def named(self, given: str) -> str:
        """Columns go by their names in lower case."""
        name = given.strip().lower()
        # A column may be newer than what is remembered.
        if not _has(self.columns(), name) and not _has(self._latest_columns(), name):
            raise InputError(f"There is no field {given.strip()[:100]!r}. {self.in_words()}")
        return name

    def names(self) -> list[str]:
        columns = self.columns()
        return sorted(name for name in {*columns.facets, *columns.others} if _has(columns, name))

    def in_words(self) -> str:
        names = ", ".join(self.names())
        return f"The fields are: {names}." if names else "Fields come from a catalogue: load one."

    def cells(self, name: str) -> Mapping[int, Cell]:
        """By item key."""
        return read_cells(self.database, name)

    def rows(self, names: Sequence[str], keys: Ints) -> list[Sequence[Cell | None]]:
        found = read_cells_of(self.database, names, np.unique(keys))
        return [found.get(key, [None] * len(names)) for key in keys.tolist()]

    def _latest_columns(self) -> Columns:
        return self.columns()


class MemoryFields(Fields):
    """All snapshots of a build share one."""

    def __init__(self, database: Database) -> None:
        super().__init__(database)
        self._columns = super().columns()
        self._cells: dict[str, dict[int, Cell]] = {}
        self._lock = threading.Lock()

    def columns(self) -> Columns:
        return self._columns

    def cells(self, name: str) -> Mapping[int, Cell]:
        if name not in self._cells:
            before_waiting()
            with self._lock:  # or a change could slip in between the read and its keeping
                if name not in self._cells:
                    self._cells[name] = read_cells(self.database, name)
        return self._cells[name]

    def rows(self, names: Sequence[str], keys: Ints) -> list[Sequence[Cell | None]]:
        columns = list(map(self.cells, names))
        return [[cells.get(key) for cells in columns] for key in keys.tolist()]

    def catch_up(self, item_keys: Ints) -> None:
        with self._lock:
            self._latest_columns()
            for key, row in read_cells_of(self.database, list(self._cells), item_keys).items():
                for cells, cell in zip(self._cells.values(), row, strict=True):
                    if cell is None:
                        cells.pop(key, None)
                    else:
                        cells[key] = cell

    def _latest_columns(self) -> Columns:
        self._columns = super().columns()
        return self._columns


def _has(columns: Columns, name: str) -> bool:
    is_column = name in columns.facets or name.removesuffix("_currency") in columns.others
    return (is_column or name in columns.others) and columns.chosen.get(name) != "ignored"
