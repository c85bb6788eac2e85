"""Removing the builds that no longer serve."""

import numpy as np

from graphrec.core.workers import Workers
from graphrec.store.batches import NODES, ROWS, slices
from graphrec.store.database import Database
from graphrec.store.facts import read_items, read_users


def remove_builds_before(database: Database, build: int, workers: Workers) -> None:
    """Build nodes go last, so that the next build finishes a removal that was cut short."""
    if not database.read_one("has_old_builds", build=build)["found"]:
        return

    def delete_all(name: str, **more: object) -> None:
        while database.write(name, build=build, limit=ROWS, **more)[0]["deleted"] == ROWS:
            pass

    keys = np.union1d(read_users(database).keys, read_items(database).keys)
    with workers.progress.task("Removing the old build", len(keys)) as advance:
        for batch in slices(len(keys), NODES // 4):
            delete_all("delete_old_edges", keys=keys[batch].tolist())
            advance(batch.stop - batch.start)
        delete_all("delete_old_nodes")


def abandon(database: Database, build: int, workers: Workers) -> None:
    """Remove what a build has written that will never serve."""
    database.write("abandon_build", build=build)
    remove_builds_before(database, build + 1, workers)
