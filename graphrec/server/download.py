"""Fetching jars from a Maven repository, builder only the lock."""

import logging
import os
import threading
from collections.abc import Callable, Sequence
from concurrent.futures import CancelledError, ThreadPoolExecutor, as_completed
from contextlib import nullcontext
from pathlib import Path

from jgo.maven import MavenContext, PythonResolver

from graphrec.core.progress import Progress
from graphrec.errors import DatabaseError
from graphrec.server.jars import Jar

MIRROR_VARIABLE = "GRAPHREC_MAVEN_MIRROR"
THREADS = 8
ATTEMPTS = 2
TIMEOUT_SECONDS = 10

# jgo warns of checksums on standard error; a jar that differs from the lock is our error.
logging.getLogger("jgo").addHandler(logging.NullHandler())


def download(jars: Sequence[Jar], installation: Path, scratch: Path, progress: Progress) -> None:
    """Fetch each jar into `scratch`, check it, and move it into the installation."""
    abandoned = threading.Event()
    one_at_a_time = threading.Lock()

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
                path = _fetch_checked(jar, scratch / f"{jar.name}.{attempts_left}", report)
                break
            except DatabaseError:
                if not attempts_left:
                    raise
        (installation / jar.folder).mkdir(exist_ok=True)
        path.replace(installation / jar.folder / jar.name)
        report(jar.size)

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


def _fetch_checked(jar: Jar, scratch: Path, report: Callable[[int], None]) -> Path:
    received = 0

    def count(amount: int) -> None:
        nonlocal received
        received += amount
        report(received)

    mirror = os.environ.get(MIRROR_VARIABLE)
    maven = MavenContext(
        resolver=PythonResolver(progress_callback=lambda name, size: nullcontext(count)),
        repo_cache=scratch,
        remote_repos={"mirror": mirror.rstrip("/")} if mirror else None,
        timeout=TIMEOUT_SECONDS,
    )
    component = maven.project(jar.group, jar.artifact).at_version(jar.version)
    # These errors quote the URL, which may hold a mirror's password: hence `from None`.
    try:
        path = component.artifact(classifier=jar.classifier).resolve()
    except RuntimeError:
        raise _failure(f"did not supply {jar.name}") from None
    except OSError as error:
        if error.errno is not None:  # from the disk: the errors of requests have no number
            raise
        raise _failure("cannot be reached") from None
    if not jar.matches(path):
        raise _failure(f"sent a {jar.name} with the wrong checksum, which was discarded")
    return path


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
