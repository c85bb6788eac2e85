"""Every command and call, timed beside its peer, and the lists' accuracy."""

import importlib.util
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

import graph_peers
import neo4j
import pandas as pd
from datasets import DATASETS, Dataset
from library_peers import PEERS, Als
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
from graphrec.core.workers import Workers
from graphrec.evaluation.studies import path_strength
from graphrec.loaders.reading import read_pairs
from graphrec.loaders.sources import read_sources
from graphrec.loaders.tables import facts_of
from graphrec.methods import registry
from graphrec.server import Home

N = 20
SAMPLED_USERS = 280
CLEANUP_SECONDS = 1800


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


def await_cleanup(driver: neo4j.Driver) -> None:
    """Until the old build has been removed in the background."""
    deadline = time.monotonic() + CLEANUP_SECONDS
    while driver.execute_query("MATCH (build:Build) RETURN count(build)").records[0][0] > 1:
        if time.monotonic() > deadline:
            raise SystemExit("The old build was not removed.")
        time.sleep(0.2)


def time_fits(dataset: Dataset, als_seconds: float) -> None:
    facts = facts_of(read_sources(dataset.train, dataset.items))
    for method in ("hybrid", "atsrs"):
        settings = registry.settings_for({"method": method})

        def fit(_: object, settings=settings) -> None:
            registry.fit(facts.keeping(slice(None)), settings, Workers()).extras()

        print_time(
            f"a build's computation, `{method}`",
            median_seconds(fit, range(2)),
            "ALS fit",
            als_seconds,
        )
        model = registry.fit(facts, settings, Workers(), ratings=False).model
        ants, direct, exact = (
            path_strength(model, settings.model_copy(update={"search": search}))
            for search in ("ants", "direct", "exact")
        )
        print_score(
            f"ants' share of exact path strength, `{method}`",
            ants / exact,
            "direct neighbours",
            direct / exact,
        )


def time_calls(
    home: Path, users: list[str], als: Als, pagerank: float, method: str
) -> pd.DataFrame:
    """Returns everyone's lists."""
    with graphrec.connect(home) as shop:

        def one(**options: bool) -> float:
            return median_seconds(lambda user: shop.recommend(user, N, **options), users)

        print_time(
            f"one user through Cypher, `{method}`", one(learn=False), "GDS PageRank", pagerank
        )
        if method == "hybrid":
            print_time("the same, with reasons", one(learn=False, explain=True))
        shop.warm()
        theirs = median_seconds(lambda user: als.one(user, N), als.users.get_indexer(users))
        print_time(f"one user in memory, `{method}`", one(learn=False), "ALS `recommend`", theirs)
        lists = shop.recommend_all(N)
        ours, theirs = seconds(lambda: shop.recommend_all(N)), seconds(lambda: als.best(N))
        print_time(f"all users in memory, `{method}`", ours, "ALS `recommend`", theirs)
        if method == "hybrid":
            print_time("one user in memory, writing pheromone", one(learn=True))
    return lists


def time_commands(home: Path, dataset: Dataset, user: str, item: str) -> None:
    imports = python("-c", "import numba, neo4j", repeats=5).seconds
    for name, words in {
        "recommend USER": ["recommend", user],
        "recommend --history": ["recommend", "--history", item],
        "similar": ["similar", item],
        "status": ["status"],
    }.items():
        print_time(f"`{name}`", command(home, *words, repeats=5), "`import numba, neo4j`", imports)
    output = ["--output", home.parent / "output.csv"]
    print_time("`recommend --all`", command(home, "recommend", "--all", "-n", N, *output))
    if "rating" in pd.read_csv(dataset.train, nrows=0):
        print_time("`predict`", command(home, "predict", dataset.test, *output))


def score(dataset: Dataset, lists: dict[str, pd.DataFrame], train: pd.DataFrame) -> None:
    for name in dataset.peers:
        if name == "LightFM" and not importlib.util.find_spec("lightfm"):
            print("| LightFM is not installed | | | | | |")
            continue
        (peer := PEERS[name](train)).fit(dataset.items)
        lists[name] = peer.lists(N)
    found = graphrec.connect().evaluate(
        dataset.train,
        items=dataset.items,
        test=dataset.test,
        lists=lists,
        methods=["popular"],
        metrics=["recall"],
        n=N,
    )
    recalls = found.main.set_index("method")["recall"]
    for peer in recalls.index.drop(["hybrid", "atsrs"]):
        print_score(f"Recall@{N}, `hybrid`", recalls["hybrid"], peer, recalls[peer])
    print_score(f"Recall@{N}, `atsrs`", recalls["atsrs"], "ALS", recalls["ALS"])


def run(name: str, data: Path) -> None:
    print_header(name)
    with tempfile.TemporaryDirectory() as folder:
        dataset, home = DATASETS[name](data, Path(folder)), Path(folder) / "home"
        train = read_pairs(dataset.train)
        users = train["user_id"].drop_duplicates().sample(SAMPLED_USERS, random_state=0).tolist()
        als = Als(train)
        time_fits(dataset, median_seconds(lambda _: als.fit(*dataset.als), range(2)))
        with server(home) as driver:
            load = ["load", dataset.train, "--items", dataset.items]
            loading = command(home, *load)
            with server(Path(folder) / "peer") as other:
                steps = graph_peers.read_graph(driver)
                by_hand = seconds(lambda: graph_peers.write_graph(other, steps))
                similarity = seconds(lambda: graph_peers.write_node_similarity(other))
            print_time("`load`", loading, "a hand-written `UNWIND` loop", by_hand)
            print_time("`load` again", command(home, *load))
            print_time(
                "a first `build`", command(home, "build"), "GDS `nodeSimilarity.write`", similarity
            )
            with graph_peers.projected(driver, "UNDIRECTED"):
                pagerank = median_seconds(
                    lambda user: graph_peers.personalised_pagerank(driver, user, N), users
                )
            lists = {
                "hybrid": time_calls(home, users, als, pagerank, "hybrid"),
                "ALS": als.lists(N),
            }
            time_commands(home, dataset, users[0], train["item_id"].iloc[0])
            print_time(
                "`build --method atsrs`, over that", command(home, "build", "--method", "atsrs")
            )
            await_cleanup(driver)
            lists["atsrs"] = time_calls(home, users, als, pagerank, "atsrs")
            print_time("`db stop`", command(home, "db", "stop"))
            print_time("`db start`", command(home, "db", "start"))
        score(dataset, lists, train)
