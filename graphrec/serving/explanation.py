"""The paths behind a list's items, as data and in words."""

import numpy as np

from graphrec.engine.arrays import Ints, Mask
from graphrec.methods.scoring import Ranking
from graphrec.results import Step, TrustPath
from graphrec.store import lookup
from graphrec.store.models import StoredModel

SHARED_ITEMS_NAMED = 2


def explain_items(model: StoredModel, ranking: Ranking) -> dict[int, tuple[TrustPath, ...]]:
    """Every path that added to each listed item's score, greatest share first."""
    neighbours = ranking.neighbours
    liked = ranking.preferences.take(neighbours.users)
    in_cluster = _in_cluster(model, liked.columns, neighbours.clusters[liked.owners])
    votes = np.flatnonzero(in_cluster & np.isin(liked.columns, ranking.items))
    voters, items = liked.owners[votes], liked.columns[votes]
    shares = neighbours.strengths[voters] * liked.values[votes]
    edges = np.unique(neighbours.paths[voters])
    steps = _describe_edges(model, ranking, edges[edges >= 0])

    paths: dict[int, tuple[TrustPath, ...]] = {}
    for vote in np.argsort(-shares, kind="stable"):
        voter, item = voters[vote], int(items[vote])
        route = tuple(steps[edge] for edge in neighbours.paths[voter].tolist() if edge >= 0)
        strength, share = float(neighbours.strengths[voter]), float(shares[vote])
        paths[item] = (*paths.get(item, ()), TrustPath(route, strength, share, _in_words(route)))
    return paths


def _in_cluster(model: StoredModel, items: Ints, clusters: Ints) -> Mask:
    of_items = model.overview.item_clusters
    return np.equal(of_items[items], clusters) if len(of_items) else np.ones(len(items), np.bool_)


def _describe_edges(model: StoredModel, ranking: Ranking, edges: Ints) -> dict[int, Step]:
    user_keys, graph, _ = ranking.around
    overview = model.overview
    sources, targets = np.searchsorted(graph.starts, edges, "right") - 1, graph.targets[edges]
    users = np.union1d(sources, targets)
    liked = model.preferences_of(ranking.around, users)
    shared = []
    for source, target, cluster in zip(sources, targets, graph.clusters[edges], strict=True):
        both = np.intersect1d(liked.columns_of(source), liked.columns_of(target), True)
        shared.append(overview.item_keys[both[_in_cluster(model, both, cluster)]])
    shared = [keys[:SHARED_ITEMS_NAMED] for keys in shared]
    items = lookup.name_items(model.database, np.concatenate([np.empty(0, np.int64), *shared]))
    ids = lookup.name_users(model.database, user_keys[users])
    return {
        int(edge): Step(
            ids[user_keys[source]],
            ids[user_keys[target]],
            int(graph.clusters[edge]),
            model.cluster_labels[graph.clusters[edge]],
            float(graph.trust[edge]),
            float(graph.pheromone[edge]),
            tuple(items[key].title or items[key].id for key in keys),
        )
        for edge, source, target, keys in zip(edges, sources, targets, shared, strict=True)
    }


def _in_words(steps: tuple[Step, ...]) -> str:
    def clause(step: Step) -> str:
        reason = f"; both like “{step.shared[0]}”" if step.shared else ""
        return f"trusts {step.target} in {step.cluster_label} ({step.trust:.2f}{reason})"

    return f"{steps[0].source} {', who '.join(map(clause, steps))}, who likes this."
