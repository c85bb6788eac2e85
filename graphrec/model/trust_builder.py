"""TRUSTS edges from ratings, stated trust and credit: of everyone in a build, of a few after it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import (
    Csr,
    Floats,
    Ints,
    Mask,
    csr_from,
    index_of,
    indptr_from,
    pair_keys,
)
from graphrec.core.workers import Workers
from graphrec.engine.kernel import find_entries
from graphrec.engine.trust import direct
from graphrec.engine.trust.credit import EdgeCredit, learned, on_edges
from graphrec.engine.trust.graph import TrustGraph, main_clusters, trust_graph
from graphrec.engine.trust.memberships import EQ3, EQ14, JACCARD, Memberships, split_by_cluster
from graphrec.model.facts import Credit
from graphrec.model.model import ItemIndex
from graphrec.model.privacy import LEAST_OTHERS
from graphrec.model.specs import TRUST_CONFIG
from graphrec.model.tables import Table
from graphrec.settings import Settings

FORMULAS = {"eq3": EQ3, "eq14": EQ14}
# From feedback's credit, user by user, and the most of it that counts: each user's best trails.
type TrailFinder = Callable[[Csr, float], Csr]


class TrustConfig(NamedTuple):
    """With `by_cluster`, trust is computed in each cluster. Else it is computed over all of a
    user's items, stated trust counts, and an edge goes in the cluster where its users share most.
    """

    by_cluster: bool
    formula: int
    most_stated: float = 0.0

    @classmethod
    def of(cls, by_cluster: bool, formula: str, ratings: Csr, follows: Csr) -> TrustConfig:
        chosen = FORMULAS[formula] if np.ptp(ratings.data) else JACCARD
        return cls(by_cluster, chosen, float(follows.data.max(initial=0)))

    def table(self) -> Table:
        return TRUST_CONFIG.table(
            by_cluster=self.by_cluster, formula=self.formula, most_stated=self.most_stated
        )

    @classmethod
    def from_table(cls, table: Table) -> TrustConfig:
        return cls(bool(table["by_cluster"]), int(table["formula"]), float(table["most_stated"]))


class TrustEdges(NamedTuple):
    """`learned` is feedback's factor on each edge's pheromone, and `passed` its credit from other
    users' feedback. `active` gives global trust, user by cluster.
    """

    graph: TrustGraph
    learned: Floats
    passed: Floats
    active: Callable[[], Csr]


def cluster_order(ratings: Csr, item_clusters: Ints) -> Csr:
    """The same rows with each user's items ordered by cluster."""
    order = np.argsort(pair_keys(ratings.row_ids, item_clusters[ratings.indices]), kind="stable")
    return Csr(ratings.indptr, ratings.indices[order], ratings.data[order])


def edge_credit(
    credit: Credit, user_keys: Ints, index: ItemIndex, item_clusters: Ints, settings: Settings
) -> EdgeCredit:
    sources, targets = index_of(user_keys, credit.sources), index_of(user_keys, credit.targets)
    known = (sources >= 0) & (targets >= 0)
    _, _, item_keys, amounts, ages = credit.take(known)
    items = index.find(item_keys)
    return EdgeCredit(
        sources[known],
        targets[known],
        np.where(items >= 0, item_clusters[items], -1).astype(np.int32),
        amounts * (ages >= 0) * (1 - settings.feedback_evaporation) ** ages.clip(0),
        amounts * (ages < 0),
    )


@dataclass(frozen=True)
class TrustBuilder:
    """`ratings` are ordered by cluster where trust is by cluster. With `chosen` users, they need
    hold only those users and all who share an item with them.
    """

    ratings: Csr
    item_clusters: Ints
    config: TrustConfig
    settings: Settings
    workers: Workers
    chosen: Ints | None = None

    @cached_property
    def members(self) -> Memberships:
        wanted = np.full(len(self.item_clusters), self.chosen is None)
        if self.chosen is not None:
            wanted[self.ratings.take(self.chosen).indices] = True
        if not self.config.by_cluster:
            wanted &= np.bincount(self.ratings.indices, minlength=len(wanted)) > LEAST_OTHERS
        groups = self.item_clusters * np.int32(self.config.by_cluster)
        return split_by_cluster(self.ratings, groups, self.config.formula, wanted)

    def trust(
        self,
        profiles_of: Callable[[Mask], Csr],
        follows: Csr,
        credit: EdgeCredit,
        trails_of: TrailFinder | None = None,
    ) -> TrustEdges:
        """An edge's first pheromone is its target's global trust (Eq 6 and 7), which is known only
        of chosen users.

        Args:
            profiles_of: Fills the rows of the users that it is given.
            trails_of: With it, a user's edges are their strongest trails, not their most trusted.
        """
        if self.config.by_cluster:
            return self._in_each_cluster(profiles_of, credit)
        n_users, trails = self.ratings.n_rows, None
        if trails_of:
            own_credit = csr_from(credit.sources, credit.targets, credit.own, n_users)
            trails = trails_of(own_credit, float(np.log(self.settings.feedback_bound)))
            edges, affinity, of_users = self._along(trails, profiles_of)
        else:
            edges, affinity, of_users = self._most_trusted_of_all(profiles_of, credit)
        if self.settings.trust and len(follows.indices):
            edges, affinity = self._with_stated(edges, affinity, follows)
        received = np.bincount(edges.indices, edges.data, n_users)
        received = received / np.bincount(edges.indices, minlength=n_users).clip(1)
        of_users = np.where(of_users > 0, of_users, received)
        graph, laid = self._graph_of(edges, affinity, of_users, trails, follows)
        factors, passed = self._learned(graph, credit)
        if trails is not None:
            factors = np.multiply(factors, laid, out=laid)
        graph.pheromone[:] *= factors

        def active() -> Csr:
            places = self._active_in(graph)
            return places.with_data(of_users[places.row_ids])

        return TrustEdges(graph, factors, passed, active)

    def _graph_of(
        self, edges: Csr, affinity: Floats, global_trust: Floats, trails: Csr | None, follows: Csr
    ) -> tuple[TrustGraph, Floats]:
        """With its first pheromone; and the factors of `_laid`, if there are trails.

        It is put in order a block at a time, within the arrays of `edges` and `affinity`.
        """
        size = len(edges.indices)
        graph = TrustGraph(
            edges.indptr,
            edges.indices.astype(np.int32, copy=False),
            np.empty(size, np.int32),
            edges.data.astype(np.float32, copy=False),
            affinity.astype(np.float32, copy=False),
            np.empty(size, np.float32),
            np.empty(size, np.float32),
        )
        laid = np.empty(0 if trails is None else size)
        for first, stop in edges.spans():
            own, entries = edges.between(first, stop), slice(*edges.indptr[[first, stop]])
            rows, targets = own.row_ids, own.indices
            clusters, pheromone = np.zeros(len(targets), np.int32), global_trust[targets]
            if self.item_clusters.any():
                clusters = main_clusters(self.ratings, self.item_clusters, rows + first, targets)
            weights = own.data, affinity[entries], pheromone, pheromone
            block = trust_graph(own.n_rows, rows, targets, clusters, *weights)
            if trails is not None:
                laid[entries] = _laid(
                    block, trails.between(first, stop), follows.between(first, stop)
                )
            for whole, part in zip(graph[1:], block[1:], strict=True):
                whole[entries] = part
        return graph, laid

    def _in_each_cluster(
        self, profiles_of: Callable[[Mask], Csr], credit: EdgeCredit
    ) -> TrustEdges:
        members, n_users = self.members, self.ratings.n_rows
        chosen, found = self._direct(profiles_of, credit)
        of_members = np.zeros(len(members.users), np.float32)
        of_members[chosen] = found.global_trust
        own, first = np.repeat(chosen, found.counts), of_members[found.targets]
        ends = members.users[own], members.users[found.targets]
        weights = found.trust, found.affinity, first, first
        graph = trust_graph(n_users, *ends, members.clusters[own], *weights)
        factors, passed = self._learned(graph, credit)
        graph.pheromone[:] *= factors

        def active() -> Csr:
            users, clusters = members.users[chosen], members.clusters[chosen]
            return csr_from(users, clusters, found.global_trust, n_users)

        return TrustEdges(graph, factors, passed, active)

    def _most_trusted_of_all(
        self, profiles_of: Callable[[Mask], Csr], credit: EdgeCredit
    ) -> tuple[Csr, Floats, Floats]:
        """The edges' trust and affinity, and each user's global trust."""
        users, n_users = self.members.users, self.ratings.n_rows
        chosen, found = self._direct(profiles_of, credit)
        edges = Csr(indptr_from(found.counts), users[found.targets], found.trust)
        of_users = np.bincount(users[chosen], found.global_trust, n_users).astype(float)
        return edges.spread(users[chosen], n_users), found.affinity, of_users

    def _along(self, trails: Csr, profiles_of: Callable[[Mask], Csr]) -> tuple[Csr, Floats, Floats]:
        """The same. Here a user's global trust is the mean of their own edges'."""
        needed = trails.lengths > 0
        needed[trails.indices] = True
        edges = trails.with_data(direct.trust_between(trails, self.ratings, self.config.formula))
        affinity = direct.affinity_between(trails, profiles_of(needed))
        return edges, affinity, np.nan_to_num(edges.means())

    def _direct(
        self, profiles_of: Callable[[Mask], Csr], credit: EdgeCredit
    ) -> tuple[Ints, direct.Edges]:
        """The chosen members, and their strongest edges."""
        budget, n_users = self._budget(credit), self.ratings.n_rows
        needed = np.ones(n_users, np.bool_)
        if self.chosen is not None:
            needed = direct.profiles_needed(self.members, budget, n_users)
        found = direct.compute_trust(self.members, profiles_of(needed), budget, self.workers)
        return budget.members, found

    def _learned(self, graph: TrustGraph, credit: EdgeCredit) -> tuple[Floats, Floats]:
        """Feedback's factor on each edge's pheromone, and its credit from other users' feedback."""
        if not len(credit.sources):
            return np.broadcast_to(1.0, len(graph.targets)), np.broadcast_to(
                0.0, len(graph.targets)
            )
        own, passed = on_edges(graph, credit)
        return learned(own, passed, self.settings.feedback_bound), passed

    def most_trusted(self, user: int, item: int, others: Ints, count: int) -> Ints:
        """Those of `others`, who all have an item, whom a chosen user trusts most there."""
        users = np.append(others, user)
        *members, member = self._members_of(users, self.item_clusters[item : item + 1]).tolist()
        if member < 0 or -1 in members:
            return others[:0]
        trust = direct.trust_from(self.members, member)[members]
        best = np.argsort(-trust, kind="stable")[:count]
        return np.asarray(others[best[trust[best] > 0]])

    def _members_of(self, users: Ints, clusters: Ints) -> Ints:
        return index_of(self._member_keys, pair_keys(clusters * self.config.by_cluster, users))

    @cached_property
    def _member_keys(self) -> Ints:
        return pair_keys(self.members.clusters, self.members.users)

    def _budget(self, credit: EdgeCredit) -> direct.EdgeBudget:
        """Under `by_cluster`, a user's edges are shared among clusters by their items in each."""
        members, settings = self.members, self.settings
        chosen = np.arange(len(members.users))
        if self.chosen is not None:
            chosen = np.flatnonzero(np.isin(members.users, self.chosen))
        users, sizes = members.users[chosen], members.sizes[chosen]
        caps = np.ceil(settings.edges_per_user * sizes / np.bincount(users, sizes)[users] - 1e-9)
        if self.config.by_cluster:
            caps = caps.clip(max=settings.edges_per_cluster)
        rows = index_of(chosen, self._members_of(credit.sources, credit.clusters))
        kept = rows >= 0
        own = csr_from(rows[kept], credit.targets[kept], credit.own[kept], len(chosen))
        most = float(np.log(settings.feedback_bound))
        return direct.EdgeBudget(chosen, caps.astype(np.int64) * settings.trust, own, most)

    def _with_stated(self, edges: Csr, affinity: Floats, follows: Csr) -> tuple[Csr, Floats]:
        """A user trusts those whom they follow at least as much as their mean neighbour."""
        usual = np.nan_to_num(edges.means(), nan=0.5)
        kept = follows.heaviest(follows.data, self.settings.edges_per_user)
        most = max(self.config.most_stated, float(follows.data.max()))
        weights = follows.data[kept] / most * usual[follows.row_ids[kept]]
        sources = np.concatenate([edges.row_ids, follows.row_ids[kept]])
        targets = np.concatenate([edges.indices, follows.indices[kept]])
        trust = np.concatenate([edges.data, weights])
        affinity = np.pad(affinity, (0, len(kept)), constant_values=1)
        order = np.argsort(-trust, kind="stable")
        best = order[np.unique(pair_keys(sources, targets)[order], return_index=True)[1]]
        indptr = indptr_from(np.bincount(sources[best], minlength=edges.n_rows))
        return Csr(indptr, targets[best], trust[best]), affinity[best]

    def _active_in(self, graph: TrustGraph) -> Csr:
        """User by cluster: where they have an item or, in a build, are trusted."""
        height, cluster_count = self.ratings.n_rows, int(self.item_clusters.max()) + 1
        if self.chosen is not None:
            own = self.ratings.take(self.chosen)
            found = np.unique(pair_keys(self.chosen[own.row_ids], self.item_clusters[own.indices]))
            return csr_from(found >> 32, found % 2**32, 1, height)
        is_active = np.zeros((height, cluster_count), np.bool_)
        is_active[self.ratings.row_ids, self.item_clusters[self.ratings.indices]] = True
        is_active[graph.targets, graph.clusters] = True
        clusters = np.broadcast_to(np.arange(cluster_count, dtype=np.int32), is_active.shape)
        found = clusters[is_active]
        return Csr(indptr_from(is_active.sum(axis=1)), found, np.ones(len(found), np.float32))


def _laid(graph: TrustGraph, trails: Csr, follows: Csr) -> Floats:
    """The factor on each edge's pheromone that makes its trail its strength.

    Stated trust needs no trail.
    """
    found = find_entries(trails, graph.sources, graph.targets)
    is_stated = find_entries(follows, graph.sources, graph.targets) >= 0
    return np.asarray(np.maximum(np.append(trails.data, 0)[found] / graph.trust, is_stated))
