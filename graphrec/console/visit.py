"""One request for a page, and what all pages read through it."""

from collections.abc import Callable, Hashable, Iterable, Mapping
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from graphrec.console.address import Address
from graphrec.console.background import Background, PendingError
from graphrec.console.cards import Card, cards_of
from graphrec.core.keys import keys_of
from graphrec.core.sparse import Ints
from graphrec.errors import DatabaseError, GraphrecError
from graphrec.recommender import Recommender
from graphrec.results import Health, Recommendation
from graphrec.snapshot.overlay import OverlayModel
from graphrec.snapshot.snapshot import Snapshot
from graphrec.store.database import Database


class Page(NamedTuple):
    template: str
    values: Mapping[str, Any]
    status: int = 200


class Missing(NamedTuple):
    """Stands for a part of a page that cannot be shown, or not yet."""

    reason: str
    is_pending: bool = False


def part[Result](read: Callable[[], Result]) -> Result | Missing:
    """A part's failure leaves the rest of its page standing."""
    try:
        return read()
    except PendingError:
        return Missing("Working this out. It will appear here.", is_pending=True)
    except GraphrecError as error:
        return Missing(str(error))


@dataclass
class Visit:
    shop: Recommender
    address: Address
    health: Health
    background: Background

    @cached_property
    def snapshot(self) -> Snapshot:
        return self.shop._read(lambda snapshot: snapshot)

    @property
    def model(self) -> OverlayModel:
        model = self.snapshot.ranker.model
        assert isinstance(model, OverlayModel)
        return model

    @property
    def database(self) -> Database:
        self.require_database()
        return self.snapshot.database

    def require_database(self) -> None:
        """A server that has gone silent would keep each part of a page waiting."""
        if not self.health.database:
            raise DatabaseError("This part needs Neo4j, which does not answer.")

    def kept[Result](
        self, kind: str, work: Callable[[], Result], key: Hashable = None, version: Hashable = None
    ) -> Result:
        """Worked out once for a build, and again for a new `version` if that is cheap enough."""
        return self.background.result(kind, (self.snapshot.build.identity, key), version, work)

    def cards(self, keys: Ints | list[int]) -> dict[int, Card]:
        return cards_of(self.snapshot, np.asarray(keys, np.int64), self.health.database)

    def cards_by_id(self, ids: Iterable[str]) -> dict[str, Card]:
        return {card.id: card for card in self.cards(keys_of(ids)).values()}

    def listed(self, rows: list[Recommendation]) -> list[tuple[Recommendation, Card]]:
        cards = self.cards_by_id(row.item_id for row in rows)
        return [(row, cards[row.item_id]) for row in rows if row.item_id in cards]

    def named[Value](self, by_user_key: Mapping[int, Value]) -> dict[str, Value]:
        """By id, without the users who are gone."""
        ids = self.snapshot.directory.user_ids(np.array(list(by_user_key), np.int64))
        return {ids[key]: value for key, value in by_user_key.items() if key in ids}
