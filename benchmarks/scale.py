"""Generated shops, loaded, built and served. For one of any size:

uv run --group peers python benchmarks/scale.py sparse 10   # times Clothing's size
uv run --group peers python benchmarks/scale.py chain 0.5   # a share of H&M's
"""

import asyncio
import re
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import cycle
from pathlib import Path

import httpx
import psutil
from changes import rate, serving
from commands import command, server
from generated import CHAIN_USERS, ITEMS, TOPIC, chain_topics, fashion_chain, sparse_shop
from measuring import Process, median_seconds, print_header, print_rate, print_time

import graphrec
from graphrec.server.process import is_server

COLD_LIKE = "feedback", "u999", "i999", "--like"
SERVED_USERS = 40_000


def peak_megabytes(process: psutil.Process) -> float:
    """Where the system keeps no peak, the present size."""
    status = Path(f"/proc/{process.pid}/status")
    peak = status.exists() and re.search(r"VmHWM:\s*(\d+)", status.read_text())
    return int(peak[1]) / 2**10 if peak else process.memory_info().rss / 2**20


@contextmanager
def built(shop: str, size: float) -> Iterator[tuple[Path, Process]]:
    """A home with the shop loaded and built, and what the build took."""
    with tempfile.TemporaryDirectory() as name, server(home := Path(name) / "home"):
        files = Path(name) / "orders.csv", Path(name) / "items.csv"
        tables = list(sparse_shop(int(size)) if shop == "sparse" else fashion_chain(size))
        n_events = len(tables[0])
        for file in files:
            tables.pop(0).to_csv(file, index=False)
        loading = command(home, "load", files[0], "--items", files[1])
        print_time(f"`load` of {n_events:,} events", loading)
        print_time("a first `build`", build := command(home, "build"))
        yield home, build
        with graphrec.connect(home) as connected:
            status = connected.status()
        stored = sum(file.stat().st_size for file in (home / "data" / "databases").rglob("*"))
        neo4j = max(peak_megabytes(p) for p in psutil.process_iter() if is_server(p.pid, home))
    print(f"\n{status.users:,} users, {status.items:,} items,", end=" ")
    print(f"{status.interactions:,} interactions,")
    print(f"{status.trust_edges:,} TRUSTS edges, and {stored / 2**30:.2f} GiB on disk.")
    print(f"Neo4j took up to {neo4j:.0f} MB.", flush=True)


def time_service(home: Path, n_users: int, n_items: int) -> None:
    start, before = time.perf_counter(), set(psutil.Process().children())
    with serving("-m", "graphrec", "serve", "--home", home, "--port", 0) as port:
        (service,) = set(psutil.Process().children()) - before
        started = Process(time.perf_counter() - start, peak_megabytes(service))
        print_time("`serve`, until it answers", started)
        get = "GET /users/u{}/recommendations HTTP/1.1\r\nHost: localhost\r\n\r\n"
        requests = cycle(get.format(n).encode() for n in range(2, n_users))
        print_rate("HTTP recommendations", asyncio.run(rate(port, requests)))
        time_posts(port, n_items)


def time_posts(port: int, n_items: int) -> None:
    def pair(user: str, number: int) -> dict[str, str]:
        return {"user_id": f"{user}{number}", "item_id": f"i{number % n_items}"}

    def post(path: str, **body: object) -> None:
        client.post(f"http://127.0.0.1:{port}/{path}", json=body).raise_for_status()

    with httpx.Client(timeout=600, trust_env=False) as client:
        for work, send, count in (
            (
                "feedback",
                lambda n: post("feedback", liked=True, **pair("u", n)),
                100,
            ),
            ("a new user", lambda n: post("interactions", **pair("new", n)), 40),
            ("a new item", lambda n: post("items", item_id=f"new{n}", title=f"Boots line{n}"), 10),
        ):
            print_time(f"HTTP: {work}", median_seconds(send, range(1000, 1000 + count)))


def measure_sparse(times: float) -> Process:
    """Returns the build's."""
    print_header(f"a generated shop, {times:g} times Clothing's size")
    with built("sparse", times) as (home, build):
        users = [f"u{n}" for n in range(2, 402)]
        with graphrec.connect(home) as shop:
            for work, ids in (("one user", users), ("the reseller", ["u1"] * 3)):
                seconds = median_seconds(lambda user: shop.recommend(user, learn=False), ids)
                print_time(f"{work} through Cypher", seconds)
            like = median_seconds(lambda user: shop.feedback(user, f"i{user[1:]}", True), users)
            print_time("one feedback event", like)
        print_time("`feedback` by one who has the best-seller", command(home, *COLD_LIKE))
        time_service(home, SERVED_USERS, ITEMS)
    return build


def measure_chain(share: float) -> None:
    print_header(f"a generated fashion chain, {share:g} times H&M's size")
    n_items = chain_topics(share) * TOPIC
    with built("chain", share) as (home, _):
        time_service(home, min(SERVED_USERS, round(CHAIN_USERS * share)), n_items)


def run(data: Path) -> None:
    small, large = measure_sparse(1), measure_sparse(10)
    print(f"\nThe larger build takes {large.seconds / small.seconds:.1f} times as long,", end=" ")
    print(f"and {large.megabytes / small.megabytes:.1f} times the memory.")


def run_largest(data: Path) -> None:
    measure_chain(1)


if __name__ == "__main__":
    match sys.argv[1:]:
        case ["sparse", times]:
            measure_sparse(int(times))
        case ["chain", share]:
            measure_chain(float(share))
        case _:
            raise SystemExit(__doc__)
