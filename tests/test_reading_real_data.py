"""Public data sets read as they stand."""

from pathlib import Path

import pytest

from graphrec.loaders.reading import (
    facet_columns,
    read_catalogue,
    read_interactions,
    read_interactions_with_items,
)

DATA = Path(__file__).resolve().parents[2] / "shared" / "data"

pytestmark = pytest.mark.skipif(not DATA.is_dir(), reason="the public data sets are not present")


@pytest.mark.parametrize(
    ("name", "rows", "rated", "dated"),
    [
        ("amazon-clothing/interactions.csv", 278_677, 0, 0),
        ("ml-100k/u.data", 100_000, 100_000, 100_000),
        ("ml-100k/u1.test", 20_000, 20_000, 20_000),
        ("ml-1m/ratings.csv.gz", 1_000_203, 1_000_203, 0),
        ("filmtrust/ratings.txt", 35_497, 35_497, 0),
        ("renttherunway/rentals.parquet", 192_544, 192_462, 192_544),
        ("hm/transactions_train_sample.csv", 31_662, 0, 31_662),
        ("amazon-raw/2014/reviews_Clothing_first3.json", 3, 3, 3),
        ("amazon-raw/2018/Magazine_Subscriptions_5.json.gz", 2_375, 2_375, 2_375),
        ("amazon-raw/2023/reviews_Software.sample.jsonl", 1_000, 1_000, 1_000),
        ("amazon-raw/aws/reviews_us_sample.tsv", 49, 49, 49),
    ],
)
def test_interactions(name: str, rows: int, rated: int, dated: int) -> None:
    frame = read_interactions(DATA / name)
    assert (len(frame), frame["rating"].count(), frame["at"].count()) == (rows, rated, dated)


@pytest.mark.parametrize(
    ("name", "size", "facets"),
    [
        ("amazon-clothing/items.jsonl", 23_033, ["brand", "categories"]),
        ("ml-100k/u.item", 1_682, ["genres"]),
        ("ml-1m/movies.dat", 3_883, ["genres"]),
    ],
)
def test_catalogues(name: str, size: int, facets: list[str]) -> None:
    items = read_catalogue(DATA / name)
    assert (len(items), facet_columns(items)) == (size, facets)


@pytest.mark.parametrize(
    ("name", "size", "titled"),
    [
        ("2014/meta_Amazon_Instant_Video.json.gz", 30_648, 0),
        ("2018/meta_Magazine_Subscriptions.json.gz", 2_320, 147),
        ("2023/meta_Amazon_Fashion.sample_a.jsonl", 500, 500),
    ],
)
def test_amazon_metadata(name: str, size: int, titled: int) -> None:
    items = read_catalogue(DATA / "amazon-raw" / name).values()
    assert (len(items), sum(bool(item.get("title")) for item in items)) == (size, titled)


@pytest.mark.parametrize(
    ("name", "attributes"),
    [
        ("renttherunway/rentals.parquet", {"category"}),
        ("amazon-raw/aws/reviews_us_sample.tsv", {"title", "product_category"}),
        ("amazon-raw/2018/AMAZON_FASHION_5.json.gz", set()),
        ("amazon-raw/2023/reviews_Software.sample.jsonl", set()),
        ("hm/transactions_train_sample.csv", set()),
    ],
)
def test_attributes_among_interactions(name: str, attributes: set[str]) -> None:
    _, items = read_interactions_with_items(DATA / name)
    assert set().union(*items.values()) == attributes


def test_hm_facets_are_the_names_and_not_the_codes() -> None:
    items = read_catalogue(DATA / "hm/articles.parquet")
    first = items["108775015"]
    assert first["title"] == "Strap top"
    assert facet_columns(items) == [name for name in first if name.endswith("_name")]
