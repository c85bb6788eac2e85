"""Writing a build beside the one that serves."""

import json
from collections.abc import Callable, Iterator, Mapping
from itertools import chain
from typing import Any

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, csr_from
from graphrec.core.workers import Workers
from graphrec.model.model import Exhibits, Model
from graphrec.settings import Settings
from graphrec.store.batches import (
    NODES,
    as_lists,
    by_place,
    disjoint_rounds,
    in_lanes,
    nullable,
    slices,
)
from graphrec.store.database import Database
from graphrec.store.packing import pack_arrays, pack_links, pack_record, pack_rows

MOST_WRITERS = 4
KIT_PART = 2**22  # bytes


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
        "settings": settings.model_dump_json(exclude={"threads", "scheduler"}),
        "fitted": json.dumps(exhibits.fitted),
        "revision": revision,
        "userRows": list(model.user_rows),
        "clusters": len(exhibits.cluster_labels),
        "trustEdges": len(model.graph.targets),
        # A build with a cut-off time is a record of the past.
        "live": bool(exhibits.kits) and not settings.until,
        "likedFrom": exhibits.kits["user kit"].weighting.scale.middle if exhibits.kits else None,
    }
    begun = database.change(lambda change, _: change.run("begin_build", properties=properties))
    build: int = begun[0]["number"]
    writer = _Writer(database, build, model)
    rows = (
        len(model.overview.item_clusters)
        + len(model.user_keys)
        + len(exhibits.global_trust.indices)
    )
    rows += len(exhibits.similar_items.indices) + len(model.graph.targets)
    with workers.progress.task("Writing the build", rows) as advance:
        database.write("create_clusters", build=build, labels=exhibits.cluster_labels)
        writer.write_kits(exhibits.kits if properties["live"] else {})
        lanes = [
            writer.write_items(exhibits.similar_items),
            writer.write_users(exhibits.global_trust),
        ]
        in_lanes(advance, lanes if workers.count > 1 else [chain(*lanes)])
        writer.write_trust(exhibits.passed, min(workers.count, MOST_WRITERS), advance)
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

    def __init__(self, database: Database, build: int, model: Model) -> None:
        self.database, self.build, self.model = database, build, model

    def write_items(self, similar: Csr) -> Iterator[int]:
        overview, keys = self.model.overview, self.model.overview.item_keys
        arrays = overview._asdict()
        packed = [pack_arrays({**arrays.pop("extras"), **arrays})]
        self._write("create_packed", name="overview", keys=[0], bytes=packed)
        for batch in slices(len(overview.item_clusters)):
            items = np.arange(batch.start, batch.stop)
            write_placing(
                self._write, keys, items, overview.item_clusters[batch], self._cluster_count
            )
            yield len(items)
        links = self.model.links
        for batch in slices(links.rows.n_rows, NODES):
            packed = pack_links(links.take(np.arange(batch.start, batch.stop)))
            self._write("create_packed", name="links", keys=keys[batch].tolist(), bytes=packed)
            yield 0
        for batch in slices(similar.n_rows, 2 * NODES):
            items = np.arange(batch.start, batch.stop)
            write_similar(self._write, keys, items, some := similar.take(items))
            yield len(some.indices)

    def write_kits(self, kits: Mapping[str, Any]) -> None:
        for name, kit in kits.items():
            packed = pack_record(kit)
            for number, part in enumerate(slices(len(packed), KIT_PART)):
                self._write("create_packed", name=name, keys=[number], bytes=[packed[part]])

    def write_users(self, global_trust: Csr) -> Iterator[int]:
        model = self.model
        for batch in slices(len(model.user_keys), 2 * NODES):
            users, keys = np.arange(batch.start, batch.stop), model.user_keys[batch]
            for name, rows in {"preferences": model.preferences, **model.user_rows}.items():
                packed = pack_rows(rows.take(users))
                self._write("create_packed", name=name, keys=keys.tolist(), bytes=packed)
            members = global_trust.take(users).transposed(self._cluster_count)
            self._write(
                "create_active_in",
                members=as_lists(members, keys[members.indices]),
                values=as_lists(members, members.data),
            )
            yield len(users) + len(members.indices)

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
            return [group[batch] for batch in slices(len(group))]

        for groups in disjoint_rounds(sources, graph.targets, writers):
            in_lanes(write, list(map(by_batch, groups)))

    @property
    def _cluster_count(self) -> int:
        return len(self.model.overview.cluster_similarity)

    def _write(self, query: str, **parameters: object) -> None:
        self.database.write(query, build=self.build, **parameters)


def _unless(values: Floats, usual: float) -> list[float | None] | None:
    return nullable(np.where(values == usual, np.nan, values))
