"""Faults at counted commits, and a graph's contents in a form that two runs can share."""

import itertools
import multiprocessing
import os
import random
import signal
import threading
from collections import Counter
from contextlib import contextmanager
from typing import NamedTuple
from unittest.mock import patch

import psutil
from click.testing import CliRunner
from serving import eventually
from threadpoolctl import threadpool_limits

from graphrec.cli import main
from graphrec.server.folder import Folder
from graphrec.store.database import Database

HUNG_SECONDS = 180

# These tell when and in how many steps a graph came about, not what it holds.
HISTORY = {"revision", "factRevision", "builds", "build", "startedAt", "placed", "until", "bytes"}
HISTORY |= {"listedAt", "deriver", "derivedAt", "removals"}
CONTENTS = """
OPTIONAL MATCH (current:Build {current: true})
CALL () {
  MATCH (node) RETURN labels(node)[0] AS kind, [] AS ends, properties(node) AS own
  UNION ALL
  MATCH (a)-[edge]->(b)
  RETURN type(edge) AS kind, [coalesce(a.id, a.iri), coalesce(b.id, b.iri)] AS ends,
    properties(edge) AS own
}
RETURN kind, ends, own, coalesce(own.build = current.number, true) AS serves
"""


class Point(NamedTuple):
    """Just before or just after the commit with this number, from 0."""

    commit: int
    after: bool


# With this, the long tests try every point and every server, which takes over an hour.
TEST_ALL = os.environ.get("GRAPHREC_TEST_ALL") == "1"
LONG_POINTS = 2


def points(commits, seed, long, sides=(False, True)):
    """In a seeded order: the first for the quick run, and the next few for the long one."""
    every = [Point(commit, after) for commit in range(commits) for after in sides]
    random.Random(seed).shuffle(every)
    return every[1 : None if TEST_ALL else 1 + LONG_POINTS] if long else every[:1]


@contextmanager
def striking(point=None, strike=None):
    """Call `strike` at the point. Yields a list that grows by one with each commit."""
    transact, numbers, commits = Database.transact, itertools.count(), []
    struck = threading.Lock()

    def reach(*here):
        if here == point and struck.acquire(blocking=False):
            strike()

    def counted(database, work, **options):
        def up_to_commit(transaction):
            result = work(transaction)
            transaction.flush()
            reach(number, False)
            return result

        number = next(numbers)
        result = transact(database, up_to_commit, **options)
        commits.append(number)
        reach(number, True)
        return result

    with patch.object(Database, "transact", counted):
        yield commits
    assert point is None or struck.locked(), f"{point} was never reached"


def run(home, arguments):
    return CliRunner().invoke(
        main, ["--home", str(home.path), *map(str, arguments)], catch_exceptions=False
    )


def signalled(home, arguments, point, number):
    """Run a command in a child that sends itself a signal. Returns its exit code and output.

    A forked child has the imports and the kernels already.
    """

    def child():
        signal.signal(signal.SIGINT, signal.default_int_handler)
        # OpenMP's threads do not survive a fork.
        with threadpool_limits(1), striking(point, lambda: os.kill(os.getpid(), number)):
            result = run(home, arguments)
        output.put(result.output)
        raise SystemExit(result.exit_code)

    context = multiprocessing.get_context("fork")
    output, process = context.SimpleQueue(), context.Process(target=child)
    process.start()
    process.join(HUNG_SECONDS)
    code = process.exitcode
    process.kill()
    return code, "" if output.empty() else output.get()


@contextmanager
def opened(home):
    """A connection of its own, since the server may have been started again."""
    address = home.start()
    with Database.open(address.uri, (address.user, address.password), None).driver as driver:
        yield driver


def empty(home):
    with opened(home) as driver:
        driver.execute_query("MATCH (node) DETACH DELETE node")


def kill_server(home):
    psutil.Process(Folder(home.path).read_record().pid).kill()
    eventually(home.has_crashed)


def contents(home):
    """Every node and edge. What a build that does not serve has left is marked so."""

    def plain(value):
        if isinstance(value, list):
            return tuple(map(plain, value))
        return f"{value:.5g}" if isinstance(value, float) else str(value)

    found = Counter()
    with opened(home) as driver:
        records = driver.execute_query(CONTENTS).records
    for kind, ends, own, serves in records:
        skipped = HISTORY | ({"number"} if kind == "Build" else set())
        kept = sorted((name, plain(value)) for name, value in own.items() if name not in skipped)
        found[kind, *ends, *kept, "" if serves else "left over"] += 1
    return found


def differences(found, expected):
    """A few of each kind, since whole graphs make a failure unreadable."""
    sides = {"extra": found - expected, "missing": expected - found}
    return {side: (rows.total(), list(rows)[:3]) for side, rows in sides.items() if rows}
