"""The reasons for a list's items: the paths behind each, grouped by where they start."""

from collections.abc import Iterable, Sequence
from operator import attrgetter

import numpy as np

from graphrec.core.sparse import Floats, Ints
from graphrec.engine import buffers
from graphrec.engine.path_groups import group_paths
from graphrec.engine.ranking import RowSums, Shares, shares_of
from graphrec.lists.query import FOR_SHOPPERS, Query
from graphrec.results import ItemName, Path
from graphrec.signals.base import Explaining, Scorer
from graphrec.signals.ranker import Ranking
from graphrec.signals.trust import LIKE_MINDED, PlainTrust
from graphrec.snapshot.snapshot import Snapshot

# Stands for a user or an item that was removed during the request.
GONE = ItemName("(removed)", None)
POPULAR = "Other people like it."
POOLED = "It goes with “{}” and {} more of your items."
POOLED_UNNAMED = "It goes with {} of your items."
AGAINST = "Some of your items count against it."
VARIANT = "It is another version of something that you chose."
BOOSTED, LOWERED = "The shop is featuring it.", "The shop is showing it less."
HELD_BACK = "It is placed lower, to keep the list varied."
PINNED = "The shop picked it for this place."
# Scores are in single precision.
ROUNDING = 1e-5

_share_of = attrgetter("share")


class _Names:
    def __init__(self, snapshot: Snapshot) -> None:
        self._snapshot = snapshot

    def item(self, items: Ints) -> list[ItemName]:
        keys = self._snapshot.stock.keys[items]
        names = self._snapshot.directory.item_names(keys)
        return [names.get(key, GONE) for key in keys.tolist()]

    def user(self, user_keys: Ints) -> list[str]:
        ids = self._snapshot.directory.user_ids(user_keys)
        return [ids.get(key, GONE.id) for key in user_keys.tolist()]

    def cluster(self, cluster: int) -> str:
        return self._snapshot.stored.cluster_labels[cluster]


def explain_items(
    snapshot: Snapshot, ranking: Ranking, items: Ints, scores: Floats, query: Query
) -> list[list[Path]]:
    """For each item, reasons whose shares add up to its score, greatest first."""
    reasons: list[list[Path]] = [[] for _ in range(len(items))]
    for row, path in _grouped(snapshot, ranking, items, query.explain == FOR_SHOPPERS):
        reasons[row].append(path)
    prior, factors = ranking.item_weights.prior, ranking.candidates.factors
    for own, item, score in zip(reasons, items.tolist(), scores.tolist(), strict=True):
        if item < len(prior) and (share := prior.item(item)):
            own.append(Path("popularity", share, POPULAR))
        total = sum(map(_share_of, own))
        if total <= 0:
            own.clear()
            continue
        if len(factors) and (factor := factors.item(item)) != 1:
            own.append(Path("boost", total * (factor - 1), BOOSTED if factor > 1 else LOWERED))
            total *= factor
        if total - score > ROUNDING * total:
            own.append(Path("rule", score - total, HELD_BACK))
        own.sort(key=_share_of, reverse=True)
    return reasons


def _grouped(
    snapshot: Snapshot, ranking: Ranking, items: Ints, for_shoppers: bool
) -> Iterable[tuple[int, Path]]:
    """Each group of paths, with its row of the list."""
    entries = slice(*ranking.queries.history.indptr[ranking.row : ranking.row + 2].tolist())
    history, names = ranking.queries.history["item"][entries], _Names(snapshot)
    found, rows = _paths_to(items, ranking)
    if not len(rows):
        return ()

    def worded(chosen: Ints, for_shoppers: bool) -> list[Path]:
        """`chosen` ascend, and count through the paths of all scorers."""
        paths, first = list[Path](), 0
        for scorer, shares in found.items():
            low, high = chosen.searchsorted((first, first + len(shares.items))).tolist()
            if high > low:
                some, scores = shares.take(chosen[low:high] - first), ranking.scores[scorer]
                asked = Explaining(ranking.queries, scores, some, names, for_shoppers)
                paths += scorer.explain(snapshot.ranker.model, asked)
            first += len(shares.items)
        return paths

    singles = [] if for_shoppers else worded(np.arange(len(rows)), False)
    if singles and isinstance(next(iter(found)), PlainTrust):  # the papers' paths stay as they are
        return zip(rows.tolist(), singles, strict=True)
    starts = _starts(ranking, found, history, entries.start)
    shares = np.concatenate([own.shares for own in found.values()])
    shape = len(items), len(history) + len(found)
    leaders, totals, sizes, group_of = group_paths(rows, starts, shares, shape, len(history))
    order = leaders.argsort()
    leaders = leaders[order]
    paths, own_rows = worded(leaders, True), rows[leaders].tolist()
    columns = starts[leaders].tolist(), totals[order].tolist(), sizes[order].tolist()
    groups = snapshot.stock.candidates.groups
    sources, targets = names.item(history), names.item(items)
    styles = (groups[history].tolist(), groups[items].tolist()) if len(groups) else None
    for path, row, start, total, size in zip(paths, own_rows, *columns, strict=True):
        path.share, title = total, targets[row].title
        if total < 0:
            path.text = AGAINST
        elif start >= len(sources):
            if f"“{title}”" in path.text:
                path.text = LIKE_MINDED
        elif (title and title == sources[start].title) or (
            styles and styles[0][start] == styles[1][row]
        ):
            path.text = POOLED_UNNAMED.format(size) if size > 1 else VARIANT
        elif size > 1:
            path.text = POOLED.format(sources[start].title or sources[start].id, size - 1)
    if singles:
        _add_parts(paths, leaders.tolist(), order.argsort()[group_of].tolist(), singles)
    return zip(own_rows, paths, strict=True)


def _paths_to(items: Ints, ranking: Ranking) -> tuple[dict[Scorer, Shares], Ints]:
    """Each scorer's, and for all of them in turn, their rows of the list."""
    row_of = buffers.slots(len(ranking.candidates.allowed))
    try:
        row_of[items] = np.arange(len(items))
        found = {
            scorer: _shares_in(ranking, scores.sums, row_of)
            for scorer, scores in ranking.scores.items()
            if len(scores.sums.indptr)
        }
        return found, np.concatenate([row_of[:0], *[row_of[own.items] for own in found.values()]])
    finally:
        row_of[items] = -1


def _shares_in(ranking: Ranking, sums: RowSums, row_of: Ints) -> Shares:
    """Of the ranking's own row. Terms count through all rows."""
    indptr, starts, stops, weights, indices, data = sums
    first, stop = indptr[ranking.row : ranking.row + 2].tolist()
    own = RowSums(indptr, starts[first:stop], stops[first:stop], weights[first:stop], indices, data)
    shares = shares_of(own, row_of, ranking.item_weights.boost)
    return Shares(shares.terms + first, *shares[1:]) if first else shares


def _starts(ranking: Ranking, found: dict[Scorer, Shares], history: Ints, first: int) -> Ints:
    """An entry of the history, the first of its style; or else, after those, the scorer's own.

    Among the entries of all rows, this history begins at `first`.
    """
    parts, groups = [], ranking.candidates.groups
    for number, (scorer, shares) in enumerate(found.items(), len(history)):
        starts = scorer.starts(ranking.scores[scorer], shares)
        parts.append(np.full(len(shares.items), number) if starts is None else starts - first)
    every = np.concatenate(parts, dtype=np.int32)
    styles = groups[history].tolist() if len(groups) else []
    if len(set(styles)) == len(styles):
        return every
    firsts: dict[int, int] = {}
    merged = [firsts.setdefault(style, entry) for entry, style in enumerate(styles)]
    return np.array([*merged, *range(len(history), len(history) + len(found))], np.int32)[every]


def _add_parts(
    groups: Sequence[Path], leaders: list[int], group_of: list[int], singles: Sequence[Path]
) -> None:
    """Staff see every path, and the other customers on it."""
    parts: list[list[Path]] = [[] for _ in groups]
    for group, single in zip(group_of, singles, strict=True):
        parts[group].append(single)
    for path, leader, own in zip(groups, leaders, parts, strict=True):
        path.steps, path.strength = singles[leader].steps, singles[leader].strength
        path.parts = tuple(sorted(own, key=_share_of, reverse=True))
