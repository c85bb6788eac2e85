"""Users' lists that are asked for at the same moment, and alike, are ranked together."""

import asyncio
from dataclasses import dataclass, field
from functools import partial
from typing import Any

from graphrec.core.waiting import WouldWaitError
from graphrec.errors import GraphrecError
from graphrec.http.deadlines import without_waiting
from graphrec.recommender import Recommender
from graphrec.results import Recommendations

# The first of a batch waits for the last to be ranked.
LARGEST_BATCH = 32


@dataclass
class _Batch:
    user_ids: list[str] = field(default_factory=list)
    lists: dict[str, Recommendations] | None = None


class Batches:
    """No request waits for others to come: a batch is what one turn of the event loop has read."""

    def __init__(self, shop: Recommender) -> None:
        self._shop = shop
        # By the identity of their options, which GETs with one query string share.
        self._open: dict[int, _Batch] = {}

    async def list_for(self, user_id: str, options: dict[str, Any]) -> Recommendations | None:
        """None if it must be asked for by itself, which also brings out any error."""
        if "history" in options or "pin" in options:
            return None
        batch = self._open.get(id(options))
        if batch is None or len(batch.user_ids) == LARGEST_BATCH:
            batch = self._open[id(options)] = _Batch()
        batch.user_ids.append(user_id)
        try:
            await asyncio.sleep(0)
        finally:
            if self._open.get(id(options)) is batch:
                del self._open[id(options)]
        if batch.lists is None:
            batch.lists = self._ranked(batch.user_ids, options) if len(batch.user_ids) > 1 else {}
        return batch.lists.get(user_id)

    def _ranked(self, user_ids: list[str], options: dict[str, Any]) -> dict[str, Recommendations]:
        try:
            return without_waiting(partial(self._shop._recommend_each, user_ids, options))
        except GraphrecError, WouldWaitError:
            return {}
