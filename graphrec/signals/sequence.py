"""What customers take after an item, and what they took before it."""

from typing import ClassVar

import numpy as np

from graphrec.core.sparse import Csr, Ints, stack
from graphrec.engine.sequences import Sequences, following_items
from graphrec.model.facts import Facts
from graphrec.model.tables import Scope, Table, TableSpec
from graphrec.model.training import TrainingData
from graphrec.signals.base import Fit, Signal
from graphrec.signals.item_rows import ItemRows, per_purchase

# A count is divided by this power of its item's buyers, since best-sellers follow everything.
POPULARITY_POWER = 0.35
# A link is log(1 + count / COUNT_SCALE), over this power of its row's total and PRIOR_TOTAL.
COUNT_SCALE, TOTAL_POWER, PRIOR_TOTAL = 0.3, 0.3, 3


class Next(ItemRows):
    name = "next"
    table = TableSpec("next", Scope.ITEM_ROWS, {"item": "i4", "weight": "f4"})
    start = 0.5
    is_forward: ClassVar[bool] = True
    words: ClassVar[str] = "People who took “{}” went on to this."

    @classmethod
    def for_shop(cls, facts: Facts) -> type[Signal] | None:
        return cls if facts.is_ordered else None

    @classmethod
    def fit(cls, data: TrainingData) -> Fit:
        shop, count = data.shop, data.settings.links
        is_counted = shop.event_weights > 0
        kept = slice(None) if is_counted.all() else is_counted  # a slice makes no copies
        times = -shop.baskets_ago[kept] if cls.is_forward else shop.baskets_ago[kept]
        sequences = Sequences.of(
            shop.events.users[kept], shop.events.items[kept], times, data.n_items
        )
        factors = (data.buyers + 1) ** -POPULARITY_POWER

        def block(first: int, stop: int) -> Csr:
            return following_items(sequences, factors, count, first, stop)

        counts = stack(data.workers.stream_blocks("Counting steps", block, data.n_items, 1024))
        links = counts.with_data(np.log1p(counts.data / COUNT_SCALE))
        scales = (links.totals() + PRIOR_TOTAL) ** TOTAL_POWER
        links = links.with_data(links.data / scales[links.row_ids])
        return Fit({cls.table: cls.table.from_csr(per_purchase(links, data.buyers))})

    def reasons(self, rows: Table, entries: Ints) -> list[tuple[str, str]]:
        return [(self.name, self.words)] * len(entries)


class Previous(Next):
    """In a session, people go back and forth between the items that they compare."""

    name = "previous"
    table = TableSpec("previous", Scope.ITEM_ROWS, {"item": "i4", "weight": "f4"})
    start = 0.1
    is_forward = False
    words = "People came to “{}” from this."
