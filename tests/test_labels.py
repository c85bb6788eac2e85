"""The names of clusters."""

import numpy as np
import pandas as pd
import pytest

from graphrec.core.keys import keys_of
from graphrec.core.sparse import csr_from
from graphrec.loaders.sources import read_sources
from graphrec.loaders.tables import facts_of
from graphrec.methods.labels import label_clusters


def labels_of(*clusters):
    """Each cluster is the number of items with each title."""
    rows = [
        (number, title)
        for number, counts in enumerate(clusters)
        for title, count in counts.items()
        for _ in range(count)
    ]
    items = pd.DataFrame(rows, columns=["number", "title"])
    items["item_id"] = items.index.map(str)
    orders = pd.DataFrame({"user_id": "ann", "item_id": items["item_id"]})
    facts = facts_of(read_sources(orders, items[["item_id", "title"]]))
    places = np.searchsorted(facts.item_keys, keys_of(items["item_id"].tolist()))
    return label_clusters(csr_from(items["number"].to_numpy(), places, 1, len(clusters)), facts)


@pytest.mark.parametrize(
    ("titles", "label"),
    [
        ({"Men's Grey Boots": 19, "Men's Red Tie": 1}, "men's grey boots"),
        ({"Men's Grey Boots": 6, "Men's Black Loafers": 4}, "men's footwear"),
        (
            {"Men's Grey Boots": 4, "Men's Grey Loafers": 3, "Men's Red Tie": 3},
            "men's footwear and ties",
        ),
        ({"Men's Boots": 7, "Men's Surprise": 3}, "men's boots and more"),
        ({"Men's Boots": 2, "Men's Surprise": 8}, "men's items"),
    ],
)
def test_a_name_fits_nine_items_in_ten(titles, label):
    assert labels_of(titles, {"Women's Dress": 20})[0] == label


def test_a_cluster_that_no_concept_fits_is_named_by_its_best_seller():
    titles = ["Cake stand", "Night light " * 5, "Bunting", "Doormat", ""]
    bought = [0, 1, 1, 2, 2, 3, 4]
    orders = pd.DataFrame({"user_id": range(len(bought)), "item_id": bought})
    facts = facts_of(read_sources(orders, pd.DataFrame({"item_id": range(5), "title": titles})))
    places = np.searchsorted(facts.item_keys, keys_of(list("01234")))
    assert label_clusters(csr_from(np.array([0, 0, 1, 1, 2]), places, 1, 3), facts) == [
        "“Night light Night light Night light Nigh…” and others",
        "“Bunting” and others",
        "Cluster #2",
    ]


def test_clusters_of_one_name_are_told_apart():
    grey = {"Men's Grey Boots": 7, "Men's Red Boots": 3}
    mixed = {"Men's Grey Boots": 5, "Men's Red Boots": 5}
    assert labels_of(grey, mixed, mixed, {"Women's Dress": 20})[:3] == [
        "men's boots, mostly grey",
        "men's boots #1",
        "men's boots #2",
    ]


@pytest.mark.parametrize(
    ("column", "values", "labels"),
    [
        (
            "title",
            ["Women's Leather Boots", "Boys' Red Hiking Shoes"],
            {"women's leather boots", "boys' red hiking shoes"},
        ),
        ("genres", ["Film-Noir", "Comedy"], {"Film-Noir", "Comedy"}),
    ],
)
def test_clusters_are_named_after_their_concepts(shop, cypher, column, values, labels):
    catalogue = pd.DataFrame({"item_id": range(40), column: values * 20})
    orders = pd.DataFrame(
        [(user, item) for user in range(8) for item in range(user % 2, 40, 2) if item != user],
        columns=["user_id", "item_id"],
    )
    shop.load(orders, catalogue)
    shop.build("atsrs", clusters=2)
    assert {row["label"] for row in cypher("MATCH (c:Cluster) RETURN c.label AS label")} == labels
