"""Every command and endpoint, on a small shop and a large one."""

import shlex
import tempfile
from collections.abc import Iterator
from contextlib import chdir
from pathlib import Path

import httpx
import numpy as np
import pandas as pd
from changes import serving
from commands import command, server
from generated import sparse_shop
from measuring import median_seconds, shown

from graphrec.cli import main
from graphrec.loaders.demo_shop import generate_shop

# `demo` is a load, a build and a list, and `serve` is timed by its endpoints.
COMMANDS = """\
load orders.csv --items items.csv
build
status
recommend {user} --explain
together {item}
again {user}
trending
newest
audience {item}
recommend --history {item}
recommend --all --output lists.csv
similar {item}
predict pairs.csv --output predicted.csv
feedback {user} {item} --like
feedback --file verdicts.csv
retract {user} {item}
withdraw {item}
restore {item}
forget {other}
query trust_circle --param user={user}
paths {user} {third}
browse {user}
analyze influence
graphml trust.graphml
ontology report
ontology export shop.owl
export exported
evaluate --method hybrid
tune --method popular --grid min_interactions=1,2
study convergence
db dump shop.dump
db restore shop.dump --overwrite
db stop
db start"""
ENDPOINTS = {
    "GET /users/{user}/recommendations": None,
    "GET /users/{user}/recommendations?explain=true&within=Footwear": None,
    "GET /recommendations?history={item}": None,
    "GET /items/{item}/similar": None,
    "GET /health": None,
    "GET /status": None,
    "GET /metrics": None,
    "POST /feedback": {"user_id": "{user}", "item_id": "{item}", "liked": True},
    "POST /interactions": {"user_id": "{user}", "item_id": "{item}", "event_id": "new"},
    "DELETE /interactions?user_id={user}&item_id={item}": None,
    "POST /items": {"item_id": "like {item}", "title": "Men's Brown Hiking Boots"},
    "POST /items/{item}/withdraw": None,
    "POST /items/{item}/restore": None,
    "DELETE /users/{user}": None,
}
VERDICTS, CALLS = 1000, 20


def time_commands(home: Path, users: list[str], items: list[str]) -> Iterator[tuple[str, float]]:
    names = {"user": users[0], "other": users[1], "third": users[2], "item": items[0]}
    lines = COMMANDS.splitlines()
    assert {line.split()[0] for line in lines} == set(main.commands) - {"demo", "serve"}
    for line in lines:
        yield line, command(home, *shlex.split(line.format(**names))).seconds


def time_endpoints(home: Path, users: list[str], items: list[str]) -> Iterator[tuple[str, float]]:
    with (
        serving("-m", "graphrec", "serve", "--home", home, "--port", 0) as port,
        httpx.Client(base_url=f"http://127.0.0.1:{port}", timeout=600, trust_env=False) as client,
    ):
        for line, body in ENDPOINTS.items():

            def call(pair: tuple[str, str], line=line, body=body) -> None:
                names = dict(zip(("user", "item"), pair, strict=True))
                filled = body and {k: v is True or v.format(**names) for k, v in body.items()}
                client.request(*line.format(**names).split(), json=filled).raise_for_status()

            yield line, median_seconds(call, zip(users[3 : 3 + CALLS], items[1:], strict=False))


def measure(orders: pd.DataFrame, catalogue: pd.DataFrame) -> Iterator[tuple[str, float]]:
    random = np.random.default_rng(0)
    users = orders["user_id"].drop_duplicates().sample(frac=1, random_state=0).tolist()
    items = catalogue["item_id"].sample(frac=1, random_state=0).tolist()
    pairs = pd.DataFrame({"user_id": users, "item_id": random.choice(items, len(users))})
    with (
        tempfile.TemporaryDirectory() as folder,
        chdir(folder),
        server(home := Path(folder) / "home"),
    ):
        orders.assign(rating=orders.get("rating", random.integers(3, 6, len(orders)))).to_csv(
            "orders.csv", index=False
        )
        catalogue.to_csv("items.csv", index=False)
        pairs.to_csv("pairs.csv", index=False)
        pairs[-VERDICTS:].assign(liked=True).to_csv("verdicts.csv", index=False)
        yield from time_commands(home, users, items)
        yield from time_endpoints(home, users, items)


def run(data: Path) -> None:
    small = dict(measure(*generate_shop()))
    print("\n### every command and endpoint\n\n| work | small | large |\n| --- | --: | --: |")
    for line, seconds in measure(*sparse_shop(1)):
        print(f"| `{line}` | {shown(small[line])} | {shown(seconds)} |", flush=True)
