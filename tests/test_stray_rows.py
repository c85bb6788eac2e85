"""No one row or user spoils the lists of the others."""

from functools import cache

import numpy as np
import pandas as pd
import pytest
from shops import orders

import graphrec

FIRST_DAY, DAYS, TEST_DAYS = pd.Timestamp("2021-03-01"), 240, 20
CUT_OFF = FIRST_DAY + pd.Timedelta(days=DAYS - TEST_DAYS)


def fashion_shop(customers=900, items=300):
    """Each item sells for some weeks around its peak, mostly to those of one taste."""
    random = np.random.default_rng(3)
    peaks, tastes = np.linspace(0, DAYS, items), np.arange(items) % 6
    rows = []
    for customer in range(customers):
        for day in random.integers(DAYS, size=8):
            odds = np.exp(-(((peaks - day) / 20) ** 2)) * np.where(tastes == customer % 6, 12, 1)
            item = random.choice(items, p=odds / odds.sum())
            rows.append((f"u{customer}", f"i{item}", FIRST_DAY + pd.Timedelta(days=day)))
    return orders(*rows, columns=("user_id", "item_id", "at")).assign(kind="purchase")


@pytest.fixture(scope="module")
def recalls_with():
    table = fashion_shop()
    train, test = table[table["at"] < CUT_OFF], table[table["at"] >= CUT_OFF]
    oldest = train.nsmallest(1, "at").assign(user_id="u0")
    seconds = pd.to_timedelta(np.arange(2000) + 1, "s")
    viewed = np.resize(train["item_id"].unique(), 2000)
    strays = {
        "nothing": train[:0],
        "late": oldest.assign(at=pd.Timestamp("2026-01-01")),
        "1970": oldest.assign(at=pd.Timestamp("1970-01-02")),
        "bot": pd.DataFrame(
            {"user_id": "bot", "item_id": viewed, "at": CUT_OFF - seconds, "kind": "view"}
        ),
    }

    @cache
    def recalls(name):
        spoilt = pd.concat([train, strays[name]])
        found = graphrec.connect().evaluate(spoilt, test=test, methods=["hybrid", "popular"])
        return found.main["recall"].to_numpy()

    return recalls


@pytest.mark.parametrize("stray", ["late", "1970", "bot"])
def test_stray_rows_cost_the_others_under_three_percent(recalls_with, stray):
    clean = recalls_with("nothing")
    assert (clean > 2 * 20 / 300).all(), "dates matter in this shop"
    assert (recalls_with(stray) > 0.97 * clean).all()


@pytest.mark.parametrize("method", ["hybrid", "popular"])
def test_one_like_after_an_old_history_does_not_top_everyones_list(shop, method):
    shop.load(table := fashion_shop(customers=400, items=120))
    shop.build(method)
    before = shop.recommend_all()
    # A recent customer's, so that the same events are held out, and only the like differs.
    shop.feedback(table.nlargest(1, "at")["user_id"].item(), "i3", True)
    shop.rebuild()
    after = shop.recommend_all()
    # It counts as one of the last day's purchases, of which this shop has a dozen.
    assert (after.query("rank == 1")["item_id"] == "i3").mean() < 0.05
    assert len(after.merge(before, on=["user_id", "item_id"])) > 0.9 * len(before)


@pytest.mark.parametrize(("method", "slip"), [("hybrid", 9), ("hybrid", 50), ("atsrs", 50)])
def test_a_stored_rating_off_the_scale_counts_as_none(shop, cypher, generated, method, slip):
    def lists_with(rating):
        # No load takes such a rating, but an older graph may hold one.
        cypher("MATCH ({id: 'typist'})-[r:RATED]->() SET r.rating = $rating", rating=rating)
        shop.build(method)
        return shop.recommend_all()

    shop.load(pd.concat([generated[0], orders(("typist", "item-000", 5))]), generated[1])
    pd.testing.assert_frame_equal(lists_with(slip), lists_with(None))
