"""A stored build, read back: a few rows at a time, or the whole."""

from collections.abc import Sequence
from copy import copy
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from graphrec.core.sparse import NO_KEYS, Ints, appended, indptr_from, stacked
from graphrec.core.workers import Workers
from graphrec.engine.trust.graph import TrustGraph, no_edges
from graphrec.engine.trust.subgraph import EdgeList, walk
from graphrec.errors import DatabaseError
from graphrec.model.model import ItemIndex, Model, Subgraph
from graphrec.model.tables import Scope, Table, Tables, TableSpec, stack_tables
from graphrec.store.batches import NODES, slices
from graphrec.store.current import Build, read_cluster_labels
from graphrec.store.database import Reader
from graphrec.store.item_patch import ItemPatch
from graphrec.store.manifest import FOR_LISTS, PATCH, Manifest
from graphrec.store.packing import NODE_NAMES, Arrays, from_arrays, unpack_arrays, unpack_rows

EDGE_TYPES = (np.int64, np.int64, np.int32, np.float32, np.float32, np.float32, np.float32)


def read_trusts(reader: Reader, build: int, sources: Ints, targets: Ints | None = None) -> EdgeList:
    ends = None if targets is None else targets.tolist()
    parts = [EdgeList.none()]
    for batch in slices(len(sources), NODES):
        found = reader.read_columns(
            "read_trusts", build=build, users=sources[batch].tolist(), targets=ends
        )
        parts.append(EdgeList._make(map(np.array, found, EDGE_TYPES, strict=True)))
    return EdgeList.joined(parts)


class StoredModel:
    """Reads one build through Cypher.

    Reads are no snapshot, so rows may tell of users and items that are newer than those known
    here. Such entries are left out.
    """

    def __init__(self, reader: Reader, build: Build) -> None:
        self.reader = reader
        self.build = build
        arrays = self._read_record(FOR_LISTS)
        self.specs, self.blend, self.kinds = Manifest.from_json(arrays["manifest"].item().decode())
        self._built_keys = arrays["item_keys"]
        # As the build wrote them, and so shared by all its revisions.
        self._unsliced = {
            spec: from_arrays(spec, arrays) for spec in self.specs if spec.is_read_first
        }
        # Later items' rows of whole tables, each with the revision at which it was read.
        self._later_rows: dict[TableSpec, tuple[Ints, Table]] = {}
        self.patch_with(ItemPatch(self._read_record(PATCH) if build.patched else {}))

    def at(self, reader: Reader, build: Build) -> StoredModel:
        """The same build at a later revision."""
        later = copy(self)
        later.reader, later.build = reader, build
        later.forget_rows()
        if build.patched != self.build.patched:
            later.patch_with(ItemPatch(later._read_record(PATCH)))
        return later

    def patch_with(self, patch: ItemPatch) -> None:
        self.patch = patch
        self.items = ItemIndex(self._built_keys, patch.keys)
        self._patched: Tables = {}
        self.forget_rows()

    def hold(self, tables: Tables) -> None:
        """Use these in place of its own unsliced tables, which they equal."""
        unsliced = {spec: table for spec, table in tables.items() if not spec.is_sliced}
        self._patched = self._patched | unsliced
        if not self.patch.arrays:
            self._unsliced.update(unsliced)

    def forget_rows(self) -> None:
        self._last_item_rows: tuple[Ints, Tables] = (NO_KEYS, {})

    def has(self, spec: TableSpec) -> bool:
        return spec in self.specs

    def table(self, spec: TableSpec) -> Table:
        if spec in self._patched:
            return self._patched[spec]
        if spec not in self._unsliced:
            self._unsliced[spec] = from_arrays(spec, self._read_record(spec.name))
        table = self._unsliced[spec]
        if spec.scope == Scope.ITEM_VALUES:
            table = self.patch.applied(spec, table, len(self.items))
        elif spec.has_rows and len(self.patch.keys):
            table = stack_tables([table, self._rows_of_later_items(spec)])
        self._patched[spec] = table
        return table

    def item_rows(self, spec: TableSpec, items: Ints) -> tuple[Table, Ints]:
        """Signals ask for the same items one after another, so one query serves them all."""
        last, tables = self._last_item_rows
        if last is not items or spec not in tables:
            specs = self.sliced(Scope.ITEM_ROWS) if spec.for_lists else [spec]
            tables = self.read_rows(specs, self.items.keys[items])[1]
            self._last_item_rows = items, tables
        return tables[spec], np.arange(len(items), dtype=np.int32)

    def user_rows(self, spec: TableSpec, user_keys: Ints, chosen: Ints) -> tuple[Table, Ints]:
        keys, rows = np.unique(user_keys[chosen], return_inverse=True)
        return self.read_rows([spec], keys)[1][spec], rows.astype(np.int32)

    def subgraph(self, user_keys: Ints, depth: int, ends: Ints | None = None) -> Subgraph:
        narrowed = ends if ends is not None and depth > 1 and len(ends) < NODES else None

        def edges_from(sources: Ints, is_last: bool) -> EdgeList:
            return self.read_edges(sources, narrowed if is_last else None)

        return Subgraph(*walk(edges_from, user_keys, depth))

    @cached_property
    def cluster_labels(self) -> list[str]:
        return read_cluster_labels(self.reader, self.build.number)

    def sliced(self, scope: Scope) -> list[TableSpec]:
        """The sliced tables of a scope that lists need."""
        return [s for s in self.specs if s.scope == scope and s.is_sliced and s.for_lists]

    def unsliced_for_lists(self) -> Tables:
        return {s: self.table(s) for s in self.specs if s.for_lists and not s.is_sliced}

    def whole(self, user_keys: Ints, workers: Workers) -> Model:
        """All that lists need. `user_keys` are sorted, and include all that the build knows."""
        user_keys, tables = self.read_known_users(self.sliced(Scope.USER_ROWS), user_keys)
        if specs := self.sliced(Scope.ITEM_ROWS):
            tables |= self._read_in_blocks("Reading links", specs, self.items.keys, workers)[1]
        tables |= self.unsliced_for_lists()
        return Model(
            self.items, user_keys, tables, self._read_graph(user_keys, workers), self.blend
        )

    def for_ratings(
        self, specs: Sequence[TableSpec], user_keys: Ints, with_edges: bool, workers: Workers
    ) -> Model:
        """All users' rows and the unsliced tables of `specs`, and no item's rows."""
        of_users = [spec for spec in self.specs if spec.scope == Scope.USER_ROWS]
        user_keys, tables = self.read_known_users(of_users, user_keys)
        tables |= self.unsliced_for_lists() | {s: self.table(s) for s in specs if self.has(s)}
        graph = self._read_graph(user_keys, workers) if with_edges else no_edges(len(user_keys))
        return Model(self.items, user_keys, tables, graph, self.blend)

    def read_known_users(self, specs: Sequence[TableSpec], user_keys: Ints) -> tuple[Ints, Tables]:
        """Those of the sorted `user_keys` that the build knows, and their rows."""
        known, tables = self._read_in_blocks("", specs, user_keys, Workers(1))
        # The others' rows are empty.
        bounds = np.append(known, len(user_keys))
        return user_keys[known], {s: Table(t.columns, t.indptr[bounds]) for s, t in tables.items()}

    def read_rows(self, specs: Sequence[TableSpec], keys: Ints) -> tuple[Ints, Tables]:
        """Which of `keys` have a node, and for each table a row for every key."""
        name, names = NODE_NAMES[specs[0].scope], [spec.name for spec in specs]
        found: dict[int, list[bytes | None]] = {}
        for batch in slices(len(keys), 2 * NODES):
            asked = {"name": name, "tables": names, "keys": keys[batch].tolist()}
            rows = self.reader.read_one("read_packed", build=self.build.number, **asked)["rows"]
            found |= {key: parts for key, *parts in rows}
        nothing = [None] * len(specs)
        rows = [found.get(key, nothing) for key in keys.tolist()]
        tables = {}
        for column, spec in enumerate(specs):
            table = unpack_rows(spec, [row[column] or b"" for row in rows])
            if "item" in spec.columns:
                table = table.where(table["item"] < len(self.items))
            tables[spec] = table
        return np.flatnonzero([row is not nothing for row in rows]), tables

    def read_edges(self, sources: Ints, targets: Ints | None = None) -> EdgeList:
        return read_trusts(self.reader, self.build.number, sources, targets)

    def _read_in_blocks(
        self, description: str, specs: Sequence[TableSpec], keys: Ints, workers: Workers
    ) -> tuple[Ints, Tables]:
        """As `read_rows`. No table is ever held twice, which decides how large a shop can serve."""
        if len(keys) <= NODES:
            return self.read_rows(specs, keys)

        def block(first: int, stop: int) -> list[NDArray[Any]]:
            known, tables = self.read_rows(specs, keys[first:stop])
            arrays = [known + first]
            for table in tables.values():
                arrays += [np.diff(table.indptr), *table.columns.values()]
            return arrays

        arrays = iter(appended(workers.here.stream_blocks(description, block, len(keys), NODES)))
        known, tables = next(arrays), {}
        for spec in specs:
            indptr = indptr_from(next(arrays))
            tables[spec] = spec.table(indptr, **{name: next(arrays) for name in spec.columns})
        return known, tables

    def _read_graph(self, user_keys: Ints, workers: Workers) -> TrustGraph:
        def block(first: int, stop: int) -> TrustGraph:
            sources = user_keys[first:stop]
            return self.read_edges(sources).graph(sources, user_keys)

        blocks = workers.here.stream_blocks(
            "Reading the trust graph", block, len(user_keys), NODES // 4
        )
        return TrustGraph._make(stacked(blocks))

    def _rows_of_later_items(self, spec: TableSpec) -> Table:
        """Only those that have been placed since the last time are read."""
        keys, placings = self.patch.keys, self.patch.placings
        seen, rows = self._later_rows.get(spec, (NO_KEYS, spec.empty(0)))
        picks = np.arange(len(keys))
        stale = np.flatnonzero(np.pad(seen, (0, len(keys) - len(seen))) != placings)
        picks[stale] = -1
        fresh = self.read_rows([spec], keys[stale])[1][spec]
        rows = rows.spliced(fresh.spread(stale, len(keys)), picks)
        self._later_rows = self._later_rows | {spec: (placings, rows)}
        return rows

    def _read_record(self, name: str) -> Arrays:
        if not (parts := self.reader.read("read_parts", build=self.build.number, name=name)):
            raise DatabaseError(f"Build {self.build.number} is not whole. Run `graphrec build`.")
        return unpack_arrays(b"".join(part["bytes"] for part in parts))
