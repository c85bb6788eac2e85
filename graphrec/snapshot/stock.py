"""Which items a snapshot knows, and which of them it may offer."""

from collections.abc import Callable, Hashable
from typing import Any

import numpy as np

from graphrec.core.sparse import Ints, index_of
from graphrec.signals.ranker import Ranker
from graphrec.store.current import Build
from graphrec.store.database import Database
from graphrec.store.stock import read_stock

REMEMBERED = 256


class Stock:
    """Items are numbered as in the model. Where the build takes no updates, those loaded since
    come after, and can only fill a list. Any change to an item makes a new one of these.
    """

    def __init__(self, database: Database, build: Build, ranker: Ranker, remembers: bool) -> None:
        self._index = ranker.model.items
        later, self.withdrawn = read_stock(database, build)
        self._fillers = np.sort(later[self._index.find(later) < 0])
        self.keys = np.concatenate([self._index.keys, self._fillers])
        self.candidates = ranker.candidates(~np.isin(self.keys, self.withdrawn))
        self.remembers = remembers
        self._remembered: dict[Hashable, Any] = {}

    def find(self, keys: Ints) -> Ints:
        """Each item's index, or -1 for one that is newer still."""
        found = self._index.find(keys)
        if len(self._fillers):
            later = index_of(self._fillers, keys)
            found[later >= 0] = later[later >= 0] + len(self._index)
        return found

    def remembered[Result](self, key: Hashable, compute: Callable[[], Result]) -> Result:
        """What follows from the items alone, such as the mask of a filter."""
        found: Result | None = self._remembered.get(key)
        if found is None:
            found = compute()
            if len(self._remembered) >= REMEMBERED:
                self._remembered.clear()
            if self.remembers:
                self._remembered[key] = found
        return found
