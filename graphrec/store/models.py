"""The current build, read back: one user's slice of it, or the whole."""

from copy import copy
from dataclasses import replace
from functools import cached_property

import numpy as np

from graphrec.core.sparse import (
    NO_KEYS,
    Csr,
    Ints,
    empty_csr,
    index_of,
    stacked,
)
from graphrec.core.workers import Workers
from graphrec.engine.link_candidates import Links, no_links, stack_links
from graphrec.engine.trust.graph import TrustGraph, no_edges
from graphrec.engine.trust.subgraph import EdgeList, walk
from graphrec.errors import DatabaseError
from graphrec.model.model import Model, Newcomers, Overview, Subgraph
from graphrec.snapshot.overlay import OverlayModel
from graphrec.store.batches import NODES, slices
from graphrec.store.current import Build, ChangeSet
from graphrec.store.database import Reader
from graphrec.store.packing import unpack_arrays, unpack_links, unpack_record, unpack_rows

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

    def at(self, reader: Reader, build: Build) -> StoredModel:
        """The same build at a later revision."""
        later = copy(self)
        later.reader, later.build = reader, build
        if build.placed != self.build.placed:
            later.admit(later.read_record("newcomers", Newcomers))
        return later

    def admit(self, newcomers: Newcomers) -> None:
        self.newcomers, self.overview = newcomers, self.overview.with_newcomers(newcomers)

    def read_record[Record](self, name: str, kind: type[Record]) -> Record:
        return unpack_record(kind, self._read_parts(name))

    @cached_property
    def cluster_labels(self) -> list[str]:
        found = self.reader.read("read_cluster_labels", build=self.build.number)
        return [row["label"] for row in found]

    def around(self, user_key: int, depth: int, ends: Ints | None) -> Subgraph:
        narrowed = ends if ends is not None and depth > 1 and len(ends) < NODES else None

        def edges_from(sources: Ints, is_last: bool) -> EdgeList:
            return self.read_edges(sources, narrowed if is_last else None)

        return Subgraph.of(user_key, *walk(edges_from, np.array([user_key]), depth))

    def near(self, starts: Ints, depth: int) -> Model:
        """Enough of the model to find these users' neighbours, whose edges are read only once."""
        user_keys, graph = walk(lambda sources, _: self.read_edges(sources), starts, depth)
        own = self.read_rows("preferences", user_keys, index_of(user_keys, starts))
        return Model(self.overview, user_keys, graph, self._of_known_items(own))

    def preferences_of(self, around: Subgraph, users: Ints) -> Csr:
        if not len(users):
            return empty_csr(len(around.user_keys))
        rows = self.read_rows("preferences", around.user_keys, np.unique(users))
        return self._of_known_items(rows)

    def links_of(self, items: Ints) -> tuple[Links, Ints]:
        if not self.overview.is_blended:
            return no_links(), items
        keys = self.overview.item_keys[items]
        found, packed = self._read_packed("links", keys)
        links = unpack_links(_places(keys, found), packed, len(keys))
        known = links.rows.indices < len(self.overview.item_keys)
        return links if known.all() else links.where(known), np.arange(len(keys), dtype=np.int32)

    def without_edges(self, user_keys: Ints) -> Model:
        """The model of those of `user_keys` that the build knows, with no trust and no links."""
        user_keys, preferences = self._read_preferences(user_keys)
        return Model(self.overview, user_keys, no_edges(len(user_keys)), preferences)

    def whole(self, user_keys: Ints, workers: Workers) -> Model:
        """`user_keys` must include all that the build knows.

        Each block is made compact as it arrives, since that decides how large a shop can serve.
        """
        model = self.without_edges(user_keys)
        user_keys, items = model.user_keys, np.arange(len(self.overview.item_keys))

        def read_graph(first: int, stop: int) -> TrustGraph:
            return self.read_edges(sources := user_keys[first:stop]).graph(sources, user_keys)

        def read_links(first: int, stop: int) -> Links:
            return self.links_of(items[first:stop])[0]

        read = workers.here.map_blocks
        links = stack_links(read("Reading links", read_links, len(items), NODES))
        parts = read("Reading the trust graph", read_graph, len(user_keys), NODES // 4)
        return replace(model, graph=TrustGraph._make(stacked(parts)), links=links)

    def renewed(self, model: OverlayModel, news: ChangeSet) -> OverlayModel:
        """Only the rows of what has changed are read again."""
        known = len(model.overview.item_keys)
        model = replace(model, overview=self.overview)
        if len(news.forgotten):
            model = model.with_users_merged(gone=news.forgotten)
        user_keys, preferences = self._read_preferences(news.users)
        if len(user_keys):
            model = model.with_users(user_keys, self.read_edges(user_keys), preferences)
        if self.overview.is_blended and self.build.placed:
            items = self.overview.find(news.items)
            items = np.union1d(items[items >= 0], np.arange(known, len(self.overview.item_keys)))
            if len(items):
                model = model.with_items(items, self.links_of(items)[0])
        return model

    def with_user_rows(self, model: Model) -> Model:
        """The whole model, with what predicting ratings needs."""
        names = self.reader.read_one("read_user_row_names", build=self.build.number)["names"]
        users = np.arange(len(model.user_keys))
        rows = {name: self.read_rows(name, model.user_keys, users) for name in names}
        return replace(model, user_rows=rows)

    def read_rows(self, name: str, keys: Ints, wanted: Ints) -> Csr:
        """A row for each of `keys`, of which those at `wanted` are filled."""
        found, packed = self._read_packed(name, keys[wanted])
        return unpack_rows(wanted[_places(keys[wanted], found)], packed, len(keys))

    def read_edges(self, sources: Ints, targets: Ints | None = None) -> EdgeList:
        ends = None if targets is None else targets.tolist()
        parts = [EdgeList.none()]
        for batch in slices(len(sources), NODES):
            found = self.reader.read_columns(
                "read_trusts", build=self.build.number, users=sources[batch].tolist(), targets=ends
            )
            parts.append(EdgeList._make(map(np.array, found, EDGE_TYPES, strict=True)))
        return EdgeList.joined(parts)

    def _read_preferences(self, user_keys: Ints) -> tuple[Ints, Csr]:
        """The sorted keys of those who have a row, and their rows."""
        found, packed = self._read_packed("preferences", user_keys)
        user_keys = np.sort(found)
        rows = unpack_rows(index_of(user_keys, found), packed, len(found))
        return user_keys, self._of_known_items(rows)

    def _of_known_items(self, rows: Csr) -> Csr:
        known = rows.indices < len(self.overview.item_keys)
        return rows if known.all() else rows.where(known)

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


def _places(keys: Ints, found: Ints) -> Ints:
    order = np.argsort(keys)
    return order[index_of(keys[order], found)]
