"""What a table of interactions means: its orders, guests, counts, dates and ratings."""

import io

import numpy as np
import pandas as pd
import pytest

from graphrec.errors import InputError
from graphrec.loaders.reading import Reading, read_feedback, read_interactions


def read(text, *columns, **options):
    """Those columns of each row, with None for an absent number."""
    table = pd.read_csv(io.StringIO(text), dtype=str, keep_default_na=False)
    events = read_interactions(table, Reading(**options))[list(columns)]
    rows = events.astype(object).replace(np.nan, None).to_numpy().tolist()
    return [row[0] for row in rows] if len(columns) == 1 else rows


def test_a_line_keeps_its_order_quantity_and_price():
    text = "InvoiceNo,StockCode,Qty,UnitPrice,CustomerID\n81,A,2.0,1.5,17.0\nC82,A,-1,1.5,17.0\n"
    assert read(text, "user_id", "order_id", "quantity", "price", "kind") == [
        ["17", "81", 2, 1.5, ""],
        ["17", "C82", -1, 1.5, "return"],
    ]


@pytest.mark.parametrize(
    "prices",
    [("$1,250.50", "$3"), ("1.250,50 €", "3 €"), ("1 250,50", "3,00"), ("USD 1250.5", "3")],
)
def test_prices_as_people_write_them(prices):
    table = pd.DataFrame({"user": "u", "item": "i", "price": prices})
    assert read_interactions(table)["price"].tolist() == [1250.5, 3]


@pytest.mark.parametrize(
    "written", [("1,200", "(1)"), ("1.200", "1-"), ("1200.000", "\N{MINUS SIGN}1.000")]
)
def test_quantities_as_accountants_write_them(written):
    table = pd.DataFrame({"user": "u", "item": "i", "quantity": written})
    assert read_interactions(table)["quantity"].tolist() == [1200, -1]


def test_a_price_that_is_no_number_names_the_way_out():
    with pytest.raises(InputError, match=r"row 1: price 'ask us'.*--column price=none"):
        read("user,item,price\nu,i,ask us\n", "price")


def test_later_lines_take_their_orders_customer_time_and_status():
    text = (
        "order_id,user,item,date,status\n1,ann,A,2024-01-02,Cancelled\n2,,A,2024-01-03,paid\n"
        "1,,B,,\n2,,B,,\n3,bob,A,2024-01-04,partially_refunded\n4,bob,B,2024-01-04,failed\n"
    )
    assert read(text, "user_id") == ["ann", "", "ann", "", "bob", "bob"]
    assert read(text, "kind") == ["voided", "", "voided", "", "", "unpaid"]
    assert read(text, "at")[:2] == read(text, "at")[2:4]


@pytest.mark.parametrize("guest", ["", "0", "0.0", "NULL", "NA", "nan", "-1", "Guest", "\\N"])
def test_a_stand_in_is_no_customer(guest):
    text = f"order_id,user,item\n1,{guest},A\n2,31,A\n3,32.0,B\n"
    assert read(text, "user_id") == ["", "31", "32"]


def test_users_that_are_numbered_from_zero_keep_their_first():
    text = "user,item\n0,A\n0,B\n1,A\n2,B\n"
    assert read(text, "user_id") == ["0", "0", "1", "2"]
    assert read(text, "user_id", guests=["0"]) == ["", "", "1", "2"]
    assert read("user,item\n0,A\n", "user_id") == ["0"]
    assert read("user,item\nguest,A\n", "user_id", guests=[]) == ["guest"]


def test_ids_that_are_true_decimals_stay_as_they_are():
    assert read("user,item\n12.0,1.0\n12.5,1.5\n", "user_id", "item_id")[0] == ["12.0", "1.0"]
    assert read("user,item\na,1.0\nb,2.0\n", "item_id") == ["1", "2"]


@pytest.mark.parametrize(
    ("name", "kind"), [("weight", "play"), ("Plays", "play"), ("views", "view")]
)
def test_a_count_is_a_quantity_of_plays(name, kind):
    text = f"user,item,{name}\na,A,900\nb,A,0\n"
    assert read(text, "kind", "quantity") == [[kind, 900], ["impression", 0]]


def test_the_weight_of_a_parcel_is_no_count():
    assert read("order_id,user,item,weight\n1,a,A,900\n", "kind", "quantity") == [["", None]]


def test_telling_columns_are_used_under_any_name():
    text = (
        "user,item,Book-Rating,avg rating,Bought on,birth date,what\n"
        "a,A,9,3,2023-05-01,1980-01-01,view\nb,A,7,3,2023-05-01,1981-01-01,purchase\n"
    )
    assert read(text, "rating", "at", "kind")[0] == [9, 1682899200000, "view"]


def test_two_telling_columns_stop_the_read():
    text = "user,item,opened,closed\na,A,2023-05-01,2023-05-02\n"
    with pytest.raises(
        InputError, match=r"'opened' and 'closed' could each be the time.*time=none"
    ):
        read(text, "at")
    assert read(text, "at", columns={"time": "none"}) == [None]


@pytest.mark.parametrize(
    ("ratings", "kept"),
    [
        ([9, -1, 8, 6], [9, None, 8, 6]),
        ([0, 0, 5, 1], [None, None, 5, 1]),
        ([0, 1, 1, 5], [0, 1, 1, 5]),
        ([1, -1, 0, 1], [1, -1, 0, 1]),
        ([-1, -4, 0, 5], [-1, -4, 0, 5]),
    ],
)
def test_a_marker_for_not_rated_is_no_rating(ratings, kept):
    text = "user,item,rating\n" + "".join(f"a,{n},{rating}\n" for n, rating in enumerate(ratings))
    assert read(text, "rating") == kept


def test_feedback_from_the_future_is_refused():
    table = pd.DataFrame(
        {"user": "a", "item": "A", "liked": True, "at": ["2020-01-01", "2199-01-01"]}
    )
    with pytest.raises(InputError, match=r"row 2: at '2199-01-01' lies in the future"):
        read_feedback(table)
