"""Writing a build beside the one that serves, making it current, and removing the old."""

import json
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphrec.engine.arrays import Ints, Rows, rows_from
from graphrec.engine.workers import Workers
from graphrec.errors import DatabaseError
from graphrec.methods.model import Exhibits, Model
from graphrec.settings import Settings
from graphrec.store.batches import NODES, ROWS, disjoint_rounds, slices
from graphrec.store.database import Database
from graphrec.store.facts import read_items, read_users
from graphrec.store.packing import pack_arrays, pack_links, pack_rows

MOST_WRITERS = 4


def save_build(
    database: Database,
    model: Model,
    exhibits: Exhibits,
    settings: Settings,
    revision: int,
    workers: Workers,
) -> int:
    """Returns the build's number. `revision` is the one at which the facts were read."""
    properties = {
        "method": settings.method,
        "settings": settings.model_dump_json(exclude={"threads"}),
        "fitted": json.dumps(exhibits.fitted),
        "revision": revision,
        "userRows": list(model.user_rows),
        "clusters": len(exhibits.cluster_labels),
        "trustEdges": len(model.graph.targets),
    }
    begun = database.change(lambda change, _: change.run("begin_build", properties=properties))
    build: int = begun[0]["number"]
    writer = _Writer(database, build, model)
    rows = (
        len(model.overview.item_clusters)
        + len(model.user_keys)
        + len(exhibits.global_trust.columns)
    )
    rows += len(exhibits.similar_items.columns) + len(model.graph.targets)
    with workers.progress.task("Writing the build", rows) as advance:
        database.write("create_clusters", build=build, labels=exhibits.cluster_labels)
        with ThreadPoolExecutor(min(workers.count, 2)) as pool:
            items = pool.submit(writer.write_items, exhibits.similar_items, advance)
            writer.write_users(exhibits.global_trust, advance)
            items.result()
        writer.write_trust(min(workers.count, MOST_WRITERS), advance)
    if not database.change(lambda change, _: change.run("switch_build", build=build))[0][0]:
        _remove_builds_before(database, build + 1, workers)
        raise DatabaseError("A build that began later has finished first, and serves instead.")
    if database.read_one("has_old_builds", build=build)["found"]:
        _remove_builds_before(database, build, workers)
    return build


class _Writer:
    def __init__(self, database: Database, build: int, model: Model) -> None:
        self.database, self.build, self.model = database, build, model

    def write_items(self, similar: Rows, advance: Callable[[int], None]) -> None:
        overview, keys = self.model.overview, self.model.overview.item_keys
        arrays = overview._asdict()
        packed = [pack_arrays({**arrays.pop("extras"), **arrays})]
        self._write("create_packed", name="overview", keys=[0], bytes=packed)
        for batch in slices(len(overview.item_clusters)):
            items = np.arange(batch.start, batch.stop)
            members = rows_from(overview.item_clusters[batch], items, 1, self._cluster_count)
            self._write("create_in_cluster", members=_lists(members, keys[members.columns]))
            advance(len(items))
        links = self.model.links
        for batch in slices(links.rows.height, NODES):
            packed = pack_links(links.take(np.arange(batch.start, batch.stop)))
            self._write("create_packed", name="links", keys=keys[batch].tolist(), bytes=packed)
        sources = similar.owners
        for batch in slices(len(sources)):
            self._write(
                "create_similar_to",
                sources=keys[sources[batch]].tolist(),
                targets=keys[similar.columns[batch]].tolist(),
                scores=similar.values[batch].tolist(),
            )
            advance(batch.stop - batch.start)

    def write_users(self, global_trust: Rows, advance: Callable[[int], None]) -> None:
        model = self.model
        for batch in slices(len(model.user_keys), 2 * NODES):
            users, keys = np.arange(batch.start, batch.stop), model.user_keys[batch]
            for name, rows in {"preferences": model.preferences, **model.user_rows}.items():
                packed = pack_rows(rows.take(users))
                self._write("create_packed", name=name, keys=keys.tolist(), bytes=packed)
            members = global_trust.take(users).transposed(self._cluster_count)
            self._write(
                "create_active_in",
                members=_lists(members, keys[members.columns]),
                values=_lists(members, members.values),
            )
            advance(len(users) + len(members.columns))

    def write_trust(self, writers: int, advance: Callable[[int], None]) -> None:
        graph, keys, sources = self.model.graph, self.model.user_keys, self.model.graph.sources

        def write(edges: Ints) -> None:
            self._write(
                "create_trusts",
                sources=keys[sources[edges]].tolist(),
                targets=keys[graph.targets[edges]].tolist(),
                clusters=graph.clusters[edges].tolist(),
                trust=graph.trust[edges].tolist(),
                affinity=graph.affinity[edges].tolist(),
                pheromone=graph.pheromone[edges].tolist(),
            )
            advance(len(edges))

        with ThreadPoolExecutor(writers) as pool:
            for groups in disjoint_rounds(sources, graph.targets, writers):
                # Edges of one cluster meet the same users, which spares the server locks and pages.
                groups = [g[np.argsort(graph.clusters[g], kind="stable")] for g in groups]
                # One batch per writer at a time, so that Ctrl-C waits for no more than that.
                for batch in slices(max(map(len, groups))):
                    list(pool.map(write, [group[batch] for group in groups]))

    @property
    def _cluster_count(self) -> int:
        return len(self.model.overview.cluster_similarity)

    def _write(self, query: str, **parameters: object) -> None:
        self.database.write(query, build=self.build, **parameters)


def _lists(rows: Rows, entries: NDArray[Any]) -> list[object]:
    return [entries[a:b].tolist() for a, b in pairwise(rows.starts.tolist())]


def _remove_builds_before(database: Database, build: int, workers: Workers) -> None:
    """Build nodes go last, so that the next build finishes a removal that was cut short."""
    keys = np.union1d(read_users(database).keys, read_items(database).keys)
    with workers.progress.task("Removing the old build", len(keys)) as advance:
        for batch in slices(len(keys), NODES // 4):
            database.write("delete_old_edges", keys=keys[batch].tolist(), build=build)
            advance(batch.stop - batch.start)
        while database.write("delete_old_nodes", build=build, limit=ROWS)[0]["deleted"]:
            pass
