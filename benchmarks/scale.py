"""Generated shops of Clothing's size and of multiples of it, loaded, built and served."""

import asyncio
import tempfile
import time
from itertools import cycle
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
import psutil
from changes import rate, serving
from commands import command, server
from measuring import Process, median_seconds, print_header, print_rate, print_time

import graphrec
from graphrec.loaders.semantics.ontology import clothing_ontology

USERS, ITEMS, ROWS, RESELLER = 40_000, 23_000, 200_000, 20_000
TOPIC = 100
# Near the most that 24 GiB can build.
LARGEST = 45
COLD_LIKE = "feedback", "u999", "i999", "--like"


def generate(times: int, seed: int = 0) -> tuple[pd.DataFrame, pd.DataFrame]:
    """Sales follow a power law, and most of a user's are within one topic. A third of the users
    have the best-seller, and one has 20,000 items.
    """
    random, users, items = np.random.default_rng(seed), USERS * times, ITEMS * times
    appeal = random.permutation((np.arange(items) + 20.0) ** -0.7)
    running, activity = np.cumsum(appeal), random.lognormal(0, 0.8, users)
    buyers = np.append(
        np.arange(users), random.choice(users, (ROWS - USERS) * times, p=activity / activity.sum())
    )
    home = (np.searchsorted(running, random.random(users) * running[-1]) // TOPIC * TOPIC)[buyers]
    low, high = running[home] - appeal[home], running[home + TOPIC - 1]
    draw, strays = random.random(len(buyers)), random.random(len(buyers)) < 0.3
    bought = np.searchsorted(
        running, np.where(strays, draw * running[-1], low + draw * (high - low))
    )
    buyers = np.concatenate([buyers, np.arange(0, users, 3), np.ones(RESELLER, int)])
    bought = np.concatenate(
        [bought, np.zeros(-(-users // 3), int), random.choice(items, RESELLER, False)]
    )

    topics, words = np.arange(items) // TOPIC, {}
    for facet in ("audience", "colour", "material", "type"):
        names = np.array([c.name for c in clothing_ontology() if c.facet == facet])
        usual = random.choice(names, items // TOPIC)[topics]
        words[facet] = np.where(random.random(items) < 0.6, usual, random.choice(names, items))
    words["line"] = np.char.add("line", (topics * 10 + random.integers(10, size=items)).astype(str))
    catalogue = pd.DataFrame({"item_id": [f"i{n}" for n in range(items)]})
    catalogue["title"] = list(map(" ".join, zip(*words.values(), strict=True)))
    catalogue["brand"] = [f"brand {n}" for n in topics * 3 + random.integers(5, size=items)]
    orders = pd.DataFrame(
        {"user_id": [f"u{n}" for n in buyers], "item_id": [f"i{n}" for n in bought]}
    )
    return orders.drop_duplicates(), catalogue


def time_posts(port: int) -> None:
    def post(path: str, **body: object) -> None:
        client.post(f"http://127.0.0.1:{port}/{path}", json=body).raise_for_status()

    with httpx.Client(timeout=600, trust_env=False) as client:
        for work, send, count in (
            (
                "feedback",
                lambda n: post("feedback", user_id=f"u{n}", item_id=f"i{n}", liked=True),
                100,
            ),
            ("a new user", lambda n: post("interactions", user_id=f"new{n}", item_id=f"i{n}"), 40),
            ("a new item", lambda n: post("items", item_id=f"new{n}", title=f"Boots line{n}"), 10),
        ):
            print_time(f"HTTP: {work}", median_seconds(send, range(1000, 1000 + count)))


def measure(times: int) -> Process:
    """Returns the build's."""
    print_header(f"a generated shop, {times} times Clothing's size")
    with tempfile.TemporaryDirectory() as name, server(home := Path(name) / "home"):
        files = Path(name) / "orders.csv", Path(name) / "items.csv"
        for table, file in zip(generate(times), files, strict=True):
            table.to_csv(file, index=False)
        print_time("`load`", command(home, "load", files[0], "--items", files[1]))
        print_time("a first `build`", build := command(home, "build"))
        users = [f"u{n}" for n in range(2, 402)]
        with graphrec.connect(home) as shop:
            status = shop.status()
            for work, ids in (("one user", users), ("the reseller", ["u1"] * 3)):
                seconds = median_seconds(lambda user: shop.recommend(user, learn=False), ids)
                print_time(f"{work} through Cypher", seconds)
            like = median_seconds(lambda user: shop.feedback(user, f"i{user[1:]}", True), users)
            print_time("one feedback event", like)
        print_time("`feedback` by one who has the best-seller", command(home, *COLD_LIKE))
        start, before = time.perf_counter(), set(psutil.Process().children())
        with serving("-m", "graphrec", "serve", "--home", home, "--port", 0) as port:
            (service,) = set(psutil.Process().children()) - before
            print_time(
                "`serve`, until it answers",
                Process(time.perf_counter() - start, service.memory_info().rss / 2**20),
            )
            get = "GET /users/u{}/recommendations HTTP/1.1\r\nHost: localhost\r\n\r\n"
            print_rate(
                "HTTP recommendations",
                asyncio.run(rate(port, cycle(get.format(n).encode() for n in range(2, USERS)))),
            )
            time_posts(port)
        stored = sum(file.stat().st_size for file in (home / "data" / "databases").rglob("*"))
    print(
        f"\n{status.users:,} users, {status.items:,} items, {status.interactions:,} interactions,"
    )
    print(f"{status.trust_edges:,} TRUSTS edges, and {stored / 2**30:.2f} GiB on disk.", flush=True)
    return build


def run(data: Path, times: int = 10) -> None:
    small, large = measure(1), measure(times)
    print(f"\nThe larger build takes {large.seconds / small.seconds:.1f} times as long,", end=" ")
    print(f"and {large.megabytes / small.megabytes:.1f} times the memory.")


def run_largest(data: Path) -> None:
    measure(LARGEST)
