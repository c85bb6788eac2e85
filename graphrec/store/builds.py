"""Writing a build beside the one that serves."""

from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, csr_from
from graphrec.core.workers import Workers
from graphrec.methods.base import GraphExtras
from graphrec.model.model import Model
from graphrec.model.specs import ITEM_CLUSTERS
from graphrec.model.tables import Scope
from graphrec.store.batches import (
    EDGES,
    as_lists,
    by_place,
    disjoint_rounds,
    in_lanes,
    nullable,
    slices,
)
from graphrec.store.database import Database
from graphrec.store.manifest import FOR_LISTS, Manifest
from graphrec.store.packing import NODE_NAMES, Arrays, as_arrays, pack_arrays, pack_rows
from graphrec.store.schema import FORMAT

MOST_WRITERS = 4
# In one transaction. Each has a few edges, and an item's rows take kilobytes.
USERS, ITEMS = EDGES // 4, EDGES // 8
RECORD_PART = 2**22  # bytes


def save_build(
    database: Database,
    model: Model,
    extras: GraphExtras,
    kinds: list[str],
    properties: Mapping[str, Any],
    workers: Workers,
) -> int:
    """Returns the build's number. `properties` go on its node."""
    n_edges = len(model.graph.targets)
    counts = {"clusters": len(extras.cluster_labels), "trustEdges": n_edges, "format": FORMAT}
    begun = database.change(
        lambda change, _: change.run("begin_build", properties={**properties, **counts})
    )
    build: int = begun[0]["number"]
    writer = _Writer(database, build, model, extras)
    rows = len(model.items) + len(model.user_keys) + n_edges
    with workers.progress.task("Writing the build", rows) as advance:
        database.write("create_clusters", build=build, labels=extras.cluster_labels)
        writer.write_records(Manifest(list(model.tables), model.blend, kinds))
        lanes = [writer.write_items(), writer.write_users()]
        in_lanes(advance, lanes if workers.count > 1 else [chain(*lanes)])
        writer.write_trust(extras.passed, min(workers.count, MOST_WRITERS), advance)
    return build


def write_placing(
    write: Callable[..., Any], keys: Ints, items: Ints, clusters: Ints, cluster_count: int
) -> None:
    members = csr_from(clusters, items, 1, cluster_count)
    write("create_in_cluster", members=as_lists(members, keys[members.indices]))


def write_similar(write: Callable[..., Any], keys: Ints, items: Ints, similar: Csr) -> None:
    """`similar` has a row for each of `items`, which are positions in `keys`."""
    write(
        "create_similar_to",
        sources=keys[items[similar.row_ids]].tolist(),
        targets=keys[similar.indices].tolist(),
        scores=similar.data.tolist(),
    )


class _Writer:
    """Its generators write a batch at each step, and yield the rows that it had."""

    def __init__(self, database: Database, build: int, model: Model, extras: GraphExtras) -> None:
        self.database = database
        self.build = build
        self.model = model
        self.extras = extras

    def write_records(self, manifest: Manifest) -> None:
        """The tables that are not sliced."""
        unsliced = {spec: table for spec, table in self.model.tables.items() if not spec.is_sliced}
        for_lists = as_arrays({spec: own for spec, own in unsliced.items() if spec.is_read_first})
        for_lists["manifest"] = np.array(manifest.to_json().encode())
        for_lists["item_keys"] = self.model.items.keys
        self._write_record(FOR_LISTS, for_lists)
        for spec, table in unsliced.items():
            if not spec.is_read_first:
                self._write_record(spec.name, as_arrays({spec: table}))

    def write_items(self) -> Iterator[int]:
        keys, n_clusters = self.model.items.keys, len(self.extras.cluster_labels)
        for batch in slices(len(keys), ITEMS):
            items = np.arange(batch.start, batch.stop)
            self._write_rows(Scope.ITEM_ROWS, keys[batch], items)
            if self.model.has(ITEM_CLUSTERS):
                clusters = self.model.table(ITEM_CLUSTERS)["cluster"][batch]
                write_placing(self._write, keys, items, clusters, n_clusters)
                write_similar(self._write, keys, items, self.extras.similar_items.take(items))
            yield len(items)

    def write_users(self) -> Iterator[int]:
        for batch in slices(len(self.model.user_keys), USERS):
            users, keys = np.arange(batch.start, batch.stop), self.model.user_keys[batch]
            self._write_rows(Scope.USER_ROWS, keys, users)
            members = self.extras.global_trust.take(users)
            members = members.transposed(len(self.extras.cluster_labels))
            self._write(
                "create_active_in",
                members=as_lists(members, keys[members.indices]),
                values=as_lists(members, members.data),
            )
            yield len(users)

    def write_trust(
        self, passed: Floats | None, writers: int, advance: Callable[[int], None]
    ) -> None:
        graph, keys, sources = self.model.graph, self.model.user_keys, self.model.graph.sources

        def write(edges: Ints) -> None:
            first = graph.first_pheromone[edges].astype(float)
            self._write(
                "create_trusts",
                users=by_place(
                    keys[np.column_stack([sources[edges], graph.targets[edges]]).ravel()]
                ),
                clusters=graph.clusters[edges].tolist(),
                trust=graph.trust[edges].tolist(),
                affinity=graph.affinity[edges].tolist(),
                first=first.tolist(),
                learned=_unless(graph.pheromone[edges] / first, 1),
                passed=None if passed is None else _unless(passed[edges], 0),
            )
            advance(len(edges))

        def by_batch(group: Ints) -> list[Ints]:
            # Edges of one cluster meet the same users, which spares the server locks and pages.
            group = group[np.argsort(graph.clusters[group], kind="stable")]
            return [group[batch] for batch in slices(len(group), EDGES)]

        for groups in disjoint_rounds(sources, graph.targets, writers):
            in_lanes(write, list(map(by_batch, groups)))

    def _write_record(self, name: str, arrays: Arrays) -> None:
        packed = pack_arrays(arrays)
        for number, part in enumerate(slices(len(packed), RECORD_PART)):
            self._write("create_packed", name=name, keys=[number], rows=[{"bytes": packed[part]}])

    def _write_rows(self, scope: Scope, keys: Ints, rows: Ints) -> None:
        tables = {
            spec: table.take(rows)
            for spec, table in self.model.tables.items()
            if spec.scope == scope and spec.is_sliced
        }
        if tables:
            name = NODE_NAMES[scope]
            self._write("create_packed", name=name, keys=keys.tolist(), rows=pack_rows(tables))

    def _write(self, query: str, **parameters: object) -> None:
        self.database.write(query, build=self.build, **parameters)


def _unless(values: Floats, usual: float) -> list[float | None] | None:
    return nullable(np.where(values == usual, np.nan, values))
