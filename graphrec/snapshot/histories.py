"""Users' rows from their events, as one live build reads ratings, dates and kinds."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphrec.core.sparse import NO_KEYS, Csr, Ints, empty_csr, index_of
from graphrec.model.facts import Concepts, Events, Facts
from graphrec.model.history import history_of_votes
from graphrec.model.specs import ITEM_CLUSTERS, TRUST_CONFIG, WEIGHTING
from graphrec.model.tables import Table
from graphrec.model.trust_builder import TrustConfig, cluster_order
from graphrec.model.weighting import EventWeighting, passing, with_likes
from graphrec.settings import Settings
from graphrec.store.facts import event_columns
from graphrec.store.models import StoredModel


class Histories:
    def __init__(self, stored: StoredModel, settings: Settings) -> None:
        self.stored = stored
        self.settings = settings
        self.weighting = EventWeighting.from_table(stored.table(WEIGHTING))
        self.config = TrustConfig.from_table(stored.table(TRUST_CONFIG))

    def of_events(self, user_keys: Ints, events: Mapping[str, NDArray[Any]]) -> Table:
        """`events` are all of those of `user_keys`, which are sorted."""
        return self.history(self.indexed(self.admitted(user_keys, event_columns(events))))

    def admitted(self, user_keys: Ints, columns: list[NDArray[Any]]) -> Facts:
        """The events that the build's settings admit. Items are numbered by their own keys."""
        users, items, *values, kinds, reviews, _ = columns
        item_keys, items = np.unique(items, return_inverse=True)
        events = Events(index_of(user_keys, users), items, *values)
        undescribed = Concepts.none(0), reviews[:0], NO_KEYS
        facts = Facts(user_keys, item_keys, events, kinds, reviews, *undescribed, empty_csr(0))
        facts = passing(facts, self.settings, self.stored.kinds)
        return with_likes(facts, self.weighting.scale.high)

    def indexed(self, facts: Facts) -> Facts:
        """With items numbered as in the build, and without those that it lacks."""
        index = self.stored.items
        events = facts.events._replace(items=index.find(facts.item_keys)[facts.events.items])
        return replace(facts, events=events, item_keys=index.keys).keeping(events.items >= 0)

    def ratings(self, facts: Facts) -> Csr:
        ratings = self.weighting.ratings(facts)
        return self._by_cluster(ratings) if self.config.by_cluster else ratings

    def history(self, facts: Facts) -> Table:
        if self.config.by_cluster:
            return history_of_votes(self._by_cluster(self.weighting.votes(facts)))
        return self.weighting.history(facts)

    def _by_cluster(self, rows: Csr) -> Csr:
        return cluster_order(rows, self.stored.table(ITEM_CLUSTERS)["cluster"])
