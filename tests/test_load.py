"""Facts in the graph: events behind RATED, items, concepts and the revision counter."""

from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pandas as pd
import pytest
from shops import facts_from, orders

from graphrec import InputError
from graphrec.core.workers import Workers
from graphrec.store.database import Database
from graphrec.store.facts import read_facts

MONDAY, TUESDAY, WEDNESDAY = "2026-03-02", "2026-03-03", "2026-03-04"


def rated(cypher):
    found = cypher(
        "MATCH (u:User)-[r:RATED]->(i:Item) "
        "RETURN u.id AS user, i.id AS item, r.count AS count, r.rating AS rating, "
        "toString(date(r.at)) AS day ORDER BY user, item"
    )
    return [tuple(row.values()) for row in found]


def concepts(cypher, item):
    query = "MATCH (:Item {id: $item})-[:HAS]->(c) RETURN c.name AS name"
    return {row["name"] for row in cypher(query, item=item)}


def test_ids_and_ratings_are_kept_exactly(shop, cypher):
    odd = "x'}) DETACH DELETE (n) //`\"é"
    shop.load(orders(("007", "NA", 4.5), ("7", odd, None)))
    assert rated(cypher) == [("007", "NA", 1, 4.5, None), ("7", odd, 1, None, None)]


def test_loading_twice_changes_nothing(shop, generated):
    first = shop.load(*generated)
    before = shop.status()
    again = shop.load(*generated)
    assert (first.new_events, first.new_users, first.new_items) == (len(generated[0]), 100, 120)
    assert (again.known_events, again.new_events, again.described_items) == (first.new_events, 0, 0)
    assert shop.status() == before


def test_overlapping_files_neither_double_nor_drop_a_purchase(shop, cypher):
    twice = [("ann", "socks", None, TUESDAY)] * 2
    shop.load(orders(("ann", "socks", None, MONDAY), twice[0]))
    report = shop.load(orders(*twice, ("ann", "socks", None, WEDNESDAY)))
    assert (report.new_events, report.known_events) == (2, 1)
    shop.load(orders(twice[0]))
    assert rated(cypher) == [("ann", "socks", 4, None, WEDNESDAY)]


def test_the_newest_rating_stands_whatever_the_order_of_files(shop, cypher):
    shop.load(orders(("ann", "hat", 2, TUESDAY)))
    shop.load(orders(("ann", "hat", 5, MONDAY), ("ann", "hat", None, WEDNESDAY)))
    assert rated(cypher) == [("ann", "hat", 3, 2, WEDNESDAY)]
    (kept,) = cypher("MATCH ()-[r:RATED]->() RETURN r.eventRatings[..2] AS ratings")
    assert kept["ratings"] == [5, 2]


def test_a_known_event_takes_a_new_rating_and_keeps_one_that_the_file_lacks(shop, cypher):
    shop.load(orders(("ann", "hat", 2)))
    assert shop.load(orders(("ann", "hat", 4))).updated_events == 1
    assert shop.load(orders(("ann", "hat"))).known_events == 1
    assert rated(cypher) == [("ann", "hat", 1, 4, None)]


def test_events_are_told_apart_by_id_and_by_kind(shop, cypher):
    with_id = ("user_id", "item_id", "event_id", "date")
    shop.load(orders(*[("ann", "hat", id, MONDAY) for id in ("e1", "e1", "e2")], columns=with_id))
    shop.load(orders(("ann", "hat", "e2", TUESDAY), columns=with_id))
    for kind in ("view", "purchase", "view"):
        shop.load(orders(("bob", "hat", kind), columns=("user_id", "item_id", "kind")))
    assert rated(cypher) == [("ann", "hat", 2, None, TUESDAY), ("bob", "hat", 2, None, None)]


def test_concurrent_loads_of_overlapping_files_count_each_event_once(shop, cypher):
    days = pd.date_range(MONDAY, periods=9)
    files = [orders(*[("ann", "hat", 3, day) for day in days[n : n + 4]]) for n in range(6)]
    with ThreadPoolExecutor(6) as pool:
        assert sum(report.new_events for report in pool.map(shop.load, files)) == 9
    assert rated(cypher) == [("ann", "hat", 9, 3, "2026-03-10")]


def test_the_graph_gives_back_the_facts_of_its_files(shop, driver, generated):
    table = pd.concat([generated[0], generated[0][:30].assign(date=pd.Timestamp(MONDAY), rating=1)])
    shop.load(table, generated[1])
    stored = read_facts(Database(driver, None, None), Workers())
    direct = facts_from(table, generated[1])
    np.testing.assert_array_equal(
        *(sorted(zip(*facts.events, strict=True)) for facts in (stored, direct))
    )
    assert stored.concepts.names == direct.concepts.names
    for ours, theirs in zip(stored.item_concepts, direct.item_concepts, strict=True):
        np.testing.assert_array_equal(ours, theirs)


def test_a_catalogue_update_replaces_its_columns_and_keeps_the_others(shop, cypher):
    columns = ("item_id", "title", "brand", "key")
    shop.load(items=orders(("a", "Navy Cotton Dress Shirt", "Acme", "k1"), columns=columns))
    assert {"Navy", "Cotton", "Acme"} < concepts(cypher, "a")
    shop.load(items=orders(("a", "Red Cotton Dress Shirt"), columns=columns))
    assert {"Red", "Cotton", "Acme"} < concepts(cypher, "a")
    assert "Navy" not in concepts(cypher, "a")
    assert cypher("MATCH (i:Item) RETURN i.brand AS brand, i.Column_key AS own") == [
        {"brand": "Acme", "own": "k1"}
    ]


def test_films_get_their_genres_and_no_clothing(shop, cypher):
    films = [("1", "The Red Shoes", "Drama"), ("2", "Heat", "Crime"), ("3", "Alien", "Horror")]
    shop.load(items=orders(*films, columns=("item_id", "title", "genres")))
    assert concepts(cypher, "1") == {"Drama"}
    assert shop.status().concepts == 3


def test_a_bad_file_changes_nothing_even_beside_a_good_one(shop, cypher, generated):
    with pytest.raises(InputError, match="great"):
        shop.load(orders(("ann", "hat", "4"), ("bob", "hat", "great")), generated[1])
    assert cypher("MATCH (node) RETURN node") == []


PADDED, PLAIN = ["0017", "0250", "1000"], ["17", "250", "1000"]


def catalogue_of(ids):
    return pd.DataFrame({"item_id": ids, "title": "Boots"})


@pytest.mark.parametrize(("bought", "listed"), [(PADDED, PLAIN), (PLAIN, PADDED)])
def test_ids_that_lost_their_zeros_in_one_file_are_joined(shop, cypher, bought, listed):
    shop.load(orders(*[("ann", id) for id in bought]), catalogue_of(listed))
    assert [row[1] for row in rated(cypher)] == PADDED
    assert shop.status().items == 3
    assert concepts(cypher, "0017") == {"Boots"}


def test_zeros_that_cannot_be_restored_stop_the_load(shop):
    with pytest.raises(InputError, match="not by one fixed width"):
        shop.load(orders(("ann", "017"), ("ann", "00250")), catalogue_of(PLAIN))
    shop.load(items=catalogue_of(PLAIN))
    with pytest.raises(InputError, match="differ from the graph's in leading zeros"):
        shop.load(orders(*[("ann", id) for id in PADDED]))
    assert shop.status().users == 0


def test_user_ids_that_lost_their_zeros_stop_the_load(shop):
    shop.load(orders(*[(id, "hat") for id in PADDED]))
    with pytest.raises(InputError, match="user ids differ"):
        shop.load(orders(*[(id, "cap") for id in PLAIN]))


def test_an_overlong_id_is_refused_and_a_long_value_is_kept(shop, cypher):
    with pytest.raises(InputError, match="longer than 1,000"):
        shop.load(orders(("u" * 9000, "hat")))
    assert cypher("MATCH (node) RETURN node") == []
    brands = ["Acme", "Acme", "Acme", "\u670d" * 1000]
    shop.load(items=pd.DataFrame({"item_id": [*"abcd"], "brand": brands}))
    assert concepts(cypher, "d") == {brands[3]}


@pytest.mark.parametrize("order", [(0, 1), (1, 0)])
@pytest.mark.parametrize(("most", "expected"), [("Dresses", ["Boots"]), ("Candles", [])])
def test_a_catalogue_in_pieces_reads_as_it_would_whole(shop, cypher, order, most, expected):
    def piece(prefix, categories):
        ids = [f"{prefix}{number}" for number in range(len(categories))]
        return pd.DataFrame({"item_id": ids, "category": categories})

    pieces = [piece("a", ["Boots"] + ["Candles"] * 8 * len(expected)), piece("b", [most] * 40)]
    for number in order:
        shop.load(items=pieces[number])
    typed = cypher("MATCH (:Item {id: 'a0'})-[:HAS]->(c {inOntology: true}) RETURN c.name AS name")
    assert [row["name"] for row in typed] == expected
    assert [shop.load(items=piece).described_items for piece in pieces] == [0, 0]
