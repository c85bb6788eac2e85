"""Repeat purchases: an item leads to itself, by the share of its buyers who came back for it."""

from collections.abc import Mapping, Sequence

import numpy as np

from graphrec.core.sparse import csr_from
from graphrec.model.model import ModelReader
from graphrec.model.tables import Scope, Table, TableSpec
from graphrec.model.training import TrainingData
from graphrec.signals.base import Fit, Queries, Scores
from graphrec.signals.item_rows import ItemRows


class Repeats(ItemRows):
    name = "repeats"
    table = TableSpec("repeats", Scope.ITEM_ROWS, {"item": "i4", "weight": "f4"})

    @classmethod
    def fit(cls, data: TrainingData) -> Fit:
        pairs, items = data.shop.pairs, np.arange(data.n_items)
        came_back = pairs.counts > 1
        shares = np.bincount(pairs.items, came_back, data.n_items) + came_back.mean()
        rows = csr_from(items, items, shares / (data.buyers + 1), data.n_items)
        return Fit({cls.table: cls.table.from_csr(rows.where(rows.data > 0))})

    def coefficients(self, weights: Mapping[str, float]) -> Sequence[float]:
        weight = weights.get("links", 1) + weights.get("regression", 0)
        return weight, weight * weights.get("dislikes", 0)

    def score(self, model: ModelReader, queries: Queries, coefficients: Sequence[float]) -> Scores:
        return super().score(model, queries, coefficients) if queries.allow_repeats else Scores()

    def reason(self, rows: Table, entry: int) -> tuple[str, str]:
        return "again", "“{}” is a repeat, and this shop's customers do buy things again."
