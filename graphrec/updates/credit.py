"""The credit that a like or a dislike gives to the trust that leads to its item."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphrec.core.sparse import Csr, Ints, Mask, index_of, pair_keys
from graphrec.engine.trust.graph import EVERY_CLUSTER
from graphrec.model.facts import Credit
from graphrec.model.model import ModelReader, Subgraph
from graphrec.model.privacy import LEAST_OTHERS
from graphrec.model.specs import HISTORY, ITEM_CLUSTERS
from graphrec.model.trust_builder import TrustBuilder
from graphrec.settings import Settings
from graphrec.signals.base import Queries
from graphrec.signals.registry import SIGNALS
from graphrec.signals.trust import ClusterTrust, Trust

# A like also credits this many of the item's admirers, the most trusted ones. With enough credit,
# such a pair becomes one of the user's edges.
ADMIRERS = 100
# Of the paths of several edges that lead to the item, the strongest so many are credited.
LONGER_PATHS, WIDEST = 10, 1000
# Against a like's step: that of a dislike, and that of each edge of a longer path.
DISLIKE_STEP, FARTHER_STEP = -0.5, 0.1


@dataclass(frozen=True)
class CreditAssignment:
    """`builder` and `votes` are of `user_keys`, who include all who have the items in question."""

    model: ModelReader
    settings: Settings
    builder: TrustBuilder
    user_keys: Ints
    votes: Csr

    def credits(self, user_key: int, events: Sequence[tuple[int, bool]]) -> list[Credit]:
        """For each item key and whether it was liked. The paths are those of the stored graph."""
        model, settings = self.model, self.settings
        signal = ClusterTrust if self.builder.config.by_cluster else Trust
        has_trust = any(issubclass(SIGNALS[name], Trust) for name in model.blend.signals)
        if not (settings.feedback_step and settings.trust and has_trust):
            return [Credit.none()] * len(events)
        user = int(self.user_keys.searchsorted(user_key))
        items = model.items.find(np.array([key for key, _ in events])).tolist()
        likers = [self._likers(item, user) for item in items]
        # Every path to a liker is wanted, not only those that would make the neighbourhood.
        search = "exact" if settings.search == "ants" and settings.depth == 2 else settings.search
        wide = settings.model_copy(update={"search": search, "neighbours": WIDEST})
        ends = self.user_keys[np.unique(np.concatenate(likers))]
        subgraph, _, _, found = signal(model, wide).neighbours(model, self._query(user_key), ends)
        reached, is_far = subgraph.user_keys[found.users], found.paths[:, 1] >= 0
        item_clusters, credits = model.table(ITEM_CLUSTERS)["cluster"], []
        for (key, liked), item, own in zip(events, items, likers, strict=True):
            leads = (found.clusters == EVERY_CLUSTER) | (found.clusters == item_clusters[item])
            leads &= index_of(self.user_keys[own], reached) >= 0
            leads[np.flatnonzero(leads & is_far)[LONGER_PATHS:]] = False
            admirers = self.builder.most_trusted(user, item, own, ADMIRERS) if liked else own[:0]
            amount = settings.feedback_step * (1 if liked else DISLIKE_STEP)
            paths, others = found.paths[leads], self.user_keys[admirers]
            credits.append(_credit(user_key, key, amount, subgraph, paths, others))
        return credits

    def _query(self, user_key: int) -> Queries:
        keys = np.array([user_key])
        if not self.builder.config.by_cluster:  # which alone asks what the user likes
            return Queries(HISTORY.empty(1), keys)
        history, rows = self.model.user_rows(HISTORY, keys, np.arange(1))
        return Queries(history.take(rows), keys)

    def _likers(self, item: int, user: int) -> Ints:
        """Under `hybrid`, none where too few others have the item."""
        holders = _rows_of(self.builder.ratings, self.builder.ratings.indices == item)
        if not self.builder.config.by_cluster and np.count_nonzero(holders != user) < LEAST_OTHERS:
            return holders[:0]
        return _rows_of(self.votes, (self.votes.indices == item) & (self.votes.data > 0))


def _rows_of(matrix: Csr, entries: Mask) -> Ints:
    return np.searchsorted(matrix.indptr, np.flatnonzero(entries), "right") - 1


def _credit(
    own: int, item: int, amount: float, subgraph: Subgraph, paths: Ints, admirers: Ints
) -> Credit:
    """Each pair of users is credited once."""
    user_keys, graph = subgraph
    is_direct = paths[:, 1] < 0
    direct = np.union1d(user_keys[graph.targets[paths[is_direct, 0]]], admirers)
    farther = paths[~is_direct]
    edges = farther[farther >= 0]
    starts = np.searchsorted(graph.indptr, edges, "right") - 1
    pairs = np.unique(pair_keys(starts, graph.targets[edges]))
    sources, targets = user_keys[pairs >> 32], user_keys[pairs % 2**32]
    new = (sources != own) | (index_of(direct, targets) < 0)
    sources = np.concatenate([np.full(len(direct), own), sources[new]])
    return Credit(
        sources,
        np.concatenate([direct, targets[new]]),
        np.full(len(sources), item),
        np.repeat([amount, amount * FARTHER_STEP], [len(direct), new.sum()]),
        np.where(sources == own, 0, -1),
    )
