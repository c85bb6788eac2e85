"""The credit that a like or a dislike gives to the trust that leads to its item."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphrec.core.sparse import Csr, Ints, index_of, pair_keys
from graphrec.engine.trust.graph import EVERY_CLUSTER
from graphrec.methods.scoring import Ranker
from graphrec.model.facts import Credit
from graphrec.model.model import ModelSlices, Subgraph
from graphrec.model.trust_builder import TrustBuilder
from graphrec.settings import Settings

# A like also lays a trail to this many of the item's admirers, the most trusted ones. A trail
# that grows strong enough becomes one of the user's edges.
ADMIRERS = 100
# Of the paths of several edges that lead to the item, the strongest so many are credited.
LONGER_PATHS, WIDEST = 10, 1000
# Against a like's step: that of a dislike, and that of each edge of a longer path.
DISLIKE, FARTHER = -0.5, 0.1


@dataclass(frozen=True)
class CreditAssignment:
    """`builder` and `votes` are of `user_keys`, who include all who have the items in question."""

    model: ModelSlices
    settings: Settings
    builder: TrustBuilder
    user_keys: Ints
    votes: Csr

    def credits(self, user_key: int, verdicts: Sequence[tuple[int, bool]]) -> list[Credit]:
        """For each item key and whether it was liked. The paths are those of the stored graph."""
        overview, settings = self.model.overview, self.settings
        if not settings.feedback_step or not settings.trust:
            return [Credit.none()] * len(verdicts)
        items = overview.find(np.array([key for key, _ in verdicts])).tolist()
        likers = [self._likers(item) for item in items]
        ends = self.user_keys[np.unique(np.concatenate(likers))]
        # Every path to a liker is wanted, not only those that would make the neighbourhood.
        search = "exact" if settings.search == "ants" and settings.depth == 2 else settings.search
        wide = settings.model_copy(update={"search": search, "neighbours": WIDEST})
        around, neighbours = Ranker(self.model, wide).neighbourhood(user_key, ends)
        reached, is_far = around.user_keys[neighbours.users], neighbours.paths[:, 1] >= 0
        user, credits = int(self.user_keys.searchsorted(user_key)), []
        for (key, liked), item, own in zip(verdicts, items, likers, strict=True):
            clusters = neighbours.clusters
            leads = (clusters == EVERY_CLUSTER) | (clusters == overview.item_clusters[item])
            leads &= index_of(self.user_keys[own], reached) >= 0
            leads[np.flatnonzero(leads & is_far)[LONGER_PATHS:]] = False
            admirers = self.builder.most_trusted(user, item, own, ADMIRERS) if liked else own[:0]
            amount = settings.feedback_step * (1 if liked else DISLIKE)
            paths, others = neighbours.paths[leads], self.user_keys[admirers]
            credits.append(_credit(key, amount, around, paths, others))
        return credits

    def _likers(self, item: int) -> Ints:
        entries = np.flatnonzero(self.votes.indices == item)
        return np.searchsorted(self.votes.indptr, entries, "right") - 1


def _credit(item: int, amount: float, around: Subgraph, paths: Ints, admirers: Ints) -> Credit:
    """Each pair of users is credited once."""
    user_keys, graph, user = around
    is_direct, own = paths[:, 1] < 0, user_keys[user]
    direct = np.union1d(user_keys[graph.targets[paths[is_direct, 0]]], admirers)
    edges = (farther := paths[~is_direct])[farther >= 0]
    pairs = np.unique(
        pair_keys(np.searchsorted(graph.indptr, edges, "right") - 1, graph.targets[edges])
    )
    sources, targets = user_keys[pairs >> 32], user_keys[pairs % 2**32]
    new = (sources != own) | (index_of(direct, targets) < 0)
    sources = np.concatenate([np.full(len(direct), own), sources[new]])
    return Credit(
        sources,
        np.concatenate([direct, targets[new]]),
        np.full(len(sources), item),
        np.repeat([amount, amount * FARTHER], [len(direct), new.sum()]),
        np.where(sources == own, 0, -1),
    )
