"""A model's signals, added up and ranked: for one list or for many, from memory or from Neo4j."""

from copy import copy
from functools import cached_property
from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, Mask
from graphrec.core.workers import Workers
from graphrec.engine import buffers
from graphrec.engine.ranking import ItemWeights
from graphrec.engine.selection import Candidates, Lists, top_n
from graphrec.model.item_types import AUDIENCE_BITS
from graphrec.model.model import ModelReader, Weights
from graphrec.model.specs import AUDIENCES, GROUPS, HISTORY, POPULARITY
from graphrec.settings import Settings
from graphrec.signals import complements, substitutes
from graphrec.signals.base import Queries, Scorer, Scores, Scoring
from graphrec.signals.popularity import ItemFeatures, Popularity
from graphrec.signals.registry import SIGNALS
from graphrec.signals.trust import Trust

BLOCK = 256
# Other variants of what a user has get one rank in so many.
OWN_STYLE_GAP = 5


class Ranking(NamedTuple):
    """Lists, and what they were made from."""

    lists: Lists
    queries: Queries
    scores: dict[Scorer, Scores]
    item_weights: ItemWeights
    candidates: Candidates


class Ranker:
    def __init__(self, model: ModelReader, settings: Settings) -> None:
        self.model = model
        self.settings = settings
        self.signals = [SIGNALS[name](model, settings) for name in model.blend.signals]
        self.features, (weights, for_repeats) = ItemFeatures.of(model), model.blend
        self._blends = {False: self._blend(weights), True: self._blend(for_repeats or weights)}

    def moved_to(self, model: ModelReader) -> Ranker:
        """For a later revision of the same build."""
        if model.items is not self.model.items:
            return Ranker(model, self.settings)
        later = copy(self)
        later.model = model
        return later

    def blend(self, allow_repeats: bool) -> Scoring:
        """The fitted signals: for a user, or a visitor."""
        return self._blends[allow_repeats]

    @cached_property
    def substitutes(self) -> Scoring:
        return substitutes.scoring(self.model, self.settings, self.features)

    @cached_property
    def complements(self) -> Scoring:
        return complements.scoring(self.model, self.settings, self.features)

    @cached_property
    def plain_weights(self) -> ItemWeights:
        """With no boost for sales, and no prior."""
        return self.features.weighted()

    def candidates(self, allowed: Mask, factors: Floats | None = None) -> Candidates:
        """`allowed` may run on past the model's items, to newer ones that can only fill a list."""
        model, n_items = self.model, len(self.model.items)
        newer = (0, len(allowed) - n_items)
        popularity = np.pad(model.table(POPULARITY)["popularity"], newer)
        if factors is None:
            found = Candidates.of(allowed, popularity)
        else:
            found = Candidates.of(allowed, popularity * factors)._replace(factors=factors)
        if self.settings.one_per_group and model.has(GROUPS):
            alone = np.arange(n_items, len(allowed), dtype=np.int32)
            groups = np.concatenate([model.table(GROUPS)["group"], alone])
            found = found._replace(groups=groups, own_group_gap=OWN_STYLE_GAP)
        if self.settings.own_audiences and model.has(AUDIENCES):
            audiences = np.pad(model.table(AUDIENCES)["audiences"], newer)
            sales = {bit: popularity[audiences == bit].sum() for bit in AUDIENCE_BITS.values()}
            found = found._replace(
                audiences=audiences, open_audience=max(sales, key=sales.__getitem__)
            )
        return found

    def queries(self, user_keys: Ints, allow_repeats: bool = False) -> Queries:
        """For stored users, with their stored histories."""
        history, rows = self.model.user_rows(HISTORY, user_keys, np.arange(len(user_keys)))
        return Queries(history.take(rows), user_keys, allow_repeats)

    def rank(
        self,
        queries: Queries,
        excluded: Csr,
        candidates: Candidates,
        n: int,
        scoring: Scoring | None = None,
        pins: dict[int, int] | None = None,
    ) -> Ranking:
        """`excluded` has a row for each query. `pins` has items by their places, from 0."""
        scorers, weights = scoring or self._blends[queries.allow_repeats]
        scores = {scorer: scorer.score(self.model, queries, own) for scorer, own in scorers}
        sums = [found.sums for found in scores.values() if len(found.sums.indptr)]
        n_items = len(candidates.allowed)
        pinned = np.full(min(n, n_items), -1, np.int32)
        for place, item in pins.items() if pins else ():
            pinned[place] = item
        rows = excluded, queries.history.csr()
        lists = top_n(sums, weights, candidates, rows, pinned, buffers.accumulator(n_items))
        return Ranking(lists, queries, scores, weights, candidates)

    def rank_users(
        self,
        user_keys: Ints,
        excluded: Csr,
        candidates: Candidates,
        n: int,
        workers: Workers,
        allow_repeats: bool = False,
    ) -> Lists:
        def block(first: int, stop: int) -> Lists:
            queries = self.queries(user_keys[first:stop], allow_repeats)
            own = excluded._replace(indptr=excluded.indptr[first : stop + 1])
            return self.rank(queries, own, candidates, n).lists

        blocks = workers.map_blocks("Recommending", block, len(user_keys), BLOCK)
        return Lists(*map(np.concatenate, zip(*blocks, strict=True)))

    def _blend(self, weights: Weights) -> Scoring:
        """Trust stays even with no weight, since feedback gives it one."""
        scorers: list[tuple[Scorer, Floats]] = []
        for signal in self.signals:
            own = np.array(list(weights[signal.name].values()), float)
            if isinstance(signal, Trust) or own.any():
                scorers.append((signal, own))
        return Scoring(scorers, self.features.weighted(**weights.get(Popularity.name, {})))
