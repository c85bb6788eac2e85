"""The part that all signals from item to item share."""

from abc import abstractmethod
from collections.abc import Iterable
from typing import ClassVar

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints
from graphrec.engine.kernel import kernel
from graphrec.engine.ranking import RowSums, Shares
from graphrec.model.history import WEIGHTINGS
from graphrec.model.model import ModelReader
from graphrec.model.specs import HOLDERS
from graphrec.model.tables import Table, TableSpec
from graphrec.model.training import TrainingData
from graphrec.results import Path
from graphrec.signals.base import Explaining, Queries, Scores, Signal

_NO_KINDS = np.empty(0, np.int8)


class ItemRows(Signal):
    """Each item of a history adds its row of `table`, which has the columns `item` and `weight`.

    An item that too few others have adds only the entries whose `kind` is among `public_kinds`,
    given as bits.
    """

    table: ClassVar[TableSpec]
    public_kinds: ClassVar[int] = 0
    # Its weight where there is too little to fit one.
    start: ClassVar[float]

    @abstractmethod
    def reasons(self, rows: Table, entries: Ints) -> list[tuple[str, str]]:
        """Each entry's kind of path, and its words, with `{}` for the item that it starts from."""

    @classmethod
    def start_weights(cls, data: TrainingData) -> dict[str, float]:
        """One for each weighting of a history."""
        recent = cls.start / 4 * data.shop.is_ordered
        weights = dict.fromkeys(WEIGHTINGS, recent) | {"all": recent or cls.start}
        # An item that someone chose and then disliked still tells what they look for.
        return weights | {"dislikes": cls.start / 10 * bool(data.history["dislike"].any())}

    def score(self, model: ModelReader, queries: Queries, weights: Floats) -> Scores:
        history = queries.history
        table, rows = model.item_rows(self.table, history["item"])
        indptr, starts, stops, weights, sources = _terms(
            (history.indptr, history["item"], queries.weightings @ weights),
            (table.indptr, rows, table.columns.get("kind", _NO_KINDS)),
            model.table(HOLDERS)["holders"],
            queries.least_holders,
            self.public_kinds,
        )
        sums = RowSums(indptr, starts, stops, weights, table["item"], table["weight"])
        return Scores(sums, (table, sources))

    def starts(self, scores: Scores, shares: Shares) -> Ints:
        entries: Ints = scores.detail[1][shares.terms]
        return entries

    def explain(self, model: ModelReader, asked: Explaining) -> Iterable[Path]:
        table, (_, entries, _, shares) = asked.scores.detail[0], asked.shares
        sources = asked.queries.history["item"][self.starts(asked.scores, asked.shares)]
        paths = zip(
            self.reasons(table, entries), shares.tolist(), asked.names.item(sources), strict=True
        )
        return [
            Path(kind, share, words.format(title or id), (), None, id)
            for (kind, words), share, (id, title) in paths
        ]


def per_purchase(links: Csr, buyers: Floats) -> Csr:
    """Scaled so that the links of an average purchase's item add up to 1, whatever their signs."""
    usual = np.average(links.with_data(abs(links.data)).totals(), weights=buyers)
    return links.with_data(links.data / max(float(usual), 1e-9))


@kernel
def _terms(
    history: tuple[Ints, Ints, Floats],
    table: tuple[Ints, Ints, Ints],
    holders: Ints,
    least_holders: int,
    public_kinds: int,
) -> tuple[Ints, Ints, Ints, Floats, Ints]:
    """The first four fields of RowSums, and the entry of the history that each term starts at."""
    queries, items, worth = history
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
            if worth[entry] == 0:
                continue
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
                weights[term] = worth[entry]
                sources[term] = entry
        indptr[query + 1] = size
    return indptr, starts[:size], stops[:size], weights[:size], sources[:size]
