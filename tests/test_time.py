"""Time in `hybrid`: recent events, sessions, trails, and repeats that fall due."""

import json

import numpy as np
import pandas as pd
import pytest
from graphs import after_writing_trust
from serving import client_of
from shops import edges_of, facts_from, fit, in_hours, listed, orders

import graphrec
from graphrec import InputError
from graphrec.core.keys import key_of
from graphrec.engine.trust.trails import ACTIVITY_POWER
from graphrec.loaders.demo_shop import generate_shop
from graphrec.model.weighting import EventWeighting, passing
from graphrec.settings import make_settings
from graphrec.signals.trails import RECENT_HOLDERS
from graphrec.store.packing import unpack_rows

EVENT = ("user_id", "item_id", "date", "kind", "order_id")
# Navy office wear, and olive hiking wear, of the generated shop.
OFFICE, HIKING = ["item-048", "item-051", "item-054"], ["item-000", "item-003", "item-006"]
LAST_YEAR = in_hours(-24 * 365)


def events(*rows):
    return orders(*rows, columns=EVENT)


def day(number):
    return pd.Timestamp("2026-03-01", tz="UTC") + pd.Timedelta(days=number)


# Six customers go a, a1, a2, and six go b, b1, b2. Each item of the detour has one buyer.
ROUTES = events(
    *[
        (f"{route}-{n}", route + step, day(3 * n + place))
        for route in "ab"
        for n in range(6)
        for place, step in enumerate(["", "1", "2"])
    ],
    *[("loner", f"detour-{n}", day(n)) for n in range(3)],
)


@pytest.fixture
def routes(shop):
    shop.load(ROUTES)
    shop.build()
    return shop


def scores(shop, user=None, **options):
    found = shop.recommend(user, 200, learn=False, **options)
    return {row.item_id: row.score for row in found}


def pursuit(item_ids):
    """The one to which most of a list of the generated shop belongs."""
    numbers = [int(id.removeprefix("item-")) // 24 for id in item_ids]
    return ["hiking", "running", "office", "party", "beach"][np.bincount(numbers).argmax()]


def strengths(cypher, user):
    return {ends[1]: e["trust"] * e["moved"] for ends, e in edges_of(cypher, user).items()}


def test_three_views_today_outweigh_an_order_from_last_year(served):
    for user, old, new in (("ann", OFFICE, HIKING), ("bob", HIKING, OFFICE)):
        served.load(events(*[(user, item, LAST_YEAR, "purchase", user) for item in old]))
        assert pursuit(listed(served, user, 5)) == ("office" if old is OFFICE else "hiking")
        served.load(events(*[(user, item, in_hours(n - 3), "view") for n, item in enumerate(new)]))
        assert pursuit(listed(served, user, 5)) == ("office" if new is OFFICE else "hiking")


def test_views_count_in_full_only_on_a_last_day_without_a_purchase():
    def likes(*rows):
        facts = passing(facts_from(events(*rows)), make_settings())
        return EventWeighting.of(facts, make_settings()).history(facts)["like"].tolist()

    past = [("ann", "a", day(0), "view"), ("ann", "b", day(1), "purchase")]
    today = [("ann", "c", day(9), "view")]
    assert likes(*past, *today) == pytest.approx([1, 1, 0.2])
    bought = ("ann", "d", day(9.5), "purchase")
    assert likes(*past, *today, bought) == pytest.approx([1, 0.2, 1, 0.2])


def test_a_session_outweighs_the_past_in_python_the_command_and_http(served, cli):
    served.load(events(*[("ann", item, LAST_YEAR, "purchase", "o1") for item in OFFICE]))
    before = served.status()
    found = listed(served, "ann", 5, history=HIKING)
    assert pursuit(found) == "hiking"
    timed = [(item, in_hours(n - 3)) for n, item in enumerate(HIKING)]
    assert pursuit(listed(served, "ann", 5, history=timed)) == "hiking"
    both = scores(served, "ann", history=HIKING)
    assert not both.keys() & {*OFFICE, *HIKING}
    assert both["item-057"] > scores(served, history=HIKING)["item-057"], "the past still counts"

    words = [word for item in HIKING for word in ("--history", item)]
    printed = json.loads(cli("recommend", "ann", *words, "-n", 5, "--format", "json").stdout)
    assert [row["item_id"] for row in printed] == found
    served.warm(follow=True)
    asked = {"history": HIKING, "n": 5}
    assert client_of(served).get("/users/ann/recommendations", params=asked).json() == printed
    assert pursuit(listed(served, "ann", 5)) == "office"
    assert served.status() == before, "a session is not stored"


def test_a_history_is_oldest_first(routes, cli):
    for first, last in ("ab", "ba"):
        printed = cli("recommend", "--history", first, "--history", last, "--format", "json")
        assert json.loads(printed.stdout)[0]["item_id"] == f"{last}1"
        assert listed(routes, None, 1, history=[(first, day(30)), (last, day(31))]) == [f"{last}1"]
    with pytest.raises(InputError, match="oldest first"):
        routes.recommend(history=[("a", day(31)), ("b", day(30))])


def test_a_basket_has_no_order_inside(routes):
    def basket(*items):
        return scores(routes, history=[(item, day(30)) for item in items])

    assert basket("a", "a1", "b") == basket("b", "a1", "a")
    early, late = day(30), day(30) + pd.Timedelta(minutes=5)
    routes.load(
        events(
            *[("at once", item, early, "purchase", None) for item in "ab"],
            *[("a first", "a", early, "purchase", "o1"), ("a first", "b", late, "purchase", "o1")],
            *[("b first", "b", early, "purchase", "o2"), ("b first", "a", late, "purchase", "o2")],
            *[("apart", "a", early, "purchase", "o3"), ("apart", "b", late, "purchase", "o4")],
        )
    )
    for _ in ("by an update", "by a build"):
        at_once = scores(routes, "at once")
        assert scores(routes, "a first") == pytest.approx(at_once)
        assert scores(routes, "b first") == pytest.approx(at_once)
        assert scores(routes, "apart")["a1"] < 0.95 * at_once["a1"]
        routes.rebuild()


def test_times_that_disagree_with_the_order_give_way_to_it(routes):
    routes.load(events(("ann", "a", day(200))))
    assert scores(routes, "ann", history=[("b", day(0))]) == scores(routes, "ann", history=["b"])
    assert scores(routes, history=[("a", day(200)), "b"]) == scores(routes, history=["a", "b"])


def test_an_event_moves_the_next_list_and_lays_pheromone_that_evaporates(routes, cypher):
    routes.load(events(("ann", "a", day(30))))
    assert listed(routes, "ann", 1) == ["a1"]
    laid = strengths(cypher, "ann")
    # Six have the item, and each has three items.
    assert laid == pytest.approx(
        {f"a-{n}": 3**-ACTIVITY_POWER / np.log(2 + 6) for n in range(6)}, rel=1e-5
    )
    retained = 1 - make_settings().trail_evaporation
    for n in range(2):
        routes.load(events(("ann", f"detour-{n}", day(31 + n))))
        left = {user: trail * retained ** (n + 1) for user, trail in laid.items()}
        assert strengths(cypher, "ann") == pytest.approx(left, rel=1e-5)

    routes.load(events(("ann", "b", day(33))))
    assert listed(routes, "ann", 1) == ["b1"]
    moved_on = strengths(cypher, "ann")
    assert moved_on["b-0"] == pytest.approx(laid["a-0"], rel=1e-5)
    routes.load(events(("ann", "a1", day(34))))
    back = strengths(cypher, "ann")
    assert back["a-0"] > laid["a-0"] > moved_on["a-0"]
    assert back["b-0"] == pytest.approx(moved_on["b-0"] * retained, rel=1e-5)


def test_a_like_adds_its_credit_to_the_trail_that_it_lays(routes, cypher):
    routes.load(events(("ann", "a", day(30))))
    routes.feedback("ann", "a1", True, at=day(31))
    routes.load(events(("bob", "a", day(30)), ("bob", "a1", day(31))))
    factor = np.exp(make_settings().feedback_step)
    for _ in ("by an update", "by a build"):
        ratio = strengths(cypher, "ann")["a-0"] / strengths(cypher, "bob")["a-0"]
        assert ratio == pytest.approx(factor, rel=1e-5)
        routes.rebuild()


def test_a_visitor_gets_the_votes_of_neighbours_who_stay_unnamed(shop):
    shop.load(ROUTES)
    shop.build("hybrid:signals=trust")
    found = shop.recommend(history=["a"], explain=True)
    assert [row.item_id for row in found if row.score > 0] == ["a1", "a2"]
    (path,) = found[0].paths
    assert (path.kind, path.item_id, path.steps) == ("trust", "a", ())
    assert not any(scores(shop, history=["detour-0"]).values()), "one buyer is too few"


def test_an_item_that_is_due_outranks_one_that_was_just_bought(shop):
    regulars = [
        (f"u{n}", item, day(30 * month + (n + shift) % 30))
        for n in range(30)
        for item, shift in (("tea", 0), ("soap", 15))
        for month in range(5)
    ]
    ann = [("ann", "tea", day(119)), ("ann", "soap", day(149))]
    bob = [("bob", "soap", day(119)), ("bob", "tea", day(149))]
    shop.load(events(*regulars, *ann, *bob))
    for method in ("hybrid", "hybrid:signals=repeats"):
        shop.build(method)
        assert listed(shop, "ann", allow_repeats=True) == ["tea", "soap"]
        assert listed(shop, "bob", allow_repeats=True) == ["soap", "tea"]
        assert listed(shop, "ann") == []


def test_sessions_are_the_same_from_memory_and_their_shares_add_up(shop, use_build, home):
    use_build("hybrid", "orders")
    timed = [("item-030", in_hours(-2)), ("item-033", in_hours(-1)), ("item-009", in_hours(-1))]
    kinds = set()
    with graphrec.connect(home.path) as warm:
        warm.warm()
        for user in ("hiker-1", None):
            for history in (HIKING, timed):
                options = {"history": history, "explain": True, "allow_repeats": True}
                found = shop.recommend(user, 120, learn=False, **options)
                assert warm.recommend(user, 120, learn=False, **options) == found
                shares = [sum(path.share for path in row.paths) for row in found]
                assert shares == pytest.approx([row.score for row in found], rel=1e-4)
                kinds |= {path.kind for row in found for path in row.paths}
    assert {"trust", "next", "again"} <= kinds


def test_only_a_shop_whose_events_have_an_order_gets_signals_of_order():
    table, catalogue = generate_shop(customers=100)
    dated = fit(facts_from(table, catalogue), method="hybrid").model.blend.weights
    assert {"trails", "next", "previous"} <= dated.keys()
    for unordered in (table.drop(columns="date"), table.assign(date=day(0))):
        blend = fit(facts_from(unordered, catalogue), method="hybrid").model.blend
        assert blend.weights.keys() & {"trust", "trails", "next", "previous"} == {"trust"}
        used = {part for own in blend.repeat_weights.values() for part in own if own[part]}
        assert not used & {"last", "2 steps", "8 steps", "hour", "month", "due", "due share"}


def held_lately_by(cypher, user):
    """The items whose row of recent holders has the user."""
    found = cypher("""
        MATCH (packed:Packed {name: 'item'}) WHERE packed.recent_holders IS NOT NULL
        OPTIONAL MATCH (item:Item {key: packed.key})
        RETURN item.id AS id, packed.recent_holders AS row
    """)
    return {
        own["id"]
        for own in found
        if key_of(user) in unpack_rows(RECENT_HOLDERS, [own["row"]])["user"]
    }


@pytest.mark.parametrize("during_a_build", [False, True])
def test_who_is_forgotten_or_retracts_is_no_recent_holder(
    shop, cypher, monkeypatch, during_a_build
):
    def remove():
        shop.forget("a-0")
        shop.retract("a-1", "a1")
        shop.retract("a-2", "a", at=day(30))
        shop.feedback("a-3", "b", False)
        shop.forget("a-3")

    shop.load(pd.concat([ROUTES, events(("a-2", "a", day(30)))]))
    shop.feedback("a-3", "b", True)
    shop.build()
    assert held_lately_by(cypher, "a-3") == {"a", "a1", "a2", "b"}
    if during_a_build:
        after_writing_trust(monkeypatch, remove)
        shop.rebuild()
    else:
        remove()
    assert held_lately_by(cypher, "a-0") == held_lately_by(cypher, "a-3") == set()
    assert held_lately_by(cypher, "a-1") == {"a", "a2"}
    assert held_lately_by(cypher, "a-2") == {"a", "a1", "a2"}, "one purchase of two is left"
