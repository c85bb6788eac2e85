"""Answers scored against what was held out, summed over folds, and compared."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from graphrec.core.significance import holm
from graphrec.core.sparse import Ints, Mask, index_of, pair_keys
from graphrec.evaluation.algorithms import Answers, KeyedLists
from graphrec.evaluation.folds import Fold
from graphrec.evaluation.metrics import (
    Listed,
    Ratio,
    coverage,
    list_metrics,
    rating_metrics,
    surprisals,
)
from graphrec.evaluation.protocol import RATING_METRICS, Protocol
from graphrec.evaluation.statistics import Estimate, estimate

COMPARISON_COLUMNS = [
    "group",
    "metric",
    "method",
    "other",
    "difference",
    "low",
    "high",
    "p_alone",
    "p",
]


class MetricTable:
    """A user who is in several folds is still one unit of the statistics."""

    def __init__(self, folds: Sequence[Fold], protocol: Protocol, metrics: Sequence[str]) -> None:
        self._protocol, self._metrics = protocol, metrics
        self._user_keys = np.unique(np.concatenate([fold.test.users for fold in folds]))
        self._sums: dict[str, dict[str, dict[str, Ratio]]] = defaultdict(lambda: defaultdict(dict))
        # By group and method: the users whose lists are scored.
        self._judged: dict[tuple[str, str], Mask] = {}
        self._per_fold: dict[tuple[str, str], list[dict[str, float]]] = defaultdict(list)

    def add(self, method: str, fold: Fold, groups: Mapping[str, Mask], answers: Answers) -> None:
        users = index_of(self._user_keys, fold.test.users)
        listing = answers.lists and _Listing(fold, answers.lists, self._user_keys)
        for group, chosen in groups.items():
            if not chosen.any():
                continue
            ratios: dict[str, Ratio] = {}
            plain = {"fit_seconds": answers.fit_seconds, "rank_seconds": answers.rank_seconds}
            if listing:
                least = self._protocol.min_rating
                relevant = chosen if least is None else chosen & (fold.test.ratings >= least)
                ratios, plain["coverage"] = listing.score(users, relevant, self._protocol.n)
                judged = ratios["recall"].bottoms > 0
                self._judged[group, method] = self._judged.get((group, method), False) | judged
                if not judged.any():
                    plain["coverage"] = np.nan
            if answers.ratings is not None:
                rated = chosen & ~np.isnan(fold.test.ratings)
                errors = answers.ratings[rated] - fold.test.ratings[rated]
                ratios |= rating_metrics(users[rated], errors, len(self._user_keys))
            sums = self._sums[group][method]
            for name in ratios.keys() & set(self._metrics):
                tops, bottoms, root = ratios[name]
                earlier = sums.get(name, Ratio(tops * 0, bottoms * 0))
                sums[name] = Ratio(earlier.tops + tops, earlier.bottoms + bottoms, root)
            self._per_fold[group, method].append(plain)

    def tables(self, paired: bool = True) -> tuple[pd.DataFrame, pd.DataFrame]:
        """A row per group and method, and a row per paired test.

        `users` counts those whose lists are scored, or else those whose ratings are. Where the two
        differ, `rated_users` has the latter.
        """
        rows: list[dict[str, Any]] = []
        comparisons = []
        for group, methods in self._sums.items():
            own = {method: self._plain_row(group, method) for method in methods}
            for metric in (metric for metric in self._metrics if metric != "coverage"):
                found = {m: estimate(sums[metric]) for m, sums in methods.items() if metric in sums}
                found = {method: value for method, value in found.items() if value.users}
                tests = list(_paired_tests(found)) if paired else []
                comparisons += [(group, metric, *test) for test in tests]
                pick = min if metric in RATING_METRICS else max
                _, best = pick(((v.value, m) for m, v in found.items()), default=(0, None))
                against_best = {a if b == best else b: p for a, b, *_, p in tests if best in (a, b)}
                for method, value in found.items():
                    low, high = value.interval
                    own[method] |= {metric: value.value, f"{metric}_low": max(low, 0)}
                    own[method] |= {
                        f"{metric}_high": high,
                        f"{metric}_p": against_best.get(method, np.nan),
                    }
                    if metric in RATING_METRICS:
                        own[method]["rated_users"] = value.users
            rows += [{"users": row.get("rated_users", 0)} | row for row in own.values()]
        suffixes = ("", "_low", "_high", "_p")
        names = [m + s for m in self._metrics for s in suffixes[: 1 if m == "coverage" else None]]
        if any(row.get("rated_users", row["users"]) != row["users"] for row in rows):
            names.insert(min(names.index(m) for m in RATING_METRICS if m in names), "rated_users")
            rows = [{"rated_users": 0} | row for row in rows]
        columns = ["group", "method", "users", *names, "fit_seconds", "rank_seconds"]
        table = pd.DataFrame(rows, columns=columns)
        return table, pd.DataFrame(comparisons, columns=COMPARISON_COLUMNS)

    def _plain_row(self, group: str, method: str) -> dict[str, Any]:
        row: dict[str, Any] = {"group": group, "method": method}
        if (judged := self._judged.get((group, method))) is not None:
            row["users"] = int(judged.sum())
        folds = self._per_fold[group, method]
        for name in folds[0]:
            values = [fold[name] for fold in folds if not np.isnan(fold[name])]
            row[name] = float(np.mean(values)) if values else np.nan
        return row


class _Listing:
    """One contender's lists for one fold, matched once with the held-out pairs."""

    def __init__(self, fold: Fold, lists: KeyedLists, user_keys: Ints) -> None:
        train, test = fold.train, fold.test
        self._user_count, self._item_count = len(user_keys), len(train.item_keys)
        users = index_of(user_keys, lists.users)
        kept = users >= 0
        self._users, self._ranks = users[kept], lists.ranks[kept]
        self._items = index_of(train.item_keys, lists.items[kept])
        buyers = np.append(np.bincount(train.pairs.items, minlength=self._item_count), 0)
        self._surprisals = surprisals(buyers, len(train.user_keys))[self._items]
        held_items = np.unique(test.items)
        held = pair_keys(index_of(user_keys, test.users), index_of(held_items, test.items))
        listed = pair_keys(self._users, index_of(held_items, lists.items[kept]))
        # Held-out pairs are in the order of their keys, and so of their codes.
        self._pairs = index_of(held, listed)

    def score(self, users: Ints, relevant: Mask, n: int) -> tuple[dict[str, Ratio], float]:
        counts = np.bincount(users[relevant], minlength=self._user_count)
        rows = np.flatnonzero(counts[self._users] > 0)
        hits = (self._pairs[rows] >= 0) & relevant[self._pairs[rows]]
        listed = Listed(self._users[rows], self._ranks[rows], hits, self._surprisals[rows])
        return list_metrics(listed, counts, n), coverage(self._items[rows], self._item_count)


def _paired_tests(found: Mapping[str, Estimate]) -> Iterator[tuple[Any, ...]]:
    gaps = {(a, b): found[a] - found[b] for a, b in combinations(found, 2)}
    p_values = holm(np.array([gap.p_value for gap in gaps.values()]))
    for (pair, gap), p in zip(gaps.items(), p_values.tolist(), strict=True):
        yield *pair, gap.value, *gap.interval, gap.p_value, p
