"""Clocks, and a table of figures beside their peers'."""

import os
import statistics
import subprocess
import sys
import time
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple


class Process(NamedTuple):
    seconds: float
    megabytes: float


def seconds(work: Callable[[], Any]) -> float:
    start = time.perf_counter()
    work()
    return time.perf_counter() - start


def median_seconds(work: Callable[[Any], Any], inputs: Iterable[Any]) -> float:
    """The first half of the inputs only warms up."""
    times = [seconds(lambda given=given: work(given)) for given in inputs]
    return statistics.median(times[len(times) // 2 :])


def python(*arguments: object, repeats: int = 1) -> Process:
    """The median run of a fresh interpreter."""
    # A child's peak memory starts from its parent's, so a small process stands between.
    launcher = (
        "import resource, subprocess, sys, time; start = time.perf_counter(); "
        "subprocess.run(sys.argv[1:], stdout=subprocess.DEVNULL, check=True); "
        "print(time.perf_counter() - start, resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss)"
    )
    command = [sys.executable, "-c", launcher, sys.executable, *map(str, arguments)]
    # Users' installations keep compiled bytecode.
    environment = {k: v for k, v in os.environ.items() if k != "PYTHONDONTWRITEBYTECODE"}
    runs = []
    for _ in range(repeats):
        done = subprocess.run(command, capture_output=True, text=True, env=environment)
        if done.returncode:
            raise SystemExit(done.stderr)
        elapsed, peak = map(float, done.stdout.split())
        runs.append(Process(elapsed, peak / (2**20 if sys.platform == "darwin" else 2**10)))
    return sorted(runs)[len(runs) // 2]


def print_header(title: str) -> None:
    print(f"\n### {title}\n\n| work | graphrec | peak memory | peer | peer's figure | ratio |")
    print("| --- | --: | --: | --- | --: | --: |", flush=True)


def shown(seconds: float) -> str:
    return f"{seconds:.3g} s" if seconds >= 0.1 else f"{seconds * 1000:.3g} ms"


def print_time(work: str, ours: float | Process, peer: str = "", theirs: float = 0) -> None:
    elapsed, memory = (ours[0], f"{ours[1]:.0f} MB") if isinstance(ours, Process) else (ours, "")
    beside = f"{shown(theirs)} | {elapsed / theirs:.2f}" if peer else " | "
    print(f"| {work} | {shown(elapsed)} | {memory} | {peer} | {beside} |", flush=True)


def print_score(work: str, ours: float, peer: str, theirs: float) -> None:
    ratio = f"{ours / theirs:.2f}" if theirs else ""
    print(f"| {work} | {ours:.4f} | | {peer} | {theirs:.4f} | {ratio} |", flush=True)


def print_rate(work: str, ours: float, peer: str = "", theirs: float = 0) -> None:
    beside = f"{theirs:,.0f} a second | {ours / theirs:.2f}" if peer else " | "
    print(f"| {work} | {ours:,.0f} a second | | {peer} | {beside} |", flush=True)
