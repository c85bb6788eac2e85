"""Steck's EASE: a ridge regression from item to item."""

from graphrec.engine.ease import regress
from graphrec.model.tables import Scope, Table, TableSpec
from graphrec.model.training import TrainingData
from graphrec.signals.base import Fit
from graphrec.signals.item_rows import ItemRows


class Ease(ItemRows):
    name = "ease"
    table = TableSpec("ease", Scope.ITEM_ROWS, {"item": "i4", "weight": "f4"})
    start = 1.0

    @classmethod
    def fit(cls, data: TrainingData) -> Fit:
        coefficients = regress(data.likings, data.n_items, data.settings.links * 3 // 2)
        return Fit({cls.table: cls.table.from_csr(coefficients)})

    def reason(self, rows: Table, entry: int) -> tuple[str, str]:
        way = "often" if rows["weight"][entry] > 0 else "seldom"
        return "regression", f"People who have “{{}}” {way} choose this."
