"""The current build, read back: one user's slice of it, or the whole."""

import json
from dataclasses import replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from graphrec.engine.arrays import Ints, Rows, empty_rows, positions
from graphrec.engine.graph import TrustGraph, trust_graph
from graphrec.engine.links import Links, no_links
from graphrec.engine.workers import Workers
from graphrec.errors import DatabaseError, NoBuildError
from graphrec.methods.model import Model, Overview, Surroundings
from graphrec.store.batches import NODES, slices
from graphrec.store.database import Database
from graphrec.store.packing import unpack_arrays, unpack_links, unpack_rows

EDGE_TYPES = (np.int64, np.int64, np.int32, np.float32, np.float32, np.float32, np.float32)


class Current(NamedTuple):
    """The build that serves. `built_at` is the revision at which it read the facts."""

    number: int
    started: int
    revision: int
    built_at: int
    settings: dict[str, Any]

    @property
    def identity(self) -> tuple[int, int]:
        """A graph that was emptied, or restored, uses a number again."""
        return self.number, self.started


def read_current(database: Database) -> Current:
    # A read that overlaps a switch may pass each build at the moment when it is not current.
    found = database.read("read_build") or database.read("read_build")
    if not found:
        raise NoBuildError
    *numbers, settings = max(found, key=lambda build: build["number"])
    return Current._make([*numbers, json.loads(settings)])


class StoredModel:
    """Supplies slices of one build through Cypher, and remembers what cannot change in it."""

    def __init__(self, database: Database, build: Current) -> None:
        self.database, self.build = database, build.number
        self.identity, self.built_at = build.identity, build.built_at

    @cached_property
    def overview(self) -> Overview:
        _, packed = self._read_packed("overview", np.array([0]))
        if not packed:
            raise DatabaseError(f"Build {self.build} is not whole. Run `graphrec build`.")
        arrays = unpack_arrays(packed[0])
        return Overview._make([*map(arrays.pop, Overview._fields[:-1]), arrays])

    @cached_property
    def cluster_labels(self) -> list[str]:
        return [row["label"] for row in self.database.read("read_cluster_labels", build=self.build)]

    def around(self, user_key: int, depth: int) -> Surroundings:
        user_keys = frontier = np.array([user_key], np.int64)
        hops = []
        for _ in range(depth):
            hops.append(edges := self._read_edges(frontier))
            frontier = np.setdiff1d(edges[1], user_keys)
            user_keys = np.union1d(user_keys, frontier)
        user = int(np.searchsorted(user_keys, user_key))
        return Surroundings(user_keys, _graph(user_keys, hops), user)

    def preferences_of(self, around: Surroundings, users: Ints) -> Rows:
        if not len(users):
            return empty_rows(len(around.user_keys))
        return self._read_rows("preferences", around.user_keys, np.unique(users))

    def links_of(self, items: Ints) -> Links:
        if not self.overview.is_blended:
            return no_links()
        keys = self.overview.item_keys
        found, packed = self._read_packed("links", keys[items])
        return unpack_links(positions(keys, found), packed, len(keys))

    def whole(self, user_keys: Ints, workers: Workers) -> Model:
        """The model of those of `user_keys` that the build knows, which must be all of them."""
        found, packed = self._read_packed("preferences", user_keys)
        user_keys = np.sort(found)
        preferences = unpack_rows(positions(user_keys, found), packed, len(user_keys))
        blocks = workers.map_blocks(
            "Reading the trust graph",
            lambda first, stop: self._read_edges(user_keys[first:stop]),
            len(user_keys),
            NODES // 4,
        )
        links = self.links_of(np.arange(len(self.overview.item_keys)))
        return Model(self.overview, user_keys, _graph(user_keys, blocks), preferences, links=links)

    def refresh_pheromone(self, model: Model, user_keys: Ints) -> None:
        """Read these users' pheromone into a whole model again."""
        fresh = _graph(model.user_keys, [self._read_edges(user_keys)])
        for user in np.unique(fresh.sources):
            old, new = (slice(*graph.starts[user : user + 2]) for graph in (model.graph, fresh))
            if np.array_equal(model.graph.targets[old], fresh.targets[new]):
                model.graph.pheromone[old] = fresh.pheromone[new]

    def with_user_rows(self, model: Model) -> Model:
        """The whole model, with what predicting ratings needs."""
        names = self.database.read_one("read_user_row_names", build=self.build)["names"]
        users = np.arange(len(model.user_keys))
        rows = {name: self._read_rows(name, model.user_keys, users) for name in names}
        return replace(model, user_rows=rows)

    def _read_edges(self, user_keys: Ints) -> list[Any]:
        columns = self.database.read_one("read_trusts", build=self.build, users=user_keys.tolist())
        return [np.array(column, kind) for column, kind in zip(columns, EDGE_TYPES, strict=True)]

    def _read_rows(self, name: str, keys: Ints, wanted: Ints) -> Rows:
        found, packed = self._read_packed(name, keys[wanted])
        return unpack_rows(positions(keys, found), packed, len(keys))

    def _read_packed(self, name: str, keys: Ints) -> tuple[Ints, list[bytes]]:
        found, packed = [], []
        for batch in slices(len(keys), 2 * NODES):
            wanted = keys[batch].tolist()
            part = self.database.read_one("read_packed", build=self.build, name=name, keys=wanted)
            found += part["keys"]
            packed += part["bytes"]
        return np.array(found, np.int64), packed


def _graph(user_keys: Ints, blocks: list[list[Any]]) -> TrustGraph:
    sources, targets, *others = map(np.concatenate, zip(*blocks, strict=True))
    ends = positions(user_keys, sources), positions(user_keys, targets)
    return trust_graph(len(user_keys), *ends, *others)
