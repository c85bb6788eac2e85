"""What signals are fitted on."""

from dataclasses import dataclass, field
from functools import cached_property

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints
from graphrec.core.workers import Workers
from graphrec.model.content import ItemContent
from graphrec.model.facts import Facts
from graphrec.model.item_types import type_tables
from graphrec.model.tables import Table, Tables
from graphrec.model.weighting import EventWeighting
from graphrec.settings import Settings


@dataclass(frozen=True)
class TrainingData:
    """`hybrid` fits its signals twice: without its validation set, and then on everything.

    Attributes:
        facts: Every user's events, for what is theirs alone.
        shop: The events that shop-wide figures come from: no bot's, and guests' baskets too.
        item_clusters: All 0 in the first fit, where they have next to no say.
        held_out: In the first fit, the validation set: the liked items, by the users of `shop`.
        future: The part of the validation set that comes after all other events.
        earlier: In the second fit, the global tables of the first.
    """

    facts: Facts
    shop: Facts
    content: ItemContent
    item_clusters: Ints
    settings: Settings
    workers: Workers
    held_out: Csr | None = None
    future: Csr | None = None
    earlier: Tables = field(default_factory=dict)

    @property
    def n_items(self) -> int:
        return len(self.facts.item_keys)

    @cached_property
    def weighting(self) -> EventWeighting:
        return EventWeighting.of(self.shop, self.settings)

    @cached_property
    def likings(self) -> Csr:
        """The shop's users by item, from 0 to 1."""
        return self.weighting.likings(self.shop)

    @cached_property
    def history(self) -> Table:
        """Of the users of `facts`."""
        return self.weighting.history(self.facts)

    @cached_property
    def buyers(self) -> Floats:
        return np.bincount(self.shop.pairs.items, minlength=self.n_items).astype(np.float32)

    @cached_property
    def type_tables(self) -> Tables:
        return type_tables(self.shop)
