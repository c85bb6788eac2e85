"""What a load needs to know of the graph, to make sense of the events that come in."""

from collections.abc import Collection, Mapping
from dataclasses import dataclass
from typing import Any

from graphrec.connection import Connection
from graphrec.core.event_kinds import is_usual, kind_weights
from graphrec.core.keys import keys_of
from graphrec.loaders.reading.options import KnownRatings
from graphrec.settings import Settings, make_settings
from graphrec.store.current import find_build
from graphrec.store.events import read_first_format, sample_kinds, sample_ratings
from graphrec.store.lookup import known_keys

_FIRST_FORMAT_WITH_ORDERS = 3


@dataclass(frozen=True)
class GraphDestination:
    """`own_settings` count before those of the build that serves."""

    connection: Connection
    own_settings: Mapping[str, Any]

    def known_ratings(self) -> KnownRatings:
        scale, database = self._settings().rating_scale, self.connection.existing()
        if scale or database is None:
            return KnownRatings(scale)
        return KnownRatings(None, *sample_ratings(database))

    def has_customer(self, id: str) -> bool:
        database = self.connection.existing()
        if database is None or self.predates_orders():
            return False
        return len(known_keys(database, "user", keys_of([id]))) > 0

    def predates_orders(self) -> bool:
        database = self.connection.existing()
        return database is not None and read_first_format(database) < _FIRST_FORMAT_WITH_ORDERS

    def weights(self, kinds: Collection[str]) -> dict[str, float]:
        """What a build gives these kinds. An unknown one's depends on the shop's other kinds."""
        every = set(kinds)
        if not all(map(is_usual, kinds)) and (database := self.connection.existing()):
            every.update(sample_kinds(database))
        weights = kind_weights(every, self._settings().event_weights)
        return {kind: weights.get(kind, 1.0) for kind in kinds}

    def _settings(self) -> Settings:
        database = self.connection.existing()
        build = find_build(database) if database else None
        layers = (build.settings if build else {}, self.own_settings)
        names = ("rating_scale", "event_weights")
        return make_settings(*({n: layer[n] for n in names if n in layer} for layer in layers))
