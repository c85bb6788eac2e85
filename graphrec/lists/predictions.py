"""Ratings predicted from the current build."""

import pandas as pd

from graphrec.core.keys import keys_of
from graphrec.core.workers import Workers
from graphrec.methods.registry import METHODS, SOURCES, predict
from graphrec.model.specs import ITEM_FACTORS
from graphrec.snapshot.snapshot import Snapshot
from graphrec.store.facts import read_users


def predict_pairs(snapshot: Snapshot, pairs: pd.DataFrame, workers: Workers) -> pd.DataFrame:
    with_edges = METHODS[snapshot.settings.method].predicts_by_edges
    user_keys = read_users(snapshot.database).keys
    model = snapshot.stored.for_ratings([ITEM_FACTORS], user_keys, with_edges, workers)
    users, items = (keys_of(pairs[column].tolist()) for column in ("user_id", "item_id"))
    found = predict(model, snapshot.settings, users, items, workers)
    sources = pd.array(SOURCES, "str").take(found.sources)
    return pairs.assign(prediction=found.ratings, source=sources)
