"""Under `hybrid`, no list tells what one customer has bought."""

import json

import pandas as pd
import pytest
from graphs import after_writing_trust
from serving import client_of, eventually, rebuilding
from shops import edges_of, orders

import graphrec

SECRETS = {"test-kit", "wig"}
PRIVATE_ITEMS = pd.DataFrame(
    {
        "item_id": ["mug", "test-kit", "wig"],
        "title": ["Engraved Mug", "Fertility Test", "Hairpiece"],
    }
)


@pytest.fixture
def open_with(shop, generated):
    """Pat has the mug and two private things. The others who are named have the mug alone."""

    def build(*others):
        pats = [("pat", item, 5) for item in PRIVATE_ITEMS["item_id"]]
        table = pd.concat([generated[0], orders(*pats, *[(user, "mug", 5) for user in others])])
        shop.load(table, pd.concat([generated[1], PRIVATE_ITEMS]))
        shop.build()
        return shop

    return build


def told(found):
    """The secrets for which a list has any reason but popularity."""
    return {row.item_id for row in found if row.source == "personal"} & SECRETS


def told_to_strangers(shop):
    return told(shop.similar("mug", 200)) | told(shop.recommend(history=["mug"], n=200))


def told_to(shop, user):
    return told(shop.recommend(user, 200, learn=False))


def test_one_customers_purchases_are_told_to_no_one(open_with, cli):
    shop = open_with()
    assert told_to_strangers(shop) == set()
    for words in (["similar", "mug"], ["recommend", "--history", "mug"]):
        rows = json.loads(cli(*words, "--explain", "--format", "json").stdout)
        assert not SECRETS & {row["item_id"] for row in rows}
        assert "People who have “Engraved Mug”" not in str(rows)
    shop.warm(follow=True)
    for path in ("/items/mug/similar", "/recommendations?history=mug"):
        assert not SECRETS & {row["item_id"] for row in client_of(shop).get(path).json()}


def test_two_others_are_too_few_for_a_stored_user(open_with, cypher):
    shop = open_with("ann", "bob")
    assert told_to(shop, "ann") == set()
    assert edges_of(cypher, "ann") == {}
    assert told_to_strangers(shop) == SECRETS, "to a visitor, all three are others"
    everyone = shop.recommend_all(200).query("source == 'personal'")
    assert not SECRETS & set(everyone["item_id"])


def test_three_others_are_enough(open_with, cypher):
    shop = open_with("ann", "bob", "cy")
    assert told_to(shop, "ann") == SECRETS
    assert {target for _, target, _ in edges_of(cypher, "ann")} == {"pat", "bob", "cy"}
    assert shop.feedback("di", "mug", True).credited_pairs == 4


def test_buying_or_liking_a_rare_item_leads_to_none_of_its_buyers(open_with, cypher):
    shop = open_with("bob")
    assert shop.feedback("ann", "mug", True).credited_pairs == 0
    assert told_to(shop, "ann") == set()
    assert edges_of(cypher, "ann") == {}
    shop.retract("ann", "mug")
    shop.load(orders(("cy", "mug", 5)))
    assert told_to(shop, "cy") == set()
    assert edges_of(cypher, "cy") == {}


@pytest.mark.parametrize("remove", [lambda s, u: s.forget(u), lambda s, u: s.retract(u, "mug")])
def test_the_rule_holds_as_soon_as_a_customer_has_gone(open_with, home, cypher, remove):
    cold = open_with("ann", "bob", "cy")
    with graphrec.connect(home.path) as warm:
        warm.warm(follow=True)
        remove(warm, "cy")
        assert told_to(warm, "ann") == told_to(cold, "ann") == set()
        assert edges_of(cypher, "ann") == {}
        assert told_to_strangers(warm) == told_to_strangers(cold) == SECRETS
        remove(cold, "bob")
        assert told_to_strangers(cold) == set()
        eventually(lambda: not told_to_strangers(warm))


def test_a_forgotten_customers_purchases_are_not_told(open_with):
    shop = open_with("ann", "bob")
    shop.forget("pat")
    assert told_to_strangers(shop) == set()


@pytest.mark.parametrize("remove", [lambda s, u: s.forget(u), lambda s, u: s.retract(u, "mug")])
def test_the_rule_holds_for_those_who_go_during_a_build(open_with, cypher, monkeypatch, remove):
    shop = open_with("ann", "bob", "cy")
    after_writing_trust(monkeypatch, lambda: [remove(shop, user) for user in ("bob", "cy")])
    assert shop.rebuild().build == 2
    assert told_to_strangers(shop) == told_to(shop, "ann") == set()
    assert edges_of(cypher, "ann") == {}


def test_the_service_builds_again_after_a_forget(open_with, monkeypatch):
    shop = open_with("ann", "bob", "cy", "di")
    shop.warm(follow=True)
    client_of(shop).delete("/users/pat").raise_for_status()
    with rebuilding(shop, None, monkeypatch):
        eventually(lambda: shop.health().build == 2)
    assert told_to_strangers(shop) == set()
    assert shop.status().forgotten_users == 0
