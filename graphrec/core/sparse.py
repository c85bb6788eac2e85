"""The array types of the engine, and sparse rows."""

from collections.abc import Iterable, Iterator, Sequence
from itertools import pairwise
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Mask = NDArray[np.bool_]

NO_KEYS: Ints = np.empty(0, np.int64)
# Work that makes several arrays as long as its input takes about this many entries at a time.
BLOCK_ENTRIES = 2**19


class Csr(NamedTuple):
    """A sparse matrix as SciPy's, but fit for kernels. Row r is `indptr[r]:indptr[r + 1]`."""

    indptr: Ints
    indices: Ints
    data: Floats

    @property
    def n_rows(self) -> int:
        return len(self.indptr) - 1

    @property
    def lengths(self) -> Ints:
        return lengths_of(self.indptr)

    @property
    def row_ids(self) -> Ints:
        """The row of each entry."""
        return row_ids_of(self.indptr)

    def indices_of(self, row: int) -> Ints:
        return self.indices[self.indptr[row] : self.indptr[row + 1]]

    def take(self, rows: Ints) -> Csr:
        indptr, entries = entries_of(self.indptr, rows)
        return Csr(indptr, self.indices[entries], self.data[entries])

    def spans(self) -> list[tuple[int, int]]:
        """All rows, as the first and stop of each block. There is at least one."""
        if len(self.indices) <= BLOCK_ENTRIES:
            return [(0, self.n_rows)]
        firsts = self.indptr.searchsorted(np.arange(0, len(self.indices), BLOCK_ENTRIES))
        return list(pairwise(np.union1d(firsts, self.n_rows).tolist()))

    def between(self, first: int, stop: int) -> Csr:
        """Those rows, with no copy of their entries."""
        entries = slice(self.indptr[first], self.indptr[stop])
        indptr = self.indptr[first : stop + 1] - entries.start
        return Csr(indptr, self.indices[entries], self.data[entries])

    def spread(self, places: Ints, n_rows: int) -> Csr:
        """The same rows at these ascending places, among empty ones."""
        lengths = np.zeros(n_rows, np.int64)
        lengths[places] = self.lengths
        return self._replace(indptr=indptr_from(lengths))

    def heaviest(self, weights: Floats, count: int) -> Ints:
        """The positions of each row's `count` weightiest entries, by row and then best first."""
        order = np.lexsort((-weights, self.row_ids))
        return order[_entries_from(self.indptr[:-1], self.lengths.clip(max=count))[1]]

    def is_heaviest(self, weights: Floats, count: int) -> Mask:
        """For each entry, whether it is among its row's `count` weightiest."""
        is_kept = np.zeros(len(self.indices), np.bool_)
        is_kept[self.heaviest(weights, count)] = True
        return is_kept

    def firsts(self, count: int) -> Csr:
        """The first entries of each row."""
        indptr, entries = _entries_from(self.indptr[:-1], self.lengths.clip(max=count))
        return Csr(indptr, self.indices[entries], self.data[entries])

    def unit(self) -> Csr:
        """Each row scaled to length 1."""
        row_ids = self.row_ids
        norms = np.sqrt(np.bincount(row_ids, self.data**2, self.n_rows))
        return self.with_data(self.data / np.maximum(norms, 1e-30)[row_ids])

    def with_data(self, values: ArrayLike) -> Csr:
        return self._replace(data=np.asarray(values, np.float32))

    def where(self, kept: Mask) -> Csr:
        entries = np.flatnonzero(kept)
        return Csr(entries.searchsorted(self.indptr), self.indices[entries], self.data[entries])

    def is_in(self, other: Csr) -> Mask:
        """For each entry, whether the other matrix has one in the same place."""
        theirs = np.sort(pair_keys(other.row_ids, other.indices))
        return index_of(theirs, pair_keys(self.row_ids, self.indices)) >= 0

    def without_nan(self) -> Csr:
        return self.where(~np.isnan(self.data))

    def totals(self) -> Floats:
        totals = np.zeros(self.n_rows)
        for first, stop in self.spans():  # NumPy copies its whole input to 64 bits
            starts, _, values = self.between(first, stop)
            filled = np.flatnonzero(starts[1:] > starts[:-1])
            totals[first + filled] = np.add.reduceat(values, starts[filled], dtype=float)
        return totals

    def means(self) -> Floats:
        """Of each row's values; NaN for an empty row."""
        totals = self.totals()
        return np.where(self.lengths > 0, totals / np.maximum(self.lengths, 1), np.nan)

    def transposed(self, width: int) -> Csr:
        return csr_from(self.indices, self.row_ids, self.data, width)

    def to_scipy(self, width: int) -> Any:
        """The same entries as a SciPy CSR array."""
        from scipy.sparse import csr_array

        return csr_array((self.data, self.indices, self.indptr), shape=(self.n_rows, width))

    def pattern(self, width: int) -> Any:
        """A SciPy CSR array with a 1 for each entry."""
        return self.with_data(np.ones(len(self.indices))).to_scipy(width)


def entries_of(indptr: Ints, rows: Ints) -> tuple[Ints, Ints]:
    """The indptr of these rows if they stood alone, and the positions of their entries."""
    starts = indptr[rows]
    return _entries_from(starts, indptr[rows + 1] - starts)


def _entries_from(starts: Ints, lengths: Ints) -> tuple[Ints, Ints]:
    alone = indptr_from(lengths)
    entries = (starts - alone[:-1]).repeat(lengths)
    entries += np.arange(alone[-1])
    return alone, entries


def indptr_from(lengths: ArrayLike) -> Ints:
    lengths = np.asarray(lengths, np.int64)
    indptr = np.zeros(len(lengths) + 1, np.int64)
    lengths.cumsum(out=indptr[1:])
    return indptr


def lengths_of(indptr: Ints) -> Ints:
    """On a request's few rows, `np.diff` takes four times as long."""
    return indptr[1:] - indptr[:-1]


def row_ids_of(indptr: Ints) -> Ints:
    return np.arange(len(indptr) - 1, dtype=np.int32).repeat(lengths_of(indptr))


def csr_from(row_ids: Ints, columns: Ints, values: ArrayLike, n_rows: int) -> Csr:
    """Group entries by row. Within a row they keep the order given."""
    # NumPy sorts 16-bit numbers by radix, several times as fast.
    order = np.argsort(row_ids.astype(np.uint16) if n_rows <= 2**16 else row_ids, kind="stable")
    return Csr(
        indptr_from(np.bincount(row_ids, minlength=n_rows)),
        columns[order].astype(np.int32, copy=False),
        np.broadcast_to(np.asarray(values, np.float32), order.shape)[order],
    )


def empty_csr(n_rows: int) -> Csr:
    return Csr(np.zeros(n_rows + 1, np.int64), np.empty(0, np.int32), np.empty(0, np.float32))


def from_dense(table: Floats) -> Csr:
    row_ids, columns = np.indices(table.shape).reshape(2, -1)
    return csr_from(row_ids, columns, table.ravel(), len(table))


def from_scipy(matrix: Any) -> Csr:
    csr = matrix.tocsr()
    csr.sum_duplicates()
    return Csr(
        csr.indptr.astype(np.int64), csr.indices.astype(np.int32), csr.data.astype(np.float32)
    )


def stacked(parts: Iterable[Sequence[Any]]) -> list[Any]:
    """One below the other. Each is indptr followed by columns of entries.

    An iterator's parts are let go as they come, so the whole is never held twice.
    """
    if isinstance(parts, Iterator):
        lengths, *wholes = appended((np.diff(indptr), *rest) for indptr, *rest in parts)
        return [indptr_from(lengths), *wholes]
    indptr, *columns = zip(*parts, strict=True)
    lengths = np.concatenate(list(map(np.diff, indptr)))
    return [indptr_from(lengths), *map(np.concatenate, columns)]


def appended(parts: Iterator[Sequence[NDArray[Any]]]) -> list[NDArray[Any]]:
    """Each column of the parts, end to end. The columns grow in place."""
    wholes = [column.copy() for column in next(parts)]
    for part in parts:
        for whole, more in zip(wholes, part, strict=True):
            size = len(whole)
            whole.resize((size + len(more), *whole.shape[1:]), refcheck=False)
            whole[size:] = more
    return wholes


def stack(parts: Iterable[Csr]) -> Csr:
    return Csr(*stacked(parts))


def spliced(old: Sequence[Any], new: Sequence[Any], picks: Ints) -> list[Any]:
    """Row r is `old`'s row `picks[r]` or, where that is -1, `new`'s row r.

    Both are indptr followed by columns of entries. Runs of rows are copied whole.
    """
    is_new = picks < 0
    rows = np.where(is_new, np.arange(len(picks)), picks)
    lengths = np.diff(new[0])
    lengths[~is_new] = old[0][picks[~is_new] + 1] - old[0][picks[~is_new]]
    bounds = run_starts(rows - np.arange(len(rows)), is_new)
    firsts, lasts = rows[bounds[:-1]], rows[bounds[1:] - 1]
    are_new = is_new[bounds[:-1]]
    starts, stops = np.empty((2, len(firsts)), np.int64)
    for indptr, own in ((old[0], ~are_new), (new[0], are_new)):
        starts[own] = indptr[firsts[own]]
        stops[own] = indptr[lasts[own] + 1]
    runs = list(zip(are_new.tolist(), starts.tolist(), stops.tolist(), strict=True))
    columns = [
        np.concatenate([olds[:0], *[(news if of_new else olds)[a:b] for of_new, a, b in runs]])
        for olds, news in zip(old[1:], new[1:], strict=True)
    ]
    return [indptr_from(lengths), *columns]


def renewed_keys(keys: Ints, gone: Ints, fresh: Ints) -> tuple[Ints, Ints]:
    """Sorted keys less those `gone` and with the `fresh`; and their picks, for `spliced`."""
    kept = np.ones(len(keys) + 1, np.bool_)
    kept[index_of(keys, gone)] = kept[index_of(keys, fresh)] = False
    picks, fresh = np.flatnonzero(kept[:-1]), np.sort(fresh)
    places = np.searchsorted(keys[picks], fresh)
    return np.insert(keys[picks], places, fresh), np.insert(picks, places, -1)


def index_of(sorted_keys: Ints, keys: ArrayLike) -> Ints:
    """Where each key stands in `sorted_keys`, or -1."""
    wanted = np.asarray(keys, np.int64)
    if not len(sorted_keys):
        return np.full(wanted.shape, -1, np.int32)
    if wanted.shape == (1,):  # as in most requests, where NumPy's calls cost more than the search
        place = min(sorted_keys.searchsorted(key := wanted[0]), len(sorted_keys) - 1)
        return np.array([place if sorted_keys[place] == key else -1], np.int32)
    found = np.minimum(sorted_keys.searchsorted(wanted), len(sorted_keys) - 1)
    return np.where(sorted_keys[found] == wanted, found, -1).astype(np.int32)


def pair_keys(firsts: Ints, seconds: Ints) -> Ints:
    """One number for each pair of positions, in their order. It is negative if either is -1."""
    return firsts.astype(np.int64) << 32 | seconds


def run_starts(*columns: NDArray[Any]) -> Ints:
    """Where each run of equal rows begins in sorted columns, and where the last one ends."""
    size = len(columns[0])
    changed = np.zeros(size + 1, np.bool_)
    changed[0] = changed[size] = True
    for column in columns:
        changed[1:size] |= column[1:] != column[:-1]
    return changed.nonzero()[0]
