"""Fetching jars from a Maven repository, trusting only the lock."""

import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from pathlib import Path

import requests
from jgo.constants import MAVEN_CENTRAL_URL
from urllib3.exceptions import InvalidHeader
from urllib3.util import Retry

from graphrec.core.progress import Progress
from graphrec.errors import DatabaseError
from graphrec.server.jars import Jar

MIRROR_VARIABLE = "GRAPHREC_MAVEN_MIRROR"
THREADS = 8
ATTEMPTS = 3
TIMEOUT_SECONDS = 10
# When a busy repository does not say how long to wait, and the most that it may ask for.
USUAL_WAIT_SECONDS, LONGEST_WAIT_SECONDS = 5, 120


class _RepositoryBusyError(DatabaseError):
    def __init__(self, response: requests.Response) -> None:
        super().__init__(*_failure(f"is busy (HTTP {response.status_code})").args)
        try:
            self.seconds = Retry().parse_retry_after(response.headers["Retry-After"])
        except KeyError, InvalidHeader, ValueError, OverflowError:
            self.seconds = USUAL_WAIT_SECONDS


def download(jars: Sequence[Jar], installation: Path, scratch: Path, progress: Progress) -> None:
    """Fetch each jar into `scratch`, check it, and move it into the installation."""
    abandoned = threading.Event()
    one_at_a_time = threading.Lock()
    waits_told = set[int]()

    def wait(seconds: float) -> None:
        with one_at_a_time:
            if round(seconds) not in waits_told:
                progress.note(f"The repository is busy. Trying again in {seconds:.0f} seconds.")
            waits_told.add(round(seconds))
        abandoned.wait(seconds)

    def fetch(jar: Jar) -> None:
        reported = 0

        def report(received: int) -> None:
            nonlocal reported
            if abandoned.is_set():
                raise CancelledError
            if reported < received <= jar.size:  # a second attempt must not count twice
                with one_at_a_time:
                    advance(received - reported)
                reported = received

        for attempts_left in reversed(range(ATTEMPTS)):
            report(0)
            try:
                _fetch_checked(jar, scratch / jar.name, report)
                break
            except _RepositoryBusyError as busy:
                if not attempts_left or busy.seconds > LONGEST_WAIT_SECONDS:
                    raise
                wait(busy.seconds)
            except DatabaseError:
                if not attempts_left:
                    raise
        (installation / jar.folder).mkdir(exist_ok=True)
        (scratch / jar.name).replace(installation / jar.folder / jar.name)

    scratch.mkdir(exist_ok=True)
    with (
        progress.task("Downloading Neo4j", sum(jar.size for jar in jars)) as advance,
        ThreadPoolExecutor(THREADS) as pool,
    ):
        try:
            largest_first = sorted(jars, key=lambda jar: -jar.size)
            for fetched in as_completed([pool.submit(fetch, jar) for jar in largest_first]):
                fetched.result()
        finally:
            abandoned.set()  # on a failure or Ctrl-C, the other threads give up at once


def _fetch_checked(jar: Jar, path: Path, report: Callable[[int], None]) -> None:
    """jgo's own download sleeps through a 429 where Ctrl-C cannot reach it."""
    repository = (os.environ.get(MIRROR_VARIABLE) or MAVEN_CENTRAL_URL).rstrip("/")
    url = "/".join([repository, *jar.group.split("."), jar.artifact, jar.version, jar.name])
    try:
        with requests.get(url, stream=True, timeout=TIMEOUT_SECONDS) as response:
            if response.status_code in (429, 503):
                raise _RepositoryBusyError(response)
            if response.status_code != 200:
                raise _failure(f"did not supply {jar.name} (HTTP {response.status_code})")
            with path.open("wb") as file:
                for chunk in response.iter_content(2**16):
                    file.write(chunk)
                    report(file.tell())
    except requests.RequestException:
        raise _failure("cannot be reached") from None  # its URL may hold a mirror's password
    if not jar.matches(path):
        raise _failure(f"sent a {jar.name} with the wrong checksum, which was discarded")


def _failure(problem: str) -> DatabaseError:
    if os.environ.get(MIRROR_VARIABLE):
        source, remedy = f"the mirror in {MIRROR_VARIABLE}", "Check that URL and your network"
    else:
        source = "the Maven repository"
        remedy = f"Check your network, or set {MIRROR_VARIABLE} to a mirror's URL,"
    return DatabaseError(
        f"Cannot download Neo4j: {source} {problem}. {remedy} and run the command again; "
        "the download resumes. To use a Neo4j of your own instead, set NEO4J_URI."
    )
