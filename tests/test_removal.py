"""Forgetting a user, and taking interactions back."""

import json

import pandas as pd
import pytest
from graphs import after_writing_trust, traces
from shops import CHAIN, edges_of, failure, in_hours, listed, moved, orders, verdicts

from graphrec import UnknownIdError


def test_nothing_of_a_forgotten_user_is_left(live, cypher, cli):
    friend = min(edges_of(cypher, "hiker-1"))[1]
    for item in listed(live, friend, 6):
        live.feedback(friend, item, True)
        live.feedback("hiker-1", item, True)
    assert len(traces(cypher, friend)) > 3
    report = json.loads(cli("forget", friend, "--format", "json").stdout)
    assert report["removed_feedback"] == 6 < report["removed_events"]
    assert traces(cypher, friend) == []
    assert live.status().trust_edges == len(edges_of(cypher))
    assert repr(friend) not in str(live.recommend("hiker-1", 50, explain=True))
    assert "no user" in failure(cli("recommend", friend))
    assert live.forget(friend).removed_events == 0
    assert "no user 'typo'" in failure(cli("forget", "typo"))


@pytest.mark.parametrize("method", ["hybrid", "atsrs"])
def test_a_forgotten_users_credit_leaves_other_users_edges(shop, cypher, method):
    shop.load(CHAIN)
    shop.build(method)
    shop.feedback("ann", "c", True)
    assert moved(cypher, "bob")
    shop.forget("ann")
    assert moved(cypher) == {}


@pytest.mark.parametrize("method", ["hybrid", "atsrs"])
def test_the_next_build_is_that_of_a_shop_that_never_had_the_user(shop, cypher, generated, method):
    def results():
        shop.build(method)
        status = shop.status()
        counts = status.users, status.items, status.interactions, status.trust_edges
        return counts, shop.recommend_all(200).to_dict("list")

    table, catalogue = generated
    catalogue = pd.concat([catalogue, pd.DataFrame({"item_id": ["bare"]})])
    shop.load(table[table["user_id"] != "hiker-1"], catalogue)
    never = results()
    own = orders(("hiker-1", "only theirs"), ("hiker-1", "bare"))
    trust = orders(("hiker-1", "a stranger"), ("hiker-2", "hiker-1"), columns=("from", "to"))
    shop.load(pd.concat([table, own]), trust=trust)
    shop.build(method)
    for item, liked in zip(listed(shop, "hiker-1", 20), [True, False] * 10, strict=True):
        shop.feedback("hiker-1", item, liked)
    shop.forget("hiker-1")
    assert "only theirs" not in shop.recommend_all(200)["item_id"].tolist()
    assert results() == never


def test_old_rows_do_not_come_back_and_new_ones_count(shop):
    old = orders(("ann", "a", 5, "2026-01-01"), ("ann", "rare", 5, None), ("bob", "a", 5, None))
    likes, trust = verdicts(("ann", "a", True)), orders(("bob", "ann"), columns=("from", "to"))
    shop.load(old, trust=trust)
    shop.feedback(events=likes)
    shop.forget("ann")
    before = shop.status()
    assert shop.load(old, trust=trust).skipped_events == 3
    assert shop.feedback(events=likes).skipped_events == 1
    assert shop.status() == before
    report = shop.load(pd.concat([old, orders(("ann", "b", 5, str(in_hours(1))))]))
    assert (report.new_users, report.new_events, report.skipped_events) == (1, 1, 2)
    assert (
        shop.feedback(events=likes).skipped_events
        == shop.feedback("ann", "a", True).new_events
        == 1
    )


@pytest.mark.parametrize("method", ["hybrid", "atsrs", "ubcf"])
def test_a_rebuild_in_progress_does_not_bring_a_user_back(
    shop, generated, cypher, monkeypatch, method
):
    from graphrec import build

    def forget_after_fitting(*arguments, fit=build.fit):
        shop.forget("hiker-1")
        return fit(*arguments)

    shop.load(*generated)
    monkeypatch.setattr(build, "fit", forget_after_fitting)
    after_writing_trust(monkeypatch, lambda: shop.forget("hiker-2"))
    shop.build(method)
    assert traces(cypher, "hiker-1") == traces(cypher, "hiker-2") == []
    assert shop.status().trust_edges == len(edges_of(cypher))
    assert shop.recommend_all()["user_id"].nunique() == 98


def test_taking_back_restores_the_users_edges_and_list(live, cypher):
    before = edges_of(cypher), live.recommend_all()
    first, second, third = listed(live, "hiker-1", 3)
    live.load(orders(("hiker-1", first, 5), ("hiker-1", "mistyped", 5)))
    live.feedback("hiker-1", second, True)
    live.feedback("hiker-1", third, False)
    for item in (first, second, third, "mistyped"):
        live.retract("hiker-1", item)
    after = edges_of(cypher)
    assert after.keys() == before[0].keys()
    assert all(after[ends] == pytest.approx(edge) for ends, edge in before[0].items())
    pd.testing.assert_frame_equal(live.recommend_all(), before[1])
    assert "mistyped" not in listed(live, "party-1")


def test_one_event_is_taken_back_and_stays_away(shop, cypher, cli):
    columns = ("user_id", "item_id", "rating", "date", "event_id")
    days = [(5, "2026-01-01", ""), (1, "2026-01-02", ""), (2, "2026-01-03", "e3")]
    table = orders(*[("ann", "a", *day) for day in days], columns=columns)
    shop.load(table)
    assert "removed_events    1" in cli("retract", "ann", "a", "--at", "2026-01-02").stdout
    assert [shop.retract("ann", "a", event_id="e3").removed_events for _ in range(2)] == [1, 0]
    assert shop.load(table).skipped_events == 2
    assert cypher("MATCH ()-[r:RATED]->() RETURN r.count, r.rating") == [
        {"r.count": 1, "r.rating": 5}
    ]
    for user, item, event in (("ann", "a", "e9"), ("ann", "b", None), ("bob", "a", None)):
        with pytest.raises(UnknownIdError):
            shop.retract(user, item, event_id=event)


def test_an_undated_event_that_was_taken_back_can_happen_again(shop):
    shop.load(orders(("ann", "a")))
    shop.retract("ann", "a")
    assert shop.load(orders(("ann", "a"))).new_events == 1
