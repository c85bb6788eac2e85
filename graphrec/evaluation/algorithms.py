"""What is compared, and its answers for a fold: from the very code that serves."""

import time
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain, groupby, pairwise
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from graphrec.core.keys import keys_of
from graphrec.core.sparse import Floats, Ints, Mask
from graphrec.core.workers import Workers
from graphrec.evaluation.folds import Fold
from graphrec.methods import registry
from graphrec.model.model import Model
from graphrec.settings import SearchSettings, Settings
from graphrec.signals.base import Queries
from graphrec.signals.ranker import BLOCK, Ranker

# Changing only these needs no new model. Neighbour methods store as many edges as `neighbours`.
_SEARCH_ONLY = set(SearchSettings.model_fields) - {"neighbours"}


class KeyedLists(NamedTuple):
    """One entry per row of a list, with users and items by key."""

    users: Ints
    items: Ints
    ranks: Ints


class Answers(NamedTuple):
    """`ratings` follow the fold's held-out pairs."""

    lists: KeyedLists | None
    ratings: Floats | None = None
    fit_seconds: float = np.nan
    rank_seconds: float = np.nan


def parse_method(spec: str, *layers: Mapping[str, Any]) -> Settings:
    """Read `name` or `name:key=value:key=value`, over the given settings."""
    return registry.settings_for(*layers, {"method": spec})


def keyed_lists(table: pd.DataFrame, n: int) -> KeyedLists:
    """Another tool's lists, cut to n."""
    table = table[table["rank"] <= n]
    users, items = (keys_of(table[column].tolist()) for column in ("user_id", "item_id"))
    return KeyedLists(users, items, table["rank"].to_numpy())


def _model_of(settings: Settings) -> dict[str, Any]:
    return settings.model_dump(exclude=_SEARCH_ONLY)


def answer_all(
    fold: Fold, methods: Sequence[Settings], n: int | None, predicts: bool, workers: Workers
) -> Iterator[Answers]:
    """In order. Neighbouring settings that share a model are one job."""
    bounds = np.cumsum([0, *(len(list(run)) for _, run in groupby(methods, _model_of))]).tolist()

    def job(first: int, stop: int) -> list[Answers]:
        runner = Runner(fold, workers, predicts)
        return [runner.answer(settings, n) for settings in methods[first:stop]]

    return chain.from_iterable(workers.map_jobs(job, list(pairwise(bounds))))


class Runner:
    """Answers for one fold. It keeps the last model, which the next settings may share."""

    def __init__(self, fold: Fold, workers: Workers, predicts: bool = False) -> None:
        self._fold, self._workers, self._predicts = fold, workers, predicts
        self._last: tuple[dict[str, Any], Model, float] | None = None

    def model(self, settings: Settings) -> tuple[Model, float]:
        """The model, and the seconds that it took."""
        identity = _model_of(settings)
        if self._last is None or self._last[0] != identity:
            self._last, start = None, time.perf_counter()
            model = registry.fit(self._fold.train, settings, self._workers, self._predicts).model
            self._last = identity, model, time.perf_counter() - start
        return self._last[1:]

    def answer(self, settings: Settings, n: int | None) -> Answers:
        model, fit_seconds = self.model(settings)
        test, start = self._fold.test, time.perf_counter()
        lists = self.lists(settings, n) if n else None
        rank_seconds = time.perf_counter() - start if n else np.nan
        if not self._predicts:
            return Answers(lists, None, fit_seconds, rank_seconds)
        predicted = registry.predict(model, settings, test.users, test.items, self._workers)
        return Answers(lists, predicted.ratings, fit_seconds, rank_seconds)

    def lists(self, settings: Settings, n: int, within: Mask | None = None) -> KeyedLists:
        """`within` marks training items. A user whom training lacks gets the visitor's list."""
        (model, _), fold = self.model(settings), self._fold
        user_keys, item_keys = np.unique(fold.test.users), model.items.keys
        hidden = fold.hidden(user_keys, item_keys, settings.event_weights)
        ranker = Ranker(model, settings)
        offered = fold.train.item_keys if within is None else fold.train.item_keys[within]
        candidates = ranker.candidates(np.isin(item_keys, offered))
        if fold.sessions:
            histories = fold.sessions.histories(model)

            def block(first: int, stop: int) -> Ints:
                visitors = np.arange(first, stop)
                queries = Queries(histories.take(visitors), None, fold.allow_repeats, False)
                return ranker.rank(queries, hidden.take(visitors), candidates, n).lists.items

            blocks = self._workers.map_blocks("Recommending", block, len(user_keys), BLOCK)
            items = np.concatenate(blocks)
        else:
            items = ranker.rank_users(
                user_keys, hidden, candidates, n, self._workers, fold.allow_repeats
            ).items
        rows, places = np.nonzero(items >= 0)
        return KeyedLists(user_keys[rows], item_keys[items[rows, places]], places + 1)
