"""Folds and a protocol, ready to compare any settings or lists."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from graphrec.core.sparse import index_of
from graphrec.core.workers import Workers
from graphrec.errors import InputError
from graphrec.evaluation import groups
from graphrec.evaluation.algorithms import Answers, KeyedLists, answer_all, parse_method
from graphrec.evaluation.folds import Fold
from graphrec.evaluation.metric_table import MetricTable
from graphrec.evaluation.protocol import LIST_METRICS, METRICS, RATING_METRICS, Protocol
from graphrec.settings import Settings

BREAKDOWNS = ("activity", "concept", "gap")


@dataclass(frozen=True)
class Evaluation:
    """`table` has a row per group and method, and `comparisons` one per paired test."""

    table: pd.DataFrame
    comparisons: pd.DataFrame
    metrics: Sequence[str]
    notes: Sequence[str]
    min_rating: float | None = None

    @property
    def main(self) -> pd.DataFrame:
        """The rows of users with earlier items, or of the others if there are no such."""
        return self.table[self.table["group"].eq(self.table["group"].iloc[0])]


@dataclass(frozen=True)
class Experiment:
    """`settings` are the user's own, which apply to every method."""

    folds: Sequence[Fold]
    protocol: Protocol
    settings: Mapping[str, Any]
    workers: Workers

    @property
    def is_rated(self) -> bool:
        sides = [side for fold in self.folds for side in (fold.train.pairs, fold.test)]
        return not any(np.isnan(side.ratings).all() for side in sides)

    def method(self, spec: str, **settings: Any) -> Settings:
        return parse_method(spec, self.settings, settings)

    def compare(
        self,
        methods: Mapping[str, Settings],
        lists: Mapping[str, KeyedLists] | None = None,
        metrics: Sequence[str] = (),
        by: Sequence[str] = (),
        paired: bool = True,
    ) -> Evaluation:
        metrics = self.check_metrics(metrics or self.protocol.metrics, can_predict=bool(methods))
        n = self.protocol.n if set(metrics) & set(LIST_METRICS) else None
        predict = bool(set(metrics) & set(RATING_METRICS))
        concepts = self.protocol.concepts
        if "concept" in by and not concepts:
            concepts = groups.usual_concepts(self.folds[0].train)
        card, notes = MetricTable(self.folds, self.protocol, metrics), self.notes()
        with self.workers.progress.task("Evaluating", len(self.folds) * len(methods)) as advance:
            for fold in self.folds:
                chosen = groups.groups_of(fold, concepts, by)
                answers = answer_all(fold, list(methods.values()), n, predict, self.workers)
                for name, answer in zip(methods, answers, strict=True):
                    card.add(name, fold, chosen, answer)
                    advance(1)
                for name, given in (lists or {}).items():
                    notes += _check_lists(name, given, fold)
                    card.add(name, fold, chosen, Answers(given))
        return Evaluation(*card.tables(paired), metrics, notes, self.protocol.min_rating)

    def check_metrics(self, asked: Sequence[str], can_predict: bool = True) -> list[str]:
        """Those asked for, or else all that the data can give."""
        least, missing = self.protocol.min_rating, [m for m in asked if m in RATING_METRICS]
        if missing and not (self.is_rated and can_predict):
            lack = "training or test rows have none" if can_predict else "lists predict none"
            raise InputError(f"{missing[0].upper()} needs ratings, and the {lack}.")
        if least is not None and not any((fold.test.ratings >= least).any() for fold in self.folds):
            raise InputError(f"The test set is empty: no held-out rating is {least:g} or more.")
        usual = METRICS if self.is_rated and can_predict else LIST_METRICS
        return list(dict.fromkeys(asked or usual))

    def notes(self) -> list[str]:
        folds = self.folds
        train = sum(len(fold.train.pairs.users) for fold in folds) // len(folds)
        test = sum(len(fold.test.users) for fold in folds) // len(folds)
        each = f", in each of {len(folds)} folds" if len(folds) > 1 else ""
        notes = [
            f"Split: {folds[0].description}. {train:,} pairs to train on and {test:,} to test "
            f"on{each}. Lists hold {self.protocol.n} items."
        ]
        if (least := self.protocol.min_rating) is not None:
            right = [fold.test.users[fold.test.ratings >= least] for fold in folds]
            everyone = np.unique(np.concatenate([fold.test.users for fold in folds]))
            notes.append(
                f"The right answers for lists are the {sum(map(len, right)):,} held-out pairs that "
                f"are rated {least:g} or more. {len(np.unique(np.concatenate(right))):,} of the "
                f"{len(everyone):,} test users have one."
            )
        if any(fold.train.ignores_order for fold in folds):
            notes.append(
                "The held-out pairs lie among their users' others, so hybrid ignores the order of "
                "events. A split by time asks what a shop does."
            )
        if repeats := sum(fold.repeats for fold in folds):
            where = "their histories have" if folds[0].sessions else "training has"
            notes.append(
                f"{repeats:,} held-out pairs are left out, since {where} them too. "
                "--allow-repeats counts them."
            )
        return notes


def _check_lists(name: str, lists: KeyedLists, fold: Fold) -> list[str]:
    train, tested = fold.train, np.unique(fold.test.users)
    items = index_of(train.item_keys, lists.items)
    missing = int((~np.isin(tested, lists.users)).sum())
    if missing == len(tested) or (items < 0).all():
        kind = "user" if missing == len(tested) else "item"
        raise InputError(f"No {kind} id of {name} is in the data. Ids must match exactly.")
    counts = {
        "test users have no list, which counts as misses": missing,
        "rows hold an item that the user has in training": int(
            fold.hides(lists.users, lists.items).sum()
        ),
        "rows hold an item that training does not know": int((items < 0).sum()),
    }
    return [f"In {name}, {count:,} {fault}." for fault, count in counts.items() if count]
