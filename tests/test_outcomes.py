"""What events count for, and a report's intervals and tests on simulated traffic."""

from math import nan

import numpy as np
import pytest
from scipy.stats import binomtest

from graphrec.core.list_ids import GROUPS
from graphrec.outcomes.attribution import Attribution, Outcome
from graphrec.outcomes.inference import lift, rate_per_list
from graphrec.outcomes.report import make_report
from graphrec.store.list_counts import ListCount
from graphrec.store.rated import StoredEvent

CLICK_RATE, PURCHASE_RATE, PRICE_SPREAD = 0.1, 0.03, 1.5


def event(kind, day=1, list_id="", **more):
    return StoredEvent(1, 2, at=day, kind=kind, list_id=list_id, **more)


def bought(day, list_id="", **more):
    return event("purchase", day, list_id, **{"price": 10.0} | more)


@pytest.mark.parametrize(
    ("events", "expected"),
    [
        ([event("view", 1, "A"), event("add_to_cart", 2, "A"), event("view", 3)], [("A", 1, 0, 0)]),
        ([event("like", 1, "A"), event("tap", 2, "B")], [("A", 1, 0, 0), ("B", 1, 0, 0)]),
        ([event(kind, 1, "A") for kind in ("impression", "voided", "unpaid", "dislike")], []),
        ([bought(1, "A", quantity=3), bought(2)], [("A", 0, 1, 30)]),
        ([event("", 1, "A"), event("kauf", 2, "B", price=5)], [("A", 0, 1, 0), ("B", 0, 1, 5)]),
        ([bought(1, "A", quantity=3), event("return", 2, quantity=-1)], [("A", 0, 1, 20)]),
        ([bought(1, "A", quantity=3), event("Order Refunded", 2)], []),
        ([bought(1, "A"), event("return", nan, quantity=-5)], []),
        ([event("return", 1), bought(2, "A")], [("A", 0, 1, 10)]),
        ([bought(1, "A"), bought(2), event("return", 3)], [("A", 0, 1, 10)]),
        ([bought(1, "A"), bought(2, "B"), event("return", 3, "A")], [("B", 0, 1, 10)]),
        ([bought(1, "A", order_id="7"), bought(2), event("return", 3, order_id="7")], []),
    ],
)
def test_what_events_count_for(events, expected):
    found = Attribution({"kauf": 1, "view": 0}).outcomes(events)
    assert sorted(outcome[:4] for outcome in found) == expected


def traffic(random, shares, shoppers, bots=0, clicking=1.0, spending=1.0):
    """Shoppers differ widely in how many lists they see and how keen they are, and prices have a
    heavy tail. Half of the bots only look, and the others click everything.

    The last variant's shoppers click and spend so many times as much.
    """
    variants = random.choice(len(shares), shoppers, p=shares)
    is_last, hashes = variants == len(shares) - 1, random.integers(2**32, size=shoppers)
    lists = 1 + random.negative_binomial(0.5, 0.1, shoppers)
    keenness = random.gamma(2, 0.5, shoppers)
    clicks = random.poisson(lists * keenness * CLICK_RATE * np.where(is_last, clicking, 1))
    purchases = random.poisson(lists * keenness * PURCHASE_RATE)
    prices = random.lognormal(-(PRICE_SPREAD**2) / 2, PRICE_SPREAD, shoppers)
    revenue = purchases * prices * np.where(is_last, spending, 1)
    lists[:bots], clicks[:bots:2] = 5000, 5000
    counts = [
        ListCount(
            *(n, "cart", 0, n, "abcd"[n], share),
            np.bincount(hashes % GROUPS, lists * (variants == n), GROUPS).astype(int),
        )
        for n, share in enumerate(shares)
    ]
    outcomes = [
        Outcome(f"gr{variants[n]:012x}{hashes[n]:08x}", clicks[n], purchases[n], revenue[n])
        for n in np.flatnonzero(clicks + purchases)
    ]
    return make_report(counts, outcomes)


@pytest.mark.parametrize(
    ("shares", "shoppers", "bots"),
    [
        ((0.5, 0.5), 600, 0),
        ((0.9, 0.1), 600, 4),
        ((0.4, 0.3, 0.2, 0.1), 600, 6),
        ((0.5, 0.5), 20, 1),
    ],
)
def test_with_no_lift_it_errs_no_more_often_than_it_says(shares, shoppers, bots, long):
    random, runs = np.random.default_rng(0), 2000 if long else 200
    reports = [traffic(random, shares, shoppers, bots) for _ in range(runs)]
    false_alarms = [
        any(row.verdict != "no clear difference" for row in report[1:]) for report in reports
    ]
    assert np.mean(false_alarms) <= 0.05
    lifts = [report[-1].revenue_lift for report in reports if report[-1].revenue_lift]
    assert np.mean([own.low > 0 or (own.high or 0) < 0 for own in lifts]) <= 0.05


@pytest.mark.parametrize(
    ("planted", "verdict"),
    [
        ({"clicking": 1.3}, "more clicks"),
        ({"clicking": 0.7}, "fewer clicks"),
        ({"spending": 2.5}, "more revenue"),
    ],
)
def test_it_finds_a_planted_lift_among_bots(planted, verdict):
    random = np.random.default_rng(0)
    reports = [traffic(random, (0.4, 0.3, 0.3), 8000, 10, **planted) for _ in range(20)]
    assert np.mean([report[2].verdict == verdict for report in reports]) >= 0.8
    assert np.mean([report[1].verdict == "no clear difference" for report in reports]) >= 0.9


def test_intervals_hold_the_true_rates_and_lift():
    random = np.random.default_rng(0)
    rows = [traffic(random, (0.5, 0.5), 1000, clicking=1.3)[1] for _ in range(200)]
    truths = {"click_rate": 1.3 * CLICK_RATE, "click_lift": 0.3}
    truths |= {"purchase_rate": PURCHASE_RATE, "revenue_rate": PURCHASE_RATE}
    for name, truth in truths.items():
        found = [getattr(row, name) for row in rows]
        assert np.mean([own.low <= truth <= own.high for own in found]) >= 0.93, name
    assert np.median([row.click_rate.high / row.click_rate.low for row in rows]) < 1.4


def test_where_each_shopper_counts_once_the_test_is_the_exact_binomial():
    found, exact = lift(np.ones(30), 0.25, np.ones(45), 0.75), binomtest(30, 75, 0.25)
    assert found.value == pytest.approx(1)
    assert found.p == pytest.approx(2 * binomtest(30, 75, 0.25, "greater").pvalue)
    odds = [3 * share / (1 - share) - 1 for share in exact.proportion_ci()]
    assert [found.low, found.high] == pytest.approx(odds)


def test_little_evidence_gives_wide_intervals():
    none, lists = np.zeros(0), np.bincount([3], [50], GROUPS).astype(int)
    assert lift(none, 0.5, none, 0.5) is None
    one_shopper = lift(np.array([900.0]), 0.5, none, 0.5)
    assert (one_shopper.value, one_shopper.high, one_shopper.p) == (None, None, 1)
    assert rate_per_list(none, none.astype(int), lists * 0, 1) is None
    assert rate_per_list(none, none.astype(int), lists, 1).high == pytest.approx(3.689 / 50, 1e-3)
    assert rate_per_list(np.array([25.0]), np.array([3]), lists, 1).low < 0.02
