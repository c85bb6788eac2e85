"""Declared tables. A model is a set of them, which the store saves, slices and patches alike."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from typing import Any, Self

import numpy as np
from numpy.typing import ArrayLike, NDArray

from graphrec.core.sparse import (
    Csr,
    Ints,
    Mask,
    entries_of,
    indptr_from,
    row_ids_of,
    spliced,
    stacked,
)


class Scope(StrEnum):
    USER_ROWS = "user rows"  # any number of entries for each user
    ITEM_ROWS = "item rows"  # any number of entries for each item
    ITEM_VALUES = "item values"  # one entry for each item
    GLOBAL = "global"  # arrays of any shape


@dataclass(frozen=True, eq=False)
class TableSpec:
    """A table's declaration. Its name and its columns are part of the stored format.

    Attributes:
        columns: NumPy's code for each column's type. A column named `item` holds item indices.
        for_lists: Whether scoring reads it. Only those tables are held in memory by a service.
        whole: Whether item rows are always read together, and so are best stored together.
        defaults: The values of an item that joins after the build, where they are not 0.
    """

    name: str
    scope: Scope
    columns: Mapping[str, str]
    for_lists: bool = True
    whole: bool = False
    defaults: Mapping[str, float] = field(default_factory=dict)

    def __eq__(self, other: object) -> bool:
        return isinstance(other, TableSpec) and other.name == self.name

    def __hash__(self) -> int:
        return hash(self.name)

    @property
    def has_rows(self) -> bool:
        return self.scope in (Scope.USER_ROWS, Scope.ITEM_ROWS)

    @property
    def is_sliced(self) -> bool:
        """Whether each row is stored by itself."""
        return self.has_rows and not self.whole

    @property
    def is_read_first(self) -> bool:
        """Whether it is in the one record that every request reads."""
        return self.for_lists and not self.has_rows

    def table(self, indptr: Ints | None = None, /, **columns: ArrayLike) -> Table:
        """A table with exactly the declared columns, in their declared types."""
        if columns.keys() != self.columns.keys() or (indptr is not None) != self.has_rows:
            raise ValueError(f"These are not the columns of {self.name}: {', '.join(columns)}")
        typed = {name: np.asarray(columns[name], kind) for name, kind in self.columns.items()}
        return Table(typed) if indptr is None else Table(typed, indptr)

    def stacked(self, parts: Iterator[Table]) -> Table:
        """One below the other, each let go as it comes."""
        indptr, *columns = stacked([part.indptr, *part.columns.values()] for part in parts)
        return self.table(indptr, **dict(zip(self.columns, columns, strict=True)))

    def from_csr(self, matrix: Csr) -> Table:
        """For a table of two columns."""
        columns = dict(zip(self.columns, (matrix.indices, matrix.data), strict=True))
        return self.table(matrix.indptr, **columns)

    def empty(self, n_rows: int) -> Table:
        return self.table(np.zeros(n_rows + 1, np.int64), **dict.fromkeys(self.columns, ()))


_NO_ROWS = np.zeros(1, np.int64)


class Table:
    """Named arrays. In a table of rows, row r has the entries `indptr[r]:indptr[r + 1]` of each."""

    __slots__ = ("columns", "indptr")

    def __init__(self, columns: Mapping[str, NDArray[Any]], indptr: Ints = _NO_ROWS) -> None:
        self.columns = columns
        self.indptr = indptr

    def __getitem__(self, column: str) -> NDArray[Any]:
        return self.columns[column]

    @property
    def n_rows(self) -> int:
        return len(self.indptr) - 1

    @property
    def row_ids(self) -> Ints:
        """The row of each entry."""
        return row_ids_of(self.indptr)

    def csr(self, data: str | None = None) -> Csr:
        """The first column as the indices, and the second or the named one as the data."""
        indices, second, *_ = self.columns.values()
        return Csr(self.indptr, indices, second if data is None else self.columns[data])

    def take(self, rows: Ints) -> Self:
        """Row -1 is an empty one."""
        if len(rows) == 1 and (row := int(rows[0])) >= 0:  # as in most requests, so worth a slice
            first, stop = self.indptr[row : row + 2].tolist()
            return self._with(np.array([0, stop - first]), slice(first, stop))
        known = rows >= 0
        if known.all():
            return self._with(*entries_of(self.indptr, rows))
        return self._with(*entries_of(self.indptr, rows[known])).spread(known, len(rows))

    def where(self, kept: Mask) -> Self:
        if kept.all():
            return self
        return self._with(indptr_from(np.bincount(self.row_ids[kept], minlength=self.n_rows)), kept)

    def spread(self, rows: Ints | Mask, n_rows: int) -> Self:
        """The same rows at these ascending places, among empty ones."""
        lengths = np.zeros(n_rows, np.int64)
        lengths[rows] = np.diff(self.indptr)
        return type(self)(self.columns, indptr_from(lengths))

    def spliced(self, new: Self, picks: Ints) -> Self:
        """Row r is this table's row `picks[r]` or, where that is -1, row r of `new`."""
        old_parts = [self.indptr, *self.columns.values()]
        indptr, *columns = spliced(old_parts, [new.indptr, *new.columns.values()], picks)
        return type(self)(dict(zip(self.columns, columns, strict=True)), indptr)

    def _with(self, indptr: Ints, entries: Ints | Mask | slice) -> Self:
        return type(self)({name: data[entries] for name, data in self.columns.items()}, indptr)


type Tables = dict[TableSpec, Table]


def stack_tables(parts: Sequence[Table]) -> Table:
    """One below the other."""
    lengths = np.concatenate([np.diff(part.indptr) for part in parts])
    columns = {name: np.concatenate([part[name] for part in parts]) for name in parts[0].columns}
    return Table(columns, indptr_from(lengths))


def side_by_side(left: Table, right: Table) -> Table:
    """Each row of `left`, followed by the same row of `right`."""
    rows = np.arange(2 * left.n_rows).reshape(2, -1).T.ravel()
    joined = stack_tables([left, right]).take(rows)
    return Table(joined.columns, joined.indptr[::2].copy())
