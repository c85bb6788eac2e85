"""The credit that a like or a dislike gives to the trust that leads to its item."""

from collections.abc import Sequence
from functools import cached_property

import numpy as np

from graphrec.core.sparse import Csr, Ints, Mask, index_of, pair_keys
from graphrec.engine.trust.graph import EVERY_CLUSTER
from graphrec.model.facts import Credit
from graphrec.model.model import ModelReader, Subgraph
from graphrec.model.privacy import LEAST_OTHERS
from graphrec.model.specs import HISTORY, ITEM_CLUSTERS
from graphrec.settings import Settings
from graphrec.signals.base import ChangedUsers, Queries
from graphrec.signals.registry import SIGNALS
from graphrec.signals.trust import ClusterTrust, Trust

# A like also credits this many of the item's admirers, the most trusted ones. With enough credit,
# such a pair becomes one of the user's edges.
ADMIRERS = 100
# Of the paths of several edges that lead to the item, the strongest so many are credited.
LONGER_PATHS, WIDEST = 10, 1000
# Against a like's step: that of a dislike, and that of each edge of a longer path.
DISLIKE_STEP, FARTHER_STEP = -0.5, 0.1


class CreditAssignment:
    """The rows of `users` include all who have any of `items`, which alone may be asked for."""

    def __init__(
        self, model: ModelReader, settings: Settings, users: ChangedUsers, items: Ints
    ) -> None:
        self.model = model
        self.settings = settings
        self.builder = users.builder
        self.user_keys = users.user_keys
        votes, ratings = users.history.csr(), users.builder.ratings
        is_asked = np.zeros(len(model.items) + 1, np.bool_)  # with a spare place for -1
        is_asked[items] = True
        self._holders = _Holders(ratings, is_asked[ratings.indices])
        self._voters = _Holders(votes, is_asked[votes.indices] & (votes.data > 0))

    @cached_property
    def _signal(self) -> Trust:
        """Every path to a liker is wanted, not only those that would make the neighbourhood."""
        settings = self.settings
        search = "exact" if settings.search == "ants" and settings.depth == 2 else settings.search
        wide = settings.model_copy(update={"search": search, "neighbours": WIDEST})
        return (ClusterTrust if self.builder.config.by_cluster else Trust)(self.model, wide)

    def credits(self, user_key: int, events: Sequence[tuple[int, bool]]) -> list[Credit]:
        """For each item key and whether it was liked. The paths are those of the stored graph."""
        model, settings = self.model, self.settings
        has_trust = any(issubclass(SIGNALS[name], Trust) for name in model.blend.signals)
        if not (settings.feedback_step and settings.trust and has_trust):
            return [Credit.none()] * len(events)
        user = int(self.user_keys.searchsorted(user_key))
        items = model.items.find(np.array([key for key, _ in events])).tolist()
        likers = [self._likers(item, user) for item in items]
        ends = self.user_keys[np.unique(np.concatenate(likers))]
        subgraph, _, _, found = self._signal.neighbours(model, self._query(user_key), ends)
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
        holders = self._holders.of(item)
        if not self.builder.config.by_cluster and np.count_nonzero(holders != user) < LEAST_OTHERS:
            return holders[:0]
        return self._voters.of(item)


class _Holders:
    """The rows of some of a matrix's entries, by column."""

    def __init__(self, matrix: Csr, chosen: Mask) -> None:
        entries = np.flatnonzero(chosen)
        self._items = matrix.indices[entries]
        self._rows = np.searchsorted(matrix.indptr, entries, "right") - 1

    def of(self, item: int) -> Ints:
        return np.asarray(self._rows[self._items == item])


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
