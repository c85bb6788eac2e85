"""The part that all signals from item to item share."""

from abc import abstractmethod
from collections.abc import Iterable, Mapping, Sequence
from typing import ClassVar

import numpy as np

from graphrec.core.sparse import Floats, Ints
from graphrec.engine.kernel import kernel
from graphrec.engine.ranking import RowSums
from graphrec.model.model import ModelReader
from graphrec.model.privacy import LEAST_OTHERS
from graphrec.model.specs import HOLDERS
from graphrec.model.tables import Table, TableSpec
from graphrec.results import Path
from graphrec.signals.base import Explaining, Queries, Scores, Signal, Weight

# An item that someone chose and then disliked still tells what they look for.
DISLIKES = {"dislikes": Weight(0.0, (0, 0.25, 0.5))}
_NO_KINDS = np.empty(0, np.int8)


class ItemRows(Signal):
    """Each item of a history adds its row of `table`, which has the columns `item` and `weight`.

    An item that too few others have adds only the entries whose `kind` is among `public_kinds`,
    given as bits.
    """

    table: ClassVar[TableSpec]
    public_kinds: ClassVar[int] = 0

    @abstractmethod
    def reason(self, rows: Table, entry: int) -> tuple[str, str]:
        """An entry's kind of path, and its words, with `{}` for the item that it starts from."""

    def coefficients(self, weights: Mapping[str, float]) -> Sequence[float]:
        weight = weights[next(iter(self.weights))]
        return weight, weight * weights["dislikes"]

    def score(self, model: ModelReader, queries: Queries, coefficients: Sequence[float]) -> Scores:
        history = queries.history
        table, rows = model.item_rows(self.table, history["item"])
        indptr, starts, stops, weights, sources = _terms(
            (history.indptr, history["item"], history["like"], history["dislike"]),
            (float(coefficients[0]), float(coefficients[1])),
            (table.indptr, rows, table.columns.get("kind", _NO_KINDS)),
            model.table(HOLDERS)["holders"],
            LEAST_OTHERS + (queries.user_keys is not None),
            self.public_kinds,
        )
        sums = RowSums(indptr, starts, stops, weights, table["item"], table["weight"])
        return Scores(sums, (table, sources))

    def explain(self, model: ModelReader, asked: Explaining) -> Iterable[tuple[int, Path]]:
        table, sources = asked.scores.detail
        terms, entries, items, shares = asked.shares
        names = asked.names.item(sources[terms])
        paths = zip(entries.tolist(), items.tolist(), shares.tolist(), names, strict=True)
        for entry, item, share, source in paths:
            kind, words = self.reason(table, entry)
            text = words.format(source.title or source.id)
            yield item, Path(kind, share, text, item_id=source.id)


@kernel
def _terms(
    history: tuple[Ints, Ints, Floats, Floats],
    coefficients: tuple[float, float],
    table: tuple[Ints, Ints, Ints],
    holders: Ints,
    least_holders: int,
    public_kinds: int,
) -> tuple[Ints, Ints, Ints, Floats, Ints]:
    """The first four fields of RowSums, and the item that each term starts from."""
    queries, items, likes, dislikes = history
    row_starts, rows, kinds = table
    room = len(items)
    for entry, item in enumerate(items):
        if holders[item] < least_holders and public_kinds:
            room += row_starts[rows[entry] + 1] - row_starts[rows[entry]]
    indptr, weights = np.zeros(len(queries), np.int64), np.empty(room)
    starts, stops = np.empty(room, np.int64), np.empty(room, np.int64)
    sources, size = np.empty(room, np.int32), 0
    for query in range(len(queries) - 1):
        for entry in range(queries[query], queries[query + 1]):
            first, stop = row_starts[rows[entry]], row_starts[rows[entry] + 1]
            begun = size
            if holders[items[entry]] >= least_holders:
                starts[size], stops[size] = first, stop
                size += 1
            elif public_kinds:
                for link in range(first, stop):
                    starts[size], stops[size] = link, link + 1
                    size += public_kinds >> kinds[link] & 1
            for term in range(begun, size):
                weights[term] = coefficients[0] * likes[entry] + coefficients[1] * dislikes[entry]
                sources[term] = items[entry]
        indptr[query + 1] = size
    return indptr, starts[:size], stops[:size], weights[:size], sources[:size]
