"""`hybrid` as a shop uses it."""

import json

import numpy as np
import pandas as pd
import pytest
from shops import facts_from, failure, fit, orders, random_orders

import graphrec
from graphrec import InputError, UnknownIdError
from graphrec.loaders.demo_shop import generate_shop
from graphrec.snapshot import manager


def titles(found):
    return [row.title for row in found]


@pytest.mark.parametrize("is_dated", [True, False])
def test_reasons_are_true_and_add_up(shop, cypher, generated, undated, is_dated):
    shop.load(*generated if is_dated else undated)
    shop.build(edges_per_user=5)  # so that the ants have someone to find
    has = generated[0].groupby("user_id")["item_id"].agg(set)
    edges = {
        tuple(row.values())
        for row in cypher("MATCH (a)-[t:TRUSTS]->(b) RETURN a.id, b.id, t.trust")
    }
    found = shop.recommend("runner-1", 60, explain=True, learn=False)
    for row in found:
        assert sum(path.share for path in row.paths) == pytest.approx(row.score, rel=1e-5)
        for path in row.paths:
            assert path.item_id is None or path.item_id in has["runner-1"]
            assert all((step.source, step.target, step.trust) in edges for step in path.steps)
            if path.kind == "trust":
                assert row.item_id in has[path.steps[-1].target]
            if path.kind in ("together", "next", "previous"):
                assert any({path.item_id, row.item_id} <= items for items in has)
    kinds = {path.kind for row in found for path in row.paths}
    assert {"trust", "similar", "together"} <= kinds
    assert ("next" in kinds) == is_dated
    assert {len(path.steps) for row in found for path in row.paths} == {0, 1, 2}


def test_the_stored_edges_and_their_pheromone_count(served, cypher):
    def trust_share():
        found = served.recommend("hiker-1", 120, explain=True, learn=False)
        return {row.item_id: sum(p.share for p in row.paths if p.kind == "trust") for row in found}

    before = trust_share()
    served.recommend("hiker-1")
    assert cypher("MATCH ()-[t:TRUSTS]->() WHERE t.pheromone > t.firstPheromone RETURN t LIMIT 1")
    assert trust_share() != before
    (sound,) = cypher("""
        MATCH ()-[t:TRUSTS]->(:User)-[a:ACTIVE_IN]->(:Cluster {id: t.cluster})
        WHERE t.firstPheromone = a.globalTrust RETURN count(t) AS edges
    """)
    assert sound["edges"] == served.status().trust_edges
    cypher("MATCH ()-[t:TRUSTS]->() DELETE t")
    assert not any(trust_share().values())


def test_a_visitor_and_similar_items(served, cli, generated):
    boots = generated[1].set_index("title")["item_id"]["Men's Olive Leather Hiking Boots"]
    for found in (served.recommend(history=[boots]), served.similar(boots)):
        assert len(found) == 10
        assert boots not in [row.item_id for row in found]
    assert sum("Hiking" in title for title in titles(served.recommend(history=[boots]))) >= 8
    assert served.similar(boots, 5) == served.similar(boots, 5, within="boots")
    assert served.similar(boots) == served.similar(boots, within="footwear")
    assert all("Socks" in title for title in titles(served.similar(boots, 3, within="socks")))
    assert {row.source for row in served.recommend(history=[])} == {"popularity"}
    listed = json.loads(
        cli("recommend", "--history", boots, "--history", "item-001", "--format", "json").stdout
    )
    assert [row["item_id"] for row in listed] == [
        row.item_id for row in served.recommend(history=[boots, "item-001"])
    ]
    assert "Olive Leather Hiking Boots”" in cli("similar", boots, "--explain").stdout
    assert "no item 'nothing'" in failure(cli("recommend", "--history", "nothing"))
    served.load(orders(("ann", "novelty")))
    assert {row.source for row in served.similar("novelty")} == {"popularity"}
    served.build("atsrs")
    assert "--method hybrid" in failure(cli("similar", boots))


def test_an_item_with_no_buyers_is_found_by_its_attributes(shop, generated):
    new = pd.DataFrame({"item_id": ["new"], "title": ["Men's Khaki Waterproof Hiking Boots"]})
    shop.load(generated[0], pd.concat([generated[1], new]))
    shop.build()
    assert sum("Boots" in title for title in titles(shop.similar("new", 5))) >= 3
    offered = shop.recommend_all(40).query("item_id == 'new'")
    assert len(offered) >= 5
    assert offered["user_id"].str.startswith("hiker").mean() > 0.6


def test_an_item_that_most_dislike_is_held_back(shop):
    fans = [(f"u{n}", item, rating) for n in range(12) for item, rating in (("a", 5), ("awful", 1))]
    shop.load(orders(*fans, *[(f"u{n}", "good", 5) for n in range(4)], ("ann", "a", 5)))
    shop.build()
    assert [row.item_id for row in shop.recommend("ann")] == ["good", "awful"]


@pytest.mark.parametrize("method", ["hybrid", "atsrs", "popular"])
def test_a_list_holds_one_item_of_each_product_group(shop, home, generated, method):
    styles = [f"style-{number // 3}" for number in range(117)] + [None] * 3
    catalogue = generated[1].assign(**{"Style ID": styles})
    shop.load(generated[0], catalogue)
    shop.build(method)
    lists = shop.recommend_all(30).merge(catalogue)
    assert (lists.groupby("user_id").size() == 30).all()
    assert not lists.dropna().duplicated(["user_id", "Style ID"]).any()
    no_rules = {"one_per_group": False, "own_audiences": False}
    with graphrec.connect(home.path, settings=no_rules) as plain:
        every = pd.DataFrame(plain.recommend("hiker-1", 120, learn=False)).merge(catalogue)
    best = every[every["Style ID"].isna() | ~every.duplicated("Style ID")]
    with graphrec.connect(home.path, settings={"own_audiences": False}) as grouped:
        found = [row.item_id for row in grouped.recommend("hiker-1", 120, learn=False)]
    assert sorted(found) == sorted(best["item_id"])
    # Other variants of what the user has are held back, and the rest keep their order.
    own = generated[0].query("user_id == 'hiker-1'").merge(catalogue)["Style ID"].dropna()
    others = best["item_id"][~best["Style ID"].isin(own)].tolist()
    assert [item for item in found if item in others] == others
    assert len(set(found[:10]).difference(others)) <= 2


def test_a_coarse_column_groups_only_when_asked_to(shop, generated):
    catalogue = generated[1].assign(product_group=["Apparel", "Shoes"] * 60)
    shop.load(generated[0], catalogue)
    shop.build("popular")
    assert len(shop.recommend("hiker-1")) == 10
    with pytest.raises(InputError, match="no column 'style'"):
        shop.load(items=catalogue, group_by="style")
    shop.load(items=catalogue, group_by="Product_Group")
    shop.build("popular")
    assert len(shop.recommend("hiker-1")) == 2


def test_repeats_favour_what_people_come_back_for(shop, cli):
    baskets = [(f"u{n}", item) for n in range(30) for item in ("socks", "socks", "socks", "coat")]
    shop.load(orders(*baskets, ("u1", "hat"), ("ann", "socks"), ("ann", "coat")))
    shop.build()
    assert [row.item_id for row in shop.recommend("ann")] == ["hat"]
    found = shop.recommend("ann", allow_repeats=True, explain=True, learn=False)
    assert [row.item_id for row in found] == ["socks", "coat", "hat"]
    assert "again" in [path.kind for path in found[0].paths]
    assert "ann,socks,1" in cli("recommend", "--all", "--allow-repeats", "--format", "csv").stdout


def test_stated_trust_is_stored_and_followed(shop, cli, cypher, tmp_path):
    shop.load(orders(("ann", "a"), ("bob", "b"), ("cy", "c"), ("di", "c")))
    (file := tmp_path / "follows.csv").write_text("Follower,Followee\nann,bob\nann,ann\nnew,bob\n")
    assert json.loads(cli("load", "--trust", file, "--format", "json").stdout)["stated_trust"] == 2
    revision = shop.status().revision
    assert shop.load(trust=file).stated_trust == 0
    assert shop.status().revision == revision
    assert len(cypher("MATCH (:User)-[f:FOLLOWS {weight: 1.0}]->(:User {id: 'bob'}) RETURN f")) == 2
    shop.build()
    assert [shop.recommend(user, 1)[0].item_id for user in ("ann", "new")] == ["b", "b"]
    with pytest.raises(InputError, match="negative"):
        shop.load(trust=orders(("ann", "cy", -1), columns=("truster", "trustee", "weight")))


def test_stated_trust_improves_the_ratings_of_users_with_few():
    random, camps = np.random.default_rng(0), np.arange(300) % 2
    ratings = [
        (f"u{user}", f"i{item}", 5 if item % 2 == camps[user] else 1)
        for user in range(300)
        for item in random.choice(40, 20 if user < 200 else 4, replace=False)
    ]
    test, train = orders(*ratings[4000:]), orders(*ratings[:4000])
    follows = [(f"u{u}", f"u{2 * n + camps[u]}") for u in range(300) for n in random.choice(100, 3)]
    trust = orders(*follows, columns=("truster", "trustee"))
    methods = ["hybrid", "hybrid:trust=false"]
    with_trust, without = (
        graphrec.connect().evaluate(train, trust=trust, test=test, methods=methods).main["mae"]
    )
    assert with_trust < 0.5 * without


def test_a_warm_graph_gives_the_same_lists_and_keeps_up(served, home, monkeypatch):
    def answers(shop):
        options = {"explain": True, "learn": False}
        users = [shop.recommend(user, 130, **options) for user in ("hiker-1", "party-3")]
        return users, shop.similar("item-005"), shop.recommend_all().to_dict("list")

    monkeypatch.setattr(manager, "REFRESH_SECONDS", 3600)
    with graphrec.connect(home.path) as warm:
        warm.warm()
        assert answers(warm) == answers(served)
        best = warm.recommend("hiker-1")[0].item_id
        warm.load(orders(("hiker-1", best), ("newcomer", "novelty")))
        assert answers(warm) == answers(served), "its own changes count at once"
        with pytest.raises(UnknownIdError):
            warm.recommend("nobody")

        monkeypatch.setattr(manager, "REFRESH_SECONDS", 0)
        warm.recommend("party-3")
        served.recommend("party-3")
        served.load(items=pd.DataFrame({"item_id": ["item-004"], "available": ["no"]}))
        assert answers(warm) == answers(served)
        served.build(seed=1)
        assert answers(warm) == answers(served)


def test_an_unsold_item_is_most_similar_to_its_twins_even_where_titles_predict_nothing(shop):
    table = random_orders(0, users=400, items=60, count=3000, rated=False)
    names = ["red boots", "green tea", "blue lamp"] * 20 + ["red boots"]
    shop.load(table, pd.DataFrame({"item_id": [f"i{n}" for n in range(61)], "title": names}))
    shop.build(facet_weights={"title": 2}, one_per_group=False)
    assert set(titles(shop.similar("i60"))) == {"red boots"}


def test_titles_can_be_the_groups_under_the_files_own_name(shop, generated):
    shop.load(
        generated[0],
        generated[1][["item_id"]].assign(prod_name=[*"abc"] * 40),
        group_by="prod_name",
    )
    shop.build()
    assert sorted(titles(shop.recommend("hiker-1"))) == [*"abc"]


def test_in_a_small_shop_repeats_weigh_only_where_they_may_be_offered():
    """Hidden, they have no say in the fit, and would keep the weights that they began with."""
    blend = fit(facts_from(*generate_shop(customers=100)), method="hybrid").model.blend
    assert not any(blend.weights["repeats"].values())
    assert any(blend.repeat_weights["repeats"].values())
