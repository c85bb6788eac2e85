"""Time every command beside its peer, and score the lists.

uv run --group peers python benchmarks/commands.py DATA_FOLDER [demo] [clothing] [ml-1m]
"""

import sys
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import neo4j
import numpy as np
import pandas as pd
import peers
from datasets import DATASETS, Dataset
from measuring import (
    Process,
    median_seconds,
    print_header,
    print_score,
    print_time,
    python,
    seconds,
)

import graphrec
from graphrec.engine.ranking import stock_shelf
from graphrec.engine.workers import Workers
from graphrec.evaluation.studies import path_strength
from graphrec.loaders.load import read_sources
from graphrec.loaders.reading import read_pairs
from graphrec.loaders.tables import facts_of
from graphrec.methods import atsrs, parts
from graphrec.methods.scoring import rank_many
from graphrec.server import Home
from graphrec.settings import make_settings

N = 20
SAMPLED_USERS = 200


def command(home: Path, *arguments: object, repeats: int = 1) -> Process:
    return python("-m", "graphrec", "--home", home, *arguments, repeats=repeats)


@contextmanager
def server(path: Path) -> Iterator[neo4j.Driver]:
    home = Home(path)
    try:
        address = home.start()
        with neo4j.GraphDatabase.driver(
            address.uri, auth=(address.user, address.password), notifications_min_severity="OFF"
        ) as driver:
            yield driver
    finally:
        home.stop()


def recall(lists: pd.DataFrame, test: pd.DataFrame) -> float:
    hits = test.merge(lists.assign(hit=1.0), how="left", on=["user_id", "item_id"])
    return float(hits["hit"].fillna(0).groupby(hits["user_id"]).mean().mean())


def in_memory(dataset: Dataset, als: peers.Als) -> tuple[float, float]:
    """The engine alone. Returns the times of ALS's fit and of its lists."""
    facts, settings = facts_of(*read_sources(dataset.train, dataset.items)), make_settings()
    model = atsrs.fit(facts, settings, Workers()).model
    fitting = seconds(als.fit)
    ours = seconds(lambda: atsrs.fit(facts.keeping(slice(None)), settings, Workers()).exhibits())
    print_time("a build's computation", ours, "ALS fit", fitting)

    hidden = parts.given_ratings(facts)
    shelf = stock_shelf(model.overview.popularity, np.ones(len(facts.item_keys), bool))
    rank_many(model, settings, facts.user_keys[:1], hidden, shelf, N, Workers())
    listing = seconds(lambda: als.recommend_all(N))
    ours = seconds(lambda: rank_many(model, settings, facts.user_keys, hidden, shelf, N, Workers()))
    print_time("all users, graph in memory", ours, "ALS recommend", listing)

    def strength(**changes: object) -> float:
        return path_strength(model, make_settings(changes))

    exact = strength(search="exact")
    for name, changes in [("ants", {}), ("ants, `prune=false`", {"prune": False})]:
        share, direct = strength(**changes) / exact, strength(depth=1) / exact
        print_score(f"share of exact path strength, {name}", share, "direct neighbours", direct)
    return fitting, listing


def run(dataset: Dataset, scratch: Path) -> None:
    home, train = scratch / "home", read_pairs(dataset.train)
    users = train["user_id"].drop_duplicates().sample(SAMPLED_USERS, random_state=0).tolist()
    als = peers.Als(train, *dataset.als)
    fitting, listing = in_memory(dataset, als)
    with server(home) as driver:
        load = ["load", dataset.train, "--items", dataset.items]
        loading = command(home, *load)
        with server(scratch / "peer") as other:
            steps = peers.read_graph(driver)
            by_hand = seconds(lambda: peers.write_graph(other, steps))
            similarity = seconds(lambda: peers.write_node_similarity(other))
        print_time("`load`", loading, "hand-written `UNWIND` loop", by_hand)
        print_time("`load` again", command(home, *load))
        print_time("`build`", command(home, "build"), "GDS `nodeSimilarity.write`", similarity)

        with peers.projected(driver, "UNDIRECTED"):
            pagerank = median_seconds(lambda u: peers.personalised_pagerank(driver, u, N), users)
        with graphrec.connect(home) as shop:
            for name, options in [("", {}), (", with reasons", {"explain": True})]:
                ours = median_seconds(
                    lambda u, o=options: shop.recommend(u, N, learn=False, **o), users
                )
                print_time(f"one user through Cypher{name}", ours, "GDS PageRank", pagerank)

        export = command(home, "recommend", "--all", "-n", N, "--output", scratch / "lists.csv")
        print_time("`recommend --all`", export, "ALS fit and recommend", fitting + listing)
        imports = python("-c", "import numba, neo4j", repeats=5).seconds
        for name, words in [("recommend USER", ["recommend", users[0]]), ("status", ["status"])]:
            ours = command(home, *words, repeats=5)
            print_time(f"`{name}`", ours, "`import numba, neo4j`", imports)
        print_time("`build` again", command(home, "build"))
        print_time("`db stop`", command(home, "db", "stop"))
        print_time("`db start`", command(home, "db", "start"))
    test = read_pairs(dataset.test)
    ours, theirs = (
        recall(read_pairs(scratch / "lists.csv"), test),
        recall(als.recommend_all(N), test),
    )
    print_score(f"Recall@{N}", ours, "ALS", theirs)


if __name__ == "__main__":
    if len(sys.argv) < 2:
        raise SystemExit(__doc__)
    for name in sys.argv[2:] or DATASETS:
        print_header(name)
        with tempfile.TemporaryDirectory() as folder:
            run(DATASETS[name](Path(sys.argv[1]), Path(folder)), Path(folder))
