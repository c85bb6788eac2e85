"""Any order of loads, builds, feedback and removals, against a plain model of the facts."""

from collections import defaultdict
from contextlib import ExitStack
from datetime import UTC, datetime
from math import exp

import pandas as pd
import pytest
from hypothesis import HealthCheck, Phase, settings
from hypothesis import strategies as st
from hypothesis.stateful import (
    RuleBasedStateMachine,
    initialize,
    invariant,
    precondition,
    rule,
    run_state_machine_as_test,
)
from shops import edges_of, in_hours, listed, orders

import graphrec
from graphrec.core.keys import key_of
from graphrec.engine.trust.credit import MOST_PASSED
from graphrec.errors import UnknownIdError
from graphrec.settings import make_settings

USERS = ["ann", "bob", "cat", "dan", "eve", "fay"]
TITLES = {"a": "red boots", "b": "red hat", "c": "blue boots", "d": "blue dress", "e": "wool hat"}
ITEMS = [*TITLES, "x", "y", "z"]
# Times are numbered. Those after NOW can bring a forgotten user back.
TIMES = [datetime(2020, 1, 1, tzinfo=UTC), datetime(2021, 1, 1, tzinfo=UTC)]
TIMES += [in_hours(hours) for hours in (10, 11, 12)]
NOW = 1
CHAIN = {"ann": "ab", "bob": "abc", "cat": "cdx", "dan": "de", "eve": "ey"}

users, items, times = map(st.sampled_from, (USERS, ITEMS, range(len(TIMES))))
writers, methods = st.integers(0, 1), st.sampled_from(["hybrid", "atsrs", "hybrid", "ubcf"])

CREDIT = """
MATCH (user)-[:GAVE]->(given)-[:ABOUT]->(item), (build:Build {current: true})
RETURN user.id AS user, given {.liked, .creditTo, .creditAmounts} AS own,
  [(item)-[:IN_CLUSTER {build: build.number}]->(cluster) | cluster.id][0] AS cluster,
  [(given)-[credit:CREDITED]->(source) | credit {.*, source: source.id}] AS passed
ORDER BY given.number DESC
"""


def date(time):
    return None if time is None else TIMES[time]


class Facts:
    """An event is (user, item, time, kind), of the kind "", "like" or "dislike"."""

    def __init__(self):
        self.users, self.items, self.withdrawn = set(), set(), set()
        self.events, self.taken_back, self.forgotten = [], set(), {}
        self.listed = set()  # items that more than events tell of
        self.described, self.described_only = set(), False

    def add(self, event):
        user, item, time, _ = event
        if event in {*self.events, *self.taken_back} or time in self.forgotten.get(user, ()):
            return False
        self.events.append(event)
        self.users.add(user)
        self.items.add(item)
        return True

    def retract(self, user, item, time):
        gone = {e for e in self.events if e[:2] == (user, item) and time in (None, e[2])}
        self.taken_back |= gone
        self._remove(gone)

    def forget(self, user):
        own = {event for event in (*self.events, *self.taken_back) if event[0] == user}
        self.forgotten[user] = {
            *range(NOW + 1),
            *self.forgotten.get(user, ()),
            *(e[2] for e in own),
        }
        self.users.remove(user)
        self._remove(own.intersection(self.events))

    def _remove(self, gone):
        self.events = [event for event in self.events if event not in gone]
        self.items -= {e[1] for e in gone} - {e[1] for e in self.events} - self.listed

    @property
    def owned(self):
        by_time = sorted(self.events, key=lambda event: event[2])
        verdicts = {event[:2]: event[3] for event in by_time if event[3]}
        bought = {event[:2] for event in self.events if not event[3]}
        return bought | {pair for pair, kind in verdicts.items() if kind == "like"}

    def offers(self, user):
        hidden = self.owned | {event[:2] for event in self.events if event[3] == "dislike"}
        stock = (self.described if self.described_only else self.items) - self.withdrawn
        return sorted(item for item in stock if (user, item) not in hidden)


class Shop(RuleBasedStateMachine):
    """Two writers take turns, so that each has to catch up with the other."""

    def __init__(self, home, cypher):
        super().__init__()
        cypher("MATCH (node) DETACH DELETE node")
        self.cypher, self.facts, self.stack = cypher, Facts(), ExitStack()
        *self.writers, self.warm = (
            self.stack.enter_context(graphrec.connect(home.path)) for _ in range(3)
        )
        self.cold, self.user = self.writers[0], USERS[0]

    def teardown(self):
        self.stack.close()

    @initialize(method=methods)
    def open(self, method):
        for item in "abc":
            self.describe(0, item)
        self.load(0, [(user, item, 0) for user, own in CHAIN.items() for item in own])
        self.build(0, method)
        self.warm.warm()

    @rule(writer=writers, rows=st.lists(st.tuples(users, items, times), min_size=1, unique=True))
    def load(self, writer, rows):
        table = orders(*[(user, item, 4 + time % 2, date(time)) for user, item, time in rows])
        new = sum(self.facts.add((*row, "")) for row in rows)
        assert self.writers[writer].load(table).new_events == new
        self.user = rows[0][0]

    @rule(writer=writers, item=st.sampled_from(list(TITLES)))
    def describe(self, writer, item):
        self.writers[writer].load(items=pd.DataFrame({"item_id": [item], "title": TITLES[item]}))
        self.facts.items.add(item)
        self.facts.described.add(item)
        self.facts.listed.add(item)

    @precondition(lambda self: self.facts.owned)
    @rule(writer=writers, method=methods)
    def build(self, writer, method):
        self.writers[writer].build(method)
        is_described = [item in self.facts.described for _, item in self.facts.owned]
        self.facts.described_only = sum(is_described) > len(is_described) / 2

    @rule(writer=writers, user=users, data=st.data())
    def feedback(self, writer, user, data):
        item, self.user = data.draw(st.sampled_from(sorted(self.facts.items))), user
        for liked, time in data.draw(
            st.lists(st.tuples(st.booleans(), times), min_size=1, max_size=3)
        ):
            report = self.writers[writer].feedback(user, item, liked, at=date(time))
            event = user, item, time, "like" if liked else "dislike"
            assert report.new_events == self.facts.add(event)

    @precondition(lambda self: self.facts.events)
    @rule(writer=writers, whole=st.booleans(), data=st.data())
    def retract(self, writer, whole, data):
        self.user, item, time, _ = data.draw(st.sampled_from(self.facts.events[::-1]))
        self.writers[writer].retract(self.user, item, at=date(time := None if whole else time))
        self.facts.retract(self.user, item, time)

    @rule(writer=writers, data=st.data())
    def withdraw_or_restore(self, writer, data):
        item, shop = data.draw(st.sampled_from(sorted(self.facts.items))), self.writers[writer]
        assert (shop.restore if item in self.facts.withdrawn else shop.withdraw)(item) == 1
        self.facts.withdrawn ^= {item}
        self.facts.listed.add(item)

    @precondition(lambda self: len(self.facts.users) > 1)
    @rule(writer=writers, data=st.data())
    def forget(self, writer, data):
        self.writers[writer].forget(user := data.draw(st.sampled_from(sorted(self.facts.users))))
        self.facts.forget(user)

    @invariant()
    def lists_hold_all_that_may_be_offered_and_memory_agrees(self):
        lists = self.cold.recommend_all(len(ITEMS))
        found = {user: list(own) for user, own in lists.groupby("user_id")["item_id"]}
        offers = {user: own for user in self.facts.users if (own := self.facts.offers(user))}
        assert {user: sorted(own) for user, own in found.items()} == offers
        pd.testing.assert_frame_equal(self.warm.recommend_all(len(ITEMS)), lists)
        if self.user in self.facts.users:
            assert listed(self.cold, self.user) == found.get(self.user, [])
        assert {user: listed(self.warm, user) for user in found} == found

    @invariant()
    def memory_knows_no_one_and_nothing_that_is_gone(self):
        for user in set(USERS) - self.facts.users:
            with pytest.raises(UnknownIdError):
                listed(self.warm, user)
        unknown = self.warm.recommend_all(exclude=ITEMS).attrs.get("unknown_items", ())
        assert set(unknown) == set(ITEMS) - self.facts.items

    @invariant()
    def counts_and_pheromone_follow_from_the_facts(self):
        status, facts, edges = self.cold.status(), self.facts, edges_of(self.cypher)
        assert (status.users, status.items) == (len(facts.users), len(facts.items))
        assert (status.interactions, status.trust_edges) == (len(facts.owned), len(edges))
        assert status.feedback == sum(bool(kind) for *_, kind in facts.events)
        # Trails move pheromone too, and test_time.py has their rule.
        signals = self.cold._read(lambda snapshot: snapshot.ranker.model.blend.signals)
        if status.live and "trails" not in signals:
            moved = {ends: edge["moved"] for ends, edge in edges.items()}
            assert moved == pytest.approx(implied_pheromone(self.cypher(CREDIT), edges), 1e-4)


def implied_pheromone(feedback, edges):
    """By the rules of docs/methods.md. The latest feedback comes first."""
    usual, ids = make_settings({}), {key_of(user): user for user in USERS}
    own, passed, later_likes = defaultdict(float), defaultdict(float), defaultdict(int)

    def give(totals, source, credit, cluster, share):
        for target, amount in zip(credit["creditTo"], credit["creditAmounts"], strict=True):
            pair = [ends for ends in edges if ends[:2] == (source, ids[target])]
            for ends in [ends for ends in pair if ends[2] == cluster] or pair:
                totals[ends] += amount * share

    def factor(credit, most):
        return min(max(exp(credit), 1 / most), most)

    for row in feedback:
        share = (1 - usual.feedback_evaporation) ** later_likes[row["user"]]
        give(own, row["user"], row["own"], row["cluster"], share)
        later_likes[row["user"]] += row["own"]["liked"]
        for credit in row["passed"]:
            give(passed, credit["source"], credit, row["cluster"], 1)
    return {
        ends: factor(own[ends], usual.feedback_bound) * factor(passed[ends], MOST_PASSED)
        for ends in edges
    }


@pytest.fixture(autouse=True)
def _memory_asks_for_news_at_once(monkeypatch):
    monkeypatch.setattr("graphrec.snapshot.manager.REFRESH_SECONDS", 0)
    monkeypatch.setattr("graphrec.snapshot.overlay.USERS_SHARE", 0.5)
    monkeypatch.setattr("graphrec.snapshot.overlay.ITEMS_SHARE", 0.5)


@pytest.mark.long
def test_any_order_of_changes_agrees_with_the_model(home, cypher):
    run_state_machine_as_test(
        lambda: Shop(home, cypher),
        settings=settings(
            max_examples=15,
            stateful_step_count=25,
            phases=[Phase.generate],  # shrinking against a server takes minutes
            suppress_health_check=list(HealthCheck),
            report_multiple_bugs=False,
        ),
    )


def test_taking_back_a_dislike_revives_the_like_that_it_ended(shop):
    shop.load(orders(("ann", "a"), ("bob", "a"), ("bob", "b")))
    shop.feedback("ann", "b", True, at=date(0))
    shop.feedback("ann", "b", False, at=date(1))
    shop.retract("ann", "b", at=date(1))
    assert shop.status().interactions == 4


def test_memory_drops_an_item_that_only_a_forgotten_user_told_of(shop):
    shop.load(orders(("ann", "a"), ("bob", "a"), ("bob", "b"), ("cat", "a"), ("cat", "secret")))
    shop.build("hybrid")
    shop.warm()
    shop.forget("cat")
    with pytest.raises(UnknownIdError):
        shop.similar("secret")
