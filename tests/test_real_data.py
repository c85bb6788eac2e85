"""Accuracy floors on public data. They use validation rows: test rows are only for reports."""

import numpy as np
import pytest
from shops import DATA, facts_from, fit, needs_data

from graphrec.engine.arrays import positions
from graphrec.engine.ranking import stock_shelf
from graphrec.engine.workers import Workers
from graphrec.keys import keys_of
from graphrec.loaders.reading import read_pairs
from graphrec.methods.scoring import neighbourhood_of, rank_many
from graphrec.settings import make_settings

pytestmark = needs_data
CLOTHING = DATA / "amazon-clothing"


@pytest.fixture(scope="module")
def clothing():
    facts = facts_from(CLOTHING / "train.csv", CLOTHING / "items.jsonl")
    return facts, fit(facts).model


def test_atsrs_recall_on_clothing(clothing):
    facts, model = clothing
    shelf = stock_shelf(model.overview.popularity, np.ones(len(facts.item_keys), bool))
    hidden, settings = model.preferences, make_settings()
    lists = rank_many(model, settings, facts.user_keys, hidden, shelf, 20, Workers())
    valid = read_pairs(CLOTHING / "valid.csv")
    users = positions(facts.user_keys, keys_of(valid["user_id"]))
    items = positions(facts.item_keys, keys_of(valid["item_id"]))
    hits = (lists.items[users] == items[:, None]).any(axis=1)
    assert (np.bincount(users, hits) / np.bincount(users)).mean() > 0.045


def test_ants_come_close_to_exact_search_on_clothing(clothing):
    _, model = clothing

    def strength(**settings):
        chosen = make_settings(settings, {"indirect": "none"})
        arounds = (model.around(key, 2) for key in model.user_keys[:500])
        return sum(neighbourhood_of(model, a, chosen).strengths.sum() for a in arounds)

    assert strength(depth=1) < 0.95 * strength(search="exact") < strength()
