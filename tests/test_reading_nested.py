"""Product feeds, nested events and Parquet's own types."""

import json
from pathlib import Path
from typing import Any
from uuid import UUID

import pyarrow as pa
import pyarrow.parquet as pq
import pytest

from graphrec.errors import InputError
from graphrec.loaders.reading import Reading, read_pairs
from graphrec.loaders.reading.nested import flattened
from graphrec.loaders.reading.sources import open_table
from graphrec.loaders.reading.table import Table

GOOGLE = 'xmlns:g="http://base.google.com/ns/1.0"'
PRODUCT = """<g:id>007</g:id><title><![CDATA[Hat & café]]></title><g:brand/>
<g:product_type>A &gt; B</g:product_type><g:product_type>C</g:product_type>
<g:shipping><g:country>DE</g:country><g:price>4 EUR</g:price></g:shipping>"""
RSS = f"""<rss version="2.0" {GOOGLE}><channel><title>Shop</title>
<item>{PRODUCT}<link>/hat</link><description>A <b>warm</b> hat</description></item>
</channel></rss>"""
ATOM = f"""<feed xmlns="http://www.w3.org/2005/Atom" {GOOGLE}><id>shop</id>
<entry>{PRODUCT}<id>urn:1</id><link href="/hat"/><summary>A warm hat</summary></entry></feed>"""


def rows(table: Table) -> list[tuple[Any, dict[Any, Any]]]:
    return [(line, row.dropna().to_dict()) for line, row in table.frame.iterrows()]


@pytest.mark.parametrize(
    ("name", "content", "encoding", "line"),
    [
        ("a.xml", RSS.encode(), None, 2),
        ("a.atom", ATOM.encode(), None, 2),
        ("a.xml", RSS.encode("utf-16"), None, 2),
        ("a.xml", RSS.encode("cp1252"), "cp1252", 2),
        ("a.php", f'\n<?xml version="1.0" encoding="latin1"?>\n{RSS}'.encode("latin-1"), None, 4),
    ],
    ids=range(5),
)
def test_a_feed(tmp_path: Path, name: str, content: bytes, encoding: str, line: int) -> None:
    (tmp_path / name).write_bytes(content)
    product = {
        "id": "007",
        "title": "Hat & café",
        "link": "/hat",
        "description": "A warm hat",
        "product_type": ["A > B", "C"],
        "shipping": {"country": "DE", "price": "4 EUR"},
    }
    assert rows(open_table(tmp_path / name, Reading(encoding=encoding), ())) == [(line, product)]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (f'<!DOCTYPE rss [<!ENTITY a "b">]>{RSS}', "line 1: a feed's own entities"),
        (f'<!DOCTYPE rss [<!ENTITY a SYSTEM "a.txt">]>{RSS}', "line 1: a feed's own entities"),
        (RSS.replace("&gt;", "&"), "line 3: not readable XML"),
        (RSS[:-9], "line 5: not readable XML"),
        (f'<?xml version="1.0" encoding="none"?>{RSS}', "line 1: not readable XML"),
        ("<a>" * 200, "nested over 100"),
        ("<orders><order/></orders>", "no <item> or <entry>"),
    ],
    ids=range(7),
)
def test_a_bad_feed(tmp_path: Path, text: str, message: str) -> None:
    (tmp_path / "a.xml").write_text(text, encoding="utf-8")
    with pytest.raises(InputError, match=f"a.xml.*{message}"):
        open_table(tmp_path / "a.xml", None, ())


def test_nested_events_become_rows(tmp_path: Path) -> None:
    big = 2**60 + 1
    events = [
        {"user": "a", "sale": {"id": big, "items": [{"sku": "x", "tags": ["t"]}, {"sku": "y"}]}},
        {"user": "b", "sale": {"id": None, "items": []}},
        {"user": "c", "sale": None},
    ]
    (tmp_path / "a.jsonl").write_text("\n".join(map(json.dumps, events)))
    pq.write_table(pa.Table.from_pylist(events), tmp_path / "a.parquet")
    for path in tmp_path.iterdir():
        table = open_table(path, None, (), reshape=lambda table: flattened(table, ["sale.items"]))
        assert rows(table) == [
            (1, {"user": "a", "sale.id": big, "sale.items.sku": "x", "sale.items.tags": ["t"]}),
            (1, {"user": "a", "sale.id": big, "sale.items.sku": "y"}),
            (2, {"user": "b"}),
            (3, {"user": "c"}),
        ]


def test_the_types_of_parquet(tmp_path: Path) -> None:
    user, big = UUID(int=2**127), 2**60 + 1
    columns = {
        "user": pa.array([user.bytes], pa.uuid()),
        "item": ["a"],
        "details": pa.array([[("colour", "red")]], pa.map_(pa.string(), pa.string())),
        "codes": [[big, None]],
        "extra": pa.array(['{"fit": ["slim"]}'], pa.json_()),
    }
    pq.write_table(pa.table(columns), tmp_path / "a.parquet", store_schema=False)
    assert read_pairs(tmp_path / "a.parquet").to_numpy().tolist() == [[str(user), "a"]]
    cells = open_table(tmp_path / "a.parquet", None, ()).frame.iloc[0, 2:].tolist()
    assert cells == [{"colour": "red"}, [big, None], {"fit": ["slim"]}]
