"""Accuracy floors on public data. They use validation rows: test rows are only for reports."""

import pandas as pd
import pytest
from shops import DATA, facts_from, fit, needs_data

import graphrec
from graphrec.evaluation.studies import path_strength
from graphrec.settings import make_settings

pytestmark = needs_data
CLOTHING = DATA / "amazon-clothing"


@pytest.mark.long
def test_recall_on_clothing():
    found = graphrec.connect().evaluate(
        CLOTHING / "train.csv",
        items=CLOTHING / "items.jsonl",
        test=CLOTHING / "valid.csv",
        methods=["atsrs", "hybrid"],
    )
    assert (found.main["recall"] > [0.045, 0.115]).all()


@pytest.mark.long
def test_ants_come_close_to_exact_search_on_clothing():
    model = fit(facts_from(CLOTHING / "train.csv", CLOTHING / "items.jsonl")).model
    direct, exact, ants = (
        path_strength(model, make_settings({"search": s})) for s in ("direct", "exact", "ants")
    )
    assert direct < 0.95 * exact < ants


def test_hybrid_on_dense_rated_data():
    """Without its dates, since items that are held out at random are not what comes next."""
    folder = DATA / "ml-100k"
    found = graphrec.connect().evaluate(
        pd.read_table(folder / "u1.base", names=["user_id", "item_id", "rating"], usecols=range(3)),
        items=folder / "u.item",
        split="random",
        test_share=0.1,
        methods=["hybrid"],
    )
    assert found.main["recall"].item() > 0.32
    assert found.main["mae"].item() < 0.712
