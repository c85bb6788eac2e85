"""Ratings predicted from the current build."""

import pandas as pd

from graphrec.engine.workers import Workers
from graphrec.keys import keys_of
from graphrec.methods.registry import SOURCES, predict
from graphrec.serving.views import View


def predict_pairs(view: View, pairs: pd.DataFrame, workers: Workers) -> pd.DataFrame:
    model = view.stored.with_user_rows(view.in_memory(workers).model.whole())
    users, items = (keys_of(pairs[column].tolist()) for column in ("user_id", "item_id"))
    found = predict(model, view.settings, users, items, workers)
    sources = pd.array(SOURCES, "str").take(found.sources)
    return pairs.assign(prediction=found.ratings, source=sources)
