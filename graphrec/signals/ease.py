"""Steck's EASE: a ridge regression from item to item."""

from graphrec.core.sparse import Ints
from graphrec.engine.ease import regress
from graphrec.model.tables import Scope, Table, TableSpec
from graphrec.model.training import TrainingData
from graphrec.signals.base import Fit
from graphrec.signals.item_rows import ItemRows

OFTEN = "regression", "People who have “{}” often choose this."
SELDOM = "regression", "People who have “{}” seldom choose this."


class Ease(ItemRows):
    name = "ease"
    table = TableSpec("ease", Scope.ITEM_ROWS, {"item": "i4", "weight": "f4"})
    start = 1.0

    @classmethod
    def fit(cls, data: TrainingData) -> Fit:
        coefficients = regress(data.likings, data.n_items, data.settings.links * 3 // 2)
        return Fit({cls.table: cls.table.from_csr(coefficients)})

    def reasons(self, rows: Table, entries: Ints) -> list[tuple[str, str]]:
        return [OFTEN if weight > 0 else SELDOM for weight in rows["weight"][entries].tolist()]
