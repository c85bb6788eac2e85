"""A whole model that takes changes in time that does not grow with it."""

from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from graphrec.core.sparse import (
    NO_KEYS,
    Csr,
    Ints,
    Mask,
    empty_csr,
    index_of,
    renewed_keys,
    row_ids_of,
    spliced,
)
from graphrec.engine.buffers import scratch
from graphrec.engine.link_candidates import Links, no_links
from graphrec.engine.trust.ego_graph import reaches
from graphrec.engine.trust.graph import TrustGraph
from graphrec.engine.trust.subgraph import EdgeList, walk
from graphrec.model.model import Model, Overview, Subgraph

# Changes are merged in, which copies the model, once they are of these shares of users or items.
# Until then, a request that meets one takes a few times as long. It meets hundreds of users.
USERS_SHARE, ITEMS_SHARE = 1 / 2000, 1 / 200

# Starts, and then columns of entries.
Table = Sequence[Any]


class Patch(NamedTuple):
    """A row for each of `keys`, which are sorted."""

    keys: Ints
    rows: Table

    def over(self, table: Table, places: Ints, keys: Ints) -> list[Any]:
        """A row for each of `keys`: its own, else the table's at its place, else an empty one."""
        own = index_of(self.keys, keys)
        blank = [np.zeros(len(keys) + 1, np.int64), *self.rows[1:]]
        return spliced(table, spliced(self.rows, blank, own), np.where(own < 0, places, -1))

    def after(self, earlier: Patch) -> Patch:
        keys, places = renewed_keys(earlier.keys, NO_KEYS, self.keys)
        return Patch(keys, self.over(earlier.rows, places, keys))


def _flat(links: Links) -> Table:
    return [*links.rows, links.kinds]


def _as_links(table: Table) -> Links:
    return Links(Csr(*table[:3]), table[3])


@dataclass(frozen=True)
class OverlayModel:
    """`base`, and the rows that have changed since: users' by key, and items' by position."""

    overview: Overview
    base: Model
    edges: EdgeList = field(default_factory=EdgeList.none)
    preferences: Patch = field(default=Patch(NO_KEYS, empty_csr(0)))
    links: Patch = field(default=Patch(NO_KEYS, _flat(no_links())))

    def with_users(self, keys: Ints, edges: EdgeList, preferences: Csr) -> OverlayModel:
        """`keys` are sorted."""
        others = self.edges.where(index_of(keys, self.edges.sources) < 0)
        later = replace(
            self,
            edges=EdgeList.joined([others, edges]),
            preferences=Patch(keys, preferences).after(self.preferences),
        )
        is_due = len(later.preferences.keys) > USERS_SHARE * len(self.base.user_keys)
        return later.with_users_merged() if is_due else later

    def with_users_merged(self, gone: Ints = NO_KEYS) -> OverlayModel:
        """No patch can drop those who are `gone`, since anyone may have an edge to them."""
        if not len(self.preferences.keys) and (index_of(self.base.user_keys, gone) < 0).all():
            return self
        base, changed = self.base, np.setdiff1d(self.preferences.keys, gone)
        keys, picks = renewed_keys(base.user_keys, gone, changed)
        graph, edges = base.graph, self.edges.where(index_of(changed, self.edges.sources) >= 0)
        if not np.array_equal(keys, base.user_keys):
            graph = graph.retargeted(index_of(keys, base.user_keys))
        merged = replace(
            base,
            user_keys=keys,
            graph=TrustGraph._make(spliced(graph, edges.graph(keys, keys), picks)),
            preferences=Csr(*self.preferences.over(base.preferences, picks, keys)),
        )
        return OverlayModel(self.overview, merged, links=self.links)

    def with_items(self, items: Ints, links: Links) -> OverlayModel:
        """`items` ascend, and include all that are new to `overview`."""
        later = replace(self, links=Patch(items, _flat(links)).after(self.links))
        is_due = len(later.links.keys) > ITEMS_SHARE * len(self.overview.item_keys)
        return later._with_links_merged() if is_due else later

    def whole(self) -> Model:
        return replace(self.with_users_merged()._with_links_merged().base, overview=self.overview)

    def around(self, user_key: int, depth: int, ends: Ints | None) -> Subgraph:
        found = user_keys, graph, user = self.base.around(user_key, depth, ends)
        if not len(self.preferences.keys) or (
            user >= 0
            and not reaches(graph, user, depth, self._stale, scratch.places(len(user_keys)))
        ):
            return found
        return Subgraph.of(user_key, *walk(self._edges_from, np.array([user_key]), depth))

    def preferences_of(self, around: Subgraph, users: Ints) -> Csr:
        if around.graph is self.base.graph:
            return self.base.preferences
        keys = around.user_keys[users := np.unique(users)]
        places = index_of(self.base.user_keys, keys)
        rows = Csr(*self.preferences.over(self.base.preferences, places, keys))
        return rows.spread(users, len(around.user_keys))

    def links_of(self, items: Ints) -> tuple[Links, Ints]:
        if not len(self.links.keys) or (index_of(self.links.keys, items) < 0).all():
            return self.base.links, items
        links = _as_links(self.links.over(_flat(self.base.links), items, items))
        return links, np.arange(len(items), dtype=np.int32)

    def _with_links_merged(self) -> OverlayModel:
        if not len(self.links.keys):
            return self
        links, _ = self.links_of(np.arange(len(self.overview.item_keys)))
        base = replace(self.base, links=links)
        return OverlayModel(self.overview, base, self.edges, self.preferences)

    @cached_property
    def _stale(self) -> Mask:
        """Of the base's users, with a spare place for -1."""
        stale = np.zeros(len(self.base.user_keys) + 1, np.bool_)
        stale[index_of(self.base.user_keys, self.preferences.keys)] = True
        return stale

    def _edges_from(self, sources: Ints, is_last: bool) -> EdgeList:
        keys, graph = self.base.user_keys, self.base.graph
        users = index_of(keys, sources)
        users = users[(users >= 0) & ~self._stale[users]]
        starts, edges = Csr(*graph[:2], graph.trust).entries_of(users)
        ends = keys[users][row_ids_of(starts)], keys[graph.targets[edges]]
        unchanged = EdgeList._make([*ends, *(column[edges] for column in graph[2:])])
        changed = self.edges.where(index_of(sources, self.edges.sources) >= 0)
        return EdgeList.joined([unchanged, changed])
