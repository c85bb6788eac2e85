"""The credit that a like or a dislike gives to the trust that leads to its item."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from graphrec.engine.arrays import Ints, Rows, codes, positions
from graphrec.engine.facts import Credit
from graphrec.engine.graph import EVERY_CLUSTER
from graphrec.engine.kernel import find_entries
from graphrec.methods.model import ModelSlices, Surroundings
from graphrec.methods.scoring import Ranker
from graphrec.methods.trusting import Trusting
from graphrec.settings import Settings

# A like also lays a trail to this many of the item's admirers, the most trusted ones. A trail
# that grows strong enough becomes one of the user's edges.
ADMIRERS = 100
# Against a like's step: that of a dislike, and that of each edge of a longer path.
DISLIKE, FARTHER = -0.5, 0.1


@dataclass(frozen=True)
class Crediting:
    """`trusting` and `votes` are of `user_keys`, who include all who have the items in question."""

    model: ModelSlices
    settings: Settings
    trusting: Trusting
    user_keys: Ints
    votes: Rows

    def credits(self, user_key: int, verdicts: Sequence[tuple[int, bool]]) -> list[Credit]:
        """For each item key and whether it was liked. The paths are those that a request just
        before would have walked.
        """
        overview, step = self.model.overview, self.settings.feedback_step
        if not step or not self.settings.trust:
            return [Credit.none()] * len(verdicts)
        around, neighbours = Ranker(self.model, self.settings).neighbourhood(user_key)
        voters = positions(self.user_keys, around.user_keys[neighbours.users])
        user, credits = int(self.user_keys.searchsorted(user_key)), []
        for key, liked in verdicts:
            if (item := int(overview.find(np.array([key]))[0])) < 0:
                credits.append(Credit.none())
                continue
            leads = np.isin(neighbours.clusters, [EVERY_CLUSTER, overview.item_clusters[item]])
            leads &= voters >= 0
            leads[leads] = find_entries(self.votes, voters[leads], np.full(leads.sum(), item)) >= 0
            admirers = self.trusting.admirers(user, item, self.votes, ADMIRERS * liked)
            amount = step if liked else step * DISLIKE
            paths, others = neighbours.paths[leads], self.user_keys[admirers]
            credits.append(_credit(key, amount, around, paths, others))
        return credits


def _credit(item: int, amount: float, around: Surroundings, paths: Ints, admirers: Ints) -> Credit:
    """Each pair of users is credited once."""
    user_keys, graph, user = around
    is_direct, own = paths[:, 1] < 0, user_keys[user]
    direct = np.union1d(user_keys[graph.targets[paths[is_direct, 0]]], admirers)
    edges = (farther := paths[~is_direct])[farther >= 0]
    pairs = np.unique(
        codes(np.searchsorted(graph.starts, edges, "right") - 1, graph.targets[edges])
    )
    sources, targets = user_keys[pairs >> 32], user_keys[pairs % 2**32]
    new = (sources != own) | (positions(direct, targets) < 0)
    sources = np.concatenate([np.full(len(direct), own), sources[new]])
    return Credit(
        sources,
        np.concatenate([direct, targets[new]]),
        np.full(len(sources), item),
        np.repeat([amount, amount * FARTHER], [len(direct), new.sum()]),
        np.where(sources == own, 0, -1),
    )
