"""The items that a request may offer."""

from typing import NamedTuple

import numpy as np

from graphrec.engine.arrays import Ints, positions
from graphrec.engine.ranking import Shelf, stock_shelf
from graphrec.methods.model import Overview


class Stock(NamedTuple):
    """The build's items in its order, then the items loaded since, which can only fill a list."""

    overview: Overview
    newcomers: Ints

    @classmethod
    def of(cls, overview: Overview, later_items: Ints) -> "Stock":
        return cls(overview, np.sort(later_items[positions(overview.item_keys, later_items) < 0]))

    @property
    def keys(self) -> Ints:
        return np.concatenate([self.overview.item_keys, self.newcomers])

    def positions(self, keys: Ints) -> Ints:
        """-1 for an item that is newer still."""
        built, new = positions(self.overview.item_keys, keys), positions(self.newcomers, keys)
        return np.where(new >= 0, new + len(self.overview.item_keys), built).astype(np.int32)

    def shelf(self, within: Ints | None, excluded: Ints) -> Shelf:
        keys = self.keys
        allowed = np.ones(len(keys), np.bool_) if within is None else np.isin(keys, within)
        popularity = np.pad(self.overview.popularity, (0, len(self.newcomers)))
        return stock_shelf(popularity, allowed & ~np.isin(keys, excluded))
