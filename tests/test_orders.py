"""Orders and guests' baskets in the graph, and what a load refuses."""

import json
import time

import pandas as pd
import pytest

from graphrec.core.keys import key_of
from graphrec.errors import InputError
from graphrec.store.baskets import read_basket_lines

EVENTS = """
MATCH (user:User)-[rated:RATED]->(item) UNWIND range(0, rated.count - 1) AS n
RETURN user.id + ' ' + item.id + rtrim(' ' + coalesce(rated.eventKinds[n], '')) AS event
ORDER BY event
"""
BASKETS = """
MATCH (basket:Basket)
RETURN COLLECT { MATCH (basket)-[:HOLDS]->(item) RETURN item.id ORDER BY item.id } AS items
ORDER BY items
"""


def table(header, *rows):
    return pd.DataFrame([row.split(",") for row in rows], columns=header.split(","))


def orders(*rows):
    return table("order_id,user,item,quantity,price,status", *rows).assign(date="2024-03-01")


@pytest.fixture
def events(cypher):
    return lambda: [row["event"] for row in cypher(EVENTS)]


@pytest.fixture
def baskets(cypher):
    return lambda: [row["items"] for row in cypher(BASKETS)]


def test_a_later_export_corrects_an_order_and_leaves_the_others(shop, cypher, events):
    paid = orders("1,ann,A,2,9.5,paid", "2,ann,A,1,9,paid")
    shop.load(paid)
    report = shop.load(orders("2,ann,A,1,9,refunded"))
    assert (report.new_events, report.updated_events) == (0, 1)
    assert shop.load(paid).known_events == 2
    assert events() == ["ann A", "ann A voided"]
    [edge] = cypher("MATCH ()-[rated:RATED]->() RETURN rated {.*} AS edge")
    stored = [edge["edge"][name] for name in ("eventOrders", "eventQuantities", "eventPrices")]
    assert stored == [["1", "2"], [2, 1], [9.5, 9]]


def test_guests_orders_are_baskets_and_no_users(shop, baskets):
    rows = table(
        "order_id,user,item,at",
        *("1,,A,", "1,,B,", "2,31,A,"),
        *(",NULL,B,2024-03-01 10:00", ",NULL,C,2024-03-01 10:00"),
        *(",,D,2024-03-01", ",,D,2024-03-01", ",,E,"),
    )
    expected = shop.load(rows, dry_run=True)
    assert shop.load(rows) == expected
    assert (expected.new_users, expected.new_baskets, expected.new_events) == (1, 5, 8)
    assert shop.load(rows[::-1]).known_events == 8
    assert baskets() == [["A", "B"], ["B", "C"], ["D"], ["D"], ["E"]]
    lines = read_basket_lines(shop._connection.loaded())
    assert (len(lines.items), len(set(lines.baskets))) == (7, 5)
    shop.forget("31")
    assert (shop.status().users, shop.status().items) == (0, 5)


def test_a_guests_order_goes_to_the_customer_who_claims_it(shop, events, baskets):
    shop.load(orders("1,,A,1,9,paid", "2,,B,1,9,paid"))
    shop.load(orders("1,ann,A,1,9,paid", "2,,B,1,9,paid"))
    assert (events(), baskets()) == (["ann A"], [["B"]])


def test_an_export_keeps_orders_baskets_and_the_states_of_items(shop, cypher, tmp_path):
    catalogue = table("item,title,price,released", "A,Cap,9.5,2024-01-02", "C,Mitt,4,2023-05-06")
    shop.load(orders("1,ann,A,2,9.5,paid", "2,,A,1,9,voided", "2,,B,3,4,"), catalogue)
    cypher("MATCH (item:Item {id: 'C'}) SET item.available = false, item.withdrawnByHand = true")

    def graph():
        return cypher(
            "MATCH (item:Item) OPTIONAL MATCH (owner)-[edge:RATED|HOLDS]->(item) "
            "RETURN item {.*, revision: 0} AS facts, owner.id, properties(edge) AS line "
            "ORDER BY facts.id, owner.id"
        )

    before = graph()
    shop.export(tmp_path / "export")
    cypher("MATCH (node) WHERE NOT node:Graphrec DETACH DELETE node")
    shop.load(tmp_path / "export")
    assert graph() == before
    assert [row["facts"]["inCatalogue"] for row in before] == [True, True, False, True]


@pytest.mark.parametrize("key", ["format", "id", "columns", "group_column", "own_ontology", "rows"])
def test_a_manifest_that_lacks_a_key(shop, tmp_path, key):
    shop.load(orders("1,ann,A,2,9.5,paid"))
    shop.export(tmp_path / "export")
    path = tmp_path / "export" / "graphrec-export.json"
    manifest = json.loads(path.read_text())
    del manifest[key]
    path.write_text(json.dumps(manifest))
    with pytest.raises(InputError, match=f"damaged at graphrec-export.json .it lacks '{key}'"):
        shop.load(tmp_path / "export")


def test_a_time_in_the_future_is_refused_but_a_fast_clock_is_not(shop):
    rows = pd.DataFrame({"user": "ann", "item": ["A", "B"], "at": time.time()})
    rows["at"] += [14 * 3600, 48 * 3600]
    with pytest.raises(InputError, match=r"row 2: at .* lies in the future"):
        shop.load(rows)
    assert shop.load(rows, skip_bad_rows=True).new_events == 1


def test_a_rating_off_the_scale_is_refused_in_a_file_and_singly(shop, cypher):
    rows = pd.DataFrame({"user": range(1, 31), "item": "A", "rating": [1, 2, 3, 4, 5] * 6})
    slip = pd.DataFrame({"user": [99], "item": "A", "rating": 9})
    with pytest.raises(InputError, match="row 31: rating '9' lies off the shop's scale"):
        shop.load(pd.concat([rows, slip]))
    assert shop.load(pd.concat([rows, slip]), skip_bad_rows=True).new_events == 30
    with pytest.raises(InputError, match="row 1: rating '9' lies off the shop's scale"):
        shop.load(slip)
    shop.load(slip.assign(rating=0))
    assert cypher("MATCH (:User {id: '99'})-[r]->() RETURN r.rating AS rating") == [
        {"rating": None}
    ]


def test_the_shops_own_scale_decides(cli, tmp_path):
    path = tmp_path / "ratings.csv"
    path.write_text("user,item,rating\na,A,0\nb,A,0\nc,A,7\n")
    assert "from 0 to 7" in cli("load", path, "--set", "rating_scale=[0, 10]").output
    assert "line 4: rating '7' lies off" in cli("load", path, "--set", "rating_scale=[1, 5]").output


def test_a_forgotten_user_comes_back_by_a_single_event_but_not_by_a_file(shop, events):
    rows = table("user,item", "ann,A", "ann,B")
    shop.load(rows)
    shop.forget("ann")
    assert shop.load(rows).skipped_events == 2
    assert shop.load(rows[1:]).new_events == 1
    assert events() == ["ann B"]


def test_a_load_gives_each_kinds_weight_among_the_shops_kinds(shop, cli, tmp_path):
    shop.load(table("user,item", "ann,A"))
    path = tmp_path / "events.csv"
    path.write_text("user,item,event\nann,A,Product Added\nann,B,zoomed\n")
    printed = cli("load", path, "--format", "table").output
    assert "product added 1 (weight 0.5)" in printed
    assert "zoomed 1 (weight 0.2)" in printed


@pytest.fixture
def load_as_0_3(shop, cypher):
    """Its reader knew fewer columns, and took every id as it stood."""

    def load(rows):
        names = {"user": "user_id", "item": "item_id"}
        shop.load(rows.assign(user="_" + rows["user"]).rename(columns=names))
        for row in cypher("MATCH (user:User) RETURN user.id AS id"):
            id = row["id"][1:]
            cypher(
                "MATCH (u:User {id: $old}) SET u.id = $id, u.key = $key",
                old=row["id"],
                id=id,
                key=key_of(id),
            )
        cypher("MATCH (graph:Graphrec) SET graph.firstFormat = null")

    return load


@pytest.mark.parametrize("method", [None, "atsrs"])
def test_what_0_3_stored_is_corrected_and_not_added(shop, load_as_0_3, events, baskets, method):
    rows = table(
        "InvoiceNo,user,item,Quantity,InvoiceDate,status",
        "1,31,A,2,2024-03-01,paid",
        "2,31,A,-1,2024-03-02,paid",
        "3,31,B,1,2024-03-03,voided",
        "4,32.0,A,1,2024-03-04,paid",
        "5,0,A,1,2024-03-05,paid",
        "6,0,B,1,2024-03-06,paid",
    )
    load_as_0_3(rows[["user", "item"]])
    if method:
        shop.build(method)
    for _ in range(2):
        shop.load(rows)
        assert events() == ["31 A", "31 A return", "31 B voided", "32 A"]
        assert (shop.status().users, baskets()) == (2, [["A"], ["B"]])


GA4 = table(
    "event_date,event_timestamp,event_name,user,item",
    "20240301,1709287200000000,view_item,ann,A",
    "20240301,1709287300000000,view_item,ann,B",
    "20240301,1709287400000000,view_item,bob,A",
)


def test_events_that_0_3_took_for_purchases_get_their_kinds(shop, load_as_0_3, events):
    load_as_0_3(GA4[["event_date", "user", "item"]])
    assert shop.load(GA4).updated_events == 3
    assert events() == ["ann A view_item", "ann B view_item", "bob A view_item"]


def test_a_purchase_from_another_file_stays_one(shop, load_as_0_3, events):
    load_as_0_3(table("user,item,date", "ann,A,2024-03-01"))
    shop.load(GA4)
    assert events() == ["ann A", "ann A view_item", "ann B view_item", "bob A view_item"]
