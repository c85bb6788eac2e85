"""ATSRS (He et al. 2025): item clusters, a trust graph in each, and ants that search it."""

import numpy as np

from graphrec.engine.arrays import Floats, Ints
from graphrec.engine.facts import Facts
from graphrec.engine.kmedoids import (
    closest_items,
)
from graphrec.engine.prediction import deviations, predict_by_trust
from graphrec.engine.trust import EQ3, EQ14, JACCARD, Seats, compute_trust, seat_users
from graphrec.engine.workers import Workers
from graphrec.methods import parts
from graphrec.methods.labels import label_clusters
from graphrec.methods.model import Exhibits, Fitted, Method, Model, Overview
from graphrec.methods.reviews import with_review_words
from graphrec.methods.scoring import Ranker
from graphrec.settings import Settings

FORMULAS = {"eq3": EQ3, "eq14": EQ14}


def fit(facts: Facts, settings: Settings, workers: Workers) -> Fitted:
    facts = with_review_words(facts, settings.review_words if settings.semantics else 0)
    item_count, given = len(facts.item_keys), parts.given_ratings(facts)
    ratings = parts.normalised(given, settings)
    clustering, descriptions = parts.cluster(facts, settings, ratings, {}, workers)

    liked = parts.cluster_order(parts.preferences(facts, settings), clustering.of_items)
    formula = FORMULAS[settings.trust_formula] if np.ptp(ratings.values) else JACCARD
    seats = seat_users(
        parts.cluster_order(ratings, clustering.of_items), clustering.of_items, formula
    )
    caps = _caps(seats, settings) * settings.trust
    graph, global_trust = compute_trust(seats, parts.tastes(facts, liked), caps, formula, workers)
    overview = Overview(facts.item_keys, parts.popularity(liked, item_count), *clustering)

    def exhibits() -> Exhibits:
        members = parts.members_of(clustering)
        similar = closest_items(
            descriptions, clustering.of_items, overview.popularity, settings.similar_items, workers
        )
        return Exhibits(label_clusters(members, facts), global_trust, similar)

    return Fitted(
        Model(overview, facts.user_keys, graph, liked, parts.rating_rows(given)), exhibits
    )


def predict(model: Model, settings: Settings, users: Ints, items: Ints, workers: Workers) -> Floats:
    """The user's mean, plus the deviations of the neighbourhood in the item's cluster."""
    means, raters = deviations(model.user_rows["ratings"], len(model.overview.item_keys))
    voters, seeds = (
        Ranker(model, settings).voters(model.graph, model.preferences),
        model.user_keys[users] ^ settings.seed,
    )

    def block(first: int, stop: int) -> Floats:
        return predict_by_trust(
            voters, raters, users[first:stop], seeds[first:stop], items[first:stop]
        )

    blocks = workers.map_blocks("Predicting", block, len(users), 4096)
    return np.asarray(means[users] + np.concatenate(blocks))


def _caps(seats: Seats, settings: Settings) -> Ints:
    """A user's allowance of edges is shared among their clusters, by their items in each."""
    sizes = seats.ratings.lengths
    share = sizes / np.bincount(seats.users, sizes)[seats.users]
    caps = np.ceil(settings.edges_per_user * share - 1e-9).astype(np.int64)
    return np.minimum(caps, settings.edges_per_cluster)


ATSRS = Method(fit, predict, grid={"clusters": (5, 20, 50, 100), "neighbours": (25, 50, 100)})
