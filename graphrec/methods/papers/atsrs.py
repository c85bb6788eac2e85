"""ATSRS (He et al. 2025): item clusters, a trust graph in each, and ants that search it."""

import numpy as np

from graphrec.core.sparse import Csr, Floats, Ints, run_starts
from graphrec.core.workers import Workers
from graphrec.engine.kmedoids import closest_items
from graphrec.engine.prediction import deviations, predict_by_neighbours
from graphrec.methods.base import Fitted, GraphExtras, Method, popularity_table
from graphrec.methods.clustering import cluster
from graphrec.methods.reviews import with_review_words
from graphrec.model.content import user_profiles
from graphrec.model.facts import Facts
from graphrec.model.history import history_of_votes
from graphrec.model.model import Blend, ItemIndex, Model
from graphrec.model.specs import (
    HISTORY,
    ITEM_CLUSTERS,
    POPULARITY,
    RATINGS,
    TRUST_CONFIG,
    WEIGHTING,
)
from graphrec.model.trust_builder import TrustBuilder, TrustConfig, cluster_order, edge_credit
from graphrec.model.weighting import EventWeighting
from graphrec.settings import Settings
from graphrec.signals.ranker import Ranker
from graphrec.signals.trust import ClusterTrust


def fit(facts: Facts, settings: Settings, workers: Workers) -> Fitted:
    if settings.semantics:
        facts = with_review_words(facts, settings.review_words)
    index, weighting = ItemIndex(facts.item_keys), EventWeighting.of(facts, settings)
    clusters = cluster(facts, settings, {}, workers)
    ratings = cluster_order(weighting.ratings(facts), clusters.of_items)
    liked = cluster_order(weighting.votes(facts), clusters.of_items)
    config = TrustConfig.of(True, settings.trust_formula, ratings, facts.follows)
    trust = TrustBuilder(ratings, clusters.of_items, config, settings, workers).trust(
        lambda _: user_profiles(facts, liked),
        facts.follows,
        edge_credit(facts.credit, facts.user_keys, index, clusters.of_items, settings),
    )
    tables = clusters.tables | {
        HISTORY: history_of_votes(liked),
        POPULARITY: popularity_table(liked, len(index)),
        WEIGHTING: weighting.table(),
        TRUST_CONFIG: config.table(),
    }

    def extras() -> GraphExtras:
        similar = closest_items(
            clusters.descriptions,
            np.arange(len(index)),
            clusters.of_items,
            tables[POPULARITY]["popularity"],
            settings.similar_items,
            workers,
        )
        return GraphExtras(clusters.labels(facts), trust.active(), similar, trust.passed)

    model = Model(index, facts.user_keys, tables, trust.graph, Blend({ClusterTrust.name: {}}))
    return Fitted(model, extras)


def predict(model: Model, settings: Settings, users: Ints, items: Ints, workers: Workers) -> Floats:
    """The user's mean, plus the deviations of the neighbourhood in the item's cluster."""
    means, raters = deviations(model.table(RATINGS).csr(), len(model.items))
    ranker, trust = Ranker(model, settings), ClusterTrust(model, settings)
    bounds, item_clusters = run_starts(users), model.table(ITEM_CLUSTERS)["cluster"]

    def block(first: int, stop: int) -> Floats:
        queries = ranker.queries(model.user_keys[users[bounds[first:stop]]])
        _, _, indptr, neighbours = trust.neighbours(model, queries)
        wanted = items[bounds[first] : bounds[stop]]
        pairs = Csr(bounds[first : stop + 1] - bounds[first], wanted, np.empty(0))
        return predict_by_neighbours(indptr, neighbours, raters, pairs, item_clusters)

    blocks = workers.map_blocks("Predicting", block, len(bounds) - 1, 256)
    return np.asarray(means[users] + np.concatenate(blocks))


# Its votes are plain strengths, which pheromone as free as under `hybrid` would swamp.
ATSRS = Method(
    fit,
    predict,
    {"feedback_step": 0.15, "feedback_bound": 2.0},
    {"clusters": (5, 20, 50, 100), "neighbours": (25, 50, 100)},
    predicts_by_edges=True,
)
