"""Ratings predicted from the current build."""

import pandas as pd

from graphrec.engine.workers import Workers
from graphrec.keys import keys_of
from graphrec.methods.registry import METHODS, SOURCES, predict
from graphrec.serving.views import MemoryView, View
from graphrec.store.facts import read_users


def predict_pairs(view: View, pairs: pd.DataFrame, workers: Workers) -> pd.DataFrame:
    if isinstance(view, MemoryView) or METHODS[view.settings.method].predicts_by_edges:
        model = view.in_memory(workers).model.whole()
    else:
        model = view.stored.without_edges(read_users(view.database).keys)
    model = view.stored.with_user_rows(model)
    users, items = (keys_of(pairs[column].tolist()) for column in ("user_id", "item_id"))
    found = predict(model, view.settings, users, items, workers)
    sources = pd.array(SOURCES, "str").take(found.sources)
    return pairs.assign(prediction=found.ratings, source=sources)
