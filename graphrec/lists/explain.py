"""The reasons for lists' items: the paths behind each, grouped by where they start."""

from collections.abc import Iterable, Sequence
from itertools import pairwise
from operator import attrgetter

import numpy as np

from graphrec.core.sparse import NO_KEYS, Floats, Ints
from graphrec.engine import buffers
from graphrec.engine.path_groups import group_paths
from graphrec.engine.ranking import Shares, shares_of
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
    snapshot: Snapshot, ranking: Ranking, listed: Ints, scores: Floats, query: Query
) -> list[list[Path]]:
    """For each of `listed.ravel()`, reasons whose shares add up to its score, greatest first.

    `listed` has a row for each of the ranking's queries, padded with -1.
    """
    reasons: list[list[Path]] = [[] for _ in range(listed.size)]
    for place, path in _grouped(snapshot, ranking, listed, query.explain == FOR_SHOPPERS):
        reasons[place].append(path)
    prior, factors = ranking.item_weights.prior, ranking.candidates.factors
    places = zip(reasons, listed.ravel().tolist(), scores.ravel().tolist(), strict=True)
    for own, item, score in places:
        if 0 <= item < len(prior) and (share := prior.item(item)):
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
    snapshot: Snapshot, ranking: Ranking, listed: Ints, for_shoppers: bool
) -> Iterable[tuple[int, Path]]:
    """Each group of paths, with its place in the lists."""
    history, names = ranking.queries.history, _Names(snapshot)
    found, places = _paths_to(listed, ranking)
    if not len(places):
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

    singles = [] if for_shoppers else worded(np.arange(len(places)), False)
    if singles and isinstance(next(iter(found)), PlainTrust):  # the papers' paths stay as they are
        return zip(places.tolist(), singles, strict=True)
    starts = _starts(ranking, found)
    shares = np.concatenate([own.shares for own in found.values()])
    leaders, totals, sizes, group_of = group_paths(
        places, starts, shares, history.indptr, listed.shape[1], len(found)
    )
    order = leaders.argsort()
    leaders = leaders[order]
    paths, own_places = worded(leaders, True), places[leaders].tolist()
    columns = starts[leaders].tolist(), totals[order].tolist(), sizes[order].tolist()
    groups, had, offered = snapshot.stock.candidates.groups, history["item"], listed.ravel().clip(0)
    sources, targets = names.item(had), names.item(offered)
    styles = (groups[had].tolist(), groups[offered].tolist()) if len(groups) else None
    for path, place, start, total, size in zip(paths, own_places, *columns, strict=True):
        path.share, title = total, targets[place].title
        if total < 0:
            path.text = AGAINST
        elif start < 0:
            if path.item_id and f"“{title}”" in path.text:
                path.text = LIKE_MINDED
        elif (title and title == sources[start].title) or (
            styles and styles[0][start] == styles[1][place]
        ):
            path.text = POOLED_UNNAMED.format(size) if size > 1 else VARIANT
        elif size > 1:
            path.text = POOLED.format(sources[start].title or sources[start].id, size - 1)
    if singles:
        _add_parts(paths, leaders.tolist(), order.argsort()[group_of].tolist(), singles)
    return zip(own_places, paths, strict=True)


def _paths_to(listed: Ints, ranking: Ranking) -> tuple[dict[Scorer, Shares], Ints]:
    """Each scorer's, and for all of them in turn, their places in the lists."""
    slots, boost = buffers.slots(len(ranking.candidates.allowed)), ranking.item_weights.boost
    found, places = {}, [NO_KEYS]
    for scorer, scores in ranking.scores.items():
        if len(scores.sums.indptr):
            found[scorer], own = shares_of(scores.sums, listed, slots, boost)
            places.append(own)
    return found, np.concatenate(places)


def _starts(ranking: Ranking, found: dict[Scorer, Shares]) -> Ints:
    """An entry of the histories, the first of its style in its own; or else the scorer's number,
    counted down from -1.
    """
    history, groups = ranking.queries.history, ranking.candidates.groups
    parts = []
    for number, (scorer, shares) in enumerate(found.items(), 1):
        starts = scorer.starts(ranking.scores[scorer], shares)
        parts.append(np.full(len(shares.items), -number) if starts is None else starts)
    every = np.concatenate(parts, dtype=np.int32)
    if not len(groups):
        return every
    styles, merged = groups[history["item"]].tolist(), list[int]()
    for first, stop in pairwise(history.indptr.tolist()):
        firsts: dict[int, int] = {}
        merged += [firsts.setdefault(styles[entry], entry) for entry in range(first, stop)]
    return np.array([*merged, *range(-len(found), 0)], np.int32)[every]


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
