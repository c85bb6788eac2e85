"""Dry runs, columns' roles, kinds of event, other graphs, and exports."""

import json
from dataclasses import asdict

import pandas as pd
import pytest
from ontologies import turtle
from shops import DATA, failure, listed, moved, needs_data, orders

import graphrec
from graphrec import InputError

EVENTS = ("user_id", "item_id", "event_type")


def test_a_dry_run_reports_what_a_load_does_and_changes_nothing(shop, generated, tmp_path):
    table, catalogue = generated
    trust = orders(("hiker-1", "stranger"), columns=("from", "to"))
    nowhere = graphrec.connect(tmp_path / "home").load(table, catalogue, dry_run=True)
    assert (nowhere.new_events, nowhere.rating_scale) == (len(table), (1, 5))
    assert not (tmp_path / "home").exists()
    for sources in (
        (table[:300], catalogue[:100]),
        (table.assign(rating=5), catalogue[20:], trust),
    ):
        before, planned = shop.status(), shop.load(*sources, whole_stock=True, dry_run=True)
        assert shop.status() == before
        assert asdict(shop.load(*sources, whole_stock=True)) == asdict(planned)
    assert min(planned.known_events, planned.updated_events, planned.withdrawn_items) > 0


def test_the_command_says_what_it_understood(cli, tmp_path):
    (file := tmp_path / "a.csv").write_text("Kunde;SKU;Stars;Till\nann;1;4,5;x\nbob;2;good;y\n")
    (items := tmp_path / "b.csv").write_text("sku,name,colour,photo\n1,Boots,Puce,1.jpg\n")
    words = ["load", file, "--items", items, "--column", "user=Kunde"]
    assert "line 3" in failure(cli(*words))
    done = cli(*words, "--skip-bad-rows")
    for text in ("user = Kunde", "not used: Till", "facet: colour", "display: photo", "Puce 1"):
        assert text in done.stdout
    assert "Skipped: " in done.stderr
    report = json.loads(cli(*words, "--skip-bad-rows", "--format", "json").stdout)
    assert (report["known_events"], report["bad_rows"], report["roles"]["title"]) == (1, 1, "text")


def test_roles_can_be_overridden_and_are_kept(shop, cypher):
    def facets():
        return {row["c.facet"] for row in cypher("MATCH (:Item)-[:HAS]->(c) RETURN c.facet")}

    ids = [f"i{n}" for n in range(12)]
    blurbs = [f"{word} {word}ish tale" for word in ("alpha", "beta", "gamma")] * 4
    catalogue = pd.DataFrame(
        {"id": ids, "title": ids, "brand": [*"xy"] * 6, "cost": "9", "notes": blurbs}
    )
    report = shop.load(orders(("ann", "i0")), catalogue)
    assert report.roles == {
        "title": "text",
        "brand": "facet",
        "cost": "display",
        "notes": "display",
    }
    shop.load(roles={"Brand": "ignored", "cost": "facet", "notes": "text"})
    assert shop.load(items=catalogue).described_items == 0
    assert (facets(), cypher("MATCH (i:Item) WHERE i.brand IS NOT NULL RETURN i")) == ({"cost"}, [])
    shop.build()
    assert {row.item_id for row in shop.similar("i1", 3)} == {"i4", "i7", "i10"}
    for roles, message in (({"brnd": "text"}, "no column 'brnd'"), ({"cost": "x"}, "no role 'x'")):
        with pytest.raises(InputError, match=message):
            shop.load(roles=roles)


def test_an_attribute_among_the_interactions_is_a_facet_and_yields_to_the_catalogue(shop):
    rows = [(f"u{n}", f"i{n % 4}", ["gown", "romper"][n % 2]) for n in range(20)]
    table = orders(*rows, columns=("user_id", "item_id", "category"))
    shop.load(items=pd.DataFrame({"item_id": ["i0"], "category": ["romper"]}))
    assert shop.load(table).roles == {"category": "facet"}
    shop.build()
    assert listed(shop, "u1", within="Dresses") == ["i2"]


def test_ids_that_differ_in_case_are_joined_and_strangers_are_refused(shop):
    table = orders(*[("ann", f"sku{n}") for n in range(12)])
    catalogue = pd.DataFrame({"id": [f"P-{n}" for n in range(12)]})
    with pytest.raises(InputError, match=r"Only 0 of.*'sku0'.*'P-0'"):
        shop.load(table, catalogue)
    assert shop.load(table, catalogue.assign(id=table["item_id"].str.upper())).new_items == 12
    assert shop.load(table.assign(item_id=table["item_id"].str.upper()), catalogue).new_items == 12


@pytest.mark.parametrize("method", ["hybrid", "atsrs", "popular"])
def test_kinds_of_event_weigh_differently(shop, method):
    kinds = ["Purchase", "add_to_cart", "view", "purchase", "impression"]
    rows = [(user, *pair) for user in ("bob", "cy") for pair in zip("dcbxy", kinds, strict=True)]
    rows += [(user, "a", "purchase") for user in ("ann", "bob", "cy")]
    shop.load(orders(*rows, ("bob", "x", "return"), ("cy", "x", "return"), columns=EVENTS))
    shop.build(method)
    assert listed(shop, "ann")[:3] == [*"dcb"]
    shop.build(method, event_weights={"View": 0.9, "add to cart": 2})
    assert listed(shop, "ann")[:3] == [*"cdb"]


def test_a_view_counts_for_less_than_a_purchase_at_once(served):
    def running(user, *kinds):
        served.load(
            orders(*zip([user] * 2, ("item-000", "item-030"), kinds, strict=True), columns=EVENTS)
        )
        return sum("Running" in row.title for row in served.recommend(user))

    assert running("one", "view", "purchase") >= 7 > 3 >= running("other", "purchase", "view")


def test_tables_from_another_graph(home, cypher, cli, tmp_path):
    cypher("""
        CREATE (p:Product {sku: '007', name: 'Rain Boots', tags: ['a', 'b']}),
          (:Customer {no: 7})-[:BOUGHT {on: datetime('2026-01-02T03:04:05.678912345+01:00')}]->(p)
    """)
    address = home.start()
    env = {"GRAPHREC_SOURCE_PASSWORD": address.password}
    bought = "MATCH (c)-[b:BOUGHT]->(p) RETURN c.no AS customer, p.sku AS sku, b.on AS date"
    words = ["load", "--from", address.uri, "--from-database", "neo4j"]
    assert cli(*words, bought, "--items", "MATCH (p:Product) RETURN p", env=env).exit_code == 0
    assert cypher("""
        MATCH (u:User)-[r:RATED]->(i)
        RETURN u.id AS u, toString(r.at) AS at, i {.id, .title, .tags} AS i
    """) == [
        {
            "u": "7",
            "at": "2026-01-02T02:04:05.679Z",
            "i": {"id": "007", "title": "Rain Boots", "tags": [*"ab"]},
        }
    ]
    assert "Only queries that read" in failure(cli(*words, "MATCH (n) DETACH DELETE n", env=env))
    assert "no rows" in failure(cli(*words, "MATCH (n:Typo) RETURN n", env=env))
    wrong = {"GRAPHREC_SOURCE_PASSWORD": "wrong"}
    assert "GRAPHREC_SOURCE_PASSWORD" in failure(cli(*words, bought, env=wrong))


@pytest.mark.parametrize("method", ["hybrid", pytest.param("atsrs", marks=pytest.mark.long)])
def test_an_export_gives_the_same_shop(shop, cypher, cli, generated, tmp_path, method):
    def rebuilt():
        shop.build(method)
        return (
            shop.recommend_all(200).to_dict("list"),
            moved(cypher),
            shop.load(table).skipped_events,
        )

    table, catalogue = generated
    catalogue = catalogue.assign(style_id=[f"s{n // 2}" for n in range(120)], key="=1&amp;amp;|b")
    odd = pd.DataFrame(
        {"user_id": "=NA", "item_id": ["007"] * 2, "review": "Warm\n'x'", "kind": "view"}
    )
    trust = orders(("hiker-1", "stranger", 0.5), columns=("from", "to", "weight"))
    ontology = turtle(tmp_path, ":Beach rdfs:subClassOf :Place .")
    shop.load(pd.concat([table, odd]), catalogue, trust, ontology=ontology, roles={"key": "text"})
    shop.build(method)
    for user in ("hiker-1", "party-2"):
        for item, liked in zip(listed(shop, user, 30), [True, True, False] * 10, strict=True):
            shop.feedback(user, item, liked)
    shop.withdraw("item-009")
    shop.forget("hiker-2")
    shop.retract(*table.iloc[-1][["user_id", "item_id"]])
    before = rebuilt()
    folder = tmp_path / "out"
    assert cli("export", folder).exit_code == 0
    assert "not empty" in failure(cli("export", folder))
    assert "empty graph" in failure(cli("load", folder))
    assert len(pd.read_parquet(folder / "interactions.parquet")) > 600

    cypher("MATCH (node) DETACH DELETE node")
    feedback = (folder / "feedback.jsonl").read_text()
    (folder / "feedback.jsonl").write_text(feedback + "\n \n")
    for _ in range(2):
        assert cli("load", folder).exit_code == 0
    assert rebuilt() == before
    assert before[1]
    assert before[2] > 5
    for damaged, cause in (
        ("", "feedback.jsonl (ValueError: it has 0 rows, not 60)"),
        (feedback[:-9], "feedback.jsonl, line 60 (JSONDecodeError"),
        (feedback.replace('"amount": ', '"amount": NaN, "was": '), "credit is not a number"),
    ):
        (folder / "feedback.jsonl").write_text(damaged)
        assert cause in failure(cli("load", folder))
    for name in ("trust", "tombstones", "concepts"):
        (folder / f"{name}.jsonl").write_text("{}")
        assert f"{name}.jsonl, line 1 (ValueError: it lacks" in failure(cli("load", folder))


@needs_data
@pytest.mark.parametrize(
    ("interactions", "items"),
    [
        ("2014/reviews_Clothing_first3.json", None),
        ("2018/AMAZON_FASHION_5.json.gz", None),
        ("2018/Magazine_Subscriptions_5.json.gz", "2018/meta_Magazine_Subscriptions.json.gz"),
        ("2023/reviews_Software.sample.jsonl", None),
        ("aws/reviews_us_sample.tsv", None),
    ],
)
def test_amazons_files_load_build_and_recommend(shop, cli, interactions, items):
    folder = DATA / "amazon-raw"
    shop.load(folder / interactions, items and folder / items)
    is_tiny = interactions.startswith(("2014", "aws"))
    assert ("too little to learn from" in cli("build").stderr) == is_tiny
    assert shop.recommend(history=[])
    assert not any("<span" in (row.title or "") for row in shop.recommend(history=[], n=100))
