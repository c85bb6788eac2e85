"""What sells, what has begun to, and what its buyers dislike."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats
from graphrec.engine.ranking import ItemWeights
from graphrec.model.facts import DAY
from graphrec.model.model import ModelReader
from graphrec.model.outliers import usual_span
from graphrec.model.specs import POPULARITY
from graphrec.model.tables import Scope, TableSpec
from graphrec.model.training import TrainingData
from graphrec.model.weighting import LEAST_PREFERENCE, TimeDecay
from graphrec.results import Path
from graphrec.signals.base import Explaining, Fit, Queries, Scores, Signal

# `trend` is recent over all-time sales. `approval` is 1 unless most raters dislike the item.
ITEM_STATISTICS = TableSpec(
    "item_statistics",
    Scope.ITEM_VALUES,
    {"buyers": "f4", "trend": "f4", "approval": "f4"},
    defaults={"trend": 1, "approval": 1},
)
# In days; infinite where age does not matter.
HALF_LIFE = TableSpec("half_life", Scope.GLOBAL, {"days": "f8"}, for_lists=False)
# An item is held back once its raters' share of likes, with these many assumed, is below half.
ASSUMED_LIKES = 2
# The span of the dates is tried as so many half-lives.
HALVINGS = (4, 10, 25, 60, 150)


class Popularity(Signal):
    """It has no paths from a query. It weighs items instead: see `ranking.score_of`."""

    name = "popularity"

    @classmethod
    def start_weights(cls, data: TrainingData) -> dict[str, float]:
        """`prior` weighs the share of all likes. The others are the exponents of the boost."""
        return {"prior": 0.3, "sales": 0, "trend": 0}

    @classmethod
    def fit(cls, data: TrainingData) -> Fit:
        half_life = _half_life(data)
        items, is_liked = data.likings.indices, data.likings.data >= LEAST_PREFERENCE
        recency = TimeDecay.of(data.shop, half_life).of_pairs(data.shop)
        recent = np.bincount(items, recency / recency.mean(), data.n_items)
        likes = np.bincount(items, is_liked, data.n_items)
        liked_share = (likes + ASSUMED_LIKES) / (data.buyers + ASSUMED_LIKES)
        statistics = ITEM_STATISTICS.table(
            buyers=data.buyers,
            trend=(recent + 1) / (data.buyers + 1),
            approval=np.minimum(2 * liked_share, 1) ** 2,
        )
        tables = {
            POPULARITY: POPULARITY.table(popularity=recent_likes(data, half_life)),
            ITEM_STATISTICS: statistics,
            HALF_LIFE: HALF_LIFE.table(days=half_life or np.inf),
        }
        return Fit(tables, facts={"half_life_days": half_life})

    def score(self, model: ModelReader, queries: Queries, weights: Floats) -> Scores:
        return Scores()

    def explain(self, model: ModelReader, asked: Explaining) -> Iterable[Path]:
        return ()


class ItemFeatures(NamedTuple):
    """`logs` is item by exponent of the boost. `share` is each item's share of all likes."""

    logs: Floats
    approval: Floats
    share: Floats

    @classmethod
    def of(cls, model: ModelReader) -> ItemFeatures:
        """They have no effect where the model lacks this signal."""
        if not model.has(ITEM_STATISTICS):
            zeros = np.zeros(len(model.items), np.float32)
            return cls(np.column_stack([zeros, zeros]), zeros + 1, zeros)
        statistics, built = model.table(ITEM_STATISTICS), slice(model.items.n_built)
        popularity, buyers = model.table(POPULARITY)["popularity"], statistics["buyers"]
        sales = (buyers + 1) / (buyers[built].mean() + 1)
        share = popularity / max(float(popularity[built].sum()), 1e-9)
        return cls(
            np.log(np.column_stack([sales, statistics["trend"]])), statistics["approval"], share
        )

    def weighted(self, prior: float = 0, sales: float = 0, trend: float = 0) -> ItemWeights:
        return ItemWeights(
            boost_of(self.logs, self.approval, sales, trend), self.share * np.float32(prior)
        )


def boost_of(logs: Floats, approval: Floats, sales: float, trend: float) -> Floats:
    return np.asarray(np.exp(logs @ np.array([sales, trend], np.float32)) * approval)


def recent_likes(data: TrainingData, half_life_days: float | None) -> Floats:
    recency = TimeDecay.of(data.shop, half_life_days).of_pairs(data.shop)
    is_liked = data.likings.data >= LEAST_PREFERENCE
    return np.bincount(data.likings.indices, is_liked * recency, data.n_items).astype(np.float32)


def _half_life(data: TrainingData) -> float | None:
    """The user's, or else the one under which the validation set is likeliest."""
    if HALF_LIFE in data.earlier:
        days = float(data.earlier[HALF_LIFE]["days"])
        return days if np.isfinite(days) else None
    held = data.future
    if data.settings.half_life_days or held is None or not len(held.indices):
        return data.settings.half_life_days
    first, last = usual_span(data.shop.pairs.at, data.shop.pairs.users)
    choices = [None, *((last - first) / DAY / count for count in HALVINGS if last > first)]
    return max(choices, key=lambda days: _likelihood(recent_likes(data, days), held))


def _likelihood(popularity: Floats, held: Csr) -> float:
    smoothed = popularity + 0.1 * popularity.mean() + 1e-12
    return float(np.log(smoothed[held.indices] / smoothed.sum()).sum())
