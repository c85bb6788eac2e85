"""Ratings predicted from the current build."""

import pandas as pd

from graphrec.engine.workers import Workers
from graphrec.keys import keys_of
from graphrec.methods.registry import SOURCES, predict
from graphrec.settings import Settings
from graphrec.store.facts import read_users
from graphrec.store.models import Current


def predict_pairs(
    current: Current, settings: Settings, pairs: pd.DataFrame, workers: Workers
) -> pd.DataFrame:
    stored = current.model
    model = stored.with_user_rows(stored.whole(read_users(stored.database).keys, workers))
    users, items = (keys_of(pairs[column].tolist()) for column in ("user_id", "item_id"))
    found = predict(model, settings, users, items, workers)
    return pairs.assign(
        prediction=found.ratings, source=pd.array(SOURCES, "str").take(found.sources)
    )
