"""Removing the builds that no longer serve."""

from typing import NamedTuple

import numpy as np

from graphrec.core.workers import Workers
from graphrec.store.batches import EDGES, slices
from graphrec.store.database import Database
from graphrec.store.facts import read_items, read_users

# So many users have about as many edges as one transaction takes.
KEYS = EDGES // 40


class OldBuilds(NamedTuple):
    """`forgotten` is whether they may have been fitted on a user who is gone since."""

    builds: int
    edges: int
    forgotten: bool


def read_builds_before(database: Database, build: int) -> OldBuilds:
    return OldBuilds._make(database.read_one("read_old_builds", build=build))


def remove_builds_before(database: Database, build: int, workers: Workers) -> None:
    """Build nodes go last, so that the next build finishes a removal that was cut short."""
    if not read_builds_before(database, build).builds:
        return

    def delete_all(name: str, **more: object) -> None:
        while database.write(name, build=build, limit=EDGES, **more)[0]["deleted"] == EDGES:
            pass

    keys = np.union1d(read_users(database).keys, read_items(database).keys)
    with workers.progress.task("Removing the old build", len(keys)) as advance:
        for batch in slices(len(keys), KEYS):
            delete_all("delete_old_rows", keys=keys[batch].tolist())
            advance(batch.stop - batch.start)
        delete_all("delete_old_nodes")


def abandon(database: Database, build: int, workers: Workers) -> None:
    """Remove what a build has written that will never serve."""
    database.write("abandon_build", build=build)
    remove_builds_before(database, build + 1, workers)
