"""Which items a catalogue, or a person, keeps out of lists."""

import pandas as pd
import pytest

import graphrec
from graphrec.core.availability import SOLD_OUT, UNPUBLISHED, withheld_after
from graphrec.errors import InputError
from graphrec.store.old_catalogues import upgrade_catalogue


def offered(cypher):
    return {row["id"] for row in cypher("MATCH (item:Item {available: true}) RETURN item.id AS id")}


def update(shop, id, **attributes):
    return shop.load(items=pd.DataFrame([{"id": id, **attributes}]))


@pytest.mark.parametrize(
    ("said", "reason"),
    [
        ({"availability": "out_of_stock"}, SOLD_OUT),
        ({"availability": "https://schema.org/SoldOut"}, SOLD_OUT),
        ({"availability": "Not in stock"}, SOLD_OUT),
        ({"availability": "preorder", "quantity": "0"}, None),
        ({"availability": "Ships in a week"}, None),
        ({"in stock?": "0"}, SOLD_OUT),
        ({"in stock?": "backorder", "stock": "-2"}, None),
        ({"stock_status": "outofstock"}, SOLD_OUT),
        ({"is_sold_out": "yes"}, SOLD_OUT),
        ({"unitsinstock": "0"}, SOLD_OUT),
        ({"stock": "1,200"}, None),
        ({"stock": None}, None),
        ({"quantity": "500 g"}, None),
        ({"inventory_quantity": "0", "inventory_policy": "deny"}, SOLD_OUT),
        ({"inventory_quantity": "0", "inventory_policy": "continue"}, None),
        ({"inventory quantity": "0", "inventory tracker": "shopify"}, SOLD_OUT),
        ({"inventory quantity": "0", "inventory tracker": None}, None),
        ({"status": "Sold out"}, SOLD_OUT),
        ({"status": "Archived", "published": "true"}, UNPUBLISHED),
        ({"status": "Released", "published": "1999"}, None),
        ({"published": "-1"}, UNPUBLISHED),
        ({"is_active": "false"}, UNPUBLISHED),
        ({"discontinued": "1"}, UNPUBLISHED),
        ({"visibility in catalog": "hidden"}, UNPUBLISHED),
        ({"tax status": "none", "low stock amount": "0"}, None),
    ],
)
def test_the_usual_spellings(said, reason):
    assert withheld_after((), {}, said) == ((reason,) if reason else ())


def test_news_of_stock_publishes_no_draft(shop, cypher):
    update(shop, "a", status="draft", stock=0)
    for news in ({"in_stock": True}, {"available": True}, {"availability": "in stock"}):
        update(shop, "a", **news)
        assert not offered(cypher)
    update(shop, "a", status="active")
    assert offered(cypher) == {"a"}
    update(shop, "a", stock=0)
    update(shop, "a", title="Kettle", status="active")
    assert not offered(cypher)
    update(shop, "a", backorders="yes")
    assert offered(cypher) == {"a"}


def test_any_column_can_be_named(shop, cypher):
    items = pd.DataFrame({"id": ["a", "b"], "Lieferbar": ["yes", "0"], "stock": [0, 5]})
    shop.load(items=items, columns={"available": "Lieferbar"})
    assert offered(cypher) == {"a"}
    with pytest.raises(InputError, match="row 2: Lieferbar 'bald'"):
        shop.load(items=items.assign(Lieferbar=["1", "bald"]), columns={"available": "Lieferbar"})


def test_an_ignored_column_withholds_nothing(shop, cypher):
    update(shop, "a", status=0)
    assert not offered(cypher)
    shop.load(roles={"status": "ignored"})
    update(shop, "a", status=0)
    assert offered(cypher) == {"a"}


def test_a_withdrawal_by_hand_lasts_until_restore(shop, cypher):
    items = pd.DataFrame({"id": ["a", "b", "c"], "title": "Kettle"})
    shop.load(items=items)
    assert shop.withdraw(["a", "b", "c", "c"]) == 3
    shop.load(items=items.assign(available=True))
    assert shop.load(items=items[:2], whole_stock=True).restored_items == 0
    update(shop, "b", available=False)
    assert not offered(cypher)
    assert shop.restore(["a", "b", "c"]) == 3
    assert offered(cypher) == {"a"}
    assert shop.restore(["a", "b"]) == 1
    update(shop, "b", title="Jug")
    assert offered(cypher) == {"a", "b"}


def test_the_whole_stock_publishes_no_draft(shop, cypher):
    items = pd.DataFrame({"id": ["a", "b", "c"], "title": "Kettle"})
    shop.load(items=items.assign(status=["draft", "active", "active"], stock=[1, 0, 1]))
    for dry_run in (True, False):
        report = shop.load(items=items[:2], whole_stock=True, dry_run=dry_run)
        assert (report.restored_items, report.withdrawn_items) == (1, 1)
    assert offered(cypher) == {"b"}


def test_an_export_keeps_the_reasons(shop, cypher, home, tmp_path):
    shop.load(items=pd.DataFrame({"id": ["a", "b"], "status": ["draft", "active"]}))
    shop.withdraw("b")
    shop.export(tmp_path / "facts")
    cypher("MATCH (node) DETACH DELETE node")
    with graphrec.connect(home.path) as again:
        again.load(tmp_path / "facts")
        again.load(items=pd.DataFrame({"id": ["a", "b"], "available": True}))
    assert not offered(cypher)


def test_an_item_that_an_older_graph_withheld_stays_so(shop, cypher):
    update(shop, "a", available="false")
    cypher("MATCH (item:Item) REMOVE item.withheldAs")
    upgrade_catalogue(shop._connection.loaded())
    update(shop, "a", title="Kettle")
    assert not offered(cypher)


def test_only_a_catalogue_lists_an_item(shop, cypher):
    orders = pd.DataFrame({"user": "u", "item": ["a", "b"], "brand": "Alder"})
    shop.load(orders)
    update(shop, "a", title="Kettle")
    shop.load(orders.assign(colour="Red"), roles={"brand": "display"})
    found = cypher("MATCH (item:Item) RETURN item.id AS id, item.inCatalogue AS listed")
    assert {row["id"]: row["listed"] for row in found} == {"a": True, "b": False}
