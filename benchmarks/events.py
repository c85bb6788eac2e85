"""A stream of single events, beside bare writes and an empty endpoint."""

import asyncio
import json
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from itertools import batched, count, cycle
from pathlib import Path
from urllib.parse import quote

import neo4j
import numpy as np
import pandas as pd
import psutil
import uvloop
from changes import serving
from commands import server
from datasets import DATASETS
from measuring import median_seconds, print_header, print_rate, print_time

import graphrec

CONNECTIONS, SECONDS, STEADY_RATE = 32, 10, 200
TURN = 500
BURSTS, BURST_SECONDS = 5, 3
EMPTY_POST = """
import sys, uvicorn
from fastapi import FastAPI
from graphrec.http.service import configuration, listen
app = FastAPI()
@app.post("/{anything:path}")
async def empty(): return {}
listener = listen("127.0.0.1", 0, None)
print("Serving on :%d" % listener.getsockname()[1], file=sys.stderr, flush=True)
uvicorn.Server(configuration(app)).run([listener])
"""
HEAD = "POST {} HTTP/1.1\r\nHost: localhost\r\nContent-Type: application/json\r\nContent-Length: {}"


class Events:
    """Random users on random items of the shop's log, so that popular items are so here too."""

    def __init__(self, log: pd.DataFrame) -> None:
        self.users, self._items = log["user_id"].unique().tolist(), log["item_id"].tolist()
        self._random, self._numbers = np.random.default_rng(0), count()

    def next(self, **details: object) -> dict[str, object]:
        user, item = self._random.integers([len(self.users), len(self._items)])
        ids = {"user_id": self.users[user], "item_id": self._items[item]}
        return {**ids, "event_id": f"event-{next(self._numbers)}", **details}

    def posts(self, *kinds: str) -> Iterator[bytes]:
        for kind in cycle(kinds):
            if kind == "like":
                path, body = "/feedback", json.dumps(self.next(liked=True))
            else:
                path, body = "/interactions", json.dumps(self.next(kind=kind, at=time.time()))
            yield f"{HEAD.format(path, len(body))}\r\n\r\n{body}".encode()

    def gets(self) -> Iterator[bytes]:
        for user in cycle(self.users):
            path = f"/users/{quote(user)}/recommendations"
            yield f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode()


async def ask(
    port: int,
    requests: Iterator[bytes],
    connections: int,
    rate: float = np.inf,
    seconds: float = SECONDS,
) -> list[float]:
    """Each answer's seconds. Connections wait for their answers, and keep to `rate` in all."""
    start, times = time.perf_counter(), []

    async def connection(number: int) -> None:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        for turn in count(number, connections):
            if (early := start + turn / rate - time.perf_counter()) > 0:
                await asyncio.sleep(early)
            if (sent := time.perf_counter()) > start + seconds:
                break
            writer.write(next(requests))
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
            if not head.startswith(b"HTTP/1.1 200"):
                raise SystemExit(body)
            times.append(time.perf_counter() - sent)
        writer.close()

    await asyncio.gather(*map(connection, range(connections)))
    return times


def seconds_to_follow(shop: graphrec.Recommender) -> float:
    start = time.perf_counter()
    while shop.status().pending_users:
        time.sleep(0.25)
    return time.perf_counter() - start


def time_python(home: Path, driver: neo4j.Driver, events: Events) -> None:
    def write(event: dict[str, object]) -> None:
        driver.execute_query("CREATE (:Bare {user: $user_id, item: $item_id})", event)

    def beside_bare(work: str, call: Callable[..., object], inputs: list[object]) -> None:
        """In turns, since the machine's speed varies. The first half only warms up."""
        turns = []
        for some in batched(inputs, TURN, strict=True):
            ours = median_seconds(call, some)
            shop.flush()
            turns.append((ours, median_seconds(write, [events.next() for _ in some])))
        ours, bare = np.median(turns[len(turns) // 2 :], axis=0)
        print_time(work, ours, "bare one-row writes, back to back", bare)

    with graphrec.connect(home) as shop:
        shop.warm()
        likes = [events.next(liked=True) for _ in range(3000)]
        beside_bare("one like, in Python", lambda like: shop.feedback(**like), likes)
        tables = [pd.DataFrame([events.next(at=time.time())]) for _ in range(3000)]
        beside_bare("one purchase", shop.load, tables)


def time_lists(port: int, events: Events, shop: graphrec.Recommender) -> None:
    async def beside_events(connections: int) -> list[list[float]]:
        posts = events.posts("view", "view", "like", "view", "purchase")
        return await asyncio.gather(
            ask(port, events.gets(), connections), ask(port, posts, CONNECTIONS, STEADY_RATE)
        )

    for connections in (8, 1):
        quiet = uvloop.run(ask(port, events.gets(), connections))
        busy, sent = uvloop.run(beside_events(connections))
        rate, followed = len(sent) / SECONDS, seconds_to_follow(shop)
        work = f"a list's 99th percentile at {rate:.0f} events a second, {connections} asking"
        print_time(work, np.quantile(busy, 0.99), "with no events", np.quantile(quiet, 0.99))
        print_time("until all edges have followed those", followed)


def burst(
    events: Events, kind: str, ports: tuple[int, int], shop: graphrec.Recommender
) -> list[float]:
    """Each port's answers a second, and then the seconds that edges take to follow."""
    asked = (ask(port, events.posts(kind), CONNECTIONS, seconds=BURST_SECONDS) for port in ports)
    rates = [len(uvloop.run(own)) / BURST_SECONDS for own in asked]
    return [*rates, seconds_to_follow(shop)]


def time_service(home: Path, events: Events) -> None:
    with (
        serving("-c", EMPTY_POST) as empty,
        serving("-m", "graphrec", "serve", "--home", home, "--port", 0) as port,
        graphrec.connect(home) as shop,
    ):
        uvloop.run(ask(port, events.posts("view", "like"), CONNECTIONS, STEADY_RATE))
        seconds_to_follow(shop)
        time_lists(port, events, shop)
        for kind in ("purchase", "like"):
            turns = [burst(events, kind, (empty, port), shop) for _ in range(BURSTS)]
            theirs, ours, followed = np.mean(turns, axis=0)
            print_rate(f"single {kind}s over HTTP", ours, "an empty POST", theirs)
            print_time(f"until all edges have followed {BURST_SECONDS} s of those", followed)


def watch_memory(home: Path, events: Events, total: int) -> None:
    """The same users come back to the same items, so that only the number of events grows."""
    pairs = [events.next() for _ in range(40_000)]

    def posts() -> Iterator[bytes]:
        for start in count(0, 20):
            views = [
                pairs[number % len(pairs)] | {"event_id": f"view-{number}", "kind": "view"}
                for number in range(start, start + 20)
            ]
            body = json.dumps(views)
            yield f"{HEAD.format('/interactions', len(body))}\r\n\r\n{body}".encode()

    with serving("-m", "graphrec", "serve", "--home", home, "--port", 0) as port:
        (service,) = [own for own in psutil.Process().children() if "serve" in own.cmdline()]
        sent, requests = 0, posts()
        for goal in np.linspace(0, total, 6)[1:]:
            while sent < goal:
                sent += 20 * len(uvloop.run(ask(port, requests, 8)))
            megabytes = service.memory_info().rss / 2**20
            print(f"| `serve` after {sent:,} events | | {megabytes:.0f} MB | | | |", flush=True)


@contextmanager
def built(name: str, data: Path) -> Iterator[tuple[Path, neo4j.Driver, Events]]:
    with tempfile.TemporaryDirectory() as folder, server(home := Path(folder) / "home") as driver:
        dataset = DATASETS[name](data, Path(folder))
        with graphrec.connect(home) as shop:
            shop.load(dataset.train, dataset.items)
            shop.build()
            pairs = "MATCH (user)-[:RATED]->(item) RETURN user.id AS user_id, item.id AS item_id"
            events = Events(shop.query(pairs))
        yield home, driver, events


def run(name: str, data: Path, memory: bool = False) -> None:
    print_header(f"{name}: a stream of events")
    with built(name, data) as (home, driver, events):
        if memory:
            watch_memory(home, events, 1_000_000)
        else:
            time_python(home, driver, events)
            time_service(home, events)
