"""The current build, read back: one user's slice of it, or the whole."""

from copy import copy
from dataclasses import replace
from functools import cached_property
from typing import Any

import numpy as np

from graphrec.engine.arrays import NO_KEYS, Ints, Rows, empty_rows, positions, renewed_keys, spliced
from graphrec.engine.graph import TrustGraph, trust_graph
from graphrec.engine.links import Links, no_links
from graphrec.engine.workers import Workers
from graphrec.errors import DatabaseError
from graphrec.methods.model import Model, Newcomers, Overview, Surroundings
from graphrec.store.batches import NODES, slices
from graphrec.store.current import Build, News
from graphrec.store.database import Reader
from graphrec.store.packing import Record, unpack_arrays, unpack_links, unpack_record, unpack_rows

EDGE_TYPES = (np.int64, np.int64, np.int32, np.float32, np.float32, np.float32, np.float32)


class StoredModel:
    """Supplies slices of one build through Cypher.

    Reads are no snapshot, so rows may tell of users and items that are newer than those known
    here. Such entries are left out.
    """

    def __init__(self, reader: Reader, build: Build) -> None:
        self.reader, self.build = reader, build
        arrays = unpack_arrays(self._read_parts("overview"))
        self.overview = Overview._make([*map(arrays.pop, Overview._fields[:-1]), arrays])
        self.newcomers = Newcomers.blank(NO_KEYS)
        if build.placed:
            self.admit(self.read_record("newcomers", Newcomers))

    def at(self, reader: Reader, build: Build) -> "StoredModel":
        """The same build at a later revision."""
        later = copy(self)
        later.reader, later.build = reader, build
        if build.placed != self.build.placed:
            later.admit(later.read_record("newcomers", Newcomers))
        return later

    def admit(self, newcomers: Newcomers) -> None:
        self.newcomers, self.overview = newcomers, self.overview.with_newcomers(newcomers)

    def read_record(self, name: str, kind: type[Record]) -> Record:
        return unpack_record(kind, self._read_parts(name))

    @cached_property
    def cluster_labels(self) -> list[str]:
        found = self.reader.read("read_cluster_labels", build=self.build.number)
        return [row["label"] for row in found]

    def around(self, user_key: int, depth: int, ends: Ints | None) -> Surroundings:
        user_keys, graph = self._walk(np.array([user_key], np.int64), depth, ends)
        return Surroundings(user_keys, graph, int(np.searchsorted(user_keys, user_key)))

    def near(self, starts: Ints, depth: int) -> Model:
        """Enough of the model to find these users' neighbours, whose edges are read only once."""
        user_keys, graph = self._walk(starts, depth, None)
        own = self.read_rows("preferences", user_keys, positions(user_keys, starts))
        return Model(self.overview, user_keys, graph, self._of_known_items(own))

    def _walk(self, starts: Ints, depth: int, ends: Ints | None) -> tuple[Ints, TrustGraph]:
        user_keys = frontier = np.sort(starts)
        hops = []
        for hop in range(1, depth + 1):
            narrowed = ends if ends is not None and 1 < hop == depth and len(ends) < NODES else None
            parts = [frontier[batch] for batch in slices(len(frontier), NODES)] or [frontier]
            hops += (found := [self._read_edges(part, narrowed) for part in parts])
            frontier = np.setdiff1d(np.concatenate([edges[1] for edges in found]), user_keys)
            user_keys = np.union1d(user_keys, frontier)
        return user_keys, _graph(user_keys, hops)

    def preferences_of(self, around: Surroundings, users: Ints) -> Rows:
        if not len(users):
            return empty_rows(len(around.user_keys))
        rows = self.read_rows("preferences", around.user_keys, np.unique(users))
        return self._of_known_items(rows)

    def links_of(self, items: Ints) -> Links:
        if not self.overview.is_blended:
            return no_links()
        keys = self.overview.item_keys
        found, packed = self._read_packed("links", keys[items])
        links = unpack_links(self.overview.find(found), packed, len(keys))
        known = links.rows.columns < len(keys)
        return links if known.all() else links.where(known)

    def whole(self, user_keys: Ints, workers: Workers) -> Model:
        """The model of those of `user_keys` that the build knows, which must be all of them."""
        found, packed = self._read_packed("preferences", user_keys)
        user_keys = np.sort(found)
        preferences = self._preferences(user_keys, found, packed)
        graph = self._read_graph(user_keys, user_keys, workers)
        links = self.links_of(np.arange(len(self.overview.item_keys)))
        return Model(self.overview, user_keys, graph, preferences, links=links)

    def renewed(self, model: Model, news: News, workers: Workers) -> Model:
        """A whole model in which only the rows of what has changed are read again."""
        found, packed = self._read_packed("preferences", news.users)
        user_keys, picks = renewed_keys(model.user_keys, news.forgotten, found)
        graph, preferences, links = model.graph, model.preferences, model.links
        if len(found) or len(news.forgotten):
            if len(news.forgotten) or len(user_keys) > len(model.user_keys):
                places = positions(user_keys, model.user_keys)
                places[np.isin(model.user_keys, news.forgotten)] = -1
                graph = graph.retargeted(places)
            graph = graph.renewed(self._read_graph(user_keys, found, workers), picks)
            fresh = self._preferences(user_keys, found, packed)
            preferences = Rows(*spliced(preferences, fresh, picks))
        joined = self.overview is not model.overview or (self.build.placed and len(news.items))
        if self.overview.is_blended and joined:
            picks = np.arange(len(self.overview.item_keys))
            picks[links.rows.height :] = -1
            picks[(items := self.overview.find(news.items))[items >= 0]] = -1
            rows, kinds = self.links_of(np.flatnonzero(picks < 0))
            *parts, kinds = spliced([*links.rows, links.kinds], [*rows, kinds], picks)
            links = Links(Rows(*parts), kinds)
        return Model(self.overview, user_keys, graph, preferences, links=links)

    def with_user_rows(self, model: Model) -> Model:
        """The whole model, with what predicting ratings needs."""
        names = self.reader.read_one("read_user_row_names", build=self.build.number)["names"]
        users = np.arange(len(model.user_keys))
        rows = {name: self.read_rows(name, model.user_keys, users) for name in names}
        return replace(model, user_rows=rows)

    def read_rows(self, name: str, keys: Ints, wanted: Ints) -> Rows:
        """A row for each of `keys`, of which those at `wanted` are filled."""
        found, packed = self._read_packed(name, keys[wanted])
        order = wanted[np.argsort(keys[wanted])]
        return unpack_rows(order[positions(keys[order], found)], packed, len(keys))

    def _preferences(self, user_keys: Ints, found: Ints, packed: list[bytes]) -> Rows:
        return self._of_known_items(
            unpack_rows(positions(user_keys, found), packed, len(user_keys))
        )

    def _of_known_items(self, rows: Rows) -> Rows:
        known = rows.columns < len(self.overview.item_keys)
        return rows if known.all() else rows.where(known)

    def _read_graph(self, user_keys: Ints, sources: Ints, workers: Workers) -> TrustGraph:
        blocks = workers.here.map_blocks(
            "Reading the trust graph",
            lambda first, stop: self._read_edges(sources[first:stop]),
            len(sources),
            NODES // 4,
        )
        return _graph(user_keys, blocks)

    def _read_edges(self, sources: Ints, targets: Ints | None = None) -> list[Any]:
        ends = {"users": sources.tolist(), "targets": None if targets is None else targets.tolist()}
        columns = self.reader.read_columns("read_trusts", build=self.build.number, **ends)
        return [np.array(column, kind) for column, kind in zip(columns, EDGE_TYPES, strict=True)]

    def _read_parts(self, name: str) -> bytes:
        if not (parts := self.reader.read("read_parts", build=self.build.number, name=name)):
            raise DatabaseError(f"Build {self.build.number} is not whole. Run `graphrec build`.")
        return b"".join(part["bytes"] for part in parts)

    def _read_packed(self, name: str, keys: Ints) -> tuple[Ints, list[bytes]]:
        found, packed, build = [], [], self.build.number
        for batch in slices(len(keys), 2 * NODES):
            wanted = keys[batch].tolist()
            part = self.reader.read_columns("read_packed", build=build, name=name, keys=wanted)
            found += part["keys"]
            packed += part["bytes"]
        return np.array(found, np.int64), packed


def _graph(user_keys: Ints, blocks: list[list[Any]]) -> TrustGraph:
    sources, targets, *others = map(np.concatenate, zip(*blocks, strict=True))
    columns = [positions(user_keys, sources), positions(user_keys, targets), *others]
    if not (known := columns[1] >= 0).all():
        columns = [column[known] for column in columns]
    return trust_graph(len(user_keys), *columns)
