"""Columns that take no memory where they hold one value throughout.

Most logs have no ratings, kinds, quantities or reviews, which would be most of an event's bytes.
Such a column is a read-only array whose entries all lie at one address.
"""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphrec.core.sparse import Ints, Mask

type Column = NDArray[Any]


def constant(value: float, size: int) -> Column:
    return np.broadcast_to(value, size)


def compact(column: Column) -> Column:
    """The same values, as a constant column if they are all one."""
    if len(column) and _are_all(column, column[0]):
        return np.broadcast_to(column[:1].copy(), len(column))
    return column


def taken(column: Column, chosen: Ints | Mask) -> Column:
    """`column[chosen]`, which stays constant if it was."""
    if not _is_constant(column) or isinstance(chosen, slice):
        return column[chosen]
    size = int(np.count_nonzero(chosen)) if chosen.dtype == np.bool_ else len(chosen)
    return np.broadcast_to(column[:1], size)


def joined(parts: Sequence[Column]) -> Column:
    """One after the other. There is at least one."""
    filled = [part for part in parts if len(part)]
    if filled and all(_is_constant(p) and _are_all(p[:1], filled[0][0]) for p in filled):
        return np.broadcast_to(filled[0][:1], sum(map(len, filled)))
    return np.concatenate(parts)


def _is_constant(column: Column) -> bool:
    return column.strides == (0,) and len(column) > 0


def _are_all(column: Column, value: Any) -> bool:
    is_nan = isinstance(value, float) and np.isnan(value)
    return bool((np.isnan(column) if is_nan else column == value).all())
