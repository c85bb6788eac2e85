"""Semantic similarity of items (Eq 1 and 13) and of users."""

from typing import Any, NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, from_scipy
from graphrec.engine.kernel import kernel, largest


class Descriptions(NamedTuple):
    """Items by concept. `degrees` counts each item's concepts in each facet."""

    concepts: Csr
    facet_of: Ints
    weights: Floats
    degrees: Floats
    eq13: bool

    def take(self, items: Ints) -> Descriptions:
        return self._replace(concepts=self.concepts.take(items), degrees=self.degrees[items])


def describe(concepts: Csr, facet_of: Ints, weights: Floats, eq13: bool = False) -> Descriptions:
    """Give each entry the value that one shared concept adds to the equation's sum."""
    facets = facet_of[concepts.indices]
    cells = concepts.row_ids.astype(np.int64) * len(weights) + facets
    degrees = np.bincount(cells, minlength=concepts.n_rows * len(weights)).astype(np.float32)
    values = weights[facets] if eq13 else weights[facets] / degrees[cells]
    table = degrees.reshape(concepts.n_rows, len(weights))
    return Descriptions(concepts.with_data(values), facet_of, weights, table, eq13)


def similarity(some: Descriptions, others: Descriptions) -> Floats:
    """Eq 1, or Eq 13, between two small sets of items.

    Eq 1 sums, over facets, weight * common / max(degrees). That is the sum, over shared
    concepts, of the smaller of the two items' weight / degree, so only those are visited.
    """
    holders = others.concepts.transposed(len(others.facet_of))
    table = overlap(some.concepts, holders, others.concepts.n_rows, False)
    if some.eq13:
        scale = np.sqrt(np.einsum("aq,bq->ab", some.degrees**2, others.degrees**2))
        np.divide(table, scale, out=table, where=scale > 0)
    return table


@kernel
def overlap(concepts: Csr, holders: Csr, width: int, multiply: bool) -> Floats:
    """Per row and holder, the sum over shared concepts of the values' product, or the smaller."""
    table = np.zeros((len(concepts.indptr) - 1, width), np.float32)
    for item in range(len(table)):
        row = table[item]
        for entry in range(concepts.indptr[item], concepts.indptr[item + 1]):
            concept, value = concepts.indices[entry], concepts.data[entry]
            for held in range(holders.indptr[concept], holders.indptr[concept + 1]):
                other = holders.data[held]
                row[np.uint32(holders.indices[held])] += (
                    value * other if multiply else min(value, other)
                )
    return table


@kernel
def strongest_per_row(table: Floats, ties: Floats, count: int) -> Csr:
    """The largest positive cells of each row of a block, best first."""
    starts = np.zeros(len(table) + 1, np.int64)
    columns = np.empty(len(table) * min(count, table.shape[1]), np.int32)
    values = np.empty(len(columns), np.float32)
    size = 0
    for row, cells in enumerate(table):
        positive = np.flatnonzero(cells > 0)
        for column in positive[largest(cells[positive], ties[positive], count)]:
            columns[size], values[size] = column, cells[column]
            size += 1
        starts[row + 1] = size
    return Csr(starts, columns[:size], values[:size])


def by_rarity(item_concepts: Csr) -> Csr:
    """The same rows, in which rare concepts count more."""
    holders = np.bincount(item_concepts.indices)[item_concepts.indices]
    return item_concepts.with_data(np.log1p(item_concepts.n_rows / holders))


def concept_vectors(owned: Csr, item_concepts: Any) -> Csr:
    """Each user's taste as a unit vector. `item_concepts` is a SciPy array, weighted by rarity."""
    return from_scipy(owned.to_scipy(item_concepts.shape[0]) @ item_concepts).unit()
