"""Single changes beside a bare write, and the service beside an empty endpoint."""

import asyncio
import subprocess
import sys
import tempfile
import time
from collections.abc import Iterator
from contextlib import contextmanager
from functools import partial
from itertools import cycle
from pathlib import Path
from urllib.parse import quote

import neo4j
import pandas as pd
import uvloop
from commands import command, server
from datasets import DATASETS
from exploring import time_exploring
from measuring import median_seconds, print_header, print_rate, print_time, seconds

import graphrec
from graphrec.loaders.reading import read_pairs

EVENTS, CONNECTIONS, SECONDS = 2000, 8, 3
# The machine's speed varies within seconds, so those that are compared take many short turns.
TURNS, TURN_SECONDS = 25, 0.5
# Two filters and a cap, on each shop's own columns.
RULES = {
    "demo": "?within=Footwear&where=price<80&max_per=price=2",
    "clothing": "?within=Footwear&where=brand!=Nike&max_per=brand=2",
}
FILM_RULES = "?within=Comedy&where=genres!=Horror&max_per=genres=8"
EMPTY_SERVICE = """
import uvicorn
from fastapi import FastAPI
from graphrec.http.service import configuration, listen
app = FastAPI()
@app.get("/{anything:path}")
async def empty(): return {}
listener = listen("127.0.0.1", 0, None)
print("Serving on :%d" % listener.getsockname()[1], file=__import__("sys").stderr, flush=True)
uvicorn.Server(configuration(app)).run([listener])
"""


def time_changes(home: Path, driver: neo4j.Driver, test: pd.DataFrame) -> None:
    """`test` holds pairs that are not loaded."""
    rows = list(test.sample(min(EVENTS + 60, len(test)), random_state=0).itertuples(index=False))
    events, others = rows[:-60], rows[-60:]

    def write(row: tuple[str, str]) -> None:
        driver.execute_query("CREATE (:Bare {user: $user, item: $item})", user=row[0], item=row[1])

    with graphrec.connect(home) as shop:
        verdicts = cycle([True, True, False])
        times = [
            (seconds(partial(shop.feedback, *row, next(verdicts))), seconds(partial(write, row)))
            for row in events
        ]
        ours, theirs = pd.DataFrame(times[len(times) // 2 :]).median()
        print_time(
            "one feedback event, not warm", ours, "a bare one-row write, in turn with it", theirs
        )
        print_time("the same", ours, "bare writes back to back", median_seconds(write, events))
        tables = [pd.DataFrame([row]) for row in others]
        print_time("one interaction", median_seconds(shop.load, tables))
        print_time("taking it back", median_seconds(lambda row: shop.retract(*row), others))
        titles = [row.title for row in shop.recommend(history=[], n=20)]
        items = [pd.DataFrame({"item_id": [f"new {n}"], "title": t}) for n, t in enumerate(titles)]
        print_time("one new item", median_seconds(lambda table: shop.load(items=table), items))
        print_time("forgetting a user", median_seconds(shop.forget, {row[0] for row in others}))


@contextmanager
def serving(*arguments: object) -> Iterator[int]:
    command = [sys.executable, *map(str, arguments)]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            said = next(line for line in process.stderr if line.startswith("Serving on"))
            yield int(said.rpartition(":")[2])
        finally:
            process.terminate()


async def rate(port: int, waiting: Iterator[bytes], duration: float = SECONDS) -> float:
    """Answers a second, over a few connections that each wait for theirs."""
    start = time.perf_counter()

    async def ask() -> int:
        reader, writer = await asyncio.open_connection("127.0.0.1", port)
        answered = 0
        while time.perf_counter() < start + duration and (request := next(waiting, None)):
            writer.write(request)
            head = await reader.readuntil(b"\r\n\r\n")
            body = await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
            if not head.startswith(b"HTTP/1.1 200"):
                raise SystemExit(body)
            answered += 1
        writer.close()
        return answered

    counts = await asyncio.gather(*(ask() for _ in range(CONNECTIONS)))
    return sum(counts) / (time.perf_counter() - start)


def time_service(home: Path, test: pd.DataFrame, rules: str) -> None:
    def gets(query: str = "") -> Iterator[bytes]:
        paths = (
            f"/users/{quote(user)}/recommendations{query}" for user in test["user_id"].unique()
        )
        return cycle([f"GET {path} HTTP/1.1\r\nHost: localhost\r\n\r\n".encode() for path in paths])

    with (
        serving("-c", EMPTY_SERVICE) as empty,
        serving("-m", "graphrec", "serve", "--home", home, "--port", 0) as port,
    ):
        asked = [(port, ""), (empty, ""), (port, "?explain=true"), (port, rules)]
        streams = [(each, gets(query)) for each, query in asked]
        runs = [[uvloop.run(rate(*own, TURN_SECONDS)) for own in streams] for _ in range(TURNS)]
        ours, theirs, explained, filtered = pd.DataFrame(runs).mean()
        print_rate("HTTP recommendations", ours, "an empty endpoint", theirs)
        print_rate("the same, with reasons", explained, "without", ours)
        print_rate("the same, with two filters and a cap", filtered, "without", ours)


def run(name: str, data: Path) -> None:
    print_header(f"{name}: changes and the service")
    with tempfile.TemporaryDirectory() as folder, server(home := Path(folder) / "home") as driver:
        dataset = DATASETS[name](data, Path(folder))
        with graphrec.connect(home) as shop:
            shop.load(dataset.train, dataset.items)
            shop.build()
            known = {row.item_id for row in shop.recommend(history=[], n=10**6)}
        test = (pairs := read_pairs(dataset.test))[pairs["item_id"].isin(known)]
        time_service(home, test[::2], RULES.get(name, FILM_RULES))
        like = command(home, "feedback", *test.iloc[1], "--like")
        print_time("`feedback USER ITEM --like`", like)
        time_changes(home, driver, test[3::2])
        time_exploring(home)
