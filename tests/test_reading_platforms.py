"""Platforms' exports of orders and events, as they stand."""

import json

import numpy as np
import pandas as pd
import pytest

from graphrec.errors import InputError
from graphrec.loaders.reading import Reading, read_interactions_with_items

LINE = ["user_id", "item_id", "kind", "order_id", "quantity", "price"]
NOON = 1709294400000


@pytest.fixture
def read(tmp_path):
    def read_file(content, name="export.csv", **options):
        path = tmp_path / name
        if isinstance(content, pd.DataFrame):
            content.to_parquet(path)
        else:
            path.write_text(content, encoding="utf-8")
        reading = Reading(**options)
        events, items = read_interactions_with_items(path, reading)
        return events, items, reading.findings[0]

    return read_file


def lines(events):
    return events[LINE].astype(object).replace(np.nan, None).to_numpy().tolist()


def json_lines(records):
    return "".join(json.dumps(record) + "\n" for record in records)


def test_shopify_orders(read):
    events, items, found = read(
        "Name,Email,Financial Status,Paid at,Created at,Lineitem quantity,Lineitem name,"
        "Lineitem price,Lineitem sku,Billing Name,Cancelled at,Vendor,Id\n"
        "#1,a@x.org,paid,,2024-03-01 14:00:00 +0200,2,Cap,9.50,C1,Ann,,Acme,71\n"
        "#1,,,,2024-03-01 14:00:00 +0200,1,Gift wrap,1.00,,,,,\n"
        "#2,,pending,,2024-03-02 14:00:00 +0200,1,Cap,9.50,C1,,,Acme,72\n"
        "#3,b@x.org,paid,,2024-03-03 14:00:00 +0200,1,Cap,9.50,C1,,2024-03-04 09:00:00 +0200,,73\n"
        "#3,b@x.org,,,2024-03-03 14:00:00 +0200,1,Mitt,4.00,M1,,,,\n"
    )
    assert lines(events) == [
        ["a@x.org", "C1", "", "#1", 2, 9.5],
        ["a@x.org", "Gift wrap", "", "#1", 1, 1],
        ["", "C1", "", "#2", 1, 9.5],
        ["b@x.org", "C1", "voided", "#3", 1, 9.5],
        ["b@x.org", "M1", "voided", "#3", 1, 4],
    ]
    assert events["at"][0] == NOON
    assert items["C1"] == {"title": "Cap", "brand": "Acme"}
    assert found.format.startswith("Shopify orders")


CAP = "name:Cap|product_id:5|sku:C1|quantity:2|total:19.00"
MITT = "name:Mitt; wool|product_id:6|sku:|quantity:1|total:4.00"
ORDERS = "order_id,order_date,status,customer_id,billing_email"
FIRST, SECOND = "1,2024-03-01 12:00,completed,8,a@x.org", "2,2024-03-02 12:00,pending,0,b@x.org"
API_CAP = {"id": 90, "name": "Cap", "product_id": 5, "sku": "C1", "quantity": 2, "price": 9.5}
API_MITT = {
    "name": "Mitt",
    "product_id": 6,
    "variation_id": 0,
    "sku": "",
    "quantity": 1,
    "price": 4,
}
WOOCOMMERCE = {
    "lines.csv": f"{ORDERS},item_id,item_product_id,item_name,item_sku,item_quantity,item_total\n"
    f"{FIRST},90,5.0,Cap,C1,2,19\n{FIRST},91,6.0,Mitt,,1,4\n{SECOND},92,5.0,Cap,C1,2,19\n",
    "packed.csv": f"{ORDERS},line_items\n{FIRST},{CAP};{MITT}\n{SECOND},{CAP}\n",
    "wide.csv": f"{ORDERS},line_item_1,line_item_2\n{FIRST},{CAP},{MITT}\n{SECOND},{CAP},\n",
    "labelled.csv": "Order Number,Order Status,Order Date,Customer User ID,Email (Billing),SKU,"
    "Item #,Product Id,Item Name,Quantity,Quantity (- Refund),Item Cost\n"
    "1,Completed,2024-03-01 12:00,8,a@x.org,C1,1,5,Cap,3,2,9.5\n,,,,,,2,6,Mitt,1,1,4\n"
    "2,Pending payment,2024-03-02 12:00,0,b@x.org,C1,1,5,Cap,2,2,9.5\n",
    "api.json": json.dumps(
        [
            {"id": id, "status": status, "date_created_gmt": "2024-03-01T12:00:00"}
            | {"customer_id": user, "billing": {"email": "a@x.org"}, "line_items": items}
            for id, status, user, items in (
                (1, "completed", 8, [API_CAP, API_MITT]),
                (2, "pending", 0, [API_CAP]),
            )
        ]
    ),
}


@pytest.mark.parametrize("name", WOOCOMMERCE)
def test_woocommerce_orders(read, name):
    events, items, _ = read(WOOCOMMERCE[name], name)
    assert lines(events) == [
        ["8", "C1", "", "1", 2, 9.5],
        ["8", "6", "", "1", 1, 4],
        ["", "C1", "unpaid", "2", 2, 9.5],
    ]
    assert events["at"][:2].tolist() == [NOON, NOON]
    assert items["C1"] == {"title": "Cap"}


def test_the_order_report_of_woocommerce_analytics(read):
    products = "2\N{MULTIPLICATION SIGN} Cap, red, 1\N{MULTIPLICATION SIGN} Mitt"
    events, *_ = read(
        "Date,Order #,Status,Customer,Customer type,Product(s),Items sold\n"
        f'2024-03-01 12:00:00,1,completed,Ann Lee,new,"{products}",3\n'
    )
    assert lines(events) == [
        ["Ann Lee", "Cap, red", "", "1", 2, None],
        ["Ann Lee", "Mitt", "", "1", 1, None],
    ]


def test_packed_lines_of_another_form_are_refused(read):
    with pytest.raises(InputError, match="line 2: line_item_1 'two caps' is no list of items"):
        read(f"{ORDERS},line_item_1\n{FIRST},two caps\n")


def ga4_event(name, user, items, order="(not set)"):
    return {
        "event_date": "20240301",
        "event_timestamp": str(NOON * 1000),
        "event_name": name,
        "event_params": [{"key": "page_title", "value": {"string_value": "Shop"}}],
        "user_id": user,
        "user_pseudo_id": "17.42",
        "geo": {"city": "Oslo"},
        "ecommerce": {"transaction_id": order},
        "items": [
            {"item_id": id, "item_name": name, "item_brand": "(not set)", "quantity": 1, "price": 4}
            for id, name in items
        ],
    }


GA4 = [
    ga4_event("page_view", None, []),
    ga4_event("view_promotion", None, [("(not set)", "(not set)")]),
    ga4_event("view_item", None, [("C1", "Cap")]),
    ga4_event("purchase", "u1", [("C1", "Cap"), ("(not set)", "Mitt")], "T1"),
    ga4_event("purchase", "u1", [("C1", "Cap")], "T2"),
    ga4_event("refund", "u1", [], "T2"),
]
GA4_AS_TEXT = pd.DataFrame(GA4).map(lambda v: json.dumps(v) if isinstance(v, dict | list) else v)


@pytest.mark.parametrize(
    ("content", "name"),
    [
        (json_lines(GA4), "events.jsonl"),
        (pd.DataFrame(GA4), "events.parquet"),
        (GA4_AS_TEXT.to_csv(index=False), "events.csv"),
    ],
    ids=["JSON", "Parquet", "CSV"],
)
def test_ga4_events_from_bigquery(read, content, name):
    events, items, found = read(content, name)
    assert lines(events) == [
        ["17.42", "C1", "view_item", "", 1, 4],
        ["u1", "C1", "purchase", "T1", 1, 4],
        ["u1", "Mitt", "purchase", "T1", 1, 4],
        ["u1", "C1", "voided", "T2", 1, 4],
    ]
    assert set(events["at"]) == {NOON}
    assert items["C1"] == {"title": "Cap"}
    assert found.notes == ["Rows left out, as they name no item: 3"]


def test_segment_events(read):
    common = {"type": "track", "anonymousId": "v1", "timestamp": "2024-03-01T12:00:00.000Z"}
    cap = {"product_id": "C1", "sku": "S-1", "name": "Cap", "price": 9.5}
    records = [
        {"type": "page", "anonymousId": "v1", "name": "Home", "properties": {"name": "Home"}},
        {"event": "Product Viewed", "properties": cap},
        {
            "event": "Order Completed",
            "userId": 8,
            "properties": {"order_id": "T1", "products": [cap | {"quantity": 2}, {"sku": "M1"}]},
        },
        {
            "event": "Product Reviewed",
            "userId": 8,
            "properties": {"product_id": "C1", "rating": "5"},
        },
    ]
    text = json_lines(common | own | {"messageId": f"m{n}"} for n, own in enumerate(records))
    events, items, _ = read(text, "events.jsonl")
    assert lines(events) == [
        ["v1", "C1", "product viewed", "", None, 9.5],
        ["8", "C1", "order completed", "T1", 2, 9.5],
        ["8", "M1", "order completed", "T1", None, None],
        ["8", "C1", "product reviewed", "", None, None],
    ]
    assert events["event_id"].tolist() == ["m1", "m2", "m2", "m3"]
    assert events["rating"].dropna().tolist() == [5]
    assert items == {"C1": {"title": "Cap"}}


def test_amazon_personalize_interactions(read):
    events, *_ = read(
        "USER_ID,ITEM_ID,TIMESTAMP,EVENT_TYPE,EVENT_VALUE,IMPRESSION\n"
        "1,C1,1709294400,Watch,75,C1|M1\n1,C1,1709294400,Rating,4,\n"
    )
    assert events["kind"].tolist() == ["watch", "rating"]
    assert events["rating"].fillna(0).tolist() == [0, 4]


def test_a_named_column_counts_before_the_platforms(read):
    events, *_ = read(WOOCOMMERCE["lines.csv"], columns={"user": "billing_email"})
    assert events["user_id"].tolist() == ["a@x.org", "a@x.org", "b@x.org"]


def test_a_platforms_names_mean_nothing_elsewhere(read):
    with pytest.raises(InputError, match="has no item id column"):
        read("user,name\na,Ann\n")
