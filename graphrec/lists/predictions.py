"""Ratings predicted from the current build."""

import pandas as pd

from graphrec.core.keys import keys_of
from graphrec.core.workers import Workers
from graphrec.methods.registry import METHODS, SOURCES, predict
from graphrec.snapshot.snapshot import View


def predict_pairs(view: View, pairs: pd.DataFrame, workers: Workers) -> pd.DataFrame:
    needs_edges = METHODS[view.settings.method].predicts_by_edges
    model = view.stored.with_user_rows(view.model_of_all(needs_edges, workers))
    users, items = (keys_of(pairs[column].tolist()) for column in ("user_id", "item_id"))
    found = predict(model, view.settings, users, items, workers)
    sources = pd.array(SOURCES, "str").take(found.sources)
    return pairs.assign(prediction=found.ratings, source=sources)
