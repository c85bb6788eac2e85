"""Semantic similarity of items (Eq 1 and 13) and of users."""

from typing import Any, NamedTuple

import numpy as np

from graphrec.engine.arrays import Floats, Ints, Rows, rows_of_matrix
from graphrec.engine.kernel import kernel, largest


class Descriptions(NamedTuple):
    """Items by concept. `degrees` counts each item's concepts in each facet."""

    concepts: Rows
    facet_of: Ints
    weights: Floats
    degrees: Floats
    eq13: bool

    def take(self, items: Ints) -> "Descriptions":
        return self._replace(concepts=self.concepts.take(items), degrees=self.degrees[items])


def describe(concepts: Rows, facet_of: Ints, weights: Floats, eq13: bool = False) -> Descriptions:
    """Give each entry the value that one shared concept adds to the equation's sum."""
    facets = facet_of[concepts.columns]
    cells = concepts.owners.astype(np.int64) * len(weights) + facets
    degrees = np.bincount(cells, minlength=concepts.height * len(weights)).astype(np.float32)
    values = weights[facets] if eq13 else weights[facets] / degrees[cells]
    table = degrees.reshape(concepts.height, len(weights))
    return Descriptions(concepts.with_values(values), facet_of, weights, table, eq13)


def similarity(some: Descriptions, others: Descriptions) -> Floats:
    """Eq 1, or Eq 13, between two small sets of items.

    Eq 1 sums, over facets, weight * common / max(degrees). That is the sum, over shared
    concepts, of the smaller of the two items' weight / degree, so only those are visited.
    """
    holders = others.concepts.transposed(len(others.facet_of))
    table = overlap(some.concepts, holders, others.concepts.height, False)
    if some.eq13:
        scale = np.sqrt(np.einsum("aq,bq->ab", some.degrees**2, others.degrees**2))
        np.divide(table, scale, out=table, where=scale > 0)
    return table


@kernel
def overlap(concepts: Rows, holders: Rows, width: int, multiply: bool) -> Floats:
    """Per row and holder, the sum over shared concepts of the values' product, or the smaller."""
    table = np.zeros((len(concepts.starts) - 1, width), np.float32)
    for item in range(len(table)):
        row = table[item]
        for entry in range(concepts.starts[item], concepts.starts[item + 1]):
            concept, value = concepts.columns[entry], concepts.values[entry]
            for held in range(holders.starts[concept], holders.starts[concept + 1]):
                other = holders.values[held]
                row[np.uint32(holders.columns[held])] += (
                    value * other if multiply else min(value, other)
                )
    return table


@kernel
def strongest_per_row(table: Floats, ties: Floats, count: int) -> Rows:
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
    return Rows(starts, columns[:size], values[:size])


def by_rarity(item_concepts: Rows) -> Rows:
    """The same rows, in which rare concepts count more."""
    holders = np.bincount(item_concepts.columns)[item_concepts.columns]
    return item_concepts.with_values(np.log1p(item_concepts.height / holders))


def concept_vectors(owned: Rows, item_concepts: Any) -> Rows:
    """Each user's taste as a unit vector. `item_concepts` is a SciPy array, weighted by rarity."""
    return rows_of_matrix(owned.matrix(item_concepts.shape[0]) @ item_concepts).unit()
