"""When the builds that were replaced are removed, and by whom.

Deleting an edge costs Neo4j nearly as much as writing one, and no list waits for it. So in a home,
whose server outlives the command, a process of its own removes a large build. It runs this module.
"""

import sys
from contextlib import AbstractContextManager, nullcontext, suppress
from pathlib import Path

from graphrec.connection import Connection
from graphrec.core.progress import SILENT
from graphrec.core.workers import Workers
from graphrec.errors import GraphrecError
from graphrec.server import Home
from graphrec.server.folder import Folder
from graphrec.server.locking import exclusively
from graphrec.server.process import reap, spawn_detached
from graphrec.store.current import find_build
from graphrec.store.database import Database
from graphrec.store.old_builds import read_builds_before, remove_builds_before

# Fewer are deleted in about the time that a process takes to start.
MANY_EDGES = 100_000


def clean_up_after(database: Database, build: int, home: Home | None, workers: Workers) -> None:
    """A user who was forgotten is out of every table by the time that this returns."""
    old = read_builds_before(database, build)
    if home and old.edges >= MANY_EDGES and not old.forgotten:
        with suppress(OSError):  # then this process does it
            _start_cleanup(home)
            workers.progress.note("The old build is being removed in the background.")
            return
    remove_builds_before(database, build, workers)


def clean_up(database: Database, home: Home | None, workers: Workers) -> None:
    """Remove all builds before the one that serves, after any other process that is at it."""
    with _alone(home, workers):
        if serving := find_build(database):
            remove_builds_before(database, serving.number, workers)


def _alone(home: Home | None, workers: Workers) -> AbstractContextManager[None]:
    if home is None:
        return nullcontext()
    waiting = "Waiting until the build before last has been removed"
    return exclusively(Folder(home.path).cleanup_lock, workers.progress, waiting)


def _start_cleanup(home: Home) -> None:
    # -P keeps the working folder's files from being imported.
    command = [sys.executable, "-P", "-m", __name__, str(home.path)]
    reap(spawn_detached(command, Folder(home.path).cleanup_log))


def _main(path: Path) -> None:
    connection = Connection(path, None, None, None, None, SILENT)
    connection.starts_server = False
    try:
        clean_up(connection.database, connection.home, Workers(1))
    except GraphrecError as error:
        sys.exit(f"The next build will remove the rest. {error}")
    finally:
        connection.close()


if __name__ == "__main__":
    _main(Path(sys.argv[1]))
