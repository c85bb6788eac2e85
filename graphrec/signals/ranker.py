"""A model's signals, added up and ranked: for one list or for many, from memory or from Neo4j."""

from collections import defaultdict
from copy import copy
from typing import NamedTuple

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, Mask
from graphrec.core.workers import Workers
from graphrec.engine import buffers
from graphrec.engine.ranking import Candidates, ItemWeights, Lists, Shares, shares_of, top_n
from graphrec.model.model import ModelReader
from graphrec.model.specs import GROUPS, HISTORY, POPULARITY
from graphrec.results import Path
from graphrec.settings import Settings
from graphrec.signals.base import Explaining, Names, Queries, Scores, Signal
from graphrec.signals.popularity import ItemFeatures, Popularity
from graphrec.signals.registry import SIGNALS
from graphrec.signals.trust import Trust

BLOCK = 256


class Ranking(NamedTuple):
    """Lists, and what they were made from."""

    lists: Lists
    queries: Queries
    scores: dict[Signal, Scores]
    item_weights: ItemWeights


class _Weights(NamedTuple):
    of_signals: list[Floats]
    of_items: ItemWeights


class Ranker:
    def __init__(self, model: ModelReader, settings: Settings) -> None:
        self.model = model
        self.settings = settings
        self.signals = [SIGNALS[name](model, settings) for name in model.blend.signals]
        features, (weights, for_repeats) = ItemFeatures.of(model), model.blend
        self._weights = {
            allow_repeats: _Weights(
                [np.array(list(chosen[signal.name].values()), float) for signal in self.signals],
                features.weighted(**chosen.get(Popularity.name, {})),
            )
            for allow_repeats, chosen in ((False, weights), (True, for_repeats or weights))
        }

    def moved_to(self, model: ModelReader) -> Ranker:
        """For a later revision of the same build."""
        if model.items is not self.model.items:
            return Ranker(model, self.settings)
        later = copy(self)
        later.model = model
        return later

    def candidates(self, allowed: Mask) -> Candidates:
        """`allowed` may run on past the model's items, to newer ones that can only fill a list."""
        n_items = len(self.model.items)
        popularity = np.pad(self.model.table(POPULARITY)["popularity"], (0, len(allowed) - n_items))
        order = np.argsort(-popularity, kind="stable").astype(np.int32)
        groups = np.empty(0, np.int32)
        if self.settings.one_per_group and self.model.has(GROUPS):
            alone = np.arange(n_items, len(allowed), dtype=np.int32)
            groups = np.concatenate([self.model.table(GROUPS)["group"], alone])
        return Candidates(allowed, popularity, order[allowed[order]], groups)

    def queries(self, user_keys: Ints, allow_repeats: bool = False) -> Queries:
        """For stored users, with their stored histories."""
        history, rows = self.model.user_rows(HISTORY, user_keys, np.arange(len(user_keys)))
        return Queries(history.take(rows), user_keys, allow_repeats)

    def rank(
        self, queries: Queries, excluded: Csr, candidates: Candidates, n: int, prior: bool = True
    ) -> Ranking:
        """`excluded` has a row for each query. Without `prior`, best-sellers only fill lists."""
        of_signals, weights = self._weights[queries.allow_repeats]
        scores = {
            signal: signal.score(self.model, queries, own)
            for signal, own in zip(self.signals, of_signals, strict=True)
            if isinstance(signal, Trust) or own.any()
        }
        if not prior:
            weights = weights._replace(prior=np.zeros_like(weights.prior))
        sums = [found.sums for found in scores.values() if len(found.sums.indptr)]
        n_items = len(candidates.allowed)
        accumulator = buffers.accumulator(n_items)
        lists = top_n(sums, weights, candidates, excluded, accumulator, min(n, n_items))
        return Ranking(lists, queries, scores, weights)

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

    def explain(
        self, ranking: Ranking, items: Ints, names: Names, for_shoppers: bool
    ) -> dict[int, list[Path]]:
        """Every path that added to the scores of these items, in a ranking of one query."""
        paths = defaultdict[int, list[Path]](list)
        boost, prior = ranking.item_weights
        for signal, scores in ranking.scores.items():
            if len(scores.sums.indptr):
                shares = shares_of(scores.sums, items, boost)
            elif isinstance(signal, Popularity):
                known = items[items < len(prior)]
                known = known[prior[known] > 0]
                shares = Shares(known, known, known, prior[known])
            else:
                continue
            asked = Explaining(ranking.queries, items, scores, shares, names, for_shoppers)
            for item, path in signal.explain(self.model, asked):
                paths[item].append(path)
        return paths
