"""New interactions, users and items, and changes of stock, with no rebuild."""

import gc
import json
import weakref

import numpy as np
import pandas as pd
import pytest
from graphs import after_writing_trust
from hypothesis import given
from hypothesis import strategies as st
from shops import edges_of, failure, in_hours, listed, orders, rows

import graphrec
from graphrec import UnknownIdError
from graphrec.core.sparse import Csr, renewed_keys, spliced
from graphrec.engine.trust.direct import HUB_RATERS
from graphrec.snapshot import manager, overlay
from graphrec.updates import derivation, switch

BOOTS = pd.DataFrame({"item_id": ["new"], "title": ["Men's Olive Waterproof Hiking Boots"]})
HIKER = orders(*[("fresh", f"item-{n:03}", rating) for n, rating in ((1, 5), (7, 4), (13, 5))])
TABLES = st.dictionaries(st.integers(0, 9), st.lists(st.integers(0, 5), unique=True))


@given(TABLES, TABLES, st.sets(st.integers(0, 9)))
def test_splicing_rows_is_updating_a_dictionary(old, new, gone):
    def keys(table):
        return np.array(sorted(table), np.int64)

    merged, picks = renewed_keys(keys(old), keys(gone), keys(new))
    fresh = rows(*[new.get(key, []) for key in merged])
    found = Csr(*spliced(rows(*[old[key] for key in sorted(old)]), fresh, picks))
    plain = {key: row for key, row in old.items() if key not in gone} | new
    assert {key: found.indices_of(row).tolist() for row, key in enumerate(merged)} == plain


@pytest.mark.parametrize("rated", [True, False])
@pytest.mark.parametrize(
    "settings",
    [
        {"edges_per_user": 7},
        {"method": "atsrs", "edges_per_user": 9},
        {"method": "atsrs", "trust_formula": "eq14", "half_life_days": 90},
    ],
)
def test_an_update_gives_a_user_the_edges_and_list_of_a_build(
    shop, cypher, generated, settings, rated
):
    table = generated[0] if rated else generated[0].drop(columns="rating")
    shop.load(table, generated[1], orders(("hiker-1", "party-1"), columns=("from", "to")))
    shop.build(**settings)
    users = ["hiker-1", "office-4", "beach-9"]
    before, lists = edges_of(cypher), shop.recommend_all()
    cypher("MATCH (user)-[t:TRUSTS]->() WHERE user.id IN $users DELETE t", users=users)
    # A repeat purchase changes no rating.
    shop.load(table[table["user_id"].isin(users)].assign(kind="again"))
    after = edges_of(cypher)
    assert after.keys() == before.keys()
    assert all(after[ends] == pytest.approx(edge, rel=1e-6) for ends, edge in before.items())
    pd.testing.assert_frame_equal(shop.recommend_all(), lists)


@pytest.mark.long
@pytest.mark.parametrize("kind", ["purchase", "impression"])
def test_an_update_reads_only_those_raters_of_a_best_seller_that_matter(
    shop, home, cypher, monkeypatch, kind
):
    """Builds leave impressions out, so with those the first raters are too few."""

    def after_a_like():
        with graphrec.connect(home.path) as cold:
            cold.feedback("fan", "hit", True)
            edges = {ends: (e["trust"], e["moved"]) for ends, e in edges_of(cypher, "fan").items()}
            held = len(cold._updates._last.cache.user_keys)
            cold.retract("fan", "hit")
        return edges, held

    count = HUB_RATERS * 7 // 5
    users = [f"u{n}" for n in range(count)]
    kinds = [kind if n % 5 == 0 else "purchase" for n in range(count)]
    hit = pd.DataFrame({"user_id": users, "item_id": "hit", "kind": kinds})
    others = hit.assign(item_id=[f"i{n % 700}" for n in range(count)], kind="purchase")
    shop.load(pd.concat([hit, others, others[1:30].assign(user_id="fan")]))
    shop.build("atsrs", edges_per_user=3, clusters=1)
    edges, held = after_a_like()
    monkeypatch.setattr(derivation, "FIRST_RATERS", count + 1)
    assert after_a_like() == (edges, count + 1)
    assert (held < count) == (kind == "purchase")
    assert max(moved for _, moved in edges.values()) > 1


def test_a_new_user_is_served_at_once_with_the_trust_that_a_build_gives(live, cypher):
    live.load(HIKER)
    found = live.recommend("fresh", 5, explain=True, learn=False)
    assert all("Hiking" in row.title and row.source == "personal" for row in found)
    assert any(path.steps for path in found[0].paths)
    at_once = {ends[1]: edge["trust"] for ends, edge in edges_of(cypher, "fresh").items()}
    assert live.status().trust_edges == len(edges_of(cypher))
    live.load(HIKER.assign(user_id="twin"))
    assert edges_of(cypher, "twin").keys() & {("twin", "fresh", c) for c in range(6)}
    live.forget("twin")
    if live.status().method == "hybrid":
        live.rebuild()
        assert at_once == {ends[1]: e["trust"] for ends, e in edges_of(cypher, "fresh").items()}


@pytest.fixture
def ungrouped(home):
    """BOOTS have the title of another item, and so are one style with it."""
    with graphrec.connect(home.path, settings={"one_per_group": False}) as shop:
        yield shop


def test_a_new_item_gets_concepts_a_cluster_and_neighbours(live, ungrouped, cypher):
    live.load(items=BOOTS)
    (found,) = cypher("""
        MATCH (new {id: 'new'})-[:IN_CLUSTER]->(cluster)
        MATCH (twin {title: new.title}) WHERE twin <> new
        RETURN EXISTS { (twin)-[:IN_CLUSTER]->(cluster) } AS together,
          COLLECT { MATCH (new)-[s:SIMILAR_TO]->(i) RETURN i.title ORDER BY -s.score } AS similar
    """)
    assert found["together"]
    assert found["similar"][0] == BOOTS["title"][0]
    assert len(found["similar"]) == 5
    assert "new" in listed(ungrouped, "party-1", within="Boots")
    live.load(orders(("hiker-2", "new", 5)))
    offered = ungrouped.recommend_all(200).query("item_id == 'new' and source == 'personal'")
    assert offered["user_id"].str.startswith("hiker").sum() > 3


def test_an_unsold_new_item_is_linked_much_as_a_build_would_link_it(served, ungrouped):
    def places():
        lists = ungrouped.recommend_all(121).query("item_id == 'new'")
        return lists.groupby(lists["user_id"].str.startswith("hiker"))["rank"].median()

    served.load(items=BOOTS)
    similar, at_once = [row.item_id for row in ungrouped.similar("new")], places()
    assert "new" in [row.item_id for row in ungrouped.similar("item-003", 30)]
    served.build()
    assert len({*similar} & {row.item_id for row in ungrouped.similar("new")}) >= 8
    assert abs(at_once[True] - places()[True]) <= 4
    assert at_once[False] > 2 * at_once[True]


def test_an_item_that_is_bought_first_and_described_later_is_placed_again(live, cypher):
    def cluster(id):
        (row,) = cypher("MATCH ({id: $id})-[:IN_CLUSTER]->(c) RETURN c.id AS id", id=id)
        return row["id"]

    live.load(orders(("fan", "item-072", 5), ("fan", "new", 5)))
    assert cluster("new") == cluster("item-072")
    live.load(items=BOOTS.assign(title="Women's Pink Running Socks"))
    live.load(items=BOOTS)
    assert cluster("new") == cluster("item-003")
    if live.status().method == "hybrid":
        assert all("Hiking" in row.title for row in live.similar("new", 5))
        assert "new" not in [r.item_id for r in live.similar("item-045", 121) if r.score > 0]


def test_new_variants_join_their_product_group(shop, generated):
    shop.load(generated[0], generated[1].assign(style_id=[f"s{n // 3}" for n in range(120)]))
    shop.build()
    new = pd.concat([BOOTS] * 3).assign(item_id=[*"abc"], style_id=["s1", "other", "other"])
    shop.load(items=new)
    found = set(listed(shop, "party-1"))
    assert len(found & {"a", "item-003", "item-004", "item-005"}) == len(found & {"b", "c"}) == 1


@pytest.mark.parametrize(("follow", "share"), [(False, 1), (True, 0.02)])
def test_a_graph_in_memory_follows_every_kind_of_change(live, home, monkeypatch, follow, share):
    """Changed rows stand beside the model until they are that share of it."""

    def answers(shop):
        lists = [shop.recommend(user, 130, explain=True, learn=False) for user in users]
        boots = shop.recommend("party-3", within="Boots", learn=False)
        return lists, boots, shop.recommend_all().to_dict("list")

    users = ["hiker-1", "hiker-3", "party-3"]
    monkeypatch.setattr(overlay, "USERS_SHARE", share)
    monkeypatch.setattr(overlay, "ITEMS_SHARE", 20 * share)
    monkeypatch.setattr(manager, "REFRESH_SECONDS", 0)
    with graphrec.connect(home.path) as warm:
        warm.warm(follow)
        writer = warm if follow else live
        for change in (
            lambda: writer.feedback("hiker-1", listed(live, "hiker-1")[0], True),
            lambda: writer.feedback("hiker-1", listed(live, "hiker-1")[0], False),
            lambda: writer.load(pd.concat([HIKER, orders(("fresh", "new", 5))])),
            lambda: writer.load(items=BOOTS),
            lambda: writer.withdraw("item-004"),
            lambda: writer.forget("hiker-2"),
            lambda: writer.load(orders(("hiker-2", "item-001", 5, in_hours(1)))),
            lambda: writer.retract("fresh", "item-001"),
            lambda: writer.forget("fresh"),
        ):
            change()
            writer.flush()
            assert answers(warm) == answers(live)
        with pytest.raises(UnknownIdError):
            warm.recommend("fresh")


@pytest.mark.parametrize("few", [0, 50])
def test_a_rebuild_takes_in_what_was_loaded_meanwhile(live, cypher, monkeypatch, few):
    monkeypatch.setattr(switch, "FEW", few)
    after_writing_trust(monkeypatch, lambda: live.load(HIKER, BOOTS))
    live.rebuild()
    assert live.recommend("fresh", 1)[0].source == "personal"
    assert cypher("MATCH ({id: 'new'})-[e:IN_CLUSTER]->() RETURN e.build AS build") == [
        {"build": 2}
    ]
    assert live.status().trust_edges == len(edges_of(cypher))


def test_status_tells_the_drift(live, cli):
    live.recommend("hiker-1")
    assert (live.status().drift, live.status().live) == (0, True)
    live.load(HIKER, BOOTS)
    live.feedback("beach-1", "item-001", False)
    live.forget("party-1")
    status = json.loads(cli("status", "--format", "json").stdout)
    counts = [status[key] for key in ("changed_users", "changed_items", "forgotten_users", "drift")]
    assert counts == [2, 1, 1, 4 / 222]
    live.build("ubcf")
    assert live.status().drift == 0
    live.load(orders(("fresh", "item-002")))
    assert "takes no updates" in cli("status").stderr


def test_ratings_are_still_predicted_after_updates(live):
    live.load(pd.concat([HIKER, orders(("fresh", "new", 5), ("hiker-1", "new", 5))]))
    live.forget("hiker-2")
    pairs = orders(
        *[(user, "item-002") for user in ("hiker-1", "fresh", "hiker-2")], ("hiker-1", "new")
    )
    found = live.predict(pairs)
    assert found["source"].tolist() == ["method", "item mean", "item mean", "user mean"]
    assert found["prediction"].between(1, 5).all()


def test_a_withdrawn_item_is_in_no_list_of_any_kind(served, cli, generated):
    def lists():
        found = [*served.recommend("party-1", 200), *served.similar("item-000", 200)]
        found += [*served.recommend(history=[], n=200), *served.recommend(history=["item-000"])]
        everyone = served.recommend_all(200, allow_repeats=True)
        return {row.item_id for row in found} | set(everyone["item_id"])

    assert "withdrawn_items  2" in cli("withdraw", "item-001", "item-002").stdout
    served.load(items=generated[1].assign(brand="Alder"))
    assert not lists() & {"item-001", "item-002"}
    served.build()
    assert [served.restore("item-001") for _ in range(2)] == [1, 0]
    assert lists() & {"item-001", "item-002"} == {"item-001"}
    assert "no item 'typo'" in failure(cli("withdraw", "item-003", "typo"))
    assert "item-003" in lists()


def test_a_catalogue_as_the_whole_stock(served, generated, cli):
    def stock():
        return {row.item_id for row in served.recommend(history=[], n=200)}

    report = served.load(items=generated[1][:50], whole_stock=True)
    assert (report.withdrawn_items, stock()) == (70, set(generated[1]["item_id"][:50]))
    report = served.load(items=generated[1][40:60], whole_stock=True)
    assert (report.withdrawn_items, report.restored_items, len(stock())) == (40, 10, 20)
    served.load(items=generated[1][:4].assign(available=[1, 0, 3, 0]), whole_stock=True)
    assert stock() == {"item-000", "item-002"}
    assert "--items" in failure(cli("load", "--whole-stock"))


def test_pages_follow_on_from_each_other(served, cli):
    whole = served.recommend("hiker-1", 12, explain=True, learn=False)
    pages = [served.recommend("hiker-1", 4, offset=n, explain=True, learn=False) for n in (0, 4, 8)]
    assert [row for page in pages for row in page] == whole
    assert served.similar("item-001", offset=500) == []
    assert (
        json.loads(cli("similar", "item-001", "--offset", 3, "--format", "json").stdout)[0]["rank"]
        == 4
    )


def test_an_update_is_freed_by_the_next_without_the_collector(served):
    served.feedback("hiker-1", "item-030", True)
    earlier = weakref.ref(served._updates._last)
    gc.disable()
    try:
        served.feedback("hiker-2", "item-030", True)
        assert earlier() is None
    finally:
        gc.enable()
