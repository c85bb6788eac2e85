"""What `hybrid` derives from one set of events. It does so twice: without its slice, and with."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints
from graphrec.core.workers import Workers
from graphrec.engine.blending import Traits
from graphrec.engine.ease import regress
from graphrec.engine.item_knn import bought_together
from graphrec.engine.link_candidates import (
    LEAST_OTHERS,
    CandidatePairs,
    KnnGraphs,
    Links,
    find_candidates,
    popularity_boost,
    stack_links,
)
from graphrec.engine.link_mlp import LinkMlp
from graphrec.model import weighting as votes
from graphrec.model.facts import DAY, Facts
from graphrec.model.outliers import usual_span
from graphrec.model.trust_builder import Rule, TrustBuilder
from graphrec.settings import Settings

# An item is held back once its raters' share of likes, with these many assumed, is below half.
ASSUMED_LIKES = 2
# What a pair that was returned weighs in the links between items.
RETURNED = 0.05


@dataclass(frozen=True)
class Signals:
    facts: Facts
    similar: Csr
    vectors: Csr
    settings: Settings
    workers: Workers

    @cached_property
    def weighting(self) -> votes.EventWeighting:
        return votes.EventWeighting.of(self.facts, self.settings)

    @cached_property
    def ratings(self) -> Csr:
        return self.weighting.likings(self.facts)

    @cached_property
    def buyers(self) -> Floats:
        return np.bincount(self.ratings.indices, minlength=self.item_count).astype(np.float32)

    @property
    def item_count(self) -> int:
        return len(self.facts.item_keys)

    @property
    def block(self) -> int:
        """Each block of items has scratch for all items, so their number must not grow."""
        return max(256, self.item_count // 100)

    def history(self, dislikes: float) -> Csr:
        return self.weighting.history(self.facts, dislikes)

    @cached_property
    def steps(self) -> KnnGraphs:
        weighted = self.ratings.with_data(self.facts.pair_weights.clip(RETURNED))
        together = bought_together(
            weighted, self.item_count, self.settings.links // 2 + 1, self.workers
        )
        together = together.where(self.buyers[together.row_ids] >= LEAST_OTHERS)
        return KnnGraphs(self.similar, together, self.vectors)

    def candidates(self) -> Callable[[int, int], CandidatePairs]:
        steps, appeal, count = self.steps, popularity_boost(self.buyers), self.settings.links
        return lambda first, stop: find_candidates(steps, appeal, count, np.arange(first, stop))

    def weigh(
        self, network: LinkMlp, candidates: Callable[[int, int], CandidatePairs], workers: Workers
    ) -> tuple[Links, Floats]:
        """Links whose weights add up to 1 for the item of an average purchase, or an unsold one;
        and what each item's were divided by, for that.
        """
        buyers = self.buyers  # a block that named `self` would take all facts to a cluster

        def block(first: int, stop: int) -> Links:
            return network.weigh(candidates(first, stop), np.arange(first, stop), buyers)

        links = stack_links(
            workers.map_blocks("Weighing links", block, self.item_count, self.block)
        )
        rows = links.rows
        totals = rows.totals()
        scales = np.where(self.buyers > 0, np.average(totals, weights=self.buyers), totals)
        rows.data[:] /= np.repeat(np.maximum(scales, 1e-30).astype(np.float32), rows.lengths)
        return links, scales

    def regression(self) -> Csr:
        return regress(self.ratings, self.item_count, self.settings.links * 3 // 2)

    def traits(self, half_life_days: float | None) -> Traits:
        liked = self.ratings.data >= votes.LEAST_PREFERENCE
        items = self.ratings.indices
        recency = votes.TimeDecay.of(self.facts, half_life_days).of_pairs(self.facts)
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
        first, last = usual_span(self.facts.pairs.at, self.facts.pairs.users)
        span = (last - first) / DAY
        return [None, *(span / halvings for halvings in (4, 10, 25, 60, 150) if span)]

    def builder(self, item_clusters: Ints) -> TrustBuilder:
        """Eq 3 over all of a user's items, with stated trust."""
        ratings = self.weighting.ratings(self.facts)
        rule = Rule.of(False, "eq3", ratings, self.facts.follows)
        return TrustBuilder(ratings, item_clusters, rule, self.settings, self.workers)
