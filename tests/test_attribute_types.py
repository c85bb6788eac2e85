"""Numbers, dates and booleans in a catalogue."""

from datetime import UTC, date, datetime

import pandas as pd
import pytest

import graphrec
from graphrec.core.attribute_types import apply_types, column_types
from graphrec.store.old_catalogues import upgrade_catalogue

ITEMS = pd.DataFrame(
    {
        "id": ["1", "2"],
        "title": ["1984", "2001"],
        "price": ["15.00 USD", "$1,299.00"],
        "pages": ["328", "297"],
        "shelf": ["007", "12"],
        "style_id": ["5", "5"],
        "signed": ["TRUE", "false"],
        "added": ["2024-01-02", "2024-03-04"],
        "seen": ["2024-01-02 10:00:00 +0100", "2024-01-02"],
    }
)
FIRST = {
    "title": "1984",
    "price": 15.0,
    "price_currency": "USD",
    "pages": 328,
    "shelf": "007",
    "style_id": "5",
    "signed": True,
    "added": date(2024, 1, 2),
    "seen": datetime(2024, 1, 2, 9, tzinfo=UTC),
}


def assert_stored(cypher, id, expected):
    [row] = cypher("MATCH (item:Item {id: $id}) RETURN properties(item) AS item", id=id)
    for name, value in expected.items():
        found = row["item"][name]
        found = found.to_native() if hasattr(found, "to_native") else found
        assert (name, found, type(found)) == (name, value, type(value))


@pytest.mark.parametrize(
    ("name", "texts", "expected"),
    [
        ("price", ["12,50", "1.299", "1 299,00 €", "7"], [12.5, 1299.0, 1299.0, 7.0]),
        ("price", ["1,299", "1.299", "on request", "n/a"], [1299.0, 1.299, "on request", None]),
        ("weight", [".5", "-2", "1.5e-05"], [0.5, -2.0, 1.5e-05]),
        ("sold", ["1,200", "0"], [1200, 0]),
        ("is featured?", ["1", "0"], [True, False]),
        ("size", ["8", "XL"], None),
        ("sizes", ["38,40", "38,40,42"], None),
        ("barcode", ["4006381333931"], None),
        ("serial", ["12345678901234567890"], None),
        ("added", ["2024-13-45"], None),
        ("added", ["01/02/2024", "03/04/2024"], None),
        ("added", ["01/02/2024", "25/04/2024"], ["2024-02-01", "2024-04-25"]),
        ("added", ["01-Jan-1995", "May 3, 2020"], ["1995-01-01", "2020-05-03"]),
        ("creation_timestamp", ["1570003267"], ["2019-10-02T08:01:07+00:00"]),
    ],
)
def test_a_column_decides_how_its_values_read(name, texts, expected):
    items = [{name: text} for text in texts]
    apply_types(items, column_types(items, [name]))
    assert repr([item[name] for item in items]) == repr(expected or texts)


def test_a_column_keeps_its_type(shop, cypher):
    shop.load(items=ITEMS)
    assert_stored(cypher, "1", FIRST)
    assert shop.load(items=ITEMS).described_items == 0
    shop.load(items=pd.DataFrame([{"id": 3, "price": 20, "shelf": 5, "signed": 0, "pages": "?"}]))
    assert_stored(cypher, "3", {"price": 20.0, "shelf": "5", "signed": False, "pages": "?"})
    cheap = cypher("MATCH (item:Item) WHERE item.price < 50 RETURN item.id AS id ORDER BY id")
    assert cheap == [{"id": "1"}, {"id": "3"}]
    shop.load(roles={"pages": "facet", "added": "text"})
    assert_stored(cypher, "1", {"pages": "328", "added": "2024-01-02"})
    shop.load(roles={"pages": "display", "added": "display"})
    assert_stored(cypher, "1", {"added": date(2024, 1, 2)})


def test_an_export_keeps_the_types(shop, cypher, home, tmp_path):
    shop.load(items=ITEMS)
    shop.export(tmp_path / "facts")
    cypher("MATCH (node) DETACH DELETE node")
    with graphrec.connect(home.path) as again:
        again.load(tmp_path / "facts")
    assert_stored(cypher, "1", FIRST)


def test_stored_text_gets_its_types(shop, cypher):
    shop.load(items=ITEMS)
    cypher(
        "UNWIND $rows AS row MATCH (item:Item {id: row.id}), (graph:Graphrec) "
        "SET item += row REMOVE item.price_currency, graph.columnTypes",
        rows=ITEMS.to_dict("records"),
    )
    for _ in range(2):
        upgrade_catalogue(shop._connection.loaded())
        assert_stored(cypher, "1", FIRST)
    assert shop.load(items=ITEMS).described_items == 0
