"""What `hybrid` derives from one set of events. It does so twice: without its slice, and with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphrec.engine.arrays import Floats, Ints, Rows, codes, empty_rows
from graphrec.engine.blending import Traits
from graphrec.engine.facts import DAY, Facts
from graphrec.engine.graph import TrustGraph, main_clusters, trust_graph
from graphrec.engine.link_weights import Network
from graphrec.engine.links import (
    GUESS_POPULARITY,
    Candidates,
    Links,
    Steps,
    find_candidates,
    stack_links,
)
from graphrec.engine.nearest import bought_together
from graphrec.engine.regression import regress
from graphrec.engine.trust import EQ3, JACCARD, compute_trust, seat_users
from graphrec.engine.workers import Workers
from graphrec.methods import parts
from graphrec.settings import Settings

# An item is held back once its raters' share of likes, with these many assumed, is below half.
ASSUMED_LIKES = 2
BLOCK = 256


@dataclass(frozen=True)
class Signals:
    facts: Facts
    similar: Rows
    vectors: Rows
    settings: Settings
    workers: Workers

    @cached_property
    def ratings(self) -> Rows:
        return parts.likings(parts.given_ratings(self.facts), self.settings)

    @cached_property
    def buyers(self) -> Floats:
        return np.bincount(self.ratings.columns, minlength=self.item_count).astype(np.float32)

    @property
    def item_count(self) -> int:
        return len(self.facts.item_keys)

    def history(self, dislikes: float) -> Rows:
        """Each user's items by weight. A dislike is negative: it has links, but casts no vote.

        The root brings likes closer together: that someone chose an item says more than its stars.
        """
        liked = self.ratings.values >= parts.LEAST_PREFERENCE
        recency = parts.recency(self.facts, self.settings.half_life_days)
        weighted = self.ratings.with_values(
            np.where(liked, np.sqrt(self.ratings.values), -dislikes) * recency
        )
        return weighted.where(weighted.values != 0)

    @cached_property
    def _steps(self) -> Steps:
        together = bought_together(
            self.ratings, self.item_count, self.settings.links // 2 + 1, self.workers
        )
        return Steps(self.similar, together, self.vectors)

    def candidates(self) -> Callable[[int, int], Candidates]:
        steps, appeal = self._steps, (self.buyers + 1) ** np.float32(GUESS_POPULARITY)
        return lambda first, stop: find_candidates(steps, appeal, self.settings.links, first, stop)

    def weigh(self, network: Network, candidates: Callable[[int, int], Candidates]) -> Links:
        """Links whose weights add up to 1 for the item of an average purchase, or an unsold one."""

        def block(first: int, stop: int) -> Links:
            return network.weigh(candidates(first, stop), np.arange(first, stop), self.buyers)

        links = stack_links(
            self.workers.map_blocks("Weighing links", block, self.item_count, BLOCK)
        )
        rows = links.rows
        totals = np.nan_to_num(rows.means()) * rows.lengths
        scales = np.where(self.buyers > 0, np.average(totals, weights=self.buyers), totals)
        rows.values[:] /= np.repeat(np.maximum(scales, 1e-30).astype(np.float32), rows.lengths)
        return links

    def regression(self) -> Rows:
        return regress(self.ratings, self.item_count, self.settings.links * 3 // 2)

    def traits(self, half_life_days: float | None) -> Traits:
        liked = self.ratings.values >= parts.LEAST_PREFERENCE
        items, recency = self.ratings.columns, parts.recency(self.facts, half_life_days)
        approval = (np.bincount(items, liked, self.item_count) + ASSUMED_LIKES) / (
            self.buyers + ASSUMED_LIKES
        )
        recent = np.bincount(items, recency / recency.mean(), self.item_count)
        popularity = np.bincount(items, liked * recency, self.item_count).astype(np.float32)
        return Traits(
            self.buyers,
            (recent + 1) / (self.buyers + 1),
            np.minimum(2 * approval, 1) ** 2,
            popularity,
        )

    def half_lives(self) -> list[float | None]:
        """The half-lives of popularity that are worth trying, in days."""
        span = float(np.nanmax(self.facts.pairs.at) - np.nanmin(self.facts.pairs.at)) / DAY
        return [None, *(span / halvings for halvings in (4, 10, 25, 60, 150) if span)]

    def trust(self, item_clusters: Ints | None) -> tuple[TrustGraph, Floats]:
        """Eq 3 over all of a user's items, with stated trust; and each user's global trust.

        Given clusters, an edge goes in the one where its two users share most.
        """
        user_count, settings = self.ratings.height, self.settings
        ratings = parts.normalised(parts.given_ratings(self.facts), settings)
        formula = EQ3 if np.ptp(ratings.values) else JACCARD
        seats = seat_users(ratings, np.zeros(self.item_count, np.int32), formula)
        caps = np.full(len(seats.users), settings.edges_per_user * settings.trust)
        # Affinity only breaks ties and steers ants, so the trial run does without it.
        tastes = (
            empty_rows(user_count)
            if item_clusters is None
            else parts.tastes(self.facts, parts.preferences(self.facts, settings))
        )
        graph, received = compute_trust(seats, tastes, caps, formula, self.workers)
        global_trust = np.nan_to_num(received.means()).astype(np.float32)
        sources, targets, trust, affinity = (
            graph.sources,
            graph.targets,
            graph.trust,
            graph.affinity,
        )
        follows = self.facts.follows
        if settings.trust and len(follows.columns):
            sources, targets, trust, affinity = _with_stated(
                graph, follows, settings.edges_per_user
            )
            stated = np.bincount(targets, trust, user_count) / np.maximum(
                np.bincount(targets, None, user_count), 1
            )
            global_trust = np.where(global_trust > 0, global_trust, stated).astype(np.float32)
        clusters = np.zeros(len(targets), np.int32)
        if item_clusters is not None:
            clusters = main_clusters(ratings, item_clusters, sources, targets)
        first = global_trust[targets]
        return trust_graph(
            user_count, sources, targets, clusters, trust, affinity, first, first
        ), global_trust


def _with_stated(graph: TrustGraph, follows: Rows, most: int) -> tuple[Ints, Ints, Floats, Floats]:
    """A user trusts those whom they follow at least as much as their mean neighbour."""
    usual = np.nan_to_num(Rows(graph.starts, graph.targets, graph.trust).means(), nan=0.5)
    kept = follows.heaviest(follows.values, most)
    weights = follows.values[kept] / follows.values.max() * usual[follows.owners[kept]]
    sources = np.concatenate([graph.sources, follows.owners[kept]])
    targets = np.concatenate([graph.targets, follows.columns[kept]])
    trust, affinity = (
        np.concatenate([graph.trust, weights]),
        np.pad(graph.affinity, (0, len(kept)), constant_values=1),
    )
    order = np.argsort(-trust, kind="stable")
    best = order[np.unique(codes(sources, targets)[order], return_index=True)[1]]
    return sources[best], targets[best], trust[best], affinity[best]
