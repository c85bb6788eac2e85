"""What the visitors of a test set have seen before they are asked for a list."""

from dataclasses import dataclass, field
from itertools import chain, pairwise

import numpy as np
import pandas as pd

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Csr, Ints, csr_from, index_of, indptr_from
from graphrec.model.facts import Facts
from graphrec.model.history import with_session
from graphrec.model.model import Model
from graphrec.model.specs import CLOCK, HISTORY
from graphrec.model.tables import Table, stack_tables


@dataclass(frozen=True)
class Sessions:
    """A row for each of `visitor_keys`, which are sorted: item keys and times, oldest first."""

    visitor_keys: Ints
    rows: Table
    _histories: dict[tuple[bytes, bytes], Table] = field(default_factory=dict, init=False)

    @classmethod
    def of_table(cls, table: pd.DataFrame) -> Sessions:
        """From what `read_sessions` gives."""
        keys = keys_of(table["user_id"])
        histories = table["history"].iloc[np.argsort(keys)]
        items = keys_of(chain.from_iterable(histories))
        columns = {"item": items, "at": np.full(len(items), np.nan)}
        return cls(np.sort(keys), Table(columns, indptr_from(list(map(len, histories)))))

    @classmethod
    def of_facts(cls, facts: Facts) -> Sessions:
        events = facts.events
        events = events.take(np.lexsort((events.items, -facts.baskets_ago, events.users)))
        columns = {"item": facts.item_keys[events.items], "at": events.at}
        lengths = np.bincount(events.users, minlength=len(facts.user_keys))
        return cls(facts.user_keys, Table(columns, indptr_from(lengths)))

    def of_visitors(self, keys: Ints) -> Sessions:
        """`keys` are sorted."""
        return Sessions(keys, self.rows.take(index_of(self.visitor_keys, keys)))

    def seen(self, item_keys: Ints) -> Csr:
        """Visitor by item, of those among the sorted `item_keys`."""
        items = index_of(item_keys, self.rows["item"])
        known = items >= 0
        return csr_from(self.rows.row_ids[known], items[known], 1, self.rows.n_rows)

    def histories(self, model: Model) -> Table:
        """Each visitor's, as a request makes it. Models with the same items and clock share it."""
        if not model.has(CLOCK):
            return HISTORY.empty(self.rows.n_rows)
        now = model.table(CLOCK)["now"]
        identity = model.items.keys.tobytes(), now.tobytes()
        if identity not in self._histories:
            columns = {"item": model.items.find(self.rows["item"]), "at": self.rows["at"]}
            known = Table(columns, self.rows.indptr).where(columns["item"] >= 0)
            items, times, no_past = known["item"], known["at"], HISTORY.empty(1)
            self._histories[identity] = stack_tables(
                [
                    with_session(no_past, items[first:stop], times[first:stop], float(now))
                    for first, stop in pairwise(known.indptr.tolist())
                ]
            )
        return self._histories[identity]
