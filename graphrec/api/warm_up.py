"""Each kind of write once, undone again, so that its code and kernels are loaded."""

from contextvars import copy_context
from typing import TYPE_CHECKING
from uuid import uuid4

import pandas as pd

from graphrec.engine.trust.subgraph import EdgeList
from graphrec.snapshot.overlay import OverlayModel
from graphrec.snapshot.snapshot import Snapshot
from graphrec.store.facts import sample_interactions
from graphrec.store.watchdog import LEASE_SECONDS, LOCK_WAIT_SECONDS
from graphrec.updates.derivation import SEVERAL

if TYPE_CHECKING:
    from graphrec.recommender import Recommender


def warm_up(shop: Recommender) -> None:
    """It waits for other writers no longer than it takes to end one that has stalled."""

    def run() -> None:
        LOCK_WAIT_SECONDS.set(LEASE_SECONDS + 5)
        with shop._rolled_back() as twin:
            _try_writes(twin)

    if shop.status().live:
        copy_context().run(run)
        if shop._warm:
            shop._read(_try_overlay)


def _try_overlay(snapshot: Snapshot) -> None:
    """A search that may meet changed edges, which the twin has none of in memory."""
    model = snapshot.ranker.model
    assert isinstance(model, OverlayModel)
    keys = model.base.user_keys
    model.with_edges(keys[:1], EdgeList.none()).subgraph(keys[-1:], 2)


def _try_writes(shop: Recommender) -> None:
    found = sample_interactions(shop._connection.loaded(), SEVERAL)
    if not found:
        return
    known = pd.DataFrame(found)
    user, item = uuid4().hex, uuid4().hex
    shop.load(known.assign(user_id=user).drop_duplicates())
    shop.load(items=pd.DataFrame({"item_id": [item], "title": ["Red wool coat"]}))
    shop.load(known.head(1).assign(item_id=item))
    for listed in shop.recommend(user, 1):
        shop.feedback(user, listed.item_id, True)
        shop.feedback(events=known.assign(item_id=listed.item_id, liked=True))
        shop.feedback(user, listed.item_id, False)
    shop.retract(known["user_id"][0], item)
    shop.forget(user)
