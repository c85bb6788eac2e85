"""The current build, read back: one user's slice of it, or the whole."""

import json
from collections.abc import Callable
from dataclasses import replace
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
        return self._read_rows("preferences", around.user_keys, np.unique(users))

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
        return Model(self.overview, user_keys, _graph(user_keys, blocks), preferences)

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
        found = self.database.read_one(
            "read_packed", build=self.build, name=name, keys=keys.tolist()
        )
        return np.array(found["keys"], np.int64), found["bytes"]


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
        self.database = database
        self._latest: tuple[tuple[int, int], StoredModel] | None = None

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
        found = self.database.read("read_build") or self.database.read("read_build")
        if not found:
            raise NoBuildError(NO_BUILD)
        number, settings, started, later_items = max(found, key=lambda build: build["number"])
        # A graph that was emptied, or restored, uses a number again.
        if (latest := self._latest) is None or latest[0] != (number, started):
            model = StoredModel(self.database, number, json.loads(settings))
            latest = self._latest = (number, started), model
        return Current(latest[1], np.array(later_items, np.int64))
