"""Lists, reasons and pheromone, through the Python API."""

from concurrent.futures import ThreadPoolExecutor

import pandas as pd
import pytest
from shops import orders, random_orders

import graphrec
from graphrec import InputError, UnknownIdError

MOVED = """
MATCH (a:User)-[t:TRUSTS]->(b) WHERE t.pheromone <> t.firstPheromone
RETURN a.id AS source, b.id AS target, t.cluster AS cluster, t.pheromone / t.firstPheromone AS ratio
"""


def one_by_one(shop, users, n, **options):
    found = [row for user in users for row in shop.recommend(user, n, learn=False, **options)]
    return pd.DataFrame(found).drop(columns=["title", "paths", "fields", "list_id"])


@pytest.mark.parametrize("settings", [{}, {"depth": 3, "prune": False, "ants": 5, "neighbours": 4}])
def test_the_subgraph_and_the_whole_graph_give_the_same_lists(shop, generated, settings):
    shop.load(*generated)
    shop.build("atsrs", **settings)
    for user in ("hiker-1", "party-2", "beach-3"):
        shop.recommend(user)
    whole = shop.recommend_all(15)
    single = one_by_one(shop, whole["user_id"].unique(), 15)
    pd.testing.assert_frame_equal(single, whole, check_exact=True)


def test_threads_and_the_order_of_rows_change_nothing(home, cypher):
    # Enough users for several blocks, and few enough ants for chance to matter.
    table = random_orders(0, users=700, items=150, count=3500)
    items = pd.DataFrame({"item_id": [f"i{n}" for n in range(150)], "brand": [*"abcde"] * 30})
    lists = []
    for threads in (1, 2):
        cypher("MATCH (node) DETACH DELETE node")
        settings = {"threads": threads, "ants": 3, "edges_per_cluster": 5}
        with graphrec.connect(home.path, settings=settings) as shop:
            shop.load(*(rows.sample(frac=1, random_state=threads) for rows in (table, items)))
            shop.build("atsrs")
            lists.append(shop.recommend_all())
    assert lists[0].equals(lists[1])


def test_lists_are_full_and_hold_nothing_that_the_user_has(built, generated):
    lists = built.recommend_all(200)
    assert lists.merge(generated[0]).empty
    assert not lists.duplicated(["user_id", "item_id"]).any()
    lengths = lists.groupby("user_id").size() + generated[0].groupby("user_id").size()
    assert (lengths == 120).all()
    assert ((lists["score"] == 0) == (lists["source"] == "popularity")).all()
    assert set(lists["source"]) == {"personal", "popularity"}


def test_the_generated_shops_lists_keep_to_each_customers_pursuit(built, generated):
    lists = built.recommend_all(5)
    pursuit = lists["item_id"].str[5:].astype(int) // 24
    names = pursuit.map(dict(enumerate(["hiker", "runner", "office", "party", "beach"])))
    assert (names == lists["user_id"].str.split("-").str[0]).mean() > 0.85


def test_facts_loaded_after_the_build_are_respected(built):
    best = built.recommend("hiker-1", 1, learn=False)[0].item_id
    built.load(
        orders(("hiker-1", best), ("newcomer", "novelty")), pd.DataFrame({"item_id": ["novelty"]})
    )
    whole = built.recommend_all(200)
    offered = whole[whole["user_id"] == "hiker-1"]["item_id"].tolist()
    assert best not in offered
    assert "novelty" in offered
    both = whole[whole["user_id"].isin(["hiker-1", "newcomer"])].reset_index(drop=True)
    pd.testing.assert_frame_equal(one_by_one(built, ["hiker-1", "newcomer"], 200), both)


def test_a_low_rating_promotes_nothing(shop):
    shared = [(user, "a", 5) for user in ("ann", "bob")]
    shop.load(orders(*shared, ("bob", "liked", 4), ("bob", "poor", 2), ("bob", "awful", 1)))
    shop.build("atsrs")
    found = shop.recommend("ann")
    assert [row.item_id for row in found if row.score > 0] == ["liked"]


def test_within_follows_the_hierarchy(built):
    def titles(concept):
        return {row.title for row in built.recommend("party-1", 200, within=concept, learn=False)}

    boots = titles("Boots")
    assert len(boots) == 6
    assert all("Boots" in title for title in boots)
    assert boots < titles("footwear")
    assert not any("Socks" in title or "Dress" in title for title in titles("Footwear"))
    assert titles("jewelry") == titles("Jewellery")
    assert len(built.recommend_all(200, within="Boots")["item_id"].unique()) == 6


def test_exclude(built):
    first, second = (row.item_id for row in built.recommend("hiker-1", 2, learn=False))
    assert built.recommend("hiker-1", 1, exclude=[first])[0].item_id == second


def test_unknown_names_are_errors(built):
    with pytest.raises(UnknownIdError, match="no user 'Hiker-1'"):
        built.recommend("Hiker-1")
    with pytest.raises(UnknownIdError, match="Did you mean 'Footwear'"):
        built.recommend("hiker-1", within="Footware")
    with pytest.raises(InputError, match="n must be"):
        built.recommend("hiker-1", 0)
    with pytest.raises(InputError, match=r"not 7\.0"):
        built.recommend(7.0)


def test_a_whole_number_is_the_id_of_its_digits(shop):
    shop.load(orders((7, 1), (8, 1), (8, 2)))
    shop.build("atsrs")
    assert [(row.user_id, row.item_id) for row in shop.recommend(7)] == [("7", "2")]


def test_explanations_are_real_paths_whose_shares_add_up(built, cypher):
    edges = {
        tuple(row.values())
        for row in cypher(
            "MATCH (a)-[t:TRUSTS]->(b) RETURN a.id, b.id, t.cluster, t.trust, t.pheromone"
        )
    }
    has = cypher("MATCH (u)-[r:RATED]->(i) WHERE r.rating >= 3 RETURN u.id, i.title")
    likes = {tuple(row.values()) for row in has}
    found = built.recommend("runner-1", 40, explain=True, learn=False)
    for row in found:
        assert sum(path.share for path in row.paths) == pytest.approx(row.score)
        for path in row.paths:
            assert path.steps[0].source == "runner-1"
            assert (path.steps[-1].target, row.title) in likes
            assert path.steps[-1].target in path.text
            for step in path.steps:
                assert (step.source, step.target, step.cluster, step.trust, step.pheromone) in edges
                assert {(u, t) for u in (step.source, step.target) for t in step.shared} <= likes
    assert {len(path.steps) for row in found for path in row.paths} == {1, 2}


def test_a_request_raises_pheromone_to_chosen_neighbours_and_lowers_the_rest(home, built, cypher):
    built.recommend("hiker-1", learn=False)
    built.recommend_all()
    assert cypher(MOVED) == []
    with graphrec.connect(home.path, settings={"neighbours": 8, "indirect": "none"}) as narrow:
        found = narrow.recommend("hiker-1", explain=True)
    moved = cypher(MOVED)
    assert {row["source"] for row in moved} == {"hiker-1"}
    assert {round(row["ratio"], 4) for row in moved} == {1.01, round(1 / 1.01, 4)}
    raised = {(row["target"], row["cluster"]) for row in moved if row["ratio"] > 1}
    firsts = {(p.steps[0].target, p.steps[0].cluster) for row in found for p in row.paths}
    assert set() < firsts <= raised


def test_requests_keep_pheromone_within_its_band(built, cypher):
    for _ in range(15):
        built.recommend("hiker-1")
    ratios = [row["ratio"] for row in cypher(MOVED)]
    assert max(ratios) == pytest.approx(1.1)
    assert min(ratios) >= 1 / 1.1 - 1e-9


def test_concurrent_requests_lose_no_update(home, shop, cypher):
    shop.load(orders(("ann", "a"), ("bob", "a"), ("bob", "b")))
    shop.build("atsrs", pheromone_drift=10)
    before = shop.status().revision

    def ask(_):
        with graphrec.connect(home.path) as own:
            for _ in range(10):
                own.recommend("ann")

    with ThreadPoolExecutor(8) as pool:
        list(pool.map(ask, range(8)))
    assert [row["ratio"] for row in cypher(MOVED)] == [pytest.approx(1.01**80)]
    assert shop.status().revision == before + 80


@pytest.mark.parametrize(("usual", "best"), [(4, 5), (None, None)])
def test_four_stars_or_no_rating_is_no_dislike(shop, usual, best):
    rated = [("cy", "x", 1), ("cy", "y", 2), ("cy", "z", 5)] * (usual is None)
    shop.load(orders(("ann", "a", usual), ("bob", "a", best), ("bob", "b", usual), *rated))
    shop.build("atsrs")
    assert [(row.item_id, row.source) for row in shop.recommend("ann", 1)] == [("b", "personal")]


def test_among_few_raters_a_mistyped_rating_stops_the_build_until_the_scale_is_given(
    shop, generated
):
    hikers = generated[0][generated[0]["user_id"].str.fullmatch("hiker-[1-6]")]
    shop.load(pd.concat([hikers, orders(("typist", "item-000", 55), ("typist", "item-001", 1))]))
    with pytest.raises(InputError, match="run from 1 to 55, but only 1 of"):
        shop.build("atsrs")
    shop.build("atsrs", rating_scale=[1, 5])
    assert shop.recommend("hiker-1")[0].source == "personal"


def test_an_item_that_is_not_available_is_in_no_list(built):
    best = built.recommend("hiker-1", 1, learn=False)[0].item_id
    built.load(items=pd.DataFrame({"item_id": [best], "available": [False]}))
    assert best not in [row.item_id for row in built.recommend("hiker-1", 200, learn=False)]
    assert best not in built.recommend_all(200)["item_id"].tolist()
    with pytest.raises(InputError, match="available 'soon'"):
        built.load(items=pd.DataFrame({"item_id": [best], "available": ["soon"]}))
    built.load(items=pd.DataFrame({"item_id": [best], "available": [3]}))
    assert built.recommend("hiker-1", 1)[0].item_id == best


def test_a_live_object_follows_a_graph_that_was_emptied_and_built_again(built, cypher, home):
    built.recommend("hiker-1")
    cypher("MATCH (node) DETACH DELETE node")
    with graphrec.connect(home.path) as other:
        other.load(orders(("ann", "a"), ("bob", "a"), ("bob", "b")))
        assert other.build("atsrs").build == 1
    assert [row.item_id for row in built.recommend("ann")] == ["b"]
