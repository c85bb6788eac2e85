"""The paths behind a list's items, as data and in words."""

from collections import defaultdict
from collections.abc import Iterator

import numpy as np

from graphrec.core.sparse import Ints, Mask
from graphrec.engine import link_candidates as kinds
from graphrec.engine.ranking import vote_weights
from graphrec.methods.scoring import Ranking
from graphrec.results import Path, Step
from graphrec.snapshot.snapshot import View
from graphrec.store import lookup

SHARED_ITEMS_NAMED = 2
LIKE_MINDED = "People whose taste is like yours like this."
# Stands for a user or an item that was removed during the request.
GONE = lookup.ItemName("(removed)", None)
LINK_WORDS = {
    kinds.SIMILAR: ("similar", "It is like “{}”."),
    kinds.TOGETHER: ("together", "People who have “{}” have this too."),
    kinds.SIMILAR_THEN_TOGETHER: (
        "similar, together",
        "People who have items like “{}” have this too.",
    ),
    kinds.TOGETHER_THEN_SIMILAR: (
        "together, similar",
        "It is like other items of people who have “{}”.",
    ),
    kinds.REGRESSION: ("regression", "Other items being equal, having “{}” makes this {} likely."),
    kinds.AGAIN: ("again", "“{}” is a repeat, and this shop's customers do buy things again."),
}


def explain_items(view: View, ranking: Ranking, for_shoppers: bool) -> list[tuple[Path, ...]]:
    """For each listed item, every path that added to its score, greatest share first.

    For shoppers, an item's paths through other users are one, which tells nothing of them.
    """
    items, scores, _ = ranking.row
    paths: dict[int, list[Path]] = defaultdict(list)
    for item, path in (*_link_paths(view, ranking), *_trust_paths(view, ranking, for_shoppers)):
        paths[item].append(path)
    popularity, prior = view.stored.overview.popularity, ranking.scorer.blend.prior
    for item in items[items < len(popularity)].tolist():
        if share := prior * float(popularity[item]):
            paths[item].append(Path("popularity", share, "Other people like it."))
    return [
        tuple(sorted(paths[item], key=lambda path: -path.share)) if score > 0 else ()
        for item, score in zip(items.tolist(), scores, strict=True)
    ]


def _factor(ranking: Ranking, item: int) -> float:
    factors = ranking.scorer.blend.item_factors
    return float(factors[item]) if len(factors) else 1.0


def _link_paths(view: View, ranking: Ranking) -> Iterator[tuple[int, Path]]:
    if not view.stored.overview.is_blended:
        return
    history = ranking.history
    rows, link_kinds = ranking.links.take(ranking.link_rows)
    chosen = np.flatnonzero(np.isin(rows.indices, ranking.row.items))
    owners = rows.row_ids[chosen]
    keys = view.item_keys[history.indices[owners]]
    names, weights = (
        view.names(keys),
        np.abs(history.data[owners]) * rows.data[chosen].astype(float),
    )
    entries = rows.indices[chosen], link_kinds[chosen], keys, weights
    for item, kind, key, weight in zip(*(column.tolist() for column in entries), strict=True):
        (name, words), source = LINK_WORDS[kind], names.get(key, GONE)
        text = words.format(source.title or source.id, "more" if weight > 0 else "less")
        yield item, Path(name, weight * _factor(ranking, item), text, item_id=source.id)


def _trust_paths(view: View, ranking: Ranking, for_shoppers: bool) -> Iterator[tuple[int, Path]]:
    neighbours, voters = ranking.neighbours, ranking.scorer.voters
    liked = voters.preferences.take(neighbours.users)
    counted = _in_cluster(ranking, liked.indices, neighbours.clusters[liked.row_ids])
    votes = np.flatnonzero(counted & (liked.data > 0) & np.isin(liked.indices, ranking.row.items))
    if not len(votes):
        return
    owners = liked.row_ids[votes]
    weights = vote_weights(neighbours, ranking.scorer.blend, voters.graph.trust)
    if for_shoppers:
        items, places = np.unique(liked.indices[votes], return_inverse=True)
        shares = np.bincount(places, weights[owners] * liked.data[votes])
        for item, share in zip(items.tolist(), shares.tolist(), strict=True):
            yield item, Path("trust", share * _factor(ranking, item), LIKE_MINDED)
        return
    edges = np.unique(neighbours.paths[owners])
    steps = _describe_edges(view, ranking, edges[edges >= 0])
    for voter, item, liking in zip(
        owners, liked.indices[votes].tolist(), liked.data[votes].tolist(), strict=True
    ):
        route = tuple(steps[edge] for edge in neighbours.paths[voter].tolist() if edge >= 0)
        share = float(weights[voter]) * liking * _factor(ranking, item)
        yield (
            item,
            Path("trust", share, _in_words(route), route, float(neighbours.strengths[voter])),
        )


def _in_cluster(ranking: Ranking, items: Ints, clusters: Ints) -> Mask:
    voters = ranking.scorer.voters
    if voters.search.across:
        return np.ones(len(items), np.bool_)
    return np.asarray(voters.item_clusters[items] == clusters)


def _describe_edges(view: View, ranking: Ranking, edges: Ints) -> dict[int, Step]:
    user_keys, graph, _ = ranking.around
    sources, targets = np.searchsorted(graph.indptr, edges, "right") - 1, graph.targets[edges]
    users = np.union1d(sources, targets)
    liked = view.model.preferences_of(ranking.around, users).take(users)
    liked = liked.where(liked.data > 0)
    shared = []
    for *ends, cluster in zip(sources, targets, graph.clusters[edges], strict=True):
        ours, theirs = map(liked.indices_of, np.searchsorted(users, ends))
        both = np.intersect1d(ours, theirs, True)
        shared.append(
            view.item_keys[both[_in_cluster(ranking, both, cluster)][:SHARED_ITEMS_NAMED]]
        )
    items, ids = (
        view.names(np.concatenate(shared)),
        view.user_ids(user_keys[users]),
    )
    return {
        int(edge): Step(
            ids.get(user_keys[source], GONE.id),
            ids.get(user_keys[target], GONE.id),
            int(graph.clusters[edge]),
            view.stored.cluster_labels[graph.clusters[edge]],
            float(graph.trust[edge]),
            float(graph.pheromone[edge]),
            tuple(items[key].title or items[key].id for key in keys if key in items),
        )
        for edge, source, target, keys in zip(edges, sources, targets, shared, strict=True)
    }


def _in_words(steps: tuple[Step, ...]) -> str:
    def clause(step: Step) -> str:
        reason = f"; both like “{step.shared[0]}”" if step.shared else ""
        return f"trusts {step.target} in {step.cluster_label} ({step.trust:.2f}{reason})"

    return f"{steps[0].source} {', who '.join(map(clause, steps))}, who likes this."
