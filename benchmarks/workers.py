"""`serve` with one worker and with two: lists a second, and the memory of all its processes."""

from pathlib import Path

import psutil
import uvloop
from changes import serving
from events import CONNECTIONS, SECONDS, Events, ask, built, seconds_to_follow
from measuring import print_header

import graphrec

EVENT_ROUNDS = 3


def megabytes(service: psutil.Process) -> float:
    """PSS, which counts a page once in all, however many processes share it. It needs Linux."""
    processes = service, *service.children()
    return sum(process.memory_full_info().pss for process in processes) / 2**20


def time_workers(home: Path, events: Events, workers: int) -> None:
    def print_lists(when: str) -> None:
        rate = len(uvloop.run(ask(port, events.gets(), CONNECTIONS))) / SECONDS
        work = f"lists with `--workers {workers}`{when}"
        print(f"| {work} | {rate:,.0f} a second | {megabytes(service):.0f} MB | | | |", flush=True)

    command = "-m", "graphrec", "serve", "--home", home, "--port", 0, "--workers", workers
    with serving(*command) as port, graphrec.connect(home) as shop:
        (service,) = [own for own in psutil.Process().children() if "serve" in own.cmdline()]
        print_lists("")
        posts = events.posts("view", "view", "like", "view", "purchase")
        sent = sum(len(uvloop.run(ask(port, posts, CONNECTIONS))) for _ in range(EVENT_ROUNDS))
        seconds_to_follow(shop)
        print_lists(f", after {sent:,} events")


def run(name: str, data: Path) -> None:
    print_header(f"{name}: workers")
    with built(name, data) as (home, _, events):
        for workers in (1, 2):
            time_workers(home, events, workers)
