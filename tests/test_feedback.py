"""Likes and dislikes, and the pheromone that they move."""

import json
from concurrent.futures import ThreadPoolExecutor
from math import exp

import pandas as pd
import pytest
from graphs import after_writing_trust
from serving import eventually
from shops import CHAIN, edges_of, failure, listed, moved, orders, verdicts, with_returners

import graphrec
from graphrec import DatabaseError, InputError, UnknownIdError
from graphrec.results import FeedbackReport
from graphrec.updates.recording import Recorder

STEP = 0.3


@pytest.fixture(params=["hybrid", pytest.param("atsrs", marks=pytest.mark.long)])
def chain(request, shop):
    shop.load(CHAIN)
    shop.build(request.param, feedback_step=STEP)
    return shop


def test_a_like_raises_the_paths_to_its_item_and_is_an_interaction(chain, cypher):
    before = {row.item_id: row.score for row in chain.recommend("ann", learn=False)}
    report = chain.feedback("ann", "x", liked=True)
    assert (report.new_events, report.credited_pairs) == (1, 1)
    assert moved(cypher) == {("ann", "bob", 0): pytest.approx(exp(STEP))}
    assert edges_of(cypher)["ann", "bob", 0]["trust"] == 0.5
    after = {row.item_id: row.score for row in chain.recommend("ann", learn=False)}
    assert "x" not in after
    assert after["b"] > before["b"]
    assert cypher("""
        MATCH (user)-[:GAVE]->(given:Feedback)-[:ABOUT]->(item)<-[rated:RATED]-(user)
        RETURN user.id AS user, item.id AS item, given.liked AS liked, rated.eventKinds AS kinds
    """) == [{"user": "ann", "item": "x", "liked": True, "kinds": ["like"]}]


def test_a_dislike_lowers_both_edges_of_a_path_and_hides_the_item_for_good(chain, cypher):
    chain.feedback("ann", "c", liked=False)
    lowered = pytest.approx(exp(-STEP / 20))
    assert moved(cypher) == {("ann", "bob", 0): lowered, ("bob", "cy", 0): lowered}
    assert chain.status().interactions == len(CHAIN)
    for method in (None, "hybrid", "atsrs", "stubcf", "popular"):
        if method:
            chain.build(method)
        for repeats in (False, True):
            assert "c" not in listed(chain, "ann", allow_repeats=repeats)
            everyone = chain.recommend_all(allow_repeats=repeats).query("item_id == 'c'")
            offered_to = {"ann", "bob", "cy", "di"}.intersection(everyone["user_id"])
            assert offered_to == {"bob", "di"} | ({"cy"} if repeats else set())


def test_an_event_sent_twice_applies_once(chain, cypher):
    events = [("ann", "x", True, {}), ("ann", "d", False, {"event_id": "e1"})]
    events += [("cy", "x", True, {"at": "2026-05-01"})]
    assert [chain.feedback(*event, **more).new_events for *event, more in events] == [1, 1, 1]
    before = chain.status(), edges_of(cypher)
    assert [chain.feedback(*event, **more).known_events for *event, more in events] == [1, 1, 1]
    assert (chain.status(), edges_of(cypher)) == before


def test_a_change_of_mind_counts_and_a_file_of_it_applies_once(chain):
    counts = []
    for liked in (True, False, True):
        assert chain.feedback("ann", "x", liked).new_events == 1
        counts.append(chain.status().interactions - len(CHAIN))
    assert counts == [1, 0, 1]
    table = verdicts(("di", "x", "yes"), ("di", "x", "no"))
    assert [chain.feedback(events=table).new_events for _ in range(2)] == [1, 0]
    assert chain.status().interactions == len(CHAIN) + 1


def test_a_like_joins_a_pairs_earlier_events_and_is_the_top_rating(shop, cypher):
    shop.load(orders(("ann", "a", 1), ("ann", "z", 5), ("bob", "a", 5), ("bob", "b", 5)))
    shop.build("atsrs")
    assert shop.recommend("ann")[0].source == "personal"
    shop.load(orders(("cy", "z", 5)))
    assert {row.item_id: row.score for row in shop.recommend("cy")}["a"] < 0.2
    shop.feedback("ann", "a", True)
    assert cypher("MATCH ({id: 'ann'})-[r]->({id: 'a'}) RETURN r.count, r.rating") == [
        {"r.count": 2, "r.rating": 1}
    ]
    best = shop.recommend("cy", 1)[0]
    assert best.item_id == "a"
    assert best.score >= 0.5


def test_pheromone_is_bounded_and_evaporates(shop, cypher):
    own = [(user, f"{user}{n}") for user in ("bob", "di") for n in range(12)]
    shop.load(with_returners(orders(("ann", "a"), ("bob", "a"), ("di", "a"), *own)))
    shop.build(edges_per_user=100)
    shop.feedback("ann", "di0", True)
    shop.feedback(events=verdicts(*[("ann", f"bob{n}", True) for n in range(10)]))
    assert moved(cypher, "ann") == {
        ("ann", "bob", 0): pytest.approx(5),
        ("ann", "di", 0): pytest.approx(exp(STEP * 0.96**10)),
    }


def test_requests_do_not_wear_away_what_feedback_taught(chain, home, cypher):
    chain.feedback("ann", "d", True)
    with graphrec.connect(home.path, settings={"neighbours": 1}) as narrow:
        for _ in range(15):
            narrow.recommend("ann")
    chain.feedback("ann", "x", True)
    found = moved(cypher, "ann")
    assert found["ann", "di", 0] == pytest.approx(exp(STEP * 0.96) * 1.1)
    assert found["ann", "bob", 0] == pytest.approx(exp(STEP) / 1.1)


def test_a_trail_that_likes_lay_becomes_an_edge(shop, cypher):
    near = [("near", item) for item in "abc"]
    far = [("far", item) for item in "axyz"]
    shop.load(with_returners(orders(*[("ann", item) for item in "abc"], *near, *far)))
    shop.build(edges_per_user=1)
    shop.feedback(events=verdicts(("ann", "x", True), ("ann", "y", True)))
    for _ in range(2):
        (edge,) = edges_of(cypher, "ann").items()
        assert (edge[0][1], edge[1]["trust"]) == ("far", 0.5), "near has 0.6, and no credit"
        shop.rebuild()


def teach(shop):
    for user in ("hiker-1", "party-2", "beach-3"):
        for item, liked in zip(listed(shop, user, 3), (True, False, True), strict=True):
            shop.feedback(user, item, liked)


@pytest.mark.parametrize("method", ["hybrid", pytest.param("atsrs", marks=pytest.mark.long)])
def test_what_was_learned_survives_a_rebuild(shop, use_build, cypher, method):
    use_build(method, "undated")
    teach(shop)
    before = moved(cypher, "beach-3")
    shop.rebuild()
    after = moved(cypher, "beach-3")
    assert len(before) > 10
    assert {ends[:2]: ratio for ends, ratio in after.items()} == pytest.approx(
        {ends[:2]: ratio for ends, ratio in before.items()}, rel=1e-5
    )


def test_credit_follows_its_item_into_a_new_cluster(built, cypher):
    item = listed(built, "hiker-1", 1)[0]
    built.feedback("hiker-1", item, True)
    before, found = moved(cypher, "hiker-1"), set()
    for clusters in (2, 4):
        built.build("atsrs", clusters=clusters, seed=clusters)
        (row,) = cypher("MATCH ({id: $id})-[:IN_CLUSTER]->(c) RETURN c.id AS id", id=item)
        raised = {ends for ends, ratio in moved(cypher, "hiker-1").items() if ratio > 1.1}
        assert raised == {(*ends[:2], row["id"]) for ends, ratio in before.items() if ratio > 1.1}
        found |= raised
    assert len(found) > 3


@pytest.mark.long
def test_a_file_of_many_users_credits_as_each_would_alone(live, cypher, monkeypatch):
    def credit():
        live.feedback(events=table)
        found = cypher(
            "MATCH (u)-[:GAVE]->(f) RETURN u.id, f.creditTo, f.creditAmounts ORDER BY u.id"
        )
        for user, item, _ in table.to_numpy():
            live.retract(user, item)
        cypher("MATCH (gone:Tombstone) DELETE gone")
        live.rebuild()
        return found

    users = [f"hiker-{number}" for number in range(1, 10)]
    # An item that few have gives no credit.
    common = "MATCH (i:Item) WHERE COUNT { (i)<-[r:RATED WHERE r.rating > 3]-() } > 3 RETURN i.id"
    common = [row["i.id"] for row in cypher(common)]
    table = verdicts(
        *[(user, next(i for i in listed(live, user, 50) if i in common), True) for user in users]
    )
    together = credit()
    monkeypatch.setattr("graphrec.updates.derivation.SEVERAL", 100)
    assert together == credit()
    assert all(row["f.creditTo"] for row in together)


def test_feedback_during_a_rebuild_counts(chain, cypher, monkeypatch):
    def meanwhile():
        chain.feedback("ann", "x", True)
        chain.feedback("di", "b", False)

    after_writing_trust(monkeypatch, meanwhile)
    chain.rebuild()
    during = moved(cypher)
    assert during["ann", "bob", 0] > 1.3
    chain.rebuild()
    assert during == pytest.approx(moved(cypher))


def test_eight_writers_lose_no_event_and_no_update(home, shop, cypher):
    bobs = [("bob", f"b{n}") for n in range(40)]
    shop.load(table := with_returners(orders(("ann", "a"), ("bob", "a"), *bobs)))
    shop.build(clusters=1, feedback_step=0.01, feedback_evaporation=0)

    def write(writer):
        with graphrec.connect(home.path) as own:
            # Each event is sent by two writers.
            items = [f"b{(writer * 5 + n) % 40}" for n in range(10)]
            return sum(own.feedback("ann", item, True, event_id=item).new_events for item in items)

    with ThreadPoolExecutor(8) as pool:
        assert sum(pool.map(write, range(8))) == 40
    assert (shop.status().feedback, shop.status().interactions) == (40, len(table) + 40)
    assert moved(cypher, "ann") == {("ann", "bob", 0): pytest.approx(exp(0.4))}
    assert edges_of(cypher)["ann", "bob", 0]["trust"] == 1


def sent_at_once(shop, monkeypatch, events, after=lambda: None):
    """All but the first wait for the first's transaction. Returns futures and the groups' sizes."""
    give, sizes = Recorder.record, []

    def held(recorder, database, verdicts, may_defer):
        sizes.append(len(verdicts))
        if len(sizes) > 1:
            after()
        else:
            eventually(lambda: len(shop._writes._waiting) == len(events) - 1)
        return give(recorder, database, verdicts, may_defer)

    monkeypatch.setattr(Recorder, "record", held)
    with ThreadPoolExecutor(len(events)) as pool:
        first = pool.submit(shop.feedback, *events[0])
        eventually(lambda: sizes)
        rest = [pool.submit(shop.feedback, *event) for event in events[1:]]
    return [first, *rest], sizes


def test_events_sent_at_once_share_a_transaction_and_each_gets_its_report(chain, monkeypatch):
    events = [("di", "b", False), ("ann", "x", True), ("cy", "x", False), ("new", "c", True)]
    answers, sizes = sent_at_once(chain, monkeypatch, [*events, events[0], events[1]])
    di, ann, cy, new, di_again, ann_again = (answer.result() for answer in answers)
    assert sizes == [1, 5]
    assert (di.new_events, di_again) == (1, FeedbackReport(known_events=1))
    assert {ann, ann_again} == {FeedbackReport(1, credited_pairs=1), FeedbackReport(known_events=1)}
    assert cy == FeedbackReport(1, credited_pairs=2), "to Bob, and on to Ann, who now likes it too"
    assert new == FeedbackReport(1, new_users=1, credited_pairs=1)
    assert chain.status().feedback == 4
    assert all(item not in listed(chain, user) for user, item, _ in events)


def test_of_events_sent_at_once_a_bad_one_fails_alone_and_an_outage_fails_all(shop, monkeypatch):
    def outage():
        raise DatabaseError("down")

    shop.load(CHAIN)
    events = [("di", "b", True), ("ann", "x", True), ("cy", "nothing", True), ("bob", "c", True)]
    with monkeypatch.context() as patch:
        answers, sizes = sent_at_once(shop, patch, events, outage)
    assert (sizes, [str(answer.exception()) for answer in answers[1:]]) == ([1, 3], ["down"] * 3)
    di, ann, cy, bob = sent_at_once(shop, monkeypatch, events)[0]
    assert isinstance(cy.exception(), UnknownIdError)
    assert [answer.result().new_events for answer in (di, ann, bob)] == [0, 1, 1]


def test_a_step_of_zero_freezes_pheromone_and_other_methods_keep_the_facts(shop, cypher):
    shop.load(CHAIN)
    assert shop.feedback("ann", "d", True).credited_pairs == 0
    for method, settings in (("hybrid", {"feedback_step": 0}), ("ubcf", {})):
        shop.build(method, **settings)
        shop.feedback(method, "x", True)
        assert "x" not in listed(shop, method)
        assert moved(cypher) == {}
    assert shop.status().feedback == 3


def test_the_command(chain, cli, tmp_path):
    def counts(*words):
        return json.loads(cli("feedback", *words, "--format", "json").stdout)

    assert counts("newcomer", "x", "--like")["new_users"] == 1
    assert listed(chain, "newcomer", 1) in (["a"], ["b"])
    (file := tmp_path / "feedback.csv").write_text("User ID;SKU;Liked\nann;x;TRUE\nann;c;0\n")
    assert [counts("--file", file)["new_events"] for _ in range(2)] == [2, 0]
    for words in (["ann", "x"], ["ann", "x", "--like", "--dislike"], ["ann", "--file", file], []):
        assert "one of --like and --dislike" in cli("feedback", *words).stderr
    file.write_text("user_id,item_id,liked\nann,b,true\nann,d,maybe\n")
    assert "line 3: liked 'maybe'" in failure(cli("feedback", "--file", file))


def test_bad_feedback_changes_nothing(shop):
    with pytest.raises(InputError, match="Nothing is loaded"):
        shop.feedback("ann", "x", True)
    shop.load(CHAIN)
    before = shop.status()
    many = verdicts(*[(f"u{n}", "a", True) for n in range(1500)], ("zed", "typo", True))
    for table in (many, many[-2:]):
        with pytest.raises(UnknownIdError, match="no item 'typo'"):
            shop.feedback(events=table)
    for event in (("ann", "x", "no"), ("ann", "x"), (" ", "x", True), ("u" * 1001, "x", True)):
        with pytest.raises(InputError):
            shop.feedback(*event)
    with pytest.raises(InputError, match="no verdict column"):
        shop.feedback(events=pd.DataFrame({"user_id": ["ann"], "item_id": ["x"]}))
    assert shop.status() == before
