"""A whole model in memory, which takes changes in time that does not grow with it."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import (
    NO_KEYS,
    Ints,
    Mask,
    entries_of,
    index_of,
    renewed_keys,
    row_ids_of,
    spliced,
)
from graphrec.engine import buffers
from graphrec.engine.trust.ego_graph import reaches
from graphrec.engine.trust.graph import TrustGraph
from graphrec.engine.trust.subgraph import EdgeList, walk
from graphrec.model.model import Blend, ItemIndex, Model, Subgraph
from graphrec.model.tables import Scope, Table, Tables, TableSpec, stack_tables

# Changes are merged in, which copies the model, once they are of these shares of users or items.
# Until then, a request that meets one takes somewhat longer. It meets dozens of users.
USERS_SHARE, ITEMS_SHARE = 1 / 100, 1 / 200


class ChangedRows(NamedTuple):
    """Each table has a row for each of `keys`, which are sorted."""

    keys: Ints = NO_KEYS
    tables: Mapping[TableSpec, Table] = {}

    def over(self, spec: TableSpec, table: Table, rows: Ints, keys: Ints) -> Table:
        """A row for each of `keys`: its changed one, else the table's, else an empty one."""
        own = index_of(self.keys, keys)
        return table.spliced(self.tables[spec].take(own), np.where(own < 0, rows, -1))

    def after(self, earlier: ChangedRows) -> ChangedRows:
        if not earlier.tables:
            return self
        keys, rows = renewed_keys(earlier.keys, NO_KEYS, self.keys)
        tables = {spec: self.over(spec, old, rows, keys) for spec, old in earlier.tables.items()}
        return ChangedRows(keys, tables)


@dataclass(frozen=True)
class OverlayModel:
    """`base`, and the rows that have changed since: users' by key, and items' by index.

    `edges` replace all those of `sources`, who are sorted, and have changed rows too.
    """

    base: Model
    sources: Ints = field(default_factory=lambda: NO_KEYS)
    edges: EdgeList = field(default_factory=EdgeList.none)
    of_users: ChangedRows = field(default_factory=ChangedRows)
    of_items: ChangedRows = field(default_factory=ChangedRows)

    @property
    def items(self) -> ItemIndex:
        return self.base.items

    @property
    def blend(self) -> Blend:
        return self.base.blend

    def has(self, spec: TableSpec) -> bool:
        return spec in self.base.tables

    def table(self, spec: TableSpec) -> Table:
        return self.base.tables[spec]

    def item_rows(self, spec: TableSpec, items: Ints) -> tuple[Table, Ints]:
        table = self.base.tables[spec]
        if not len(self.of_items.keys) or (index_of(self.of_items.keys, items) < 0).all():
            return table, items
        return self.of_items.over(spec, table, items, items), np.arange(len(items), dtype=np.int32)

    def user_rows(self, spec: TableSpec, user_keys: Ints, chosen: Ints) -> tuple[Table, Ints]:
        table, rows = self.base.user_rows(spec, user_keys, chosen)
        if not len(self.of_users.keys):
            return table, rows
        own = index_of(self.of_users.keys, user_keys[chosen])
        is_changed = own >= 0
        if not is_changed.any():
            return table, rows
        changed = self.of_users.tables[spec]
        if is_changed.all():
            return changed, own
        both = stack_tables([table.take(rows[~is_changed]), changed.take(own[is_changed])])
        places = np.empty(len(own), np.int32)
        places[np.argsort(is_changed, kind="stable")] = np.arange(len(own))
        return both, places

    def subgraph(self, user_keys: Ints, depth: int, ends: Ints | None = None) -> Subgraph:
        base = self.base
        if len(self.sources):
            slots = buffers.slots(len(base.user_keys))
            for user in index_of(base.user_keys, user_keys).tolist():
                if user < 0 or self._is_stale[user] or self._leads_to_stale(user, depth, slots):
                    return Subgraph(*walk(self._edges_from, user_keys, depth))
        return Subgraph(base.user_keys, base.graph)

    def with_tables(self, items: ItemIndex, tables: Tables) -> OverlayModel:
        """With these unsliced tables. Rows for any new items must follow."""
        return replace(self, base=replace(self.base, items=items, tables=self.base.tables | tables))

    def with_rows(self, rows: ChangedRows) -> OverlayModel:
        """Of users, who keep their edges."""
        return replace(self, of_users=rows.after(self.of_users))

    def with_edges(self, sources: Ints, edges: EdgeList) -> OverlayModel:
        others = self.edges.where(index_of(sources, self.edges.sources) < 0)
        return replace(
            self, sources=np.union1d(self.sources, sources), edges=EdgeList.joined([others, edges])
        )

    def merged_if_due(self) -> OverlayModel:
        is_due = len(self.of_users.keys) > USERS_SHARE * len(self.base.user_keys)
        return self.with_users_merged() if is_due else self

    def with_items(self, rows: ChangedRows) -> OverlayModel:
        later = replace(self, of_items=rows.after(self.of_items))
        is_due = len(later.of_items.keys) > ITEMS_SHARE * len(self.items)
        return later._with_items_merged() if is_due else later

    def with_users_merged(self, gone: Ints = NO_KEYS) -> OverlayModel:
        """No overlay can drop those who are `gone`, since anyone may have an edge to them."""
        base = self.base
        if not len(self.of_users.keys) and (index_of(base.user_keys, gone) < 0).all():
            return self
        changed = np.setdiff1d(self.of_users.keys, gone)
        keys, rows = renewed_keys(base.user_keys, gone, changed)
        graph, edges = base.graph, self.edges.where(index_of(changed, self.edges.sources) >= 0)
        if not np.array_equal(keys, base.user_keys):
            graph = graph.retargeted(index_of(keys, base.user_keys))
        tables = {
            spec: self.of_users.over(spec, table, rows, keys) if len(changed) else table.take(rows)
            for spec, table in base.tables.items()
            if spec.scope == Scope.USER_ROWS
        }
        if len(self.sources) or graph is not base.graph:
            kept = np.where(index_of(self.sources, keys) < 0, index_of(base.user_keys, keys), -1)
            graph = TrustGraph._make(spliced(graph, edges.graph(keys, keys), kept))
        merged = replace(base, user_keys=keys, graph=graph, tables=base.tables | tables)
        return OverlayModel(merged, of_items=self.of_items)

    def merged(self) -> Model:
        return self.with_users_merged()._with_items_merged().base

    def _with_items_merged(self) -> OverlayModel:
        every = np.arange(len(self.items))
        tables = {spec: self.item_rows(spec, every)[0] for spec in self.of_items.tables}
        return replace(self.with_tables(self.items, tables), of_items=ChangedRows())

    @cached_property
    def _is_stale(self) -> Mask:
        """Of the base's users, with a spare place for -1."""
        is_stale = np.zeros(len(self.base.user_keys) + 1, np.bool_)
        is_stale[index_of(self.base.user_keys, self.sources)] = True
        return is_stale

    def _leads_to_stale(self, user: int, depth: int, slots: Ints) -> bool:
        """The edges of those at the full depth are on no path."""
        return depth > 1 and reaches(self.base.graph, user, depth - 1, self._is_stale, slots)

    def _edges_from(self, sources: Ints, is_last: bool) -> EdgeList:
        keys, graph = self.base.user_keys, self.base.graph
        users = index_of(keys, sources)
        users = users[(users >= 0) & ~self._is_stale[users]]
        indptr, edges = entries_of(graph.indptr, users)
        ends = keys[users][row_ids_of(indptr)], keys[graph.targets[edges]]
        unchanged = EdgeList._make([*ends, *(column[edges] for column in graph[2:])])
        changed = self.edges.where(index_of(sources, self.edges.sources) >= 0)
        return EdgeList.joined([unchanged, changed])
