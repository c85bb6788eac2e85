"""UCMF: matrix factorisation in which each user's factors are pulled toward their cluster's."""

import numpy as np
from threadpoolctl import threadpool_limits

from graphrec.core.sparse import Floats, Ints
from graphrec.core.workers import Workers
from graphrec.engine.als import Factorisation, factorise, fit_biases
from graphrec.engine.user_clusters import k_means
from graphrec.methods import ratings
from graphrec.methods.base import Fitted, Method
from graphrec.methods.papers.collaborative import gather, neighbour_model, neighbours_within
from graphrec.model.facts import Facts
from graphrec.model.model import Model
from graphrec.model.specs import ITEM_FACTORS, RATINGS
from graphrec.settings import Settings


def fit(facts: Facts, settings: Settings, workers: Workers) -> Fitted:
    """Ratings, less their biases, are factorised; with none, the interactions themselves.

    For lists, users of a cluster are alike by the cosine of their factors.
    """
    evidence = gather(facts, settings, workers, semantic=True)
    profiles = evidence.profiles.to_scipy(len(facts.concepts.names))
    clusters = k_means(profiles, evidence.cluster_count, settings.seed)
    targets, rated = evidence.ratings, evidence.is_rated
    if rated:
        targets = evidence.given.without_nan()
        expected = fit_biases(targets, evidence.item_count).at(targets.row_ids, targets.indices)
        # Regularisation is then the same on every scale.
        spread = float(targets.data.std())
        targets = targets.with_data((targets.data - expected) / spread)
    plan = Factorisation(
        settings.factors, settings.regularisation, settings.cluster_pull, not rated, settings.seed
    )
    of_users, of_items = factorise(targets, evidence.item_count, clusters, plan, workers)
    unit = of_users / np.maximum(np.linalg.norm(of_users, axis=1, keepdims=True), 1e-9)
    with threadpool_limits(1):
        neighbours = neighbours_within(
            evidence, lambda users: np.minimum(unit[users] @ unit.T, 1), clusters
        )
    tables = ratings.factor_tables(of_users, of_items * np.float32(spread)) if rated else {}
    return neighbour_model(facts, evidence, neighbours, clusters, tables)


def predict(model: Model, settings: Settings, users: Ints, items: Ints, workers: Workers) -> Floats:
    biases = fit_biases(model.table(RATINGS).csr().without_nan(), len(model.items))
    if not model.has(ITEM_FACTORS):
        return biases.at(users, items)
    return biases.at(users, items) + ratings.predict(model, settings, users, items, workers)


UCMF = Method(
    fit,
    predict,
    {"search": "direct", "clusters": 6},
    {"factors": (10, 20, 50), "regularisation": (3, 10, 30), "cluster_pull": (0, 5, 20)},
)
