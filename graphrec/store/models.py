"""The current build, read back: one user's slice of it, or the whole."""

import json
from collections.abc import Callable
from functools import cached_property
from typing import Any, NamedTuple, TypeVar

import numpy as np

from graphrec.engine.arrays import Ints, Rows, positions
from graphrec.engine.graph import TrustGraph, trust_graph
from graphrec.engine.workers import Workers
from graphrec.errors import DatabaseError, NoBuildError
from graphrec.methods.model import Model, Overview, Surroundings
from graphrec.store.batches import NODES
from graphrec.store.database import Database
from graphrec.store.packing import unpack_arrays, unpack_rows

Result = TypeVar("Result")

NO_BUILD = "There is no build yet. Run `graphrec load`, then `graphrec build`."
EDGE_TYPES = (np.int64, np.int64, np.int32, np.float32, np.float32, np.float32, np.float32)


class StoredModel:
    """Supplies slices of one build through Cypher, and remembers what cannot change in it."""

    def __init__(self, database: Database, build: int, settings: dict[str, Any]) -> None:
        self.database, self.build, self.settings = database, build, settings

    @cached_property
    def overview(self) -> Overview:
        found = self.database.read_one("read_packed", build=self.build, name="overview", keys=[0])
        if not found["bytes"]:
            raise DatabaseError(f"Build {self.build} is not whole. Run `graphrec build`.")
        return Overview(**unpack_arrays(found["bytes"][0]))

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
        return self._read_rows("preferences", around.user_keys, np.unique(users))

    def whole(self, user_keys: Ints, workers: Workers) -> Model:
        """`user_keys` must have been read after this build became current."""
        blocks = workers.map_blocks(
            "Reading the trust graph",
            lambda first, stop: self._read_edges(user_keys[first:stop]),
            len(user_keys),
            NODES // 4,
        )
        preferences = self._read_rows("preferences", user_keys, np.arange(len(user_keys)))
        return Model(self.overview, user_keys, _graph(user_keys, blocks), preferences)

    def _read_edges(self, user_keys: Ints) -> list[Any]:
        columns = self.database.read_one("read_trusts", build=self.build, users=user_keys.tolist())
        return [np.array(column, kind) for column, kind in zip(columns, EDGE_TYPES, strict=True)]

    def _read_rows(self, name: str, keys: Ints, wanted: Ints) -> Rows:
        found, packed = self.database.read_one(
            "read_packed", build=self.build, name=name, keys=keys[wanted].tolist()
        )
        return unpack_rows(positions(keys, found), packed, len(keys))


def _graph(user_keys: Ints, blocks: list[list[Any]]) -> TrustGraph:
    sources, targets, *others = map(np.concatenate, zip(*blocks, strict=True))
    ends = positions(user_keys, sources), positions(user_keys, targets)
    return trust_graph(len(user_keys), *ends, *others)


class Current(NamedTuple):
    """The build that serves, and the keys of the items that have come or changed since."""

    model: StoredModel
    later_items: Ints


class Builds:
    """Hands out the current build."""

    def __init__(self, database: Database) -> None:
        self._database = database
        self._latest: StoredModel | None = None

    def reading(self, read: Callable[[Current], Result]) -> Result:
        """Run `read` on one build. A transaction is no snapshot, so a switch means a rerun."""
        while True:
            current = self._current()
            try:
                result = read(current)
            except DatabaseError:
                if self._current().model.build == current.model.build:
                    raise
            else:
                if self._current().model.build == current.model.build:
                    return result

    def _current(self) -> Current:
        # A read that overlaps a switch may pass each build at the moment when it is not current.
        found = self._database.read("read_build") or self._database.read("read_build")
        if not found:
            raise NoBuildError(NO_BUILD)
        number, settings, later_items = max(found, key=lambda build: build["number"])
        model = self._latest
        if model is None or model.build != number:
            model = self._latest = StoredModel(self._database, number, json.loads(settings))
        return Current(model, np.array(later_items, np.int64))
