"""What a new user waits for: the first demo, and a first large load."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

import graph_peers
import numpy as np
import pandas as pd
import psutil
from commands import command, server
from generated import sparse_shop
from measuring import print_header, print_time

from graphrec.cli.demo import DEMO_HOME
from graphrec.server import Home
from graphrec.server.process import is_server

PROJECT = Path(__file__).parents[1]
RELEASE, RELEASE_COMMIT = "0.3.0", "c93afc7"
EVENTS = 2_000_000


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float


def cost_of(work: Callable[[], object], home: Path) -> Cost:
    """CPU time is that of this process, of the children that have ended, and of the server."""

    def clocks() -> np.ndarray:
        servers = [process for process in psutil.process_iter() if is_server(process.pid, home)]
        cpu = sum(os.times()[:4]) + sum(sum(process.cpu_times()[:2]) for process in servers)
        return np.array([time.perf_counter(), cpu])

    before = clocks()
    work()
    return Cost(*(clocks() - before))


def print_costs(work: str, ours: Cost, peer: str, theirs: Cost) -> None:
    print_time(work, ours.seconds, peer, theirs.seconds)
    print_time("the same, in CPU time", ours.cpu_seconds, peer, theirs.cpu_seconds)


def by_hand(events: pd.DataFrame) -> list[tuple[str, list[dict]]]:
    """The least that stores them: a node for each id, and an edge for each event."""
    steps = [
        (f"CREATE (:{label} {{id: row}})", events[column].unique().tolist())
        for label, column in (("User", "user_id"), ("Item", "item_id"))
    ]
    edges = """
        MATCH (user:User {id: row.user_id}) USING INDEX SEEK user:User(id)
        MATCH (item:Item {id: row.item_id}) USING INDEX SEEK item:Item(id)
        CREATE (user)-[:RATED {count: 1, at: datetime({epochSeconds: row.timestamp})}]->(item)"""
    steps.append((edges, events.to_dict("records")))
    return [(f"UNWIND $rows AS row {text}", rows) for text, rows in steps]


def run_load(data: Path) -> None:
    """Both servers are running when the clock starts. The peer's rows are in memory already."""
    print_header("a first load")
    events = sparse_shop(11)[0].sample(EVENTS, random_state=0)
    events["timestamp"] = np.sort(np.random.default_rng(0).integers(16e8, 17e8, EVENTS))
    with tempfile.TemporaryDirectory() as name:
        file, home, other = (Path(name) / part for part in ("events.csv", "home", "peer"))
        events.to_csv(file, index=False)
        runs = []
        with server(home) as driver:
            ours = cost_of(lambda: runs.append(command(home, "load", file)), home)
            steps = graph_peers.read_schema(driver) + by_hand(events)
        with server(other) as driver:
            theirs = cost_of(lambda: graph_peers.write_graph(driver, steps), other)
    print_costs(f"`load` of {EVENTS:,} dated events", ours, "a hand-written `UNWIND` loop", theirs)
    print_time("its largest process", runs[0])


def first_demo(commit: str) -> Cost:
    """In a fresh copy of the project, with no jars, kernels or bytecode. uv keeps its own cache."""
    with tempfile.TemporaryDirectory() as name:
        copy = Path(name) / "project"
        subprocess.run(["git", "clone", "--quiet", "--no-checkout", PROJECT, copy], check=True)
        subprocess.run(["git", "checkout", "--quiet", commit], cwd=copy, check=True)
        unwanted = ("VIRTUAL_ENV", "PYTHONDONTWRITEBYTECODE")
        environment = {key: value for key, value in os.environ.items() if key not in unwanted}
        environment |= {"GRAPHREC_CACHE": f"{name}/jars", "NUMBA_CACHE_DIR": f"{name}/kernels"}

        def demo() -> None:
            # The release names no version of Python, and does not install on the newest.
            words = ["uv", "run", "--quiet", "--python", sys.base_prefix, "graphrec", "demo"]
            subprocess.run(words, cwd=copy, env=environment, stdout=sys.stderr, check=True)

        try:
            return cost_of(demo, copy / DEMO_HOME)
        finally:
            Home(copy / DEMO_HOME).stop()


def run_demo(data: Path) -> None:
    """Of the last commit, so changes that are not committed do not count."""
    print_header("the first demo")
    head = subprocess.check_output(["git", "rev-parse", "HEAD"], cwd=PROJECT, text=True).strip()
    work = "`uv run graphrec demo`, with nothing cached"
    print_costs(work, first_demo(head), RELEASE, first_demo(RELEASE_COMMIT))
