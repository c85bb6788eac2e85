"""Which items a list may offer, by the user's events and by the catalogue."""

import json

import pytest
from serving import client_of
from shops import listed, orders

import graphrec


def events(*rows):
    return orders(*rows, columns=("user_id", "item_id", "kind"))


def offered(shop, home, user):
    """The same through Cypher, from memory and among everyone's lists."""
    found = listed(shop, user)
    with graphrec.connect(home.path) as warm:
        warm.warm()
        assert listed(warm, user) == found
        assert warm.recommend_all(200).query("user_id == @user")["item_id"].tolist() == found
    return set(found)


@pytest.mark.parametrize("method", ["hybrid", "atsrs", "popular"])
def test_beside_purchases_only_a_purchase_or_a_return_hides_an_item(shop, home, method):
    kinds = ["impression", "view", "add_to_cart", "purchase", "return"]
    shop.load(events(*[(user, kind, kind) for user in ("ann", "bob") for kind in kinds]))
    shop.build(method)
    assert offered(shop, home, "ann") == {"impression", "view", "add_to_cart"}
    shop.load(events(("cy", "purchase", "view"), ("cy", "view", "impression")))
    assert offered(shop, home, "cy") == set(kinds)
    shop.load(events(("ann", "view", "purchase")))
    assert offered(shop, home, "ann") == {"impression", "add_to_cart"}


def test_in_a_shop_of_views_a_view_hides_its_item(shop, home):
    views = [("ann", "a", "view"), *[("bob", item, "view") for item in "abc"]]
    shop.load(events(*views, ("ann", "b", "impression")))
    shop.build()
    assert offered(shop, home, "ann") == {"b", "c"}
    shop.feedback("bob", "a", True)
    shop.rebuild()
    assert offered(shop, home, "ann") == {"b", "c"}, "a like is no purchase"


def test_kinds_of_event_that_first_come_after_the_build(served, home):
    kinds = ["impression", "view", "hovered", "Order Completed", "refund"]
    items = listed(served, "hiker-1", len(kinds))
    served.load(events(*zip(["hiker-1"] * len(kinds), items, kinds, strict=True)))
    assert offered(served, home, "hiker-1").intersection(items) == set(items[:3])


def test_an_item_that_the_catalogue_lacks_is_counted_and_not_offered(served, home, cli):
    def unlisted():
        return json.loads(cli("status", "--format", "json").stdout)["unlisted_items"]

    served.warm(follow=True)
    http = client_of(served)
    views = [{"user_id": f"hiker-{n}", "item_id": "itme-001", "kind": "view"} for n in range(1, 9)]
    http.post("/interactions", json=views).raise_for_status()
    for _ in range(2):
        assert "itme-001" not in offered(served, home, "hiker-9")
        assert "itme-001" not in http.get("/recommendations?n=200").text
        assert unlisted() == 1
        served.rebuild()
    http.post("/items", json={"item_id": "itme-001"}).raise_for_status()
    assert "itme-001" in http.get("/recommendations?n=200").text
    assert unlisted() == 0


def test_a_catalogue_of_a_few_items_does_not_hide_the_rest(shop, home, generated):
    shop.load(generated[0], generated[1][:20])
    shop.build("popular")
    assert len(offered(shop, home, "hiker-1")) > 100
    assert shop.status().unlisted_items == 0


@pytest.mark.parametrize("kind", ["view", "play"])
def test_repeated_events_add_weight(shop, kind):
    fans = [
        (f"{a}-fan-{n}", item, kind) for a, b in ("ax", "by") for n in range(5) for item in a + b
    ]
    for often, seldom in ("ab", "ba"):
        own = [(often, often, kind)] * 8 + [(often, seldom, kind)]
        fans += own
    shop.load(events(*fans))
    shop.build()
    for user, expected in (("a", ["x", "y"]), ("b", ["y", "x"])):
        first, second = shop.recommend(user, 2, learn=False)
        assert [first.item_id, second.item_id] == expected
        assert 1.05 * second.score < first.score < 8 * second.score


def test_a_column_of_play_counts_adds_weight(shop):
    fans = [(f"{a}-fan-{n}", item, 40) for a, b in ("ax", "by") for n in range(5) for item in a + b]
    own = [("ann", "a", 9000), ("ann", "b", 2), ("bob", "a", 2), ("bob", "b", 9000)]
    shop.load(orders(*fans, *own, columns=("user_id", "item_id", "play_count")))
    shop.build()
    assert [listed(shop, user) for user in ("ann", "bob")] == [["x", "y"], ["y", "x"]]


def test_guests_baskets_count_in_popularity_and_links_and_are_in_no_list(shop):
    baskets = [(None, item, f"order-{n}") for n in range(6) for item in ("tent", "pegs")]
    baskets += [(None, "map", f"order-{n}") for n in range(6, 15)]
    own = [("ann", "tent", "a1"), ("bob", "soap", "b1"), ("cy", "soap", "c1")]
    shop.load(orders(*baskets, *own, columns=("user_id", "item_id", "order_id")))
    for method in ("popular", "hybrid"):
        shop.build(method)
        assert listed(shop, "bob") == ["map", "tent", "pegs"]
        assert set(shop.recommend_all()["user_id"]) == {"ann", "bob", "cy"}
    best = shop.recommend("ann", 1, explain=True)[0]
    assert (best.item_id, best.paths[0].kind) == ("pegs", "together")
    assert shop.status().users == 3
