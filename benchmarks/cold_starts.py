"""Visitors, items with no buyers, and `similar`, each beside popularity, as Recall@20."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from commands import N, server
from datasets import DATASETS
from measuring import print_header, print_score
from storefront import NO_RULES

import graphrec
from graphrec.loaders.reading import read_catalogue, read_interactions

SHARE = 0.1


def recall(lists: dict[str, list[str]], test: pd.DataFrame) -> float:
    wanted = test.groupby("user_id")["item_id"].agg(set)
    return float(
        np.mean(
            [len(items.intersection(lists[user])) / len(items) for user, items in wanted.items()]
        )
    )


def measure(
    shop: graphrec.Recommender, visits: pd.DataFrame, test: pd.DataFrame, new: pd.DataFrame
) -> None:
    """`visits` are of users whom the graph lacks, and `new` are purchases of unsold items."""
    histories = visits.groupby("user_id")["item_id"].agg(list)
    test = test[test["user_id"].isin(histories.index)]

    def ids(found: list) -> list[str]:
        return [row.item_id for row in found]

    best_sellers = ids(shop.recommend(history=[], n=2000))

    def popular(hidden: list[str]) -> list[str]:
        return [item for item in best_sellers[: N + len(hidden)] if item not in hidden][:N]

    for name, rank, known in (
        ("a visitor's history", lambda items: shop.recommend(history=items, n=N), slice(None)),
        ("`similar` to one of their items", lambda items: shop.similar(items[0], N), slice(1)),
    ):
        ours = recall({user: ids(rank(items)) for user, items in histories.items()}, test)
        theirs = recall({user: popular(items[known]) for user, items in histories.items()}, test)
        print_score(name, ours, "popularity", theirs)

    unsold = set(new["item_id"])
    sold = [row for row in shop.recommend(history=[], n=10**6) if row.item_id not in unsold]
    for name, exclude in (
        ("unsold items, in whole lists", []),
        ("unsold items, among themselves", ids(sold)),
    ):
        lists = shop.recommend_all(N, exclude=exclude).groupby("user_id")["item_id"].agg(list)
        bought = new[new["user_id"].isin(lists.index)]
        offered = ids(shop.recommend(history=[], n=N, exclude=exclude))
        theirs = recall(dict.fromkeys(lists.index, offered), bought)
        print_score(name, recall(lists.to_dict(), bought), "popularity", theirs)


def run(data: Path) -> None:
    for name in ("clothing", "ml-1m"):
        print_header(f"Cold starts, {name}")
        with tempfile.TemporaryDirectory() as folder:
            dataset, home = DATASETS[name](data, Path(folder)), Path(folder) / "home"
            train = read_interactions(dataset.train).sample(frac=1, random_state=0)
            visitors = train["user_id"].drop_duplicates().sample(frac=SHARE, random_state=0)
            unsold = pd.Series(list(read_catalogue(dataset.items))).sample(
                frac=SHARE, random_state=0
            )
            is_visit, is_new = train["user_id"].isin(visitors), train["item_id"].isin(unsold)
            with server(home), graphrec.connect(home, settings=NO_RULES) as shop:
                shop.load(train[~is_visit & ~is_new], dataset.items)
                shop.build()
                shop.warm()
                measure(
                    shop,
                    train[is_visit],
                    read_interactions(dataset.test),
                    train[is_new & ~is_visit],
                )
