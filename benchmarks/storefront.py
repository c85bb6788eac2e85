"""Each kind of list beside the obvious rule, on a shop's last tenth, and what the defaults cost."""

import tempfile
from collections.abc import Callable, Iterable
from pathlib import Path

import numpy as np
import pandas as pd
from commands import server
from measuring import print_header, print_score
from scipy.sparse import csr_array

import graphrec
from graphrec.loaders.reading import read_interactions
from graphrec.results import Recommendation

# For each shop: its interactions, their column of dates, and its catalogue.
SHOPS = {
    "Online Retail": ("online-retail/invoices.csv.gz", "InvoiceDate", None),
    "Toys": ("amazon-toys/train.csv.gz", "timestamp", "amazon-toys/items.jsonl.gz"),
    "H&M": ("hm/transactions_train_sample.csv", "t_dat", "hm/articles.parquet"),
}
ORDERS, ITEMS, AUDIENCE, N = 1500, 100, 100, 10
WEEK = pd.Timedelta(days=7)
NO_RULES = {"one_per_group": False, "own_audiences": False}


def purchases(path: Path) -> pd.DataFrame:
    """One row for each order and item. Without orders, a user's day is one."""
    table = read_interactions(path)
    table = table[table["kind"] == ""]
    at = pd.to_datetime(table["at"], unit="ms")
    days = table["user_id"] + at.dt.floor("D").astype(str)
    orders = table["order_id"].where(table["order_id"] != "", days)
    found = table[["user_id", "item_id"]].assign(at=at, order=orders)
    return found.drop_duplicates(["order", "item_id"])


def ids(rows: Iterable[Recommendation]) -> list[str]:
    return [row.item_id for row in rows]


def recall(found: Iterable[str], wanted: Iterable[str], n: int) -> float:
    wanted = set(wanted)
    return len(wanted.intersection(found)) / min(len(wanted), n)


def co_occurrence(train: pd.DataFrame) -> Callable[[list[str]], list[str]]:
    """The items that share most orders with a cart. Ties go to the best-seller."""
    orders, (items, names) = pd.factorize(train["order"])[0], pd.factorize(train["item_id"])
    baskets = csr_array((np.ones(len(train)), (orders, items)))
    counts, sales = (baskets.T @ baskets).tocsr(), baskets.sum(axis=0)

    def best(cart: list[str]) -> list[str]:
        own = (places := names.get_indexer(cart))[places >= 0]
        scores = counts[own].sum(axis=0) + sales / (sales.max() + 1)
        scores[own] = -1
        return list(names[np.argsort(-scores)[:N]])

    return best


def measure_together(shop: graphrec.Recommender, train: pd.DataFrame, test: pd.DataFrame) -> None:
    """The last row counts only what has another title than the cart's item: no second colour."""
    items = shop.query("MATCH (i:Item) RETURN i.id AS id, coalesce(i.title, i.id) AS title")
    titles = dict(zip(items["id"], items["title"], strict=True))
    shuffled = test[test["item_id"].isin(titles)].sample(frac=1, random_state=0)
    orders, raw = shuffled.groupby("order", sort=False)["item_id"].agg(list), co_occurrence(train)
    others = [own[:1] + [id for id in own if titles[id] != titles[own[0]]] for own in orders]
    for name, size, baskets in (("1", 1, orders), ("3", 3, orders), ("1, other titles", 1, others)):
        cases = [(own[:size], own[size:]) for own in baskets if len(own) > size][:ORDERS]
        ours = np.mean([recall(ids(shop.together(cart, N)), rest, N) for cart, rest in cases])
        theirs = np.mean([recall(raw(cart), rest, N) for cart, rest in cases])
        print_score(f"`together`, a cart of {name} ({len(cases):,})", ours, "co-occurrence", theirs)


def measure_audience(shop: graphrec.Recommender, train: pd.DataFrame, test: pd.DataFrame) -> None:
    active = train["user_id"].value_counts().index
    owners = train.groupby("item_id")["user_id"].agg(set)
    ours, theirs = [], []
    buyers = test[test["user_id"].isin(active) & test["item_id"].isin(owners.index)]
    of_items = buyers.groupby("item_id")["user_id"].agg(set)
    for item, own in of_items.sample(frac=1, random_state=0).items():
        if len(ours) < ITEMS and (new := own - owners[item]):
            found = [member.user_id for member in shop.audience(item, AUDIENCE)]
            ours.append(recall(found, new, AUDIENCE))
            theirs.append(recall(active[~active.isin(owners[item])][:AUDIENCE], new, AUDIENCE))
    print_score(f"`audience` ({len(ours)})", np.mean(ours), "the most active", np.mean(theirs))


def measure_trending(shop: graphrec.Recommender, train: pd.DataFrame, test: pd.DataFrame) -> None:
    """The share of the next week's lines that a list of 50 has."""
    week = test[test["at"] < test["at"].min() + WEEK]["item_id"]
    ours = week.isin(ids(shop.trending(5 * N))).mean()
    theirs = week.isin(train["item_id"].value_counts().index[: 5 * N]).mean()
    print_score(f"`trending` ({len(week):,})", ours, "all-time sales", theirs)


def measure_again(shop: graphrec.Recommender, train: pd.DataFrame, test: pd.DataFrame) -> None:
    counts = train.groupby(["user_id", "item_id"]).size().sort_values(ascending=False)
    repeats = test[test.set_index(["user_id", "item_id"]).index.isin(counts.index)]
    cases = repeats.groupby("user_id")["item_id"].agg(set)
    if len(cases):
        ours = np.mean([recall(ids(shop.again(user, N)), own, N) for user, own in cases.items()])
        theirs = np.mean([recall(counts[user].index[:N], own, N) for user, own in cases.items()])
        print_score(f"`again` ({len(cases):,})", ours, "own most frequent", theirs)


def measure_rules(home: Path, train: pd.DataFrame, test: pd.DataFrame) -> None:
    pair = ["user_id", "item_id"]
    is_new = ~test.set_index(pair).index.isin(train.set_index(pair).index)
    cases = test[is_new & test["user_id"].isin(train["user_id"])].groupby("user_id")["item_id"]
    recalls = []
    for settings in ({}, NO_RULES):
        with graphrec.connect(home, settings=settings) as shop:
            lists = shop.recommend_all(N).groupby("user_id")["item_id"].agg(list)
        recalls.append(np.mean([recall(lists[user], own, N) for user, own in cases]))
    print_score(f"`recommend` ({len(cases):,})", recalls[0], "with no default rules", recalls[1])


def run(data: Path) -> None:
    for name, (interactions, date, items) in SHOPS.items():
        print_header(name)
        with tempfile.TemporaryDirectory() as folder, server(home := Path(folder) / "home"):
            rows = pd.read_csv(data / interactions, dtype=str, keep_default_na=False)
            times = rows[date].str.zfill(10)  # epoch seconds then sort as ISO dates do
            is_early = times < times.sort_values().iloc[len(rows) * 9 // 10]
            early, late = Path(folder) / "early.csv", Path(folder) / "late.csv"
            rows[is_early].to_csv(early, index=False)
            rows[~is_early].to_csv(late, index=False)
            train, test = purchases(early), purchases(late)
            with graphrec.connect(home) as shop:
                shop.load(early, items and data / items)
                shop.build()
                shop.warm()
                measure_together(shop, train, test)
                measure_trending(shop, train, test)
                # Guests are in orders and in sales, but get no lists.
                users = shop.query("MATCH (u:User) RETURN u.id AS id")["id"]
                train, test = (own[own["user_id"].isin(users)] for own in (train, test))
                measure_audience(shop, train, test)
                measure_again(shop, train, test)
            measure_rules(home, train, test)
