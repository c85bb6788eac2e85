"""Events into a warm recommender: facts at once, and credit and edges after them."""

import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from itertools import count

import httpx
import pandas as pd
import pytest
from crashes import contents, differences, kill_server
from graphs import traces
from serving import eventually, service
from shops import edges_of, in_hours, listed, moved

import graphrec
from graphrec.api import session
from graphrec.server import Home
from graphrec.snapshot import manager
from graphrec.store.current import read_current
from graphrec.store.database import Database
from graphrec.updates import deriver
from graphrec.updates.derivation import Derivation

AT = in_hours(-1)
USERS = ["hiker-1", "party-3", "newcomer"]


@pytest.fixture
def warm(live, home):
    with graphrec.connect(home.path) as shop:
        shop.warm()
        yield shop


@pytest.fixture
def held_back(monkeypatch):
    """Nothing is derived but on request."""
    monkeypatch.setattr(deriver.Deriver, "wake", lambda *_: None)


def buy(shop, user, item, **details):
    return shop.load(pd.DataFrame([{"user_id": user, "item_id": item, "at": AT, **details}]))


def send_some(shop, then=lambda: None):
    def send(*event, **details):
        report = buy(shop, *event, **details)
        then()
        return report

    return [
        send("hiker-1", "item-101", order_id="o1", quantity=2, price=9.5),
        send("hiker-1", "item-101", order_id="o1", quantity=2, price=9.5),
        send("hiker-1", "item-101", kind="view"),
        send("party-3", "item-002", rating=1, review="Too small."),
        send("party-3", "item-003", kind="Sniffed"),
        send("newcomer", "item-002", event_id="e1"),
    ]


def answers(shop):
    lists = [shop.recommend(user, 130, explain=True, learn=False) for user in USERS]
    return (
        lists,
        shop.trending(130),
        shop.again("hiker-1") if shop.status().method == "hybrid" else 0,
    )


def test_the_next_list_knows_an_event_without_asking_the_server(warm, live, held_back, monkeypatch):
    monkeypatch.setattr(manager, "REFRESH_SECONDS", 600)
    assert live.status().pending_users == 0
    warm.trending()
    disliked = listed(warm, "hiker-1")[0]
    before = [listed(warm, user) for user in USERS[:2]]
    with monkeypatch.context() as patch:
        reports = send_some(warm)
        patch.setattr(Database, "read", None)
        assert warm.feedback("hiker-1", disliked, False).credited_pairs is None
        buy(warm, "newcomer", "item-004")
        after = [listed(warm, user) for user in USERS[:2]]
        warm.trending()
    assert [report.new_events for report in reports] == [1, 0, 1, 1, 1, 1]
    assert [report.new_users for report in reports] == [0, 0, 0, 0, 0, 1]
    assert {disliked, "item-101"} <= set(before[0]) - set(after[0])
    assert live.status().pending_users == 3
    assert answers(warm) == answers(live)
    warm.flush()
    assert live.status().pending_users == 0
    assert answers(warm) == answers(live)


def test_the_graph_ends_as_it_does_when_all_is_derived_at_once(
    warm, live, home, held_back, use_build
):
    def graph_after(shop):
        reports = send_some(shop, shop.flush)
        shop.feedback("hiker-1", liked, True, event_id="l", at=AT)
        shop.flush()
        return reports, contents(home)

    liked, method = listed(live, "hiker-1")[0], live.status().method
    deferred = graph_after(warm)
    use_build(method)
    with graphrec.connect(home.path) as cold:
        at_once = graph_after(cold)
    assert deferred[0] == at_once[0]
    assert not differences(deferred[1], at_once[1])


def test_what_needs_a_whole_load_gets_one(warm, cypher):
    buy(warm, "hiker-1", "item-101", event_id="e1", price=5)
    assert buy(warm, "hiker-1", "item-101", event_id="e1", price=4).updated_events == 1
    assert buy(warm, "hiker-1", "unheard-of").new_items == 1
    assert buy(warm, "guest", "item-002", order_id="o2").new_baskets == 1
    assert buy(warm, "hiker-2", "item-002", order_id="o2").new_events == 1
    assert cypher("MATCH (basket:Basket) RETURN basket") == []
    with pytest.raises(graphrec.InputError, match="off the shop's scale"):
        buy(warm, "hiker-1", "item-102", rating=55)
    warm.retract("hiker-1", "item-101")
    assert buy(warm, "hiker-1", "item-101", event_id="e1", price=4).skipped_events == 1


def test_an_event_that_is_known_from_another_process_counts_at_once(warm, live, monkeypatch):
    monkeypatch.setattr(manager, "REFRESH_SECONDS", 600)
    bought, disliked = listed(warm, "hiker-1")[:2]
    for shop in (live, warm):
        reports = buy(shop, "hiker-1", bought), shop.feedback("hiker-1", disliked, False)
    assert [report.known_events for report in reports] == [1, 1]
    assert not {bought, disliked} & set(listed(warm, "hiker-1"))


def test_own_commits_are_not_read_back_and_another_s_among_them_is(
    warm, live, held_back, monkeypatch
):
    def is_settled():
        return warm._snapshots.is_settled_at(read_current(warm._connection.loaded()))

    monkeypatch.setattr(manager, "REFRESH_SECONDS", 600)
    monkeypatch.setattr(manager, "SETTLING_SECONDS", 0)
    warm._snapshots.reading_latest(lambda _: None)
    buy(warm, "hiker-1", "item-101")
    buy(warm, "hiker-1", "item-102")
    assert is_settled()
    buy(live, "party-3", "item-101")
    assert not is_settled()
    buy(warm, "hiker-1", "item-103")
    assert not is_settled()


def test_events_on_other_items_keep_their_ids_and_reviews(warm, cypher):
    buy(warm, "newcomer", "item-002", event_id="e1", review="Too small.")
    buy(warm, "newcomer", "item-003", event_id="e2")
    buy(warm, "newcomer", "item-002", event_id="e3", at=in_hours(0))
    assert buy(warm, "newcomer", "item-003", event_id="e2").known_events == 1
    stored = """MATCH (:User {id: 'newcomer'})-[rated:RATED]->(item)
        RETURN rated.eventIds AS ids, rated.eventReviews AS reviews ORDER BY item.id"""
    assert cypher(stored) == [
        {"ids": ["e1", "e3"], "reviews": ["Too small.", ""]},
        {"ids": ["e2"], "reviews": None},
    ]


def test_edges_wait_for_a_lull_and_the_lease_is_kept_meanwhile(warm, cypher, monkeypatch):
    lull, renewals, hold_lease = threading.Event(), [], deriver.Deriver._hold_lease
    monkeypatch.setattr(warm._deriver, "_is_crowded", lambda: not lull.is_set())
    monkeypatch.setattr(deriver, "RENEW_SECONDS", 0)
    monkeypatch.setattr(deriver, "REST_SECONDS", 600)
    monkeypatch.setattr(
        deriver.Deriver, "_hold_lease", lambda *given: renewals.append(1) or hold_lease(*given)
    )
    buy(warm, "newcomer", "item-002")
    eventually(lambda: len(renewals) > 3)
    assert not edges_of(cypher, "newcomer")
    lull.set()
    eventually(lambda: edges_of(cypher, "newcomer"))


def test_edges_follow_by_themselves(warm, cypher):
    before = moved(cypher, "hiker-1")
    warm.feedback("hiker-1", listed(warm, "hiker-1")[0], True)
    buy(warm, "newcomer", "item-002")
    eventually(lambda: edges_of(cypher, "newcomer") and moved(cypher, "hiker-1") != before)
    eventually(lambda: not warm.status().pending_users)


@pytest.mark.parametrize("follows", [False, True])
def test_what_a_dead_process_left_pending_is_taken_up(warm, home, cypher, monkeypatch, follows):
    monkeypatch.setattr(warm._deriver, "wake", lambda _: None)
    buy(warm, "newcomer", "item-002")
    assert not edges_of(cypher, "newcomer")
    monkeypatch.setattr(session, "LEASE_MILLISECONDS", 600_000 if follows else -1)
    monkeypatch.setattr(deriver, "LEASE_MILLISECONDS", 0)
    with graphrec.connect(home.path) as later:
        if follows:
            later.warm(follow=True)
        eventually(lambda: not later.status().pending_users)
    assert edges_of(cypher, "newcomer")


def test_a_user_who_is_forgotten_during_a_derivation_leaves_no_trace(
    warm, live, cypher, held_back, monkeypatch
):
    def then_forget(*given):
        found = credits(*given)
        if not forgotten:
            key = int(next(iter(found.values())).targets[0])
            (row,) = cypher("MATCH (user:User {key: $key}) RETURN user.id AS id", key=key)
            forgotten.append(row["id"])
            live.forget(row["id"])
        return found

    credits, forgotten = Derivation.credits, []
    monkeypatch.setattr(Derivation, "credits", then_forget)
    warm.feedback("hiker-1", listed(warm, "hiker-1")[0], True)
    warm.flush()
    assert traces(cypher, forgotten[0]) == []
    assert cypher("MATCH (given:Feedback) RETURN size(given.creditTo) > 0 AS has") == [
        {"has": True}
    ]


def test_an_event_during_a_derivation_keeps_its_user_pending(warm, held_back, monkeypatch):
    def then_buy(*given):
        found = edges(*given)
        monkeypatch.setattr(Derivation, "edges", edges)
        buy(warm, "newcomer", "item-003")
        return found

    edges = Derivation.edges
    monkeypatch.setattr(Derivation, "edges", then_buy)
    buy(warm, "newcomer", "item-002")
    warm.flush()
    assert warm.status().pending_users == 1
    warm.flush()
    assert warm.status().pending_users == 0


@pytest.mark.long
def test_two_instances_under_load_lose_nothing_to_a_rebuild_and_kills(tmp_path, generated):
    """Each event is sent until it is acknowledged, and so some of them twice."""
    items, numbers, acknowledged = generated[1]["item_id"].tolist(), count(), []
    stopped = threading.Event()

    def shopper(first):
        while not stopped.is_set():
            number = next(numbers)
            user, item = f"shopper-{number % 40}", items[number // 40 % len(items)]
            event = {"user_id": user, "item_id": item, "event_id": f"e{number}"}
            path, more = ("/feedback", {"liked": True}) if number % 3 else ("/interactions", {})
            for attempt in count(first):
                client = clients[attempt % 2]
                with suppress(httpx.TransportError):
                    answer = client.post(path, json=event | more)
                    assert answer.status_code in (200, 503), answer.text
                    if answer.status_code == 200:
                        acknowledged.append(event["event_id"])
                        rows = client.get(f"/users/{user}/recommendations?n=200").json()
                        assert item not in [row["item_id"] for row in rows]
                        break
                    stopped.wait(0.1)

    def goes_on():
        goal = len(acknowledged) + 100
        # Neo4j may have to start and recover first.
        eventually(lambda: len(acknowledged) > goal or any(one.done() for one in shoppers), 300)

    home = Home(tmp_path / "home")
    try:
        with graphrec.connect(home.path) as shop:
            shop.load(*generated)
            shop.build()
            with service(home) as one, service(home) as other, ThreadPoolExecutor(8) as pool:
                clients = [one, other]
                shoppers = [pool.submit(shopper, number) for number in range(8)]
                try:
                    for fault in (shop.rebuild, one.process.kill, lambda: kill_server(home)):
                        goes_on()
                        fault()
                    goes_on()
                finally:
                    stopped.set()
                for own in shoppers:
                    own.result()
                eventually(lambda: other.get("/status").json().get("pending_users") == 0)
                served = other.get("/users/shopper-1/recommendations?n=20").json
                stored = shop.query("MATCH ()-[r:RATED]->() UNWIND r.eventIds AS id RETURN id")
                assert sorted(stored["id"]) == sorted(set(acknowledged))
                assert shop.query("MATCH (given:Feedback {pending: true}) RETURN given").empty
                assert served()
                assert shop.status().build == 2
    finally:
        home.stop()
