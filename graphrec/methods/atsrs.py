"""ATSRS (He et al. 2025): item clusters, a trust graph in each, and ants that search it."""

import numpy as np

from graphrec.engine.arrays import Ints, rows_from
from graphrec.engine.facts import Facts
from graphrec.engine.kmedoids import closest_items, cluster_items, draw_sample, find_medoids
from graphrec.engine.similarity import concept_vectors
from graphrec.engine.trust import EQ3, JACCARD, Seats, compute_trust, seat_users
from graphrec.engine.workers import Workers
from graphrec.methods import parts
from graphrec.methods.labels import label_clusters
from graphrec.methods.model import Exhibits, Fitted, Model, Overview
from graphrec.settings import Settings


def fit(facts: Facts, settings: Settings, workers: Workers) -> Fitted:
    item_count = len(facts.item_keys)
    ratings = parts.normalised_ratings(facts, settings)
    buyers = ratings.transposed(item_count)
    descriptions = parts.describe_items(facts, settings, buyers)
    sample = draw_sample(descriptions, buyers, settings.seed)
    medoids = find_medoids(sample, settings.clusters, settings.seed)
    clustering = cluster_items(descriptions, buyers, sample, medoids, workers)

    ratings = parts.by_cluster(ratings, clustering.of_items)
    liked = parts.preferences(ratings)
    tastes = concept_vectors(liked, facts.item_concepts, len(facts.concepts.names))
    formula = EQ3 if np.ptp(ratings.values) else JACCARD
    seats = seat_users(ratings, clustering.of_items, formula)
    graph, global_trust = compute_trust(seats, tastes, _caps(seats, settings), formula, workers)
    overview = Overview(facts.item_keys, parts.popularity(liked, item_count), *clustering)

    def exhibits() -> Exhibits:
        members = rows_from(clustering.of_items, np.arange(item_count), 1, len(medoids))
        similar = closest_items(
            descriptions, clustering.of_items, overview.popularity, settings.similar_items, workers
        )
        return Exhibits(label_clusters(members, facts), global_trust, similar)

    return Fitted(Model(overview, facts.user_keys, graph, liked), exhibits)


def _caps(seats: Seats, settings: Settings) -> Ints:
    """A user's allowance of edges is shared among their clusters, by their items in each."""
    sizes = seats.ratings.lengths
    share = sizes / np.bincount(seats.users, sizes)[seats.users]
    caps = np.ceil(settings.edges_per_user * share - 1e-9).astype(np.int64)
    return np.minimum(caps, settings.edges_per_cluster)
