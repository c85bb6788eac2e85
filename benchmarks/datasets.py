"""The shops that benchmarks run on, each as files to load and rows held out for scoring."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from graphrec.loaders.demo_shop import generate_shop
from graphrec.loaders.reading import read_interactions


@dataclass(frozen=True)
class Dataset:
    """`als` holds implicit's factors, regularisation and alpha; `peers` names the others."""

    train: Path
    test: Path
    items: Path
    als: tuple[int, float, float]
    peers: tuple[str, ...] = ()


def demo(data: Path, scratch: Path) -> Dataset:
    orders, catalogue = generate_shop()
    catalogue.to_csv(scratch / "items.csv", index=False)
    return Dataset(*_split(orders, scratch), scratch / "items.csv", (16, 10, 10))


def clothing(data: Path, scratch: Path) -> Dataset:
    folder = data / "amazon-clothing"
    return Dataset(
        folder / "train.csv",
        folder / "test.csv",
        folder / "items.jsonl",
        (256, 100, 100),
        ("LightFM",),
    )


def movielens(data: Path, scratch: Path) -> Dataset:
    ratings = read_interactions(data / "ml-1m" / "ratings.csv.gz")[["user_id", "item_id", "rating"]]
    return Dataset(
        *_split(ratings, scratch), data / "ml-1m" / "movies.dat", (128, 30, 2), ("EASE",)
    )


def movielens_ordered(data: Path, scratch: Path) -> Dataset:
    folder = data / "ml-1m-ordered"
    return Dataset(
        folder / "train.csv.gz", folder / "test.csv", folder / "items.jsonl.gz", (128, 30, 2)
    )


def _split(table: pd.DataFrame, scratch: Path) -> tuple[Path, Path]:
    """Clothing's protocol: a tenth of each user's rows to test on, and a tenth for validation."""
    table = table.sample(frac=1, random_state=0)
    place = table.groupby("user_id").cumcount()
    share = np.maximum(table.groupby("user_id")["item_id"].transform("size") // 10, 1)
    table[place >= 2 * share].to_csv(scratch / "train.csv", index=False)
    table[place < share].to_csv(scratch / "test.csv", index=False)
    return scratch / "train.csv", scratch / "test.csv"


DATASETS = {
    "demo": demo,
    "clothing": clothing,
    "ml-1m": movielens,
    "ml-1m-ordered": movielens_ordered,
}
