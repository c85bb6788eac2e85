"""TRUSTS edges from ratings, stated trust and credit: of everyone in a build, of a few after it."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any, NamedTuple

import numpy as np

from graphrec.engine import trust as direct
from graphrec.engine.arrays import (
    Floats,
    Ints,
    Mask,
    Rows,
    codes,
    positions,
    rows_from,
    rows_of_matrix,
)
from graphrec.engine.credit import Trails, learned, on_edges
from graphrec.engine.facts import Credit
from graphrec.engine.graph import TrustGraph, main_clusters, trust_graph
from graphrec.engine.links import LEAST_OTHERS
from graphrec.engine.seats import EQ3, EQ14, JACCARD, Seats, seat_users
from graphrec.engine.workers import Workers
from graphrec.methods.model import Overview
from graphrec.settings import Settings

FORMULAS = {"eq3": EQ3, "eq14": EQ14}


class Rule(NamedTuple):
    """With `by_cluster`, trust is computed in each cluster. Else it is computed over all of a
    user's items, stated trust counts, and an edge goes in the cluster where its users share most.
    """

    by_cluster: bool
    formula: int
    most_stated: float = 0.0

    @classmethod
    def of(cls, by_cluster: bool, formula: str, ratings: Rows, follows: Rows) -> "Rule":
        chosen = FORMULAS[formula] if np.ptp(ratings.values) else JACCARD
        return cls(by_cluster, chosen, float(follows.values.max(initial=0)))


class Trust(NamedTuple):
    """`learned` is feedback's factor on each edge's pheromone, and `passed` its credit from other
    users' feedback. `active` gives global trust, user by cluster.
    """

    graph: TrustGraph
    learned: Floats
    passed: Floats
    active: Callable[[], Rows]


def trails_of(credit: Credit, user_keys: Ints, overview: Overview, settings: Settings) -> Trails:
    sources, targets = positions(user_keys, credit.sources), positions(user_keys, credit.targets)
    known = (sources >= 0) & (targets >= 0)
    _, _, item_keys, amounts, ages = credit.take(known)
    items = overview.find(item_keys)
    return Trails(
        sources[known],
        targets[known],
        np.where(items >= 0, overview.item_clusters[items], -1).astype(np.int32),
        amounts * (ages >= 0) * (1 - settings.feedback_evaporation) ** ages.clip(0),
        amounts * (ages < 0),
    )


@dataclass(frozen=True)
class Trusting:
    """`ratings` are ordered by cluster where trust is by cluster. With `chosen` users, they need
    hold only those users and all who share an item with them.
    """

    ratings: Rows
    item_clusters: Ints
    rule: Rule
    settings: Settings
    workers: Workers
    chosen: Ints | None = None

    @cached_property
    def seats(self) -> Seats:
        wanted = np.full(len(self.item_clusters), self.chosen is None)
        if self.chosen is not None:
            wanted[self.ratings.take(self.chosen).columns] = True
        if not self.rule.by_cluster:
            wanted &= np.bincount(self.ratings.columns, minlength=len(wanted)) > LEAST_OTHERS
        groups = self.item_clusters * np.int32(self.rule.by_cluster)
        return seat_users(self.ratings, groups, self.rule.formula, wanted)

    def trust(self, tastes_of: Callable[[Mask], Rows], follows: Rows, trails: Trails) -> Trust:
        """`tastes_of` fills the rows of the users that it is given. An edge's first pheromone is
        its target's global trust (Eq 6 and 7), which is known only of chosen users.
        """
        seats, choice, user_count = self.seats, self._choice(trails), self.ratings.height
        needed = np.ones(user_count, np.bool_)
        if self.chosen is not None:
            needed = direct.contenders(seats, choice, user_count)
        found = direct.compute_trust(seats, tastes_of(needed), choice, self.workers)
        own = np.repeat(choice.seats, found.counts)
        users = seats.users[choice.seats]
        sources, targets = seats.users[own], seats.users[found.targets]
        trust, affinity = found.trust, found.affinity
        if self.rule.by_cluster:
            of_seats = np.zeros(len(seats.users), np.float32)
            of_seats[choice.seats] = found.global_trust
            clusters, first = seats.clusters[own], of_seats[found.targets]
        else:
            of_users: Any = np.bincount(users, found.global_trust, user_count)
            if self.settings.trust and len(follows.columns):
                edges = rows_from(sources, targets, trust, user_count)
                sources, targets, trust, affinity = self._with_stated(edges, affinity, follows)
                stated = np.nan_to_num(rows_from(targets, sources, trust, user_count).means())
                of_users = np.where(of_users > 0, of_users, stated)
            clusters, first = np.zeros(len(targets), np.int32), of_users[targets]
            if self.item_clusters.any():
                clusters = main_clusters(self.ratings, self.item_clusters, sources, targets)
        graph = trust_graph(user_count, sources, targets, clusters, trust, affinity, first, first)
        factors, passed = np.broadcast_to(1.0, len(targets)), np.broadcast_to(0.0, len(targets))
        if len(trails.sources):
            credit, passed = on_edges(graph, trails)
            factors = learned(credit, passed, self.settings.feedback_bound)
            graph.pheromone[:] *= factors

        def active() -> Rows:
            if self.rule.by_cluster:
                clusters = seats.clusters[choice.seats]
                return rows_from(users, clusters, found.global_trust, user_count)
            places = self._active_in(graph)
            return places.with_values(of_users[places.owners])

        return Trust(graph, factors, passed, active)

    def most_trusted(self, user: int, item: int, others: Ints, count: int) -> Ints:
        """Those of `others`, who all have an item, whom a chosen user trusts most there."""
        users = np.append(others, user)
        *seats, seat = self._seats_of(users, self.item_clusters[item : item + 1]).tolist()
        if seat < 0 or -1 in seats:
            return others[:0]
        trust = direct.trust_from(self.seats, seat)[seats]
        best = np.argsort(-trust, kind="stable")[:count]
        return np.asarray(others[best[trust[best] > 0]])

    def _seats_of(self, users: Ints, clusters: Ints) -> Ints:
        return positions(self._seat_codes, codes(clusters * self.rule.by_cluster, users))

    @cached_property
    def _seat_codes(self) -> Ints:
        return codes(self.seats.clusters, self.seats.users)

    def _choice(self, trails: Trails) -> direct.Choice:
        """Under `by_cluster`, a user's edges are shared among clusters by their items in each."""
        seats, settings = self.seats, self.settings
        chosen = np.arange(len(seats.users))
        if self.chosen is not None:
            chosen = np.flatnonzero(np.isin(seats.users, self.chosen))
        users, sizes = seats.users[chosen], seats.sizes[chosen]
        caps = np.ceil(settings.edges_per_user * sizes / np.bincount(users, sizes)[users] - 1e-9)
        if self.rule.by_cluster:
            caps = caps.clip(max=settings.edges_per_cluster)
        rows = positions(chosen, self._seats_of(trails.sources, trails.clusters))
        kept = rows >= 0
        credit = rows_from(rows[kept], trails.targets[kept], trails.own[kept], len(chosen))
        most = float(np.log(settings.feedback_bound))
        return direct.Choice(chosen, caps.astype(np.int64) * settings.trust, credit, most)

    def _with_stated(
        self, edges: Rows, affinity: Floats, follows: Rows
    ) -> tuple[Ints, Ints, Floats, Floats]:
        """A user trusts those whom they follow at least as much as their mean neighbour."""
        usual = np.nan_to_num(edges.means(), nan=0.5)
        kept = follows.heaviest(follows.values, self.settings.edges_per_user)
        most = max(self.rule.most_stated, follows.values.max())
        weights = follows.values[kept] / most * usual[follows.owners[kept]]
        sources = np.concatenate([edges.owners, follows.owners[kept]])
        targets = np.concatenate([edges.columns, follows.columns[kept]])
        trust = np.concatenate([edges.values, weights])
        affinity = np.pad(affinity, (0, len(kept)), constant_values=1)
        order = np.argsort(-trust, kind="stable")
        best = order[np.unique(codes(sources, targets)[order], return_index=True)[1]]
        return sources[best], targets[best], trust[best], affinity[best]

    def _active_in(self, graph: TrustGraph) -> Rows:
        """User by cluster: where they have an item or, in a build, are trusted."""
        height, cluster_count = self.ratings.height, int(self.item_clusters.max()) + 1
        if self.chosen is not None:
            own = self.ratings.take(self.chosen)
            found = np.unique(codes(self.chosen[own.owners], self.item_clusters[own.columns]))
            return rows_from(found >> 32, found % 2**32, 1, height)
        users = np.concatenate([self.ratings.owners, graph.targets])
        clusters = np.concatenate([self.item_clusters[self.ratings.columns], graph.clusters])
        return rows_of_matrix(rows_from(users, clusters, 1, height).matrix(cluster_count))
